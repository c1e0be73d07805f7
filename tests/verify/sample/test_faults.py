"""The checks can fail: each planted fault is caught, with a witness."""

from dataclasses import replace

import numpy as np
import pytest

from nialg import Capture, Code, DisagreementError, GroebnerBasis, Polynomial, neural_ideal, verify
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.system import System
from nialg.verify.sample import certification, symbolic
from nialg.verify.sample import descending_chain as chain
from nialg.verify.sample import stabilization as growth
from nialg.verify.sample.bases import Bases, Certified
from nialg.verify.sample.bitmask import Rows
from nialg.verify.sample.membership_criterion import compare_membership


def dropped(basis, position):
    leaders = basis.leaders[:position] + basis.leaders[position + 1 :]
    return replace(basis, leaders=leaders, tails=np.delete(basis.tails, position, axis=0))


def flipped(basis, position):
    tails = basis.tails.copy()
    tails[position, 0] ^= 1
    return replace(basis, tails=tails)


def test_a_dropped_generator_leaves_a_surplus_standard_monomial(certified):
    code, basis = certified
    position = len(basis) - 2
    report = verify.membership_criterion(code, code, generators=dropped(basis, position))
    assert (report.status, report.holds, bool(report)) == ("refuted", False, False)
    (surplus,) = report.counterexamples[0].monomial.terms
    assert surplus == basis.leaders[position]


def test_a_flipped_coefficient_gives_a_word_at_which_the_generator_is_1(certified):
    code, basis = certified
    report = verify.membership_criterion(code, code, generators=flipped(basis, len(basis) - 2))
    (witness,) = report.counterexamples
    assert report.status == "refuted"
    assert witness.word in code
    assert witness.generator == basis[-2] + 1
    assert witness.generator(witness.word) == 1


@pytest.mark.parametrize("fault", [dropped, flipped])
def test_a_faulty_engine_is_a_disagreement(certified, monkeypatch, fault):
    code, basis = certified
    monkeypatch.setattr(engines, "basis_of_code", lambda *_: fault(basis, 1))
    with pytest.raises(DisagreementError, match="fails certification") as caught:
        verify.membership_criterion(code, code)
    assert caught.value.witness.monomial or caught.value.witness.generator


@pytest.mark.parametrize("index", [3, 4], ids=["member", "outsider"])
def test_a_corrupted_bitmask_answer(certified, monkeypatch, index):
    code, basis = certified
    outsider = next(iter(Code.random(code.neurons, 13, seed=0) - code))
    words, honest = [*list(code)[:4], outsider], Code.contains
    monkeypatch.setattr(Code, "contains", lambda c, w: honest(c, w) ^ (np.arange(len(w)) == index))
    with pytest.raises(DisagreementError) as caught:
        verify.membership_criterion(code, words, generators=basis)
    witness = caught.value.witness
    assert (witness.index, witness.word) == (index, words[index])
    assert witness.generator(outsider) == 1 if index == 4 else witness.generator is None


def test_a_chain_that_is_not_nested(certified):
    code, _ = certified
    words = list(code)
    report = verify.descending_chain([words[:2], words[1:8], words[:5] + words[6:]])
    assert report.status == "refuted"
    assert [(w.index, w.word) for w in report.counterexamples] == [(0, words[0]), (1, words[5])]
    assert all(witness.generator(witness.word) == 1 for witness in report.counterexamples)


def test_stored_words_corrupted_after_the_basis_is_built(certified):
    code, basis = certified
    rows = code.to_array()
    rows[0] = (Code.random(code.neurons, 13, seed=0) - code).to_array()[0]
    corrupted = Certified(Code(rows), replace(basis, zeros=Code(rows)), "bits", ())
    with pytest.raises(DisagreementError) as caught:
        compare_membership(
            corrupted.basis, corrupted.system, "bits", corrupted.code, Rows.of(code.to_array()[:3])
        )
    assert caught.value.witness.word == next(iter(code))
    with pytest.raises(DisagreementError) as caught:
        chain.compare_step(corrupted, corrupted)
    assert caught.value.witness.word in code ^ corrupted.code


