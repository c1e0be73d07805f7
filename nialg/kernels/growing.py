"""Growing one rule, a literal at a time. The same source runs on numpy, or `compiled` by numba.

A word that fails just one of a rule's literals is a *near miss*. New inputs resemble training
words with a bit changed, so near misses show which new inputs a rule will match. The weights below
were chosen on MNIST, with the last 10,000 of its training images held out.

The sets of words, the literals and `by_limb` are laid out as in `rules/counting.py`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nialg.kernels import compiling

Sets = NDArray[np.uint64]
Counts = NDArray[np.int64]

# A growing rule keeps six sets of words. The first four are those that it matches among: the words
# that no rule covers yet, those that just one does, all of the class's own, and the other classes'.
# The last two are its near misses in the class, and in the other classes.
WANTED, ONCE, OWN, OTHERS, NEAR_OWN, NEAR_OTHERS = range(6)

# What a word of each set is worth, in whole numbers so that sums are exact.
_GOOD = np.array([1000, 300, 1, 0, 2, 0])
_BAD = np.array([0, 0, 0, 100, 0, 3])
_MARGIN = np.array([60, 20, 5, 0, 1, -20])

_TOLL = 0.1  # what a literal costs even if it loses no good word


def grow(
    literals: Sets, by_limb: Sets, state: Sets, literal: int, precision: float, margin: bool
) -> list[int]:
    """Add literals until the rule is precise, and then any that give it a `margin`.

    The rule begins with `literal`, which is -1 for the constant 1. `state` has the six sets.
    """
    product = []
    while True:
        if literal >= 0:
            product.append(literal)
            state = _narrowed(state, literals[literal])
        firing = _count_firing(state, by_limb)
        own = firing[OWN, -1]
        if own / (own + firing[OTHERS, -1]) < precision:
            useful, merits = useful_literals(firing)
            literal = int(useful[merits.argmax()])
            continue
        if not margin:
            return product
        # A rule that is only just precise has many near misses in other classes.
        worth = _weigh(_MARGIN, firing)
        gains = (worth - worth[-1]) * (_by_literal(firing[WANTED]) > 0)
        for used in product:
            gains[used] = 0
        literal = int(gains.argmax())
        if gains[literal] < -_MARGIN[NEAR_OTHERS]:  # less than one near miss
            return product


def useful_literals(firing: Counts) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the literals that keep a wanted word and drop another class's, and their merits.

    A literal's merit is the log of the factor by which it cuts the bad words, for each unit of the
    log of the factor by which it cuts the good ones.
    """
    others = _by_literal(firing[OTHERS])
    useful = np.flatnonzero((_by_literal(firing[WANTED]) > 0) & (others < others[-1]))
    good = _weigh(_GOOD, firing)
    bad = _weigh(_BAD, firing) + _BAD[OTHERS]  # one word more, so that it is never 0
    return useful, np.log(bad[-1] / bad[useful]) / (np.log(good[-1] / good[useful]) + _TOLL)


def _narrowed(state: Sets, kept: Sets) -> Sets:
    """Keep these words in every set. Those that the rule matched until now become near misses."""
    narrowed = state & kept
    for near, matched in (NEAR_OWN, OWN), (NEAR_OTHERS, OTHERS):
        # numba compiles a ufunc with an output far sooner than an assignment to a slice.
        np.bitwise_or(narrowed[near], state[matched] & ~kept, narrowed[near])
    return narrowed


def _count_firing(state: Sets, by_limb: Sets) -> Counts:
    """Count each set's words at which each neuron fires. A last column has the set's size."""
    by_neuron = by_limb.T.copy()
    return np.array([np.bitwise_count(by_neuron & words).sum(axis=1) for words in state], np.int64)


def _by_literal(firing: Counts) -> Counts:
    """Turn a count for each neuron into one for each literal. The last entry stays the total."""
    counts = np.repeat(firing, 2)[:-1]
    np.subtract(firing[-1], firing[:-1], counts[1::2])
    return counts


def _weigh(weights: Counts, firing: Counts) -> Counts:
    """What the words that each literal keeps are worth."""
    worth = weights[0] * firing[0]
    for row in range(1, len(weights)):
        if weights[row]:
            np.add(worth, weights[row] * firing[row], worth)
    return _by_literal(worth)


def compiled() -> Callable[[Sets, Sets, Sets, int, float, bool], list[int]]:
    """Return `grow` as a kernel. This loads numba."""
    kernel: Callable[..., list[int]] = compiling.imported("nialg.kernels.compiled_growing").grow
    return kernel
