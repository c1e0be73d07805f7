"""Polynomials and formulas as clauses, parities and gates (Tseitin, 1968).

A literal is i for the variable xi, and -i for its negation. Helper variables are numbered after
the ring's. Each is a function of the ring's variables, so the number of solutions stays the same.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain, product
from operator import or_, xor
from typing import NamedTuple

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Formula, gates_of
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.solving.equations import Equation, clause, vanishing_sum

_TABULATED = 4  # variables of a polynomial or a parity that becomes clauses with no helper
_NEGATIONS = 3  # negated inputs of one gate's polynomial, as each doubles its terms


class _Open(NamedTuple):
    """A gate that has no variable yet, so that a gate of the same kind can still absorb it."""

    is_parity: bool  # or else it is a conjunction
    literals: list[int]
    negated: bool


class Constraints:
    """What some polynomials and formulas say when each is 0. `count` includes the helpers."""

    def __init__(self, neurons: int) -> None:
        self.count = neurons
        self._neurons = neurons
        self._clauses: list[list[int]] = []
        self.parities: list[list[int]] = []  # an even number of these literals are true
        self._conjunctions: dict[tuple[int, ...], int] = {}  # the helper of each

    def add_polynomial(self, f: Polynomial) -> None:
        """Require a nonzero polynomial to be 0."""
        if factored := f.factored():
            self._clauses.append([*(-number for number in factored.on), *factored.off])
            return
        occurring = reduce(or_, f.terms)
        if occurring.bit_count() <= _TABULATED and f.degree > 1:
            self._add_table(f.terms, occurring)
            return
        products = (monomials.indices(term, self._neurons) for term in f.terms if term)
        literals = list(map(self._conjunction, products))
        self._add_parity(literals, odd=f.terms[-1] == 0)

    def add_formulas(self, formulas: Sequence[Formula]) -> None:
        """Require some formulas to be false."""
        gates, outputs = gates_of(formulas)
        uses = Counter(chain(outputs, *(gate.operands for gate in gates)))
        values: list[_Open] = []
        for position, (kind, operands, number) in enumerate(limits.timed(gates)):
            inputs = [values[operand] for operand in operands]
            if kind == "variable":
                value = _Open(True, [number], False)
            elif kind == "not":
                value = inputs[0]._replace(negated=not inputs[0].negated)
            elif kind == "xor":
                value = self._open_parity(inputs)
            else:
                value = self._open_conjunction(inputs, negated=kind == "or")
            if uses[position] > 1:
                value = _Open(True, [self._literal(value)], False)
            values.append(value)
        for is_parity, literals, negated in map(values.__getitem__, outputs):
            if is_parity:
                self._add_parity(literals, odd=negated)
            elif negated:
                self._clauses += [[literal] for literal in literals]
            else:
                self._clauses.append([-literal for literal in literals])

    def clauses(self) -> Iterator[list[int]]:
        """Yield the clauses that say all but the parities."""
        yield from self._clauses
        for literals, helper in self._conjunctions.items():
            yield [helper, *(-literal for literal in literals)]
            yield from ([-helper, literal] for literal in literals)

    def parity_clauses(self) -> Iterator[list[int]]:
        """Yield the clauses that say the parities. A long one is cut up by further helpers."""
        for literals in self.parities:
            start = 0
            carried: list[int] = []
            while len(carried) + len(literals) - start > _TABULATED:
                end = start + _TABULATED - 1 - len(carried)
                helper = self._helper()
                yield from _even([*carried, *literals[start:end], helper])
                start = end
                carried = [helper]
            yield from _even([*carried, *literals[start:]])

    def equations(self) -> list[Equation]:
        """Return all the constraints for a search by cases. Helpers have the highest bits."""
        gates = [(helper, list(literals)) for literals, helper in self._conjunctions.items()]
        for _, literals in gates:  # which grows
            literals.sort(reverse=True)
            while len(literals) > _NEGATIONS and literals[-1 - _NEGATIONS] < 0:
                gates.append((self._helper(), literals[-_NEGATIONS:]))
                del literals[-_NEGATIONS:]
                literals.insert(0, self.count)
        limits.enforce("MAX_NEURONS", self.count, "variables and gates", "use a smaller formula")
        equations = []
        for literals in limits.timed(self._clauses):
            positive, negative = self._masks(literals)
            if not positive & negative:
                equations.append(clause((negative, positive)))
        for literals in limits.timed(self.parities):
            odd = sum(literal < 0 for literal in literals) % 2
            equations.append(vanishing_sum([*map(self._bit, literals), *[0] * odd]))
        for helper, literals in limits.timed(gates):
            positive, negative = self._masks(literals)
            terms = [] if positive & negative else monomials.multiplied_out((positive, negative))
            equations.append(vanishing_sum([self._bit(helper), *terms]))
        return equations

    def _bit(self, literal: int) -> int:
        number = abs(literal)
        return 1 << (self._neurons - number if number <= self._neurons else number - 1)

    def _masks(self, literals: Sequence[int]) -> tuple[int, int]:
        """Return the product of the plain variables, and that of the negated ones."""
        positive = reduce(or_, [self._bit(literal) for literal in literals if literal > 0], 0)
        negative = reduce(or_, [self._bit(literal) for literal in literals if literal < 0], 0)
        return positive, negative

    def _helper(self) -> int:
        self.count += 1
        return self.count

    def _conjunction(self, literals: tuple[int, ...]) -> int:
        if len(literals) == 1:
            return literals[0]
        if literals not in self._conjunctions:
            self._conjunctions[literals] = self._helper()
        return self._conjunctions[literals]

    def _add_parity(self, literals: Iterable[int], *, odd: bool) -> None:
        numbers: set[int] = set()
        for literal in literals:
            numbers ^= {abs(literal)}
            odd ^= literal < 0
        if numbers:
            first, *rest = sorted(numbers)
            self.parities.append([-first if odd else first, *rest])
        elif odd:
            self._clauses.append([])

    def _add_table(self, terms: Sequence[int], occurring: int) -> None:
        """Add the shortest clauses that a polynomial in a few variables implies."""
        bits = list(monomials.single_bits(occurring))
        columns = monomials.truth_columns(len(bits))
        table = 0
        for term in terms:
            value = (1 << (1 << len(bits))) - 1
            for bit, column in zip(bits, columns, strict=True):
                if term & bit:
                    value &= column
            table ^= value
        numbers = [self._neurons + 1 - bit.bit_length() for bit in bits]
        for signs in _prime_clauses(table, len(bits)):
            self._clauses.append([s * x for s, x in zip(signs, numbers, strict=True) if s])

    def _literal(self, gate: _Open) -> int:
        """Return a literal that is equal to a gate."""
        if gate.is_parity and len(gate.literals) != 1:
            literal = self._helper()
            self._add_parity([literal, *gate.literals], odd=False)
        else:
            literal = self._conjunction(tuple(sorted(set(gate.literals))))
        return -literal if gate.negated else literal

    def _open_parity(self, inputs: Sequence[_Open]) -> _Open:
        parts = [gate.literals if gate.is_parity else [self._literal(gate)] for gate in inputs]
        negated = reduce(xor, [gate.negated for gate in inputs if gate.is_parity], False)
        return _Open(True, _merged(parts), negated)

    def _open_conjunction(self, inputs: Sequence[_Open], *, negated: bool) -> _Open:
        """Join gates by "and", or if `negated` by "or", as a | b is ~(~a & ~b)."""
        parts = []
        for gate in inputs:
            if not gate.is_parity and gate.negated == negated:
                parts.append(gate.literals)
            else:
                parts.append([-self._literal(gate) if negated else self._literal(gate)])
        return _Open(False, _merged(parts), negated)


def _merged(parts: list[list[int]]) -> list[int]:
    """Join lists. The longest is extended in place, so that a chain of gates takes linear time."""
    longest = max(parts, key=len, default=[])
    if len(longest) <= 1:  # only such a list can belong to a gate that is used again
        return list(chain(*parts))
    longest.extend(chain(*(part for part in parts if part is not longest)))
    return longest


def _even(literals: Sequence[int]) -> Iterator[list[int]]:
    """Yield the clauses which say that an even number of a few literals are true."""
    for signs in _odd_signs(len(literals)):
        yield [sign * literal for sign, literal in zip(signs, literals, strict=True)]


@cache
def _odd_signs(count: int) -> list[tuple[int, ...]]:
    return [signs for signs in product((1, -1), repeat=count) if signs.count(-1) % 2]


@cache
def _all_clauses(count: int) -> list[tuple[tuple[int, ...], int]]:
    """Return each clause, shortest first: a sign or 0 for each variable, and where it is false."""
    clauses = []
    for signs in sorted(product((0, 1, -1), repeat=count), key=lambda signs: -signs.count(0)):
        false = (1 << (1 << count)) - 1
        for sign, column in zip(signs, monomials.truth_columns(count), strict=True):
            if sign:
                false &= ~column if sign > 0 else column
        clauses.append((signs, false))
    return clauses


@lru_cache(maxsize=4096)
def _prime_clauses(table: int, count: int) -> list[tuple[int, ...]]:
    """Return the minimal clauses that are false only where a truth table is 1."""
    found: dict[tuple[int, ...], int] = {}
    for signs, false in _all_clauses(count):
        if not false & ~table and all(false & ~shorter for shorter in found.values()):
            found[signs] = false
    return list(found)
