"""Interpolation: one polynomial that takes given values, or the whole lex basis of a code."""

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

_CACHED_LIMBS = 1 << 15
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


def lex_standard_monomials(rows: Bits) -> set[int]:
    """The standard monomials in lex, with no arithmetic (Cerlienco and Mureddu, 1992).

    If C0 and C1 are the words with x1 = 0 and x1 = 1, read on the other neurons, then
    S(C) = S(C0 | C1) + x1 * S(C0 & C1). Unrolled, this switches each variable off in turn
    in every word where that does not collide with another word.
    """
    words = set(monomials.from_rows(rows))
    for bit in limits.timed(reversed(range(rows.shape[1]))):
        others = ~(1 << bit)
        words = {word if word & others in words else word & others for word in words}
    return words


def interpolate(rows: Bits, values: Bits, standard: Sequence[int] = ()) -> list[int]:
    """Return the standard monomials whose sum takes `values` at the distinct words `rows`.

    There is exactly one such sum. `standard` lists them for some order, which is lex by default.
    """
    if not values.any():
        return []
    small = dependencies.is_small(*rows.shape)
    lex = None if small else LexInterpolation(rows)
    standard = standard or (lex.standard if lex else sorted(lex_standard_monomials(rows)))
    if lex and lex.standard == list(standard):
        from nialg.kernels import gf2

        (strip,) = gf2.to_strips(pack(values[lex.order, None]))
        lex.interpolate([strip])
        return list(compress(standard, strip[:, 0]))
    needed = len(rows) ** 2 // 2
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes for interpolation", "use fewer words")
    columns = Products.of_monomials(standard, rows.shape[1]).values(literal_values(rows.T))
    solve = dependencies.by_flint if small else dependencies.by_bits
    _, sums = solve(np.vstack([columns, pack(values[None])]), len(rows))
    return list(compress(standard, unpack(sums[0], len(standard))))


def lex_basis(rows: Bits) -> tuple[tuple[int, ...], tuple[int, ...], Packed]:
    """Return the leaders, standard monomials and tails of the lex basis of some distinct words.

    A tail is the polynomial on the standard monomials that agrees with its leader on the words.
    So all tails are interpolated at once, with one packed row of values for each word.
    """
    from nialg.kernels import gf2

    tree = LexInterpolation(rows)
    stems, neurons = _leaders(tree, rows.shape[1])
    pairs = zip(stems.tolist(), (rows.shape[1] - 1 - neurons).tolist(), strict=True)
    leaders = [tree.standard[stem] | 1 << bit for stem, bit in pairs]
    order = np.array(sorted(range(len(leaders)), key=leaders.__getitem__), int)
    width, limbs = 64 * gf2.STRIP, tree.columns.shape[1]
    starts, values, strips = range(0, len(order), width), np.zeros((width, limbs), np.uint64), []
    for start in limits.timed(starts):
        chosen = order[start : start + width]
        _evaluate(tree, stems[chosen], neurons[chosen], values[: len(chosen)])
        strips.append(gf2.transpose(values))
    tree.interpolate(strips)
    tails = np.empty((len(order), limbs), np.uint64)
    for start in limits.timed(reversed(starts)):  # each strip is freed as its tails are written
        tails[start : start + width] = gf2.transpose(strips.pop())[: len(order) - start]
    return tuple(sorted(leaders)), tuple(tree.standard), tails


def _evaluate(tree: LexInterpolation, stems: Indices, neurons: Indices, out: Packed) -> None:
    """Write the packed values of each standard monomial times its variable to `out`."""
    step = max(1, _CACHED_LIMBS // out.shape[1])
    for start in range(0, len(out), step):
        values, stem, last = (table[start : start + step] for table in (out, stems, neurons))
        values[:] = tree.columns[last]
        while stem.any():  # a monomial that has run out of variables repeats its last one
            values &= tree.columns[np.where(stem, tree.variable[stem], last)]
            stem = tree.parent[stem]


def _leaders(tree: LexInterpolation, neurons: int) -> tuple[Indices, Indices]:
    """Return each minimal non-standard monomial, as a standard one and a smaller variable.

    t*x is one iff it is no child of t, but (t/y)*x is a child of t/y for each variable y of t.
    """
    words, parent = len(tree.standard), tree.parent
    used = np.unique(tree.variable[1:])
    rank = np.searchsorted(used, tree.variable)
    children = np.zeros((words, len(used) // 64 + 1), np.uint64)  # as bits, by rank
    bits = np.uint64(1) << (rank[1:] % 64).astype(np.uint64)
    np.bitwise_or.at(children, (parent[1:], rank[1:] // 64), bits)
    degree = np.array([monomial.bit_count() for monomial in tree.standard])
    linear = np.setdiff1d(np.arange(neurons), used)
    stems, variables = [np.zeros_like(linear)], [linear]
    level, divisors = np.zeros(1, int), np.zeros((1, 0), int)  # one degree's t, and each t/y
    for d in limits.timed(range(1, degree.max() + 1)):
        above = np.flatnonzero(degree == d)
        at = np.searchsorted(level, parent[above])
        keys = parent[level] * neurons - tree.variable[level]  # increasing, as the monomials are
        wanted = divisors[at] * neurons - tree.variable[above, None]
        divisors = np.column_stack([level[np.searchsorted(keys, wanted)], parent[above]])
        level, allowed = above, ~children[above]
        for divisor in divisors.T:
            allowed &= children[divisor]
        rows, limbs = np.nonzero(allowed)
        found = allowed[rows, limbs]
        # A leader of degree 2 is found from both of its variables, and kept from the larger.
        coming = int(np.bitwise_count(found).sum()) // (2 if d == 1 else 1)
        _reserve(sum(map(len, stems)) + coming, words, neurons)
        entry, bit = np.nonzero(unpack(found[:, None], 64))
        stem, smaller = level[rows[entry]], 64 * limbs[entry] + bit
        stems.append(stem[smaller > rank[stem]])
        variables.append(used[smaller[smaller > rank[stem]]])
    _reserve(sum(map(len, stems)), words, neurons)
    return np.concatenate(stems), np.concatenate(variables)


def _reserve(leaders: int, words: int, neurons: int) -> None:
    """Refuse a basis that would not fit in memory."""
    # The tails; each monomial as an integer; each word's rows in the tree and in three strips.
    needed = leaders * words // 8 + (leaders + words) * (neurons // 7 + 150) + words * 700
    what = f"bytes for the lex basis of {words:,} words"
    limits.enforce("MAX_MEMORY_BYTES", needed, what, "use fewer words or neurons")
