"""What an ONNX graph says of its tensors without being run: their roles, and their channel axes."""

import math
from collections.abc import Container

import onnx

from nialg.models.onnx.operators import (
    ACTIVATIONS,
    COPIES,
    RESHAPES,
    SHAPE_VALUES,
    attributes,
    constants_of,
)

_CONVOLUTIONS = {"Conv", "ConvTranspose", "ConvInteger", "QLinearConv", "DeformConv"}
_PRODUCTS = {"Gemm", "MatMul", "MatMulInteger", "QLinearMatMul", "MatMulNBits", "Einsum"}
_PRODUCTS |= {"DynamicQuantizeMatMul", "MatMulIntegerToFloat", "QGemm"}
_CHANNELS_FIRST = {"MaxPool", "AveragePool", "LpPool", "GlobalMaxPool", "GlobalAveragePool", "LRN"}
_CHANNELS_FIRST |= {"BatchNormalization", "InstanceNormalization", "GroupNormalization"}
_CHANNELS_FIRST |= _CONVOLUTIONS
_CHANNELS_LAST = {"LayerNormalization", "RMSNormalization", "LSTM", "GRU", "RNN", *_PRODUCTS}
_SAME_VALUES = {"QuantizeLinear", "DequantizeLinear", *COPIES}  # but for rounding


class Layout:
    """The tensors that depend on the values of the graph's inputs, in the order of the graph.

    Attributes:
        makers: The node that computes each of them.
        axes: The axis of each one's channels, where the operators before it tell.
        activated: For each tensor that an activation reads, that activation.
        convolved: The tensors whose nearest layer with weights is a convolution.
        dense: The tensors whose nearest layer with weights is a matrix product.
    """

    def __init__(self, model: onnx.ModelProto, inputs: Container[str]) -> None:
        graph = onnx.shape_inference.infer_shapes(_without_weights(model)).graph
        values = (*graph.input, *graph.value_info, *graph.output)
        shapes = {value.name: value.type.tensor_type.shape.dim for value in values}
        self._shapes = {name: [axis.dim_value for axis in axes] for name, axes in shapes.items()}
        self.makers: dict[str, onnx.NodeProto] = {}
        self.axes: dict[str, int] = {}
        self.activated: dict[str, onnx.NodeProto] = {}
        self.convolved, self.dense = set[str](), set[str]()
        for node in model.graph.node:
            live = [name for name in node.input if name in self.makers or name in inputs]
            # The body of an If or a Loop may read any tensor without naming it as an operand.
            has_body = any(each.type == each.GRAPH for each in node.attribute)
            if has_body or (live and node.op_type not in ("Shape", "Size")):
                self._add(node, live)
        self._constants = constants_of(graph)

    def _add(self, node: onnx.NodeProto, live: list[str]) -> None:
        operator, results = node.op_type, [name for name in node.output if name]
        if operator in ACTIVATIONS and node.input[0] in self.makers:
            self.activated.setdefault(node.input[0], node)
        if operator in _CHANNELS_FIRST:
            self.axes[node.input[0]] = 1
        if (axis := self._axis(node, live)) is not None:
            self.axes |= dict.fromkeys(results, axis)
        self.makers |= dict.fromkeys(results, node)
        for tensors, own, other in [
            (self.convolved, _CONVOLUTIONS, _PRODUCTS),
            (self.dense, _PRODUCTS, _CONVOLUTIONS),
        ]:
            if operator in own or (operator not in other and tensors.intersection(live)):
                tensors.update(results)

    def _axis(self, node: onnx.NodeProto, live: list[str]) -> int | None:
        """Follow the channels through one node."""
        if node.op_type in _CHANNELS_FIRST:
            return 1
        is_embedding = node.op_type == "Gather" and node.input[0] not in live
        if node.op_type in _CHANNELS_LAST or is_embedding:
            return -1
        source = next((name for name in live if name in self.axes), None)
        if source is None:
            return None
        axis = self.axes[source]
        if node.op_type == "Transpose":
            order = attributes(node).get("perm")
            return int(order.index(axis % len(order))) if order else -1
        before, after = self._shapes.get(source, []), self._shapes.get(node.output[0], [])
        reshaped = node.op_type in RESHAPES or len(before) != len(after)
        channels = before[axis] if reshaped and after and -len(before) <= axis < len(before) else 0
        if not channels or after[axis:][:1] == [channels] or not all(after[1:]):
            return axis
        return after.index(channels) if after.count(channels) == 1 else -1

    def cut(self, name: str) -> float:
        """Return the value of a tensor at which its activation starts to pass it on."""
        node = self.activated.get(name, onnx.NodeProto())
        options = attributes(node)  # Clip's bound is an attribute before opset 11
        if node.op_type == "Clip" and node.input[1:] and node.input[1] in self._constants:
            options["min"] = onnx.numpy_helper.to_array(self._constants[node.input[1]]).item()
        start = (
            options.get("alpha", 1) if node.op_type == "ThresholdedRelu" else options.get("min", 0)
        )
        return max(float(start), 0.0)

    def source(self, name: str, *past: str) -> onnx.NodeProto:
        """Return the node that computes a tensor's values, looking past copies and `past`."""
        node = self.makers.get(name, onnx.NodeProto())
        while node.op_type in (*_SAME_VALUES, *past) and node.input[0] in self.makers:
            node = self.makers[node.input[0]]
        return node


def _without_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Return the graph with only the shapes of its weights. Inferring shapes copies it twice."""
    graph = model.graph
    constants = [
        tensor
        if math.prod(tensor.dims) <= SHAPE_VALUES
        else onnx.TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
        for tensor in graph.initializer
    ]
    bare = onnx.helper.make_graph(
        graph.node, "bare", graph.input, graph.output, constants, value_info=graph.value_info
    )
    return onnx.helper.make_model(bare, opset_imports=model.opset_import, functions=model.functions)
