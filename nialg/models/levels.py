"""Choosing a neuron's thresholds from the values that it took."""

import math
from typing import Literal, TypeAlias

import numpy as np

from nialg.arrays import Floats
from nialg.networks.grading import Thresholds

# What a layer's values are: the input's columns, the inputs of ReLUs, the head's input (known
# never to be negative, or of either sign), or anything else.
Role: TypeAlias = Literal["input", "relu", "positive head", "head", "other"]


def choose_thresholds(values: Floats, levels: int, role: Role, strict: bool) -> Thresholds:
    """Return from 1 to `levels` thresholds for each column of inputs x neurons values."""
    finite = [np.sort(column[np.isfinite(column)]).astype(np.float64) for column in values.T]
    columns = [column if len(column) else np.zeros(1) for column in finite]
    if role in ("head", "positive head"):
        size = max(max(-column[0], column[-1]) for column in columns) or 1.0
        found = [_enclosing(c, levels, size, role == "positive head", strict) for c in columns]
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
        wanted = len(column) * np.arange(1, count + 1) / (count + 1)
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
    column: Floats, levels: int, size: float, positive: bool, strict: bool
) -> list[float]:
    """Return thresholds that put a value of the head into a narrow, bounded interval."""
    top = max(column[-1], size / 100)
    inside = column[column > 0] if positive else column
    ends = [0.0 if strict else top / 1000] if positive else [2 * min(column[0], -size / 100)]
    ends = [2 * top, *ends][:levels]
    count = levels - len(ends)
    if len(inside) and count:
        ends += np.quantile(inside, np.arange(1, count + 1) / count).tolist()
    return [_rounded(t, t) for t in ends]


def _rounded(value: float, scale: float) -> float:
    """Round a value to three digits of `scale`."""
    return round(float(value), 2 - math.floor(math.log10(abs(scale)))) if scale else float(value)
