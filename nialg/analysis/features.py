"""Feature maps (Algorithm 4.2.1 of the neural-ideals paper).

An event splits the inputs in two: a neuron fires, an input is of a class, or a pseudo-monomial
is 1. Its maps are the mean input on each side, and their difference. That is a correlation in
the data, not a cause.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg import limits
from nialg.algebra.polynomial import Polynomial
from nialg.arrays import Floats, flatten, frozen
from nialg.codes.words import Bits, neuron_numbers
from nialg.errors import InputError
from nialg.models.adapters import as_model
from nialg.models.batches import Batch, Inputs, chunks, one_array, split
from nialg.models.capture import BATCH_SIZE, capture_batches
from nialg.models.options import Options
from nialg.models.protocol import AnyModel, Opaque
from nialg.models.sites import At
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, position_of
from nialg.networks.neurons import Layers, Neuron
from nialg.networks.values import Value
from nialg.printing import one_line
from nialg.public import public

_SMALLER = (
    "ask for fewer layers, or pass a capture with smaller copies of its inputs, as in "
    "feature_maps(seen, images[..., ::4, ::4])"
)


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class FeatureMap(Value):
    """The mean inputs on which one event does and does not occur.

    Attributes:
        name: The event, such as "x3", "class 7" or "x1*(1-x2)". A named neuron has its name.
        active: The mean of the inputs on which it occurs, or None if there are none.
        inactive: The mean of the other inputs, or None if there are none.
        active_by_class: For each class, the number of its inputs on which the event occurs.
        inputs_by_class: For each class, the number of its inputs.
        deviation: For a table, each feature's standard deviation. Equality ignores it.
        columns: For a data frame, each feature's name. Equality ignores it.
    """

    name: str
    active: Floats | None
    inactive: Floats | None
    active_by_class: tuple[int, ...]
    inputs_by_class: tuple[int, ...]
    deviation: Floats | None = field(default=None, compare=False)
    columns: tuple[str, ...] | None = field(default=None, compare=False)

    @property
    def balance(self) -> Floats | None:
        """The mean active input minus the mean inactive input; None unless both exist."""
        return None if self.active is None or self.inactive is None else self.active - self.inactive

    @property
    def rate(self) -> float:
        """The fraction of the inputs on which it is active."""
        return sum(self.active_by_class) / sum(self.inputs_by_class)

    @property
    def state(self) -> str:
        """On these inputs: "dead" (never active), "always on" or "varies"."""
        return "dead" if self.active is None else "always on" if self.inactive is None else "varies"

    def __repr__(self) -> str:
        state = "" if self.state == "varies" else f" ({self.state})"
        counts = f"{sum(self.active_by_class):,} of {sum(self.inputs_by_class):,}"
        return f"<FeatureMap of {one_line(self.name)}: active on {counts} inputs{state}>"


@public("nialg")
@dataclass(frozen=True, repr=False)
class FeatureMaps:
    """What `feature_maps` returns: a map for each neuron, each class and each given relation.

    Attributes:
        neurons: The layer and unit of x1, x2, ...
        classes: The label of each class.
        of_neurons: The maps of x1, x2, ...
        of_classes: The maps of the classes, in the order of `classes`.
        of_relations: The maps of the relations, in the order in which they were given.
    """

    neurons: tuple[Neuron, ...]
    classes: tuple[Label, ...]
    of_neurons: tuple[FeatureMap, ...]
    of_classes: tuple[FeatureMap, ...]
    of_relations: tuple[FeatureMap, ...]

    def of_neuron(self, number: int) -> FeatureMap:
        """Look up one neuron's map.

        Args:
            number: The i of xi, counting from 1.

        Returns:
            The map of the inputs on which it fires, against all the others.

        Raises:
            InputError: There is no such neuron.
        """
        return self.of_neurons[neuron_numbers([number], len(self.neurons))[0] - 1]

    def of_class(self, y: Label) -> FeatureMap:
        """Look up one class's map.

        Args:
            y: The label of the class.

        Returns:
            The map of that class's inputs, against all the others.

        Raises:
            InputError: There is no such class.
        """
        return self.of_classes[position_of(y, self.classes)]

    def __repr__(self) -> str:
        return (
            f"<FeatureMaps of {len(self.neurons)} neurons, {len(self.classes)} classes "
            f"and {len(self.of_relations)} relations>"
        )


def feature_maps(
    model: AnyModel | Capture,
    inputs: Inputs,
    labels: ArrayLike | None = None,
    *,
    relations: Iterable[Polynomial] | Polynomial = (),
    by: str = "predicted",
    at: At = None,
    pool: str = "max",
    axis: int | None = None,
    layers: Layers = None,
    strict: bool = False,
    classes: Iterable[Label] | None = None,
    progress: Callable[[int], object] | None = None,
) -> FeatureMaps:
    """Compute the mean input of every neuron and class, and of some pseudo-monomials.

    The inputs are read once, a batch at a time.

    Args:
        model: A model, as for `capture`. Or a Capture of these very inputs: then no model is
            run, and the labels, `strict` and the classes are the capture's own.
        inputs: An array or a tensor with one input a row. With a model, also a DataLoader.
        labels: The true class of each input.
        relations: Pseudo-monomials. Each is active where it is 1, that is, on the inputs that
            break it as a relation.
        by: Whether an input belongs to its "predicted" class or to its "label".
        at: The sites to read, as for `capture`.
        pool: What becomes of the sites' positions, as for `capture`, but not "each".
        axis: The axis of the sites that holds the channels, as for `capture`.
        layers: The layers whose neurons are mapped; by default, every hidden or captured layer.
        strict: Make a bit [pre-activation > 0], and not [pre-activation >= 0].
        classes: Names for the model's classes, in the order of its outputs.
        progress: Called with the number of inputs in each finished batch.

    Returns:
        The maps, each in the shape of one input.

    Raises:
        InputError: A relation is no pseudo-monomial on these neurons, or the inputs, labels or
            options do not fit the model.
        LimitError: The maps would take too much memory.

    Examples:
        >>> from nialg import Network
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> either = feature_maps(xor, [[0, 0], [0, 1], [1, 0], [1, 1], [1, 1]]).of_neuron(1)
        >>> either, either.balance.tolist()
        (<FeatureMap of x1: active on 4 of 5 inputs>, [0.75, 0.75])

    References:
        Yerrapati, Dixit and Shukla, arXiv 2609.30279, Algorithm 4.2.1.
    """
    products = _checked(relations)
    if (model.pool if isinstance(model, Capture) else pool) == "each":
        raise InputError('a map needs one word for each input, so choose a pool other than "each"')
    if not isinstance(model, Capture):
        options = Options(at, pool, axis, layers=layers, strict=strict, classes=classes)
        parts = capture_batches(as_model(model), inputs, labels, options)
    elif (
        any(x is not None for x in (labels, classes, at, axis))
        or pool != "max"
        or strict > model.strict
    ):
        raise InputError(
            "a capture has its own labels, classes, sites and strict: give them to capture"
        )
    else:
        parts = _with_inputs(model.select_layers(layers), inputs)
    for batch, seen in parts:
        values = one_array(batch.inputs, batch.start)
        events = np.hstack([seen.words, _values(products, seen)])
        if not batch.start:
            sums = _Sums(values.shape[1:], _columns(inputs, batch))
        sums.add(values, events, seen.class_of(by))
        if progress is not None:
            progress(len(values))
    names = seen.names or [f"x{number}" for number in range(1, seen.width + 1)]
    maps, of_classes = sums.maps([*names, *map(str, products)], seen.classes)
    width = seen.width
    return FeatureMaps(seen.neurons, seen.classes, maps[:width], of_classes, maps[width:])


class _Sums:
    """The sum of the inputs of each event, and of each class that occurs."""

    def __init__(self, shape: tuple[int, ...], columns: tuple[str, ...] | None) -> None:
        self._shape = shape
        self._columns = columns
        self._of_events: Any = 0
        self._total: Any = 0
        # Squares are taken about the first input, so that a large offset costs no digits.
        self._first: Any = None
        self._squares: Any = 0
        self._of_classes: dict[Label, Floats] = {}
        self._counts: dict[Label, NDArray[np.intp]] = {}  # of each event, and then of the class

    def add(self, values: Floats, events: Bits, classes: NDArray[np.generic]) -> None:
        """Take in a batch, given as its inputs, inputs x events, and each input's class."""
        if values.shape[1:] != self._shape:
            raise InputError(f"the inputs change shape: {self._shape}, then {values.shape[1:]}")
        rows = flatten(values)
        present = np.unique(classes).tolist()
        maps = events.shape[1] + len({*self._counts, *present})  # each has a sum and two means
        limits.enforce("MAX_MEMORY_BYTES", 24 * maps * rows.shape[1], "bytes of maps", _SMALLER)
        self._of_events += events.T.astype(np.float64) @ rows
        self._total += rows.sum(axis=0)
        if len(self._shape) == 1:  # an image's pixels need none, since they have one unit
            self._first = rows[0].copy() if self._first is None else self._first
            offsets = rows - self._first
            self._squares += np.einsum("ij,ij->j", offsets, offsets)
        for y in present:
            members = classes == y
            counts = np.append(events[members].sum(axis=0), members.sum())
            self._counts[y] = self._counts.get(y, 0) + counts
            self._of_classes[y] = self._of_classes.get(y, 0) + rows[members].sum(axis=0)

    def maps(
        self, names: list[str], classes: tuple[Label, ...]
    ) -> tuple[tuple[FeatureMap, ...], tuple[FeatureMap, ...]]:
        """Return the maps of the events and those of the classes."""
        absent = np.zeros(len(names) + 1, np.intp)
        *counts, sizes = np.array([self._counts.get(y, absent) for y in classes]).T.tolist()
        total = self._total
        inputs = sum(sizes)
        sizes = tuple(sizes)

        def mean(summed: Any, count: int) -> Floats:
            return frozen((summed / count).reshape(self._shape), "a mean input")

        overall = mean(total, inputs)  # one array serves every empty class
        deviation = None
        if self._first is not None:
            variance = self._squares / inputs - (total / inputs - self._first) ** 2
            deviation = np.sqrt(np.maximum(variance, 0))

        def of(name: str, summed: Any, by_class: list[int]) -> FeatureMap:
            count = sum(by_class)
            if count in (0, inputs):
                active, inactive = (overall, None) if count else (None, overall)
            else:
                active, inactive = mean(summed, count), mean(total - summed, inputs - count)
            return FeatureMap(
                name, active, inactive, tuple(by_class), sizes, deviation, self._columns
            )

        of_classes = (
            of(f"class {y}", self._of_classes.get(y), [0] * k + [n] + [0] * (len(sizes) - k - 1))
            for k, (y, n) in enumerate(zip(classes, sizes, strict=True))
        )
        return tuple(map(of, names, self._of_events, counts)), tuple(of_classes)


