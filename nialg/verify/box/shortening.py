"""Finding rules that hold on a box: start from a word that fixes the class, and shorten it.

Each candidate goes to `verify.rule`. The words of its counterexamples are kept, so that a later
candidate which matches one of them needs no search.
"""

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
from nialg.verify.box import rule as checks

_STARTS = 50  # words in a row that may fail to fix the class, before the class is given up
_PASTES = 30  # words that may fail to join a rule, before it is only shortened


class Shortener:
    """The search for the rules of one class."""

    def __init__(self, network: Network, box: Box, train: Capture, y: Label) -> None:
        self._network = network
        self._box = box
        self._y = y
        self._origin = Origin.of(train)
        self._grid = Grid.of(self._origin)
        steps = self._grid.of_words(train)
        own = train.class_of("predicted") == y
        self._words = steps[own]
        self._others = np.unique(steps[~own], axis=0)  # words that another class is known to have

    def rules(self, most: int | None) -> list[Rule]:
        """Return up to `most` rules that hold on the box."""
        words = self._words
        least = LEAST_GAIN * len(words) if most is None else 0
        found: list[Rule] = []
        failures = 0
        for start in _typical_first(words):
            if len(found) == most or failures == _STARTS:
                break
            if not (words == start).all(axis=1).any() or matches(self._others, start).any():
                continue
            if not self._holds(start):
                failures += 1
                continue
            failures = 0
            steps = self._widened(self._pasted(start, words))
            matched = matches(words, steps)
            if found and matched.sum() < least:
                break
            found.append(self._rule(steps, proved=True))
            words = words[~matched]
        return found

    def _rule(self, steps: Steps, *, proved: bool) -> Rule:
        box = self._box if proved else None
        return Rule(*self._grid.bits(steps), self._y, self._origin, proved=proved, box=box)

    def _holds(self, steps: Steps) -> bool:
        if matches(self._others, steps).any():
            return False
        report = checks.rule(self._network, self._box, self._rule(steps, proved=False))
        limits.checkpoint()  # a report that ran out of time is no verdict on the rule
        for found in report.counterexamples:
            word = self._grid.of_bits(as_rows([found.witness.word]))
            self._others = np.vstack([self._others, word])
        return report.holds

    def _pasted(self, steps: Steps, words: Steps) -> Steps:
        """Take in the nearest word, again and again, while the rule holds."""
        words, repeats = np.unique(words, axis=0, return_counts=True)
        failures = 0
        while failures < _PASTES:
            distances = np.maximum(words - steps, 0).sum(axis=1)
            outside = np.flatnonzero(distances)
            if not len(outside):
                break
            nearest = outside[np.lexsort([-repeats[outside], distances[outside]])[0]]
            hull = np.maximum(steps, words[nearest])
            if self._holds(hull):
                steps = hull
            else:
                failures += 1
                words = np.delete(words, nearest, axis=0)
                repeats = np.delete(repeats, nearest)
        return steps

    def _widened(self, steps: Steps) -> Steps:
        """Drop each bound if the rule holds without it. Then move the others out by turns."""
        last = self._grid.last
        bounds = np.flatnonzero(steps < last).tolist()
        moves = [(side, last[side]) for side in sorted(bounds, key=(last - steps).__getitem__)]
        for side, step in moves:  # which grows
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
