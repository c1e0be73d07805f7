"""The polynomial over given monomials that takes given values."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.groebner.from_points import dependencies
from nialg.algebra.system import Products, highest_bits, literal_values
from nialg.codes.words import Bits, Packed, pack, unpack

Indices: TypeAlias = NDArray[np.int64]

_ADDITIONS = 1 << 20  # planned at once, and then made in each strip while it is in the cache


class LexInterpolation:
    """Recursive interpolation at distinct words, of which there is at least one.

    `nialg.kernels.interpolation` has the method, and the tree of `parent` and `variable`.
    Position k stands for the monomial standard[k] and for the word rows[order[k]].
    columns[x] holds neuron x of the words in that order, packed.
    """

    def __init__(self, rows: Bits) -> None:
        from nialg.kernels import gf2, interpolation

        limits.checkpoint()
        (count, neurons), packed = rows.shape, pack(rows)
        self.order = np.lexsort(packed.T)
        gaps = np.append(0, highest_bits(packed[self.order[1:]] ^ packed[self.order[:-1]]))
        self._tree, self._first_twin = np.empty((3, count), np.int64), np.empty(count, np.int64)
        # A word is a twin once for each variable of its monomial, whose divisors are all standard.
        twins = np.empty((count * count.bit_length(), 2), np.int32)
        used = interpolation.split_words(self.order, gaps, self._tree, self._first_twin, twins)
        limits.checkpoint()
        self._twins = np.argsort(self.order).astype(np.int32)[twins[:used]]
        self.parent, self.variable, _ = self._tree
        self.columns = gf2.transpose(packed[self.order])
        self.standard = [0]
        bits = (neurons - 1 - self.variable[1:]).tolist()
        for parent, bit in zip(self.parent[1:].tolist(), bits, strict=True):
            self.standard.append(self.standard[parent] | 1 << bit)

    def interpolate(self, strips: Sequence[Packed]) -> None:
        """Turn each column of the strips from values at the words into coefficients, in place."""
        from nialg.kernels import interpolation

        tables = self.columns, self._tree, self._first_twin, self._twins
        last, additions = len(self.standard) - 1, np.empty((_ADDITIONS, 2), np.int32)
        while last and strips:
            limits.checkpoint()
            unfinished, count = interpolation.plan(*tables, last, additions)
            if unfinished == last:
                limits.enforce("MAX_MEMORY_BYTES", 8 * count, "bytes of steps", "use fewer words")
                additions = np.empty((count, 2), np.int32)
                continue
            for strip in strips:
                for start in limits.timed(range(0, count, _ADDITIONS)):
                    interpolation.add_rows(strip, additions[:count][start : start + _ADDITIONS])
            last = unfinished


def interpolate(standard: Sequence[int], rows: Bits, values: Bits) -> list[int]:
    """Return the monomials of `standard` whose sum takes `values` at the words `rows`.

    `standard` must be the standard monomials of those words, so that there is exactly one such
    sum.
    """
    if not values.any():
        return []
    small = dependencies.is_small(*rows.shape)
    if not small and (lex := LexInterpolation(rows)).standard == list(standard):
        from nialg.kernels import gf2

        (strip,) = gf2.to_strips(pack(values[lex.order, None]))
        lex.interpolate([strip])
        return list(compress(standard, strip[:, 0]))
    needed = len(rows) ** 2 // 2
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes for interpolation", "use fewer words")
    columns = Products.of(monomials.to_rows(standard, rows.shape[1])).values(literal_values(rows.T))
    solve = dependencies.by_flint if small else dependencies.by_bits
    _, sums = solve(np.vstack([columns, pack(values[None])]), len(rows))
    return list(compress(standard, unpack(sums[0], len(standard))))
