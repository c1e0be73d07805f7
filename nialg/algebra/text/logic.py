"""Reading a formula of logic, from text or from sympy. Nothing is evaluated as code.

formula = operand {operator operand}
operand = {"not"} (variable | constant | "(" formula ")")
"""

import re
from typing import Any, NoReturn

from nialg import limits
from nialg.algebra.formula import (
    Formula,
    arrow,
    conjunction,
    constant,
    disjunction,
    parity,
    variable,
)
from nialg.algebra.polynomial import Ring
from nialg.algebra.text import names
from nialg.algebra.text.tokens import Tokens
from nialg.errors import InputError

_TOKEN = re.compile(rf"\w+|{names.QUOTED}|<->|<=>|->|=>|>>|&&|\|\||\S")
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
_NEGATED = {"nand": "and", "nor": "or", "xnor": "xor"}
_POLYNOMIAL = "for a polynomial, pass BooleanRing(m)"


def from_text(ring: Ring, text: str, advice: str = "") -> Formula:
    """Read a formula. An error gives the position of the fault, and `advice` on a wrong name."""
    return _Parser(ring, text, advice).formula(0)


def from_sympy(ring: Ring, expression: Any, advice: str = "") -> Formula:
    """Read a sympy Boolean. An error gives `advice` on a wrong name."""
    read: dict[int, Formula] = {}  # by id, so that a shared subexpression is read once

    def part(node: Any, depth: int) -> Formula:
        limits.enforce("MAX_NESTING", depth, "nested operators", "flatten the formula")
        if id(node) in read:
            return read[id(node)]
        kind = type(node).__name__.lower()
        if node.is_Symbol:
            if not (number := _number(ring, node.name)):
                raise InputError(f"the formula has {node.name!r:.40}: use {_choices(ring)}{advice}")
            return variable(ring, number)
        if kind in ("booleantrue", "booleanfalse"):
            return constant(ring, bool(node))
        if kind not in (*_OPERATORS, *_NEGATED, "not", "equivalent", "ite"):
            raise InputError(
                f"sympy's {type(node).__name__} is not a logical operator; "
                f"{_POLYNOMIAL}(expression)"
            )
        read[id(node)] = _gate(ring, kind, [part(inner, depth + 1) for inner in node.args])
        return read[id(node)]

    return part(expression, 0)


def _gate(ring: Ring, operator: str, operands: list[Formula]) -> Formula:
    match operator:
        case "not":
            return ~operands[0]
        case "and":
            return conjunction(ring, operands)
        case "or":
            return disjunction(ring, operands)
        case "xor":
            return parity(ring, operands)
        case "implies" | "iff":
            return arrow(ring, operator, operands)
        case "equivalent":
            return conjunction(ring, operands) | conjunction(ring, [~each for each in operands])
        case "ite":
            condition, then, otherwise = operands
            return (condition & then) | (~condition & otherwise)
        case _:
            return ~_gate(ring, _NEGATED[operator], operands)


def _number(ring: Ring, name: str) -> int:
    """Return the number of the variable with this name or place, or 0 if there is none."""
    if name in ring._numbers:
        return ring._numbers[name]
    place = re.fullmatch(r"[xX]_?([0-9]{1,9})", name)
    return int(place[1]) if place and ring._reads_places and int(place[1]) <= ring.neurons else 0


def _choices(ring: Ring) -> str:
    if not ring._numbers:
        return f"one of the variables x1 to x{ring.neurons}"
    return f"one of the variables {', '.join(map(names.spelled_in_logic, ring.names[:100])):.200}"


class _Parser(Tokens):
    def __init__(self, ring: Ring, text: str, advice: str) -> None:
        super().__init__(text, _TOKEN, "formula")
        self.ring = ring
        self.advice = advice

    def meaning(self) -> str | None:
        meaning = _MEANINGS.get(self.current.lower())
        if meaning and self.current.isalnum() and self.current in self.ring._numbers:
            self.fail("double quotes around a variable that is named like a word of logic")
        return meaning

    def refuse(self, expected: str) -> NoReturn:
        self.fail(expected, f"; {_POLYNOMIAL}(text)" * (self.current in ("*", "+")))

    def formula(self, depth: int) -> Formula:
        limits.enforce("MAX_NESTING", depth, "nested brackets", "flatten the formula")
        # For each operator, the operands of its unfinished chain.
        chains: dict[str, list[Formula]] = {operator: [] for operator in _OPERATORS}
        signs: set[str] = set()
        while True:
            last = self.operand(depth)
            operator = self.meaning()
            if operator not in chains and self.current != (")" if depth else ""):
                self.refuse("an operator such as & or |" + ", or )" * bool(depth))
            looser = _OPERATORS.index(operator) + 1 if operator else 0
            for tighter in reversed(_OPERATORS[looser:]):
                if chains[tighter]:
                    last = _gate(self.ring, tighter, [*chains[tighter], last])
                    chains[tighter] = []
            if not operator:
                return last
            # Python binds >> tighter than &, logic looser; and a <-> b <-> c has two readings.
            mixes_shift = signs and ">>" in {*signs, self.current}
            if mixes_shift or (operator == "iff" and chains["iff"]):
                self.refuse("brackets that settle the grouping")
            chains[operator].append(last)
            signs.add(self.current)
            if self.advance() == "^" and self.current.isdigit():
                hint = "; ^ is exclusive or in a formula and a power in a polynomial"
                self.fail("a variable, true or false after ^", hint)

    def operand(self, depth: int) -> Formula:
        negated = False
        while self.meaning() == "not":
            negated = not negated
            self.advance()
        meaning = self.meaning()
        if self.current == "(":
            self.advance()
            read = self.formula(depth + 1)
        elif meaning in ("true", "false"):
            read = constant(self.ring, meaning == "true")
        elif meaning or not (self.current.isidentifier() or self.current.startswith('"')):
            self.refuse("a variable, a constant, ~ or (")
        elif number := _number(self.ring, names.unspelled(self.current)):
            read = variable(self.ring, number)
        else:
            self.refuse(_choices(self.ring) + self.advice)
        self.advance()
        return ~read if negated else read
