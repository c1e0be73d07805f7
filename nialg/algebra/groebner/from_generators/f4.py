"""The Groebner basis of Boolean polynomials, by Faugere's F4 (1999).

Each step takes the critical pairs of lowest degree, and reduces them all in one matrix. The rows
that remain join the basis. Monomials are multiplied by OR, so the field equations are always in
force. No polynomial is ever evaluated.
"""

from collections.abc import Iterable

from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_generators import macaulay
from nialg.algebra.groebner.from_generators.macaulay import Product, Row
from nialg.algebra.groebner.from_generators.pairs import Pairs
from nialg.algebra.groebner.reduction.leaders import members
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.solving.turns import Route

_BATCH = 1024  # rows in a degree's first matrix: once the degree falls, the other pairs are spared


def f4(ring: Ring, generators: Iterable[Polynomial], order: Order) -> Route[GroebnerBasis]:
    """Compute the reduced basis of the ideal of nonzero generators."""
    key = monomials.sort_key(order, ring.neurons)
    basis: list[Row] = []
    pairs = Pairs()
    leaders = pairs.leaders
    reducer = macaulay.Reducer(basis, leaders, order, ring.neurons)
    waiting: dict[int, list[Row]] = {}  # by degree: polynomials of the ideal, yet to be reduced
    for generator in generators:
        yield 3 + generator.term_count / 20
        row = Row(generator.terms, ~(-1 << generator.term_count))
        waiting.setdefault(generator.degree, []).append(row)

    degree, batch = -1, _BATCH
    while waiting or pairs.due:
        previous, degree = degree, min([*waiting, *pairs.due.values()])
        batch = 2 * batch if degree == previous else _BATCH
        products: list[Product] = [(row, 0) for row in waiting.pop(degree, [])]
        halves: set[tuple[int, int]] = set()
        for number in [number for number, due in pairs.due.items() if due == degree]:
            if len(products) + len(halves) >= 2 * batch:
                break
            taken = pairs.take(number)
            halves |= taken
            yield 3 * degree + len(taken)
        products += [(basis[number], multiplier) for number, multiplier in halves]
        support, vectors = yield from reducer.remainders(products)
        superseded = 0
        for row in (yield from macaulay.echelon(support, vectors)):
            yield 8
            if not (leader := row.leader):
                return GroebnerBasis.of(ring, order, [[0]])
            if leaders.divisor(leader) is None:
                superseded |= leaders.multiples(leader)
                pairs.add(leader, bare=row.bits.bit_count() == 1)
                basis.append(row)
            else:  # a smaller row of the same matrix divides it
                waiting.setdefault(leader.bit_count(), []).append(row)
        if superseded:
            pairs.remove(superseded)
        for number in members(superseded):
            waiting.setdefault(basis[number].leader.bit_count(), []).append(basis[number])

    minimal = sorted((basis[k] for k in members(leaders.alive)), key=lambda row: key(row.leader))
    products = [(Row(support, bits & bits - 1), 0) for support, bits in minimal]
    support, vectors = yield from reducer.remainders(products)
    tails = [int(f"{vector:0{len(support)}b}"[::-1], 2) for vector in vectors]
    heads = tuple(row.leader for row in minimal)
    packed = monomials.pack_integers(tails, len(support))
    return GroebnerBasis(ring, order, heads, tuple(reversed(support)), packed)
