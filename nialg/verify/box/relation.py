"""Membership in the true ideal J_N(y): does a polynomial vanish at the word of every input?"""

from collections import Counter
from concurrent.futures import Executor
from contextvars import Context
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.polynomial import Polynomial, PolynomialLike, PseudoMonomial
from nialg.algebra.ring import BooleanRing
from nialg.algebra.text.wording import shorten
from nialg.errors import DisagreementError, UndecidedError
from nialg.files.box_certificates import Certificate
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.conditions import winning
from nialg.regions.probe import Goal, Probe
from nialg.regions.problem import Problem, Signs
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.report import BoxReport, InputCounterexample, search_route
from nialg.verify.report import Route

_CUBES = 64  # the splits of a polynomial that are made before the search


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationReport(BoxReport):
    """Whether one polynomial is in the true ideal."""

    claim = "The relation vanishes for every input in the box"

    relation: Polynomial | None  # None if the time ran out while its text was being read
    counterexamples: tuple[InputCounterexample, ...] = ()

    def figures(self) -> dict[str, Any]:
        return {"relation": None if self.relation is None else str(self.relation)}

    def findings(self) -> list[str]:
        return [] if self.relation is None else [f"Relation: {_brief(self.relation)}"]


def relation(
    network: AnyModel,
    box: Box,
    polynomial: PolynomialLike,
    *,
    predicted: Label = None,
    layers: Layers = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> RelationReport:
    """Check whether a polynomial is 0 at the word of every input in the box.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        polynomial: A polynomial in the neurons, or its text, such as "x1*(1-x2)".
        predicted: Count only the inputs of this class. By default every input counts.
        layers: The hidden layers whose neurons are x1, x2, ... By default, all of them.
        strict: Whether a neuron fires only above 0, and not at 0.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if the claim holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report. Its counterexample is an input at whose word the polynomial is 1.

    Raises:
        InputError: The network is of another kind, the box does not fit it, or an argument
            is malformed.

    Examples:
        >>> from nialg import Network
        >>> net = Network([([[1], [-1]], None), ([[1, 1]], None)])
        >>> relation(net, Box([-1], [1]), "(1-x1)*(1-x2)").status
        'holds'
        >>> relation(net, Box([-1], [1]), "x1*x2").counterexamples[0].input.tolist()
        [0.0]
    """
    f = None
    try:
        with limits.time_limit(timeout):
            options: dict[str, Any] = {"predicted": predicted, "layers": layers, "strict": strict}
            problem = Problem(network, box, jobs=jobs, executor=executor, **options)
            prover = Prover(problem, record := Certificate(certificate))
            f = prover.read(polynomial)
            report = prover.quickly(f)
            report = prover.search(f, progress)[0] if report is None else report
    except UndecidedError as error:
        report = RelationReport(status="undecided", relation=f, note=str(error))
    if report.holds:
        record.write()
    return replace(report, predicted=predicted)


class Prover:
    """The ways to settle a relation, with what they can share between relations."""

    def __init__(self, problem: Problem, record: Certificate) -> None:
        self._problem, self._record = problem, record
        label = None if problem.winner is None else problem.network.classes[problem.winner]
        self._report = partial(RelationReport, predicted=label)
        case = winning(problem.network, problem.winner)
        self._space = Space(problem, [case], record=record.wanted)

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self._problem)

    def read(self, polynomial: PolynomialLike) -> Polynomial:
        """As an element of the words' ring, which prints factored where it can."""
        ring = BooleanRing(len(self._problem.kept))
        # A short text is read outside the time limit, so that every report can name it.
        short = isinstance(polynomial, str) and len(polynomial) <= 64
        f = Context().run(ring, polynomial) if short else ring(polynomial)
        return f.factored() or f

    def quickly(self, f: Polynomial) -> RelationReport | None:
        """Proved by bounds on the whole box, refuted by a probe, or None."""
        limits.checkpoint()
        problem, space, goal = self._problem, self._space, nonzero(f, self._problem)
        if goal(space.constant) is None:
            if self._record.wanted and not self.search(f, None)[0].holds:
                return None  # the time ran out before the proof was recorded
            route = Route("bounds", "numpy", 1, 1, "relations")
            return self._report(status="holds", relation=f, routes=(route,))
        for point in self._probe.candidates(goal, self._needed(f), problem.winner):
            if self.breaks(f, witness := problem.witness(point)[0]):
                return self._refutation(f, witness, Route("probe", "flint", 1, 1, "relations"))
        return None

    def search(self, f: Polynomial, progress: Progress) -> tuple[RelationReport, bool]:
        """Return the verdict of a search of the box, and whether it ran out of time."""
        cubes, exact = _cubes(f, self._problem, self._space.constant)
        # If the cubes hold more than the words where f is 1, list those words and try each.
        watched = () if exact else self._needed(f)
        search = Search(self._space, watched=watched, cubes=cubes, progress=progress)
        for witness in search:
            if self.breaks(f, witness):
                return self._refutation(f, witness, search_route(search)), False
            if exact:
                raise DisagreementError(f"the search wrongly says that {f} is 1", witness)
        routes = (search_route(search),)
        if not search.complete:
            report = self._report(status="undecided", relation=f, routes=routes, note=search.note)
            return report, search.interrupted
        if self._record.wanted:
            statement = {"class": self._problem.winner, "relation": _products(f)}
            self._record.add(self._problem, statement, [search])
        return self._report(status="holds", relation=f, routes=routes), False

    def breaks(self, f: Polynomial, witness: Witness) -> bool:
        """Whether the witness is of the class asked about, and f is 1 at its word."""
        winner = self._problem.network.classes.index(witness.predicted)
        return self._problem.winner in (None, winner) and f(witness.word) == 1

    def _needed(self, f: Polynomial) -> NDArray[np.intp]:
        needed: NDArray[np.intp] = self._problem.kept[np.array(f.variables, np.intp) - 1]
        return needed

    def _refutation(self, f: Polynomial, witness: Witness, route: Route) -> RelationReport:
        found = InputCounterexample._of(f"{_brief(f)} is 1", witness, generator=f)
        return self._report(status="refuted", relation=f, counterexamples=(found,), routes=(route,))


