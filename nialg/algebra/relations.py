"""A set of pseudo-monomials, packed until it is read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.betti import BettiTable
from nialg.algebra.monomials import Cube
from nialg.algebra.polynomial import PseudoMonomial, Ring
from nialg.algebra.sequence import PackedSequence
from nialg.algebra.system import Products, System
from nialg.codes.words import Bits, Packed, Words, as_rows, pack, unpack
from nialg.public import public

_BLOCK = 1 << 15  # relations unpacked at once


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class Relations(PackedSequence[PseudoMonomial]):
    """A sequence of pseudo-monomials by increasing degree, such as a canonical form.

    A word breaks a relation if the pseudo-monomial is 1 at that word.

    Attributes:
        ring: The `BooleanRing` of the pseudo-monomials.
        literals: One row for each, in no fixed order: its packed `on` neurons, then its packed
            `off` neurons.

    Examples:
        >>> from nialg import neural_ideal
        >>> relations = neural_ideal(["1010", "0110"]).canonical_form()
        >>> relations, relations.degrees().tolist()
        ([1-x3, x4, (1-x1)*(1-x2), x1*x2], [1, 1, 2, 2])
        >>> relations.hold_on(["1010", "1110"]).tolist()
        [True, False]
    """

    ring: Ring
    literals: Packed

    def __post_init__(self) -> None:
        self.literals.flags.writeable = False

    @staticmethod
    def of(ring: Ring, cubes: Sequence[Cube]) -> Relations:
        """Pack pseudo-monomials that are given as masks.

        Args:
            ring: The ring of the pseudo-monomials.
            cubes: The pair (`on_mask`, `off_mask`) of each.

        Returns:
            The pseudo-monomials, by increasing degree.
        """
        sides = ([cube[side] for cube in cubes] for side in (0, 1))
        return Relations(ring, np.hstack([pack(monomials.to_rows(s, ring.neurons)) for s in sides]))

    @cached_property
    def _sorted(self) -> Packed:
        on, off = np.hsplit(self.literals, 2)
        degrees = np.bitwise_count(self.literals).sum(axis=1, dtype=np.uint16)
        return self.literals[np.lexsort([*on.T, *(on | off).T, degrees])]

    def degrees(self) -> NDArray[np.int64]:
        """Return the degree of each relation, as an array."""
        return np.sort(np.bitwise_count(self.literals).sum(axis=1, dtype=np.int64))

    def to_arrays(self, part: slice = slice(None)) -> tuple[Bits, Bits]:
        """Unpack the factors of the relations.

        Args:
            part: Which relations to unpack; by default, all.

        Returns:
            The `on` and the `off` factors, each as a relations x neurons boolean array.
        """
        on, off = np.hsplit(self._sorted[part], 2)
        return unpack(on, self.ring.neurons), unpack(off, self.ring.neurons)

    def up_to(self, degree: int) -> Relations:
        """Select the relations of low degree.

        Args:
            degree: The highest degree to keep.

        Returns:
            The relations of at most that degree.
        """
        low = np.bitwise_count(self.literals).sum(axis=1) <= degree
        return Relations(self.ring, self.literals[low])

    def hold_on(self, words: Words, *, timeout: float | None = None) -> Bits:
        """Test which words satisfy all the relations.

        Args:
            words: The words, in any form that `Code` accepts.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            For each word, whether it breaks none of the relations.

        Raises:
            InputError: If a word is malformed or has the wrong length.
            UndecidedError: If the time runs out.
        """
        rows = as_rows(words, self.ring.neurons)
        holding = np.ones(len(rows), bool)
        with limits.time_limit(timeout):
            for system in self._systems():
                holding[holding] = system.first_nonzero(rows[holding]) < 0
        return holding

    def break_counts(self, words: Words, *, timeout: float | None = None) -> NDArray[np.int64]:
        """Count how often each relation is broken.

        Args:
            words: The words, in any form that `Code` accepts.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            For each relation, the number of words that break it, repeats included.

        Raises:
            InputError: If a word is malformed or has the wrong length.
            UndecidedError: If the time runs out.
        """
        rows = as_rows(words, self.ring.neurons)
        counts = np.zeros(len(self), np.int64)
        with limits.time_limit(timeout):
            for block, system in enumerate(self._systems()):
                for _, values in system.values(rows):
                    part = counts[block * _BLOCK :][: len(values)]
                    part += np.bitwise_count(values).sum(axis=1, dtype=np.int64)
        return counts

    def betti_table(self, *, timeout: float | None = None) -> BettiTable:
        """Compute `Ideal.betti_table` for monomials, such as those of a Stanley-Reisner ideal.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The graded Betti numbers, over F2, of the quotient by these monomials.

        Raises:
            InputError: If monomials do not generate the ideal, or the work is past a limit.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return cast(BettiTable, self.ring.ideal(self).betti_table())

    def _blocks(self) -> Iterator[tuple[Bits, Bits]]:
        return (self.to_arrays(slice(at, at + _BLOCK)) for at in range(0, len(self), _BLOCK))

    def _systems(self) -> Iterator[System]:
        for on, off in self._blocks():
            no_tails = np.zeros((len(on), 1), np.uint64)
            yield System(Products.of(on, off), (), no_tails, self.ring.neurons)

    def _element(self, position: int) -> PseudoMonomial:
        rows = np.vstack(self.to_arrays(slice(position, position + 1)))
        return PseudoMonomial(self.ring, *monomials.from_rows(rows))

    def _least_length(self) -> int:
        return len("a ") * int(self.degrees().sum())

    def __iter__(self) -> Iterator[PseudoMonomial]:
        for on, off in self._blocks():
            for masks in zip(monomials.from_rows(on), monomials.from_rows(off), strict=True):
                yield PseudoMonomial(self.ring, *masks)

    def __len__(self) -> int:
        return len(self.literals)
