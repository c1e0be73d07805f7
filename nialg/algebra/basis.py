"""A Groebner basis, held as a bit matrix."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.groebner.from_points.interpolation import interpolate
from nialg.algebra.groebner.reduction import staircase
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Polynomial, PolynomialLike, PseudoMonomial, Ring
from nialg.algebra.sequence import PackedSequence
from nialg.algebra.solving.turns import first_answer
from nialg.algebra.system import Products, System, pack_terms
from nialg.algebra.text import latex, wording
from nialg.codes.code import Code
from nialg.codes.words import Packed, unpack
from nialg.public import public

if TYPE_CHECKING:
    import flint
    import sympy

_DIVIDE_UP_TO = 256  # words; interpolation is the faster way to a normal form beyond


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class GroebnerBasis(PackedSequence[Polynomial]):
    """A reduced Groebner basis: a sequence of polynomials, by increasing leading monomial.

    `Ideal.groebner_basis` returns one. The field equations are left out. It is held as a bit
    matrix, and makes each polynomial when that is read.

    Attributes:
        ring: The `BooleanRing` of the polynomials.
        order: The monomial order: its name, or a tuple of whole weights.
        leaders: The leading monomials, as integers in which xi is bit m - i.
        support: The other monomials that may occur, increasing in the order.
        tails: Packed rows. Bit j of row i says whether polynomial i has the term `support[j]`.
        zeros: The ideal's zeros, if they are known. The support is then all standard monomials.

    Examples:
        >>> from nialg import neural_ideal
        >>> G = neural_ideal(["1010", "0110"]).groebner_basis()
        >>> G.dimension, list(G.standard_monomials()), G.reduce("x1*x3")
        (2, [1, x2], x2 + 1)
    """

    ring: Ring
    order: Order
    leaders: tuple[int, ...]
    support: tuple[int, ...]
    tails: Packed
    zeros: Code | None = None  # no check may read this

    def __post_init__(self) -> None:
        self.tails.flags.writeable = False

    @staticmethod
    def of(ring: Ring, order: Order, sums: Sequence[Sequence[int]]) -> GroebnerBasis:
        """Pack polynomials that are claimed to be a basis, without checking the claim.

        Args:
            ring: The ring of the polynomials.
            order: "lex", "deglex", "degrevlex", or a tuple of positive whole weights.
            sums: The `terms` of each polynomial. None may be empty.

        Returns:
            The polynomials, by increasing leading monomial.
        """
        key = monomials.sort_key(order, ring.neurons)
        rows = sorted((sorted(terms, key=key) for terms in sums), key=lambda row: key(row[-1]))
        leaders = tuple(row.pop() for row in rows)
        support = tuple(sorted(set().union(*rows), key=key))
        return GroebnerBasis(ring, order, leaders, support, pack_terms(rows, support))

    @cached_property
    def dimension(self) -> int:
        """The dimension of R/J: the number of standard monomials, and of zeros."""
        if self.zeros is not None:
            return len(self.support)
        return first_answer(staircase.counting(self.leaders, self.ring.neurons))

    def standard_monomials(self) -> Iterator[PseudoMonomial]:
        """Yield the monomials that no leading monomial divides, degree by degree."""
        for monomial in staircase.standard_monomials(self.leaders, self.ring.neurons):
            yield PseudoMonomial(self.ring, monomial, 0)

    def reduce(self, polynomial: PolynomialLike, *, timeout: float | None = None) -> Polynomial:
        """Compute a normal form: the remainder of a polynomial on division by the basis.

        Args:
            polynomial: The polynomial, in any form that the ring reads.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The one sum of standard monomials that equals it modulo the ideal. This is 0 exactly
            when the polynomial is in the ideal.

        Raises:
            InputError: If the polynomial is malformed, or the work is past a limit.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            f = self.ring._operand(polynomial)
            if f and self.zeros is not None and len(self.zeros) > _DIVIDE_UP_TO:
                rows = self.zeros.to_array()
                values = System.of([f], self.ring.neurons).first_nonzero(rows) == 0
                return Polynomial(self.ring, interpolate(rows, values, self.support))
            divider = self.divider()
            return Polynomial(self.ring, divider.terms(divider.remainder(f)))

    def divider(self) -> Divider:
        """Return a fresh division by the basis, which nialg uses internally."""
        return Divider(self.leaders, self.support, self.tails, complete=self.zeros is not None)

    def system(self) -> System:
        """Return the basis as bit matrices, which nialg evaluates and solves internally."""
        heads = Products.of_monomials(self.leaders, self.ring.neurons)
        return System(heads, self.support, self.tails, self.ring.neurons)

    def to_sympy(self, *, timeout: float | None = None) -> list[sympy.Expr]:
        """Convert the basis for sympy.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The reduced basis in F2[x], field equations included, as expressions modulo 2.

        Raises:
            UndecidedError: If the time runs out.
        """
        return self._with_field_equations(Polynomial.to_sympy, timeout)

    def to_flint(self, *, timeout: float | None = None) -> list[flint.nmod_mpoly]:
        """Convert the basis for python-flint.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The reduced basis in F2[x], field equations included, as `nmod_mpoly` values.

        Raises:
            InputError: If the order is by weights, which flint cannot hold.
            UndecidedError: If the time runs out.
        """
        order = monomials.order_name(self.order, self.ring.neurons, "a flint polynomial")
        return self._with_field_equations(lambda g: g.to_flint(order), timeout)

    def _with_field_equations(
        self, convert: Callable[[Polynomial], Any], timeout: float | None
    ) -> list[Any]:
        """Convert the basis, add x^2 + x unless a leader divides x, and sort by leader."""
        neurons, leaders = self.ring.neurons, set(self.leaders)
        free = [x for x in self.ring.gens if not leaders & {0, x.on_mask}]
        exponents = monomials.to_rows([*self.leaders, *(x.on_mask for x in free)], neurons) * 1
        exponents[len(self) :] *= 2
        keys = -exponents.T if self.order == "degrevlex" else exponents.T[::-1]
        degrees = exponents.sum(axis=1) * (self.order != "lex")
        if isinstance(self.order, tuple):  # the weights may be past 64 bits, so rank their sums
            weighed = exponents.astype(object) @ np.array(self.order, object)
            degrees = np.unique(weighed, return_inverse=True)[1]
        with limits.time_limit(timeout):
            elements = [
                *map(convert, limits.timed(self)),
                *(x * x + x for x in map(convert, limits.timed(free))),
            ]
        return [elements[position] for position in np.lexsort([*keys, degrees])]

    def _element(self, position: int) -> Polynomial:
        marked = unpack(self.tails[position], len(self.support)).tobytes()
        return Polynomial(self.ring, [*compress(self.support, marked), self.leaders[position]])

    def _least_length(self) -> int:
        return len(" + 1") * int(np.bitwise_count(self.tails).sum())

    def _text(self, polynomial: Polynomial) -> str:
        return in_order(polynomial, self.order)

    def _latex(self, text: str) -> str:
        leader, plus, rest = latex.formula(text).partition(" + ")
        return rf"\underline{{{leader}}}{plus}{rest}"

    def _columns(self) -> tuple[object, ...]:
        """What two bases must share for their bit matrices to be comparable."""
        return self.ring, self.order, self.support

    def __len__(self) -> int:
        return len(self.leaders)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GroebnerBasis) and self._columns() == other._columns():
            return self.leaders == other.leaders and np.array_equal(self.tails, other.tails)
        return super().__eq__(other)

    __hash__ = PackedSequence.__hash__


def in_order(polynomial: Polynomial, order: Order) -> str:
    """Print a polynomial expanded, with its terms decreasing in the order."""
    neurons, names = polynomial.ring.neurons, polynomial.ring._spelled
    terms = sorted(polynomial.terms, key=monomials.sort_key(order, neurons), reverse=True)
    return (
        " + ".join(wording.product(monomials.indices(t, neurons), (), names) for t in terms) or "0"
    )
