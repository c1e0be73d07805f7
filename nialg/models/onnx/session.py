"""Running an ONNX graph with onnxruntime, and giving each tensor back with one entry an input.

A graph need not keep its batch on the first axis: it may move it, merge it with another axis, or
have none. So the batch axis of each tensor is found by experiment, as the axis along which the
tensor rotates when the inputs do.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from nialg import limits
from nialg.errors import InputError
from nialg.models.onnx.inputs import Fitted, Tensors

_PROBE_SIZE = 3


class Tensor(NamedTuple):
    """A tensor's values with the inputs on axis 0, and where each of its own axes went."""

    values: NDArray[Any]
    axes: list[int]


class Session:
    """A graph that gives some of its tensors. Those that hold no real numbers are left out.

    `batch_first` says that each has the batch on its first axis, which spares the experiment.
    """

    def __init__(
        self, model: onnx.ModelProto, folder: Path, names: Sequence[str], batch_first: bool
    ) -> None:
        self.names = names
        # Serialised messages merge when joined, so this adds outputs without copying the graph.
        extra, own = onnx.ModelProto(), {output.name for output in model.graph.output}
        extra.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in own)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # errors are raised, and need not be printed as well
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(folder)
        )
        with running():
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString() + extra.SerializeToString(),
                options,
                providers=["CPUExecutionProvider"],
            )
        self._batch_first = batch_first
        self._batch_axes: dict[str, int] | None = None

    def run(self, batch: Fitted) -> dict[str, Tensor]:
        """Run the graph on a batch, in as many parts as its own batch size needs."""
        arrays, size = batch
        count = len(next(iter(arrays.values())))
        if size is None and self._batch_first:
            with suppress(InputError):  # a graph's declared shapes may be false
                whole = self._once(arrays)
                if all(len(values) == count for values in whole.values()):
                    return {name: _by_input(values, 0, count) for name, values in whole.items()}
            self._batch_first = False
        if size != 1 and self._batch_axes is None:
            self._batch_axes = self._find_batch_axes(arrays, size)
        if size == 1:
            runs = [{name: array[k, ...] for name, array in arrays.items()} for k in range(count)]
        else:
            size = size or (count if self._batch_axes else 1)
            runs = [_rows(arrays, start, size) for start in range(0, count, size)]
        axes = {} if batch.size == 1 else self._batch_axes or {}
        parts = [self._once(tensors) for tensors in runs]
        found = {}
        for name in axes or parts[0]:
            axis, shapes = axes.get(name, 0), {np.shape(part.get(name, ())) for part in parts}
            if len(shapes) > 1 or name not in parts[0] or parts[0][name].shape[axis] % size:
                continue  # its shape depends on the values, so it has no fixed neurons
            pieces = [_by_input(part[name], axis, size) for part in parts]
            values = [piece.values for piece in pieces]
            joined = values[0] if len(values) == 1 else np.concatenate(values)
            found[name] = Tensor(joined[:count], pieces[0].axes)
        return found

    def _once(self, tensors: Tensors) -> Tensors:
        limits.checkpoint()
        with running():
            results = self._session.run(list(self.names), tensors)
        return {
            name: np.atleast_1d(values)
            for name, values in zip(self.names, results, strict=True)
            if isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.size
        }

    def _find_batch_axes(self, arrays: Tensors, size: int | None) -> dict[str, int]:
        """Return the batch axis of each tensor, or nothing if the inputs must run one by one."""
        count = size or _PROBE_SIZE
        probe = _rows(arrays, 0, count)
        try:
            before = self._once(probe)
            after = self._once({name: np.roll(array, 1, 0) for name, array in probe.items()})
        except InputError:
            if size:
                raise
            return {}  # many exports declare a free batch size, and have 1 built in
        axes = {name: _rotating(before[name], after[name], count) for name in before}
        found = {name: axis for name, axis in axes.items() if axis is not None}
        if size and not found:
            raise InputError(f"the graph mixes the {size} inputs of a batch in these tensors")
        return found if size or len(found) == len(axes) else {}


@contextmanager
def running() -> Iterator[None]:
    """Turn a failure of onnx or onnxruntime on the user's graph into an InputError."""
    try:
        yield
    except Exception as error:  # onnxruntime's errors have no base class of their own
        reason = " ".join(str(error).split())
        raise InputError(f"onnxruntime cannot run the graph: {reason:.400}") from None


def _rows(arrays: Tensors, start: int, count: int) -> Tensors:
    """Return `count` rows of each array. Past the end, they start again from the first."""
    return {
        name: array[start : start + count]
        if start + count <= len(array)
        else array.take(range(start, start + count), axis=0, mode="wrap")
        for name, array in arrays.items()
    }


def _rotating(before: NDArray[Any], after: NDArray[Any], count: int) -> int | None:
    """Return the first axis along which `after` is `before` rotated by one of `count` inputs."""
    if before.shape != after.shape:
        return None
    slack = 1e-3 * np.abs(before[np.isfinite(before)]).mean(dtype=float) if before.any() else 0
    for axis, length in enumerate(before.shape):
        if length % count == 0:
            rotated = np.roll(before, length // count, axis)
            if np.allclose(rotated, after, rtol=1e-2, atol=slack, equal_nan=True):
                return axis
    return None


def _by_input(values: NDArray[Any], axis: int, count: int) -> Tensor:
    """Split `axis` among `count` inputs, and put them first."""
    shape = values.shape
    if shape[axis] == count and values.ndim > 1:
        places = [k + 1 if k < axis else k if k > axis else -1 for k in range(values.ndim)]
        return Tensor(np.moveaxis(values, axis, 0), places)
    split = values.reshape(*shape[:axis], count, -1, *shape[axis + 1 :])
    return Tensor(np.moveaxis(split, axis, 0), list(range(1, values.ndim + 1)))
