"""Logic over a ring's variables, held as a graph of gates that is never expanded.

A formula can be millions of gates deep, and can use one part many times. So nothing here
recurses: each algorithm runs down the list that `gates_of` makes.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import and_, or_, xor
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.polynomial import Polynomial, PolynomialLike, PseudoMonomial, Ring, mismatch
from nialg.algebra.text import names
from nialg.codes.words import Bits, Word, as_row
from nialg.errors import InputError
from nialg.public import public

Kind: TypeAlias = Literal["variable", "not", "and", "or", "xor", "implies", "iff"]
# An element of a ring, expanded or not. In logic, a polynomial is true where it is 1. As the
# generator of an ideal, either is equal to 0.
Element: TypeAlias = "Formula | Polynomial"

_SIGNS = {"and": " & ", "or": " | ", "xor": " ^ ", "implies": " -> ", "iff": " <-> "}
# An arrow holds each operand but the last negated, so it differs from these only in how it prints.
_ARROWS: dict[Kind, Kind] = {"implies": "or", "iff": "xor"}
_LONGEST_TEXT = 2000  # characters, past which a formula prints as a summary
_HELD_BITS = 1 << 29  # values of gates that are held at once


class Gate(NamedTuple):
    """One step of a formula. `operands` are the positions of earlier gates in the same list.

    A "variable" has no operands, but its `number`, from 1. A "not" has one operand. The others
    have any number: an "and" of none is true, and an "or" or "xor" of none is false.
    """

    kind: Kind
    operands: tuple[int, ...] = ()
    number: int = 0


@public("nialg")
class Formula:
    """A statement of logic about a ring's variables. Make one with `R.formula`, or by operators.

    Formulas and polynomials combine with `&` (and), `|` (or), `~` (not), `^` (exclusive or) and
    `>>` (implies). Python binds `>>` tightest, so write `(a & b) >> c`. Call a formula on a word
    for its value there, 0 or 1. `==` says whether two formulas are written alike; they mean the
    same if `verify.claim(~(F ^ G))` holds. The constants are `R.formula(True)` and
    `R.formula(False)`.

    Args:
        ring: The ring of the variables.
        kind: "variable", "not", "and", "or" or "xor"; or "implies" or "iff", which are "or" and
            "xor" printed as arrows, with each operand but the last negated.
        operands: The formulas that the operator joins.
        number: For a variable xi, the number i.

    Examples:
        >>> from nialg import BooleanRing
        >>> a, b, c = BooleanRing(["a", "b", "c"]).gens
        >>> F = a & (b | ~c)
        >>> F, F("101"), F.polynomial()
        (a & (b | ~c), 0, a*b*c + a*c + a)
    """

    __slots__ = ("_hash", "_kind", "_number", "_operands", "_ring")
    __array_ufunc__ = None  # so that a numpy Boolean on the left leaves the operator to a formula

    def __init__(
        self, ring: Ring, kind: Kind, operands: Iterable[Formula] = (), number: int = 0
    ) -> None:
        self._ring = ring
        self._kind = kind
        self._operands = tuple(operands)
        self._number = number
        self._hash: int = hash((kind, number, *[operand._hash for operand in self._operands]))

    @property
    def ring(self) -> Ring:
        """The `BooleanRing` of the variables."""
        return self._ring

    @property
    def variables(self) -> tuple[int, ...]:
        """The numbers of the variables that are written in the formula."""
        return tuple(sorted(gate.number for gate in self.gates() if gate.number))

    def gates(self) -> list[Gate]:
        """List the distinct parts, each after its operands. The last is the formula itself.

        a -> b is listed as ~a | b, and a <-> b as ~a ^ b.
        """
        return gates_of([self])[0]

    def _written(self) -> list[Gate]:
        return gates_of([self], arrows=True)[0]

    def polynomial(self, *, timeout: float | None = None) -> Polynomial:
        """Expand the formula.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The polynomial that is 1 where the formula is true.

        Raises:
            LimitError: If a part of it has more than `limits.MAX_TERMS` terms.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return _multiplied_out(self._ring, self.gates())

    def truth_table(self) -> NDArray[np.uint8]:
        """Return the values at all 2^m words, in the order 0..00, 0..01, 0..10, and so on."""
        neurons = self._ring.neurons
        limits.enforce("MAX_WORDS", 1 << neurons, "words", "use a ring of fewer variables")
        return true_at(self, monomials.to_rows(range(1 << neurons), neurons)).astype(np.uint8)

    def __call__(self, word: Word) -> int:
        bits = as_row(word, self._ring.neurons).tolist()
        return int(values_of(self.gates(), dict(enumerate(bits, 1)), 1)[-1])

    def __invert__(self) -> Formula:
        return self._operands[0] if self._kind == "not" else Formula(self._ring, "not", [self])

    def __and__(self, other: Element) -> Formula:
        return conjunction(self._ring, [self, other])

    def __or__(self, other: Element) -> Formula:
        return disjunction(self._ring, [self, other])

    def __xor__(self, other: Element) -> Formula:
        return parity(self._ring, [self, other])

    def __rshift__(self, other: Element) -> Formula:
        return arrow(self._ring, "implies", [self, other])

    # Only what `as_formula` refuses can be on the left, and that has the better message.
    __rand__ = __ror__ = __rxor__ = __rrshift__ = __and__

    def __bool__(self) -> bool:
        if self._kind == "and" and not self._operands:
            return True  # as K == K is, so that an unknown code can be a key
        raise InputError(
            "a formula is neither true nor false by itself: write &, | and ~ for Python's and, or "
            "and not, prove it with verify.claim(F), or evaluate it with F(word)"
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Formula):
            return NotImplemented
        if self._hash != other._hash or self._ring != other._ring:
            return False
        return self is other or self._written() == other._written()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula._from_gates, (self._ring, list(map(tuple, self._written())))

    @classmethod
    def _from_gates(cls, ring: Ring, gates: Iterable[tuple[Kind, tuple[int, ...], int]]) -> Formula:
        """The inverse of `_written`. Stored pickles call it by this name."""
        return formulas_of(ring, gates)[-1]

    def __repr__(self) -> str:
        gates = self._written()
        return _text(gates, self._ring.names) or f"<Formula of {len(gates):,} gates>"


