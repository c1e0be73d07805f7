"""Class labels, and the rule that turns a model's outputs into a class."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats, as_array
from nialg.codes.words import Bits
from nialg.errors import InputError

# A number or a string, be it Python's or numpy's. One model's labels are all of one kind.
Label: TypeAlias = Hashable


def decide(outputs: Floats, threshold: float = 0.0, lowest_wins: bool = False) -> NDArray[np.intp]:
    """Return the position of each input's class among the classes."""
    if outputs.shape[-1] == 1:
        return (outputs[..., 0] >= threshold).astype(np.intp)
    winners: NDArray[np.intp] = outputs.argmin(-1) if lowest_wins else outputs.argmax(-1)
    return winners


def close_contests(
    outputs: Floats, error: Floats, threshold: float = 0.0, lowest_wins: bool = False
) -> Bits:
    """Return the inputs whose class may be another if each output is off by up to `error`."""
    if outputs.shape[1] == 1:
        leads = np.abs(outputs - threshold)
    else:
        best = np.arange(len(outputs))[:, None], decide(outputs, 0, lowest_wins)[:, None]
        leads, error = np.abs(outputs - outputs[best]), error + error[best]
        error[best] = 0
    return np.asarray((~(leads > error) & (error != 0)).any(axis=1))


def class_labels(classes: Iterable[Label] | None, outputs: int) -> tuple[Label, ...]:
    """Check the labels of a model's classes, and return them as plain Python values."""
    count = max(outputs, 2)
    if classes is None:
        return tuple(range(count))
    labels = _distinct(classes)
    if len(labels) != count:
        raise InputError(
            f"classes must be {count} different numbers or {count} different strings, one for "
            f"each of the model's classes, not {classes!r:.80}"
        )
    return labels


def classes_among(
    columns: Iterable[NDArray[Any]], given: Iterable[Label] | None
) -> tuple[Label, ...]:
    """Return the classes where no model lists them: those given, or else those that occur."""
    if given is not None:
        if not (labels := _distinct(given)):
            raise InputError(f"classes must be different numbers or strings, not {given!r:.80}")
        return labels
    found: list[Any] = []
    for column in columns:
        plain = column if column.dtype == object else np.unique(column)
        found += range(column.shape[1]) if column.ndim == 2 else plain.tolist()
    if not _one_kind(found):
        raise InputError("the classes must be all numbers or all strings, with none missing")
    return tuple(sorted(set(found))) or (0,)


def _distinct(classes: Iterable[Label]) -> tuple[Label, ...]:
    """Return different labels of one kind as plain Python values, and nothing for any others."""
    listed = classes if isinstance(classes, Iterable) else ()
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in listed)
    return labels if _one_kind(labels) and len(set(labels)) == len(labels) else ()


def _one_kind(labels: Collection[Label]) -> bool:
    strings = all(isinstance(label, str) for label in labels)
    return strings or all(isinstance(label, int | float) and label == label for label in labels)


def class_names(
    names: Iterable[Label] | None, own: tuple[Label, ...] | None, outputs: int
) -> tuple[Label, ...]:
    """Return a model's classes under the user's names, or as they are if there are no names."""
    own, numbered = class_labels(own, outputs), class_labels(None, outputs)
    given = own if names is None else class_labels(names, outputs)
    if own not in (given, numbered) and set(own) == set(given):
        raise InputError(
            f"class names follow the order of the outputs, and the model's own is {listing(own)}"
        )
    return given


def position_of(y: Label, classes: tuple[Label, ...]) -> int:
    """Return the position of class `y`, which may be a numpy or torch scalar."""
    label = y.tolist() if hasattr(y, "tolist") else y
    if label not in classes:
        raise InputError(f"there is no class {y!r}: the classes are {listing(classes)}")
    return classes.index(label)


def class_named(text: str, classes: tuple[Label, ...]) -> Label:
    """Return the class that is written as `text`, as on a command line."""
    return classes[position_of({str(y): y for y in classes}.get(text, text), classes)]


def listing(classes: tuple[Label, ...]) -> str:
    """List the classes for a message, leaving out the middle of a long list."""
    names = [repr(label) for label in classes]
    return ", ".join(names if len(names) <= 12 else [*names[:3], "...", names[-1]])


def label_column(labels: Any, inputs: int, what: str = "labels") -> NDArray[Any]:
    """Return the labels as an array with one entry, or one one-hot row, for each input."""
    array = as_array(labels, f"the {what}")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2):
        raise InputError(f"the {what} must be one class for each input, not shape {array.shape}")
    if len(array) != inputs:
        header = "; if the first is a header, such as pandas' 0, delete it"
        hint = header if len(array) == inputs + 1 else ""
        raise InputError(f"there are {inputs:,} inputs but {len(array):,} {what}{hint}")
    return array


def positions(
    labels: NDArray[Any], classes: tuple[Label, ...], start: int, own: tuple[Label, ...] = ()
) -> NDArray[np.intp]:
    """Return each label's position among the classes. The first label has the index `start`.

    A label names the class that it equals, or else the one that spells the same number, as "07"
    does 7. Where `classes` rename the model's `own`, those count too, unless the two clash.
    """
    if labels.ndim == 2:
        ones, zeros = (labels == 1).sum(axis=1), (labels == 0).sum(axis=1)
        if labels.shape[1] != len(classes) or ((ones != 1) | (zeros != len(classes) - 1)).any():
            raise InputError(
                f"the labels have {labels.shape[1]} columns, but are not one-hot rows "
                f"over the model's {len(classes)} classes"
            )
        hot: NDArray[np.intp] = labels.argmax(axis=1)
        return hot
    position, spelt = _positions(classes, own)
    found = np.empty(len(labels), np.intp)
    for index, label in enumerate(labels.tolist()):
        try:
            found[index] = position[label] if label in position else spelt[_number(label)]
        except (KeyError, TypeError):
            advice = "; name them in the order of the outputs, with classes= or --class-names"
            raise InputError(
                f"the label {label!r:.40} at index {start + index} is not one of "
                f"the model's classes: {listing(classes)}{advice * (classes == own)}"
            ) from None
    return found


@lru_cache(maxsize=1)  # every batch asks again
def _positions(
    classes: tuple[Label, ...], own: tuple[Label, ...]
) -> tuple[dict[Label, int], dict[Label, int]]:
    """Return the position of each label as it stands, and of each number that is spelt once."""
    named = {_number(name): k for k, name in enumerate(classes)}
    clash = any(named.get(_number(label), k) != k for k, label in enumerate(own))
    position = {
        label: k for labels in (() if clash else own, classes) for k, label in enumerate(labels)
    }
    pairs = {(_number(label), k) for label, k in position.items()}
    counts = Counter(number for number, _ in pairs)
    return position, {number: k for number, k in pairs if counts[number] == 1}


def _number(label: Label) -> Label:
    """Return the number that a string spells, and any other label with accents composed."""
    with suppress(ArithmeticError):
        if isinstance(label, str | float) and (number := Decimal(str(label))).is_finite():
            return number
    return unicodedata.normalize("NFC", label) if isinstance(label, str) else label
