"""What an ideal was made from, and the method that suits it for each operation.

`FromCode` answers from its words where it can. `FromGenerators` answers from its polynomials,
unless its zeros are few enough to list. Every shortcut through words goes by `zeros`, and every
ideal that gets new generators is made by `generated`, which is how `Symbolic` rules them out.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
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
from nialg.algebra.canonical.low_degree import low_degree_relations
from nialg.algebra.canonical.search import RelationSearch, word_cubes
from nialg.algebra.groebner.from_generators.methods import Methods, occurring_in
from nialg.algebra.groebner.from_points import dependencies, engines
from nialg.algebra.groebner.reduction.zeros import all_zeros
from nialg.algebra.monomials import Cube, Order
from nialg.algebra.polynomial import Polynomial, PseudoMonomial, Ring
from nialg.algebra.relations import Relations
from nialg.algebra.solving.equations import equation
from nialg.algebra.system import System
from nialg.codes.code import Code
from nialg.codes.words import Bits, Words, as_rows, enforce_size
from nialg.errors import LimitError

_FEW_GENERATORS = 256  # consensus on this many pseudo-monomials beats solving for the zeros
_FEW_CUBES = 20_000  # unless it forms more cubes than this
_FEW_FACTORS = 16  # generators on each side, up to which multiplying them beats finding the zeros
_PROBES = 4096  # the most words at which a hash evaluates an ideal
_PROBE_BITS = 1 << 18  # and the most bits in them, so that a wide ring hashes as quickly


class Source(ABC):
    """An ideal's contents. Arguments are already checked, and two sources share their ring."""

    given: Code | Sequence[Polynomial]
    zeros: Code | None  # the variety, if it was given or is cheap to find
    printable = True  # whether the generators are quick to find

    def __init__(self, ring: Ring, given: Code | Sequence[Polynomial]) -> None:
        self.ring = ring
        self.given = given
        self._bases: dict[tuple[Order, str], GroebnerBasis] = {}

    @abstractmethod
    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis: ...
    @abstractmethod
    def generators(self) -> Sequence[Polynomial]: ...
    @abstractmethod
    def count(self) -> int: ...
    @abstractmethod
    def vanishes(self, words: Words) -> Bits: ...
    @abstractmethod
    def canonical_form(self, max_degree: int, advice: str) -> Relations: ...
    @abstractmethod
    def maximal_subcubes(self) -> list[Cube]: ...
    @abstractmethod
    def within(self, other: Source) -> bool: ...
    @abstractmethod
    def plus(self, other: Source) -> Source: ...

    @cached_property
    def fingerprint(self) -> int:
        """A hash of which fixed words are zeros. Equal ideals share it, and it needs no basis."""
        return hash(self.vanishes(_probes(self.ring.neurons)).tobytes())

    def generated(self, polynomials: Iterable[Polynomial], ring: Ring | None = None) -> Source:
        """Return the ideal of polynomials that were derived from this ideal."""
        return FromGenerators(ring or self.ring, tuple(filter(None, limits.timed(polynomials))))

    def basis(self, order: Order = "lex", engine: str = "auto") -> GroebnerBasis:
        """Return the reduced basis, which is computed once for each order and engine."""
        if (order, engine) not in self._bases:
            self._bases[order, engine] = self.compute_basis(order, engine)
        return self._bases[order, engine]

    def any_basis(self) -> GroebnerBasis:
        """Return a basis that is already known, or else the one that is usually cheapest."""
        return next(iter(self._bases.values())) if self._bases else self.basis("degrevlex")

    def variety(self) -> Code:
        """List the zeros, from the lex basis if they are many."""
        if self.zeros is not None:
            return self.zeros
        enforce_size(self.count(), self.ring.neurons, advice="eliminate some neurons")
        return self._many_zeros()

    def _many_zeros(self) -> Code:
        return Code(all_zeros(self.basis().system()))

    def times(self, other: Source) -> Source:
        """Return the product, whose zeros are those of either ideal."""
        if self.zeros is not None and other.zeros is not None:
            return FromCode(self.ring, self.zeros | other.zeros)
        return self._products(other)

    def _products(self, other: Source) -> Source:
        pairs = len(self.generators()) * len(other.generators())
        limits.enforce("MAX_TERMS", pairs, "products of generators", "use fewer generators")
        products = (f * g for f in self.generators() for g in other.generators())
        return self.generated(dict.fromkeys(limits.timed(products)))

    def quotient(self, other: Source) -> Source:
        """Return self : other, which is self + <e> for the e that is 1 on the other's zeros."""
        if self.zeros is not None:
            rows = self.zeros.to_array()
            return FromCode(self.ring, Code(rows[~other.vanishes(rows)]))
        return self.plus(self.generated([self.ring.product(1 + g for g in other.generators())]))

    def eliminate(self, dropped: set[int], smaller: Ring) -> Source:
        """Return the elements without the dropped neurons, as an ideal of the smaller ring."""
        kept = [number for number in range(1, self.ring.neurons + 1) if number not in dropped]
        if self.zeros is not None:
            return FromCode(smaller, self.zeros.restrict(kept))
        reordered = _renumbered(self.generators(), [*dropped, *kept], self.ring)
        return self.generated(eliminated(self.generated(reordered).basis(), smaller), smaller)


