"""Deciding whether an element is 0 at every zero of an ideal, which every claim comes down to.

The search is not trusted. Its witness is confirmed by plain evaluation. If it finds none, a
derivation is sought afresh, and the standalone checker replays it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from nialg import limits
from nialg.algebra.formula import Element, Formula, disjunction
from nialg.algebra.generic.unknowns import codes_at
from nialg.algebra.polynomial import Ring
from nialg.checker import check_claim
from nialg.errors import DisagreementError, LimitError, UndecidedError
from nialg.files import claim_certificates
from nialg.storage.reading import FilePath
from nialg.storage.writing import check_writable
from nialg.verify.algebraic.derivations import derive
from nialg.verify.algebraic.report import AlgebraReport, WordCounterexample
from nialg.verify.algebraic.resolution import Satisfiable
from nialg.verify.report import Route

_AFFORDABLE = 10_000_000  # the work, about ten seconds, of a replay that nobody asked for
_MOST = 400_000_000  # of a certificate, which leaves the checker's own limits to bind first
_GLANCE = 200_000  # and of a look at whether there is any zero

SEARCHED = Route("search", "find_zero", 1, 1, "systems", "it found no counterexample")
_EVALUATED = Route("plain evaluation", "no solver", 1, 1, "counterexamples")

_Report = TypeVar("_Report", bound=AlgebraReport)


def in_time(
    decide: Callable[[_Report, FilePath | None], _Report],
    undecided: _Report,
    certificate: FilePath | None,
    timeout: float | None,
) -> _Report:
    """Decide a claim. If the time runs out first, its report stays undecided."""
    if certificate is not None:
        check_writable(certificate)
    try:
        with limits.time_limit(timeout):
            return decide(undecided, certificate)
    except UndecidedError as error:
        return replace(undecided, note=str(error))


def refuted(report: _Report, reason: str, ring: Ring, word: str) -> _Report:
    """Return the report with a word that `confirm` has accepted as its counterexample."""
    codes = codes_at(ring, word)
    witness = WordCounterexample(reason=reason, word=word, names=ring.names, codes=codes)
    return replace(report, status="refuted", counterexamples=(witness,), routes=(_EVALUATED,))


def confirm(word: str, given: Sequence[Element], member: Element | None = None) -> None:
    """Evaluate at a word that the search found: all of `given` must be 0, and `member` 1."""
    formulas = [g for g in given if isinstance(g, Formula)]
    # Formulas share their parts, so they are evaluated together.
    elements: list[Element] = [g for g in given if not isinstance(g, Formula)]
    elements += [disjunction(formulas[0].ring, formulas)] if formulas else []
    if any(g(word) for g in elements) or (member is not None and not member(word)):
        raise DisagreementError("the search gave a word that plain evaluation rejects", word)


def replay(
    member: Element, given: Sequence[Element], example: str | None, certificate: FilePath | None
) -> Route:
    """Have the checker confirm what the search says, and write the certificate if one is wanted."""
    manifest = claim_certificates.manifest_of(member, given, example)
    statement = check_claim.Statement(manifest)
    try:
        derivation = derive(statement, member, given, _AFFORDABLE if certificate is None else _MOST)
        check_claim.replay(statement, list(derivation), limits.checkpoint)
    except (Satisfiable, check_claim.Rejected, check_claim.Unreadable) as flaw:
        reason = str(flaw) or "the solver of the clauses found one"
        raise DisagreementError(f"the search found no counterexample, but {reason}") from None
    except LimitError:
        if certificate is not None:
            raise LimitError(
                "the search found no counterexample, but there is no certificate: the checker "
                "could not try all the words, and derivations by clauses or by cofactors are past "
                "its limits. Split the claim into cases, or leave out the certificate"
            ) from None
        note = "no short derivation was found, so the verdict rests on the search alone"
        return Route("replay", "check_claim.py", 0, 1, "derivations", note)
    if certificate is not None:
        claim_certificates.write(certificate, manifest, derivation)
    return Route("replay", "check_claim.py", 1, 1, "derivations", _described(*derivation))


def is_contradictory(ring: Ring, given: Sequence[Element]) -> bool | None:
    """Say whether some elements have no common zero, or None if that takes more than a glance."""
    statement = check_claim.Statement(claim_certificates.manifest_of(ring(1), given, None))
    try:
        derivation = derive(statement, ring(1), given, _GLANCE)
        check_claim.replay(statement, list(derivation), limits.checkpoint)
    except (Satisfiable, check_claim.Rejected):
        return False
    except LimitError:
        return None
    return True


def _described(method: str, steps: list[Any]) -> str:
    return {
        "words": "by trying every word",
        "clauses": f"by {len(steps):,} steps of unit propagation",
        "cofactors": f"by multiples of {len(steps):,} generators",
    }[method]
