"""Growing the rules of one class, by sequential covering (Fuernkranz, 1999).

Grow a rule one literal at a time until it is precise enough, set aside the words that it matches,
and start again. Nothing is random, and a tie goes to the lowest neuron.

A word that fails just one of a rule's literals is a *near miss*. New inputs resemble training
words with a bit changed, so near misses show which new inputs a rule will match. The weights below
were chosen on MNIST, with the last 10,000 of its training images held out.

A long search takes the same steps in `kernels/growing.py`, so a change here belongs there too.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Packed
from nialg.rules.counting import Counts, WordSets

# A growing rule keeps six sets of words. The first four are those that it matches among: the words
# that no rule covers yet, those that just one does, all of the class's own, and the other classes'.
# The last two are its near misses in the class, and in the other classes.
_WANTED, _ONCE, _OWN, _OTHERS, _NEAR_OWN, _NEAR_OTHERS = range(6)

# What a word of each set is worth, in whole numbers so that sums are exact.
_WEIGHTS = np.array([[1000, 300, 1, 0, 2, 0], [0, 0, 0, 100, 0, 3], [60, 20, 5, 0, 1, -20]])
_GOOD, _BAD, _MARGIN = _WEIGHTS

_TOLL = 0.1  # what a literal costs even if it loses no good word
_STARTS = 12  # first literals that are tried for each short rule


def covering_rules(sets: WordSets, groups: Packed, precision: float) -> Iterator[list[int]]:
    """Yield rules until every wanted word is matched, each made to do well on new inputs.

    `groups` has three sets of words: those wanted, the class's own, and all the others.
    """
    state = _start(groups)
    while state[_WANTED].any():
        product = _grow(sets, state, [], precision, margin=precision == 1)
        yield product
        matching = sets.matching(product)
        state[_ONCE] = state[_ONCE] & ~matching | state[_WANTED] & matching
        state[_WANTED] &= ~matching


def short_rules(sets: WordSets, groups: Packed, precision: float) -> Iterator[list[int]]:
    """Yield rules likewise, but each the widest of several tries, with no literal to spare."""
    state = _start(groups)

    def merit(product: list[int]) -> tuple[int, int]:
        return _size(sets.matching(product) & state[_WANTED]), -len(product)

    while state[_WANTED].any():
        useful, merits = _merits(sets.split(state))
        starts = [[k] for k in useful[np.argsort(-merits, kind="stable")[:_STARTS]].tolist()]
        grown = (_grow(sets, state, start, precision, margin=False) for start in starts or [[]])
        product = max((_prune(sets, state, each, precision) for each in grown), key=merit)
        yield product
        state[_WANTED] &= ~sets.matching(product)


def _start(groups: Packed) -> Packed:
    state = np.zeros((6, groups.shape[1]), np.uint64)
    state[[_WANTED, _OWN, _OTHERS]] = groups
    return state


def _grow(
    sets: WordSets, start: Packed, first: Sequence[int], precision: float, *, margin: bool
) -> list[int]:
    """Add literals to `first` until the rule is precise, and then any that give it a `margin`."""
    product: list[int] = []
    state = start.copy()

    def add(literal: int) -> None:
        product.append(literal)
        matching = state[_OWN : _OTHERS + 1].copy()
        np.bitwise_and(state, sets.literals[literal], out=state)
        state[_NEAR_OWN:] |= matching ^ state[_OWN : _OTHERS + 1]

    for literal in first:
        add(literal)
    if sets.is_long():
        return _grow_compiled(sets, state, product, precision, margin)
    counts = sets.split(state)
    while not _is_precise(counts[_OWN, -1], counts[_OTHERS, -1], precision):
        limits.checkpoint()
        useful, merits = _merits(counts)
        add(int(useful[merits.argmax()]))
        counts = sets.split(state)
    while margin:
        # A rule that is only just precise has many near misses in other classes.
        limits.checkpoint()
        worth = _MARGIN @ counts
        gains = np.where(counts[_WANTED] > 0, worth - worth[-1], 0)
        gains[product] = 0
        if gains.max() < -_MARGIN[_NEAR_OTHERS]:
            break
        add(int(gains.argmax()))
        counts = sets.split(state)
    return product


def _grow_compiled(
    sets: WordSets, state: Packed, first: list[int], precision: float, margin: bool
) -> list[int]:
    """Do the rest of `_grow` in one call, which other threads can run beside."""
    from nialg.kernels.growing import grow

    limits.checkpoint()
    product = np.zeros(sets.neurons, np.int64)
    product[: len(first)] = first
    goal = _WEIGHTS, _TOLL, float(precision), margin
    length = grow(sets.literals, sets.by_limb, state, *goal, product, len(first))
    return list(map(int, product[:length]))


def _merits(counts: Counts) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the literals that keep a wanted word and drop another class's, and their merits.

    A literal's merit is the log of the factor by which it cuts the bad words, for each unit of the
    log of the factor by which it cuts the good ones.
    """
    (useful,) = ((counts[_WANTED] > 0) & (counts[_OTHERS] < counts[_OTHERS, -1])).nonzero()
    good, bad = _GOOD @ counts, _BAD @ counts + _BAD[_OTHERS]
    return useful, np.log(bad[-1] / bad[useful]) / (np.log(good[-1] / good[useful]) + _TOLL)


def _prune(sets: WordSets, state: Packed, product: list[int], precision: float) -> list[int]:
    """Drop each literal in turn if the rule is precise without it."""
    for literal in tuple(product):
        shorter = [other for other in product if other != literal]
        matching = sets.matching(shorter)
        if _is_precise(_size(matching & state[_OWN]), _size(matching & state[_OTHERS]), precision):
            product = shorter
    return product


def _is_precise(own: int, others: int, precision: float) -> bool:
    return own / (own + others) >= precision


def _size(words: Packed) -> int:
    return int(np.bitwise_count(words).sum())
