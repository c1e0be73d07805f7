import json

import numpy as np
import pytest

from nialg import Capture, DisagreementError, InputError, find_rules, verify
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.system import System
from nialg.codes.words import pack
from nialg.rules.rules import Rules
from nialg.verify.sample import bitmask


def sample(seed, count=120):
    rows = np.random.default_rng(seed).random((count, 70)) < 0.5
    return Capture.from_words(rows, rows[:, -3:].sum(axis=1), classes=range(5))


TRAIN, TEST = sample(0), sample(1)
RULES = find_rules(TRAIN, held_out=TEST)


def test_rules_with_no_exception_pass_by_every_route(monkeypatch):
    monkeypatch.setattr("nialg.verify.sample.rule_ideals._ROWS", 50)
    report = verify.rule_ideals(RULES, TRAIN, TEST)
    assert report
    assert {route.name for route in report.routes if route.checked} == {
        *("evaluation", "matching", "division")
    }
    assert np.array_equal(
        report.accepted.T, [RULES.ideal(y).vanishes(TEST.words) for y in range(5)]
    )
    assert json.loads(json.dumps(report.to_dict()))["exact"] == RULES.held_out.exact > 0
    assert f"Exact: {RULES.held_out.exact} of 120 test inputs" in str(report)
    totals = {route.name: route.total for route in report.routes}
    assert (totals["evaluation"], totals["matching"]) == (240 * len(RULES), 240)
    untested = verify.rule_ideals(RULES, TRAIN)
    assert "Exact" not in str(untested) and "exact" not in untested.to_dict()


def test_an_exception_refutes_with_a_witness():
    report = verify.rule_ideals(rules := find_rules(TRAIN, precision=0.6), TRAIN)
    assert report.status == "refuted"
    for witness in report.counterexamples:
        assert witness.generator(witness.word) == 1
        y = TRAIN.predicted[witness.index]
        assert witness.word in TRAIN[[witness.index]].code(y)
        outside = ~rules.ideal(y).vanishes(TRAIN.words) & (TRAIN.predicted == y)
        assert witness.index == outside.argmax()


@pytest.mark.parametrize("kept", [slice(-1), slice(1, None)])
def test_an_ideal_that_lacks_a_rule_is_a_bug(monkeypatch, kept):
    whole = Rules.ideal
    monkeypatch.setattr(
        Rules, "ideal", lambda self, y: self.origin.ring.ideal(whole(self, y).generators()[kept])
    )
    with pytest.raises(DisagreementError):
        verify.rule_ideals(RULES, TRAIN)


@pytest.mark.parametrize(
    "module, name, fault",
    [
        (System, "values", lambda *_: ()),
        (bitmask, "matched_classes", lambda _, classes, words: np.zeros((classes, len(words)))),
        (Divider, "normal_form", lambda *_: 0),
        (Divider, "normal_form", lambda *_: 1),
    ],
)
def test_a_fault_on_either_side_is_caught(module, name, fault, monkeypatch):
    monkeypatch.setattr(module, name, fault)
    with pytest.raises(DisagreementError):
        verify.rule_ideals(RULES, TRAIN)


@pytest.mark.parametrize("offset", [0, 1], ids=["a match lost", "a match gained"])
def test_one_wrong_match_is_caught_with_its_input(offset, monkeypatch):
    honest = bitmask.matched_classes

    def faulty(*arguments):
        table = honest(*arguments)
        table[TRAIN.predicted[77] + offset, 77] ^= True
        return table

    monkeypatch.setattr(bitmask, "matched_classes", faulty)
    with pytest.raises(DisagreementError) as caught:
        verify.rule_ideals(RULES, TRAIN)
    assert caught.value.witness.index == 77


@pytest.mark.parametrize("neuron", [1, 63, 64, 65, 127, 128, 129])
def test_matching_reads_a_neuron_at_the_edge_of_a_limb(neuron):
    rows = np.random.default_rng(0).random((40, 130)) < 0.5
    table = bitmask.matched_classes([([neuron], [], 0), ([], [neuron], 1)], 2, pack(rows))
    assert np.array_equal(table, [rows[:, neuron - 1], ~rows[:, neuron - 1]])


def test_out_of_time_is_undecided_and_bad_input_is_refused():
    assert verify.rule_ideals(RULES, TRAIN, timeout=0).status == "undecided"
    stranger = Capture.from_words(TRAIN.words[:2], [0, 9])
    for arguments in [
        (list(RULES), TRAIN),
        (RULES, TRAIN[:0]),
        (RULES, TRAIN, TEST.words),
        (RULES, stranger),
    ]:
        with pytest.raises(InputError):
            verify.rule_ideals(*arguments)
