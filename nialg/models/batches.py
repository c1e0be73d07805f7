"""Inputs and labels, a batch at a time, from arrays or from a DataLoader."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Real
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg import limits
from nialg.arrays import Floats, as_array, as_numbers, check_columns, finite_inputs, flatten
from nialg.codes.words import Bits
from nialg.errors import InputError
from nialg.models.protocol import Array, Feed, Opaque
from nialg.networks.classes import label_column

# An array or a tensor, or a tuple or a dict of them: the arguments of a model.
Arguments: TypeAlias = ArrayLike | tuple[ArrayLike, ...] | Mapping[str, ArrayLike]
# Those, or a Dataset or a DataLoader that yields them, alone or paired with their labels.
Inputs: TypeAlias = Arguments | Iterable[Arguments | tuple[Arguments, ArrayLike]]

_LABEL_KEYS = ("labels", "label")
_DATASET_BATCH = 64  # inputs that are fetched from a Dataset at once


class Batch(NamedTuple):
    """Some inputs. `start` is the index of the first; `total` counts all, if that is known."""

    start: int
    inputs: Any  # a Feed
    labels: NDArray[Any] | None
    total: int | None
    columns: Sequence[str] | None = None  # their names, by the model or else by a data frame


def chunks(
    inputs: Any,
    labels: ArrayLike | None,
    *,
    several: bool = False,
    columns: Sequence[str] | None = None,
) -> Iterator[Batch]:
    """Check the inputs and labels, and yield them whole, or as a loader gives them.

    A tuple of arrays holds a model's arguments if `several` is set or if their
    shapes differ. Otherwise it holds one input in each array, as a list does.
    Data frames must have the model's `columns`, or if it has none, those of the first frame.
    """
    torch = sys.modules.get("torch")
    if torch and isinstance(inputs, torch.utils.data.Dataset):
        inputs = _batches_of(inputs, torch)
    whole = hasattr(inputs, "shape") or isinstance(inputs, Mapping | list | tuple | str)
    dicts = isinstance(inputs, list | tuple) and any(isinstance(x, Mapping) for x in inputs[:1])
    streamed = dicts or not whole
    if not (whole or isinstance(inputs, Iterable)):
        raise InputError(
            f"the inputs must be an array, a tensor or a DataLoader, not {type(inputs).__name__}"
        )
    if streamed and labels is not None:
        # A loader may shuffle, which would pair each label with some other input.
        raise InputError(
            "a Dataset or a DataLoader must yield its own labels, as (inputs, labels) pairs"
        )
    start, labelled = 0, set()
    whose = "the first batch" if columns is None else "the model's training data"
    for values, classes in map(_pair, inputs) if streamed else [(inputs, labels)]:
        if isinstance(values, Mapping) and classes is None:
            classes = _labels_in(values)
        found = getattr(values, "columns", None)
        check_columns(columns, found, whose)
        columns = found if columns is None else columns
        feed = _feed(values, several or streamed)
        count = length(feed)
        column = None if classes is None else label_column(classes, count)
        labelled.add(column is None)
        if len(labelled) > 1:
            raise InputError("some batches have labels and some have none")
        if count:
            yield Batch(start, feed, column, None if streamed else count, columns)
        start += count
    if not start:
        raise InputError("there are no inputs")


def _batches_of(dataset: Any, torch: Any) -> Iterator[Any]:
    """Yield a torch Dataset in batches, in its own order."""

    def stackable(item: Any) -> Any:
        """Make each list of numbers an array, as torch would stack lists along the wrong axis."""
        if isinstance(item, Mapping):
            return {key: stackable(value) for key, value in item.items()}
        if not isinstance(item, list | tuple):
            return item
        parts = [*map(stackable, item)]
        is_numbers = isinstance(item, list) and all(isinstance(x, list | Real) for x in item)
        return np.array(parts) if is_numbers and len({*map(np.shape, parts)}) == 1 else parts

    def collate(items: list[Any]) -> Any:
        try:
            return torch.utils.data.default_collate([*map(stackable, items)])
        except (RuntimeError, TypeError) as error:
            raise InputError(
                f"the Dataset's items do not stack into a batch ({error!s:.200}): let it give "
                "tensors of one shape, or pass a DataLoader with your own collate_fn"
            ) from None

    # With a generator of its own, a loader leaves torch's random state alone.
    generator = torch.Generator()
    yield from torch.utils.data.DataLoader(
        dataset, _DATASET_BATCH, collate_fn=collate, generator=generator
    )


def batch_form(feed: Feed) -> str:
    """Describe a batch as JSON, without its values: enough to run its model on a blank one."""
    if isinstance(feed, Opaque):
        return "[]"
    arrays = arrays_of(feed)
    names = list(feed) if isinstance(feed, dict) else [None] * len(arrays)
    kinds = [str(array.dtype).removeprefix("torch.") for array in arrays]
    kinds = ["float32" if "float" in kind else kind for kind in kinds]
    # A length or a mask must not be 0, and an index that is always 0 must stay so.
    fills = [int(array[0].max() >= 1) for array in arrays]
    shapes = [list(array.shape) for array in arrays]
    return json.dumps(list(zip(names, shapes, kinds, fills, strict=True)))


def blank_batch(form: str) -> Feed | None:
    """Return a batch of the form that `batch_form` described. It may come from a file."""
    try:
        entries = json.loads(form)
        size = sum(math.prod(map(int, shape)) for _, shape, _, _ in entries)
        limits.enforce("MAX_MEMORY_BYTES", 8 * size, "bytes in a batch", "capture the words again")
        names = [name for name, *_ in entries]
        arrays = [np.broadcast_to(np.array(fill, kind), shape) for _, shape, kind, fill in entries]
        if not arrays:
            return None
        if all(isinstance(name, str) for name in names):
            return _feed(dict(zip(names, arrays, strict=True)), several=True)
        return _feed(tuple(arrays) if len(arrays) > 1 else arrays[0], several=True)
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(
            "the capture does not say how to run its model: capture it again"
        ) from None


def split(stream: Iterable[Batch], size: int) -> Iterator[Batch]:
    """Cut batches into views of at most `size` inputs."""
    for start, feed, labels, total, columns in stream:
        for offset in range(0, length(feed), size):
            rows = slice(offset, offset + size)
            column = None if labels is None else labels[rows]
            yield Batch(start + offset, rows_of(feed, rows), column, total, columns)


def one_array(feed: Feed, start: int = 0) -> Floats:
    """Return a batch as a finite float64 array. Its first input has the index `start`."""
    return finite_inputs(numbers_of(feed), start)


def numbers_of(feed: Feed) -> NDArray[Any]:
    """Return a batch as one array of real numbers, in the type in which they came."""
    if isinstance(feed, tuple | dict):
        found = f"the keys {list(feed)}" if isinstance(feed, dict) else f"{len(feed)} arrays"
        raise InputError(
            "the inputs must form one rectangular array here, and a loader's batch a tensor or an "
            f"(inputs, labels) pair, not {found}; only capture with at= takes several arrays"
        )
    return as_numbers(feed, "the inputs")


def input_bits(batch: Batch) -> Bits:
    """Return a batch's inputs as the bits of layer 0."""
    rows = flatten(one_array(batch.inputs, batch.start))
    if (stray := (rows != 0) & (rows != 1)).any():
        row, column = np.argwhere(stray)[0]
        raise InputError(
            f"layer 0 makes the inputs part of the word, so they must be 0 or 1, but the input "
            f"at index {batch.start + row} holds {rows[row, column]:g}"
        )
    return rows.astype(bool)


