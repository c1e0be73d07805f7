"""Every (word, class) of a small network, by Fourier-Motzkin elimination in fractions."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from nialg import Box, Network


def exactly(values):
    return np.vectorize(Fraction, otypes=[object])(values)


def feasible(conditions):
    """Whether some x meets every (row, strict): row.(1, x) > 0 if strict, else >= 0."""
    while conditions and len(conditions[0][0]) > 1:
        above = [(np.array(r[:-1]) / r[-1], s) for r, s in conditions if r[-1] > 0]
        below = [(np.array(r[:-1]) / -r[-1], s) for r, s in conditions if r[-1] < 0]
        kept = {(tuple(r[:-1]), s) for r, s in conditions if r[-1] == 0}
        conditions = list(kept | {(tuple(a + b), s or t) for a, s in above for b, t in below})
    return all(row[0] > 0 if strict else row[0] >= 0 for row, strict in conditions)


def outcomes(network, box, strict=False):
    """The pairs (word on all hidden layers, class) that the box gives."""
    one, *xs = exactly(np.eye(len(box.lower) + 1))
    walls = [(x - one * Fraction(low), False) for x, low in zip(xs, box.lower, strict=True)]
    walls += [(one * Fraction(high) - x, False) for x, high in zip(xs, box.upper, strict=True)]
    cells = [("", walls, xs)]
    for (weights, bias), activation in zip(network.layers, network.activations, strict=False):
        cells = [(word, cuts, layer(weights, bias, one, signal)) for word, cuts, signal in cells]
        for unit in range(len(bias)):
            halves = []
            for word, cuts, z in cells:
                off = z.copy()
                off[unit] = z[unit] * Fraction(activation.slope)
                halves.append((word + "1", [*cuts, (z[unit], strict)], z))
                halves.append((word + "0", [*cuts, (-z[unit], not strict)], off))
            cells = [cell for cell in halves if feasible(cell[1])]
    found = set()
    for word, cuts, signal in cells:
        out = layer(*network.layers[-1], one, signal) * (-1 if network.lowest_wins else 1)
        lead = out[0] - one * Fraction(network.output_threshold)
        for y, label in enumerate(network.classes):
            if len(out) == 1:
                wins = [(lead, False)] if y else [(-lead, True)]
            else:
                wins = [(out[y] - out[z], z < y) for z in range(len(out)) if z != y]
            if feasible(cuts + wins):
                found.add((word, label))
    return found


def layer(weights, bias, one, signal):
    return exactly(weights) @ np.array(signal) + np.outer(exactly(bias), one)


def check(network, box, witness, strict=False, part=slice(None)):
    """Assert by a forward pass in fractions that a witness is in the box and is what it says."""
    signal, word = np.array([Fraction(value) for value in witness.point]), ""
    assert ((exactly(box.lower) <= signal) & (signal <= exactly(box.upper))).all()
    for (weights, bias), activation in zip(network.layers, network.activations, strict=False):
        z = exactly(weights) @ signal + exactly(bias)
        word += "".join(str(int(value > 0 if strict else value >= 0)) for value in z)
        signal = np.where(z > 0, z, z * Fraction(activation.slope))
    out = list(exactly(network.layers[-1][0]) @ signal + exactly(network.layers[-1][1]))
    best = out.index(min(out) if network.lowest_wins else max(out))
    winner = best if len(out) > 1 else int(out[0] >= network.output_threshold)
    assert (word[part], network.classes[winner]) == (witness.word, witness.predicted)


def small_case(seed, unit=1):
    """A network with weights in multiples of `unit`, a box and `strict`, rich in coincidences."""
    random = np.random.default_rng(seed)
    inputs, outputs = random.choice([1, 2, 2, 2, 3]), random.integers(1, 4)
    hidden = random.integers(2, 7 - inputs, size=random.choice([1, 2, 2, 3]))
    layers = []
    for before, after in pairwise([inputs, *hidden, outputs]):
        rows = random.integers(-2, 3, size=(after, before + 1))
        if after > 1 and random.random() < 0.7:  # coincident with the first, or parallel to it
            rows[-1] = rows[0] * random.choice([-3, -1, 1, 2])
            rows[-1, -1] += random.choice([0, 0, 1])
        layers.append((rows[:, :-1] * unit, rows[:, -1] * unit))
    rule = {"lowest_wins": seed % 3 == 0} if outputs > 1 else {"output_threshold": seed % 3 / 2}
    slopes = random.choice([0, 0, 0, 0, 0.5, -1, 2], size=len(hidden))
    activation = [f"leaky_relu:{slope}" if slope else "relu" for slope in slopes]
    lower = random.integers(-2, 1, size=inputs)
    box = Box(lower, lower + random.choice([0, 1, 2, 3, 3, 4], size=inputs))
    return Network(layers, activation=activation, **rule), box, bool(seed % 2)
