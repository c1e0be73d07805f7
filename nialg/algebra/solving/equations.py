"""Equations f = 0 in the three forms that a search treats differently, and what they force."""

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from operator import or_
from typing import TypeAlias

from nialg import limits
from nialg.algebra.monomials import Cube, single_bits
from nialg.algebra.polynomial import Polynomial

# An equation is (variables, constant, terms), where `variables` is the product of its variables.
#   terms is None:   a clause. The variables do not spell the word `constant`.
#   terms is empty:  a parity. The variables add up to `constant`, which is 0 or 1.
#   otherwise:       the monomials `terms` add up to 0.
Equation: TypeAlias = tuple[int, int, frozenset[int] | None]
_PARITY = frozenset[int]()


def equation(polynomial: Polynomial) -> Equation:
    """Return the equation which says that a polynomial is 0."""
    if factored := polynomial.factored():
        return clause((factored.on_mask, factored.off_mask))
    return vanishing_sum(polynomial.terms)


def clause(cube: Cube) -> Equation:
    """Return the equation which says that a word is outside a cube."""
    return cube[0] | cube[1], cube[0], None


def vanishing_sum(terms: Collection[int]) -> Equation:
    """Return the equation which says that some distinct monomials add up to 0."""
    variables = reduce(or_, terms, 0)
    if len(terms) == 1:
        return variables, variables, None
    if any(term & term - 1 for term in terms):
        return variables, 0, frozenset(terms)
    return variables, int(0 in terms), _PARITY


def variables_of(equations: Iterable[Equation]) -> int:
    """Return the product of the variables that occur."""
    return reduce(or_, [variables for variables, _, _ in equations], 0)


def size(equations: Iterable[Equation]) -> int:
    """Count the terms of the sums. A clause or a parity has none, as it is only a mask."""
    return sum(len(terms or ()) for _, _, terms in equations)


def propagate(
    equations: Sequence[Equation], known: int, ones: int
) -> tuple[list[Equation], int, int] | None:
    """Set the variables `known` (those in `ones` to 1), and then each variable that is forced.

    Returns the equations that are left and the new `known` and `ones`, or None on a contradiction.
    """
    while True:
        limits.checkpoint()
        before, left = known, []
        for current in equations:
            variables, constant, terms = current
            if variables & known:
                if terms is None:
                    if (ones ^ constant) & variables & known:
                        continue
                    current = variables & ~known, constant & ~known, None
                elif terms:
                    current = _restrict(terms, known, ones)
                else:
                    current = (
                        variables & ~known,
                        (constant + (variables & ones).bit_count()) % 2,
                        terms,
                    )
                variables, constant, terms = current
            if variables & variables - 1:
                left.append(current)
            elif variables:
                known |= variables
                if bool(constant) != (terms is None):
                    ones |= variables
            elif constant or terms is None:
                return None
        if known == before:
            left = _eliminate(left)
            if all(variables & variables - 1 for variables, _, _ in left):
                return left, known, ones
        equations = left


def _restrict(terms: frozenset[int], known: int, ones: int) -> Equation:
    silent, unknown, left = known & ~ones, ~known, set[int]()
    for term in terms:
        if not term & silent:
            term &= unknown
            if term in left:
                left.remove(term)
            else:
                left.add(term)
    return vanishing_sum(left)


def _eliminate(equations: list[Equation]) -> list[Equation]:
    """Bring the parities to reduced echelon form, on variables that they alone have if possible."""
    others = [current for current in equations if current[2] is not _PARITY]
    if len(others) + 1 >= len(equations):
        return equations
    private = ~variables_of(others) << 1
    rows: dict[int, int] = {}  # by pivot; a row is the variables, then one bit for the constant
    pivots = 0
    for variables, constant, terms in limits.timed(equations):
        if terms is _PARITY:
            row = variables << 1 | constant
            for pivot in single_bits(row & pivots):
                row ^= rows[pivot]
            if row:
                pivot = 1 << (row & private or row).bit_length() - 1
                rows.update({other: r ^ row for other, r in rows.items() if r & pivot})
                rows[pivot], pivots = row, pivots | pivot
    return others + [(row >> 1, row & 1, _PARITY) for row in rows.values()]


def definitions(equations: list[Equation]) -> tuple[list[Equation], list[tuple[int, Equation]]]:
    """Set aside each equation x + f = 0 in which x occurs nowhere else: it has one solution for x.

    Returns the other equations, and each x with its equation, in an order fit for solving them.
    """
    defined: list[tuple[int, Equation]] = []
    while any(terms is not None for _, _, terms in equations):
        limits.checkpoint()
        once = twice = 0
        for variables, _, _ in equations:
            once, twice = once | variables, twice | once & variables
        left = []
        for current in equations:
            variables, _, terms = current
            lone = 0 if terms is None else variables & ~twice
            if lone and terms:
                lone &= ~reduce(or_, [term for term in terms if term & term - 1])
            if lone:
                defined.append((lone & -lone, current))
            else:
                left.append(current)
        if len(left) == len(equations):
            break
        equations = left
    return equations, defined[::-1]


def components(equations: list[Equation]) -> list[tuple[Equation, ...]]:
    """Split equations into as many groups as can be, no two of which share a variable."""
    groups: list[int] = []
    seen = 0
    for variables, _, _ in equations:
        merged, shared = variables, variables & seen
        position = len(groups)
        while shared:
            position -= 1
            if groups[position] & shared:
                shared &= ~groups[position]
                merged |= groups.pop(position)
        groups.append(merged)
        seen |= variables
    if len(groups) == 1:
        return [tuple(dict.fromkeys(equations))]
    found: list[list[Equation]] = [[] for _ in groups]
    home = {x: part for group, part in zip(groups, found, strict=True) for x in single_bits(group)}
    for current in dict.fromkeys(equations):
        home[current[0] & -current[0]].append(current)
    return list(map(tuple, found))
