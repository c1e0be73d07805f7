import json
import pickle
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, UndecidedError, capture, prove_rules, read_rules, verify
from nialg.rules import peeling

RANDOM = np.random.default_rng(1)
NET = Network(
    [
        ([[1, 0.3], [-1, 0.2], [0.1, 1], [0.4, -1]], [-0.3, -0.1, 0.2, -1]),
        ([[1, -1, 0, 0.2], [-1, 1, -0.1, 0], [-0.5, -0.4, 1, -2]], [0, -0.1, 0.3]),
    ]
)
INPUTS = RANDOM.uniform(-3, 3, (900, 2))
BOX = Box([-3, -3], [3, 3])
GRID = [*product(np.linspace(-3, 3, 61), repeat=2)]
STEP = Network([([[1]], None), ([[1]], [-2])], input_names=["area"])  # class 1 from 2 on


@pytest.fixture(scope="module")
def train():
    return capture(NET, INPUTS, at="@head", levels=12)


def test_rules_hold_far_from_their_inputs_and_have_ideals(train):
    far = capture(NET, np.random.default_rng(0).standard_cauchy((3000, 2)), like=train)
    rules = prove_rules(NET, train, max_rules=3, held_out=far)
    assert rules.proved and rules.held_out.precision == 1 and rules.held_out.coverage > 0.3
    assert "proved for every input" in repr(rules) and "proved for every" in repr(rules[0])
    assert verify.rule_ideals(rules, train, far)
    assert prove_rules(NET, train[::-1], max_rules=3, held_out=far) == rules
    assert not rules.assume_same_model().proved
    forged = replace(far, _predicted=(far._predicted + 1) % 3)
    assert verify.rule_ideals(rules, train, forged).status == "refuted"


def test_placing_rules_together_matches_more_than_one_at_a_time(monkeypatch):
    # Class 1 is a triangle, of which two equal steps hold 2/3, and two greedy ones 5/8.
    network = Network([(np.eye(2), None), ([[-1, -1]], [1])])
    inputs = np.random.default_rng(0).random((4000, 2))
    seen = capture(network, inputs, at="@head", levels=60)
    seen = seen[seen.predicted == 1]
    together = prove_rules(network, seen, max_rules=2).training.coverage
    monkeypatch.setattr(peeling, "_CROWD", len(inputs))
    assert together > prove_rules(network, seen, max_rules=2).training.coverage


@pytest.mark.parametrize(
    "words", [{}, {"levels": 3}, {"layers": [0], "levels": 5}, {"at": "@head", "levels": 4}]
)
def test_rules_on_a_box_against_a_grid(words, tmp_path):
    train = capture(NET, INPUTS[:100], **words)
    grid = capture(NET, GRID, like=train)
    path = tmp_path / "c.zip"
    rules = prove_rules(NET, train, box=BOX, max_rules=1, held_out=grid, certificate=path)
    assert {(rule.standing, rule.box) for rule in rules} == {("proved on a box", BOX)}
    assert rules.held_out.precision == 1
    assert nialg.check_certificate(path, model=NET)
    assert not nialg.check_certificate(path, model=NET.replace(lowest_wins=True))
    shorter = [
        replace(rule, **{side: tuple(set(getattr(rule, side)) - {i})})
        for rule in rules
        for side in ("on", "off")
        for i in getattr(rule, side)
    ]
    report = verify.rule(NET, BOX, shorter)
    assert len(report.refuted) == len(shorter) > 0
    for rule, found in zip(report.refuted, report.counterexamples, strict=True):
        seen = capture(NET, [found.input], like=train)
        assert rule.pseudo_monomial(seen.words[0]) and seen.predicted[0] != rule.predicted
        assert found.word in seen.code()


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("words", [{"layers": [0]}, {"layers": [1]}, {"at": "@head"}])
def test_a_threshold_on_the_boundary_between_classes(words, strict):
    like = capture(STEP, [[1], [3]], levels=1, strict=strict, **words)
    origin = nialg.Origin.of(capture(STEP, [[1]], like=replace(like, thresholds=((2.0,),))))
    below = nialg.Rule((), (1,), 0, origin)
    above = nialg.Rule((1,), (), 1, origin)
    report = verify.rule(STEP, Box([0], [5]), [below, above])
    assert [each.status for each in report.reports] == ["refuted" if strict else "holds", "holds"]
    assert all(rule.proved for rule in report.proved)
    assert verify.rule(STEP, Box([3], [5]), below).vacuous
    assert verify.rule(STEP, Box([3], [5]), above, timeout=0).status == "undecided"


