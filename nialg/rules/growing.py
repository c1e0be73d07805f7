"""Growing the rules of one class, by sequential covering (Fuernkranz, 1999).

Grow a rule one literal at a time until it is precise enough, set aside the words that it matches,
and start again. Nothing is random, and a tie goes to the lowest neuron.
`kernels/growing.py` grows each rule, and names the six sets of words that make up its state.
"""

from collections.abc import Iterator

import numpy as np

from nialg import limits
from nialg.codes.words import Packed
from nialg.kernels import growing
from nialg.kernels.growing import ONCE, OTHERS, OWN, WANTED
from nialg.rules.counting import WordSets

_STARTS = 12  # first literals that are tried for each short rule


def covering_rules(sets: WordSets, groups: Packed, precision: float) -> Iterator[list[int]]:
    """Yield rules until every wanted word is matched, each made to do well on new inputs.

    `groups` has three sets of words: those wanted, the class's own, and all the others.
    """
    state = _start(groups)
    while state[WANTED].any():
        product = _grow(sets, state, -1, precision, margin=precision == 1)
        yield product
        matching = sets.matching(product)
        state[ONCE] = state[ONCE] & ~matching | state[WANTED] & matching
        state[WANTED] &= ~matching


def short_rules(sets: WordSets, groups: Packed, precision: float) -> Iterator[list[int]]:
    """Yield rules likewise, but each the widest of several tries, with no literal to spare."""
    state = _start(groups)

    def merit(product: list[int]) -> tuple[int, int]:
        return _size(sets.matching(product) & state[WANTED]), -len(product)

    while state[WANTED].any():
        useful, merits = growing.useful_literals(sets.split(state)[:, ::2])
        starts = useful[np.argsort(-merits, kind="stable")[:_STARTS]].tolist()
        grown = (_grow(sets, state, start, precision, margin=False) for start in starts or [-1])
        product = max((_prune(sets, state, each, precision) for each in grown), key=merit)
        yield product
        state[WANTED] &= ~sets.matching(product)


def _start(groups: Packed) -> Packed:
    state = np.zeros((6, groups.shape[1]), np.uint64)
    state[[WANTED, OWN, OTHERS]] = groups
    return state


def _grow(
    sets: WordSets, state: Packed, first: int, precision: float, *, margin: bool
) -> list[int]:
    """Grow one rule from its first literal, or -1. Only a long search waits for numba."""
    limits.checkpoint()
    step = state.size * sets.neurons  # the work of choosing one literal
    grow = growing.compiled() if sets.is_long(step) else growing.grow
    product = grow(sets.literals, sets.by_limb, state, first, float(precision), bool(margin))
    sets.is_long(step * len(product))  # which counts towards the next rule's choice
    return product


def _prune(sets: WordSets, state: Packed, product: list[int], precision: float) -> list[int]:
    """Drop each literal in turn if the rule is precise without it."""
    for literal in tuple(product):
        shorter = [other for other in product if other != literal]
        matching = sets.matching(shorter)
        own = _size(matching & state[OWN])
        if own / (own + _size(matching & state[OTHERS])) >= precision:
            product = shorter
    return product


def _size(words: Packed) -> int:
    return int(np.bitwise_count(words).sum())