def test_the_larger_code_corrupted_in_either_direction():
    small, large, other = map(Bases().of, map(Code, (["10"], ["10", "11"], ["00", "11"])))
    for stale in replace(large, code=other.code), replace(other, code=large.code):
        with pytest.raises(DisagreementError, match="inclusion") as caught:
            chain.compare_step(small, stale)
        assert caught.value.witness.word == "10"


@pytest.mark.parametrize(("larger", "remainder"), [(["10", "11"], 1), (["11"], 0)])
def test_a_faulty_division_is_a_disagreement(monkeypatch, larger, remainder):
    monkeypatch.setattr(symbolic.Divider, "normal_form", lambda *_: remainder)
    with pytest.raises(DisagreementError, match="division"):
        verify.descending_chain([["10"], larger])


def test_a_remainder_counts_when_only_a_sample_is_divided(monkeypatch):
    monkeypatch.setattr(symbolic, "_DIVIDE_IN_FULL", 0)
    monkeypatch.setattr(symbolic, "_seeded", lambda _: [0])
    assert verify.descending_chain([["100"], ["100", "110"]])
    assert verify.descending_chain([["100"], ["000", "010"]]).status == "refuted"
    monkeypatch.setattr(symbolic.Divider, "normal_form", lambda *_: 1)
    with pytest.raises(DisagreementError, match="division"):
        verify.descending_chain([["100"], ["100", "110"]])


@pytest.mark.parametrize("choice", ["all", ["bits", "galois"]])
def test_engines_that_differ(monkeypatch, choice):
    honest = engines.basis_of_code

    def faulty(ring, code, order, engine):
        basis = honest(ring, code, order, engine)
        return flipped(basis, 0) if engine == "galois" else basis

    monkeypatch.setattr(engines, "basis_of_code", faulty)
    with pytest.raises(DisagreementError, match="galois give different bases"):
        verify.membership_criterion(["10", "01"], ["11"], engines=choice)


@pytest.mark.parametrize(
    "check", [verify.membership_criterion, lambda *codes: verify.descending_chain(codes)]
)
def test_the_second_opinion_is_heard(monkeypatch, check):
    honest = engines.basis_of_code

    def faulty(ring, code, order, engine):
        basis = honest(ring, code, order, engine)
        return flipped(basis, 0) if engine == "flint" else basis

    monkeypatch.setattr(engines, "basis_of_code", faulty)
    code = Code.random(12, 300, seed=0)
    with pytest.raises(DisagreementError, match="flint"):
        check(code, code)


def test_the_witness_of_a_false_member_can_be_the_first_generator(monkeypatch):
    monkeypatch.setattr(Code, "contains", lambda _, words: np.ones(len(words), bool))
    with pytest.raises(DisagreementError) as caught:
        verify.membership_criterion(["0"], ["1"])
    assert str(caught.value.witness.generator) == "x1"


def test_an_evaluation_that_misses_a_nonzero_value_is_caught_by_the_count(monkeypatch):
    monkeypatch.setattr(System, "first_nonzero", lambda _, rows: np.full(len(rows), -1))
    basis = neural_ideal(["10"]).groebner_basis()
    with pytest.raises(DisagreementError, match="fewer"):
        verify.membership_criterion(["10", "11"], [], generators=basis)


@pytest.mark.parametrize("size", [1, 40, 1300])
def test_a_division_that_always_gives_0_fails_its_control(monkeypatch, size):
    code = Code.random(16, size, seed=0)
    monkeypatch.setattr(symbolic.Divider, "normal_form", lambda *_: 0)
    with pytest.raises(DisagreementError, match="control") as caught:
        verify.descending_chain([list(code)[::2], code], engines="bits")
    assert caught.value.witness(next(iter(code))) == 1