def test_a_rounded_threshold_refutes_no_true_rule():
    # z = x + 1 reaches the threshold only above x = -1, but 1 - 1e-30 is no float.
    network = Network([([[1]], [1]), ([[1]], None)], output_threshold=1e-30)
    like = replace(capture(network, [[1]], levels=1), thresholds=((1e-30,),))
    rule = nialg.Rule((1,), (), 1, nialg.Origin.of(capture(network, [[1]], like=like)))
    assert verify.rule(network, Box([-2], [2]), rule).status != "refuted"
    assert verify.rule(network, Box([-2], [2]), [rule]).status != "refuted"


def test_rules_are_proved_though_the_work_runs_out(monkeypatch):
    train = capture(NET, INPUTS[:100], layers=[0], levels=6)
    monkeypatch.setattr("nialg.verify.box.shortening._RULE_WORK", 200)
    monkeypatch.setattr("nialg.verify.box.shortening._CLASS_WORK", 50)
    rules = prove_rules(NET, train, box=BOX, held_out=capture(NET, GRID, like=train))
    assert rules.proved and rules.held_out.precision == 1
    assert len(rules) == len({rule.predicted for rule in rules})
    assert len(prove_rules(NET, train, box=BOX, max_rules=2)) > len(rules)


def test_rules_on_a_table_read_in_its_own_names():
    train = capture(STEP, [[0.5], [1.5], [2.5], [3.5]], layers=[0], levels=3)
    rules = prove_rules(STEP, train, box=Box([0], [9]))
    assert [rule.in_words() for rule in rules] == [
        "if area < 2, the class is 0",
        "if area >= 2, the class is 1",
    ]


@pytest.mark.parametrize("box", [None, BOX])
def test_a_file_is_not_believed_without_a_proof(box, tmp_path):
    rules = prove_rules(NET, capture(NET, INPUTS[:50], at="@head", levels=4), box=box, max_rules=1)
    path = tmp_path / "rules.json"
    rules.save(path)
    assert read_rules(path) == rules
    assert "only observed" in repr(read_rules(path))
    again = read_rules(path, model=NET)
    assert [(rule.proved, rule.box) for rule in again] == [(True, box)] * len(rules)
    with pytest.raises(InputError, match="different models"):
        read_rules(path, model=NET.replace(lowest_wins=True))
    document = json.loads(path.read_text())
    document["rules"][0] |= {"on": [], "off": []}
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="rule 1 is proved, and it is not"):
        read_rules(path, model=NET)


@pytest.mark.parametrize(
    ("words", "box", "one", "other"),
    [
        ({"at": "@head"}, None, "h1", "h2"),
        ({"at": "@head"}, BOX, "h1", "h2"),
        ({"layers": [1]}, BOX, "unit 0", "unit 1"),
        ({"layers": [0]}, BOX, "width", "height"),
        ({"at": "@head"}, None, "cat", "dog"),
    ],
)
def test_a_file_with_two_names_exchanged_is_not_proved(words, box, one, other, tmp_path):
    network = NET.replace(input_names=["width", "height"], classes=["cat", "dog", "emu"])
    train = capture(network, INPUTS[:12], levels=4, **words)
    path = tmp_path / "rules.json"
    prove_rules(network, train, box=box, max_rules=1).save(path)
    assert read_rules(path, model=network).proved
    swap = {one: other, other: one}
    path.write_text(re.sub(f'({one}|{other})(?= >=|",)', lambda m: swap[m[0]], path.read_text()))
    with pytest.raises(InputError, match="order"):
        read_rules(path, model=network)


def test_graded_relations_are_not_taken_for_those_of_as_many_neurons():
    # Both neurons always fire on the box, so read as theirs the relations would hold.
    network = Network([(np.eye(2), [5, 5]), (np.eye(2), None)])
    found = nialg.find_relations(capture(network, [[0, 0], [1, 1]], layers=[0], levels=1))
    with pytest.raises(InputError, match="about graded words"):
        verify.relations(network, Box([0, 0], [1, 1]), found)


def test_only_a_proof_makes_a_rule_proved(train):
    rules = prove_rules(NET, train, max_rules=1)
    assert pickle.loads(pickle.dumps(rules)).proved and rules.tested_on(train).proved
    assert replace(rules[0], on=(), off=()).standing == "only observed"
    with pytest.raises(TypeError, match="proved"):
        nialg.Rule((), (), 0, rules.origin, proved=True)


def test_no_rule_is_no_result(train):
    with pytest.raises(UndecidedError, match="more levels"):
        prove_rules(STEP, capture(STEP, [[1], [3]], at="@head", levels=1))
    with pytest.raises(UndecidedError, match="smaller box"):
        prove_rules(STEP, capture(STEP, [[1]]), box=Box([0], [5]))
    for box in None, BOX:
        with pytest.raises(UndecidedError, match="time limit"):
            prove_rules(NET, train, box=box, timeout=0)
