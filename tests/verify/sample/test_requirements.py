"""No requirement passes without evidence."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import nialg
from nialg import Capture, InputError, UndecidedError, verify
from nialg.explorer import explore


def seen(text):
    """A capture from words with their classes, as in "10a 01b"."""
    items = text.split()
    return Capture.from_words([i[:-1] for i in items], [i[-1] for i in items], classes=["a", "b"])


def drawn(seed, count, neurons):
    rows = np.random.default_rng(seed).random((count, neurons)) < 0.5
    return Capture.from_words(rows, rows[:, 0].astype(int))


@pytest.mark.parametrize(
    ("train", "test", "status"),
    [
        ("10a 01b", "10a 10a 01b", "holds"),
        ("10a 01b", "10b", "refuted"),
        ("10a 01b 11a 11b", "10a", "refuted"),  # by two training inputs
        ("10a 01b", "10a 11a 11b", "refuted"),  # by two test inputs
        ("10a 01a", "10a", "undecided"),  # one class
        ("10a 01b", "11a", "undecided"),  # nothing is covered
    ],
)
def test_purity_has_one_verdict_everywhere(train, test, status):
    train, test = seen(train), seen(test)
    report = verify.network(train, test, require="purity")
    assert report.status == explore(train, test=test).verdicts[2].status == status
    assert bool(report.counterexamples) == (status == "refuted")
    assert f"Purity: {status}." in report.summary()
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert verify.network(train, test)
    found = verify.classification(train, test)
    if status == "undecided":
        with pytest.raises(UndecidedError):
            assert found.purity
    else:
        assert found.purity == (status == "holds")
    assert status == "holds" or not found.holds


def test_purity_is_refuted_iff_a_word_has_two_classes():
    for chosen in product(["0a", "0b", "1a", "1b"], repeat=4):
        found = verify.classification(seen(" ".join(chosen[:2])), seen(" ".join(chosen[2:])))
        clash = len(set(chosen)) > len({each[0] for each in chosen})
        assert (found.to_dict()["purity"] is False) == clash


def test_words_with_no_class_are_not_pure():
    assert verify.network(Capture.from_words(["10", "01"]), require="purity").status == "undecided"


def test_only_what_is_required_counts(tmp_path):
    train, test = seen("10a 01b"), seen("10a 00a 00a")
    assert verify.network(train, test, require=["purity"])
    assert verify.classification(train, test).caveats
    report = verify.network(train, test, require=["purity", "coverage"])
    assert (report.status, [w.index for w in report.counterexamples]) == ("refuted", [1, 2])
    assert report.summary().endswith("Required and refuted: coverage.")
    report.write_certificate(tmp_path / "bases.zip")
    assert nialg.check_certificate(tmp_path / "bases.zip")


@pytest.mark.parametrize("require", ["coverage", "beauty", "", None, [1]])
def test_what_cannot_be_required(require):
    with pytest.raises(InputError):
        verify.network(seen("10a 01b"), require=require)


@pytest.mark.parametrize(
    ("neurons", "chosen"),
    [
        *product([2, 30], [slice(None), slice(None, None, -1), slice(50, 120)]),
        (30, [7, 3]),
        (30, np.random.default_rng(0).integers(200, size=900)),
    ],
)
def test_training_inputs_are_not_held_out(neurons, chosen):
    train = drawn(0, 200, neurons)
    for require in "coverage", "purity":
        with pytest.raises(InputError, match="not held out"):
            verify.network(train, train[chosen], require=require)
    growths = verify.network(train, train[chosen]).stabilization
    assert {each.unseen_bound for each in growths} == {None}
    assert verify.stabilization(train.words, held_out=train[chosen].words).unseen_bound is None


@pytest.mark.parametrize("count", [1, 50, 200, 500])
def test_fresh_inputs_on_few_neurons_may_have_only_old_words(count):
    for seed in range(1, 6):
        report = verify.network(drawn(0, 200, 3), drawn(seed, count, 3), require="coverage")
        assert report.summary().endswith("Required and met: coverage.")


def test_no_training_inputs_are_refused():
    with pytest.raises(InputError, match="no training inputs"):
        verify.network(seen("10a")[:0], seen("10a"))


def test_vacuous_rules_are_undecided():
    for train in seen("1a 1b"), seen("10a 01a"):
        assert verify.rule_ideals(nialg.find_rules(train), train).status == "undecided"


def test_positions_get_no_p_value_and_no_bound():
    # Independent neurons, but each of 8 inputs has the same word at all of its 50 positions.
    train, test = (
        replace(drawn(seed, 8, 12)[np.repeat(range(8), 50)], pool="each", sites=("h",))
        for seed in (0, 1)
    )
    assert nialg.find_relations(train.words).significant()  # if they were taken for inputs
    found = nialg.find_relations(train)
    assert np.isnan(found.p_values).all() and "\n*" not in str(found)
    assert found.to_dict()["significant_count"] is found.to_records()[0]["p_value"] is None
    with pytest.raises(InputError, match="not independent"):
        found.significant()
    assert "significant" not in repr(nialg.explain(test, 0, train))
    report = verify.network(train, test)
    for growth in report.stabilization:
        assert growth.good_turing is growth.unseen_estimate is growth.unseen_bound is None
        assert "Chance" not in str(growth)
    assert str(report).splitlines()[1].split()[-2:] == ["-", "-"]


def test_a_class_name_cannot_forge_a_line():
    train = Capture.from_words(["10", "01", "11", "11"], ["a\nFORGED", "b\nFORGED"] * 2)
    rules = nialg.find_rules(train, precision=0.5)
    for result in (
        verify.network(train),
        verify.network(train, train[:1], require="purity").summary(),
        verify.rule_ideals(rules, train),
        nialg.explain(train, 0, train, rules=rules),
        nialg.feature_maps(train, np.eye(4)).of_classes,
        rules,
        rules[0],
    ):
        assert r"\nFORGED" in str(result) and "\nFORGED" not in str(result)
