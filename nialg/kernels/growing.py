"""Growing one rule in a single call. `rules/growing.py` explains the method.

The sets of words, the literals and `by_limb` are laid out as in `rules/counting.py`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from nialg.kernels.counting import Array, add_firing
from nialg.kernels.jit import kernel

Integers = NDArray[np.int64]

_WANTED, _OWN, _OTHERS, _NEAR_OWN, _NEAR_OTHERS = 0, 2, 3, 4, 5  # rows of the state


@kernel
def grow(
    literals: Array,
    by_limb: Array,
    state: Array,
    weights: Integers,
    toll: float,
    precision: float,
    margin: bool,
    product: Integers,
    length: int,
) -> int:
    """Extend product[:length], to which `state` is narrowed already, and return its new length.

    The rows of `weights` say what a word of each set is worth as good, as bad, and to the margin.
    """
    neurons = by_limb.shape[1] - 1
    used = np.zeros(neurons, np.bool_)
    for k in range(length):
        used[product[k] >> 1] = True
    while True:
        firing = np.zeros((len(state), neurons + 1), np.int64)
        add_firing(state, by_limb, 0, firing)
        own, others = firing[_OWN, neurons], firing[_OTHERS, neurons]
        precise = own / (own + others) >= precision
        if precise and not margin:
            return length
        all_good, all_bad, all_worth = _worths(firing, weights, 2 * neurons)
        best, highest = -1, -math.inf
        for literal in range(2 * neurons):
            if used[literal >> 1] or not _count(firing, _WANTED, literal):
                continue
            good, bad, worth = _worths(firing, weights, literal)
            if not precise and _count(firing, _OTHERS, literal) < others:
                merit = math.log(all_bad / bad) / (math.log(all_good / good) + toll)
            elif precise and worth - all_worth >= -weights[2, _NEAR_OTHERS]:
                merit = worth - all_worth
            else:
                continue
            if merit > highest:
                best, highest = literal, merit
        if best < 0:
            return length
        product[length], used[best >> 1] = best, True
        length += 1
        for b in range(state.shape[1]):
            holds = literals[best, b]
            near_own, near_others = state[_OWN, b] & ~holds, state[_OTHERS, b] & ~holds
            for s in range(_NEAR_OTHERS + 1):
                state[s, b] &= holds
            state[_NEAR_OWN, b] |= near_own
            state[_NEAR_OTHERS, b] |= near_others


@kernel
def _count(firing: Integers, row: int, literal: int) -> int:
    """Count the words of one set at which a literal is 1. The last column has the set's size."""
    count: int = firing[row, literal >> 1]
    return firing[row, -1] - count if literal & 1 else count


@kernel
def _worths(firing: Integers, weights: Integers, literal: int) -> tuple[int, int, int]:
    """Weigh the words that a literal keeps: as good, as bad, and for the margin."""
    good, bad, worth = 0, weights[1, _OTHERS], 0
    for s in range(_NEAR_OTHERS + 1):
        count = _count(firing, s, literal)
        good += weights[0, s] * count
        bad += weights[1, s] * count
        worth += weights[2, s] * count
    return good, bad, worth