def _brief(f: Polynomial) -> str:
    """The first terms of f. Printing all of a million takes seconds."""
    if f.factored() or f.term_count <= 30:
        return shorten(str(f))
    start = str(Polynomial(f.ring, f.terms[:30]))
    cut = max(start.rfind(" + ", 0, 100), start.find(" + "))
    return f"{start[:cut]} + ... ({f.term_count:,} terms)"


def _products(f: Polynomial) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Return f as a sum of products, each with the numbers of its factors xi and 1-xj."""
    if factors := f.factored():
        return [(factors.on, factors.off)]
    return [(monomials.indices(term, f.ring.neurons), ()) for term in f.terms]


def restricted(f: Polynomial, word: Signs) -> Polynomial:
    """Return what is left of f once the known bits of a word are put in."""
    on, off = monomials.from_rows(np.array([word > 0, word < 0]))
    if isinstance(f, PseudoMonomial):
        if f.on_mask & off or f.off_mask & on:
            return Polynomial(f.ring, ())
        return PseudoMonomial(f.ring, f.on_mask & ~on, f.off_mask & ~off)
    if f.term_count > 1000:
        limits.checkpoint()
    counts = Counter(term & ~on for term in f.terms if not term & off)
    return Polynomial(f.ring, (term for term, count in counts.items() if count % 2))


def _with_factors(signs: Signs, factors: PseudoMonomial, problem: Problem) -> Signs:
    must_fire, must_not = monomials.to_rows([factors.on_mask, factors.off_mask], len(problem.kept))
    wanted = signs.copy()
    wanted[problem.kept[must_fire]], wanted[problem.kept[must_not]] = 1, -1
    return wanted


def nonzero(f: Polynomial, problem: Problem) -> Goal:
    """Return the goal of making f equal to 1."""

    def goal(signs: Signs) -> Signs | None:
        if not (rest := restricted(f, signs[problem.kept])):
            return None
        return _with_factors(signs, factors, problem) if (factors := rest.factored()) else signs

    return goal


def _cubes(f: Polynomial, problem: Problem, known: Signs) -> tuple[list[Signs], bool]:
    """Cover the words where f is 1 with a few cubes, and say whether it is 1 all over each."""
    stack, cubes, exact = [(f, known)], [], True
    room = min(_CUBES, _CUBES * 1000 // max(f.term_count, 1))
    while stack:
        rest, signs = stack.pop()
        if not (rest := restricted(rest, signs[problem.kept])):
            continue
        if factors := rest.factored():
            cubes.append(_with_factors(signs, factors, problem))
        elif room:
            room -= 1
            for sign in 1, -1:
                stack.append((rest, half := signs.copy()))
                half[problem.kept[rest.variables[0] - 1]] = sign
        else:
            cubes.append(signs)
            exact = False
    return cubes, exact
