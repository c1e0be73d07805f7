"""Trying every value of the few variables that define the rest, such as the inputs of a circuit.

A generator x + f, with no x in f, defines x once the variables of f are known. Values are held
for thousands of words at once, as integers with a bit for each word.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Element, Gate, as_formula, disjunction, values_of
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.solving.turns import Route
from nialg.codes.words import Bits
from nialg.errors import LimitError

_MOST_INPUTS = 32
_TOO_MANY = f"no {_MOST_INPUTS} variables define the rest"
_LANES = 16  # inputs whose values are all tried side by side
_HELD_BITS = 30  # at most about 2^30 values of gates are held at once
# Work in the units of a route.
_ONE_OPERAND = 3  # to list it
_WORDS_A_UNIT = 40_000  # that pass through one operand


class _Shape(NamedTuple):
    """The numbers of a generator's variables, and of those that it could define."""

    variables: tuple[int, ...]
    definable: frozenset[int]


class _Plan(NamedTuple):
    """The inputs, and in order each other variable, by the position of its definition."""

    inputs: list[int]
    defined: dict[int, int]


class Batch(NamedTuple):
    """Some words, by the values of each variable that occurs. `zeros` marks the zeros."""

    columns: dict[int, int]
    zeros: int

    def rows(self, neurons: int) -> Bits:
        """Return the zeros, with 0 for each variable that does not occur."""
        width = self.zeros.bit_length()
        chosen = np.flatnonzero(monomials.to_rows([self.zeros], width)[0])
        rows = np.zeros((len(chosen), neurons), bool)
        for number, column in self.columns.items():
            rows[:, number - 1] = monomials.to_rows([column & self.zeros], width)[0, chosen]
        return rows


def batches(ring: Ring, generators: Sequence[Element], variables: int) -> Route[Iterator[Batch]]:
    """Charge for trying every value of the inputs, and then return the batches that have zeros.

    `variables` is the number of those that occur.
    """
    if variables - len(generators) > _MOST_INPUTS:
        raise LimitError(_TOO_MANY)
    shapes = []
    for generator in generators:
        shape, work = _shape(generator)
        shapes.append(shape)
        yield work
    can_define = any(shape.definable for shape in shapes)
    if not can_define and all(isinstance(g, Polynomial) for g in generators):
        raise LimitError("no variable is defined by others")  # so the search by cases is quicker
    plan = yield from _shortest_plan(shapes)
    yield _ONE_OPERAND * sum(len(shape.variables) for shape in shapes)
    steps = {}
    for position, number in plan.defined.items():
        steps[number] = as_formula(ring, generators[position]).gates()
        yield _ONE_OPERAND * _operands(steps[number])
    rest = (g for position, g in enumerate(generators) if position not in plan.defined)
    broken = disjunction(ring, limits.timed(rest)).gates()
    operands = _operands(broken) + sum(map(_operands, steps.values()))
    yield _ONE_OPERAND * _operands(broken) + (operands << len(plan.inputs)) / _WORDS_A_UNIT
    lanes = min(len(plan.inputs), _LANES, max(6, _HELD_BITS - operands.bit_length()))
    return _evaluated(plan.inputs, lanes, steps, broken)


def _operands(gates: Sequence[Gate]) -> int:
    return sum(1 + len(gate.operands) for gate in gates)


def _evaluated(
    inputs: Sequence[int], lanes: int, steps: dict[int, list[Gate]], broken: list[Gate]
) -> Iterator[Batch]:
    every = (1 << (1 << lanes)) - 1
    for word in limits.timed(range(1 << len(inputs) - lanes)):
        high = [every * (word >> bit & 1) for bit in range(len(inputs) - lanes)]
        columns = dict(zip(inputs, [*monomials.truth_columns(lanes), *high], strict=True))
        for number, gates in steps.items():
            columns[number] = 0  # at which x + f has the value of f
            columns[number] = values_of(gates, columns, every)[-1]
        if zeros := every ^ values_of(broken, columns, every)[-1]:
            yield Batch(columns, zeros)


def _shape(generator: Element) -> tuple[_Shape, float]:
    """Return a generator's shape, and the work of finding it."""
    neurons = generator.ring.neurons
    if isinstance(generator, Polynomial):
        if factored := generator.factored():
            variables = factored.variables
            return _Shape(variables, frozenset(variables * (len(variables) == 1))), 5
        occurring = reduce(or_, generator.terms)
        definable = occurring & ~reduce(or_, [t for t in generator.terms if t & t - 1], 0)
        work = 5 + generator.term_count / 5 + occurring.bit_count() / 2
    else:
        gates = generator.gates()
        occurring, definable = _gate_masks(gates, neurons)
        work = _ONE_OPERAND * _operands(gates)
    numbers = frozenset(monomials.indices(definable, neurons))
    return _Shape(monomials.indices(occurring, neurons), numbers), work


def _gate_masks(gates: Sequence[Gate], neurons: int) -> tuple[int, int]:
    """Return the product of a formula's variables, and of those that it has only as a summand."""
    masks: list[tuple[int, int]] = []
    for kind, operands, number in gates:
        occurring = summands = 1 << neurons - number if number else 0
        repeated = 0
        for inner, inner_summands in map(masks.__getitem__, operands):
            repeated |= occurring & inner
            occurring |= inner
            summands |= inner_summands
        masks.append((occurring, 0 if kind in ("and", "or") else summands & ~repeated))
    return masks[-1]


def _shortest_plan(shapes: Sequence[_Shape]) -> Route[_Plan]:
    """Take inputs from the front, from the back, and by their uses, and keep the fewest."""
    homes = defaultdict(list)
    uses: Counter[int] = Counter()
    yield sum(len(shape.variables) for shape in shapes) / 2
    for position, shape in enumerate(shapes):
        for number in shape.variables:
            homes[number].append(position)
            uses[number] += number not in shape.definable
    by_uses = sorted(homes, key=lambda number: (uses[number] < len(homes[number]), -uses[number]))
    plans = []
    for order in sorted(homes), sorted(homes, reverse=True), by_uses:
        yield sum(map(len, homes.values())) / 5
        plans.append(_plan(shapes, homes, order))
    plan = min(plans, key=lambda plan: len(plan.inputs))
    if len(plan.inputs) > _MOST_INPUTS:
        raise LimitError(_TOO_MANY)
    return plan


def _plan(shapes: Sequence[_Shape], homes: dict[int, list[int]], order: Sequence[int]) -> _Plan:
    """Define what can be defined. Whenever nothing can, take the next variable as an input."""
    plan = _Plan([], {})
    known: set[int] = set()
    unknown = [len(shape.variables) for shape in shapes]
    ready = [position for position, count in enumerate(unknown) if count == 1]
    candidates = (number for number in order if number not in known)
    while len(known) < len(order) and len(plan.inputs) <= _MOST_INPUTS:
        if not ready:
            number = next(candidates)
            plan.inputs.append(number)
        elif last := shapes[ready[-1]].definable - known:
            (number,) = last
            plan.defined[ready.pop()] = number
        else:
            ready.pop()
            continue
        known.add(number)
        for position in homes[number]:
            unknown[position] -= 1
            if unknown[position] == 1:
                ready.append(position)
    return plan
