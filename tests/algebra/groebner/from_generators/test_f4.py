import random
from itertools import combinations

import pytest

import nialg
from nialg import BooleanRing, Code, Polynomial, neural_ideal
from nialg.algebra.groebner.from_generators import f4, macaulay
from nialg.algebra.groebner.from_generators.fglm import change_order
from nialg.algebra.solving.turns import first_answer
from tests.oracles import ORDERS, random_text, zeros_of


def by_f4(ideal, order):
    return first_answer(f4.f4(ideal.ring, ideal.generators(), order))


def quadratics(seed, neurons, count):
    rng, ring = random.Random(seed), BooleanRing(neurons)
    terms = [sum(c) for d in range(3) for c in combinations([1 << i for i in range(neurons)], d)]
    return ring.ideal(
        Polynomial(ring, [t for t in terms if rng.random() < 0.5]) for _ in range(count)
    )


def from_points(ideal):
    words = Code.full(ideal.ring.neurons).to_array()
    return neural_ideal(Code(words[ideal.vanishes(words)]))


@pytest.fixture(params=["integers", "kernels"])
def either_arithmetic(request, monkeypatch):
    if request.param == "kernels":
        monkeypatch.setattr(macaulay, "PYTHON_WORK", 0)
        monkeypatch.setattr(f4, "_BATCH", 2)


@pytest.mark.parametrize("order", [*ORDERS, "weights"])
def test_f4_agrees_with_sympy_and_with_the_points(order, either_arithmetic):
    rng = random.Random(order)
    for trial in range(20):
        neurons = rng.randint(1, 8)
        texts = [random_text(rng, neurons) for _ in range(rng.randint(0, 5))]
        ideal = BooleanRing(neurons).ideal(texts)
        chosen = tuple(rng.choices(range(1, 6), k=neurons)) if order == "weights" else order
        basis = by_f4(ideal, chosen)
        points = neural_ideal(Code(sorted(zeros_of(texts, neurons)), neurons=neurons))
        assert list(basis) == list(points.groebner_basis(chosen)), texts
        assert basis.dimension == len(points.variety())
        if neurons <= 5 and trial % 2:
            assert list(basis) == list(ideal.groebner_basis(chosen, engine="sympy"))


@pytest.mark.parametrize("order", ORDERS)
def test_dense_systems_directly_and_by_a_change_of_order(order):
    for count in 3, 10:
        ideal = quadratics(count, 11, count)
        expected = from_points(ideal).groebner_basis(order)
        assert by_f4(ideal, order) == expected
        graded = by_f4(ideal, "degrevlex")
        assert first_answer(change_order([graded], order, (1 << 11) - 1)) == expected


def test_a_matrix_of_several_strips():
    ideal = quadratics(0, 15, 12)
    assert ideal.symbolic().groebner_basis() == from_points(ideal).groebner_basis()


def test_the_method_does_not_depend_on_the_clock(monkeypatch):
    def steps(tick):
        readings = []

        def clock():
            readings.append(None)
            return tick * len(readings)

        with monkeypatch.context() as patch:
            patch.setattr(nialg.limits.time, "monotonic", clock)
            chain = BooleanRing(20).ideal(f"x{i}*(1-x{i + 1})" for i in range(1, 20))
            chain.canonical_form(), chain.groebner_basis(), quadratics(1, 14, 14).groebner_basis()
        return len(readings)

    assert steps(0) == steps(1000) > 0


def test_a_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(nialg.limits, "MAX_TERMS", 500)
    with pytest.raises(nialg.LimitError, match="monomials in a matrix"):
        quadratics(0, 20, 20).symbolic().groebner_basis()


@pytest.mark.parametrize(
    ("name", "zeros", "size"),
    [
        ("mq20_20", 2, 19),
        ("mq24_48", 1, 24),
        ("cnf30", 100, 80),
        ("cnf50", 2934, None),
        ("lin60", 4, 58),
        ("simon48", 1, 48),
        ("simon60", 1, 60),
        ("chain40", 41, 780),
        ("path40", 267_914_296, 39),
        ("and60", 2**40, 60),
    ],
)
def test_the_reference_systems(shared, name, zeros, size):
    neurons, *texts = (shared / "data" / "systems" / f"{name}.txt").read_text().splitlines()
    ideal = BooleanRing(int(neurons)).ideal(texts)
    assert ideal.count_zeros() == zeros
    basis = ideal.groebner_basis()
    assert basis.dimension == zeros and size in (None, len(basis))
