"""What an ideal was made from, and the method that suits it for each operation.

A `Source` answers from its generators, unless its zeros are few enough to list. `FromCode` has
its zeros from the start. Every shortcut through words goes by `zeros`, and every ideal that gets
new generators is made by `generated`, which is how `Symbolic` rules the shortcuts out.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from math import inf
from operator import or_

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.canonical import cubes
from nialg.algebra.canonical.search import RelationSearch, low_degree_relations, word_cubes
from nialg.algebra.formula import Element, Formula, disjunction, expanded, true_at
from nialg.algebra.groebner.from_generators.methods import Methods
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.groebner.reduction.zeros import all_zeros
from nialg.algebra.monomials import Cube, Order
from nialg.algebra.polynomial import Polynomial, PseudoMonomial, Ring
from nialg.algebra.relations import Relations
from nialg.algebra.solving.equations import equation
from nialg.algebra.solving.searches import SHORTCUT, Searches, occurring_in
from nialg.algebra.solving.turns import first_answer
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import Bits, Words, as_rows, enforce_size
from nialg.errors import LimitError

_FEW_GENERATORS = 256  # consensus on this many pseudo-monomials beats solving for the zeros
_FEW_CUBES = 20_000  # unless it forms more cubes than this
_FEW_FACTORS = 16  # generators on each side, up to which multiplying them beats finding the zeros
_PROBES = 4096  # the most words at which a hash evaluates an ideal
_PROBE_BITS = 1 << 18  # and the most bits in them, so that a wide ring hashes as quickly


class Source:
    """The ideal that some nonzero polynomials generate.

    Arguments are already checked, and two sources share their ring.
    """

    is_symbolic = False
    has_formulas = False

    def __init__(self, ring: Ring, generators: Sequence[Polynomial]) -> None:
        self.ring = ring
        self._generators = generators
        self._bases: dict[tuple[Order, str], GroebnerBasis] = {}

    def generators(self) -> Sequence[Polynomial]:
        return self._generators

    def given(self) -> Sequence[Element]:
        """Return the generators, with no formula expanded."""
        return self.generators()

    def generated(self, polynomials: Iterable[Polynomial], ring: Ring | None = None) -> Source:
        """Return the ideal of polynomials that were derived from this ideal."""
        return Source(ring or self.ring, tuple(filter(None, limits.timed(polynomials))))

    @cached_property
    def zeros(self) -> Code | None:
        """The variety, if it is cheap to find."""
        return self._methods.few_zeros()

    @cached_property
    def count(self) -> int:
        """The number of zeros."""
        return self._methods.count(next(iter(self._bases.values()), None))

    @cached_property
    def fingerprint(self) -> int:
        """A hash of which fixed words are zeros. Equal ideals share it, and it needs no basis."""
        return hash(self.vanishes(_probes(self.ring.neurons)).tobytes())

    def find_zero(self) -> int | None:
        """Return one zero, as the product of its 1s, or None if there is none."""
        return self._methods.find_zero()

    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis:
        return self._methods.basis(order, engine)

    def basis(self, order: Order = "lex", engine: str = "auto") -> GroebnerBasis:
        """Return the reduced basis, which is computed once for each order and engine."""
        if (order, engine) not in self._bases:
            with limits.time_limit(None):  # for its handling of memory, which operators lack
                self._bases[order, engine] = self.compute_basis(order, engine)
        return self._bases[order, engine]

    def any_basis(self) -> GroebnerBasis:
        """Return a basis that is already known, or else the one that is quickest to find."""
        if not self._bases:
            basis = self._methods.basis(None)
            self._bases[basis.order, "auto"] = basis
        return next(iter(self._bases.values()))

    def variety(self) -> Code:
        if self.zeros is not None:
            return self.zeros
        enforce_size(self.count, self.ring.neurons, advice="eliminate some neurons")
        if self.is_symbolic or ("lex", "auto") in self._bases:
            return Code(all_zeros(self.basis().system()))
        return self._listed()

    def vanishes(self, words: Words) -> Bits:
        given = self.generators()
        neurons = self.ring.neurons
        system = given.system() if isinstance(given, GroebnerBasis) else System.of(given, neurons)
        return system.first_nonzero(as_rows(words, neurons)) < 0

    def within(self, other: Source) -> bool:
        """Test whether this ideal is a subset of the other."""
        if other.zeros is not None:
            return bool(self.vanishes(other.zeros).all())
        # A generator of `other` needs no basis, which may be far out of reach.
        known = set() if isinstance(other._generators, GroebnerBasis) else set(other.given())
        unknown = [g for g in limits.timed(self.given()) if g not in known]
        if unknown and (self.has_formulas or other.has_formulas):
            outside = FromFormulas(self.ring, [*other.given(), ~disjunction(self.ring, unknown)])
            return outside.find_zero() is None
        return not unknown or other._has_all(list(map(expanded, unknown)))

    def plus(self, other: Source) -> Source:
        """Return the sum, whose zeros are those of both ideals."""
        if isinstance(other, FromCode):
            return other.plus(self)
        if self.has_formulas or other.has_formulas:
            return FromFormulas(self.ring, [*self.given(), *other.given()])
        return self.generated([*self.generators(), *other.generators()])

    def times(self, other: Source) -> Source:
        """Return the product, whose zeros are those of either ideal."""
        if self.has_formulas or other.has_formulas:
            return FromFormulas(self.ring, [self._nonzero() & other._nonzero()])
        sides = self, other
        if any(isinstance(s, FromCode) or len(s.generators()) > _FEW_FACTORS for s in sides):
            if self.zeros is not None and other.zeros is not None:
                return FromCode(self.ring, self.zeros | other.zeros)
            if subring := self._subring(other):
                return subring.apply(Source.times, self, other)
        return self._products(other)

    def quotient(self, other: Source) -> Source:
        """Return self : other, which is self + <e> for the e that is 1 on the other's zeros."""
        if self.zeros is not None:
            rows = self.zeros.to_array()
            return FromCode(self.ring, Code(rows[~other.vanishes(rows)]))
        if self.has_formulas or other.has_formulas:
            return FromFormulas(self.ring, [*self.given(), ~other._nonzero()])
        if subring := self._subring(other):
            return subring.apply(Source.quotient, self, other)
        return self.plus(self.generated([self.ring.product(1 + g for g in other.generators())]))

    def eliminate(self, dropped: set[int], smaller: Ring) -> Source:
        """Return the elements without the dropped neurons, as an ideal of the smaller ring."""
        kept = [number for number in range(1, self.ring.neurons + 1) if number not in dropped]
        if self.zeros is not None:
            return FromCode(smaller, self.zeros.restrict(kept))
        reordered = _renumbered(self.generators(), [*dropped, *kept], self.ring)
        return self.generated(eliminated(self.generated(reordered).basis(), smaller), smaller)

    def canonical_form(self, max_degree: int, advice: str) -> Relations:
        if self._few_and_factored():
            with suppress(LimitError):
                return self._by_consensus(advice, _FEW_CUBES).up_to(max_degree)
        if self.zeros is not None:
            return RelationSearch(self.ring, self.zeros, advice).run(max_degree)
        if subring := self._subring():
            form = subring.ideal(self).canonical_form(max_degree, advice)
            return Relations.of(self.ring, subring.cubes((p.on_mask, p.off_mask) for p in form))
        return self._relations(max_degree, advice)

    def maximal_subcubes(self) -> list[Cube]:
        if not self._few_and_factored():
            if self.zeros is not None:
                return cubes.maximal_within(word_cubes(self.zeros), self.ring.neurons)
            if subring := self._subring():
                return subring.cubes(subring.ideal(self).maximal_subcubes())
        return cubes.maximal_avoiding(self._nonzero_cubes())

    @cached_property
    def _methods(self) -> Methods:
        return Methods(self.ring, self.generators(), symbolic=self.is_symbolic)

    def _listed(self) -> Code:
        return self._methods.zeros()

    def _nonzero(self) -> Formula:
        """Return the formula that a word is not a zero."""
        return disjunction(self.ring, self.given())

    def _has_all(self, polynomials: Sequence[Polynomial]) -> bool:
        """Test membership by division, or by a search for a zero at which a polynomial is 1."""
        if not self._bases:
            found = self._methods.verdict_or_basis(polynomials)
            if isinstance(found, bool):
                return found
            self._bases[found.order, "auto"] = found
        try:
            return not any(map(self.any_basis().reduce, polynomials))
        except LimitError:  # a long product can have a remainder with too many terms
            return self._methods.all_vanish(polynomials)

    def _products(self, other: Source) -> Source:
        pairs = len(self.generators()) * len(other.generators())
        limits.enforce("MAX_TERMS", pairs, "products of generators", "use fewer generators")
        products = (f * g for f in self.generators() for g in other.generators())
        return self.generated(dict.fromkeys(limits.timed(products)))

    def _subring(self, *others: Source) -> _Subring | None:
        """Return the ring of the variables that occur, unless all do.

        Each unused variable doubles the zeros, so in that ring they may be few.
        """
        generators = (g for source in (self, *others) for g in source.generators())
        used = reduce(or_, map(occurring_in, limits.timed(generators)), 0)
        return _Subring(self.ring, used) if used.bit_count() < self.ring.neurons else None

    def _few_and_factored(self) -> bool:
        given = self.generators()
        return len(given) <= _FEW_GENERATORS and all(g.factored() for g in given)

    def _relations(self, max_degree: int, advice: str) -> Relations:
        """Find the canonical form of an ideal whose zeros are not known."""
        if max_degree < self.ring.neurons:
            equations = list(map(equation, self.generators()))
            return low_degree_relations(self.ring, equations, max_degree)
        return self._by_consensus(advice)

    def _by_consensus(self, advice: str, budget: float = inf) -> Relations:
        maximal = cubes.maximal_within(self._nonzero_cubes(), self.ring.neurons, advice, budget)
        return Relations.of(self.ring, maximal)

    def _nonzero_cubes(self) -> Iterator[Cube]:
        return (cube for generator in self.generators() for cube in cubes.cover(generator))


