"""Ideals that hold polynomials alone, and answer by division and Groebner bases.

Nothing here makes or reads a `Code`, apart from the `variety` that a user asks for. See Cox,
Little and O'Shea, "Ideals, Varieties, and Algorithms", sections 3.1, 4.3 and 4.4.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import islice
from operator import xor

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_generators.fglm import change_order
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.groebner.reduction.staircase import standard_monomials
from nialg.algebra.monomials import Cube, from_indices, single_bits
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.relations import Relations
from nialg.algebra.solving.searches import length
from nialg.algebra.solving.turns import first_answer
from nialg.algebra.sources import Source, eliminated

_RECOMPUTED = 1 << 16  # coefficients of a code's basis, up to which F4 finds that basis afresh
_FEW_PRODUCTS = 1 << 16  # products of two terms, past which an intersection is an elimination
_FEW_STANDARD = 1 << 12  # standard monomials, up to which normal forms can replace an elimination
_FEW_NEURONS = 12  # up to here every monomial, or every pseudo-monomial, is within reach


class Symbolic(Source):
    """The ideal of some nonzero polynomials. If they are a `GroebnerBasis`, it has no zeros."""

    is_symbolic = True
    zeros = None

    def __init__(self, ring: Ring, given: Sequence[Polynomial]) -> None:
        super().__init__(ring, given)
        if isinstance(given, GroebnerBasis):
            self._bases[given.order, "auto"] = given

    @staticmethod
    def of(source: Source) -> Symbolic:
        """Return the same ideal, without its zeros or anything that was learned from them."""
        generators = source.generators()
        if isinstance(generators, GroebnerBasis):
            large = len(generators) * len(generators.support) > _RECOMPUTED
            generators = replace(generators, zeros=None) if large else tuple(generators)
        return Symbolic(source.ring, generators)

    def generated(self, polynomials: Iterable[Polynomial], ring: Ring | None = None) -> Source:
        if isinstance(polynomials, GroebnerBasis):
            return Symbolic(polynomials.ring, polynomials)
        return Symbolic(ring or self.ring, tuple(filter(None, limits.timed(polynomials))))

    @cached_property
    def count(self) -> int:
        return self.any_basis().dimension

    def _has_all(self, polynomials: Sequence[Polynomial]) -> bool:
        return not any(map(self.any_basis().divider().remainder, limits.timed(polynomials)))

    def times(self, other: Source) -> Source:
        """Multiply the generators, or if they are long, eliminate t from t*J + (1+t)*K."""
        if length(self.generators()) * length(other.generators()) <= _FEW_PRODUCTS:
            return self._products(other)
        t = 1 << self.ring.neurons
        if _few_standard_monomials(self) and _few_standard_monomials(other):
            bases = [self.any_basis(), other.any_basis()]
            return self.generated(first_answer(change_order(bases, "lex", t - 1)))
        larger = self.ring._another(self.ring.neurons + 1)
        sums = [[term | t for term in g.terms] for g in limits.timed(self.generators())]
        sums += [[*g.terms, *(s | t for s in g.terms)] for g in limits.timed(other.generators())]
        basis = self.generated((Polynomial(larger, terms) for terms in sums), larger).basis()
        return self.generated(eliminated(basis, self.ring))

    def eliminate(self, dropped: set[int], smaller: Ring) -> Source:
        neurons, source = self.ring.neurons, self
        if _few_standard_monomials(self):  # then this leaves F4 nothing to do
            kept = ~from_indices(dropped, neurons) & (1 << neurons) - 1
            basis = first_answer(change_order([self.any_basis()], "lex", kept))
            source = Symbolic(self.ring, tuple(basis))
        return Source.eliminate(source, dropped, smaller)

    def quotient(self, other: Source) -> Source:
        """Return J : K = J + <e>, where e is the product of 1 + g over the generators g of K.

        The product is formed modulo J. A factor 1 + h, for a seeded sum h of generators, can stand
        for any one of its summands. It takes e so much nearer its end that few rounds are needed.
        """
        divider = self.any_basis().divider()
        generator = random.Random(0)
        e = divider.normal_form([0])
        left = [g.terms for g in limits.timed(other.generators())]
        while left:
            multiples = _Multiples(divider, e)
            products = [reduce(xor, map(multiples.__getitem__, g)) for g in limits.timed(left)]
            left = [g for g, product in zip(left, products, strict=True) if product][1:]
            for position, product in enumerate(filter(None, products)):
                if not position or generator.getrandbits(1):
                    e ^= product
        return self.plus(self.generated([Polynomial(self.ring, divider.terms(e))]))

    def _relations(self, max_degree: int, advice: str) -> Relations:
        """Degree by degree, divide each pseudo-monomial that has no factor in the ideal."""
        if max_degree >= self.ring.neurons > _FEW_NEURONS:
            return self._by_consensus(advice)
        divider = self.any_basis().divider()
        if not (one := divider.normal_form([0])):
            return Relations.of(self.ring, [(0, 0)])
        found: list[Cube] = []
        outside = {(0, 0): one}  # the pseudo-monomials of one degree that are not in the ideal
        for degree in range(1, min(max_degree, self.ring.neurons) + 1):
            above: dict[Cube, int] = {}
            for (on, off), form in limits.timed(outside.items()):
                limits.enforce("MAX_TERMS", len(above), "pseudo-monomials to divide", advice)
                limits.enforce("MAX_RELATIONS", len(found), "relations", advice)
                factors = list(single_bits(on | off))
                for x in single_bits((factors[0] if factors else 1 << self.ring.neurons) - 1):
                    firing = divider.times(x, form)
                    for a, b, product in (on | x, off, firing), (on, off | x, form ^ firing):
                        if product and degree < max_degree:
                            above[a, b] = product
                        elif not product and all((a & ~y, b & ~y) in outside for y in factors):
                            found.append((a, b))
            outside = above
        return Relations.of(self.ring, found)

    def __reduce__(self) -> tuple[object, ...]:
        return Symbolic, (self.ring, self.generators())


class _Multiples(dict[int, int]):
    """For each monomial t that is looked up, the normal form of t times a given normal form."""

    def __init__(self, divider: Divider, form: int) -> None:
        super().__init__({0: form})
        self._divider = divider

    def __missing__(self, monomial: int) -> int:
        chain = [monomial]
        while chain[-1] not in self:
            chain.append(chain[-1] & chain[-1] - 1)
        for factor in reversed(chain[:-1]):
            self[factor] = self._divider.times(factor & -factor, self[factor & factor - 1])
        return self[monomial]


def _few_standard_monomials(source: Source) -> bool:
    """Whether normal forms are short on many variables, where F4 in lex would swell."""
    if source.ring.neurons <= _FEW_NEURONS:
        return False
    listed = standard_monomials(source.any_basis().leaders, source.ring.neurons)
    return next(islice(listed, _FEW_STANDARD, None), None) is None
