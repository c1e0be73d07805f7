"""Graphs whose words or classes are easily mistaken: onnxruntime's own answer, or a refusal."""

import warnings

import numpy as np
import onnx
import pytest
import torch
from onnxruntime import quantization
from torch import nn

import nialg
from nialg import InputError
from tests.models.onnx.test_model import CNN, IMAGES, cnn, graph, normal, plain

X = normal(300, 4)
WEIGHTS = {"W": normal(4, 6), "V": normal(6, 3), "U": normal(6, 1), "half": np.float32(0.5)}
MLP = "z = MatMul(x, W)  h = Relu(z)  y = MatMul(h, V)"


def dense(tmp_path, outputs, body, weights=WEIGHTS, batch="N"):
    return graph(tmp_path, f"(float[{batch}, 4] x) => ({outputs})", body, weights)


def own(path, inputs):
    """The first output of the untouched graph, for each input alone."""
    return plain(path, onnx.load(path).graph.output[0].name, inputs[:, None, None])[:, 0]


def test_features_beside_the_scores_are_not_the_class(tmp_path):
    path = dense(tmp_path, "float[N, 6] h, float[N, 3] y", MLP)
    expected = ((X @ WEIGHTS["W"]).clip(0) @ WEIGHTS["V"]).argmax(1)
    assert np.array_equal(nialg.capture(path, X).predicted, expected)
    assert np.array_equal(nialg.capture(f"{path}:y", X, at="z").predicted, expected)
    assert np.array_equal(nialg.load_network(f"{path}:y").predict(X), expected)
    with pytest.raises(InputError, match=r"'z' is not one of.*'h', 'y'"):
        nialg.capture(f"{path}:z", X)
    for outputs, more in [
        ("float[N, 6] h, float[N, 3] logits", "logits = Identity(y)"),
        ("float[N, 3] y, float[N, 3] p", "p = Softmax(y)"),
    ]:
        seen = nialg.capture(dense(tmp_path, outputs, f"{MLP} {more}"), X)
        assert np.array_equal(seen.predicted, expected)
    path = dense(
        tmp_path, "float[N, 1] odd_score, float[N, 3] y", f"{MLP} odd_score = MatMul(h, U)"
    )
    with pytest.raises(InputError, match=r"'odd_score', 'y' may each hold.*model\.onnx:NAME"):
        nialg.capture(path, X)


@pytest.mark.parametrize("decision", ["Greater(p, half)", "Round(p)", "ArgMin <axis = 1> (p)"])
def test_a_label_that_is_not_the_largest_score_is_refused(decision, tmp_path):
    body = f"{MLP} p = Sigmoid(y)  d = {decision}  label = Cast <to = 7> (d)"
    path = dense(tmp_path, "int64[N, K] label, float[N, 3] p", body)
    with pytest.raises(InputError, match=r"multi-label.*classes=\[\]"):
        nialg.capture(path, X)
    with pytest.raises(InputError):
        nialg.load_network(path)
    assert nialg.capture(f"{path}:p", X, at="z", classes=[]).predicted is None


