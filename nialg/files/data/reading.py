"""Reading a model's inputs, with their labels."""

import os
import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.arrays import as_numbers
from nialg.errors import InputError
from nialg.files.data.data_tables import read_label_table, read_table
from nialg.files.data.preprocessing import preprocess
from nialg.files.tables import LABEL_NAMES, Columns, check_options
from nialg.networks.classes import label_column as checked_labels
from nialg.public import public
from nialg.storage.array_files import entry, read_arrays
from nialg.storage.reading import FilePath, about, locate, no_entries, read_bytes

_NO_LABEL_COLUMN = "a label column is for CSV files, and this file holds arrays"


@public("nialg")
@dataclass(frozen=True, eq=False)
class Data:
    """What `read_data` found in a file.

    Attributes:
        inputs: A read-only array with one entry for each input, after preprocessing.
        labels: A read-only array with a class or a one-hot row for each input, or None.
        warnings: Sentences to show the user, about anything that had two readings.
        columns: The names of the input columns if the file has a header, or else None.
    """

    inputs: NDArray[Any]
    labels: NDArray[Any] | None
    warnings: tuple[str, ...]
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
    """Read a model's inputs and their labels from an IDX, .npy, .npz, .pt or CSV file.

    Each input x becomes (x / scale - mean) / std. Each of those three options is one number, one
    for each channel of an image, or one for each value of an input.

    Args:
        path: The file, which may be gzipped. `"file.npz:name"` chooses one of several arrays.
        labels: A file or an array of labels, which overrides the file's own.
        label_column: The column of a CSV file that holds the labels, as a name or a position from
            0. By default, the one headed "label", "class" or "target", if any.
        header: Whether a CSV file has a header. By default a first line of names is one.
        columns: The columns of a CSV file that hold the inputs, in the model's order, as names or
            as positions from 0: a list, or a string such as `"a,b"` or `"1-784"`. By default, all
            but the labels.
        scale: What to divide the inputs by first, such as 255 for pixels.
        mean: What to subtract next.
        std: What to divide by last.

    Returns:
        The `inputs`, their `labels`, the names of the `columns`, and `warnings`: sentences about
        anything that had two readings, each with the option that settles it.

    Raises:
        InputError: If the file cannot be read for certain, or an option does not fit it.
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
        data = read_bytes(file)
        arrays = read_arrays(data)
        check_options(header, columns, is_table=arrays is None)
        if arrays is None:
            no_entries(name)
            inputs, own, names, notes = read_table(data, label_column, header, columns)
            label_column = None
        else:
            if label_column is not None and label_file is None:
                raise InputError(_NO_LABEL_COLUMN)
            keys = [key for key in arrays if arrays[key].ndim > 1 and not is_label_name(key)]
            name = entry(arrays, name, keys or list(arrays), "the inputs", file)
            inputs = as_numbers(arrays[name], "the inputs")
            own, names, notes = _label_array(arrays, name), None, []
            if own is None and labels is None and len(arrays) > 1:
                notes.append(f"Only {name} was read from {file.name}, and no array as its labels.")
        _check(inputs)
    inputs, warnings = preprocess(inputs, scale, mean, std)
    inputs.flags.writeable = False
    if label_file is not None:
        labels = read_labels(label_file, label_column, header, len(inputs))
    if labels is not None or own is not None:
        with about(label_file or file):
            own = checked_labels(own if labels is None else labels, len(inputs)).copy()
        own.flags.writeable = False
    return Data(inputs, own, (*notes, *warnings), names)


def compare_columns(train: Data, test: Data) -> list[str]:
    """Refuse test data whose header differs from the training data's, apart from letter case.

    Returns:
        A warning if only one of the two has a header, so that nothing could be compared.
    """
    if train.columns is None or test.columns is None:
        if train.columns == test.columns:
            return []
        lacking = "training" if train.columns is None else "test"
        return [f"The {lacking} data has no header, so the columns were matched by position."]
    for expected, found in zip_longest(train.columns, test.columns, fillvalue=""):
        if expected.casefold() != found.casefold():
            ours, theirs = (f"{name!r:.40}" if name else "nothing" for name in (expected, found))
            raise InputError(
                f"the test data's header differs from the training data's: {theirs} stands where "
                f"{ours} is expected. Choose the inputs by name with columns= (--columns), or give "
                "both files the same header"
            )
    return []


def _check(inputs: NDArray[Any]) -> None:
    """Refuse an array that is empty, has no rows, or holds a NaN or an infinity."""
    if inputs.ndim < 2 or not inputs.size:
        hint = " (is this the file of labels?)" if inputs.ndim == 1 else ""
        raise InputError(f"expected one row for each input, not shape {inputs.shape}{hint}")
    if not np.isfinite([inputs.min(), inputs.max()]).all():
        place = np.unravel_index(np.isfinite(inputs).argmin(), inputs.shape)
        kind = "NaN" if np.isnan(inputs[place]) else "an infinity"
        raise InputError(f"the input at index {place[0]} holds {kind}")


def _words(name: str) -> set[str]:
    """Split an array's name, such as "x_test", into its parts."""
    return set(re.split(r"[\W_]+", name.lower()))


def is_label_name(name: str) -> bool:
    """Tell whether an array's name, such as "y_test", is one that labels have."""
    return bool(_words(name) & {"y", *LABEL_NAMES})


def _label_array(arrays: dict[str, NDArray[Any]], inputs: str) -> NDArray[Any] | None:
    """Return the labels that go with the array `inputs`, such as y_test with x_test."""
    if list(arrays) == ["arr_0", "arr_1"]:
        return arrays["arr_1"] if inputs == "arr_0" and arrays["arr_1"].ndim == 1 else None
    part = _words(inputs) - {"x", "inputs", "input", "images", "image", "data", "features"}
    names = [name for name in arrays if is_label_name(name) and name != inputs]
    matching = [name for name in names if _words(name) - {"y", *LABEL_NAMES} == part]
    names = names if len(arrays) == 2 else matching
    return arrays[names[0]] if len(names) == 1 else None


def read_labels(
    path: FilePath, label_column: int | str | None, header: bool | None, inputs: int
) -> NDArray[Any]:
    """Return the labels in a file of their own."""
    file, name = locate(path)
    with about(file):
        data = read_bytes(file)
        if (arrays := read_arrays(data)) is None:
            no_entries(name)
            return read_label_table(data, label_column, header, inputs)
        if label_column is not None:
            raise InputError(_NO_LABEL_COLUMN)
        keys = [key for key in arrays if is_label_name(key)] or list(arrays)
        return arrays[entry(arrays, name, keys, "the labels", file)]
