"""Reading words at sites, a batch at a time, from any model behind the protocol."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import as_array, flatten
from nialg.codes.words import Bits, pack
from nialg.errors import InputError
from nialg.models import pooling
from nialg.models.batches import (
    Batch,
    arrays_of,
    batch_form,
    input_bits,
    length,
    one_array,
    padding_mask,
)
from nialg.models.levels import Role
from nialg.models.options import Options
from nialg.models.protocol import Array, Defaults, Model, Opaque, Scores, Tap, numbered
from nialg.models.sites import At, Choice
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, class_names, classes_among, positions
from nialg.networks.grading import HEAD, head_name
from nialg.networks.neurons import Neuron, choose_layers, is_name
from nialg.networks.rounding import Signal

_MANY = 100  # so many values are unlikely to be all positive by chance
_FEW = 10  # so few inputs may well have one word


class _Part(NamedTuple):
    """What one call of one site adds to a batch."""

    call: int  # its place among the calls of all the chosen modules; -1 for the input
    shape: tuple[int, ...]  # of its neurons
    positions: Bits  # inputs x positions: False at padding
    signs: pooling.Signs
    layer: "Layer | None" = None  # if the words are to be graded


class Layer(NamedTuple):
    """The values of one layer of a word, for one batch."""

    values: NDArray[Any]  # words x neurons
    role: Role
    signal: Signal | None = None
    tolerance: float = 0.0  # relative to a word's largest value, how far rounding may move one
    names: tuple[str, ...] = ()  # of its neurons


class Reading(NamedTuple):
    """A batch with its on/off words, and with their values if they are to be graded."""

    batch: Batch
    seen: Capture
    layers: list[Layer]
    near: Bits | None  # as in the capture: whether rounding may have decided an input's class


class SiteReader:
    """Turns batches into captures.

    `at` may be the model's own default sites. With `every_hidden`, they are all added to the
    options' layers.
    """

    def __init__(
        self, model: Model, at: At | Defaults, options: Options, every_hidden: bool
    ) -> None:
        self._named = not isinstance(at, Defaults) or at.named
        self._choice = Choice(model, at)
        self._model = model
        self._pool = options.pool if self._named else "none"  # a dense layer has no positions
        self._axis = options.axis
        self._skip_tokens = tuple(options.skip_tokens)
        self._layers = options.layers
        self._every_hidden = every_hidden
        self._strict = options.strict
        self._graded = options.graded
        self._given = options.classes
        self._columns = options.columns or ()
        self._form: str | None = None  # of the first batch, if the head is read
        # These are settled by the first batch.
        self._layout: list[tuple[str, tuple[int, ...]]] = []
        self._names: tuple[str, ...] = ()
        self._own_names: list[tuple[str, ...]] = []  # of each layer's neurons, if they are graded
        self._own: tuple[Label, ...] = ()
        self._classes: tuple[Label, ...] = ()
        self._predicts: bool | None = None
        self._positives = Counter[str]()  # each site's number of values, or -1 once one is negative
        self._words: set[bytes] = set()  # each batch's bounds on its words, until two differ
        self._count = 0  # of words
        self._pooled = False  # whether a site had several positions

    def read(self, batch: Batch) -> Reading:
        """Run the model on a batch, and return what it gave."""
        calls, counts, parts = list[str](), Counter[str](), list[_Part]()
        named = self._model.by_name(batch.inputs)
        if self._skip_tokens:
            named = {"input_ids": arrays_of(batch.inputs)[0], **named}

        def receive(tap: Tap) -> None:
            calls.append(tap.name)
            counts[tap.name] += 1
            if self._choice.wants(tap.name, counts[tap.name]):
                parts.append(self._reduce(tap, named, len(calls) - 1, batch.start))

        outputs = self._model.tap(batch.inputs, self._choice.names, receive, batch.start)
        self._choice.check(counts, self._model.skipped)
        if self._model.refusal:
            raise InputError(self._model.refusal)
        # A glob keeps to what it first gave. A batch of one makes any table look like a site.
        self._choice.names = set(calls)
        names = [*numbered(calls), "input"]
        chosen = choose_layers(self._layers, len(parts))
        if self._every_hidden:
            chosen = tuple(sorted({*chosen, *range(1, len(parts) + 1)}))
        parts = [parts[layer - 1] if layer else self._input(batch) for layer in chosen]
        sites = tuple(names[part.call] for part in parts)
        self._check(sites, parts, batch.start)
        if HEAD in sites and self._form is None:
            self._form = batch_form(batch.inputs)
        owners = np.arange(length(batch.inputs))
        places = None
        if self._pool == "each":
            owners, steps = parts[0].positions.nonzero()
            places = np.column_stack([batch.start + owners, steps]).astype(np.uint32)
        for site, part in zip(sites, parts, strict=True):
            _refuse_nan(part.signs.invalid, owners, batch.start, f"at {site!r}")
        plain = not (self._named or self._model.rounds)  # whether these are a Network's layers
        # In a last batch of one, any number looks like a score.
        unwanted = (self._given == () and not plain) or self._predicts is False
        scores = None if unwanted else self._among(outputs)
        if batch.labels is not None and scores is not None and scores.values.ndim == 3:
            scores = None  # the labels are of inputs, so they are not among a position's classes
        predicted, near = self._decide(scores, parts[0].positions, owners, batch.start)
        if self._predicts and predicted is None:
            raise InputError(
                f"the model gives no class scores from the input at index {batch.start} on, though "
                "it did before. If its output is no scores, pass classes=[] (--class-names '')"
            )
        self._predicts = predicted is not None
        labels = self._labels(batch, owners)
        near = np.any([near, *(part.signs.near for part in parts)], axis=0)
        groups = next(c for c in (predicted, labels, 0 * owners) if c is not None)
        widths = tuple(math.prod(part.shape) for part in parts)
        kind = np.min_scalar_type(len(self._classes))
        packed = pack(np.hstack([part.signs.bits for part in parts]))
        if len(self._words) < 2:
            self._words.update({packed.min(0).tobytes(), packed.max(0).tobytes()})
        self._count += len(packed)
        seen = Capture(
            *(self._classes, chosen, self._strict, widths, packed),
            groups.astype(kind),
            None if labels is None else labels.astype(kind),
            np.array([part.signs.ties for part in parts], np.min_scalar_type(max(widths))).T,
            None if plain else near,
            _predicts=self._predicts,
            _places=places,
            **(self._naming(sites, parts) if self._named else {}),
        )
        if self._graded and not self._own_names:
            self._own_names = [*map(partial(self._layer_names, batch), chosen, self._layout)]
        pairs = zip(parts, self._own_names, strict=False)
        layers = [part.layer._replace(names=own) for part, own in pairs if part.layer]
        return Reading(batch, seen, layers, None if plain else near)

    def _layer_names(
        self, batch: Batch, layer: int, site: tuple[str, tuple[int, ...]]
    ) -> tuple[str, ...]:
        """Name the neurons of one layer, for the names of their graded bits."""
        if self._named:
            return tuple(_neuron_names([site], layer))
        columns = () if layer else self._column_names(batch)
        if len(set(columns)) == math.prod(site[1]) and all(map(is_name, columns)):
            return columns
        return tuple(str(Neuron(layer, unit)) for unit in range(math.prod(site[1])))

    def _column_names(self, batch: Batch) -> tuple[str, ...]:
        """Return the names of the input's columns, by the model or else by the data."""
        if isinstance(batch.inputs, Opaque):
            return batch.inputs.names()
        columns = self._columns if batch.columns is None else batch.columns
        # A data frame without names numbers its columns.
        return tuple(name for name in columns if isinstance(name, str))

    def finish(self) -> None:
        """Refuse words that say nothing of the inputs, once every batch has been read."""
        if self._graded:
            return
        for name, count in self._positives.items():
            if count >= _MANY:
                raise InputError(
                    f"the site {name!r} is never negative, as happens after a ReLU, so all its "
                    "bits are 1. Read what goes into the activation (in torch, by naming the "
                    "activation's module), or pass strict=True (--strict)"
                )
        if self._pooled and self._count > _FEW and len(self._words) < 2:
            others = " or ".join(f'"{pool}"' for pool in ("mean", "none") if pool != self._pool)
            raise InputError(
                f'no bit varies: with pool="{self._pool}" all the inputs have the same word, which '
                f"says nothing of them. Choose another pool (--pool), such as {others}, or "
                "another site with at= (--at)"
            )

    def _input(self, batch: Batch) -> _Part:
        """Return layer 0."""
        if self._named:
            raise InputError("layer 0, the input, cannot be part of a word that is read at sites")
        values = flatten(one_array(batch.inputs, batch.start)).copy() if self._graded else None
        bits = input_bits(batch) if values is None else values > 0
        layer = None if values is None else Layer(values, "input")
        none = np.zeros(len(bits), bool)
        signs = pooling.Signs(bits, none, none, none)
        return _Part(-1, bits.shape[1:], ~none[:, None], signs, layer)

    def _naming(self, sites: tuple[str, ...], parts: list[_Part]) -> dict[str, Any]:
        """Return the fields of a capture that say where it was read."""
        hidden = self._model.hidden_layers()
        layers = tuple(hidden.get(site, 0) for site in sites)
        whole = all(part.positions.shape[1] == 1 for part in parts)
        # Each site may be another dense hidden layer.
        dense = whole and all(layers) and list(layers) == sorted(set(layers))
        return {
            "sites": sites,
            "pool": self._pool,
            "names": self._names,
            "skip_tokens": self._skip_tokens,
            "_axis": self._axis,
            "_batch_form": self._form,
            "_site_layers": layers if dense else None,
        }

    def _among(self, outputs: list[Scores]) -> Scores | None:
        """Return the output that holds the class scores, if there is one."""
        if len(outputs) > 1 and isinstance(self._given, tuple):
            count = len(self._given)
            outputs = [s for s in outputs if max(s.values.shape[-1], 2) == count] or outputs
        widths = [scores.values.shape[-1] for scores in outputs]
        if len(outputs) > 1:
            # Logits and their probabilities give the same class.
            winners = {tuple(scores.values.argmax(1).tolist()) for scores in outputs}
            if len(set(widths)) > 1 or len(winners) > 1 or widths[0] == 1:
                raise InputError(
                    f"the model returns several tensors that may be its class scores, of widths "
                    f"{widths}. Name its classes with classes= (--class-names), so that their "
                    'number tells which, or let it return a dict with the key "logits"'
                )
        return outputs[0] if outputs else None

    def _reduce(self, tap: Tap, named: Mapping[str, Array], call: int, start: int) -> _Part:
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
            raise InputError(
                f"the site {tap.name!r} has as many channels as positions, so nialg cannot tell "
                "them apart: say which axis holds the channels with axis= (--axis), 1 or -1"
            )
        axis %= len(shape)
        neurons = shape[1:] if self._pool == "none" else shape[axis : axis + 1]
        if self._named:  # a dense layer may yet be left out of the word
            self._enforce_width(math.prod(neurons))
        grid = (shape[0], *shape[1:axis], *shape[axis + 1 :])
        self._pooled |= self._named and math.prod(grid[1:]) > 1
        real = self._real_positions(tap, named, grid, start) if self._named else None
        if tap.sparse and not self._graded and self._pool != "mean":
            values = pooling.library(values).where(values == 0, -math.inf, values)
        if not (self._strict or tap.activation) and (count := self._positives[tap.name]) >= 0:
            self._positives[tap.name] = -1 if values.min() < 0 else count + math.prod(shape)
        padding = (
            None if real is None else pooling.library(values).asarray(real, device=values.device)
        )
        rows = pooling.pooled(values, axis, self._pool, padding)
        tolerance = pooling.tolerance_of(values) if self._model.rounds else 0.0
        if real is None:
            real = np.ones((shape[0], math.prod(grid[1:])), bool)
        part = _Part(call, neurons, real, pooling.signs(rows, self._strict, tolerance))
        if self._graded:
            signal = tap.signal() if tap.signal else None
            layer = Layer(pooling.copied(rows), _role(tap), signal, tolerance)
            # Nearness to 0 says nothing of a graded bit.
            return part._replace(layer=layer, signs=part.signs._replace(near=part.signs.invalid))
        if tap.name == HEAD and tap.non_negative and not self._strict:
            raise InputError(
                "the head's input is never negative, so all its on/off bits are 1: grade it with "
                "levels= (--levels), or pass strict=True (--strict)"
            )
        return part

    def _real_positions(
        self, tap: Tap, named: Mapping[str, Array], grid: tuple[int, ...], start: int
    ) -> Bits | None:
        """Return inputs x positions with False where the pooling skips, or None if nowhere."""
        real = self._unpadded(tap, named, grid, start)
        if not self._skip_tokens:
            return real
        ids = as_array(named["input_ids"], "the tokens")
        if ids.shape != grid or len(grid) != 2 or ids.dtype.kind not in "iu":
            raise InputError(
                f"skip_tokens needs a site with a position for each token, and {tap.name!r} is "
                "none: the model must take the tokens as input_ids, or as its first argument"
            )
        kept: Bits = ~np.isin(ids, self._skip_tokens) & (True if real is None else real)
        if not (filled := kept.any(axis=1)).all():
            raise InputError(
                f"the input at index {start + filled.argmin()} has only skipped tokens"
            )
        return kept

    def _unpadded(
        self, tap: Tap, named: Mapping[str, Array], grid: tuple[int, ...], start: int
    ) -> Bits | None:
        """Return inputs x positions with False at padding, or None if there is no padding."""
        if len(grid) == 1:
            return None
        mask = padding_mask(named) if tap.mask is None else tap.mask
        if mask is None:
            for name, array in named.items():
                if "mask" in name.lower() and array.shape == grid and array.min() != array.max():
                    raise InputError(
                        f"nialg cannot tell which entries of {name!r} mark padding: let the model "
                        "take it as attention_mask (0 at padding) or as src_key_padding_mask "
                        "(True at padding)"
                    )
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
            raise InputError(
                f"the positions of the site {tap.name!r} do not match the attention_mask, so "
                "padding would count there. If its channels were taken for positions, pass axis= "
                "(--axis); otherwise give batches of one length each, without padding"
            )
        if not (filled := real.any(axis=1)).all():
            raise InputError(f"the input at index {start + filled.argmin()} is all padding")
        return real

    def _enforce_width(self, width: int) -> None:
        fewer = "choose fewer sites with at= (--at)"
        advice = f'use pool="max" (--pool max), {fewer}' if self._pool == "none" else fewer
        limits.enforce(
            "MAX_NEURONS", width, "neurons", advice if self._named else "choose fewer layers"
        )

    def _check(self, sites: tuple[str, ...], parts: list[_Part], start: int) -> None:
        """Refuse sites that cannot make one word, or that differ from the first batch's."""
        layout = [(site, part.shape) for site, part in zip(sites, parts, strict=True)]
        if not self._layout:
            self._enforce_width(sum(math.prod(part.shape) for part in parts))
            self._layout = layout
            self._names = tuple(_neuron_names(layout)) if self._named else ()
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
        self, found: Scores | None, real: Bits, owners: NDArray[np.intp], start: int
    ) -> tuple[NDArray[Any] | None, Bits]:
        """Return each word's class, or None if there are no classes, and its near-ties."""
        model = self._model
        scores, threshold = found or (None, None)
        by_position = self._pool == "each" and getattr(scores, "shape", ())[:-1] == real.shape
        if scores is None or not (by_position or scores.ndim == 2):
            return None, np.zeros(len(owners), bool)
        outputs = scores.shape[-1]
        if outputs == 1 and threshold is None:
            raise InputError(
                "the model's one output passes through an activation, so its class threshold is "
                "unknown: return the logit or its sigmoid, or pass classes=[] (--class-names '')"
            )
        if not self._own:
            self._own = class_names(None, model.classes, outputs)
            self._classes = class_names(self._given, model.classes, outputs)
        if max(outputs, 2) != len(self._classes):
            raise InputError(f"the model gives {len(self._classes)} scores, and then {outputs}")
        tolerance = pooling.tolerance_of(scores) if model.rounds else 0.0
        rows = scores.reshape(-1, outputs)
        columns = pooling.winners(rows, threshold or 0.0, model.lowest_wins, tolerance)
        best, near, invalid = (c[real.ravel() if by_position else owners] for c in columns)
        _refuse_nan(invalid, owners, start, "among its scores")
        return best, near

    def _labels(self, batch: Batch, owners: NDArray[np.intp]) -> NDArray[np.intp] | None:
        """Return the position of each word's label. Without scores, the labels give the classes."""
        if batch.labels is None:
            if self._given and not self._predicts:
                raise InputError("the model gives no class scores, so classes= needs labels")
            self._classes = self._classes or (0,)
            return None
        if not self._predicts:
            met = np.array(self._classes, object)
            self._classes = classes_among([met, batch.labels], self._given or None)
            self._own = tuple(range(len(self._classes))) if self._given else ()
        return positions(batch.labels, self._classes, batch.start, self._own)[owners]


def _role(tap: Tap) -> Role:
    if tap.name == HEAD:
        return "positive head" if tap.non_negative else "head"
    return "relu" if tap.relu else "other"


def _neuron_names(layout: list[tuple[str, tuple[int, ...]]], first: int = 1) -> Iterator[str]:
    """Name each neuron by its site and its index there, as in "conv[3]" or "conv[3,0,7]"."""
    for number, (site, shape) in enumerate(layout, first):
        if site == HEAD:
            yield from map(head_name, range(math.prod(shape)))
            continue
        # Some exporters name a tensor by joining the names of everything that was fused into it.
        stem = site if is_name(f"{site}{list(shape)}") else f"site {number}"
        indices = map(",".join, product(*(map(str, range(size)) for size in shape)))
        yield from [f"{stem}[{index}]" for index in indices]


def _refuse_nan(invalid: Bits, owners: NDArray[np.intp], start: int, where: str) -> None:
    if invalid.any():
        index = start + owners[invalid.argmax()]
        raise InputError(f"the model gives NaN {where} for the input at index {index}")
