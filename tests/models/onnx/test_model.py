"""Words from ONNX graphs, against plain onnxruntime run on one input at a time."""

import numpy as np
import onnx
import onnxruntime
import pytest

import nialg
from nialg import AssumptionWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::nialg.AssumptionWarning")
POOLS = {
    "max": lambda table: table.max(1),
    "mean": lambda table: table.mean(1, dtype=float),
    "first": lambda table: table[:, 0],
    "last": lambda table: table[:, -1],
    "each": lambda table: table.reshape(-1, table.shape[-1]),
}


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def plain(path, name, feeds):
    """A tensor's value in each run, stacked."""
    model = onnx.load(path)
    model.graph.output.append(onnx.ValueInfoProto(name=name))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    names = [each.name for each in session.get_inputs()]
    return np.stack([session.run([name], dict(zip(names, f, strict=True)))[0] for f in feeds])


def check_each_pool(path, inputs, name, values, axis):
    table = np.moveaxis(values, axis, -1).reshape(len(values), -1, values.shape[axis])
    assert 0 < (values >= 0).mean() < 1
    expected = {pool: reduce(table) for pool, reduce in POOLS.items()}
    for pool, rows in (expected | {"none": values.reshape(len(values), -1)}).items():
        seen = nialg.capture(path, inputs, at=name, pool=pool, batch_size=4)
        assert np.array_equal(seen.words, rows >= 0), pool


def graph(tmp_path, signature, body, weights=(), **options):
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> g {signature} {{ {body} }}'
    )
    for name, array in dict(weights).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(array), name))
    onnx.save(model, tmp_path / "m.onnx", **options)
    return tmp_path / "m.onnx"


@pytest.mark.parametrize(
    ("file", "shapes", "name", "axis"),
    [
        ("KJ_TinyTaxiNet", [(1, 8, 16, 1)], "conv2d/BiasAdd:0", -1),
        ("KJ_TinyTaxiNet", [(1, 8, 16, 1)], "conv2d/Conv2D:0", 2),
        ("cnn_max_mninst2", [(1, 28, 28, 1)], "convolution_output", 2),
        ("conv_mp1", [(1, 3, 8, 8)], "14", -1),
        ("multiInput_add", [(5, 1), (1, 5)], "gemm1", -1),
        ("oneInput_twoBranches", [(2, 6)], "matmul1", -1),
        ("self-attention-mnist-pgd-medium-sim", [(1, 28, 28, 1)], "Gemm__56:0", -1),
        ("skl2onnx_digits", [(1, 64)], "add_result", -1),
        (
            "traffic-classifier64",
            [(1, 32, 32, 3)],
            "StatefulPartitionedCall/sequential/conv2d_1/BiasAdd__12:0",
            -1,
        ),
    ],
)
def test_published_graphs(file, shapes, name, axis, shared):
    path, arrays = shared / f"data/onnx/{file}.onnx", [normal(7, *shape) for shape in shapes]
    values = plain(path, name, zip(*arrays, strict=True))
    inputs = tuple(array[:, 0] if array.shape[1] == 1 else array for array in arrays)
    check_each_pool(path, inputs if len(inputs) > 1 else inputs[0], name, values, axis)
    assert len(nialg.capture(path, inputs if len(inputs) > 1 else inputs[0])) == 7


CNN = """c = Conv(x, K)  r = Relu(c)  t = Transpose <perm = [0, 2, 3, 1]> (c)
    p = GlobalAveragePool(r)  f = Flatten(p)  z = MatMul(f, W)  h = Tanh(z)  y = MatMul(h, V)"""
WEIGHTS = {"K": normal(4, 3, 2, 2), "W": normal(4, 6), "V": normal(6, 3), "flat": [-1, 4]}
# Each image has a tint of its own, so that even a channel's largest value varies in sign.
IMAGES = normal(11, 3, 5, 5) / 4 + normal(11, 3, 1, 1)


