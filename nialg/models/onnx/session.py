"""Running an ONNX graph with onnxruntime, and giving each tensor back with one entry an input.

A graph need not keep its batch on the first axis: it may move it, merge it with another axis, or
have none. So the batch axis of each tensor is found by experiment, as the axis along which the
tensor rotates when the inputs do. Another experiment refuses a graph in which an input's values
depend on the rest of its batch, or on chance.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from nialg import limits
from nialg.errors import InputError
from nialg.models.onnx.inputs import Fitted, Tensors

# Takes a graph's inputs and the names of some tensors, and returns their values by name.
Runner: TypeAlias = Callable[[Tensors, Collection[str]], dict[str, Any]]

_PROBE_SIZE = 3
_NO_OWN_WORD = (
    "in this graph an input's values depend on the rest of its batch or on chance, as after a "
    "BatchNorm that uses batch statistics or a Dropout in training mode, so it has no word of its "
    "own: export the model in eval mode, with running statistics"
)


class Tensor(NamedTuple):
    """A tensor's values with the inputs on axis 0, and where each of its own axes went."""

    values: NDArray[Any]
    axes: list[int]


def runner(model: bytes, folder: Path, *, optimise: bool = True) -> Runner:
    """Start onnxruntime on a model whose external data lies in `folder`."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
    run = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]).run
    return lambda inputs, names: dict(zip(names, run(list(names), inputs), strict=True))


class Session:
    """A graph that gives some of its tensors. Those that hold no real numbers are left out."""

    def __init__(self, model: onnx.ModelProto, folder: Path, names: Sequence[str]) -> None:
        self.names = names
        # Serialised messages merge when joined, so this adds outputs without copying the graph.
        extra, own = onnx.ModelProto(), {output.name for output in model.graph.output}
        extra.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in own)
        with running():
            self._run = runner(model.SerializeToString() + extra.SerializeToString(), folder)
        # Dynamic quantisation takes its scale from the whole batch, so each input runs alone.
        self._alone = any(node.op_type.startswith("DynamicQuantize") for node in model.graph.node)
        self._batch_axes: dict[str, int] | None = None

    def run(self, batch: Fitted) -> dict[str, Tensor]:
        """Run the graph on a batch, in as many parts as its own batch size needs."""
        arrays, size = batch
        count = len(next(iter(arrays.values())))
        if size != 1 and self._batch_axes is None:
            self._batch_axes = {} if self._alone and not size else self._find_axes(arrays, size)
        axes = {} if size == 1 else self._batch_axes or {}
        if size == 1:
            runs = [{name: array[k, ...] for name, array in arrays.items()} for k in range(count)]
        else:
            size = size or (count if axes else 1)
            runs = [_rows(arrays, start, size) for start in range(0, count, size)]
        parts = [self._once(tensors) for tensors in runs]
        # Where a batch axis was found, the experiments have shown that the runs repeat.
        if not axes and not all(map(_agree, parts[0].values(), self._once(runs[0]).values())):
            raise InputError(_NO_OWN_WORD)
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
            results = self._run(tensors, self.names)
        return {
            name: np.atleast_1d(values)
            for name, values in results.items()
            if isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.size
        }

    def _find_axes(self, arrays: Tensors, size: int | None) -> dict[str, int]:
        """Return the batch axis of each tensor, or nothing if the inputs must run one by one."""
        count = size or _PROBE_SIZE
        probe = _rows(arrays, 0, count)
        try:
            before = self._once(probe)
            after = self._once({name: np.roll(array, 1, 0) for name, array in probe.items()})
            other = self._once({name: _other_company(array) for name, array in probe.items()})
        except InputError:
            if size:
                raise
            return {}  # many exports declare a free batch size, and have 1 built in
        axes = {name: _rotating(before[name], after[name], count) for name in before}
        found = {name: axis for name, axis in axes.items() if axis is not None and name in other}
        if size and not found:
            raise InputError(_NO_OWN_WORD)
        for name, axis in found.items():
            first, again = (np.array_split(run[name], count, axis)[0] for run in (before, other))
            if first.shape == again.shape and not _agree(first, again):
                raise InputError(_NO_OWN_WORD)
        return found if size or len(found) == len(before) else {}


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


def _other_company(batch: NDArray[Any]) -> NDArray[Any]:
    """Keep a batch's first input, and change the rest, even if they are all alike."""
    first = batch[:1]
    rest = first / 2 + 1 if batch.dtype.kind == "f" else first  # other integers may be no token ids
    return np.concatenate([first, *[rest] * (len(batch) - 1)])


def _agree(ours: NDArray[Any], theirs: NDArray[Any], noise: float = 1e-5) -> bool:
    """Tell whether two tensors differ by no more than a share `noise` of their usual size.

    The default suits two runs that add the same numbers in the same order.
    """
    sizes = np.abs(ours[np.isfinite(ours)])
    slack = noise * sizes.sum(dtype=float) / ours.size
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 10 * noise, slack, True)


def _rotating(before: NDArray[Any], after: NDArray[Any], count: int) -> int | None:
    """Return the first axis along which `after` is `before` rotated by one of `count` inputs."""
    for axis, length in enumerate(before.shape):
        # An input's sums may be added in another order when it has another place in the batch.
        if length % count == 0 and _agree(np.roll(before, length // count, axis), after, 1e-3):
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
