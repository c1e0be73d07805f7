import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import nialg
from nialg import Capture, InputError, Network, capture, find_rules
from nialg.rules import counting
from tests.oracles import xor_network

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def noisy(seed, count=300):
    """Three classes that mostly follow the bits, with some words in two classes."""
    random = np.random.default_rng(seed)
    rows = random.random((count, 9)) < 0.35
    classes = np.where(random.random(count) < 0.1, 2, rows[:, 0] ^ (rows[:, 1] & rows[:, 2]))
    return Capture.from_words(rows, classes)


def matches(rule, rows):
    return np.array([rule.pseudo_monomial(row) for row in rows], bool)


@pytest.mark.parametrize("seed", range(3))
def test_rules_have_no_exception_and_cover_every_word_of_one_class(seed):
    train = noisy(seed)
    rules = find_rules(train)
    owners = np.column_stack([train.code(y).contains(train.words) for y in train.classes])
    alone = owners.sum(axis=1) == 1
    assert not alone.all()
    assert (rules.fire(train) == owners & alone[:, None]).all()
    assert (rules.training.matched, rules.training.exact) == (alone.sum(), alone.sum())
    assert len({(rule.on, rule.off) for rule in rules}) == len(rules)
    for y in train.classes:
        assert rules.ideal(y) <= nialg.neural_ideal(train.code(y))
        assert len(rules.ideal(y).generators()) == sum(rule.predicted != y for rule in rules)


@pytest.mark.parametrize("precision, most", [(1.0, None), (0.8, None), (0.8, 3), (0.3, 3)])
def test_the_figures_are_those_of_substituting_each_word(precision, most):
    train, test = noisy(0, 150), noisy(1, 100)
    rules = find_rules(train, max_rules=most, precision=precision, held_out=test)
    fired = np.zeros((len(test), 3), bool)
    for rule in rules:
        old, new = (seen.predicted[matches(rule, seen.words)] for seen in (train, test))
        assert (rule.support, rule.precision) == (len(old), np.mean(old == rule.predicted))
        assert rule.precision >= precision
        assert rule.held_out_support == len(new)
        assert rule.held_out_precision == (np.mean(new == rule.predicted) if len(new) else None)
        fired[:, rule.predicted] |= matches(rule, test.words)
    assert (rules.fire(test.words) == fired).all()
    accepted = np.column_stack([rules.ideal(y).vanishes(test.words) for y in range(3)])
    exact = (accepted == np.eye(3)[test.predicted]).all(axis=1).sum()
    assert rules.held_out.coverage == fired.any(axis=1).mean()
    assert rules.held_out.precision == exact / fired.any(axis=1).sum()


def test_the_rules_depend_on_nothing_but_the_training_words():
    train = noisy(0)
    rules = find_rules(train)
    assert find_rules(train[::-1]) == rules
    assert find_rules(train, held_out=noisy(1)) == rules.tested_on(noisy(1))


@pytest.mark.parametrize("precision, most", [(1, None), (0.9, None), (1.0, 4), (0.7, 4)])
@pytest.mark.parametrize("neurons", [1, 9, 70])
def test_the_same_rules_grow_compiled_and_interpreted(neurons, precision, most, monkeypatch):
    random = np.random.default_rng(neurons)
    points = random.normal(size=(2000, 4))
    rows = points @ random.normal(size=(4, neurons)) > random.normal(size=neurons)
    classes = points[:, :3].argmax(axis=1) if neurons > 1 else rows[:, 0]
    found = []
    for work in -1, 1 << 60:
        monkeypatch.setattr(counting, "_NUMPY_WORK", work)
        train = Capture.from_words(rows, classes)
        found.append(find_rules(train, max_rules=most, precision=precision))
    assert found[0] == found[1] and len(found[0]) > 1


