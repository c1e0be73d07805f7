import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import nialg
from nialg import DisagreementError, InputError, Network, capture, verify
from nialg.rules.margins import Judge

FAR = Fraction(10**6)
NEAR = 1 / FAR**2
STEP = Network([([[1]], None), ([[1]], [-2])])  # class 1 from x = 2 on


def tied_case(seed):
    """A head of small whole numbers, and thresholds at whole numbers, so that ties abound."""
    random = np.random.default_rng(seed)
    outputs = (1, 2, 3)[seed % 3]
    network = Network(
        [
            (np.eye(2), None),
            (random.integers(-2, 3, (outputs, 2)), random.integers(-2, 3, outputs)),
        ],
        activation="leaky_relu:0.5" if seed % 5 == 0 else "relu",
        lowest_wins=outputs > 1 and seed % 4 < 2,
        output_threshold=outputs == 1,
    )
    inputs = [*product(np.arange(-3, 4, 0.5), repeat=2)]
    like = capture(network, inputs, at="@head", levels=3, strict=seed % 2)
    like = replace(like, thresholds=((-1.0 if seed % 5 == 0 else 0.5, 1.0, 2.0),) * 2)
    return network, capture(network, inputs, like=like)


def classes_at_corners(network, seen, on, off):
    """The classes at every corner of the box with these bits, in fractions."""
    bits = [(j, Fraction(t)) for j, own in enumerate(seen.thresholds) for t in own]
    floor = 0 if network.activations[-1].name == "relu" else -FAR
    ends = [[floor, FAR] for _ in seen.thresholds]
    for j, t in (bits[i - 1] for i in on):
        ends[j][0] = max(ends[j][0], t + NEAR * seen.strict)
    for j, t in (bits[i - 1] for i in off):
        ends[j][1] = min(ends[j][1], t - NEAR * (not seen.strict))
    weights, bias = (np.vectorize(Fraction, [object])(part) for part in network.layers[-1])
    found = set()
    for corner in product(*ends):
        scores = [*(weights @ corner + bias)]
        best = scores.index(min(scores) if network.lowest_wins else max(scores))
        found.add(int(scores[0] >= network.output_threshold) if len(scores) == 1 else best)
    return found


def check_minimal(network, seen, rule):
    assert rule.standing == "proved for every input"
    assert classes_at_corners(network, seen, rule.on, rule.off) == {rule.predicted}
    owner = dict(enumerate(seen.neurons, 1))
    for i in rule.on + rule.off:
        moved = i - 1 if i in rule.on else i + 1
        on, off = (
            [k for k in side if k != i] + [moved] * (i in side and owner.get(moved) == owner[i])
            for side in (rule.on, rule.off)
        )
        assert classes_at_corners(network, seen, on, off) != {rule.predicted}


@pytest.mark.parametrize("seed", range(30))
def test_words_and_rules_against_every_corner(seed):
    network, seen = tied_case(seed)
    report = verify.decision(network, seen)
    for index in np.unique(seen.words, axis=0, return_index=True)[1]:
        word = seen.words[index]
        classes = classes_at_corners(network, seen, *(np.flatnonzero(w) + 1 for w in (word, ~word)))
        assert report.decided[index] == (len(classes) == 1)
        rule = report.rule(index)
        assert (rule is not None) == report.decided[index]
        if rule:
            assert rule.pseudo_monomial(word) == 1
            check_minimal(network, seen, rule)
    rules = nialg.prove_rules(network, seen)
    assert (rules.fire(seen).any(axis=1) == report.decided).all()
    for rule in rules:
        check_minimal(network, seen, rule)