def cnn(tmp_path, batch="N", body=CNN, **options):
    signature = f"(float[{batch}, 3, 5, 5] x) => (float[{batch}, K] y)"
    return graph(tmp_path, signature, body, WEIGHTS, **options)


@pytest.mark.parametrize("batch", ["N", 1, 4])
def test_the_batch_is_found_wherever_it_goes(batch, tmp_path):
    values = plain(cnn(tmp_path), "t", IMAGES[:, None, None])[:, 0]
    body = f"{CNN} moved = Transpose <perm = [1, 2, 0, 3]> (t)  merged = Reshape(t, flat)"
    path = cnn(tmp_path, batch, body)
    for name in "moved", "merged":  # with a batch of 4, every axis of `moved` has that length
        check_each_pool(path, IMAGES, name, values, -1)
    check_each_pool(path, IMAGES, "c", values.transpose(0, 3, 1, 2), 1)


def test_interleaved_inputs_run_one_by_one_or_are_refused(tmp_path):
    values = plain(cnn(tmp_path), "t", IMAGES[:, None, None])
    body = f"{CNN} moved = Transpose <perm = [1, 2, 0, 3]> (t)  mixed = Reshape(moved, flat)"
    seen = nialg.capture(cnn(tmp_path, "N", body), IMAGES, at="mixed", pool="none")
    assert np.array_equal(seen.words, values.reshape(11, -1) >= 0)
    with pytest.raises(InputError, match="'mixed' cannot be read"):
        nialg.capture(cnn(tmp_path, 4, body), IMAGES, at="mixed")


def test_a_free_batch_size_may_be_false(tmp_path):
    body = "row = Reshape(x, shape)  z = MatMul(row, W)  y = Elu(z)"
    path = graph(
        tmp_path,
        "(float[N, 4] x) => (float[N, 6] y) <float[N, 6] z>",
        body,
        {"shape": [1, -1], "W": normal(4, 6)},
    )
    assert np.array_equal(nialg.capture(path, normal(9, 4)).words, normal(9, 4) @ normal(4, 6) >= 0)


def test_default_sites_and_classes(tmp_path):
    path, runs = cnn(tmp_path), IMAGES[:, None, None]
    with pytest.warns(AssumptionWarning, match="convolutions 'c' give no bits"):
        seen = nialg.capture(str(path), IMAGES)
    assert seen.sites == ("z",) and np.array_equal(seen.words, plain(path, "z", runs)[:, 0] >= 0)
    assert np.array_equal(seen.predicted, plain(path, "y", runs)[:, 0].argmax(1))
    assert nialg.sites(path, IMAGES)[0] == ("c", (4, 4, 4), "Conv, into Relu")
    with pytest.warns(AssumptionWarning, match="last activation, at 'c'"):
        nialg.capture(cnn(tmp_path, body=CNN.replace("Tanh", "Identity")), IMAGES)


def test_a_single_probability_has_its_threshold_at_one_half(tmp_path):
    signature, x = "(float[N, 4] x) => (float[N, 1] y)", normal(20, 4)
    body = "z = Neg(x)  h = Elu(z)  s = MatMul(h, W)  y = Sigmoid(s)"
    path = graph(tmp_path, signature, body, {"W": normal(4, 1)})
    seen, expected = nialg.capture(path, x), plain(path, "y", [[x]]).ravel() >= 0.5
    assert seen.sites == ("z",) and np.array_equal(seen.predicted, expected)
    assert 0 < expected.mean() < 1


def test_a_dense_chain_gives_the_words_of_its_network(shared):
    path, x = shared / "data/onnx/skl2onnx_digits.onnx", normal(30, 64)
    seen, expected = nialg.capture(path, x), nialg.capture(nialg.load_network(path), x)
    assert seen == expected and seen.fingerprint == expected.fingerprint
    assert np.array_equal(nialg.capture(path, x, at="add_result").predicted, seen.predicted)


