"""An input, with the word and the class that an exact forward pass gave it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from nialg.arrays import Floats
from nialg.networks.classes import Label
from nialg.printing import one_line
from nialg.public import public

# A coordinate is a Fraction only where no float equals it.
Point: TypeAlias = tuple[float | Fraction, ...]

_SHOWN = 8


@public("nialg")
@dataclass(frozen=True, slots=True, repr=False)
class Witness:
    """An input, with the word and the class that the network gives it in exact arithmetic.

    Attributes:
        point: The exact coordinates: floats, and a `Fraction` where no float will do.
        word: The input's word.
        predicted: The input's class.

    Examples:
        >>> witness = Witness((0.5, Fraction(1, 3)), "11", 0)
        >>> print(witness, witness.rounded)
        (0.5, 1/3) gives 11, class 0 True
    """

    point: Point
    word: str
    predicted: Label

    @property
    def input(self) -> Floats:
        """The floats nearest to the point."""
        return np.array(self.point, np.float64)

    @property
    def rounded(self) -> bool:
        """Whether `input` differs from `point`, and so may give another word."""
        return any(isinstance(value, Fraction) for value in self.point)

    def to_dict(self) -> dict[str, Any]:
        """Return the witness for JSON. If it is `rounded`, "point" has its fractions as text."""
        # flint prints numbers of any length, and Python does not.
        texts = (str(fmpq(*value.as_integer_ratio())) for value in self.point)
        exact = {"point": list(texts)} if self.rounded else {}
        plain = {"word": self.word, "predicted": self.predicted, "input": self.input.tolist()}
        return plain | exact

    def __repr__(self) -> str:
        return f"{spelled(self.point)} gives {self.word}, class {one_line(self.predicted)}"


def spelled(point: Point) -> str:
    """The first coordinates of a point. A long fraction is shown as ~ and the nearest float."""
    shown = [
        f"~{float(x)}" if isinstance(x, Fraction) and x.denominator > 1e18 else str(x)
        for x in point[:_SHOWN]
    ]
    more = f", and {len(point) - _SHOWN:,} more" if len(point) > _SHOWN else ""
    return f"({', '.join(shown)}{more})"