def _columns(inputs: Inputs, batch: Batch) -> tuple[str, ...] | None:
    """Return the names of a data frame's features, as far as its maps have them."""
    if isinstance(batch.inputs, Opaque):
        return batch.inputs.names()
    columns = getattr(inputs, "columns", None)
    return None if columns is None else tuple(map(str, columns))


def _with_inputs(seen: Capture, inputs: Inputs) -> Iterator[tuple[Batch, Capture]]:
    """Pair each batch of the inputs with its part of an existing capture."""
    for batch in limits.timed(split(chunks(inputs, None), BATCH_SIZE)):
        if batch.total != len(seen):  # a DataLoader has no total, and it may shuffle
            raise InputError(f"give the capture's own {len(seen):,} inputs, as one array")
        yield batch, seen[batch.start : batch.start + BATCH_SIZE]


def _checked(relations: Any) -> list[Any]:
    """Return the relations as products with `on` and `off`, factoring any polynomial."""
    several = isinstance(relations, Iterable) and not isinstance(relations, str)
    products = []
    for relation in relations if several else [relations]:
        product = relation.factored() if hasattr(relation, "factored") else relation
        if not (hasattr(product, "on") and hasattr(product, "off")):
            raise InputError(
                f"a relation must be a pseudo-monomial such as R('x1*(1-x2)'), not {relation!r:.60}"
            )
        products.append(product)
    return products


def _values(products: list[Any], seen: Capture) -> Bits:
    """Return each product's value at each word, as inputs x products."""
    columns = np.ascontiguousarray(seen.words.T)
    values = np.ones((len(products), len(seen)), bool)
    for value, product in zip(values, products, strict=True):
        if hasattr(product, "ring") and product.ring.neurons != len(columns):
            raise InputError(
                f"{product} is on {product.ring.neurons} neurons but the words have "
                f"{len(columns)}: pass the layers that it was made for"
            )
        for side, wanted in (product.on, True), (product.off, False):
            for number in neuron_numbers(side, len(columns)):
                value &= columns[number - 1] == wanted
    return values.T
