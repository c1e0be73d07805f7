"""The variables of unknown codes, and formulas in them.

Each unknown code has its own variables, one for each word. A formula lives in the ring of the
codes that it mentions, so two formulas move into a common ring before an operator joins them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count
from typing import Any, TypeAlias
from uuid import uuid4

from nialg.algebra.formula import Formula, constant, formulas_of, gates_of
from nialg.algebra.polynomial import Ring
from nialg.algebra.ring import BooleanRing
from nialg.codes.code import Code

# An unknown code: its serial number, its number of neurons, and a random token, which tells it
# from one that another process gave the same number.
Unknown: TypeAlias = tuple[int, int, str]

_serials = count(1)


@dataclass(frozen=True, repr=False)
class CodesRing(BooleanRing):
    """The ring of some unknown codes. Its variables have names such as "C1 has 010"."""

    unknowns: tuple[Unknown, ...] = ()

    def __init__(self, unknowns: tuple[Unknown, ...]) -> None:
        labels = set()
        names = []
        for serial, neurons, _ in unknowns:
            label = f"C{serial}"
            while label in labels:
                label += "'"
            labels.add(label)
            names += [f"{label} has {word}" for word in Code.full(neurons)]
        super().__init__(names)
        object.__setattr__(self, "unknowns", unknowns)

    def _shared_with(self, values: Iterable[Any]) -> tuple[BooleanRing, Iterable[Any]]:
        own, *moved = together([constant(self, True), *values])
        return own.ring, moved

    def __reduce__(self) -> tuple[object, ...]:
        return CodesRing, (self.unknowns,)


_ring_of = lru_cache(maxsize=64)(CodesRing)


def new_ring(neurons: int) -> CodesRing:
    """Return the ring of a new unknown code."""
    return _ring_of(((next(_serials), neurons, uuid4().hex),))


def codes_at(ring: Ring, word: str) -> tuple[Code, ...]:
    """Read the value of each unknown code, if the ring has any, off a word of the ring."""
    bits = iter(word)
    codes = []
    for _, neurons, _ in ring.unknowns if isinstance(ring, CodesRing) else ():
        code = Code([each for each in Code.full(neurons) if next(bits) == "1"], neurons=neurons)
        # So that it prints in set notation, in which theorems about codes are stated.
        codes.append(Code.from_sets(code.to_sets(), neurons=neurons))
    return tuple(codes)


def together(values: Sequence[Any]) -> list[Any]:
    """Move the formulas about unknown codes into the ring of all those codes. Leave the rest."""
    places: dict[tuple[Unknown, ...], list[int]] = {}
    for place, value in enumerate(values):
        if isinstance(value, Formula) and isinstance(value.ring, CodesRing):
            places.setdefault(value.ring.unknowns, []).append(place)
    every = tuple(sorted(set().union(*places)))
    result = list(values)
    for unknowns, chosen in places.items():
        if unknowns != every:
            moved = _moved([values[place] for place in chosen], unknowns, _ring_of(every))
            for place, formula in zip(chosen, moved, strict=True):
                result[place] = formula
    return result


def _moved(formulas: list[Formula], old: tuple[Unknown, ...], ring: CodesRing) -> list[Formula]:
    """Rebuild formulas about some unknown codes in the ring of more of them."""
    sizes = [1 << neurons for _, neurons, _ in ring.unknowns]
    starts = dict(zip(ring.unknowns, accumulate(sizes, initial=1), strict=False))
    numbers = [0]  # which gates other than variables have
    for unknown in old:
        numbers += range(starts[unknown], starts[unknown] + (1 << unknown[1]))
    gates, positions = gates_of(formulas, arrows=True)
    made = formulas_of(ring, ((kind, operands, numbers[x]) for kind, operands, x in gates))
    return [made[position] for position in positions]
