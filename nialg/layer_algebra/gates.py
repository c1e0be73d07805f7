"""Logic gates from ReLU neurons with whole weights, which float arithmetic computes exactly.

With r for ReLU and s for the sum of k truth values:

    NOT f = 1 - f      AND = r(s - k + 1)      OR = 1 - r(1 - s)
    XOR = r(s) - 2r(s - 1) + 2r(s - 2) - ...
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nialg import limits
from nialg.networks.network import Network

_XOR_OPERANDS = 16  # one XOR of k operands has k neurons that each read all k


class Signal(NamedTuple):
    """An affine function of the units of layer `depth`, as (unit, weight) pairs and a bias."""

    depth: int
    weights: tuple[tuple[int, int], ...]
    bias: int


def constant(value: bool) -> Signal:
    """Return the signal that is always true, or always false."""
    return Signal(0, (), int(value))


def negation(signal: Signal) -> Signal:
    """Negate a signal. This needs no neuron of its own."""
    return Signal(signal.depth, tuple((unit, -w) for unit, w in signal.weights), 1 - signal.bias)


class Circuit:
    """A network under construction. Its methods take and give signals that are 0 or 1."""

    def __init__(self) -> None:
        self.inputs = 1  # the highest input read so far; a Network has at least one
        self._layers: list[dict[Signal, int]] = []  # each neuron's pre-activation, and its unit

    def input(self, number: int) -> Signal:
        """Return the signal of the input variable with this number."""
        self.inputs = max(self.inputs, number)
        return Signal(0, ((number - 1, 1),), 0)

    def conjunction(self, signals: Sequence[Signal]) -> Signal:
        """Build an AND gate. In x AND NOT x the weights cancel, and the bias keeps it off."""
        return self._relu(self.total(signals), 1 - len(signals))

    def disjunction(self, signals: Sequence[Signal]) -> Signal:
        """Build an OR gate, by De Morgan's law."""
        return negation(self.conjunction([negation(signal) for signal in signals]))

    def parity(self, signals: Sequence[Signal]) -> Signal:
        """Build a XOR gate, in several stages if there are many operands."""
        if len(signals) > _XOR_OPERANDS:
            starts = range(0, len(signals), _XOR_OPERANDS)
            return self.parity([self.parity(signals[k : k + _XOR_OPERANDS]) for k in starts])
        count = self.total(signals)
        ramps = [self._relu(count, -k) for k in range(len(signals))]
        return self.total(ramps, [2 * (-1) ** k if k else 1 for k in range(len(signals))])

    def total(self, signals: Sequence[Signal], factors: Sequence[int] = ()) -> Signal:
        """Add signals, each times its factor. For signals never 1 together, this is their OR."""
        depth = max((signal.depth for signal in signals), default=0)
        weights: Counter[int] = Counter()
        bias = 0
        for signal, factor in limits.timed(
            zip(signals, factors or [1] * len(signals), strict=True)
        ):
            signal = self._carry(signal, depth)
            bias += factor * signal.bias
            for unit, weight in signal.weights:
                weights[unit] += factor * weight
        return Signal(depth, tuple(sorted(pair for pair in weights.items() if pair[1])), bias)

    def network(self, output: Signal, inputs: int) -> Network:
        """Finish the network. It always gets a hidden layer, so that `capture` finds words."""
        output = self._carry(output, max(len(self._layers), 1))
        widths = [inputs, *map(len, self._layers)]
        needed = 16 * sum(a * b for a, b in zip(widths, [*widths[1:], 1], strict=True))
        limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of weights", "split the formula")
        layers = []
        for width, neurons in zip(widths, [*self._layers, {output: 0}], strict=True):
            matrix = np.zeros((len(neurons), width))
            for row, neuron in zip(matrix, neurons, strict=True):
                row[[unit for unit, _ in neuron.weights]] = [w for _, w in neuron.weights]
            layers.append((matrix, [neuron.bias for neuron in neurons]))
        return Network(layers, output_threshold=0.5)

    def _carry(self, signal: Signal, depth: int) -> Signal:
        while signal.depth < depth:
            signal = self._relu(signal)  # ReLU leaves 0 and 1 as they are
        return signal

    def _relu(self, signal: Signal, shift: int = 0) -> Signal:
        if signal.depth == len(self._layers):
            self._layers.append({})
        layer, neuron = self._layers[signal.depth], signal._replace(bias=signal.bias + shift)
        if neuron not in layer:
            layer[neuron] = len(layer)
            neurons = sum(map(len, self._layers))
            limits.enforce("MAX_NEURONS", neurons, "hidden neurons", "split the formula")
        return Signal(signal.depth + 1, ((layer[neuron], 1),), 0)
