"""Linear dependencies among GF(2) vectors, by each engine's own row reduction.

Each function takes packed vectors of a given length, which is at least 1. It returns the
positions of those that are independent of the ones before them, and for each of the others a
packed row that writes it as a sum of the independent ones.
"""

from collections.abc import Callable
from typing import TypeAlias

import flint
import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits, Packed, pack, unpack
from nialg.kernels import compiling

Dependencies: TypeAlias = tuple[NDArray[np.int64], Packed]
RowReduction: TypeAlias = Callable[[Packed, int], Dependencies]

SMALL = 1 << 13  # words x neurons that flint finishes before numba has loaded
_FEW_WORDS = 256  # however few the neurons, as its time is cubic in the words


def by_bits(vectors: Packed, length: int) -> Dependencies:
    """Find the dependencies by the compiled Four Russians elimination."""
    from nialg.kernels import gf2

    limbs = -(-len(vectors) // 64)
    strips = np.empty((-(-limbs // gf2.STRIP), length, gf2.STRIP), np.uint64)
    for number, strip in enumerate(limits.timed(strips)):
        part = vectors[64 * gf2.STRIP * number :][: 64 * gf2.STRIP]
        strip[:] = gf2.to_strips(gf2.transpose(part)[:length])[0]
    pivot_rows = eliminate(strips, limbs)
    independent = pivot_rows[: len(vectors)] >= 0
    pivots = np.flatnonzero(independent)
    strips = strips.take(pivot_rows[pivots], axis=1)
    return pivots, gf2.transpose(gf2.from_strips(strips))[np.flatnonzero(~independent)]


def eliminate(strips: Packed, limbs: int) -> NDArray[np.int64]:
    """Row-reduce the first limbs of strips in place. Return each column's pivot row, or -1."""
    from nialg.kernels import gf2

    unused = np.full(strips.shape[1], ~np.uint64(0))
    pivot_rows = np.full(64 * limbs, -1)
    for limb in limits.timed(range(limbs)):
        if unused.any():
            gf2.eliminate(strips, limb, unused, pivot_rows)
    return pivot_rows


def by_flint(vectors: Packed, length: int) -> Dependencies:
    """Find the dependencies by flint's `nmod_mat.rref`."""
    entries = unpack(vectors, length).T.view(np.uint8).ravel().tolist()
    reduced, _ = flint.nmod_mat(length, len(vectors), entries, 2).rref()
    bits = np.frombuffer(bytes(map(bool, reduced.entries())), bool)
    return _read_off(bits.reshape(length, len(vectors)))


def by_galois(vectors: Packed, length: int) -> Dependencies:
    """Find the dependencies by `galois.GF2.row_reduce`."""
    field = compiling.imported("nialg.kernels.field")
    reduced = field.GF2(unpack(vectors, length).T.view(np.uint8)).row_reduce()
    return _read_off(np.asarray(reduced).astype(bool))


def _read_off(echelon: Bits) -> Dependencies:
    """Read the dependencies among the columns from a reduced row echelon form."""
    echelon = echelon[echelon.any(axis=1)]
    pivots = echelon.argmax(axis=1)
    return pivots, pack(np.delete(echelon, pivots, axis=1).T)


def is_small(words: int, neurons: int) -> bool:
    """Whether flint should do the row reduction for a code of this size."""
    return words <= _FEW_WORDS and words * neurons <= SMALL
