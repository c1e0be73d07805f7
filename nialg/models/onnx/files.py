"""Reading an ONNX file: as a graph, and as a Network that is checked against onnxruntime."""

import hashlib
import math
from pathlib import Path

import numpy as np
import onnx

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.onnx.exports import drop_label, flatten_before_gemms, spell_out_scalers
from nialg.models.onnx.graph import COPIES, SQUASHES, Step, find_steps, fold
from nialg.models.onnx.model import OnnxModel
from nialg.models.onnx.runtime import Runner, runner
from nialg.networks.activations import Activation
from nialg.networks.chain import Chain
from nialg.networks.network import Network
from nialg.storage.reading import enforce_memory, reading
from nialg.storage.writing import note_read

_LAST_CHECKED_OPSET = 29
_INLINE_VALUES = 64  # onnxruntime cannot take a shape or a list of axes from external data


def read_graph(
    data: bytes, folder: Path, chain: Network | InputError, lowest_wins: bool
) -> OnnxModel:
    """Return an ONNX model as it is. Its large external tensors stay in their files."""
    with reading("ONNX model"):
        model, digests = onnx.load_model_from_string(data), [hashlib.sha256(data).hexdigest()]
        external = _external(model)
        for file in sorted({_location(tensor, folder) for tensor in external}):
            if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
                raise InputError(f"its external data, {file.name}, is not in the model's folder")
            with file.open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
        for tensor in external:
            if math.prod(tensor.dims) <= _INLINE_VALUES:
                onnx.external_data_helper.load_external_data_for_tensor(tensor, str(folder))
                tensor.data_location = onnx.TensorProto.DEFAULT
                del tensor.external_data[:]
        return OnnxModel(model, folder.absolute(), " ".join(digests), chain, lowest_wins)


