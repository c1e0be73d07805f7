import gzip
import pickle
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from nialg import limits
from nialg.errors import InputError, LimitError
from nialg.models.capture import capture
from nialg.models.loading import load_model, load_network, save_network
from nialg.networks.network import Network
from nialg.storage.writing import protecting_inputs

SIZES = (6, 5, 5, 5, 5, 5, 5, 3)  # enough layers for "10" to sort before "2"
GENERATOR = np.random.default_rng(0)
# Quarters are exact in float16 and bfloat16, and so are all the sums in float64: ties included.
LAYERS = [
    (GENERATOR.integers(-4, 7, shape) / 4, GENERATOR.integers(-4, 5, shape[0]) / 4)
    for shape in zip(SIZES[1:], SIZES, strict=False)
]
INPUTS = GENERATOR.integers(-3, 4, (200, 6))


def module():
    return Network(LAYERS).to_torch().float()


def state(rename=lambda key: key, dtype=torch.float32):
    return {rename(key): value.to(dtype) for key, value in module().state_dict().items()}


def nnet_text(means="0,0,0,0,0,0,0", ranges="1,1,1,1,1,1,1"):
    lines = ["7,6,3,6", ",".join(map(str, SIZES)), "0", "-9," * 5 + "-9", "9," * 5 + "9"]
    lines += [means, ranges]
    for weights, bias in LAYERS:
        lines += [",".join(map(str, row)) for row in [*weights, *bias[:, None]]]
    return "// a comment\n" + "".join(f"{line},\n" for line in lines)


def saving(make, **options):
    return lambda path: torch.save(make(), path, **options)


def exporting(**options):
    return lambda path: torch.onnx.export(module(), (torch.zeros(1, 6),), path, **options)


FORMS = {
    "plain.pt": saving(state),
    "legacy.pth": saving(state, _use_new_zipfile_serialization=False),
    "half.pt": saving(lambda: state(dtype=torch.float16)),
    "brain.pt": saving(lambda: state(dtype=torch.bfloat16)),
    "listed.pth": saving(lambda: [state()]),
    "nested.pth": saving(lambda: {"state_dict": [state()], "epoch": 3, "loss": torch.ones(1)}),
    "optimiser.ckpt": saving(
        lambda: {"model": state(), "opt": torch.optim.Adam(module().parameters()).state_dict()}
    ),
    "wrapped.pt": saving(lambda: state(lambda key: f"module._orig_mod.{key}")),
    "named.pt": saving(lambda: state(lambda key: f"fc{key}")),
    "sorted.safetensors": lambda path: safetensors.torch.save_file(state(), path),
    "named.safetensors": lambda path: safetensors.torch.save_file(state(lambda k: f"fc{k}"), path),
    "old.onnx": exporting(dynamo=False, opset_version=9),
    "current.onnx": exporting(dynamo=True, verbose=False),
    "text.nnet": lambda path: path.write_text(nnet_text()),
    "text.nnet.gz": lambda path: path.write_bytes(gzip.compress(nnet_text().encode())),
    "own.json": lambda path: save_network(Network(LAYERS), path),
}


@pytest.fixture(scope="module")
def expected():
    signal, layers = INPUTS, []
    for weights, bias in LAYERS:
        layers.append(signal @ weights.T + bias)
        signal = layers[-1].clip(0)
    words = np.hstack(layers[:-1]) >= 0
    assert len(np.unique(words, axis=0)) > 30
    assert (layers[0] == 0).any()
    return words, layers[-1].argmax(axis=1)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_identical_words(name, tmp_path, expected):
    with warnings.catch_warnings(action="ignore"):
        FORMS[name](tmp_path / name)
    network = load_network(tmp_path / name, activation="relu")
    assert network == Network(LAYERS)
    seen = capture(network, INPUTS)
    assert np.array_equal(seen.words, expected[0])
    assert np.array_equal(seen.predicted, expected[1])


