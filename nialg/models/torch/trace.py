"""Finding a torch module's activations and hidden layers, by watching one small pass.

Hooks on modules miss functional activations. At the level of ATen operators every style of model
looks alike, TorchScript included. A tensor is *dense* once the input has passed through a matrix
product, and an activation of a dense tensor is a hidden layer if a further layer takes its result.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import torch
from torch import nn
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from nialg.models.protocol import numbered
from nialg.models.torch import kinds

_PRODUCTS = ("addmm", "mm", "bmm", "baddbmm", "mv", "addmv", "linear", "matmul")
_TURNS = {"t", "transpose", "permute"}


@dataclass(eq=False)
class Applied:
    """One application of an activation, be it a module or a function."""

    calls: list[int]  # the sites that hold its argument, as places in `Trace.names`
    dense: bool
    flat: bool  # whether its argument is a plain row for each input
    operator: str = ""
    inside: str = ""  # the module that runs the operator
    squashed: torch.Tensor | None = None  # the result of a sigmoid, a tanh or a softmax


@dataclass(frozen=True)
class Path:
    """What a tensor that depends on the input has passed through."""

    dense: bool = False
    hidden: frozenset[Applied] = frozenset()
    final: frozenset[Applied] = frozenset()  # those that no layer has followed yet
    turned: bool = False  # whether its axes were reordered after the latest layer

    def __or__(self, other: "Path") -> "Path":
        return Path(
            self.dense or other.dense,
            self.hidden | other.hidden,
            self.final | other.final,
            self.turned or other.turned,
        )


class Operators(TorchDispatchMode):
    """Hands the argument of some operators, named like "relu()", to `receive`."""

    def __init__(
        self, names: Collection[str], receive: Callable[[str, torch.Tensor], None]
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._names = names
        self._receive = receive

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        operator = kinds.operator_name(func)
        name = f"{operator}()"
        if name in self._names and (cut := kinds.operator_cut(operator, args)) is not None:
            self._receive(name, args[0] - cut if cut else args[0])
        return func(*args, **(kwargs or {}))


class Trace(TorchDispatchMode):
    """Follows the inputs through one pass. Hooks must call `enter` and `leave` for each module.

    Only what reaches the result counts, so a forward may log or assert what it likes.

    Attributes:
        names: The sites, modules and operators alike, in call order, as "relu#1" or "relu()#2".
        applied: The activations, in the same order.
        hidden: The dense hidden layers. There are none unless each is a row for each input.
        thresholds: For each output that may be the scores, what a lone score is compared with.
        squashings: The final sigmoids, tanhs and softmaxes whose results are those outputs.
        turned: The sites whose axes were reordered after the layer that computed them.
        top_k: The modules that keep only their largest values, each with its number of neurons.
        unbatched: Whether a convolution took the whole batch for one image.
    """

    def __init__(self, inputs: Sequence[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.names: list[str] = []
        self.applied: list[Applied] = []
        self.hidden: list[Applied] = []
        self.thresholds: list[float | None] = []
        self.squashings: list[Applied] = []
        self.turned: set[str] = set()
        self.unbatched = False
        self.top_k: dict[str, int] = {}
        # The indices that a topk chose, and what was scattered by them, each with its width.
        self._chosen: dict[StorageWeakRef, int] = {}
        self._count = len(inputs[0])
        # Keyed by storage, which views and in-place results share.
        self._paths = {storage(tensor): Path() for tensor in inputs}
        self._calls: list[str] = []  # the names, before they are numbered
        self._running: list[str] = []
        self._fresh: list[tuple[int, Any]] = []  # sites whose values no operator has seen since
        self._closed: list[Applied | None] = []  # running modules whose insides are no layers

    def path(self, value: Any) -> Path | None:
        """Return what `value` has passed through, or None if it does not depend on the input."""
        return self._paths.get(storage(value)) if _is_plain(value) else None

    def sites(self, applied: Applied) -> list[str]:
        """Return the sites that hold an activation's argument. An operator's comes first."""
        names = [self.names[call] for call in applied.calls]
        return sorted(names, key=lambda name: not kinds.is_operator(name))

    def enter(self, name: str, module: nn.Module, args: Any, named: Any) -> None:
        """Note a module that starts."""
        kind = type(module).__name__
        self._running.append(f"{kind} (module {name!r})" if name else kind)
        if name and kinds.is_activation(module):
            values = kinds.first_of([*args, *named.values()])
            self._closed.append(self._activation(name, values, kinds.module_cut(module)))
        elif isinstance(module, nn.RNNBase | nn.RNNCellBase):
            self._closed.append(None)  # its gates would be layers, one for each step

    def leave(self, name: str, module: nn.Module, _: Any, result: Any) -> None:
        """Note a module that ends."""
        self._running.pop()
        values = kinds.first_of(result)
        if name and kinds.is_activation(module):
            self._mark(values, self._closed.pop())
            return
        if isinstance(module, nn.RNNBase | nn.RNNCellBase):
            self._closed.pop()
        if isinstance(module, kinds.CONVOLUTIONS):
            self.unbatched |= values.ndim < len(module.kernel_size) + 2
        if width := self._top_k_width(result):
            self.top_k[name] = width
        self._passing(name, values)

    def finish(self, result: Any, candidates: list[torch.Tensor]) -> None:
        """Find the hidden layers, given what the model returned and what may be its scores."""
        self.names = numbered(self._calls)
        outputs = tree_leaves([result, getattr(result, "logits", None)])
        path = reduce(Path.__or__, filter(None, map(self.path, outputs)), Path())
        dense = [each for each in self.applied if each.dense and each in path.hidden]
        if all(each.flat for each in dense):
            self.hidden = dense
        self.thresholds = list(map(self._threshold, candidates))

    def _threshold(self, scores: torch.Tensor) -> float | None:
        """Return the threshold of a lone score, or None if a final activation hides it."""
        path = self.path(scores) or Path()
        final = [each for each in self.applied if each in path.final]
        if not final:
            return 0.0
        squashed = None if scores.is_meta else final[-1].squashed
        if squashed is None or not torch.equal(
            squashed.flatten().to(scores.dtype), scores.flatten()
        ):
            return None
        self.squashings.append(final[-1])
        return {"sigmoid": 0.5, "tanh": 0.0}.get(final[-1].operator)

    def observe(self, func: Any, args: Any, kwargs: Any, result: Any) -> None:
        """Called after each operator."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        operator, applied = kinds.operator_name(func), None
        paths = [path for tensor in tensors([args, kwargs]) if (path := self.path(tensor))]
        if (cut := kinds.operator_cut(operator, args)) is not None:
            applied = self._activation(f"{operator}()", args[0], cut)
        self._fresh = []
        result = func(*args, **(kwargs or {}))
        self.observe(func, args, kwargs, result)
        if paths and not kinds.takes_only_shape(operator):
            path = _advance(reduce(Path.__or__, paths), operator)
            self._paths.update({storage(t): path for t in tensors(result) if _is_plain(t)})
        if operator == "topk" and (args[2] if len(args) > 2 else -1) in (-1, args[0].ndim - 1):
            self._chosen[storage(result[1])] = args[0].shape[-1]
        elif operator == "scatter" and (width := self._chosen.get(storage(args[2]))):
            self._chosen[storage(result)] = width
        self._mark(result, applied)
        if cut is not None and (owner := self._closed[0] if self._closed else applied):
            owner.operator, owner.inside = operator, "".join(self._running[-1:])
            if operator in kinds.SQUASHES and owner.flat and _keeps_class(operator, args):
                owner.squashed = result.dequantize() if result.is_quantized else result.clone()
        return result

    def _top_k_width(self, result: Any) -> int | None:
        """Return the number of neurons, if this is a topk's values, scattered or with indices."""
        if _is_plain(result):
            return self._chosen.get(storage(result)) if result.is_floating_point() else None
        if not (isinstance(result, list | tuple) and len(result) > 1):
            return None
        values, indices = result[:2]
        is_pair = _is_plain(values) and _is_plain(indices) and values.shape == indices.shape
        return (
            self._chosen.get(storage(indices)) if is_pair and indices.dtype == torch.long else None
        )

    def _passing(self, name: str, values: Any) -> None:
        if (path := self.path(values)) and path.turned:
            self.turned.add(name)
        self._fresh.append((len(self._calls), values))
        self._calls.append(name)

    def _activation(self, name: str, values: Any, cut: float | None) -> Applied | None:
        """Record an activation's site, and the activation unless it is part of another."""
        if cut != 0:
            self._fresh = []  # the sites before it are cut at 0, so their bits are not its own
        self._passing(name, values)
        if self._closed or not torch.is_tensor(values):
            return None
        calls = [call for call, tensor in self._fresh if tensor is values]
        shape = () if values.is_nested else values.shape
        flat = shape[:1] == (self._count,) and math.prod(shape[1:]) in (1, *shape[1:])
        self.applied.append(Applied(calls, (self.path(values) or Path()).dense, flat))
        return self.applied[-1]

    def _mark(self, result: Any, applied: Applied | None) -> None:
        if applied and (path := self.path(result)):
            self._paths[storage(result)] = path | Path(final=frozenset([applied]))


