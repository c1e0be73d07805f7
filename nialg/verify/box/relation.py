"""Membership in the true ideal J_N(y): does a polynomial vanish at the word of every input?"""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextvars import Context
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.polynomial import Polynomial, PolynomialLike, PseudoMonomial
from nialg.algebra.ring import BooleanRing
from nialg.algebra.text.wording import shorten
from nialg.errors import InputError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.grading import is_bit_name
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.problem import Problem, Signs
from nialg.regions.search import Progress
from nialg.regions.witness import Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against
from nialg.verify.report import Status

_CUBES = 64  # the splits of a polynomial that are made before the search
_MANY_TERMS = 1000  # from here on a split is slow, so fewer are made and each heeds the clock
_SHORT_TEXT = 64  # characters that are read at once, so that even a late report can name them
_SHOWN_TERMS = 30  # printing all of a million takes seconds


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationReport(BoxReport):
    """Whether one polynomial is in the true ideal."""

    claim = "The relation vanishes for every input in the box"

    relation: Polynomial | None  # None if the time ran out while its text was being read

    def figures(self) -> dict[str, Any]:
        return {"relation": None if self.relation is None else str(self.relation)}

    def findings(self) -> list[str]:
        return [] if self.relation is None else [f"Relation: {_brief(self.relation)}"]


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationsReport(BoxReport):
    """The verdict on each of several relations; `reports` has them in the order given."""

    claim = "Each relation vanishes for every input in the box"

    reports: tuple[RelationReport, ...]

    @property
    def proved(self) -> tuple[Polynomial, ...]:
        """The relations that are in the true ideal."""
        return self._with("holds")

    @property
    def refuted(self) -> tuple[Polynomial, ...]:
        """The relations that an input breaks, in the order of `counterexamples`."""
        return self._with("refuted")

    @property
    def undecided(self) -> tuple[Polynomial, ...]:
        """The rest."""
        return self._with("undecided")

    def _with(self, status: Status) -> tuple[Polynomial, ...]:
        found = (report.relation for report in self.reports if report.status == status)
        return tuple(f for f in found if f is not None)

    def figures(self) -> dict[str, Any]:
        kinds = "proved", "refuted", "undecided"
        return {kind: [str(f) for f in getattr(self, kind)] for kind in kinds}

    def findings(self) -> list[str]:
        return [
            f"{len(self.proved):,} proved, {len(self.refuted):,} refuted, "
            f"{len(self.undecided):,} undecided."
        ]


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
    whole = relations(
        network,
        box,
        [polynomial],
        predicted=predicted,
        layers=layers,
        strict=strict,
        timeout=timeout,
        progress=progress,
        certificate=certificate,
        jobs=jobs,
        executor=executor,
    )
    if whole.reports:
        return whole.reports[0]
    return RelationReport(status="undecided", note=whole.note, relation=None, predicted=predicted)


