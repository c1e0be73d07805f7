"""A network's bits and classes on 0/1 inputs, and whether rounding had a say in them.

The float64 pass comes with a bound on its error (Higham, "Accuracy and Stability of Numerical
Algorithms", section 3.1). An answer within that bound of changing is computed again in integers,
from the exact values of the weights. It is *sound* if the two agree.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.codes.words import Bits
from nialg.networks.activations import fires
from nialg.networks.arrays import Floats
from nialg.networks.classes import decide
from nialg.networks.network import Network

_EPSILON = 2.0**-52  # twice the unit roundoff, which leaves room for the bound's own rounding
_UNDERFLOW = 2.0**-1000


class Evaluator:
    """Each method gives its answers for a batch of 0/1 rows, and which rows' answers are sound."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def bits(self, rows: Bits, layers: tuple[int, ...], strict: bool) -> tuple[Bits, Bits]:
        """The words on the given hidden layers."""
        values, errors = self._bounded(rows)
        sound = np.ones(len(rows), bool)
        words = [fires(values[layer - 1], strict=strict) for layer in layers]
        for layer, word in zip(layers, words, strict=True):
            doubtful = ~(np.abs(values[layer - 1]) > errors[layer - 1]).all(axis=1)
            if doubtful.any():
                exact = self._exact(rows[doubtful], layer)
                sound[doubtful] &= exact is not None and (
                    fires(exact[0], strict=strict) == word[doubtful]
                ).all(axis=1)
        return np.hstack(words), sound

    def classes(self, rows: Bits) -> tuple[NDArray[np.intp], Bits]:
        """The position of each row's class."""
        network = self._network
        (*_, outputs), (*_, error) = self._bounded(rows)
        winners = decide(outputs, network.output_threshold, network.lowest_wins)
        with np.errstate(all="ignore"):
            if outputs.shape[1] == 1:
                sound = (np.abs(outputs - network.output_threshold) > error)[:, 0]
            else:
                best = np.arange(len(rows)), winners
                clear = np.abs(outputs - outputs[best][:, None]) > error + error[best][:, None]
                sound = clear.sum(axis=1) == outputs.shape[1] - 1
        if not sound.all() and (exact := self._exact(rows[~sound], len(network.layers))):
            numerators, denominator = exact
            least = -(-Fraction(network.output_threshold) * denominator // 1)
            found = decide(_integers(numerators), least, network.lowest_wins)
            sound[~sound] = found == winners[~sound]
        return winners, sound

    @np.errstate(all="ignore")  # a bound that overflows is no bound, and compares as such
    def _bounded(self, rows: Bits) -> tuple[list[Floats], list[Floats]]:
        """Each layer's values before its activation, and how far each may be from the truth."""
        network = self._network
        values, errors = network.forward(rows), list[Floats]()
        size: Floats = rows.astype(np.float64)
        error: NDArray[Any] = np.zeros(rows.shape)
        for depth, (weights, bias) in enumerate(network.layers):
            if depth:
                activation, before = network.activations[depth - 1], values[depth - 1]
                size = np.abs(activation(before))
                if activation.name == "step":
                    error = 1.0 - (np.abs(before) > errors[-1])
                else:
                    error = max(1, abs(activation.slope)) * errors[-1]
                    error += 16 * _EPSILON * size + _UNDERFLOW
            relative = (weights.shape[1] + 2) * _EPSILON
            spread = (relative * size + (1 + relative) * error) @ np.abs(weights).T
            errors.append(spread + relative * np.abs(bias) + _UNDERFLOW)
        return values, errors

    def _exact(self, rows: Bits, layer: int) -> tuple[NDArray[Any], int] | None:
        """A layer's true values, as numerators and a denominator. None beyond a sigmoid or tanh."""
        activations = self._network.activations[: layer - 1]
        if any(activation.name in ("sigmoid", "tanh") for activation in activations):
            return None
        values: NDArray[Any] = rows.astype(np.float64)
        denominator = 1
        for depth, (matrix, scale, reach) in enumerate(self._whole_layers[:layer]):
            if depth and activations[depth - 1].name == "step":
                values, denominator = fires(values).astype(np.float64), 1
            elif depth:
                below, above = float(activations[depth - 1].slope).as_integer_ratio()
                if below:
                    values = _integers(values)
                values = np.where(values >= 0, above * values, below * values)
                denominator *= above
            # float64 is exact, and far quicker, while every partial sum is a small integer.
            if max(int(np.abs(values).max()), denominator) * max(reach, 1) < 1 << 53:
                values, matrix = values.astype(np.float64), matrix.astype(np.float64)
            else:
                values, matrix = _integers(values), _integers(matrix)
            values = values @ matrix[:, :-1].T + denominator * matrix[:, -1]
            denominator *= scale
        return values, denominator

    @cached_property
    def _whole_layers(self) -> list[tuple[NDArray[Any], int, int]]:
        return list(_whole_layers(self._network))


def _whole_layers(network: Network) -> Iterator[tuple[NDArray[Any], int, int]]:
    """Each layer's (W | b) times a power of two that makes it whole, that power, and its norm."""
    for layer in network.layers:
        distinct, places = np.unique(np.column_stack(layer), return_inverse=True)
        ratios = [value.as_integer_ratio() for value in distinct.tolist()]
        scale = max(denominator for _, denominator in ratios)
        matrix = np.array([n * (scale // d) for n, d in ratios], object)[places]
        matrix = matrix.reshape(len(layer[1]), -1)
        reach = np.abs(matrix).sum(axis=1).max()
        yield matrix.astype(np.int64) if reach < 1 << 53 else matrix, scale, reach


def _integers(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as Python's own, which never overflow."""
    return values if values.dtype == object else values.astype(np.int64).astype(object)
