"""Polyhedra in a box, and what the solver's proposals prove about them in floating point.

Where all z_i >= 0, any multipliers y >= 0 give f <= f + y.z, and the right side is bounded on
the box alone. So a poor y gives a poor bound, but never a wrong one (Neumaier and Shcherbina,
Safe bounds in linear and mixed-integer linear programming, 2004).
"""

from dataclasses import dataclass

import numpy as np

from nialg.networks.arrays import Floats
from nialg.regions.forms import HUGE, Domain, Forms
from nialg.regions.highs import Program


@dataclass(frozen=True, slots=True, eq=False)
class Cut:
    """The condition weights.z + bias >= 0, or > 0 if `strict`, on the values z of a layer."""

    layer: int
    weights: Floats
    bias: float
    strict: bool


@dataclass(frozen=True, slots=True)
class Polyhedron:
    """The points of a box that meet the cuts. Form i is the left side of cut i."""

    forms: Forms
    cuts: tuple[Cut, ...] = ()

    def cut(self, values: Forms, cuts: list[Cut]) -> "Polyhedron":
        """The part that also meets some cuts on the layer with these values."""
        added = values.map(np.array([c.weights for c in cuts]), np.array([c.bias for c in cuts]))
        return Polyhedron(self.forms.joined(added), (*self.cuts, *cuts))

    def inside(self, guess: Floats, least: float) -> Floats | None:
        """A point near the guess and surely inside, if the guess has a margin above `least`."""
        rows, domain = self.forms.rows, self.forms.domain
        margin = (rows @ guess / _norms(rows, domain)).min(initial=1.0)
        if not margin > least:
            return None
        # A coarse binary grid costs at most half the margin. It gives short numbers, on which
        # the float forward pass of a network with small whole weights is exact.
        step = np.ldexp(0.5, np.frexp(margin * domain.radius + 1 / HUGE)[1])
        point = np.minimum(np.maximum(np.rint(guess / step) * step, domain.lower), domain.upper)
        return point + 0.0 if self.forms.positive_at(point) else None


class Solver:
    """One warm-started LP for all the polyhedra of a search, which share their first cuts.

    Its variables are the free coordinates, scaled to [-1, 1], and a margin that every cut keeps.
    """

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        size = len(domain.free) + 1
        self._program = Program(np.full(size, -1.0), np.ones(size))
        # The solver has a variable for each of these coordinates; the margin takes the constant's.
        self._columns = np.append(0, domain.free)
        self._radius = domain.radius[self._columns]
        self._cuts: tuple[Cut, ...] = ()
        self._norms = np.empty(0)

    def centre(self, region: Polyhedron) -> tuple[Floats | None, bool]:
        """A point surely inside, if one is found, and whether the region is surely empty."""
        cost = np.zeros(len(self._columns))
        cost[0] = -1.0
        point, margin, multipliers = self._solve(region, cost, (-2.0, 1.0))
        if margin > 0:
            return region.inside(point, 0.0), False
        return None, region.forms.negative(multipliers)

    def negative(self, region: Polyhedron, function: Forms) -> tuple[bool, Floats]:
        """Whether one function is surely below 0 on the region, and about where it is largest."""
        row = function.rows[0]
        slopes = row[self._columns] * self._radius
        norm = np.abs(slopes).sum() + 1 / HUGE
        point, _, multipliers = self._solve(region, slopes / -norm, (0.0, 0.0))
        if row @ point > 0:
            return False, point
        weights = np.concatenate([multipliers * norm, [1.0]])
        return region.forms.joined(function).negative(weights), point

    def _load(self, region: Polyhedron) -> None:
        shared = sum(ours is theirs for ours, theirs in zip(self._cuts, region.cuts, strict=False))
        rows = region.forms.rows[shared:]
        norms = _norms(rows, self._domain)
        matrix = rows[:, self._columns] * self._radius / norms[:, None]
        matrix[:, 0] = -1.0
        self._program.keep(shared)
        self._program.push(matrix, rows @ self._domain.centre / -norms, np.full(len(rows), np.inf))
        self._cuts, self._norms = region.cuts, np.concatenate([self._norms[:shared], norms])

    def _solve(
        self, region: Polyhedron, cost: Floats, margin: tuple[float, float]
    ) -> tuple[Floats, float, Floats]:
        if region.cuts is not self._cuts:
            self._load(region)
        self._program.bound(0, *margin)
        values, multipliers = self._program.minimise(cost)
        point = self._domain.centre.copy()
        point[self._columns] += values * self._radius
        return point, values[0], np.maximum(multipliers, 0) / self._norms


def _norms(rows: Floats, domain: Domain) -> Floats:
    """About the largest magnitude of each row on the box."""
    norms: Floats = np.abs(rows) @ domain.radius + np.abs(rows @ domain.centre) + 1 / HUGE
    return norms
