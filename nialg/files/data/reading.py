"""Reading a model's inputs, with their labels."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import as_numbers, finite_inputs
from nialg.errors import InputError
from nialg.files.cells import LABEL_NAMES
from nialg.files.data.data_tables import Contents, read_label_table, read_table
from nialg.files.data.preprocessing import preprocess
from nialg.files.tables import Columns, check_options
from nialg.networks.classes import label_column as checked_labels
from nialg.public import public
from nialg.storage.array_files import entry, read_arrays, read_arrays_or_text
from nialg.storage.reading import FilePath, about, locate, read_bytes
from nialg.storage.sheets import Text

_NO_LABEL_COLUMN = "a label column is for CSV files and other tables, and this file holds arrays"


@public("nialg")
@dataclass(frozen=True, eq=False)
class Data:
    """What `read_data` found in a file.

    Attributes:
        inputs: A read-only array with one entry for each input, after preprocessing.
        labels: A read-only array with a class or a one-hot row for each input, or None.
        columns: The names of the input columns if the file has a header, or else None.
    """

    inputs: NDArray[Any]
    labels: NDArray[Any] | None
    columns: tuple[str, ...] | None = None

    def __repr__(self) -> str:
        labels = "without" if self.labels is None else "with"
        shape = " x ".join(map(str, self.inputs.shape[1:]))
        return f"<Data: {len(self.inputs):,} inputs of {shape} values, {labels} labels>"


def read_data(
    path: FilePath,
    *,
    labels: FilePath | ArrayLike | None = None,
    label_column: int | str | None = None,
    header: bool | None = None,
    columns: Columns | None = None,
    scale: ArrayLike | None = None,
    mean: ArrayLike | None = None,
    std: ArrayLike | None = None,
) -> Data:
    """Read a model's inputs and their labels from a table or a file of arrays.

    A table is CSV, .xlsx or Parquet. Arrays are in IDX, .npy, .npz, .pt, .mat or .mtx files.

    Each input x becomes (x / scale - mean) / std. Each of those three options is one number, one
    for each channel of an image, or one for each value of an input.

    Args:
        path: The file, which may be gzipped. `"file.npz:name"` chooses one of several arrays,
            and `"file.xlsx:name"` a sheet.
        labels: A file or an array of labels, which overrides the file's own.
        label_column: The column of a table that holds the labels, as a name or a position from
            0. By default, the one headed "label", "class" or "target", if any.
        header: Whether a table has a header. By default a first line of names is one.
        columns: The columns of a table that hold the inputs, in the model's order, as names or
            as positions from 0: a list, or a string such as `"a,b"` or `"1-784"`. By default, all
            but the labels.
        scale: What to divide the inputs by first, such as 255 for pixels. Inputs that look like
            raw pixels need one: 1 if the model takes them as they are.
        mean: What to subtract next.
        std: What to divide by last.

    Returns:
        The `inputs`, their `labels`, and the names of the `columns`.

    Raises:
        InputError: If the file cannot be read for certain, or an option does not fit it. Where
            the file has two readings, the message says how to choose one.
        LimitError: If the file or the result is past a limit in `nialg.limits`.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "data.csv")
        ...     _ = file.write_text("id,label,a,b\\n101,7,0,255\\n")
        ...     data = read_data(file, columns=["a", "b"], scale=255)
        >>> data.inputs.tolist(), data.labels.tolist()
        ([[0.0, 1.0]], [7])
    """
    file, name = locate(path)
    label_file = labels if isinstance(labels, str | os.PathLike) else None
    with about(file):
        contents = read_arrays_or_text(file, name)
        check_options(header, columns, is_table=isinstance(contents, Text))
        if isinstance(contents, Text):
            found = read_table(contents, label_column, header, columns)
            label_column = None
        elif label_column is not None and label_file is None:
            raise InputError(_NO_LABEL_COLUMN)
        else:
            found = _from_arrays(contents, name, file, has_labels=labels is not None)
        _check(found.inputs)
        inputs = preprocess(found.inputs, scale, mean, std)
    inputs.flags.writeable = False
    if label_file is not None:
        labels = _read_labels(label_file, label_column, header, len(inputs), found.gaps)
    labels = found.labels if labels is None else labels
    if labels is not None:
        with about(label_file or file):
            labels = checked_labels(labels, len(inputs)).copy()
        labels.flags.writeable = False
    return Data(inputs, labels, found.names)


def _from_arrays(
    arrays: dict[str, NDArray[Any]], name: str | None, file: Path, *, has_labels: bool
) -> Contents:
    """Return the inputs among a file's arrays. Refuse to pass over what may be their labels."""
    keys = [key for key in arrays if arrays[key].ndim > 1 and not _is_label_name(key)]
    keys = [key for key in keys if arrays[key].size > 1] or keys  # to MATLAB, a number is a matrix
    chosen = entry(arrays, name, keys or list(arrays), "the inputs", file)
    inputs = as_numbers(arrays[chosen], "the inputs")
    labels = _label_array(arrays, chosen)
    spare = [key for key in arrays if key != chosen and arrays[key].shape[:1] == inputs.shape[:1]]
    if spare and name is None and labels is None and not has_labels:
        raise InputError(
            f"the array {spare[0]!r:.40} may hold the labels: pass {file.name}:NAME as labels= "
            f"(--labels), or name the inputs, {chosen!r:.40}, in that way to read them alone"
        )
    return Contents(inputs, None if labels is None else _upright(labels, len(inputs)), None, [])


