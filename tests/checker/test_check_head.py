import json
import subprocess
import sys
import zipfile
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from nialg import InputError, Network, capture, check_certificate, prove_rules
from nialg.checker import check_head
from nialg.checker.check_head import Contest, Head, Rule

SAMPLE = Path(__file__).with_name("head_format_1.zip")
STEP = Network([([[1]], None), ([[1]], [-2])])  # class 1 from x = 2 on


def edited(tmp_path, member, edit):
    with zipfile.ZipFile(SAMPLE) as archive:
        members = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    edit(members[member])
    with zipfile.ZipFile(tmp_path / "edited.zip", "w") as archive:
        for name, value in members.items():
            archive.writestr(name, json.dumps(value))
    return tmp_path / "edited.zip"


def test_the_stored_certificate_is_accepted_by_python_alone():
    command = [sys.executable, "-I", "-S", check_head.__file__, SAMPLE]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0
    assert "every input with 2.33 <= h1 has class number 1" in done.stdout
    assert check_head.WHICH_HEAD not in check_certificate(SAMPLE, model=STEP).not_established


def test_each_loosened_threshold_is_rejected(tmp_path):
    random = np.random.default_rng(0)
    network = Network([(random.normal(size=(4, 3)), None), (random.normal(size=(3, 4)), None)])
    train = capture(network, random.normal(size=(200, 3)), at="@head", levels=6)
    prove_rules(network, train, max_rules=2, certificate=tmp_path / "c.zip")
    head, rules = check_head.read(tmp_path / "c.zip")
    assert check_certificate(tmp_path / "c.zip", model=network)
    loosened = 0
    for rule, end, j in product(rules, ["lower", "upper"], range(4)):
        bounds = list(getattr(rule, end))
        if bounds[j] is not None:
            ladder = [None, *train.thresholds[j], None]
            bounds[j] = ladder[ladder.index(bounds[j]) + (1 if end == "upper" else -1)]
            assert check_head.flaw_in(
                check_head.Certificate(head, [rule._replace(**{end: bounds})])
            )
            loosened += 1
    assert loosened > 10


def test_a_rejection_has_its_own_status(tmp_path, capsys):
    path = edited(tmp_path, "rules.json", lambda rules: rules[1].update(lower=[1.999]))
    assert check_head.main([str(path)]) == 1
    assert "in rule 2" in capsys.readouterr().out
    assert check_certificate(path).status == "refuted"
    assert check_head.main([str(tmp_path / "missing.zip")]) == 2


@pytest.mark.parametrize(
    "change", [{"weights": [[1.01]]}, {"bias": [-1.9]}, {"output_threshold": 0.1}]
)
def test_a_true_certificate_about_another_head_is_not_the_models(change, tmp_path):
    path = edited(tmp_path, "head.json", lambda head: head.update(change))
    assert check_certificate(path)
    assert "another head" in check_certificate(path, model=STEP).reason


def test_a_head_must_allow_for_the_models_rounding_and_signs():
    assert "less rounding" in check_certificate(SAMPLE, model=STEP.to_torch().float()).reason
    leaky = STEP.replace(activation="leaky_relu")
    assert "never to be negative" in check_certificate(SAMPLE, model=leaky).reason


