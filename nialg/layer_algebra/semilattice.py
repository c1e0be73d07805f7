"""The layer semilattice: sets of neurons under union, with the empty set as identity.

Concatenating neurons is associative, commutative and idempotent, so a layer is a set of them.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, groupby

from nialg.codes.words import neuron_numbers
from nialg.errors import InputError
from nialg.public import public


def as_set(numbers: Iterable[int]) -> frozenset[int]:
    """Return variables' numbers as a set, and refuse any that is not a whole number from 1."""
    return frozenset(neuron_numbers(numbers, sys.maxsize))


def runs(numbers: Iterable[int]) -> list[str]:
    """Spell the numbers in order, with "..." for the middle of each long consecutive run."""
    ordered = sorted(numbers)
    shown = []
    for _, pairs in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        shown += [run[0], "...", run[-1]] if len(run) > 3 and len(ordered) > 8 else run
    return shown


def _braces(numbers: Iterable[int]) -> str:
    return f"{{{', '.join(runs(numbers))}}}"


@public("nialg.layer_algebra")
@dataclass(frozen=True, init=False, repr=False)
class Semilattice:
    """All sets of the given neurons, under union.

    It supports `in` and iteration. The sets are listed only as they are iterated over.

    Args:
        neurons: The neurons' numbers, which count from 1.

    Attributes:
        top: The largest element, which is the set of all the neurons.

    Raises:
        InputError: If one of them is not a whole number, 1 or more.

    Examples:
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
        """Concatenate elements, which is to take their union.

        Args:
            *elements: Sets of neurons.

        Returns:
            Their union. It is empty if there are none.

        Raises:
            InputError: If a neuron is not in this semilattice.
        """
        union = frozenset[int]().union(*map(as_set, elements))
        if outside := union - self.top:
            raise InputError(f"neuron {min(outside)} is not in {self}")
        return union

    def ideal(self, element: Iterable[int]) -> SemilatticeIdeal:
        """Return the ideal A_K, which holds the proper supersets of K.

        Args:
            element: The set K, as the numbers of its neurons.

        Returns:
            The ideal, with `generators`, `size`, `in` and iteration.

        Raises:
            InputError: If a neuron is not in this semilattice.
        """
        return SemilatticeIdeal(self, self.join(element))

    def quotient(self, element: Iterable[int]) -> Quotient:
        """Return the homomorphism that removes the neurons of K from each set.

        Args:
            element: The set K, as the numbers of its neurons.

        Returns:
            A function on this semilattice, whose `image` is the semilattice of the other neurons.

        Raises:
            InputError: If a neuron is not in this semilattice.
        """
        return Quotient(self, self.join(element))

    def __contains__(self, element: Iterable[int]) -> bool:
        return as_set(element) <= self.top

    def __iter__(self) -> Iterator[frozenset[int]]:
        subsets = (combinations(sorted(self.top), size) for size in range(len(self.top) + 1))
        return map(frozenset, chain.from_iterable(subsets))

    def __repr__(self) -> str:
        return f"Semilattice({_braces(self.top)})"


@public("nialg.layer_algebra")
@dataclass(frozen=True, repr=False)
class SemilatticeIdeal:
    """The ideal A_K: the proper supersets of K. It is empty when K holds every neuron.

    Attributes:
        semilattice: The semilattice that it lies in.
        base: The set K.

    Examples:
        >>> [sorted(element) for element in Semilattice([1, 2, 3]).ideal({1})]
        [[1, 2], [1, 3], [1, 2, 3]]
    """

    semilattice: Semilattice
    base: frozenset[int]

    @property
    def generators(self) -> tuple[frozenset[int], ...]:
        """The sets that add one neuron to K. Their unions are the whole ideal."""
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


@public("nialg.layer_algebra")
@dataclass(frozen=True, repr=False)
class Quotient:
    """The homomorphism that removes the neurons of K from a set. Call it on an element.

    It maps K and the elements of A_K one to one onto its image.

    Attributes:
        semilattice: The semilattice that it is defined on.
        base: The set K.

    Examples:
        >>> sorted(Semilattice([1, 2, 3]).quotient({1})({1, 3}))
        [3]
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
