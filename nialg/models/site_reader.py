"""Reading words at named sites, a batch at a time, from any model behind the protocol."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import as_array
from nialg.codes.words import Bits, pack
from nialg.errors import InputError
from nialg.models import pooling
from nialg.models.batches import Batch, length
from nialg.models.protocol import Array, Model, Tap, numbered
from nialg.models.sites import At, Choice
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, class_names, classes_among, positions
from nialg.networks.neurons import Layers, choose_layers, is_name

_MANY = 100  # so many values are unlikely to be all positive by chance


class _Part(NamedTuple):
    """What one call of one site adds to a batch."""

    call: int  # its place among the calls of all the chosen modules
    shape: tuple[int, ...]  # of its neurons
    positions: Bits  # inputs x positions: False at padding
    signs: pooling.Signs


class SiteReader:
    """Turns batches into captures. The arguments are those of `capture`."""

    def __init__(
        self,
        model: Model,
        at: At,
        pool: str,
        axis: int | None,
        layers: Layers,
        strict: bool,
        classes: Iterable[Label] | None,
    ) -> None:
        if not isinstance(pool, str) or pool not in pooling.POOLS:
            raise InputError(f"pool must be one of {', '.join(pooling.POOLS)}, not {pool!r:.40}")
        if axis is not None and (isinstance(axis, bool) or not isinstance(axis, int | np.integer)):
            raise InputError(f"axis must be a whole number, such as 1 or -1, not {axis!r:.40}")
        self._model, self._choice, self._pool, self._axis = model, Choice(model, at), pool, axis
        self._layers, self._strict = layers, bool(strict)
        self._given = tuple(classes) if isinstance(classes, Iterable) else classes
        # These are settled by the first batch.
        self._layout: list[tuple[str, tuple[int, ...]]] = []
        self._names: tuple[str, ...] = ()
        self._own: tuple[Label, ...] = ()
        self._classes: tuple[Label, ...] = ()
        self._predicts: bool | None = None
        # For each site that has not been negative yet: how many values it has had, with a 0
        # counted as many. A site that has been negative has None.
        self._evidence: dict[str, int | None] = {}
        self._unmasked: set[str] = set()
        self._guessed: dict[str, int] = {}  # the axis that was taken, where two would fit

    def read(self, batch: Batch) -> Capture:
        """Run the model on a batch, and return the batch's capture."""
        calls, counts, parts = list[str](), Counter[str](), list[_Part]()
        mask = batch.inputs.get("attention_mask") if isinstance(batch.inputs, dict) else None

        def receive(tap: Tap) -> None:
            calls.append(tap.name)
            counts[tap.name] += 1
            if self._choice.wants(tap.name, counts[tap.name]):
                own = mask if tap.mask is None else tap.mask
                parts.append(self._reduce(tap, own, len(calls) - 1, batch.start))

        scores = self._model.tap(batch.inputs, self._choice.names, receive)
        self._choice.check(counts)
        # A glob keeps to what it first gave. A batch of one makes any table look like a site.
        self._choice.names = set(calls)
        names = numbered(calls)
        chosen = choose_layers(self._layers, len(parts))
        if not chosen[0]:
            raise InputError("layer 0, the input, cannot be part of a word that is read at sites")
        parts = [parts[layer - 1] for layer in chosen]
        sites = tuple(names[part.call] for part in parts)
        self._check(sites, parts, batch.start)
        owners = np.arange(length(batch.inputs))
        if self._pool == "each":
            owners = parts[0].positions.nonzero()[0]
        for site, part in zip(sites, parts, strict=True):
            _refuse_nan(part.signs.invalid, owners, batch.start, f"at {site!r}")
        if batch.labels is not None and scores is not None and scores.ndim == 3:
            scores = None  # the labels are of inputs, so they are not among a position's classes
        if self._predicts is False:
            scores = None  # in a last batch of one, any number looks like a score
        predicted, near = self._decide(scores, parts[0].positions, owners, batch.start)
        if self._predicts and predicted is None:
            raise InputError(
                f"the model gives no class scores from the input at index {batch.start} on, though "
                "it did before. If its output is no scores, pass classes=[] (--class-names '')"
            )
        self._predicts = predicted is not None
        labels = self._labels(batch, owners, predicted is not None)
        near = np.any([near, *(part.signs.near for part in parts)], axis=0)
        groups = next(c for c in (predicted, labels, 0 * owners) if c is not None)
        widths = tuple(math.prod(part.shape) for part in parts)
        kind = np.min_scalar_type(len(self._classes))
        return Capture(
            *(self._classes, chosen, self._strict, widths),
            pack(np.hstack([part.signs.bits for part in parts])),
            groups.astype(kind),
            None if labels is None else labels.astype(kind),
            np.array([part.signs.ties for part in parts], np.min_scalar_type(max(widths))).T,
            near,
            sites=sites,
            pool=self._pool,
            names=self._names,
            _predicts=self._predicts,
        )

    def notes(self) -> list[str]:
        """Return what to warn of, once every batch has been read."""
        notes = [
            f"the site {name!r} is never negative, as happens after a ReLU, so all its bits are 1. "
            "Read what goes into the activation (in torch, by naming the activation's module), "
            "or pass strict=True (--strict)"
            for name, evidence in self._evidence.items()
            if (evidence or 0) >= _MANY
        ]
        notes += self._model.doubts
        notes += [
            f"the site {name!r} has as many channels as positions, so nialg cannot tell them "
            f"apart, and took axis {axis} for the channels: pass axis= (--axis) to settle it"
            for name, axis in self._guessed.items()
        ]
        return notes + [
            f"the positions of the site {name!r} do not match the attention_mask, so padding "
            "counts there. If its channels were taken for positions, pass axis= (--axis)"
            for name in sorted(self._unmasked)
        ]

    def _reduce(self, tap: Tap, mask: Array | None, call: int, start: int) -> _Part:
        values = tap.values[:, None] if tap.values.ndim == 1 else tap.values
        if getattr(values, "is_meta", False):
            raise InputError(
                "the model is on the meta device, which holds no values: load its weights"
            )
        shape = tuple(values.shape)
        axis = tap.axis if self._axis is None else int(self._axis)
        if len(shape) == 2:  # it has no positions, and may be read together with sites that do
            axis = 1
        if not 0 < abs(axis) < len(shape):
            raise InputError(
                f"the site {tap.name!r} has the shape {shape}, with the batch on axis 0, so axis "
                f"{axis} cannot hold its channels"
            )
        if 0 in shape:
            raise InputError(f"the site {tap.name!r} is empty: it has the shape {shape}")
        if tap.guessed and self._axis is None and self._pool != "none":
            self._guessed[tap.name] = axis
        axis %= len(shape)
        neurons = shape[1:] if self._pool == "none" else shape[axis : axis + 1]
        self._enforce_width(math.prod(neurons))
        grid = (shape[0], *shape[1:axis], *shape[axis + 1 :])
        real = self._real_positions(tap.name, mask, grid, start)
        if not self._strict and (evidence := self._evidence.get(tap.name, 0)) is not None:
            least = float(values.min())
            more = math.prod(shape) * (not tap.activation) if least else _MANY
            self._evidence[tap.name] = evidence + more if least >= 0 else None
        padding = None if real is None else pooling.beside(real, values)
        rows = pooling.pooled(values, axis, self._pool, padding)
        tolerance = pooling.tolerance_of(values) if self._model.tolerance else 0.0
        if real is None:
            real = np.ones((shape[0], math.prod(grid[1:])), bool)
        return _Part(call, neurons, real, pooling.signs(rows, self._strict, tolerance))

    def _real_positions(
        self, site: str, mask: Array | None, grid: tuple[int, ...], start: int
    ) -> Bits | None:
        """Return inputs x positions with False at padding, or None if there is no padding."""
        if mask is None or len(grid) == 1:
            return None
        marks = as_array(mask, "the attention_mask")
        if (marks < 0).any():
            raise InputError(
                "the attention_mask must be 1 at a token and 0 at padding, but it has negative "
                "entries: let the model's forward make its additive mask from one of 1 and 0"
            )
        real: Bits = marks != 0
        if real.all():
            return None
        if real.shape != grid or len(grid) != 2:
            self._unmasked.add(site)
            return None
        if not (filled := real.any(axis=1)).all():
            raise InputError(f"the input at index {start + filled.argmin()} is all padding")
        return real

    def _enforce_width(self, width: int) -> None:
        fewer = "choose fewer sites with at= (--at)"
        advice = f'use pool="max" (--pool max), {fewer}' if self._pool == "none" else fewer
        limits.enforce("MAX_NEURONS", width, "neurons", advice)

    def _check(self, sites: tuple[str, ...], parts: list[_Part], start: int) -> None:
        """Refuse sites that cannot make one word, or that differ from the first batch's."""
        layout = [(site, part.shape) for site, part in zip(sites, parts, strict=True)]
        if not self._layout:
            self._enforce_width(sum(math.prod(part.shape) for part in parts))
            self._layout = layout
            self._names = tuple(_neuron_names(layout))
        if layout != self._layout:
            raise InputError(
                f"the sites change from the input at index {start} on: {self._layout!s:.150}, then "
                f"{layout!s:.150}. Pad the inputs to one size, or choose another pool or site"
            )
        for site, part in zip(sites[1:], parts[1:], strict=True):
            if self._pool == "each" and not np.array_equal(part.positions, parts[0].positions):
                raise InputError(
                    f'with pool="each" all the sites need the same positions, but {sites[0]!r} '
                    f"has {parts[0].positions.shape[1]} and {site!r} has {part.positions.shape[1]}"
                )

    def _decide(
        self, scores: Array | None, real: Bits, owners: NDArray[np.intp], start: int
    ) -> tuple[NDArray[Any] | None, Bits]:
        """Return each word's class, or None if there are no classes, and its near-ties."""
        model = self._model
        by_position = self._pool == "each" and getattr(scores, "shape", ())[:-1] == real.shape
        if scores is None or self._given == () or not (by_position or scores.ndim == 2):
            return None, np.zeros(len(owners), bool)
        outputs = scores.shape[-1]
        if not self._own:
            self._own = class_names(None, model.classes, outputs)
            named = self._given is not None
            self._classes = class_names(self._given, model.classes, outputs) if named else self._own
        if max(outputs, 2) != len(self._classes):
            raise InputError(f"the model gives {len(self._classes)} scores, and then {outputs}")
        tolerance = pooling.tolerance_of(scores) if model.tolerance else 0.0
        rows = scores.reshape(-1, outputs)
        found = pooling.winners(rows, model.output_threshold, model.lowest_wins, tolerance)
        best, near, invalid = (column[real.ravel() if by_position else owners] for column in found)
        _refuse_nan(invalid, owners, start, "among its scores")
        return best, near

    def _labels(
        self, batch: Batch, owners: NDArray[np.intp], predicts: bool
    ) -> NDArray[np.intp] | None:
        """Return the position of each word's label. Without scores, the labels give the classes."""
        if not predicts and batch.labels is None:
            if self._given:
                raise InputError("the model gives no class scores, so classes= needs labels")
            self._classes = (0,)
        if batch.labels is None:
            return None
        if not predicts:
            met = np.array(self._classes, object)
            self._classes = classes_among([met, batch.labels], self._given or None)
            self._own = tuple(range(len(self._classes))) if self._given else ()
        return positions(batch.labels, self._classes, batch.start, self._own)[owners]


def _neuron_names(layout: list[tuple[str, tuple[int, ...]]]) -> Iterator[str]:
    """Name each neuron by its site and its index there, as in "conv[3]" or "conv[3,0,7]"."""
    for number, (site, shape) in enumerate(layout, 1):
        # Some exporters name a tensor by joining the names of everything that was fused into it.
        stem = site if is_name(f"{site}{list(shape)}") else f"site {number}"
        indices = map(",".join, product(*(map(str, range(size)) for size in shape)))
        yield from [f"{stem}[{index}]" for index in indices]


def _refuse_nan(invalid: Bits, owners: NDArray[np.intp], start: int, where: str) -> None:
    if invalid.any():
        index = start + owners[invalid.argmax()]
        raise InputError(f"the model gives NaN {where} for the input at index {index}")
