"""Ideals of R. Each is the ideal of all polynomials that vanish on its zeros."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.betti import BettiTable, betti_table
from nialg.algebra.canonical.cubes import SMALLER
from nialg.algebra.canonical.search import LOW_DEGREE, RelationSearch, Violation, degree_bound
from nialg.algebra.formula import Element, Formula, as_element
from nialg.algebra.groebner.fan import fan
from nialg.algebra.groebner.from_points import engines
from nialg.algebra.groebner.from_points.dependencies import is_small
from nialg.algebra.monomials import OrderLike
from nialg.algebra.polynomial import (
    Polynomial,
    PolynomialLike,
    PseudoMonomial,
    Ring,
    Substitution,
    mismatch,
)
from nialg.algebra.relations import Relations
from nialg.algebra.sequence import latex_listing, listing
from nialg.algebra.sources import FromCode, FromFormulas, Source, source_of
from nialg.algebra.symbolic import Symbolic
from nialg.algebra.text import latex
from nialg.algebra.text.export import script
from nialg.algebra.text.names import with_twins
from nialg.codes.code import Code
from nialg.codes.words import Bits, Words, as_rows
from nialg.errors import InputError
from nialg.public import public


@public("nialg")
class Ideal:
    """An ideal of a Boolean ring. Make one with `neural_ideal(code)` or `R.ideal(generators)`.

    `f in J` tests membership, and `<=` and `==` compare ideals. `J + K` is the sum, and `J & K`
    the intersection, which equals the product `J * K`. Ideals of different rings neither combine
    nor compare.

    Args:
        ring: The ring that the ideal belongs to.
        source: The code of its zeros, or its generators.

    Examples:
        >>> from nialg import BooleanRing, neural_ideal
        >>> J = BooleanRing(4).ideal("1-x1-x2", "x1*x2", "1-x3", "x4")
        >>> J == neural_ideal(["1010", "0110"]), "x1*x4" in J, J.variety()
        (True, True, Code(['0110', '1010']))
    """

    def __init__(self, ring: Ring, source: Code | tuple[Element, ...] | Source) -> None:
        if isinstance(source, Code):
            source = FromCode(ring, source)
        self._source = source if isinstance(source, Source) else source_of(ring, source)

    @property
    def ring(self) -> Ring:
        """The `BooleanRing` that the ideal belongs to."""
        return self._source.ring

    def generators(self) -> Sequence[Polynomial]:
        """Return the nonzero generators, with any formula expanded; for a code, its lex basis."""
        return self._source.generators()

    def symbolic(self) -> Ideal:
        """Return the same ideal, holding polynomials alone.

        Other ideals take shortcuts through their zeros, so a theorem tested on them may only
        compare sets with sets. This one, and every ideal made from it, answers by division and
        Groebner bases. It lists its zeros only for `variety` and the methods that describe words.

        Returns:
            An equal ideal. An operation is symbolic if either of its operands is.

        Examples:
            >>> from nialg import neural_ideal
            >>> neural_ideal(["00", "11"]).symbolic() <= neural_ideal(["11"])
            True
        """
        return self if self._source.is_symbolic else Ideal(self.ring, self._symbolic)

    def contains(
        self, polynomial: PolynomialLike | Formula, *, timeout: float | None = None
    ) -> bool:
        """Test whether a polynomial is in the ideal, as `polynomial in J` does.

        Args:
            polynomial: The polynomial, in any form that the ring reads, or a `Formula`.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            True if it is 0 at every zero of the ideal.

        Raises:
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return Ideal(self.ring, (as_element(self.ring, polynomial),)) <= self

    def count_zeros(self, *, timeout: float | None = None) -> int:
        """Count the words at which every element of the ideal is 0, without listing them.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            Their number, which is the dimension of R/J.

        Raises:
            LimitError: If every method that applies is past a limit.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import BooleanRing
            >>> BooleanRing(50).ideal("x1*x2 + x3").count_zeros() == 2**49
            True
        """
        with limits.time_limit(timeout):
            return self._source.count

    def find_zero(self, *, timeout: float | None = None) -> str | None:
        """Find one word at which every element of the ideal is 0.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A word, confirmed by evaluating the generators, or None if there is none. The same
            generators give the same word on every run.

        Raises:
            LimitError: If every method that applies is past a limit.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import BooleanRing
            >>> BooleanRing(3).ideal("x1*x2 + 1", "x2 + x3 + 1").find_zero()
            '110'
        """
        with limits.time_limit(timeout):
            zero = self._source.find_zero()
        # The leading 1 keeps the silent neurons in front, even where there are no neurons.
        return None if zero is None else f"{1 << self.ring.neurons | zero:b}"[1:]

    def groebner_basis(
        self, order: OrderLike = "lex", *, engine: str = "auto", timeout: float | None = None
    ) -> GroebnerBasis:
        """Compute the reduced Groebner basis.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable, such as
                [3, 1, 2]. The heavier monomial is then the larger, and lex breaks ties.
            engine: "auto", "bits", "flint", "sympy" or "galois". All give the same basis.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The basis, without the field equations.

        Raises:
            LimitError: If the ideal is too large for the engine or for memory.
            UndecidedError: If the time runs out.
        """
        checked = monomials.as_order(order, self.ring.neurons)
        engines.check_name(engine)
        with limits.time_limit(timeout):
            return self._source.basis(checked, engine)

    def variety(self, *, timeout: float | None = None) -> Code:
        """List the words at which every element of the ideal is 0.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            Those words, as a code.

        Raises:
            LimitError: If there are more than `limits.MAX_WORDS`.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return self._source.variety()

    def vanishes(self, words: Words) -> Bits:
        """Test which words are zeros of the ideal.

        Args:
            words: The words, in any form that `Code` accepts.

        Returns:
            For each word, whether every element of the ideal is 0 there.
        """
        return self._source.vanishes(words)

    def characteristic_polynomials(self) -> Iterator[PseudoMonomial]:
        """Yield, for each word outside the variety, the polynomial that is 1 at that word alone."""
        inside = set(monomials.from_rows(self.variety().to_array()))
        every = (1 << self.ring.neurons) - 1
        outside = (word for word in range(every + 1) if word not in inside)
        return (PseudoMonomial(self.ring, word, every ^ word) for word in outside)

    def canonical_form(
        self, *, max_degree: int | None = None, timeout: float | None = None
    ) -> Relations:
        """Find the minimal pseudo-monomials in the ideal (Curto et al., 2013).

        Args:
            max_degree: The highest degree to look for, or None for all.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The pseudo-monomials, by increasing degree.

        Raises:
            LimitError: If there are too many. A small `max_degree` prunes the search.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return self._source.canonical_form(degree_bound(self.ring, max_degree), LOW_DEGREE)

    def is_canonical(self, *, timeout: float | None = None) -> bool:
        """Test whether the generators are exactly the canonical form.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            True if they are, in any order.

        Raises:
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            if not all(g.factored() for g in limits.timed(self._source.generators())):
                return False
            given = set(self._source.generators())
            form = self._source.canonical_form(self.ring.neurons, SMALLER)
            return len(given) == len(form) and given == set(form)

    def violations(
        self, words: Words, *, max_degree: int | None = None, timeout: float | None = None
    ) -> list[Violation]:
        """Explain why words are not zeros of the ideal.

        Args:
            words: The words, in any form that `Code` accepts.
            max_degree: The highest degree to look for, or None for all.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            For each word, its distance to the variety and the lowest-degree relations it breaks.

        Raises:
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import neural_ideal
            >>> neural_ideal(["1010", "0110"]).violations(["1110"])
            [Violation(word='1110', distance=1, relations=[x1*x2])]
        """
        rows = as_rows(words, self.ring.neurons)
        top = degree_bound(self.ring, max_degree)
        with limits.time_limit(timeout):
            return RelationSearch(self.ring, self._source.variety()).violations(rows, top)

    def maximal_subcubes(self, *, timeout: float | None = None) -> list[str]:
        """Find the maximal subcubes of the variety.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The subcubes in sorted order, each a string such as "0*1" with * for a free neuron.

        Raises:
            LimitError: If more than `limits.MAX_CUBES` cubes have to be formed.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            on, off = Relations.of(self.ring, self._source.maximal_subcubes()).to_arrays()
        return sorted("".join(row) for row in np.where(on, "1", np.where(off, "0", "*")))

    def subcube_decomposition(self, *, timeout: float | None = None) -> list[Ideal]:
        """Write the ideal as the intersection of the ideals of its maximal subcubes.

        Macaulay2 and Sage call this the primary decomposition, which it is for Curto et al.'s
        ideal in F2[x]. In R itself the only primes are the ideals of single words.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            One ideal for each of `maximal_subcubes()`, in the same order.

        Raises:
            UndecidedError: If the time runs out.
        """
        ring = self.ring
        literals = [{"0": x, "1": PseudoMonomial(ring, 0, x.on_mask)} for x in ring.gens]
        with limits.time_limit(timeout):
            return [
                self._generated(x[c] for x, c in zip(literals, cube, strict=True) if c != "*")
                for cube in self.maximal_subcubes()
            ]

    def polarization(self, *, timeout: float | None = None) -> Ideal:
        """Replace each 1-xj in the canonical form by a new variable x(m+j), or a' for a name a.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The squarefree monomial ideal of Gunturkun, Jeffries and Sun, on 2m variables.

        Raises:
            LimitError: If the canonical form is too large.
            UndecidedError: If the time runs out.
        """
        neurons = self.ring.neurons
        doubled = self.ring._another(with_twins(self.ring.names))
        with limits.time_limit(timeout):
            form = self._source.canonical_form(neurons, SMALLER)
            masks = (p.on_mask << neurons | p.off_mask for p in form)
            products = (PseudoMonomial(doubled, mask, 0) for mask in masks)
            return Ideal(doubled, self._source.generated(products, doubled))

    def quotient(self, other: Ideal, *, timeout: float | None = None) -> Ideal:
        """Compute the ideal quotient J : K, the polynomials f for which f*K lies in J.

        Args:
            other: The ideal K, in the same ring.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The ideal whose zeros are those of J that are not zeros of K.

        Raises:
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            mine, theirs = self._operands(other)
            return Ideal(self.ring, mine.quotient(theirs))

    def eliminate(self, neurons: Iterable[int | str], *, timeout: float | None = None) -> Ideal:
        """Keep the elements in which some neurons do not occur.

        Args:
            neurons: The numbers or the names of the neurons to remove.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            An ideal in the ring of the other neurons, which keep their names.

        Raises:
            UndecidedError: If the time runs out.
        """
        dropped = set(self.ring._numbers_of(neurons))
        smaller = self.ring._another(
            x for i, x in enumerate(self.ring.names, 1) if i not in dropped
        )
        with limits.time_limit(timeout):
            return Ideal(smaller, self._source.eliminate(dropped, smaller))

    def substitute(self, values: Substitution, *, timeout: float | None = None) -> Ideal:
        """Replace variables by polynomials throughout the ideal.

        Args:
            values: The replacements, as for `Polynomial.substitute`.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The ideal that the resulting polynomials generate.

        Raises:
            UndecidedError: If the time runs out.
        """
        self.ring(1).substitute(values)  # the zero ideal, too, refuses a bad substitution
        with limits.time_limit(timeout):
            return self._generated(g.substitute(values) for g in self.generators())

    def groebner_fan(self, *, timeout: float | None = None) -> list[GroebnerBasis]:
        """Find the reduced Groebner basis of every monomial order (Mora and Robbiano, 1988).

        Two bases count as different if their leading terms differ, even where `==`, which
        compares the polynomials alone, calls them equal.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            One basis for each cone of the fan. Its `order` is a tuple of weights inside the cone.

        Raises:
            LimitError: If the fan is past `limits.MAX_FAN_SIZE`.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import neural_ideal
            >>> [(G.order, G) for G in neural_ideal(["01", "10"]).groebner_fan()]
            [((2, 1), [x1 + x2 + 1]), ((1, 2), [x2 + x1 + 1])]
        """
        with limits.time_limit(timeout):
            return fan(self._source.basis(), partial(self._source.compute_basis, engine="auto"))

    def universal_basis(self, *, timeout: float | None = None) -> list[Polynomial]:
        """Find the union of all reduced Groebner bases, which is a basis in every order.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The polynomials by increasing degree, without the field equations.

        Raises:
            LimitError: If the fan is past `limits.MAX_FAN_SIZE`.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import neural_ideal
            >>> neural_ideal(["000", "111"]).universal_basis()
            [x2 + x3, x1 + x3, x1 + x2]
        """
        with limits.time_limit(timeout):
            union = {g for basis in limits.timed(self.groebner_fan()) for g in basis}
        return sorted(union, key=lambda g: (g.degree, g.terms))

    def canonical_form_is_groebner(self, *, timeout: float | None = None) -> bool:
        """Test whether the canonical form is a Groebner basis (Garcia et al., 2016).

        It is one, and then in every order, exactly when a reduced basis has only pseudo-monomials.
        So the canonical form itself, which can be huge, is not computed.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            True if it is. Otherwise a polynomial of `groebner_basis()` is no pseudo-monomial.

        Raises:
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import neural_ideal
            >>> neural_ideal(["01", "10"]).canonical_form_is_groebner()
            False
        """
        with limits.time_limit(timeout):
            return all(g.factored() for g in limits.timed(self._source.basis()))

    def betti_table(self, *, timeout: float | None = None) -> BettiTable:
        """Compute the graded Betti numbers of a monomial ideal, over the field F2.

        They are those of F2[x]/I, where the ideal's monomials generate I. The field equations
        play no part. Over another field, some ideals have other numbers.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A mapping from (i, j) to the number of generators of degree j in place i of the
            minimal free resolution. It prints as in Macaulay2.

        Raises:
            InputError: If monomials do not generate the ideal.
            LimitError: If the work is past `limits.MAX_LCMS` or `limits.MAX_TERMS`.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import neural_ideal
            >>> neural_ideal(["000", "100", "110", "001"]).polarization().betti_table()
                   0 1 2
            total: 1 3 2
                0: 1 . .
                1: . 3 2
        """
        with limits.time_limit(timeout):
            generators = self._source.generators()
            if any(g.term_count > 1 for g in limits.timed(generators)):
                generators = self._source.basis()
                if generators.tails.any():
                    raise InputError(
                        "a Betti table needs a monomial ideal, and this is none: "
                        "ask for that of its polarization()"
                    )
            return betti_table(g.terms[0] for g in limits.timed(generators))

    def to_macaulay2(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Macaulay2.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return self._script("macaulay2", order, field_equations, timeout)

    def to_singular(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Singular.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return self._script("singular", order, field_equations, timeout)

    def to_sage(
        self,
        *,
        order: OrderLike = "lex",
        field_equations: bool = True,
        timeout: float | None = None,
    ) -> str:
        """Write the ideal as a script for Sage.

        Args:
            order: "lex", "deglex", "degrevlex", or a positive weight for each variable.
            field_equations: Whether to add each xi^2 + xi. Leave them out for a free resolution.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A script that defines the ring `R` = F2[x1..xm] and the ideal `J` in it.

        Raises:
            InputError: If the ring has no variables.
            UndecidedError: If the time runs out.
        """
        return self._script("sage", order, field_equations, timeout)

    def to_latex(self) -> str:
        """Return all the generators in angle brackets, as LaTeX."""
        generators = latex.joined(g.to_latex() for g in self.generators())
        return rf"\langle {generators or 0} \rangle"

    def _script(
        self, system: str, order: OrderLike, field_equations: bool, timeout: float | None
    ) -> str:
        checked = monomials.as_order(order, self.ring.neurons)
        with limits.time_limit(timeout):
            return script(system, self.ring, self.generators(), checked, field_equations)

    def _generated(self, polynomials: Iterable[Polynomial]) -> Ideal:
        return Ideal(self.ring, self._source.generated(polynomials))

    @cached_property
    def _symbolic(self) -> Source:
        return self._source if self._source.is_symbolic else Symbolic.of(self._source)

    def _operands(self, other: Ideal) -> tuple[Source, Source]:
        if not isinstance(other, Ideal):
            raise InputError(f"expected an ideal, not {other!r:.60}")
        if other.ring != self.ring:
            raise mismatch(self.ring, other.ring)
        if self._source.is_symbolic or other._source.is_symbolic:
            return self._symbolic, other._symbolic
        return self._source, other._source

    __contains__ = contains

    def __le__(self, other: Ideal) -> bool:
        mine, theirs = self._operands(other)
        return mine.within(theirs)

    def __lt__(self, other: Ideal) -> bool:
        return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ideal):
            return NotImplemented
        mine, theirs = self._operands(other)
        if isinstance(mine, FromCode) and isinstance(theirs, FromCode):
            return mine.zeros == theirs.zeros
        return mine.within(theirs) and theirs.within(mine)

    def __hash__(self) -> int:
        return hash((self.ring, self._source.fingerprint))

    def __add__(self, other: Ideal) -> Ideal:
        mine, theirs = self._operands(other)
        return Ideal(self.ring, mine.plus(theirs))

    def __and__(self, other: Ideal) -> Ideal:
        mine, theirs = self._operands(other)
        return Ideal(self.ring, mine.times(theirs))

    __mul__ = __and__  # every element is idempotent, so the product is the intersection

    def __reduce__(self) -> tuple[object, ...]:
        source = self._source
        if isinstance(source, FromCode):
            return Ideal, (self.ring, source.zeros)
        return Ideal, (self.ring, source if source.is_symbolic else tuple(source.given()))

    def _is_printable(self) -> bool:
        """Whether the generators are quick to find."""
        code = defining_code(self)
        return code is None or is_small(len(code), code.neurons)

    def __repr__(self) -> str:
        if self._is_printable():
            return f"Ideal({listing(self._source.given()) or 0})"
        return f"<Ideal of a {repr(self.variety()).strip('<>')}>"

    def _repr_latex_(self) -> str | None:
        if self._is_printable() and not isinstance(self._source, FromFormulas):
            return rf"$\left\langle {latex_listing(self.generators()) or 0} \right\rangle$"
        return None


def given_generators(ideal: Ideal) -> Sequence[Element]:
    """Return the generators with no formula expanded. Each is 0, or false, at the ideal's zeros."""
    return ideal._source.given()


def defining_code(ideal: Ideal) -> Code | None:
    """Return the code that the ideal was made from, or None if it was made from generators."""
    return ideal._source.zeros if isinstance(ideal._source, FromCode) else None
