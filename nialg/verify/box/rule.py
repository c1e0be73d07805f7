"""Rules on a whole box: does every input that matches a rule have the rule's class?"""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nialg import limits
from nialg.codes.words import neuron_numbers
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.files.box_certificates import Certificate
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import position_of
from nialg.public import public
from nialg.regions.conditions import losing
from nialg.regions.problem import Problem, Signs
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.rules.rules import Rule
from nialg.rules.rules_file import read_rules
from nialg.storage.reading import FilePath
from nialg.verify.box.report import InputCounterexample, search_route
from nialg.verify.box.turns import take_turns
from nialg.verify.report import Report, Route, Status, merged, worst

_LATE = "the time limit was reached"


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RuleReport(Report):
    """The verdict on one rule.

    Attributes:
        rule: The rule.
        vacuous: True if no input in the box matches it, False if one does, and None if that was
            left open.
    """

    claim = "Every input in the box that matches the rule has its class"

    rule: Rule
    vacuous: bool | None = None
    counterexamples: tuple[InputCounterexample, ...] = ()

    def figures(self) -> dict[str, Any]:
        return {"rule": self.rule.to_dict(), "vacuous": self.vacuous}

    def findings(self) -> list[str]:
        lines = [f"Rule: {self.rule.in_words()}"]
        if self.vacuous:
            lines.append("It holds vacuously: no input in the box matches it.")
        elif self.holds and self.vacuous is None:
            lines.append("Whether any input in the box matches it was left open.")
        return lines


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RulesReport(Report):
    """The verdict on each of several rules.

    Attributes:
        reports: The report on each rule, in the order given.
    """

    claim = "Every input in the box that matches a rule has that rule's class"

    reports: tuple[RuleReport, ...]
    counterexamples: tuple[InputCounterexample, ...] = ()

    @property
    def proved(self) -> tuple[Rule, ...]:
        """The rules that hold, apart from those shown to be vacuous."""
        return self._with("holds")

    @property
    def vacuous(self) -> tuple[Rule, ...]:
        """The rules that hold only because no input in the box matches them."""
        return tuple(report.rule for report in self.reports if report.vacuous)

    @property
    def refuted(self) -> tuple[Rule, ...]:
        """The rules that an input breaks, in the order of `counterexamples`."""
        return self._with("refuted")

    @property
    def undecided(self) -> tuple[Rule, ...]:
        """The rules that were neither proved nor refuted."""
        return self._with("undecided")

    def _with(self, status: Status) -> tuple[Rule, ...]:
        return tuple(r.rule for r in self.reports if r.status == status and not r.vacuous)

    def figures(self) -> dict[str, Any]:
        kinds = "proved", "vacuous", "refuted", "undecided"
        return {kind: [each.in_words() for each in getattr(self, kind)] for kind in kinds}

    def findings(self) -> list[str]:
        return [
            f"{len(self.proved):,} proved, {len(self.vacuous):,} vacuous (no input in the box "
            f"matches), {len(self.refuted):,} refuted, {len(self.undecided):,} undecided."
        ]


