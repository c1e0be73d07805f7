"""Finding a torch module's last dense layer, by following the operators of a pass.

Every batch that is read at "@head" is followed, so no value is ever taken on trust from a sample.
What is known of a tensor is kept under its storage, which its views share.

A module that reads values of the input in Python may run other operators on another input. So it
must end before the last layer runs, and nothing is known of the tensors that it leaves.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import nn
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from nialg.arrays import frozen
from nialg.models.protocol import Head, no_head, rounded_head
from nialg.models.torch import kinds
from nialg.models.torch.steps import Exits
from nialg.models.torch.trace import storage, tensors

_NEVER_NEGATIVE = {"relu", "sigmoid", "hardsigmoid", "softmax", "abs", "exp"}
# The result is never negative if the first argument is not.
_KEEP_SIGN = {"clone", "to_copy", "mean", "sum", "amax", "index", "index_select", "gather", "cat"}
_KEEP_SIGN |= {"max", *(f"{kind}_pool{axes}d" for kind in ("avg", "adaptive_avg") for axes in "23")}
_KEEP_SIGN |= {"adaptive_max_pool2d", "max_pool2d", "max_pool2d_with_indices", "tanh"}
_BRANCHES = (
    "its forward reads values of the input in Python, as an `if` on a tensor does, so other "
    "inputs may get their scores in another way"
)


@dataclass
class _Call:
    """A running module."""

    reads: bool = False  # whether it turned values of the input into Python's


@dataclass(frozen=True)
class _Affine:
    """A tensor that holds weights @ h + bias for each input, or keeps its order."""

    h: torch.Tensor
    weights: torch.Tensor
    bias: torch.Tensor | None
    roundoff: float
    non_negative: bool
    calls: tuple[_Call, ...]  # the modules that were running
    reads: int  # how many reads had happened
    dtype: torch.dtype  # of the tensor
    squashing: str = ""  # the softmax, sigmoid or tanh that followed
    scale: float = 1.0  # the positive number that the scores were multiplied by


class HeadWatch(TorchDispatchMode):
    """Follows one pass, and then names the dense layer that its scores come from."""

    def __init__(self, inputs: Sequence[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._count = len(inputs[0])
        # For whatever depends on the input, the operator that wrote it last.
        self._writers = {storage(tensor): "the input" for tensor in inputs}
        self._non_negative: set[StorageWeakRef] = set()
        self._affine: dict[StorageWeakRef, _Affine] = {}
        self._calls = [_Call()]
        self._reads = 0
        self._paused = False

    @contextmanager
    def watching(self, modules: Mapping[str, nn.Module]) -> Iterator[None]:
        """Follow whatever runs in this block."""
        with ExitStack() as stack:
            for module in modules.values():
                if not isinstance(module, torch.jit.ScriptModule):
                    stack.enter_context(module.register_forward_pre_hook(self._enter, prepend=True))
                    stack.enter_context(module.register_forward_hook(self._leave))
            with self, Exits(self._read):
                yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Ignore nialg's own work on the values of other sites."""
        before = self._paused
        self._paused = True
        try:
            yield
        finally:
            self._paused = before

    def head(self, candidates: list[torch.Tensor]) -> tuple[Head, torch.Tensor]:
        """Return the layer that the scores come from, and its input as inputs x neurons."""
        if not candidates or candidates[0].ndim != 2:
            raise no_head("the model returns no class scores with one row for each input")
        # Features may come with the scores. The number of classes then tells the two apart.
        widths = {scores.shape[-1] for scores in candidates if self._whole(scores)}
        rivals = [scores for scores in candidates if scores.shape[-1] in widths] or candidates
        found = [self._source(scores) for scores in rivals]
        if any(other.h is not found[0].h for other in found):
            raise no_head('the model returns several scores: let it return a dict with "logits"')
        affine = max(found, key=lambda each: bool(each.squashing))
        if affine.reads != self._reads or any(call.reads for call in affine.calls):
            raise no_head(_BRANCHES)
        bias = torch.zeros(()) if affine.bias is None else affine.bias.flatten()
        head = rounded_head(
            frozen(affine.weights, "the head's weights"),
            frozen(bias.expand(len(affine.weights)), "the head's bias"),
            roundoff=affine.roundoff,
            squashing=affine.squashing,
            scale=affine.scale,
        )
        return head._replace(non_negative=affine.non_negative), affine.h

    def _source(self, scores: torch.Tensor) -> _Affine:
        if affine := self._whole(scores):
            return affine
        if not self._is_live(scores):
            raise no_head("its scores are not computed from the input by torch's operators")
        if storage(scores) in self._affine:
            raise no_head("its scores are only a part of a dense layer's result, or reorder it")
        writer = self._writers[storage(scores)]
        raise no_head(
            f"its scores come from {writer}, which is not a dense layer with fixed weights and one "
            "row for each input, nor a softmax or a sigmoid of one"
        )

    def _enter(self, *_: Any) -> None:
        if not self._paused:
            self._calls.append(_Call())

    def _leave(self, _: nn.Module, args: Any, result: Any) -> None:
        if self._paused or not self._calls.pop().reads:
            return
        self._non_negative.clear()
        # Its caller may learn what it has read from a number, a None, a layer or a shape.
        self._calls[-1].reads |= not all(map(self._is_batch, tree_leaves(result)))

    def _is_batch(self, value: Any) -> bool:
        """Tell whether this holds the values of each input, as a transformer's cache does too."""
        if self._is_live(value):
            return value.is_nested or self._count in value.shape
        return type(value).__module__ == "transformers.cache_utils"

    def _read(self, tensor: torch.Tensor) -> None:
        if not self._paused and self._is_live(tensor):
            self._calls[-1].reads = True
            self._reads += 1

    def _is_live(self, value: Any) -> bool:
        """Tell whether a value may depend on the input. A sparse tensor cannot be followed."""
        if not torch.is_tensor(value):
            return False
        return value.layout != torch.strided or storage(value) in self._writers

    def _whole(self, value: Any) -> _Affine | None:
        """Return what a tensor holds, if it is all of a dense layer's result, in order."""
        affine = self._affine.get(storage(value)) if _is_dense(value) else None
        if affine is None or value.dtype != affine.dtype or not value.is_contiguous():
            return None
        return affine if value.numel() == self._count * len(affine.weights) else None

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._paused:
            return func(*args, **kwargs)
        operator = kinds.operator_name(func)
        given = tensors([args, kwargs])
        live = [tensor for tensor in given if self._is_live(tensor)]
        if live and _reveals(func, operator, given):
            self._read(live[0])
        affine = self._follow(operator, args, kwargs) if live else None
        non_negative = bool(live) and self._is_non_negative(operator, args, kwargs)
        result = func(*args, **kwargs)
        varies = bool(live) and not kinds.takes_only_shape(operator)
        varies |= torch.Tag.nondeterministic_seeded in func.tags
        for tensor in _written(func, args, kwargs, result):
            key = storage(tensor)
            is_all = _is_dense(tensor) and tensor.nbytes == _storage_bytes(tensor)
            if varies:
                self._writers[key] = f"{operator}()"
            if non_negative and is_all:
                self._non_negative.add(key)
            else:
                self._non_negative.discard(key)
            self._affine.pop(key, None)
            fits = affine and tensor.numel() == self._count * len(affine.weights)
            if affine and fits and is_all and tensor.is_contiguous():
                roundoff = max(affine.roundoff, torch.finfo(tensor.dtype).eps / 2)
                self._affine[key] = replace(affine, dtype=tensor.dtype, roundoff=roundoff)
        return result

    def _follow(self, operator: str, args: Any, kwargs: Any) -> _Affine | None:
        """Return what an operator's result holds, if it is a dense layer's or keeps its order."""
        if operator == "addmm" and not kwargs and (args[0].ndim < 2 or len(args[0]) == 1):
            return self._layer(args[1], args[2].T, args[0], _product_roundoff(args[1]))
        if operator == "mm":
            return self._layer(args[0], args[1].T, None, _product_roundoff(args[0]))
        if operator == "convolution" and _covers_its_input(*args):
            roundoff = _product_roundoff(args[0], convolution=True)
            return self._layer(args[0], args[1], args[2], roundoff)
        if operator in ("add", "mul") and not self._is_live(args[0]):
            args = args[::-1]
        if not args or (affine := self._whole(args[0])) is None:
            return None
        if operator in ("clone", "to_copy"):
            return affine
        if affine.squashing or kwargs:
            return None
        scores = args[0]
        outputs = len(affine.weights)
        if operator in kinds.SOFTMAXES:
            axis = args[1] % max(scores.ndim, 1)
            if not (axis and len(scores) == self._count and scores.shape[axis] == outputs > 1):
                return None
        if operator in kinds.SQUASHES:
            return replace(affine, squashing=operator)
        other: Any = args[1] if len(args) == 2 else None
        if operator in ("mul", "div") and (factor := self._positive_number(other)):
            scale = factor if operator == "mul" else 1 / factor
            return replace(affine, scale=scale) if affine.scale == 1 else None
        is_bias = _is_dense(other) and not self._is_live(other) and other.ndim <= 1
        if operator == "add" and is_bias and affine.bias is None and affine.scale == 1:
            fits = scores.shape == (self._count, outputs) and other.dtype == scores.dtype
            return replace(affine, bias=other) if fits else None
        return None

    def _layer(self, h: Any, weights: Any, bias: Any, roundoff: float) -> _Affine | None:
        if len(h) != self._count or not _is_dense(h) or any(map(self._is_live, (weights, bias))):
            return None
        return _Affine(
            h.flatten(1).clone(),  # the forward may overwrite it later
            weights.flatten(1),
            bias,
            roundoff,
            storage(h) in self._non_negative,
            tuple(self._calls),
            self._reads,
            h.dtype,
        )

    def _positive_number(self, value: Any) -> float | None:
        """Return a constant such as a temperature, unless it is very large or very small."""
        if _is_dense(value) and value.numel() == 1 and not self._is_live(value):
            value = value.item()
        return value if isinstance(value, int | float) and 2**-10 <= value <= 2**10 else None

    def _is_non_negative(self, operator: str, args: Any, kwargs: Any) -> bool:
        """Tell whether an operator's result is never negative, whatever the input."""

        def known(value: Any) -> bool:
            if isinstance(value, list | tuple):
                return all(map(known, value))
            if isinstance(value, int | float):
                return value >= 0
            return _is_dense(value) and storage(value) in self._non_negative

        if operator == "softplus":
            return known(args[1:])  # a negative beta or threshold lets negative values through
        if operator in ("clamp", "clamp_min", "hardtanh"):
            bounds = [bound for bound in args[1:] if bound is not None]
            return len(args) > 1 and args[1] is not None and known(bounds)
        if operator in ("add", "mul"):
            return not kwargs and known(args)
        return operator in _NEVER_NEGATIVE or (operator in _KEEP_SIGN and known(args[0]))


