import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nialg import Box, InputError
from nialg.files.boxes import read_box
from nialg.files.vnnlib import from_vnnlib

PROPERTY = """; a property (with a bracket in a comment
(declare-const X_0 Real)
(declare-const X_1 Real)
(declare-const Y_0 Real)
(declare-const Y_1 Real)

(assert (<= X_0 0.679857769)) ; upper
(assert (>= X_0 -6e-1))
(assert (<= X_1 2))
(assert (>= X_1 2.0))
(assert (or
    (and (>= Y_0 Y_1))
    (and (< (+ Y_0 (* 2 Y_1)) 3.99))
))
"""
ONE = "(declare-const X_0 Real) (declare-const Y_0 Real)\n"


@pytest.mark.parametrize(
    "data",
    [
        PROPERTY.encode(),
        PROPERTY.replace("\n", "\r\n").encode("utf-8-sig"),
        PROPERTY.replace("\n", "\r").encode(),
        gzip.compress(PROPERTY.encode()),
        b' {"lower": [-0.6, 2], "upper": [0.679857769, 2]}',
    ],
)
def test_a_file_as_people_save_it(data, tmp_path):
    (tmp_path / "box").write_bytes(data)
    assert read_box(tmp_path / "box") == Box([-0.6, 2], [0.679857769, 2])


@pytest.mark.parametrize(
    ("text", "lower", "upper"),
    [
        ("(assert (<= -1 X_0)) (assert (>= 2 X_0))", -1, 2),
        ("(assert (<= (- 1) X_0 (/ 1 4)))", -1, 0.25),
        ("(assert (>= 3 X_0 .5)) (assert (<= 0 X_0 2)) (check-sat)", 0.5, 2),
        ("(assert (= X_0 7))", 7, 7),
        ("(assert (or (and (<= 0 X_0 1) (<= Y_0 0)) (and (<= 0 X_0) (<= X_0 1))))", 0, 1),
    ],
)
def test_ways_to_write_a_bound(text, lower, upper):
    assert from_vnnlib(ONE + text) == Box(lower, upper)


def test_inputs_are_ordered_by_number():
    lines = [f"(declare-fun X_{i} () Real) (assert (= X_{i} {i}))" for i in range(12)]
    assert from_vnnlib("\n".join(sorted(lines))).lower.tolist() == list(range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "(assert (<= X_0 1))", "X_0 has no finite lower bound"),
        (ONE + "(assert (<= 0 X_0 1e999))", "X_0 has no finite upper bound"),
        (ONE + "(assert (<= 1 X_0 0))", "empty"),
        (ONE + "(assert (< X_0 1))", "line 2: a box is closed"),
        (ONE + "(assert (<= X_0 Y_0))", r"line 2: \(<= X_0 Y_0\) is not a bound"),
        (ONE + "(assert (<= (* X_0 X_0) 1))", "not a bound"),
        (ONE + "(assert (not (<= X_0 1)))", "not a bound"),
        (ONE + "(assert (<= X_0 0,5))", "not a bound"),
        (ONE + "(assert (<= X_0 nan))", "not a bound"),
        (ONE + "(assert (<= X_0 (/ 1 0)))", "not a bound"),
        (ONE + "(assert (<= x_0 1))", "not a bound"),
        (ONE + "(assert (or (<= 0 X_0 1) (<= 2 X_0 3)))", "union of boxes"),
        (ONE + "(assert (or (<= 0 X_0 1) (<= Y_0 3)))", "union of boxes"),
        (ONE + "(assert (<= X_1 1))", "X_1 is not declared"),
        (ONE + "(assert\n(<= X_0 1)", "line 2: the bracket is never closed"),
        (ONE + ")", "line 2: expected"),
        ("(declare-const X_999999999 Real)", "X_0 is not"),
        ("(declare-const X_0 Int)", "Real constant"),
        ("(declare-const speed Real)", "'speed' is neither"),
        ("(vnnlib-version <2.0>)", "VNN-LIB 2"),
        ("; nothing", "no input"),
        ("0,1\n0,1", "VNN-LIB file, or JSON"),
        ("(" * 1000, "nested brackets"),
        ("[[0], [1]]", "a box in JSON is"),
        ('{"lower": [0], "upper": [null]}', "real numbers"),
    ],
)
def test_what_is_no_box_is_refused(text, message, tmp_path):
    (tmp_path / "p.vnnlib").write_text(text)
    with pytest.raises(InputError, match=f"p.vnnlib: .*{message}"):
        read_box(tmp_path / "p.vnnlib")


ATOMS = st.sampled_from(["and", "or", "<=", ">=", "=", "-", "/", "X_0", "Y_0", "0", "1"])


@given(st.recursive(ATOMS, lambda inner: st.lists(inner).map(lambda xs: f"({' '.join(xs)})")))
def test_a_further_condition_narrows_the_box_or_is_refused(condition):
    try:
        box = from_vnnlib(f"{ONE} (assert (<= 0 X_0 1)) (assert {condition})")
    except InputError:
        return
    assert 0 <= box.lower[0] <= box.upper[0] <= 1
