"""Choosing a neuron's thresholds from the values that it took."""

import math
from typing import Literal, TypeAlias

import numpy as np

from nialg.arrays import Floats
from nialg.networks.grading import Thresholds

# What a layer's values are: the input's columns, the inputs of ReLUs, the head's input (known
# never to be negative, or of either sign), or anything else.
Role: TypeAlias = Literal["input", "relu", "positive head", "head", "other"]

_BINS = 32  # of the histogram that estimates a neuron's density, if it has enough values
_ROOM = 0.25  # of a neuron's spread, left beyond its extremes for inputs that were not seen
_TAIL = 0.1  # the room is no wider than the stretch that holds this share of the values
_HUGE = np.float64(1e300)  # sums of larger values may overflow, so they choose no threshold
_MANY = 100  # values, from which on that stretch is known well enough
_SILENT = 1e-3  # of its spread, or the usual one if that is less: a ReLU below it counts as silent


def choose_thresholds(values: Floats, levels: int, role: Role, strict: bool) -> Thresholds:
    """Return from 1 to `levels` thresholds for each column of inputs x neurons values."""
    finite = [np.sort(column[np.abs(column) < _HUGE]).astype(np.float64) for column in values.T]
    columns = [column if len(column) else np.zeros(1) for column in finite]
    if role in ("head", "positive head"):
        positive = role == "positive head"
        spreads = [column[-1] - (0 if positive else column[0]) for column in columns]
        usual = float(np.median([spread for spread in spreads if spread] or [1]))
        found = [_enclosing(column, levels, usual, positive, strict) for column in columns]
    else:
        found = [_dividing(column, levels, role, strict) for column in columns]
    return tuple(tuple(sorted({float(t) + 0.0 for t in own})) for own in found)


def _dividing(column: Floats, levels: int, role: Role, strict: bool) -> list[float]:
    """Cut sorted values into parts of equal size. A neuron keeps its on/off bit, at 0."""
    keeps_zero = role == "relu" or (role == "other" and column[0] < 0 < column[-1])
    if role == "relu":
        column = column[column > 0]
    cuts = _quantile_cuts(column, levels - keeps_zero, strict)
    return [0.0, *cuts] if keeps_zero else cuts or [float(column[0])]


def _quantile_cuts(column: Floats, count: int, strict: bool) -> list[float]:
    """Return short numbers that lie in up to `count` gaps between sorted values."""
    gaps = np.flatnonzero(np.diff(column)) + 1  # each is the number of values below it
    if len(gaps) > count:
        # Many values may be the lowest, as a ReLU's zeros are. They take only the first cut.
        first = max(gaps[0], len(column) / (count + 1))
        wanted = np.linspace(first, len(column), count + 1)[:-1]
        gaps = gaps[np.rint(np.interp(wanted, gaps, np.arange(len(gaps)))).astype(int)]
    return [_between(column[gap - 1], column[gap], strict) for gap in gaps]


def _between(low: float, high: float, strict: bool) -> float:
    """Return a number of few digits whose bit is 0 at `low` and 1 at `high`."""
    for digits in range(17):
        for near in low / 2 + high / 2, low if strict else high:
            short = float(f"{near:.{digits}e}")
            if low <= short < high if strict else low < short <= high:
                return short
    return low if strict else high


def _enclosing(
    column: Floats, levels: int, usual: float, positive: bool, strict: bool
) -> list[float]:
    """Return thresholds that put a value of the head into a narrow, bounded interval.

    `usual` is the spread of a typical neuron, which stands in for that of one that is nearly dead.
    """
    low = 0.0 if positive else column[0]
    spread = max(column[-1] - low, usual)
    if positive:
        column = column[column > 0]
    rooms = np.full(2, _ROOM * spread)
    if len(column) >= _MANY:  # values that crowd at an end, as a tanh's do, need little room there
        tails = np.abs(column[[0, -1]] - np.quantile(column, [_TAIL, 1 - _TAIL]))
        rooms = np.clip(tails, spread / 100, rooms)
    top = _rounded(column.max(initial=low) + rooms[1], spread)
    if not positive:
        ends = [_rounded(low - rooms[0], spread), top]
    else:
        silent = _SILENT * (min(column[-1], usual) if len(column) else usual)
        ends = [0.0 if strict else float(f"{silent:.0e}"), top]
    if levels == 1:
        return ends[:1] if positive else [_rounded(float(np.median(column)), spread)]
    if not len(column):
        return ends
    # The mean width of a value's interval is least if the thresholds are as dense as the square
    # root of the values' density (Panter and Dite, 1951).
    edges = np.linspace(low, column[-1], min(_BINS, math.isqrt(len(column))) + 1)
    shares = np.sqrt(np.histogram(column, edges)[0]).cumsum()
    wanted = shares[-1] * np.arange(1, levels - 1) / (levels - 1)
    inner = np.interp(wanted, [0, *shares], edges)
    scale = (column[-1] - low or spread) * min(1, _BINS / levels)
    rounded = [_rounded(threshold, scale) for threshold in inner]
    return [*ends, *(threshold for threshold in rounded if threshold > ends[0])]


def _rounded(value: float, scale: float) -> float:
    """Round a value to three digits of `scale`."""
    return round(float(value), 2 - math.floor(math.log10(scale)))
