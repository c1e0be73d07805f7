"""Every long call stops when its time is up, or refuses with advice that applies to it."""

import tracemalloc
from itertools import combinations

import pytest

import nialg
from nialg import BooleanRing, Code, SimplicialComplex, limits, neural_ideal, trace
from tests.oracles import random_code

R, CODE = BooleanRing(7), random_code(0, 7, 20)
CALLS = {
    "distance": lambda J, **t: CODE.distance(CODE, **t),
    "maximal_words": lambda J, **t: CODE.maximal_words(**t),
    "intersection_completion": lambda J, **t: CODE.intersection_completion(**t),
    "is_simplicial": lambda J, **t: CODE.is_simplicial(**t),
    "interpolate": lambda J, **t: R.interpolate(CODE, [0, 1] * 10, **t),
    "substitute a polynomial": lambda J, **t: R("x1*x2 + x3").substitute({1: "x4 + x5"}, **t),
    "sympy": lambda J, **t: J.groebner_basis(engine="sympy", **t),
    "is_canonical": lambda J, **t: J.is_canonical(**t),
    "violations": lambda J, **t: neural_ideal(CODE).violations(CODE, **t),
    "subcube_decomposition": lambda J, **t: J.subcube_decomposition(**t),
    "polarization": lambda J, **t: J.polarization(**t),
    "quotient": lambda J, **t: J.quotient(J, **t),
    "eliminate": lambda J, **t: J.eliminate([1], **t),
    "substitute": lambda J, **t: J.substitute({1: 2}, **t),
    "to_singular": lambda J, **t: J.to_singular(**t),
    "reduce": lambda J, **t: J.groebner_basis().reduce("x1*x2*x3*x4*x5*x6*x7", **t),
    "to_flint": lambda J, **t: J.groebner_basis().to_flint(**t),
    "hold_on": lambda J, **t: J.canonical_form().hold_on(CODE, **t).tolist(),
    "break_counts": lambda J, **t: J.canonical_form().break_counts(CODE, **t).tolist(),
    "complex": lambda J, **t: SimplicialComplex(CODE, **t),
    "f_vector": lambda J, **t: SimplicialComplex(CODE).f_vector(**t),
    "division": lambda J, **t: trace.division(R("x1"), ["x2"], **t),
    "buchberger": lambda J, **t: trace.buchberger(J, **t),
    "buchberger_moeller": lambda J, **t: trace.buchberger_moeller(CODE, **t),
    "canonical_form": lambda J, **t: trace.canonical_form(CODE, **t),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_timeout_is_honoured(name):
    with pytest.raises(nialg.UndecidedError):
        CALLS[name](R.ideal("x1*x2 + x3", "x4*x5"), timeout=0)
    CALLS[name](R.ideal("x1*x2 + x3", "x4*x5"), timeout=60)


def test_operators_watch_the_clock():
    f, J = R("x1 + x2"), R.ideal("x1*x2 + x3")
    for operation in lambda: f * f, lambda: f in J, lambda: J & J, lambda: J <= J:
        with pytest.raises(nialg.UndecidedError), limits.time_limit(0):
            operation()


def test_sympy_is_interrupted_while_it_works(monkeypatch):
    ticks = iter(range(50))  # far more than the conversion of two generators needs

    def checkpoint():
        if next(ticks, None) is None:
            raise nialg.UndecidedError("the time limit was reached")

    J = R.ideal("x1*x2 + x3", "x4*x5 + x1")
    monkeypatch.setattr(limits, "checkpoint", checkpoint)
    with pytest.raises(nialg.UndecidedError):
        J.groebner_basis(engine="sympy")


def test_one_wide_word_needs_little_memory():
    tracemalloc.start()
    assert not Code(["1" * 16384]).is_simplicial()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


def test_a_huge_completion_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORDS", 10_000)
    with pytest.raises(nialg.LimitError, match=r"intersections.*fewer words"):
        random_code(0, 40, 200).intersection_completion()
    assert Code.full(10).intersection_completion() == Code.full(10)


def test_a_long_trace_ends():
    code = random_code(0, 40, 300)
    assert trace.buchberger_moeller(code).result == neural_ideal(code).groebner_basis(engine="bits")


@pytest.mark.parametrize("method", ["maximal_subcubes", "polarization", "is_canonical"])
def test_no_advice_to_pass_an_option_that_the_call_lacks(method, monkeypatch):
    ring = BooleanRing(40)
    ideal = ring.ideal([f"x{i}*(1-x{i + 1})" for i in range(1, 40, 2)])
    monkeypatch.setattr(limits, "MAX_CUBES", 5)
    with pytest.raises(nialg.LimitError, match="use fewer") as caught:
        getattr(ideal, method)()
    assert "max_degree" not in str(caught.value)


def test_long_polynomials_go_to_flint_and_back():
    ring = BooleanRing(70)
    terms = [sum(1 << bit for bit in bits) for bits in combinations(range(70), 3)][::3]
    assert (nialg.Polynomial(ring, terms) + 1).terms == (*sorted(terms, reverse=True), 0)
