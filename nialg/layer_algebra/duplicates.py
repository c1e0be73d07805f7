"""Neurons that are positive multiples of one another, and merging them.

ReLU has r(cz) = c r(z) for c > 0. So if (w', b') = c(w, b), the second neuron's output is c
times the first's, and the next layer can read it from the first. The bias must scale too.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.layer_algebra.numbering import hidden_layers
from nialg.layer_algebra.semiring import exact
from nialg.networks.activations import Activation
from nialg.networks.network import Network
from nialg.networks.neurons import Layers, Neuron
from nialg.public import public

_ROUNDING = 1e-12  # c * w in float64 is seldom an exact multiple of w


@public("nialg.layer_algebra")
class Duplicate(NamedTuple):
    """A neuron whose weights and bias are a positive multiple of an earlier neuron's.

    Attributes:
        neuron: The repeated neuron.
        original: The earlier neuron of the same layer.
        scale: The factor that turns the original's weights and bias into the duplicate's.
    """

    neuron: Neuron
    original: Neuron
    scale: float


def find_duplicates(
    network: Network,
    *,
    layers: Layers = None,
    tolerance: float = _ROUNDING,
    timeout: float | None = None,
) -> tuple[Duplicate, ...]:
    """Find the hidden neurons that are positive multiples of an earlier one in their layer.

    Sigmoid and tanh neurons count only at scale 1, and step neurons only as exact multiples.

    Args:
        network: A `Network`.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        tolerance: The fraction of itself by which each weight may be off, at most 0.1. Use 0 for
            exact multiples, and 1e-6 for weights that were scaled in float32.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        The duplicates, by layer and then by unit. An original is never a duplicate itself.

    Raises:
        InputError: If a layer is not a hidden layer, or `tolerance` is out of range.
        UndecidedError: If the time runs out.

    Examples:
        >>> net = Network([([[1, 2], [3, 6], [3, 6]], [1, 3, 1]), ([[1, 1, 1]], None)])
        >>> [(d.neuron.unit, d.original.unit, d.scale) for d in find_duplicates(net)]
        [(1, 0, 3.0)]
    """
    with limits.time_limit(timeout):
        return tuple(
            Duplicate(Neuron(layer, unit), Neuron(layer, original), scale)
            for layer in hidden_layers(network, layers)
            for unit, original, scale in _repeats(
                network.layers[layer - 1], network.activations[layer - 1], tolerance
            )
        )


def merge_duplicates(
    network: Network,
    *,
    layers: Layers = None,
    tolerance: float = _ROUNDING,
    timeout: float | None = None,
) -> Network:
    """Remove duplicate neurons, and add their outgoing weights to those of the originals.

    Merging one layer can make duplicates in the next, and those are merged too.

    Args:
        network: A `Network`.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        tolerance: The fraction of itself by which each weight may be off, at most 0.1. Use 0 for
            exact multiples, and 1e-6 for weights that were scaled in float32.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        A network whose outputs are the same, up to rounding and `tolerance`.

    Raises:
        InputError: If a layer is not a hidden layer, or `tolerance` is out of range.
        UndecidedError: If the time runs out.

    Examples:
        >>> net = Network([([[1], [3]], [1, 3]), ([[1, 1]], None)])
        >>> merge_duplicates(net).layers[1][0].tolist()
        [[4.0]]
    """
    chosen = hidden_layers(network, layers)
    merged = list(network.layers)
    with limits.time_limit(timeout), np.errstate(all="ignore"):  # Network refuses an overflow
        for layer in chosen:
            activation = network.activations[layer - 1]
            (weights, bias), (readers, next_bias) = merged[layer - 1 : layer + 1]
            readers, kept = readers.copy(), np.ones(len(bias), bool)
            for unit, original, scale in _repeats((weights, bias), activation, tolerance):
                gain = 1.0 if activation.name == "step" else scale
                readers[:, original] += gain * readers[:, unit]
                kept[unit] = False
            merged[layer - 1] = weights[kept], bias[kept]
            merged[layer] = readers[:, kept], next_bias
    return network.replace(layers=merged)


def _repeats(
    layer: tuple[Floats, Floats], activation: Activation, tolerance: float
) -> list[tuple[int, int, float]]:
    """List (unit, original, scale) for each duplicate among one layer's neurons."""
    allowed = exact(tolerance, "tolerance")
    if allowed > 0.1:
        raise InputError(f"tolerance is a fraction of each weight, at most 0.1, not {tolerance}")
    if activation.name == "step":
        allowed = Fraction(0)  # a small change of weights can flip a step's output from 0 to 1
    rows = np.column_stack(layer)
    sizes = np.abs(rows).max(axis=1)
    sizes[sizes == 0] = 1
    directions = rows / sizes[:, None]
    if activation.name in ("sigmoid", "tanh"):
        sizes[:] = 1  # these do not commute with scaling, so only equal neurons are the same
    # A projection of each direction rules out nearly all pairs before the exact comparison.
    probe = np.random.default_rng(0).uniform(-1, 1, rows.shape[1])
    keys = directions @ probe
    slack = (4 * float(allowed) + 1e-9) * np.abs(directions).sum(axis=1)
    repeats, is_original = [], np.ones(len(rows), bool)
    for unit, row in limits.timed(enumerate(rows)):
        near = is_original[:unit] & (np.abs(keys[:unit] - keys[unit]) <= slack[unit])
        for original in limits.timed(np.flatnonzero(near).tolist()):
            scale = Fraction(sizes[unit]) / Fraction(sizes[original])
            pairs = zip(map(Fraction, row), map(Fraction, rows[original]), strict=True)
            if all(abs(a - scale * b) <= allowed * abs(a) for a, b in pairs):
                repeats.append((unit, original, float(sizes[unit]) / float(sizes[original])))
                is_original[unit] = False
                break
    return repeats
