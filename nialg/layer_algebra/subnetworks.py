"""Subnetworks: a network with some of its hidden neurons silenced."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats, as_numbers
from nialg.errors import InputError
from nialg.layer_algebra.numbering import checked
from nialg.networks.network import Network
from nialg.public import public


@public("nialg.layer_algebra")
@dataclass(frozen=True, init=False, repr=False)
class Subnetwork:
    """A network with some of its hidden neurons silenced, so that they output 0.

    Subnetworks of one network form a lattice under `|`, `&` and `<=`. Call one on inputs, like a
    `Network`, for its outputs.

    Args:
        network: The whole network.
        masks: For each hidden layer, a 1 for each neuron kept and a 0 for each one silenced. The
            default keeps them all.

    Raises:
        InputError: If the masks do not fit the layers, or hold anything but 0 and 1.

    Examples:
        >>> net = Network([([[1, 0], [0, 1]], None), ([[1, -1]], None)])
        >>> left, right = Subnetwork(net, [[1, 0]]), Subnetwork(net, [[0, 1]])
        >>> left([3, 1]).tolist(), (left | right)([3, 1]).tolist(), left & right
        ([3.0], [2.0], <Subnetwork keeping 0 of 2 neurons>)
    """

    network: Network
    masks: tuple[tuple[bool, ...], ...]

    def __init__(self, network: Network, masks: Iterable[ArrayLike] | None = None) -> None:
        widths = checked(network).sizes[1:-1]
        masks = map(np.ones, widths) if masks is None else masks
        rows = [as_numbers(m, "a mask") for m in masks] if isinstance(masks, Iterable) else None
        if rows is None or [row.shape for row in rows] != [(width,) for width in widths]:
            raise InputError(f"give one mask for each hidden layer, of lengths {list(widths)}")
        if not all(np.isin(row, (0, 1)).all() for row in rows):
            raise InputError("a mask must have 1 for each neuron kept and 0 for the others")
        object.__setattr__(self, "network", network)
        object.__setattr__(self, "masks", tuple(tuple(map(bool, row)) for row in rows))

    def to_network(self) -> Network:
        """Return a `Network` of the same shape, in which nothing reads a silenced neuron."""
        if all(map(all, self.masks)):
            return self.network
        first, *rest = self.network.layers
        masked = [(w * mask, b) for (w, b), mask in zip(rest, self.masks, strict=True)]
        return self.network.replace(layers=[first, *masked])

    def __call__(self, inputs: ArrayLike) -> Floats:
        return self.to_network()(inputs)

    def _combine(self, other: Subnetwork, operation: np.ufunc) -> Subnetwork:
        if not isinstance(other, Subnetwork) or other.network != self.network:
            raise InputError("only subnetworks of the same network can be combined")
        return Subnetwork(self.network, map(operation, self.masks, other.masks))

    def __or__(self, other: Subnetwork) -> Subnetwork:
        return self._combine(other, np.logical_or)

    def __and__(self, other: Subnetwork) -> Subnetwork:
        return self._combine(other, np.logical_and)

    def __le__(self, other: Subnetwork) -> bool:
        return self | other == other

    def __repr__(self) -> str:
        counts = ", ".join(f"{sum(mask)} of {len(mask)}" for mask in self.masks)
        return f"<Subnetwork keeping {counts or 0} neurons>"
