"""Quick looks for an input, in plain floating point. What they find is only a candidate."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.kernels.regions.layout import HUGE
from nialg.regions.conditions import Case, as_arrays, winning
from nialg.regions.problem import Problem, Signs
from nialg.regions.witness import Point

# Given some signs: None if no wanted input has them, and otherwise signs that all those share.
Goal: TypeAlias = Callable[[Signs], Signs | None]

_SAMPLES = 256
_STARTS = 8
_STEPS = np.geomspace(1, 0.005, 40)  # in radii of the box
_LEAK = 0.05  # the slope given to a silent ReLU, so that an ascent can wake it
_HALVINGS = 60


def near_faces(problem: Problem, cases: Sequence[Case]) -> Iterator[Point]:
    """Yield sampled points that seem to meet a case. Half of their coordinates are at a bound.

    The outputs are piecewise linear, so their extremes often lie on the faces of the box.
    """
    box, network, random = problem.box, problem.network, np.random.default_rng(0)
    weights, bias = as_arrays(tuple(chain(*cases)), network.sizes[-1])
    firsts = np.cumsum([0, *map(len, cases[:-1])])
    size = weights.size + sum(matrix.size for matrix, _ in network.layers)
    for _ in limits.timed(range(np.clip((1 << 19) // size, 1, 32))):
        shares = np.clip(random.uniform(-0.5, 1.5, (_SAMPLES, len(box.lower))), 0, 1)
        points = box.lower * (1 - shares) + box.upper * shares
        margins = problem.rounded(points)[-1] @ weights.T + bias
        best = np.minimum.reduceat(margins, firsts, axis=1).max(axis=1)
        if best.max() > 0:
            yield tuple(points[best.argmax()].tolist())


class Probe:
    """A seeded sample of the box, from its centre to its corners, and ascents from there."""

    def __init__(self, problem: Problem) -> None:
        self._problem, box = problem, problem.box
        self._random = np.random.default_rng(0)
        centre = (box.lower + box.upper) / 2
        inside = box.sample(_SAMPLES, seed=0)
        corners = np.where(inside[1::2] < centre, box.lower, box.upper)
        inside[0], inside[1::2] = centre, corners
        self._points = inside
        self._signs, self._winners = self._observe(inside)
        self._spreads = [np.ptp(z, axis=0) + 1 / HUGE for z in problem.rounded(inside)]

    def candidates(
        self, goal: Goal, needed: NDArray[np.intp], winner: int | None
    ) -> Iterator[Point]:
        """Points that seem to meet a goal on the needed neurons, in the class at `winner`."""
        eligible = (
            np.arange(_SAMPLES) if winner is None else np.flatnonzero(self._winners == winner)
        )
        distinct = {self._signs[k, needed].tobytes(): k for k in eligible[::-1]}
        for k in limits.timed(sorted(distinct.values())):
            if goal(self._signs[k]) is not None:
                yield tuple(self._points[k].tolist())
        starts = np.append(eligible, np.arange(_STARTS))[:_STARTS]
        targets = np.array([self._target(goal, needed, self._signs[k]) for k in starts])
        yield from self._ascend(self._points[starts], targets, winner)

    def across(self, first: Point, second: Point) -> tuple[Point, Point]:
        """From points of two classes, bisect towards points of two classes and one word."""
        ends, kept = np.array([first, second], float), self._problem.kept
        for _ in range(_HALVINGS):
            middle = (ends[0] + ends[1]) / 2
            signs, winners = self._observe(np.vstack([ends, middle]))
            if (signs[0, kept] == signs[1, kept]).all():
                break
            ends[int(winners[2] != winners[0])] = middle
        return tuple(ends[0].tolist()), tuple(ends[1].tolist())

    def _observe(self, points: Floats) -> tuple[Signs, NDArray[np.intp]]:
        bits, winners = self._problem.observe(self._problem.rounded(points))
        return np.where(bits, 1, -1).astype(np.int8), winners

    def _target(self, goal: Goal, needed: NDArray[np.intp], near: Signs) -> Signs:
        """Signs for the needed neurons that meet the goal, and mostly agree with `near`."""
        target = np.zeros_like(near)
        for neuron in limits.timed(self._random.permutation(needed)):
            target[neuron] = near[neuron]
            if goal(target) is None:
                target[neuron] *= -1
        return target

    def _ascend(self, points: Floats, targets: Signs, winner: int | None) -> Iterator[Point]:
        """Signed gradient steps on the conditions that each point still breaks."""
        problem, network, box = self._problem, self._problem.network, self._problem.box
        weights, bias = as_arrays(winning(network, winner), network.sizes[-1])
        for step in limits.timed(_STEPS):
            *hidden, outputs = problem.rounded(points)
            broken = outputs @ weights.T + bias <= 0
            pull = broken @ weights / self._spreads[-1].max()
            done = ~broken.any(axis=1)
            for layer, z in reversed(list(enumerate(hidden))):
                slopes = np.where(z > 0, 1, network.activations[layer].slope or _LEAK)
                wanted = targets[:, problem.spans[layer]]
                broken = (wanted != 0) & (wanted * z <= 0)
                pull = pull @ network.layers[layer + 1][0] * slopes
                pull += broken * wanted / self._spreads[layer]
                done &= ~broken.any(axis=1)
            yield from map(tuple, points[done].tolist())
            moves = np.sign(pull @ network.layers[0][0]) * (box.upper - box.lower) * step / 2
            points, targets = np.clip(points + moves, box.lower, box.upper)[~done], targets[~done]
            if not len(points):
                return
