import random
from contextlib import suppress
from itertools import product

import numpy as np
import pytest
import sympy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.logic import boolalg

import nialg
from nialg import BooleanRing, Code, Network, compile_formula
from nialg.layer_algebra import class_polynomials, equivalent, neuron_polynomials
from tests.oracles import all_words, random_code, random_text, value, zeros_of

# Each operator's spellings, truth function, polynomial and sympy class.
OPERATORS = [
    (["&", " and ", "∧", "&&"], min, lambda f, g: f * g, sympy.And),
    (["|", " OR ", "∨", "||"], max, lambda f, g: f + g + f * g, sympy.Or),
    (["^", " xor ", "⊕"], int.__xor__, lambda f, g: f + g, sympy.Xor),
    (["->", " implies ", ">>", "=>"], int.__le__, lambda f, g: 1 + f + f * g, sympy.Implies),
    (["<->", " iff "], int.__eq__, lambda f, g: 1 + f + g, sympy.Equivalent),
]


def cube(inputs):
    return np.array(list(product((0, 1), repeat=inputs)))


def table(formula, **options):
    network = compile_formula(formula, **options)
    return network(cube(network.sizes[0]))[:, 0].tolist()


def random_formula(rng, ring, leaves):
    """Its text, truth table, polynomial and sympy expression, each built apart from the others."""
    if leaves == 1:
        i = rng.randint(1, ring.neurons)
        text, truth = f"x{i}", cube(ring.neurons)[:, i - 1].tolist()
        f, expression = ring.gens[i - 1], sympy.Symbol(text)
    else:
        split = rng.randint(1, leaves - 1)
        a, b = (random_formula(rng, ring, count) for count in (split, leaves - split))
        signs, function, polynomial, kind = rng.choice(OPERATORS)
        text = f"({a[0]}{rng.choice(signs)}{b[0]})"
        truth = list(map(int, map(function, a[1], b[1])))
        f, expression = polynomial(a[2], b[2]), kind(a[3], b[3])
    if rng.random() < 0.3:
        return rng.choice(["~", "not ", "!"]) + text, [1 - t for t in truth], 1 + f, ~expression
    return text, truth, f, expression


@pytest.mark.parametrize("inputs", range(1, 9))
def test_random_formulas_compile_to_their_truth_tables_and_read_back(inputs):
    rng, ring = random.Random(inputs), BooleanRing(inputs)
    for _ in range(25):
        text, truth, f, expression = random_formula(rng, ring, rng.randint(1, 3 * inputs))
        for formula in text, expression, f:
            network = compile_formula(formula, inputs=inputs)
            assert network(cube(inputs))[:, 0].tolist() == network.predict(cube(inputs)).tolist()
            assert network(cube(inputs))[:, 0].tolist() == truth
            assert class_polynomials(network) == {0: 1 + f, 1: f}


def test_the_torch_module_is_exact_even_in_float32():
    text, truth, _, _ = random_formula(random.Random(0), BooleanRing(6), 30)
    module = compile_formula(text, inputs=6).to_torch().float()
    assert module(torch.tensor(cube(6)).float())[:, 0].tolist() == truth
    assert 0 < sum(truth) < 64


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("x1 | x2 & ~x3", lambda a, b, c: a or (b and not c)),
        ("x1 & x2 ^ x3 | x1", lambda a, b, c: ((a and b) != c) or a),
        ("x1 | x2 ^ x3 & x1", lambda a, b, c: a or (b != (c and a))),
        ("x1 -> x2 -> x3", lambda a, b, c: a <= (b <= c)),
        ("x1 | x2 -> x3 <-> x1", lambda a, b, c: ((a or b) <= c) == a),
        ("x1 ^ x2 ^ x3 ^ x1 ^ true", lambda a, b, c: b == c),
        ("not not X_3 and\n1 or False", lambda a, b, c: c),
        ("x3 & x3 & (x1 | ~x1)", lambda a, b, c: c),
        ("x3 & ~x3", lambda a, b, c: 0),
    ],
)
def test_precedence_and_repeats(text, function):
    assert table(text) == [function(*row) for row in cube(3).tolist()]


def test_named_variables_and_sympys_other_operators():
    a, b, c = sympy.symbols("a b c")
    kinds = boolalg.ITE, boolalg.Nand, boolalg.Nor, boolalg.Xnor, boolalg.Equivalent
    for formula in (kind(a, b, c) for kind in kinds):
        rows = (dict(zip((c, a, b), map(bool, row), strict=True)) for row in cube(3))
        assert table(formula, inputs=[c, a, b]) == [bool(formula.subs(row)) for row in rows]
    assert table("wet & ~rain", inputs=("rain", "wet")) == [0, 1, 0, 0]
    assert (table(sympy.true), table(False), table("0", inputs=2)) == ([1, 1], [0, 0], [0] * 4)


@pytest.mark.parametrize("seed", range(8))
def test_an_ideal_compiles_to_its_zero_set(seed):
    rng, words = random.Random(seed), all_words(5)
    texts = [random_text(rng, 5) for _ in range(seed % 4)]
    assert table(BooleanRing(5).ideal(texts)) == [w in zeros_of(texts, 5) for w in words]
    code = random_code(seed, 5, [0, 32, 1, *range(5, 30, 5)][seed])
    assert table(code) == table(nialg.neural_ideal(code)) == [w in set(code) for w in words]
    text = random_text(rng, 5)
    assert table(BooleanRing(5)(text)) == [value(text, w) for w in words]


