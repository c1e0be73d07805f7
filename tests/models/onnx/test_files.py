import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import helper, numpy_helper
from torch import nn

from nialg.errors import InputError, LimitError
from nialg.models.capture import capture
from nialg.models.chain import Chain
from nialg.models.loading import load_network, save_network
from nialg.storage.writing import protecting_inputs, write_atomically

GENERATOR = np.random.default_rng(0)
W, B, V, X = (GENERATOR.integers(-8, 9, shape) / 4 for shape in [(3, 4), 3, (2, 3), (20, 4)])
CONSTANTS = {"W": W, "WT": W.T, "B": B, "column": B[:, None], "V": V, "VT": V.T, "two": 2.0}
CONSTANTS |= {"positive": B**2 + 1, "keep": [0, -1], "row": [1, -1], "zero": 0.0}
CONSTANTS |= {
    "tall": [0, 3, 1, 1],
    "square": [0, 2, 2],
    "pair": V[0, :2],
    "grid": V[:, :2] ** 2 + 1,
}
CONSTANTS |= {
    "unit": W[:1, :3],
    "yes": True,
    "two2": [2.0, 3.0],
    "thirds": W.T / 3,
    "whole": (4 * W.T).astype(int),
}
RELU, OUT = ("Relu", "h"), ("MatMul", "h VT")


def write(path, steps, shape=("batch", 4), opset=17, kind=onnx.TensorProto.FLOAT, **options):
    """A model from (operator, inputs, attributes) steps, where h is the last result."""
    nodes, head = [], "x"
    for k, (operator, inputs, *attributes) in enumerate(steps):
        names, head = [head if name == "h" else name for name in inputs.split()], f"t{k}"
        nodes.append(helper.make_node(operator, names, [head], f"n{k}", **dict(*attributes)))
    arrays = {name: np.array(value) for name, value in CONSTANTS.items()}
    tensors = [
        numpy_helper.from_array(a.astype(np.float32) if a.dtype == float else a, name)
        for name, a in arrays.items()
    ]
    ends = [[helper.make_tensor_value_info(n, kind, s)] for n, s in [("x", shape), (head, None)]]
    graph = helper.make_graph(nodes, "g", *ends, tensors)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), path, **options
    )
    return path


GEMM = ("Gemm", "h W B", {"transB": 1})
NORM = ("BatchNormalization", "h B positive B positive", {"epsilon": 0.5})
Z = X @ W.T + B
NORMED = (Z - B) / np.sqrt(B**2 + 1.5) * B + B**2 + 1


