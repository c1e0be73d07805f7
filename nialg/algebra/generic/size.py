"""The number of words of an unknown code, in unary, so that a comparison is a small formula."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from nialg.algebra.formula import Formula, conjunction, constant
from nialg.algebra.generic.unknowns import together
from nialg.codes.words import whole_number


class Size:
    """How many of some formulas are true. Comparing it with a number or a size gives a formula."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._more_than = _sorted(list(formulas))  # entry k: whether more than k are true

    def _unary(self, other: Size | int) -> list[tuple[Formula, Formula]]:
        """Pair the digits of both numbers, in one ring."""
        ours = self._more_than
        if isinstance(other, Size):
            theirs = other._more_than
        else:
            digits = min(whole_number(other, "a size"), len(ours) + 1)
            theirs = [constant(ours[0].ring, True)] * digits
        both = together([*ours, *theirs])
        false = constant(both[0].ring, False)
        return list(zip_longest(both[: len(ours)], both[len(ours) :], fillvalue=false))

    def __le__(self, other: Size | int) -> Formula:
        return _all([~ours | theirs for ours, theirs in self._unary(other)])

    def __ge__(self, other: Size | int) -> Formula:
        return _all([ours | ~theirs for ours, theirs in self._unary(other)])

    def __lt__(self, other: Size | int) -> Formula:
        return ~(self >= other)

    def __gt__(self, other: Size | int) -> Formula:
        return ~(self <= other)

    def __eq__(self, other: Size | int) -> Formula:  # type: ignore[override]
        return (self <= other) & (self >= other)

    def __ne__(self, other: Size | int) -> Formula:  # type: ignore[override]
        return ~(self == other)

    def __repr__(self) -> str:
        return f"<the size of an unknown code, from 0 to {len(self._more_than):,}>"


def _all(formulas: list[Formula]) -> Formula:
    return conjunction(formulas[0].ring, formulas)


def _sorted(bits: list[Formula]) -> list[Formula]:
    """Put the true formulas first, by Batcher's odd-even mergesort. Their number is 2^m."""
    if len(bits) == 1:
        return bits
    half = len(bits) // 2
    return _merged(_sorted(bits[:half]), _sorted(bits[half:]))


def _merged(first: list[Formula], second: list[Formula]) -> list[Formula]:
    if len(first) == 1:
        return _ordered(first[0], second[0])
    evens = _merged(first[::2], second[::2])
    odds = _merged(first[1::2], second[1::2])
    middle = [bit for pair in zip(odds, evens[1:], strict=False) for bit in _ordered(*pair)]
    return [evens[0], *middle, odds[-1]]


def _ordered(a: Formula, b: Formula) -> list[Formula]:
    return [a | b, a & b]
