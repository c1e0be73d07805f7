"""Counting the words at which products of literals are 1.

A set of words is a packed row, one bit a word. Literal 2j is x(j+1), and literal 2j + 1 is
1-x(j+1). A product is a row of literals, padded with -1, which stands for the constant 1.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits, Packed, Words, as_rows, pack
from nialg.networks.capture import Capture

Counts: TypeAlias = NDArray[np.int64]
Factors: TypeAlias = NDArray[np.intp]

_NUMPY_WORK = 1 << 26  # limbs that numpy counts in about the time that numba takes to load
_BLOCK = 1 << 20  # limbs in one of numpy's temporary arrays
_ROWS = 4096  # words unpacked at once; a multiple of 64
_PRODUCTS = 1 << 16  # products counted between two looks at the clock


def literals_of(on: Iterable[int], off: Iterable[int]) -> list[int]:
    """Return the literals of the product of xi for i in `on` and 1-xj for j in `off`."""
    return [2 * i - 2 for i in on] + [2 * j - 1 for j in off]


def sides_of(literals: Iterable[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the numbers of a product's `on` neurons and of its `off` neurons."""
    listed = sorted(literal for literal in literals if literal >= 0)
    on, off = (tuple(k // 2 + 1 for k in listed if k % 2 == side) for side in (0, 1))
    return on, off


class WordSets:
    """A table of words, repeats included, held as the set of words at which each literal is 1.

    Attributes:
        words: The number of words.
        neurons: The number of neurons.
        literals: The set of each literal. The last row, for -1, is the set of all words.
        by_limb: The sets of the literals xj and of all words, transposed for the kernels.
    """

    def __init__(self, words: Capture | Words, neurons: int | None = None) -> None:
        table: Capture | Bits = words if isinstance(words, Capture) else as_rows(words, neurons)
        self.words = len(table)
        self.neurons = table.width if isinstance(table, Capture) else table.shape[1]
        everything = pack(np.ones((1, self.words), bool))[0]
        size = 24 * (self.neurons + 1) * len(everything)
        limits.enforce("MAX_MEMORY_BYTES", size, "bytes of words", "use fewer words or neurons")
        self.literals = np.zeros((2 * self.neurons + 1, len(everything)), np.uint64)
        self.literals[-1] = everything
        firing = self.literals[:-1:2]
        for start in limits.timed(range(0, self.words, _ROWS)):
            part = table[start : start + _ROWS]
            rows = part.words if isinstance(part, Capture) else part
            firing[:, start // 64 : (start + _ROWS) // 64] = pack(np.ascontiguousarray(rows.T))
        np.bitwise_xor(firing, everything, out=self.literals[1::2])
        self.by_limb = np.ascontiguousarray(self.literals[::2].T)
        self._work = 0

    def matching(self, product: Sequence[int]) -> Packed:
        """Return the set of words at which one product is 1."""
        found: Packed = self.literals[-1].copy()
        for literal in product:
            found &= self.literals[literal]
        return found

    def split(self, sets: Packed, first: int = 0) -> Counts:
        """Count each set's words at which each literal is 1, from literal 2 * `first` onward.

        A last column has the size of each set.
        """
        width = self.neurons + 1 - first
        firing = np.zeros((len(sets), width), np.int64)
        if self.is_long(sets.size * width):
            from nialg.kernels.counting import add_firing

            add_firing(sets, self.by_limb, first, firing)
        else:
            step = max(1, _BLOCK // (sets.shape[1] * width))
            for at in range(0, len(sets), step):
                both = sets[at : at + step, None] & self.literals[2 * first :: 2]
                firing[at : at + step] = np.bitwise_count(both).sum(axis=2)
        counts = np.empty((len(sets), 2 * width - 1), np.int64)
        counts[:, ::2], counts[:, 1::2] = firing, firing[:, -1:] - firing[:, :-1]
        return counts

    def count(self, products: Factors) -> Counts:
        """Count the words at which each product is 1."""
        if products.shape[1] == 0:
            return np.full(len(products), self.words)
        if products.shape[1] == 1 and len(products) > len(self.literals):
            return np.asarray(self.split(self.literals[-1:])[0, products[:, 0]])
        counts, limbs = np.zeros(len(products), np.int64), self.literals.shape[1]
        if self.is_long(products.size * limbs):
            from nialg.kernels.counting import add_matches

            products = np.ascontiguousarray(products)
            for at in limits.timed(range(0, len(products), _PRODUCTS)):
                add_matches(self.literals, products[at:][:_PRODUCTS], counts[at:][:_PRODUCTS])
        else:
            step = max(1, _BLOCK // (limbs * products.shape[1]))
            for at in range(0, len(products), step):
                common = np.bitwise_and.reduce(self.literals[products[at : at + step]], axis=1)
                counts[at : at + step] = np.bitwise_count(common).sum(axis=1)
        return counts

    def is_long(self, work: int) -> bool:
        """Note some work, and say whether there has been enough to make numba worth loading."""
        self._work += work
        return self._work > _NUMPY_WORK
