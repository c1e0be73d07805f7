"""The standard monomials of a set of leading monomials: those that none of them divides."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from nialg import limits
from nialg.algebra.monomials import single_bits
from nialg.algebra.solving.equations import clause
from nialg.algebra.solving.search import Search
from nialg.algebra.solving.turns import Route


def standard_monomials(leaders: Iterable[int], neurons: int) -> Iterator[int]:
    """The standard monomials, lazily, degree by degree."""
    completing: dict[int, int] = {}  # for t: the smaller variables x for which t*x is a leader
    for leader in leaders:
        if not leader:
            return
        rest = leader & leader - 1
        completing[rest] = completing.get(rest, 0) | leader ^ rest
    yield 0
    # For s: the variables x, smaller than all of s's, for which no leader divides s*x.
    level = {0: (1 << neurons) - 1 & ~completing.get(0, 0)}
    while level:
        above = {}
        for parent, allowed in limits.timed(level.items()):
            for variable in single_bits(allowed):
                yield (child := parent | variable)
                free, factors = allowed & variable - 1 & ~completing.get(child, 0), parent
                while free and factors:
                    free &= level[child ^ factors & -factors]
                    factors &= factors - 1
                above[child] = free
        level = above


def counting(leaders: Sequence[int], neurons: int) -> Route[int]:
    """Count the standard monomials: as words, they are the common zeros of the leaders."""
    few = 4 * len(leaders)  # a large basis with few standard monomials has no structure to use
    yield 3 * few
    if (listed := sum(1 for _ in islice(standard_monomials(leaders, neurons), few))) < few:
        return listed
    equations = [clause((leader, 0)) for leader in leaders]
    return (yield from Search().solve(equations, (1 << neurons) - 1)).count
