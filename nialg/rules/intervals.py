"""Words and rules as intervals between thresholds.

Each of n neurons has two sides: side j is the lower end of neuron j, and side n + j its upper end.
An end lies some *steps* out. At step 0 it is the tightest that a threshold allows, and at its last
step it is no bound at all. A word is a row of steps, and so is a rule. The word matches the rule if
none of its steps is larger. An on/off neuron is the case of one threshold, at 0.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.networks.capture import Capture
from nialg.rules.origin import Origin

Steps: TypeAlias = NDArray[np.int16]
Sides: TypeAlias = NDArray[np.intp]

_ROWS = 4096  # words unpacked at once


class Grid:
    """The thresholds of some neurons.

    Attributes:
        neurons: The number of neurons.
        last: The last step of each side.
        reach: Sides x steps: the upper end, or minus the lower end. It grows to infinity.
    """

    def __init__(self, thresholds: Sequence[Sequence[float]]) -> None:
        counts = np.array([*map(len, thresholds)], np.int16)
        self.neurons = len(counts)
        self.last: Steps = np.tile(counts, 2)
        self._ends = np.cumsum(counts)  # the number of each neuron's last bit
        self.reach: Floats = np.full((2 * self.neurons, counts.max() + 1), np.inf)
        for j, row in enumerate(thresholds):
            self.reach[j, : len(row)] = [-threshold for threshold in reversed(row)]
            self.reach[self.neurons + j, : len(row)] = row

    @staticmethod
    def of(origin: Origin) -> "Grid":
        """Return the grid of some words, be they graded or on/off."""
        return Grid(origin.thresholds or [[0.0]] * origin.neurons)

    def of_words(self, seen: Capture) -> Steps:
        """Return the steps of each input's word."""
        starts = limits.timed(range(0, len(seen), _ROWS))
        return np.vstack([self.of_bits(seen[start : start + _ROWS].words) for start in starts])

    def of_bits(self, bits: Bits) -> Steps:
        """Return the steps of each row of bits."""
        counts = self.last[: self.neurons]
        graded = np.flatnonzero(counts)
        levels = np.zeros((len(bits), self.neurons), np.int16)
        levels[:, graded] = np.add.reduceat(bits, (self._ends - counts)[graded], 1, np.int16)
        return np.hstack([counts - levels, levels])

    def of_rule(self, on: Iterable[int], off: Iterable[int]) -> Steps:
        """Return the steps of the rule with the bits `on` and `off`, which count from 1."""
        steps = self.last.copy()
        for upper, numbers in enumerate((on, off)):
            bits = np.array([*numbers], np.intp)
            neurons = np.searchsorted(self._ends, bits)
            above = self._ends[neurons] - bits  # the neuron's thresholds that are higher
            reached = self.last[neurons] - 1 - above if upper else above
            np.minimum.at(steps, upper * self.neurons + neurons, reached)
        return steps

    def bits(self, steps: Steps) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return a rule's bits `on` and `off`: one for each end that is a bound."""
        lower, upper = np.split(steps, 2)
        counts = self.last[: self.neurons]
        on = (self._ends - lower)[lower < counts]
        off = (self._ends - counts + upper + 1)[upper < counts]
        return tuple(on.tolist()), tuple(off.tolist())

    def bounds(self, steps: Steps) -> tuple[list[float | None], list[float | None]]:
        """Return the lower and the upper end of each neuron. None is no bound."""
        lower, upper = np.split(self.reach[np.arange(len(steps)), steps], 2)
        return _finite(0.0 - lower), _finite(upper)


def matches(words: Steps, rule: Steps | Floats) -> Bits:
    """Say for each word whether it lies in a rule's box."""
    return np.asarray((words <= rule).all(axis=1))


def _finite(ends: Floats) -> list[float | None]:
    return [None if abs(end) == np.inf else end for end in ends.tolist()]