def test_a_small_search_does_not_wait_for_numba():
    script = """
import sys, nialg, numpy as np
rows = np.random.default_rng(0).random((500, 20)) < 0.5
seen = nialg.Capture.from_words(rows, rows[:, :3].sum(axis=1))
assert nialg.find_rules(seen) and nialg.find_rules(seen, max_rules=3)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_short_list_has_so_many_rules_for_each_class():
    steps = []
    train = noisy(0)
    rules = find_rules(train, max_rules=2, progress=steps.append)
    assert [rule.predicted for rule in rules] == [0, 0, 1, 1, 2, 2]
    assert steps == [1, 1, 1]
    for rule in rules:
        wrong = train.words[train.predicted != rule.predicted]
        failed = np.hstack([~wrong[:, np.int_(rule.on) - 1], wrong[:, np.int_(rule.off) - 1]])
        assert failed.any(axis=1).all()
        assert failed[failed.sum(axis=1) == 1].any(axis=0).all()  # every literal is needed


def test_a_planted_rule_is_found_under_the_neurons_names():
    rows = np.random.default_rng(0).random((500, 4)) < 0.5
    labels = np.where(rows[:, 0] & ~rows[:, 2], "<cat>", "other")
    seen = Capture.from_words(rows, labels=labels, names=["fur", "b", "wet nose", "d"])
    rules = find_rules(seen)
    assert rules[0].in_words() == 'if fur fires and "wet nose" is silent, the class is <cat>'
    assert (rules[0].on, rules[0].off, rules.by, len(rules)) == ((1,), (3,), "label", 3)
    assert str(rules.ideal("other")) == 'Ideal(fur*(1-"wet nose"))'
    assert json.loads(json.dumps(rules.to_dict()))["names"] == list(seen.names)
    assert "&lt;cat&gt;" in rules._repr_html_()
    assert hash(pickle.loads(pickle.dumps(rules))) == hash(rules)


def test_the_table_in_words():
    seen = capture(xor_network(), CORNERS)
    assert find_rules(seen, held_out=seen[:2]).to_text(listed=2).splitlines()[1:] == [
        "Held out: 100.0% of 2 inputs match a rule, at 100.0% precision; "
        "100.0% match their own class's rules alone.",
        "class  support  precision  held out  precision  if",
        "    0        1     100.0%         1     100.0%  x1 is silent",
        "    1        2     100.0%         1     100.0%  x1 fires and x2 is silent",
        "... and 1 more",
    ]


def test_one_class_and_words_that_are_all_shared():
    (rule,) = find_rules(capture(xor_network(), [[0, 1]]))
    assert (rule.in_words(), str(rule.pseudo_monomial)) == ("the class is always 1", "1")
    rules = find_rules(Capture.from_words(["1", "1"], [0, 1]))
    assert (len(rules), rules.training.coverage, rules.training.precision) == (0, 0, None)
    assert not rules.fire(["1"]).any()


def test_rules_are_not_applied_to_other_neurons_in_silence():
    net = xor_network()
    rules = find_rules(capture(net, CORNERS))
    for options in {"layers": 0}, {"strict": True}:
        with pytest.raises(InputError, match=f"captured with {min(options)} ="):
            rules.fire(capture(net, CORNERS, **options))
    with pytest.raises(InputError, match="name the classes in the same way"):
        rules.tested_on(capture(net, CORNERS, classes=["even", "odd"]))
    with pytest.raises(InputError, match="these inputs have none"):
        rules.tested_on(Capture.from_words(["10"], labels=[1]))
    with pytest.raises(InputError, match="different models"):
        rules.fire(capture(Network([(np.eye(2), None), (np.eye(2), None)]), CORNERS))


@pytest.mark.filterwarnings("error")
def test_rules_can_be_tried_on_another_model_on_purpose():
    rules = find_rules(capture(xor_network(), CORNERS)).assume_same_model()
    other = capture(Network([(np.eye(2), None), (np.eye(2), None)]), CORNERS)
    assert np.array_equal(rules.fire(other), rules.fire(other.words))
    assert {rule.origin.fingerprint for rule in rules} == {None}


@pytest.mark.parametrize(
    "call",
    [
        lambda seen: find_rules(seen.words),
        lambda seen: find_rules(seen[:0]),
        lambda seen: find_rules(Capture.from_words(seen.words)),
        lambda seen: find_rules(seen, max_rules=0),
        lambda seen: find_rules(seen, precision=99),
        lambda seen: find_rules(seen, precision=float("nan")),
        lambda seen: find_rules(seen, by="label"),
        lambda seen: find_rules(seen, held_out=seen.words),
        lambda seen: find_rules(seen).ideal(7),
        lambda seen: find_rules(seen).fire(["101"]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call(capture(xor_network(), CORNERS))


def test_out_of_time_gives_no_rules():
    with pytest.raises(nialg.UndecidedError):
        find_rules(noisy(0), timeout=0)


def test_the_tradeoff_has_a_row_for_the_rule_ideals():
    train, test = noisy(0), noisy(1)
    table = nialg.verify.tradeoff(train, test, degrees=[], radii=[], rules=True)
    rules, row = find_rules(train), table.row(rules=True)
    accepted = np.column_stack([rules.ideal(y).vanishes(test.words) for y in range(3)])
    assert np.array_equal(row.overlap, [accepted[test.predicted == y].sum(0) for y in range(3)])
    assert row.exact == rules.tested_on(test).held_out.exact
    assert (row.rule, row.rules, table.row().rule) == ("rule ideal", len(rules), "full ideal")


@pytest.mark.filterwarnings("ignore:.*Assumed")
def test_the_figures_for_mnist(shared):
    network = nialg.load_network(shared / "data/networks/mnist_64_16.pt", activation="relu")
    train, test = (
        capture(network, (part / 255 for part in np.array_split(data.inputs, 20)))
        for name in ("train", "t10k")
        for data in [nialg.read_data(shared / f"data/mnist/{name}-images-idx3-ubyte.gz", scale=1)]
    )
    rules = find_rules(train, held_out=test)
    assert rules.training.exact == 60_000 - 4  # two classes share the words of four images
    assert rules.held_out.exact >= 8_900
    assert len(rules) < 5_254
    few = find_rules(train, max_rules=5, held_out=test).held_out
    assert few.coverage >= 0.5
    assert few.precision >= 0.99


@pytest.mark.parametrize("seed", range(5))
def test_a_length_limit_against_every_short_rule(seed):
    random = np.random.default_rng(seed)
    rows = random.random((120, 7)) < 0.5
    classes = rows[:, 0] & rows[:, 1] | rows[:, 2:5].all(axis=1)
    rules = find_rules(Capture.from_words(rows, classes.astype(int)), max_length=2)
    literals = np.hstack([rows, ~rows]).T
    pairs = (a & b for a in literals for b in literals)
    reachable = np.any([each for each in pairs if len(set(classes[each])) == 1], axis=0)
    assert all(len(rule.on + rule.off) <= 2 and not rule.exceptions for rule in rules)
    assert (rules.fire(rows).any(axis=1) == reachable).all()


@pytest.mark.parametrize("strict, text", [(False, "2 <= x < 4"), (True, "2 < x <= 4")])
def test_graded_rules_read_as_intervals(strict, text):
    layers = [([[1], [1]], [0, -3]), ([[1, -2]], [-2])]  # class 1 from 2 to 4
    network = nialg.Network(layers, input_names=["x"])
    inputs = np.arange(0.5, 6)[:, None]
    seen = nialg.capture(network, inputs, layers=[0], levels=5, strict=strict)
    rule = find_rules(seen)[-1]
    assert (len(rule.on + rule.off), rule.in_words()) == (2, f"if {text}, the class is 1")
    assert repr(rule).startswith("<Rule, only observed")


@pytest.mark.parametrize("strict", [False, True])
def test_a_graded_rule_matches_the_inputs_in_its_intervals(strict):
    inputs = np.random.default_rng(0).integers(0, 9, (200, 2)) / 2
    network = Network([([[1, -1], [-1, 1]], [0, 0]), ([[1, 1]], [-1.2])])
    seen = capture(network, inputs, layers=[0], levels=4, strict=strict)
    rules = find_rules(seen)
    columns = dict(zip(rules.origin.neuron_names, inputs.T, strict=True))
    records = json.loads(json.dumps(rules.to_records(), allow_nan=False))
    assert len(rules) > 2
    for rule, record in zip(rules, records, strict=True):
        inside = np.ones(len(inputs), bool)
        for name, (low, high) in rule.intervals.items():
            x = columns[name]
            inside &= (low < x) & (x <= high) if strict else (low <= x) & (x < high)
            assert record["intervals"][name] == [None if np.isinf(e) else e for e in (low, high)]
        assert inside.tolist() == matches(rule, seen.words).tolist()


def test_an_on_off_rule_has_no_intervals():
    rule = find_rules(noisy(0))[0]
    assert rule.intervals is None and "intervals" not in rule.to_dict()
