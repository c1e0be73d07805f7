"""Reading a model's words off its inputs (Algorithms 3.1.1 to 3.1.3 of the neural-ideals paper).

The paper can be read as thresholding a neuron's output or its pre-activation. Here the bit is the
threshold map of the pre-activation.
"""

import math
import sys
import traceback
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nialg import limits
from nialg.errors import AssumptionWarning, InputError
from nialg.models.adapters import as_model
from nialg.models.batches import Batch, Inputs, chunks, each_array, length, rows_of, split
from nialg.models.graded import graded
from nialg.models.options import Derived, Described, Options
from nialg.models.protocol import AnyModel, Array, Defaults, Feed, Model, Opaque
from nialg.models.site_reader import Reading, SiteReader
from nialg.models.sites import At
from nialg.networks.capture import ROW_FIELDS, Capture
from nialg.networks.classes import Label, listing, positions
from nialg.networks.neurons import Layers

__all__ = ["Capture", "capture"]

BATCH_SIZE = 512
_HEAVY_BATCH_SIZE = 64  # a model that is read at sites may hold megabytes for each input
_LIGHT = 1024  # values of one input, such as a small image, for which BATCH_SIZE still suits
_HOW = "Choose what to read with at= (--at); nialg.sites (nialg sites) lists the names"


