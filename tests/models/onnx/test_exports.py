"""Dense chains as scikit-learn and MATLAB export them, and .nnet files without a header's lines."""

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    RobustScaler,
    StandardScaler,
)

from nialg import Box, InputError, Network, capture, load_network, verify

pytestmark = pytest.mark.filterwarnings("ignore::nialg.AssumptionWarning")
X = np.random.default_rng(0).normal(size=(200, 2)).astype(np.float32)
X[0] = 1, -1  # the two-class graph has a logit of exactly 0 here
RAW = X * [10, 0.1] + [3, -1]


def write(path, text):
    imports = '<ir_version: 8, opset_import: ["" : 11, "ai.onnx.ml" : 1]>'
    onnx.save(onnx.parser.parse_model(imports + text), path)
    return path


def run(path, inputs):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {session.get_inputs()[0].name: inputs})


def scikit(weights, head, classes, zipped):
    return f"""g (float[N, 2] x) => ({zipped[0]}[N] label, seq(map({zipped[0]}, float)) p)
        <float[2, 2] w = {{1, 2, -3, 1}}, {weights}, {classes}, float one = {{1}},
         int64[1] flat = {{-1}}> {{
        s = ai.onnx.ml.Scaler <offset = [1.0, -1.0], scale = [2.0, 0.5]> (x)
        z = MatMul(s, w)  h = Relu(z)  y = MatMul(h, v)  {head}
        k = ArgMax <axis = 1> (q)
        p = ai.onnx.ml.ZipMap <{zipped[1]}> (q)
        c = ai.onnx.ml.ArrayFeatureExtractor(classes, k)  label = Reshape(c, flat) }}"""


THREE = scikit(
    "float[2, 3] v = {1, -1, 0.5, -1, 1, 0.5}",
    "q = Softmax(y)",
    "int64[3] classes = {7, 1, 4}",
    ("int64", "classlabels_int64s = [7, 1, 4]"),
)
TWO = scikit(
    "float[2, 1] v = {1, -2}",
    "yes = Sigmoid(y)  no = Sub(one, yes)  q = Concat <axis = 1> (no, yes)",
    'string[2] classes = {"no", "yes"}',
    ("string", 'classlabels_strings = ["no", "yes"]'),
)


@pytest.mark.parametrize("text", [THREE, TWO])
def test_scikit_learns_label_and_probabilities(text, tmp_path):
    network = load_network(path := write(tmp_path / "m.onnx", text))
    labels = run(path, X)[0].tolist()
    assert network.predict(X).tolist() == labels and set(labels) == set(network.classes)


def test_a_label_that_is_not_the_likelier_class_is_refused(tmp_path):
    with pytest.raises(InputError):
        load_network(write(tmp_path / "m.onnx", TWO.replace("one = {1}", "one = {1.5}")))


def test_a_real_scikit_learn_export(shared):
    path = shared / "data/onnx/skl2onnx_digits.onnx"
    digits = np.random.default_rng(0).uniform(0, 16, (300, 64)).astype(np.float32)
    assert np.array_equal(load_network(path).predict(digits), run(path, digits)[0])


MATLAB = """g (float[1, 1, 1, 2] x) => (float[1, N] y)
    <float[1, 1, 1, 2] mean = {0.5, -1}, float[3, 1, 1, 2] w = {1, 2, -3, 1, 0.5, -1},
     float[3] b = {0.1, -0.2, 0.3}, float[2, 3, 1, 1] v = {1, -1, 2, -2, 1, 0.5}> {
    s = Sub(x, mean)  z = Conv <pads = [0, 0, 0, 0]> (s, w, b)  h = Relu(z)
    o = Conv(h, v)  y = Flatten(o) }"""


def test_a_convolution_that_covers_its_input_is_a_dense_layer(tmp_path):
    network = load_network(path := write(tmp_path / "m.onnx", MATLAB))
    expected = [run(path, x.reshape(1, 1, 1, 2))[0][0] for x in X[:20]]
    assert network.sizes == (2, 3, 2)
    np.testing.assert_allclose(network(X[:20]), expected, atol=1e-5)


