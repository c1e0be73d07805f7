"""Finding an ONNX graph's last dense layer, by walking back from its scores."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from nialg.arrays import frozen
from nialg.models.onnx.operators import COPIES, RESHAPES, SQUASHES, attributes, constants_of
from nialg.models.onnx.session import Tensor, runner, running
from nialg.models.protocol import Head, no_head, rounded_head

_ROUNDOFFS = {onnx.TensorProto.DOUBLE: 2.0**-53, onnx.TensorProto.FLOAT: 2.0**-24}
_ROUNDOFFS |= {onnx.TensorProto.FLOAT16: 2.0**-11}
# The result is never negative if the first operand is not, or for the second set, if none is.
_KEEP_SIGN = {"MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool", "Gather", "Slice"}
_KEEP_SIGN |= {
    "ReduceMean",
    "ReduceMax",
    "ReduceSum",
    "Identity",
    "Dropout",
    "Transpose",
    *RESHAPES,
}
_KEEP_SIGNS = {"Concat", "Add", "Sum", "Mul", "Max"}


class GraphHead:
    """The dense layer that a tensor of scores comes from. The folder holds any external data.

    Attributes:
        head: The layer. It counts only once `check` has passed.
        source: The name of its input.
        tensors: The names of the tensors that `check` needs.
    """

    def __init__(
        self, model: onnx.ModelProto, folder: Path, scores: str, lowest_wins: bool
    ) -> None:
        self._model = model
        self._folder = folder
        self._makers: dict[str, onnx.NodeProto] = {
            name: node for node in model.graph.node for name in node.output
        }
        self._opset = max(o.version for o in model.opset_import if o.domain in ("", "ai.onnx"))
        self._roundoff = 0.0
        self._softmax: onnx.NodeProto | None = None
        self._scores = scores
        node = self._past_copies(scores)
        squashing = ""
        if node.op_type in SQUASHES:
            squashing = node.op_type.lower()
            self._softmax = node if squashing.endswith("softmax") else None
            node = self._past_copies(node.input[0])
        if squashing and lowest_wins:
            raise no_head(f"its final {squashing} rounds the lowest scores into ties")
        weights, bias = self._layer(node)
        head = rounded_head(weights, bias, roundoff=self._roundoff, squashing=squashing)
        non_negative = self.source in self._never_negative()
        self.head: Head = head._replace(lowest_wins=lowest_wins, non_negative=non_negative)
        self.tensors = {self.source, scores, *(self._softmax.input if self._softmax else ())}

    def check(self, tensors: Mapping[str, Tensor]) -> None:
        """Refuse the layer unless, by the shapes of a batch, it runs once for each input."""
        outputs, neurons = self.head.weights.shape
        for name, size in (self.source, neurons), (self._scores, outputs):
            if name not in tensors or tensors[name].values[0].size != size:
                raise no_head("its last dense layer does not run once for each input")
        if self._softmax:
            values, axes = tensors[self._softmax.input[0]]
            axis = attributes(self._softmax).get("axis", -1 if self._opset >= 13 else 1)
            covered = [axes[axis]] if self._opset >= 13 else axes[axis:]
            size = math.prod(values.shape[k] for k in covered if k > 0)
            if size != outputs or outputs == 1 or (len(values) > 1 and axes[axis] < 0):
                raise no_head("its final softmax does not cover all the scores of one input")

    def _past_copies(self, name: str) -> onnx.NodeProto:
        """Return the node that computes a tensor's values, in the same order."""
        for _ in self._makers:  # a damaged graph may have a cycle
            node = self._makers.get(name, onnx.NodeProto(op_type="the graph's input"))
            if node.domain not in ("", "ai.onnx"):
                return onnx.NodeProto(op_type=f"{node.domain}.{node.op_type}")
            if node.op_type == "Cast" and attributes(node)["to"] in _ROUNDOFFS:
                self._roundoff = max(self._roundoff, _ROUNDOFFS[attributes(node)["to"]])
            elif node.op_type not in ("Identity", *RESHAPES):
                break
            name = node.input[0]
        return node

    def _layer(self, node: onnx.NodeProto) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the weights and the bias of the product, or product and sum, that ends here."""
        biases = []
        if node.op_type == "Add":
            constants = [self._constant(name) for name in node.input]
            if (constants[0] is None) != (constants[1] is None):
                live = 0 if constants[0] is None else 1
                biases.append(constants[1 - live])
                node = self._past_copies(node.input[live])
        options = attributes(node)
        operands = [self._constant(name) for name in node.input[1:] if name]
        is_product = node.op_type in ("Gemm", "MatMul", "Conv") and not options.get("transA")
        fixed = [operand for operand in operands if operand is not None]
        if not is_product or len(fixed) < len(operands):
            raise no_head(
                f"its scores come from {node.op_type}, which is not a dense layer with fixed "
                "weights, nor a softmax or a sigmoid of one"
            )
        weights = _matrix(node.op_type, fixed[0], options)
        biases += fixed[1:]
        self.source: str = node.input[0]
        self._roundoff = max(self._roundoff, float(np.finfo(weights.dtype).eps) / 2)
        added = [bias for bias in biases if bias is not None and bias.any()]
        rescaled = options.get("alpha", 1) != 1 or options.get("beta", 1) != 1
        bias = added[0] if added else np.zeros(1)
        is_row = node.op_type == "Conv" or bias.shape[-1:] in ((), (bias.size,))
        if rescaled or len(added) > 1 or not is_row or bias.size not in (1, len(weights)):
            raise no_head("its last dense layer is rescaled, or has more than one row of biases")
        bias = np.broadcast_to(bias.ravel(), len(weights))
        return frozen(weights, "the head's weights"), frozen(bias, "the head's bias")

    def _constant(self, name: str) -> NDArray[Any] | None:
        """Return a tensor of floats that the file spells out, perhaps reshaped; else None."""
        stored = {tensor.name: tensor for tensor in self._model.graph.initializer}
        needed = {name}
        nodes = []
        for node in reversed(self._model.graph.node):
            if needed.intersection(node.output):
                if node.op_type not in ("Constant", *COPIES) or node.op_type == "Dropout":
                    return None
                needed = needed.difference(node.output).union(filter(None, node.input))
                nodes.append(node)
        if not needed <= set(stored):
            return None
        outputs = [onnx.ValueInfoProto(name=f"{name}/value")]
        nodes = [*nodes[::-1], onnx.helper.make_node("Identity", [name], [outputs[0].name])]
        graph = onnx.helper.make_graph(nodes, "constant", [], outputs, [stored[n] for n in needed])
        opsets = [onnx.helper.make_opsetid("", min(max(self._opset, 7), 21))]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)
        with running():
            run = runner(model.SerializeToString(), self._folder, optimise=False)
            (values,) = run({}, [outputs[0].name]).values()
        return np.asarray(values) if values.dtype.kind == "f" else None

    def _never_negative(self) -> set[str]:
        """Return the tensors that cannot be negative. onnxruntime's Sigmoid is only approximate."""
        constants = constants_of(self._model.graph)
        found: set[str] = set()
        for node in self._model.graph.node:
            operator = node.op_type if node.domain in ("", "ai.onnx") else ""
            known = [name in found for name in node.input]
            if (
                operator in ("Relu", "Abs")
                or (operator in _KEEP_SIGN and known[0])
                or (operator in _KEEP_SIGNS and all(known))
                or (operator == "Cast" and known[0] and attributes(node)["to"] in _ROUNDOFFS)
                or (operator == "Clip" and _clips_negatives(node, constants))
            ):
                found.add(node.output[0])
        return found


def _matrix(operator: str, weights: NDArray[Any], options: dict[str, Any]) -> NDArray[Any]:
    """Return a product's weights as scores x neurons."""
    if operator == "Conv":
        padded = any(options.get("pads", ())) or options.get("auto_pad", b"").startswith(b"SAME")
        if options.get("group", 1) == 1 and not padded:
            return weights.reshape(len(weights), -1)  # `check` sees that it covers its input
    elif weights.ndim == 2:
        return weights if options.get("transB") else weights.T
    raise no_head(f"its last {operator} is not a dense layer")


def _clips_negatives(node: onnx.NodeProto, constants: Mapping[str, onnx.TensorProto]) -> bool:
    """Tell whether a Clip has a lower bound, and no bound below 0, as a ReLU6 does."""
    bounds = attributes(node)  # they are operands from opset 11 on
    for key, name in zip(("min", "max"), node.input[1:], strict=False):
        if name:
            bounds[key] = onnx.numpy_helper.to_array(constants[name]) if name in constants else -1
    return "min" in bounds and all(bound >= 0 for bound in bounds.values())
