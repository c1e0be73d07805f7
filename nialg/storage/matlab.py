"""The arrays in a MATLAB file, named as MATLAB would write them: X, data.X or spikes{3}."""

import io
import math
import pickle
import subprocess
import sys
import warnings
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.errors import InputError
from nialg.extras import require
from nialg.storage.reading import enforce_memory, reading

_Named: TypeAlias = Iterator[tuple[str, Any]]  # arrays, dense or sparse, with their names
_VERSION = slice(124, 128)  # of the header, with the mark of the byte order
_VERSION_5 = (b"\0\1IM", b"\1\0MI")
_VERSION_7_3 = (b"\0\2IM", b"\2\0MI")
_NUMBERS = ("double", "single", "logical", "int", "uint")  # how the names of their classes start
# scipy trusts the type codes in a file, and a wrong one crashes it. So it gets its own process.
_LOAD = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer)
"""


def is_matlab(data: bytes) -> bool:
    """Whether `data` is a MATLAB file of version 5 to 7.3."""
    return data[_VERSION] in (*_VERSION_5, *_VERSION_7_3)


def read_matlab(data: bytes) -> dict[str, NDArray[Any]]:
    """Return the arrays of numbers or characters. Objects, such as tables, are left out."""
    arrays = {}
    size = 0
    with reading("MATLAB file"), warnings.catch_warnings(action="ignore"):
        for name, array in _version_5(data) if data[_VERSION] in _VERSION_5 else _version_7_3(data):
            size += math.prod(array.shape) * array.dtype.itemsize
            enforce_memory(size)
            if array.dtype.kind in "biufU":
                arrays[name] = array.toarray() if hasattr(array, "toarray") else array
    if not arrays:
        raise InputError("it holds no plain array: convert a table with table2array, and save that")
    return arrays


def _version_5(data: bytes) -> _Named:
    listed = require("scipy.io", "formats").whosmat(io.BytesIO(data))
    enforce_memory(sum(math.prod(shape) for _, shape, _ in listed))
    command = [sys.executable, "-P", "-W", "ignore", "-c", _LOAD]
    loaded = subprocess.run(command, input=data, capture_output=True, check=False)
    if loaded.returncode:
        complaint = loaded.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(complaint or "it is damaged")
    # These bytes are what _LOAD wrote, and not the user's.
    for name, value in pickle.loads(loaded.stdout).items():
        if not name.startswith("__"):  # the file's own header
            yield from _parts(name, value)


def _parts(name: str, value: Any) -> _Named:
    """Yield a value itself, or the arrays in its fields or cells."""
    if hasattr(value, "toarray"):
        value.check_format()  # or a damaged index would be written outside the dense array
        yield name, value
    elif type(value) is not np.ndarray:  # scipy has subclasses for objects and functions
        return
    elif value.dtype.names:
        for place, record in np.ndenumerate(value):
            prefix = name if value.size == 1 else f"{name}({_index(place, value.shape)})"
            for field in value.dtype.names:
                yield from _parts(f"{prefix}.{field}", record[field])
    elif value.dtype.kind == "O":
        for place, cell in np.ndenumerate(value):
            yield from _parts(f"{name}{{{_index(place, value.shape)}}}", cell)
    else:
        yield name, value


def _index(place: tuple[int, ...], shape: tuple[int, ...]) -> str:
    """Return a place as MATLAB counts it: from 1, and in a row or a column by one number."""
    numbers = [k + 1 for k, length in zip(place, shape, strict=True) if length > 1]
    return ",".join(map(str, numbers or [1]))


def _version_7_3(data: bytes) -> _Named:
    """Read the HDF5 file that this version is."""
    with require("h5py", "formats").File(io.BytesIO(data)) as file:
        for name, node in _members(file):
            if not name.startswith("#"):  # where the contents of cells are kept
                yield from _nodes(name, node, 0)


def _members(group: Any) -> _Named:
    """Yield a group's members. MATLAB writes no links, and one could lead to another file."""
    hard_link = require("h5py", "formats").HardLink
    for name in group:
        if isinstance(group.get(name, getlink=True), hard_link):
            yield name, group[name]


def _nodes(name: str, node: Any, depth: int) -> _Named:
    """Yield the array in an HDF5 node, or those in its fields or cells."""
    limits.enforce("MAX_NESTING", depth, "nested cells and fields", "save the array by itself")
    kind = np.bytes_(node.attrs.get("MATLAB_class", b"")).decode()
    if "MATLAB_sparse" in node.attrs:
        yield from _parts(name, _sparse(dict(_members(node)), int(node.attrs["MATLAB_sparse"])))
    elif "MATLAB_empty" in node.attrs:  # its values are then its shape
        yield name, np.zeros((0, 0))
    elif kind == "struct":
        for field, member in _members(node):
            yield from _nodes(f"{name}.{field}", member, depth + 1)
    elif kind == "cell":
        cells = _values(node).T
        for place, reference in np.ndenumerate(cells):
            cell = f"{name}{{{_index(place, cells.shape)}}}"
            yield from _nodes(cell, node.file[reference], depth + 1)
    elif kind == "char":
        rows = _values(node).T.astype("<u2")
        yield name, np.array([row.tobytes().decode("utf-16-le") for row in rows])
    elif kind.startswith(_NUMBERS):
        yield name, _values(node).T  # MATLAB lists the axes in the opposite order


def _sparse(parts: dict[str, Any], rows: int) -> Any:
    """Return a matrix from its compressed columns. One of zeros has no entries stored."""
    starts = _values(parts["jc"])
    entries = _values(parts["data"]) if "data" in parts else []
    places = _values(parts["ir"]) if "ir" in parts else []
    matrix = require("scipy.sparse", "formats").csc_array
    return matrix((entries, places, starts), shape=(rows, len(starts) - 1))


def _values(dataset: Any) -> Any:
    if dataset.external or dataset.is_virtual:
        raise InputError(f"the values of {dataset.name!r:.40} are in another file")
    enforce_memory(dataset.nbytes)
    return dataset[()]
