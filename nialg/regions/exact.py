"""The network in rational arithmetic, where every float stands for its exact value.

Each layer is an integer matrix over one denominator, which spares flint a gcd at every step.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat

from nialg.codes.words import Bits
from nialg.networks.network import Network
from nialg.regions.witness import Point


def integers(values: Sequence[float | Fraction]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


class ExactNetwork:
    """Works on vectors (q, q z_1, q z_2, ...) for some q > 0, so only signs and ratios count."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._slopes = [tuple(map(fmpz, a.slope.as_integer_ratio())) for a in network.activations]
        self._matrices = []
        for weights, bias in network.layers:
            rows = np.vstack([np.eye(1, weights.shape[1] + 1), np.column_stack([bias, weights])])
            self._matrices.append(fmpz_mat(*rows.shape, integers(rows.ravel().tolist())[0]))

    def forward(self, point: Point, strict: bool) -> tuple[Bits, int]:
        """The bit of every hidden neuron, and the position of the class."""
        values: list[Any] = integers((1.0, *point))[0]
        bits: list[bool] = []
        for matrix, (below, above) in zip(self._matrices, self._slopes, strict=False):
            values = (matrix * fmpz_mat(len(values), 1, values)).entries()
            firing = [z > 0 for z in values] if strict else [z >= 0 for z in values]
            values = [z * (above if on else below) for z, on in zip(values, firing, strict=True)]
            bits += firing[1:]
        one, *outputs = (self._matrices[-1] * fmpz_mat(len(values), 1, values)).entries()
        if len(outputs) == 1:
            numerator, denominator = self._network.output_threshold.as_integer_ratio()
            return np.array(bits), int(outputs[0] * denominator >= one * numerator)
        best = min(outputs) if self._network.lowest_wins else max(outputs)
        return np.array(bits), outputs.index(best)

    def affine(self, firing: Sequence[Bits]) -> list[Any]:
        """Each layer's map of (1, x) where the first layers fire as given, up to a factor > 0.

        Row 0 is the constant 1, and row j + 1 is unit j. There is one more map than patterns.
        """
        maps = [self._matrices[0]]
        for matrix, (below, above), on in zip(
            self._matrices[1:], self._slopes, firing, strict=False
        ):
            diagonal = fmpz_mat(len(on) + 1, len(on) + 1)
            for unit, bit in enumerate([True, *on]):
                diagonal[unit, unit] = above if bit else below
            maps.append(matrix * diagonal * maps[-1])
        return maps