def _upright(labels: NDArray[Any], count: int) -> NDArray[Any]:
    """Return the labels of `count` inputs as a vector, if they are one row, as in MATLAB."""
    return labels[0] if count > 1 and labels.shape == (1, count) else labels


def _check(inputs: NDArray[Any]) -> None:
    """Refuse an array that is empty, has no rows, or holds a NaN or an infinity."""
    if inputs.ndim < 2 or not inputs.size:
        hint = " (is this the file of labels?)" if inputs.ndim == 1 else ""
        raise InputError(f"expected one row for each input, not shape {inputs.shape}{hint}")
    if not np.isfinite([inputs.min(), inputs.max()]).all():
        finite_inputs(inputs)  # copies them, so it is asked only to name the place


def _words(name: str) -> set[str]:
    """Split an array's name, such as "x_test", into its parts."""
    return set(re.split(r"[\W_]+", name.lower()))


def _is_label_name(name: str) -> bool:
    """Tell whether an array's name, such as "y_test", is one that labels have."""
    return bool(_words(name) & {"y", *LABEL_NAMES})


def _label_array(arrays: dict[str, NDArray[Any]], inputs: str) -> NDArray[Any] | None:
    """Return the labels that go with the array `inputs`, such as y_test with x_test."""
    if list(arrays) == ["arr_0", "arr_1"]:
        return arrays["arr_1"] if inputs == "arr_0" and arrays["arr_1"].ndim == 1 else None
    part = _words(inputs) - {"x", "inputs", "input", "images", "image", "data", "features"}
    names = [name for name in arrays if _is_label_name(name) and name != inputs]
    matching = [name for name in names if _words(name) - {"y", *LABEL_NAMES} == part]
    names = names if len(arrays) == 2 else matching
    return arrays[names[0]] if len(names) == 1 else None


def _read_labels(
    path: FilePath, label_column: int | str | None, header: bool | None, count: int, gaps: list[int]
) -> NDArray[Any]:
    """Return the labels in a file of their own, for `count` inputs with `gaps` between them."""
    file, name = locate(path)
    with about(file):
        contents = read_arrays_or_text(file, name)
        if isinstance(contents, Text):
            return read_label_table(contents, label_column, header, count, gaps)
        if label_column is not None:
            raise InputError(_NO_LABEL_COLUMN)
        keys = [key for key in contents if _is_label_name(key)] or list(contents)
        return _upright(contents[entry(contents, name, keys, "the labels", file)], count)


class NamedData(NamedTuple):
    """An array for each of a model's inputs, with one entry an example, and any labels."""

    inputs: dict[str, NDArray[Any]]
    labels: NDArray[Any] | None


def read_named_inputs(path: FilePath, names: Sequence[str], labels: FilePath | None) -> NamedData:
    """Read the arrays called `names` from an .npz or .pt file, with any attention_mask.

    The labels are in the file `labels`, or else in the one other array with a name such as "y".
    """
    file, entry = locate(path)
    with about(file):
        arrays = read_arrays(read_bytes(file)) or {}
        if entry or not all(name in arrays and arrays[name].ndim for name in names):
            raise InputError(
                f"the model takes {', '.join(map(repr, names))}, so the data must be a whole .npz "
                "or .pt file with an array of each of those names"
            )
        inputs = {name: arrays.pop(name) for name in [*names, "attention_mask"] if name in arrays}
        own = [name for name in arrays if _is_label_name(name)]
        if labels is None and len(own) > 1:
            raise InputError(f"choose the labels among {', '.join(own)}, as {file.name}:NAME")
    if labels is not None:
        return NamedData(inputs, _read_labels(labels, None, None, len(inputs[names[0]]), []))
    return NamedData(inputs, arrays[own[0]] if own else None)
