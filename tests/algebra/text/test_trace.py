import random
import re

import pytest

import nialg
from nialg import BooleanRing, Code, neural_ideal, trace
from tests.oracles import ORDERS, all_words, random_code, random_text, value


@pytest.mark.parametrize("order", ORDERS)
def test_traces_end_where_the_engines_do(order):
    for code in [*Code.all_codes(2), *(random_code(seed, 4) for seed in range(12))]:
        ideal = neural_ideal(code)
        basis = ideal.groebner_basis(order, engine="bits")
        generated = ideal.ring.ideal(ideal.characteristic_polynomials())
        assert trace.buchberger(generated, order=order).result == basis
        points = trace.buchberger_moeller(code, order=order)
        assert points.result == basis
        assert len(points.steps) == len(code) + len(basis) + 1
        assert trace.canonical_form(code).result == ideal.canonical_form()


@pytest.mark.parametrize("order", ORDERS)
def test_division_keeps_its_identity(order):
    rng, ring = random.Random(0), BooleanRing(4)
    for seed in range(20):
        f, *divisors = (ring(random_text(rng, 4)) for _ in range(4))
        quotients, remainder = trace.division(f, divisors, order=order).result
        assert f == remainder + sum(q * g for q, g in zip(quotients, divisors, strict=True))
        basis = neural_ideal(random_code(seed, 4)).groebner_basis(order)
        assert trace.division(f, basis).result[1] == basis.reduce(f)


def test_routine_steps_can_be_left_out():
    ideal = BooleanRing(3).ideal("x1*x2 + x3", "x2*x3 + x1 + 1")
    full = trace.buchberger(ideal, order="deglex")
    short = trace.buchberger(ideal, order="deglex", routine_steps=False)
    routine = [step for step in full.steps if "^2" in step and step.endswith("leaves $0$.")]
    *shown, count, last = short.steps
    assert [*shown, last] == [step for step in full.steps if step not in routine]
    assert count.startswith(f"Each of {len(routine)} pairs") and short.result == full.result
    assert any("^2" in step for step in shown)


def test_the_field_equations_show_in_a_trace():
    steps = trace.buchberger(BooleanRing(2).ideal("x1*x2 + 1"))
    assert "x1*x2 + 1 and x2^2 + x2 is x1*x2 + x2" in str(steps)
    assert "$x_{1} x_{2} + 1$ and $x_{2}^2 + x_{2}$" in steps._repr_markdown_()


@pytest.mark.parametrize("order", ["lex", "degrevlex", [2, 5, 3, 1]])
def test_the_multipliers_give_each_s_polynomial(order):
    rng, ring, seen = random.Random(0), BooleanRing(["a", "b c", "$", "d"]), 0
    for _ in range(10):
        ideal = ring.ideal(random_text(rng, 4), random_text(rng, 4))
        steps = trace.buchberger(ideal, order=order)
        assert steps.result == ideal.groebner_basis(order)
        for step in (step for step in steps.steps if "S-polynomial" in step):
            texts = re.findall(r"\$(.*?)\$", step)[:5]
            f, g, s, left, right = map(ring, texts)
            assert left * f + right * g == s
            if g:  # a field equation is 0 in the ring
                assert left * f.leading_monomial(order) == right * g.leading_monomial(order)
            assert ring(texts[0].split(" + ")[0]) == f.leading_monomial(order)
            seen += 1
    assert seen > 20


def test_the_first_word_breaks_nothing():
    assert str(trace.canonical_form(["00", "11"], names=["a", "b"])).splitlines()[:2] == [
        "1. Start with the word 00 alone. The minimal relations that vanish on it: a, b.",
        "2. The word 11 breaks the relations a, b. "
        "New minimal multiples that vanish on it: a*(1-b), b*(1-a).",
    ]


def test_refusals(monkeypatch):
    for call in lambda: trace.division("x1", []), lambda: trace.buchberger(["x1"]):
        with pytest.raises(nialg.InputError):
            call()
    monkeypatch.setattr(nialg.limits, "MAX_STEPS", 3)
    with pytest.raises(nialg.LimitError, match="smaller example"):
        trace.buchberger_moeller(all_words(3))


def test_the_evaluation_matrix():
    ring, code = BooleanRing(3), random_code(0, 3, 5)
    texts = ["x1*(1-x2)", "0", "x1 + x3 + 1"]
    assert ring.evaluation_matrix(code, texts).tolist() == [
        [value(text, word) for text in texts] for word in code
    ]
    null_space = ring.evaluation_matrix(code).null_space()
    found = [nialg.Polynomial(ring, row.nonzero()[0].tolist()) for row in null_space]
    assert (len(found), ring.ideal(found)) == (3, neural_ideal(code))
