"""No command replaces a file that it read, or a read-only one. It says so before the long work."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

from nialg import Network, save_network

MINE = """from torch import nn
from mine_sizes import HIDDEN

def make():
    return nn.Sequential(nn.Linear(2, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 2))
"""
COMMANDS = [
    "verify {} data.csv --labels labels.npy --certificate",
    "explore {} data.csv --labels labels.npy -o",
    "prove {} --box box.json -o",
]


@pytest.fixture
def refused(nialg, monkeypatch, write_onnx):
    """Run a command that must leave its last argument alone; gives the message."""
    save_network(Network([(np.eye(2), None), (np.eye(2), None)]), "net.json")
    write_onnx("m.onnx", np.eye(2), np.eye(2))
    options = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
    onnx.save(onnx.load("m.onnx"), "m.onnx", **options)
    Path("mine.py").write_text(MINE)
    Path("mine_sizes.py").write_text("HIDDEN = 3\n")
    weights = {"0.weight": (3, 2), "0.bias": (3,), "2.weight": (2, 3), "2.bias": (2,)}
    torch.save({name: torch.ones(shape) for name, shape in weights.items()}, "m.pt")
    Path("data.csv").write_text("0.5,1.5\n-1.5,0.5\n")
    np.save("labels.npy", [0, 1])
    Path("box.json").write_text('{"lower": [0, 0], "upper": 1}')
    Path("code.txt").write_text("10\n01\n")
    for work in "ideal", "prove", "options.captures", "options.checks":
        monkeypatch.setattr(f"nialg.cli.{work}.progress", None)  # long work would crash

    def run(line):
        before = {file: file.read_bytes() for file in Path().iterdir() if file.is_file()}
        status, out, error = nialg(*line.split())
        assert (status, out) == (2, ""), error
        assert {file: file.read_bytes() for file in before} == before
        return error

    yield run
    for module in "mine", "mine_sizes":
        sys.modules.pop(module, None)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("model", "output"),
    [
        ("m.pt --model mine.py:make", "mine.py"),
        ("m.pt --model mine:make", "mine_sizes.py"),
        ("m.onnx", "m.onnx.data"),
        ("net.json", "./net.json"),
    ],
)
def test_the_files_of_a_model(refused, command, model, output):
    assert "one of the inputs" in refused(f"{command.format(model)} {output}")


def test_labels_codes_and_links(refused):
    Path("link.zip").symlink_to("data.csv")
    for output in "labels.npy", "link.zip":
        assert "one of the inputs" in refused(f"{COMMANDS[0].format('net.json')} {output}")
    assert "one of the inputs" in refused("ideal code.txt --certificate code.txt")


@pytest.mark.parametrize("command", [*COMMANDS, "ideal code.txt --certificate", "demo -o"])
def test_a_read_only_file(refused, command):
    Path("kept").write_text("keep me")
    Path("kept").chmod(0o444)
    assert "read-only" in refused(f"{command.format('net.json')} kept")


def test_a_command_replaces_its_own_earlier_output(nialg):
    Path("code.txt").write_text("10\n01\n")
    for _ in range(2):
        assert nialg("ideal", "code.txt", "--certificate", "code.zip")[0] == 0
        assert nialg("check", "code.zip")[0] == 0
    assert nialg("check", "code.zip", "--timeout", 0)[0] == 3
