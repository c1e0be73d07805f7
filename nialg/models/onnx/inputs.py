"""Fitting a user's batch to the names, types and shapes that an ONNX graph declares."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx
from numpy.typing import NDArray

from nialg.arrays import as_numbers
from nialg.errors import AssumptionWarning, InputError
from nialg.models.onnx.operators import inputs_of
from nialg.networks.network import same_order

Tensors: TypeAlias = dict[str, NDArray[Any]]
Lengths: TypeAlias = Sequence[int | None]  # None is an axis of any length


class Fitted(NamedTuple):
    """A batch as the graph takes it. The first axis of each array counts the user's inputs.

    If `size` is 1, each entry along that axis is a whole tensor of the graph, for one run.
    Otherwise that axis is the graph's own batch axis, of length `size`, or of any if it is None.
    """

    arrays: Tensors
    size: int | None


class Signature:
    """The inputs of a graph."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.types = {value.name: value.type.tensor_type for value in inputs_of(graph)}
        if not self.types or not all(each.elem_type for each in self.types.values()):
            raise InputError("the graph must have inputs, and each must be a tensor")

    def fit(self, feed: object) -> Fitted:
        """Name, cast and reshape an array, or a tuple or a dict with one for each input."""
        arrays = {name: self._cast(name, values) for name, values in self._named(feed).items()}
        declared = {name: self._lengths(name, array) for name, array in arrays.items()}
        rows, wholes = {}, {}
        for name, array in arrays.items():
            lengths = declared[name]
            row = self._reshaped(array, lengths[1:]) if lengths else None
            if row is not None:
                rows[name] = row
            if row is not None and lengths[0] in (None, 1):
                wholes[name] = row[:, None]
            elif (whole := self._reshaped(array, lengths)) is not None:
                wholes[name] = whole
            elif row is None:
                shown = ", ".join(str(length or "any") for length in lengths)
                raise InputError(
                    f"the graph's input {name!r} has the shape ({shown}), "
                    f"which does not fit inputs that each have the shape {array.shape[1:]}"
                )
        sizes = {declared[name][0] for name in rows} - {None}
        if len(rows) == len(arrays) and len(sizes) <= 1 and sizes != {1}:
            return Fitted(rows, next(iter(sizes), None))
        if len(wholes) < len(arrays):
            raise InputError(
                f"the graph's inputs share no batch axis, so each entry of the data for "
                f"{min(arrays.keys() - wholes)!r} must be that whole tensor"
            )
        return Fitted(wholes, 1)

    def _named(self, feed: object) -> Mapping[str, object]:
        """Return the array for each of the graph's inputs."""
        names = list(self.types)
        if isinstance(feed, Mapping):
            # A tokenizer's attention_mask marks the padding even if the graph does not take it.
            if set(names) <= set(feed) <= {*names, "attention_mask"}:
                return {name: feed[name] for name in names}
            given = ", ".join(map(repr, feed))
        else:
            parts = feed if isinstance(feed, tuple) else (feed,)
            if len(parts) == len(names):
                return dict(zip(names, parts, strict=True))
            given = f"{len(parts)} array{'s' * (len(parts) != 1)}"
        raise InputError(
            f"the graph takes {', '.join(map(repr, names))}, but was given {given}: pass a dict "
            "or a tuple with an array for each (for a command, an .npz file with these names)"
        )

    def _cast(self, name: str, values: object) -> NDArray[Any]:
        array = as_numbers(values, "the inputs")
        kind = onnx.helper.tensor_dtype_to_np_dtype(self.types[name].elem_type)
        with np.errstate(all="ignore"):
            cast = array.astype(kind, copy=False)
        if not (np.isfinite(cast) if kind.kind == "f" else cast == array).all():
            raise InputError(f"the graph's input {name!r} is {kind}, which cannot hold the data")
        return cast

    def _lengths(self, name: str, array: NDArray[Any]) -> Lengths:
        if not self.types[name].HasField("shape"):
            return [None] * array.ndim
        return [
            axis.dim_value if axis.dim_value > 0 else None for axis in self.types[name].shape.dim
        ]

    def _reshaped(self, array: NDArray[Any], lengths: Lengths) -> NDArray[Any] | None:
        """Give each entry these lengths, or return None if that would put values out of place."""
        if (shape := _matched(array.shape[1:], lengths)) is not None:
            return array.reshape(len(array), *shape)
        if array.ndim != 4:
            return None
        for start, end, order in (3, 1, "first"), (1, 3, "last"):
            moved = np.moveaxis(array, start, end)
            if array.shape[start] in (3, 4) and _fits(moved.shape[1:], lengths):
                message = (
                    f"The images have the shape {array.shape[1:]}, and the graph takes its "
                    f"channels {order}, so they were moved there."
                )
                warnings.warn(message, AssumptionWarning, stacklevel=2)
                return moved
        return None


def _fits(shape: Sequence[int], lengths: Lengths) -> bool:
    same = (length in (None, found) for found, length in zip(shape, lengths, strict=False))
    return len(shape) == len(lengths) and all(same)


def _matched(shape: Sequence[int], lengths: Lengths) -> Sequence[int] | None:
    """Return a shape that fits `lengths` and only adds, drops, merges or splits axes of `shape`."""
    if _fits(shape, lengths):
        return shape
    long = [length for length in shape if length != 1]
    if _fits(long, [length for length in lengths if length != 1]):
        return [1 if length == 1 else long.pop(0) for length in lengths]
    fixed = [length for length in lengths if length]
    if len(fixed) < len(lengths) or math.prod(fixed) != math.prod(shape):
        return None
    return fixed if same_order(shape, fixed) else None
