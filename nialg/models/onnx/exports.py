"""Rewriting scikit-learn's and MATLAB's ONNX exports as plain chains of layers."""

import math
from typing import Any

import numpy as np
import onnx

from nialg.models.onnx.classes import attributes, find_head

# The operators that turn probabilities into a label, dictionaries or columns.
_PRESENTING = {"ArgMax", "ArrayFeatureExtractor", "ZipMap", "Sub", "Concat", "Slice"}
_PRESENTING |= {"Identity", "Reshape", "Cast"}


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
