"""Watching one forward pass of a torch module, operator by operator.

Hooks on modules miss functional activations and BatchNorm, and see values that in-place
activations have overwritten. At the level of ATen operators every style of model looks alike,
TorchScript included. A tensor is *dense* once the input has passed through a matrix product;
an activation of a dense tensor is a layer, and an unknown operator on one is refused, because
it may be a layer too. What precedes the dense layers (convolution, pooling) is only run.
"""

import itertools
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from nialg.arrays import Floats

PRODUCTS = {"addmm", "mm", "bmm", "baddbmm", "mv", "addmv", "linear", "matmul"}
RESHAPES = {"view", "unsafe_view", "reshape", "squeeze", "unsqueeze", "clone", "detach", "alias"}
BATCH_NORMS = {"native_batch_norm", "native_batch_norm_legit_no_training"}
SOFTMAXES = {"softmax", "log_softmax"}
SQUASHES = {"sigmoid", "tanh", *SOFTMAXES}  # at the end of a model, these keep the class
_EXITS = {"tolist", "numpy", "__array__", "__dlpack__", "data_ptr", "untyped_storage", "storage"}
_NOT_ACTIVATIONS = {
    *("t", "transpose", "permute", "expand", "slice", "select", "index", "index_select"),
    *("cat", "stack", "split", "split_with_sizes", "unbind", "copy", "fill", "zero"),
    *("add", "sub", "rsub", "neg", "sum", "mean", "native_layer_norm", "native_group_norm"),
    *RESHAPES,
    *BATCH_NORMS,
}


@dataclass(frozen=True, eq=False)
class Threshold:
    """An activation or a softmax, with a copy of its argument. `time` orders the calls."""

    time: int
    kind: str
    name: str
    argument: Floats


@dataclass(frozen=True)
class Origin:
    """What a tensor that depends on the input has passed through."""

    dense: bool = False
    hidden: frozenset[Threshold] = frozenset()
    final: frozenset[Threshold] = frozenset()  # those that no dense layer has followed yet
    unknown: str = ""  # the user's name for the first operator that nialg cannot account for

    def __or__(self, other: "Origin") -> "Origin":
        return Origin(
            self.dense or other.dense,
            self.hidden | other.hidden,
            self.final | other.final,
            self.unknown or other.unknown,
        )


def activation_of(operator: str, args: tuple[Any, ...]) -> str | None:
    """Return the known activation that a call of an operator computes, if any."""
    rest = [arg for arg in args[1:] if arg is not None]
    at_zero = bool(rest) and all(isinstance(arg, int | float) and arg == 0 for arg in rest)
    if operator in ("relu", "leaky_relu", "sigmoid", "tanh"):
        return operator
    if operator == "prelu_kernel":
        return "leaky_relu"
    if operator == "heaviside" or (operator in ("ge", "gt") and at_zero):
        return "step"
    if operator in ("clamp", "clamp_min") and at_zero and len(rest) == len(args) - 1 == 1:
        return "relu"
    return None


class Naming(TorchFunctionMode):
    """Tracks which function and module are running, so that messages use the user's own names.

    The operator alone would mislead: `F.relu6`, say, reaches ATen as hardtanh.
    """

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.function = ""
        self.modules: list[str] = []
        self.exported: list[StorageWeakRef] = []  # tensors that were read outside torch
        for path, module in model.named_modules():
            if not isinstance(module, torch.jit.ScriptModule):
                name = type(module).__name__ + (f" (module {path!r})" if path else "")
                module.register_forward_pre_hook(lambda *_, name=name: self.modules.append(name))
                module.register_forward_hook(self._leave, always_call=True)

    def _leave(self, *_: object) -> None:
        del self.modules[-1:]

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        outer = self.function
        self.function = outer or getattr(func, "__name__", "")
        if not outer and self.function in _EXITS:
            self.exported.append(storage(args[0]))
        try:
            return func(*args, **(kwargs or {}))
        finally:
            self.function = outer

    def describe(self, operator: str) -> str:
        function = (self.function or operator).strip("_").partition(".")[0]
        return f"{function} in {self.modules[-1]}" if self.modules else function


