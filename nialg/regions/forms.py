"""Affine functions in floating point, each with a bound on what rounding has done to it.

A sum of n products is off by at most about n 2^-53 times the sum of their magnitudes, in any
order of summation (Higham, Accuracy and Stability of Numerical Algorithms, section 3.1).
`rounding` allows over twice that, which also pays for the rounding of the error bounds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nialg.networks.arrays import Floats

# Underflow costs under 1e-307 an operation. No factor exceeds HUGE, so TINY pays for all of it.
HUGE, TINY = 1e100, 1e-190


def rounding(terms: int) -> float:
    """A generous relative error for a sum of this many products."""
    return (terms + 4) * 2.0**-52


class Domain:
    """A box in homogeneous coordinates: the first is fixed at 1 and carries the constant term."""

    __slots__ = ("centre", "free", "lower", "magnitude", "radius", "upper")

    def __init__(self, lower: Floats, upper: Floats) -> None:
        self.lower, self.upper = np.append(1.0, lower), np.append(1.0, upper)
        self.magnitude = np.maximum(-self.lower, self.upper)
        # These three only guide the solver, so they may be rounded.
        self.centre = (self.lower + self.upper) / 2
        self.radius = (self.upper - self.lower) / 2
        self.free = np.flatnonzero(self.lower < self.upper)

    def widened(self, count: int) -> "Domain":
        """With `count` more coordinates, each in [-1, 1]."""
        ones = np.ones(count)
        return Domain(np.append(self.lower[1:], -ones), np.append(self.upper[1:], ones))


@dataclass(slots=True)  # not frozen: the search makes very many
class Forms:
    """Functions z_j with |z_j(x) - rows[j].x| <= error[j], on some part of the domain."""

    domain: Domain
    rows: Floats
    error: Floats

    def _slack(self, terms: int) -> Floats:
        """The error of each, plus its share in the rounding of a sum of this many terms."""
        gamma = rounding(terms)
        slack: Floats = self.error + gamma * (np.abs(self.rows) @ self.domain.magnitude)
        return slack * (1 + gamma) + TINY

    def map(self, weights: Floats, bias: Any = 0.0) -> "Forms":
        """The functions weights.z + bias."""
        rows = weights @ self.rows
        rows[:, 0] += bias
        terms = len(self.rows)
        error = np.abs(weights) @ self._slack(terms) + rounding(terms) * np.abs(bias) + TINY
        return Forms(self.domain, rows, error)

    def scaled(self, factors: Floats, bias: Any = 0.0) -> "Forms":
        """The functions factors[j] z_j + bias[j]."""
        rows = factors[:, None] * self.rows
        rows[:, 0] += bias
        error = np.abs(factors) * self._slack(1) + rounding(1) * np.abs(bias) + TINY
        return Forms(self.domain, rows, error)

    def bounds(self) -> tuple[Floats, Floats]:
        """For each function, a number below it and a number above it."""
        ends = self.rows * self.domain.lower, self.rows * self.domain.upper
        slack = self._slack(self.rows.shape[1])
        return np.minimum(*ends).sum(axis=1) - slack, np.maximum(*ends).sum(axis=1) + slack

    def positive_at(self, point: Floats) -> bool:
        """True only if every function is above 0 at a point of the domain."""
        return bool((self.rows @ point > self._slack(len(point))).all())

    def negative(self, weights: Floats) -> bool:
        """True only if weights.z is below 0 everywhere."""
        row, domain = weights @ self.rows, self.domain
        most = np.maximum(row * domain.lower, row * domain.upper).sum()
        slack = np.abs(weights) @ self._slack(sum(self.rows.shape)) + TINY
        return bool(-np.inf < most + slack < 0)  # after an overflow, nothing is known

    def joined(self, other: "Forms") -> "Forms":
        """These functions, and then the other's."""
        rows = np.concatenate([self.rows, other.rows])
        return Forms(self.domain, rows, np.concatenate([self.error, other.error]))

    def on(self, domain: Domain) -> "Forms":
        """The same functions on a widened domain."""
        rows = np.zeros((len(self.rows), len(domain.lower)))
        rows[:, : self.rows.shape[1]] = self.rows
        return Forms(domain, rows, self.error)

    def __neg__(self) -> "Forms":
        return Forms(self.domain, -self.rows, self.error)

    def __getitem__(self, chosen: Any) -> "Forms":
        return Forms(self.domain, self.rows[chosen], self.error[chosen])
