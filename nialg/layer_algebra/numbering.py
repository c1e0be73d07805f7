"""The variable that stands for each input and hidden neuron of a network."""

from typing import Any

from nialg.codes.words import whole_number
from nialg.errors import InputError
from nialg.networks.network import Network
from nialg.networks.neurons import Layers, choose_layers


def variables(network: Network, layer: int) -> range:
    """The numbers i of a layer's variables xi: the inputs come first, then each hidden layer.

    >>> net = Network([([[1, 0], [0, 1], [1, 1]], None), ([[1, 1, 1]], None)])
    >>> list(variables(net, 0)), list(variables(net, 1))
    ([1, 2], [3, 4, 5])
    """
    (layer,) = choose_layers(whole_number(layer, "a layer"), len(checked(network).activations))
    first = 1 + sum(network.sizes[:layer])
    return range(first, first + network.sizes[layer])


def checked(network: Any) -> Network:
    """`network`, refused unless it is a Network."""
    if not isinstance(network, Network):
        raise InputError(
            f"expected a Network, not a {type(network).__name__}; nialg.load_network makes one"
        )
    return network


def hidden_layers(network: Network, layers: Layers) -> tuple[int, ...]:
    """The chosen layers, where the input cannot be one of them."""
    chosen = choose_layers(layers, len(checked(network).activations))
    if not chosen[0]:
        raise InputError("layer 0 is the input, which has no weights: choose layers from 1")
    return chosen