@pytest.mark.parametrize(
    ("steps", "options", "hidden"),
    [
        ([("Gemm", "h WT B", {"alpha": 2.0, "beta": 0.5})], {}, 2 * X @ W.T + B / 2),
        ([("Gemm", "h W", {"transA": 1, "transB": 1})], {"shape": (4, 1)}, X @ W.T),
        ([("Gemm", "WT h column", {"transA": 1}), ("Reshape", "h row")], {"shape": (4, 1)}, Z),
        ([("Gemm", "W h column", {"transB": 1}), ("Transpose", "h")], {}, Z),
        ([("MatMul", "W h"), ("Add", "B h")], {"shape": (4,)}, Z),
        ([("Transpose", "W"), ("MatMul", "x h"), ("Add", "h B")], {"shape": (7, 4)}, Z),
        ([("Flatten", "h"), GEMM], {"shape": (1, 1, 2, 2)}, Z),
        ([("Reshape", "h keep"), GEMM], {"shape": ("batch", 2, 2)}, Z),
        ([("Sub", "h two"), ("Div", "h two"), GEMM], {}, (X - 2) / 2 @ W.T + B),
        ([GEMM, ("Sub", "two h"), ("Mul", "B h")], {}, (2 - Z) * B),
        ([GEMM, ("Dropout", "h"), ("Identity", "h")], {}, Z),
        ([GEMM, ("Dropout", "h", {"ratio": 0.5})], {"opset": 7}, Z),
        *(
            ([GEMM, NORM], {"opset": opset}, (Z - B) / np.sqrt(B**2 + 1.5) * B + B**2 + 1)
            for opset in (7, 9, 15)
        ),
        ([GEMM, (*NORM[:2], {"epsilon": 0.5, "spatial": 1})], {"opset": 7}, NORMED),
        ([GEMM, (*NORM[:2], {"epsilon": 0.5, "is_test": 1})], {"opset": 6}, NORMED),
        ([GEMM, ("Neg", "h")], {}, -Z),
        ([("Gemm", "h W B", {"transB": 1, "broadcast": 1})], {"opset": 6}, Z),
        ([("MatMul", "h WT"), ("Add", "h B", {"broadcast": 1, "axis": 1})], {"opset": 6}, Z),
        ([("Constant", "", {"value_float": 0.5}), ("Mul", "x h"), GEMM], {}, X / 2 @ W.T + B),
        ([("Cast", "h", {"to": 1}), GEMM], {"kind": onnx.TensorProto.UINT8}, Z),
        ([("Reshape", "h row"), GEMM], {"shape": (2, 2)}, Z),
        # A cast of the weights to half precision rounds them.
        (
            [("Cast", "thirds", {"to": 10}), ("Cast", "h", {"to": 1}), ("MatMul", "x h")],
            {},
            X @ (W.T / 3).astype(np.float16),
        ),
        ([GEMM], {"opset": 29}, Z),
        ([GEMM], {"save_as_external_data": True, "size_threshold": 0, "location": "w.bin"}, Z),
    ],
)
def test_operators(steps, options, hidden, tmp_path):
    network = load_network(write(tmp_path / "m.onnx", [*steps, RELU, OUT], **options))
    np.testing.assert_allclose(network.pre_activations(X)[0], hidden, atol=1e-12)
    np.testing.assert_allclose(network(X), hidden.clip(0) @ V.T, atol=1e-12)


