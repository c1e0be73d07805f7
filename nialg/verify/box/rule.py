"""Rules on a whole box: does every input that matches a rule have the rule's class?"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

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
from nialg.rules.rules import Rule
from nialg.rules.rules_file import read_rules
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against
from nialg.verify.report import Status


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RuleReport(BoxReport):
    """The verdict on one rule.

    Attributes:
        rule: The rule.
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
    origin = rules[0].origin
    network = piecewise_linear(network)
    layers = origin.check_model(network)
    problem = Problem(
        network,
        box,
        about="classes",
        layers=layers,
        strict=origin.strict,
        jobs=jobs,
        executor=executor,
    )
    whole, each = decide(
        [_Predicts(problem, one) for one in rules],
        timeout=timeout,
        progress=progress,
        certificate=certificate,
        source=rule if isinstance(rule, str | os.PathLike) else None,
    )
    reports = tuple(RuleReport(rule=claim.rule, **verdict._asdict()) for claim, verdict in each)
    return reports[0] if isinstance(rule, Rule) else RulesReport(reports=reports, **whole.fields())


@dataclass(unsafe_hash=True)
class _Predicts(Claim):
    """Every input that matches the rule has its class."""

    unit = "rules"

    problem: Problem
    rule: Rule

    def __post_init__(self) -> None:
        self._winner = position_of(self.rule.predicted, self.problem.network.classes)
        self.premise: Signs = np.zeros(self.problem.hidden, np.int8)
        product = self.rule.pseudo_monomial  # which refuses a neuron that is both on and off
        for sign, neurons in (1, product.on), (-1, product.off):
            self.premise[self.problem.kept[np.array(neurons, np.intp) - 1]] = sign

    def follows_from_bounds(self, tools: Tools) -> bool:
        return bool((self.premise * tools.constant < 0).any())

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        cases = losing(self.problem.network, self._winner)
        return tools.search(cases, cubes=[self.premise], progress=progress)

    def breaks(self, witness: Witness, arithmetic: object) -> bool:
        matches = self.rule.pseudo_monomial(witness.word) == 1
        return matches and witness.predicted != self.rule.predicted

    def counterexample(self, witness: Witness) -> InputCounterexample:
        return against(f'the rule "{self.rule.in_words()}" is broken', witness)

    def statement(self) -> dict[str, Any]:
        return {"class": self._winner, "rule": [[self.rule.on, self.rule.off]]}


def _listed(given: Any) -> list[Rule]:
    if isinstance(given, str | os.PathLike):
        given = read_rules(given)
    rules = list(given) if isinstance(given, Iterable) else [given]
    if not rules or not all(isinstance(each, Rule) for each in rules):
        raise InputError(f"expected one or more rules from find_rules, not {given!r:.60}")
    if any(each.origin != rules[0].origin for each in rules):
        raise InputError("these rules come from different captures: check each set by itself")
    return rules
