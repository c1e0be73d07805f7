"""A proof is refused while the model's file leaves open which network or claim it is about."""

import pytest
import torch
from torch import nn

from nialg.cli import invoke

FACTORY = """
from torch import nn
def relu(): return nn.Sequential(nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 1))
def tanh(): return nn.Sequential(nn.Linear(1, 1), nn.Tanh(), nn.Linear(1, 1))
"""
# Inputs from 0 to 255, normalised to [0, 1]. The neuron fires from a raw 127.5 on.
NNET = "2,1,2,2\n1,1,2\n0\n0\n255\n0,0\n255,1\n1\n-0.5\n1\n-1\n1\n0\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = nn.Sequential(nn.Linear(1, 1), nn.Tanh(), nn.Linear(1, 1))
    weights = {
        name: torch.ones_like(x) * ("weight" in name) for name, x in model.state_dict().items()
    }
    torch.save(weights, "net.pt")
    (tmp_path / "chains.py").write_text(FACTORY)
    (tmp_path / "net.nnet").write_text(NNET)
    (tmp_path / "unit.json").write_text('{"lower": [0], "upper": [1]}')
    (tmp_path / "low.vnnlib").write_text(
        "(declare-const X_0 Real) (declare-const Y_0 Real)"
        "(assert (>= X_0 -1)) (assert (<= X_0 1)) (assert (<= Y_0 -0.5))"
    )


@pytest.mark.parametrize(
    ("command", "status", "named"),
    [
        ("prove net.pt --property low.vnnlib", 2, "--activation"),
        ("prove net.pt --property low.vnnlib --activation relu", 2, "--model"),
        ("prove net.pt --property low.vnnlib --model chains.py:tanh", 2, "tanh"),
        ("prove net.pt --property low.vnnlib --model chains.py:relu", 0, ""),
        ("prove net.pt --box unit.json --activation relu --relation 1-x1", 0, ""),
        ("prove net.nnet --box unit.json --relation x1", 2, "--raw"),
        ("prove net.nnet --box unit.json --relation x1 --raw", 0, ""),
        ("prove net.nnet --box unit.json --relation x1 --normalised", 1, ""),
        ("prove net.nnet --box unit.json --relation x1 --raw --predicted 1", 2, "--lowest-wins"),
        ("prove net.nnet --box unit.json --relation x1 --raw --predicted 1 --lowest-wins", 0, ""),
        ("prove net.nnet --box unit.json --relation x1 --raw --predicted 1 --highest-wins", 3, ""),
    ],
)
def test_prove(command, status, named, capsys):
    assert invoke(command.split()) == status
    assert named in capsys.readouterr().err


def test_check_asks_as_much_of_the_model_as_prove(capsys):
    prove = "prove net.pt --property low.vnnlib --model chains.py:relu --certificate proof.zip"
    assert invoke(prove.split()) == 0
    check = ["check", "proof.zip", "--model", "net.pt"]
    assert invoke(check) == 2
    assert invoke([*check, "--activation", "relu"]) == 2
    assert "--factory" in capsys.readouterr().err
    assert invoke([*check, "--factory", "chains.py:tanh"]) == 2
    assert invoke([*check, "--factory", "chains.py:relu"]) == 0
