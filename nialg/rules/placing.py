"""Placing several boxes together, so that they hold many words and a head proves each.

A greedy search gives its first box the best words, and leaves scraps for the rest. Here the boxes
get soft edges, which makes the number of words that they hold a smooth function. It is climbed by
projected gradient steps while the edges harden. The result is only a hint for `peeling`.
"""

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.rules.intervals import Steps

# These were chosen on MNIST. An edge's softness is a share of the words' standard deviation.
_SOFTNESS = np.geomspace(0.15, 0.06, 12)
_CLIMBS = 10  # for each softness
_RATE = 0.6  # the length of a climb, in units of the softness
_MOMENTUM = 0.7
_SWEEPS = 30  # of the projection's multipliers, in each climb
_MEANS = 6  # rounds of k-means for the start
_EXPONENT = 250  # a bound on steps / softness, so that no exponential overflows


@np.errstate(all="ignore")
def placed(costs: Floats, lead: Floats, words: Steps, count: int) -> Floats:
    """Return `count` rows of fractional steps. `costs` is sides x steps x rivals."""
    top = words.max(axis=0)
    sides = np.arange(len(top))
    # No side need pass its last word.
    steps = np.minimum(np.arange(costs.shape[1] + 1), top[:, None])
    costs = costs[sides[:, None], steps]

    boxes = _centres(words.astype(float), count)
    velocity = np.zeros_like(boxes)
    multipliers = np.zeros((count, len(lead), 1))
    middle = top / 2
    for share in limits.timed(_SOFTNESS):
        softness = max(share * words.std(axis=0).mean(), (top.max() + 1) / _EXPONENT)
        outward = np.exp((words - middle) / softness)
        for _ in range(_CLIMBS):
            gradient = _gradient(outward, np.exp((middle - boxes) / softness - 1))
            velocity = _MOMENTUM * velocity + (1 - _MOMENTUM) * gradient
            move = _RATE * softness * velocity
            move = _projected(move, np.minimum(boxes, top), costs, lead, multipliers)
            boxes = np.clip(np.nan_to_num(boxes + move), 0, top + 6 * softness)
    return boxes


def _centres(points: Floats, count: int) -> Floats:
    """Spread some centres among the points, by k-means."""
    centres: Floats = points[np.linspace(0, len(points) - 1, count).astype(int)]
    for _ in range(_MEANS):
        nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        members = np.eye(count)[nearest]
        centres = (members.T @ points + centres) / (members.sum(axis=0) + 1)[:, None]
    return centres


def _gradient(words: Floats, boxes: Floats) -> Floats:
    """Return for each box the direction that holds more words, with entries of size about 1.

    The odds that a word is outside a box are the sum over the sides of exp((word - box) /
    softness). Given the two factors of each term, that is one matrix product.
    """
    odds = 1 / (1e-3 + words @ boxes.T)
    inside = odds / (1 + odds)
    missed = (1 - inside).prod(axis=1, keepdims=True)
    gradient: Floats = ((missed * inside * odds).T @ words) * boxes
    gradient /= np.sqrt((gradient**2).mean(axis=1, keepdims=True))
    return np.nan_to_num(gradient)


def _projected(
    move: Floats, boxes: Floats, costs: Floats, lead: Floats, multipliers: Floats
) -> Floats:
    """Return the nearest move after which the class still wins, with costs taken as linear.

    The Lagrange multipliers are improved in place, since the next climb needs nearly the same.
    """
    sides = np.arange(len(costs))
    whole = boxes.astype(int)
    slopes = costs[sides, whole + 1] - costs[sides, whole]
    reached = costs[sides, whole] + slopes * (boxes - whole + move)[..., None]
    excess = (reached.sum(axis=1) - lead)[..., None]
    gram = slopes.transpose(0, 2, 1) @ slopes
    rate = np.nan_to_num(1 / np.abs(gram).sum(axis=2, keepdims=True), posinf=0)
    for _ in range(_SWEEPS):
        np.maximum(multipliers + rate * (excess - gram @ multipliers), 0, out=multipliers)
    return np.asarray(move - (slopes @ multipliers)[..., 0])
