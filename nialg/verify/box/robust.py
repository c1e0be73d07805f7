"""Local robustness: does every input near a given one have its class?"""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nialg.errors import InputError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.printing import one_line
from nialg.public import public
from nialg.regions.conditions import losing
from nialg.regions.problem import Problem
from nialg.regions.search import Progress
from nialg.regions.witness import Witness
from nialg.storage.reading import FilePath
from nialg.verify.box.claim import Claim, Tools
from nialg.verify.box.driver import decide
from nialg.verify.box.report import BoxReport, InputCounterexample, against


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RobustReport(BoxReport):
    """Whether a ball has one class.

    Attributes:
        predicted: The class of the ball's centre.
        box: The ball.
    """

    claim = "Every input in the ball has the class of its centre"

    box: Box

    def statement(self) -> str:
        return f"{self.claim}, which is {one_line(self.predicted)}"

    def figures(self) -> dict[str, Any]:
        return {"predicted": self.predicted}


def robust(
    network: AnyModel,
    x: ArrayLike,
    radius: ArrayLike,
    *,
    clip: tuple[ArrayLike, ArrayLike] | None = None,
    timeout: float | None = None,
    progress: Progress = None,
    certificate: FilePath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> RobustReport:
    """Check whether every input in `Box.ball(x, radius, clip=clip)` has the class of x.

    Args:
        network: A `Network`, or a torch module or `MLPClassifier` that is a plain chain of
            dense layers. Its activations must be ReLU or leaky ReLU.
        x: One input, in the units that the network takes.
        radius: How far a coordinate may move: one number, or one for each coordinate.
        clip: Bounds (lower, upper) that no input leaves, such as (0, 1) for pixels.
        timeout: The seconds after which what is still open is undecided.
        progress: Called with each finished share of the work. The shares sum to 1.
        certificate: A file in which to write the proof for `nialg check`, if the claim holds.
        jobs: The number of threads. By default, one for each core. It changes no result.
        executor: Runs the search instead of those threads, as Dask's `get_executor()` does.

    Returns:
        A report whose `predicted` is the class of x. Its counterexample has another class.

    Raises:
        InputError: The network is of another kind, x does not fit it or lies outside `clip`, or
            the radius is negative.

    Examples:
        >>> from nialg import Network
        >>> net = Network([([[1], [-1]], None), ([[1, 1]], [-0.5])])  # class 1 is |x| >= 1/2
        >>> robust(net, [1], 0.5).status, robust(net, [1], 0.6).status
        ('holds', 'refuted')
    """
    centre = Box.ball(x, 0).lower
    ball = Box.ball(x, radius, clip=clip)
    problem = Problem(network, ball, about="classes", jobs=jobs, executor=executor)
    centre = np.broadcast_to(centre, ball.lower.shape)
    if (outside := (centre < ball.lower) | (centre > ball.upper)).any():
        at = outside.argmax()
        raise InputError(f"x is outside clip: its coordinate {at} is {centre[at]:g}")
    claim = _HasClass(problem, problem.witness(tuple(centre.tolist()))[0])
    verdict, _ = decide([claim], timeout=timeout, progress=progress, certificate=certificate)
    return RobustReport(predicted=claim.centre.predicted, box=ball, **verdict.fields())


@dataclass(eq=False)
class _HasClass(Claim):
    """Every input has the class of the centre."""

    unit = "claims"

    problem: Problem
    centre: Witness

    @property
    def _winner(self) -> int:
        return self.problem.network.classes.index(self.centre.predicted)

    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        return tools.search(losing(self.problem.network, self._winner), progress=progress)

    def breaks(self, witness: Witness, arithmetic: object) -> bool:
        return witness.predicted != self.centre.predicted

    def counterexample(self, witness: Witness) -> InputCounterexample:
        return against("an input in the ball has another class", witness)

    def statement(self) -> dict[str, Any]:
        return {"class": self._winner, "rule": [[[], []]]}  # a rule that every word matches
