"""Graded words: a neuron has several thresholds, and the word has one bit for each.

The bits come neuron by neuron, and a neuron's in the order of its thresholds. So a word says
between which two thresholds each neuron's value lies: it is a box.
"""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.errors import InputError

# For each neuron, its thresholds in increasing order. At the head, a neuron may have none.
Thresholds: TypeAlias = tuple[tuple[float, ...], ...]

HEAD = "@head"  # the site whose values the last dense layer turns into the scores


def owners(thresholds: Thresholds) -> NDArray[np.intp]:
    """Return the index of the neuron that each bit belongs to."""
    return np.repeat(np.arange(len(thresholds)), [len(own) for own in thresholds])


def flat(thresholds: Thresholds) -> Floats:
    """Return the threshold of each bit."""
    return np.fromiter(chain.from_iterable(thresholds), np.float64)


def grade(values: Floats, thresholds: Thresholds, *, strict: bool = False) -> Bits:
    """Turn inputs x neurons values into words.

    >>> grade(np.array([[2.0, 0.0]]), ((1.0, 2.0, 3.0), (0.5,))).astype(int).tolist()
    [[1, 1, 0, 0]]
    """
    compare = np.greater if strict else np.greater_equal
    bits: Bits = compare(values[:, owners(thresholds)], flat(thresholds))
    return bits


def bit_names(names: Iterable[str], thresholds: Thresholds, *, strict: bool) -> tuple[str, ...]:
    """Name each bit after its neuron and its threshold, which is written exactly.

    >>> bit_names(["h1", "h2"], ((1.0, 2.5), (0.5,)), strict=False)
    ('h1 >= 1', 'h1 >= 2.5', 'h2 >= 0.5')
    """
    sign = ">" if strict else ">="
    pairs = zip(names, thresholds, strict=True)
    return tuple(f"{name} {sign} {number(t)}" for name, own in pairs for t in own)


def is_bit_name(name: str) -> bool:
    """Tell whether a variable is named as the bit of a threshold."""
    return bool(re.fullmatch(r".+ >=? -?[0-9][-+.0-9e]*", name))


def own_names(names: Sequence[str], thresholds: Thresholds | None) -> tuple[str, ...]:
    """Return the neurons' own names, given those of their bits.

    >>> own_names(["h1 >= 1", "h1 >= 2.5", "h3 >= 0.5"], ((1.0, 2.5), (), (0.5,)))
    ('h1', 'h2', 'h3')
    """
    if thresholds is None:
        return tuple(names)
    ends = accumulate(map(len, thresholds))
    return tuple(
        names[end - 1].rsplit(" ", 2)[0] if own else head_name(unit)
        for unit, (own, end) in enumerate(zip(thresholds, ends, strict=True))
    )


def head_name(unit: int) -> str:
    """Name a neuron of the head. As with x1, x2, ..., the names count from 1."""
    return f"h{unit + 1}"


def number(value: float) -> str:
    """Write a float in the fewest digits that give it back."""
    return repr(float(value)).removesuffix(".0")


def units_of_layers(thresholds: Thresholds, widths: Sequence[int]) -> tuple[int, ...]:
    """Count the neurons of each layer, given its number of bits."""
    starts = owners(thresholds)[np.cumsum(widths[:-1], dtype=np.intp)]
    return tuple(np.diff([0, *starts, len(thresholds)]).tolist())


def checked(
    rows: Sequence[list[Any]], widths: Sequence[int], names: Sequence[str] | None, strict: bool
) -> Thresholds:
    """Check a file's thresholds against the number of bits in each layer, and the bits' names."""
    if not all(type(t) is float and math.isfinite(t) for row in rows for t in row):
        raise InputError('"thresholds" must hold finite numbers, each with a decimal point')
    if any(row != sorted(set(row)) for row in rows):
        raise InputError('each neuron\'s "thresholds" must be increasing')
    thresholds = tuple(map(tuple, rows))
    ends = list(accumulate(map(len, thresholds), initial=0))
    if ends[-1] != sum(widths) or not set(ends) >= set(accumulate(widths)):
        raise InputError('"widths" must count the "thresholds" of each layer')
    if not names or names != bit_names(own_names(names, thresholds), thresholds, strict=strict):
        raise InputError('"names" must spell the "thresholds"')
    return thresholds
