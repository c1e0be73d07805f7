"""DIMACS clauses, with the XOR lines that CryptoMiniSat adds to the format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nialg import limits
from nialg.algebra.formula import Element, disjunction, variable
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.ring import BooleanRing
from nialg.errors import InputError
from nialg.storage.reading import about, enforce_memory

_START = re.compile(r"\s*(p\s+[a-z]+\s+\S.*|x?\s*(-?[0-9]+\s+)+0)")  # a header, or a clause
_HEADER = re.compile(r"\s*p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})")
_LITERAL = re.compile(r"[+-]?[0-9]{1,18}")
_LITERAL_BYTES = 300  # in a short clause, with its share of the clause's gates


class _Clause(NamedTuple):
    """Some literals, of which one must be true or, in an XOR clause, an odd number."""

    literals: list[int]
    is_xor: bool


def is_dimacs(lines: dict[int, str]) -> bool:
    """Whether the first line that is no comment is a header or a clause."""
    plain = (line for line in lines.values() if not _is_comment(line))
    return bool(_START.fullmatch(next(plain, "")))


def read_dimacs(lines: dict[int, str]) -> Ideal:
    """Return the ideal of the words that satisfy every clause. Variable i is xi."""
    lines = {number: line for number, line in lines.items() if not _is_comment(line)}
    top = min(lines)
    with about(f"line {top}"):
        header = _HEADER.fullmatch(lines.pop(top))
        if not header:
            raise InputError("expected the header 'p cnf VARIABLES CLAUSES', with two numbers")
        variables = int(header[1])
        limits.enforce("MAX_NEURONS", variables, "variables", "use a smaller system")
    clauses = list(_clauses(lines, variables))
    # Some programs count the XOR lines in the header, and others do not.
    ordinary = sum(not clause.is_xor for clause in clauses)
    if int(header[2]) not in (len(clauses), ordinary):
        raise InputError(
            f"line {top} announces {int(header[2]):,} clauses, but there are {len(clauses):,}: "
            "correct the header, unless the file is cut short"
        )
    literals = sum(len(clause.literals) for clause in clauses)
    terms = sum(len(clause.literals) for clause in clauses if clause.is_xor)
    enforce_memory(_LITERAL_BYTES * literals + terms * variables // 8)
    ring = BooleanRing(variables)
    formulas = {number: variable(ring, number) for number in range(1, variables + 1)}
    formulas |= {-number: ~formula for number, formula in formulas.items()}
    violations: list[Element] = []  # a generator is 0, or false, at a solution
    for clause in limits.timed(clauses):
        if clause.is_xor:
            violations.append(_even(ring, clause.literals))
        else:
            violations.append(~disjunction(ring, map(formulas.__getitem__, clause.literals)))
    return ring.ideal(violations)


def _even(ring: BooleanRing, literals: list[int]) -> Polynomial:
    """Return the polynomial that is 1 where an even number of the literals are true.

    Unlike a formula it has cofactors, so a certificate can add up long XOR lines.
    """
    terms = {0}
    for literal in literals:
        terms ^= {1 << ring.neurons - abs(literal)}
        if literal < 0:
            terms ^= {0}
    return Polynomial(ring, terms)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("c")


def _clauses(lines: dict[int, str], variables: int) -> Iterator[_Clause]:
    """Yield the clauses. Each ends with 0, wherever the lines end."""
    clause = None
    start = 0
    for number, line in limits.timed(lines.items()):
        if line.strip() == "%":  # the files of SATLIB end with the lines % and 0
            if any(lines[later].strip() != "0" for later in lines if later > number):
                raise InputError(f"line {number}: % ends the clauses, but more follow it")
            break
        for token in line.replace("x", "x ").split():
            if clause is None:
                clause = _Clause([], is_xor=token == "x")
                start = number
                if clause.is_xor:
                    continue
            literal = _literal(token, variables, number)
            if literal:
                clause.literals.append(literal)
            else:
                yield clause
                clause = None
    if clause is not None:
        raise InputError(f"line {start}: the clause does not end with 0")


def _literal(token: str, variables: int, line: int) -> int:
    if not _LITERAL.fullmatch(token):
        raise InputError(
            f"line {line}: expected a whole number, or the 0 that ends a clause, not {token!r:.40}"
        )
    literal = int(token)
    if abs(literal) > variables:
        raise InputError(
            f"line {line}: there is no variable {abs(literal)}, as the header has {variables}"
        )
    return literal
