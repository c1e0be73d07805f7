"""Sorting the relations of a sample into those that hold on a whole box and those that do not."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nialg import limits
from nialg.algebra.polynomial import Polynomial, PolynomialLike
from nialg.errors import InputError, UndecidedError
from nialg.files.box_certificates import Certificate
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.problem import Problem
from nialg.regions.search import Progress
from nialg.storage.reading import FilePath
from nialg.verify.box.relation import Prover, RelationReport
from nialg.verify.box.report import BoxReport, InputCounterexample
from nialg.verify.box.turns import take_turns
from nialg.verify.report import Status, merged, worst


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RelationsReport(BoxReport):
    """The verdict on each of several relations; `reports` has them in the order given."""

    claim = "Each relation vanishes for every input in the box"

    reports: tuple[RelationReport, ...]
    counterexamples: tuple[InputCounterexample, ...] = ()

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
        verdict of `relation` on each.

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
    if isinstance(polynomials, str) or not isinstance(polynomials, Iterable):
        raise InputError(f"expected a collection of polynomials, not {polynomials!r:.60}")
    asked: list[Polynomial] = []
    verdicts: dict[Polynomial, RelationReport] = {}
    late, unread = "the time limit was reached", True
    with suppress(UndecidedError), limits.time_limit(timeout):
        options: dict[str, Any] = {"predicted": predicted, "layers": layers, "strict": strict}
        problem = Problem(network, box, jobs=jobs, executor=executor, **options)
        prover = Prover(problem, record := Certificate(certificate))
        for polynomial in polynomials:
            asked.append(f := prover.read(polynomial))
            verdicts[f] = RelationReport(
                status="undecided", relation=f, note=late, predicted=predicted
            )
            if len(asked) % 256 == 0:
                limits.checkpoint()
        unread = False
        take_turns(prover, verdicts, timeout is not None, progress)
    if unread:
        note = f"{late} after reading {len(asked):,} of the polynomials"
        return RelationsReport(status="undecided", predicted=predicted, reports=(), note=note)
    reports = tuple(verdicts[f] for f in asked)
    if (status := worst(report.status for report in reports)) == "holds":
        record.write()
    return RelationsReport(
        status=status,
        predicted=predicted,
        reports=reports,
        counterexamples=tuple(found for report in reports for found in report.counterexamples),
        routes=merged(route for report in reports for route in report.routes),
        note=next((report.note for report in reports if report.note), ""),
    )
