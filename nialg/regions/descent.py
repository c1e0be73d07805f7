"""Lowering many bounds at once, by gradient steps on their multipliers. Nothing here is trusted.

The free numbers are the slope of the line below each open ReLU (Xu et al., Fast and complete,
2021), a multiplier for each split (Wang et al., Beta-CROWN, 2021), and a weight for each of a
case's conditions. The gradient is a forward pass through the lines. The steps are like Adam's, in
float32. As in `relaxation`, an array has a column for each bound.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.regions.relaxation import Cuts, Layer, Relaxation

Singles: TypeAlias = NDArray[np.float32]

_RATE = 0.3  # the first step of a slope, which lies between 0 and 1
_DECAY = 0.93
_MOMENTUM = 0.5
_PREMISE = 4  # a sign that the branch was given counts as a condition with this weight
_SMALL = np.float32(1e-30)


class Descent(NamedTuple):
    """Where a descent ends."""

    most: Singles  # the lowest bound, as far as float32 can tell
    free: Singles  # the numbers that gave it: one for each neuron, and then one for each condition
    points: Floats  # the mean of the inputs at which the bounds were attained
    gains: Singles  # what each neuron's chord adds to the bound, which a split would save


class Descender:
    """A relaxation in float32, with a last layer whose values the conditions speak of."""

    @np.errstate(all="ignore")
    def __init__(self, relaxation: Relaxation, last: Layer) -> None:
        lower, upper = relaxation.problem.outer
        self.centre = (lower + upper) / 2
        self.radius = (upper - lower) / 2
        first, *later = *relaxation.layers, last
        # Inputs are measured from the centre, in radii.
        bias = first.bias + first.weights @ self.centre
        first = first._replace(weights=first.weights * self.radius, bias=bias)
        *self.hidden, self.last = (
            layer._replace(weights=_single(layer.weights), bias=_single(layer.bias))
            for layer in (first, *later)
        )
        low, high, self.signs = map(_single, relaxation.state())
        self.widths = high - low + _SMALL
        self.heights = _single(relaxation.heights())
        above, below, _ = relaxation.usual_lines()
        self.chords = _single(above)
        self._slopes = _single(below * (self.signs == 0))

    def start(self, conditions: int) -> Singles:
        """Return the free numbers from which to start one bound."""
        return np.append(self._slopes, np.full(conditions, 1 / conditions, np.float32))

    @np.errstate(all="ignore")
    def values(self, points: Floats) -> Singles:
        """Return the last layer's values at some inputs, which are columns."""
        signal = _single((points - self.centre[:, None]) / (self.radius[:, None] + _SMALL))
        for weights, bias, _, slope, _ in (*self.hidden, self.last):
            z = weights @ signal + bias[:, None]
            signal = np.where(z > 0, z, slope * z)
        return signal

    @np.errstate(all="ignore")
    def run(self, table: Floats, cuts: Cuts, free: Singles, steps: int) -> Descent:
        """Lower each bound on a weighted sum of conditions, which are rows over (1, last layer).

        The axes of the table are the condition, the place in its row, and the bound.
        """
        bounds = _Bounds(self, _single(table), _single(cuts))
        lowest = np.full(free.shape[1], np.inf, np.float32)
        best = free.copy()
        free = free.copy()
        mean = np.zeros_like(free)
        square = np.zeros_like(free)
        corners = np.zeros((len(self.centre), len(lowest)), np.float32)
        rising = np.zeros(cuts.shape, np.float32)
        for step in limits.timed(range(1, steps + 1)):
            bounds.backward(free)
            better = bounds.most < lowest
            np.copyto(best, free, where=better)
            np.copyto(lowest, bounds.most, where=better)
            corners += step * bounds.corners  # later steps count for more
            rising += step * bounds.rising
            if step == steps or (lowest < 0).all():
                break
            if step == 1:
                scales = bounds.scales(free)
            gradient = bounds.gradient()
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += gradient * gradient
            free -= _RATE * _DECAY**step * step**0.5 * scales * mean / np.sqrt(square + _SMALL)
            bounds.project(free)
        whole = step * (step + 1) / 2
        points = self.centre[:, None] + self.radius[:, None] * (corners / whole)
        return Descent(lowest, best, points, np.nan_to_num(rising * bounds.heights / whole))


