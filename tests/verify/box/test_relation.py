import itertools
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Box, DisagreementError, InputError, Network, UndecidedError, verify
from nialg.regions.probe import Probe
from nialg.verify.box import driver
from nialg.verify.box import relation as box_relation
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.stalling import run_out_after, without_exact_decisions

# x1 = [x >= 0], x2 = [x <= 0], x3 = [x >= -2], x4 = [3x >= 1]; class 1 is |x| >= 1/2.
NET = Network([([[1], [-1], [1], [3]], [0, 0, 2, -1]), ([[1, 1, 0, 0]], [-0.5])])
LINE = Box([-1], [1])


@pytest.fixture(params=["probe", "search"])
def method(request, monkeypatch):
    """Each test runs again without the probe, which would hide faults of the search."""
    if request.param == "search":
        monkeypatch.setattr(Probe, "candidates", lambda *_: [])
    return request.param


@pytest.mark.parametrize(
    ("text", "options", "status", "route"),
    [
        ("0", {}, "holds", "bounds"),
        ("1-x3", {}, "holds", "bounds"),
        ("x1*x3 + x1", {}, "holds", "bounds"),
        ("(1-x1)*(1-x2)", {}, "holds", "search"),
        ("x4*x2", {}, "holds", "search"),
        ("1", {}, "refuted", "probe"),
        ("x1 + x4", {}, "refuted", "probe"),
        ("x1*x2", {}, "refuted", "probe"),
        ("x1*x2", {"strict": True}, "holds", "search"),
        ("(1-x1)*(1-x2)", {"strict": True}, "refuted", "probe"),
        ("x1*x2", {"predicted": 0}, "refuted", "probe"),
        ("x1*x2", {"predicted": 1}, "holds", "search"),
        ("x1 + x4", {"predicted": 1}, "holds", "search"),
    ],
)
def test_verdicts(text, options, status, route, method):
    report = verify.relation(NET, LINE, text, **options)
    assert (report.status, report.note, report.relation) == (status, "", BooleanRing(4)(text))
    assert [r.name for r in report.routes] == [method if route == "probe" else route]
    assert report.routes[0].checked > 0
    assert len(report.counterexamples) == (status == "refuted")
    assert status == "refuted" or report.routes[0].checked == report.routes[0].total


