"""What the layers that run in one pass show of a torch model's axes, and of its batches."""

import weakref
from typing import Any, NamedTuple

import torch
from torch import nn

from nialg.models.torch.kinds import channel_axis, first_of

ALONE = "so a word depends on its batch: to run each alone, pass batch_size=1 (--batch-size 1)"
_SLACK = 0.25  # rounding, even to 8 bits, moves values less than this on average


class _Output(NamedTuple):
    """A layer's result, described without keeping it in memory."""

    axis: int
    shape: torch.Size
    tensor: "weakref.ref[torch.Tensor]"


class Layers:
    """Follows the layers that have a channel axis through a pass on `count` inputs.

    Attributes:
        mixing: Why the first layer that lets the inputs affect each other does so, if one does.
    """

    def __init__(self, count: int) -> None:
        self.mixing, self._count = "", count
        self._latest: dict[int, _Output] = {}  # by number of axes
        self._met: set[tuple[int, int]] = set()  # numbers of axes, each with a channel axis

    def passed(self, name: str, layer: nn.Module, result: Any) -> None:
        """Note a layer's result."""
        if not torch.is_tensor(values := first_of(result)) or values.is_nested:
            return
        axis = channel_axis(layer)
        self._latest[values.ndim] = _Output(axis, values.shape, weakref.ref(values))
        self._met.add((values.ndim, axis))
        if not self.mixing and (reason := _mixes(layer, values.shape, self._count)):
            self.mixing = f"the {type(layer).__name__} {name!r} {reason}"

    def channels(self, shape: torch.Size, given: torch.Tensor, turned: bool) -> tuple[int, bool]:
        """Return the axis of a site's channels, and whether the other end would fit as well.

        `given` is the site's tensor, and `shape` its shape once the batch is on axis 0.
        `turned` says that its axes were reordered after the layer that computed it.
        """
        square = len(shape) > 2 and shape[1] == shape[-1] > 1
        if (latest := self._latest.get(len(shape))) is None or len(shape) < 3:
            return (1 if len(shape) > 3 else -1), square
        axis, before = latest.axis, latest.shape
        if shape[axis] != before[axis] == shape[-axis]:
            moved = sorted(shape) == sorted(before) or shape[-axis] != before[-axis]
            return (-axis if moved else axis), False
        mixed = (len(shape), -axis) in self._met and given is not latest.tensor()
        return axis, square and (turned or mixed)


def fewer(count: int) -> int:
    """Return how many of a batch's inputs to run again, to see where the batch lies in a site."""
    return min(2, count - 1)


def batch_axis(values: torch.Tensor, small: torch.Tensor, count: int) -> int | None:
    """Return which of the first two axes follows the batch. `small` comes from `fewer` inputs."""
    if small.ndim != values.ndim:
        return 0
    lengths, follows = [*zip(values.shape, small.shape, strict=True)][:2], (count, fewer(count))
    return lengths.index(follows) if follows in lengths else None


def order_of_tokens(values: torch.Tensor, small: torch.Tensor, count: int) -> int | None:
    """Return 0 if rows go input by input, 1 if they go position by position, and else None."""
    few, steps = fewer(count), len(values) // count
    if small.shape != (few * steps, values.shape[1]):
        return None
    if values.is_meta:
        return 0
    small = small.dequantize() if small.is_quantized else small
    orders = (
        values[: few * steps],
        torch.unflatten(values, 0, (steps, count))[:, :few].flatten(0, 1),
    )
    errors = [float((rows.float() - small).nan_to_num(0, 0, 0).abs().mean()) for rows in orders]
    size = float(small.float().nan_to_num(0, 0, 0).abs().mean())
    return errors.index(min(errors)) if min(errors) <= _SLACK * size else None


def _mixes(layer: nn.Module, shape: torch.Size, count: int) -> str:
    """Say how a layer whose result has this shape lets `count` inputs affect each other."""
    normalises = isinstance(layer, nn.modules.batchnorm._BatchNorm) and layer.running_mean is None
    if normalises and count > 1:
        return f"has no running statistics and normalises by those of the batch, {ALONE}"
    if ".quantized.dynamic." in type(layer).__module__ and count > 1:
        return f"is quantised dynamically, with one scale for the whole batch, {ALONE}"
    if isinstance(layer, nn.RNNBase | nn.MultiheadAttention) and shape[0] == count:
        unbatched = len(shape) == 2 and count > 1
        if unbatched or (len(shape) == 3 and not layer.batch_first and shape[1] != count):
            return (
                "takes the inputs for the steps of one sequence (nialg counts the inputs along "
                "axis 0: if the model takes time first, wrap it in a module that transposes them)"
            )
    return ""
