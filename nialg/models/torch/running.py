"""Running a torch module as it is, with no copy, and leaving it as it was."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.jit._fuser import optimized_execution

from nialg.errors import InputError, NialgError
from nialg.models.batches import arrays_of, each_array, length, rows_of
from nialg.models.protocol import Feed
from nialg.models.torch.kinds import scores_in, unwrapped
from nialg.models.torch.steps import Exits, Steps

Form = Callable[[torch.Tensor], torch.Tensor]


class ModelError(InputError):
    """The model failed, but it may still take the same inputs in another form."""


class Runner:
    """Runs a module in eval mode, in its own precision and on its own device.

    The user's hooks are part of the model, so they run on the user's batches. nialg's own small
    passes are kept from them for as long as `mutes` is set. `survey` finds the `form` that makes a
    batch fit the module.
    """

    def __init__(self, model: Any) -> None:
        self.model = unwrapped(model)
        self.modules: dict[str, nn.Module] = dict(self.model.named_modules())
        weights = [p for p in self.model.parameters() if p.is_floating_point()]
        self.precision = weights[0].dtype if weights else torch.float32
        self.device = next((t.device for t in [*weights, *self.model.buffers()]), None)
        self.hooks = [
            (hooks, key)
            for module in self.modules.values()
            for hooks in (module._forward_pre_hooks, module._forward_hooks)
            for key, hook in hooks.items()
            if not _is_torchs(hook)
        ]
        self.mutes = bool(self.hooks)
        self.form: Form = lambda x: x

    def prepare(self, feed: Feed) -> Feed:
        """Return a batch as tensors for the model. They are copies, as it may work in place."""

        def moved(array: Any) -> torch.Tensor:
            if not (shared := torch.is_tensor(array)):
                array = torch.from_numpy(array.astype(array.dtype.newbyteorder("="), order="C"))
            kind = self.precision if array.is_floating_point() else None
            return self.form(array.to(self.device, kind, copy=shared))

        return each_array(moved, feed)

    def by_name(self, feed: Feed) -> dict[str, Any]:
        """Return the arguments by name, so that a mask is found by position too."""
        if isinstance(feed, tuple):
            return dict(zip(inspect.signature(self.model.forward).parameters, feed, strict=False))
        return feed if isinstance(feed, dict) else {}

    def call(self, feed: Feed) -> Any:
        """Call the model on a prepared batch."""
        try:
            return self.model(**feed) if isinstance(feed, dict) else self.model(*arrays_of(feed))
        except NialgError:
            raise
        except Exception as error:  # the user's forward may raise anything
            reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            shapes = each_array(lambda tensor: tuple(tensor.shape), feed)
            raise ModelError(f"the model fails on inputs of shape {shapes}: {reason}") from error

    @contextmanager
    def evaluating(self, *, probe: bool, operators: bool) -> Iterator[ExitStack]:
        """Put the model in eval mode for a while. Hooks go on the stack, which removes them."""
        with ExitStack() as stack:
            if operators:
                # Inference mode and TorchScript's optimiser would each hide some operators.
                stack.enter_context(torch.inference_mode(False))
                stack.enter_context(optimized_execution(False))
            stack.enter_context(torch.no_grad())
            # Not `eval()`, which some modules override to change their weights.
            for module in self.modules.values():
                if getattr(module, "training", False):
                    stack.callback(setattr, module, "training", True)
                    module.training = False
            for hooks, key in self.hooks if probe and self.mutes else []:
                if key in hooks:
                    stack.callback(hooks.__setitem__, key, hooks[key])
                    hooks[key] = lambda *_: None
            yield stack

    def survey(self, feed: Feed) -> Steps:
        """Trace two inputs in the first form that fits, or the whole batch if it insists."""
        for sample in rows_of(feed, [0, min(1, length(feed) - 1)]), feed:
            failures, unbatched = [], []
            for form in self._forms(feed):
                self.form = form
                try:
                    trace = self.trace(sample)
                    if not trace.unbatched:
                        return trace
                    unbatched.append(form)
                except ModelError as error:
                    failures.append(error)
            if unbatched:
                self.form = unbatched[0]
                return self.trace(sample)
        if not self.mutes:
            raise failures[0]
        self.mutes = False  # it may need its hooks in order to run
        return self.survey(feed)

    def trace(self, feed: Feed) -> Steps:
        """Trace one pass."""
        with self.evaluating(probe=True, operators=True) as stack:
            prepared = self.prepare(feed)
            trace = Steps(arrays_of(prepared), self.precision)
            for name, module in self.modules.items():
                if not isinstance(module, torch.jit.ScriptModule):
                    enter = partial(trace.enter, name)
                    stack.enter_context(module.register_forward_pre_hook(enter, with_kwargs=True))
                    stack.enter_context(module.register_forward_hook(partial(trace.leave, name)))
            with trace, Exits(trace.escaped):
                result = self.call(prepared)
                candidates = scores_in(result, length(feed))
        trace.finish(result, candidates)
        return trace

    def _forms(self, feed: Feed) -> Iterator[Form]:
        """Yield the ways to pass a batch: as it is, in another type, flat or with one channel."""
        yield lambda x: x
        if not isinstance(feed, tuple | dict):
            if "float" not in str(feed.dtype):
                yield torch.Tensor.long  # token ids are often stored in fewer bits
                yield lambda x: x.to(self.precision)
            if feed.ndim > 2:
                yield lambda x: x.to(self.precision).reshape(len(x), math.prod(x.shape[1:]))
            yield lambda x: x.to(self.precision)[:, None]


def _is_torchs(hook: Any) -> bool:
    """Tell whether a hook is torch's own, as those of weight_norm and of lazy modules are."""
    home = getattr(hook, "__module__", None) or type(hook).__module__
    return home.startswith("torch.")
