"""Graded rules as on/off rules, which the search of a box and its checker understand.

The bit [z >= t] is the on/off bit of a neuron with the value z - t. So each threshold in a rule
becomes one more hidden neuron. Nothing reads those neurons, so the outputs stay as they were.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate

import numpy as np

from nialg.arrays import Floats
from nialg.checker import check_box
from nialg.codes.words import as_strings
from nialg.networks import grading
from nialg.networks.box import Box
from nialg.networks.network import Network, evaluator
from nialg.networks.neurons import Neuron, list_neurons
from nialg.regions.witness import Point
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule

Literal = tuple[int, bool]  # the index of a bit, and whether it is 1


class Thresholded:
    """A network with a neuron for each literal of some graded rules.

    Attributes:
        network: That network. In each layer, the new neurons come last.
    """

    def __init__(
        self, network: Network, origin: Origin, layers: tuple[int, ...], rules: Iterable[Rule]
    ) -> None:
        self._original = network
        self._origin = origin
        self._layers = layers
        thresholds = origin.thresholds or ()
        neurons = list_neurons(layers, [network.sizes[layer] for layer in layers])
        self._neurons = [neurons[owner] for owner in grading.owners(thresholds)]
        self._thresholds: list[float] = grading.flat(thresholds).tolist()
        # Where a site holds a ReLU's output, a threshold below 0 is always reached.
        sites = zip(layers, origin.sites or (), strict=False)
        self._outputs = {layer for layer, site in sites if "@" in site}

        rows = [[*np.column_stack(layer)] for layer in network.layers]
        self._places: dict[Literal, Neuron] = {}
        self._doubts: dict[Literal, float] = {}
        for literal in sorted({literal for rule in rules for literal in _literals(rule)}):
            layer = max(self._neurons[literal[0]].layer, 1)
            self._places[literal] = Neuron(layer, len(rows[layer - 1]))
            rows[layer - 1].append(self._row(literal))
        widths = [network.sizes[0], *map(len, rows)]
        layers_with_thresholds = []
        for width, table in zip(widths, map(np.array, rows), strict=False):
            unread = width + 1 - table.shape[1]
            layers_with_thresholds.append(
                (np.pad(table[:, :-1], [(0, 0), (0, unread)]), table[:, -1])
            )
        self.network = network.replace(layers=layers_with_thresholds)
        self._starts = [*accumulate(widths[1:], initial=0)]

    def _row(self, literal: Literal) -> Floats:
        """Return the weights and the bias of a literal's neuron."""
        bit, is_on = literal
        layer, unit = self._neurons[bit]
        threshold = self._thresholds[bit]
        if not layer:
            return np.append(np.eye(1, self._original.sizes[0], unit), -threshold)
        weights, bias = self._original.layers[layer - 1]
        is_reached = threshold < 0 or (threshold == 0 and not self._origin.strict)
        if layer in self._outputs and is_reached:
            return np.append(0 * weights[unit], 1)
        # If no float is the new bias, round it so that the rule matches more, which keeps a proof.
        exact = Fraction(bias[unit]) - Fraction(threshold)
        rounded = float(exact)
        if rounded != exact:
            if (rounded > exact) != is_on:
                rounded = math.nextafter(rounded, math.inf if is_on else -math.inf)
            self._doubts[literal] = 2 * math.ulp(rounded)
        return np.append(weights[unit], rounded)

    def numbers(self, rule: Rule) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return a rule's neurons `on` and `off`, numbered from 1 among all the hidden neurons."""
        sides: dict[bool, list[int]] = {True: [], False: []}
        for literal in _literals(rule):
            layer, unit = self._places[literal]
            sides[literal[1]].append(self._starts[layer - 1] + unit + 1)
        return tuple(sides[True]), tuple(sides[False])

    def narrowed(self, box: Box, rule: Rule) -> Box:
        """Cut a box down to a rule's intervals on the inputs, which tightens every later bound."""
        lower, upper = map(list, box.exact or (box.lower.tolist(), box.upper.tolist()))
        for bit, is_on in _literals(rule):
            layer, unit = self._neurons[bit]
            if not layer and is_on:
                lower[unit] = max(lower[unit], self._thresholds[bit])
            elif not layer:
                upper[unit] = min(upper[unit], self._thresholds[bit])
        is_empty = any(low > high for low, high in zip(lower, upper, strict=True))
        return box if is_empty else Box(lower, upper)

    def surely_matches(self, rule: Rule, point: Point) -> bool:
        """Whether a point that fires the rule's neurons does so in spite of a rounded bias."""
        values = evaluator(self.network).exact.values([point])
        for literal in self._doubts.keys() & _literals(rule):
            layer, unit = self._places[literal]
            if abs(values[layer - 1][0, unit]) <= self._doubts[literal]:
                return False
        return True

    def word(self, point: Point) -> str:
        """Return a point's graded word."""
        values = [np.array([point], float), *evaluator(self._original).exact.values([point])]
        floors = [0 if layer in self._outputs else -np.inf for layer in self._layers]
        read = np.hstack([*map(np.maximum, (values[layer] for layer in self._layers), floors)])
        bits = grading.grade(read, self._origin.thresholds or (), strict=self._origin.strict)
        return as_strings(bits)[0]


def without_thresholds(
    theirs: check_box.Network, network: Network
) -> tuple[check_box.Network, str]:
    """Cut from a certificate's network the neurons that a model lacks, if the rest read none.

    The text says what was cut, to follow "the network is the given model".
    """
    sizes = network.sizes
    if len(theirs.maps) != len(sizes) - 1:
        return theirs, ""
    ends = theirs.maps[0].shape[1] - 1, len(theirs.maps[-1])
    blocks = list(zip(theirs.maps, sizes[1:], sizes, strict=False))
    added = [len(layer) - rows for layer, rows, _ in blocks[:-1]]
    is_read = any(layer[:rows, 1 + columns :].any() for layer, rows, columns in blocks)
    if is_read or ends != (sizes[0], sizes[-1]) or not any(added):
        return theirs, ""
    maps = [layer[:rows, : 1 + columns] for layer, rows, columns in blocks]
    text = (
        f"; its hidden layers end with {added} more neurons, for thresholds, which feed no output"
    )
    return theirs._replace(maps=maps), text


def _literals(rule: Rule) -> list[Literal]:
    product = rule.pseudo_monomial  # which refuses a bit that the words lack
    return [(i - 1, True) for i in product.on] + [(i - 1, False) for i in product.off]