def test_scikit_learns_multilabel_export_is_refused(tmp_path):
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17, "ai.onnx.ml" : 1]>
        g (float[N, 4] x) => (int64[N, 3] label, seq(map(int64, float)) probabilities) {{
        {MLP}  p = Sigmoid(y)  d = ai.onnx.ml.Binarizer <threshold = 0.5> (p)
        label = Cast <to = 7> (d)
        probabilities = ai.onnx.ml.ZipMap <classlabels_int64s = [0, 1, 2]> (p) }}"""
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(WEIGHTS[n], n) for n in "WV")
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.raises(InputError, match="multi-label"):
        nialg.capture(tmp_path / "m.onnx", X)


@pytest.mark.parametrize(
    "ending", ["q = QuantizeLinear(s, step)  p = DequantizeLinear(q, step)", "p = Clip(s, step)"]
)
def test_a_rounded_sigmoid_has_its_threshold_at_one_half(ending, tmp_path):
    body = f"z = MatMul(x, W)  h = Relu(z)  y = MatMul(h, U)  s = Sigmoid(y)  {ending}"
    path = dense(tmp_path, "float[N, 1] p", body, WEIGHTS | {"step": np.float32(1 / 255)})
    seen, expected = nialg.capture(path, X), own(path, X).ravel() >= 0.5
    assert 0.1 < expected.mean() < 0.9 and np.array_equal(seen.predicted, expected)
    assert seen.sites == ("z",)


def test_half_precision_gives_its_own_words_and_classes(tmp_path):
    """4096 + x rounds to 4096 in float16, so the second neuron sits at 0 whatever x is."""
    body = """a = Add(x, big)  c = Cast <to = 10> (a)  f = Cast <to = 1> (c)  z = Sub(f, big)
        h = Relu(z)  y = Neg(h)"""
    path = dense(tmp_path, "float[N, 4] y", body, {"big": np.float32([0, 4096, 0, 0])})
    inputs = X.clip(-0.9, 0.9)
    seen = nialg.capture(path, inputs)
    assert seen.words[:, 1].all() and np.array_equal(seen.words[:, 0], inputs[:, 0] >= 0)
    assert np.array_equal(seen.predicted, own(path, inputs).argmax(1))
    with pytest.raises(InputError, match="half precision"):
        nialg.load_network(path)


def test_a_graph_in_half_precision_has_its_own_classes_and_near_ties(tmp_path):
    weights = {"W": normal(4, 60), "V": normal(60, 1) + normal(60, 3) / 500}
    weights = {name: values.astype(np.float16) for name, values in weights.items()}
    path = graph(tmp_path, "(float16[N, 4] x) => (float16[N, 3] y)", MLP, weights)
    inputs = X.astype(np.float16)
    expected = own(path, inputs).argmax(1)
    exact = nialg.Network([(values.T, None) for values in weights.values()])
    assert (exact.predict(inputs) != expected).any()
    seen = nialg.capture(path, inputs)
    assert np.array_equal(seen.predicted, expected) and seen.near_ties


@pytest.mark.parametrize("size", [1, 7, None])
def test_a_dynamically_quantised_graph_gives_each_input_its_own_answer(size, tmp_path):
    quantization.quantize_dynamic(
        dense(tmp_path, "float[N, 3] y", MLP), path := tmp_path / "q.onnx"
    )
    inputs = X * np.float32([[1], [1000]] * 150)  # the large inputs would set the small ones' scale
    seen = nialg.capture(path, inputs, batch_size=size)
    assert np.array_equal(seen.predicted, own(path, inputs).argmax(1))
    assert np.array_equal(seen.words, plain(path, "z", inputs[:, None, None])[:, 0] >= 0)


@pytest.mark.parametrize("size", [1, None])
@pytest.mark.parametrize("batch", ["N", 4])
@pytest.mark.parametrize(
    "mixing",
    [
        "z, m, v = BatchNormalization <training_mode = 1> (a, gain, bias, mean, spread)",
        "m = ReduceMean <axes = [0]> (a)  z = Sub(a, m)",
    ],
)
def test_batch_statistics_are_refused(mixing, batch, size, tmp_path):
    body = f"a = MatMul(x, W)  {mixing}  h = Relu(z)  y = MatMul(h, V)"
    ones = dict.fromkeys(["gain", "bias", "mean", "spread"], np.ones(6, "f4"))
    path = dense(tmp_path, "float[M, 3] y", body, WEIGHTS | ones, batch)
    for at in None, "z":
        with pytest.raises(InputError, match="batch statistics"):
            nialg.capture(path, X, at=at, batch_size=size)


def test_torchs_export_of_batch_statistics_is_refused(tmp_path):
    norm = nn.BatchNorm2d(4, track_running_stats=False)
    model = nn.Sequential(nn.Conv2d(3, 4, 5), norm, nn.ReLU(), nn.Flatten(), nn.Linear(4, 2))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model.eval(), torch.tensor(IMAGES), tmp_path / "m.onnx", dynamo=False)
    with pytest.raises(InputError, match="batch statistics"):
        nialg.capture(tmp_path / "m.onnx", IMAGES)


@pytest.mark.parametrize("batch", ["N", 1])
def test_a_graph_that_draws_random_numbers_is_refused(batch, tmp_path):
    body = "a = MatMul(x, W)  z = Dropout(a, half, yes)  h = Relu(z)  y = MatMul(h, V)"
    weights = {"W": normal(4, 60), "V": normal(60, 3), "half": WEIGHTS["half"], "yes": True}
    with pytest.raises(InputError, match="eval mode"):
        nialg.capture(dense(tmp_path, "float[M, 3] y", body, weights, batch), X)


@pytest.mark.parametrize("activation", ["Relu", "Sigmoid", "Softplus"])
def test_an_activation_that_is_never_negative_gives_its_input(activation, tmp_path):
    path = cnn(tmp_path, body=CNN.replace("Relu", activation))
    expected = plain(path, "c", IMAGES[:, None, None]).reshape(len(IMAGES), -1) >= 0
    assert np.array_equal(nialg.capture(path, IMAGES, at="r", pool="none").words, expected)


@pytest.mark.parametrize("activation", ["ThresholdedRelu <alpha = 0.5> (z)", "Clip(z, half)"])
def test_an_activation_is_cut_at_its_own_threshold(activation, tmp_path):
    path = dense(tmp_path, "float[N, 3] y", MLP.replace("Relu(z)", activation))
    assert np.array_equal(nialg.capture(path, X).words, X @ WEIGHTS["W"] >= 0.5)


@pytest.mark.parametrize("body", [MLP, MLP.replace("Relu", "Elu")])
def test_a_fingerprint_changes_with_the_last_bit_of_any_weight(body, tmp_path):
    def fingerprint(weights):
        return nialg.capture(dense(tmp_path, "float[N, 3] y", body, weights), X[:9]).fingerprint

    found = [fingerprint(WEIGHTS)]
    for name in "WV":
        changed = WEIGHTS[name].copy()
        changed[-1, -1] = np.nextafter(changed[-1, -1], np.float32(9))
        found.append(fingerprint(WEIGHTS | {name: changed}))
    assert len(set(found)) == 3 and fingerprint(WEIGHTS) == found[0]
