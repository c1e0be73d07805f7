"""Following an ONNX graph from its input to its output, and folding it into dense layers.

This is nialg's own reading of the operators that act on the input. Shapes and constants come from
onnxruntime. Every tensor on the way holds `batch` rows of `chain.width` values, in order.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import onnx

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.models.chain import Chain
from nialg.models.onnx.operators import ARITHMETIC, COPIES, NETWORK_ACTIVATIONS, SQUASHES
from nialg.networks.activations import Activation
from nialg.storage.reading import about

_AFFINE = {"Gemm", "MatMul", "Conv", "BatchNormalization", "Neg", *ARITHMETIC}
_ON_INPUT = {*NETWORK_ACTIVATIONS, *_AFFINE, *SQUASHES, *COPIES}
_ON_CONSTANTS = {"Constant", "Shape", "Concat", "Gather", "Slice", "Sqrt", "Neg"}
_FLOATS = {onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE}
_HALF_PRECISION = {onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16}
_OLD_AXIS = "its axis attribute is not supported: export the model at opset 7 or later"
_ONLY_CHAINS = "in a chain of dense layers; capture and nialg verify take any graph by its path"
_HALF = (
    "it rounds to half precision, which changes words and classes, so it is not supported "
    f"{_ONLY_CHAINS}. For a proof, export the model in float32"
)
# Integer division truncates, and integer sums wrap around.
_INTEGERS = "it works on integers, and only floating point is supported"
_TRAINING = "it is in training mode: export the model in eval mode"


class Step(NamedTuple):
    """A node that acts on values which come from the graph's input."""

    operator: str
    label: str  # for messages
    options: dict[str, Any]  # the attributes, with the defaults of the file's opset filled in
    operands: dict[int, str]  # by position, the name under which each is read in float64
    live: int  # the position of the operand that comes from the input
    input: str  # that operand's own name
    output: str


def find_steps(graph: onnx.GraphProto, opset: int, source: onnx.ValueInfoProto) -> list[Step]:
    """Return the nodes from `source` to the output, which must be a chain of known operators."""
    steps: list[Step] = []
    head, varying = source.name, {source.name}
    kind = source.type.tensor_type.elem_type  # of the values at `head`
    matrices = {tensor.name for tensor in graph.initializer if len(tensor.dims) < 3}
    for number, node in enumerate(graph.node, 1):
        operator = node.op_type
        label = f"node {repr(node.name) if node.name else f'number {number}'} ({operator})"
        live = [k for k, name in enumerate(node.input) if name in varying and operator != "Shape"]
        with about(label):
            if node.domain not in ("", "ai.onnx"):
                raise InputError(f"operators of the domain {node.domain} are not supported")
            if operator not in (_ON_INPUT if live else _ON_CONSTANTS | ARITHMETIC | COPIES):
                raise InputError(f"this operator is not supported {_ONLY_CHAINS}")
            declared = onnx.defs.get_schema(operator, opset).attributes.values()
            attributes = [*(entry.default_value for entry in declared), *node.attribute]
            options = {a.name: onnx.helper.get_attribute_value(a) for a in attributes if a.name}
            if not live and operator in ARITHMETIC and "axis" in options:
                raise InputError(_OLD_AXIS)
            if not live:
                continue
            if [node.input[k] for k in live] != [head]:
                raise InputError("the graph branches here, and only a chain of layers is supported")
            if live[0] > (1 if operator in ("Gemm", "MatMul", "Add", "Sub", "Mul") else 0):
                raise InputError("this operator is not supported with the input in that position")
            if operator == "Conv" and node.input[1] in matrices:
                raise InputError("its weights have too few axes for a convolution")
            statistics = operator == "BatchNormalization" and any(node.output[1:])
            if statistics or options.get("training_mode") or options.get("is_test") == 0:
                raise InputError(_TRAINING)
            if operator == "Cast":
                kind = options["to"]
            if kind not in _FLOATS and (operator == "Cast" or operator not in COPIES):
                raise InputError(_HALF if kind in _HALF_PRECISION else _INTEGERS)
        if operator == "GreaterOrEqual":
            kind = onnx.TensorProto.BOOL
        operands = {k: f"{node.output[0]}/operand {k}" for k, name in enumerate(node.input) if name}
        steps.append(Step(operator, label, options, operands, live[0], head, node.output[0]))
        head = node.output[0]
        varying.update(filter(None, node.output))
    if not steps or head != graph.output[0].name:
        raise InputError(f"the output {graph.output[0].name!r} is not the end of a chain of layers")
    return steps


