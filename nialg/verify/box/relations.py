"""Sorting the relations of a sample into those that hold on a whole box and those that do not."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from nialg.algebra.polynomial import Polynomial, PolynomialLike
from nialg.errors import InputError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.classes import Label
from nialg.networks.neurons import Layers
from nialg.public import public
from nialg.regions.search import Progress
from nialg.storage.reading import FilePath
from nialg.verify.box.driver import decide
from nialg.verify.box.relation import RelationReport, relation_claims
from nialg.verify.box.report import BoxReport
from nialg.verify.report import Status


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
    if isinstance(polynomials, str) or not isinstance(polynomials, Iterable):
        raise InputError(f"expected a collection of polynomials, not {polynomials!r:.60}")
    claims = relation_claims(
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
