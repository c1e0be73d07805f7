"""A network in rational arithmetic, where every float stands for its exact value.

Each layer is an integer matrix over one denominator, which spares flint a gcd at every step.
A sigmoid or a tanh has no rational value, so it is taken in float64, at the float nearest to its
exact argument. That is no longer exact, but it still depends on the one input alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import lcm, ulp
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz, fmpz_mat
from numpy.typing import NDArray

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.networks.activations import Activation
from nialg.networks.classes import decide

# Python integers, with a row (q, q z_1, q z_2, ...) for each input, for some q > 0.
_Scaled: TypeAlias = NDArray[Any]


def integers(values: Sequence[float | Fraction]) -> tuple[list[int], int]:
    """Return the values' numerators over their least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


@dataclass(frozen=True, eq=False)
class ExactNetwork:
    """A Network's layers and its rule for the class, evaluated without rounding."""

    layers: Sequence[tuple[Floats, Floats]]
    activations: Sequence[Activation]
    output_threshold: float
    lowest_wins: bool

    @cached_property
    def _matrices(self) -> list[Any]:
        """Each layer as a map of (1, x), times a positive number that makes it whole."""
        matrices = []
        for weights, bias in self.layers:
            limits.checkpoint()
            rows = np.vstack([np.eye(1, weights.shape[1] + 1), np.column_stack([bias, weights])])
            distinct, places = np.unique(rows.ravel(), return_inverse=True)
            whole = np.array([*map(fmpz, integers(distinct.tolist())[0])], object)
            matrices.append(fmpz_mat(*rows.shape, whole[places].tolist()))
        return matrices

    def values(self, points: Sequence[Sequence[float | Fraction]]) -> list[Floats]:
        """Return each hidden layer's pre-activations and then the outputs, a row for each point.

        They are rounded at the very end, and in such a way that no sign and no class changes.
        """
        passes = list(self._layers(points))
        values = [nearest for _, nearest in passes]
        self._part_false_ties(values[-1], passes[-1][0])
        return values

    def signal(self, points: Sequence[Sequence[float]], layer: int, activated: bool) -> _Scaled:
        """Return a hidden layer's values, before or after its activation, with no rounding."""
        scaled, nearest = next(islice(self._layers(points), layer - 1, None))
        return _activate(self.activations[layer - 1], scaled, nearest) if activated else scaled

    def _layers(
        self, points: Sequence[Sequence[float | Fraction]]
    ) -> Iterator[tuple[_Scaled, Floats]]:
        """Yield each layer's values before its activation, exactly and as the nearest floats."""
        scaled = _scaled(points)
        for depth, matrix in enumerate(self._matrices):
            limits.checkpoint()
            product = matrix * fmpz_mat(scaled.T.tolist())
            scaled = np.array([*map(int, product.entries())], object).reshape(-1, len(points)).T
            nearest = (scaled[:, 1:] / scaled[:, :1]).astype(np.float64)
            underflowed = nearest == 0
            nearest[underflowed] = np.sign(scaled[:, 1:][underflowed]) * ulp(0.0)
            yield scaled, nearest
            if depth < len(self.activations):
                scaled = _activate(self.activations[depth], scaled, nearest)

    def _part_false_ties(self, outputs: Floats, scaled: _Scaled) -> None:
        """Move each losing output that was rounded onto a tie to the next float on its own side."""
        if outputs.shape[1] == 1:
            numerator, denominator = self.output_threshold.as_integer_ratio()
            tied = outputs == self.output_threshold
            tied &= scaled[:, 1:] * denominator < scaled[:, :1] * numerator
        else:
            exact = scaled[:, 1:]
            best = np.arange(len(exact))[:, None], decide(exact, 0, self.lowest_wins)[:, None]
            tied = (outputs == outputs[best]) & (exact != exact[best])
        outputs[tied] = np.nextafter(outputs[tied], np.inf if self.lowest_wins else -np.inf)

    def affine(self, firing: Sequence[Bits]) -> list[Any]:
        """Return each layer's map of (1, x), where the first (leaky) ReLU layers fire as given.

        A map is an integer matrix, correct up to a positive factor. Row 0 is the constant 1, and
        row j + 1 is unit j. There is one more map than there are patterns.
        """
        maps = self._matrices[:1]
        for depth, on in enumerate(firing[: len(self.activations)]):
            below, above = map(fmpz, self.activations[depth].slope.as_integer_ratio())
            diagonal = fmpz_mat(len(on) + 1, len(on) + 1)
            for unit, bit in enumerate([True, *on]):
                diagonal[unit, unit] = above if bit else below
            maps.append(self._matrices[depth + 1] * diagonal * maps[-1])
        return maps


def _scaled(points: Sequence[Sequence[float | Fraction]]) -> _Scaled:
    return np.array([integers((1.0, *point))[0] for point in points], object)


def _activate(activation: Activation, scaled: _Scaled, nearest: Floats) -> _Scaled:
    if activation.name not in ("relu", "leaky_relu"):
        return _scaled(activation(np.ascontiguousarray(nearest)).tolist())
    below, above = activation.slope.as_integer_ratio()
    return np.where(scaled >= 0, scaled * above, scaled * below)
