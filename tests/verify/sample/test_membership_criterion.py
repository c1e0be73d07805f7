import json
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Code, GroebnerBasis, neural_ideal, verify
from nialg.verify.sample import certification
from tests.oracles import ORDERS, all_words, random_code, random_text, zeros_of


def test_every_code_on_three_neurons():
    words = all_words(3)
    for code in Code.all_codes(3):
        report = verify.membership_criterion(code, words)
        assert (report.status, report.counterexamples) == ("holds", ())
        assert report.members.tolist() == [word in list(code) for word in words]


def test_own_generators_hold_iff_their_zeros_are_the_code():
    rng, outcomes = random.Random(0), set()
    for _ in range(150):
        texts = [random_text(rng, 3) for _ in range(rng.randint(0, 3))]
        zeros = zeros_of(texts, 3)
        words = zeros ^ set(rng.sample(all_words(3), rng.randint(0, 1)))
        report = verify.membership_criterion(Code(sorted(words), neurons=3), [], generators=texts)
        assert report.status == ("holds" if words == zeros else "refuted")
        assert {witness.word for witness in report.counterexamples} == words ^ zeros
        outcomes.add((words <= zeros, words >= zeros))
    assert len(outcomes) == 3


def test_generators_in_every_form():
    code = random_code(2, 4, 7)
    ideal = neural_ideal(code)
    forms = [ideal, ideal.canonical_form(), ideal.characteristic_polynomials()]
    for generators in [*forms, *map(ideal.groebner_basis, ORDERS)]:
        report = verify.membership_criterion(code, all_words(4), generators=generators)
        assert report.holds
        assert [route.name for route in report.routes] == ["certification", "evaluation", "lookup"]
    for word in "10", "1" * (code.neurons + 1):
        with pytest.raises(nialg.RingMismatchError):
            verify.membership_criterion(code, [], generators=neural_ideal([word]).groebner_basis())


def test_a_basis_must_be_the_reduced_one():
    ring, code = BooleanRing(3), Code(["000", "110"])

    def flaw(*texts, order="lex", **changes):
        basis = GroebnerBasis.of(ring, order, [ring(text).terms for text in texts])
        report = verify.membership_criterion(code, [], generators=replace(basis, **changes))
        return report.status, "".join(witness.reason for witness in report.counterexamples)

    assert flaw("x3", "x1+x2") == ("holds", "")
    assert "not reduced" in flaw("x3", "x1+x2+x3")[1]
    assert "not reduced" in flaw("x3", "x1+x2", "x2*x3")[1]
    assert "more monomials are standard" in flaw("x3", "x1*x2+x2")[1]
    assert "do not increase" in flaw("x3", "x3", "x1+x2")[1]
    assert "do not increase" in flaw("x3", "x1+x2", support=(0b010, 0b000))[1]
    assert "do not increase" in flaw("x3", "x1+x2", leaders=(0b100, 0b001))[1]
    assert "not its largest" in flaw("x3", "x1+x2", leaders=(0b001, 0b010), support=(0b100,))[1]
    assert "not its largest" in flaw("x3", "x1+x2", support=(0b100,))[1]
    assert "not its largest" in flaw("x3", "x1+x2", support=())[1]


def test_a_basis_claimed_for_another_order():
    code = Code(["000", "010", "001", "111"])
    claimed = replace(neural_ideal(code).groebner_basis("lex"), order="deglex")
    assert verify.membership_criterion(code, [], generators=claimed).status == "refuted"


def test_routes_say_what_was_checked():
    code, words = Code.random(12, 300, seed=1), Code.random(12, 50, seed=2)
    generators = len(neural_ideal(code).groebner_basis())
    routes = verify.membership_criterion(code, words).routes
    found = {(r.name, r.engine, r.note): (r.checked, r.total) for r in routes}
    assert found["certification", "bits", ""] == (generators, generators)
    assert found["evaluation", "bits", ""] == (50 * generators, 50 * generators)
    assert found["lookup", "bitmask", ""] == (50, 50)
    assert found["evaluation", "flint", "on a seeded sub-code"][0] > 0
    assert {r.engine for r in verify.membership_criterion(["10"], ["10"]).routes} == {
        "flint",
        "bitmask",
    }


