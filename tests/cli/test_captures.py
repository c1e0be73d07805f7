"""`nialg sites` and `nialg capture`, and saved captures in place of MODEL DATA."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from nialg import Capture, InputError, Network, capture, read_capture, save_network

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(30, 1, 4, 4))
WEIGHTS = {"K": RANDOM.normal(size=(3, 1, 2, 2)), "W": RANDOM.normal(size=(27, 2))}
SITE = "--at", "conv", "--pool", "mean"


def write(path, signature, body):
    text = f'<ir_version: 8, opset_import: ["" : 17]> g {signature} {{ {body} }}'
    model = onnx.parser.parse_model(text)
    for name, array in WEIGHTS.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(array), name))
    onnx.save(model, path)


@pytest.fixture(autouse=True)
def files(nialg):
    body = "conv = Conv(x, K)  r = Relu(conv)  f = Flatten(r)  y = MatMul(f, W)"
    for name, text in ("cnn", body), ("other", body.replace("Relu", "Elu")):
        write(f"{name}.onnx", "(float[N, 1, 4, 4] x) => (float[N, 2] y)", text)
    np.savez("train.npz", x=X[:20, 0], y=np.arange(20) % 2)
    np.save("test.npy", X[20:])
    assert nialg("capture", "cnn.onnx", "train.npz", *SITE, "-o", "a.npz")[0] == 0


def test_sites(nialg):
    status, out, _ = nialg("sites", "cnn.onnx", "train.npz")
    assert status == 0 and out.splitlines()[1] == "conv  3 x 3 x 3  Conv, into Relu"
    listed = json.loads(nialg("sites", "a.npz", "--json")[1])["sites"]
    assert listed == [{"name": "conv", "shape": [3], "kind": "layer 1"}]


def test_the_file_is_the_librarys_capture(nialg):
    expected = capture("cnn.onnx", X[:20], np.arange(20) % 2, at="conv", pool="mean")
    assert read_capture("a.npz") == expected
    arguments = "--at", "[c,d]onv,y", "--at", "f", "--axis", 2, "--strict", "--scale", 2, "--json"
    status, out, _ = nialg("capture", "cnn.onnx", "train.npz", *arguments, "-o", "b.npz")
    seen = read_capture("b.npz")
    assert status == 0 and json.loads(out)["sites"] == ["conv", "f", "y"]
    assert seen.preprocessing == "scale 2"
    assert np.array_equal(
        seen.words, capture("cnn.onnx", X[:20] / 2, at=seen.sites, axis=2, strict=True).words
    )
    assert nialg("capture", "b.npz", "--layers", 3, "-o", "c.npz")[0] == 0
    assert read_capture("c.npz") == seen.select_layers(3)


def test_a_capture_stands_for_model_and_data(nialg):
    nialg("capture", "cnn.onnx", "test.npy", *SITE, "-o", "b.npz")
    direct = nialg("verify", "cnn.onnx", "train.npz", *SITE, "--test", "test.npy", "--json")
    assert direct[0] == 0 and json.loads(direct[1])["names"] == ["conv[0]", "conv[1]", "conv[2]"]
    assert nialg("verify", "a.npz", "--test", "b.npz", "--json") == direct
    assert nialg("verify", "cnn.onnx", "train.npz", *SITE, "--test", "b.npz", "--json") == direct
    assert "x1..x3 = conv[0] .. conv[2] (pool: mean)" in nialg("verify", "a.npz")[1]


@pytest.mark.parametrize("command", ["rules", "relations"])
def test_the_other_commands_take_a_capture(nialg, command):
    direct = nialg(command, "cnn.onnx", "train.npz", *SITE, "--batch-size", 7, "--json")
    assert direct[0] == 0 and "conv[2]" in direct[1] and nialg(command, "a.npz", "--json") == direct


def test_a_page_of_chosen_sites(nialg):
    arguments = "explore", "cnn.onnx", "train.npz", "--at", "y", "-o", "page.html"
    status, _, error = nialg(*arguments)
    assert (status, error) == (0, "") and Path("page.html").exists()
    assert nialg(*arguments, "--pool", "each", "--show-inputs")[0] == 0


def test_a_cnn_needs_no_site(nialg):
    status, out, error = nialg("verify", "cnn.onnx", "train.npz", "--pool", "mean")
    assert status == 0 and "conv[2]" in out and error.count("last activation") == 1
    status, _, error = nialg("verify", "cnn.onnx", "train.npz")  # each channel fires somewhere
    assert status == 2 and "no bit varies" in error


@pytest.mark.parametrize(
    ("origin", "message"),
    [(["other.onnx"], "different models"), (["cnn.onnx", "--mean", 1], "'none' and 'mean 1'")],
)
def test_captures_of_different_origins_are_refused(nialg, origin, message):
    nialg("capture", *origin, "test.npy", *SITE, "-o", "b.npz")
    status, _, error = nialg("verify", "a.npz", "--test", "b.npz")
    assert status == 2 and message in error and "--assume-same-model" in error
    assert nialg("verify", "a.npz", "--test", "b.npz", "--assume-same-model")[::2] == (0, "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("verify a.npz --at conv", "--at does not apply to a.npz, a saved capture"),
        ("verify a.npz --axis 0", "--axis does not apply"),
        ("rules a.npz --batch-size 2", "--batch-size does not apply"),
        ("verify a.npz --scale 255", "--scale does not apply"),
        ("verify a.npz --model m.py:f", "--model does not apply"),
        ("verify a.npz --labels y.npy", "--labels does not apply"),
        ("verify a.npz --test a.npz --test-labels y.npy", "--test-labels does not apply"),
        ("verify a.npz --strict", "captured without --strict"),
        ("verify a.npz --layers 2", "layer 2 was not captured"),
        ("verify a.npz test.npy", "stands for both MODEL and DATA"),
        ("verify cnn.onnx a.npz", "stands for both MODEL and DATA"),
        ("verify a.npz --test test.npy", "no model to run on test.npy"),
        ("verify cnn.onnx train.npz --pool first --test a.npz", "differ in pool"),
        ("verify cnn.onnx", "Missing argument 'DATA'"),
        ("verify cut.npz", "cut short"),
        ("verify cnn.onnx train.npz --at conf", "nearest names are 'conv'"),
        ("verify cnn.onnx train.npz --activation tanh", "names its own activations"),
        ("explore a.npz -o page.html --at y", "--at does not apply"),
        ("explore cnn.onnx train.npz --test a.npz -o page.html", "needs the inputs themselves"),
        ("capture cnn.onnx train.npz -o train.npz", "one of the inputs"),
    ],
)
def test_refusals(nialg, line, message):
    Path("cut.npz").write_bytes(Path("a.npz").read_bytes()[:-100])
    status, out, error = nialg(*line.split())
    assert (status, out) == (2, "") and message in error


def test_several_inputs_come_by_name(nialg):
    write("two.onnx", "(float[N, 2] a, float[N, 2] b) => (float[N, 2] y)", "y = Sub(a, b)")
    a, b = X[:, 0, 0, :2], X[:, 0, 1, :2]
    np.savez("two.npz", b=b, a=a, labels=(a - b).argmax(1))
    assert nialg("capture", "two.onnx", "two.npz", "--at", "y", "-o", "b.npz")[0] == 0
    seen = read_capture("b.npz")
    assert np.array_equal(seen.words, a >= b) and seen.accuracy == 1
    assert "takes 'a', 'b'" in nialg("sites", "two.onnx", "test.npy")[2]


def test_words_with_no_classes(nialg):
    Capture.from_words(["10", "11"], labels=["a", "b"], names=["ear", "fur"]).save("own.npz")
    status, out, _ = nialg("verify", "own.npz")
    assert status == 0 and "x1..x2 = ear .. fur" in out and "grouped by label" in out
    assert nialg("verify", "own.npz", "--by", "label", "--require", "coverage")[0] == 2


def test_a_dense_networks_capture_gives_its_report(nialg):
    save_network(Network([(WEIGHTS["W"][:16].T, None), (np.eye(2), None)]), "net.json")
    nialg("capture", "net.json", "train.npz", "-o", "b.npz")
    assert nialg("verify", "b.npz") == nialg("verify", "net.json", "train.npz")


def test_explore_passes_the_batch_size_on(nialg, monkeypatch):
    def explore(*, batch_size=None, **_):
        raise InputError(f"batches of {batch_size}")

    save_network(Network([(np.eye(2), None), (np.eye(2), None)]), "net.json")
    np.save("inputs.npy", [[0.5, 1.5]])
    monkeypatch.setattr("nialg.cli.explore.explore", explore)
    _, _, error = nialg("explore", "net.json", "inputs.npy", "-o", "page.html", "--batch-size", 7)
    assert "batches of 7" in error


def test_test_inputs_are_graded_like_the_training_inputs(nialg):
    graded = "--at", "@head", "--levels", "3"
    assert nialg("capture", "cnn.onnx", "train.npz", *graded, "-o", "g.npz")[0] == 0
    assert nialg("capture", "cnn.onnx", "test.npy", "--like", "g.npz", "-o", "t.npz")[0] == 0
    train = capture("cnn.onnx", X[:20], at="@head", levels=3)
    assert read_capture("t.npz") == capture("cnn.onnx", X[20:], like=train)
    live = nialg("verify", "cnn.onnx", "train.npz", "--test", "test.npy", *graded, "--json")
    saved = nialg("verify", "g.npz", "--test", "t.npz", "--json")
    assert live[0] == saved[0] == 0
    assert json.loads(live[1])["thresholds"] == [[*own] for own in train.thresholds]
    assert json.loads(live[1])["test"] == json.loads(saved[1])["test"]
    assert "other --levels" in nialg("verify", "a.npz", "--levels", "3")[2]
    both = nialg("capture", "cnn.onnx", "test.npy", "--like", "g.npz", *graded, "-o", "t.npz")
    assert "--levels does not apply" in both[2]


def test_a_graded_table_keeps_the_names_of_its_columns(nialg):
    save_network(Network([(np.eye(2), None)] * 2), "net.json")
    Path("rows.csv").write_text("worst area,age\n900,30\n950,40\n")
    assert (
        nialg("capture", "net.json", "rows.csv", "--layers=0", "--levels=1", "-o", "r.npz")[0] == 0
    )
    assert read_capture("r.npz").neuron_names == ("worst area", "age")
