"""The families of ONNX operators, and the parts of a graph that every reading of it needs."""

from typing import Any

import onnx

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
