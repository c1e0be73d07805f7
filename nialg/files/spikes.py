"""Reading the times at which neurons spiked."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.spikes import as_times
from nialg.errors import InputError
from nialg.files.cells import are_headings
from nialg.files.data.data_tables import read_table
from nialg.files.tables import Columns, Table, check_options
from nialg.storage.array_files import read_arrays_or_text
from nialg.storage.reading import FilePath, about, locate
from nialg.storage.sheets import Text

_NEURON = re.compile("neuron|unit|cluster|cell|channel|sender", re.IGNORECASE)
_TIME = re.compile(r"time|^t$|^t[\W_]", re.IGNORECASE)
_MEMBER = re.compile(r"(.*)(?:\{\d+\}|(?<=^arr)_\d+)")  # of a MATLAB cell array, or a saved list


def read_spikes(
    path: FilePath, *, header: bool | None = None, columns: Columns | None = None
) -> dict[str, Floats]:
    """Read spike times, which `Capture.from_spikes` turns into one word for each bin.

    The file is a table or holds arrays, in any format that `read_data` reads. One column or
    vector is the times of one neuron. Two give each spike's neuron and time, and have names
    such as "unit" and "time". A MATLAB cell array, or `numpy.savez(path, *times)`, has a vector
    for each neuron.

    Args:
        path: The file, which may be gzipped. `"file.mat:name"` chooses one of several entries.
        header: Whether a table has a header. By default a first line of names is one.
        columns: A table's column of neurons and then its column of times, or the latter alone,
            as names or as positions from 0.

    Returns:
        The times of each neuron, in the file's units, under its name. The neurons are in the
        order of their names, with "n2" before "n10".

    Raises:
        InputError: If the file cannot be read for certain.
        LimitError: If the file is past a limit in `nialg.limits`.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "spikes.csv")
        ...     _ = file.write_text("time,unit\\n0.1,7\\n0.25,3\\n0.4,7\\n")
        ...     read_spikes(file)
        {'3': array([0.25]), '7': array([0.1, 0.4])}
    """
    file, name = locate(path)
    with about(file):
        contents = read_arrays_or_text(file, name)
        check_options(header, columns, is_table=isinstance(contents, Text))
        if isinstance(contents, Text):
            return _from_table(contents, header, columns)
        return _from_arrays(contents, name)


def _from_table(text: Text, header: bool | None, columns: Columns | None) -> dict[str, Floats]:
    table = Table(text, are_headings, header, columns)
    used = table.columns
    names = [table.names[k] for k in used if table.names]
    is_times = len(used) == 1 and not any(map(_NEURON.fullmatch, names))
    if _is_pair(names[::-1]) and not table.chosen:
        used = used[::-1]
    elif len(used) > 2 or not (is_times or table.chosen or _is_pair(names)):
        raise InputError(
            "say which columns hold each spike's neuron and its time, in that order: columns= "
            "(--columns) takes their names, or their positions from 0"
        )
    found = read_table(text, used[0] if len(used) == 2 else None, table.header, used[-1:])
    times = found.inputs[:, 0].astype(np.float32 if used[-1] in text.in_float32 else np.float64)
    return (
        _by_neuron(found.labels, times) if len(used) == 2 else {"1": as_times(times, "the times")}
    )


def _from_arrays(arrays: dict[str, NDArray[Any]], name: str | None) -> dict[str, Floats]:
    groups: dict[str, list[NDArray[Any]]] = {}
    for key, array in arrays.items():
        member = _MEMBER.fullmatch(key)
        groups.setdefault(member[1] if member and key != name else key, []).append(array)
    for pair in list(groups), list(groups)[::-1]:
        if name is None and _is_pair(pair) and len(arrays) == 2:
            neurons, times = (_vector(groups[key][0]) for key in pair)
            return _by_neuron(neurons, times)
    chosen = [key for key in groups if name in (None, key)]
    if len(chosen) != 1:
        raise InputError(f"it holds {', '.join(groups):.200}: choose the times as FILE:NAME")
    vectors = enumerate(map(_vector, groups[chosen[0]]), 1)
    return {str(number): as_times(times, "the times") for number, times in vectors}


def _is_pair(names: list[str]) -> bool:
    """Whether these are the names of a column of neurons and of a column of times."""
    kinds = [(bool(_NEURON.search(name)), bool(_TIME.search(name))) for name in names]
    return kinds == [(True, False), (False, True)]


def _vector(array: NDArray[Any]) -> NDArray[Any]:
    if sum(length > 1 for length in array.shape) > 1:
        raise InputError(f"expected a vector of spikes, not an array of shape {array.shape}")
    return array.ravel()


def _by_neuron(neurons: Any, times: NDArray[Any]) -> dict[str, Floats]:
    """Group the times by the neuron that stands beside each."""
    if len(neurons) != len(times):
        raise InputError(f"there are {len(times):,} times, but neurons for {len(neurons):,}")
    distinct, which = np.unique(neurons, return_inverse=True)
    limits.enforce("MAX_NEURONS", len(distinct), "neurons", "check which column holds them")
    if distinct.dtype.kind == "f" and not all(x.is_integer() for x in distinct.tolist()):
        raise InputError("the neurons must be names or whole numbers: check which column has them")
    ends = np.cumsum(np.bincount(which))
    parts = np.split(as_times(times[np.argsort(which, kind="stable")], "the times"), ends[:-1])
    spikes = dict(zip(distinct.tolist(), parts, strict=False))
    return {_name(neuron): spikes[neuron] for neuron in sorted(spikes, key=_natural)}


def _name(neuron: float | str) -> str:
    return neuron if isinstance(neuron, str) else str(int(neuron))


def _natural(neuron: float | str) -> float | str:
    """Return a key that sorts the numbers within names by their size."""
    if isinstance(neuron, str):
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), neuron)
    return neuron