@pytest.mark.filterwarnings("error")
def test_a_dense_chain_settles_its_near_ties_and_so_does_not_warn(tmp_path):
    weights = {"W": np.float32([[1, 1e-9]]), "V": np.float32([[1, 0], [0, 1]])}
    body = "z = MatMul(x, W) h = Relu(z) y = MatMul(h, V)"
    path = graph(tmp_path, "(float[N, 1] x) => (float[N, 2] y)", body, weights)
    seen = nialg.capture(path, [[1.0], [-1.0]])
    assert (seen.words.tolist(), seen.near_ties) == ([[True, True], [False, False]], 0)


def test_external_data(tmp_path):
    weights = WEIGHTS | {"W": normal(4, 60), "V": normal(60, 3)}
    parts = tmp_path, "(float[N, 3, 5, 5] x) => (float[N, 3] y)", f"{CNN} m = Reshape(t, flat)"
    expected = nialg.capture(graph(*parts, weights), IMAGES, at=["m", "z"])
    path = graph(*parts, weights, save_as_external_data=True, size_threshold=0, location="w.bin")
    seen = nialg.capture(path, IMAGES, at=["m", "z"])
    assert seen == expected
    (tmp_path / "w.bin").write_bytes((tmp_path / "w.bin").read_bytes() + b"\0")
    assert nialg.capture(path, IMAGES).fingerprint != seen.fingerprint
    (tmp_path / "w.bin").unlink()
    with pytest.raises(InputError, match=r"w\.bin"):
        nialg.capture(path, IMAGES)


def test_token_ids_with_padding(tmp_path):
    signature = "(int64[N, T] ids, int64[N, T] attention_mask) => (float[N, T, 4] y)"
    path = graph(tmp_path, signature, "e = Gather(E, ids)  y = Relu(e)", {"E": normal(9, 4)})
    ids, mask = np.array([[1, 2, 0], [3, 0, 0]]), np.array([[1, 1, 0], [1, 0, 0]])
    seen = nialg.capture(path, {"attention_mask": mask, "ids": ids}, pool="each")
    assert seen.predicted is None and np.array_equal(seen.words, normal(9, 4)[1:4] >= 0)
    assert nialg.capture(path, (ids, mask), pool="each") == seen
    for inputs, message in [
        (ids, "takes 'ids', 'attention_mask', but was given 1 array"),
        ((ids / 2, mask), "int64, which cannot hold"),
        ((ids + 9, mask), "onnxruntime cannot run"),
    ]:
        with pytest.raises(InputError, match=message):
            nialg.capture(path, inputs)


def test_data_is_fitted_to_the_declared_shape(tmp_path):
    path = cnn(tmp_path)
    expected = nialg.capture(path, IMAGES, at="c", pool="none")
    assert nialg.capture(path, IMAGES.reshape(11, -1), at="c", pool="none") == expected
    with pytest.warns(AssumptionWarning, match="channels first"):
        assert nialg.capture(path, IMAGES.transpose(0, 2, 3, 1), at="c", pool="none") == expected
    with pytest.raises(InputError, match=r"\(any, 3, 5, 5\).*\(5, 3, 5\)"):
        nialg.capture(path, IMAGES.transpose(0, 2, 1, 3))


def test_the_answer_of_a_final_step_is_no_near_tie(tmp_path):
    body = """z = MatMul(x, W)  h = Relu(z)  s = MatMul(h, V)
        b = GreaterOrEqual(s, zero)  y = Cast <to = 1> (b)"""
    weights = {"W": np.eye(2, dtype="f4"), "V": np.float32([[1], [-1]]), "zero": np.float32(0)}
    path = graph(tmp_path, "(float[N, 2] x) => (float[N, 1] y)", body, weights)
    seen = nialg.capture(path, [[2.0, -1.0], [-1.0, 2.0]], at="z")
    assert seen.predicted.tolist() == [1, 0] and seen.near_ties == 0
