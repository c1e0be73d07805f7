"""Minimal pseudo-monomials of a code, as minimal transversals (Murakami and Uno's MMCS, 2014).

A product of literals vanishes on a code if each word is a zero of some factor. It is minimal if
each factor has a critical word, at which it alone is zero.

A set of literals is a row of limbs: the first half for the xi, the second for the 1-xi.
A set of words is a row of limbs, one bit a word.

    spares[l]      the words at which literal l is 1
    zeros[w]       the literals that are 0 at word w
    words[d, 0]    at depth d, the words at which no chosen literal is 0
    words[d, j]    the critical words of the j-th chosen literal, for j = 1..d
    literals[d]    the rows CHOSEN, ALLOWED (may still be chosen) and BRANCHES (yet to be tried)
"""

import numpy as np
from numpy.typing import NDArray

from nialg.kernels.jit import bit_count, kernel, lowest_bit

Array = NDArray[np.uint64]

CHOSEN, ALLOWED, BRANCHES = 0, 1, 2
ONE = np.uint64(1)


@kernel
def search(
    spares: Array,
    zeros: Array,
    words: Array,
    literals: Array,
    depth: int,
    sample: int,
    nodes: int,
    found: Array,
) -> tuple[int, int]:
    """Visit up to `nodes` nodes, from the one prepared at `depth`, writing products to `found`.

    Products have at most len(words) factors. Each node branches on the best of its first
    `sample` open words. Returns the depth to resume from (-1 at the end) and the number written.
    """
    word_limbs, limbs = spares.shape[1], zeros.shape[1]
    closing = np.empty(limbs, np.uint64)
    count = 0
    for _ in range(nodes):
        if count + 64 * limbs > len(found):
            break

        # A sample of the open words rules out most closing literals and gives a word to branch on.
        for c in range(limbs):
            closing[c] = literals[depth, ALLOWED, c]
        last = depth + 1 == len(words)
        seen, best, fewest = 0, np.uint64(0), 64 * limbs + 1
        for b in range(word_limbs):
            remaining = words[depth, 0, b]
            while remaining and seen < sample:
                word = np.uint64(64 * b + lowest_bit(remaining))
                remaining &= remaining - ONE
                seen += 1
                options = 0
                for c in range(limbs):
                    closing[c] &= zeros[word, c]
                    options += bit_count(zeros[word, c] & literals[depth, ALLOWED, c])
                if options < fewest:
                    best, fewest = word, options
            if seen == sample:
                break

        # A literal that is 0 at every open word ends a product, and is of no use further down.
        for c in range(limbs):
            while closing[c]:
                bit = closing[c] & ~(closing[c] - ONE)
                closing[c] ^= bit
                literal = np.uint64(64 * c + lowest_bit(bit))
                row = 0 if seen == sample else 1  # the sample may have held every open word
                while row <= depth:
                    b = 0
                    while b < word_limbs and not words[depth, row, b] & spares[literal, b]:
                        b += 1
                    if (b == word_limbs) != (row == 0):
                        break
                    row += 1
                if row > 0:
                    literals[depth, ALLOWED, c] ^= bit
                if row > depth:
                    for k in range(limbs):
                        found[count, k] = literals[depth, CHOSEN, k]
                    found[count, c] |= bit
                    count += 1

        for c in range(limbs):
            branches = np.uint64(0) if last else literals[depth, ALLOWED, c] & zeros[best, c]
            literals[depth, BRANCHES, c] = branches
            literals[depth, ALLOWED, c] ^= branches

        # Move to the next branch that leaves every chosen literal a critical word.
        while True:
            c = 0
            while c < limbs and not literals[depth, BRANCHES, c]:
                c += 1
            if c == limbs:
                depth -= 1
                if depth < 0:
                    return depth, count
                continue
            position = lowest_bit(literals[depth, BRANCHES, c])
            bit, literal = ONE << np.uint64(position), np.uint64(64 * c + position)
            literals[depth, BRANCHES, c] ^= bit
            row = depth
            while row >= 0:
                left = np.uint64(0)
                for b in range(word_limbs):
                    kept = words[depth, row, b] & spares[literal, b]
                    words[depth + 1, row, b] = kept
                    left |= kept
                if not left:
                    break
                row -= 1
            if row < 0:
                break
        for b in range(word_limbs):
            words[depth + 1, depth + 1, b] = words[depth, 0, b] & ~spares[literal, b]
        for k in range(limbs):
            literals[depth + 1, CHOSEN, k] = literals[depth, CHOSEN, k]
            literals[depth + 1, ALLOWED, k] = literals[depth, ALLOWED, k]
        literals[depth + 1, CHOSEN, c] |= bit
        literals[depth + 1, ALLOWED, (c + limbs // 2) % limbs] &= ~bit  # never both x and 1-x
        literals[depth, ALLOWED, c] |= bit  # later branches may use it: each set is reached once
        depth += 1
    return depth, count
