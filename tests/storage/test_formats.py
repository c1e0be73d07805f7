"""Files that other programs' own libraries write give the values that went into them."""

import random
from contextlib import suppress

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import torch

from nialg import Code, InputError, LimitError, limits, neural_ideal, read_code, read_data
from nialg.files.spikes import read_spikes

BITS = np.array([[0, 0, 1], [1, 1, 0]])
CODE = Code(BITS)
X = np.array([[0.1, -2.5, 1e-20], [1 / 3, 0, 7]])


def save_7_3(path, **variables):
    """Lay variables out as MATLAB does: in HDF5 behind a header, with their axes reversed."""

    def put(group, name, value):
        kind = "double"
        if scipy.sparse.issparse(value):
            node = group.create_group(name)
            node.update({"data": value.data, "ir": value.indices, "jc": value.indptr})
            node.attrs["MATLAB_sparse"] = value.shape[0]
        elif isinstance(value, dict):
            kind = "struct"
            node = group.create_group(name)
            for field in value:
                put(node, field, value[field])
        elif value.dtype == object:
            kind = "cell"
            store = group.file.require_group("#refs#")
            cells = [put(store, str(k), np.atleast_2d(x)).ref for k, x in enumerate(value)]
            node = group.create_dataset(name, data=[cells], dtype=h5py.ref_dtype)
        else:
            node = group.create_dataset(name, data=np.atleast_2d(value).T)
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put(file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_5(path, **variables):
    scipy.io.savemat(path, variables, do_compression=True)


def save_sheets(path, **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SPARSE = scipy.sparse.csc_array(BITS)
CODE_WRITERS = {
    "a.xlsx": lambda path: pd.DataFrame(BITS.astype(bool)).to_excel(path),
    "a.parquet": lambda path: pd.DataFrame(BITS, index=[7, 3]).to_parquet(path),
    "a.mat": lambda path: save_5(path, C=BITS, rate=np.array(30.0)),
    "sparse.mat": lambda path: save_5(path, C=SPARSE),
    "new.mat": lambda path: save_7_3(path, trial={"C": BITS}),
    "new_sparse.mat": lambda path: save_7_3(path, C=SPARSE),
    "a.npz": lambda path: scipy.sparse.save_npz(path, SPARSE),
    "a.mtx": lambda path: scipy.io.mmwrite(path, SPARSE),
    "a.pt": lambda path: torch.save(torch.tensor(BITS).to_sparse(), path),
}


@pytest.mark.parametrize("name", CODE_WRITERS)
def test_one_code_in_each_format(name, tmp_path):
    CODE_WRITERS[name](tmp_path / name)
    assert read_code(tmp_path / name) == CODE
    assert read_code(tmp_path / name, transpose=True) == Code(BITS.T)
    assert np.array_equal(read_data(tmp_path / name).inputs, BITS)


@pytest.mark.parametrize("name", CODE_WRITERS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    CODE_WRITERS[name](path := tmp_path / name)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 9 // 10])
    with pytest.raises(InputError, match=name):
        read_code(path)
    rng = random.Random(name)
    for _ in range(2 if name in ("a.mat", "sparse.mat") else 10):  # these start a process each
        at = rng.randrange(len(whole))
        path.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        with suppress(InputError):
            read_code(path)


@pytest.mark.parametrize(("at", "byte"), [(145, 8), (176, 0)], ids=["complex", "no such type"])
def test_damage_that_crashes_scipy_is_refused(at, byte, tmp_path):
    scipy.io.savemat(path := tmp_path / "a.mat", {"C": BITS, "rate": 30.0})
    damaged = bytearray(path.read_bytes())
    damaged[at] = byte
    path.write_bytes(damaged)
    with pytest.raises(InputError, match="not a readable MATLAB file"):
        read_code(path)


@pytest.mark.parametrize("save", [save_5, save_7_3])
def test_matlab_labels_cells_and_limit(save, tmp_path):
    path = tmp_path / "d.mat"
    save(path, X=X, y=np.array([1.0, 0.0]))
    data = read_data(path)
    assert (data.inputs.tolist(), data.labels.tolist()) == (X.tolist(), [1, 0])
    times = [[0.5, 1.5], [], [2.0]]
    save(path, spikes=np.array(list(map(np.array, times)), object), rate=np.array(30.0))
    assert [x.tolist() for x in read_spikes(f"{path}:spikes").values()] == times
    with pytest.raises(InputError, match="choose the times"):
        read_spikes(path)
    save(path, C=scipy.sparse.csc_array((10**9, 100)))
    with pytest.raises(LimitError, match="MAX_MEMORY_BYTES"):
        read_code(path)


def test_a_sheet_with_a_title_and_a_margin(tmp_path):
    rows = [["Trial 3"], [], ["a", "b\nc", "label", "note"], [0.1, -2, "007", "x\ny"], [1, 0, "7"]]
    rows = [[None, *row] for row in rows]
    data = read_data(save_sheets(tmp_path / "d.xlsx", Notes=[["By hand"]], data=rows))
    assert (data.inputs.tolist(), data.labels.tolist()) == ([[0.1, -2], [1, 0]], ["007", "7"])
    assert data.columns == ("a", "b c")


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = save_sheets(tmp_path / "d.xlsx", words=[["001"], ["110"]], bad=[[1, 0], ["#N/A", 1]])
    with pytest.raises(InputError, match="'words', 'bad': choose one"):
        read_code(path)
    assert read_code(f"{path}:words") == CODE
    with pytest.raises(InputError, match="line 2 has '#N/A' in column 1"):
        read_code(f"{path}:bad")


def test_a_word_keeps_the_zeros_that_its_cell_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = 11
    book.active["A1"].number_format = "0000"
    book.save(tmp_path / "d.xlsx")
    assert read_code(tmp_path / "d.xlsx") == Code(["0011"])


def test_parquet_keeps_values_and_names_a_missing_one(tmp_path, monkeypatch):
    path = tmp_path / "d.parquet"
    frame = pd.DataFrame(X.astype(np.float32), columns=["#a", "b", "c"])
    frame.assign(label=["#1", "x\ty"], image=[b"\0", b"\1"]).to_parquet(path)
    data = read_data(path, columns="0-2")
    assert (data.inputs.tolist(), data.labels.tolist()) == (frame.values.tolist(), ["#1", "x\ty"])
    pd.DataFrame({"a": [1, None, 2]}).to_parquet(path)
    with pytest.raises(InputError, match=r"line 3 .* column 1 \('a'\).*missing value"):
        read_data(path)
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 200)
    with pytest.raises(LimitError):
        read_data(path)


def test_public_files(shared):
    folder = shared / "data"
    iris = pd.read_parquet(folder / "tables/iris.parquet")
    data = read_data(folder / "tables/iris.parquet", label_column=-1)
    assert np.array_equal(np.c_[data.inputs.astype(object), data.labels], iris.values)
    code = read_code(folder / "recordings/7Code_Poster_Ex.mat")
    assert (len(code), code.neurons) == (26, 7)
    relations = read_data(f"{folder}/recordings/7Code_Poster_Ex__CF.mat:CF", scale=1).inputs
    sides = {tuple(tuple(np.flatnonzero(row == k) + 1) for k in (1, 0)) for row in relations}
    assert {(f.on, f.off) for f in neural_ideal(code).canonical_form()} == sides
    with pytest.raises(InputError, match=r"15 x 40,000, looks transposed.*--transpose"):
        read_code(folder / "recordings/example15.mat")
    code = read_code(folder / "recordings/example15.mat", transpose=True)
    assert (len(code), code.neurons) == (1501, 15)
    (times,) = read_spikes(folder / "recordings/grasshopper_spike_times1.txt").values()
    assert (len(times), times[0]) == (929, 6700)
    with pytest.raises(InputError, match=r"line 2 has '\?' in column 12 \('synfuels.*missing"):
        read_data(folder / "tables/house-votes-84.csv", label_column="Party")


@pytest.mark.parametrize(
    "labels", [[b"cat", b"dog"], [[1, 0], [0, 1]], pd.to_timedelta([1, 2], "D")]
)
def test_parquet_labels_of_other_kinds_are_not_merged_into_one(labels, tmp_path):
    pd.DataFrame({"a": [0.5, 2], "label": labels}).to_parquet(tmp_path / "d.parquet")
    with pytest.raises(InputError, match=r"line 2 has <\w+> as its label"):
        read_data(tmp_path / "d.parquet")
