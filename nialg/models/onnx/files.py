"""Reading an ONNX file: as a graph, and as a Network that is checked against onnxruntime."""

import copy
import hashlib
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from nialg.errors import InputError
from nialg.models.chain import Chain
from nialg.models.onnx.exports import (
    drop_label,
    flatten_before_gemms,
    in_float64,
    spell_out_scalers,
)
from nialg.models.onnx.graph import Step, find_steps, fold
from nialg.models.onnx.model import OnnxModel
from nialg.models.onnx.operators import COPIES, SHAPE_VALUES, SQUASHES, inputs_of
from nialg.models.onnx.session import Runner, runner
from nialg.networks.network import Network
from nialg.storage.reading import FilePath, about, enforce_memory, locate, read_bytes, reading
from nialg.storage.writing import note_read

_LAST_CHECKED_OPSET = 29


def read_onnx(path: FilePath, *, lowest_wins: bool = False) -> OnnxModel:
    """Return an ONNX model, with its Network if it is a dense chain. "FILE:NAME" keeps one output.

    Its large external tensors stay in their files.
    """
    file, entry = locate(path)
    folder = file.parent.absolute()
    with about(file), reading("ONNX model"):
        data = read_bytes(file)
        model = onnx.load_model_from_string(data)
        digests = [hashlib.sha256(data).hexdigest(), *_external_digests(model, folder)]
        del data  # it is as large as the weights
        if entry is not None:
            _keep_output(model.graph, entry)
            digests.append(entry)
        try:
            chain: Network | InputError = _dense_chain(model, folder, lowest_wins)
        except InputError as refusal:
            # Without its traceback, the error does not keep a second copy of the graph alive.
            chain = type(refusal)(f"{file}: {refusal}")
        # onnxruntime cannot take a shape or a list of axes from external data.
        for tensor in _external(model):
            if math.prod(tensor.dims) <= SHAPE_VALUES:
                onnx.external_data_helper.load_external_data_for_tensor(tensor, str(folder))
                tensor.data_location = onnx.TensorProto.DEFAULT
                del tensor.external_data[:]
        return OnnxModel(model, folder, " ".join(digests), chain, lowest_wins)


def _external_digests(model: onnx.ModelProto, folder: Path) -> Iterator[str]:
    """Yield a digest of each file of external data."""
    places = map(onnx.external_data_helper.ExternalDataInfo, _external(model))
    for file in sorted({folder / place.location for place in places}):
        if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
            raise InputError(f"its external data, {file.name}, is not in the model's folder")
        note_read(file)
        with file.open("rb") as stream:
            yield hashlib.file_digest(stream, "sha256").hexdigest()


def _keep_output(graph: onnx.GraphProto, entry: str) -> None:
    """Drop every output but one. TensorFlow's "y:0" is chosen as "y"."""
    names = [output.name for output in graph.output]
    matches = [k for k, name in enumerate(names) if name.partition(":")[0] == entry]
    if len(matches) != 1:
        raise InputError(f"{entry!r} is not one of the graph's outputs, {names!s:.200}")
    del graph.output[matches[0] + 1 :], graph.output[: matches[0]]