def test_live_models_give_those_words_too(expected):
    from sklearn.neural_network import MLPClassifier

    classifier = MLPClassifier(SIZES[1:-1]).partial_fit(INPUTS[:3], [0, 1, 2], classes=[0, 1, 2])
    classifier.coefs_, classifier.intercepts_ = [w.T for w, _ in LAYERS], [b for _, b in LAYERS]
    for model in module(), module().half(), classifier:
        assert np.array_equal(capture(model, INPUTS).words, expected[0])
        assert load_network(model) == Network(LAYERS)
    with pytest.raises(InputError, match="no Network"):
        load_network(nn.Sequential(nn.Linear(2, 2), nn.GELU(), nn.Linear(2, 2)))


def test_a_state_dict_needs_its_activation(tmp_path):
    model = nn.Sequential(nn.Linear(1, 1), nn.Tanh(), nn.Linear(1, 1)).double()
    torch.save(model.state_dict(), path := tmp_path / "m.pt")
    with pytest.raises(InputError, match=r"0 -> 2.*--activation.*--model"):
        load_network(path)
    points = torch.tensor([[-9.0], [9.0]]).double()
    np.testing.assert_allclose(
        load_network(path, activation="tanh")(points), model(points).detach()
    )
    torch.save(model[0].state_dict(), path)
    assert load_network(path).sizes == (1, 1)  # one layer has no activation to name


def provable(network):
    """The subjects that may be proved, which neither a pickle nor a copy may add to."""
    found = []
    for about in "words", "classes", "values":
        with suppress(InputError):
            pickle.loads(pickle.dumps(network.replace(classes=None))).check_provable(about)
            found.append(about)
    return " ".join(found)


def test_the_values_of_a_state_dict_need_its_class(tmp_path):
    model = nn.Sequential(nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 1), nn.Sigmoid())
    torch.save(model.state_dict(), path := tmp_path / "m.pt")
    save_network(load_network(path, activation="relu"), tmp_path / "m.json")
    assert provable(load_network(tmp_path / "m.json")) == "words classes"
    with pytest.raises(InputError, match=r"Sigmoid.*--model"):
        load_network(path, activation="relu").check_provable("values")
    source = (
        "from torch.nn import *\nnet = Sequential(Linear(1, 1), ReLU(), Linear(1, 1), Sigmoid())"
    )
    (tmp_path / "own.py").write_text(source)
    own = load_network(path, model=f"{tmp_path / 'own.py'}:net")
    assert provable(own) == "words classes values" and own.logits


def test_a_class_in_half_precision_stays_in_it(tmp_path):
    torch.save(nn.Linear(1, 2).half().state_dict(), path := tmp_path / "m.pt")
    source = "from torch.nn import *\nnet = Sequential(Linear(1, 2), GELU()).half()"
    (tmp_path / "own.py").write_text(source)
    loaded = load_model(path, model=f"{tmp_path / 'own.py'}:net")
    assert loaded._runner.model[0].weight.dtype == torch.float16


def named(**modules):
    return nn.ModuleDict(modules)


def trained(model):
    torch.manual_seed(0)
    for norm in model.modules():
        if isinstance(norm, nn.BatchNorm1d):
            for values in norm.state_dict().values():
                values.copy_(torch.rand(values.shape) + 0.2)
    return model.double().eval()


def test_batch_norm_has_the_place_and_eps_of_the_users_class(tmp_path):
    layers = "Linear(6, 6), ReLU(), BatchNorm1d(6, eps=0.1), Linear(6, 3)"
    (tmp_path / "own.py").write_text(f"from torch.nn import *\nnet = Sequential({layers})")
    model = nn.Sequential(nn.Linear(6, 6), nn.ReLU(), nn.BatchNorm1d(6, eps=0.1), nn.Linear(6, 3))
    torch.save(trained(model).state_dict(), path := tmp_path / "m.pt")
    network = load_network(path, model=f"{tmp_path / 'own.py'}:net")
    outputs = model(torch.tensor(INPUTS).double()).detach()
    np.testing.assert_allclose(network(INPUTS), outputs, atol=1e-12)


