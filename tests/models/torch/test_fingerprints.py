"""One model has one fingerprint however it is read, and any other model has another."""

import pickle
import zipfile
from pathlib import Path

import pytest
import torch
from torch import nn

import nialg
from nialg import InputError, Origin, capture, verify
from tests.models.torch.test_model import INPUTS, with_activation
from tests.released import record

STORED = zipfile.Path(Path(record.__file__).with_name("c818ba6") / "pickles.zip")


@pytest.mark.parametrize("act", [nn.ReLU(), nn.GELU()])
@pytest.mark.parametrize(("at", "layers"), [("act", None), (["a", "b"], None), ("act#2", 2)])
def test_an_mlp_is_the_same_with_and_without_sites(act, at, layers, tmp_path):
    model = with_activation(act)
    plain = capture(model, INPUTS, layers=layers)
    capture(model, INPUTS, at=at).save(tmp_path / "named.npz")
    named = nialg.read_capture(tmp_path / "named.npz")
    assert (named.words == plain.words).all() and named.fingerprint == plain.fingerprint
    assert verify.network(plain, named) and verify.network(named, plain)
    Origin.of(named).check(Origin.of(plain))


def test_layers_of_one_width_are_told_apart():
    model = with_activation(nn.ReLU())
    with pytest.raises(InputError, match="differ in"):
        verify.network(capture(model, INPUTS, layers=1), capture(model, INPUTS, at="b"))


def test_rules_about_sites_are_proved_of_the_right_layer(tmp_path):
    # Layer 1 fires where x >= 0, and layer 2 where x <= 0.5, as does the output.
    layers = [([[1]], [0]), ([[-2]], [1]), ([[1]], [0])]
    network = nialg.Network(layers, activation="leaky_relu:0.5")
    model = network.to_torch()
    nialg.find_rules(capture(model, [[-1.0], [1.0]], at="3")).save(tmp_path / "rules.json")
    rules = nialg.read_rules(tmp_path / "rules.json")
    assert rules.origin.check_model(network) == (2,)
    assert verify.rule(model, nialg.Box([-1], [1]), rules)
    with pytest.raises(InputError, match="different models"):
        rules.origin.check_model(network.replace(activation="relu"))
    with pytest.raises(InputError, match="not the hidden layers"):
        Origin.of(capture(model, [[-1.0]], at="4")).check_model(network)


def test_every_weight_counts():
    model = nn.Sequential(nn.Linear(6, 200), nn.GELU(), nn.Linear(200, 2))
    found = {capture(model, INPUTS, at="1").fingerprint}
    for column in range(6):
        model[0].weight.data[1, column].nextafter_(torch.tensor(9.0))
        found.add(capture(model, INPUTS, at="1").fingerprint)
    model[1] = nn.SiLU()
    assert len(found | {capture(model, INPUTS, at="1").fingerprint}) == 8


@pytest.mark.parametrize(
    ("stored", "name", "options"),
    [
        ("capture of a module", "dense", {}),
        ("capture of a module", "dense", {"at": "1"}),
        ("capture of a module at a site", "dense", {"at": "1"}),
        ("capture of a convolution", "convolution", {"at": "1"}),
        ("capture of each position", "convolution", {"at": "1", "pool": "each"}),
    ],
)
def test_stored_fingerprints_still_tell_models_apart(stored, name, options, tmp_path):
    old = pickle.loads((STORED / f"{stored}.pickle").read_bytes())
    model, inputs = record.modules()[name]
    capture(model, inputs, **options).save(tmp_path / "new.npz")
    new = nialg.read_capture(tmp_path / "new.npz")
    assert verify.network(old, new) and verify.network(new, old)
    model[0].weight.data += 0.01
    with pytest.raises(InputError, match="different models"):
        verify.network(old, capture(model, inputs, **options))


@pytest.mark.filterwarnings("ignore:the convolutions")
def test_the_stored_fingerprint_of_dense_layers_behind_a_convolution():
    model = nn.Sequential(nn.Conv1d(1, 1, 3), nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 2))
    for weights in model.parameters():
        weights.data = torch.linspace(-1, 1, 17)[: weights.numel()].view(weights.shape).clone()
    digest = "ed74898c28ac9f580a89f1ff7f1ea4555f0bbb0e71a1dcab329b6ae3a3ffb59f"  # by c818ba6
    stored = Origin((1,), (3,), fingerprint=digest)
    stored.check(Origin.of(capture(model, INPUTS)))
    model[0].bias.data += 1
    with pytest.raises(InputError, match="different models"):
        stored.check(Origin.of(capture(model, INPUTS)))