class FromCode(Source):
    """The ideal of all polynomials that vanish on a code."""

    zeros: Code

    def __init__(self, ring: Ring, code: Code) -> None:
        super().__init__(ring, code)
        self.zeros = code
        self.printable = dependencies.is_small(len(code), code.neurons)

    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis:
        basis = engines.basis_of_code(self.ring, self.zeros, order, engine)
        # Only row reduction leaves every standard monomial in the support, as `zeros` promises.
        return replace(basis, zeros=self.zeros) if basis.support and engine != "sympy" else basis

    def generators(self) -> Sequence[Polynomial]:
        return self.basis()

    def count(self) -> int:
        return len(self.zeros)

    def vanishes(self, words: Words) -> Bits:
        return self.zeros.contains(words)

    def canonical_form(self, max_degree: int, advice: str) -> Relations:
        return RelationSearch(self.ring, self.zeros, advice).run(max_degree)

    def maximal_subcubes(self) -> list[Cube]:
        return cubes.maximal_within(word_cubes(self.zeros), self.ring.neurons)

    def within(self, other: Source) -> bool:
        if other.zeros is None and other.count() > len(self.zeros):
            return False  # which spares listing them
        return self.zeros >= other.variety()

    def plus(self, other: Source) -> Source:
        rows = self.zeros.to_array()
        return FromCode(self.ring, Code(rows[other.vanishes(rows)]))


