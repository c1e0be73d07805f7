import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nialg
from nialg import layer_algebra
from nialg.layer_algebra import Semilattice
from nialg.layer_algebra import SemiringPolynomial as P

SETS = st.frozensets(st.integers(1, 4))
POLYNOMIALS = st.dictionaries(SETS, st.floats(0, 1e300), max_size=4).map(P)
S = Semilattice([1, 2, 3, 4])
ALL = [frozenset(i + 1 for i in range(4) if k >> i & 1) for k in range(16)]


def test_neurons_under_concatenation_form_a_semilattice():
    assert (sorted(S, key=sorted), S.size) == (sorted(ALL, key=sorted), 16)
    for a, b in product(ALL, repeat=2):
        assert S.join(a, b) == S.join(b, a, a) == {*a, *b}
    assert S.join() == set()
    assert {5} not in S


@pytest.mark.parametrize("base", ALL, ids=lambda base: str(sorted(base)))
def test_an_ideal_is_what_its_generators_give_and_the_quotient_is_a_homomorphism(base):
    ideal, quotient = S.ideal(base), S.quotient(base)
    closure = {base | {j} for j in S.top - base}
    assert set(ideal.generators) == closure
    for _ in range(3):
        closure |= {a | b for a, b in product(closure, repeat=2)}
    assert set(ideal) == {a for a in ALL if a in ideal} == closure
    assert ideal.size == len(closure)
    assert all(a | s in ideal for a in ideal for s in ALL)
    assert all(quotient(a | b) == quotient(a) | quotient(b) for a, b in product(ALL, repeat=2))
    assert sorted(map(quotient, [base, *ideal]), key=sorted) == sorted(quotient.image, key=sorted)


def test_a_wide_layer_is_never_listed():
    wide = Semilattice(range(1, 785))
    assert wide.ideal({1, 2}).size == 2**782 - 1
    assert next(iter(wide.ideal({1, 2}))) == {1, 2, 3}
    assert repr(wide.quotient({7})) == "Semilattice({1, ..., 784}).quotient({7})"


@given(POLYNOMIALS, POLYNOMIALS, POLYNOMIALS)
def test_the_laws_hold_exactly_for_any_floats(p, q, r):
    assert (p + q) + r == p + (r + q)
    assert (p * q) * r == p * (r * q)
    assert p * (q + r) == p * q + p * r
    assert p + p == p + 0 == 1 * p == p
    assert p * 0 == P() == 0
    assert repr(p * q * r)


@given(POLYNOMIALS, POLYNOMIALS)
def test_sum_and_product_follow_the_definition(p, q):
    for u in ALL:
        splits = [(s, t) for s, t in product(ALL, repeat=2) if s | t == u]
        expected = max(p.terms.get(s, 0) * q.terms.get(t, 0) for s, t in splits)
        assert (p * q).coefficient(u) == expected
        assert (p + q).coefficient(u) == max(p.coefficient(u), q.coefficient(u))


@given(POLYNOMIALS, POLYNOMIALS, POLYNOMIALS)
def test_swapping_sum_and_concatenation_gives_the_max_plus_semiring(p, q, r):
    times = P.tropical_product
    assert all(times(p, q).coefficient(u) == p.coefficient(u) + q.coefficient(u) for u in ALL)
    assert times(times(p, q), r) == times(p, times(r, q))
    assert times(p, q + r) == times(p, q) + times(p, r)
    assert times(p, 0) == p


def test_both_sides_of_the_distributive_law_are_2x():
    x = P({(1,): 1})
    assert x.tropical_product(x + x) == x.tropical_product(x) + x.tropical_product(x) == 2 * x


def test_an_inputs_subsemiring_leaves_out_what_only_inactive_neurons_read():
    network = nialg.Network([([[1, 1, 0], [0, -1, -1]], None), ([[1, 1]], None)])
    (p,) = layer_algebra.valuation(network, [1, 1, 1])
    ring = pickle.loads(pickle.dumps(p.subsemiring()))
    assert ring.monomials == Semilattice([1, 2, 4])
    assert all(f in ring for f in (p, p.mod_out([4]), p * p, p.tropical_product(2), 0))
    assert not any(P({(1, absent): 1}) in ring for absent in (3, 5))


@given(POLYNOMIALS, POLYNOMIALS, SETS)
def test_restrict_and_mod_out_are_homomorphisms(p, q, chosen):
    for operation in P.restrict, P.mod_out:
        a, b = operation(p, chosen), operation(q, chosen)
        assert (operation(p + q, chosen), operation(p * q, chosen)) == (a + b, a * b)
        assert not a.variables & chosen


def test_restrict_and_mod_out_differ():
    p = P({(1, 2): 3, (2,): 2, (1,): 5})
    assert p.restrict({1}) == P({(2,): 2})
    assert p.mod_out({1}) == P({(2,): 3, (): 5})


def test_coefficients_keep_their_exact_values():
    p = np.float32(0.1) * P({(2, 1, 1): np.int64(2**62), (1, 2): 1}) * 2**62 * Fraction(1, 3)
    assert p.terms == {frozenset({1, 2}): Fraction(float(np.float32(0.1))) * 2**124 / 3}


def test_values_hash_pickle_and_print():
    values = [S, S.ideal({1}), S.quotient({1}), P({(1,): 0.1}), P({(): 2})]
    assert set(pickle.loads(pickle.dumps(values))) == {*values, 2}
    assert repr(P({range(1, 786): 0.25, (): 1, (9,): 1})) == "1 + 0.25*x1*...*x785 + x9"
    assert P({(1, 10): 2})._repr_latex_() == "$2 x_{1} x_{10}$"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: P({(1,): -1}), "0 or more"),
        (lambda: P({(1,): float("nan")}), "finite"),
        (lambda: P({(1,): "2"}), "finite number"),
        (lambda: P({(0,): 1}), "1 or more"),
        (lambda: P({1: 1}), "collection"),
        (lambda: P("x1"), "expected terms"),
        (lambda: P() + nialg.BooleanRing(1)("x1"), "finite number"),
        (lambda: S.ideal({5}), "neuron 5 is not in"),
        (lambda: S.quotient({1})({5}), "neuron 5 is not in"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(nialg.InputError, match=message):
        call()


def test_a_product_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(nialg.limits, "MAX_TERMS", 3)
    with pytest.raises(nialg.LimitError, match="4 terms"):
        P({(1,): 1, (2,): 1}) * P({(3,): 1, (4,): 1})
