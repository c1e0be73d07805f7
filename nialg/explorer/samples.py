"""The words of a page, held together with the inputs that it draws.

A page that must not show the inputs is made from words and classes alone. It has no mean of inputs,
however many are averaged: the means of two neurons that differ on one input give that input away.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import Floats, as_array, as_numbers, check_columns
from nialg.codes.words import Bits
from nialg.errors import InputError
from nialg.explorer.layout import Layout, Shape, checked_names, choose_layout, shape_of_columns
from nialg.explorer.texts import Sentences
from nialg.models.batches import Batch, Inputs, arrays_of, chunks, rows_of, split
from nialg.models.capture import capture, capture_all
from nialg.models.protocol import Model, Opaque
from nialg.networks import grading
from nialg.networks.capture import Capture, aligned
from nialg.networks.neurons import Layers

_SIDE = 40  # the most pixels along an image's side, unless weights are drawn over it
_BATCH = 64  # inputs that are copied or made smaller at once, since each may take megabytes
_FEW = 32  # on fewer inputs a bit may cut a value by chance, so only a plain copy counts


class Sample(NamedTuple):
    """Inputs, their bits on every layer that the page draws, and their words on the chosen ones.

    `inputs` is None if the page must not show them, or if there is nothing to draw: for a saved
    capture, a model with several arguments, token numbers, inputs of changing shape, or one word
    for each position.
    """

    everything: Capture
    seen: Capture
    inputs: NDArray[Any] | None = None
    layout: Layout | None = None
    sentences: Sentences | None = None
    head: NDArray[Any] | None = None  # the first few inputs, to tell whether the words copy them

    def origins(self) -> tuple[NDArray[Any], NDArray[Any] | None]:
        """Return the input of each word, and its position there if each position has a word."""
        sources = self.seen.input_indices
        if sources is None:
            return np.arange(len(self.seen)), None
        return sources.astype(np.intp), self.seen.positions


class Source:
    """Inputs and labels of which the first batch has been read. A loader is read just once."""

    def __init__(self, inputs: Inputs, labels: ArrayLike | None, *, several: bool) -> None:
        self.inputs = inputs
        self.labels = labels
        self.rest = chunks(inputs, labels, several=several)
        self.first = next(self.rest)
        first = arrays_of(self.first.inputs)[0]
        self.columns = getattr(inputs, "columns", None)
        self.head: NDArray[Any] | None = None  # the first few inputs, if they are numbers
        if isinstance(first, Opaque):
            with suppress(InputError):
                self.columns = first.names()
                self.head = np.asarray(rows_of(first, slice(_BATCH)))
        else:
            # A copy, since a loader may write its next batch over the first.
            self.head = as_array(first[:_BATCH], "the inputs").copy()


class Drawing(NamedTuple):
    """How the user wants the inputs drawn, and whether at all."""

    wanted: bool
    shape: Shape
    names: Iterable[object] | None
    whole_images: bool  # whether weights are drawn over them, so that they must keep their size


def from_captures(train: Capture, test: Any, layers: Layers) -> list[Sample]:
    """Return the samples of one saved capture, or of two."""
    if not isinstance(test, Capture | None):
        raise InputError("the training inputs are a capture, so test must be a capture too")
    return [_saved(seen, layers) for seen in (train, test) if seen is not None]


def _saved(everything: Capture, layers: Layers) -> Sample:
    """Cut a capture to `layers`. As for a model, layer 0 is drawn only if it is in the word."""
    seen = everything.select_layers(layers)
    drawn = [layer for layer in everything.layers if layer or layer in seen.layers]
    return Sample(everything.select_layers(drawn), seen)


def from_model(
    model: Model,
    datasets: list[tuple[Inputs, ArrayLike | None]],
    drawing: Drawing,
    options: dict[str, Any],
    class_names: tuple[str, ...] | None,
) -> list[Sample]:
    """Read the training inputs and any test inputs. `options` are those of `capture`."""
    columns = [getattr(inputs, "columns", None) for inputs, _ in datasets]
    check_columns(model.feature_names, columns[0], "the model's training data")
    check_columns(columns[0], columns[-1], "the training inputs")
    several = options["at"] is not None or len(model.arguments) > 1
    sources = [Source(model.accept(x), y, several=several) for x, y in datasets]
    drawing = drawing._replace(names=_feature_names(drawing, sources[0], model))
    if not class_names or _labelled_by(class_names, model, sources):
        options = options | {"classes": class_names}
    train = _read(model, sources[0], drawing, options)._replace(head=sources[0].head)
    if options["levels"] is not None:
        options = {"like": train.seen, "batch_size": options["batch_size"]}
    return [train, *(_read(model, source, drawing, options) for source in sources[1:])]


def _feature_names(drawing: Drawing, source: Source, model: Model) -> Iterable[object] | None:
    """Take the user's names, or else the table's, or else the model's unless they are pixels."""
    if drawing.names is not None:
        return checked_names(drawing.names, None, "feature")
    is_image = drawing.shape is not None or shape_of_columns(model.feature_names or ())
    return model.feature_names if source.columns is None and not is_image else source.columns


