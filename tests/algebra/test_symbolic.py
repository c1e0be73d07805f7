"""Symbolic ideals against sets of words, while any use of a `Code` or of zeros raises."""

import pickle
import random
from contextlib import contextmanager
from itertools import product

import pytest

import nialg
from nialg import BooleanRing, Code, neural_ideal
from nialg.algebra import symbolic
from nialg.algebra.groebner.from_generators import macaulay, methods, pairs
from nialg.algebra.groebner.reduction import division
from tests.oracles import all_words, random_code, random_text, zeros_of


@contextmanager
def no_words():
    def forbidden(*_args, **_options):
        raise AssertionError("a symbolic ideal used words")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Code, "__init__", forbidden)
        patch.setattr(Code, "__getattribute__", forbidden)
        patch.setattr(Code, "__len__", forbidden)
        patch.setattr(methods, "Search", forbidden)
        patch.setattr("nialg.algebra.system.System.values", forbidden)
        patch.setattr("nialg.algebra.sources.all_zeros", forbidden)
        yield


def basis(words, neurons, names=None):
    return list(neural_ideal(Code(sorted(words), neurons=neurons), names=names).groebner_basis())


def check_the_dictionary(first, second, dropped):
    a, b, m = set(first), set(second), first.neurons
    shadows = {"".join(c for i, c in enumerate(w, 1) if i not in dropped) for w in a}
    kept = [f"x{i}" for i in range(1, m + 1) if i not in dropped]
    expected = [basis(a & b, m), basis(a | b, m), basis(a - b, m), basis(shadows, len(kept), kept)]
    J, K = neural_ideal(first).symbolic(), neural_ideal(second).symbolic()
    with no_words():
        results = J + K, J & K, J.quotient(K), J.eliminate(dropped)
        assert [list(ideal.groebner_basis()) for ideal in results] == expected
        assert (J <= K, J == K, J > K) == (a >= b, a == b, a < b)
        assert results[0].count_zeros() == len(a & b)
        assert results[1] <= J <= results[2]


def test_every_pair_of_codes_on_two_neurons():
    for first, second in product(Code.all_codes(2), repeat=2):
        check_the_dictionary(first, second, [1])


@pytest.mark.parametrize("few_products", [0, 1 << 16])
def test_seeded_codes(few_products, monkeypatch):
    monkeypatch.setattr(symbolic, "_FEW_PRODUCTS", few_products)
    rng = random.Random(few_products)
    for seed in range(9):
        m = seed % 9
        dropped = rng.sample(range(1, m + 1), rng.randint(0, m))
        check_the_dictionary(random_code(seed, m), random_code(100 + seed, m), dropped)


@pytest.mark.parametrize(("neurons", "size"), [(12, 10), (14, 1), (30, 12), (70, 25)])
def test_larger_codes(neurons, size, monkeypatch):
    monkeypatch.setattr(symbolic, "_FEW_PRODUCTS", 0)
    first, second = random_code(1, neurons, size), random_code(2, neurons, size)
    check_the_dictionary(first, second | Code(list(first)[::2]), [2, neurons - 1])


def test_what_is_made_from_a_symbolic_ideal_is_symbolic():
    ring, code = BooleanRing(5), random_code(0, 5, 13)
    plain, other = neural_ideal(code), ring.ideal("x1*x2 + x5")
    J = plain.symbolic()

    def made_from(J):
        return [
            J + other,
            other + J,
            other * J,
            other.quotient(J),
            J.substitute({1: "x2 + x3"}),
            J.eliminate([2]).eliminate([1]),
            J.polarization(),
            J.subcube_decomposition()[0],
            pickle.loads(pickle.dumps(J)),
        ]

    def answers(J):
        forms = list(J.canonical_form()), list(J.canonical_form(max_degree=2))
        return J.count_zeros(), "x3*x4" in J, list(J.groebner_basis("deglex")), forms

    expected = [answers(ideal) for ideal in made_from(plain)]
    with no_words():
        assert [answers(ideal) for ideal in made_from(J)] == expected
        assert all(ideal.symbolic() is ideal for ideal in made_from(J))
    for mixed in plain + J, J + plain, plain & J, plain.quotient(J):
        assert mixed.symbolic() is mixed
    assert J.variety() == code and hash(J) == hash(plain) and plain.symbolic() is not plain


def test_a_large_basis_is_kept_without_its_zeros():
    code = random_code(0, 20, 600)
    J = neural_ideal(code).symbolic()
    size = len(code)
    assert b"nialg.codes" not in pickle.dumps(J)
    with no_words():
        J = pickle.loads(pickle.dumps(J))
        assert J.count_zeros() == size and "x1" not in J and J.generators()[5] * J.ring("x1") in J
    assert J.vanishes(code).all() and J.variety() == code


def test_ideals_from_generators():
    rng, ring = random.Random(3), BooleanRing(5)
    for _ in range(30):
        first, second = ([random_text(rng, 5, 3) for _ in range(rng.randint(0, 3))] for _ in "JK")
        a, b = zeros_of(first, 5), zeros_of(second, 5)
        J, K = ring.ideal(first).symbolic(), ring.ideal(second)
        assert set(J.quotient(K).variety()) == a - b and set((K & J).variety()) == a | b
        assert J.vanishes(all_words(5)).tolist() == [word in a for word in all_words(5)]
        for engine in "bits", "flint":
            with no_words():
                found = list(J.groebner_basis(engine=engine))
            assert found == basis(a, 5)
    with pytest.raises(nialg.InputError, match="works from zeros"):
        J.groebner_basis(engine="galois")


def lemma_3_5_holds():
    codes = [random_code(seed, 4) for seed in range(12)]
    larger = [code | codes[0] for code in codes]
    J = {code: neural_ideal(code).symbolic() for code in codes + larger}
    return all(
        (J[D] <= J[C]) == (C <= D) and neural_ideal(C & D) <= J[C] + J[D]
        for C, D in product(codes, codes + larger)
    )


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (division.Divider, "times", lambda right: lambda *given: right(*given) ^ 1),
        (division.Divider, "normal_form", lambda right: lambda *given: right(*given) & ~1),
        (macaulay, "_echelon_in_python", lambda right: lambda vectors: right(vectors)[1:]),
        (pairs.Pairs, "take", lambda right: lambda *given: right(*given) and set()),
    ],
)
def test_a_planted_fault_fails_the_natural_theorem_test(owner, name, fault, monkeypatch):
    monkeypatch.setattr(owner, name, fault(getattr(owner, name)))
    assert not lemma_3_5_holds()


def test_with_no_fault_it_passes():
    assert lemma_3_5_holds()


def test_a_stored_symbolic_ideal_opens():
    stored = (
        b"cnialg.algebra.ideal\nIdeal\np0\n(cnialg.algebra.ring\nBooleanRing\np1\n(I2\ntp2\nRp3\n"
        b"cnialg.algebra.symbolic\nSymbolic\np4\n(g3\n(cnialg.algebra.polynomial\nPolynomial\np5\n"
        b"(g3\n(I2\nI1\ntp6\ntp7\nRp8\ntp9\ntp10\nRp11\ntp12\nRp13\n."
    )
    J = pickle.loads(stored)
    assert J.symbolic() is J and neural_ideal(["00", "11"]) == J
