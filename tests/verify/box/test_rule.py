import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, verify
from nialg.regions.search import Search
from nialg.regions.witness import Witness
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.stalling import run_out_after, without_exact_decisions

LINE = Box([-1], [1])
SIGN = Network([([[1], [-1]], None), ([[1, -1]], None)], classes=["low", "high"])  # high is x >= 0
BOTH = Origin.of(nialg.capture(SIGN, [[1]]))


@pytest.mark.parametrize("seed", range(600, 620))
def test_small_networks_against_elimination(seed, tmp_path):
    network, box, strict = small_case(seed)
    random, last = np.random.default_rng(seed), len(network.activations)
    layers = (last,) if seed % 3 == 0 else tuple(range(1, last + 1))
    origin = Origin(layers, tuple(network.sizes[k] for k in layers), strict)
    origin = replace(origin, fingerprint=nialg.capture(network, box.sample(1)).fingerprint)
    part, rules, expected = slice(-origin.neurons, None), [], []
    truth = outcomes(network, box, strict)
    for _ in range(6):
        pattern = random.choice([-1, 0, 0, 1], origin.neurons)
        on, off = (tuple((np.flatnonzero(pattern == sign) + 1).tolist()) for sign in (1, -1))
        rules.append(rule := Rule(on, off, int(random.choice(network.classes)), origin))
        classes = {y for word, y in truth if rule.pseudo_monomial(word[part])}
        status = "holds" if classes == {rule.predicted} else "refuted" if classes else "undecided"
        expected.append((status, not classes))
    report = verify.rule(network, box, rules)
    assert [(each.status, each.vacuous) for each in report.reports] == expected
    for rule, found in zip(report.refuted, report.counterexamples, strict=True):
        check(network, box, found.witness, strict, part)
        assert rule.pseudo_monomial(found.word) and found.predicted != rule.predicted
    if report.proved:
        true = [*report.proved, *report.vacuous]
        assert verify.rule(network, box, true, certificate=tmp_path / "c.zip")
        assert len(nialg.check_certificate(tmp_path / "c.zip").established) == len({*true})


def test_one_rule_and_what_its_report_says():
    shares = []
    report = verify.rule(SIGN, LINE, Rule((1,), (), "high", BOTH), progress=shares.append)
    assert (report.status, report.vacuous, sum(shares)) == ("holds", False, 1)
    assert report.findings() == ["Rule: if x1 fires, the class is high"]
    report = pickle.loads(pickle.dumps(verify.rule(SIGN, LINE, Rule((), (1, 2), "high", BOTH))))
    assert report.status == "undecided" and "says nothing" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["vacuous"]
    report = verify.rule(SIGN, LINE, Rule((2,), (), "low", BOTH))
    assert report.counterexamples[0].input.tolist() == [0] and report.vacuous is False


def test_a_saved_file_and_another_model(tmp_path):
    nialg.find_rules(nialg.capture(SIGN, [[-1], [0], [1]])).save(path := tmp_path / "rules.json")
    assert verify.rule(SIGN, LINE, path).proved == tuple(nialg.read_rules(path))
    with pytest.raises(InputError, match=r"different models.*--assume-same-model"):
        verify.rule(SIGN.replace(output_threshold=0.5), LINE, path)
    with pytest.raises(InputError, match="overwrite"):
        verify.rule(SIGN, LINE, path, certificate=path)


@pytest.mark.parametrize("fingerprint", ["", "~"], ids=["sorts first", "sorts last"])
def test_any_other_fingerprint_is_another_model(fingerprint):
    with pytest.raises(InputError, match="different models"):
        verify.rule(SIGN, LINE, Rule((1,), (), "high", replace(BOTH, fingerprint=fingerprint)))


def test_rules_from_bare_words_are_about_the_layer_of_their_width():
    rules = nialg.find_rules(nialg.Capture.from_words(["10", "01"], ["high", "low"]))
    verdicts = {rule.predicted: verify.rule(SIGN, LINE, rule).status for rule in rules}
    placed = [replace(rule, origin=BOTH) for rule in rules]
    assert verdicts == {rule.predicted: verify.rule(SIGN, LINE, rule).status for rule in placed}
    wider = nialg.find_rules(nialg.Capture.from_words(["100", "010"], ["high", "low"]))
    with pytest.raises(InputError, match=r"layers with \(3,\) neurons"):
        verify.rule(SIGN, LINE, wider)


def test_rules_that_are_all_vacuous_are_no_pass(tmp_path):
    # Bounds show that the first matches nothing, and only a search shows it of the second.
    box, path = Box([0], [1]), tmp_path / "c.zip"
    empty = [Rule((), (1,), "low", BOTH), Rule((), (1, 2), "high", BOTH)]
    for where, rules in (Box([1], [2]), empty), (box, empty), (LINE, empty[1:]):
        report = verify.rule(SIGN, where, rules, certificate=path)
        assert (report.status, report.vacuous) == ("undecided", tuple(rules)) and not path.exists()
    report = verify.rule(SIGN, box, [*empty, Rule((1,), (), "high", BOTH)], certificate=path)
    assert report.holds and not report.note and len(nialg.check_certificate(path).established) == 3


def test_what_is_left_open(monkeypatch):
    rule, seen = Rule((1,), (), "high", BOTH), set()
    assert verify.rule(SIGN, LINE, [rule, rule], timeout=0).undecided == (rule, rule)
    for checkpoints in range(100):
        with pytest.MonkeyPatch.context() as patch:
            run_out_after(patch, checkpoints)
            report = verify.rule(SIGN, Box([0.5], [1]), rule)
        seen.add((report.status, report.vacuous))
    assert seen == {("undecided", None), ("holds", False)}
    without_exact_decisions(monkeypatch)
    assert "neither confirmed" in verify.rule(SIGN, LINE, [rule]).note


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"predicted": 1}, "no class 1"),
        ({"on": (3,)}, "3"),
        ({"origin": Origin((1,), (3,))}, r"with \(3,\) neurons"),
        ({"origin": Origin((1,), (1,))}, r"with \(1,\) neurons"),
        ({"origin": Origin((2,), (2,))}, "no hidden layer 2"),
        ({"origin": replace(BOTH, sites=("act",))}, "--at"),
    ],
)
def test_a_rule_that_does_not_fit(changes, message):
    with pytest.raises(InputError, match=message):
        verify.rule(SIGN, LINE, replace(Rule((1,), (), "high", BOTH), **changes))


def test_what_is_no_set_of_rules():
    mixed = [Rule((), (), "low", replace(BOTH, strict=strict)) for strict in (False, True)]
    for rules, message in (
        ([], "one or more"),
        (["x1"], "one or more"),
        ([mixed[0], "x1"], "one or more"),
        (mixed, "different"),
    ):
        with pytest.raises(InputError, match=message):
            verify.rule(SIGN, LINE, rules)


@pytest.mark.parametrize("word, predicted", [("10", "high"), ("01", "low")])
def test_a_false_witness_of_the_search_refutes_no_rule(word, predicted, monkeypatch):
    monkeypatch.setattr(Search, "__iter__", lambda _: iter([Witness((1.0,), word, predicted)]))
    with pytest.raises(nialg.DisagreementError, match="wrongly"):
        verify.rule(SIGN, LINE, Rule((1,), (), "high", BOTH))
