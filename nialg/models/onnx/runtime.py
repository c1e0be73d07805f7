"""Running an ONNX graph with onnxruntime, to learn its shapes and constants and to check an import.

onnxruntime is what users run, so it settles what a graph means. The onnx package's reference
evaluator departs from the specification on several operators of older opsets.
"""

from collections.abc import Callable

import onnx
import onnxruntime
from onnx import helper

from nialg.arrays import Floats
from nialg.models.onnx.graph import ARITHMETIC, COPIES, Step

# Takes one batch and the names of some tensors, and returns their values by name.
Runner = Callable[[Floats, set[str]], dict[str, Floats]]

_DOUBLE, _FLOAT = onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT


def runner(graph: onnx.GraphProto, opset: int, steps: list[Step]) -> Runner:
    """Prepare to run `graph`, which is changed so that its steps compute in float64.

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
    inputs = [helper.make_tensor_value_info(source, _DOUBLE, None)]
    outputs = [*inputs, *(helper.make_empty_tensor_value_info(node.output[0]) for node in nodes)]
    copy = helper.make_graph(nodes, "copy", inputs, outputs, graph.initializer)
    # onnxruntime 1.20 ends at opset 21. Since then, nialg's operators have only gained types.
    opsets = [helper.make_opsetid("", min(max(opset, 7), 21))]
    model = helper.make_model(copy, opset_imports=opsets, ir_version=10).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    run = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]).run
    return lambda batch, names: dict(zip(names, run([*names], {source: batch}), strict=True))


def _widen(node: onnx.NodeProto, operands: dict[int, str]) -> list[onnx.NodeProto]:
    """Make a step compute in float64 where onnxruntime can, and return the casts that it needs."""
    casts = []
    for position, name in operands.items():
        casts.append(helper.make_node("Cast", [node.input[position]], [name], to=_DOUBLE))
        if node.op_type in ("LeakyRelu", "Clip", "Conv"):
            casts.append(helper.make_node("Cast", [name], [f"{name} in float32"], to=_FLOAT))
        if node.op_type not in COPIES:
            node.input[position] = casts[-1].output[0]
    if node.op_type == "Cast":
        next(attribute for attribute in node.attribute if attribute.name == "to").i = _DOUBLE
    return casts