@pytest.mark.parametrize("seed", range(210, 226))
def test_small_networks_against_elimination(seed, method):
    network, box, strict = small_case(seed)
    y = [None, *network.classes][seed % 3]
    last = len(network.activations), slice(-network.sizes[-2], None)
    layers, part = last if seed % 5 < 2 else (None, slice(None))
    truth = outcomes(network, box, strict)
    words = {word[part] for word, label in truth if y in (None, label)}
    ring, random = BooleanRing(len(min(truth)[0][part])), np.random.default_rng(seed)
    literals = [ring.gens[k // 2] + k % 2 for k in random.integers(2 * ring.neurons, size=8)]
    a, b, c, d, *rest = literals
    ideal = nialg.neural_ideal(nialg.Code(words, neurons=ring.neurons))
    asked = [a * b, c * d * rest[0], a + c, a * b + ring.product(rest)]
    asked += [*ideal.canonical_form()[-2:], *ideal.groebner_basis()[-2:]]
    report = verify.relations(network, box, asked, predicted=y, layers=layers, strict=strict)
    assert report.proved == tuple(f for f in asked if words and not any(map(f, words)))
    assert report.refuted == tuple(f for f in asked if any(map(f, words)))
    for f, found in zip(report.refuted, report.counterexamples, strict=True):
        check(network, box, found.witness, strict, part)
        assert f(found.word) == 1 and found.generator == f and y in (None, found.predicted)


def test_a_counterexample_on_one_point_that_is_no_float():
    network = Network([([[3], [-3]], [-1, 1]), ([[1, 1]], None)])
    report = pickle.loads(pickle.dumps(verify.relation(network, LINE, "x1*x2")))
    assert report.counterexamples[0].input.tolist() == [1 / 3]
    assert "Relation: x1*x2\n  Counterexample: x1*x2 is 1: (1/3) of class 1 (word 11)" in str(
        report
    )
    plain = json.loads(json.dumps(report.to_dict()))
    assert plain["relation"] == "x1*x2"
    assert plain["counterexamples"] == [
        {"reason": "x1*x2 is 1", "generator": "x1*x2", "word": "11", "predicted": 1}
        | {"input": [1 / 3], "point": ["1/3"]}
    ]


def test_a_wrong_candidate_is_not_believed(monkeypatch):
    monkeypatch.setattr(Probe, "candidates", lambda *_: [(-1.0,), (0.25,)])
    assert verify.relation(NET, LINE, "x1 + x4", predicted=1).holds


def test_a_wrong_goal_is_caught(monkeypatch):
    monkeypatch.setattr(box_relation, "restricted", lambda f, _: f.ring(1))
    with pytest.raises(DisagreementError):
        verify.relation(NET, LINE, "(1-x1)*(1-x2)")


def test_wide_layers_are_not_listed():
    # 2^60 regions. In layer 2, x61 fires only near one corner, and x62 whenever x61 does.
    weights = [np.ones(60), np.ones(60) + np.eye(60)[0], np.ones(60)]
    network = Network([(np.eye(60), None), (weights, [-59.5, -50, 0.5]), (np.ones((1, 3)), None)])
    box = Box(-np.ones(60), 1)
    silent = "*".join(f"(1-x{i})" for i in range(1, 61))
    asked = ["1-x63", "x61*(1-x62)", "x61", silent]
    report = verify.relations(network, box, asked, timeout=60)
    assert [(each.status, each.routes[0].name) for each in report.reports] == [
        ("holds", "bounds"),
        ("holds", "search"),
        ("refuted", "probe"),
        ("refuted", "probe"),
    ]
    assert report.reports[1].routes[0].total == 1


def test_undecided_is_never_a_pass(monkeypatch):
    report = verify.relation(NET, LINE, "1-x3", timeout=0)
    assert (report.status, report.note) == ("undecided", "the time limit was reached")
    with pytest.raises(UndecidedError):
        bool(report)
    without_exact_decisions(monkeypatch)
    report = verify.relation(NET, LINE, "(1-x1)*(1-x2)")
    assert report.status == "undecided" and "neither confirmed" in report.note


def test_time_can_run_out_anywhere(method):
    seen = set()
    for checkpoints in [*range(6), *range(50, 70, 3), 1000]:
        with pytest.MonkeyPatch.context() as patch:
            run_out_after(patch, checkpoints)
            true = verify.relation(NET, LINE, "x4*x2").status
            run_out_after(patch, checkpoints)
            seen.add((true, verify.relation(NET, Box([-1], [2]), "x1*x2").status))
    assert {true for true, _ in seen} == {"holds", "undecided"}
    assert {false for _, false in seen} == {"refuted", "undecided"}


def test_sorting(monkeypatch):
    without_exact_decisions(monkeypatch)
    asked, shares = ["x4", "(1-x1)*(1-x2)", "1-x3", "x2*x4", "x4"], []
    report = verify.relations(NET, LINE, asked, progress=shares.append)
    assert [str(each.relation) for each in report.reports] == asked
    assert report.figures() == {
        "proved": ["1-x3", "x2*x4"],
        "refuted": ["x4", "x4"],
        "undecided": ["(1-x1)*(1-x2)"],
    }
    assert report.status == "refuted" and "2 proved, 2 refuted, 1 undecided." in str(report)
    assert shares == [0.25] * 4
    assert [(route.name, route.checked) for route in report.routes][::2] == [
        ("probe", 2),
        ("bounds", 1),
    ]
    report = verify.relations(NET, LINE, asked[1:4])
    assert report.status == "undecided" and "neither confirmed" in report.note
    assert verify.relations(NET, LINE, asked[2:4]).holds
    report = verify.relations(NET, LINE, asked, timeout=0)
    assert len(report.undecided) == 5 and "time limit" in report.note


def test_a_search_that_uses_up_its_turn_gets_a_longer_one(monkeypatch):
    monkeypatch.setattr(driver, "_FIRST_TURN", 1e-9)
    shares = []
    report = verify.relations(NET, LINE, ["x2*x4", "x4*(1-x1)"], timeout=60, progress=shares.append)
    assert report.holds and shares == [0.5, 0.5]


def test_a_hard_relation_leaves_time_for_the_others(monkeypatch):
    search, turns = box_relation.Vanishes.suspects, []

    def endless(claim, tools, progress):
        turns.extend([] if tools.quick else [str(claim.f)])
        while len(turns) == 1:
            try:
                nialg.limits.checkpoint()
            except UndecidedError:
                break
        return search(claim, tools, progress)

    monkeypatch.setattr(box_relation.Vanishes, "suspects", endless)
    assert verify.relations(NET, LINE, ["x2*x4", "x4*(1-x1)"], timeout=20).holds
    assert turns[:2] == ["x2*x4", "x4*(1-x1)"]


def test_bad_input():
    with pytest.raises(InputError, match="5"):
        verify.relation(NET, LINE, "x5", timeout=0)
    for polynomials in "x1", 3:
        with pytest.raises(InputError, match="collection"):
            verify.relations(NET, LINE, polynomials)


def test_importing_the_checks_loads_no_solver():
    script = "import sys, nialg.verify; sys.exit('highspy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(("y", "status"), [(0, "undecided"), (1, "holds")])
def test_a_claim_about_a_class_holds_only_if_some_input_has_it(y, status, method, tmp_path):
    net, box = nialg.Network([([[1]], [0]), ([[1]], [0])]), nialg.Box([0], [1])  # always class 1
    several = verify.relations(net, box, ["1-x1"], predicted=y, certificate=tmp_path / "c.zip")
    by_bounds = verify.relation(net, box, "0", predicted=y)
    words = verify.coverage(net, box, ["1"], predicted=y)
    for report in several, *several.reports, by_bounds, words:
        assert (report.status, report.predicted) == (status, y)
        assert f"only inputs of class {y}" in str(report) and status in str(report).lower()
        assert ("no input in the box has the class 0" in report.note) == (y == 0)
    assert (tmp_path / "c.zip").exists() == (y == 1)
    assert "class" not in verify.relation(net, box, "1").to_dict()["claim"]


def test_a_class_that_only_one_point_has_is_found(method):
    net = Network([([[3], [-3]], [-1, 1]), ([[-1, -1]], None)])  # class 1 at x = 1/3 alone
    assert verify.relation(net, LINE, "1-x1", predicted=1).holds


def test_no_relation_is_no_pass(tmp_path):
    report = verify.relations(NET, LINE, [], certificate=tmp_path / "c.zip")
    assert (report.status, report.note) == ("undecided", "there is no claim to check")
    assert not list(tmp_path.iterdir())


def test_reading_counts_against_the_time_limit():
    long = verify.relation(NET, LINE, " + ".join(["x1*x2"] * 1001), timeout=0)
    assert (long.status, long.relation, long.to_dict()["relation"]) == ("undecided", None, None)
    endless = verify.relations(NET, LINE, itertools.repeat("1-x3"), timeout=0)
    assert endless.status == "undecided" and "after reading 256 of" in endless.note


def test_a_long_relation_is_cut_short_in_the_report():
    network = Network([(np.ones((16, 1)), np.arange(16) / 16), (np.ones((1, 16)), None)])
    report = verify.relation(network, LINE, "*".join(f"(x{i}+x{i + 8})" for i in range(1, 9)))
    assert report.status == "refuted" and len(report.counterexamples[0].reason) < 130
    assert report.findings()[0].endswith(" + ... (256 terms)")