def _dense_chain(original: onnx.ModelProto, folder: Path, lowest_wins: bool) -> Network:
    """Return the model as a Network, or raise InputError with the reason that it is none."""
    with reading("ONNX model"), np.errstate(all="ignore"):
        model = copy.deepcopy(original)
        spell_out_scalers(model.graph)
        options = drop_label(model.graph)
        source, shape, batches = _input(model.graph)
        opset = max(o.version for o in model.opset_import if o.domain in ("", "ai.onnx"))
        if opset > _LAST_CHECKED_OPSET:
            raise InputError(
                f"nialg knows the operators of dense layers up to opset {_LAST_CHECKED_OPSET}, "
                f"not {opset}: export the model at an earlier opset, or upgrade nialg"
            )
        if opset < 7:
            flatten_before_gemms(model.graph)
        steps = find_steps(model.graph, opset, source)
        _load_tensors(model, shape, folder)
        widened = in_float64(model.graph, opset, steps).SerializeToString()
        run = runner(widened, folder, optimise=False)
        wanted = {name for step in steps for name in (step.output, *step.operands.values())}
        values = run({source.name: np.zeros(shape)}, wanted)
        end = next((step for step in steps[::-1] if step.operator not in COPIES), steps[-1])
        squash = end if end.operator in SQUASHES else None
        steps = [step._replace(operator="Identity") if step is squash else step for step in steps]
        refusals = []
        for batch in batches:
            chain = Chain(math.prod(shape) // batch)
            try:
                hidden = fold(chain, steps, values, batch)
                break
            except InputError as error:
                refusals.append(error)
        else:
            raise refusals[0]
        axes = shape[1:] if batch == shape[0] else shape
        chain.logits = "sigmoid" if end.operator == "Sigmoid" else squash is not None
        network = chain.network(
            input_shape=axes if max(axes, default=1) < math.prod(axes) else None, **options
        )
        if options and network.sizes[-1] == 1 and not network.output_threshold:
            raise InputError("the label is the largest of a single score, so it is constant")
        if end.operator == "GreaterOrEqual" and network.sizes[-1] == 1:
            network = network.replace(output_threshold=0.5)  # the output is the class, 0 or 1
        names = [*(step.input for step in hidden), end.input if squash else end.output]
        _compare(network, run, source.name, shape, names, squash)
    return network.replace(lowest_wins=lowest_wins)


def _input(graph: onnx.GraphProto) -> tuple[onnx.ValueInfoProto, tuple[int, ...], list[int]]:
    """Return the one input, its shape, and the batch sizes that it may have, likeliest first.

    A free batch size is set to 1. A fixed first axis need not be a batch size: (4, 1) is one
    column of four features, or four inputs of one feature, and only the layers tell which.
    """
    inputs = inputs_of(graph)
    if len(inputs) != 1 or len(graph.output) != 1:
        raise InputError(
            f"the graph has {len(inputs)} inputs and {len(graph.output)} outputs, not one each"
            + "; model.onnx:NAME chooses an output" * (len(graph.output) > 1)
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
    shapes += [list(tensor.dims) for tensor in _tensors(model.graph)]
    enforce_memory(32 * sum(map(math.prod, [shape, *shapes])))
    onnx.load_external_data_for_model(model, str(folder))


def _tensors(graph: onnx.GraphProto) -> Iterator[onnx.TensorProto]:
    """Yield every constant of a graph, and of the bodies of its Ifs and Loops."""
    yield from graph.initializer
    for attribute in (each for node in graph.node for each in node.attribute):
        yield attribute.t
        yield from _tensors(attribute.g)


def _external(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    return list(filter(onnx.external_data_helper.uses_external_data, _tensors(model.graph)))


def _compare(
    network: Network,
    run: Runner,
    source: str,
    shape: tuple[int, ...],
    names: list[str],
    squash: Step | None,
) -> None:
    """Refuse the import unless each layer gives onnxruntime's tensor in `names`, on six probes.

    Each layer starts from onnxruntime's values for the one before, so rounding does not build up.
    """
    generator = np.random.default_rng(0)
    for size in np.logspace(-2, 3, 6):
        probe = size * generator.normal(size=shape)
        theirs = run({source: probe}, {*names, squash.output if squash else names[-1]})
        signal = probe.reshape(-1, network.sizes[0])
        for depth, (weights, bias) in enumerate(network.layers):
            signal = network.activations[depth - 1](signal) if depth else signal
            magnitude = (np.abs(signal) @ np.abs(weights).T + np.abs(bias)).max()
            ours = signal @ weights.T + bias
            signal = np.asarray(theirs[names[depth]], np.float64).reshape(ours.shape)
            error = np.abs(signal - ours).max()
            if not error <= 1e-6 * (1 + magnitude):  # some operators run in float32
                raise InputError(
                    f"the imported network differs from onnxruntime at {names[depth]!r}, by "
                    f"{error:.3g} on a probe input: the graph must be a chain of dense layers"
                )
        if squash and squash.operator.endswith("Softmax"):
            shares = theirs[squash.output].reshape(signal.shape)
            totals = (shares if squash.operator == "Softmax" else np.exp(shares)).sum(axis=1)
            if shares.shape[1] == 1 or not np.allclose(totals, 1):
                raise InputError(
                    f"{squash.label}: a final softmax must cover all the outputs of one input, "
                    "and there must be several"
                )
