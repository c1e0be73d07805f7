"""Lex bases by interpolation, the compiled division, and sympy's start, against other methods."""

import random
import tracemalloc

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Code, limits, neural_ideal
from nialg.algebra.groebner.from_points import interpolation
from nialg.algebra.groebner.from_points.buchberger_moeller import basis_of_points
from nialg.algebra.groebner.from_points.dependencies import by_bits
from nialg.algebra.groebner.reduction.division import Divider, PackedDivider
from tests.oracles import ORDERS, random_code


def lex(code, **options):
    return neural_ideal(code).groebner_basis(engine="bits", **options)


@pytest.mark.parametrize("density", [0.03, 0.5, 0.9])
@pytest.mark.parametrize(("neurons", "size"), [(1, 3), (7, 200), (64, 65), (140, 130), (30, 1500)])
def test_interpolation_gives_the_basis_of_elimination(monkeypatch, neurons, size, density):
    code = Code(np.random.default_rng(size).random((size, neurons)) < density)
    expected = basis_of_points(BooleanRing(neurons), code, "lex", by_bits)
    assert lex(code) == expected
    monkeypatch.setattr(interpolation, "_ADDITIONS", 50)  # fewer than one step can need
    assert lex(code) == expected


def test_interpolating_one_polynomial():
    code = random_code(0, 20, 700)
    values = np.random.default_rng(0).random(len(code)) < 0.5
    f = BooleanRing(20).interpolate(code, values)
    assert set(f.terms) <= set(lex(code).support)
    assert np.array_equal(BooleanRing(20).ideal(f).vanishes(code), ~values)


def test_the_clock_is_watched():
    with pytest.raises(nialg.UndecidedError):
        lex(Code.random(80, 100_000, seed=0), timeout=0.02)


def test_the_memory_is_predicted_within_a_factor_of_two(monkeypatch):
    code = Code.random(80, 30_000, seed=0)
    lex(random_code(0, 80, 10))
    tracemalloc.start()
    lex(code)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 2 * peak)
    lex(code)
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", peak // 2)
    with pytest.raises(nialg.LimitError, match="lex basis of 30,000 words"):
        lex(code)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("neurons", "size"), [(3, 1), (5, 32), (12, 200), (70, 90)])
def test_the_two_dividers_agree(order, neurons, size):
    basis, rng = neural_ideal(random_code(1, neurons, size)).groebner_basis(order), random.Random(0)
    parts = basis.leaders, basis.support, basis.tails
    plain, packed = Divider(*parts, complete=True), PackedDivider(*parts, neurons)
    for count in range(6):
        *terms, off = (
            sum(1 << bit for bit in rng.sample(range(neurons), 3)) for _ in range(count + 1)
        )
        assert packed.normal_form(terms, off) == plain.normal_form(terms, off)


@pytest.mark.parametrize("order", ["lex", "degrevlex"])
def test_sympy_beyond_six_neurons(order):
    for code in random_code(0, 10, 12), Code(np.eye(7, dtype=bool)), Code([], neurons=20):
        ideal = neural_ideal(code)
        assert ideal.groebner_basis(order, engine="sympy") == ideal.groebner_basis(order)


def test_a_basis_past_the_memory_of_the_process_is_refused(monkeypatch):
    resource = pytest.importorskip("resource")
    code = Code.random(80, 30_000, seed=0)
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**7, 10**7))
    with pytest.raises(nialg.LimitError, match=r"lex basis of 30,000 words.*this process"):
        lex(code)


def test_a_failed_allocation_is_a_limit_error(monkeypatch):
    monkeypatch.setattr("nialg.kernels.gf2.transpose", lambda _: np.empty(1 << 60, np.uint8))
    with pytest.raises(nialg.LimitError, match="memory ran out"):
        neural_ideal(random_code(0, 80, 200)).generators()