def test_named_layers_follow_their_shapes_and_numbers(tmp_path):
    fc = nn.Linear
    m = named(head=fc(4, 3), fc1=fc(6, 4), fc2=fc(4, 4), fc3=fc(4, 4)).double()
    torch.save(m.state_dict(), path := tmp_path / "m.pt")
    outputs = m.head(m.fc3(m.fc2(m.fc1(torch.tensor(INPUTS).double()).relu()).relu()).relu())
    network = load_network(path, activation="relu")
    np.testing.assert_allclose(network(INPUTS), outputs.detach(), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (named(up=nn.Linear(2, 4), down=nn.Linear(4, 2)), "in one order"),
        (named(fc2=nn.Linear(2, 2), fc1=nn.Linear(2, 2)), "in one order"),
        (named(a=nn.Linear(2, 4), b=nn.Linear(4, 3), c=nn.Linear(4, 1)), "one chain"),
        (nn.Sequential(nn.Linear(2, 4), nn.Linear(4, 3)), "no room for an activation"),
        (nn.Sequential(nn.Conv2d(1, 1, 2), nn.Linear(4, 3)), "0 is a convolution"),
        (named(a=nn.Linear(2, 4), ln=nn.LayerNorm(4), b=nn.Linear(4, 3)), "ln is not a Linear"),
        (named(fc1=nn.Linear(2, 4), bn1=nn.BatchNorm1d(4), fc2=nn.Linear(4, 3)), "place and eps"),
        (nn.Sequential(nn.Linear(2, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, 3)), "eps"),
    ],
)
def test_an_ambiguous_state_dict_is_refused(model, message, tmp_path):
    torch.save(model.state_dict(), path := tmp_path / "m.pt")
    with pytest.raises(InputError, match=f"{message}.*--model"):
        load_network(path, activation="relu")


def test_one_of_several_state_dicts_is_chosen_by_name(tmp_path):
    halved = {key: value / 2 for key, value in state().items()}
    torch.save({"model": halved, "ema": state()}, path := tmp_path / "m.pt")
    with pytest.raises(InputError, match="several state dicts, under model, ema"):
        load_network(path)
    assert load_network(f"{path}:ema", activation="relu") == Network(LAYERS)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    path = tmp_path / "m.pt"
    torch.save({"model": state(), "extra": Trap(tmp_path / "ran")}, path)
    with pytest.raises(InputError, match="could run code"):
        load_network(path)
    assert not (tmp_path / "ran").exists()
    torch.save(module(), path)
    with pytest.raises(InputError, match=r"container\.Sequential.*state_dict\(\)"):
        load_network(path)
    with warnings.catch_warnings(action="ignore"):
        torch.jit.script(module()).save(path)
    with pytest.raises(InputError, match="TorchScript"):
        load_network(path)


def test_a_small_file_cannot_claim_a_huge_tensor(tmp_path):
    torch.save({"0.weight": torch.zeros(1).expand(10**6, 10**6)}, path := tmp_path / "m.pt")
    with pytest.raises(LimitError, match="MAX_MEMORY_BYTES"):
        load_network(path)


def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    torch.save(state(), path := tmp_path / "m.pt")
    path.write_bytes(gzip.compress(path.read_bytes()))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", path.stat().st_size)
    with pytest.raises(LimitError, match="MAX_FILE_BYTES"):
        load_network(path)


OWN_CLASSES = """
import torch

class Plain(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = torch.nn.Linear(2, 4), torch.nn.Linear(4, 2)

    def forward(self, x):
        return self.down(self.up((x.view(-1, 2) - 1) / 2).tanh()).log_softmax(1)

class Residual(Plain):
    def forward(self, x):
        return self.down(self.up(x).relu()) + x
"""


def test_the_users_own_class(tmp_path, monkeypatch):
    (tmp_path / "own_classes.py").write_text(OWN_CLASSES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "own_classes", None)
    del sys.modules["own_classes"]
    weights = named(up=nn.Linear(2, 4), down=nn.Linear(4, 2)).double()
    torch.save({f"module.net.{k}": v / 3 for k, v in weights.state_dict().items()}, "m.pt")
    (w, b), last = load_network("m.pt", model="own_classes:Plain").layers
    assert np.array_equal(last[0], weights.down.weight.detach() / 3)
    np.testing.assert_allclose(w, weights.up.weight.detach() / 6)
    np.testing.assert_allclose(b, weights.up.bias.detach() / 3 - torch.tensor(w.sum(axis=1)))
    assert load_model("m.pt", model="own_classes.py:Residual").network() is None
    for factory, message in [
        ("own_classes:Residual", "no Network"),
        ("own_classes:Missing", "cannot build"),
        ("own_classes", "package.module:factory"),
        ("torch.nn:ReLU", "do not fit"),
    ]:
        with pytest.raises(InputError, match=message):
            load_network("m.pt", model=factory)