def rule(
    network: AnyModel,
    box: Box,
    rule: Rule | Iterable[Rule] | FilePath,
    *,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> RuleReport | RulesReport:
    """Check whether every input in the box that matches a rule has the rule's class.

    A rule knows the layers of its neurons, and whether they fire at 0. Under a timeout, several
    rules take turns, so that a hard one leaves time for the others.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        rule: One rule, several such as `find_rules` returns, or the path of a file of rules.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if every rule holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        For one rule, a report whose `vacuous` says whether no input matches it. Its counterexample
        matches the rule and has another class. For several, a report with the rules `proved`,
        `vacuous`, `refuted` and `undecided`, and in `reports` the verdict on each.

    Raises:
        InputError: The network is of another kind, or the box or a rule does not fit it.

    Warns:
        AssumptionWarning: The rules were found on another model, or on words from no known one.

    Examples:
        >>> from nialg import Network, capture, find_rules
        >>> net = Network([([[1]], None), ([[1]], [-1])])  # class 1 from x = 1 on
        >>> rules = find_rules(capture(net, [[-1], [2]]))
        >>> rules[1], rule(net, Box([-1], [2]), rules[1]).status
        (<Rule: if x1 fires, the class is 1>, 'refuted')
        >>> rule(net, Box([1], [2]), rules).findings()
        ['1 proved, 1 vacuous (no input in the box matches), 0 refuted, 0 undecided.']
    """
    source = rule if isinstance(rule, str | os.PathLike) else None
    record = Certificate(certificate, source=source)
    asked = _listed(rule)
    verdicts = {r: RuleReport(status="undecided", rule=r, note=_LATE) for r in asked}
    with suppress(UndecidedError), limits.time_limit(timeout):
        origin = asked[0].origin
        options: dict[str, Any] = {"jobs": jobs, "executor": executor, "strict": origin.strict}
        layers = origin.check_model(Problem(network, box, **options).network)
        problem = Problem(network, box, layers=layers, **options)
        prover = _Prover(problem, record, list(verdicts))
        if isinstance(rule, Rule):
            verdicts[rule] = prover.search(rule, progress)[0]
        else:
            take_turns(prover, verdicts, timeout is not None, progress)
    reports = tuple(verdicts[each] for each in asked)
    if (status := worst(report.status for report in reports)) == "holds":
        record.write()
    if isinstance(rule, Rule):
        return reports[0]
    return RulesReport(
        status=status,
        reports=reports,
        counterexamples=tuple(found for report in reports for found in report.counterexamples),
        routes=merged(route for report in reports for route in report.routes),
        note=next((report.note for report in reports if report.note), ""),
    )


def _listed(given: Any) -> list[Rule]:
    if isinstance(given, str | os.PathLike):
        given = read_rules(given)
    rules = list(given) if isinstance(given, Iterable) else [given]
    if not rules or not all(isinstance(each, Rule) for each in rules):
        raise InputError(f"expected one or more rules from find_rules, not {given!r:.60}")
    if any(each.origin != rules[0].origin for each in rules):
        raise InputError("these rules come from different captures: check each set by itself")
    return rules


class _Prover:
    """The searches for some rules, which share the network's bounds for each class."""

    def __init__(self, problem: Problem, record: Certificate, rules: list[Rule]) -> None:
        self._problem, self._record, network = problem, record, problem.network
        self._winners = {r.predicted: position_of(r.predicted, network.classes) for r in rules}
        self._anywhere, self._losing = Space(problem, [()]), dict[int, Space]()
        self._proved: dict[Rule, RuleReport] = {}

    def _cube(self, rule: Rule) -> Signs:
        cube, kept = np.zeros(self._problem.hidden, np.int8), self._problem.kept
        for sign, neurons in (1, rule.on), (-1, rule.off):
            cube[kept[np.array(neuron_numbers(neurons, len(kept)), np.intp) - 1]] = sign
        return cube

    def quickly(self, rule: Rule) -> RuleReport | None:
        """Return a verdict if bounds alone show that no input matches the rule."""
        limits.checkpoint()
        if self._record.wanted or (self._cube(rule) * self._anywhere.constant >= 0).all():
            return None
        route = Route("bounds", "numpy", 1, 1, "rules")
        return RuleReport(status="holds", rule=rule, vacuous=True, routes=(route,))

    def search(self, rule: Rule, progress: Progress) -> tuple[RuleReport, bool]:
        """Return the verdict of a search of the box, and whether it ran out of time."""
        if rule not in self._proved:
            report, interrupted = self._prove(rule, progress)
            if not report.holds:
                return report, interrupted
            self._proved[rule] = report
        search = Search(self._anywhere, cubes=[self._cube(rule)])
        vacuous = False if next(iter(search), None) else search.complete or None
        return replace(self._proved[rule], vacuous=vacuous), search.interrupted

    def _prove(self, rule: Rule, progress: Progress) -> tuple[RuleReport, bool]:
        problem, winner = self._problem, self._winners[rule.predicted]
        if winner not in self._losing:
            cases = losing(problem.network, winner)
            self._losing[winner] = Space(problem, cases, record=self._record.wanted)
        search = Search(self._losing[winner], cubes=[self._cube(rule)], progress=progress)
        witness = next(iter(search), None)
        report = RuleReport(status="holds", rule=rule, routes=(search_route(search),))
        if witness:
            if witness.predicted == rule.predicted or not rule.pseudo_monomial(witness.word):
                raise DisagreementError("the search wrongly says that a rule is broken", witness)
            found = InputCounterexample._of(f'the rule "{rule.in_words()}" is broken', witness)
            return replace(report, status="refuted", vacuous=False, counterexamples=(found,)), False
        if not search.complete:
            return replace(report, status="undecided", note=search.note), search.interrupted
        self._record.add(problem, {"class": winner, "rule": [[rule.on, rule.off]]}, [search])
        return report, False
