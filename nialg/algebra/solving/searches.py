"""The ways to find, list and count the zeros of polynomials and formulas that need no basis.

There are three: a search by cases, clause learning, and trying every value of the variables that
define the rest. Each is a route (see `turns`). A zero is held as the product of its 1s.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Element, Formula, alternatives, disjunction, values_of
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.solving import inputs
from nialg.algebra.solving.constraints import Constraints
from nialg.algebra.solving.equations import Equation, equation, size
from nialg.algebra.solving.exhaustive import FEW_VARIABLES
from nialg.algebra.solving.learning import learner_for
from nialg.algebra.solving.search import Search, too_many, zeros_of
from nialg.algebra.solving.turns import Route, slowed
from nialg.codes.code import Code
from nialg.codes.words import Bits
from nialg.errors import DisagreementError

SHORTCUT = 250_000  # the work that a search for a few zeros may take, when it is only a shortcut
_OVERDETERMINED = 4  # equations a variable, past which F4 ends at a low degree and a search waits
_ONE_GATE = 8  # the work of translating a gate, or a term
HEAD_START = 5000  # the work of each other route before a solver is loaded, or a circuit sought
# Factors on a route's work, so a small one gives it a large share. Clause learning usually finds a
# few zeros of short equations at once. But it lists zeros one by one, and is poor at dense sums.
_FAVOURED = 1 / 16
_LIKELY = 1 / 2
_UNLIKELY = 16
_INPUTS = 1 / 4  # as that route either gives up early or knows its cost
_SHORT = 12  # terms of the average polynomial beyond one a variable, up to which it is short
_FIRST_TRY = 2_000_000  # the work for which clause learning is favoured
_FEW_MODELS = 4  # and the zeros
_ONE_MODEL = 800  # a surcharge that grows with the first zeros, as each suggests more to come
_TRUTH_TABLE = 20  # variables, up to which trying every word is the likelier way to all the zeros
_MOST_MODELS = 1 << 15


class Searches:
    """The routes for some nonzero polynomials and formulas, each of which is to be 0."""

    def __init__(self, ring: Ring, generators: Sequence[Element]) -> None:
        self._ring = ring
        self._polynomials = [g for g in generators if isinstance(g, Polynomial)]
        formulas = disjunction(ring, [g for g in generators if isinstance(g, Formula)])
        self._formulas = alternatives(formulas)
        self._gates = formulas.gates()
        # A set of variables is held as their product.
        self.variables_of_each = list(map(occurring_in, limits.timed(self._polynomials)))
        written = (gate.number for gate in self._gates if gate.number)
        in_formulas = monomials.from_indices(written, ring.neurons)
        self.occurring: int = reduce(or_, self.variables_of_each, in_formulas)
        self.every = (1 << ring.neurons) - 1

    def finding(self) -> list[Route[int | None]]:
        """Return the routes to one zero, or to None if there is none."""
        return [self._find_by_cases(), *self.finding_without_cases()]

    def finding_without_cases(self) -> list[Route[int | None]]:
        """Return the same, but for the search by cases."""
        return [self._find_by_learning(), self._find_by_inputs()]

    def counting(self) -> list[Route[int]]:
        """Return the routes to the number of zeros."""
        return [self._count_by_cases(), self._count_by_learning(), self._count_by_inputs()]

    def listing(self, variables: int, most: int, *, give_up: bool = True) -> list[Route[Code]]:
        """Return the routes to the zeros in which only `variables` fire, if there are few enough.

        With `give_up`, the search by cases ends at any part that has more than `most` zeros.
        """
        absent = variables & ~self.occurring
        return [
            self._list_by_cases(variables, most, give_up),
            self._list_by_learning(absent, most >> absent.bit_count()),
            self._list_by_inputs(absent, most >> absent.bit_count()),
        ]

    def confirmed(self, zero: int) -> int:
        """Return a word once plain evaluation has shown that it is a zero."""
        neurons = self._ring.neurons
        bits = {g.number: zero >> neurons - g.number & 1 for g in self._gates if g.number}
        if values_of(self._gates, bits, 1)[-1] or any(g._at(zero) for g in self._polynomials):
            raise DisagreementError(f"a solver proposed {zero:0{neurons}b}, which is not a zero")
        return zero

    def equations(self) -> Route[tuple[list[Equation], int]]:
        """Convert the generators for a search by cases. Also return the product of the helpers."""
        variables = self.occurring.bit_count()
        if variables > FEW_VARIABLES and len(self._polynomials) > _OVERDETERMINED * variables:
            yield self._terms - len(self._polynomials)  # a head start for F4
        equations = []
        for polynomial in self._polynomials:
            equations.append(equation(polynomial))
            yield 3 + size(equations[-1:]) / 4  # 3 for a generator, and a quarter for each term
        if not self._formulas:
            return equations, 0
        yield 2 * _ONE_GATE * len(self._gates)
        constraints = Constraints(self._ring.neurons)
        constraints.add_formulas(self._formulas)
        equations += constraints.equations()
        return equations, (1 << constraints.count) - 1 ^ self.every

    @cached_property
    def _terms(self) -> int:
        return length(self._polynomials)

    @cached_property
    def _is_sparse(self) -> bool:
        beyond_linear = self._terms - sum(map(int.bit_count, self.variables_of_each))
        return beyond_linear <= _SHORT * (len(self._polynomials) + len(self._formulas))

    def _find_by_cases(self) -> Route[int | None]:
        equations, helpers = yield from self.equations()
        case = yield from Search(first=True).solve(equations, self.occurring | helpers)
        zeros = yield from zeros_of(case, random.Random(0))
        return zeros[0] & self.every if zeros else None

    def _count_by_cases(self) -> Route[int]:
        equations, helpers = yield from self.equations()
        return (yield from Search().solve(equations, self.every | helpers)).count

    def _list_by_cases(self, variables: int, most: int, give_up: bool) -> Route[Code]:
        equations, helpers = yield from self.equations()
        case = yield from Search(keep=most, give_up=give_up).solve(equations, variables | helpers)
        if case.count > most:
            raise too_many(most)
        zeros = yield from zeros_of(case)
        if helpers:
            zeros = [zero & self.every for zero in zeros]
        return Code(monomials.to_rows(zeros, self._ring.neurons))

    def _find_by_learning(self) -> Route[int | None]:
        zeros = yield from self._learned(1)
        return zeros[0] if zeros else None

    def _count_by_learning(self) -> Route[int]:
        zeros = yield from self._all_learned(_MOST_MODELS)
        return len(zeros) << (self.every ^ self.occurring).bit_count()

    def _list_by_learning(self, absent: int, most: int) -> Route[Code]:
        zeros = yield from self._all_learned(min(most, _MOST_MODELS))
        return self._with_any(absent, monomials.to_rows(zeros, self._ring.neurons))

    def _all_learned(self, most: int) -> Route[list[int]]:
        zeros = yield from self._learned(most + 1)
        if len(zeros) > most:
            raise too_many(most)
        return zeros

    def _learned(self, wanted: int) -> Route[list[int]]:
        """Find up to `wanted` zeros by clause learning, with the share of the work it deserves."""
        yield HEAD_START
        zeros: dict[int, None] = {}
        spent = 0.0
        charged = 0  # zeros
        is_small = wanted > 1 and self.occurring.bit_count() <= _TRUTH_TABLE
        for work in self._learning(zeros, wanted):
            is_promising = spent < _FIRST_TRY and len(zeros) < _FEW_MODELS and not is_small
            factor = _FAVOURED if is_promising else _LIKELY
            yield (factor if self._is_sparse else _UNLIKELY) * work
            spent += work
            if len(zeros) > charged:
                charged = len(zeros)
                yield _ONE_MODEL * min(charged - 1, _FEW_MODELS)
        return list(zeros)

    def _learning(self, zeros: dict[int, None], wanted: int) -> Route[None]:
        """Add to `zeros` those in which only occurring variables fire, until there are enough."""
        neurons = self._ring.neurons
        yield _ONE_GATE * (self._terms + len(self._gates))
        constraints = Constraints(neurons)
        constraints.add_formulas(self._formulas)
        for polynomial in limits.timed(self._polynomials):
            constraints.add_polynomial(polynomial)
        learner = yield from learner_for(constraints)
        numbers = monomials.indices(self.occurring, neurons)
        while (model := (yield from learner.model())) is not None:
            zero = self.confirmed(monomials.from_indices(model.intersection(numbers), neurons))
            if zero in zeros:
                raise DisagreementError(f"a solver proposed {zero:0{neurons}b} twice")
            zeros[zero] = None
            if len(zeros) == wanted:
                return
            yield len(numbers) + len(self._gates) + self._terms / 2
            learner.add_clause([-number if number in model else number for number in numbers])

    def _batches(self) -> Route[Iterator[inputs.Batch]]:
        yield HEAD_START if self._is_sparse else HEAD_START + self._terms
        generators: list[Element] = [*self._polynomials, *self._formulas]
        route = inputs.batches(self._ring, generators, self.occurring.bit_count())
        return (yield from slowed(route, _INPUTS))

    def _find_by_inputs(self) -> Route[int | None]:
        for columns, zeros in (yield from self._batches()):
            first = inputs.Batch(columns, zeros & -zeros)
            return monomials.from_rows(first.rows(self._ring.neurons))[0]
        return None

    def _count_by_inputs(self) -> Route[int]:
        count = sum(batch.zeros.bit_count() for batch in (yield from self._batches()))
        return count << (self.every ^ self.occurring).bit_count()

    def _list_by_inputs(self, absent: int, most: int) -> Route[Code]:
        parts = [np.zeros((0, self._ring.neurons), bool)]
        count = 0
        for batch in (yield from self._batches()):
            count += batch.zeros.bit_count()
            if count > most:
                raise too_many(most)
            parts.append(batch.rows(self._ring.neurons))
        return self._with_any(absent, np.vstack(parts))

    def _with_any(self, absent: int, rows: Bits) -> Code:
        """Return some words with all the values of the absent variables, which they have at 0."""
        for number in monomials.indices(absent, self._ring.neurons):
            rows = np.vstack([rows, rows])
            rows[len(rows) // 2 :, number - 1] = True
        return Code(rows)


def length(generators: Sequence[Polynomial]) -> int:
    """Count the terms of some polynomials. A pseudo-monomial costs as little as a single term."""
    return sum(1 if g.factored() else g.term_count for g in limits.timed(generators))


def occurring_in(generator: Polynomial) -> int:
    """Return the product of the variables that occur."""
    factored = generator.factored()
    return factored.on_mask | factored.off_mask if factored else reduce(or_, generator.terms)
