"""False claims in valid archives: each is rejected, and never merely unreadable."""

import random
from itertools import combinations, permutations, product

import numpy as np
import pytest

from nialg.checker import check
from tests.checker.archives import KEYS, contents, cube, divides, packed, parts, reduced_basis, save

XOR = ["0110", "1010"]
CODE = ["00011", "00101", "01000", "01110", "10010", "10111", "11001", "11100", "11111", "00000"]


@pytest.fixture
def flaw(tmp_path):
    def run(members):
        established, reason = check.verdict(save(tmp_path / "c.zip", members))
        assert bool(established) != bool(reason)
        return reason

    return run


def with_basis(code, standard, generators):
    neurons = len((standard + code)[0])
    arrays = parts(code, neurons, standard, generators)
    return contents([code], neurons) | {f"0/{name}.npy": rows for name, rows in arrays.items()}


def accepts(neurons, order, arrays):
    try:
        check.check_basis(neurons, order, arrays)
    except check.Rejected:
        return False
    return True


def flips(array):
    for row, column, bit in np.ndindex(*array.shape, 8):
        changed = array.copy()
        changed[row, column] ^= 1 << bit
        yield changed


@pytest.mark.parametrize("order", KEYS)
@pytest.mark.parametrize("neurons", [0, 1, 2, 5, 8, 9])
def test_true_claims_are_accepted(flaw, order, neurons):
    words = random.Random(neurons).sample(cube(neurons), min(2**neurons, 17))
    codes = [[], words[:1], words[:8], words]
    assert not flaw(contents(codes, neurons, order, words[3:], [[0, 1, 2, 3], [1, 1], [2]]))


@pytest.mark.parametrize("order", KEYS)
@pytest.mark.parametrize("part", ["leaders", "standard", "tails"])
def test_flipping_any_bit_of_the_basis(flaw, order, part):
    members, name = contents([CODE], 5, order), f"0/{part}.npy"
    assert not flaw(members)
    for changed in flips(members[name]):
        assert flaw(members | {name: changed})


def test_flipping_any_bit_of_the_code(flaw):
    members = contents([XOR], 4)
    for changed in flips(members["0/words.npy"]):
        assert flaw(members | {"0/words.npy": changed})


@pytest.mark.parametrize("order", KEYS)
def test_dropping_a_generator(flaw, order):
    members = contents([CODE], 5, order)
    for i in range(len(members["0/leaders.npy"])):
        fewer = {n: np.delete(members[n], i, axis=0) for n in ("0/leaders.npy", "0/tails.npy")}
        assert "no leader divides" in flaw(members | fewer)


def test_another_order_is_rejected_exactly_where_the_basis_differs():
    rng, outcomes = random.Random(0), set()
    for size in [*range(33), *[8, 9, 10, 11] * 3]:
        code = rng.sample(cube(5), size)
        bases = {order: reduced_basis(code, 5, order) for order in KEYS}
        for true, claimed in permutations(KEYS, 2):
            same = sorted(bases[true][1]) == sorted(bases[claimed][1])
            assert accepts(5, claimed, parts(code, 5, *bases[true])) == same
            outcomes.add((true, claimed, same))
    assert len(outcomes) == 12


def test_the_order_comes_from_the_manifest(flaw):
    members = contents([["000", "010", "001", "111"]], 3, "lex")
    members["manifest.json"]["codes"][0]["order"] = "deglex"
    assert flaw(members) == "code 0: x1 is not its generator's largest term in deglex"


def test_a_basis_that_vanishes_but_generates_less(flaw):
    for extra in sorted(set(cube(5)) - set(CODE)):
        members = with_basis(CODE, *reduced_basis([*CODE, extra], 5, "lex"))
        assert "leave 11 monomials standard" in flaw(members)
    assert "leave 16 monomials standard" in flaw(with_basis(XOR, cube(4), []))


def test_a_basis_that_generates_more(flaw):
    assert "leave 9 monomials" in flaw(with_basis(CODE, *reduced_basis(CODE[1:], 5, "lex")))


def test_a_repeated_word_does_not_make_up_the_count(flaw):
    basis = reduced_basis([*XOR, "1111"], 4, "lex")
    assert "a word occurs twice" in flaw(with_basis([*XOR, XOR[0]], *basis))


def test_a_repeated_monomial_does_not_make_up_the_count(flaw):
    assert "occurs twice" in flaw(with_basis(["0", "1"], ["0", "0"], [["1"]]))
    assert "occurs twice" in flaw(with_basis(["0"], ["0"], [["1"], ["1"]]))


