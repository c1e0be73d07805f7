"""Whether a formula is true wherever some others are, with a proof or a witness."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from nialg import limits
from nialg.algebra.formula import Formula, as_formula, conjunction, not_a_constant, values_of
from nialg.algebra.generic.unknowns import CodesRing, together
from nialg.algebra.polynomial import Polynomial
from nialg.errors import InputError
from nialg.public import public
from nialg.storage.reading import FilePath
from nialg.verify.algebraic import driver
from nialg.verify.algebraic.report import AlgebraReport, brief
from nialg.verify.report import Route

_SHRINKING = 2_000_000  # evaluations of gates, about two seconds, to simplify a counterexample
_VACUOUS = (
    "no word meets all of `given`, so the claim says nothing. If that is what you want to "
    "prove, claim R.formula(False)"
)


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClaimReport(AlgebraReport):
    """The outcome of `verify.claim`.

    Attributes:
        formula: The claim.
        given: Its assumptions.
        example: If it holds, a word that meets the assumptions, which shows that it says something.
    """

    formula: Formula
    given: tuple[Formula, ...]
    example: str | None = None

    def statement(self) -> str:
        ring = self.formula.ring
        sizes = [m for _, m, _ in ring.unknowns] if isinstance(ring, CodesRing) else []
        scope = "at every word"
        if len(sizes) == 1:
            scope = f"for every code on {sizes[0]} neurons"
        elif sizes:
            scope = f"for every choice of {len(sizes)} codes"
        if self.given:
            scope += " that meets the assumptions"
        return f"{brief(self.formula, 'The formula')} is true {scope}"

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"example": self.example}


def claim(
    formula: Formula,
    *,
    given: Formula | Iterable[Formula] = (),
    certificate: FilePath | None = None,
    timeout: float | None = None,
) -> ClaimReport:
    """Prove that a formula is true at every word that meets the assumptions, or find one where not.

    Assumptions that contradict each other would prove anything, so the report is then undecided.
    To prove that they do, claim `R.formula(False)`.

    Args:
        formula: The claim, from `R.formula`, from the operators of logic or from `generic_code`.
        given: The assumptions: a formula, or several, in the ring of the claim.
        certificate: The file for the proof, which is written only if the claim holds.
        timeout: Seconds after which the report is undecided.

    Returns:
        A report. Its counterexample has the `word`, its `values` by name and any `code`.

    Raises:
        InputError: If the claim or an assumption is no formula. A polynomial f is refused, as it
            could mean f = 0 or f = 1: write `~f` or `R.formula(f)`.
        LimitError: If a `certificate` is wanted and would be too large.

    Examples:
        >>> from nialg import BooleanRing
        >>> a, b, c = BooleanRing(["a", "b", "c"]).gens
        >>> claim(a >> c, given=[a >> b, b >> c]).status
        'holds'
        >>> claim(c >> a, given=[a >> b, b >> c]).counterexamples[0].values
        {'a': 0, 'b': 0, 'c': 1}
    """
    several = isinstance(given, Iterable) and not isinstance(given, str)
    assumptions: Any = given if several else [given]
    formula, *assumptions = together([*map(_checked, [formula, *assumptions])])
    assumed = tuple(as_formula(formula.ring, each) for each in assumptions)
    undecided = ClaimReport(status="undecided", formula=formula, given=assumed)
    return driver.in_time(_decided, undecided, certificate, timeout)


def _checked(value: object) -> Formula:
    if isinstance(value, Formula):
        return value
    if isinstance(value, Polynomial):
        raise InputError(
            f"{brief(value, 'a polynomial')} could be claimed to be 0 or to be 1: "
            "write ~f for f = 0 and R.formula(f) for f = 1, or use verify.in_ideal"
        )
    if isinstance(value, bool):
        raise not_a_constant(value)
    raise InputError(f"expected a formula, not {value!r:.60}: R.formula reads text and sympy")


def _decided(report: ClaimReport, certificate: FilePath | None) -> ClaimReport:
    ring = report.formula.ring
    # As elements of an ideal, formulas are false at its zeros.
    member = ~report.formula
    generators = [~each for each in report.given]
    word = ring.ideal([*generators, report.formula]).find_zero()
    if word is not None:
        driver.confirm(word, generators, member)
        word = _simplified(word, conjunction(ring, [*report.given, member]))
        driver.confirm(word, generators, member)
        return driver.refuted(report, "the claim is false", ring, word)
    routes = [driver.SEARCHED]
    example = None
    if generators and (report.formula.variables or report.formula("0" * ring.neurons)):
        example = ring.ideal(generators).find_zero()
        if example is None:
            return replace(report, note=_VACUOUS)
        driver.confirm(example, generators)
        note = "they do not contradict each other"
        routes.append(
            Route("example", "no solver", len(generators), len(generators), "assumptions", note)
        )
    routes.append(driver.replay(member, generators, example, certificate))
    return replace(report, status="holds", example=example, routes=tuple(routes))


def _simplified(word: str, wrong: Formula) -> str:
    """Set one variable after another to 0, while the formula stays true and the work is small."""
    gates = wrong.gates()
    read = set(wrong.variables)
    ones = [number for number, bit in enumerate(word, 1) if bit == "1" and number in read]
    for _ in range(_SHRINKING // len(gates)):
        limits.checkpoint()
        # Bit k of a value is for the word that lacks ones[k].
        every = (1 << len(ones)) - 1
        columns = dict.fromkeys(read, 0) | {x: every ^ 1 << k for k, x in enumerate(ones)}
        spare = values_of(gates, columns, every)[-1]
        if not spare:
            break
        del ones[spare.bit_length() - 1]
    firing = set(ones)
    return "".join("01"[number in firing] for number in range(1, len(word) + 1))
