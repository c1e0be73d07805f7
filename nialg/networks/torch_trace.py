"""Watching one forward pass of a torch module, operator by operator.

Hooks on modules miss functional activations and BatchNorm, and see values that in-place
activations have overwritten. At the level of ATen operators every style of model looks alike,
TorchScript included. A tensor is *dense* once the input has passed through a matrix product;
an activation of a dense tensor is a layer, and an unknown operator on one is refused, because
it may be a layer too. What precedes the dense layers (convolution, pooling) is only run.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from nialg.errors import InputError
from nialg.networks.arrays import Floats

PRODUCTS = {"addmm", "mm", "bmm", "baddbmm", "mv", "addmv", "linear", "matmul"}
RESHAPES = {"view", "unsafe_view", "reshape", "squeeze", "unsqueeze", "clone", "detach", "alias"}
BATCH_NORMS = {"native_batch_norm", "native_batch_norm_legit_no_training"}
SOFTMAXES = {"softmax", "log_softmax"}
_NOT_ACTIVATIONS = {
    *("t", "transpose", "permute", "expand", "slice", "select", "index", "index_select"),
    *("cat", "stack", "split", "split_with_sizes", "unbind", "copy", "to_copy"),
    *("add", "sub", "rsub", "neg", "sum", "mean", "native_layer_norm", "native_group_norm"),
    *RESHAPES,
    *BATCH_NORMS,
}


class Source(IntEnum):
    """What a tensor was computed from."""

    CONSTANT = 0
    INPUT = 1
    DENSE = 2


@dataclass
class Threshold:
    """An activation or a softmax, with a copy of its argument."""

    kind: str
    name: str
    argument: Floats
    result: torch.Tensor


def activation_of(operator: str, args: tuple[Any, ...]) -> str | None:
    """The known activation that a call of an operator computes, if any."""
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
    """Knows the user's own name for what is running: `F.relu6`, say, reaches ATen as hardtanh."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.function = ""
        self.modules: list[str] = []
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
        try:
            return func(*args, **(kwargs or {}))
        finally:
            self.function = outer

    def describe(self, operator: str) -> str:
        function = (self.function or operator).strip("_").partition(".")[0]
        return f"{function} in {self.modules[-1]}" if self.modules else function


class Trace(TorchDispatchMode):
    """Runs every operator in float64, and collects the activations of dense tensors."""

    def __init__(self, inputs: torch.Tensor, naming: Naming) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.hidden: list[Threshold] = []
        self.final: list[Threshold] = []  # those that no dense layer has followed yet
        self.refusal: InputError | None = None  # kept, as TorchScript rewraps exceptions
        self._naming = naming
        # Keyed by storage, which views and in-place results share.
        self._sources = {storage(inputs): Source.INPUT}

    def source(self, value: Any) -> Source:
        """What `value` was computed from."""
        if not isinstance(value, torch.Tensor):
            return Source.CONSTANT
        return self._sources.get(storage(value), Source.CONSTANT)

    def observe(self, operator: str, args: Any, kwargs: Any, result: Any) -> None:
        """Called after each operator that depends on the input."""

    def _refuse(self, message: str) -> None:
        self.refusal = InputError(message)
        raise self.refusal

    def _refuse_activation(self, name: str) -> None:
        self._refuse(
            f"the model applies {name}, which is not an activation that nialg knows: "
            "it reads step, ReLU, leaky ReLU, sigmoid and tanh"
        )

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        operator = func.overloadpacket.__name__.strip("_")
        kwargs = dict(kwargs or {})
        if torch.Tag.nondeterministic_seeded in func.tags and "attention" not in operator:
            self._refuse(
                f"{self._naming.describe(operator)} is random even in eval mode, so an input has "
                "no one word; for F.dropout, pass training=self.training"
            )
        source = max(map(self.source, tree_leaves((args, kwargs))), default=Source.CONSTANT)
        if operator.endswith("_like") or operator.startswith("new_"):
            source = Source.CONSTANT
        kind = self._classify(operator, args) if source == Source.DENSE else None
        argument = args[0].detach().double().numpy().copy() if kind else None

        if getattr(kwargs.get("dtype"), "is_floating_point", False):
            kwargs["dtype"] = torch.float64  # undoes a forward's own x.float()
        if not (func.is_view or func._schema.is_mutable):
            args = tree_map_only(torch.Tensor, _widen, args)
        result = func(*args, **kwargs)

        if kind and argument is not None:
            self.final.append(Threshold(kind, self._naming.describe(operator), argument, result))
        if source:
            self.observe(operator, args, kwargs, result)
            source = Source.DENSE if operator in PRODUCTS else source
            for leaf in tree_leaves(result):
                if isinstance(leaf, torch.Tensor):
                    self._sources[storage(leaf)] = source
        return result

    def _classify(self, operator: str, args: Any) -> str | None:
        """The kind of threshold that an operator on a dense tensor is, or None for no threshold."""
        if operator in PRODUCTS:
            for threshold in self.final:
                if threshold.kind in SOFTMAXES:
                    self._refuse_activation(threshold.name)
            self.hidden += self.final
            self.final = []
            return None
        if kind := operator if operator in SOFTMAXES else activation_of(operator, args):
            return kind
        by_constant = operator in ("mul", "div") and not self.source(args[1])
        of_constant = operator == "mul" and not self.source(args[0])
        if not (operator in _NOT_ACTIVATIONS or by_constant or of_constant):
            self._refuse_activation(self._naming.describe(operator))
        return None


def storage(tensor: torch.Tensor) -> StorageWeakRef:
    """The identity of a tensor's memory, which does not keep that memory alive."""
    return StorageWeakRef(tensor.untyped_storage())  # type: ignore[no-untyped-call]


def _widen(tensor: torch.Tensor) -> torch.Tensor:
    # `Module.double` misses tensors that are plain attributes or are made in `forward`.
    return tensor.to("cpu", torch.float64) if tensor.is_floating_point() else tensor
