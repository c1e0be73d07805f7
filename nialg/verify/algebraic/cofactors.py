"""Writing a member f of an ideal as a sum of multiples h[i] * g[i] of its generators.

Three methods take turns. Division suits a Groebner basis or a circuit, linear algebra finds
cofactors of low degree, and a telescoping sum always exists, though it may be long.
A polynomial is a set of monomials here, and costs are those of `algebra.solving.turns`.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_
from typing import TypeAlias

from nialg import limits
from nialg.algebra.monomials import single_bits
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.solving.turns import Route, slowed, then, together
from nialg.errors import LimitError

Terms: TypeAlias = set[int]
Cofactors: TypeAlias = list[Terms]

_MOST_COLUMNS = 1 << 16  # monomials in the linear algebra, whose matrix then stays under a gigabyte
_MOST_WORK = 20_000_000  # of each method: about twenty seconds
_LAST_RESORT = 4  # the telescoping sum gets one part of the work in this many
_HEAD_START = 5000  # work left to the other methods, whose cofactors are shorter as a rule
_ADVICE = "ask for a certificate, which needs no cofactors"


def cofactor_routes(f: Polynomial, generators: Sequence[Polynomial]) -> list[Route[Cofactors]]:
    """Return the ways to find cofactors. Each raises `LimitError` if it finds none."""
    layout = f"0{f.ring.neurons}b"

    def backwards(monomial: int) -> int:
        return int(format(monomial, layout)[::-1], 2)

    methods: list[Callable[[list[Terms]], Route[Cofactors]]] = [
        lambda sums: _by_division(sums[0], sums[1:], int),
        # A circuit's gates are mostly numbered after their inputs, and must lead.
        lambda sums: _by_division(sums[0], sums[1:], backwards),
        lambda sums: _by_linear_algebra(sums[0], sums[1:]),
        lambda sums: slowed(_by_telescoping(sums[0], sums[1:]), _LAST_RESORT),
    ]
    routes = (then(_expanded([f, *generators]), method) for method in methods)
    return [together(route, budget=_MOST_WORK) for route in routes]


def _expanded(polynomials: Sequence[Polynomial]) -> Route[list[Terms]]:
    size = sum(f.term_count for f in polynomials)
    limits.enforce("MAX_TERMS", size, "terms in the polynomial and the generators", _ADVICE)
    yield size / 4
    return [set(f.terms) for f in polynomials]


def _multiple(monomial: int, terms: Iterable[int]) -> Terms:
    product: Terms = set()
    for term in terms:
        product ^= {term | monomial}
    return product


def _by_division(f: Terms, generators: list[Terms], key: Callable[[int], int]) -> Route[Cofactors]:
    """Cancel the largest term, in the lex order that `key` gives, until none is left."""
    leaders = [max(g, key=key) for g in generators]
    cofactors: Cofactors = [set() for _ in generators]
    waiting = sorted((-key(term), term) for term in f)  # a heap, with cancelled terms still in it
    steps = 0
    while f:
        _, largest = heapq.heappop(waiting)
        if largest not in f:
            continue
        k = next((k for k, leader in enumerate(leaders) if leader & largest == leader), None)
        if k is None:
            raise LimitError("division leaves a remainder")
        yield 5 + k / 10 + len(generators[k])
        factor = largest ^ leaders[k]
        cofactors[k] ^= {factor}
        multiple = _multiple(factor, generators[k])
        f ^= multiple
        for term in multiple & f:
            heapq.heappush(waiting, (-key(term), term))
        steps += 1
        limits.enforce("MAX_TERMS", steps + len(waiting), "terms in a division", _ADVICE)
    return cofactors


def _by_linear_algebra(f: Terms, generators: list[Terms]) -> Route[Cofactors]:
    """Eliminate in the Macaulay matrix, degree by degree, until its rows span f."""
    columns: dict[int, int] = {}

    def as_row(terms: Terms) -> int:
        return sum(1 << columns.setdefault(term, len(columns)) for term in terms)

    # By its highest column: a row, and a bit for each of `kept` that it is the sum of.
    pivots: dict[int, tuple[int, int]] = {}

    def reduced(row: int, summands: int) -> tuple[int, int]:
        while row.bit_length() in pivots:
            pivot, its_summands = pivots[row.bit_length()]
            row ^= pivot
            summands ^= its_summands
        return row, summands

    kept: list[tuple[int, int]] = []
    rest, needed = as_row(f), 0
    for k, factor in _multipliers(f, generators):
        if not rest or len(columns) > _MOST_COLUMNS:
            break
        # A dense row meets half of the pivots, and each of them is as long as the columns.
        yield 5 + len(generators[k]) + len(pivots) * (0.05 + len(columns) / 30_000)
        row, summands = reduced(as_row(_multiple(factor, generators[k])), 1 << len(kept))
        if row:
            pivots[row.bit_length()] = row, summands
            kept.append((k, factor))
            rest, needed = reduced(rest, needed)
    if rest:
        raise LimitError("no cofactors have a low degree")
    cofactors: Cofactors = [set() for _ in generators]
    for bit in single_bits(needed):
        k, factor = kept[bit.bit_length() - 1]
        cofactors[k].add(factor)
    return cofactors


def _multipliers(f: Terms, generators: list[Terms]) -> Iterator[tuple[int, int]]:
    """Yield each generator's position with each monomial, by the degree of their product."""
    variables = list(single_bits(reduce(or_, f.union(*generators), 0)))
    degrees = [max(map(int.bit_count, g)) for g in generators]
    for total in range(2 * len(variables) + 1):
        for k, degree in enumerate(degrees):
            if degree <= total:
                yield from ((k, sum(chosen)) for chosen in combinations(variables, total - degree))


def _by_telescoping(f: Terms, generators: list[Terms]) -> Route[Cofactors]:
    """Take h[i] = f * (1 + g[0]) * ... * (1 + g[i-1]). With every factor, the product is 0."""
    yield _HEAD_START
    cofactors: Cofactors = []
    size = 0
    for g in generators:
        product: Terms = set()
        for term in g:
            yield 1 + len(f) / 2
            product ^= _multiple(term, f)
            limits.enforce("MAX_TERMS", size + len(f) + len(product), "terms of cofactors", _ADVICE)
        cofactors.append(f if product else set())
        size += len(cofactors[-1])
        f = f ^ product
    if f:
        raise LimitError("the polynomial is not in the ideal")
    return cofactors