def from_onnx(data: bytes, folder: Path) -> tuple[Network, list[str]]:
    """Return the network in an ONNX model, and notes on how it was read.

    External data, if there is any, lies in `folder`.
    """
    with reading("ONNX model"), np.errstate(all="ignore"):
        model = onnx.load_model_from_string(data)
        spell_out_scalers(model.graph)
        options = drop_label(model.graph)
        source, shape, batches = _input(model.graph)
        opset = max(o.version for o in model.opset_import if o.domain in ("", "ai.onnx"))
        if opset < 7:
            flatten_before_gemms(model.graph)
        steps = find_steps(model.graph, opset, source)
        _load_tensors(model, shape, folder)
        run = runner(model.graph, opset, steps)
        values = run(np.zeros(shape), {n for s in steps for n in (s.output, *s.operands.values())})
        end = next((step for step in steps[::-1] if step.operator not in COPIES), steps[-1])
        squash = end if end.operator in SQUASHES else None
        steps = [step._replace(operator="Identity") if step is squash else step for step in steps]
        errors = []
        for batch in batches:
            try:
                hidden = fold(chain := Chain(math.prod(shape) // batch), steps, values, batch)
                break
            except InputError as error:
                errors.append(error)
        else:
            raise errors[0]
        axes = shape[1:] if batch == shape[0] else shape
        chain.logits = squash is not None
        network = chain.network(
            input_shape=axes if max(axes, default=1) < math.prod(axes) else None, **options
        )
        if options and network.sizes[-1] == 1 and not network.output_threshold:
            raise InputError("the label is the largest of a single score, so it is constant")
        names = [*(step.input for step in hidden), end.input if squash else end.output]
        _compare(network, run, shape, names, squash)
    notes = []
    if squash:
        notes.append(f"Left out the final {end.operator}, which does not change the class.")
    elif end in hidden:
        notes.append(f"Counted the final {end.operator} as a hidden layer.")
    if opset > _LAST_CHECKED_OPSET:
        notes.append(f"Assumed that opset {opset} agrees with opset {_LAST_CHECKED_OPSET}.")
    return network, notes


def _input(graph: onnx.GraphProto) -> tuple[onnx.ValueInfoProto, tuple[int, ...], list[int]]:
    """Return the one input, its shape, and the batch sizes that it may have, likeliest first.

    A free batch size is set to 1. A fixed first axis need not be a batch size: (4, 1) is one
    column of four features, or four inputs of one feature, and only the layers tell which.
    """
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    if len(inputs) != 1 or len(graph.output) != 1:
        raise InputError(
            f"the graph has {len(inputs)} inputs and {len(graph.output)} outputs, not one each"
        )
    axes = inputs[0].type.tensor_type.shape.dim
    if not axes or any(axis.dim_value < 1 for axis in axes[1:] or axes):
        raise InputError(f"the input {inputs[0].name!r} has no fixed shape beyond its batch size")
    axes[0].dim_value = max(axes[0].dim_value, 1)
    shape = tuple(axis.dim_value for axis in axes)
    return inputs[0], shape, [1, shape[0]] if shape[1:] in ((), (1,)) else [shape[0], 1]


def _load_tensors(model: onnx.ModelProto, shape: tuple[int, ...], folder: Path) -> None:
    """Refuse a graph whose tensors would pass the memory limit, then read its external data."""
    del model.graph.value_info[:]
    computed = onnx.shape_inference.infer_shapes(model, data_prop=True).graph.value_info
    shapes = [[axis.dim_value for axis in value.type.tensor_type.shape.dim] for value in computed]
    enforce_memory(32 * sum(map(math.prod, [shape, *shapes, *(t.dims for t in _tensors(model))])))
    for tensor in _external(model):
        note_read(_location(tensor, folder))
    onnx.load_external_data_for_model(model, str(folder))


def _tensors(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    return [*model.graph.initializer, *(a.t for n in model.graph.node for a in n.attribute)]


def _external(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    return list(filter(onnx.external_data_helper.uses_external_data, _tensors(model)))


def _location(tensor: onnx.TensorProto, folder: Path) -> Path:
    return folder / onnx.external_data_helper.ExternalDataInfo(tensor).location


def _compare(
    network: Network, run: Runner, shape: tuple[int, ...], names: list[str], squash: Step | None
) -> None:
    """Refuse the import unless each layer gives onnxruntime's tensor in `names`, on six probes.

    Each layer starts from onnxruntime's values for the one before, so rounding does not build up.
    """
    generator = np.random.default_rng(0)
    for size in np.logspace(-2, 3, 6):
        probe = size * generator.normal(size=shape)
        theirs = run(probe, {*names, squash.output if squash else names[-1]})
        signal = probe.reshape(-1, network.sizes[0])
        for depth, (weights, bias) in enumerate(network.layers):
            signal = network.activations[depth - 1](signal) if depth else signal
            magnitude = (np.abs(signal) @ np.abs(weights).T + np.abs(bias)).max()
            signal = _agreed(names[depth], signal @ weights.T + bias, theirs, magnitude)
        if squash:
            _agreed(squash.output, _squash(squash, signal), theirs, np.abs(signal).max())


def _agreed(name: str, ours: Floats, theirs: dict[str, Floats], magnitude: float) -> Floats:
    """Return onnxruntime's tensor `name` in the shape of `ours`, if the two agree."""
    expected = np.asarray(theirs[name], np.float64).reshape(ours.shape)
    error = np.abs(expected - ours).max()
    if not error <= 1e-6 * (1 + magnitude):  # some operators run in float32
        raise InputError(
            f"the imported network differs from onnx's evaluator at {name!r}: onnxruntime's value "
            f"on a probe input is {error:.3g} away. The graph must be a chain of dense layers, "
            "and a final softmax must cover all the outputs of one input"
        )
    return expected


def _squash(end: Step, logits: Floats) -> Floats:
    if end.operator in ("Sigmoid", "Tanh"):
        return Activation(end.operator.lower())(logits)
    if logits.shape[1] == 1:
        raise InputError(f"{end.label}: the softmax of a single output is constant")
    logarithms: Floats = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return np.exp(logarithms) if end.operator == "Softmax" else logarithms
