"""Polyhedra too thin for floating point: the solver proposes a basis, and flint solves it.

A polyhedron here is a list of integer rows z_i = row.(1, x) >= 0, some of them strict. It is empty
if for some y >= 0 the maximum of y.z on the box is negative, or is 0 with weight on a strict row.
If that maximum is 0 otherwise, the rows with weight are 0 all over it, and we stop asking them
for a margin. A basis that settles nothing is refined as in Gleixner, Steffy and Wolter,
Iterative refinement for linear programming (2016).
"""

import random
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.extras import require
from nialg.regions.witness import Point

Rationals: TypeAlias = NDArray[Any]  # of flint's fmpz or fmpq

MAX_BASIS = 100  # larger exact solves can take seconds, and flint cannot be interrupted
_REFINEMENTS = 8
_FAR = 10**6  # where the bounds and costs of a magnified LP are cut off
_SNAPS = 96  # tries at a point of floats
_HIGHS_OPTIONS = {
    "output_flag": False,
    "solver": "simplex",
    "presolve": "off",  # it would discard the basis between slices
    "simplex_scale_strategy": 0,  # our rows and columns come scaled
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    # A long solve runs in slices, so that the time limit and Ctrl-C are noticed.
    "simplex_iteration_limit": 200,
}
_SLICES = 200


def rationals(values: Any) -> Rationals:
    """The exact values of a vector of floats or fractions."""
    return np.array([fmpq(*value.as_integer_ratio()) for value in values], object)


def as_point(values: Rationals) -> Point:
    """Floats where they are exact, and fractions elsewhere."""
    fractions = (Fraction(int(value.p), int(value.q)) for value in values)
    return tuple(float(value) if float(value) == value else value for value in fractions)


def dot(matrix: Rationals, vector: Rationals) -> Rationals:
    """By flint, which reduces each fraction once rather than at every step."""
    limits.checkpoint()
    return np.array((_flint(matrix) * _flint(vector[:, None])).entries(), object)


def meets(rows: Rationals, strict: Bits, point: Rationals) -> bool:
    """Whether a point meets every row."""
    values = dot(rows, np.append(1, point))
    return bool(np.where(strict, values > 0, values >= 0).all())


def decide(
    rows: Rationals, strict: Bits, lower: Rationals, upper: Rationals
) -> tuple[Point | None, Rationals | None]:
    """Return a point that is surely inside, or multipliers that prove it empty, or neither."""
    if not len(rows):
        return as_point(lower), None
    centre, radius = (lower + upper) / 2, (upper - lower) / 2
    # In coordinates u with x = centre + radius u, and with values in [-1, 1].
    scaled = np.column_stack([dot(rows, np.append(1, centre)), rows[:, 1:] * radius])
    powers = [n.p.bit_length() - n.q.bit_length() + 1 for n in np.abs(scaled).sum(axis=1)]
    norms = np.array([fmpq(2) ** power for power in powers])
    scaled /= norms[:, None]
    loose, found = np.ones(len(rows), bool), None
    while True:
        for vertex, multipliers in _vertices(scaled, loose):
            u, y = np.clip(vertex, -1, 1), np.maximum(multipliers, 0)
            if inside := meets(scaled, strict, u):
                found = as_point(centre + radius * u)
            combined = dot(scaled.T, y)
            most = combined[0] + np.abs(combined[1:]).sum()
            if most < 0 or (most == 0 and (strict & (y > 0)).any()):
                return None, y / norms
            if most == 0 and (loose & (y > 0)).any() and meets(scaled, strict & False, u):
                loose = loose & (y == 0)
                break
            if inside:
                return found, None
        else:
            return found, None