def test_each_factory_file_is_read_and_protected_whatever_its_name(tmp_path):
    weights = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)).state_dict()
    torch.save(weights, path := tmp_path / "m.pt")
    for name in "ReLU", "Tanh":
        (source := tmp_path / name / "json.py").parent.mkdir()
        source.write_text(
            f"from torch.nn import *\nnet = Sequential(Linear(2, 2), {name}(), Linear(2, 2))"
        )
        with protecting_inputs():
            network = load_network(path, model=f"{source}:net")
            with pytest.raises(InputError, match="one of the inputs"):
                save_network(network, source)
        assert str(network.activations[0]) == name.lower()


def test_nnet_normalisation(tmp_path):
    (path := tmp_path / "m.nnet").write_text(nnet_text("1,2,3,4,5,6,7", "2,2,2,4,4,4,8"))
    normalised = (INPUTS - [1, 2, 3, 4, 5, 6]) / [2, 2, 2, 4, 4, 4]
    assert np.array_equal(load_network(path)(INPUTS), 8 * Network(LAYERS)(normalised) + 7)
    with pytest.raises(InputError, match="names its own activations"):
        load_network(path, activation="tanh")


def test_nnet_in_normalised_units(tmp_path):
    (path := tmp_path / "m.nnet").write_text(nnet_text("1,2,3,4,5,6,7", "2,2,2,4,4,4,8"))
    network = load_network(path, normalised=True, lowest_wins=False)
    assert network == Network(LAYERS)
    assert network.input_range[0].tolist() == [-5, -5.5, -6, -3.25, -3.5, -3.75]
    assert network.input_range[1].tolist() == [4, 3.5, 3, 1.25, 1, 0.75]
    save_network(network, other := tmp_path / "m.json")
    with pytest.raises(InputError, match=r"only to a \.nnet"):
        load_network(other, normalised=True)


PIXELS = {"means": "0,0,0,0,0,0,0", "ranges": "255,255,255,255,255,255,1"}


@pytest.mark.parametrize(
    ("header", "options", "subjects"),
    [
        ({}, {}, "words values"),
        ({}, {"lowest_wins": False}, "words classes values"),
        (PIXELS, {"lowest_wins": True}, ""),
        (PIXELS, {"normalised": False}, "words values"),
        (PIXELS, {"normalised": True, "lowest_wins": True}, "words classes values"),
        ({"ranges": "1,1,1,1,1,1,2"}, {}, ""),
    ],
)
def test_a_proof_needs_the_units_and_the_winner_of_an_nnet(header, options, subjects, tmp_path):
    (path := tmp_path / "m.nnet").write_text(nnet_text(**header))
    save_network(load_network(path, **options), saved := tmp_path / "m.json")
    assert provable(load_network(saved)) == subjects
    settled = load_network(saved, normalised=False, lowest_wins=False)
    assert provable(settled) == "words classes values"


def test_costs_give_no_class_until_the_winner_is_named(tmp_path):
    (path := tmp_path / "m.nnet").write_text(nnet_text(ranges="1,1,1,1,1,1,2"))
    with pytest.raises(InputError, match=r"--normalised.*--raw.*--lowest-wins.*--highest-wins"):
        load_network(path).check_provable("classes")
    for classify in Network.predict, capture:
        with pytest.raises(InputError, match=r"--lowest-wins.*--highest-wins"):
            classify(load_network(path), INPUTS)
    expected = Network(LAYERS)(INPUTS).argmin(axis=1)
    assert np.array_equal(capture(load_network(path, lowest_wins=True), INPUTS).predicted, expected)