@pytest.mark.parametrize("end", ["Softmax", "LogSoftmax", "Sigmoid"])
def test_a_final_squashing_is_left_out(end, tmp_path):
    loaded = load_network(write(tmp_path / "m.onnx", [GEMM, RELU, OUT, (end, "h")]))
    assert np.array_equal(loaded(X), Z.clip(0) @ V.T)
    assert loaded.logits


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([GEMM, ("Elu", "h"), OUT], r"node 'n1' \(Elu\): this operator is not supported"),
        ([("Conv", "h W")], r"'n0' \(Conv\)"),
        ([GEMM, ("Softmax", "h"), OUT], "before the end"),
        ([GEMM, RELU, ("Add", "h t0"), OUT], "branches"),
        ([GEMM, ("Div", "two h")], "Div"),
        ([GEMM, ("Div", "h zero")], "divides by zero"),
        ([GEMM, ("Cast", "h", {"to": 7}), OUT], "floating point"),
        ([GEMM, ("Cast", "h", {"to": 10}), ("Cast", "h", {"to": 1}), OUT], "half precision"),
        ([("Cast", "h", {"to": 16}), ("Cast", "h", {"to": 1}), GEMM], "half precision"),
        ([GEMM, (*NORM[:2], {"training_mode": 1})], "training mode"),
        ([GEMM, RELU, OUT, ("Softmax", "h", {"axis": 0})], "softmax must cover"),
    ],
)
def test_refusals(steps, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_network(write(tmp_path / "m.onnx", steps))


SQUARE, FLAT = ("Reshape", "h square"), ("Flatten", "h")


@pytest.mark.parametrize(
    ("steps", "options", "message"),
    [
        # numpy would line `pair` up with the last axis, and the specification with the middle one.
        ([SQUARE, ("Add", "h pair", {"broadcast": 1, "axis": 1})], {"opset": 6}, "axis attribute"),
        ([GEMM, NORM], {"opset": 6}, "training mode"),
        ([GEMM, ("Dropout", "h")], {"opset": 6}, "training mode"),
        ([GEMM, ("Dropout", "h zero yes")], {}, "training mode"),
        ([SQUARE, ("Softmax", "h")], {"opset": 13}, "softmax must cover"),
        ([SQUARE, ("Softmax", "h", {"axis": 2})], {"opset": 11}, "softmax must cover"),
        ([GEMM, ("Softmax", "h", {"axis": 0})], {"shape": (3, 4)}, "softmax must cover"),
        ([GEMM, ("Clip", "h zero two"), OUT], {}, "no upper bound"),
        ([GEMM, ("Clip", "h"), OUT], {}, "clip from 0"),
        ([GEMM, ("Clip", "h", {"min": 0.0, "max": 6.0}), OUT], {"opset": 9}, "no upper bound"),
        ([GEMM, ("Add", "h column"), OUT], {}, "broadcasting"),
        ([GEMM, ("Add", "h column"), OUT], {"shape": (3, 4)}, "inputs of a batch differently"),
        ([SQUARE, ("Transpose", "h", {"perm": [0, 2, 1]}), FLAT, GEMM], {}, "reordering"),
        ([("MatMul", "h whole")], {"kind": onnx.TensorProto.INT64}, "integers"),
        ([("Gemm", "h WT", {"broadcast": 1})], {}, "invalid model"),
        ([GEMM], {"opset": 30}, "up to opset 29"),
    ],
)
def test_what_could_be_misread_is_refused(steps, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_network(write(tmp_path / "m.onnx", steps, **options))


@pytest.mark.parametrize("opset", range(7, 22))
def test_each_opset_gives_the_classes_that_onnxruntime_does(opset, tmp_path):
    clip = ("Clip", "h", {"min": 0.0}) if opset < 11 else ("Clip", "h zero")
    norm = ("BatchNormalization", "h pair pair pair two2")
    if opset < 9:
        norm = ("BatchNormalization", "h grid grid grid grid", {"spatial": 0})
    softmax = ("Softmax", "h", {} if opset < 13 else {"axis": 1})
    steps = [SQUARE, norm, ("LeakyRelu", "h"), FLAT, GEMM, ("Neg", "h"), clip]
    path = write(tmp_path / "m.onnx", [*steps, ("Reshape", "h tall"), softmax], opset=opset)
    (model := onnx.load(path)).ir_version = 10
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (expected,) = session.run(None, {"x": X.astype(np.float32)})
    network = load_network(path)
    assert [activation.name for activation in network.activations] == ["leaky_relu", "relu"]
    found = torch.tensor(network(X)).softmax(1)
    np.testing.assert_allclose(found, expected.reshape(-1, 3), atol=1e-5)


def test_four_inputs_of_one_feature(tmp_path):
    path = write(tmp_path / "m.onnx", [("Gemm", "h unit B"), RELU, OUT], shape=(4, 1))
    assert np.array_equal(load_network(path)(X[:, :1]), (X[:, :1] * W[0, :3] + B).clip(0) @ V.T)


def test_data_must_have_the_declared_axes(tmp_path):
    graph = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17]> g (float[N, 3, 4, 4] x) => (float[N, 48] y)
        { f = Flatten(x) r = Relu(f) y = Neg(r) }"""
    )
    onnx.save(graph, tmp_path / "m.onnx")
    save_network(load_network(tmp_path / "m.onnx"), tmp_path / "m.json")
    images = np.random.default_rng(0).normal(size=(5, 3, 4, 4))
    for name in "m.onnx", "m.json":
        network = load_network(tmp_path / name)
        for data in images, images.reshape(5, 48):
            assert np.array_equal(capture(network, data).words, images.reshape(5, 48) >= 0)
        with pytest.raises(InputError, match=r"\(3, 4, 4\).*\(4, 4, 3\)"):
            capture(network, images.transpose(0, 2, 3, 1))


def test_a_small_graph_cannot_claim_a_huge_tensor(tmp_path):
    with pytest.raises(LimitError, match="MAX_MEMORY_BYTES"):
        load_network(write(tmp_path / "m.onnx", [RELU], shape=(1, 10**6, 10**6)))


def test_external_data_is_protected(tmp_path):
    options = {"save_as_external_data": True, "size_threshold": 0, "location": "w.bin"}
    path = write(tmp_path / "m.onnx", [GEMM], **options)
    with protecting_inputs():
        load_network(path)
        with pytest.raises(InputError, match="one of the inputs"):
            write_atomically(tmp_path / "w.bin", b"")


def test_a_faulty_import_is_caught(tmp_path, monkeypatch):
    path = write(tmp_path / "m.onnx", [GEMM, RELU, OUT])
    shift = Chain.shift
    monkeypatch.setattr(Chain, "shift", lambda chain, offsets: shift(chain, offsets + 1e-5))
    with pytest.raises(InputError, match="differs from onnxruntime at 't0'"):
        load_network(path)


def test_missing_external_data_is_named(tmp_path):
    options = {"save_as_external_data": True, "size_threshold": 0, "location": "w.bin"}
    path = write(tmp_path / "m.onnx", [GEMM], **options)
    (tmp_path / "w.bin").unlink()
    with pytest.raises(InputError, match=r"w\.bin"):
        load_network(path)


class Typical(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Linear(4, 5), nn.BatchNorm1d(5), nn.LeakyReLU(0.25), nn.Dropout()),
            *(nn.Linear(5, 5, bias=False), nn.Sigmoid(), nn.Linear(5, 3)),
        )

    def forward(self, x):
        return self.body(((x - 0.5) / 4).view(x.size(0), -1)).log_softmax(1)


@pytest.mark.parametrize(
    "options",
    [
        {"dynamo": False, "opset_version": 11, "dynamic_axes": {"x": {0: "batch"}}},
        {"dynamo": False, "do_constant_folding": False},
        {"dynamo": True, "verbose": False, "dynamic_shapes": [{0: "batch"}]},
    ],
)
def test_torchs_exporters(options, tmp_path):
    torch.manual_seed(0)
    model, images = Typical(), torch.tensor(X).float().reshape(-1, 1, 2, 2)
    model(images)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(), (images,), tmp_path / "m.onnx", input_names=["x"], **options
        )
    logits = torch.tensor(load_network(tmp_path / "m.onnx")(images))
    np.testing.assert_allclose(logits.log_softmax(1), model(images).detach(), atol=1e-5)


@pytest.mark.parametrize("kind", ["FLOAT16", "BFLOAT16", "DOUBLE"])
def test_other_precisions(kind, tmp_path):
    kind = onnx.TensorProto.DataType.Value(kind)
    steps = [("Transpose", "W"), ("MatMul", "x h"), ("LeakyRelu", "h", {"alpha": 0.25}), OUT]
    model = onnx.load(path := write(tmp_path / "m.onnx", steps, kind=kind))
    for tensor in model.graph.initializer:
        if tensor.name in ("W", "VT"):
            values = CONSTANTS[tensor.name].ravel().tolist()
            tensor.CopyFrom(helper.make_tensor(tensor.name, kind, tensor.dims, values))
    onnx.save(model, path)
    if kind == onnx.TensorProto.DOUBLE:
        assert np.array_equal(load_network(path)(X), np.maximum(X @ W.T, X @ W.T / 4) @ V.T)
    else:
        with pytest.raises(InputError, match=r"half precision.*float32"):
            load_network(path)


def test_a_final_step_is_the_class(tmp_path):
    steps = [GEMM, RELU, ("MatMul", "h column"), ("Sub", "h two"), ("GreaterOrEqual", "h zero")]
    expected = Z.clip(0) @ B >= 2
    assert 0 < expected.mean() < 1
    assert np.array_equal(load_network(write(tmp_path / "m.onnx", steps)).predict(X), expected)
