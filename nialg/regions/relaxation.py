"""Bounds by matrix products, many at once, that allow for every rounding. Verdicts rest on these.

Let a = act(z) be a layer's activations. For any numbers c and m, c.a = m.z + (c.act(z) - m.z), and
the last term is largest at a bound of z or at 0. Going back through the layers in this way leaves
an affine function of the input. So poor multipliers m give a poor bound, but never a wrong one
(Dvijotham et al., 2018). Rounding is paid for as in `nialg.kernels.regions.bounds`.

Each array here has a column for each bound, and a row for each neuron that is kept.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.layout import HIGH, LOW, SIGN, TINY
from nialg.regions.problem import Problem

# For each neuron and bound: 1 or -1 if the neuron is taken to be at least or at most 0, or else 0.
Cuts: TypeAlias = NDArray[np.int8]

_BLOCK = 128  # neurons that are bounded at once, so that the arrays stay small


class Layer(NamedTuple):
    """Some units of a layer, as a map of the activations that are kept in the layer before."""

    weights: NDArray[Any]  # float64, but `descent` keeps a copy in float32
    bias: NDArray[Any]
    reach: Floats  # for each unit, a bound on the sum of the magnitudes of its terms
    slope: float = 1.0  # of its activation below 0
    rows: slice = slice(0)  # where it lies among the neurons that are kept


class Lines(NamedTuple):
    """What decides the multipliers. A ReLU is held between two lines, whose slopes these are."""

    above: Floats
    below: Floats
    shifts: Floats  # added to m: the multipliers of splits


class Ceiling(NamedTuple):
    """Upper bounds, and the multipliers that a certificate needs to repeat them."""

    most: Floats
    followed: Bits  # whether a ReLU was replaced by the line below it
    multipliers: Floats  # the ReLU's share of m


class Relaxation:
    """The first layers of a network on a branch, without the neurons that pass nothing on.

    The branch must have the whole box. `extend` takes in one more layer, with its present bounds.
    """

    def __init__(self, problem: Problem, branch: Floats, first: int, gamma: float) -> None:
        self.problem = problem
        self.layers: list[Layer] = []
        self.places = np.zeros(0, np.intp)  # of the neurons that are kept, in the branch
        self.branch = branch
        self._first = first  # the place of the first hidden neuron
        self._gamma = gamma
        self._kept = np.arange(problem.network.sizes[0])  # the units of the last layer
        self._most = np.abs(problem.outer).max(axis=0) + TINY  # of their activations

    def following(self, units: NDArray[np.intp] | slice = slice(None)) -> Layer:
        """Return some units of the next layer."""
        weights, bias = self.problem.network.layers[len(self.layers)]
        weights = weights[units][:, self._kept]
        reach = np.abs(weights) @ self._most + np.abs(bias[units]) + TINY
        return Layer(weights, bias[units], reach)

    def next_places(self) -> NDArray[np.intp]:
        """Return the places in the branch of the next hidden layer's neurons."""
        span = self.problem.spans[len(self.layers)]
        return self._first + np.arange(span.start, span.stop)

    def extend(self) -> None:
        """Take in the next hidden layer."""
        slope = self.problem.network.activations[len(self.layers)].slope
        places = self.next_places()
        units = np.flatnonzero((self.branch[SIGN, places] != -1) | (slope != 0))
        rows = slice(len(self.places), len(self.places) + len(units))
        self.layers.append(self.following(units)._replace(slope=slope, rows=rows))
        self.places = np.append(self.places, places[units])
        self._kept = units
        self._most = np.abs(self.branch[:SIGN, places[units]]).max(axis=0) * max(abs(slope), 1)
        self._most += TINY

    def state(self) -> tuple[Floats, Floats, Floats]:
        """Return the lower bounds, the upper bounds and the signs, each as one column."""
        low, high, signs = self.branch[:, self.places, None]
        return low, high, signs

    def heights(self) -> Floats:
        """Return the height at 0 of each open neuron's chord, as one column."""
        low, high, signs = self.state()
        return np.where(signs == 0, -low * high / (high - low + TINY), 0)

    @np.errstate(all="ignore")
    def usual_lines(self) -> Lines:
        """Return the chords, and lines that follow the longer side of each ReLU, as in DeepPoly."""
        low, high, signs = self.state()
        width = high - low + TINY
        ramp = np.clip(0.5 + 2 * (high + low) / width, 0, 1)
        above = np.where(signs == 0, high / width, signs > 0)
        return Lines(above, np.where(signs == 0, ramp, signs > 0), 0 * low)

    @np.errstate(all="ignore")  # an overflow leaves infinity or NaN, and neither proves anything
    def ceiling(self, last: Layer, m: Floats, lines: Lines, cuts: Cuts | int = 0) -> Ceiling:
        """Bound m.z from above for the values z of a `following` layer, where the cuts hold."""
        limits.checkpoint()
        low, high, _ = self.state()
        low = np.where(cuts > 0, np.maximum(low, 0), low)
        high = np.where(cuts < 0, np.minimum(high, 0), high)
        at_zero = np.where((low > 0) | (high < 0), -np.inf, 0)  # unless 0 is out of range
        followed = np.zeros((len(low), m.shape[1]), bool)
        multipliers = np.zeros(followed.shape)
        total = last.bias @ m
        size = last.reach @ np.abs(m)  # the sum of the magnitudes of all that is rounded
        c = last.weights.T @ m
        for weights, bias, reach, slope, rows in reversed(self.layers):
            bent = (1 - slope) * c
            followed[rows] = bent < 0
            multipliers[rows] = bent * np.where(bent < 0, lines.below[rows], lines.above[rows])
            m = slope * c + multipliers[rows] + lines.shifts[rows]
            ends = (c * np.where(z > 0, z, slope * z) - m * z for z in (low[rows], high[rows]))
            total += np.maximum(np.maximum(*ends), at_zero[rows]).sum(axis=0) + bias @ m
            size += reach @ np.abs(m) + (np.abs(m) * np.maximum(-low[rows], high[rows])).sum(axis=0)
            c = weights.T @ m
        lower, upper = self.problem.outer
        total += upper @ np.maximum(c, 0) + lower @ np.minimum(c, 0)
        most = total + self._gamma * size + TINY
        return Ceiling(np.where(np.isfinite(most), most, np.inf), followed, multipliers)

    def confirm(
        self, last: Layer, m: Floats, free: NDArray[Any], cuts: Cuts
    ) -> tuple[Floats, Callable[[int], Floats]]:
        """Do the same with a free number for each neuron: a slope if it is open, or else a shift.

        Return the bounds, and a function that gives the steps by which a certificate repeats one.
        """
        own = self.state()[SIGN]
        signs = np.sign(own) + cuts
        above = np.where(signs == 0, self.usual_lines().above, signs > 0)
        below = np.where(signs == 0, free, above)
        shifts = free * signs * (np.abs(own) != at.IMPLIED)
        most, followed, multipliers = self.ceiling(last, m, Lines(above, below, shifts), cuts)

        def steps(column: int) -> Floats:
            relu = followed[:, column] & (signs[:, column] == 0)  # the checker finds the chords
            kinds = np.where(relu, at.RELU, at.NEURON)
            numbers = np.where(relu, multipliers[:, column], shifts[:, column])
            table = np.column_stack([kinds, self.places, numbers])
            return table.compress(relu | (numbers != 0), axis=0)

        return most, steps

    def open_units(self, block: int = _BLOCK) -> list[NDArray[np.intp]]:
        """Return the next layer's open units, in blocks."""
        units = np.flatnonzero(self.branch[SIGN, self.next_places()] == 0)
        return [units[start : start + block] for start in range(0, len(units), block)]

    def tighten(self) -> None:
        """Narrow the next layer's open neurons just as a certificate's step "bound" does."""
        signs = self.state()[SIGN]
        flat = (signs > 0).astype(float)
        ways = (
            [self.usual_lines()]
            if signs.all()
            else [self.usual_lines(), Lines(flat, flat, 0 * flat)]
        )
        for units in self.open_units():
            layer = self.following(units)
            both = np.hstack([np.eye(len(units)), -np.eye(len(units))])
            most = np.min([self.ceiling(layer, both, lines).most for lines in ways], axis=0)
            places = self.next_places()[units]
            high = np.minimum(self.branch[HIGH, places], most[: len(units)])
            low = np.maximum(self.branch[LOW, places], -most[len(units) :])
            self.branch[:, places] = low, high, np.where(low > 0, 1, -1 * (high < 0))
