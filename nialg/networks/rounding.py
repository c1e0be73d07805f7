"""A forward pass in float64 whose bits and classes do not depend on rounding.

BLAS adds in an order that depends on the size of the batch. So the pass carries a bound on its
error that holds for any order (Higham, "Accuracy and Stability of Numerical Algorithms", section
3.1). An input with a bit or a class within that bound of changing is computed again, exactly.
A coarse bound for the whole batch comes first, and spares most inputs a bound of their own.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats, largest
from nialg.codes.words import Bits
from nialg.errors import InputError
from nialg.networks.activations import Activation
from nialg.networks.classes import close_contests
from nialg.networks.exact import ExactNetwork

_EPSILON = 2.0**-52  # twice the unit roundoff, which leaves room for the bound's own rounding
_TINY = 2.0**-500  # added to each nonzero factor, so that the bound covers products that underflow
_EXACT_ROWS = 64  # inputs computed exactly at once


class Signal(NamedTuple):
    """Where the values of one hidden layer came from, for one batch."""

    network: ExactNetwork
    inputs: NDArray[Any]  # one a row
    layer: int
    activated: bool  # whether they are the activation's results, and not its arguments
    error: Floats  # how far each neuron's values may be from the exact ones

    def settle(self, gaps: Floats, owners: NDArray[np.intp], thresholds: Floats) -> None:
        """Give each gap, a value less a threshold, the sign that it has in exact arithmetic.

        `gaps` has a column for each threshold, and `owners` says which neuron's it is.
        """
        # The forward pass has settled every sign, and with it every comparison with 0.
        doubts = ~(np.abs(gaps) > self.error[owners]) & (thresholds != 0)
        doubtful = np.flatnonzero(doubts.any(axis=1))
        for start in range(0, len(doubtful), _EXACT_ROWS):
            chosen = doubtful[start : start + _EXACT_ROWS]
            points = self.inputs[chosen].astype(np.float64).tolist()
            scaled = self.network.signal(points, self.layer, self.activated)
            for row, bit in np.argwhere(doubts[chosen]):
                value = Fraction(scaled[row, 1 + owners[bit]], scaled[row, 0])
                gap = value - Fraction(thresholds[bit])
                gaps[chosen[row], bit] = (gap > 0) - (gap < 0)


class Evaluator:
    """Evaluates one network on rows of finite float64 inputs."""

    def __init__(self, exact: ExactNetwork) -> None:
        self.exact = exact
        self._magnitudes = [_magnitude(weights).T for weights, _ in exact.layers]
        self._rule = exact.output_threshold, exact.lowest_wins
        self._grids = [(_grid(weights), _grid(bias)) for weights, bias in exact.layers]

    @np.errstate(over="ignore", invalid="ignore")
    def rounded(self, rows: Floats) -> list[Floats]:
        """Return each layer's values before its activation, as plain float64 gives them."""
        values: list[Floats] = []
        for depth, (weights, bias) in enumerate(self.exact.layers):
            signal = self.exact.activations[depth - 1](values[-1]) if depth else rows
            values.append(signal @ weights.T + bias)
            if not np.isfinite(values[-1]).all():
                raise InputError(f"layer {depth + 1} overflows float64: scale the inputs down")
        return values

    def settled(self, rows: Floats) -> tuple[list[Floats], Bits]:
        """Return the same values with every near-tie settled, and where that was not exact.

        The second result is layers x inputs. It marks the near-ties beyond a sigmoid or a tanh.
        """
        values = self.rounded(rows)
        doubts = np.zeros((len(values), len(rows)), bool)
        with np.errstate(all="ignore"):  # a bound that overflows leaves its input in doubt
            if (suspects := self._suspects(rows, values)).any():
                doubts[:, suspects] = [*self._doubts(rows[suspects], [v[suspects] for v in values])]
        doubtful = np.flatnonzero(doubts.any(axis=0))
        for start in range(0, len(doubtful), _EXACT_ROWS):
            chosen = doubtful[start : start + _EXACT_ROWS]
            for value, exact in zip(values, self.exact.values(rows[chosen].tolist()), strict=True):
                value[chosen] = exact
        smooth = [False, *(_is_smooth(a) for a in self.exact.activations)]
        return values, doubts & np.logical_or.accumulate(smooth)[:, None]

    @np.errstate(all="ignore")
    def errors(self, rows: NDArray[Any], hidden: list[Floats]) -> list[tuple[Floats, Floats]]:
        """Bound each hidden neuron's error on a whole batch, before and after its activation."""
        size = np.full(rows.shape[1], max(float(rows.max()), -float(rows.min())))
        inherited = np.zeros(len(size))
        bounds = []
        for depth, activation in enumerate(self.exact.activations):
            error = self._error(depth, size, inherited)
            stretch = max(1, abs(activation.slope))
            size = stretch * np.maximum(largest(hidden[depth].T), 1)
            inherited = stretch * error + 16 * _EPSILON * size
            bounds.append((error, inherited))
        return bounds

    def _error(self, depth: int, size: Floats, inherited: Floats) -> Floats:
        """Bound a layer's error, given the size of its signal and the error already in that."""
        weights, bias = self.exact.layers[depth]
        relative = (weights.shape[1] + 2) * _EPSILON
        spread = relative * _magnitude(size) + (1 + relative) * _magnitude(inherited)
        return np.asarray(spread @ self._magnitudes[depth] + relative * np.abs(bias))

    def _suspects(self, rows: Floats, values: list[Floats]) -> Bits:
        """Return the inputs that are near a tie by one bound for the whole batch."""
        size = np.full(rows.shape[1], max(rows.max(initial=0), -rows.min(initial=0)))
        inherited, suspects = 0 * size, np.zeros(len(rows), bool)
        # Logic gates have many ties, but round nothing: each value is a small multiple of 1/grid.
        grid = _grid(rows) if self._grids[0][0] < np.inf else np.inf
        for depth, activation in enumerate([*self.exact.activations, None]):
            error = self._error(depth, size, inherited)
            grid = max(grid * self._grids[depth][0], self._grids[depth][1])
            if unrounded := error.max() * grid < len(size):  # so every sum is below 2^52 / grid
                error[:] = 0
            if activation is None:
                break
            sizes = np.abs(values[depth])
            if not unrounded and not (clear := sizes > error).all():
                suspects |= ~clear.all(axis=1)
            stretch = max(1, abs(activation.slope))
            size = np.full(len(error), stretch * sizes.max(initial=1))
            inherited = stretch * error + 16 * _EPSILON * size
            grid = (
                grid * _grid(activation.slope)
                if unrounded and not _is_smooth(activation)
                else np.inf
            )
            if size[0] * grid < 2**52:
                inherited[:] = 0
        error = np.broadcast_to(error, values[-1].shape)
        return suspects | close_contests(values[-1], error, *self._rule)

    def _doubts(self, rows: Floats, values: list[Floats]) -> Iterator[Bits]:
        """For each layer, yield the inputs whose bits or class rounding may have changed."""
        signal, inherited = rows, np.zeros((len(rows), 1))
        for depth in range(len(values)):
            error = self._error(depth, signal, inherited)
            if depth == len(self.exact.activations):
                yield close_contests(values[depth], error, *self._rule)
            else:
                close = ~(np.abs(values[depth]) > error) & (error != 0)
                yield close.any(axis=1)
                signal, inherited = _pass_on(self.exact.activations[depth], values[depth], error)


def _pass_on(activation: Activation, values: Floats, error: Floats) -> tuple[Floats, Floats]:
    """Return the activation's values, and their error if its arguments are off by `error`."""
    signal = activation(values)
    if activation.name == "step":
        return signal, 1.0 * (~(np.abs(values) > error) & (error != 0))
    if activation.name == "relu":
        return signal, np.where(values < -error, 0.0, error)
    error = max(1, abs(activation.slope)) * error
    rounds = values < 0 if activation.name == "leaky_relu" else True
    return signal, error + rounds * (16 * _EPSILON * np.abs(signal) + _TINY)


def _magnitude(values: Floats) -> Floats:
    return np.where(values == 0, 0.0, np.abs(values) + _TINY)


def _is_smooth(activation: Activation) -> bool:
    return activation.name in ("sigmoid", "tanh")


@np.errstate(over="ignore")
def _grid(values: Floats | float) -> float:
    """Return a small power of two whose product with each value is whole, or else infinity."""
    grids = 1.0, 2.0, 4.0, 16.0, 256.0, 65536.0
    return next((g for g in grids if np.all(np.rint(values * g) == values * g)), np.inf)
