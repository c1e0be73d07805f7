"""Converting a torch module to a Network, by recording one pass as the steps of a chain."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from nialg.arrays import as_array
from nialg.errors import InputError
from nialg.models.chain import Chain
from nialg.models.torch import kinds
from nialg.models.torch.trace import Trace, storage, tensors
from nialg.networks.activations import Activation
from nialg.networks.network import Network

_RESHAPES = {"view", "unsafe_view", "reshape", "squeeze", "unsqueeze", "clone", "detach", "alias"}
_EXITS = {"tolist", "numpy", "__array__", "__dlpack__", "data_ptr", "untyped_storage", "storage"}
_Step = Callable[[Chain], None]


class Conversion(NamedTuple):
    """A module as a Network. `folded` says that steps were merged, which may round the weights."""

    network: Network
    folded: bool


class Steps(Trace):  # type: ignore[no-untyped-call]
    """A trace that also records each operator as a step of a Chain, for as long as it can be one.

    `precision` is that of the model's weights.
    """

    def __init__(self, inputs: Sequence[torch.Tensor], precision: torch.dtype) -> None:
        super().__init__(inputs)
        self._head = inputs[0]  # the latest result
        self._width = math.prod(self._head.shape[1:])
        self._casts = None, torch.float32, torch.float64, precision
        self._steps: list[_Step] = []
        self._activations = 0
        self._plain = len(inputs) == 1
        self._squashed = False  # whether the latest step is a softmax, a sigmoid or a tanh
        self._sigmoid = False

    def escaped(self, tensor: torch.Tensor) -> None:
        """Note a tensor whose values have left torch."""
        self._plain &= self.path(tensor) is None

    def finish(self, result: Any, candidates: list[torch.Tensor]) -> None:
        super().finish(result, candidates)
        last = self.path(result) is not None and storage(result) == storage(self._head)
        self._plain &= last and result.shape[:1] == (self._count,)

    def conversion(self) -> Conversion | None:
        """Return the Network whose layers are the hidden layers, or None if there is none."""
        steps = self._steps[:-1] if self._squashed else self._steps
        layers = self._activations - self._squashed
        path = self.path(self._head)
        if self._plain and layers == len(self.hidden) and path and path.dense:
            with suppress(InputError):
                chain = Chain(self._width)
                chain.logits = "sigmoid" if self._sigmoid else self._squashed
                for step in steps:
                    step(chain)
                return Conversion(chain.network(), chain.folded)
        return None

    def observe(self, func: Any, args: Any, kwargs: Any, result: Any) -> None:
        operator = kinds.operator_name(func)
        self._plain &= torch.Tag.nondeterministic_seeded not in func.tags
        live = [tensor for tensor in tensors([args, kwargs]) if self._plain and self.path(tensor)]
        if not live or kinds.takes_only_shape(operator):
            return
        result = kinds.first_of(result)
        follows = len(live) == 1 and storage(live[0]) == storage(self._head)
        self._plain = follows and torch.is_tensor(result)
        if not self._plain:
            return
        self._head = result
        cast = operator == "to_copy" and kwargs.get("dtype") in self._casts
        if cast or (operator in _RESHAPES and result.dtype == live[0].dtype):
            return
        real = (live[0] if operator == "ge" else result).is_floating_point()
        step = self._step(operator, args, live[0]) if real and not kwargs else None
        self._plain = step is not None
        self._steps.append(step or _refuse)
        self._squashed = operator in kinds.SQUASHES
        self._sigmoid = operator == "sigmoid"
        self._activations += kinds.operator_cut(operator, args) is not None

    def _step(self, operator: str, args: Any, live: torch.Tensor) -> _Step | None:
        """Return what an operator adds to a Chain. `live` is the argument that holds the input."""
        first = args[0] is live
        if operator == "addmm" and args[1] is live and args[0].ndim == 1:
            return lambda chain: chain.linear(args[2].T, args[0])
        if operator in ("add", "mul") or (operator in ("sub", "div") and first):
            return self._arithmetic(operator, args[1] if first else args[0], live)
        if not first:
            return None
        if operator == "mm":
            return lambda chain: chain.linear(args[1].T)
        if operator.startswith("native_batch_norm") and args[3] is not None and args[5] is not True:
            _, gain, offset, mean, variance, *_, eps = args
            return lambda chain: chain.batch_norm(mean, variance, gain, offset, eps)
        if operator in kinds.SOFTMAXES:  # only a final one, over all the classes, is left out
            axis = args[1] % live.ndim
            over_classes = axis and 1 < live.shape[axis] == live.numel() // self._count
            return _refuse if over_classes else None
        activation = _activation(operator, args)
        return partial(Chain.activate, activation=activation) if activation else None

    def _arithmetic(self, operator: str, constant: Any, live: torch.Tensor) -> _Step | None:
        """Return the step with a constant, if that is the same for all inputs."""
        if live.shape[:1] != (self._count,) or self._head.shape != live.shape:
            return None
        if torch.is_tensor(constant):
            if constant.ndim == live.ndim and len(constant) > 1:
                return None
            constant = constant.expand(live.shape)[0].clone()
        steps: dict[str, _Step] = {
            "add": lambda chain: chain.shift(constant),
            "sub": lambda chain: chain.shift(-constant),
            "mul": lambda chain: chain.scale(constant),
            "div": lambda chain: chain.scale(1, constant),
        }
        return steps[operator]


class Exits(TorchFunctionMode):
    """Notes the tensors whose values leave torch, as by `numpy`, which no operator sees."""

    def __init__(self, note: Callable[[torch.Tensor], None]) -> None:
        super().__init__()
        self._note = note

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", "") in _EXITS:
            self._note(args[0])
        return func(*args, **(kwargs or {}))


def _refuse(chain: Chain) -> None:
    raise InputError("a Network cannot hold this step")


def _activation(operator: str, args: Any) -> Activation | None:
    """Return the activation that an operator computes, if a Network can hold it."""
    rest = [arg for arg in args[1:] if arg is not None]
    at_zero = len(rest) == 1 and isinstance(args[1], int | float) and args[1] == 0
    if operator in ("relu", "sigmoid", "tanh"):
        return Activation(operator)
    if operator in ("clamp", "clamp_min") and at_zero:
        return Activation("relu")
    # A step must fire at 0.
    if (operator == "ge" and at_zero) or (operator == "heaviside" and bool((args[1] == 1).all())):
        return Activation("step")
    if operator in ("leaky_relu", "prelu"):
        slopes = np.unique(as_array(args[1] if rest else 0.01, "the slope"))
        return Activation("leaky_relu", slopes.item()) if len(slopes) == 1 else None
    return None
