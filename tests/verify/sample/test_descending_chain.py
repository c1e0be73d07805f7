from itertools import product

import pytest

import nialg
from nialg import Code, verify
from nialg.verify.sample import descending_chain as chain
from nialg.verify.sample import symbolic
from nialg.verify.sample.bases import Bases
from tests.oracles import random_code


def test_every_pair_of_codes_on_two_neurons():
    for first, second in product(Code.all_codes(2), repeat=2):
        report = verify.descending_chain([first, second])
        missing = set(first) - set(second)
        assert report.status == ("refuted" if missing else "holds")
        assert report.sizes == (len(first), len(second))
        for witness in report.counterexamples:
            assert witness.word in missing
            assert witness.generator(witness.word) == 1
            assert not any(map(witness.generator, second))


@pytest.mark.parametrize(("size", "in_full"), [(300, True), (1500, False)])
def test_division_is_reported_as_far_as_it_went(size, in_full):
    words = list(random_code(0, 30, size))
    report = verify.descending_chain([words[::4], words[::2], words])
    routes = {route.name: route for route in report.routes if not route.note}
    assert report.holds
    assert routes["zeros"].checked == len(words[::4]) + len(words[::2])
    assert 0 < routes["division"].checked <= routes["division"].total
    assert (routes["division"].checked == routes["division"].total) == in_full


def test_all_engines_and_a_chain_of_one():
    assert verify.descending_chain([["101"]]).status == "undecided"
    report = verify.descending_chain([["101"], ["101"]], engines="all")
    assert report.holds
    assert {route.engine for route in report.routes} > {"bits", "flint", "sympy", "galois"}


def test_an_empty_list_is_the_empty_code():
    assert verify.descending_chain([[], ["10"]]).sizes == (0, 1)
    assert verify.descending_chain([["10"], []]).status == "refuted"
    assert verify.membership_criterion([], ["10"]).members.tolist() == [False]


def test_out_of_time():
    assert verify.descending_chain([["10"], ["10"]], timeout=0).status == "undecided"


def test_refusals():
    for bad in [], Code(["10"]), "10", 3:
        with pytest.raises(nialg.InputError, match="chain"):
            verify.descending_chain(bad)
    with pytest.raises(nialg.RingMismatchError):
        verify.descending_chain([["10"], ["100"]], timeout=0)


def test_bases_that_do_not_list_their_standard_monomials():
    bases = Bases("sympy")
    for first, second in product(Code.all_codes(2), repeat=2):
        witness, _ = chain.compare_step(bases.of(first), bases.of(second))
        assert (witness is None) == (set(first) <= set(second))


def test_the_figures_of_a_chain():
    # The larger code has the three generators x3, x4 and x1*x2.
    report = verify.descending_chain([["0000", "1000"], ["0000", "1000", "0100"]])
    assert report.findings() == ["Words in each code: 2, 3."]
    assert [route.checked for route in report.routes if route.name == "evaluation"] == [3 * 2]


def division(codes):
    report = verify.descending_chain(codes, engines="bits")
    assert report.holds
    (route,) = (route for route in report.routes if route.name == "division")
    return route.checked, route.total


@pytest.mark.parametrize(("words", "in_full"), [(1000, True), (1001, False)])
def test_division_is_in_full_up_to_a_thousand_words(words, in_full):
    code = Code.random(20, words, seed=0)
    codes = [list(code)[:2], code]
    checked, total = division(codes)
    assert total == len(nialg.neural_ideal(code).groebner_basis())
    assert checked == total if in_full else 0 < checked < total
    assert division(codes) == (checked, total)


def test_division_of_a_large_basis_stops_when_its_work_is_spent(monkeypatch):
    code = Code.random(20, 1001, seed=0)
    monkeypatch.setattr(symbolic, "_DIVISION_WORK", -1)
    assert division([list(code)[:2], code])[0] == 1
