"""Outward rounding, against the same sums in fractions."""

import re
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from nialg import Box, Network
from nialg.regions.forms import Domain, Forms
from nialg.regions.problem import Problem
from nialg.regions.relaxation import propagate
from tests.regions.oracle import exactly, outcomes, small_case


@pytest.mark.parametrize("seed", range(20))
def test_forms_enclose_the_exact_values(seed):
    random = np.random.default_rng(seed)

    def wild(*shape):
        return random.normal(size=shape) * 10.0 ** random.choice([-170, -8, 0, 0, 8], size=shape)

    lower = wild(3)
    domain = Domain(lower, lower + np.abs(wild(3)) * (seed % 2))
    forms = Forms(domain, wild(4, 4), np.zeros(4))
    true = exactly(forms.rows)
    for _ in range(3):
        weights, factors, bias, shift = wild(4, 4), wild(4), wild(4), wild(4)
        forms = forms.map(weights, bias).scaled(factors, shift)
        true = exactly(factors)[:, None] * (exactly(weights) @ true)
        true[:, 0] += exactly(factors) * exactly(bias) + exactly(shift)
        ends = true * exactly(domain.lower), true * exactly(domain.upper)
        least, most = map(exactly, forms.bounds())
        assert (least < np.minimum(*ends).sum(axis=1)).all()
        assert (most > np.maximum(*ends).sum(axis=1)).all()


def test_a_sign_lost_to_rounding_is_not_claimed():
    domain = Domain(np.ones(3), np.ones(3))
    # In any order of summation some of these lose the 1, and then seem to sum to -1/2.
    for row in [-0.5, 1, 1e17, -1e17], [1, 1e17, -1e17, -0.5], [1e17, -0.5, 1, -1e17]:
        forms = Forms(domain, np.array([row]), np.zeros(1))
        assert not forms.negative(np.ones(1)) and not (-forms).positive_at(np.ones(4))
    clear = Forms(domain, np.array([[-1e-9, 1, 1, -2]]), np.zeros(1))
    assert clear.negative(np.ones(1)) and (-clear).positive_at(np.ones(4))
    assert not Forms(domain, clear.rows, np.array([1e-8])).negative(np.ones(1))


@pytest.mark.parametrize("seed", range(25, 50))
def test_propagation_fixes_only_constant_signs(seed):
    network, box, strict = small_case(seed)
    problem = Problem(network, box, strict=strict)
    signs = np.zeros(problem.hidden, np.int8)
    propagate(problem, 0, problem.first, signs, len(problem.spans))
    for word, _ in outcomes(network, box, strict):
        assert re.fullmatch(problem.pattern(signs).replace("*", "."), word)


@pytest.mark.parametrize("slope", [0, 0.1, -0.7, 3])
def test_the_relaxation_holds_every_output(slope):
    random = np.random.default_rng(0)
    layers = [(random.normal(size=(b, a)), random.normal(size=b)) for a, b in pairwise([1, 1, 3])]
    layers[0] = ([[1]], [0.3])
    network = Network(layers, activation=f"leaky_relu:{slope}")
    problem = Problem(network, Box([-1], [1]))
    outputs = propagate(problem, 0, problem.first, np.zeros(1, np.int8), 1)[-1]
    rows, (weights, bias) = exactly(outputs.rows), map(exactly, network.layers[1])
    worst = 0
    for x in map(Fraction, [-1, -0.3, 0.2, 1]):
        z = x + Fraction(0.3)
        true = weights[:, 0] * (z if z > 0 else Fraction(slope) * z) + bias
        gap = np.abs(true - rows[:, 0] - rows[:, 1] * x)
        assert (gap <= np.abs(rows[:, 2]) + exactly(outputs.error)).all()
        worst = max(worst, (gap / np.abs(rows[:, 2])).max())
    assert worst > 0.999  # and it is no wider than it must be