def variable(ring: Ring, number: int) -> Formula:
    """Return the formula xi for the number i, which is not checked."""
    return Formula(ring, "variable", (), number)


def constant(ring: Ring, value: bool) -> Formula:
    """Return the formula true, or false."""
    return Formula(ring, "and" if value else "or")


def conjunction(ring: Ring, operands: Iterable[Element]) -> Formula:
    """Return the formula that all the operands are true."""
    return _joined(ring, "and", operands)


def disjunction(ring: Ring, operands: Iterable[Element]) -> Formula:
    """Return the formula that some operand is true."""
    return _joined(ring, "or", operands)


def parity(ring: Ring, operands: Iterable[Element]) -> Formula:
    """Return the formula that an odd number of the operands are true."""
    return _joined(ring, "xor", operands)


def arrow(ring: Ring, kind: Kind, operands: Sequence[Any]) -> Formula:
    """Return a -> b -> c, which is a -> (b -> c), or a <-> b. All but the last are formulas."""
    return _joined(ring, kind, [*(~premise for premise in operands[:-1]), operands[-1]])


def _joined(ring: Ring, kind: Kind, operands: Iterable[Element]) -> Formula:
    ring, operands = ring._shared_with(operands)
    formulas = [as_formula(ring, operand) for operand in operands]
    return formulas[0] if len(formulas) == 1 else Formula(ring, kind, formulas)


def as_formula(ring: Ring, value: Element) -> Formula:
    """Check an operand. A polynomial becomes the exclusive or of its terms, or a conjunction."""
    if isinstance(value, bool | np.bool_):
        raise not_a_constant(value)
    if not isinstance(value, Formula | Polynomial):
        # A number is refused, as `x1 ^ 1` could mean a power.
        hint = "read text and sympy's logic with R.formula, and write a power with **"
        raise InputError(f"logic takes formulas and polynomials, not {value!r:.60}: {hint}")
    if value.ring is not ring and value.ring != ring:
        raise mismatch(ring, value.ring)
    if isinstance(value, Formula):
        return value
    literals = {number: variable(ring, number) for number in value.variables}
    if factored := value.factored():
        silent = [~literals[number] for number in factored.off]
        return conjunction(ring, [*map(literals.__getitem__, factored.on), *silent])
    products = (map(literals.__getitem__, numbers) for numbers in value._products())
    return parity(ring, [conjunction(ring, factors) for factors in products])


def as_element(ring: Ring, value: PolynomialLike | Formula) -> Element:
    """Check a generator of an ideal, or a possible member. A formula stays unexpanded."""
    if isinstance(value, bool):  # read as a number, f == g would be dropped from a system
        raise InputError(f"expected a polynomial, not Python's {value}: for f = g, give f + g")
    return as_formula(ring, value) if isinstance(value, Formula) else ring._operand(value)


def not_a_constant(value: bool | np.bool_) -> InputError:
    """Return the refusal of Python's True or False, with which c | (a != b) would be proved."""
    return InputError(
        f"expected a formula, not Python's {value}: == and != only compare how two are written, so "
        f"write ~(F ^ G) for equal values and F ^ G for different ones, or else R.formula({value})"
    )


def alternatives(formula: Formula) -> list[Formula]:
    """Split a formula into as many as can be, which are all false exactly where it is."""
    found = []
    seen: set[tuple[int, bool]] = set()
    stack = [(formula, False)]  # each part, and whether it is negated
    while stack:
        part, negated = stack.pop()
        if (id(part), negated) in seen:
            continue
        seen.add((id(part), negated))
        if part._kind == "not":
            stack.append((part._operands[0], not negated))
        elif part._kind in (("and",) if negated else ("or", "implies")):
            stack += [(operand, negated) for operand in reversed(part._operands)]
        else:
            found.append(~part if negated else part)
    return found