def _is_dense(value: Any) -> bool:
    """Tell whether this is an ordinary tensor of real numbers."""
    if not isinstance(value, torch.Tensor) or value.is_nested:
        return False
    return value.layout == torch.strided and value.is_floating_point()


def _storage_bytes(tensor: torch.Tensor) -> int:
    with torch._C.DisableTorchFunction():
        return int(tensor.untyped_storage().nbytes())


def _written(func: Any, args: Any, kwargs: Any, result: Any) -> list[torch.Tensor]:
    """List the tensors that an operator made or changed. A view of an argument is neither."""
    declared = func._schema.arguments
    given = dict(zip((each.name for each in declared), args, strict=False)) | kwargs
    changed = [given.get(a.name) for a in declared if a.alias_info and a.alias_info.is_write]
    old = {storage(t) for t in tensors(given) if t.layout == torch.strided}
    made = [t for t in tensors(result) if t.layout == torch.strided and storage(t) not in old]
    return [t for t in tensors(changed) if t.layout == torch.strided] + made


def _reveals(func: Any, operator: str, given: list[torch.Tensor]) -> bool:
    """Tell whether Python learns of an argument's values, from the result or from its shape."""
    if operator == "index":
        return any(tensor.dtype == torch.bool for tensor in given[1:])
    return bool({torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*func.tags})


def _covers_its_input(
    image: Any, kernels: Any, _: Any, stride: Any, padding: Any, dilation: Any, *rest: Any
) -> bool:
    """Tell whether a convolution is a dense layer, as a 1 x 1 kernel after a pooling is."""
    transposed, _, groups = rest
    plain = not transposed and groups == 1 and not any(padding) and math.prod(dilation) == 1
    return plain and image.shape[1:] == kernels.shape[1:]


def _product_roundoff(h: torch.Tensor, *, convolution: bool = False) -> float:
    """Return the roundoff of a product of float32 tensors, which torch may take in fewer bits."""
    if h.dtype != torch.float32:
        return 0.0  # that of the result's type
    gpu = torch.backends.cudnn.conv if convolution else torch.backends.cuda.matmul  # type: ignore[attr-defined]
    cpu = torch.backends.mkldnn.conv if convolution else torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    return {"tf32": 2.0**-10, "bf16": 2.0**-7}.get((cpu if h.is_cpu else gpu).fp32_precision, 0.0)
