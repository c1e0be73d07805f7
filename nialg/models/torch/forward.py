"""Reading a torch module's pre-activations and outputs, from a float64 copy of it."""

import copy
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np
import torch
from torch.jit._fuser import optimized_execution

from nialg.arrays import Floats, flatten, largest
from nialg.errors import InputError
from nialg.models.protocol import Reading
from nialg.models.torch.kinds import unwrapped
from nialg.models.torch.steps import Steps
from nialg.models.torch.trace import SOFTMAXES, SQUASHES, Naming, Threshold, Trace

_USE_SITES = "name the modules to read with at= (--at), as nialg.sites lists them"
_Tracer = TypeVar("_Tracer", bound=Trace)


class TorchForward:
    """Runs a private copy of a module, on the user's inputs and on probes of nialg's own.

    The user's hooks are part of the model, so they run on the user's inputs. Probes are kept from
    them for as long as the model has been seen to give the same values without its hooks.
    """

    def __init__(self, model: Any) -> None:
        model = unwrapped(model)
        self.original, self.module = model, _private_copy(model)
        self._muted, self._hooked = False, False
        self.skips_hooks = False  # on probes
        for module in self.module.modules():
            for hooks in module._forward_pre_hooks, module._forward_hooks:
                for key, hook in hooks.items():
                    if not type(hook).__module__.startswith("torch."):  # such as weight_norm's
                        hooks[key], self._hooked = partial(self._unless_muted, hook), True
        self.steps: Steps | None = None  # of the first small pass that `read` makes
        self._naming = Naming(self.module)
        self._shapes: dict[tuple[int, ...], tuple[int, ...]] = {}  # as given: as it fitted

    def _unless_muted(self, hook: Callable[..., Any], *arguments: Any) -> Any:
        return None if self._muted else hook(*arguments)

    def has_layers(self, inputs: Floats) -> bool:
        """Tell whether `read` will find dense hidden layers, by a pass that no hook sees."""
        for shape in _shapes(inputs):
            with suppress(NotDenseError):
                return bool(self._read(inputs.reshape(len(inputs), *shape), muted=True)[0])
        return False

    def read(self, inputs: Floats, *, probe: bool = False) -> Reading:
        """Run a batch in the first shape that fits."""
        failures, given = [], inputs.shape[1:]
        for shape in [self._shapes[given]] if given in self._shapes else _shapes(inputs):
            try:
                shaped = inputs.reshape(len(inputs), *shape)
                sites, outputs, final = self._read(shaped, probe and self.skips_hooks)
                self._check_independence(shaped, [*sites.values(), outputs], probe)
                self._shapes[given] = shape
                break
            except _ShapeError as error:
                failures.append(error)
        else:
            raise InputError(str(failures[0])) from failures[0].__cause__
        scores = _scores(outputs, final)
        if not all(np.isfinite(value).all() for value in (*sites.values(), scores)):
            raise InputError("the model gives NaN or an infinity on finite inputs")
        return Reading(sites, scores)

    def probe(self, inputs: Floats) -> Steps:
        """Record one pass on made-up inputs."""
        return self._run(inputs, Steps, self.skips_hooks)[0]

    @torch.inference_mode(False)  # in that mode, torch hides the operators that Dropout is made of
    def _run(self, inputs: Floats, tracer: type[_Tracer], muted: bool) -> tuple[_Tracer, Any]:
        """Trace one pass, and return the trace with the model's own result."""
        tensor = torch.tensor(inputs, device="cpu")  # a copy, as a forward may work in place
        trace, self._muted = tracer(tensor, self._naming), muted
        # A lambda in the copy may still hold the original, whose BatchNorm must not go on learning.
        training = [m for m in self.original.modules() if getattr(m, "training", False)]
        try:
            for module in training:
                module.training = False
            # TorchScript's optimiser would fuse activations out of sight.
            with torch.no_grad(), optimized_execution(False), self._naming, trace:
                return trace, self.module(tensor)
        except Exception as error:  # the user's forward may raise anything
            if trace.random:
                raise InputError(
                    f"{trace.random} is random even in eval mode, so an input's word would change "
                    "from run to run; for F.dropout, pass training=self.training"
                ) from None
            reason = str(error).strip().rpartition("\n")[2] or type(error).__name__
            raise _ShapeError(
                f"the model fails on inputs of shape {inputs.shape}: {reason}"
            ) from error
        finally:
            for module in training:
                module.training = True

    def _read(
        self, inputs: Floats, muted: bool, record: bool = False
    ) -> tuple[dict[str, Floats], Floats, list[Threshold]]:
        """Return the sites, the outputs, and the activations that follow the last layer."""
        trace, outputs = self._run(inputs, Steps if record else Trace, muted)
        if isinstance(trace, Steps):
            self.steps = trace
        if not isinstance(outputs, torch.Tensor):
            raise NotDenseError(
                f"the model returns a {type(outputs).__name__}, and not only class scores, so its "
                f"hidden layers are unclear: {_USE_SITES}"
            )
        if (origin := trace.origin(outputs)) is None:
            raise NotDenseError(f"the model computes its output outside torch: {_USE_SITES}")
        if origin.unknown:
            raise NotDenseError(
                f"the model applies {origin.unknown}, which is neither a dense layer nor an "
                "activation that nialg finds by itself (step, ReLU, leaky ReLU, sigmoid, tanh): "
                + _USE_SITES
            )
        hidden, final = (
            sorted(steps, key=lambda step: step.time)
            for steps in (origin.hidden, origin.final - origin.hidden)
        )
        sites = {
            f"layer {k}, {layer.name}": _rows(layer.argument, len(inputs), layer.name)
            for k, layer in enumerate(hidden, 1)
        }
        return sites, _rows(outputs.detach().double().numpy(), len(inputs), "the output"), final

    def _check_independence(self, inputs: Floats, layers: list[Floats], probe: bool) -> None:
        """Refuse the model unless one input keeps its values when it is run in other company."""
        # A test on the whole batch, such as x.max() > 1, is least likely to hold of this input.
        row = largest(flatten(inputs)).argmin()
        values, new = np.hstack([layer[row] for layer in layers]), not self._shapes
        companies = []
        if inputs.shape[1:] not in self._shapes.values():
            companies.append(np.stack([inputs[row], inputs[row] + 1]))
        if len(inputs) > 1 or not companies:
            companies.append(inputs[[row, row]])

        def same(muted: bool) -> bool:
            for company in companies:
                sites, outputs, _ = self._read(company, muted, new and company is companies[0])
                if not _same_but_for_rounding(values, np.hstack([*sites.values(), outputs])[0]):
                    return False
            return True

        observers = False
        if self._hooked and (self.skips_hooks or not probe):
            with suppress(InputError):
                observers = same(muted=True)
        if not (observers or same(muted=False)):
            raise InputError(
                "the model's answer for an input depends on the rest of its batch, as with "
                "BatchNorm without running statistics, so an input's word would change with it"
            )
        self.skips_hooks = observers


