import json
from pathlib import Path

import numpy as np
import pytest

from nialg import Capture, InputError, Network, Origin, capture, find_rules, read_capture, verify
from nialg.networks.capture_file import is_capture

SAMPLE = Path(__file__).with_name("capture-1.npz")
GRADED = SAMPLE.with_name("capture-2.npz")
XOR = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
WIDE = np.random.default_rng(0).random((300, 131)) < 0.5


def test_a_file_of_version_1_opens_whole():
    seen = read_capture(SAMPLE)
    assert seen.words.tolist() == [[0, 0], [1, 0], [1, 0], [1, 1]]
    assert seen.predicted.tolist() == ["same", "differ", "differ", "same"]
    assert (seen.accuracy, seen.ties, seen.strict, seen.pool) == (0.75, 3, False, "max")
    assert (seen.sites, seen.names) == (("layer 1",), ("layer 1[0]", "layer 1[1]"))
    assert (seen.preprocessing, seen.fingerprint) == ("none", capture(XOR, SQUARE).fingerprint)


def test_a_file_of_version_2_opens_whole():
    seen = read_capture(GRADED)
    assert seen.thresholds == ((0.0, 1.0), (0.0,))
    assert seen.names == ("layer 1[0] >= 0", "layer 1[0] >= 1", "layer 1[1] >= 0")
    assert seen.words.tolist() == [[0, 0, 0], [1, 0, 0], [1, 0, 0], [1, 1, 1]]
    assert (seen.pool, seen.input_indices.tolist()) == ("each", [0, 1, 2, 3])
    assert seen == capture(XOR, SQUARE, like=seen)
    assert find_rules(seen).origin.site_layers == (1,)


def test_files_of_version_2_keep_how_their_model_was_run():
    tokens = read_capture(SAMPLE.with_name("capture-2-tokens.npz"))
    assert (tokens.skip_tokens, tokens._axis) == ((0,), -1)
    assert (tokens.input_indices.tolist(), tokens.positions.tolist()) == ([0, 0, 1], [1, 2, 1])
    head = read_capture(SAMPLE.with_name("capture-2-head.npz"))
    assert Origin.of(head).batch_form == '[[null, [2, 1], "int64", 0]]'
    assert verify.decision(Network([([[1]], None), ([[1]], [-2])]), head).decided.all()


@pytest.mark.parametrize(
    "thresholds", [[[1.0, 0.0], [0.0]], [[0.0, 2.0], [0.0]], [[0.0], [0.0]], [["0", 1], [0]], [1]]
)
def test_thresholds_that_do_not_fit_the_bits_are_refused(thresholds, tmp_path):
    with np.load(GRADED) as saved:
        text = json.dumps(json.loads(saved["nialg_capture"].item()) | {"thresholds": thresholds})
        np.savez(tmp_path / "odd.npz", **{**saved, "nialg_capture": text})
    with pytest.raises(InputError, match=r"damaged.*thresholds"):
        read_capture(tmp_path / "odd.npz")


@pytest.mark.parametrize(
    "seen",
    [
        capture(XOR, SQUARE, [0, 1, 1, 1], layers=(0, 1), strict=True),
        capture(XOR, SQUARE, at="*")[:0],
        capture(XOR, SQUARE, layers=(0, 1), levels=3, strict=True),
        Capture.from_words(WIDE, np.arange(300) / 2)[::-2],
        Capture.from_words(WIDE[:2, :64], labels=["é", ""], names=[f"β {k}" for k in range(64)]),
        Capture.from_words(WIDE[:, :8]),
    ],
)
def test_a_capture_comes_back_equal(seen, tmp_path):
    seen.save(path := tmp_path / "seen.npz")
    back = read_capture(path)
    assert (back, back.fingerprint, is_capture(path)) == (seen, seen.fingerprint, True)
    with np.load(path) as arrays:
        bits = np.unpackbits(arrays["words"], axis=1, count=seen.width, bitorder="little")
    assert np.array_equal(bits, seen.words)


def test_a_cut_or_a_flipped_bit_is_refused_or_harmless(tmp_path):
    data, path, seen = SAMPLE.read_bytes(), tmp_path / "bad.npz", read_capture(SAMPLE)
    for end in range(50, len(data), 97):
        path.write_bytes(data[:end])
        assert is_capture(path)
        with pytest.raises(InputError, match="cut short"):
            read_capture(path)
    for k in range(0, len(data), 13):
        path.write_bytes(data[:k] + bytes([data[k] ^ 4]) + data[k + 1 :])
        try:
            assert read_capture(path) == seen
        except InputError as error:
            assert str(error).startswith(str(path))


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 99, "widths": None}, {}, "version 99.*upgrade nialg"),
        ({"version": "1"}, {}, "damaged, in its version"),
        ({"widths": [1], "names": None}, {}, "damaged, in its words"),
        ({"layers": [1, 2]}, {}, "damaged, in its layers"),
        ({"sites": [1]}, {}, "damaged, in its sites"),
        ({"classes": [[], []]}, {}, "classes must be"),
        ({"names": ["one"]}, {}, "2 neurons but 1 names"),
        ({}, {"predicted": np.uint8([0, 1, 2, 0])}, "damaged, in its predicted"),
        ({}, {"labels": np.uint8([0])}, "damaged, in its labels"),
        ({}, {"extra": np.zeros(1)}, "list of arrays"),
        ({}, {"labels": np.array([None] * 4)}, "pickled"),
    ],
)
def test_a_newer_or_inconsistent_file_is_refused(header, arrays, message, tmp_path):
    with np.load(SAMPLE) as saved:
        text = json.dumps(json.loads(saved["nialg_capture"].item()) | header)
        np.savez(tmp_path / "odd.npz", **{**saved, "nialg_capture": text, **arrays})
    with pytest.raises(InputError, match=message):
        read_capture(tmp_path / "odd.npz")


def test_other_files_are_no_captures(tmp_path):
    np.savez(path := tmp_path / "bits.npz", words=WIDE)
    assert not any(map(is_capture, [path, tmp_path, tmp_path / "missing"]))
    with pytest.raises(InputError, match=r"not a capture file.*from_words"):
        read_capture(path)
