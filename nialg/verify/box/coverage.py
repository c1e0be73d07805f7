"""Theorem 3.6 on a whole box: has the sample's chain of ideals reached the true ideal?

It has iff the sample has met every reachable word.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, cast

from nialg.codes.code import Code
from nialg.codes.words import Words
from nialg.errors import UndecidedError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.problem import Problem
from nialg.regions.reachable import ReachableCode, reachable_code
from nialg.regions.search import Progress
from nialg.verify.box.report import BoxReport, InputCounterexample
from nialg.verify.report import Route


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CoverageReport(BoxReport):
    """A sample's code against the true one. `reachable` is partial if the search was cut short."""

    claim = "Theorem 3.6 on the box (the sample has every reachable word)"

    reachable: ReachableCode
    missed: Code  # reachable, and not in the sample
    surplus: Code  # in the sample, and not found in the box
    counterexamples: tuple[InputCounterexample, ...] = ()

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
    options: dict[str, Any] = {"predicted": predicted, "layers": layers, "strict": strict}
    options |= {"jobs": jobs, "executor": executor}
    problem = Problem(network, box, **options)
    sample, note = Code(words, neurons=len(problem.kept)), ""
    try:
        reachable = reachable_code(
            problem.network, box, timeout=timeout, progress=progress, **options
        )
    except UndecidedError as error:
        reachable, note = cast(ReachableCode, error.partial), str(error)
    missed = reachable - sample
    total = len(reachable) + len(reachable.undecided)
    return CoverageReport(
        status="refuted" if missed else "undecided" if reachable.undecided else "holds",
        note=note,
        predicted=predicted,
        reachable=reachable,
        missed=missed,
        surplus=sample - reachable,
        counterexamples=tuple(
            InputCounterexample._of("the sample lacks a word", reachable.witnesses[word])
            for word in missed
        ),
        routes=(Route("search", "simplex", len(reachable), total, "words or patterns"),),
    )
