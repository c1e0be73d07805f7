"""Networks as generalised fuzzy sets: functions from the inputs to the idempotent semiring."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from nialg import limits
from nialg.errors import InputError
from nialg.layer_algebra.semiring import SemiringPolynomial
from nialg.layer_algebra.subnetworks import Subnetwork
from nialg.layer_algebra.valuations import checked_options, valuation
from nialg.networks.network import Network
from nialg.networks.neurons import Layers
from nialg.public import public

# A fuzzy set is kept as a sum of products. A factor is (subnetwork, layer, threshold), which
# stands for that layer's valuation. A product is a set of (factor, exponent) pairs.
_Factor: TypeAlias = tuple[Subnetwork, int, float]
_Product: TypeAlias = frozenset[tuple[_Factor, int]]


@public("nialg.layer_algebra")
@dataclass(frozen=True, init=False, repr=False)
class FuzzySet:
    """A network as a generalised fuzzy set: a function from inputs to the semiring.

    An input's degree of membership is the sum of its valuations on the chosen layers. `+` (union)
    and `*` (intersection) are pointwise. Two fuzzy sets compare equal when the semiring's laws
    alone make them so; unequal ones may still be the same function.

    Args:
        network: A `Network` or a `Subnetwork`.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        threshold: A neuron reads the variables whose weights exceed this in size. It shapes the
            monomials, and leaves the activations alone.

    Raises:
        InputError: If a layer is not a hidden layer, or its outputs can be negative.

    Examples:
        >>> f = FuzzySet(Network([([[1], [-1]], None), ([[1, 1]], None)]))
        >>> f([2]), (f * f)([-3]), f + f == f
        (2*x1*x2, 9*x1*x3, True)
    """

    _products: frozenset[_Product]

    def __init__(
        self, network: Network | Subnetwork, *, layers: Layers = None, threshold: float = 0.0
    ) -> None:
        part, chosen, least = checked_options(network, layers, threshold)
        products = (frozenset([((part, layer, least), 1)]) for layer in chosen)
        object.__setattr__(self, "_products", frozenset(products))

    @staticmethod
    def _of(products: Iterable[_Product]) -> FuzzySet:
        result = object.__new__(FuzzySet)
        object.__setattr__(result, "_products", frozenset(products))
        return result

    @staticmethod
    def empty() -> FuzzySet:
        """Return the fuzzy set that is 0 everywhere, which is the identity of `+`."""
        return FuzzySet._of([])

    @staticmethod
    def universe() -> FuzzySet:
        """Return the fuzzy set that is 1 everywhere, which is the identity of `*`."""
        return FuzzySet._of([frozenset()])

    def __call__(self, input: ArrayLike, *, timeout: float | None = None) -> SemiringPolynomial:
        """Compute an input's degree of membership.

        Args:
            input: One input of the network.
            timeout: The most seconds to spend. The default is no limit.

        Returns:
            The degree, as a polynomial.

        Raises:
            InputError: If the input has the wrong size.
            LimitError: If there are too many factors or terms to multiply.
            UndecidedError: If the time runs out.
        """
        count = sum(power for product in self._products for _, power in product)
        limits.enforce("MAX_TERMS", count, "factors to multiply", "multiply fewer fuzzy sets")
        with limits.time_limit(timeout):
            values = {
                (part, layer, least): valuation(part, input, layers=layer, threshold=least)[0]
                for part, layer, least in self._factors()
            }
            one = SemiringPolynomial({(): 1})
            products = (
                math.prod((values[f] for f, power in product for _ in range(power)), start=one)
                for product in self._products
            )
            return sum(products, SemiringPolynomial())

    def _factors(self) -> set[_Factor]:
        return {factor for product in self._products for factor, _ in product}

    def _check(self, other: FuzzySet) -> None:
        if not isinstance(other, FuzzySet):
            raise InputError(f"expected a FuzzySet, not {other!r:.60}")
        # The same variable would mean different neurons in networks of different shapes.
        if len({part.network.sizes for part, _, _ in self._factors() | other._factors()}) > 1:
            raise InputError("only fuzzy sets of networks with the same sizes can be combined")

    def __add__(self, other: FuzzySet) -> FuzzySet:
        self._check(other)
        return self._of(self._products | other._products)

    def __mul__(self, other: FuzzySet) -> FuzzySet:
        self._check(other)
        count = len(self._products) * len(other._products)
        limits.enforce("MAX_TERMS", count, "terms in a product", "multiply their values instead")
        return self._of(
            frozenset((Counter(dict(ours)) + Counter(dict(theirs))).items())
            for ours in self._products
            for theirs in other._products
        )

    def __repr__(self) -> str:
        if not (factors := self._factors()):
            return f"FuzzySet.{'universe' if self._products else 'empty'}()"
        layers = ", ".join(map(str, sorted({layer for _, layer, _ in factors})))
        sizes = "-".join(map(str, factors.pop()[0].network.sizes))
        return f"<FuzzySet on layers {layers} of a {sizes} network>"
