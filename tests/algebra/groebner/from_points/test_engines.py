import json
import random

import pytest
import sympy

import nialg
from nialg import BooleanRing, Code, neural_ideal
from nialg.algebra.groebner.from_points import buchberger_moeller
from nialg.algebra.groebner.from_points.engines import ENGINES
from tests.oracles import ORDERS, all_words, random_code, random_text, shared_code, zeros_of


@pytest.mark.parametrize("engine", ENGINES)
def test_bases_from_singular(shared, engine):
    cases = json.loads((shared / "cases" / "groebner_bases.json").read_text())
    reached = [case for case in cases if engine != "sympy" or case["neurons"] <= 6]
    assert len(reached) >= 9
    for case in reached:
        basis = neural_ideal(case["code"]).groebner_basis(case["order"], engine=engine)
        assert [str(g).replace(" ", "") for g in basis.to_flint()] == case["basis"]
        assert basis.to_sympy() == [sympy.sympify(g.replace("^", "**")) for g in case["basis"]]


@pytest.mark.parametrize("order", ORDERS)
def test_engines_agree_on_every_code_on_three_neurons(order):
    codes = list(Code.all_codes(3))
    assert len(set(codes)) == 256
    for code in codes:
        bases = [neural_ideal(code).groebner_basis(order, engine=e) for e in ENGINES]
        assert all(list(basis) == list(bases[0]) for basis in bases)
        assert zeros_of(list(map(str, bases[0])), 3) == set(code)
        assert [basis.dimension for basis in bases] == [len(code)] * 4


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("neurons", "size"),
    [
        (0, 0),
        (0, 1),
        (1, 1),
        (5, 0),
        (5, 1),
        (5, 13),
        (5, 32),
        (8, 64),
        (8, 65),
        (8, 256),
        (9, 200),
        (64, 20),
        (65, 20),
        (130, 1),
        (130, 9),
    ],
)
def test_engines_agree_on_random_codes(order, neurons, size):
    ideal = neural_ideal(random_code(size, neurons, size))
    engines = [engine for engine in ENGINES if engine != "sympy" or neurons <= 5]
    first, *others = (ideal.groebner_basis(order, engine=engine) for engine in engines)
    assert all(list(other) == list(first) and other == first for other in others)
    assert nialg.verify.membership_criterion(ideal.variety(), [], generators=first)


@pytest.mark.parametrize("engine", ["auto", *ENGINES])
def test_bases_from_generators_are_those_of_their_zeros(engine):
    rng = random.Random(1)
    for trial in range(30):
        neurons, order = rng.randint(1, 5), ORDERS[trial % 3]
        texts = [random_text(rng, neurons) for _ in range(rng.randint(0, 3))]
        expected = neural_ideal(Code(sorted(zeros_of(texts, neurons)), neurons=neurons))
        basis = BooleanRing(neurons).ideal(texts).groebner_basis(order, engine=engine)
        assert list(basis) == list(expected.groebner_basis(order))
        assert basis.dimension == len(expected.variety())
        f = random_text(rng, neurons)
        assert basis.reduce(f) == expected.groebner_basis(order).reduce(f)


@pytest.mark.parametrize("order", ORDERS)
def test_buchberger_on_larger_systems(order):
    rng = random.Random(2)
    for _ in range(15):
        ideal = BooleanRing(8).ideal([random_text(rng, 8, 3) for _ in range(3)])
        by_flint = ideal.groebner_basis(order, engine="flint")
        assert list(by_flint) == list(ideal.groebner_basis(order, engine="bits"))


@pytest.mark.parametrize(
    ("name", "lex", "degrevlex"),
    [
        ("m16_n300", 165, 455),
        ("m40_n300", 174, 1298),
        ("m20_n1000", 385, 2089),
        ("m80_n300", 234, 3143),
        ("m80_n1000", 446, 7393),
        ("mnist_digit3", 10416, 39359),
    ],
)
def test_basis_sizes(shared, name, lex, degrevlex):
    ideal = neural_ideal(shared_code(shared, name))
    bases = [ideal.groebner_basis(order) for order in ("lex", "degrevlex")]
    assert list(map(len, bases)) == [lex, degrevlex]
    assert all(nialg.verify.membership_criterion(ideal.variety(), [], generators=G) for G in bases)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("neurons", "size"), [(4, 0), (4, 16), (6, 23), (9, 300)])
def test_a_normal_form_is_standard_and_equal_on_the_code(order, neurons, size):
    code, rng = random_code(3, neurons, size), random.Random(4)
    basis = neural_ideal(code).groebner_basis(order)
    standard = {monomial.terms[0] for monomial in basis.standard_monomials()}
    assert len(standard) == size
    for _ in range(5):
        text = random_text(rng, neurons, 6)
        remainder = basis.reduce(text)
        assert set(remainder.terms) <= standard
        assert set(code) <= zeros_of([f"{text} + {remainder}"], neurons)


def test_nothing_lists_the_words_of_a_large_variety():
    ring = BooleanRing(100)
    ideal = ring.ideal("x1*x2", "+".join(f"x{i}" for i in range(3, 101)))
    basis = ideal.groebner_basis()
    assert basis.dimension == 3 * 2**97
    assert next(basis.standard_monomials()) == 1
    assert "x1*x2*x50" in ideal
    assert "x1*x3" not in ideal
    with pytest.raises(nialg.LimitError, match="MAX_WORDS"):
        ideal.variety()
    with pytest.raises(nialg.LimitError, match="flint"):
        ideal.groebner_basis(engine="bits")


def test_a_wrong_prediction_of_the_standard_monomials_is_caught(monkeypatch):
    # {1, x1} spans the functions on this code too, but x2 is smaller than x1.
    monkeypatch.setattr(buchberger_moeller, "lex_standard_monomials", lambda _: {0b00, 0b10})
    with pytest.raises(nialg.DisagreementError):
        neural_ideal(["01", "10"]).groebner_basis()


def test_refusals(monkeypatch):
    ideal = neural_ideal(all_words(7)[:40])
    with pytest.raises(nialg.LimitError, match="sympy reaches 36 words"):
        ideal.groebner_basis(engine="sympy")
    with pytest.raises(ValueError, match="unknown monomial order"):
        ideal.groebner_basis("grlex")
    with pytest.raises(ValueError, match="unknown engine"):
        ideal.groebner_basis(engine="magma")
    with pytest.raises(nialg.UndecidedError):
        ideal.groebner_basis(timeout=0)
    monkeypatch.setattr(nialg.limits, "MAX_MEMORY_BYTES", 100)
    with pytest.raises(nialg.LimitError, match="MAX_MEMORY_BYTES"):
        ideal.groebner_basis()
