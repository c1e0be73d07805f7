"""The layer semilattice: sets of neurons under union, with the empty set as identity.

Concatenating neurons is associative, commutative and idempotent, so a layer is a set of them.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations

from nialg.codes.words import neuron_numbers
from nialg.errors import InputError


def as_set(numbers: Iterable[int]) -> frozenset[int]:
    """A checked set of variables' numbers, which count from 1."""
    return frozenset(neuron_numbers(numbers, sys.maxsize))


def runs(numbers: Iterable[int]) -> list[str]:
    """The numbers in order, with "..." inside each long run of consecutive ones."""
    present, shown = set(numbers), [""]
    for number in sorted(present):
        inner = len(present) > 8 and {number - 1, number + 1} <= present
        if not (inner and (number - 2 in present or number + 2 in present)):
            shown.append(str(number))
        elif shown[-1] != "...":
            shown.append("...")
    return shown[1:]


def _braces(numbers: Iterable[int]) -> str:
    return f"{{{', '.join(runs(numbers))}}}"


@dataclass(frozen=True, init=False, repr=False)
class Semilattice:
    """All sets of the given neurons. Nothing lists them until it is iterated.

    >>> S = Semilattice([1, 2, 3])
    >>> S.size, sorted(S.join({1}, {1, 3})), S.quotient({1}).image
    (8, [1, 3], Semilattice({2, 3}))
    """

    top: frozenset[int]

    def __init__(self, neurons: Iterable[int]) -> None:
        object.__setattr__(self, "top", as_set(neurons))

    @property
    def size(self) -> int:
        """The number of elements, which can be too large for `len`."""
        return 1 << len(self.top)

    def join(self, *elements: Iterable[int]) -> frozenset[int]:
        """The concatenation of the elements: their union."""
        union = frozenset[int]().union(*map(as_set, elements))
        if outside := union - self.top:
            raise InputError(f"neuron {min(outside)} is not in {self}")
        return union

    def ideal(self, element: Iterable[int]) -> SemilatticeIdeal:
        """A_K for K = `element`: the proper supersets of K."""
        return SemilatticeIdeal(self, self.join(element))

    def quotient(self, element: Iterable[int]) -> Quotient:
        """The homomorphism S -> S minus K, for K = `element`."""
        return Quotient(self, self.join(element))

    def __contains__(self, element: Iterable[int]) -> bool:
        return as_set(element) <= self.top

    def __iter__(self) -> Iterator[frozenset[int]]:
        subsets = (combinations(sorted(self.top), size) for size in range(len(self.top) + 1))
        return map(frozenset, chain.from_iterable(subsets))

    def __repr__(self) -> str:
        return f"Semilattice({_braces(self.top)})"


@dataclass(frozen=True, repr=False)
class SemilatticeIdeal:
    """A_K, the proper supersets of K = `base`. It is empty when K is the top.

    >>> [sorted(element) for element in Semilattice([1, 2, 3]).ideal({1})]
    [[1, 2], [1, 3], [1, 2, 3]]
    """

    semilattice: Semilattice
    base: frozenset[int]

    @property
    def generators(self) -> tuple[frozenset[int], ...]:
        """K with one more neuron, in each way."""
        return tuple(self.base | {j} for j in sorted(self.semilattice.top - self.base))

    @property
    def size(self) -> int:
        """The number of elements."""
        return (self.semilattice.size >> len(self.base)) - 1

    def __contains__(self, element: Iterable[int]) -> bool:
        return self.base < as_set(element) <= self.semilattice.top

    def __iter__(self) -> Iterator[frozenset[int]]:
        return (self.base | rest for rest in self.semilattice.quotient(self.base).image if rest)

    def __repr__(self) -> str:
        return f"{self.semilattice}.ideal({_braces(self.base)})"


@dataclass(frozen=True, repr=False)
class Quotient:
    """The homomorphism that forgets the neurons K = `base`. Call it on an element.

    It is a bijection from K and A_K together onto its image.
    """

    semilattice: Semilattice
    base: frozenset[int]

    @property
    def image(self) -> Semilattice:
        """The semilattice of the neurons outside K."""
        return Semilattice(self.semilattice.top - self.base)

    def __call__(self, element: Iterable[int]) -> frozenset[int]:
        return self.semilattice.join(element) - self.base

    def __repr__(self) -> str:
        return f"{self.semilattice}.quotient({_braces(self.base)})"