def expanded(element: Element) -> Polynomial:
    """Return a polynomial as it is, and a formula as its polynomial."""
    return element.polynomial() if isinstance(element, Formula) else element


def gates_of(formulas: Sequence[Formula], arrows: bool = False) -> tuple[list[Gate], list[int]]:
    """List the distinct parts of some formulas, each after its operands.

    Returns the gates, and the position among them of each formula. Unless `arrows` are kept, each
    is the "or" or "xor" that it stands for.
    """
    positions: dict[Gate, int] = {}
    listed: dict[int, int] = {}  # by id, as comparing two formulas takes their gates
    stack = list(reversed(formulas))
    while stack:
        part = stack.pop()
        if id(part) in listed:
            continue
        waiting = [operand for operand in part._operands if id(operand) not in listed]
        if waiting:
            stack.append(part)
            stack.extend(reversed(waiting))
            continue
        operands = tuple([listed[id(operand)] for operand in part._operands])
        kind = part._kind if arrows else _ARROWS.get(part._kind, part._kind)
        gate = Gate(kind, operands, part._number)
        listed[id(part)] = positions.setdefault(gate, len(positions))
        if not len(listed) % 4096:  # so that a short formula prints after the time is up
            limits.checkpoint()
    return list(positions), [listed[id(formula)] for formula in formulas]


def formulas_of(ring: Ring, gates: Iterable[tuple[Kind, tuple[int, ...], int]]) -> list[Formula]:
    """Return the formula of each gate, which undoes `gates_of`."""
    made: list[Formula] = []
    for kind, operands, number in gates:
        made.append(Formula(ring, kind, map(made.__getitem__, operands), number))
    return made


def values_of(gates: Iterable[Gate], columns: Mapping[int, int], every: int) -> list[int]:
    """Evaluate each gate at many words. A value is an integer with a bit for each word.

    `columns` has the value of each variable by its number, and `every` is the value true.
    """
    values: list[int] = []
    for kind, operands, number in gates:
        inputs = map(values.__getitem__, operands)
        if kind == "variable":
            values.append(columns[number])
        elif kind == "and":
            values.append(reduce(and_, inputs, every))
        elif kind == "or":
            values.append(reduce(or_, inputs, 0))
        else:
            values.append(reduce(xor, inputs, every if kind == "not" else 0))
    return values


def true_at(formula: Formula, rows: Bits) -> Bits:
    """Say for each word whether the formula is true there."""
    gates = formula.gates()
    numbers = [gate.number for gate in gates if gate.number]
    step = max(64, _HELD_BITS // len(gates))
    found = np.zeros(len(rows), bool)
    for start in limits.timed(range(0, len(rows), step)):
        chunk = rows[start : start + step]
        columns = monomials.from_rows(chunk.T[[number - 1 for number in numbers]])
        every = (1 << len(chunk)) - 1
        value = values_of(gates, dict(zip(numbers, columns, strict=True)), every)[-1]
        found[start : start + step] = monomials.to_rows([value], len(chunk))[0]
    return found


def _multiplied_out(ring: Ring, gates: Sequence[Gate]) -> Polynomial:
    """Multiply out the gates. A negation is put off, so that a negated clause stays factored."""
    values: list[tuple[Polynomial, bool]] = []  # a polynomial, and whether 1 is still to be added

    def value(position: int, negated: bool) -> Polynomial:
        f, pending = values[position]
        return f if pending == negated else f + 1

    for kind, operands, number in limits.timed(gates):
        if kind == "variable":
            values.append((PseudoMonomial(ring, 1 << ring.neurons - number, 0), False))
        elif kind in ("and", "or"):  # a | b is ~(~a & ~b)
            negated = kind == "or"
            values.append((ring.product(value(k, negated) for k in operands), negated))
        else:
            negations = (kind == "not") + sum(values[k][1] for k in operands)
            values.append((ring.sum(values[k][0] for k in operands), negations % 2 == 1))
    return value(-1, False)


def _text(gates: Sequence[Gate], variables: Sequence[str]) -> str | None:
    """Write a formula as `R.formula` reads it, or return None if that is too long."""
    texts: list[str] = []
    enclosed: list[str] = []  # the same, as an operand

    def negation(k: int) -> str:
        return enclosed[gates[k].operands[0]] if gates[k].kind == "not" else "~" + enclosed[k]

    for kind, operands, number in gates:
        if kind == "variable":
            text = names.spelled_in_logic(variables[number - 1])
        elif kind == "not":
            text = negation(operands[0])
        elif kind in _ARROWS:
            premises = map(negation, operands[:-1][:_LONGEST_TEXT])
            text = _SIGNS[kind].join([*premises, enclosed[operands[-1]]])
        elif operands:
            text = _SIGNS[kind].join(enclosed[k] for k in operands[:_LONGEST_TEXT])
        else:
            text = "true" if kind == "and" else "false"
        if len(text) > _LONGEST_TEXT:
            return None
        texts.append(text)
        enclosed.append(f"({text})" if len(operands) > 1 else text)
    return texts[-1]