def test_an_engine_out_of_reach_is_never_a_pass():
    code = random_code(0, 40, 5)
    routes = verify.membership_criterion(code, code, engines="all").routes
    assert {route.engine for route in routes if route.note} == {"sympy"}
    assert {r.engine for r in routes if r.checked and not r.note} == {
        "bits",
        "flint",
        "galois",
        "bitmask",
    }
    assert verify.membership_criterion(code, code, engines="sympy").status == "undecided"
    for engines in "magma", [], ["all", "bits"], [["bits"]]:
        with pytest.raises(ValueError, match="engines must be"):
            verify.membership_criterion(code, code, engines=engines)


def test_out_of_time_is_neither_true_nor_false():
    report = verify.membership_criterion(["10"], ["10"], timeout=0)
    assert (report.status, report.holds, report.to_dict()["holds"]) == ("undecided", False, False)
    assert "time limit" in str(report)
    with pytest.raises(nialg.UndecidedError):
        bool(report)


def test_a_report_travels():
    report = verify.membership_criterion(["10"], ["10", "00", "10"], generators=["x1"])
    plain = json.loads(json.dumps(report.to_dict()))
    assert (plain["status"], plain["words"], plain["members"]) == ("refuted", 3, 2)
    assert plain["counterexamples"][0]["generator"] == "x1"
    copy = pickle.loads(pickle.dumps(report))
    assert copy.to_dict() == plain
    assert np.array_equal(copy.members, [True, False, True])


@pytest.mark.parametrize("order", ORDERS)
def test_a_surplus_monomial_is_not_standard_for_the_code(order):
    ring, refuted = BooleanRing(3), 0
    for code in list(Code.all_codes(3))[::5]:
        true = neural_ideal(code).groebner_basis(order)
        for kept in true[1:], true[:-1], []:
            if len(kept) < len(true):
                basis = GroebnerBasis.of(ring, order, [g.terms for g in kept])
                surplus = certification.basis_flaw(basis, code).monomial
                assert surplus in basis.standard_monomials()
                assert surplus not in true.standard_monomials()
                refuted += 1
    assert refuted > 100


@pytest.mark.parametrize(
    ("words", "surplus"), [([], "1"), (["000", "100"], "x3"), (["000", "001", "010"], "x1")]
)
def test_the_count_stops_at_the_first_monomial_too_many(words, surplus):
    nothing = GroebnerBasis.of(BooleanRing(3), "lex", [])
    assert str(certification.basis_flaw(nothing, Code(words, neurons=3)).monomial) == surplus


def test_the_witness_of_an_unreduced_basis_is_its_least_reducible_monomial():
    ring, code = BooleanRing(3), Code(["000"])
    basis = GroebnerBasis.of(ring, "lex", [ring(g).terms for g in ["x3", "x2", "x1+x2+x3"]])
    assert certification.basis_flaw(basis, code).monomial == ring("x3")


def test_the_zeros_are_listed_up_to_a_limit_beyond_the_size_of_the_code():
    def status(neurons):
        # Nothing is known until x1 is assigned, and then the other variables are all equal to it.
        generators = [f"x1 + x{i}" for i in range(2, neurons + 1)]
        code = ["0" * neurons, "1" * neurons]
        return verify.membership_criterion(code, [], generators=generators).status

    assert (status(22), status(23)) == ("holds", "undecided")


def test_leaders_that_leave_few_monomials_spare_the_listing(monkeypatch):
    monkeypatch.setattr(certification, "zeros", None)
    assert verify.membership_criterion(["00", "11"], [], generators=["x1 + x2"])


def test_the_count_of_members_in_words():
    report = verify.membership_criterion(["10"], ["10", "00", "10"])
    assert report.findings() == ["Words in the code: 2 of 3."]
    assert not verify.membership_criterion([], ["10", "01"]).members.any()


def test_an_engine_is_credited_with_the_basis_alone():
    assert "evaluation (flint basis)" in str(verify.membership_criterion(["1"], ["1"]))
    by_sympy = verify.membership_criterion(["1"], ["1"], engines="sympy")
    assert "evaluation (sympy basis)" in str(by_sympy)
    given = str(verify.membership_criterion(["1"], ["1"], generators="1-x1"))
    assert "evaluation (given)" in given
    assert "lookup (bitmask)" in given
    with pytest.raises(nialg.InputError, match="own generators"):
        verify.membership_criterion(["1"], ["1"], generators="1-x1", engines="all")