class FromCode(Source):
    """The ideal of all polynomials that vanish on a code. Its lex basis generates it."""

    zeros: Code

    def __init__(self, ring: Ring, code: Code) -> None:
        super().__init__(ring, ())
        self.zeros = code
        self.count = len(code)

    def generators(self) -> Sequence[Polynomial]:
        return self.basis()

    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis:
        basis = engines.basis_of_code(self.ring, self.zeros, order, engine)
        # Only row reduction leaves every standard monomial in the support, as `zeros` promises.
        return replace(basis, zeros=self.zeros) if basis.support and engine != "sympy" else basis

    def find_zero(self) -> int | None:
        return monomials.from_rows(self.zeros.to_array()[:1])[0] if self.zeros else None

    def vanishes(self, words: Words) -> Bits:
        return self.zeros.contains(words)

    def within(self, other: Source) -> bool:
        # Counting first spares listing more zeros than this code could hold.
        may_fit = other.zeros is not None or other.count <= self.count
        return may_fit and self.zeros >= other.variety()

    def plus(self, other: Source) -> Source:
        rows = self.zeros.to_array()
        return FromCode(self.ring, Code(rows[other.vanishes(rows)]))

    def _nonzero(self) -> Formula:
        return ~disjunction(self.ring, map(self.ring.characteristic_polynomial, self.zeros))

    def _few_and_factored(self) -> bool:
        return False  # the words are a better start than a basis that has yet to be found


