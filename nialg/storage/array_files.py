"""Reading arrays from the files that can hold them, which their first bytes tell apart."""

import io
import math
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import as_array
from nialg.errors import InputError
from nialg.extras import require
from nialg.storage.matlab import is_matlab, read_matlab
from nialg.storage.reading import (
    about,
    as_text,
    enforce_memory,
    enforce_size,
    no_entries,
    open_zip,
    read_bytes,
    reading,
)
from nialg.storage.sheets import Text, read_sheet
from nialg.storage.torch_files import is_torch, read_torch, tensor_array

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_SPARSE = {"format", "shape", "data"}  # among the arrays that scipy.sparse.save_npz writes


def read_arrays_or_text(file: Path, name: str | None) -> dict[str, NDArray[Any]] | Text:
    """Return a file's arrays by name, or else its text: in a workbook, that of the sheet `name`."""
    data = read_bytes(file)
    sheet = read_sheet(data, name)
    if sheet is not None:
        return sheet
    arrays = read_arrays(data)
    if arrays is not None:
        return arrays
    content = as_text(data)
    if not re.match(r'\s*\{\s*"', content):  # the entries of a JSON object have names
        no_entries(name)
    return Text(content)


def read_arrays(data: bytes) -> dict[str, NDArray[Any]] | None:
    """Return the arrays in `data` by name, or None if it is none of these formats.

    Arrays without names are arr_0, arr_1, ..., as numpy calls them.
    """
    if data.startswith(b"\x93NUMPY"):
        return {"arr_0": _npy(io.BytesIO(data))}
    if data.startswith(b"\0\0"):
        return {"arr_0": _idx(data)}
    if is_matlab(data):
        return read_matlab(data)
    if data.startswith(b"%%MatrixMarket"):
        return {"arr_0": _matrix_market(data)}
    if is_torch(data):
        saved = read_torch(data)
        if not isinstance(saved, Mapping):
            listed = saved if isinstance(saved, list | tuple) else [saved]
            saved = {f"arr_{k}": value for k, value in enumerate(listed)}
        return {
            str(key): tensor_array(value, str(key)) if hasattr(value, "detach") else np.array(value)
            for key, value in saved.items()
            if hasattr(value, "detach") or _is_integers(value)
        }
    if data.startswith(b"PK\3\4"):
        arrays = _npz(data)
        return {"arr_0": _sparse_npz(data)} if arrays.keys() >= _SPARSE else arrays
    return None


def entry(
    arrays: dict[str, NDArray[Any]], name: str | None, candidates: list[str], what: str, file: Path
) -> str:
    """Return the array's name that the user gave, or else the only one among `candidates`."""
    if name in arrays or (name is None and len(candidates) == 1):
        return candidates[0] if name is None else name
    listed = [f"{key} {array.shape}" for key, array in arrays.items()]
    contents = ", ".join(listed if len(listed) <= 8 else [*listed[:8], "..."]) or "no array"
    if name is None:
        raise InputError(f"it holds {contents}: choose {what} as {file.name}:NAME")
    raise InputError(f"there is no array {name!r}; the file holds {contents}")


def _is_integers(value: Any) -> bool:
    """Whether `value` is a list of labels as torchvision keeps them."""
    return isinstance(value, list) and all(isinstance(item, int) for item in value)


def _idx(data: bytes) -> NDArray[Any]:
    """Read MNIST's format: two zero bytes, a type, the number of axes, their lengths, the data."""
    if len(data) < 4 or data[2] not in _IDX_TYPES or not 0 < data[3] <= min(32, len(data) // 4 - 1):
        raise InputError("not a readable IDX file (its header is damaged)")
    shape = np.frombuffer(data, ">u4", data[3], 4).tolist()
    with reading("IDX file, perhaps cut short"):
        array = np.frombuffer(data, _IDX_TYPES[data[2]], offset=4 + 4 * len(shape)).reshape(shape)
    return _checked(array)


def _npy(stream: IO[bytes]) -> NDArray[Any]:
    """Read one .npy file. Memory that a false header claims is never written to."""
    with reading(".npy file, perhaps cut short"), warnings.catch_warnings(action="ignore"):
        try:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        except ValueError as error:
            if "Object arrays" not in str(error):
                raise
            raise InputError(  # numpy's own message advises turning the protection off
                "the array holds pickled Python objects, which nialg never loads: "
                "save it again as numbers or strings, as in array.astype(float)"
            ) from None
        if stream.read(1):
            raise InputError("more data follows the array: save one array in each .npy file")
        return _checked(array)


def _checked(array: NDArray[Any]) -> NDArray[Any]:
    """Return an array of real numbers or of text, and refuse any other."""
    if array.dtype.kind not in "biufUS":
        raise InputError(f"the array has type {array.dtype}, not plain real numbers")
    enforce_size(math.prod(filter(None, array.shape)))  # an empty axis hides the others' size
    if array.dtype.kind == "U":  # numpy does not check that the characters exist
        array.tobytes().decode("utf-32-be" if array.dtype.str[0] == ">" else "utf-32-le")
    return array.astype(str) if array.dtype.kind == "S" else array


def _matrix_market(data: bytes) -> NDArray[Any]:
    scipy_io = require("scipy.io", "formats")
    data += b"\n"  # scipy crashes on some last lines that do not end
    with reading("Matrix Market file"), warnings.catch_warnings(action="ignore"):
        rows, columns, entries, *_ = scipy_io.mminfo(io.BytesIO(data))
        enforce_memory(8 * rows * columns + 24 * entries)
        return _checked(as_array(scipy_io.mmread(io.BytesIO(data)), "the matrix"))


def _sparse_npz(data: bytes) -> NDArray[Any]:
    sparse = require("scipy.sparse", "formats")
    with reading("sparse matrix"):
        matrix = sparse.load_npz(io.BytesIO(data))
        enforce_memory(math.prod(matrix.shape) * matrix.dtype.itemsize)
        if hasattr(matrix, "check_format"):
            matrix.check_format()  # or a damaged index would be written outside the dense array
        return _checked(matrix.toarray())


def _npz(data: bytes) -> dict[str, NDArray[Any]]:
    """Read a zip archive of .npy files."""
    archive, arrays = open_zip(data), {}
    for member in archive.infolist():
        if not member.filename.endswith(".npy"):
            raise InputError(
                f"this zip archive holds {member.filename!r:.60}, so it is not a .npz file: "
                "unpack it, or save a spreadsheet as .xlsx or CSV"
            )
        with about(member.filename), reading(".npz file"), archive.open(member) as stream:
            arrays[member.filename.removesuffix(".npy")] = _npy(stream)
    return arrays
