import gzip
import struct
import tracemalloc

import numpy as np
import pytest
import torch

from nialg import limits
from nialg.errors import InputError, LimitError
from nialg.files.data.reading import read_data

X, Y = np.array([[0, 255, 3], [51, 7, 102]], np.uint8), np.array([1, 0])


def idx(array, code=8):
    return struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape) + array.tobytes()


def file(tmp_path, content, name="data"):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_read(data):
    assert (data.inputs.tolist(), data.labels.tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("d.npz", lambda path: np.savez(path, X, Y)),
        ("d.npz", lambda path: np.savez_compressed(path, labels=Y, images=X, ids=[5, 6])),
        ("d.npz", lambda path: np.savez(path, X=np.asfortranarray(X), y=Y[:, None])),
        ("d.npz:x_test", lambda path: np.savez(path, x_train=X, y_train=1 - Y, x_test=X, y_test=Y)),
        ("d.pt", lambda path: torch.save((torch.tensor(X).bfloat16(), torch.tensor(Y)), path)),
        ("d.pt", lambda path: torch.save({"data": torch.tensor(X), "targets": [1, 0]}, path)),
    ],
)
def test_files_with_their_own_labels(name, write, tmp_path):
    write(tmp_path / name.partition(":")[0])
    assert_read(read_data(tmp_path / name, scale=1))


@pytest.mark.parametrize(
    "inputs", [idx(X), idx(X.astype(">f4"), 13), gzip.compress(idx(X), mtime=0)]
)
@pytest.mark.parametrize(
    "labels", [idx(Y.astype("u1")), "1\n0\n", "y\n1.0\n0\n", "id,label\n5,1\n6,0"]
)
def test_labels_in_another_file(inputs, labels, tmp_path):
    assert_read(read_data(file(tmp_path, inputs), labels=file(tmp_path, labels, "y"), scale=1))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Label,a,b,c\n1,0,255,3\n0,51,7,102\n", None),
        (",0,1,2,target\n0,0,255,3,1\n1,51,7,102,0\n", None),
        ("a;digit;b;c\r\n0,0;1;255,0;3\r\n51;0;7;1,02e2\r\n", "digit"),
        ("1\t0\t255\t3\n0\t51\t7\t102", 0),
        ("0 255 3 1\n51 7 102 0", "-1"),
    ],
)
def test_tables(text, column, tmp_path):
    assert_read(read_data(file(tmp_path, text), label_column=column, scale=1))


def test_a_typeset_minus_sign(tmp_path):
    assert read_data(file(tmp_path, "−1.5,2e−1\n")).inputs.tolist() == [[-1.5, 0.2]]


