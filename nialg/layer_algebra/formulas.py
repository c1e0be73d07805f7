"""Reading a formula, from text or from sympy, into gates. Nothing is evaluated as code.

formula = operand {operator operand}
operand = {"not"} (variable | constant | "(" formula ")")
"""

import re
from collections.abc import Sequence
from typing import Any, NoReturn

from nialg import limits
from nialg.algebra.text.tokens import Tokens
from nialg.errors import InputError
from nialg.layer_algebra.gates import Circuit, Signal, constant, negation

_TOKEN = re.compile(r"\w+|<->|<=>|->|=>|>>|&&|\|\||\S")
_SPELLINGS = {  # the operators come from the loosest to the tightest
    "iff": "<-> <=> ↔",
    "implies": "-> => >> →",
    "or": "| || ∨",
    "xor": "^ ⊕",
    "and": "& && ∧",
    "not": "~ ! ¬",
    "true": "1",
    "false": "0",
}
_MEANINGS = {sign: word for word, signs in _SPELLINGS.items() for sign in (word, *signs.split())}
_OPERATORS = tuple(_SPELLINGS)[:5]
_NEGATED = {"nand": "and", "nor": "or", "xnor": "xor", "iff": "xor"}


class Reader:
    """Adds a formula's gates to a circuit. `inputs` counts or names the variables, if given."""

    def __init__(self, circuit: Circuit, inputs: int | Sequence[str] | None) -> None:
        self._circuit = circuit
        self._names = {n: k for k, n in enumerate(inputs, 1)} if isinstance(inputs, list) else None
        self._most = inputs if isinstance(inputs, int) else limits.MAX_NEURONS
        self._seen: dict[int, Signal] = {}  # by id, so that a shared subexpression is built once

    def text(self, text: str) -> Signal:
        """Read a formula from text. An error gives the position of the fault."""
        self._tokens = Tokens(text, _TOKEN, "formula")
        return self._formula(0)

    def sympy(self, expression: Any, depth: int = 0) -> Signal:
        """Read a formula from a sympy Boolean."""
        limits.enforce("MAX_NESTING", depth, "nested operators", "flatten the formula")
        if id(expression) not in self._seen:
            self._seen[id(expression)] = self._node(expression, depth)
        return self._seen[id(expression)]

    def _node(self, expression: Any, depth: int) -> Signal:
        kind = type(expression).__name__.lower()
        if expression.is_Symbol:
            if (signal := self._variable(expression.name)) is None:
                raise InputError(f"the formula has {expression.name!r:.40}: use {self._choices()}")
            return signal
        if kind in ("booleantrue", "booleanfalse"):
            return constant(bool(expression))
        if kind not in (*_OPERATORS, *_NEGATED, "not", "equivalent", "ite"):
            raise InputError(
                f"sympy's {type(expression).__name__} is not a logical operator; "
                "for a polynomial, pass BooleanRing(m)(expression)"
            )
        parts = [self.sympy(part, depth + 1) for part in expression.args]
        return self._gate(kind, parts)

    def _gate(self, operator: str, operands: list[Signal]) -> Signal:
        circuit = self._circuit
        match operator:
            case "not":
                return negation(operands[0])
            case "and":
                return circuit.conjunction(operands)
            case "or":
                return circuit.disjunction(operands)
            case "xor":
                return circuit.parity(operands)
            case "implies":  # a -> b -> c is a -> (b -> c)
                return circuit.disjunction([*map(negation, operands[:-1]), operands[-1]])
            case "equivalent":
                cases = [operands, [negation(operand) for operand in operands]]
            case "ite":
                cases = [operands[:2], [negation(operands[0]), operands[2]]]
            case _:
                return negation(self._gate(_NEGATED[operator], operands))
        return circuit.total([circuit.conjunction(case) for case in cases])

    def _variable(self, name: str) -> Signal | None:
        if self._names is not None:
            number = self._names.get(name, 0)
        else:
            match = re.fullmatch(r"[xX]_?([0-9]{1,9})", name)
            number = int(match[1]) if match and int(match[1]) <= self._most else 0
        return self._circuit.input(number) if number else None

    def _choices(self) -> str:
        if self._names is not None:
            return f"one of the variables {', '.join(self._names):.200}"
        return f"one of the variables x1 to x{self._most} (or name others with inputs=[...])"

    @property
    def _meaning(self) -> str | None:
        return _MEANINGS.get(self._tokens.current.lower())

    def _fail(self, expected: str) -> NoReturn:
        hint = "; for a polynomial, pass BooleanRing(m)(text)" * (
            self._tokens.current in ("*", "+")
        )
        self._tokens.fail(expected, hint)

    def _formula(self, depth: int) -> Signal:
        limits.enforce("MAX_NESTING", depth, "nested brackets", "flatten the formula")
        # For each operator, the operands of its unfinished chain.
        chains: dict[str, list[Signal]] = {operator: [] for operator in _OPERATORS}
        signs: set[str] = set()
        while True:
            signal = self._operand(depth)
            operator = self._meaning if self._meaning in chains else None
            if not operator and self._tokens.current != (")" if depth else ""):
                self._fail("an operator such as & or |" + ", or )" * bool(depth))
            for tighter in reversed(
                _OPERATORS[_OPERATORS.index(operator) + 1 if operator else 0 :]
            ):
                if chains[tighter]:
                    signal, chains[tighter] = self._gate(tighter, [*chains[tighter], signal]), []
            if not operator:
                return signal
            # Python binds >> tighter than &, logic looser; and a <-> b <-> c has two readings.
            if (signs and ">>" in {*signs, self._tokens.current}) or (
                operator == "iff" and chains["iff"]
            ):
                self._fail("brackets that settle the grouping")
            chains[operator].append(signal)
            signs.add(self._tokens.current)
            self._tokens.advance()

    def _operand(self, depth: int) -> Signal:
        limits.checkpoint()
        negated = False
        while self._meaning == "not":
            negated = not negated
            self._tokens.advance()
        signal: Signal | None
        if self._tokens.current == "(":
            self._tokens.advance()
            signal = self._formula(depth + 1)
        elif self._meaning in ("true", "false"):
            signal = constant(self._meaning == "true")
        elif self._meaning or not self._tokens.current.isidentifier():
            self._fail("a variable, a constant, ~ or (")
        elif (signal := self._variable(self._tokens.current)) is None:
            self._fail(self._choices())
        self._tokens.advance()
        return negation(signal) if negated else signal


def checked_names(inputs: object) -> list[str]:
    """Return the inputs' names, given as strings or sympy symbols, if each is usable."""
    listed = inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else []
    names = [str(name) for name in listed]
    usable = all(name.isidentifier() and name.lower() not in _MEANINGS for name in names)
    if not (names and usable) or len(set(names)) < len(names):
        raise InputError(
            "inputs must be a number, or a list of different names that are not words "
            f"of the logic (such as 'and' or 'true'), not {inputs!r:.60}"
        )
    return names
