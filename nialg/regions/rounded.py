"""Forward passes in floating point, to tell whether a model that rounds bears a witness out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.regions.conditions import Case, as_arrays
from nialg.regions.problem import Problem
from nialg.regions.witness import Point, Witness


class RoundedPass:
    """A problem's network as a model computes it, with every value in one type of float."""

    @np.errstate(over="ignore")
    def __init__(self, problem: Problem, precision: str) -> None:
        self._problem = problem
        self.precision = precision
        self._layers = [
            [part.astype(precision) for part in pair] for pair in problem.network.layers
        ]

    @np.errstate(over="ignore")
    def inputs(self, points: ArrayLike | Sequence[Point]) -> NDArray[Any]:
        """Round points to floats of this type: those in the box, where an input's range has any."""
        lower, upper = self._problem.inner
        nearest = np.array(points, float).astype(self.precision)
        inward = np.where(nearest < lower, np.nextafter(nearest, np.inf), nearest)
        inward = np.where(nearest > upper, np.nextafter(nearest, -np.inf), inward)
        return np.where((lower <= inward) & (inward <= upper), inward, nearest)

    def witnesses(self, points: Sequence[Point]) -> list[Witness]:
        """Return each point with the word and the class that this arithmetic gives it."""
        return self._problem.labelled(points, self._values(points))[0]

    @np.errstate(invalid="ignore")
    def meets(self, point: Point, cases: Sequence[Case]) -> bool:
        """Whether the rounded outputs at a point meet every condition of some case."""
        outputs = self._values([point])[-1][0]
        for case in cases:
            weights, bias = as_arrays(case, len(outputs))
            margins = weights @ outputs + bias
            if np.where([each.strict for each in case], margins > 0, margins >= 0).all():
                return True
        return False

    @np.errstate(all="ignore")  # a narrow type may overflow, as the model would
    def _values(self, points: Sequence[Point]) -> list[NDArray[Any]]:
        values = [self.inputs(points)]
        slopes = [1.0, *(float(each.slope) for each in self._problem.network.activations)]
        for (weights, bias), slope in zip(self._layers, slopes, strict=True):
            signal = np.where(values[-1] > 0, values[-1], slope * values[-1])
            values.append(signal @ weights.T + bias)
        return values[1:]


@np.errstate(over="ignore")
def rounded_passes(problem: Problem) -> list[RoundedPass]:
    """Return a pass in each type that the model may compute in, the narrowest first.

    A `Network` does not record the type. But only weights that are float16 can have come from it.
    """
    arrays = [array for layer in problem.network.layers for array in layer]
    half = ["float16"] if all((array.astype("float16") == array).all() for array in arrays) else []
    return [RoundedPass(problem, precision) for precision in [*half, "float32", "float64"]]
