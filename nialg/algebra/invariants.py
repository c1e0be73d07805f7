"""What an ideal has in every monomial order at once, and its Betti table."""

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.betti import BettiTable, betti_table
from nialg.algebra.groebner.fan import fan
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.sources import Source
from nialg.errors import InputError


class Invariants:
    """The methods of `Ideal` for fans and free resolutions."""

    _source: Source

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
        source = self._source
        with limits.time_limit(timeout):
            return fan(source.basis(), lambda order: source._compute_basis(order, "auto"))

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
