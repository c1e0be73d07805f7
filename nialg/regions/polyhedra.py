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


class Solver:
    """One warm-started LP for all the polyhedra of a search, which share their first cuts.

    Its variables are the free coordinates, scaled to [-1, 1], and a margin that every cut keeps.
    """

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._margin = len(domain.free)
        self._program = Program(np.full(self._margin + 1, -1.0), np.ones(self._margin + 1))
        self._cuts: tuple[Cut, ...] = ()
        self._norms = np.empty(0)

    def centre(self, region: Polyhedron) -> tuple[Floats | None, bool]:
        """A point surely inside, if one is found, and whether the region is surely empty."""
        self._load(region)
        self._program.bound(self._margin, -2.0, 1.0)
        cost = np.zeros(self._margin + 1)
        cost[-1] = -1.0
        point, margin, multipliers = self._solve(cost)
        if margin <= 0:
            return None, bool(region.forms.map(multipliers[None]).bounds()[1][0] < 0)
        # A coarse binary grid costs at most half the margin. It gives short numbers, on which
        # the float forward pass of a network with small whole weights is exact.
        domain = self._domain
        step = np.ldexp(0.5, np.frexp(np.maximum(margin * domain.radius, 1 / HUGE))[1])
        point = np.clip(np.round(point / step) * step + 0.0, domain.lower, domain.upper)
        return (point if region.forms.positive_at(point) else None), False

    def negative(self, region: Polyhedron, function: Forms) -> tuple[bool, Floats]:
        """Whether one function is surely below 0 on the region, and about where it is largest."""
        self._load(region)
        self._program.bound(self._margin, 0.0, 0.0)
        slopes, _, norms = self._scaled(function.rows)
        point, _, multipliers = self._solve(np.append(-slopes[0], 0.0))
        if function.rows[0] @ point > 0:
            return False, point
        weights = np.append(multipliers * norms[0], 1.0)
        return bool(region.forms.joined(function).map(weights[None]).bounds()[1][0] < 0), point

    def _scaled(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """In the solver's variables, with values in [-1, 1]: slopes, constants and divisors."""
        domain = self._domain
        slopes, constants = (rows * domain.radius)[:, domain.free], rows @ domain.centre
        norms = np.abs(slopes).sum(axis=1) + np.abs(constants) + 1 / HUGE
        return slopes / norms[:, None], constants / norms, norms

    def _load(self, region: Polyhedron) -> None:
        if region.cuts is self._cuts:
            return
        shared = sum(ours is theirs for ours, theirs in zip(self._cuts, region.cuts, strict=False))
        slopes, constants, norms = self._scaled(region.forms.rows[shared:])
        self._program.keep(shared)
        ones = np.ones(len(norms))
        self._program.push(np.column_stack([slopes, -ones]), -constants, np.inf * ones)
        self._cuts, self._norms = region.cuts, np.append(self._norms[:shared], norms)

    def _solve(self, cost: Floats) -> tuple[Floats, float, Floats]:
        domain = self._domain
        values, multipliers = self._program.minimise(cost)
        point = domain.centre.copy()
        point[domain.free] += values[:-1] * domain.radius[domain.free]
        return point, values[-1], np.maximum(multipliers, 0) / self._norms
