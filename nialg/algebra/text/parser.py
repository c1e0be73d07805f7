"""Reading a polynomial from text. Nothing is evaluated as code.

sum     = product {("+" | "-") product}
product = {"+" | "-"} power {["*"] power}
power   = (integer | variable | "(" sum ")") [("^" | "**") integer]
"""

import re
from functools import lru_cache

from nialg import limits
from nialg.algebra.polynomial import Polynomial, PseudoMonomial, Ring
from nialg.algebra.text import names
from nialg.algebra.text.tokens import Tokens

_TOKEN = re.compile(rf"{names.NUMBERED.pattern}|[0-9]+|\*\*|\S")
_NAMED_TOKEN = re.compile(rf"{names.QUOTED}|{names.BARE}|\*\*|\S")
_SIGNS, _TIMES, _POWERS = ("+", "-", "−"), ("*", "·"), ("^", "**")
_TERMS_PER_LIMIT = 4  # all intermediate results together may hold this many times MAX_TERMS


def parse(ring: Ring, text: str) -> Polynomial:
    """The polynomial that `text` spells, or an error with the position of the fault."""
    parser = _Parser(ring, text)
    if not ring._numbers and text.count("+") > 64 and (terms := _plain_terms(text, ring.neurons)):
        return Polynomial(ring, terms)
    polynomial = parser.sum(0)
    if parser.current:
        parser.fail("+, - or *")
    return polynomial


def _plain_terms(text: str, neurons: int) -> set[int] | None:
    """Read a long sum of monomials such as x1*x2, ten times faster. Return None for other text."""
    bits, terms = _bits(neurons), set[int]()
    for summand in limits.timed(text.split("+")):
        term = 0
        for factor in summand.split("*"):
            if (bit := bits.get(factor.strip())) is None:
                return None
            term |= bit
        terms ^= {term}
    return terms if len(terms) <= limits.MAX_TERMS else None


@lru_cache(maxsize=4)
def _bits(neurons: int) -> dict[str, int]:
    return {"1": 0} | {f"x{i}": 1 << neurons - i for i in range(1, neurons + 1)}


class _Parser(Tokens):
    def __init__(self, ring: Ring, text: str) -> None:
        super().__init__(text, _NAMED_TOKEN if ring._numbers else _TOKEN, "polynomial")
        self.ring, self.terms_made = ring, 0

    def charge(self, terms: int) -> None:
        self.terms_made += terms
        spent = self.terms_made // _TERMS_PER_LIMIT
        limits.enforce("MAX_TERMS", spent, "terms of expansion", "simplify the polynomial")

    def at_integer(self) -> bool:
        return self.current.isascii() and self.current.isdigit()

    def at_variable(self) -> bool:
        if self.ring._numbers:
            operators = ("", "(", ")", *_SIGNS, *_TIMES, *_POWERS)
            return not self.at_integer() and self.current not in operators
        return len(self.current) > 1 and self.current[0] in "xX"

    def variable_number(self) -> int:
        if number := self.ring._numbers.get(names.unspelled(self.current)):
            return number
        digits = self.current.lstrip("xX_")
        by_place = self.ring._reads_places and names.NUMBERED.fullmatch(self.current)
        if not (by_place and len(digits) <= 9 and 1 <= int(digits) <= self.ring.neurons):
            known = ", ".join(self.ring._spelled[:6]) + ", ..." * (len(self.ring._spelled) > 6)
            self.fail(f"one of the variables {known or f'x1 to x{self.ring.neurons}'}")
        return int(digits)

    def sum(self, depth: int) -> Polynomial:
        limits.enforce("MAX_NESTING", depth, "nested brackets", "flatten the polynomial")
        summands = [self.product(depth)]
        while self.current in _SIGNS:
            summands.append(self.product(depth))
            self.charge(summands[-1].term_count + (len(summands) == 2) * summands[0].term_count)
        return self.ring.sum(summands)

    def product(self, depth: int) -> Polynomial:
        while self.current in _SIGNS:
            self.advance()
        result = self.power(depth)
        while self.current in _TIMES or self.current == "(" or self.at_variable():
            if self.current in _TIMES:
                self.advance()
            result *= self.power(depth)
            if not isinstance(result, PseudoMonomial):
                self.charge(result.term_count)
        return result

    def power(self, depth: int) -> Polynomial:
        base = self.atom(depth)
        if self.current not in _POWERS:
            return base
        self.advance()
        if not self.at_integer():
            hint = "; ^ is a power here, so write + for exclusive or, or use R.formula"
            self.fail("a whole number as the exponent", hint)
        return base if self.advance().strip("0") else self.ring(1)

    def atom(self, depth: int) -> Polynomial:
        if self.at_integer():
            return self.ring(int(self.advance()[-1]))
        if self.at_variable():
            number = self.variable_number()
            self.advance()
            return PseudoMonomial(self.ring, 1 << self.ring.neurons - number, 0)
        if self.current != "(":
            example = next(iter(self.ring._spelled), "x1")
            self.fail(f"a variable such as {example}, a whole number or (")
        self.advance()
        inner = self.sum(depth + 1)
        if self.current != ")":
            self.fail("+, -, * or )")
        self.advance()
        return inner