def _advance(path: Path, operator: str) -> Path:
    """Return the Path of an operator's result, given that of its arguments."""
    product = operator.partition("_")[0] in _PRODUCTS  # quantised ones have a suffix
    if product or operator.startswith("conv"):
        return Path(path.dense or product, path.hidden | path.final)
    return path | Path(turned=operator in _TURNS)


def _keeps_class(operator: str, args: Any) -> bool:
    """Tell whether a squashing keeps the class, as a softmax over any other axis would not."""
    if operator not in kinds.SOFTMAXES:
        return True
    return bool(args[1] % args[0].ndim and args[0].shape[args[1]] > 1)


def storage(tensor: torch.Tensor) -> StorageWeakRef:
    """Identify a tensor's memory, without keeping that memory alive."""
    with torch._C.DisableTorchFunction():  # so that this is not taken for the forward's own call
        return StorageWeakRef(tensor.untyped_storage())  # type: ignore[no-untyped-call]


def tensors(value: Any) -> list[torch.Tensor]:
    """List the tensors among an operator's arguments or results, faster than pytree does."""
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in tensors(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def _is_plain(value: Any) -> bool:
    """Tell whether this is a tensor with a storage of its own, as a sparse one is not."""
    return isinstance(value, torch.Tensor) and value.layout == torch.strided
