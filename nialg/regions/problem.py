"""A network, a box and the options of a question about them, checked once."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from copy import copy
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise
from math import ulp
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats, check_columns
from nialg.codes.words import Bits, as_strings, whole_number
from nialg.errors import InputError, LimitError
from nialg.jobs import cores
from nialg.kernels.regions.layout import HUGE
from nialg.models.adapters import as_network
from nialg.models.protocol import AnyModel
from nialg.networks.activations import fires
from nialg.networks.box import Box
from nialg.networks.classes import Label, decide, position_of
from nialg.networks.exact import integers
from nialg.networks.network import Network, evaluator
from nialg.networks.neurons import Layers, neurons_of
from nialg.networks.unknowns import Subject
from nialg.regions.conditions import Case, Condition, winning
from nialg.regions.witness import Point, Witness
from nialg.storage import reading

# For each hidden neuron of every layer: 1 if it fires, -1 if it is silent, 0 if that is open.
Signs: TypeAlias = NDArray[np.int8]


class Problem:
    """Layers count from 0 here: `spans[k]` is where hidden layer k + 1 lies among the signs.

    `about` is what must be known of the model: its "words", its "classes" or its output "values".
    """

    def __init__(
        self,
        model: AnyModel,
        box: Box,
        *,
        about: Subject,
        predicted: Label = None,
        layers: Layers = None,
        strict: bool = False,
        jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.network = network = piecewise_linear(model)
        self.about: Subject = "classes" if about == "words" and predicted is not None else about
        network.check_provable(self.about)
        self._take(box)
        self.strict = bool(strict)
        self.spans = [slice(*ends) for ends in pairwise([0, *accumulate(network.sizes[1:-1])])]
        neurons = neurons_of(network, layers=layers)
        if not neurons[0].layer:
            raise InputError("layer 0 is for inputs that are 0 or 1, and a box holds real numbers")
        # The position among the signs of x1, x2, ...
        self.kept = np.array([self.spans[layer - 1].start + unit for layer, unit in neurons])
        self.hidden = self.spans[-1].stop
        # The position of the class asked about; None if the class does not matter.
        self.winner = None if predicted is None else position_of(predicted, network.classes)
        self.predicted = None if self.winner is None else network.classes[self.winner]
        self.case = winning(network, self.winner)  # what the outputs of such an input meet
        self.exact, self.rounded = evaluator(network).exact, evaluator(network).rounded
        self.jobs = cores() if jobs is None else whole_number(jobs, "jobs", 1)
        if executor is not None and not hasattr(executor, "submit"):
            raise InputError(
                f"executor must be a concurrent.futures.Executor, not {executor!r:.60}"
            )
        self.executor = executor

    def on(self, box: Box) -> "Problem":
        """Return the same question about another box."""
        other = copy(self)
        other._take(box)
        return other

    def _take(self, box: Box) -> None:
        _check_box(self.network, box)
        self.box = box
        # A proof covers the `outer` box of floats, and a witness is taken from the `inner` one.
        nearest, away = np.array([box.lower, box.upper]), np.array([[-np.inf], [np.inf]])
        self.bounds = nearest.astype(object) if box.exact is None else np.array(box.exact, object)
        excess = (self.bounds > nearest).astype(int) - (self.bounds < nearest)
        self.outer = np.where(excess * np.sign(away) > 0, np.nextafter(nearest, away), nearest)
        self.inner = np.where(excess * np.sign(away) < 0, np.nextafter(nearest, -away), nearest)
        self._floatless = np.flatnonzero(self.inner[0] > self.inner[1]).tolist()

    def counts(self, witness: Witness) -> bool:
        """Whether an input has the class asked about, if there is one."""
        return self.winner is None or witness.predicted == self.predicted

    def witness(self, point: Point) -> tuple[Witness, Bits]:
        """Return a point's word and class, and the bits of all its hidden neurons."""
        found, bits = self.witnesses([point])
        return found[0], bits[0]

    def witnesses(self, points: Floats | list[Point]) -> tuple[list[Witness], Bits]:
        """Evaluate points exactly. Floats that rounding put outside the box are first moved in."""
        floats = np.clip(np.asarray(points, float), *self.inner) + 0.0
        rows, fractions = floats.tolist(), bool(self._floatless)
        for k, row in enumerate(rows if fractions or isinstance(points, list) else ()):
            for index in self._floatless:
                row[index] = self.bounds[0, index]
            for index, value in enumerate(points[k]):
                if isinstance(value, Fraction):
                    row[index], fractions = value, True
        values = self.exact.values(rows) if fractions else self.network.forward(floats)
        return self.labelled(map(tuple, rows), values)

    def observe(self, values: Sequence[Floats]) -> tuple[Bits, NDArray[np.intp]]:
        """From each layer's pre-activations: every hidden bit, and the position of the class."""
        bits = fires(np.hstack(values[:-1]), strict=self.strict)
        return bits, decide(values[-1], self.network.output_threshold, self.network.lowest_wins)

    def labelled(
        self, points: Iterable[Point], values: Sequence[Floats]
    ) -> tuple[list[Witness], Bits]:
        """Return the points with the words and classes of these values, and every hidden bit."""
        bits, winners = self.observe(values)
        words = as_strings(bits.take(self.kept, axis=1))
        labels = [self.network.classes[winner] for winner in winners.tolist()]
        return list(map(Witness, points, words, labels)), bits

    def meets(self, point: Point, cases: Sequence[Case]) -> bool:
        """Whether the exact outputs at a point meet every condition of some case."""
        *hidden, outputs = (values[0] for values in self.exact.values([point]))

        @cache
        def unrounded() -> list[Fraction]:  # far slower than the outputs rounded once
            last = np.array(self.exact.affine([z > 0 for z in hidden])[-1].tolist(), object)
            one, *scaled = map(int, last @ np.array(integers((1.0, *point))[0], object))
            return [Fraction(value, one) for value in scaled]

        def holds(condition: Condition) -> bool:
            terms, bias, strict = condition
            value = bias + sum(w * Fraction(outputs[k]) for k, w in terms)
            if abs(value) <= sum(4 * abs(w) * Fraction(ulp(outputs[k])) for k, w in terms):
                value = bias + sum(w * unrounded()[k] for k, w in terms)
            return value > 0 if strict else value >= 0

        return any(all(map(holds, case)) for case in cases)

    def confirm(
        self, point: Point, cases: Sequence[Case], cubes: Sequence[Signs] | None
    ) -> Witness | None:
        """Return a point's witness if it exactly meets a case, and lies in a cube if any."""
        witness, bits = self.witness(point)
        signs = np.where(bits, 1, -1)
        if cubes is not None and not (np.array(cubes) * signs >= 0).all(axis=1).any():
            return None
        return witness if () in cases or self.meets(witness.point, cases) else None

    def pattern(self, signs: Signs) -> str:
        """The words that agree with the signs: a word with * for each open neuron."""
        return "".join("0*1"[sign + 1] for sign in signs[self.kept].tolist())


