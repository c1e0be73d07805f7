"""A proof on a box is about the Network, so a module that differs from it must be refused."""

import pytest
import torch

import nialg
from nialg import Box, capture, verify


class Gate(torch.nn.Module):
    """x1 fires when before(x) + bias >= 0."""

    def __init__(self, before, bias):
        super().__init__()
        self.before, self.hidden, self.out = before, torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
        self.hidden.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.tensor([bias])})

    def forward(self, x):
        return self.out(self.hidden(self.before(x)).relu())


def edited_in_numpy(x):
    values = x.numpy()
    values[(values > 3) & (values < 4)] += 10
    return x


@pytest.mark.parametrize(
    ("before", "bias", "firing"),
    [
        (lambda x: x + 10 if 3 < x.tolist()[0][0] < 4 else x, -5.0, 3.5),
        (lambda x: x + 10 if 3 < x[0, 0].item() < 4 else x, -5.0, 3.5),
        (edited_in_numpy, -5.0, 3.5),
        (lambda x: x / 255, -1.0, 255.0),
        (lambda x: x.half().float(), -1.0, 0.9999),
    ],
    ids=["tolist", "item", "numpy", "folding", "half"],
)
def test_no_proof_about_another_function(before, bias, firing):
    module = Gate(before, bias)
    assert capture(module, [[firing]]).words.all()
    with pytest.raises(nialg.InputError):
        verify.relation(module, Box([0], [firing]), "x1")


def test_a_plain_module_is_taken_and_folding_can_be_asked_for():
    assert verify.relation(Gate(lambda x: x.float(), -1.0), Box([0], [0.5]), "x1")
    assert verify.relation(nialg.load_network(Gate(lambda x: x / 4, -1.0)), Box([0], [3]), "x1")


def test_a_test_on_the_whole_batch_is_refused_in_any_batch():
    module = Gate(lambda x: x / 255 if x.max() > 1 else x, -0.5)
    with pytest.raises(nialg.InputError, match="rest of its batch"):
        capture(module, [[200.0], [100.0], [200.0], [0.75]], batch_size=2)
