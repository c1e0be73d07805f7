"""From the spike times of a recording to one word for each bin of time."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats, as_numbers, frozen
from nialg.codes.words import Bits, enforce_size
from nialg.errors import InputError

_ROUNDINGS = 4  # a time within so many roundings of a bin's start lies on it, as 0.3 on 3 x 0.1


def binned(
    times: Iterable[ArrayLike], width: float, start: float | None, stop: float | None
) -> Bits:
    """Return bins x neurons bits. `Capture.from_spikes` explains the arguments."""
    listed = isinstance(times, Iterable) and not isinstance(times, str | Mapping)
    trains = [as_times(train, "the spike times") for train in times] if listed else []
    if not trains or any(train.ndim == 0 or train.size not in train.shape for train in trains):
        raise InputError("times must hold one list of spike times for each neuron")
    width = _number(width, "width")
    if width <= 0:
        raise InputError(f"the width of a bin must be positive, not {width:g}")
    spikes = np.concatenate([train.ravel() for train in trains])
    if not len(spikes) and stop is None:
        raise InputError("there is no spike, so give the recording's start and stop")
    origin = 0.0 if start is None else _number(start, "start")
    bins = _bins(spikes, origin, width)
    first = bins.min() if start is None and len(bins) else 0.0
    end = bins.max() + 1 if stop is None else _bins(np.array(_number(stop, "stop")), origin, width)
    if not 0 < end - first < np.inf:
        raise InputError("no whole bin lies between start and stop, or too many do")
    enforce_size(int(end - first), len(trains))
    words = np.zeros((int(end - first), len(trains)), bool)
    neurons = np.repeat(np.arange(len(trains)), [train.size for train in trains])
    inside = (first <= bins) & (bins < end)
    words[(bins[inside] - first).astype(np.intp), neurons[inside]] = True
    return words


def as_times(values: ArrayLike, what: str) -> Floats:
    """Return times in float64. A float32 stands for the decimal that it prints as, such as 0.7."""
    array = as_numbers(values, what)
    is_narrow = array.dtype.kind == "f" and array.itemsize < 8
    return frozen(array.astype(str).astype(float) if is_narrow else array, what)


@np.errstate(all="ignore")
def _bins(times: Floats, origin: float, width: float) -> Floats:
    """Return the number of each time's bin."""
    elapsed = times - origin
    # The times of a wall clock are large, so only their own rounding to a float counts in full.
    slack = np.spacing(np.maximum(np.abs(times), abs(origin)))
    slack += _ROUNDINGS * np.finfo(float).eps * np.abs(elapsed)
    is_exact = (elapsed % 1 == 0) & width.is_integer()
    return np.where(is_exact, elapsed // width, np.floor((elapsed + slack) / width))


def _number(value: float, what: str) -> float:
    if (array := as_times(value, what)).ndim:
        raise InputError(f"{what} must be one number, not {value!r:.60}")
    return float(array)