def piecewise_linear(model: AnyModel) -> Network:
    """Return the model as a Network, and refuse one whose regions are not polyhedra."""
    if (network := as_network(model, exact=True)) is None:
        raise InputError(
            "a box needs a Network, or a torch module or MLPClassifier that is a plain chain of "
            f"dense layers, not this {type(model).__name__}"
        )
    for layer, activation in enumerate(network.activations, 1):
        if activation.name not in ("relu", "leaky_relu"):
            raise InputError(
                f"layer {layer} has the activation {activation.name}; "
                "a box can be searched only for relu and leaky_relu"
            )
    return network


def _check_box(network: Network, box: Box) -> None:
    if not isinstance(box, Box):
        raise InputError(f"expected a Box, as in nialg.Box(lower, upper), not {box!r:.60}")
    if len(box.lower) != network.sizes[0]:
        raise InputError(
            f"the network takes {network.sizes[0]} values, but the box bounds {len(box.lower)}"
        )
    check_columns(network.input_names, box.columns, "the model's inputs")
    if len(box.shape) > 1:
        with reading.about("the box"):
            network.forward(np.empty((0, *box.shape)))  # which checks the axes, as it does for data
    _check_range(network, box)
    # Flooring at 1 makes this a bound on every weight and coefficient, as well as every value.
    size = np.maximum(-box.lower, box.upper)
    slopes = [0.0, *(activation.slope for activation in network.activations)]
    largest = [size.max(), abs(network.output_threshold)]
    with np.errstate(over="ignore", invalid="ignore"):
        for (weights, bias), slope in zip(network.layers, slopes, strict=True):
            signal = np.maximum(size, 1) * max(abs(slope), 1)
            size = np.abs(weights) @ signal + np.abs(bias)
            largest += [signal.max(), size.max()]
    if not np.max(largest) <= HUGE:
        raise LimitError(
            f"bounds on the network's values in this box pass {HUGE:g}: "
            "use a smaller box or smaller weights"
        )


def _check_range(network: Network, box: Box) -> None:
    """Refuse a box in other units than the network's, on which any verdict would mislead."""
    if network.input_range is None:
        return
    lower, upper = network.input_range
    # Published boxes are rounded, and so leave the range by a hair.
    slack = 1e-6 * (np.maximum(-box.lower, box.upper) + np.nan_to_num(upper - lower, posinf=0))
    if (outside := (box.lower + slack < lower) | (box.upper - slack > upper)).any():
        at = outside.argmax()
        raise InputError(
            f"the box gives input {at} the values [{box.lower[at]:g}, {box.upper[at]:g}], but the "
            f"network is made for [{lower[at]:g}, {upper[at]:g}]. Check the units: a .nnet file "
            "takes raw inputs, or with --normalised (normalised=True) the normalised ones that "
            "VNN-LIB files use"
        )
