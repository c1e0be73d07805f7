"""Counting bits: the words in intersections of sets of words, and Hamming distances.

A set of words is a row of limbs, one bit a word.
"""

import numpy as np
from numpy.typing import NDArray

from nialg.kernels.jit import bit_count, kernel

Array = NDArray[np.uint64]

_STRIP = 32_768  # limbs of the neurons that stay in the L2 cache while every set passes over them


@kernel
def add_firing(sets: Array, by_limb: Array, first: int, counts: NDArray[np.int64]) -> None:
    """Add to counts[s, j] the words of sets[s] at which neuron first + j fires.

    by_limb[b, j] is limb b of the words at which neuron j fires. The inner loop runs along the
    neurons, so that it is vectorised and yet an empty limb of a set costs nothing.
    """
    # Unsigned indices spare numba its test for a negative one, so that the loops vectorise.
    limbs, width, offset = len(by_limb), np.uint64(counts.shape[1]), np.uint64(first)
    step = max(1, _STRIP // max(1, counts.shape[1]))
    used = np.empty(min(step, limbs) + 1, np.uint64)
    for start in range(0, limbs, step):
        for s in range(len(sets)):
            count = 0
            for limb in range(np.uint64(start), np.uint64(min(start + step, limbs))):
                used[count] = limb
                count += sets[s, limb] != 0
            for k in range(0, count - 3, 4):  # four limbs share each update of a count
                a, b, c, d = used[k], used[k + 1], used[k + 2], used[k + 3]
                w, x, y, z = sets[s, a], sets[s, b], sets[s, c], sets[s, d]
                for j in range(width):
                    n = offset + j
                    counts[s, j] += (
                        bit_count(w & by_limb[a, n])
                        + bit_count(x & by_limb[b, n])
                        + bit_count(y & by_limb[c, n])
                        + bit_count(z & by_limb[d, n])
                    )
            for k in range(count - count % 4, count):
                a, w = used[k], sets[s, used[k]]
                for j in range(width):
                    counts[s, j] += bit_count(w & by_limb[a, offset + j])


@kernel
def add_matches(literals: Array, factors: NDArray[np.intp], counts: NDArray[np.int64]) -> None:
    """Add to counts[p] the words that are in literals[f] for every f in factors[p]."""
    common = np.empty(literals.shape[1], np.uint64)
    for p in range(len(factors)):
        for b in range(len(common)):
            common[b] = literals[factors[p, 0], b]
        for k in range(1, factors.shape[1]):
            words = literals[factors[p, k]]
            for b in range(len(common)):
                common[b] &= words[b]
        total = 0
        for b in range(len(common)):
            total += bit_count(common[b])
        counts[p] += total


@kernel
def find_nearest(by_limb: Array, asked: Array, found: NDArray[np.int64]) -> None:
    """Set found[i] to the least Hamming distance from asked[i] to a word, and that word's place.

    Here a row of `asked` is one word, a bit a neuron, and by_limb[b, k] is limb b of word k.
    """
    words = by_limb.shape[1]
    keys = np.empty(words, np.int64)  # the distance above the place, so a tie goes to the first
    for i in range(len(asked)):
        for k in range(words):
            keys[k] = k
        for b in range(len(by_limb)):
            limb = asked[i, b]
            for k in range(words):
                keys[k] += bit_count(limb ^ by_limb[b, k]) << 32
        least = keys[0]
        for k in range(words):
            least = min(least, keys[k])
        found[i, 0], found[i, 1] = least >> 32, least & 0xFFFFFFFF
