"""Changing the order of a basis, by Faugere, Gianni, Lazard and Mora's algorithm (1993).

Take the monomials in the new order, smallest first. One whose normal form is independent of those
before it is standard. Otherwise the dependency is an element of the new basis.
"""

import heapq
from collections.abc import Sequence
from itertools import accumulate
from operator import lshift

from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.monomials import Order
from nialg.algebra.solving.turns import Route

CONVERTIBLE = 1 << 15  # standard monomials, up to which the algorithm is worth trying


def change_order(
    bases: Sequence[GroebnerBasis], order: Order, variables: int
) -> Route[GroebnerBasis]:
    """Find the basis of the polynomials in `variables` that each of the bases reduces to 0.

    With one basis and all its variables, only the order changes. Fewer variables give an
    elimination ideal, and more bases give an intersection.
    """
    ring = bases[0].ring
    key = monomials.sort_key(order, ring.neurons)
    dividers = [basis.divider() for basis in bases]
    shifts = list(accumulate((basis.dimension for basis in bases[:-1]), initial=0))
    forms: dict[int, list[int]] = {}  # the new standard monomials, with their old normal forms
    pivots: dict[int, tuple[int, int]] = {}  # by length: a sum of those forms, and which they are
    leaders, tails, queue = [], [], [(key(0), 0)]
    while queue:
        _, monomial = heapq.heappop(queue)
        if any(monomial ^ variable not in forms for variable in monomials.single_bits(monomial)):
            continue
        last, before = monomial & -monomial, sum(divider.work for divider in dividers)
        if last:
            form = [d.times(last, f) for d, f in zip(dividers, forms[monomial ^ last], strict=True)]
        else:
            form = [divider.normal_form([0]) for divider in dividers]
        rest, summands = sum(map(lshift, form, shifts)), 0
        while pivot := pivots.get(rest.bit_length()):
            rest, summands = rest ^ pivot[0], summands ^ pivot[1]
        yield 15 + (sum(d.work for d in dividers) - before) / 10 + summands.bit_count() / 5
        if rest:
            pivots[rest.bit_length()] = rest, summands | 1 << len(forms)
            forms[monomial] = form
            for variable in monomials.single_bits(variables & last - 1):  # reach each product once
                heapq.heappush(queue, (key(monomial | variable), monomial | variable))
        else:
            leaders.append(monomial)
            tails.append(summands)
    packed = monomials.pack_integers(tails, len(forms))
    return GroebnerBasis(ring, order, tuple(leaders), tuple(forms), packed)
