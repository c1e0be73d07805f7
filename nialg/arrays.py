"""Checking the numbers that users pass as weights and inputs."""

import math
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg.errors import InputError

Floats: TypeAlias = NDArray[np.float64]


def as_array(values: Any, what: str) -> NDArray[Any]:
    """Return the values as an array, which shares their memory where it can."""
    try:
        if hasattr(values, "detach"):
            values = values.detach().cpu()
            # numpy has no bfloat16 or float8; float32 holds them exactly.
            narrow = str(values.dtype).startswith(("torch.bfloat", "torch.float8"))
            values = (values.float() if narrow else values).numpy()
        elif hasattr(values, "toarray"):
            values = values.toarray()
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{what} must form one rectangular array: {error}") from None


def as_numbers(values: Any, what: str) -> NDArray[Any]:
    """Return an array of real numbers, in the type in which they came."""
    array = as_array(values, what)
    if array.dtype.kind == "O" and all(isinstance(x, int | float) for x in array.flat):
        with suppress(OverflowError):
            array = array.astype(np.float64)  # a data frame with columns of several types
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be real numbers, not {values!r:.60}")
    return array


def frozen(values: Any, what: str) -> Floats:
    """Return a finite, read-only float64 copy."""
    # Adding zero turns -0.0 into 0.0, so that equal arrays have equal bytes.
    array: Floats = np.asarray(np.add(as_numbers(values, what), 0.0, dtype=np.float64, order="C"))
    if not np.isfinite(array).all():
        raise InputError(f"{what} must be finite, but there is a NaN or an infinity")
    array.flags.writeable = False
    return array


def finite_inputs(inputs: NDArray[Any], start: int = 0) -> Floats:
    """Return a batch in float64, refusing NaN and infinities. Its first index is `start`."""
    batch = np.asarray(inputs, np.float64, order="C")
    if not (finite := np.isfinite(batch)).all():
        place = tuple(np.argwhere(~finite)[0])
        kind = "NaN" if np.isnan(batch[place]) else "an infinity"
        raise InputError(f"the input at index {start + place[0]} holds {kind}")
    return batch


def flatten(inputs: NDArray[Any]) -> NDArray[Any]:
    """Reshape a batch into one row for each input."""
    return inputs.reshape(len(inputs), math.prod(inputs.shape[1:]))


def largest(rows: Floats) -> Floats:
    """Return each row's largest absolute value, without copying the rows."""
    return np.asarray(np.maximum(rows.max(axis=1), -rows.min(axis=1)))


def check_columns(expected: Any, found: Any, whose: str) -> None:
    """Refuse columns with other names than expected, or in another order. None is unknown."""
    if expected is None or found is None:
        return
    ours, theirs = ([str(name).casefold() for name in names] for names in (expected, found))
    if ours == theirs or len(ours) != len(theirs):
        return
    k = next(k for k, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b)
    place = f"{str(found[k])!r:.40} stands where {str(expected[k])!r:.40} is expected"
    fault = "in the order of" if sorted(ours) == sorted(theirs) else "those of"
    raise InputError(
        f"the columns are not {fault} {whose}: {place}. Select them by name, as frame[names], "
        "or pass frame.to_numpy() to have them read by position"
    )
