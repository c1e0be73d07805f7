"""Networks that other projects published, against the figures listed with them."""

import numpy as np
import pytest

import nialg
from nialg.errors import InputError
from nialg.files.boxes import read_box
from nialg.files.codes import read_code
from nialg.files.data.reading import read_data
from nialg.models.capture import capture
from nialg.models.loading import load_network, save_network


def mnist(shared, part):
    images, labels = (
        shared / f"data/mnist/{part}-{kind}-ubyte.gz" for kind in ("images-idx3", "labels-idx1")
    )
    return read_data(images, labels=labels, scale=255)


@pytest.fixture(scope="module")
def digits(shared):
    return mnist(shared, "t10k")


@pytest.mark.parametrize(
    ("name", "correct"),
    [
        ("mnist_64_16.pt", 9716),
        ("mnist2x10.onnx", 9226),
        ("mnist5x20_leaky_relu.onnx", 9451),
        ("mnist10x20.nnet", 9574),
        ("mnist_2_20.pth", 8839),
        ("mnist_fc_3layer.pth", 9752),
    ],
)
def test_accuracy(name, correct, shared, digits):
    network = load_network(
        shared / "data/networks" / name, activation="relu" if ".pt" in name else None
    )
    assert capture(network, digits.inputs, digits.labels).accuracy == correct / 10_000


def test_the_papers_network_gives_the_reference_codes(shared):
    network = load_network(shared / "data/networks/mnist_64_16.pt", activation="relu")
    seen = capture(network, mnist(shared, "train").inputs)
    assert seen.code(3) == read_code(shared / "data/codes/mnist_digit3.txt")
    last = seen.select_layers([2])
    assert [len(last.code(y)) for y in range(10)] == [59, 41, 116, 88, 166, 105, 163, 110, 40, 52]


def test_the_two_acas_xu_files_agree(shared):
    path = shared / "data/networks/ACASXU_experimental_v2a_1_1.nnet"
    low, high, means, ranges = (
        np.array(line.split(",")[:-1], float) for line in path.read_text().splitlines()[6:10]
    )
    raw = np.random.default_rng(0).uniform(low, high, (5000, 5))
    nnet, onnx = (load_network(p, lowest_wins=True) for p in (path, path.with_suffix(".onnx")))
    outputs = onnx((raw - means[:5]) / ranges[:5])
    assert np.abs((nnet(raw) - means[5]) / ranges[5] - outputs).max() < 1e-5
    assert np.array_equal(nnet.predict(raw), outputs.argmin(axis=1))
    assert np.array_equal(nnet.input_range, [low, high])
    bare = load_network(path, lowest_wins=True, normalised=True)
    assert np.abs(bare((raw - means[:5]) / ranges[:5]) - outputs).max() < 1e-5


@pytest.mark.parametrize("normalised", [False, True])
def test_a_box_in_the_wrong_units_is_refused_even_after_saving(normalised, shared, tmp_path):
    path = shared / "data/networks/ACASXU_experimental_v2a_1_1.nnet"
    save_network(load_network(path, normalised=normalised), tmp_path / "acas.json")
    network = load_network(tmp_path / "acas.json")
    corner = read_box(shared / "data/acasxu/prop_1.vnnlib").upper  # 3e-10 outside the range
    right, wrong = ([60760, 0, 0, 1200, 60], corner)[:: -1 if normalised else 1]
    assert nialg.verify.relation(network, nialg.Box(right, right), "0").holds
    with pytest.raises(InputError, match="--normalised"):
        nialg.verify.relation(network, nialg.Box(wrong, wrong), "0")
