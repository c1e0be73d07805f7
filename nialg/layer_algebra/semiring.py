"""Squarefree polynomials with coefficients >= 0, under one sum and two products.

A polynomial maps sets of variables to numbers. The sum keeps the larger coefficient of each term.
`tropical_product` adds the coefficients, which gives the (max, +) semiring of the post "An
Algebraic Perspective on ReLU Networks". `*` multiplies the terms out, which gives a semiring in
which 0 also annihilates. Coefficients are fractions, as float arithmetic is not associative.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from types import MappingProxyType
from typing import TypeAlias, TypeVar

from nialg import limits
from nialg.algebra.text import latex, wording
from nialg.errors import InputError
from nialg.layer_algebra.semilattice import Semilattice, as_set, runs
from nialg.public import public
from nialg.topology.simplicial import SimplicialComplex

_Terms: TypeAlias = Iterable[tuple[frozenset[int], Fraction]]
Monomial = TypeVar("Monomial", bound=Iterable[int])


@public("nialg.layer_algebra")
class SemiringPolynomial:
    """A squarefree polynomial with exact coefficients >= 0.

    `p + q` keeps the larger coefficient of each term, and `p * q` multiplies the terms out.
    `tropical_product` is the product of the (max, +) semiring. A number stands for a constant.

    Args:
        terms: A mapping from monomials, each given by the numbers of its variables, to
            coefficients. The default is the polynomial 0.

    Raises:
        InputError: If a coefficient is negative or not finite, or a variable's number is below 1.

    Examples:
        >>> p = SemiringPolynomial({(1, 2): 2, (2,): 0.5})
        >>> p + p, p * p
        (2*x1*x2 + 0.5*x2, 4*x1*x2 + 0.25*x2)
        >>> p.restrict([1]), p.mod_out([1])
        (0.5*x2, 2*x2)
    """

    __slots__ = ("_terms",)
    __array_ufunc__ = None  # so that a numpy number on the left calls __radd__ or __rmul__
    _terms: dict[frozenset[int], Fraction]

    def __init__(self, terms: Mapping[Monomial, float | Fraction] = MappingProxyType({})) -> None:
        if not isinstance(terms, Mapping):
            raise InputError(f"expected terms such as {{(1, 2): 0.5}}, not {terms!r:.60}")
        self._terms = _largest((as_set(key), exact(value)) for key, value in terms.items())

    @staticmethod
    def _of(terms: _Terms) -> SemiringPolynomial:
        result = SemiringPolynomial()
        result._terms = _largest(terms)
        return result

    @property
    def terms(self) -> Mapping[frozenset[int], Fraction]:
        """Each monomial's positive coefficient."""
        return MappingProxyType(self._terms)

    @property
    def variables(self) -> frozenset[int]:
        """The numbers of the variables that occur."""
        return frozenset[int]().union(*self._terms)

    def coefficient(self, monomial: Iterable[int]) -> Fraction:
        """Look up the coefficient of one monomial.

        Args:
            monomial: The numbers of its variables.

        Returns:
            The coefficient, which is 0 if there is no such term.

        Raises:
            InputError: If a variable's number is not a whole number, 1 or more.
        """
        return self._terms.get(as_set(monomial), Fraction(0))

    def restrict(self, variables: Iterable[int]) -> SemiringPolynomial:
        """Set some variables to 0.

        Args:
            variables: The numbers of the variables.

        Returns:
            The polynomial without the terms that hold one of them.

        Raises:
            InputError: If a variable's number is not a whole number, 1 or more.
        """
        zeros = as_set(variables)
        return self._of((s, c) for s, c in self._terms.items() if zeros.isdisjoint(s))

    def mod_out(self, variables: Iterable[int]) -> SemiringPolynomial:
        """Set some variables to 1.

        Args:
            variables: The numbers of the variables.

        Returns:
            The polynomial with those variables removed from each term. Of terms that become alike,
            the largest is kept.

        Raises:
            InputError: If a variable's number is not a whole number, 1 or more.
        """
        ones = as_set(variables)
        return self._of((s - ones, c) for s, c in self._terms.items())

    def complex(self, *, vertices: int | None = None) -> SimplicialComplex:
        """Return the simplicial complex that the monomials span.

        Args:
            vertices: The number of vertices. The default is the highest variable's number.

        Returns:
            The complex whose faces are the subsets of the monomials.

        Raises:
            InputError: If a variable's number is above `vertices`.
        """
        return SimplicialComplex(self._terms, vertices=vertices)

    def tropical_product(self, other: SemiringPolynomial | float) -> SemiringPolynomial:
        """Add the coefficients of like terms: the product of the post's (max, +) semiring.

        It distributes over `+`. The polynomial 0 is the identity of both operations.

        Args:
            other: A polynomial, or a number that stands for a constant one.

        Returns:
            The polynomial whose coefficient at each monomial is the sum of the two.

        Raises:
            InputError: If `other` is neither a polynomial nor a finite number >= 0.

        Examples:
            >>> p, q = SemiringPolynomial({(1,): 2, (2,): 1}), SemiringPolynomial({(1,): 3})
            >>> p + q, p.tropical_product(q)
            (3*x1 + x2, 5*x1 + x2)
        """
        ours, theirs = self._terms, _element(other)._terms
        return self._of((s, ours.get(s, 0) + theirs.get(s, Fraction(0))) for s in ours | theirs)

    def subsemiring(self) -> Subsemiring:
        """Return the subsemiring of all polynomials in the variables that occur in this one.

        For the valuation of an input, the post calls this the input's subsemiring. It leaves
        out the inactive neurons, and the variables that only they read.

        Returns:
            A set of polynomials that supports `in`, and is closed under the sum and both products.

        Examples:
            >>> ring = SemiringPolynomial({(1, 2, 4): 2}).subsemiring()
            >>> SemiringPolynomial({(1,): 5}) in ring, SemiringPolynomial({(3,): 1}) in ring
            (True, False)
        """
        return Subsemiring(Semilattice(self.variables))

    def __add__(self, other: SemiringPolynomial | float) -> SemiringPolynomial:
        return self._of([*self._terms.items(), *_element(other)._terms.items()])

    def __mul__(self, other: SemiringPolynomial | float) -> SemiringPolynomial:
        ours, theirs = self._terms, _element(other)._terms
        advice = "use factors with fewer terms"
        limits.enforce("MAX_TERMS", len(ours) * len(theirs), "terms in a product", advice)
        held = len(ours) * sum(map(len, theirs)) + len(theirs) * sum(map(len, ours))
        limits.enforce("MAX_MEMORY_BYTES", 64 * held, "bytes for a product", advice)
        return self._of((s | t, a * b) for s, a in ours.items() for t, b in theirs.items())

    __radd__ = __add__
    __rmul__ = __mul__

    def __bool__(self) -> bool:
        return bool(self._terms)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, SemiringPolynomial):
            return self._terms == other._terms
        if isinstance(other, Real):
            return not self.variables and self.coefficient(()) == other
        return NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._terms.items()) if self.variables else self.coefficient(()))

    def __repr__(self) -> str:
        ordered = sorted(self._terms, key=sorted)
        shown = [_term(monomial, self._terms[monomial]) for monomial in ordered[: wording.SHOWN]]
        if len(shown) < len(ordered):
            shown.append(f"... ({len(ordered):,} terms)")
        return " + ".join(shown) or "0"

    def _repr_latex_(self) -> str | None:
        text = repr(self)
        return None if "e" in text else f"${latex.formula(text)}$"


