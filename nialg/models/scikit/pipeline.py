"""The inputs of a scikit-learn Pipeline, which may hold categories, text and missing values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import as_array, as_numbers
from nialg.errors import InputError, NialgError
from nialg.models.protocol import Opaque

# After such a step, a column is still in the user's units, or says which category or word it is.
_READABLE = ("Imputer", "OneHotEncoder", "OrdinalEncoder", "Vectorizer")


class Table(Opaque):
    """Rows as the user gave them, with the steps that come before the MLP.

    As an array, it is the rows' own columns, with categories encoded and missing values filled in
    by the Pipeline, but not scaled or mixed.
    """

    def __init__(self, rows: Any, steps: list[Any]) -> None:
        self._rows = rows
        self._steps = steps
        self.shape = (rows.shape[0] if hasattr(rows, "shape") else len(rows),)

    def __getitem__(self, rows: slice | list[int]) -> "Table":
        return Table(_select(self._rows, rows, axis=0), self._steps)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.column_stack([*self._own_columns().values()]).astype(dtype or np.float64)

    def names(self) -> tuple[str, ...]:
        return tuple(self[:1]._own_columns())

    def transformed(self) -> NDArray[Any]:
        """Return what the MLP takes."""
        rows = self._rows
        with _running():
            for step in self._steps:
                rows = step.transform(rows)
        return as_array(rows, "the Pipeline's features")

    def _own_columns(self) -> dict[str, NDArray[Any]]:
        names = getattr(self._steps[0], "feature_names_in_", None)
        if names is None and hasattr(self._steps[0], "n_features_in_"):
            names = [f"input {unit}" for unit in range(self._steps[0].n_features_in_)]
        with _running():
            return _readable(self._steps, self._rows, names)


def steps_of(model: Any) -> list[Any]:
    """List the estimators that a model applies, in order. Pipelines may be nested."""
    if not hasattr(model, "named_steps"):
        return [] if model is None or model == "passthrough" else [model]
    return [estimator for _, step in model.steps for estimator in steps_of(step)]


def _readable(steps: list[Any], rows: Any, names: Any) -> dict[str, NDArray[Any]]:
    """Apply the leading steps that keep the columns readable, and return each under its name."""
    for step in steps:
        if hasattr(step, "transformers_"):
            return _branches(step, rows, np.array(names, object))
        if not type(step).__name__.endswith(_READABLE):
            break
        rows = step.transform(rows)
        names = step.get_feature_names_out(names)
    columns = as_numbers(rows, "the columns that the Pipeline neither encodes nor imputes first")
    return dict(zip(map(str, names), columns.reshape(len(columns), -1).T, strict=True))


def _branches(step: Any, rows: Any, names: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Do the same for each branch of a ColumnTransformer."""
    found: dict[str, NDArray[Any]] = {}
    for _, branch, chosen in step.transformers_:
        keys = np.arange(len(names))[chosen] if isinstance(chosen, slice) else np.ravel(chosen)
        if branch != "drop" and len(keys):
            own = keys if isinstance(keys[0], str) else names[keys]
            columns = _readable(steps_of(branch), _select(rows, chosen, axis=1), list(own))
            found |= {name: column for name, column in columns.items() if name not in found}
    return found


def _select(rows: Any, chosen: Any, axis: int) -> Any:
    from sklearn.utils import _safe_indexing  # public, in spite of its name

    if axis and isinstance(rows, list | tuple):
        rows = np.array(rows, object)
    return _safe_indexing(rows, chosen, axis=axis)


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except NialgError:
        raise
    except Exception as error:  # a step may raise anything
        reason = " ".join(str(error).split())
        raise InputError(f"the Pipeline fails on these inputs: {reason:.300}") from error