class Trace(TorchDispatchMode):
    """Runs every operator in float64, and keeps each tensor's Origin.

    Only what reaches the output counts, so a forward may log or assert what it likes.
    """

    def __init__(self, inputs: torch.Tensor, naming: Naming) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.random = ""  # the name of an operator that would have drawn random numbers
        self._naming = naming
        self._exported: list[StorageWeakRef] = []
        naming.exported = self._exported
        self._clock = itertools.count()
        # Keyed by storage, which views and in-place results share.
        self._origins = {storage(inputs): Origin()}

    def origin(self, value: Any) -> Origin | None:
        """Return what `value` has passed through, or None if it does not depend on the input."""
        return self._origins.get(storage(value)) if isinstance(value, torch.Tensor) else None

    def escaped(self) -> bool:
        """Tell whether a value that depends on the input was read outside torch, as by numpy."""
        return any(exported in self._origins for exported in self._exported)

    def observe(self, operator: str, args: Any, kwargs: Any, result: Any) -> None:
        """Called after each operator that depends on the input."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        operator, random, widens = _facts(func)
        kwargs = dict(kwargs or {})
        if random:
            self.random = self._naming.describe(operator)
            raise RuntimeError(self.random)
        if kwargs.get("dtype") == torch.float32:
            kwargs["dtype"] = torch.float64  # undoes x.float(); a narrower cast is meant to round
        tensors = _tensors((args, [*kwargs.values()]))
        origins = [found for tensor in tensors if (found := self.origin(tensor))]
        origin = None
        if origins and not (operator.endswith("_like") or operator.startswith("new_")):
            origin = self._advance(reduce(Origin.__or__, origins), operator, args, kwargs)
        if widens and any(t.dtype != torch.float64 or not t.is_cpu for t in tensors):
            args = tree_map_only(torch.Tensor, _widen, args)
        result = func(*args, **kwargs)
        if origin:
            self.observe(operator, args, kwargs, result)
            for tensor in _tensors(result):
                self._origins[storage(tensor)] = origin
        return result

    def _advance(self, origin: Origin, operator: str, args: Any, kwargs: Any) -> Origin:
        """Return the Origin of an operator's result, given that of its arguments."""
        if operator in PRODUCTS:
            softmax = next((step.name for step in origin.final if step.kind in SOFTMAXES), "")
            return Origin(True, origin.hidden | origin.final, unknown=origin.unknown or softmax)
        if not origin.dense:
            return origin
        name = self._naming.describe(operator)
        if kind := operator if operator in SOFTMAXES else activation_of(operator, args):
            argument = args[0].detach().double().clone().numpy()
            step = Threshold(next(self._clock), kind, name, argument)
            return origin | Origin(final=frozenset([step]))
        harmless = (
            operator in _NOT_ACTIVATIONS
            or (operator == "to_copy" and kwargs.get("dtype") in (None, torch.float64))
            or (operator == "mul" and not (self.origin(args[0]) and self.origin(args[1])))
            or (operator == "div" and not (self.origin(args[1]) or kwargs.get("rounding_mode")))
        )
        return origin if harmless else origin | Origin(unknown=name)


def storage(tensor: torch.Tensor) -> StorageWeakRef:
    """Identify a tensor's memory, without keeping that memory alive."""
    with torch._C.DisableTorchFunction():  # so that this is not taken for the forward's own call
        return StorageWeakRef(tensor.untyped_storage())  # type: ignore[no-untyped-call]


@cache
def _facts(func: Any) -> tuple[str, bool, bool]:
    """Return an operator's name, whether it is random, and whether it may be given copies."""
    name = func.overloadpacket.__name__.strip("_")
    random = torch.Tag.nondeterministic_seeded in func.tags and "attention" not in name
    return name, random, not (func.is_view or func._schema.is_mutable)


def _tensors(value: Any) -> list[torch.Tensor]:
    """List the tensors among an operator's arguments or results, faster than pytree does."""
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in _tensors(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def _widen(tensor: torch.Tensor) -> torch.Tensor:
    # `Module.double` misses tensors that are plain attributes or are made in `forward`.
    return tensor.to("cpu", torch.float64) if tensor.is_floating_point() else tensor
