"""Finding rules that hold on a box: start from a word that fixes the class, and shorten it.

Each candidate gets a search. The words of its counterexamples are kept, so that a later candidate
which matches one of them needs none. `verify.rule` then proves the rules that result.
"""

from functools import lru_cache, partial

import numpy as np

from nialg import limits
from nialg.codes.words import as_rows
from nialg.networks.box import Box
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.networks.network import Network
from nialg.rules.intervals import Grid, Steps, matches
from nialg.rules.origin import Origin
from nialg.rules.peeling import LEAST_GAIN
from nialg.rules.rules import Rule
from nialg.verify.box.claim import Tools
from nialg.verify.box.rule import Question

_STARTS = 50  # words in a row that may fail to fix the class, before the class is given up
_PASTES = 10  # searches that may refute a wider rule, before it is only shortened
# Amounts of `Search.work`. Counting it, and not seconds, gives the same rules each time.
_SETUP = 15  # what it costs to pose a candidate and attack it
_CANDIDATE_WORK = 300
_RULE_WORK = 4000  # half for taking in words, and the rest for dropping bounds
_CLASS_WORK = 5000  # after which no further rule is begun, unless a number of them was asked for


class _TooHard(Exception):
    """A candidate's search is given up."""


class Shortener:
    """The search for the rules of one class."""

    def __init__(self, network: Network, box: Box, train: Capture, y: Label) -> None:
        self._y = y
        self._origin = Origin.of(train)
        self._question = Question(network, box, self._origin)
        self._tools = lru_cache(1)(partial(Tools, record=False))
        self._grid = Grid.of(self._origin)
        steps = self._grid.of_words(train)
        own = train.class_of("predicted") == y
        self._words = steps[own]
        self._others = np.unique(steps[~own], axis=0)  # words that another class is known to have
        self._work = 0.0

    def rules(self, most: int | None) -> list[Rule]:
        """Return up to `most` rules that hold on the box."""
        words = self._words
        least = LEAST_GAIN * len(words) if most is None else 0
        found: list[Rule] = []
        failures = 0
        end: float = _RULE_WORK
        for start in _typical_first(words):
            if len(found) == most or failures == _STARTS or self._work >= end:
                break
            if most is None and self._work >= _CLASS_WORK:
                break
            if not (words == start).all(axis=1).any() or self._is_refuted(start):
                continue
            if not self._holds(start, may_be_vacuous=True):
                failures += 1
                continue
            failures = 0
            end = self._work + _RULE_WORK
            steps = self._widened(self._pasted(start, words, end - _RULE_WORK / 2), end)
            end = self._work + _RULE_WORK
            matched = matches(words, steps)
            if found and matched.sum() < least:
                break
            found.append(self._rule(steps))
            words = words[~matched]
        return found

    def _rule(self, steps: Steps) -> Rule:
        return Rule(*self._grid.bits(steps), self._y, self._origin)

    def _is_refuted(self, steps: Steps) -> bool:
        return bool(matches(self._others, steps).any())

    def _holds(self, steps: Steps, *, may_be_vacuous: bool = False) -> bool:
        if self._is_refuted(steps):
            return False
        (claim,) = self._question.claims([self._rule(steps)])
        tools = self._tools(claim.problem)
        tools.searches.clear()
        tools.trials.clear()

        def watch(_: float) -> None:
            if tools.searches[0].work > _CANDIDATE_WORK:
                raise _TooHard

        try:
            witness = next(claim.suspects(tools, watch), None)
        except _TooHard:
            return False
        finally:
            self._work += _SETUP + sum(search.work for search in tools.searches)
        if witness is not None:
            word = as_rows([claim.counterexample(witness).witness.word])
            self._others = np.vstack([self._others, self._grid.of_bits(word)])
            return False
        if may_be_vacuous and tools.lacks(claim.premise) is not False:
            return False
        return tools.searches[0].complete

    def _pasted(self, steps: Steps, words: Steps, end: float) -> Steps:
        """Take in the nearest word, again and again, while the rule holds."""
        words, repeats = np.unique(words, axis=0, return_counts=True)
        failures = 0
        while failures < _PASTES and self._work < end:
            limits.checkpoint()
            distances = np.maximum(words - steps, 0).sum(axis=1)
            outside = np.flatnonzero(distances)
            if not len(outside):
                break
            nearest = outside[np.lexsort([-repeats[outside], distances[outside]])[0]]
            hull = np.maximum(steps, words[nearest])
            is_open = not self._is_refuted(hull)
            if is_open and self._holds(hull):
                steps = hull
            else:
                failures += is_open
                words = np.delete(words, nearest, axis=0)
                repeats = np.delete(repeats, nearest)
        return steps

    def _widened(self, steps: Steps, end: float) -> Steps:
        """Drop each bound if the rule holds without it. Then move the others out by turns."""
        last = self._grid.last
        bounds = np.flatnonzero(steps < last).tolist()
        moves = [(side, last[side]) for side in sorted(bounds, key=(last - steps).__getitem__)]
        for side, step in moves:  # which grows
            if self._work >= end:
                break
            wider = steps.copy()
            wider[side] = step
            holds = self._holds(wider)
            steps = wider if holds else steps
            if (holds or step == last[side]) and steps[side] + 1 < last[side]:
                moves.append((side, steps[side] + 1))
        return steps


def _typical_first(words: Steps) -> Steps:
    """List the distinct words, by their distance from the mean word."""
    distinct = np.unique(words, axis=0)
    mean = words.sum(axis=0) / max(len(words), 1)
    return np.asarray(distinct[np.abs(distinct - mean).sum(axis=1).argsort(kind="stable")])
