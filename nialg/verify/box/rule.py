"""Rules on a whole box: does every input that matches a rule have the rule's class?"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from nialg import limits
from nialg.errors import InputError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import position_of
from nialg.printing import one_line
from nialg.public import public
from nialg.regions.conditions import losing
from nialg.regions.problem import Problem, Signs, piecewise_linear
from nialg.regions.search import Progress
from nialg.regions.witness import Witness
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule, as_proved
from nialg.rules.rules_file import read_saved
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import Verdict, decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against
from nialg.verify.box.thresholds import Thresholded
from nialg.verify.report import Status

_TOO_NEAR = "the only counterexample found is within a rounding error of a threshold"


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RuleReport(BoxReport):
    """The verdict on one rule.

    Attributes:
        rule: The rule. If it holds, it is marked as `proved` on the box.
        vacuous: True if no input in the box matches it, False if one does, and None if that was
            left open. Only a rule that some input matches can hold.
    """

    claim = "Every input in the box that matches the rule has its class"

    rule: Rule
    vacuous: bool | None = None

    def figures(self) -> dict[str, Any]:
        return {"rule": self.rule.to_dict(), "vacuous": self.vacuous}

    def findings(self) -> list[str]:
        return [f"Rule: {one_line(self.rule.in_words())}"]


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RulesReport(BoxReport):
    """The verdict on each of several rules.

    Attributes:
        reports: The report on each rule, in the order given.
    """

    claim = "Every input in the box that matches a rule has that rule's class"

    reports: tuple[RuleReport, ...]

    @property
    def proved(self) -> tuple[Rule, ...]:
        """The rules that hold, each of which some input matches."""
        return self._with("holds")

    @property
    def vacuous(self) -> tuple[Rule, ...]:
        """The rules that say nothing, because no input in the box matches them."""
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

    A rule knows the layers of its neurons, and their thresholds if it is graded. A graded rule may
    be about the inputs too. Under a timeout, several rules take turns, so that a hard one leaves
    time for the others.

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
        `vacuous`, `refuted` and `undecided`, and in `reports` the verdict on each. A vacuous
        rule is undecided, and so are several if all of them are vacuous.

    Raises:
        InputError: The network is of another kind, the box or a rule does not fit it, or the
            rules were found on another model.

    Examples:
        >>> from nialg import Network, capture, find_rules
        >>> net = Network([([[1]], None), ([[1]], [-1])])  # class 1 from x = 1 on
        >>> rules = find_rules(capture(net, [[-1], [2]]))
        >>> rules[1], rule(net, Box([-1], [2]), rules[1]).status
        (<Rule, only observed: if x1 fires, the class is 1>, 'refuted')
        >>> rule(net, Box([1], [2]), rules).findings()
        ['1 proved, 1 vacuous (no input in the box matches), 0 refuted, 0 undecided.']
    """
    rules = _listed(rule)
    question = Question(network, box, rules[0].origin, jobs=jobs, executor=executor)
    # Each threshold slows the search of a graded rule, but a certificate is about one network.
    groups = [[one] for one in rules] if certificate is None else [rules]
    whole, each = decide(
        (claim for group in groups for claim in question.claims(group)),
        timeout=timeout,
        progress=progress,
        certificate=certificate,
        source=rule if isinstance(rule, str | os.PathLike) else None,
    )
    verdicts = [claim.confirmed(verdict) for claim, verdict in each] or [whole] * len(rules)
    reports = tuple(
        RuleReport(rule=_as_found(one, box, verdict), **verdict._asdict())
        for one, verdict in zip(rules, verdicts, strict=True)
    )
    if isinstance(rule, Rule):
        return reports[0]
    found = tuple(witness for report in reports for witness in report.counterexamples)
    if whole.status == "refuted" and not found:
        whole = whole._replace(status="undecided", note=_TOO_NEAR)
    return RulesReport(reports=reports, **whole._replace(counterexamples=found).fields())


def _as_found(rule: Rule, box: Box, verdict: Verdict) -> Rule:
    """Mark a rule that holds as proved on the box, unless it is proved for every input."""
    if verdict.status != "holds" or (rule.proved and rule.box is None):
        return rule
    return as_proved(rule, box)


@dataclass(unsafe_hash=True)
class Predicts(Claim):
    """Every input that matches the rule has its class. `on` and `off` are the problem's neurons."""

    unit = "rules"

    problem: Problem
    rule: Rule
    on: tuple[int, ...]
    off: tuple[int, ...]
    thresholded: Thresholded | None = None

    def __post_init__(self) -> None:
        self._winner = position_of(self.rule.predicted, self.problem.network.classes)
        self.premise: Signs = np.zeros(self.problem.hidden, np.int8)
        for sign, neurons in (1, self.on), (-1, self.off):
            self.premise[self.problem.kept[np.array(neurons, np.intp) - 1]] = sign

    def follows_from_bounds(self, tools: Tools) -> bool:
        return bool((self.premise * tools.constant < 0).any())

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        cases = losing(self.problem.network, self._winner)
        return tools.search(cases, cubes=[self.premise], progress=progress)

    def breaks(self, witness: Witness, arithmetic: object) -> bool:
        fires = all(witness.word[i - 1] == "1" for i in self.on)
        is_silent = all(witness.word[i - 1] == "0" for i in self.off)
        return fires and is_silent and witness.predicted != self.rule.predicted

    def counterexample(self, witness: Witness) -> InputCounterexample:
        if self.thresholded:
            witness = replace(witness, word=self.thresholded.word(witness.point))
        return against(f'the rule "{self.rule.in_words()}" is broken', witness)

    def statement(self) -> dict[str, Any]:
        return {"class": self._winner, "rule": [[self.on, self.off]]}

    def confirmed(self, verdict: Verdict) -> Verdict:
        """Withdraw a counterexample that may match only the rule's rounded thresholds."""
        for found in verdict.counterexamples:
            point = found.witness.point
            if self.thresholded and not self.thresholded.surely_matches(self.rule, point):
                return Verdict("undecided", _TOO_NEAR, verdict.routes)
        return verdict


class Question:
    """A network and a box, checked once, about which rules of one origin are claimed."""

    def __init__(
        self,
        model: AnyModel,
        box: Box,
        origin: Origin,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        network = piecewise_linear(model)
        self._origin = origin
        self._layers = origin.check_model(network)
        self._ask = partial(
            Problem, about="classes", strict=origin.strict, jobs=jobs, executor=executor
        )
        self._problem = self._ask(network, box, layers=None if origin.thresholds else self._layers)

    def claims(self, rules: list[Rule]) -> Iterator[Predicts]:
        """Yield the rules as claims. Graded ones are about a network with their thresholds."""
        problem = self._problem
        if not self._origin.thresholds:
            for one in rules:
                product = one.pseudo_monomial  # which refuses a neuron that is both on and off
                yield Predicts(problem, one, product.on, product.off)
            return
        thresholded = Thresholded(problem.network, self._origin, self._layers, rules)
        for one in limits.timed(rules):
            narrow = self._ask(thresholded.network, thresholded.narrowed(problem.box, one))
            yield Predicts(narrow, one, *thresholded.numbers(one), thresholded)


def _listed(given: Any) -> list[Rule]:
    if isinstance(given, str | os.PathLike):
        given = read_saved(given).rules
    rules = list(given) if isinstance(given, Iterable) else [given]
    if not rules or not all(isinstance(each, Rule) for each in rules):
        raise InputError(f"expected one or more rules from find_rules, not {given!r:.60}")
    if any(each.origin != rules[0].origin for each in rules):
        raise InputError("these rules come from different captures: check each set by itself")
    return rules
