"""The lex basis of a code with no elimination, which is how the engine "bits" computes it.

A generator's tail is the polynomial on the standard monomials that agrees with its leader on the
code. So all tails are interpolated at once, with one packed row of values for each word.
"""

import numpy as np

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_points.interpolation import Indices, LexInterpolation
from nialg.algebra.polynomial import Ring
from nialg.codes.code import Code
from nialg.codes.words import Packed, unpack

_CACHED_LIMBS = 1 << 15


def lex_basis(ring: Ring, code: Code) -> GroebnerBasis:
    """The reduced lex basis of the ideal of a nonempty code."""
    from nialg.kernels import gf2

    tree = LexInterpolation(code.to_array())
    stems, neurons = _leaders(tree, ring.neurons)
    pairs = zip(stems.tolist(), (ring.neurons - 1 - neurons).tolist(), strict=True)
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
    return GroebnerBasis(ring, "lex", tuple(sorted(leaders)), tuple(tree.standard), tails)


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