class FromFormulas(Source):
    """The ideal of some polynomials and formulas, whose zeros are found by searches alone.

    The formulas are expanded only for what needs polynomials and cannot start from a few zeros.
    """

    has_formulas = True

    def __init__(self, ring: Ring, given: Sequence[Element]) -> None:
        super().__init__(ring, ())
        self._given = given

    def given(self) -> Sequence[Element]:
        return self._given

    def generators(self) -> Sequence[Polynomial]:
        return self._expanded

    @cached_property
    def zeros(self) -> Code | None:
        routes = self._searches.listing(self._searches.every, engines.FEW_ZEROS)
        try:
            return first_answer(*routes, budget=SHORTCUT)
        except LimitError:
            return None

    @cached_property
    def count(self) -> int:
        return first_answer(*self._searches.counting())

    def find_zero(self) -> int | None:
        zero = first_answer(*self._searches.finding())
        return None if zero is None else self._searches.confirmed(zero)

    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis:
        if engine == "auto" and self.zeros is not None:
            return FromCode(self.ring, self.zeros).compute_basis(order, engine)
        return super().compute_basis(order, engine)

    def vanishes(self, words: Words) -> Bits:
        return ~true_at(self._nonzero(), as_rows(words, self.ring.neurons))

    @cached_property
    def _expanded(self) -> Sequence[Polynomial]:
        return tuple(filter(None, map(expanded, self._given)))

    @cached_property
    def _searches(self) -> Searches:
        return Searches(self.ring, self._given)

    def _listed(self) -> Code:
        routes = self._searches.listing(self._searches.every, limits.MAX_WORDS, give_up=False)
        return first_answer(*routes)

    def _few_and_factored(self) -> bool:
        return self.zeros is None and super()._few_and_factored()


