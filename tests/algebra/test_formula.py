import copy
import operator
import pickle
import random
from itertools import product

import numpy as np
import pytest
import sympy

import nialg
from nialg import BooleanRing, InputError, LimitError, RingMismatchError
from tests.algebra.random_logic import random_formula, words

R = BooleanRing(["a", "b", "c"])
a, b, c = R.gens


def test_every_view_of_a_formula_agrees_with_sets_of_words():
    generator = random.Random(1)
    for _ in range(200):
        ring = BooleanRing(generator.randint(1, 5))
        F, true = random_formula(ring, generator)
        table = [int(word in true) for word in words(ring.neurons)]
        f = F.polynomial()
        assert F.truth_table().tolist() == table
        assert [F(word) for word in words(ring.neurons)] == table
        assert [f(word) for word in words(ring.neurons)] == table
        assert f.truth_table().tolist() == table
        assert ring.formula(f).truth_table().tolist() == table
        assert pickle.loads(pickle.dumps(F)) == F
        if not str(F).startswith("<"):
            assert ring.formula(str(F)) == F


def test_a_deep_shared_formula_needs_no_recursion_and_no_expansion():
    def chain():
        F = R.formula(a)
        for _ in range(3000):
            F = (F & b) | (F & ~b)
        return F

    F = chain()
    assert F == chain() == copy.deepcopy(F) and hash(F) == hash(chain())
    assert F.polynomial() == a and F("100") == 1 and F.variables == (1, 2)
    assert repr(F) == "<Formula of 9,003 gates>"


def test_a_stored_formula_opens():
    stored = (
        b"c__builtin__\ngetattr\n(cnialg\nFormula\nV_from_gates\ntR(cnialg\nBooleanRing\n((Va\nVb\n"
        b"ttR(l(Vvariable\n(tI1\nta(Vvariable\n(tI2\nta(Vnot\n(I1\ntI0\nta(Vand\n(I0\nI2\n"
        b"tI0\ntatR."
    )
    assert pickle.loads(stored) == BooleanRing(["a", "b"]).formula("a & ~b")


def test_a_long_clause_expands_only_where_it_stays_factored():
    ring = BooleanRing(40)
    clause = ring.any_of(ring.gens)
    assert (~clause).polynomial() == ring.pseudo_monomial(off=range(1, 41))
    with pytest.raises(LimitError, match="terms"):
        clause.polynomial()
    with pytest.raises(LimitError, match="words"):
        clause.truth_table()


@pytest.mark.parametrize("join", [operator.and_, operator.or_, operator.xor, operator.rshift])
def test_the_result_of_a_comparison_is_no_operand(join):
    for operand, truth in product([a, ~a], [a == b, (a & b) != (b & a), np.True_]):
        for operands in (operand, truth), (truth, operand):
            with pytest.raises(InputError, match="only compare"):
                join(*operands)
    with pytest.raises(InputError, match="only compare"):
        R.all_of([a, b != c])
    assert (R.formula(np.True_) >> a).polynomial() == (a | R.formula(False)).polynomial() == a


def test_the_result_of_a_comparison_is_no_generator_and_no_member():
    for mistake in lambda: R.ideal(a * b == 1, c), lambda: (a == b) in R.ideal(c):
        with pytest.raises(InputError, match=r"for f = g, give f \+ g"):
            mistake()


@pytest.mark.parametrize(
    "mistake",
    [lambda: bool(a & b), lambda: a ^ 2, lambda: a ^ 1, lambda: (a | b) & "c", lambda: R(a & b)],
)
def test_what_could_be_misread_is_refused(mistake):
    with pytest.raises(InputError):
        mistake()


def test_formulas_of_different_rings_do_not_mix():
    x1 = BooleanRing(3).gens[0]
    for mistake in lambda: (a & b) | x1, lambda: R.formula(~x1), lambda: R.ideal(~x1):
        with pytest.raises(RingMismatchError):
            mistake()


def test_sympy_s_logic_is_read():
    p, q, r = sympy.symbols("a b c")
    for given in sympy.ITE(p, q, r), sympy.Equivalent(p, q, r), (p & ~q) >> r, sympy.Nand(p, q ^ r):
        values = (dict(zip((p, q, r), map(int, word), strict=True)) for word in words(3))
        assert R.formula(given).truth_table().tolist() == [bool(given.subs(v)) for v in values]


def test_a_formula_compiles_to_a_network():
    rows = [list(map(int, word)) for word in words(3)]
    for given in a ^ (b & c), nialg.neural_ideal(a ^ (b & c)):
        assert nialg.compile_formula(given).predict(rows).tolist() == [0, 0, 0, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("a -> b", "11110011"),
        ("~a | b", "11110011"),
        ("~b -> ~a", "11110011"),
        ("a -> b -> c", "11111101"),
        ("(a -> b) -> c", "01011101"),
        ("~(a -> (b & c))", "00001110"),
        ("a <-> ~b", "00111100"),
        ("~(~a <-> (b | c))", "10000111"),
    ],
)
def test_an_arrow_prints_as_it_was_written(text, table):
    F = BooleanRing(["a", "b", "c"]).formula(text)
    assert str(F) == str(pickle.loads(pickle.dumps(F))) == text
    assert "".join(map(str, F.truth_table())) == table
    assert "".join(map(str, F.polynomial().truth_table())) == table