def snapped(
    point: Point, rows: Rationals, strict: Bits, lower: Rationals, upper: Rationals
) -> Point:
    """A nearby point of floats that meets the rows too, or failing that the point itself.

    The rows that are 0 at the point stay so: some coordinates move to ever finer binary grids,
    and the others are solved for. That gives floats by luck, so we try a number of times.
    """
    start, free = rationals(point), np.flatnonzero(lower < upper)
    tight = rows[dot(rows, np.append(1, start)) == 0][:, 1 + free]
    echelon, rank = _flint(tight).rref()
    if rank == len(free):
        return point
    solved = np.array(echelon.entries(), object).reshape(tight.shape)[:rank]
    pivots = free[(solved != 0).argmax(axis=1)]
    widths = rationals(np.ldexp(1.0, np.frexp((upper - lower).astype(float))[1]).tolist())
    luck = random.Random(0)
    for attempt in range(_SNAPS):
        steps = widths / 2 ** (2 + attempt // 3)
        grid = [fmpq((value + luck.randint(-2, 3)).floor()) for value in start / steps]
        moved = np.clip(steps * grid, lower, upper)
        moved[pivots] -= dot(solved, (moved - start)[free])
        if (lower <= moved).all() and (moved <= upper).all() and meets(rows, strict, moved):
            candidate = as_point(moved)
            if all(isinstance(value, float) for value in candidate):
                return candidate
    return point


def _vertices(rows: Rationals, loose: Bits) -> Iterator[tuple[Rationals, Rationals]]:
    """Exact (u, y) for ever better bases of: maximise t, with z_i - loose_i t = s_i >= 0."""
    count, size = rows.shape  # the variables are the size - 1 coordinates u, then t, then s
    matrix = np.column_stack([rows[:, 1:], [fmpq(-int(bit)) for bit in loose]])
    equations = np.column_stack([matrix.astype(float), -np.eye(count)])
    lower = rationals([-1] * (size - 1) + [-2] + [0] * count)
    upper = rationals([1] * size + [4] * count)
    cost = rationals([0] * (size - 1) + [-1])
    v, y = rationals([0] * size), rationals([0] * count)
    sides = np.zeros(size + count, int)
    primal = dual = fmpq(1)
    for _ in range(_REFINEMENTS):
        values = np.append(v, rows[:, 0] + dot(matrix, v))
        reduced = np.append(cost - dot(matrix.T, y), y)
        if sides.any():
            primal = _magnified(primal, np.maximum(lower - values, values - upper).max())
            dual = _magnified(dual, (reduced * sides.astype(object)).max())
        bounds = _near((lower - values) * primal), _near((upper - values) * primal)
        sides, logical = proposed_basis(_near(reduced * dual), equations, *bounds)
        if len(sides) != size + count or len(logical) != count:
            return
        sides[size:] *= logical != 0  # a basic row stands for its own slack
        basic, tight = sides[:size] == 0, sides[size:] != 0
        if basic.sum() != tight.sum() or basic.sum() > MAX_BASIS:
            return
        v = np.where(basic, fmpq(0), np.where(sides > 0, upper, lower)[:size])
        y = rationals([0] * count)
        square = matrix[np.ix_(tight, basic)]
        try:
            v[basic] = _solve(square, -rows[tight, 0] - dot(matrix[tight], v))
            y[tight] = _solve(square.T, cost[basic])
        except ZeroDivisionError:
            return
        yield v[:-1], y


def proposed_basis(
    cost: Floats, equations: Floats, lower: Floats, upper: Floats
) -> list[NDArray[np.intp]]:
    """Ask HiGHS to minimise cost.v, for v within bounds and equations.v = 0. It is not trusted.

    Return, for the variables and for the rows: 0 if basic, 1 at the upper bound, and otherwise -1.
    """
    highspy = require("highspy", "prove")
    highs = highspy.Highs()
    for option, value in _HIGHS_OPTIONS.items():
        highs.setOptionValue(option, value)
    highs.addVars(len(cost), lower, upper)
    rows, columns = np.nonzero(equations)
    starts = np.searchsorted(rows, np.arange(len(equations)))
    zeros = np.zeros(len(equations))
    highs.addRows(len(zeros), zeros, zeros, len(rows), starts, columns, equations[rows, columns])
    highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
    for _ in limits.timed(range(_SLICES)):
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kIterationLimit:
            break
    basis = highs.getBasis()
    sides = {highspy.HighsBasisStatus.kBasic: 0, highspy.HighsBasisStatus.kUpper: 1}
    return [
        np.array([sides.get(status, -1) for status in statuses])
        for statuses in (basis.col_status, basis.row_status)
    ]


def _magnified(scale: Any, violation: Any) -> Any:
    return 1 / violation if violation > 0 else scale


def _near(values: Rationals) -> Floats:
    return np.array([float(max(-_FAR, min(value, _FAR))) for value in values])


def _solve(square: Rationals, right: Rationals) -> list[Any]:
    limits.checkpoint()
    return list(_flint(square).solve(_flint(right[:, None])).entries())


def _flint(matrix: Rationals) -> Any:
    return fmpq_mat(*matrix.shape, matrix.ravel().tolist())
