"""Rewriting an ONNX export as a plain chain of layers, which onnxruntime runs in float64.

onnxruntime is what users run, so it settles what a graph means. The onnx package's reference
evaluator departs from the specification on several operators of older opsets.
"""

import math
from typing import Any

import numpy as np
import onnx

from nialg.models.onnx.graph import Step
from nialg.models.onnx.operators import ARITHMETIC, COPIES, attributes, find_head

_DOUBLE, _FLOAT = onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT
# The operators that turn probabilities into a label, dictionaries or columns.
_PRESENTING = {"ArgMax", "ArrayFeatureExtractor", "ZipMap", "Sub", "Concat", "Slice", *COPIES}


def drop_label(graph: onnx.GraphProto) -> dict[str, Any]:
    """End the graph at the scores that its label comes from, and return the Network's options."""
    if (head := find_head(graph)) is None:
        return {}
    end = head.positive or head.scores
    makers = [k for k, node in enumerate(graph.node) if end in node.output]
    if not makers or any(node.op_type not in _PRESENTING for node in graph.node[makers[0] + 1 :]):
        return {}
    if head.positive and graph.node[makers[0]].op_type != "Sigmoid":
        return {}
    del graph.node[makers[0] + 1 :], graph.output[:]
    graph.output.append(onnx.helper.make_empty_tensor_value_info(end))
    # A logit of exactly 0 gives equal probabilities, and then the first class wins.
    return {"classes": head.classes, "output_threshold": math.ulp(0.0) if head.positive else 0.0}


def spell_out_scalers(graph: onnx.GraphProto) -> None:
    """Replace each Scaler by its definition, (x - offset) * scale."""
    for position, node in reversed([*enumerate(graph.node)]):
        if (node.domain, node.op_type) != ("ai.onnx.ml", "Scaler"):
            continue
        source, result, options = node.input[0], node.output[0], attributes(node)
        offset, scale, centred = (f"{result}/{part}" for part in ("offset", "scale", "centred"))
        for name, values in (offset, options["offset"]), (scale, options["scale"]):
            graph.initializer.append(onnx.numpy_helper.from_array(np.array(values, "f4"), name))
        node.CopyFrom(onnx.helper.make_node("Mul", [centred, scale], [result], node.name))
        graph.node.insert(position, onnx.helper.make_node("Sub", [source, offset], [centred]))


def flatten_before_gemms(graph: onnx.GraphProto) -> None:
    """Give each Gemm a matrix. MATLAB's oldest exports give it an image, to be flattened."""
    constants = {tensor.name for tensor in graph.initializer}
    for position, node in reversed([*enumerate(graph.node)]):
        if node.op_type == "Gemm" and node.input[0] not in constants:
            source, node.input[0] = node.input[0], f"{node.output[0]}/rows"
            graph.node.insert(position, onnx.helper.make_node("Flatten", [source], node.input[:1]))


def in_float64(graph: onnx.GraphProto, opset: int, steps: list[Step]) -> onnx.ModelProto:
    """Change `graph` so that its steps compute in float64, and make every tensor an output.

    Then the comparison with an imported network can be tight, however many digits cancel in a
    normalisation. Constants keep the file's precision until a step uses them.
    """
    source, operands = steps[0].input, {step.output: step.operands for step in steps}
    nodes = []
    for node in graph.node:
        node.domain = ""
        if opset < 7:  # onnxruntime starts at opset 7, which dropped these attributes
            old = ("broadcast", "consumed_inputs", "is_test", "axis" * (node.op_type in ARITHMETIC))
            for attribute in [a for a in node.attribute if a.name in old]:
                node.attribute.remove(attribute)
        if node.output[0] in operands:
            nodes += _widen(node, operands[node.output[0]])
        nodes.append(node)
    inputs = [onnx.helper.make_tensor_value_info(source, _DOUBLE, None)]
    outputs = [*inputs, *(onnx.ValueInfoProto(name=node.output[0]) for node in nodes)]
    copy = onnx.helper.make_graph(nodes, "copy", inputs, outputs, graph.initializer)
    # onnxruntime 1.20 ends at opset 21. Since then, nialg's operators have only gained types.
    opsets = [onnx.helper.make_opsetid("", min(max(opset, 7), 21))]
    return onnx.helper.make_model(copy, opset_imports=opsets, ir_version=10)


def _widen(node: onnx.NodeProto, operands: dict[int, str]) -> list[onnx.NodeProto]:
    """Make a step compute in float64 where onnxruntime can, and return the casts that it needs."""
    casts = []
    for position, name in operands.items():
        casts.append(onnx.helper.make_node("Cast", [node.input[position]], [name], to=_DOUBLE))
        if node.op_type in ("LeakyRelu", "Clip", "Conv"):
            casts.append(onnx.helper.make_node("Cast", [name], [f"{name} in float32"], to=_FLOAT))
        if node.op_type not in COPIES:
            node.input[position] = casts[-1].output[0]
    if node.op_type == "Cast":
        next(attribute for attribute in node.attribute if attribute.name == "to").i = _DOUBLE
    return casts