class FromGenerators(Source):
    """The ideal that some nonzero polynomials generate."""

    given: Sequence[Polynomial]
    _count: int | None = None

    @cached_property
    def zeros(self) -> Code | None:  # type: ignore[override]
        return self._methods().few_zeros()

    def compute_basis(self, order: Order, engine: str) -> GroebnerBasis:
        return self._methods().basis(order, engine)

    def any_basis(self) -> GroebnerBasis:
        if not self._bases:
            basis = self._methods().basis(None)
            self._bases[basis.order, "auto"] = basis
        return super().any_basis()

    def generators(self) -> Sequence[Polynomial]:
        return self.given

    def count(self) -> int:
        if self._count is None:
            self._count = self._methods().count(next(iter(self._bases.values()), None))
        return self._count

    def _many_zeros(self) -> Code:
        return super()._many_zeros() if ("lex", "auto") in self._bases else self._methods().zeros()

    def vanishes(self, words: Words) -> Bits:
        return self._system().first_nonzero(as_rows(words, self.ring.neurons)) < 0

    def canonical_form(self, max_degree: int, advice: str) -> Relations:
        if self._few_and_factored():
            with suppress(LimitError):
                return self._by_consensus(advice, _FEW_CUBES).up_to(max_degree)
        if subring := self._subring():
            form = subring.ideal(self).canonical_form(max_degree, advice)
            return Relations.of(self.ring, subring.cubes((p.on_mask, p.off_mask) for p in form))
        return self._relations(max_degree, advice)

    def maximal_subcubes(self) -> list[Cube]:
        if not self._few_and_factored():
            if self.zeros is not None:
                return FromCode(self.ring, self.zeros).maximal_subcubes()
            if subring := self._subring():
                return subring.cubes(subring.ideal(self).maximal_subcubes())
        return cubes.maximal_avoiding(self._nonzero_cubes())

    def within(self, other: Source) -> bool:
        if other.zeros is not None:
            return bool(self.vanishes(other.zeros).all())
        assert isinstance(other, FromGenerators)  # the zeros of a code are known
        unknown = self._beyond(other)
        return not unknown or other._has_all(unknown)

    def _beyond(self, other: Source) -> Sequence[Polynomial]:
        """Return the generators that `other` lacks. Only they need its basis, which may be huge."""
        known = set(other.generators())
        return [g for g in limits.timed(self.given) if g not in known]

    def plus(self, other: Source) -> Source:
        if isinstance(other, FromGenerators):
            return self.generated([*self.given, *other.given])
        return other.plus(self)

    def times(self, other: Source) -> Source:
        sides = self.given, other.given
        few = all(isinstance(side, tuple) and len(side) <= _FEW_FACTORS for side in sides)
        if few:
            return self._products(other)
        if subring := self._subring(other):
            product = subring.ideal(self).times(subring.ideal(other))
            return self.generated(subring.polynomials(product))
        return super().times(other)

    def quotient(self, other: Source) -> Source:
        if subring := self._subring(other):
            quotient = subring.ideal(self).quotient(subring.ideal(other))
            return self.generated(subring.polynomials(quotient))
        return super().quotient(other)

    def _subring(self, *others: Source) -> _Subring | None:
        """Return the ring of the variables that occur, if the zeros are too many to list.

        Each unused variable doubles the zeros, so in that ring they may be few.
        """
        if self.zeros is not None or any(isinstance(other, FromCode) for other in others):
            return None
        generators = (g for source in (self, *others) for g in source.generators())
        used = reduce(or_, map(occurring_in, limits.timed(generators)), 0)
        return _Subring(self.ring, used) if used.bit_count() < self.ring.neurons else None

    def _few_and_factored(self) -> bool:
        return len(self.given) <= _FEW_GENERATORS and all(g.factored() for g in self.given)

    def _methods(self) -> Methods:
        return Methods(self.ring, self.given, symbolic=False)

    def _has_all(self, polynomials: Sequence[Polynomial]) -> bool:
        """Test membership by division, or by a search for a zero at which a polynomial is 1."""
        if not self._bases:
            found = self._methods().verdict_or_basis(polynomials)
            if isinstance(found, bool):
                return found
            self._bases[found.order, "auto"] = found
        try:
            return not any(map(self.any_basis().reduce, polynomials))
        except LimitError:  # a long product can have a remainder with too many terms
            return self._methods().all_vanish(polynomials)

    def _system(self) -> System:
        return System.of(self.given, self.ring.neurons)

    def _relations(self, max_degree: int, advice: str) -> Relations:
        """Find the canonical form when the generators are not a few pseudo-monomials."""
        if self.zeros is not None:
            return FromCode(self.ring, self.zeros).canonical_form(max_degree, advice)
        if max_degree < self.ring.neurons:
            return low_degree_relations(self.ring, list(map(equation, self.given)), max_degree)
        return self._by_consensus(advice)

    def _by_consensus(self, advice: str, budget: float = inf) -> Relations:
        maximal = cubes.maximal_within(self._nonzero_cubes(), self.ring.neurons, advice, budget)
        return Relations.of(self.ring, maximal)

    def _nonzero_cubes(self) -> Iterator[Cube]:
        return (cube for generator in self.given for cube in cubes.cover(generator))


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
        self._ring = whole._plain(len(self._kept))
        inner = {number: place for place, number in enumerate(self._kept, 1)}
        self._places = [inner.get(number, 0) for number in range(1, whole.neurons + 1)]

    def ideal(self, source: Source) -> Source:
        """Return the ideal of the same generators in the subring."""
        moved = _renumbered(source.generators(), list(self._kept), self._ring)
        return source.generated(moved, self._ring)

    def polynomials(self, source: Source) -> Iterator[Polynomial]:
        """Return the generators of an ideal of the subring, in the whole ring."""
        return _renumbered(source.generators(), self._places, self._whole)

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
