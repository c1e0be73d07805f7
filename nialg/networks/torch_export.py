"""A Network's layers as a torch module."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nialg.arrays import Floats
from nialg.extras import require
from nialg.networks.activations import Activation

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "torch")


class Step(torch.nn.Module):
    """The step activation, which fires at 0."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return (values >= 0).to(values.dtype)


def sequential(
    layers: Sequence[tuple[Floats, Floats]], activations: Sequence[Activation]
) -> torch.nn.Sequential:
    """Build float64 Linear layers, with the activations between them."""
    plain = {
        "step": Step,
        "relu": torch.nn.ReLU,
        "sigmoid": torch.nn.Sigmoid,
        "tanh": torch.nn.Tanh,
    }
    module = torch.nn.Sequential()
    for depth, (weights, bias) in enumerate(layers):
        if depth:
            name, slope = activations[depth - 1].name, activations[depth - 1].slope
            module.append(plain[name]() if name in plain else torch.nn.LeakyReLU(slope))
        # On the meta device no random weights are drawn, so the user's seed is undisturbed.
        linear = torch.nn.Linear(weights.shape[1], len(weights), device="meta")
        linear.weight = torch.nn.Parameter(torch.tensor(weights))
        linear.bias = torch.nn.Parameter(torch.tensor(bias))
        module.append(linear)
    return module.eval()
