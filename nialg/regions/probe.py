"""The attack: a seeded sample of the box, and signed gradient steps from its most promising inputs.

The steps are those of projected gradient descent (Madry et al., 2018), with momentum. All is plain
floating point, so what it finds is only a candidate.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.kernels.regions.layout import HUGE
from nialg.regions.conditions import ALWAYS, Case, as_arrays
from nialg.regions.problem import Problem, Signs
from nialg.regions.witness import Point

_BLOCK = 256  # inputs of the sample that are run at once, so that their arrays stay small
_BLOCKS = 4  # the most in a sample
_PRODUCTS = 1 << 25  # that one pass over the sample may take: a millisecond or two
_STARTS = 24
_STEPS = np.geomspace(0.6, 0.005, 16)  # in radii of the box; together they can cross it
_MOMENTUM = 0.5
_LEAKS = np.geomspace(1e-3, 1e-5, len(_STEPS))  # a silent ReLU's slope, so that a step can wake it
_HALVINGS = 60


class _Margins(NamedTuple):
    """How far some points are above 0, as shares of the spread in the sample. A row a point."""

    conditions: Floats
    met: Bits  # whether each condition is met
    neurons: Floats  # only those that some cube names
    firing: Bits


class _Target:
    """What is sought: an input that meets one of the cases, and has the signs of a cube."""

    def __init__(
        self, problem: Problem, cases: Sequence[Case], cubes: Signs, spreads: Floats
    ) -> None:
        cases = [case or (ALWAYS,) for case in cases]
        conditions = tuple(chain(*cases))
        weights, bias = as_arrays(conditions, problem.network.sizes[-1])
        scales = np.abs(weights) @ spreads[problem.hidden :] + 1 / HUGE
        self.weights = weights / scales[:, None]
        self.named = np.flatnonzero(cubes.any(axis=0))
        self.cubes = cubes[:, self.named]
        self.spreads = spreads[self.named]
        self.owners = np.repeat(np.arange(len(cases)), [*map(len, cases)])  # of each condition
        self._problem = problem
        self._rows = weights, bias, scales
        self._strict = np.array([condition.strict for condition in conditions])
        self._firsts = [*accumulate(map(len, cases[:-1]), initial=0)]

    def margins(self, values: Floats) -> _Margins:
        """Read them from the values of all hidden neurons and then the outputs."""
        weights, bias, scales = self._rows
        sums = values[:, self._problem.hidden :] @ weights.T + bias
        z = values[:, self.named]
        met = np.where(self._strict, sums > 0, sums >= 0)
        firing = z > 0 if self._problem.strict else z >= 0
        return _Margins(sums / scales, met, z / self.spreads, firing)

    def hits(self, margins: _Margins) -> Bits:
        """Whether each point seems to be one that is sought."""
        in_case = np.logical_and.reduceat(margins.met, self._firsts, axis=1)
        agreement = np.where(margins.firing, 1.0, -1.0) @ self.cubes.T
        in_cube = agreement == np.abs(self.cubes).sum(axis=1)
        return np.asarray(in_case.any(axis=1) & in_cube.any(axis=1))

    def starts(self, margins: _Margins) -> tuple[NDArray[np.intp], ...]:
        """Choose the points to start from, each with a case and a cube. Near cases take turns."""
        to_case = np.add.reduceat(np.maximum(-margins.conditions, 0), self._firsts, axis=1)
        to_cube = np.maximum(-margins.neurons, 0) @ (self.cubes > 0).T
        to_cube += np.maximum(margins.neurons, 0) @ (self.cubes < 0).T
        distances = to_case + to_cube.min(axis=1, keepdims=True)
        near = np.argsort(distances.min(axis=0), kind="stable")[:_STARTS]
        best = np.argsort(distances[:, near], axis=0, kind="stable")
        points = best.ravel()[:_STARTS]
        return points, np.resize(near, len(points)), to_cube[points].argmin(axis=1)


class Probe:
    """Quick looks for an input. The claims about one problem share the sample."""

    def __init__(self, problem: Problem, seed: int = 0) -> None:
        self._problem = problem
        box = problem.box
        size = sum(weights.size for weights, _ in problem.network.layers)
        blocks = np.clip(_PRODUCTS // (size * _BLOCK), 1, _BLOCKS)
        shape = blocks * _BLOCK, len(box.lower)
        # Half of the coordinates are at a bound, as a piecewise linear map's extremes often are.
        shares = np.clip(np.random.default_rng(seed).uniform(-0.5, 1.5, shape), 0, 1)
        shares[0] = 0.5
        self._points = box.lower * (1 - shares) + box.upper * shares
        self._values = np.empty((len(shares), sum(problem.network.sizes[1:])))
        for start in range(0, len(shares), _BLOCK):
            rows = slice(start, start + _BLOCK)
            np.concatenate(problem.rounded(self._points[rows]), axis=1, out=self._values[rows])
        self._spreads = np.ptp(self._values[:_BLOCK], axis=0) + 1 / HUGE

    def candidates(
        self, cases: Sequence[Case], cubes: Sequence[Signs] | None = None
    ) -> Iterator[Point]:
        """Yield points that seem to meet a case and, if there are cubes, to lie in one."""
        problem = self._problem
        table = np.zeros((1, problem.hidden), np.int8) if cubes is None else np.array(cubes)
        if not len(table) or not cases:
            return
        target = _Target(problem, cases, table, self._spreads)
        count = 1 + _PRODUCTS // (8 * (len(target.owners) + len(table)))  # to bound the memory
        margins = target.margins(self._values[:count])
        for hit in limits.timed(np.flatnonzero(target.hits(margins))[:_STARTS]):
            yield tuple(self._points[hit].tolist())
        starts, aims, nearest = target.starts(margins)
        asked = target.owners == aims[:, None]
        yield from self._ascend(target, self._points[starts], asked, target.cubes[nearest])

    def across(self, first: Point, second: Point) -> tuple[Point, Point]:
        """From points of two classes, bisect towards points of two classes and one word."""
        problem = self._problem
        ends = np.array([first, second], float)
        for _ in range(_HALVINGS):
            middle = (ends[0] + ends[1]) / 2
            bits, winners = problem.observe(problem.rounded(np.vstack([ends, middle])))
            if (bits[0, problem.kept] == bits[1, problem.kept]).all():
                break
            ends[int(winners[2] != winners[0])] = middle
        return tuple(ends[0].tolist()), tuple(ends[1].tolist())

    def _ascend(
        self, target: _Target, points: Floats, asked: Bits, signs: Signs
    ) -> Iterator[Point]:
        """Move each point towards the conditions and signs that it is asked for and still lacks."""
        box = self._problem.box
        direction = np.zeros_like(points)
        moving = np.ones(len(points), bool)
        for step, leak in limits.timed(zip(_STEPS, _LEAKS, strict=True)):
            values = np.hstack(self._problem.rounded(points))
            margins = target.margins(values)
            arrived = moving & target.hits(margins)
            yield from map(tuple, points[arrived].tolist())
            moving &= ~arrived
            if not moving.any():
                return
            pulls = np.zeros_like(values)
            pulls[:, self._problem.hidden :] = (asked & ~margins.met) @ target.weights
            pulls[:, target.named] = (margins.firing != (signs > 0)) * signs / target.spreads
            gradient = self._gradient(values, pulls, leak)
            gradient /= np.abs(gradient).max(axis=1, keepdims=True) + 1 / HUGE
            direction = _MOMENTUM * direction + gradient
            moves = np.sign(direction) * (box.upper - box.lower) * (step / 2)
            points = np.clip(points + moves, box.lower, box.upper)

    def _gradient(self, values: Floats, pulls: Floats, leak: float) -> Floats:
        """Return the gradient at each point of the sum of its values, weighted by their pulls."""
        network = self._problem.network
        pull = pulls[:, self._problem.hidden :]
        for layer, span in reversed(list(enumerate(self._problem.spans))):
            slopes = np.where(values[:, span] > 0, 1, network.activations[layer].slope or leak)
            pull = pull @ network.layers[layer + 1][0] * slopes + pulls[:, span]
        return np.asarray(pull @ network.layers[0][0])
