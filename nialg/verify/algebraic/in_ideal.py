"""Whether a polynomial lies in an ideal, with a proof or a witness."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from nialg import limits
from nialg.algebra.formula import (
    Element,
    Formula,
    as_element,
    as_formula,
    disjunction,
    expanded,
    true_at,
)
from nialg.algebra.ideal import Ideal, defining_code, given_generators
from nialg.algebra.polynomial import Polynomial, PolynomialLike
from nialg.algebra.solving.turns import first_answer
from nialg.codes.code import Code
from nialg.codes.words import expect
from nialg.errors import DisagreementError, InputError, LimitError
from nialg.public import public
from nialg.storage.reading import FilePath
from nialg.verify.algebraic import driver
from nialg.verify.algebraic.cofactors import cofactor_routes
from nialg.verify.algebraic.report import AlgebraReport, brief
from nialg.verify.report import Route


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InIdealReport(AlgebraReport):
    """The outcome of `verify.in_ideal`.

    Attributes:
        polynomial: The polynomial or formula in question.
        ideal: The ideal.
        unit: If the claim holds, whether the ideal has no zero, and so has every polynomial.
            None if a short look did not settle that.
    """

    polynomial: Polynomial | Formula
    ideal: Ideal
    unit: bool | None = None

    def statement(self) -> str:
        return f"{brief(self.polynomial, 'The polynomial')} lies in the ideal"

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"unit": self.unit}

    def findings(self) -> list[str]:
        if self.unit:
            return ["The ideal has no zero, so every polynomial lies in it."]
        if self.holds and self.unit is None:
            return ["This does not say that the ideal has a zero: find_zero() looks for one."]
        return []

    def cofactors(self, *, timeout: float | None = None) -> list[Polynomial]:
        """Write the polynomial as a sum of multiples of the generators, and multiply that out.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A polynomial h[i] for each g[i] of `ideal.generators()`, with f the sum of h[i] * g[i].

        Raises:
            InputError: If the claim does not hold.
            LimitError: If no cofactors were found within `limits.MAX_TERMS` terms in all, and a
                fixed amount of work that takes about a minute.
            UndecidedError: If the time runs out.
        """
        if not self.holds:
            raise InputError(f"there are no cofactors, as the claim is {self.status}")
        ring = self.ideal.ring
        with limits.time_limit(timeout):
            f = expanded(self.polynomial)
            generators = list(self.ideal.generators())
            try:
                found = first_answer(*cofactor_routes(f, generators))
            except LimitError:
                raise LimitError(
                    f"no cofactors of at most {limits.MAX_TERMS:,} terms were found: ask for a "
                    "certificate, which needs none"
                ) from None
            sums = (Polynomial(ring, terms) for terms in found)
            cofactors = [h.factored() or h for h in sums]  # so that 1 + x prints as 1-x
            if ring.sum(h * g for h, g in zip(cofactors, generators, strict=True)) != f:
                raise DisagreementError("the cofactors do not give the polynomial", cofactors)
            return cofactors


def in_ideal(
    polynomial: PolynomialLike | Formula,
    ideal: Ideal,
    *,
    certificate: FilePath | None = None,
    timeout: float | None = None,
) -> InIdealReport:
    """Prove that a polynomial lies in an ideal, or find a zero of the ideal at which it is 1.

    `in_ideal(1, J)` claims that the generators of J have no common zero.

    Args:
        polynomial: Anything that the ideal's ring reads. A `Formula` stands for its polynomial,
            so the claim is that it is false at every zero.
        ideal: The ideal.
        certificate: The file for the proof, which is written only if the claim holds.
        timeout: Seconds after which the report is undecided.

    Returns:
        A report. It has `cofactors()` if it holds, and a counterexample's `word` if it is refuted.

    Raises:
        InputError: If the polynomial is malformed, or of another ring.
        LimitError: If a `certificate` is wanted and would be too large.

    Examples:
        >>> from nialg import BooleanRing
        >>> J = BooleanRing(["a", "b", "c"]).ideal("a + b", "b*c")
        >>> in_ideal("a*c", J).cofactors()
        [c, 1]
        >>> print(in_ideal("a", J).counterexamples[0])
        it is 1 at a=1, b=1, c=0
    """
    expect(ideal, Ideal, "an ideal, from R.ideal or neural_ideal")
    member = as_element(ideal.ring, polynomial)
    undecided = InIdealReport(status="undecided", polynomial=member, ideal=ideal)
    return driver.in_time(_decided, undecided, certificate, timeout)


def _decided(report: InIdealReport, certificate: FilePath | None) -> InIdealReport:
    member = report.polynomial
    ring = member.ring
    code = defining_code(report.ideal)
    word = (report.ideal + _where_nonzero(member)).find_zero()
    if word is not None:
        driver.confirm(word, given_generators(report.ideal) if code is None else [], member)
        if code is not None and word not in code:
            raise DisagreementError("the search gave a word outside the code", word)
        return driver.refuted(report, "it is 1", ring, word)
    if code is None:
        given = given_generators(report.ideal)
        is_one = isinstance(member, Polynomial) and member == 1
        unit = is_one or driver.is_contradictory(ring, given)
        routes = [driver.replay(member, given, None, certificate)]
    else:
        unit = not code
        routes = [_evaluated(member, code)]
        if certificate is not None:  # about the words themselves, as the user gave no basis
            inside = disjunction(ring, map(ring.characteristic_polynomial, limits.timed(code)))
            routes.append(driver.replay(member, [~inside], min(code, default=None), certificate))
    return replace(report, status="holds", unit=unit, routes=(driver.SEARCHED, *routes))


def _where_nonzero(member: Element) -> Ideal:
    """Return the ideal of the words at which an element is 1."""
    ring = member.ring
    generators: list[Element]
    if isinstance(member, Formula):
        generators = [~member]
    elif factored := member.factored():  # 1 + member could have too many terms
        generators = [ring.pseudo_monomial(off=[number]) for number in factored.on]
        generators += [ring.pseudo_monomial(on=[number]) for number in factored.off]
    else:
        generators = [1 + member]
    return Ideal(ring, tuple(generators))


def _evaluated(member: Element, code: Code) -> Route:
    if true_at(as_formula(member.ring, member), code.to_array()).any():
        raise DisagreementError("the search missed a word of the code at which the polynomial is 1")
    return Route("plain evaluation", "no solver", len(code), len(code), "words")
