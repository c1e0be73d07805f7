"""Reading the inputs of a model that takes several arrays, from one file that names them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from nialg.errors import InputError
from nialg.files.data.reading import is_label_name, read_labels
from nialg.storage.array_files import read_arrays
from nialg.storage.reading import FilePath, about, locate, read_bytes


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
        own = [name for name in arrays if is_label_name(name)]
        if labels is None and len(own) > 1:
            raise InputError(f"choose the labels among {', '.join(own)}, as {file.name}:NAME")
    if labels is not None:
        return NamedData(inputs, read_labels(labels, None, None, len(inputs[names[0]]), []))
    return NamedData(inputs, arrays[own[0]] if own else None)