def _labelled_by(names: tuple[str, ...], model: Model, sources: list[Source]) -> bool:
    """Tell whether the labels are written in new class names, which otherwise are only captions."""
    columns = (source.first.labels for source in sources)
    used = {str(y) for column in columns if column is not None for y in column.flat}
    own = tuple(map(str, model.classes or range(len(names))))
    return bool(used) and used <= set(names) and names != own


def _read(model: Model, source: Source, drawing: Drawing, options: dict[str, Any]) -> Sample:
    """Capture the words and keep the inputs in one pass, since a loader may shuffle."""
    is_graded = "like" in options or options["levels"] is not None
    layout = None
    shape = () if source.head is None else source.head.shape[1:]
    if shape and len(arrays_of(source.first.inputs)) == 1 and options.get("pool") != "each":
        in_word = not is_graded and 0 in np.ravel(options["layers"])
        layout = choose_layout(shape, drawing.shape, drawing.names, in_word=in_word)
    is_large = layout and layout.names is None and max(layout.shape) > _SIDE
    shrink = is_large and not (drawing.whole_images or isinstance(source.inputs, Opaque))
    kept: list[NDArray[Any]] = []

    def keep(batch: Batch) -> tuple[Any, Any]:
        if drawing.wanted and layout and isinstance(batch.inputs, Opaque):
            kept.append(np.asarray(batch.inputs))
        elif drawing.wanted and layout and tuple(arrays_of(batch.inputs)[0].shape[1:]) == shape:
            for part in split([batch], _BATCH) if shrink else [batch]:
                values = as_numbers(arrays_of(part.inputs)[0], "the inputs")
                if shrink:
                    values = _smaller(layout.images(values))
                # A loader may write its next batch over this one.
                kept.append(values.copy() if batch.total is None else values)
        return batch.inputs, batch.labels

    is_loader = source.first.total is None
    batches = map(keep, chain([source.first], source.rest))
    given = (batches, None) if is_loader else (source.inputs, source.labels)
    if is_graded:  # graded words are drawn alone
        everything = seen = capture(model, *given, **options)
    else:
        everything, seen = capture_all(model, *given, **options)
    if not is_loader:
        keep(source.first)
    if layout is None or seen.pool == "each" or sum(map(len, kept)) < len(seen):
        return Sample(everything, seen)
    held = kept[0] if len(kept) == 1 else np.concatenate(kept)
    whole_numbers = seen.sites and layout.names and held.dtype.kind in "iu"
    tokens = whole_numbers and drawing.names is None and _looks_up_tokens(model)
    if tokens or not np.isfinite([held.min(), held.max()]).all():
        return Sample(everything, seen)
    return Sample(everything, seen, held, Layout(held.shape[1:], None) if shrink else layout)


def _looks_up_tokens(model: Model) -> bool:
    """Tell whether a model has an embedding, which in ONNX is a Gather."""
    return any("Embedding" in kind or kind.startswith("Gather") for kind in model.places().values())


def paired(samples: list[Sample]) -> list[Sample]:
    """Give two samples the same classes, and drop the pictures unless both have the same kind."""
    if len(samples) == 1:
        return samples
    train, test = samples
    words = aligned(train.seen, test.seen)
    samples = [sample._replace(seen=seen) for sample, seen in zip(samples, words, strict=True)]
    # Two saved captures may have nothing in common but the chosen `layers`.
    if train.everything.neurons != test.everything.neurons:
        samples = [sample._replace(everything=sample.seen) for sample in samples]
    if train.inputs is None or test.inputs is None or train.inputs[0].size != test.inputs[0].size:
        samples = [sample._replace(inputs=None, layout=None) for sample in samples]
    return samples


