"""Reading a torch module at its submodules, by hooks that last for one pass.

The module runs as it is: in its own precision, on its own device, and with no copy.
"""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import Any

import torch
from torch import nn
from torch.utils._pytree import tree_leaves

from nialg.errors import InputError, NialgError
from nialg.models.batches import arrays_of, each_array, head, length
from nialg.models.protocol import Feed, Tap, digest
from nialg.models.torch.kinds import (
    channel_axis,
    first_of,
    is_activation,
    scores_in,
    unwrapped,
)
from nialg.models.torch.layout import Layers, batch_axis, fewer, order_of_tokens
from nialg.models.torch.watcher import Watcher

_SAMPLE = 256  # entries of each weight tensor that go into the fingerprint
_RANDOM = (
    "the model draws random numbers even in eval mode, so an input's word may change from run to "
    "run; for F.dropout, pass training=self.training"
)
_Form = Callable[[torch.Tensor], torch.Tensor]
_Call = tuple[str, int, int]  # a module, which of its calls, and the number of axes of its values


class TorchSites:
    """Runs a module with hooks on some of its submodules, and leaves it as it was."""

    def __init__(self, model: Any) -> None:
        self._model = unwrapped(model)
        self.modules: dict[str, nn.Module] = dict(self._model.named_modules())
        self.skipped: dict[str, str] = {}
        self.doubts: dict[str, None] = {}  # what to warn of, in order and once each
        self._axes: dict[_Call, tuple[int, bool]] = {}  # as `Layers.channels` gives them
        self._batch_axes: dict[_Call, int | None] = {}  # where a second pass had to find them
        self._form: _Form | None = None  # what made the first batch fit
        self._busy = False  # while a hook runs a pass of its own
        self._small: dict[_Call, torch.Tensor] = {}  # the values in that pass

    def places(self) -> dict[str, str]:
        """Return the name and the class of each submodule."""
        if isinstance(self._model, torch.jit.ScriptModule):
            raise InputError(
                "a TorchScript module takes no hooks, so it has no sites: pass the module that it "
                "was made from, or export it to ONNX"
            )
        return {name: type(module).__name__ for name, module in self.modules.items() if name}

    def tap(
        self, feed: Feed, names: Collection[str], receive: Callable[[Tap], None]
    ) -> torch.Tensor | None:
        """Run a batch in the first form that fits, and return the class scores if there are any."""
        failures, received = list[InputError](), list[str]()

        def note(tap: Tap) -> None:
            received.append(tap.name)
            receive(tap)

        reasons: dict[str, str] | None = None
        for form in [self._form] if self._form else _forms(feed, self._place[1]):
            try:
                scores = self._pass(self._prepare(feed, form), names, note)
            except _ModelError as error:
                if received:
                    raise
                failures.append(error)
                continue
            if received or not self.skipped:
                self._form = form
                return scores
            # A convolution takes one image without channels for a batch-less image, and runs.
            reasons = reasons or self.skipped
        if reasons is None:
            raise failures[0]
        self.skipped = reasons
        return None

    def fingerprint(self) -> str:
        """Digest the weights' shapes and an even sample of each. All would cost several passes."""
        state = tree_leaves([*self._model.state_dict(keep_vars=True).values()])
        tensors = [t for t in state if torch.is_tensor(t) and not nn.parameter.is_lazy(t)]
        samples: dict[torch.device, list[torch.Tensor]] = {}
        with torch.no_grad():
            for tensor in tensors:
                if not tensor.is_meta and tensor.layout == torch.strided:
                    flat = (tensor.dequantize() if tensor.is_quantized else tensor).reshape(-1)
                    # An odd step does not keep to the same few columns.
                    sample = flat[:: flat.numel() // _SAMPLE | 1].real.float()
                    samples.setdefault(sample.device, []).append(sample)
            arrays = [torch.cat(group).cpu().numpy() for group in samples.values()]
        return digest([tuple(tensor.shape) for tensor in tensors], arrays)

    @cached_property
    def _place(self) -> tuple[torch.device | None, torch.dtype]:
        """The device and the precision of the model's first weights."""
        for tensor in self._model.parameters():
            if tensor.is_floating_point():
                return tensor.device, tensor.dtype
        return next((b.device for b in self._model.buffers()), None), torch.float32

    def _prepare(self, feed: Feed, form: _Form) -> Feed:
        device, precision = self._place

        def moved(array: Any) -> torch.Tensor:
            # Always a copy, as a forward may work in place.
            if not (shared := torch.is_tensor(array)):
                array = torch.from_numpy(array.astype(array.dtype.newbyteorder("="), order="C"))
            kind = precision if array.is_floating_point() else None
            return form(array.to(device, kind, copy=shared))

        return each_array(moved, feed)

    def _call(self, feed: Feed) -> Any:
        try:
            if isinstance(feed, dict):
                return self._model(**feed)
            return self._model(*arrays_of(feed))
        except NialgError:
            raise
        except Exception as error:  # the user's forward may raise anything
            reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            shapes = each_array(lambda tensor: tuple(tensor.shape), feed)
            raise _ModelError(f"the model fails on inputs of shape {shapes}: {reason}") from error

    @contextmanager
    def _evaluating(self) -> Iterator[ExitStack]:
        """Put the model in eval mode for a while. Hooks go on the stack, which removes them."""
        with ExitStack() as stack, torch.no_grad():
            # Not `eval()`, which some modules override to change their weights.
            for module in self.modules.values():
                if module.training:
                    stack.callback(setattr, module, "training", True)
                    module.training = False
            yield stack

    def _hook(self, stack: ExitStack, name: str, hook: Callable[[Any], None]) -> None:
        """Pass an activation's input, or any other module's output, to `hook`."""
        module = self.modules[name]
        if isinstance(module, torch.jit.ScriptModule):
            self.skipped[name] = "it is a TorchScript module, which takes no hooks"
        elif is_activation(module):
            before = lambda _, args, named: hook([*args, *named.values()])  # noqa: E731
            stack.enter_context(module.register_forward_pre_hook(before, with_kwargs=True))
        else:
            stack.enter_context(module.register_forward_hook(lambda *call: hook(call[2])))

    def _pass(
        self, feed: Feed, names: Collection[str], receive: Callable[[Tap], None]
    ) -> torch.Tensor | None:
        count, masks, self.skipped = length(feed), self._masks(feed), {}
        layers, calls, self._small = Layers(count), Counter[tuple[str, bool]](), {}

        def remember(name: str, result: Any) -> None:
            if not self._busy:
                layers.passed(name, self.modules[name], result)

        def deliver(name: str, result: Any) -> None:
            calls[name, self._busy] += 1
            if not torch.is_tensor(given := first_of(result)):
                self.skipped[name] = f"it gives a {type(given).__name__}, and no tensor"
                return
            call = name, calls[name, self._busy], given.ndim
            if self._busy:
                self._small[call] = torch.zeros(()) if given.is_nested else given.clone()
                return
            decoding = "decoder" in name.split(".") and "decoder_input_ids" in masks
            mask = masks.get("decoder_attention_mask" if decoding else "attention_mask")
            mask = torch.ones(1) if decoding and mask is None else mask
            values, mask = self._batch_first(call, given, mask, feed)
            if not values.is_floating_point():
                self.skipped[name] = f"it holds {values.dtype}, and no real numbers"
            elif values.shape[:1] != (count,) or self._batch_axes.get(call, 0) is None:
                shape = tuple((values if given.is_nested else given).shape)
                self.skipped[name] = f"its shape {shape} has no row for each of {count} inputs"
            else:
                module = self.modules[name]
                if call not in self._axes:
                    own = channel_axis(module)
                    self._axes[call] = (own, False) if own else layers.channels(values.shape, given)
                axis, guessed = self._axes[call]
                receive(Tap(name, values, axis, is_activation(module), mask, guessed))

        with self._evaluating() as stack:
            if first := not set(names) <= {name for name, *_ in self._axes}:
                generator = torch.get_rng_state().numpy().tobytes()
                for name, module in self.modules.items():
                    if channel_axis(module):
                        self._hook(stack, name, partial(remember, name))
            for name in names:
                self._hook(stack, name, partial(deliver, name))
            scores = scores_in(self._call(feed), count)
        if layers.mixing:
            self.doubts[f"{layers.mixing}, so an input's word depends on its batch"] = None
        if first and generator != torch.get_rng_state().numpy().tobytes():
            self.doubts[_RANDOM] = None
        return scores

    def _masks(self, feed: Feed) -> Mapping[str, torch.Tensor]:
        """Return the arguments by name, so that an attention_mask is found by position too."""
        if not isinstance(feed, tuple):
            return feed if isinstance(feed, dict) else {}
        return dict(zip(inspect.signature(self._model.forward).parameters, feed, strict=False))

    def _batch_first(
        self, call: _Call, values: torch.Tensor, mask: torch.Tensor | None, feed: Feed
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Return a site's values as a plain tensor with the batch on axis 0, and its mask."""
        count = length(feed)
        if values.is_nested:  # as nn.TransformerEncoder makes of a padded batch
            lengths = torch.tensor([len(row) for row in values.unbind()])
            longest = max(int(lengths.max()), 0 if mask is None else mask.shape[-1])
            padded = torch.nested.to_padded_tensor(values, 0, (count, longest, values.size(-1)))
            return padded, torch.arange(longest) < lengths[:, None]
        values = values.dequantize() if values.is_quantized else values
        tokens = arrays_of(feed)[0]
        flat = values.ndim == tokens.ndim == 2 and count != len(values) == tokens.numel()
        flat = flat and not tokens.is_floating_point()  # the tokens were laid end to end
        second = values.ndim > 2 and values.shape[1] == count  # recurrent layers put time first
        # A table with a row for each position looks like a batch of as many inputs.
        table = values.shape[:1] == (count,) and count in tokens.shape[1:]
        if (flat or second or table) and count > 1 and call not in self._batch_axes:
            find = order_of_tokens if flat else batch_axis
            small = self._on_fewer(feed).get(call)
            self._batch_axes[call] = 0 if small is None else find(values, small, count)
        axis = self._batch_axes.get(call, values.ndim == 3 and count == 1 < len(values))
        if flat:
            values = torch.unflatten(values, 0, (-1, count) if axis else (count, -1))
        return (values.transpose(0, 1) if axis and (flat or second) else values), mask

    def _on_fewer(self, feed: Feed) -> dict[_Call, torch.Tensor]:
        """Return the sites' values on the first inputs of a batch, in the middle of its pass."""
        if not self._small:
            self._busy = True
            try:
                self._call(each_array(torch.clone, head(feed, fewer(length(feed)))))
            finally:
                self._busy = False
        return self._small

    def watch(self, feed: Feed) -> Watcher:
        """Run a batch, and note where activations are applied."""
        if self._form is None:
            self.tap(feed, (), lambda _: None)
        watcher, prepared = Watcher(), self._prepare(feed, self._form or _same)
        with self._evaluating() as stack:
            for name, module in self.modules.items():
                if name and not isinstance(module, torch.jit.ScriptModule):
                    active = is_activation(module)
                    self._hook(stack, name, partial(watcher.passing, name, active))
                    if active:
                        stack.enter_context(module.register_forward_hook(watcher.leaving))
            with watcher:
                result = self._call(prepared)
        watcher.finish(scores_in(result, length(feed)))
        return watcher


class _ModelError(InputError):
    """The model failed, but it may still take the same inputs in another form."""


def _same(tensor: torch.Tensor) -> torch.Tensor:
    return tensor


def _forms(feed: Feed, precision: torch.dtype) -> Iterator[_Form]:
    """Yield the ways to pass a batch: as it is, then in another type, flat or with one channel."""
    yield _same
    if not isinstance(feed, tuple | dict):
        if "float" not in str(feed.dtype):
            yield torch.Tensor.long  # token ids are often stored in fewer bits
            yield lambda x: x.to(precision)
        if feed.ndim > 2:
            yield lambda x: x.to(precision).reshape(len(x), math.prod(x.shape[1:]))
        yield lambda x: x.to(precision)[:, None]
