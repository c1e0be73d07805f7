"""Captures made from the user's own bits."""

import pickle

import numpy as np
import pytest

from nialg import Capture, Code, InputError, read_capture, verify
from nialg.networks.capture import aligned

WORDS = ["100", "110", "011", "110"]


def test_own_bits_with_predictions_labels_and_names():
    seen = Capture.from_words(WORDS, [5, 2, 2, 2], [5, 2, 7, 2], ["ear", "fur", "tail"])
    assert (seen.classes, seen.accuracy, seen.names) == ((2, 5, 7), 0.75, ("ear", "fur", "tail"))
    assert (seen.code(2), seen.code(2, by="label")) == (Code(["110", "011"]), Code(["110"]))
    assert pickle.loads(pickle.dumps(seen)) == seen != Capture.from_words(WORDS, [5, 2, 2, 2])
    assert verify.network(seen)


def test_without_predictions_the_labels_group_the_words_or_they_make_one_code():
    seen = Capture.from_words(WORDS, labels=np.eye(2)[[0, 1, 1, 0]], classes=["yes", "no"])
    assert (seen.predicted, seen.accuracy, seen.grouping()) == (None, None, "label")
    assert seen.code("no") == Code(["110", "011"])
    plain = Capture.from_words(WORDS)
    assert plain.code() == plain.code(0) == seen.code() == Code(WORDS)
    assert (plain.labels, plain.grouping()) == (None, "all")
    assert verify.network(seen) and verify.network(plain)


def test_two_captures_get_the_classes_of_both():
    train, test = aligned(Capture.from_words(WORDS, list("bbcc")), Capture.from_words("100", ["a"]))
    assert train.classes == test.classes == ("a", "b", "c")
    assert (train.predicted.tolist(), test.predicted.tolist()) == (list("bbcc"), ["a"])


def test_two_captures_must_mean_the_same(tmp_path):
    seen = Capture.from_words(WORDS, names=list("abc"))
    with pytest.raises(InputError, match="differ in names"):
        aligned(seen, Capture.from_words(WORDS, names=list("acb")))
    with pytest.raises(InputError, match="only one"):
        aligned(seen, Capture.from_words(WORDS, [0] * 4, names=list("abc")))
    for name in "ab":
        seen.save(tmp_path / name, preprocessing=name)
    with pytest.raises(InputError, match="preprocessed differently: 'a' and 'b'"):
        aligned(read_capture(tmp_path / "a"), read_capture(tmp_path / "b"))
    aligned(read_capture(tmp_path / "a"), read_capture(tmp_path / "b").assume_same_model())


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ([[0.5, 1]], {}, "only 0 and 1"),
        (["10", "1"], {}, "differ in length"),
        (np.zeros((0, 3)), {}, "at least one"),
        (WORDS, {"predicted": [0, 1]}, "4 inputs but 2 predictions"),
        (WORDS, {"predicted": np.full((4, 2), 0.5)}, "one-hot"),
        (WORDS, {"predicted": [0] * 4, "labels": list("abab")}, "all numbers or all strings"),
        (WORDS, {"labels": [0, 1, np.nan, 1]}, "none missing"),
        (WORDS, {"labels": list("abca"), "classes": ["a", "b"]}, "'c' at index 2"),
        (WORDS, {"classes": ["a", "b"]}, "needs predicted or labels"),
        (WORDS, {"names": ["a", "b"]}, "3 neurons but 2 names"),
        (WORDS, {"names": ["a", "b", "a"]}, "two neurons have the name 'a'"),
        (WORDS, {"names": ["a", "b", "\n"]}, "one line of text"),
    ],
)
def test_bad_input(words, options, message):
    with pytest.raises(InputError, match=message):
        Capture.from_words(words, **options)
