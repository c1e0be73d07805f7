"""Bound propagation through neurons whose signs are still open.

On [l, u], an activation is a line plus a multiple of a new variable in [-1, 1] (the zonotopes of
Singh et al., Fast and effective robustness certification, 2018). That forgets that a ReLU is never
negative, so plain intervals run alongside, and the tighter bound counts.
"""

import numpy as np

from nialg.networks.arrays import Floats
from nialg.regions.forms import TINY, Forms, rounding
from nialg.regions.problem import Problem, Signs


def propagate(problem: Problem, layer: int, forms: Forms, signs: Signs, last: int) -> list[Forms]:
    """Forms for the layers from `layer` to `last`, on the domain of the last of them.

    Each input of the region has values for the new variables at which all the forms hold.
    The signs that the bounds settle are written into `signs`.
    """
    found = [forms]
    lower, upper = forms.bounds()
    for depth in range(layer, min(last + 1, len(problem.spans))):
        known = signs[problem.spans[depth]]
        known[(known == 0) & (lower > 0)] = 1
        known[(known == 0) & (upper < 0)] = -1
        if depth == last:
            break
        lower = np.where(known > 0, np.maximum(lower, 0), lower)
        upper = np.where(known < 0, np.minimum(upper, 0), upper)
        slope = problem.network.activations[depth].slope
        weights, bias = problem.network.layers[depth + 1]
        found.append(_activate(found[-1], known, slope, lower, upper).map(weights, bias))
        plain = _intervals(slope, lower, upper, weights, bias)
        linear = found[-1].bounds()
        lower, upper = np.maximum(plain[0], linear[0]), np.minimum(plain[1], linear[1])
    return [each.on(found[-1].domain) for each in found]


def _activate(forms: Forms, known: Signs, slope: float, lower: Floats, upper: Floats) -> Forms:
    (open_,) = np.nonzero(known == 0)
    low, high = lower[open_], upper[open_]
    chord = (high - slope * low) / (high - low + TINY)
    # The activation minus any line through 0 is extreme at l, 0 or u.
    gaps = np.array([(slope - chord) * low, 0 * low, (1 - chord) * high])
    least, most = gaps.min(axis=0), gaps.max(axis=0)
    factors, middles = np.where(known > 0, 1.0, slope), np.zeros(len(known))
    factors[open_], middles[open_] = chord, (least + most) / 2
    result = forms.scaled(factors, middles).on(forms.domain.widened(len(open_)))
    radii = (most - least) * (0.5 + rounding(4)) + TINY
    result.rows[open_, forms.rows.shape[1] + np.arange(len(open_))] = radii
    return result


def _intervals(
    slope: float, lower: Floats, upper: Floats, weights: Floats, bias: Floats
) -> tuple[Floats, Floats]:
    ends = np.array([lower, np.clip(0, lower, upper), upper])
    outputs = np.where(ends >= 0, ends, slope * ends)
    least, most = outputs.min(axis=0), outputs.max(axis=0)
    plus, minus = np.maximum(weights, 0), np.minimum(weights, 0)
    size = np.abs(weights) @ np.abs(outputs).max(axis=0) + np.abs(bias)
    slack = rounding(2 * len(lower)) * size + TINY
    return plus @ least + minus @ most + bias - slack, plus @ most + minus @ least + bias + slack
