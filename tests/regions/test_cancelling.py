"""Claims that are true by a tie all along a boundary, with too many regions to list."""

from itertools import pairwise

import numpy as np
import pytest

import nialg
from nialg import Network, verify
from nialg.regions import cancelling
from nialg.regions.probe import Probe
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule

RANDOM = np.random.default_rng(0)
LAYERS = [(RANDOM.normal(size=(b, a)), None) for a, b in pairwise([30, 40, 40, 3])]
HEAD = "".join(f"(declare-const X_{i} Real) (assert (<= -1 X_{i} 1))" for i in range(30))
HEAD += "".join(f"(declare-const Y_{j} Real)" for j in range(3))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(>= Y_0 Y_1) (>= Y_0 Y_2) (or (> Y_1 Y_0) (> Y_2 Y_0))", "unsat"),
        ("(>= Y_0 Y_1) (>= (* 0.3 Y_1) (* 0.3 Y_2)) (> Y_2 Y_0)", "unsat"),
        ("(>= Y_0 Y_1) (>= Y_1 (+ Y_0 1e-30))", "unsat"),
        ("(>= Y_0 Y_1) (>= Y_0 Y_2) (> Y_1 Y_2)", "sat"),
    ],
)
def test_conditions_that_contradict_each_other(text, answer, tmp_path):
    path = tmp_path / "p.vnnlib"
    path.write_text(f"{HEAD} (assert (and {text}))")
    report = verify.specification(Network(LAYERS), path, certificate=tmp_path / "c.zip", timeout=60)
    assert report.answer == answer
    assert answer == "sat" or nialg.check_certificate(tmp_path / "c.zip", property=path)


def test_every_rival_is_below_so_the_class_is_mine(tmp_path):
    # The last hidden layer has each rival's lead, and the outputs are 0 and the leads' ReLUs.
    scores = LAYERS[-1][0]
    leads = Network([*LAYERS[:-1], (scores[1:] - scores[0], None), (np.eye(3, 2, -1), None)])
    box = nialg.Box([-1] * 30, 1)
    origin = Origin.of(nialg.capture(leads, box.sample(1, seed=0), layers=3))
    path = tmp_path / "c.zip"
    report = verify.rule(leads, box, Rule((), (1, 2), 0, origin), certificate=path, timeout=60)
    assert report.holds and report.routes[0].checked == 1 and nialg.check_certificate(path)
    assert verify.rule(leads, box, Rule((), (1,), 0, origin)).status == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "(>= Y_0 Y_1) (>= Y_1 Y_0)",
        "(> Y_0 Y_1) (> Y_1 (- Y_0 1e-30))",
        "(> Y_0 Y_1) (> (* 2 Y_0) (* 2 Y_1))",
        "(> Y_0 Y_1) (> Y_1 (* 0.99999999999 Y_0))",
    ],
)
def test_a_wrong_guess_rules_nothing_out(text, tmp_path, monkeypatch):
    monkeypatch.setattr(Probe, "candidates", lambda *_: [])
    monkeypatch.setattr(cancelling, "_vanishing_sum", lambda products: np.ones(len(products)))
    network = Network([([[1], [-1]], None), ([[1, 1], [0, 0]], [0, 0.5])])  # |x| and 1/2
    path = tmp_path / "p.vnnlib"
    head = "(declare-const X_0 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)"
    path.write_text(f"{head} (assert (<= -1 X_0 1)) (assert (and {text}))")
    assert verify.specification(network, path).answer == "sat"