def test_a_first_row_with_a_named_class_is_no_header(tmp_path):
    data = read_data(file(tmp_path, "0.5,2,setosa\n1,3,virginica\n"), label_column=-1)
    assert (data.inputs.tolist(), data.labels.tolist()) == (
        [[0.5, 2], [1, 3]],
        ["setosa", "virginica"],
    )


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("0.1,O.2\n3,4\n", {}, "line 1 has 'O.2' in column 2"),
        ("a,b\n1,2\n,4\n", {}, "line 3 has nothing in column 1"),
        ("a,b\n1,nan\n", {}, "line 2 has 'nan'"),
        ("a,b\n1,2\n3\n4,5\n", {}, "line 3 has 1 column"),
        ("a;b\n1,234;2\n", {}, "line 2 has '1,234'.*thousands"),
        ("a;b\n1,5;2.000\n", {}, "line 2 has '1,5'"),
        ('a,b\n"1,200.5",2\n', {}, "line 2 has '1,200.5'.*thousands separators"),
        ("0,1,2\n5,6,7\n", {}, "header or a row"),
        ("a,b\n1,2\n", {"label_column": "c"}, "no label column 'c'"),
        ("label,class,a\n1,2,3\n", {}, "several label columns"),
        ("label,a\n1,2\n,3\n", {}, "line 3 has no label"),
        (idx(X)[:-1], {}, "cut short"),
        (gzip.compress(idx(X), mtime=0)[:-9], {}, "gzip"),
        (struct.pack(">HBB2I", 0, 0x08, 2, 2**31, 2**31), {}, "cut short"),
        (idx(Y.astype("u1")), {}, "file of labels"),
        (idx(np.array([[1], [np.nan]], ">f8"), 14), {}, "index 1 holds NaN"),
        (idx(X), {"labels": [1], "scale": 1}, "2 inputs but 1 label"),
        (idx(X), {"label_column": 0}, "for CSV"),
        (idx(X), {"scale": 0}, "positive"),
        (idx(X), {"mean": [1, 2]}, "mean has 2 numbers"),
    ],
)
def test_errors(content, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_data(file(tmp_path, content), **options)


def test_ambiguous_and_pickled_arrays_are_refused(tmp_path):
    np.savez(tmp_path / "d.npz", x_train=X, x_test=X)
    with pytest.raises(InputError, match=r"x_train \(2, 3\).*d.npz:NAME"):
        read_data(tmp_path / "d.npz")
    np.save(tmp_path / "d.npy", X.astype(object))
    with pytest.raises(InputError, match="pickled"):
        read_data(tmp_path / "d.npy")
    with pytest.raises(InputError, match="absent: cannot read"):
        read_data(tmp_path / "absent")


def test_preprocessing(tmp_path):
    images = np.arange(24, dtype=np.uint8).reshape(2, 3, 2, 2)
    expected = np.stack([(images[:, k] / 255 - k) / 2 for k in range(3)], axis=1)
    for axes in (0, 1, 2, 3), (0, 2, 3, 1):
        data = read_data(
            file(tmp_path, idx(images.transpose(axes))), scale=255, mean=[0, 1, 2], std=2
        )
        assert np.array_equal(data.inputs, expected.transpose(axes))


@pytest.mark.parametrize(
    ("array", "options", "message", "way_round", "expected"),
    [
        (X, {}, "scale=255.*--scale 1", {"scale": 1}, X),
        (X // 50, {}, "raw pixels", {"scale": 1}, X // 50),
        (X * 1.0, {"mean": 1, "std": 0.5}, "raw pixels", {"scale": 1}, (X - 1.0) * 2),
        (X, {"scale": 0.25}, "reciprocal.*--std", {"scale": 1, "std": 0.25}, X * 4.0),
        (X / 256, {"scale": 128}, "scaled twice.*--std", {"scale": 1, "std": 128}, X / 2**15),
    ],
)
def test_a_doubtful_scale_is_refused(array, options, message, way_round, expected, tmp_path):
    np.save(path := tmp_path / "d.npy", array)
    with pytest.raises(InputError, match=f"d.npy: .*{message}"):
        read_data(path, **options)
    assert np.array_equal(read_data(path, **options | way_round).inputs, expected)


@pytest.mark.parametrize(
    ("array", "options"), [(X / 2, {}), (X % 2, {}), (X * 2.0, {}), (X * 0, {"scale": 255})]
)
def test_other_numbers_are_no_raw_pixels(array, options, tmp_path):
    np.save(tmp_path / "d.npy", array)
    assert np.array_equal(read_data(tmp_path / "d.npy", **options).inputs, array)


def test_a_scale_of_one_leaves_token_ids_integers(tmp_path):
    np.save(tmp_path / "d.npy", X.astype(np.int64))
    assert read_data(tmp_path / "d.npy", scale=1).inputs.dtype == np.int64


def test_an_array_that_may_be_the_labels_is_not_passed_over(tmp_path):
    np.savez(path := tmp_path / "d.npz", images=X, digits=Y)
    with pytest.raises(InputError, match=r"'digits' may hold the labels.*--labels"):
        read_data(path, scale=1)
    assert_read(read_data(path, labels=f"{path}:digits", scale=1))
    assert read_data(f"{path}:images", scale=1).labels is None


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_MEMORY_BYTES"])
def test_limits_come_before_the_allocation(limit, tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "d.npz", np.zeros((2000, 1000), np.uint8))
    allowed = {"MAX_FILE_BYTES": 10**6, "MAX_MEMORY_BYTES": 10**7}[limit]
    monkeypatch.setattr(limits, limit, allowed)
    tracemalloc.start()
    with pytest.raises(LimitError, match=limit):
        read_data(tmp_path / "d.npz", scale=255)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < allowed


def test_a_npy_file_holds_exactly_what_its_header_says(tmp_path):
    with (path := tmp_path / "d.npy").open("wb") as stream:
        np.save(stream, X)
        np.save(stream, X)
    with pytest.raises(InputError, match="more data follows"):
        read_data(path)
    with path.open("wb") as stream:
        fields = {"descr": "<f8", "fortran_order": False, "shape": (10**8, 10**8)}
        np.lib.format.write_array_header_1_0(stream, fields)
    with pytest.raises(InputError, match="cut short"):
        read_data(path)
