"""The search for polygons with a given code. `kernels/annealing.py` describes its lines."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from nialg import limits
from nialg.codes import morphisms
from nialg.codes.code import Code
from nialg.codes.polygons import Polygon, Realisation
from nialg.codes.words import Bits
from nialg.errors import DisagreementError, LimitError
from nialg.kernels import annealing
from nialg.kernels.annealing import GRID, RIGHT, WALLS, Integers

_MOST_NEURONS = 9  # each step reads a table of all words, and success is rare by then
_ROUND = 500  # moves between changes of the weights, and looks at the clock
_ROUNDS_A_START = 200
_TEMPERATURE = 0.06
_WEIGHT_GAIN = 0.1  # of a word that is wrong after a round, so that no local minimum lasts
_WEIGHT_KEPT = 0.99
_TIDYING = np.linspace(0.02, 0, 100)  # the temperature of each round that widens the regions
_KINDS = np.repeat(
    [annealing.REPLACE, annealing.REMOVE, annealing.TOGGLE, annealing.SHIFT], [1, 1, 3, 5]
)
_SQUARE = (0, 0), (GRID, 0), (GRID, GRID), (0, GRID)


def find(code: Code, work: int) -> Realisation | None:
    """Search with a fixed seed and this much work, and confirm what is found in rationals."""
    rows = code.to_array()
    if not rows.any():  # the space is the plane, or empty if there is not even the empty word
        return Realisation(((),) * code.neurons, None if len(rows) else ())
    kept = morphisms.irreducible_neurons(rows)
    # Outside the square no neuron fires, so one that always does must take part.
    kept += np.flatnonzero(rows.all(axis=0))[:1].tolist()
    if len(kept) > _MOST_NEURONS:
        raise LimitError(
            f"polygons are sought for at most {_MOST_NEURONS} neurons, and this code has "
            f"{len(kept)} even when reduced: use code.restrict to choose some"
        )
    lines = _Search(rows[:, kept]).run(work)
    if lines is None:
        return None
    polygons = []
    for firing in rows.T:
        # A dropped neuron's field is the intersection of those that fire whenever it does.
        implied = int(_masks(rows[firing][:, kept].all(axis=0)))
        polygons.append(_field(lines, implied) if firing.any() else ())
    space = None if set() in code else _field(lines, 0)
    found = Realisation(tuple(polygons), space)
    if Code.from_fields(found) != code:
        raise DisagreementError(f"the polygons found for {code.to_sets()} have another code")
    return found


def _masks(rows: Bits) -> Integers:
    masks: Integers = rows @ (1 << np.arange(rows.shape[-1]))
    return masks


class _Search:
    """The state of the annealing, for a reduced code."""

    def __init__(self, rows: Bits) -> None:
        self.neurons = rows.shape[1]
        words = 1 << self.neurons
        self.random = np.random.default_rng(0)
        self.lines = np.zeros((WALLS + max(12, 2 * self.neurons + 2), RIGHT + 1), np.int64)
        for k, (start, end) in enumerate(pairwise([*_SQUARE, _SQUARE[0]])):
            self.lines[k] = *start, *end, 0, words
        self.wanted = np.zeros(words, bool)
        self.wanted[_masks(~rows)] = True
        self.weights = np.ones(words)
        self.sizes = np.zeros((2, 2 * words))
        times = np.zeros(len(self.lines))
        masks = np.zeros((2, len(self.lines)), np.int64)
        self.state = self.lines, self.wanted, self.weights, self.sizes, times, masks
        self.moves = self._moves()

    def run(self, work: int) -> Integers | None:
        """Return lines with the wanted code. A move counts its pairs of lines, and the words."""
        rounds = work // (_ROUND * (len(self.lines) ** 2 + len(self.wanted)))
        for done in range(rounds):
            if done % _ROUNDS_A_START == 0:
                self.lines[WALLS:] = 0
                self.weights[:] = 1
            if self._round(_TEMPERATURE, until_right=True):
                self.weights[:] = np.inf
                for temperature in _TIDYING:
                    self._round(temperature, until_right=False)
                return self.lines
            annealing.cost(*self.state)
            is_wrong = (self.sizes[0, : len(self.wanted)] > 0) != self.wanted
            self.weights[:] = 1 + _WEIGHT_KEPT * (self.weights - 1) + _WEIGHT_GAIN * is_wrong
        return None

    def _round(self, temperature: float, *, until_right: bool) -> bool:
        limits.checkpoint()
        allowances = self.random.exponential(temperature, _ROUND)
        return annealing.anneal(*self.state, next(self.moves), allowances, until_right)

    def _moves(self) -> Iterator[Integers]:
        """Yield the random moves of each round, which are drawn for several rounds at once."""
        draw = self.random.integers
        count = 10 * _ROUND
        while True:
            points = draw(GRID + 1, size=(count, 4))
            # Half of the moves concern one neuron, and a quarter use both sides of the line.
            single = 1 << draw(self.neurons, size=count)
            left = np.where(draw(2, size=count), single, draw(len(self.wanted), size=count))
            right = draw(len(self.wanted), size=count) * (draw(4, size=count) == 0) & ~left
            sides = self.random.permuted(np.column_stack([left, right]), axis=1)
            # A shift, long or short, moves the first point, the second, or both.
            reach = 1 + (GRID >> draw(1, 5, size=(count, 1)))
            moved = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1]])[draw(3, size=count)]
            shifts = np.tile(draw(-reach, reach + 1, size=(count, 2)), 2) * moved
            kinds = self.random.choice(_KINDS, count)
            indices = draw(WALLS, len(self.lines), size=count)
            moves = np.column_stack([points, sides, shifts, kinds, indices])
            yield from moves.reshape(-1, _ROUND, moves.shape[1])


def _field(lines: Integers, neurons: int) -> Polygon:
    """Return the part of the square in which all the neurons of a mask fire."""
    polygon = tuple((Fraction(x), Fraction(y)) for x, y in _SQUARE)
    for x0, y0, x1, y1, left, right in lines.tolist():
        if right & neurons:
            polygon = _left_part(polygon, x0, y0, x1, y1)
        if left & neurons:
            polygon = _left_part(polygon, x1, y1, x0, y0)
    return polygon


def _left_part(polygon: Polygon, x0: int, y0: int, x1: int, y1: int) -> Polygon:
    """Cut off what lies to the right of a line, as Sutherland and Hodgman do."""
    heights = [(x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in polygon]
    vertices = []
    for k, (x, y) in enumerate(polygon):
        if heights[k - 1] * heights[k] < 0:
            share = heights[k] / (heights[k] - heights[k - 1])
            last_x, last_y = polygon[k - 1]
            vertices.append((x + share * (last_x - x), y + share * (last_y - y)))
        if heights[k] >= 0:
            vertices.append((x, y))
    return tuple(vertices)