def test_a_groebner_basis_that_is_not_reduced(flaw):
    standard, generators = reduced_basis(XOR, 4, "lex")
    assert flaw(with_basis(XOR, standard, [*generators, ["0101"]])) == (
        "code 0: x2*x4 is neither standard nor a minimal leader, "
        "since its divisor x4 is not standard"
    )


def test_the_witness_names_the_generator_and_the_word(flaw, monkeypatch):
    monkeypatch.setattr(check, "CHUNK", 3)
    basis = reduced_basis(CODE, 5, "lex")
    assert not flaw(with_basis(CODE, *basis))
    for place in range(len(CODE)):
        code = [*CODE[:place], "01011", *CODE[place + 1 :]]
        leader = next(g[0] for g in basis[1] if sum(divides(t, "01011") for t in g) % 2)
        name = "*".join(f"x{i}" for i, bit in enumerate(leader, 1) if bit == "1")
        expected = f"code 0: the generator led by {name} is 1 at the word 01011"
        assert flaw(with_basis(code, *basis)) == expected


def test_the_witness_is_the_generator_that_was_changed(flaw):
    code = [f"0{word}0" for word in cube(4)]
    standard, generators = reduced_basis(code, 6, "lex")
    generators[-1].append("011110")
    expected = "code 0: the generator led by x1 is 1 at the word 011110"
    assert flaw(with_basis(code, standard, generators)) == expected


def test_every_candidate_on_two_neurons():
    codes = [list(code) for size in range(5) for code in combinations(cube(2), size)]
    truths = [(code, *reduced_basis(code, 2, "lex")) for code in codes]
    for roles in product("sl-", repeat=4):
        standard, leaders = (
            [t for t, r in zip(cube(2), roles, strict=True) if r == k] for k in "sl"
        )
        tails = [list(c) for size in range(5) for c in combinations(standard, size)]
        for chosen in product(tails, repeat=len(leaders)):
            generators = [[t, *tail] for t, tail in zip(leaders, chosen, strict=True)]
            for code, *truth in truths:
                arrays = parts(code, 2, standard, generators)
                assert accepts(2, "lex", arrays) == (truth == [standard, generators])


def test_every_staircase_on_three_neurons():
    for roles in product("sl-", repeat=8):
        standard, leaders = ([t for t in range(8) if roles[t] == kind] for kind in "sl")
        true = standard == [t for t in range(8) if all(t & s != s for s in leaders)]
        true &= all(t & s != s for s, t in permutations(leaders, 2))
        try:
            check.check_staircase(check.Basis(3, "lex", standard, leaders, None))
        except check.Rejected:
            assert not true
        else:
            assert true


def test_rows_may_come_in_any_order():
    rng = random.Random(0)
    for order in list(KEYS) * 5:
        lists = [CODE, *reduced_basis(CODE, 5, order)]
        code, standard, generators = (rng.sample(rows, len(rows)) for rows in lists)
        assert accepts(5, order, parts(code, 5, standard, generators))


def test_flipping_any_membership_answer(flaw):
    members = contents([XOR, cube(4)[:7]], 4, queries=cube(4)[2:13])
    for changed in flips(members["answers.npy"]):
        assert "answer" in flaw(members | {"answers.npy": changed})
    assert "beyond the 4" in flaw(members | {"queries.npy": members["queries.npy"] | 1})


def test_answers_belong_to_the_code_that_is_named(flaw):
    members = contents([XOR, ["1111"]], 4, queries=["1111", "0000"])
    members["manifest.json"]["membership"] = [1]
    assert not flaw(members | {"answers.npy": packed(["10"], 2)})
    assert flaw(members | {"answers.npy": packed(["00"], 2)})


def test_a_chain_is_accepted_iff_every_step_is_an_inclusion(flaw):
    codes = [["01"], ["01", "10"], ["00", "10"], ["00", "01", "10"]]
    for chain in product(range(4), repeat=3):
        first, second, third = (set(codes[k]) for k in chain)
        reason = flaw(contents(codes, 2, chains=[[0, 1], list(chain)]))
        assert bool(reason) != (first <= second <= third)
    assert flaw(contents(codes, 2, chains=[[1, 2]])).endswith("only code 1 has the word 01")


def test_one_false_basis_among_true_ones(flaw):
    members = contents([XOR] * 3, 4)
    for k in range(3):
        wrong = {f"{k}/words.npy": packed(["0110", "1111"], 4)}
        assert flaw(members | wrong).startswith(f"code {k}: ")