@pytest.mark.parametrize(
    "member, edit",
    [
        ("head.json", lambda head: head.update(format=2)),
        ("head.json", lambda head: head.update(roundoff=-1e-3)),
        ("head.json", lambda head: head.update(bias=[float("nan")])),
        ("head.json", lambda head: head.update(bias=[0.0, 0.0])),
        ("head.json", lambda head: head.update(lowest_wins=True)),
        ("head.json", lambda head: head.update(trusted=True)),
        ("head.json", lambda head: head.update(format=0)),
        ("head.json", lambda head: head.update(weights=[[1]])),
        ("head.json", lambda head: head.update(weights=[[1.0], [1.0]])),
        ("head.json", lambda head: head.update(weights=[[1.0], [1.0, 1.0]], bias=[0.0, 0.0])),
        ("head.json", lambda head: head.update(non_negative="false")),
        ("rules.json", list.clear),
        ("rules.json", lambda rules: rules[0].update(winner=2)),
        ("rules.json", lambda rules: rules[0].update(strict="false")),
        ("rules.json", lambda rules: rules[1].update(upper=[None, None], lower=[3.0, None])),
        ("rules.json", lambda rules: rules[1].update(upper=[3.0], lower=[3.0])),
        ("rules.json", lambda rules: rules[0].update(winner=-1)),
        ("rules.json", lambda rules: rules[0].update(upper=[])),
        ("rules.json", lambda rules: rules[0].update(upper=[float("inf")])),
        ("rules.json", lambda rules: rules[1].update(upper=[2.0])),
    ],
)
def test_a_malformed_certificate_is_unreadable(member, edit, tmp_path):
    with pytest.raises(InputError):
        check_certificate(edited(tmp_path, member, edit))


def test_a_lead_that_rounding_can_erase_proves_nothing():
    exact = Head([[1.0, 0.0], [1.0, 1.0]], [0.0, 0.0], False, 0.0, 0.0, True, 0.0)
    single = exact._replace(roundoff=2.0**-24)
    assert np.float32(1e8) + np.float32(1) == np.float32(1e8)  # a tie, which class 0 wins
    for top, survives in (1e3, True), (1e8, False), (None, False):
        rule = Rule(1, [None, 1.0], [top, None], False)
        assert Contest(exact).proves(rule)
        assert Contest(single).proves(rule) == survives
    small = Rule(1, [None, 1.0], [1.0, None], False)
    assert not Contest(exact._replace(resolution=1.5)).proves(small)
    assert not Contest(exact._replace(roundoff=0.25)).proves(small)


def test_no_digit_is_lost():
    head = Head([[0.0, 0.0], [0.1, 1e-300]], [0.1 * 3, 0.0], False, 0.0, 0.0, False, 0.0)
    assert Fraction(0.1) * 3 < Fraction(0.1 * 3)
    assert not Contest(head).proves(Rule(1, [3.0, 1.0], [None, None], False))
    assert Contest(head).proves(Rule(0, [None, None], [3.0, 1e280], False))


def wins_everywhere(head, rule):
    """Try points at and near the ends of one interval, with the head's rule for ties."""
    (low,), (high,) = rule.lower, rule.upper
    near = Fraction(1, 100)
    low = -1000 if low is None else Fraction(low) + near * rule.strict
    high = 1000 if high is None else Fraction(high) - near * (not rule.strict)
    for h in low, high:
        scores = [Fraction(w) * h + Fraction(b) for (w,), b in zip(*head[:2], strict=True)]
        best = scores.index((min if head.lowest_wins else max)(scores))
        if rule.winner != (best if len(scores) > 1 else scores[0] >= head.output_threshold):
            return False
    return True


def test_ties_and_open_ends_agree_with_evaluation():
    boxes = [(None, None), (None, 1.0), (1.0, None), (-1.0, 1.0), (1.0, 2.0)]
    for w, b, (low, high), strict, winner in product(
        [-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0], boxes, [False, True], [0, 1]
    ):
        single = Head([[w]], [b], False, 0.0, 0.0, False, 0.0)
        pair = single._replace(weights=[[0.0], [w]], bias=[0.0, b])
        rule = Rule(winner, [low], [high], strict)
        for head in single, pair, pair._replace(lowest_wins=True):
            assert Contest(head).proves(rule) == wins_everywhere(head, rule), (head, rule)


def test_one_open_end_prevents_a_tie_only_in_exact_arithmetic():
    exact = Head([[0.0, 0.0], [1.0, 0.0]], [0.0, 0.0], False, 0.0, 0.0, False, 0.0)
    rule = Rule(1, [0.0, 0.0], [None, 1.0], True)
    assert Contest(exact).proves(rule)
    assert not Contest(exact._replace(roundoff=2.0**-24)).proves(rule)


