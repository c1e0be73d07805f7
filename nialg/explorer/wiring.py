"""The neurons and the weights that the page draws."""

from typing import Any

import numpy as np

from nialg.arrays import Floats
from nialg.explorer.layout import Layout
from nialg.explorer.packing import packed, pictures
from nialg.networks.capture import Capture
from nialg.networks.network import Network
from nialg.networks.neurons import Neuron

_STRONGEST = 6  # weights kept into and out of each unit


def describe_neurons(
    network: Network | None, everything: Capture, word: tuple[Neuron, ...]
) -> list[dict[str, Any]]:
    """Give each neuron's place, name and threshold, and its variable if it is in the `word`."""
    variables = {neuron: number for number, neuron in enumerate(word, 1)}
    names = everything.names or [None] * everything.width
    return [
        {
            "layer": layer,
            "unit": unit,
            "name": name,
            "variable": variables.get(Neuron(layer, unit)),
            "threshold": -network.layers[layer - 1][1][unit] if network and layer else None,
        }
        for (layer, unit), name in zip(everything.neurons, names, strict=True)
    ]


def describe_weights(network: Network, layout: Layout) -> dict[str, Any]:
    """Pack each layer's strongest weights and, for images, the first layer's as images too."""
    *hidden, last = (weights for weights, _ in network.layers)
    single = len(last) == 1
    if single:  # the one output speaks for the second class
        last = np.vstack([np.zeros_like(last), last])
    edges = [_strongest(weights) for weights in (*hidden, last)]
    description: dict[str, Any] = {
        "edges": edges,
        "lowestWins": network.lowest_wins,
        "outputThreshold": network.output_threshold if single else None,
    }
    if layout.names is None:
        positions = layout.images(np.arange(network.sizes[0])[None]).ravel()
        description["positions"] = packed(np.argsort(positions), "i4")
        description["images"] = pictures(hidden[0], layout) if hidden else None
    return description


def _strongest(weights: Floats) -> dict[str, Any]:
    """Pack the largest weights into and out of each unit, largest first."""
    sizes, kept = np.abs(weights), np.zeros(weights.shape, bool)
    np.put_along_axis(kept, np.argsort(-sizes, 0, kind="stable")[:_STRONGEST], True, 0)
    np.put_along_axis(kept, np.argsort(-sizes, 1, kind="stable")[:, :_STRONGEST], True, 1)
    targets, sources = np.nonzero(kept & (sizes > 0))
    order = np.argsort(-sizes[targets, sources], kind="stable")
    targets, sources = targets[order], sources[order]
    return {
        "sources": packed(sources, "i4"),
        "targets": packed(targets, "i4"),
        "weights": packed(weights[targets, sources], "f4"),
    }