def each_array(change: Callable[[Array], Array], feed: Feed) -> Feed:
    """Apply a function to each array of a batch."""
    if isinstance(feed, dict):
        return {name: change(array) for name, array in feed.items()}
    return tuple(map(change, feed)) if isinstance(feed, tuple) else change(feed)


def arrays_of(feed: Feed) -> list[Array]:
    """List the arrays of a batch."""
    several = feed.values() if isinstance(feed, dict) else feed
    return list(several) if isinstance(feed, tuple | dict) else [feed]


def length(feed: Feed) -> int:
    """Return the number of inputs in a batch."""
    return len(arrays_of(feed)[0])


def rows_of(feed: Feed, rows: list[int] | slice) -> Feed:
    """Return some inputs of a batch."""
    return each_array(itemgetter(rows), feed)


def padding_mask(named: Mapping[str, Array], *, decoder: bool = False) -> Array | None:
    """Find the mask among a model's arguments, and return it with 0 at padding."""
    if decoder and "decoder_input_ids" in named:
        return named.get("decoder_attention_mask", named["decoder_input_ids"] >= 0)
    if decoder and "tgt_key_padding_mask" in named:
        return named["tgt_key_padding_mask"] == 0
    if "attention_mask" in named:
        return named["attention_mask"]
    # torch's own layers mark padding the other way round: with True, or with minus infinity.
    keys = [key for key in ("src_key_padding_mask", "key_padding_mask") if key in named]
    return named[keys[0]] == 0 if keys else None