@public("nialg.layer_algebra")
@dataclass(frozen=True)
class Subsemiring:
    """The polynomials in some of the variables. `SemiringPolynomial.subsemiring` makes one.

    Attributes:
        monomials: The sets of variables that its polynomials may have as terms. This is the
            layer's semilattice with the other variables factored out.
    """

    monomials: Semilattice

    def __contains__(self, polynomial: SemiringPolynomial | float) -> bool:
        return _element(polynomial).variables <= self.monomials.top


def exact(value: object, what: str = "a coefficient") -> Fraction:
    """Return a number's exact value, and refuse one that is negative or not finite."""
    if isinstance(value, Rational) and not value < 0:
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and not value < 0 and math.isfinite(value):
        return Fraction(float(value))
    raise InputError(f"{what} must be a finite number, 0 or more, not {value!r:.60}")


def _element(value: SemiringPolynomial | float) -> SemiringPolynomial:
    return value if isinstance(value, SemiringPolynomial) else SemiringPolynomial({(): value})


def _largest(terms: _Terms) -> dict[frozenset[int], Fraction]:
    """Collect terms, keeping each monomial's largest coefficient and dropping zeros."""
    largest: dict[frozenset[int], Fraction] = {}
    for monomial, coefficient in limits.timed(terms):
        if coefficient > largest.get(monomial, 0):
            largest[monomial] = coefficient
    return largest


def _term(monomial: frozenset[int], coefficient: Fraction) -> str:
    factors = [part if part == "..." else f"x{part}" for part in runs(monomial)]
    if len(factors) > wording.SHOWN:
        factors[wording.SHOWN - 2 : -1] = ["..."]
    if coefficient != 1 or not factors:
        within = sys.float_info.min <= coefficient <= sys.float_info.max
        exponent = coefficient.numerator.bit_length() - coefficient.denominator.bit_length()
        factors.insert(0, f"{float(coefficient):.6g}" if within else f"(about 2^{exponent})")
    return "*".join(factors)