@pytest.mark.parametrize("normalised", [None, True])
@pytest.mark.parametrize("outside", [-9.001, 9.001])
def test_data_that_the_nnet_evaluator_would_clip_is_refused(normalised, outside, tmp_path):
    (path := tmp_path / "m.nnet").write_text(nnet_text())
    network, rows = load_network(path, normalised=normalised), [[9] * 6, [0, 0, outside, 0, 0, 0]]
    for classify in Network.predict, capture:
        with pytest.raises(InputError, match=rf"{outside} in column 2, outside.*\[-9, 9\]"):
            classify(network, rows)
    assert np.array_equal(network.replace(input_range=None)(rows), Network(LAYERS)(rows))
    assert network(np.empty((0, 6))).shape == (0, 3)


@pytest.mark.parametrize("output_range", [2, -2])
def test_a_single_output_has_the_same_class_in_either_units(output_range, tmp_path):
    text = f"1,1,1,1\n1,1\n0\n-9\n9\n1,5\n4,{output_range}\n8\n0\n"
    (path := tmp_path / "m.nnet").write_text(text)
    raw = np.arange(-9, 10)[:, None]
    expected = (2 * (raw[:, 0] - 1) * output_range + 5 >= 0).tolist()
    assert load_network(path).predict(raw).tolist() == expected
    assert load_network(path, normalised=True).predict((raw - 1) / 4).tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (nnet_text(ranges="1,1,0,1,1,1,1"), "line 8: a range is 0"),
        (nnet_text().replace("\n9,", "\n-10,"), "line 6: an input's maximum is below"),
        (nnet_text("3", "2"), "line 8, needs a number for each input"),
        (nnet_text(means="0,x"), "line 7, the means"),
        (nnet_text(means="0,0"), "line 7 has 2 numbers"),
        (nnet_text() + "1,\n", "line 75 follows the last"),
        (nnet_text().rpartition(",\n")[0].rpartition("\n")[0], "ends after line 73"),
    ],
)
def test_a_damaged_nnet_names_its_line(text, message, tmp_path):
    (path := tmp_path / "m.nnet").write_text(text)
    with pytest.raises(InputError, match=message):
        load_network(path)


def test_saving_round_trips_every_bit(tmp_path):
    layers = [(w / 3, b * 1e-310) for w, b in LAYERS[-3:]]
    activation = [f"leaky_relu:{1 / 3}", "step"]
    network = Network(layers, activation=activation, lowest_wins=True, classes=["a", "é", "c"])
    save_network(network, path := tmp_path / "m.json")
    assert load_network(path) == network
    path.write_text(path.read_text().replace('"format": 3', '"format": 2'))
    with pytest.raises(InputError, match=r"format 2.*upgrade"):
        load_network(path)


def test_format_2_keeps_the_input_range_and_shape(tmp_path):
    sample = Path(__file__).with_name("bounded_format_2.json")
    network = load_network(sample)
    assert network == Network([([[1, 2, 3, 4]], [0.5])])
    assert network.input_shape == (2, 2)
    assert np.array_equal(network.input_range, [[0, 0, -np.inf, -1], [1, np.inf, 1, 1]])
    path = tmp_path / "m.json"
    for old, new, message in [(": 2", ": 4", "format 4.*upgrade"), ("null", "[]", "input_range")]:
        path.write_text(sample.read_text().replace(old, new))
        with pytest.raises(InputError, match=message):
            load_network(path)


def test_format_3_keeps_the_names_and_what_is_unknown(tmp_path):
    sample = Path(__file__).with_name("named_format_3.json")
    network = load_network(sample)
    assert network == Network([([[1, 2], [3, 4]], [0.5, 0])])
    assert network.input_names == ("age", "height") and network.logits == "sigmoid"
    assert network.unknown == ("units", "winner", "costs", "ending")
    save_network(network, path := tmp_path / "m.json")
    assert path.read_text() == sample.read_text()
    path.write_text(sample.read_text().replace("units", "colour"))
    with pytest.raises(InputError, match="unknown must list"):
        load_network(path)


def test_format_1_stays_readable():
    xor = load_network(Path(__file__).with_name("xor_format_1.json"))
    assert xor.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [
        "same",
        "differ",
        "differ",
        "same",
    ]