def test_division_has_a_control_when_there_is_no_generator(monkeypatch):
    monkeypatch.setattr(symbolic.Divider, "normal_form", lambda *_: 0)
    with pytest.raises(DisagreementError, match="control"):
        verify.descending_chain([["1"], ["0", "1"]])


@pytest.mark.parametrize("generators", [None, ["x1 + x2"]])
def test_an_evaluation_that_always_gives_0_fails_its_control(monkeypatch, generators):
    monkeypatch.setattr(System, "first_nonzero", lambda _, rows: np.full(len(rows), -1))
    with pytest.raises(DisagreementError, match="control"):
        verify.membership_criterion(["00", "11"], ["00"], generators=generators)


def test_a_solver_that_loses_zeros_confirms_nothing(monkeypatch):
    monkeypatch.setattr(certification, "zeros", lambda *_, **__: iter(()))
    with pytest.raises(DisagreementError, match="0 zeros for 1 words"):
        verify.membership_criterion(["10"], ["10"], generators=["x2"])


@pytest.mark.parametrize("size", [3, 1300])
@pytest.mark.parametrize("way", ["index", "loop", "text"])
def test_a_fault_in_the_polynomials_that_users_see(monkeypatch, size, way):
    element, text = GroebnerBasis._element, Polynomial.__repr__
    owner, name, fault = {
        "index": (GroebnerBasis, "_element", lambda basis, k: element(basis, k) + 1),
        "loop": (GroebnerBasis, "__iter__", lambda basis: iter(basis[1:])),
        "text": (Polynomial, "__repr__", lambda g: f"{text(g)} + 1"),
    }[way]
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(DisagreementError, match="generator"):
        verify.membership_criterion(Code.random(16, size, seed=0), [])


@pytest.mark.parametrize("misses", [0, 2])
def test_miscounted_held_out_words_are_a_disagreement(monkeypatch, misses):
    honest = growth.count_growth
    monkeypatch.setattr(growth, "count_growth", lambda *rows: replace(honest(*rows), misses=misses))
    with pytest.raises(DisagreementError, match="held-out"):
        verify.stabilization(["10"], held_out=["11"])


@pytest.mark.parametrize("shown", ["x1", "x1 + x2 + 1"], ids=["a term less", "a term more"])
def test_a_generator_is_shown_and_printed_with_exactly_its_terms(monkeypatch, shown):
    basis = neural_ideal(["00", "11"]).groebner_basis()
    assert list(map(str, basis)) == ["x1 + x2"]
    with monkeypatch.context() as patch, pytest.raises(DisagreementError, match="prints as"):
        patch.setattr(Polynomial, "__repr__", lambda _: shown)
        symbolic.check_handed_out(basis)
    monkeypatch.setattr(GroebnerBasis, "_element", lambda *_: basis.ring(shown))
    with pytest.raises(DisagreementError, match="differs"):
        symbolic.generator(basis, 0)


def test_a_solver_that_repeats_zeros_confirms_nothing(monkeypatch):
    monkeypatch.setattr(certification, "zeros", lambda *_, **__: [np.array([[True, False]] * 2)])
    with pytest.raises(DisagreementError, match="2 zeros for 1 words"):
        verify.membership_criterion(["10"], ["10"], generators=["x2"])


@pytest.mark.parametrize("word", ["110", "101", "000"])
def test_a_listed_counterexample_shows_the_generator_that_was_checked(monkeypatch, word):
    train, test = (Capture.from_words([each], [0]) for each in ("100", word))
    generator = verify.classification(train, test).counterexamples[0].generator
    element = GroebnerBasis._element
    monkeypatch.setattr(symbolic, "check_handed_out", lambda _: None)
    monkeypatch.setattr(
        GroebnerBasis, "_element", lambda *at: element(*at) + int(element(*at) == generator)
    )
    with pytest.raises(DisagreementError, match="differs"):
        verify.classification(train, test)
