"""Choosing how to find the basis, the count or the zeros of an ideal given by generators.

There are three kinds of method. F4 finds a basis from the polynomials alone. The searches of
`nialg.algebra.solving.searches` find the zeros, and so does back-substitution. A basis then
follows from a few zeros.

The shape of the generators says which methods apply, and what share of the work each gets. Each
is a route, which yields the cost of its next step in units of about a microsecond, and the routes
take turns until one finishes (see `nialg.algebra.solving.turns`).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.formula import disjunction
from nialg.algebra.groebner.by_sympy import sympy_basis
from nialg.algebra.groebner.from_generators.buchberger import buchberger_basis
from nialg.algebra.groebner.from_generators.f4 import f4
from nialg.algebra.groebner.from_generators.fglm import CONVERTIBLE, change_order
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.groebner.reduction import staircase
from nialg.algebra.groebner.reduction.zeros import all_zeros
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.solving.equations import equation
from nialg.algebra.solving.exhaustive import FEW_VARIABLES
from nialg.algebra.solving.search import Search
from nialg.algebra.solving.searches import HEAD_START, SHORTCUT, Searches, length
from nialg.algebra.solving.turns import Route, delayed, first_answer, slowed, then, together
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.errors import InputError, LimitError

_UNLIKELY = 8  # a method that the shape speaks against gets one part of the work in this many
_SAMPLE = 32  # generators that are enough to show the shape of them all
_PACKING = 2000  # the work of packing a system for back-substitution, before a quarter a term
_ONE_VARIABLE = 100  # the work of its numpy calls for each variable


class Methods:
    """The methods for some nonzero generators. With `symbolic`, `basis` looks for no zeros."""

    def __init__(self, ring: Ring, generators: Sequence[Polynomial], *, symbolic: bool) -> None:
        self._ring = ring
        self._generators = generators
        self._symbolic = symbolic
        self._searches = Searches(ring, generators)
        # A set of variables is held as their product.
        self._occurring = self._searches.occurring
        self._every = self._searches.every
        self._absent = self._every ^ self._occurring

    def basis(self, order: Order | None, engine: str = "auto") -> GroebnerBasis:
        """Compute the reduced basis in an order, or with None in whichever order is quickest."""
        if engine == "sympy":
            return sympy_basis(self._ring, self._generators, order or "lex")
        if engine == "flint":
            return buchberger_basis(self._ring, self._generators, order or "lex")
        if self._symbolic and engine == "galois":
            raise InputError(
                'the engine "galois" works from zeros, which a symbolic ideal never lists: '
                'use "bits", "flint" or "sympy"'
            )
        routes = self._by_f4(order) if self._symbolic or engine == "auto" else []
        if not self._symbolic:
            finish = partial(self._from_zeros, order or "lex", engine)
            routes += [then(route, finish) for route in self._by_search(self._occurring)]
        return first_answer(*routes)

    def count(self, known: GroebnerBasis | None) -> int:
        """Count the zeros, by a search or as the standard monomials of a basis, `known` or new."""
        if known is None:
            routes = [then(route, self._dimension) for route in self._by_f4(None)]
        else:
            routes = [self._dimension(known)]
        return first_answer(*self._searches.counting(), self._count_by_substitution(), *routes)

    def verdict_or_basis(self, polynomials: Sequence[Polynomial]) -> bool | GroebnerBasis:
        """Say whether the ideal has all the polynomials, or return a basis if that is quicker."""
        routes: list[Route[bool | GroebnerBasis]] = [*self._by_f4(None)]
        return first_answer(*routes, *self._all_vanish(polynomials))

    def all_vanish(self, polynomials: Sequence[Polynomial]) -> bool:
        """Say whether the ideal has all the polynomials, by a search alone."""
        return first_answer(*self._all_vanish(polynomials))

    def few_zeros(self) -> Code | None:
        """Return the zeros if they are few and a short search finds them, or else None."""
        budget = SHORTCUT + length(self._generators)
        try:
            return first_answer(*self._by_search(self._every), budget=budget)
        except LimitError:
            return None

    def zeros(self) -> Code:
        """List the zeros, by a search or from the lex basis. They must be within `MAX_WORDS`."""
        routes = [then(route, _solved) for route in self._by_f4("lex")]
        searches = self._searches.listing(self._every, limits.MAX_WORDS, give_up=False)
        return first_answer(*searches, *routes)

    def find_zero(self) -> int | None:
        """Return one zero, as the product of its 1s, or None if there is none."""
        routes = [then(route, _first_zero) for route in self._by_f4("lex")]
        searches = [] if self._symbolic else self._searches.finding()
        zero = first_answer(*searches, *routes)
        return None if zero is None else self._searches.confirmed(zero)

    def _by_f4(self, order: Order | None) -> list[Route[GroebnerBasis]]:
        """Return F4 in the order itself, and where it may be quicker, by way of degrevlex."""
        direct = f4(self._ring, self._generators, order or "lex")
        if order in ("deglex", "degrevlex") or self._occurring.bit_count() <= FEW_VARIABLES:
            return [direct]
        graded = f4(self._ring, self._generators, "degrevlex")
        if order:
            graded = then(graded, lambda basis: self._converted(basis, order))
        sample = self._generators[:: 1 + len(self._generators) // _SAMPLE]
        sums = [g for g in sample if not g.factored() and g.degree > 1]
        # A lex basis has small leaders over long tails, and a graded order would undo that work.
        resembles_lex_basis = any(g.terms[0].bit_count() < g.degree for g in sums)
        if resembles_lex_basis or not sums:
            return [direct, slowed(graded, _UNLIKELY)]
        # With more terms in a sum than there are variables, F4 in lex almost always swells.
        is_dense = sum(g.term_count for g in sums) > len(sums) * self._occurring.bit_count()
        return [slowed(direct, _UNLIKELY**2) if is_dense else direct, graded]

    def _converted(self, basis: GroebnerBasis, order: Order) -> Route[GroebnerBasis]:
        """Change the order by FGLM if the standard monomials are few, or else by F4 again."""
        dimension = yield from self._dimension(basis)
        if dimension >> self._absent.bit_count() <= CONVERTIBLE:
            return (yield from change_order([basis], order, self._occurring))
        return (yield from f4(self._ring, basis, order))

    def _dimension(self, basis: GroebnerBasis) -> Route[int]:
        return staircase.counting(basis.leaders, self._ring.neurons)

    def _all_vanish(self, polynomials: Sequence[Polynomial]) -> list[Route[bool]]:
        """Return the searches for a zero at which one of the polynomials is 1."""
        others = delayed(self._none_found(polynomials), HEAD_START + length(polynomials))
        return [self._all_vanish_by_cases(polynomials), others]

    def _all_vanish_by_cases(self, polynomials: Sequence[Polynomial]) -> Route[bool]:
        equations, _ = yield from self._searches.equations()
        search = Search(first=True)
        for f in polynomials:
            if factored := f.factored():
                route = search.solve(equations, self._every, (factored.on_mask, factored.off_mask))
            else:
                route = search.solve([*equations, equation(1 + f)], self._every)
            if (yield from route).count:
                return False
        return True

    def _none_found(self, polynomials: Sequence[Polynomial]) -> Route[bool]:
        searches = Searches(self._ring, [*self._generators, ~disjunction(self._ring, polynomials)])
        return (yield from together(*searches.finding_without_cases())) is None

    def _count_by_substitution(self) -> Route[int]:
        zeros = yield from self._by_substitution(self._occurring)
        return len(zeros) << self._absent.bit_count()

    def _by_search(self, variables: int) -> list[Route[Code]]:
        """Return the ways to list the zeros in which only `variables` fire, if they are few."""
        return [
            *self._searches.listing(variables, engines.FEW_ZEROS),
            self._by_substitution(variables),
        ]

    def _by_substitution(self, variables: int) -> Route[Code]:
        """Solve from the last variable up, which suits generators that resemble a lex basis."""
        # Each variable doubles the partial solutions, and a generator that is due may halve them.
        due = sorted(occurring.bit_length() for occurring in self._searches.variables_of_each)
        for pruning, depth in enumerate([*due, self._ring.neurons + 1]):
            doubling = (variables & (1 << depth) - 1 >> 1).bit_count()
            if doubling - pruning >= engines.FEW_ZEROS.bit_length():
                raise LimitError("too few generators prune the partial solutions in time")
        yield _PACKING + _ONE_VARIABLE * self._ring.neurons + length(self._generators) / 4
        system = System.of(self._generators, self._ring.neurons)
        return Code(all_zeros(system, fixed=self._every ^ variables, budget=engines.FEW_ZEROS))

    def _from_zeros(self, order: Order, engine: str, code: Code) -> Route[GroebnerBasis]:
        """Find the basis from the zeros at which the absent variables are 0."""
        yield engines.cost(code)
        basis = engines.basis_of_code(self._ring, code, order, engine)
        if not self._absent:
            return replace(basis, zeros=code)
        # Holding the absent variables at 0 only added them to the basis.
        kept = [k for k, leader in enumerate(basis.leaders) if not leader & self._absent]
        leaders = tuple(basis.leaders[k] for k in kept)
        return replace(basis, leaders=leaders, tails=basis.tails[kept])


def _first_zero(basis: GroebnerBasis) -> Route[int | None]:
    """Solve a lex basis from the last variable up. By the extension theorem, no choice fails."""
    zero = 0
    for leader, g in zip(basis.leaders, basis, strict=True):
        if not leader:
            return None
        yield 10 + g.term_count / 2
        if g._at(zero):
            zero |= 1 << leader.bit_length() - 1
    return zero


def _solved(basis: GroebnerBasis) -> Route[Code]:
    """List the zeros of a lex basis by back-substitution."""
    yield basis.dimension * basis.ring.neurons / 100  # numpy sets about 100 bits a microsecond
    return Code(all_zeros(basis.system()))
