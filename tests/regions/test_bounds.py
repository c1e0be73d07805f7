"""The kernels: outward rounding against the same sums in fractions, and the simplex method."""

import re
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import linprog

from nialg import Box, Network
from nialg.kernels.regions import branching
from nialg.kernels.regions.layout import HIGH, LOW
from nialg.kernels.regions.simplex import widest
from nialg.regions.conditions import losing
from nialg.regions.problem import Problem
from nialg.regions.space import Space, advance
from tests.regions.oracle import exactly, outcomes, small_case
from tests.regions.stalling import interpret


def exact_values(network, point):
    signal = exactly(point)
    for (weights, bias), activation in zip(network.layers, network.activations, strict=False):
        yield (z := exactly(weights) @ signal + exactly(bias))
        signal = np.where(z > 0, z, z * Fraction(activation.slope))


@pytest.mark.parametrize("seed", range(20))
def test_rows_and_bounds_enclose_the_exact_values(seed, monkeypatch):
    random, seen, run = np.random.default_rng(seed), [], branching.run

    def wild(*shape):
        return random.normal(size=shape) * 10.0 ** random.choice([-170, -8, 0, 0, 8], size=shape)

    layers = [(wild(b, a), wild(b)) for a, b in pairwise([3, 4, 4, 4, 1])]
    network = Network(layers, activation=f"leaky_relu:{[0, 0.1, -0.7, 3][seed % 4]}")
    box = Box(lower := wild(3), lower + np.abs(wild(3)) * (seed % 5 > 0))
    interpret(monkeypatch)
    monkeypatch.setattr(branching, "run", lambda m, work, b: seen.append(work) or run(m, work, b))
    space = Space(Problem(network, box, about="words"), [()])
    branch, work = space.root[0], seen[0]
    for point in [*product(*zip(box.lower, box.upper, strict=True)), *box.sample(4, seed=0)]:
        z = np.concatenate([[1], exactly(point)[space.free], *exact_values(network, point)])
        low, high = branch[[LOW, HIGH], : len(z)].astype(object)
        assert (low <= z).all() and (z <= high).all()
        opened = work.opened[work.opened > 0]
        columns = np.append(z[: space.inputs], np.maximum(z[opened], 0))
        for j in np.flatnonzero(work.widths):
            row = exactly(work.rows[j, : work.widths[j]]) @ columns[: work.widths[j]]
            if j < len(z):
                assert abs(row - z[j]) < Fraction(work.slack[j])
            elif j >= branch.shape[1]:  # a side of a triangle
                assert row > -Fraction(work.slack[j])


def test_a_sign_lost_to_rounding_is_not_claimed():
    # In any order of summation some of these lose the 1, and then seem to sum to -1/2.
    rows = np.array([[-0.5, 1, 1e17, -1e17], [1, 1e17, -1e17, -0.5], [1e17, -0.5, 1, -1e17]])
    rows = np.vstack([rows, [-1e-9, 1, 1, -2]])
    network = Network([(rows[:, 1:], rows[:, 0]), (np.ones((1, 4)), None)])
    assert Space(Problem(network, Box(np.ones(3), 1), about="words"), [()]).constant.tolist() == [
        0,
        0,
        0,
        -1,
    ]


@pytest.mark.parametrize("seed", range(25, 50))
def test_propagation_fixes_only_constant_signs(seed):
    network, box, strict = small_case(seed)
    problem = Problem(network, box, strict=strict, about="words")
    pattern = problem.pattern(Space(problem, [()]).constant)
    for word, _ in outcomes(network, box, strict):
        assert re.fullmatch(pattern.replace("*", "."), word)


@pytest.mark.parametrize("seed", range(12))
def test_the_simplex_method_against_highs(seed):
    random = np.random.default_rng(seed)
    n, margins, count = random.integers(2, 12), random.integers(1, 8), 10
    rows = np.column_stack(
        [random.uniform(0, 1, count + 1), random.normal(size=(count + 1, n - 1))]
    )
    ends = np.array([[1] + [-1] * (n - 1), [1] * n], float)
    point, multipliers = np.ones(n), np.zeros(count)
    scratch = np.zeros((count, n + 1)), np.zeros((3, count + n + 1), int)
    given = rows, np.full(count + 1, n), np.zeros(count + 1), ends, np.arange(1, count + 1)
    margin, _ = widest(*given, (margins, count, n), [0], *scratch, point, multipliers)
    rows = rows[1:]
    norms = (np.abs(rows @ ends[0]) + 2 * np.abs(rows[:, 1:]).sum(axis=1)) * (
        np.arange(count) < margins
    )
    bounds = [(-1, 1)] * (n - 1) + [(None, None)]
    best = -linprog(
        -np.eye(n)[-1], np.column_stack([-rows[:, 1:], norms]), rows[:, 0], bounds=bounds
    ).fun
    combined = multipliers @ rows
    assert margin == pytest.approx(best) == combined[0] + np.abs(combined[1:]).sum()
    assert (rows @ point >= margin * norms - 1e-9).all() and (multipliers >= 0).all()


@pytest.mark.parametrize("listing", [False, True])
def test_compiled_and_plain_kernels_give_the_same_bits(listing, monkeypatch):
    random = np.random.default_rng(1)
    layers = [
        (random.normal(size=(b, a)), random.normal(size=b)) for a, b in pairwise([2, 14, 14, 1])
    ]
    top = Network(layers)(Box([-2, -2], 2).sample(2000, seed=0)).max()
    problem = Problem(Network(layers, output_threshold=top + 1), Box([-2, -2], 2), about="words")
    space = Space(problem, [()] if listing else losing(problem.network, 0), record=True)
    model = space.model._replace(watched=space.model.watched | listing)
    compiled = advance(model, space.root[0][None], 1 << 40)
    interpret(monkeypatch)
    plain = advance(model, space.root[0][None], 1 << 17)
    assert plain.visits > 1 and np.array_equal(plain.steps, compiled.steps[: len(plain.steps)])
    assert np.array_equal(plain.found, compiled.found[: len(plain.found)])
