"""What every claim on a box has in common."""

import json
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import nialg
from nialg import Box, Network, verify
from nialg.regions.probe import Probe
from nialg.verify.box import driver
from nialg.verify.box.claim import Claim
from nialg.verify.box.report import against

LINE = Box([-1], [1])
SIGN = Network([([[1], [-1]], None), ([[1, -1]], None)])
HEAD = "(declare-const X_0 Real) (declare-const Y_0 Real)"


def forward(network, point, precision):
    value = np.array(point, precision)
    for k, (weights, bias) in enumerate(network.layers):
        value = np.maximum(value, 0) if k else value
        value = weights.astype(precision) @ value + bias.astype(precision)
    return value


def test_every_report_is_about_real_arithmetic(tmp_path):
    (path := tmp_path / "p.vnnlib").write_text(f"{HEAD} (assert (<= 0 X_0 1)) (assert (> Y_0 2))")
    rules = nialg.find_rules(nialg.capture(SIGN, [[-1], [1]]))
    for timeout in 0, None:
        for report in (
            verify.relation(SIGN, LINE, "x1", timeout=timeout),
            verify.relations(SIGN, LINE, ["0"], timeout=timeout),
            verify.rule(SIGN, LINE, rules, timeout=timeout),
            verify.rule(SIGN, LINE, rules[0], timeout=timeout),
            verify.purity(SIGN, LINE, timeout=timeout),
            verify.coverage(SIGN, LINE, ["10"], timeout=timeout),
            verify.specification(SIGN, path, timeout=timeout),
        ):
            assert "about real arithmetic" in str(report)
            assert json.loads(json.dumps(report.to_dict()))["arithmetic"] == "real"
            assert (report.status == "undecided") == (timeout == 0)


def test_a_counterexample_that_rounding_hides_says_so(tmp_path):
    # The output is x, but in float32 the sum 2^25 + x is 2^25 all over the box.
    network = Network([([[1]], [2**25]), ([[1]], [-(2**25)])])
    (path := tmp_path / "p.vnnlib").write_text(f"{HEAD} (assert (<= 0 X_0 1)) (assert (> Y_0 0.5))")
    report = pickle.loads(pickle.dumps(verify.specification(network, path)))
    (found,) = report.counterexamples
    assert forward(network, found.input, "float32") == 0 and report.outputs[0] > 0.5
    assert found.fails_in == ("float32",) and "rounding to float32 hides it" in str(report)
    assert report.to_dict()["counterexamples"][0]["fails_in"] == ["float32"]


def test_no_float_in_the_box_may_be_a_counterexample(tmp_path):
    text = f"{HEAD} (assert (<= 0 X_0 0.3)) (assert (> Y_0 0.29999999999))"
    (path := tmp_path / "p.vnnlib").write_text(text)
    assert verify.specification(SIGN, path).counterexamples[0].fails_in == ("float16", "float32")


def test_a_witness_that_survives_rounding_is_preferred(monkeypatch):
    # The second neuron is silent below 1/2, but float32 rounds inputs near that up to it.
    network = Network([([[1]], [2**20]), ([[1]], [-(2**20) - 0.5]), ([[1]], None)])
    monkeypatch.setattr(Probe, "candidates", lambda *_: [(0.5 - 1e-9,)])
    (found,) = verify.relation(network, Box([0], [1]), "1-x2").counterexamples
    before = np.float32(found.input[0]) + np.float32(2**20) + np.float32(-(2**20) - 0.5)
    assert found.fails_in is None and before < 0 and Fraction(found.input[0]) < Fraction(1, 2)


def test_a_missed_word_that_only_real_numbers_give():
    network = Network([([[1], [-1]], [-0.1, 0.1 + 1e-12]), ([[1, 1]], None)])
    report = verify.coverage(network, LINE, [], strict=True)
    hidden = {found.word: found.fails_in for found in report.counterexamples}
    assert hidden["11"] == ("float32",) and len(hidden) == 3


def test_a_rule_that_contradicts_itself_is_no_pass():
    rule = nialg.find_rules(nialg.capture(SIGN, [[-1], [1]]))[0]
    with pytest.raises(nialg.InputError, match="both on and off"):
        verify.rule(SIGN, LINE, replace(rule, on=(1,), off=(1,)))


def test_bytes_are_not_taken_for_a_list_of_constants():
    with pytest.raises(nialg.InputError, match="collection of polynomials"):
        verify.relations(SIGN, LINE, b"x2")


class Constant(Claim):
    """A new kind of claim: every input has the class 1."""

    unit = "claims"

    def __init__(self, network, box):
        self.problem = nialg.regions.problem.Problem(network, box, about="classes")

    def suspects(self, tools, progress):
        return tools.search(nialg.regions.conditions.losing(self.problem.network, 1))

    def breaks(self, witness, arithmetic):
        return witness.predicted != 1

    def counterexample(self, witness):
        return against("another class", witness)

    def statement(self):
        return {"class": 1, "rule": [[[], []]]}


@pytest.mark.parametrize(("lower", "status"), [(0, "holds"), (-1, "refuted")])
def test_a_new_kind_of_claim_gets_a_verdict_and_a_certificate(lower, status, tmp_path):
    claim, path = Constant(SIGN, Box([lower], [1])), tmp_path / "c.zip"
    verdict, _ = driver.decide([claim], timeout=60, progress=None, certificate=path)
    assert verdict.status == status and path.exists() == (status == "holds")
    assert not path.exists() or nialg.check_certificate(path, model=SIGN)


def test_each_claim_says_what_it_needs_to_know_of_the_model(monkeypatch, tmp_path):
    (path := tmp_path / "p.vnnlib").write_text(f"{HEAD} (assert (<= 0 X_0 1)) (assert (> Y_0 2))")
    rules = nialg.find_rules(nialg.capture(SIGN, [[-1], [1]]))
    problem, seen = nialg.regions.problem.Problem, []
    pose = problem.__init__
    monkeypatch.setattr(
        problem, "__init__", lambda self, *a, **k: pose(self, *a, **k) or seen.append(self.about)
    )
    for y in None, 1:
        nialg.reachable_code(SIGN, LINE, predicted=y)
        verify.coverage(SIGN, LINE, [], predicted=y)
        verify.relation(SIGN, LINE, "x1", predicted=y)
    verify.purity(SIGN, LINE)
    verify.rule(SIGN, LINE, rules)
    verify.specification(SIGN, path)
    assert seen == ["words"] * 3 + ["classes"] * 5 + ["values"]
