"""Captures that are wide, long or named, or that have many classes or none."""

import json
import pickle

import numpy as np
import pytest

from nialg import Capture, LimitError, limits, verify
from nialg.verify.sample import bases, bitmask
from nialg.verify.sample import classification as prediction


def words(seed, *shape):
    return np.random.default_rng(seed).random(shape) < 0.5


def test_wide_words_and_empty_classes():
    seen = Capture.from_words(words(0, 12, 1100), [3, 30] * 6, classes=range(40))
    report = verify.network(seen[:8], seen)
    assert report and report.classification.covered.tolist() == [True] * 8 + [False] * 4
    assert [k for k, size in enumerate(report.basis_sizes) if size > 1] == [3, 30]
    assert str(report).splitlines()[3] == "38 more classes have no inputs."


def test_blocks_give_the_same_report(monkeypatch):
    seen = Capture.from_words(words(1, 6000, 9), words(2, 6000) * 1)
    whole = verify.network(seen[:2500], seen[2500:]).to_dict()
    monkeypatch.setattr(bitmask, "_BLOCK_BITS", 1)
    assert verify.network(seen[:2500], seen[2500:]).to_dict() == whole


def test_no_classes_and_classes_known_only_from_labels():
    report = verify.network(Capture.from_words(["10", "11"]), Capture.from_words(["11", "00"]))
    assert report and report.classification.covered.tolist() == [True, False]
    train, test = (Capture.from_words(["10", "11"], labels=list(y)) for y in ("ab", "ac"))
    report = verify.network(train, test)
    assert report.classes == ("a", "b", "c")
    assert report.classification.shared.tolist() == [False, True]


@pytest.mark.parametrize("check", [verify.classification, verify.network])
def test_names_reach_the_generators(check):
    seen = Capture.from_words(["10", "11"], [0, 0], names=["ear", "long fur"])
    report = check(seen[:1], seen)
    assert 'generator "long fur"' in str(report)
    plain = json.loads(json.dumps(report.to_dict()))
    assert plain.get("classification", plain)["counterexamples"][0]["generator"] == '"long fur"'
    if check is verify.network:
        assert plain["names"] == check(seen, timeout=0).to_dict()["names"] == ["ear", "long fur"]
        assert verify.membership_criterion(["10"], ["11"], generators=report.bases[0])
        assert "names" not in check(Capture.from_words(["10"])).to_dict()


@pytest.mark.parametrize("check", [verify.classification, verify.network])
def test_too_many_distinct_words_are_refused_before_any_algebra(monkeypatch, check):
    monkeypatch.setattr(limits, "MAX_CHECKED_WORDS", 2)
    assert check(Capture.from_words(["10", "11"] * 5, [0, 1] * 5))
    with pytest.raises(LimitError, match="3 distinct words in one code"):
        verify.stabilization(["00", "01", "10"])
    monkeypatch.setattr(bases.Bases, "of", None)
    with pytest.raises(LimitError, match=r"3 distinct words in class b.*fewer inputs"):
        check(Capture.from_words(["11", "00", "01", "10"], list("abbb")))


def test_counterexamples_are_made_when_they_are_read(monkeypatch):
    made, honest = [], prediction.Counterexample
    monkeypatch.setattr(prediction, "Counterexample", lambda **k: made.append(k) or honest(**k))
    seen = Capture.from_words(words(3, 51, 30))
    report = verify.classification(seen[:1], seen)
    assert (report.to_dict(listed=2)["counterexample_count"], len(made)) == (50, 2)
    stored = pickle.loads(pickle.dumps(report))
    assert (
        type(report.counterexamples) is tuple and report.counterexamples is report.counterexamples
    )
    assert stored.counterexamples == report.counterexamples and len(stored.counterexamples) == 50


def test_classes_with_no_input_share_one_answer_and_keep_their_places():
    train = Capture.from_words(["10", "01", "11"], [1, 4, 4], classes=range(7))
    test = Capture.from_words(["10", "00"], [1, 3], classes=range(7))
    steps = []
    report = verify.network(train, test, progress=steps.append)
    assert report and steps == [1] * 7
    assert [basis.dimension for basis in report.bases] == [0, 1, 0, 0, 2, 0, 0]
    assert report.classification.covered.tolist() == [True, False]
    assert report.classification.counterexamples[0].predicted == 3