def source_of(ring: Ring, generators: Iterable[Element]) -> Source:
    """Return the ideal of some polynomials and formulas. Zero polynomials are dropped."""
    given = tuple(g for g in generators if isinstance(g, Formula) or g)
    polynomials = tuple(g for g in given if isinstance(g, Polynomial))
    return (
        Source(ring, polynomials) if len(polynomials) == len(given) else FromFormulas(ring, given)
    )


def eliminated(basis: GroebnerBasis, smaller: Ring) -> GroebnerBasis:
    """Return the basis of the ideal's elements in the last variables, from its lex basis."""
    rows = bisect_left(basis.leaders, 1 << smaller.neurons)
    columns = bisect_left(basis.support, 1 << smaller.neurons)
    tails = basis.tails[:rows, : max(1, -(-columns // 64))].copy()
    return GroebnerBasis(smaller, "lex", basis.leaders[:rows], basis.support[:columns], tails)


def _renumbered(
    polynomials: Iterable[Polynomial], old: Sequence[int], ring: Ring
) -> Iterator[Polynomial]:
    """Move polynomials into `ring`, so that the variable numbered old[0] becomes x1, and so on."""
    for f in polynomials:
        if factored := f.factored():
            masks = factored.on_mask, factored.off_mask
            yield PseudoMonomial(ring, *_columns(masks, f.ring.neurons, old))
        else:
            yield Polynomial(ring, _columns(f.terms, f.ring.neurons, old))


def _columns(terms: Sequence[int], neurons: int, old: Sequence[int]) -> list[int]:
    """Pick variables from monomials by their numbers. The number 0 picks one that is in none."""
    return monomials.from_rows(monomials.to_rows(terms, neurons + 1)[:, old])


class _Subring:
    """The ring of some variables alone. `used` is their product."""

    def __init__(self, whole: Ring, used: int) -> None:
        self._whole = whole
        self._kept = monomials.indices(used, whole.neurons)
        self._ring = whole._another(len(self._kept))
        inner = {number: place for place, number in enumerate(self._kept, 1)}
        self._places = [inner.get(number, 0) for number in range(1, whole.neurons + 1)]

    def ideal(self, source: Source) -> Source:
        """Return the ideal of the same generators in the subring."""
        moved = _renumbered(source.generators(), list(self._kept), self._ring)
        return source.generated(moved, self._ring)

    def apply(self, operation: Callable[[Source, Source], Source], *operands: Source) -> Source:
        """Combine two ideals in the subring, and return the result in the whole ring."""
        result = operation(*map(self.ideal, operands))
        moved = _renumbered(result.generators(), self._places, self._whole)
        return result.generated(moved, self._whole)

    def cubes(self, found: Iterable[Cube]) -> list[Cube]:
        """Return cubes of the subring as cubes of the whole ring."""
        masks = _columns([mask for cube in found for mask in cube], len(self._kept), self._places)
        return list(zip(masks[::2], masks[1::2], strict=True))


@lru_cache(maxsize=16)
def _probes(neurons: int) -> Bits:
    """Return every word on a few neurons, or else seeded words from all silent to all firing."""
    if 1 << neurons <= _PROBES:
        return monomials.to_rows(range(1 << neurons), neurons)
    rates = np.linspace(0, 1, min(_PROBES, _PROBE_BITS // neurons))
    return np.random.default_rng(0).random((len(rates), neurons)) < rates[:, None]
