"""Reading a polynomial from text. Nothing is evaluated as code.

sum     = product {("+" | "-") product}
product = {"+" | "-"} power {["*"] power}
power   = (integer | variable | "(" sum ")") [("^" | "**") integer]
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NoReturn

from nialg import limits
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.errors import InputError

if TYPE_CHECKING:
    from nialg.algebra.ring import BooleanRing

_TOKEN = re.compile(r"[xX]_?[0-9]+|[0-9]+|\*\*|\S")
_SIGNS, _TIMES, _POWERS = ("+", "-", "−"), ("*", "·"), ("^", "**")
_TERMS_PER_LIMIT = 4  # all intermediate results together may hold this many times MAX_TERMS


def parse(ring: BooleanRing, text: str) -> Polynomial:
    """The polynomial that `text` spells, or an error with the position of the fault."""
    limits.enforce("MAX_TEXT_LENGTH", len(text), "characters", "split the polynomial")
    parser = _Parser(ring, text)
    polynomial = parser.sum(0)
    if parser.token:
        parser.fail("+, - or *")
    return polynomial


class _Parser:
    def __init__(self, ring: BooleanRing, text: str) -> None:
        self.ring, self.text = ring, text
        self.tokens = _TOKEN.finditer(text)
        self.token, self.position, self.terms_made = "", 0, 0
        self.advance()

    def advance(self) -> str:
        passed, match = self.token, next(self.tokens, None)
        self.token, self.position = (match[0], match.start()) if match else ("", len(self.text))
        return passed

    def fail(self, expected: str) -> NoReturn:
        found = repr(self.token[:20]) if self.token else "the end"
        excerpt = self.text[max(0, self.position - 30) : self.position + 30]
        raise InputError(
            f"malformed polynomial {excerpt!r}: expected {expected} "
            f"at position {self.position + 1}, found {found}"
        )

    def charge(self, terms: int) -> None:
        self.terms_made += terms
        spent = self.terms_made // _TERMS_PER_LIMIT
        limits.enforce("MAX_TERMS", spent, "terms of expansion", "simplify the polynomial")

    def at_integer(self) -> bool:
        return self.token.isascii() and self.token.isdigit()

    def at_variable(self) -> bool:
        return len(self.token) > 1 and self.token[0] in "xX"

    def sum(self, depth: int) -> Polynomial:
        limits.enforce("MAX_NESTING", depth, "nested brackets", "flatten the polynomial")
        summands = [self.product(depth)]
        while self.token in _SIGNS:
            summands.append(self.product(depth))
            self.charge(summands[-1].term_count + (len(summands) == 2) * summands[0].term_count)
        return self.ring.sum(summands)

    def product(self, depth: int) -> Polynomial:
        while self.token in _SIGNS:
            self.advance()
        result = self.power(depth)
        while self.token in _TIMES or self.token == "(" or self.at_variable():
            if self.token in _TIMES:
                self.advance()
            result *= self.power(depth)
            if not isinstance(result, PseudoMonomial):
                self.charge(result.term_count)
        return result

    def power(self, depth: int) -> Polynomial:
        base = self.atom(depth)
        if self.token not in _POWERS:
            return base
        self.advance()
        if not self.at_integer():
            self.fail("a whole number as the exponent")
        return base if self.advance().strip("0") else self.ring(1)

    def atom(self, depth: int) -> Polynomial:
        neurons = self.ring.neurons
        if self.at_integer():
            return self.ring(int(self.advance()[-1]))
        if self.at_variable():
            digits = self.token.lstrip("xX_")
            if len(digits) > 9 or not 1 <= int(digits) <= neurons:
                self.fail(f"one of the variables x1 to x{neurons}")
            self.advance()
            return PseudoMonomial(self.ring, 1 << neurons - int(digits), 0)
        if self.token != "(":
            self.fail("a variable such as x1, a whole number or (")
        self.advance()
        inner = self.sum(depth + 1)
        if self.token != ")":
            self.fail("+, -, * or )")
        self.advance()
        return inner
