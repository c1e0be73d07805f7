import random

import flint
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import nialg
from nialg import BooleanRing, neural_ideal
from tests.oracles import all_words, random_text, shared_code, value

R = BooleanRing(4)


def test_arithmetic_is_pointwise():
    rng = random.Random(0)
    for _ in range(100):
        a, b = random_text(rng, 4), random_text(rng, 4)
        f, g = R(a), R(b)
        for word in all_words(4):
            x, y = value(a, word), value(b, word)
            assert [h(word) for h in (f, f + g, f * g, 1 - f, f**3)] == [x, x ^ y, x & y, 1 - x, x]
        assert R(str(f)) == R(f.to_sympy()) == R(f.to_flint("deglex")) == f == f.expand()
        assert hash(f) == hash(f.expand())
        assert (f == g) == all(value(a, w) == value(b, w) for w in all_words(4))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("x1^2+x1", "0"),
        ("x1**3 - -x2", "x1 + x2"),
        ("3 X_1x2 + 2", "x1*x2"),
        ("x1(1 − x2)", "x1*(1-x2)"),
        ("x1*(1+x2)", "x1*(1-x2)"),
        ("1-x2", "1-x2"),
        ("x2 + 1", "1-x2"),
        ("x1*x2 + x1", "x1*x2 + x1"),
        ("(x1+x2)^0", "1"),
        ("9" * 5000, "1"),
    ],
)
def test_spellings(text, printed):
    assert str(R(text)) == printed


def test_a_factor_prints_alike_alone_and_in_a_product():
    x1, x2, *_ = R.gens
    assert (
        str([1 - x2, 1 + x2, x1 * (1 + x2), (~x2).polynomial()]) == "[1-x2, 1-x2, x1*(1-x2), 1-x2]"
    )
    assert str((1 - x2).expand()) == "x2 + 1"


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("", 1),
        ("x1 +", 5),
        ("x0", 1),
        ("x1*x5", 4),
        ("(x1", 4),
        ("x1^-1", 4),
        ("x1/2", 3),
        ("0.5", 2),
        ("x1 2", 4),
        ("x1^2^3", 5),
        ("__import__('os')", 1),
    ],
)
def test_malformed_text_is_refused_with_its_position(text, position):
    with pytest.raises(nialg.InputError, match=f"position {position},"):
        R(text)


@given(st.text() | st.lists(st.sampled_from([*"x0129+-*^() ²", "x1", "x4"])).map("".join))
def test_any_text_gives_a_polynomial_or_our_error(text):
    try:
        f = R(text)
    except nialg.NialgError:
        return
    assert R(str(f)) == f


def test_limits():
    with pytest.raises(nialg.LimitError, match="MAX_NESTING"):
        R("(" * 5000 + "x1" + ")" * 5000)
    with pytest.raises(nialg.LimitError, match="MAX_TEXT_LENGTH"):
        R("x1+" * 4_000_000)
    with pytest.raises(nialg.LimitError, match="MAX_TERMS"):
        BooleanRing(80)("*".join(f"(x{i}+x{i + 40})" for i in range(1, 41)))
    with pytest.raises(nialg.LimitError, match="MAX_NEURONS"):
        BooleanRing(10**9)


def test_a_long_pseudo_monomial_stays_factored():
    ring = BooleanRing(200)
    p = ring("*".join(f"(1-x{i})" for i in range(1, 201)))
    assert {p} == {ring.characteristic_polynomial("0" * 200)}
    assert (p("0" * 200), p("0" * 199 + "1"), p * ring.gens[7]) == (1, 0, 0)
    assert p in neural_ideal(["1" + "0" * 199])
    assert neural_ideal(["1" + "0" * 199, "1" * 200]).groebner_basis().reduce(p) == 0


def test_the_longest_mnist_generator_reads_back(shared):
    basis = neural_ideal(shared_code(shared, "mnist_digit3")).groebner_basis()
    longest = basis[np.bitwise_count(basis.tails).sum(axis=1).argmax()]
    assert longest.term_count > 2000
    assert basis.ring(str(longest)) == longest
    assert basis.reduce(longest + 1) == 1


def test_other_systems_polynomials():
    x1, x2, y = sympy.symbols("x1 x2 y")
    assert R((x1 + 3 * x2) ** 2) == R(sympy.Poly(x1 - x2, modulus=2)) == R("x1 + x2")
    assert R("x1") * np.int64(3) == R("x1")
    over_three = flint.nmod_mpoly_ctx.get(("x1",), modulus=3).gen(0)
    for wrong in (x1 / 2, y, sympy.sin(x1), 1 / x1, sympy.Poly(x1, modulus=3), over_three, 0.5):
        with pytest.raises(nialg.InputError):
            R(wrong)
    with pytest.raises(nialg.RingMismatchError):
        R("x1") + BooleanRing(5)("x1")


def test_leading_monomials_and_latex():
    f = R("x1 + x1*x4 + x2*x3 + x2*x3*x4 + x2*x3*x4")
    orders = ("lex", "deglex", "degrevlex")
    assert [str(f.leading_monomial(order)) for order in orders] == ["x1*x4", "x1*x4", "x2*x3"]
    assert R("x1*(1-x2)")._repr_latex_() == "$x_{1} (1-x_{2})$"
    assert R("x1*(1-x2)").expand()._repr_latex_() == "$x_{1} x_{2} + x_{1}$"


def test_a_word_is_not_read_as_an_integer():
    with pytest.raises(nialg.InputError, match="is a word"):
        _ = "10" in neural_ideal(["11"])
    assert (R("0"), R("1"), R("12"), R("10*x1")) == (0, 1, 0, 0)


def test_the_monomials_are_listed_largest_first():
    ring = nialg.BooleanRing(3)
    assert list(map(str, ring("(1-x1)*x3 + 1").monomials())) == ["x1*x3", "x3", "1"]
    assert ring(0).monomials() == []


def test_a_polynomial_moves_into_a_ring_that_has_its_variables_names():
    small = nialg.BooleanRing(["a", "b", "unused"])
    large = nialg.BooleanRing(["c", "b", "d", "a"])
    for text in "a*b + a + 1", "a*(1-b)", "0":
        assert large(small(text)) == large(text) and small(large(text)) == small(text)
    assert nialg.BooleanRing(5)(nialg.BooleanRing(2)("x1 + x2")) == nialg.BooleanRing(5)("x1 + x2")
    with pytest.raises(nialg.RingMismatchError, match="no variable 'unused'"):
        large(small("a + unused"))