def relations(
    network: AnyModel,
    box: Box,
    polynomials: Iterable[PolynomialLike],
    *,
    predicted: Label = None,
    layers: Layers = None,
    strict: bool = False,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> RelationsReport:
    """Sort polynomials into those that vanish on the whole box and those that do not.

    Under a timeout the polynomials take turns, so that a hard one leaves time for the others.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        box: The inputs, in the units that the network takes.
        polynomials: Polynomials in the neurons, or their texts.
        predicted: Count only the inputs of this class. By default every input counts.
        layers: The hidden layers whose neurons are x1, x2, ... By default, all of them.
        strict: Whether a neuron fires only above 0, and not at 0.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if the claim holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report with the polynomials `proved`, `refuted` and `undecided`, and in `reports` the
        verdict of `relation` on each. With no polynomial, it is undecided.

    Raises:
        InputError: The network is of another kind, the box does not fit it, or an argument
            is malformed.

    Examples:
        >>> from nialg import Network, neural_ideal
        >>> net = Network([([[1], [-1]], None), ([[1, 1]], None)])
        >>> report = relations(net, Box([-1], [1]), neural_ideal(["10", "01"]).canonical_form())
        >>> report.proved, report.refuted
        (((1-x1)*(1-x2),), (x1*x2,))
    """
    if isinstance(polynomials, str | bytes) or not isinstance(polynomials, Iterable):
        raise InputError(f"expected a collection of polynomials, not {polynomials!r:.60}")
    claims = _claims(
        network,
        box,
        polynomials,
        predicted=predicted,
        layers=layers,
        strict=strict,
        jobs=jobs,
        executor=executor,
    )
    whole, each = decide(claims, timeout=timeout, progress=progress, certificate=certificate)
    reports = tuple(
        RelationReport(relation=claim.f, predicted=predicted, **verdict.fields())
        for claim, verdict in each
    )
    return RelationsReport(reports=reports, predicted=predicted, **whole.fields())


@dataclass(frozen=True)
class Vanishes(Claim):
    """The polynomial f is 0 at the word of every input of the problem's class."""

    unit = "relations"

    problem: Problem
    f: Polynomial

    def follows_from_bounds(self, tools: Tools) -> bool:
        return not restricted(self.f, tools.constant[self.problem.kept])

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        cubes, exact = _cubes(self.f, self.problem, tools.constant)
        # If the cubes hold more than the words where f is 1, list their words and try each.
        watched = () if exact else self._needed()
        return tools.search([self.problem.case], cubes=cubes, watched=watched, progress=progress)

    def breaks(self, witness: Witness, arithmetic: object) -> bool:
        return self.problem.counts(witness) and self.f(witness.word) == 1

    def counterexample(self, witness: Witness) -> InputCounterexample:
        return against(f"{_brief(self.f)} is 1", witness, generator=self.f)

    def statement(self) -> dict[str, Any]:
        return {"class": self.problem.winner, "relation": _products(self.f)}

    def _needed(self) -> NDArray[np.intp]:
        """The positions of f's variables among the hidden neurons."""
        return np.asarray(self.problem.kept[np.array(self.f.variables, np.intp) - 1])


def _claims(
    network: AnyModel, box: Box, polynomials: Iterable[PolynomialLike], **options: Any
) -> Iterator[Vanishes]:
    """Read each polynomial in the ring of the words, where it prints factored if it can."""
    problem = Problem(network, box, about="words", **options)
    ring = BooleanRing(len(problem.kept))
    for count, given in enumerate(polynomials, 1):
        if isinstance(given, Polynomial) and any(map(is_bit_name, given.ring.names[:1])):
            raise InputError(
                "a relation on a box is about on/off neurons, and this one is about graded words: "
                "find the relations without levels=, or check graded rules with verify.rule"
            )
        short = isinstance(given, str) and len(given) <= _SHORT_TEXT
        f = Context().run(ring, given) if short else ring(given)  # a new context has no deadline
        yield Vanishes(problem, f.factored() or f)
        if count % 256 == 0:  # so that a short list is always read to its end
            limits.checkpoint()


def _brief(f: Polynomial) -> str:
    """The first terms of f, in about 100 characters."""
    if f.factored() or f.term_count <= _SHOWN_TERMS:
        return shorten(str(f))
    start = str(Polynomial(f.ring, f.terms[:_SHOWN_TERMS]))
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
    if f.term_count > _MANY_TERMS:
        limits.checkpoint()
    counts = Counter(term & ~on for term in f.terms if not term & off)
    return Polynomial(f.ring, (term for term, count in counts.items() if count % 2))


def _with_factors(signs: Signs, factors: PseudoMonomial, problem: Problem) -> Signs:
    must_fire, must_not = monomials.to_rows([factors.on_mask, factors.off_mask], len(problem.kept))
    wanted = signs.copy()
    wanted[problem.kept[must_fire]] = 1
    wanted[problem.kept[must_not]] = -1
    return wanted


def _cubes(f: Polynomial, problem: Problem, known: Signs) -> tuple[list[Signs], bool]:
    """Cover the words where f is 1 with a few cubes, and say whether it is 1 all over each."""
    stack = [(f, known)]
    cubes = []
    exact = True
    room = min(_CUBES, _CUBES * _MANY_TERMS // max(f.term_count, 1))
    while stack:
        rest, signs = stack.pop()
        rest = restricted(rest, signs[problem.kept])
        if not rest:
            continue
        if factors := rest.factored():
            cubes.append(_with_factors(signs, factors, problem))
        elif room:
            room -= 1
            for sign in 1, -1:
                half = signs.copy()
                half[problem.kept[rest.variables[0] - 1]] = sign
                stack.append((rest, half))
        else:
            cubes.append(signs)
            exact = False
    return cubes, exact
