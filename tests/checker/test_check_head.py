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
        ("rules.json", list.clear),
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
