"""Buchberger's algorithm on flint polynomials, with the field equations always in force.

See Cox, Little and O'Shea, "Ideals, Varieties, and Algorithms", sections 2.7 and 2.10.
"""

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from nialg import limits
from nialg.algebra import flint_bridge, monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Polynomial, Ring

# Told of each division: the pair (None for a generator), the dividend and the remainder.
Observer = Callable[[tuple[Any, Any] | None, Any, Any], None]


def buchberger_basis(
    ring: Ring, generators: Sequence[Polynomial], order: Order, observe: Observer | None = None
) -> GroebnerBasis:
    """The reduced basis of the ideal of `generators`."""
    key = monomials.sort_key(order, ring.neurons)
    basis: list[Any] = []
    leaders: list[int] = []
    active: list[int] = []  # the elements whose leader no later one divides
    queue: list[tuple[int, int, int, int]] = []  # (degree, key, i, j); j < 0 marks variable -j
    treated: set[tuple[int, int]] = set()

    @cache
    def term(monomial: int) -> Any:
        return flint_bridge.from_terms([monomial], ring.neurons, order)

    def insert(polynomial: Any) -> None:
        new, leader = len(basis), flint_bridge.term(polynomial, 0)
        for old in active:
            if leaders[old] & leader:  # coprime leaders give a pair that reduces to 0
                lcm = leaders[old] | leader
                heapq.heappush(queue, (lcm.bit_count(), key(lcm), new, old))
        for variable in monomials.single_bits(leader):
            heapq.heappush(queue, (leader.bit_count() + 1, key(leader), new, -variable))
        active[:] = [old for old in active if leaders[old] & leader != leader] + [new]
        basis.append(polynomial)
        leaders.append(leader)

    def divide(pair: tuple[Any, Any] | None, polynomial: Any) -> None:
        remainder = _remainder(polynomial, [basis[k] for k in active], order)
        if observe:
            observe(pair, polynomial, remainder)
        if remainder:
            insert(remainder)

    def settled(i: int, j: int) -> bool:
        return not leaders[i] & leaders[j] or (max(i, j), min(i, j)) in treated

    for generator in sorted(limits.timed(generators), key=lambda g: g.degree):
        divide(None, flint_bridge.from_terms(generator.terms, ring.neurons, order))
    while queue:
        limits.checkpoint()
        *_, i, j = heapq.heappop(queue)
        if j < 0:
            x = term(-j)
            divide((basis[i], x * x + x), flint_bridge.squarefree(x * basis[i], order))
        else:
            lcm = leaders[i] | leaders[j]
            chained = any(  # Buchberger's second criterion
                leaders[k] | lcm == lcm and k not in (i, j) and settled(i, k) and settled(j, k)
                for k in active
            )
            treated.add((i, j))
            if chained:
                continue
            left, right = (term(lcm ^ leaders[k]) * basis[k] for k in (i, j))
            divide((basis[i], basis[j]), flint_bridge.squarefree(left + right, order))
    reduced = (_remainder(basis[i], [basis[k] for k in active if k != i], order) for i in active)
    sums = [flint_bridge.terms(flint_bridge.unweighted(g, order)) for g in reduced]
    return GroebnerBasis.of(ring, order, sums)


def _remainder(polynomial: Any, divisors: list[Any], order: Order) -> Any:
    """flint divides by one polynomial at a time, so go round until nothing changes."""
    changed = True
    while changed and polynomial:
        changed = False
        for divisor in divisors:
            if (remainder := polynomial % divisor) != polynomial:
                limits.checkpoint()
                polynomial, changed = flint_bridge.squarefree(remainder, order), True
                limits.enforce("MAX_TERMS", len(polynomial), "terms", "use fewer generators")
    return polynomial
