"""Which engines run, and on how much."""

import numpy as np
import pytest

from nialg import Code, DisagreementError
from nialg.algebra.groebner.from_points import engines
from nialg.verify.sample.bases import Bases
from tests.oracles import random_code


def test_the_routes_name_the_engines_that_ran():
    def routes(code, engines):
        found = Bases(engines).of(Code(code)).routes
        return [(route.engine, route.checked, route.total) for route in found]

    every = ["sympy", "galois", "flint", "bits"]
    assert routes(["101"], every) == [(engine, 3, 3) for engine in every]
    assert routes(["1" * 7], "auto") == [("flint", 7, 7)]
    assert routes(["1" * 7], "all")[2] == ("sympy", 7, 7)
    assert routes(["1" * 40], "all")[-1] == ("sympy", 10, 10)


@pytest.mark.parametrize("engine", ["sympy", "galois"])
def test_an_engine_out_of_reach_is_heard_on_a_sub_code(monkeypatch, engine):
    code, honest = random_code(0, 40, 1100), engines.basis_of_code
    routes = Bases("all").of(code).routes
    assert all(route.checked for route in routes)
    assert {route.engine for route in routes if route.note} == {"flint", "sympy", "galois"}

    def faulty(ring, part, order, name):
        return honest(ring, Code(part.to_array()[name == engine :]), order, name)

    monkeypatch.setattr(engines, "basis_of_code", faulty)
    with pytest.raises(DisagreementError, match=f"bits and {engine} give different"):
        Bases("all").of(code)


def test_a_second_opinion_comes_iff_bits_works_alone_by_default():
    small, large = random_code(0, 30, 10), random_code(1, 30, 300)
    assert Bases().second_opinion([small, small]) is None
    assert Bases("bits").second_opinion([large]) is None
    bases, _ = Bases().second_opinion([small, large])
    assert bases.choice == ("flint", "bits")


@pytest.mark.parametrize(
    ("neurons", "size", "shares"),
    [
        (30, 300, [48]),
        (30, 300, [24, 24]),
        (2048, 40, [32]),
        (16384, 3, [1, 1, 1]),
        (16384, 1, [1] * 4 + [0] * 5),
    ],
)
def test_the_sample_is_shared_out_within_flints_reach(neurons, size, shares):
    codes = [random_code(seed, neurons, size) for seed in range(len(shares))]
    _, parts = Bases().second_opinion(codes)
    assert list(map(len, parts)) == shares
    assert all(set(part) <= set(code) for part, code in zip(parts, codes, strict=True))


def test_the_sample_is_the_same_from_run_to_run():
    code = random_code(0, 30, 300)
    rows = code.to_array()[np.random.default_rng(0).permutation(300)[:48]]
    assert Bases().second_opinion([code])[1] == [Code(rows)]
