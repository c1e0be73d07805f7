"""The neurons and the weights that the page draws.

The first layer's weights and thresholds go only on a page that draws the inputs. With them, each
bit of a word is an inequality on the input, and a few dozen of those can single out a table's row.
"""

from typing import Any

import numpy as np

from nialg.arrays import Floats
from nialg.explorer.layout import Layout, packed
from nialg.explorer.samples import Sample
from nialg.networks.network import Network

_STRONGEST = 6  # weights kept into and out of each unit


def describe_neurons(network: Network | None, train: Sample) -> list[dict[str, Any]]:
    """Give each neuron's place, name and threshold, and its variable if it is in the word."""
    variables = {neuron: number for number, neuron in enumerate(train.seen.neurons, 1)}
    names = train.everything.names or [None] * train.everything.width
    first = 1 if train.layout else 2  # the first layer whose thresholds are given
    return [
        {
            "layer": neuron.layer,
            "unit": neuron.unit,
            "name": name,
            "variable": variables.get(neuron),
            "threshold": -network.layers[neuron.layer - 1][1][neuron.unit]
            if network and neuron.layer >= first
            else None,
        }
        for neuron, name in zip(train.everything.neurons, names, strict=True)
    ]


def describe_weights(network: Network, layout: Layout | None) -> dict[str, Any]:
    """Pack each layer's strongest weights and, for images, the first layer's as images too."""
    *hidden, last = (weights for weights, _ in network.layers)
    single = len(last) == 1
    if single:  # the one output speaks for the second class
        last = np.vstack([np.zeros_like(last), last])
    first, *later = (_strongest(weights) for weights in (*hidden, last))
    description: dict[str, Any] = {
        "edges": [first if layout else None, *later],
        "lowestWins": network.lowest_wins,
        "outputThreshold": network.output_threshold if single else None,
    }
    if layout and layout.names is None:
        positions = layout.images(np.arange(network.sizes[0])[None]).ravel()
        description["positions"] = packed(np.argsort(positions), "i4")
        description["images"] = layout.pictures(hidden[0]) if hidden else None
    return description


def _strongest(weights: Floats) -> dict[str, Any]:
    """Pack the largest weights into and out of each unit, largest first."""
    sizes = np.abs(weights)
    kept = np.zeros(weights.shape, bool)
    np.put_along_axis(kept, np.argsort(-sizes, 0, kind="stable")[:_STRONGEST], True, 0)
    np.put_along_axis(kept, np.argsort(-sizes, 1, kind="stable")[:, :_STRONGEST], True, 1)
    places = np.argwhere(kept & (sizes > 0))
    targets, sources = places[np.argsort(-sizes[*places.T], kind="stable")].T
    return {
        "sources": packed(sources, "i4"),
        "targets": packed(targets, "i4"),
        "weights": packed(weights[targets, sources], "f4"),
    }
