"""The families of ONNX operators, and the parts of a graph that every reading of it needs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import onnx

from nialg.networks.classes import Label

ARITHMETIC = {"Add", "Sub", "Mul", "Div"}
RESHAPES = {"Reshape", "Flatten", "Squeeze", "Unsqueeze"}
# These pass their first operand's values on unchanged.
COPIES = {"Identity", "Dropout", "Cast", "Transpose", *RESHAPES}
# As a graph's last step, these keep the class.
SQUASHES = {"Softmax", "LogSoftmax", "Sigmoid", "Tanh"}

SIGMOIDS = {"Sigmoid", "HardSigmoid", "QLinearSigmoid"}
# Activations whose result is never negative. Clip is how a ReLU6 is exported.
RECTIFIERS = {"Relu", "Clip", "ThresholdedRelu", "Softplus", *SIGMOIDS}
# Erf is the heart of an exported GELU, and its operand has the sign of the GELU's.
ACTIVATIONS = {"LeakyRelu", "PRelu", "Elu", "Selu", "Celu", "Gelu", "Erf", "Mish", "HardSwish"}
ACTIVATIONS |= {"Swish", "Tanh", "Softsign", "Sign", "FastGelu", "QuickGelu", *RECTIFIERS}
# Those that a Network can hold, under the name of its Activation.
NETWORK_ACTIVATIONS = {
    "Relu": "relu",
    "Clip": "relu",
    "LeakyRelu": "leaky_relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "GreaterOrEqual": "step",
}
# A constant with more values is no shape or list of axes.
SHAPE_VALUES = 64


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """Return the attributes that a node states, by name."""
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def constants_of(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """Return the tensors that the file spells out, by name."""
    nodes = (node for node in graph.node if node.op_type == "Constant")
    inline = {n.output[0]: each.t for n in nodes for each in n.attribute if each.name == "value"}
    return inline | {tensor.name: tensor for tensor in graph.initializer}


def inputs_of(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    """Return the inputs that the user gives. Old exporters list the weights as inputs too."""
    constants = constants_of(graph)
    return [value for value in graph.input if value.name not in constants]


class Head(NamedTuple):
    """Where a graph's label comes from."""

    scores: str  # the tensor whose largest entry is the class
    classes: tuple[Label, ...] | None
    positive: str | None  # p, if the scores are 1 - p and p


def find_head(graph: onnx.GraphProto) -> Head | None:
    """Return the source of the first output that is a label or a ZipMap, if there is one.

    scikit-learn's exports end in an ArgMax of the probabilities, which looks the label up in a
    list of classes, and in a ZipMap, which turns the probabilities into dictionaries.
    """
    makers: dict[str, onnx.NodeProto] = {name: n for n in graph.node for name in n.output}
    constants = constants_of(graph)

    def maker(name: str, *skipped: str) -> onnx.NodeProto:
        for _ in graph.node:  # a damaged graph may have a cycle
            if name not in makers or makers[name].op_type not in ("Identity", *skipped):
                break
            name = makers[name].input[0]
        return makers.get(name, onnx.NodeProto())

    for output in graph.output:
        node, classes = maker(output.name, "Cast", "Reshape"), None
        if node.op_type == "ArrayFeatureExtractor" and node.input[0] in constants:
            classes = _labels(onnx.numpy_helper.to_array(constants[node.input[0]]).ravel().tolist())
            node = maker(node.input[1], "Cast", "Reshape")
        options = attributes(node)
        if node.op_type == "ZipMap":
            classes = _labels(options.get("classlabels_strings") or options["classlabels_int64s"])
        elif node.op_type != "ArgMax" or options.get("axis") not in (1, -1):
            continue
        if options.get("select_last_index"):  # it gives a tie to another class than nialg does
            continue
        pair, positive = maker(node.input[0]), None
        if pair.op_type == "Concat" and len(pair.input) == 2 and attributes(pair)["axis"] != 0:
            first = maker(pair.input[0])
            one = constants.get(first.input[0]) if first.op_type == "Sub" else None
            if one and np.all(onnx.numpy_helper.to_array(one) == 1):
                positive = pair.input[1] if first.input[1] == pair.input[1] else None
        return Head(node.input[0], classes, positive)
    return None


def _labels(values: Iterable[Label]) -> tuple[Label, ...]:
    return tuple(value.decode() if isinstance(value, bytes) else value for value in values)