def test_values_forced_by_a_hook_do_not_break_a_rule():
    import torch

    torch.manual_seed(0)
    layers = [torch.nn.Conv1d(1, 2, 2), torch.nn.Flatten(), torch.nn.Linear(6, 5), torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(5, 3, bias=False))
    inputs = 5 * torch.randn(300, 1, 4)
    seen = capture(model, inputs, at="@head", levels=12)
    rules = nialg.prove_rules(model, seen, max_rules=3)
    assert len({rule.predicted for rule in rules}) > 1
    bits = [(j, t) for j, own in enumerate(seen.thresholds) for t in own]
    for rule in rules:
        ends = np.tile(np.float32([0, 1e30]), (5, 1))
        for side, numbers in enumerate([rule.on, rule.off]):
            for j, t in (bits[i - 1] for i in numbers):
                ends[j, side] = np.nextafter(np.float32(t), np.float32(-np.inf if side else np.inf))
        corners = torch.tensor([*product(*ends)])
        with model[-1].register_forward_pre_hook(lambda *_, corners=corners: (corners,)):
            assert (model(inputs[:1]).argmax(1) == rule.predicted).all()


def test_a_word_that_rounding_could_turn_is_not_decided():
    import torch

    network = Network([(np.eye(2), None), ([[1, 0], [1, 1]], None)])
    inputs = [[1e8, 1.0], [1e8, 2.0], [1.0, 1.0], [2.0, 2.0]]
    assert verify.decision(network, capture(network, inputs, at="@head", levels=8)).decided.all()
    model = network.to_torch().float()
    seen = capture(model, torch.tensor(inputs), at="@head", levels=8)
    assert model(torch.tensor(inputs)).argmax(1).tolist() == [0, 0, 1, 1]
    assert not verify.decision(model, seen).decided[:2].any()


def test_the_report(tmp_path):
    seen = capture(STEP, [[0], [1], [1.9], [2.1], [3], [4]], at="@head", levels=4)
    report = verify.decision(STEP, seen, certificate=tmp_path / "c.zip")
    share = report.decided.mean()
    assert report and 0 < share < 1
    assert nialg.check_certificate(tmp_path / "c.zip", model=STEP)
    assert pickle.loads(pickle.dumps(report)).rule(5) == report.rule(5)
    assert report.to_dict()["decided"] == report.decided.sum()
    assert verify.decision(STEP, seen, require=share)
    short = verify.decision(STEP, seen, require=1, certificate=tmp_path / "no.zip")
    assert short.status == "undecided" and not (tmp_path / "no.zip").exists()
    assert verify.decision(STEP, seen[~report.decided]).status == "undecided"
    late = verify.decision(STEP, seen, timeout=0)
    assert (late.status, late.decided.any(), late.rule(0)) == ("undecided", False, None)
    with pytest.raises(InputError, match="no input 6"):
        report.rule(6)


def test_what_is_refused():
    seen = capture(STEP, [[0], [1], [3], [4]], at="@head", levels=8)
    other = Network([([[1]], None), ([[-1]], [2])])
    for model, words, options, message in [
        (STEP, capture(STEP, [[1]]), {}, "not those of the head"),
        (STEP, [[1]], {}, "expected a capture"),
        (other, seen, {}, "different models"),
        (other, seen.assume_same_model(), {}, "not this model's words"),
        (STEP, seen, {"require": 90}, "share from 0 to 1"),
    ]:
        with pytest.raises(InputError, match=message):
            verify.decision(model, words, **options)


def test_a_wrong_proof_would_be_noticed(monkeypatch):
    seen = capture(STEP, [[0], [1], [3], [4]], at="@head", levels=8)
    with pytest.raises(DisagreementError, match="another class"):
        verify.decision(STEP, replace(seen, _predicted=1 - seen._predicted))
    monkeypatch.setattr(Judge, "proves", lambda *_: False)
    with pytest.raises(DisagreementError, match="checker rejects"):
        verify.decision(STEP, seen).rule(0)


def test_scores_that_overflow_in_half_precision_are_no_bug_of_nialg():
    import torch

    model = Network([([[1]], None), ([[3e4], [6e4]], None)]).to_torch().half()
    inputs = torch.linspace(3, 5, 20)[:, None].half()
    assert model(inputs).isinf().all()
    with pytest.raises(InputError, match="overflow"):
        verify.decision(model, capture(model, inputs, at="@head", levels=8))