class NotDenseError(InputError):
    """The model is more than this way of reading can follow, but it can be read at sites."""


class _ShapeError(NotDenseError):
    """The model failed, but it may still take the same inputs in another shape."""


def _shapes(inputs: Floats) -> list[tuple[int, ...]]:
    """List the shapes to try for one input: as given, flattened, and with one channel."""
    given = inputs.shape[1:]
    return list(dict.fromkeys([given, flatten(inputs).shape[1:], (1, *given)]))


def _same_but_for_rounding(one: Floats, other: Floats) -> bool:
    if one.shape != other.shape:
        return False
    if np.array_equal(one, other):
        return True
    close = np.isclose(one, other, equal_nan=True)
    # Where rounding changes a sign, a step activation changes all that follows.
    return bool(close.all() or (np.sign(one) != np.sign(other))[: close.argmin()].any())


@torch.inference_mode(False)
def _private_copy(model: torch.nn.Module) -> torch.nn.Module:
    """Copy a module to the CPU, in float64 and in eval mode."""
    # Tensors with a history (weight_norm's, or a cached feature) refuse to be deep-copied.
    memo = {
        id(value): value.detach().clone()
        for module in model.modules()
        for value in vars(module).values()
        if isinstance(value, torch.Tensor) and not value.is_leaf
    }
    try:
        with torch.no_grad():
            twin: torch.nn.Module = copy.deepcopy(model, memo).to("cpu", torch.float64)
        twin.eval()
    except Exception as error:
        raise NotDenseError(
            f"cannot make a float64 copy of the model ({error}): {_USE_SITES}"
        ) from error
    return twin


def _rows(values: Floats, count: int, name: str) -> Floats:
    """Return a layer's values as inputs x units. A forward may have squeezed a batch of one."""
    shape = values.shape if count > 1 else (1, *values.shape)
    if shape[:1] != (count,) or sum(length != 1 for length in shape[1:]) > 1:
        raise _ShapeError(
            f"{name} has shape {values.shape}, not one row for each of {count} inputs"
        )
    return values.reshape(count, -1)


def _scores(outputs: Floats, final: list[Threshold]) -> Floats:
    """Return scores whose first largest is the class. A single score is compared with 0."""
    if final and final[-1].kind in SQUASHES and final[-1].argument.size == outputs.size:
        kind, logits = final[-1].kind, final[-1].argument.reshape(outputs.shape)
        squashed = getattr(torch, kind)(torch.tensor(logits), *[1] * (kind in SOFTMAXES))
        # These saturate and make false ties, so their argument decides, if it is the output's.
        invertible = kind not in SOFTMAXES or outputs.shape[1] > 1
        if invertible and np.array_equal(squashed.numpy(), outputs):
            outputs, final = logits, final[:-1]
    if final and outputs.shape[1] == 1:
        raise InputError(
            f"the model's one output passes through {final[-1].name}, so its class threshold "
            "is unknown: return the logit, or its sigmoid"
        )
    return outputs
