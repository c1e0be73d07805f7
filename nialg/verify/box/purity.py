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

from nialg import limits
from nialg.arrays import as_numbers, flatten
from nialg.codes.words import as_rows
from nialg.errors import DisagreementError, UndecidedError
from nialg.files.box_certificates import Certificate
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.conditions import losing
from nialg.regions.probe import Probe
from nialg.regions.problem import Problem
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Point, Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.report import InputCounterexample, search_route
from nialg.verify.report import Report, Route, merged

_SEEDS = 20  # of the given inputs, those whose regions are tried


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PurityReport(Report):
    """Whether any two inputs with one word have one class."""

    claim = "Theorem 3.2 on the box (the class is a function of the word)"

    counterexamples: tuple[InputCounterexample, ...] = ()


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
    problem = Problem(network, box, layers=layers, strict=strict, jobs=jobs, executor=executor)
    seeds = []
    if inputs is not None:
        inside = box.contains(inputs)
        seeds = flatten(np.atleast_2d(as_numbers(inputs, "the inputs")))[inside][:_SEEDS].tolist()
    check = _Check(problem, progress, record := Certificate(certificate))
    try:
        with limits.time_limit(timeout):
            limits.checkpoint()
            pair = check.find_pair([tuple(map(float, seed)) for seed in seeds])
    except UndecidedError as error:
        return PurityReport(status="undecided", routes=check.routes(), note=str(error))
    if pair is None:
        record.write()
        return PurityReport(status="holds", routes=check.routes())
    first, second = pair
    found = InputCounterexample._of(
        "one word has two classes", first, other=second, other_classes=(second.predicted,)
    )
    return PurityReport(status="refuted", counterexamples=(found,), routes=check.routes())


class _Check:
    def __init__(self, problem: Problem, progress: Progress, record: Certificate) -> None:
        self._problem, self._progress, self._record = problem, progress, record
        self._searches: list[Search] = []
        self._passes = 0

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self._problem)

    def routes(self) -> tuple[Route, ...]:
        passes = Route("forward pass", "flint", self._passes, self._passes, "inputs")
        return merged(
            route for route in [passes, *map(search_route, self._searches)] if route.total
        )

    def find_pair(self, seeds: list[Point]) -> tuple[Witness, Witness] | None:
        """Two inputs with one word and two classes; None only if there are no such inputs."""
        seen: dict[str, Witness] = {}
        for witness in self._witnesses(seeds):
            self._passes += 1
            if (first := seen.setdefault(witness.word, witness)).predicted != witness.predicted:
                return first, witness
        return None

    def _witnesses(self, seeds: list[Point]) -> Iterator[Witness]:
        problem, labels = self._problem, self._problem.network.classes
        for seed in seeds:
            witness, bits = problem.witness(seed)
            yield witness
            region = np.where(bits, 1, -1).astype(np.int8)
            yield from self._outside(labels.index(witness.predicted), cubes=[region])

        home = problem.witness(tuple(self._probe.centre.tolist()))[0]
        default = labels.index(home.predicted)
        for rival in sorted({*range(len(labels))} - {default}):
            for point in islice(self._probe.candidates(lambda s: s, problem.kept[:0], rival), 2):
                yield from self._across(home, point)

        # List the words of the other classes than the centre's, which are mostly few. Purity
        # then holds if each of those words implies the class that it was found with.
        searches = [self._outside(default, watched=problem.kept, progress=self._progress)]
        table: dict[str, int] = {}
        for witness in searches[0]:
            table[witness.word] = labels.index(witness.predicted)
            yield witness
            yield from self._across(home, witness.point)
        for winner in sorted({*table.values()}):
            words = as_rows([word for word in table if table[word] == winner], len(problem.kept))
            cubes = np.zeros((len(words), problem.hidden), np.int8)
            cubes[:, problem.kept] = np.where(words, 1, -1)
            searches.append(self._outside(winner, cubes=list(cubes)))
            for witness in searches[-1]:
                yield witness
                raise DisagreementError("the search wrongly says that a word is impure", witness)
        if unfinished := [search for search in searches if not search.complete]:
            raise UndecidedError(unfinished[0].note)
        self._record.add(problem, {"default": default, "table": table}, searches)

    def _across(self, home: Witness, point: Point) -> list[Witness]:
        return [self._problem.witness(end)[0] for end in self._probe.across(home.point, point)]

    def _outside(self, winner: int, **options: Any) -> Search:
        """Start a search for inputs that do not have the class at this position."""
        cases = losing(self._problem.network, winner)
        space = Space(self._problem, cases, record=self._record.wanted)
        self._searches.append(search := Search(space, **options))
        return search
