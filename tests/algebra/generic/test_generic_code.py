"""Formulas about unknown codes, against what `Code` says of each of their values."""

import operator
import pickle
import random

import pytest

import nialg
from nialg import Code, InputError, LimitError, RingMismatchError, generic_code, verify
from nialg.algebra.generic import unknowns

COMPARISONS = [operator.le, operator.lt, operator.eq, operator.ne, operator.ge, operator.gt]


def word_of(*codes):
    return "".join("01"[word in code] for code in codes for word in Code.full(code.neurons))


def value(generic, word):
    present = [w for w in Code.full(generic.neurons) if generic.has(w)(word)]
    return Code(present, neurons=generic.neurons)


def sample(neurons, count):
    generator = random.Random(neurons)
    sizes = [0, 1 << neurons, *(generator.randint(1, 1 << neurons) for _ in range(count))]
    return [Code.random(neurons, size, seed=seed) for seed, size in enumerate(sizes)]


@pytest.mark.parametrize("neurons", [0, 2, 4])
def test_the_properties_are_those_of_each_code(neurons):
    K = generic_code(neurons)
    formulas = [K.is_simplicial(), K.is_intersection_complete(), K.is_max_intersection_complete()]
    for C in sample(neurons, 25):
        for code in C, C.intersection_completion():
            assert [F(word_of(code)) for F in formulas] == [
                code.is_simplicial(),
                code.intersection_completion() == code,
                code.maximal_words().intersection_completion() <= code,
            ]


@pytest.mark.parametrize(
    "derive",
    [
        lambda C: C.complement(),
        lambda C: C.maximal_words(),
        lambda C: C.intersection_completion(),
        lambda C: C.trunk([2]),
        lambda C: C.link([1, 3]),
        lambda C: C.restrict([3, 1]),
        lambda C: C.restrict([2, 2, 3, 1]),
    ],
)
def test_derived_codes_are_those_of_each_code(derive):
    derived = derive(generic_code(3))
    for C in sample(3, 12):
        assert value(derived, word_of(C)) == derive(C)


def test_faces_and_ideals():
    K = generic_code(3)
    for C in sample(3, 12):
        within = [w for w in Code.full(3) if any(int(w, 2) & ~int(v, 2) == 0 for v in C)]
        assert list(value(K.faces(), word_of(C))) == within
        for f in "x1*x2", "x1*(1-x3)*x2", "x1 + x2 + x3", "0", "1":
            assert K.satisfies(f)(word_of(C)) == (f in nialg.neural_ideal(C))


def test_two_codes_combine_and_compare():
    K = generic_code(2)
    L = generic_code(2)
    codes = list(Code.all_codes(2))
    for compare in COMPARISONS:
        expected = {word_of(C, D): compare(D, C) for C in codes for D in codes}
        assert compare(L, K).truth_table().tolist() == [expected[w] for w in sorted(expected)]
    for join in operator.or_, operator.and_, operator.sub, operator.xor:
        C = Code(["00", "01"])
        D = Code(["01", "11"])
        assert value(join(K, L), word_of(C, D)) == value(join(K, D), word_of(C)) == join(C, D)


@pytest.mark.parametrize("compare", COMPARISONS)
def test_sizes(compare):
    K = generic_code(3)
    L = generic_code(1)
    ones = [f"{n:010b}" for n in range(1024)]
    expected = [compare(word[:8].count("1"), word[8:].count("1")) for word in ones]
    assert compare(K.size(), L.size()).truth_table().tolist() == expected
    for k in [*range(11), 10**30]:
        expected = [compare(n.bit_count(), k) for n in range(256)]
        assert compare(K.size(), k).truth_table().tolist() == expected


@pytest.mark.parametrize(("neurons", "count"), [(3, 20), (5, 7_581), (6, 7_828_354)])
def test_simplicial_codes_count_to_the_dedekind_numbers(neurons, count):
    assert nialg.neural_ideal(generic_code(neurons).is_simplicial()).count_zeros() == count


def test_a_theorem_is_proved_and_a_conjecture_refuted_by_codes():
    K = generic_code(5)
    L = generic_code(5)
    both = [K.is_intersection_complete(), L.is_intersection_complete()]
    assert verify.claim((K & L).is_intersection_complete(), given=both).confirmed
    witness = verify.claim((L | K).is_intersection_complete(), given=both).counterexamples[0]
    C, D = witness.codes
    assert C.intersection_completion() == C and D.intersection_completion() == D
    assert (C | D).intersection_completion() != C | D and len(C) == len(D) == 1
    assert repr(C) in str(witness) and witness.to_dict()["codes"] == [list(C), list(D)]
    with pytest.raises(InputError, match=r"2 unknown codes: use \.codes"):
        _ = witness.code
    assert verify.claim(L <= K).counterexamples[0].codes[0] == Code([], neurons=5)
    assert verify.claim(~L.has({1, 3})).counterexamples[0].code == Code(["10100"])


def test_a_ring_joins_formulas_about_other_unknowns():
    K = generic_code(2)
    L = generic_code(2)
    agree = K.has("00").ring.all_of(~(K.has(word) ^ L.has(word)) for word in Code.full(2))
    assert verify.claim(K == L, given=agree) and verify.claim(agree, given=K == L)
    simplicial = nialg.neural_ideal(K.is_simplicial())
    assert verify.in_ideal(K.has("11"), simplicial).counterexamples[0].code == Code.full(2)


def test_an_unknown_stays_itself_in_a_pickle(monkeypatch):
    K = generic_code(2)
    copy, stated = pickle.loads(pickle.dumps([K, K.has("10")]))
    assert {K: 1}[copy] == 1 and verify.claim(stated >> K.has("10"))
    # Another process can give another unknown the same number.
    monkeypatch.setattr(unknowns, "_serials", iter([K.has("10").ring.unknowns[0][0]]))
    assert verify.claim(stated >> generic_code(2).has("10")).status == "refuted"


def test_refusals():
    K = generic_code(2)
    a, b = nialg.BooleanRing(2).gens
    with pytest.raises(LimitError, match="use fewer neurons"):
        generic_code(11)
    for mixed in (
        lambda: generic_code(3) >= K,
        lambda: K | Code(["1"]),
        lambda: K.satisfies(nialg.BooleanRing(3)("x1")),
        lambda: K.has("10") & (a | b),
    ):
        with pytest.raises(RingMismatchError):
            mixed()
    for wrong in (
        lambda: K.has("101"),
        lambda: K.satisfies(a | b),
        lambda: K.size() <= 1.5,
        lambda: "10" in K,
        lambda: bool(K),
        lambda: bool(generic_code(2) == K),
        lambda: 1 <= K.size() <= 3,
        lambda: K <= ["10"],
    ):
        with pytest.raises(InputError):
            wrong()