def with_texts(sample: Sample, sentences: Sentences | None) -> Sample:
    """Give a sample its sentences, if they fit its words."""
    if sentences is None:
        return sample
    sources, positions = sample.origins()
    if sample.seen.pool == "each" and positions is None:
        raise InputError("this capture does not record its words' positions: capture them again")
    sentences.check_count(int(sources.max(initial=-1)) + 1)
    if positions is not None:
        last = np.zeros(sources.max() + 1, int)
        np.maximum.at(last, sources, positions)
        for index, position in enumerate(last.tolist()):
            sentences.check_tokens(index, position)
    return sample._replace(sentences=sentences)


def with_bit_names(sample: Sample, *, show_inputs: bool) -> Sample:
    """Name graded bits as the page shows them.

    A threshold is the value of one input, or lies between those of two. So unless the inputs are
    shown, a neuron's thresholds are only numbered, as t1, t2, ..., and their values are dropped.
    """

    def renamed(seen: Capture) -> Capture:
        thresholds = seen.thresholds
        if thresholds is None:
            return seen
        own = list(seen.neuron_names or map(grading.head_name, range(len(thresholds))))
        columns = sample.layout and sample.layout.names
        if columns and 0 in seen.layers and len(set(columns)) == len(columns):
            own[: len(columns)] = columns
        if show_inputs:
            return replace(seen, names=grading.bit_names(own, thresholds, strict=seen.strict))
        ranks = tuple(tuple(map(float, range(1, len(cuts) + 1))) for cuts in thresholds)
        numbered = (
            name.rpartition(" ") for name in grading.bit_names(own, ranks, strict=seen.strict)
        )
        names = tuple(f"{start} t{rank}" for start, _, rank in numbered)
        return replace(seen, names=names, thresholds=ranks)

    return sample._replace(everything=renamed(sample.everything), seen=renamed(sample.seen))


def _smaller(images: NDArray[Any]) -> NDArray[np.float32]:
    """Average blocks of pixels. The result has its channels before its height and width."""
    count, height, width, depth = images.shape
    step = -(-max(height, width) // _SIDE)
    down, across = np.minimum(step, [height, width]).tolist()
    planes = np.moveaxis(images, -1, 1)[:, :, : height - height % down, : width - width % across]
    lines = planes.reshape(count, depth, height // down, down, -1).sum(axis=3, dtype=np.float32)
    return np.asarray(sum(lines[..., k::across] for k in range(across)) / (down * across))


def refuse_spelled_inputs(sample: Sample) -> None:
    """Refuse words in which the inputs can be read."""
    seen = sample.everything
    head = sample.head
    if sample.sentences and seen.pool == "each":  # the words trace tokens, which the texts show
        return
    if 0 in seen.layers:
        cause = "layer 0 is the input itself. Leave it out of layers= (--layers)"
    elif seen.pool in ("none", "each"):
        cause = f"pool {seen.pool!r} traces them position by position. Choose another pool"
    elif head is not None and any(
        _copies(seen[: len(head)].select_layers(k), head) for k in seen.layers
    ):
        cause = "a layer copies them, value by value. Read only later sites with at= (--at)"
    else:
        return
    raise InputError(
        f"these words would put the inputs on the page, as {cause}, or allow it with "
        "show_inputs=True (--show-inputs)"
    )


def _copies(seen: Capture, inputs: NDArray[Any]) -> bool:
    """Tell whether a layer's bits are cuts of the inputs' values, as those of a Flatten are.

    The values may have been put in another order, or each scaled in its own way.
    """
    bits = seen.words
    values = inputs.reshape(len(inputs), -1).astype(np.float64)
    thresholds = seen.thresholds or ((0.0,),) * seen.width
    # Every neuron cuts a lone value at some level, which is no copy.
    if len(thresholds) != values.shape[1] or len(thresholds) == 1 or bits.all() or not bits.any():
        return False
    if seen.thresholds is None and len(bits) < _FEW:
        return np.array_equal(bits, values >= values[bits].min())
    varying = np.flatnonzero((bits != bits[0]).any(axis=0))
    one_each = varying[np.unique(grading.owners(thresholds)[varying], return_index=True)[1]]
    cuts = np.array([_cut_by(bits[:, k], values) for k in one_each[:_BATCH]])
    return bool(len(cuts) and cuts.any(axis=1).all() and cuts.any(axis=0).sum() >= len(cuts))


def _cut_by(fires: Bits, values: Floats) -> Bits:
    """Mark the columns whose higher values are just those where a bit fires, or is silent."""
    on = values[fires]
    off = values[~fires]
    return np.asarray((on.min(axis=0) > off.max(axis=0)) | (on.max(axis=0) < off.min(axis=0)))
