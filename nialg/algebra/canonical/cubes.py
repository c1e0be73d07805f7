"""Subcubes of {0,1}^m. The cube (on, off) is where the pseudo-monomial (on, off) is 1.

The canonical form of a code is the maximal cubes that avoid it. Its decomposition is the
maximal cubes within it.
"""

from collections.abc import Iterable, Iterator
from math import inf

from nialg import limits
from nialg.algebra.groebner.reduction.leaders import Leaders, members
from nialg.algebra.monomials import Cube, single_bits
from nialg.algebra.polynomial import Polynomial
from nialg.errors import LimitError

SMALLER = "use fewer words, generators or neurons"  # the advice that applies to every call


def _enforce(cubes: int, advice: str = SMALLER) -> None:
    limits.checkpoint()
    limits.enforce("MAX_CUBES", cubes, "cubes", advice)


def cover(polynomial: Polynomial) -> Iterator[Cube]:
    """Yield disjoint cubes that cover the words where the polynomial is 1 (Shannon expansion)."""
    stack, count = [(polynomial, 0, 0)], 0
    while stack:
        _enforce(count := count + 1)
        f, on, off = stack.pop()
        if factored := f.factored():
            yield on | factored.on_mask, off | factored.off_mask
        elif f:
            variable = 1 << f.terms[0].bit_length() - 1
            silent = {term for term in f.terms if not term & variable}
            firing = silent ^ {term ^ variable for term in f.terms if term & variable}
            stack.append((Polynomial(f.ring, silent), on, off | variable))
            stack.append((Polynomial(f.ring, firing), on | variable, off))


def avoid(maximal: list[Cube], cube: Cube) -> list[Cube]:
    """Update a list of maximal cubes so that they also avoid `cube` (Petersen et al., 2016).

    A cube that already misses `cube` stays. Each other one is multiplied by each literal that is 0
    on `cube`, and the product is kept unless a cube that stayed contains it.
    """
    on, off = cube
    stay: list[Cube] = []
    meeting: list[Cube] = []
    by_literal: dict[int, list[Cube]] = {}  # those that miss it through one variable alone
    for a, b in maximal:
        clash = a & off | b & on
        (stay if clash else meeting).append((a, b))
        if clash.bit_count() == 1:
            by_literal.setdefault(clash, []).append((a & ~clash, b & ~clash))
    for a, b in meeting:
        _enforce(len(stay))
        for variable in single_bits((on | off) & ~(a | b)):
            if all(c & ~a or d & ~b for c, d in by_literal.get(variable, ())):
                stay.append((a | variable & off, b | variable & on))
    return stay


def maximal_avoiding(cubes: Iterable[Cube]) -> list[Cube]:
    """Return the maximal cubes that meet none of the given ones."""
    maximal = [(0, 0)]
    for cube in cubes:
        maximal = avoid(maximal, cube)
    return maximal


def maximal_within(
    cubes: Iterable[Cube], neurons: int, advice: str = SMALLER, budget: float = inf
) -> list[Cube]:
    """The maximal cubes within the union of the given ones, by consensus (Tison, 1967).

    From x*f and (1-x)*g follows f*g. Doing this once for each variable x finds them all. It gives
    up once it has formed more than `budget` cubes.
    """
    every = (1 << neurons) - 1
    found = Leaders()  # a cube is the product of its literals: on << neurons | off
    formed = 0

    def add(literals: int) -> None:
        nonlocal formed
        formed += 1
        _enforce(formed, advice)
        if formed > budget:
            raise LimitError(f"consensus forms more than {budget:,} cubes")
        if found.divisor(literals) is None:
            for number in members(found.multiples(literals)):
                found.remove(number)
            found.add(literals)

    for on, off in cubes:
        add(on << neurons | off)
    for silent in single_bits(every):
        firing = silent << neurons
        with_silent = found.multiples(silent)
        for number in limits.timed(members(found.multiples(firing))):
            first = found.monomials[number]
            partners = with_silent
            opposites = (first >> neurons | (first & every) << neurons) ^ silent
            for literal in single_bits(opposites):
                partners &= ~found.having.get(literal, 0)
                if not partners:
                    break
            for partner in members(partners):
                add((first | found.monomials[partner]) ^ firing ^ silent)
    return [divmod(found.monomials[number], 1 << neurons) for number in members(found.alive)]
