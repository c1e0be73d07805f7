"""Building a Network step by step, folding each run of affine steps into one layer."""

from typing import Any, Literal

import numpy as np

from nialg import limits
from nialg.arrays import Floats, frozen
from nialg.errors import InputError
from nialg.networks.activations import Activation
from nialg.networks.network import Network


class Chain:
    """A network under construction. `width` is the number of values that its last step gives.

    `folded` says whether steps were merged, so that the weights may have been rounded.

    >>> chain = Chain(1)
    >>> chain.scale(2)
    >>> chain.linear([[3]], [1])
    >>> chain.network()([1]).tolist()
    [7.0]
    """

    def __init__(self, width: int) -> None:
        self.width, self.folded = width, False
        self.logits: bool | Literal["sigmoid"] = False  # as a `Network` has it
        self._layers: list[tuple[Floats, Floats]] = []
        self._activations: list[Activation] = []
        self._restart()

    def _restart(self) -> None:
        # The layer being built. Until it meets a matrix it is diagonal, and is held as a vector.
        self._reserve(self.width)
        self._weights: Floats = np.ones(self.width)
        self._bias: Floats = np.zeros(self.width)

    def _reserve(self, numbers: int) -> None:
        held = sum(weights.size for weights, _ in self._layers)
        advice = "use a smaller network"
        limits.enforce("MAX_MEMORY_BYTES", 16 * (held + numbers), "bytes of weights", advice)

    def _vector(self, values: Any, what: str) -> Floats:
        vector = frozen(values, what).ravel()
        if len(vector) not in (1, self.width):
            raise InputError(f"{what} has {len(vector)} values for a layer of {self.width}")
        return vector

    @np.errstate(all="ignore")  # the Network refuses whatever is not finite
    def linear(self, weights: Any, bias: Any = None) -> None:
        """Append the step x -> Wx + b, with W of shape out x in."""
        matrix = frozen(weights, "the weights")
        if matrix.ndim != 2 or matrix.shape[1] != self.width:
            raise InputError(f"weights of shape {matrix.shape} cannot take {self.width} values")
        self._reserve(len(matrix) * self._weights.shape[-1])
        diagonal = self._weights.ndim == 1
        self.folded |= not diagonal or bool((self._weights != 1).any() or self._bias.any())
        self._weights = matrix * self._weights if diagonal else matrix @ self._weights
        self._bias = matrix @ self._bias
        self.width = len(matrix)
        if bias is not None:
            self.shift(bias)

    @np.errstate(all="ignore")
    def shift(self, offsets: Any) -> None:
        """Append the step x -> x + offsets."""
        added = self._vector(offsets, "the bias")
        self.folded |= bool(self._bias.any() and added.any())
        self._bias = self._bias + added

    @np.errstate(all="ignore")
    def scale(self, factors: Any, divisors: Any = 1) -> None:
        """Append the step x -> x * factors / divisors."""
        up, down = self._vector(factors, "the scale"), self._vector(divisors, "the scale")
        if not down.all():
            raise InputError("the model divides by zero")
        self.folded |= bool((up != 1).any() or (down != 1).any())
        self._weights = (self._weights.T * up / down).T
        self._bias = self._bias * up / down

    def batch_norm(self, mean: Any, variance: Any, gain: Any, offset: Any, eps: float) -> None:
        """Append a batch normalisation in eval mode. `gain` and `offset` may be None."""
        spread = self._vector(variance, "the variance") + eps
        if not (spread > 0).all():
            raise InputError("a batch normalisation has a variance that is not positive")
        self.folded = True
        self.shift(-self._vector(mean, "the mean"))
        self.scale(1 if gain is None else gain, np.sqrt(spread))
        self.shift(0 if offset is None else offset)

    def activate(self, activation: Activation) -> None:
        """Append an activation, which makes the affine steps before it one hidden layer."""
        self._layers.append(self._open_layer())
        self._activations.append(activation)
        self._restart()

    def _open_layer(self) -> tuple[Floats, Floats]:
        if self._weights.ndim == 2:
            return self._weights, self._bias
        self._reserve(self.width**2)
        return np.diag(self._weights), self._bias

    def network(self, **options: Any) -> Network:
        """Return the Network, whose output layer is the steps since the last activation."""
        layers = [*self._layers, self._open_layer()]
        return Network(layers, activation=self._activations, logits=self.logits, **options)
