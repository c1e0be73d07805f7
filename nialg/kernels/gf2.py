"""Dense linear algebra over GF(2).

A matrix is a C-contiguous uint64 array: entry (i, j) is bit j % 64 of limb [i, j // 64].
Products use the Method of Four Russians (Arlazarov, Dinic, Kronrod and Faradzev, 1970).
"""

import numpy as np
from numpy.typing import NDArray

from nialg.kernels.jit import kernel, lowest_bit

Matrix = NDArray[np.uint64]
Indices = NDArray[np.int64]

ONE = np.uint64(1)
BYTE = np.uint64(255)
STRIP = 64  # limbs in a row of the tables, so that all eight tables stay in the L2 cache
FEW_ROWS = 96  # below this, building the tables costs more than they save


@kernel
def _add_selected(target: Matrix, selectors: Matrix, rows: Matrix, first: int) -> None:
    """Add to target[i] each rows[j] with bit j of selectors[i] set, from limb `first` on."""
    if len(target) < FEW_ROWS:
        for i in range(len(target)):
            out, remaining = target[i, first:], selectors[i]
            while remaining:
                row = rows[lowest_bit(remaining), first:]
                for c in range(len(out)):
                    out[c] ^= row[c]
                remaining &= remaining - ONE
        return
    strips = (target.shape[1] - first + STRIP - 1) // STRIP
    width = ((target.shape[1] - first + strips - 1) // strips + 15) // 16 * 16
    tables = np.empty((8, 256, width), np.uint64)  # [b, v]: the sum that byte b of value v selects
    tables[:, 0] = 0
    for start in range(first, target.shape[1], width):
        stop = min(start + width, target.shape[1])
        for j in range(len(rows)):
            row, half = rows[j, start:stop], 1 << (j & 7)
            for v in range(half):
                old, new = tables[j >> 3, v], tables[j >> 3, half + v]
                for c in range(len(row)):
                    new[c] = old[c] ^ row[c]
        for i in range(len(target)):
            s = selectors[i]
            if s:
                out = target[i, start:stop]
                t0, t1 = tables[0, s & BYTE], tables[1, s >> np.uint64(8) & BYTE]
                t2, t3 = tables[2, s >> np.uint64(16) & BYTE], tables[3, s >> np.uint64(24) & BYTE]
                t4, t5 = tables[4, s >> np.uint64(32) & BYTE], tables[5, s >> np.uint64(40) & BYTE]
                t6, t7 = tables[6, s >> np.uint64(48) & BYTE], tables[7, s >> np.uint64(56)]
                for c in range(len(out)):
                    out[c] ^= t0[c] ^ t1[c] ^ t2[c] ^ t3[c] ^ t4[c] ^ t5[c] ^ t6[c] ^ t7[c]


@kernel
def add_product(target: Matrix, left: Matrix, right: Matrix, start: int, stop: int) -> None:
    """Add left x right to `target`, taking only limbs start to stop of `left`.

    Bits of `left` past the last row of `right` must be 0.
    """
    for limb in range(start, stop):
        # np.int64 keeps numba from compiling a second version for the literal 0.
        first = np.int64(0)
        _add_selected(target, left[:, limb].copy(), right[64 * limb : 64 * limb + 64], first)  # type: ignore[arg-type]


@kernel
def eliminate(matrix: Matrix, limb: int, unused: Matrix, pivot_rows: Indices) -> None:
    """Gauss-Jordan elimination on the 64 columns of one limb, after all earlier limbs.

    Rows stay in place: unused[i] is all ones until row i becomes a pivot, and pivot_rows[j]
    is then set to i for its column j. The panel is reduced alone, recording which of the
    original pivot rows each row receives; one Four Russians pass applies that to the rest.
    """
    panel = matrix[:, limb].copy()
    selectors = np.zeros(len(matrix), np.uint64)
    originals = np.empty((64, matrix.shape[1]), np.uint64)
    found = 0
    for column in range(64):
        shift = np.uint64(column)
        pivot = 0
        while pivot < len(panel) and not (panel[pivot] & unused[pivot]) >> shift & ONE:
            pivot += 1
        if pivot == len(panel):
            continue
        bits, selector = panel[pivot], selectors[pivot]
        added = selector | ONE << np.uint64(found)
        for i in range(len(panel)):
            chosen = np.uint64(0) - (panel[i] >> shift & ONE)
            panel[i] ^= bits & chosen
            selectors[i] ^= added & chosen
        panel[pivot], selectors[pivot], unused[pivot] = bits, selector, 0
        pivot_rows[64 * limb + column] = pivot
        for c in range(limb, matrix.shape[1]):
            originals[found, c] = matrix[pivot, c]
        found += 1
    if found:
        _add_selected(matrix, selectors, originals[:found], limb)


@kernel
def transpose(matrix: Matrix) -> Matrix:
    """The transpose, with a row for every bit of a limb, by 64 x 64 blocks."""
    rows, limbs = matrix.shape
    result = np.empty((64 * limbs, (rows + 63) // 64), np.uint64)
    band = np.empty((64, limbs), np.uint64)
    for block in range(result.shape[1]):
        for i in range(64):
            for c in range(limbs):
                band[i, c] = matrix[64 * block + i, c] if 64 * block + i < rows else np.uint64(0)
        span, mask = 32, np.uint64(0xFFFFFFFF)
        while span:  # swap the off-diagonal quarters, then their quarters, and so on
            shift = np.uint64(span)
            for i in range(64):
                if not i & span:
                    upper, lower = band[i], band[i + span]
                    for c in range(limbs):
                        swapped = (upper[c] >> shift ^ lower[c]) & mask
                        upper[c] ^= swapped << shift
                        lower[c] ^= swapped
            span >>= 1
            mask ^= mask << np.uint64(span)
        for c in range(limbs):
            for i in range(64):
                result[64 * c + i, block] = band[i, c]
    return result


@kernel
def conjunctions(table: Matrix, factors: Indices, bounds: Indices) -> Matrix:
    """Row i is the AND of the rows table[factors[bounds[i] : bounds[i + 1]]], one at least."""
    result = np.empty((len(bounds) - 1, table.shape[1]), np.uint64)
    for i in range(len(result)):
        out, row = result[i], table[factors[bounds[i]]]
        for c in range(len(out)):
            out[c] = row[c]
        for position in range(bounds[i] + 1, bounds[i + 1]):
            row = table[factors[position]]
            for c in range(len(out)):
                out[c] &= row[c]
    return result