def capture(
    model: AnyModel,
    inputs: Inputs,
    labels: ArrayLike | None = None,
    *,
    at: At = None,
    pool: str = "max",
    axis: int | None = None,
    skip_tokens: Iterable[int] = (),
    layers: Layers = None,
    strict: bool = False,
    levels: int | None = None,
    like: Described | Derived | None = None,
    classes: Iterable[Label] | None = None,
    batch_size: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Capture:
    """Run a model, and record the word and the class of each input. The model is left as it was.

    Args:
        model: A Network, a torch module, the path of an ONNX file, or a fitted MLPClassifier,
            alone or at the end of a Pipeline.
        inputs: An array or a tensor with one input a row, a tuple or a dict of them for a model
            with several arguments, or a torch Dataset or DataLoader. For a Pipeline, whatever it
            takes.
        labels: The true class of each input, or one-hot rows. A Dataset or a DataLoader must
            yield its own.
        at: The sites to read, by name or by a glob such as "layer4.*.act2"; `nialg.sites` lists
            them. An activation gives its input, and any other module its output. An ONNX
            tensor is read as it is. Each site is a layer, in call order. By default the dense
            hidden layers are read, or if there are none, the last activation. "@head" is the
            vector that the last dense layer turns into the scores, and "NAME@input" is what goes
            into a site's module, node or layer.
        pool: What becomes of a site's positions (pixels or tokens). A channel's bit comes from
            their "max", their "mean", the "first" or the "last". With "none" each position has
            its own neurons, and with "each" its own word. Padding, by an attention_mask or a
            src_key_padding_mask among the inputs, never counts.
        axis: The axis of the sites that holds the channels, where 0 is the batch. By default it
            follows the layer that computes the site.
        skip_tokens: The ids of tokens, such as BOS, that the model sees but that count as
            padding in the pooling.
        layers: The layers in a word; by default, every hidden layer. Layer 1 is the first hidden
            layer or site. Layer 0 is the input, whose values must be 0 or 1 unless graded.
        strict: Make a bit [pre-activation > 0], and not [pre-activation >= 0].
        levels: Grade the words: give each neuron up to this many thresholds, chosen from these
            inputs, and the word a bit [value >= threshold] for each.
        like: A capture, or rules or their origin, whose sites, pooling and thresholds to use.
            Test inputs need it where the training words are graded.
        classes: Names for the model's classes, in the order of its outputs. With sites, an empty
            list says that the outputs are no class scores.
        batch_size: The number of inputs computed at once: by default 512, or 64 where sites
            are read on tokens or on large inputs.
        progress: Called with the number of inputs in each finished batch.

    Returns:
        The words and the classes, in the order of the inputs.

    Raises:
        InputError: The model cannot be read, the inputs, labels or options do not fit it, or a
            word would depend on more than its input or would be the same for all.
        LimitError: There are too many inputs or neurons.

    Warns:
        AssumptionWarning: Convolutions gave no bits, or the last activation was read by default.

    Examples:
        >>> from nialg import Network
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> seen = capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]], layers=(0, 1))
        >>> seen
        <Capture of 4 inputs: x1..x2 = layer 0, x3..x4 = layer 1; ties 3>
        >>> seen.code(1)
        Code(['0110', '1010'])

    References:
        Yerrapati, Dixit and Shukla, arXiv 2609.30279, Algorithms 3.1.1 to 3.1.3.
    """
    options = Options(
        at=at,
        pool=pool,
        axis=axis,
        skip_tokens=skip_tokens,
        layers=layers,
        strict=strict,
        levels=levels,
        like=like,
        classes=classes,
        batch_size=batch_size,
    )
    return capture_with(as_model(model), inputs, labels, options, progress)


def capture_with(
    model: Model,
    inputs: Inputs,
    labels: ArrayLike | None,
    options: Options,
    progress: Callable[[int], object] | None,
) -> Capture:
    """Do as `capture` does, with its options in one value."""
    return _joined(model, capture_batches(model, inputs, labels, options, progress=progress))


def capture_all(
    model: AnyModel, inputs: Inputs, labels: ArrayLike | None = None, **options: Any
) -> tuple[Capture, Capture]:
    """In one pass, capture `layers` together with every hidden layer, and `layers` alone.

    The options are those of `capture`. `like` is the first result of an earlier call, and of the
    options that it settles, only `layers` may come with it.
    """
    model = as_model(model)
    layers = Options(layers=options.pop("layers", None)).checked().layers
    chosen = Options(**options, layers=layers if options.get("like") is None else None)
    everything = _joined(model, capture_batches(model, inputs, labels, chosen, every_hidden=True))
    return everything, everything.select_layers(layers)


def capture_batches(
    model: Model,
    inputs: Inputs,
    labels: ArrayLike | None,
    options: Options,
    *,
    every_hidden: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Iterator[tuple[Batch, Capture]]:
    """Yield each batch with its own capture. With `levels`, the batches no longer hold inputs.

    If the model has no classes, a batch's classes are the labels that have been met so far.
    """
    options = options.checked()
    found = readings(model, inputs, labels, options, every_hidden=every_hidden, progress=progress)
    parts = graded(found, options) if options.graded else ((r.batch, r.seen) for r in found)
    like = options.like
    for batch, seen in parts:
        if like is not None and like.sites and len(like.layers) == len(seen.layers):
            seen = replace(seen, layers=like.layers)  # they may have been chosen among more sites
        yield batch, seen


def readings(
    model: Model,
    inputs: Inputs,
    labels: ArrayLike | None,
    options: Options,
    *,
    every_hidden: bool = False,
    progress: Callable[[int], object] | None = None,
) -> Iterator[Reading]:
    """Run the model on each batch, under checked options. Warnings come after the last batch."""
    at = options.at
    several = at is not None or len(model.arguments) > 1
    stream = chunks(model.accept(inputs), labels, several=several, columns=model.feature_names)
    first = next(stream)
    stream = chain([first], stream)
    sites = model.default_sites(rows_of(first.inputs, slice(2))) if at is None else at
    light = isinstance(sites, Model) or _is_light(first.inputs)
    del first  # a loader's batch need not stay in memory
    if isinstance(sites, Model):
        model = sites
        sites = Defaults(tuple(model.places()), named=False)
    elif at is None and options.layers in (0, (0,)) and not every_hidden:
        sites = Defaults((), named=False)  # the input alone needs no site
    pools = options.pool != "max" or options.axis is not None or options.skip_tokens
    if isinstance(sites, Defaults) and not sites.named and pools:
        raise InputError(f"skip_tokens, pool and axis apply to sites, and none is named. {_HOW}")
    reader = SiteReader(model, sites, options, every_hidden)
    for batch in split(stream, options.batch_size or (BATCH_SIZE if light else _HEAVY_BATCH_SIZE)):
        limits.checkpoint()
        if options.levels and batch.total is None:
            # A Network may need them after the last batch, and a loader may reuse its buffers.
            batch = batch._replace(inputs=each_array(_copy, batch.inputs))
        yield reader.read(batch)
        if progress is not None:
            progress(length(batch.inputs))
    reader.finish()
    if isinstance(sites, Defaults) and (sites.unread or not sites.dense):
        note = (
            f"the convolutions {listing(sites.unread)} give no bits, so layer 1 is the first "
            "dense hidden layer"
            if sites.dense
            else "nialg finds no dense hidden layer in this model, so the words come from its last "
            f"activation, at {listing(sites.names)}"
        )
        warnings.warn(f"{note}. {_HOW}", AssumptionWarning, stacklevel=_depth_of_caller())


def _depth_of_caller() -> int:
    """Count the frames up to the user's code, which a warning should point at."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    inside = takewhile(
        lambda frame: frame.f_globals.get("__name__", "").startswith("nialg."), frames
    )
    return len(list(inside)) + 1


def _copy(array: Array) -> Array:
    return array.clone() if hasattr(array, "clone") else array.copy()


def _is_light(feed: Feed) -> bool:
    """Tell whether each input is a few real numbers or pixels. Token ids are few, but not light."""
    if isinstance(feed, tuple | dict | Opaque):
        return isinstance(feed, Opaque)
    return math.prod(feed.shape[1:]) <= _LIGHT and (
        "float" in str(feed.dtype) or feed.dtype.itemsize == 1
    )


def _joined(model: Model, parts: Iterable[tuple[Batch, Capture]]) -> Capture:
    """Join the batches' captures. A bytearray grows in place, so no word is ever held twice."""
    stores, count, labels = defaultdict[str, bytearray](bytearray), 0, []
    for batch, seen in parts:
        tables = {name: table for name in ROW_FIELDS if (table := getattr(seen, name)) is not None}
        count += len(seen)
        expected = max(count, batch.total or 0)
        rows = "positions" if seen.pool == "each" else "inputs"
        limits.enforce("MAX_WORDS", expected, rows, "use a sample of the inputs")
        memory = expected * sum(table[:1].nbytes for table in tables.values())
        limits.enforce("MAX_MEMORY_BYTES", memory, "bytes of words", "use fewer inputs or layers")
        if seen.grouping() == "label":  # their positions change as new classes turn up
            labels.append(seen.class_of("label"))
            del tables["_predicted"], tables["_labels"]
        for name, table in tables.items():
            stores[name] += table.tobytes()
    for name, table in tables.items():
        tables[name] = np.frombuffer(stores[name], table.dtype).reshape(-1, *table.shape[1:])
    if labels:
        found = positions(np.concatenate(labels), seen.classes, 0)
        tables["_predicted"] = found.astype(np.min_scalar_type(len(seen.classes)))
        tables["_labels"] = tables["_predicted"]
    earlier = model.earlier_fingerprints()
    return replace(seen, **tables, fingerprint=model.fingerprint(), _earlier_fingerprints=earlier)
