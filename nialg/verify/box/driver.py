"""Deciding claims on a box: the time limit, the order of methods, confirmation and the certificate.

Every claim goes the same way:

    bounds on the whole box --> attack --> a search --> an input that the claim speaks of --> holds
                                  \\------------\\--> a witness, confirmed exactly --> refuted

A `Claim` only proposes inputs. It holds if each of its searches is complete and none broke it.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nialg import limits
from nialg.errors import UndecidedError
from nialg.files.box_certificates import Certificate
from nialg.regions.search import UNSETTLED, Progress
from nialg.regions.witness import Point, Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Postponed, Tools
from nialg.verify.box.report import InputCounterexample, no_input_of_class
from nialg.verify.report import Route, Status, merged, worst

Kind = TypeVar("Kind", bound=Claim)

_FIRST_TURN = 0.25  # seconds; each round gives four times as long, so that restarts waste little
# How far to move a witness that rounding defeats, as shares of the way to a random input.
_NUDGES = np.geomspace(1e-6, 1, 32)[:, None]


class Verdict(NamedTuple):
    """What was found out about a claim. `vacuous` says whether it speaks of no input, if known."""

    status: Status
    note: str = ""
    routes: tuple[Route, ...] = ()
    counterexamples: tuple[InputCounterexample, ...] = ()
    vacuous: bool | None = None

    def fields(self) -> dict[str, Any]:
        """Return the fields that every report has."""
        return {name: value for name, value in self._asdict().items() if name != "vacuous"}


def decide(
    claims: Iterable[Kind],
    *,
    timeout: float | None,
    progress: Progress,
    certificate: FilePath | None,
    source: FilePath | None = None,
    jointly: bool = False,
) -> tuple[Verdict, list[tuple[Kind, Verdict]]]:
    """Return the verdict on all the claims together, and each claim with its own.

    Args:
        claims: They are read within the time limit. If it ends first, none has a verdict.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work.
        certificate: The file for the proof, which is written if the claims hold.
        source: The file that the claims came from, which the certificate must not overwrite.
        jointly: Whether the claims are parts of one, so that the first counterexample settles all.
    """
    record = Certificate(certificate, source=source)
    asked: list[Kind] = []
    with limits.time_limit(timeout):
        try:
            asked.extend(claims)
        except UndecidedError as error:
            so_far = f" after reading {len(asked):,} of the claims" if asked else ""
            return Verdict("undecided", f"{error}{so_far}"), []
        prover = _Prover(asked, record, progress)
        with suppress(UndecidedError):
            prover.run(timed=timeout is not None, jointly=jointly)
    whole = _together([prover.verdicts[claim] for claim in asked])
    if whole.status == "holds":
        record.write()
    return whole, [(claim, prover.verdicts[claim]) for claim in asked]


def _together(verdicts: list[Verdict]) -> Verdict:
    """Vacuous claims do not count against the others, but are no pass by themselves."""
    if not verdicts:
        return Verdict("undecided", "there is no claim to check")
    counted = [each for each in verdicts if not each.vacuous] or verdicts
    status = worst(each.status for each in counted)
    return Verdict(
        status,
        note=next(each.note for each in counted if each.status == status),
        routes=merged(route for each in verdicts for route in each.routes),
        counterexamples=tuple(found for each in verdicts for found in each.counterexamples),
    )


class _Prover:
    """Works on some claims until each has its verdict, or the time is up."""

    def __init__(self, claims: Sequence[Claim], record: Certificate, progress: Progress) -> None:
        self.verdicts = dict.fromkeys(claims, Verdict("undecided", "the time limit was reached"))
        self._record = record
        self._progress = progress
        self._tools = cache(partial(Tools, record=record.wanted))
        self._proofs: dict[Claim, tuple[Route, ...]] = {}  # the routes of each proved claim

    def run(self, *, timed: bool, jointly: bool) -> None:
        """Try the quick ways on every claim, and then search. No hard claim starves the others."""
        waiting: list[Claim] = []
        hard = []
        for claim in limits.timed(self.verdicts):
            if self._by_bounds(claim):
                waiting.append(claim)
                continue
            if len(self.verdicts) > 1:
                self._quickly(claim, glance=jointly)
            if self.verdicts[claim].status != "refuted":
                hard.append(claim)
                continue
            self._advance(1)
            if jointly:
                return
        waiting += hard
        # A search that is cut short starts anew, so claims take turns only if each is wanted.
        in_turns = len(self.verdicts) > 1 and not jointly
        seconds = _FIRST_TURN
        while waiting:
            for claim in limits.timed(list(waiting)):
                turn = seconds if timed and in_turns and len(waiting) > 1 else None
                try:
                    with limits.time_limit(turn):
                        self._finish(claim, None if in_turns else self._advance)
                except UndecidedError:
                    if turn is None:
                        raise
                    continue
                waiting.remove(claim)
                if in_turns:
                    self._advance(1)
                elif self.verdicts[claim].status == "refuted":
                    return
            seconds *= 4

    def _advance(self, share: float) -> None:
        """Report that this share of one claim is finished."""
        if self._progress:
            self._progress(share / len(self.verdicts))

    def _by_bounds(self, claim: Claim) -> bool:
        """Whether bounds on the whole box prove the claim."""
        follows = claim.follows_from_bounds(self._tools(claim.problem))
        if follows and not self._record.wanted:  # only a search records the steps of a proof
            self._proofs[claim] = (Route("bounds", "numpy", 1, 1, claim.unit),)
        return follows

    def _quickly(self, claim: Claim, *, glance: bool) -> None:
        """Attack the claim. A glance comes first for a property's boxes, which are mostly easy."""
        tools = self._tools(claim.problem)
        tools.quick = True
        tools.glance = glance
        with suppress(Postponed):
            self._search(claim, None)
        tools.quick = tools.glance = False
        if glance:
            self._tools.cache_clear()  # each box has its own, and there may be thousands

    def _finish(self, claim: Claim, progress: Progress) -> None:
        """Give the claim its verdict, or raise UndecidedError when the time is up."""
        if claim not in self._proofs:
            self._search(claim, progress)
        elif progress:
            progress(1)
        if claim not in self._proofs:
            return
        tools = self._tools(claim.problem)
        vacuous = tools.lacks_class if claim.premise is None else tools.lacks(claim.premise)
        no_match = "no input in the box matches, so the claim says nothing"
        note = {
            False: "",
            True: no_input_of_class(claim.problem) if claim.premise is None else no_match,
            None: "an input that the claim speaks of could be neither confirmed nor ruled out",
        }[vacuous]
        status: Status = "holds" if vacuous is False else "undecided"
        self.verdicts[claim] = Verdict(status, note, self._proofs[claim], vacuous=vacuous)

    def _search(self, claim: Claim, progress: Progress) -> None:
        """Refute the claim, or put it among the proofs, or say why it stays open."""
        tools = self._tools(claim.problem)
        tools.searches.clear()
        tools.trials.clear()
        try:
            for witness in claim.suspects(tools, progress):
                if claim.breaks(witness, claim.problem):
                    attack = (Route("probe", "flint", 1, 1, claim.unit),)
                    self._refute(claim, witness, attack if tools.probed else _routes(tools))
                    return
        except UndecidedError as error:
            self.verdicts[claim] = Verdict("undecided", str(error), _routes(tools))
            raise
        if all(search.complete for search in tools.searches):
            self._proofs[claim] = _routes(tools)
            self._record.add(claim.problem, claim.statement, tools.searches)
        else:
            self.verdicts[claim] = Verdict("undecided", UNSETTLED, _routes(tools))

    def _refute(self, claim: Claim, witness: Witness, routes: tuple[Route, ...]) -> None:
        """Report the witness or, if rounding defeats it, a sturdier one near it."""
        problem = claim.problem
        passes = self._tools(problem).rounded

        def hiding(point: Point) -> tuple[str, ...]:
            """The precisions in which the point does not break the claim."""
            seen = ((each, each.witnesses([point])[0]) for each in passes)
            return tuple(each.precision for each, read in seen if not claim.breaks(read, each))

        fails_in = hiding(witness.point)
        if fails_in:
            targets = problem.box.sample(len(_NUDGES), seed=0)
            nearby = passes[0].inputs(witness.input + _NUDGES * (targets - witness.input))
            with suppress(UndecidedError):
                for other in limits.timed(problem.witnesses(nearby)[0]):
                    fewer = hiding(other.point) if fails_in else ()
                    if len(fewer) < len(fails_in) and claim.breaks(other, problem):
                        witness = other
                        fails_in = fewer
        found = replace(claim.counterexample(witness), fails_in=fails_in or None)
        self.verdicts[claim] = Verdict("refuted", "", routes, (found,), vacuous=False)


def _routes(tools: Tools) -> tuple[Route, ...]:
    """How far the present claim's searches got."""
    return merged(
        Route("search", each.engine, each.branches, each.branches + each.waiting, "branches")
        for each in tools.trials + tools.searches
    )