def test_wide_formulas_are_not_tabulated():
    rows = np.random.default_rng(0).integers(2, size=(50, 300))
    parity = compile_formula(" ^ ".join(f"x{i}" for i in range(1, 301)))
    assert np.array_equal(parity(rows)[:, 0], rows.sum(axis=1) % 2)
    members = compile_formula(nialg.neural_ideal(Code(rows[:20])))
    assert members(rows)[:, 0].tolist() == [1] * 20 + [0] * 30


def test_a_pseudo_monomial_is_one_neuron_with_the_one_norm_in_its_bias():
    gate = compile_formula(BooleanRing(4)("x1*x2*(1-x4)"))
    assert gate == Network([([[1, 1, 0, -1]], [-1]), ([[1]], [0])], output_threshold=0.5)
    assert gate == compile_formula("x1 & x2 & ~x4")
    assert compile_formula(BooleanRing(99).pseudo_monomial(off=range(1, 100))).sizes == (99, 1, 1)


def exact_neurons(inputs, biases):
    """The truth tables that one neuron with small weights outputs exactly."""
    weights = np.array(list(product(np.arange(-2, 2.5, 0.5), repeat=inputs)))
    outputs = np.vstack([(weights @ cube(inputs).T + bias).clip(0) for bias in biases])
    return set(map(tuple, outputs[np.isin(outputs, (0, 1)).all(axis=1)].tolist()))


def test_one_neuron_outputs_exactly_the_pseudo_monomials_and_zero():
    subcubes = {
        tuple(all(c in ("*", bit) for c, bit in zip(pattern, w, strict=True)) for w in all_words(3))
        for pattern in product("01*", repeat=3)
    }
    assert exact_neurons(3, np.arange(-5, 5, 0.5)) == subcubes | {(0,) * 8}


def test_not_needs_a_bias():
    assert (1, 0) in exact_neurons(1, [1]) - exact_neurons(1, [0])
    generator = np.random.default_rng(0)
    unbiased = Network((generator.normal(size=shape), None) for shape in [(9, 1), (9, 9), (1, 9)])
    assert unbiased([0]).item() == 0 != compile_formula("~x1")([0]).item()


def test_a_gate_is_read_back_with_strict():
    gate, ring = compile_formula("x1 & x2"), BooleanRing(2)
    assert neuron_polynomials(gate, strict=True) == {(1, 0): ring("x1*x2")}
    assert neuron_polynomials(gate)[1, 0]("01") == 1


def test_or_needs_a_second_layer_only_for_an_exact_neuron():
    assert (0, 1, 1, 1) not in exact_neurons(2, np.arange(-5, 5, 0.5))
    by_formula = compile_formula("x1 | x2")
    assert by_formula == Network([([[-1, -1]], [1]), ([[-1]], [1])], output_threshold=0.5)
    assert equivalent(by_formula, Network([([[1, 1]], None)], output_threshold=0.5))


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [
        ("", 1, "the end"),
        ("x1 &", 5, "the end"),
        ("x1 & & x2", 6, "'&'"),
        ("x1 x2", 4, "'x2'"),
        ("(x1 | x2", 9, "the end"),
        ("x1 | x2)", 8, r"'\)'"),
        ("x1 & x0", 6, "'x0'"),
        ("x1 and rain", 8, "'rain'"),
        ("x1 ~ x2", 4, "'~'"),
        ("x1*(1-x2)", 3, r"'\*'; for a polynomial"),
        ("x1 & x2 >> x3", 9, "'>>'"),
        ("x1 >> x2 & x3", 10, "'&'"),
        ("x1 <-> x2 <-> x3", 11, "'<->'"),
        ("__import__('os')", 1, "'__import__'"),
        ("x" + "9" * 5000, 1, "'x999"),
    ],
    ids=lambda part: str(part)[:20],
)
def test_a_malformed_formula_is_refused_with_its_position(text, position, message):
    with pytest.raises(nialg.InputError, match=f"at position {position}, found {message}"):
        compile_formula(text)


@pytest.mark.parametrize(
    ("formula", "inputs", "message"),
    [
        ("x3", 2, "x1 to x2"),
        ("x2", ["a"], "variables a"),
        ("x1", 0, "1 or more"),
        ("a", ["a", "a"], "different names"),
        ("a", ["a", "or"], "words of the logic"),
        ("a", "ab", "list of different names"),
        (sympy.Symbol("a"), None, "inputs="),
        (sympy.Symbol("x1") + 1, None, "Add is not a logical operator"),
        (sympy.Symbol("x1") > 1, None, "not a logical operator"),
        (BooleanRing(3)("x1"), 2, "3 variables"),
        (None, None, "expected a formula"),
    ],
)
def test_bad_arguments(formula, inputs, message):
    with pytest.raises(nialg.InputError, match=message):
        compile_formula(formula, inputs=inputs)


def test_limits(monkeypatch):
    assert table("(x1 -> x2 | x1 ^ x2 & " * 100 + "x1" + ")" * 100) == [1, 1, 1, 1]
    assert table("~" * 5001 + "x1" + " & 1" * 5000) == [1, 0]
    with pytest.raises(nialg.LimitError, match="MAX_NESTING"):
        compile_formula("(" * 5000)
    for limit in "MAX_NEURONS", "MAX_TEXT_LENGTH", "MAX_MEMORY_BYTES":
        with monkeypatch.context() as patch, pytest.raises(nialg.LimitError, match=limit):
            patch.setattr(nialg.limits, limit, 2)
            compile_formula("x1 ^ x2 ^ x1")


PIECES = [*"()~&|^01 x²٣", "x1", "x2", "x3 ", "->", ">>", "<->", " not ", " and "]


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_an_exact_network_or_our_error(text):
    with suppress(nialg.NialgError):
        assert set(table(text, inputs=3)) <= {0, 1}
