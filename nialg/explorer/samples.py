"""The words of a page, held together with the inputs that it draws."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import as_numbers
from nialg.explorer.layout import Layout
from nialg.models.batches import Batch, Inputs, arrays_of, chunks, split
from nialg.models.capture import capture_all
from nialg.models.protocol import Model
from nialg.networks.capture import Capture

_SIDE = 40  # the most pixels along an image's side, unless weights are drawn over it
_BATCH = 64  # images made smaller at once


class Sample(NamedTuple):
    """Inputs, their bits on every layer that the page draws, and their words on the chosen ones.

    `inputs` is None if there is nothing to draw: for a saved capture, a model with several
    arguments, token numbers, inputs of changing shape, or one word for each position.
    """

    inputs: NDArray[Any] | None
    layout: Layout | None
    everything: Capture
    seen: Capture


class Source:
    """Inputs and labels of which the first batch has been read. A loader is read just once."""

    def __init__(self, inputs: Inputs, labels: ArrayLike | None, *, several: bool) -> None:
        self.inputs, self.labels = inputs, labels
        self.rest = chunks(inputs, labels, several=several)
        self.first = next(self.rest)


def read(
    model: Model,
    source: Source,
    choose: Callable[[tuple[int, ...]], Layout],
    *,
    whole_images: bool,
    **options: Any,
) -> Sample:
    """Capture the words and keep the inputs in one pass, since a loader may shuffle.

    `choose` gives the layout for the shape of an input, and `options` are those of `capture_all`.
    """
    first = source.first
    array, *others = arrays_of(first.inputs)
    shape = tuple(array.shape[1:])
    layout = None if others or options["pool"] == "each" else choose(shape)
    shrink = bool(layout and layout.names is None and layout.side > _SIDE and not whole_images)
    kept: list[NDArray[Any] | None] = []

    def keep(batch: Batch) -> tuple[Any, Any]:
        if layout is None or tuple(arrays_of(batch.inputs)[0].shape[1:]) != shape:
            kept.append(None)
        else:
            for part in split([batch], _BATCH) if shrink else [batch]:
                values = as_numbers(arrays_of(part.inputs)[0], "the inputs")
                if shrink:
                    values = _smaller(layout.images(values))
                # A loader may write its next batch over this one.
                kept.append(values.copy() if batch.total is None else values)
        return batch.inputs, batch.labels

    if first.total is None:
        passing: Iterator[Any] = map(keep, chain([first], source.rest))
        everything, seen = capture_all(model, passing, None, **options)
    else:
        everything, seen = capture_all(model, source.inputs, source.labels, **options)
        keep(first)
    parts = [part for part in kept if part is not None]
    if layout is None or len(parts) < len(kept):
        return Sample(None, None, everything, seen)
    held = parts[0] if len(parts) == 1 else np.concatenate(parts)
    tokens = seen.sites and layout.names and held.dtype.kind in "iu"
    if tokens or not np.isfinite([held.min(), held.max()]).all():
        return Sample(None, None, everything, seen)
    return Sample(held, Layout(held.shape[1:], None) if shrink else layout, everything, seen)


def _smaller(images: NDArray[Any]) -> NDArray[np.float32]:
    """Average blocks of pixels. The result has its channels before its height and width."""
    count, height, width, depth = images.shape
    step = -(-max(height, width) // _SIDE)
    down, across = min(step, height), min(step, width)
    rows, columns = height // down, width // across
    planes = np.moveaxis(images, -1, 1)[:, :, : rows * down, : columns * across]
    lines = planes.reshape(count, depth, rows, down, -1).sum(axis=3, dtype=np.float32)
    return np.asarray(sum(lines[..., k::across] for k in range(across)) / (down * across))
