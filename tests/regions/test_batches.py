"""The search with no linear program, against elimination, a MILP solver and fractions."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import nialg
from nialg import Box, Network, verify
from nialg.kernels.regions.layout import SIGN
from nialg.regions import batches, descent, narrowing, search, space
from nialg.regions.probe import Probe
from nialg.regions.problem import Problem
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.test_bounds import exact_values


@pytest.fixture(autouse=True)
def only_batches(monkeypatch):
    monkeypatch.setattr(space, "FEW_INPUTS", -1)
    monkeypatch.setattr(search, "_SMALL_INPUTS", -1)
    monkeypatch.setattr(Probe, "candidates", lambda *_: [])


def lie(monkeypatch, seed):
    """The descent says that every case is ruled out, and gives wild multipliers."""
    random = np.random.default_rng(seed)
    honest = descent.Descender.run

    def run(*arguments):
        found = honest(*arguments)
        noise = random.choice([0, 0, 0, 1, -1, 1e6], found.free.shape).astype(np.float32)
        return found._replace(most=-np.abs(found.most) - 1, free=found.free + noise)

    monkeypatch.setattr(descent.Descender, "run", run)


@pytest.mark.parametrize("seed", range(700, 724))
def test_rules_against_elimination(seed, tmp_path, monkeypatch):
    network, box, strict = small_case(seed, 0.1 if seed % 4 == 3 else 1)
    monkeypatch.setattr(batches, "_FIRST_STEPS", 12)
    monkeypatch.setattr(batches, "_RETRIES", 0)
    if seed % 3 == 0:
        lie(monkeypatch, seed)
    origin = Origin.of(nialg.capture(network, box.sample(1, seed=0), strict=strict))
    truth = outcomes(network, box, strict)
    random = np.random.default_rng(seed)
    for label in network.classes:
        pattern = random.choice([-1, 0, 0, 1], origin.neurons)
        on, off = (tuple((np.flatnonzero(pattern == sign) + 1).tolist()) for sign in (1, -1))
        rule = Rule(on, off, label, origin)
        classes = {y for word, y in truth if rule.pseudo_monomial(word)}
        report = verify.rule(network, box, rule, certificate=tmp_path / "c.zip")
        assert report.status == (
            "holds" if classes == {label} else "refuted" if classes else "undecided"
        )
        assert not report.holds or nialg.check_certificate(tmp_path / "c.zip", model=network)
        for found in report.counterexamples:
            check(network, box, found.witness, strict)


def largest_output(network, radius):
    """The maximum on a cube, by a mixed-integer program with a bit for each neuron."""
    inputs = network.sizes[0]
    hidden = sum(network.sizes[1:-1])
    one, *variables = np.eye(1 + inputs + 2 * hidden)
    signal = np.array(variables[:inputs])
    reach = np.full(inputs, radius)
    rows = []
    used = inputs
    for (weights, bias), activation in zip(network.layers, network.activations, strict=False):
        z = weights @ signal + np.outer(bias, one)
        reach = np.abs(weights) @ reach + np.abs(bias)
        relu = np.array(variables[used : used + len(bias)])
        bit = np.array(variables[used + hidden : used + hidden + len(bias)])
        rows += [
            *(relu - z),
            *(reach[:, None] * bit - relu),
            *(z + reach[:, None] * (one - bit) - relu),
        ]
        signal = activation.slope * z + (1 - activation.slope) * relu
        reach = reach * max(1, abs(activation.slope))
        used += len(bias)
    output = network.layers[-1][0][0] @ signal + network.layers[-1][1][0] * one
    rows = np.array(rows)
    sizes = [inputs, hidden, hidden]
    found = milp(
        -output[1:],
        constraints=LinearConstraint(rows[:, 1:], -rows[:, 0]),
        integrality=np.repeat([0, 0, 1], sizes),
        bounds=(np.repeat([-radius, 0, 0], sizes), np.repeat([radius, np.inf, 1], sizes)),
    )
    return output[0] - found.fun


def deep(seed, slope, sizes=(16, 7, 6, 6, 1)):
    random = np.random.default_rng(seed)
    layers = [
        (random.normal(size=(b, a)) / a**0.5, random.normal(size=b) / 4) for a, b in pairwise(sizes)
    ]
    return Network(layers, activation=f"leaky_relu:{slope}")


@pytest.mark.parametrize(("seed", "slope"), [*enumerate([0, 0, 0.2, -0.5])])
def test_narrowed_bounds_against_a_milp(seed, slope, monkeypatch):
    if seed == 1:
        lie(monkeypatch, seed)
    network = deep(seed, slope, [8, 6, 3, 3, 1])
    made = space.Space(Problem(network, Box([-1] * 8, 1), about="words"), [()])
    branch = made.root[0].copy()
    narrowing.narrow(made, branch, 8)
    second = slice(made.inputs + 6, made.inputs + 9)
    assert seed == 1 or (branch[:SIGN, second] != made.root[0][:SIGN, second]).any()
    weights, bias = network.layers[1]
    for unit, (end, side) in product(range(3), enumerate([-1, 1])):
        head = side * weights[[unit]], side * bias[[unit]]
        top = largest_output(
            Network([network.layers[0], head], activation=f"leaky_relu:{slope}"), 1
        )
        assert top <= side * branch[end, second][unit] + 1e-6


@pytest.mark.parametrize(("seed", "slope"), [*enumerate([0, 0, 0.2, -0.5, 2])])
def test_deep_networks_against_a_milp(seed, slope, tmp_path):
    network = deep(seed, slope)
    top = largest_output(network, 0.25)
    path = tmp_path / "c.zip"
    above = verify.robust(
        network.replace(output_threshold=top + 0.005), [0] * 16, 0.25, certificate=path
    )
    below = verify.robust(network.replace(output_threshold=top - 0.005), [0] * 16, 0.25)
    assert (above.status, below.status) == ("holds", "refuted") and nialg.check_certificate(path)
    assert above.routes[0].engine == "numpy" and above.routes[0].checked > 1


def test_bounds_that_are_never_confirmed_are_not_narrowed_for_ever(monkeypatch):
    lie(monkeypatch, 0)
    network = deep(0, 0, [6, 4, 3, 3, 1])
    network = network.replace(output_threshold=largest_output(network, 1) + 0.005)
    rounds = []
    monkeypatch.setattr(batches, "narrow", lambda *given: rounds.append(given[-1]) or [])
    assert verify.robust(network, [0] * 6, 1) and len(rounds) == 1


@pytest.mark.parametrize("seed", range(20))
def test_bounds_enclose_the_exact_values(seed):
    random = np.random.default_rng(seed)

    def wild(*shape):
        return random.normal(size=shape) * 10.0 ** random.choice([-170, -8, 0, 0, 8], size=shape)

    layers = [(wild(b, a), wild(b)) for a, b in pairwise([3, 4, 4, 4, 1])]
    network = Network(layers, activation=f"leaky_relu:{[0, 0.1, -0.7, 3][seed % 4]}")
    lower = wild(3)
    box = Box(lower, lower + np.abs(wild(3)) * (seed % 5 > 0))
    made = space.Space(Problem(network, box, about="words"), [()])
    lows, highs = made.root[0][:SIGN, made.neurons]
    for point in product(*zip(box.lower, box.upper, strict=True)):
        values = np.concatenate([*exact_values(network, point)])
        for low, z, high in zip(lows, values, highs, strict=True):
            assert Fraction(low) <= z <= Fraction(high)
