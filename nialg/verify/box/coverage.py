"""Theorem 3.6 on a whole box: has the sample's chain of ideals reached the true ideal?

It has iff the sample has met every reachable word.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.words import Words
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.problem import Problem
from nialg.regions.reachable import ReachableCode, list_words
from nialg.regions.rounded import rounded_passes
from nialg.regions.search import Progress
from nialg.regions.witness import Witness
from nialg.verify.box.report import BoxReport, InputCounterexample, against, no_input_of_class
from nialg.verify.report import Route


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CoverageReport(BoxReport):
    """A sample's code against the true one. `reachable` is partial if the search was cut short."""

    claim = "Theorem 3.6 on the box (the sample has every reachable word)"

    reachable: ReachableCode
    missed: Code  # reachable, and not in the sample
    surplus: Code  # in the sample, and not found in the box

    def figures(self) -> dict[str, Any]:
        counts = {name: len(getattr(self, name)) for name in ("reachable", "missed", "surplus")}
        return counts | {"undecided": len(self.reachable.undecided)}

    def findings(self) -> list[str]:
        so_far = " found so far" if self.reachable.undecided else ""
        lines = [
            f"The sample misses {len(self.missed):,} of the {len(self.reachable):,} "
            f"reachable words{so_far}."
        ]
        if self.surplus and not self.reachable.undecided:
            lines.append(f"{len(self.surplus):,} of its own words are not reachable in the box.")
        return lines


def coverage(
    network: AnyModel,
    box: Box,
    words: Words,
    *,
    predicted: Label = None,
    layers: Layers = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> CoverageReport:
    """Check whether a sample's words include every word that the box can give.

    If they do, the sample's chain of ideals has reached the true ideal (Theorem 3.6).

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        words: The sample's words.
        predicted: Count only the inputs of this class. By default every input counts.
        layers: The hidden layers whose neurons are x1, x2, ... By default, all of them.
        strict: Whether a neuron fires only above 0, and not at 0.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report with the codes `reachable`, `missed` and `surplus`, and an input for each
        missed word.

    Raises:
        InputError: The network is of another kind, the box does not fit it, or an argument
            is malformed.

    Examples:
        >>> from nialg import Network
        >>> net = Network([([[1], [-1]], None), ([[1, 1]], None)])
        >>> coverage(net, Box([-1], [1]), ["10", "01"]).missed
        Code(['11'])
    """
    problem = Problem(
        network,
        box,
        about="words",
        predicted=predicted,
        layers=layers,
        strict=strict,
        jobs=jobs,
        executor=executor,
    )
    sample = Code(words, neurons=len(problem.kept))
    with limits.time_limit(timeout):
        reachable, note = list_words(problem, progress)
    if not reachable and not note:
        note = no_input_of_class(problem)
    missed = reachable - sample
    total = len(reachable) + len(reachable.undecided)
    return CoverageReport(
        status="refuted" if missed else "undecided" if note else "holds",
        note=note,
        predicted=predicted,
        reachable=reachable,
        missed=missed,
        surplus=sample - reachable,
        counterexamples=_counterexamples(problem, [reachable.witnesses[word] for word in missed]),
        routes=(Route("search", "simplex", len(reachable), total, "words or patterns"),),
    )


def _counterexamples(problem: Problem, missed: list[Witness]) -> tuple[InputCounterexample, ...]:
    """One for each missed word, with the precisions in which its input has another."""
    points = [witness.point for witness in missed]
    rounded = {each.precision: each.witnesses(points) for each in rounded_passes(problem) if points}
    found = []
    for k, witness in enumerate(missed):
        fails_in = tuple(
            precision
            for precision, seen in rounded.items()
            if seen[k].word != witness.word or not problem.counts(seen[k])
        )
        found.append(against("the sample lacks a word", witness, fails_in=fails_in or None))
    return tuple(found)