class _Bounds:
    """Some bounds as functions of their free numbers. `backward` evaluates them."""

    def __init__(self, net: Descender, table: Singles, cuts: Singles) -> None:
        self._net = net
        self._table = table
        self._count = len(cuts)
        self._open = _single((net.signs == 0) & (cuts == 0))
        self._firing = _single((net.signs > 0) | (cuts > 0))
        self._above = net.chords * self._open + self._firing
        self._caps = 1 / (self._open + _SMALL)  # a slope is at most 1
        self._bent = np.empty_like(cuts)  # the coefficient of each ReLU
        self.heights = net.heights * self._open

        # The signs that the branch was given may be what makes it empty. So their multipliers and
        # the conditions' have a fixed sum, which keeps the descent from giving up on them.
        self._given = np.flatnonzero(np.abs(net.signs) > 1)
        self._cuts = cuts.copy()
        self._cuts[self._given] = np.sign(net.signs[self._given])
        row = table.mean(axis=0)
        spread = net.widths[net.hidden[-1].rows, 0] @ np.abs(net.last.weights.T @ row[1:])
        spread += np.abs(row[0] + net.last.bias @ row[1:]) + _SMALL
        self._worth = _PREMISE * net.widths[self._given] / spread

    def backward(self, free: Singles) -> None:
        """Find the bounds `most`, and the `corners` of the box that attain them."""
        net = self._net
        self._below = free[: self._count] * self._open + self._firing
        self._between = self._above - self._below
        shifts = free[: self._count] * self._cuts
        row = np.einsum("cb,cjb->jb", free[self._count :], self._table)
        most = row[0] + net.last.bias @ row[1:]
        c = net.last.weights.T @ row[1:]
        for weights, bias, _, slope, rows in reversed(net.hidden):
            bent = (1 - slope) * c if slope else c
            self._bent[rows] = bent
            m = np.maximum(bent, 0) * self._between[rows]
            m += bent * self._below[rows]
            m += shifts[rows] + slope * c if slope else shifts[rows]
            most += bias @ m
            c = weights.T @ m
        self.rising = np.maximum(self._bent, 0)  # the coefficient of each chord
        self.corners = np.copysign(np.float32(1), c)
        most += np.einsum("ib,ib->b", c, self.corners)
        self.most = most + np.einsum("jb,jb->b", self.rising, self.heights)

    def gradient(self) -> Singles:
        """Run the corners forward through the lines that the bounds used."""
        net = self._net
        on_chord = _single(self._bent > 0)
        slopes = self._below + on_chord * self._between
        offsets = on_chord * self.heights
        z = np.empty_like(slopes)
        signal = self.corners
        for weights, bias, _, slope, rows in net.hidden:
            z[rows] = weights @ signal + bias[:, None]
            signal = slopes[rows] * z[rows] + offsets[rows]
            if slope:
                signal = slope * z[rows] + (1 - slope) * signal
        last = net.last.weights @ signal + net.last.bias[:, None]
        values = self._table[:, 0] + np.einsum("cjb,jb->cb", self._table[:, 1:], last)
        z *= (self._bent - self.rising) * self._open + self._cuts
        z[self._given] -= self.most * self._worth
        values -= self.most if len(self._given) else values.mean(axis=0)
        return np.vstack([z, values])

    def scales(self, free: Singles) -> Singles:
        """Return the size of a step for each number. That of a split's multiplier has units."""
        sizes = np.abs(self.most) / self._net.widths + free[: self._count] / 2
        for layer in self._net.hidden:
            bent = np.abs(self._bent[layer.rows])
            sizes[layer.rows] += bent.sum(axis=0) / max(len(bent), 1)
        sizes[self._given] = 0.5 / self._worth
        scales = np.ones_like(free)
        scales[: self._count] = np.where(self._cuts == 0, 1, sizes)
        return scales

    def project(self, free: Singles) -> None:
        """Move the numbers back into their ranges."""
        neurons = free[: self._count]
        weights = free[self._count :]
        np.maximum(free, 0, out=free)
        np.minimum(neurons, self._caps, out=neurons)
        weights += _SMALL
        total = weights.sum(axis=0) + (neurons[self._given] * self._worth).sum(axis=0)
        weights /= total
        if len(self._given):
            neurons /= np.where(self._cuts == 0, 1, total)


def _single(array: NDArray[Any]) -> Singles:
    return np.ascontiguousarray(array, np.float32)