def _labels_in(entries: Mapping[str, Any]) -> Any:
    """Return a dict's labels, unless they are a language model's targets, one for each token."""
    labels = next((entries[key] for key in _LABEL_KEYS if key in entries), None)
    if labels is None or "input_ids" not in entries:
        return labels
    array = as_array(labels, "the labels")
    return None if array.dtype.kind == "i" and array.ndim == 2 and array.shape[1] > 1 else array


def _feed(values: Any, several: bool) -> Feed:
    """Check a model's arguments. Tensors stay as they are, on their own device."""
    if isinstance(values, Opaque):
        return values
    if isinstance(values, Mapping):
        kept = (key for key in values if key not in _LABEL_KEYS and values[key] is not None)
        feed: Feed = {key: _numbers(values[key], f"the inputs {key!r}") for key in kept}
    elif _are_arguments(values, several):
        feed = tuple(_numbers(array, "the inputs") for array in values)
    else:
        feed = _numbers(values, "the inputs")
    shapes = [tuple(array.shape) for array in arrays_of(feed)]
    if max(map(len, shapes), default=0) < 2 or len({shape[:1] for shape in shapes}) > 1:
        found = f"shape {shapes[0]}" if len(shapes) == 1 else f"the shapes {shapes}"
        raise InputError(f"the inputs need one row for each input, but have {found}")
    return feed


def _are_arguments(values: Any, several: bool) -> bool:
    if not (isinstance(values, tuple) and all(hasattr(array, "shape") for array in values)):
        return False
    tables = any(len(array.shape) > 1 for array in values)
    return tables and (several or len({tuple(array.shape) for array in values}) > 1)


def _numbers(values: Any, what: str) -> Array:
    if hasattr(values, "detach") and not values.is_complex():
        if not values.is_nested and not values.is_sparse:
            return values.detach()
    elif isinstance(values, list | tuple):
        rows = (row for row in values if isinstance(row, list) or len(getattr(row, "shape", ())))
        lengths = set(map(len, rows))
        if len(lengths) > 1:
            raise InputError(
                f"{what} must form one rectangular array, but their lengths run from "
                f"{min(lengths)} to {max(lengths)}: pad them and pass an attention_mask, or let a "
                "DataLoader yield batches of one length each"
            )
    return as_numbers(values, what)


def _pair(batch: Any) -> tuple[Any, Any]:
    """Separate what a loader yields into the model's arguments and the labels."""
    if hasattr(batch, "shape") or isinstance(batch, Mapping):
        return batch, None
    if isinstance(batch, list | tuple) and len(batch) in (1, 2):
        values, labels = (*batch, None)[:2]
        if hasattr(values, "shape") or isinstance(values, Mapping):
            return values, labels
        if isinstance(values, list | tuple) and all(hasattr(array, "shape") for array in values):
            return tuple(values), labels
    raise InputError(
        "each batch must be a tensor, a dict of tensors or an (inputs, labels) pair, whose inputs "
        f"may be a tuple of tensors, not {batch!r:.60}"
    )
