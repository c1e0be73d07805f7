"""Narrower bounds on the neurons of a branch, and the splits that are made for their sake.

A certificate can fix a neuron's sign by any multipliers, but narrows its bounds only with the usual
lines. So better slopes are used here for the signs alone.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.branching import fix
from nialg.kernels.regions.layout import HIGH, LOW, SIGN, TINY
from nialg.regions.descent import Descender, Singles
from nialg.regions.relaxation import Relaxation
from nialg.regions.space import Space

_STEPS = 10


def narrow(space: Space, branch: Floats) -> list[Floats]:
    """Bound each layer anew, and fix the signs that better slopes settle. Return the steps."""
    relaxation = space.relaxation(branch)
    relaxation.extend()  # the first layer's bounds are the best already
    steps = []
    for layer in range(2, len(space.problem.spans) + 1):
        relaxation.tighten()
        steps.append(np.array([(at.BOUND, layer, 0.0)]))
        for units in relaxation.open_units():
            steps += _fix_signs(relaxation, branch, units)
        relaxation.extend()
    return steps


def _fix_signs(relaxation: Relaxation, branch: Floats, units: NDArray[np.intp]) -> list[Floats]:
    """Try to rule out the shorter side of some open neurons of the next layer."""
    places = relaxation.next_places()[units]
    sides = np.where(branch[HIGH, places] < -branch[LOW, places], 1, -1)
    layer = relaxation.following(units)
    descender = Descender(relaxation, layer)
    m = np.diag(sides).astype(float)
    table = np.vstack([0 * sides, m])[None]
    cuts = np.zeros((len(relaxation.places), len(units)), np.int8)
    start = np.tile(descender.start(1)[:, None], len(units))
    descent = descender.run(table, cuts, start, _STEPS)
    (hopeful,) = np.nonzero(descent.most < 0)
    free = descent.free[:-1, hopeful]
    most, multipliers = relaxation.confirm(layer, m[:, hopeful], free, cuts[:, hopeful])
    steps = []
    for column in np.flatnonzero(most < 0).tolist():
        place = places[hopeful[column]]
        side = sides[hopeful[column]]
        fix(branch, place, -side * at.IMPLIED)
        other_side = np.array([(at.SPLIT_NEURON, side * place, 0), (at.NEURON, place, side)], float)
        steps += [other_side, multipliers(column), np.array([(at.CLOSE, -1, 0.0)])]
    return steps


def early_split(space: Space, relaxation: Relaxation, gains: Singles) -> tuple[int, float]:
    """Choose the neuron that widens the next layer's costly bounds most.

    Return its place, and how much lower the bound would be once the later layers are narrowed.
    """
    low, high, _ = relaxation.state()
    heights = relaxation.heights()[:, 0]
    cost = gains / (high - low + TINY)[:, 0]
    blame = np.zeros(len(gains))
    for before, after in pairwise(relaxation.layers):
        blame[before.rows] = heights[before.rows] * (cost[after.rows] @ np.abs(after.weights))
    if not (blame > 0).any():
        return 0, 0.0
    row = np.nanargmax(blame)
    place = int(relaxation.places[row])
    saved = 0.0
    for sign in 1, -1:
        half = relaxation.branch.copy()
        fix(half, place, sign * at.CUT)
        trial = space.relaxation(half)
        for layer in relaxation.layers:
            if layer.rows.start > row:
                trial.tighten()
            trial.extend()
        low, high, signs = half[: SIGN + 1, relaxation.places]
        left = -low * high / (high - low + TINY) * (signs == 0)
        saved += gains @ (1 - left / (heights + TINY)) / 2
    return place, saved
