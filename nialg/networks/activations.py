"""Activation functions, and the threshold map that turns a pre-activation into a bit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.errors import InputError
from nialg.public import public

NAMES = ("step", "relu", "leaky_relu", "sigmoid", "tanh")


def fires(pre_activations: ArrayLike, *, strict: bool = False) -> Bits:
    """Apply the threshold map: a bit is [pre-activation >= 0], or [> 0] if `strict`.

    >>> fires([-1, 0, 1]).tolist(), fires([-1, 0, 1], strict=True).tolist()
    ([False, True, True], [False, False, True])
    """
    bits: Bits = (np.greater if strict else np.greater_equal)(pre_activations, 0)
    return bits


@public("nialg")
@dataclass(frozen=True, slots=True)
class Activation:
    """An activation function, which can be called on an array of pre-activations.

    Attributes:
        name: "step", "relu", "leaky_relu", "sigmoid" or "tanh".
        slope: A leaky ReLU's slope below zero, and 0 for the others.

    Examples:
        >>> Activation.parse("leaky_relu:0.5")([-2, 3]).tolist()
        [-1.0, 3.0]
    """

    name: str
    slope: float = 0.0

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"unknown activation {self.name!r}: choose from {', '.join(NAMES)}")
        if not isinstance(self.slope, int | float) or not math.isfinite(self.slope):
            raise InputError(f"a slope must be a finite number, not {self.slope!r}")
        if self.slope and self.name != "leaky_relu":
            raise InputError(f"only leaky_relu takes a slope, not {self.name}")

    @classmethod
    def parse(cls, text: "str | Activation") -> "Activation":
        """Read "tanh" or "leaky_relu:0.1". A bare "leaky_relu" has torch's slope, 0.01.

        Args:
            text: The activation's name, with any slope after a colon.
        """
        if isinstance(text, Activation):
            return text
        if not isinstance(text, str):
            raise InputError(f"an activation is a name such as 'relu', not {text!r:.60}")
        name, colon, slope = text.strip().lower().partition(":")
        name = name.replace("-", "_").replace("leakyrelu", "leaky_relu")
        if name not in NAMES:
            return cls(text)  # refused under the user's own spelling
        try:
            value = float(slope) if colon else 0.01 if name == "leaky_relu" else 0.0
        except ValueError:
            raise InputError(f"write a slope as in 'leaky_relu:0.1', not {text!r}") from None
        return cls(name, value)

    @property
    def non_negative(self) -> bool:
        """Whether its value is never negative."""
        return self.name in ("step", "relu", "sigmoid")

    def __call__(self, values: ArrayLike) -> Floats:
        z: Floats = np.asarray(values, np.float64)
        match self.name:
            case "step":
                return fires(z).astype(np.float64)
            case "relu":
                return np.maximum(z, 0.0)
            case "leaky_relu":
                return np.where(z >= 0, z, self.slope * z)
            case "sigmoid":
                small = np.exp(-np.abs(z))  # never overflows
                return np.where(z >= 0, 1.0, small) / (1.0 + small)
        return np.tanh(z)

    def __str__(self) -> str:
        return f"{self.name}:{self.slope!r}" if self.name == "leaky_relu" else self.name

    def __repr__(self) -> str:
        return f"<Activation {self}>"


# One activation for every hidden layer, or one for each: a sequence, or names joined by commas.
Activations: TypeAlias = str | Activation | Iterable[str | Activation]


def per_layer(activation: Activations, hidden: int) -> tuple[Activation, ...]:
    """Return the activation of each of `hidden` layers."""
    if isinstance(activation, str) and "," in activation:
        activation = activation.split(",")
    if isinstance(activation, str) or not isinstance(activation, Iterable):
        return (Activation.parse(activation),) * hidden
    listed = tuple(map(Activation.parse, activation))
    if len(listed) != hidden:
        raise InputError(f"{len(listed)} activations were given for {hidden} hidden layers")
    return listed