def test_an_old_gemm_flattens_its_image(tmp_path):
    text = """<ir_version: 4, opset_import: ["" : 6]> g (float[1, 1, 1, 2] x) => (float[1, 1] y)
        <float[1, 2] w = {2, -3}, float[1] b = {1}>
        { y = Gemm <transB = 1, broadcast = 1> (x, w, b) }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    assert load_network(tmp_path / "m.onnx") == Network([([[2, -3]], [1])])


@pytest.mark.parametrize(
    "options", ["pads = [0, 1, 0, 0], strides = [1, 2]", 'auto_pad = "SAME_UPPER"']
)
def test_a_convolution_that_slides_or_pads_is_not(options, tmp_path):
    path = write(tmp_path / "m.onnx", MATLAB.replace("pads = [0, 0, 0, 0]", options))
    with pytest.raises(InputError, match="covers its whole input"):
        load_network(path)


@pytest.mark.parametrize(
    ("header", "low", "high"),
    [
        ("0\n0\n0\n0\n", -np.inf, np.inf),
        ("0,\n0.0,\n0, \n0\n", -np.inf, np.inf),
        ("{low}\n{high}\n0\n0\n", -1, 2),
    ],
)
@pytest.mark.parametrize("inputs", [1, 2])
def test_a_lone_zero_in_an_nnet_header_means_none(header, low, high, inputs, tmp_path):
    header = header.format(low="-1," * inputs, high="2," * inputs)
    text = f"1,{inputs},1,2\n{inputs},1, 1 \n0\n{header}{'3,' * inputs}\n0\n"
    (path := tmp_path / "m.nnet").write_text(text)
    for normalised in False, True:
        network = load_network(path, normalised=normalised)
        assert network == Network([([[3] * inputs], [0])])
        assert np.array_equal(network.input_range, [[low] * inputs, [high] * inputs])


def test_a_single_input_may_be_bounded_by_zeros(tmp_path):
    (path := tmp_path / "m.nnet").write_text("1,1,1,1\n1,1\n0\n0\n0\n0,0\n1,1\n3\n0\n")
    assert np.array_equal(load_network(path).input_range, [[0], [0]])


def fitted(*scalers):
    classifier = MLPClassifier((4,), max_iter=20, learning_rate_init=0.1, random_state=0)
    return make_pipeline(*scalers, classifier).fit(RAW, np.where(X[:, 0] > X[:, 1], "a", "b"))


@pytest.mark.filterwarnings("ignore:Stochastic")
@pytest.mark.parametrize(
    "scalers",
    [
        [StandardScaler()],
        [StandardScaler(with_mean=False), "passthrough"],
        [make_pipeline(MinMaxScaler((-1, 2)), StandardScaler(with_std=False))],
        [RobustScaler(), MaxAbsScaler()],
    ],
)
def test_a_pipeline_with_scalers(scalers):
    pipeline = fitted(*scalers)
    hidden = pipeline[:-1].transform(RAW) @ pipeline[-1].coefs_[0] + pipeline[-1].intercepts_[0]
    np.testing.assert_allclose(load_network(pipeline).pre_activations(RAW)[0], hidden, atol=1e-10)
    assert np.array_equal(capture(pipeline, RAW).predicted, pipeline.predict(RAW))
    with pytest.raises(InputError, match="rounds its weights"):
        verify.relation(pipeline, Box([0, 0], [1, 1]), "x1")


@pytest.mark.filterwarnings("ignore:Stochastic")
@pytest.mark.parametrize("step", [MinMaxScaler(clip=True), Normalizer()])
def test_a_step_that_is_not_affine_is_refused(step):
    with pytest.raises(InputError, match=r"cannot be folded.*pipeline\[-1\]"):
        load_network(fitted(step))