def fold(chain: Chain, steps: list[Step], values: dict[str, Floats], batch: int) -> list[Step]:
    """Add the steps to `chain`, and return those that are activations.

    `values` holds each step's operands and result, for one batch of `batch` inputs.
    """
    activations = []
    for step in steps:
        args: list[Any] = [values.get(step.operands.get(k, "")) for k in range(5)]
        shape = values[step.output].shape
        with about(step.label):
            if step.operator in ("Gemm", "MatMul"):
                _product(chain, step, args, batch)
            elif step.operator == "Conv":
                _whole_convolution(chain, step, args, shape)
            if math.prod(shape) != batch * chain.width:
                raise InputError(f"broadcasting the layer to shape {shape} is not supported")
            if step.operator in _AFFINE:
                _shift_and_scale(chain, step, args, shape)
            elif step.operator not in COPIES:
                chain.activate(_activation(step, args))
                activations.append(step)
            elif step.operator == "Transpose" and sum(length > 1 for length in shape) > 1:
                raise InputError("reordering the values is not supported")
            elif step.operator == "Dropout" and args[2]:
                raise InputError(_TRAINING)
    return activations


def _product(chain: Chain, step: Step, args: list[Any], batch: int) -> None:
    """Add alpha A B, where the input is A (as rows) or B (as one column)."""
    live, flips = step.live, (step.options.get("transA"), step.options.get("transB"))
    matrix = args[1 - live].T if flips[1 - live] else args[1 - live]
    shape = args[live].shape[:: -1 if flips[live] else 1]
    axis = -1 if live == 0 else max(len(shape) - 2, 0)
    mixes_inputs = batch > 1 and (live or flips[live])
    if matrix.ndim != 2 or shape[axis] != chain.width or mixes_inputs:
        raise InputError(f"a product of shapes {shape} and {matrix.shape} is not a dense layer")
    chain.linear(step.options.get("alpha", 1.0) * (matrix if live else matrix.T))


def _whole_convolution(chain: Chain, step: Step, args: list[Any], shape: tuple[int, ...]) -> None:
    """Add a convolution whose kernel covers its input, which is how MATLAB writes a dense layer."""
    image, kernels, bias = args[:3]
    padded = any(step.options.get("pads", ())) or math.prod(shape[2:]) > 1
    if padded or kernels.shape[1:] != image.shape[1:] or kernels[0].size != chain.width:
        raise InputError("a convolution is a dense layer only if it covers its whole input once")
    chain.linear(kernels.reshape(len(kernels), -1), bias)


def _shift_and_scale(chain: Chain, step: Step, args: list[Any], shape: tuple[int, ...]) -> None:
    """Add the part of a step that acts on each unit by itself."""

    def per_unit(constant: Floats) -> Floats:
        rows = np.broadcast_to(constant, shape).reshape(-1, chain.width)
        if np.ptp(rows, axis=0).max() > 0:
            raise InputError("it treats the inputs of a batch differently")
        return np.asarray(rows[0])

    # Before opset 7, `axis` could line the second operand up with other axes than the last.
    axis = step.options.get("axis")
    if axis is not None and args[1].size > 1 and axis % len(shape) + args[1].ndim != len(shape):
        raise InputError(_OLD_AXIS)
    match step.operator, step.live:
        case "Gemm", _ if args[2] is not None:
            chain.shift(step.options["beta"] * per_unit(args[2]))
        case "BatchNormalization", _:
            # The statistics start at axis 1. With opset 7's spatial=0 they cover later axes too.
            gain, offset, mean, variance = (
                per_unit(a.reshape(a.shape + (1,) * (len(shape) - 1 - a.ndim))) for a in args[1:]
            )
            chain.batch_norm(mean, variance, gain, offset, step.options["epsilon"])
        case "Neg", _:
            chain.scale(-1)
        case "Mul", live:
            chain.scale(per_unit(args[1 - live]))
        case "Div", _:
            chain.scale(1, per_unit(args[1]))
        case "Add", live:
            chain.shift(per_unit(args[1 - live]))
        case "Sub", 0:
            chain.shift(-per_unit(args[1]))
        case "Sub", 1:
            chain.scale(-1)
            chain.shift(per_unit(args[0]))


def _activation(step: Step, args: list[Any]) -> Activation:
    if step.operator == "Clip":
        # The bounds are attributes before opset 11, and operands from then on.
        low, high = step.options.get("min", args[1]), step.options.get("max", args[2])
        if low != 0 or (high is not None and high < np.finfo(np.float32).max):
            raise InputError("only a clip from 0 with no upper bound, a ReLU, is supported")
    elif step.operator == "GreaterOrEqual" and args[1].any():
        raise InputError("only a comparison with 0 is supported")
    elif step.operator.endswith("Softmax"):
        raise InputError("this operator is not supported before the end of the graph")
    return Activation(NETWORK_ACTIVATIONS[step.operator], step.options.get("alpha", 0.0))
