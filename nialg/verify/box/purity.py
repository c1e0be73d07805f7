"""Theorem 3.2 on a whole box: is the class a function of the word?

That is purity: only then does vanishing on the true ideal J_N(y) imply the class y. Within a
region the outputs are affine, so a boundary between classes mostly runs through regions, and
purity mostly holds only where the whole box has one class.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import as_numbers, flatten
from nialg.codes.words import as_rows
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.conditions import losing, winning
from nialg.regions.problem import Problem
from nialg.regions.rounded import RoundedPass
from nialg.regions.search import Progress
from nialg.regions.witness import Point, Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against
from nialg.verify.report import Route

_SEEDS = 20  # of the given inputs, those whose regions are tried
_CROSSINGS = 2  # the inputs of each rival class towards which the centre is bisected


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PurityReport(BoxReport):
    """Whether any two inputs with one word have one class."""

    claim = "Theorem 3.2 on the box (the class is a function of the word)"


def purity(
    network: AnyModel,
    box: Box,
    *,
    inputs: ArrayLike | None = None,
    layers: Layers = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> PurityReport:
    """Check whether any two inputs in the box that give the same word have the same class.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        inputs: Inputs to start from. The regions of the first 20 in the box are tried first.
        layers: The hidden layers whose neurons are x1, x2, ... By default, all of them.
        strict: Whether a neuron fires only above 0, and not at 0.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if the claim holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report. Its counterexample is an input, whose `other` is a second input with the same
        word and another class.

    Raises:
        InputError: The network is of another kind, the box does not fit it, or an argument
            is malformed.

    Examples:
        >>> from nialg import Network
        >>> net = Network([([[2]], [1]), ([[0], [1]], [2, 0])])
        >>> found = purity(net, Box([0], [1])).counterexamples[0]
        >>> found.word, found.predicted, found.other.predicted
        ('1', 0, 1)
    """
    problem = Problem(
        network, box, about="classes", layers=layers, strict=strict, jobs=jobs, executor=executor
    )
    seeds = []
    if inputs is not None:
        rows = flatten(np.atleast_2d(as_numbers(inputs, "the inputs")))
        seeds = rows[box.contains(inputs)][:_SEEDS].astype(float).tolist()
    claim = _Pure(problem, [tuple(seed) for seed in seeds])
    verdict, _ = decide([claim], timeout=timeout, progress=progress, certificate=certificate)
    routes = Route("forward pass", "flint", claim.passes, claim.passes, "inputs"), *verdict.routes
    verdict = verdict._replace(routes=tuple(route for route in routes if route.total))
    return PurityReport(**verdict.fields())


class _Pure(Claim):
    """Inputs with one word have one class. An input breaks this together with an earlier one."""

    unit = "claims"

    def __init__(self, problem: Problem, seeds: list[Point]) -> None:
        self.problem = problem
        self.passes = 0
        self._seeds = seeds
        self._first: dict[str, Witness] = {}  # the first input that was seen with each word
        self._table: dict[str, int] = {}  # the class of each word that lacks the centre's

    @cached_property
    def _centre(self) -> Witness:
        box = self.problem.box
        return self.problem.witness(tuple(((box.lower + box.upper) / 2).tolist()))[0]

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        for stage in self._near_seeds(tools), self._by_bisection(tools), self._all(tools, progress):
            for witness in stage:
                self.passes += 1
                self._first.setdefault(witness.word, witness)
                yield witness

    def breaks(self, witness: Witness, arithmetic: Problem | RoundedPass) -> bool:
        first = self._first.get(witness.word, witness)
        if isinstance(arithmetic, RoundedPass):
            (first,) = arithmetic.witnesses([first.point])
        return first.word == witness.word and first.predicted != witness.predicted

    def counterexample(self, witness: Witness) -> InputCounterexample:
        first = self._first[witness.word]
        reason = "one word has two classes"
        return against(reason, first, other=witness, other_classes=(witness.predicted,))

    def statement(self) -> dict[str, Any]:
        return {"default": self._class_of(self._centre), "table": self._table}

    def _near_seeds(self, tools: Tools) -> Iterator[Witness]:
        """Seek another class in the region of each seed."""
        for seed in self._seeds:
            witness, bits = self.problem.witness(seed)
            yield witness
            region = np.where(bits, 1, -1).astype(np.int8)
            cases = losing(self.problem.network, self._class_of(witness))
            yield from tools.search(cases, cubes=[region], trial=True)

    def _by_bisection(self, tools: Tools) -> Iterator[Witness]:
        """Close in on the boundary between the centre's class and each other."""
        classes = range(len(self.problem.network.classes))
        for rival in sorted({*classes} - {self._class_of(self._centre)}):
            points = tools.probe.candidates([winning(self.problem.network, rival)])
            for point in islice(points, _CROSSINGS):
                yield from self._across(tools, point)

    def _all(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        """List the words of the other classes than the centre's, which are mostly few.

        Purity then holds if each of those words implies the class that it was found with.
        """
        problem = self.problem
        others = losing(problem.network, self._class_of(self._centre))
        for witness in tools.search(others, watched=problem.kept, progress=progress):
            self._table[witness.word] = self._class_of(witness)
            yield witness
            yield from self._across(tools, witness.point)
        for winner in sorted({*self._table.values()}):
            words = [word for word, found in self._table.items() if found == winner]
            cubes = np.zeros((len(words), problem.hidden), np.int8)
            cubes[:, problem.kept] = np.where(as_rows(words, len(problem.kept)), 1, -1)
            yield from tools.search(losing(problem.network, winner), cubes=list(cubes))

    def _across(self, tools: Tools, point: Point) -> list[Witness]:
        ends = tools.probe.across(self._centre.point, point)
        return [self.problem.witness(end)[0] for end in ends]

    def _class_of(self, witness: Witness) -> int:
        return self.problem.network.classes.index(witness.predicted)
