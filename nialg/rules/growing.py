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
# A beam keeps the best few products by log(wanted words) - weight * log(others), for each weight.
_BEAM = 4
_WEIGHTS = (0.25, 0.5, 1.0, 4.0)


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


def short_rules(
    sets: WordSets, groups: Packed, precision: float, *, longest: int | None
) -> Iterator[list[int]]:
    """Yield rules likewise, but each the widest of several tries, with no literal to spare.

    They end early if no try gives a rule of at most `longest` literals.
    """
    state = _start(groups)

    def merit(product: list[int]) -> tuple[int, int]:
        return _size(sets.matching(product) & state[WANTED]), -len(product)

    while state[WANTED].any():
        useful, merits = growing.useful_literals(sets.split(state)[:, ::2])
        starts = useful[np.argsort(-merits, kind="stable")[:_STARTS]].tolist()
        grown = (_grow(sets, state, start, precision, margin=False) for start in starts or [-1])
        tries = [_prune(sets, state, each, precision) for each in grown]
        if longest is not None and len(max(tries, key=merit)) > longest:
            found = _beam(sets, state, precision, longest)
            tries = [each for each in tries if len(each) <= longest]
            tries += [_prune(sets, state, each, precision) for each in found]
        if not tries:
            return
        product = max(tries, key=merit)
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


def _beam(sets: WordSets, state: Packed, precision: float, longest: int) -> Iterator[list[int]]:
    """Yield the widest precise rule that a beam search finds, for each length up to `longest`."""
    products: list[list[int]] = [[]]
    for _ in limits.timed(range(longest)):
        narrowed = [state[[WANTED, OWN, OTHERS]] & sets.matching(each) for each in products]
        counts = sets.split(np.concatenate(narrowed)).reshape(len(products), 3, -1)
        wanted, own, others = counts.transpose(1, 0, 2)
        useful = (wanted > 0) & (others < others[:, -1:])
        precise = useful & (own / np.maximum(own + others, 1) >= precision)
        widest = np.where(precise, wanted, 0)
        if widest.any():
            row, literal = np.unravel_index(widest.argmax(), widest.shape)
            yield [*products[row], int(literal)]

        rows, literals = np.nonzero(useful & ~precise & (wanted > widest.max()))
        good = np.log(wanted[rows, literals])
        bad = np.log(others[rows, literals])
        best = [np.argsort(weight * bad - good, kind="stable")[:_BEAM] for weight in _WEIGHTS]
        longer = {tuple(sorted([*products[rows[k]], int(literals[k])])) for k in np.hstack(best)}
        products = [list(each) for each in sorted(longer)]
        if not products:
            return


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