def test_the_allowance_for_rounding_is_exact():
    head = Head([[0.0], [0.5]], [0.0, 0.0], False, 0.0, 1 / 16, False, 0.0)
    assert check_head.rounding(head) == Fraction(3, 13)
    rule = Rule(1, [3.25], [None], False)
    lead = 1.25  # 0.5 * 3.25 * (1 - 3/13)
    assert Contest(head._replace(resolution=lead - 1e-9)).proves(rule)
    assert not Contest(head._replace(resolution=lead + 1e-9)).proves(rule)
    for slope, error in product(range(-2, 3), range(3)):
        assert check_head.least(slope, error, None, 0) == (0 if slope + error <= 0 else None)
        assert check_head.least(slope, error, 0, None) == (0 if slope >= error else None)


def test_the_sentences_say_what_was_assumed_and_proved():
    head = Head([[1.0] * 9], [0.0], False, 0.0, 0.001, True, 0.0)
    long = Rule(1, [1.0] * 9, [None] * 9, False)
    short = Rule(0, [1.0] * 8 + [None], [2.0] + [None] * 8, True)
    assert check_head.sentences(check_head.Certificate(head, [long, long, short])) == [
        "the head has a unit roundoff of 0.001, and takes the 9 values h1, h2, ..., which are "
        "taken never to be negative",
        "every input with 1.0 < h1 <= 2.0, "
        + ", ".join(f"1.0 < h{j}" for j in range(2, 9))
        + " has class number 0",
        "every input with "
        + ", ".join(f"1.0 <= h{j}" for j in range(1, 9))
        + ", and 1 more interval has class number 1, "
        "and likewise for each of that class's 2 rules",
    ]


def test_repeated_keys_and_members_and_large_files_are_unreadable(tmp_path, monkeypatch):
    with zipfile.ZipFile(SAMPLE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    twice = members["head.json"].replace(b"{", b'{"format": 1, ')
    for change in {"head.json": twice}, {"a.json": "{}"}, {"z.json": "{}"}:
        with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
            for name, text in (members | change).items():
                archive.writestr(name, text)
        assert check_head.main([str(tmp_path / "c.zip")]) == 2
    assert check_head.main([]) == check_head.main([str(SAMPLE)] * 2) == 2
    monkeypatch.setattr(check_head, "MAX_BYTES", sum(map(len, members.values())))
    assert check_head.main([str(SAMPLE)]) == 0
    monkeypatch.setattr(check_head, "MAX_BYTES", check_head.MAX_BYTES - 1)
    assert check_head.main([str(SAMPLE)]) == 2


def test_the_lowest_of_two_scores_may_win(tmp_path):
    pair = {"weights": [[1.0], [0.0]], "bias": [-2.0, 0.0], "lowest_wins": True}
    assert check_certificate(edited(tmp_path, "head.json", lambda head: head.update(pair)))


def test_every_bound_of_a_rule_is_read():
    head = Head([[1.0, 1.0]], [0.0], False, 0.0, 0.0, False, 0.0)
    for lower in [0.0, 2.0], [0.0, 1], [0.0], [0.0] * 3:
        rule = Rule(1, lower, [2.0] * len(lower), False)
        with pytest.raises(check_head.Unreadable):
            check_head.read_rule(rule._asdict(), head)


def test_the_command_says_what_is_not_established_and_why_it_cannot_read(capsys):
    assert check_head.main([str(SAMPLE)]) == 0
    assert check_head.WHICH_HEAD in capsys.readouterr().out
    assert check_head.main([]) == 2
    assert "give one argument" in capsys.readouterr().err


def test_a_time_limit_gets_a_turn_at_each_rule():
    certificate = check_head.read(SAMPLE)
    turns = []
    assert check_head.flaw_in(certificate, lambda: turns.append(1)) == ""
    assert len(turns) == len(certificate.rules)
