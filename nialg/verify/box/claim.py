"""What a kind of claim on a box supplies, and the tools that it may use. `driver` does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from nialg.errors import DisagreementError, UndecidedError
from nialg.models.protocol import AnyModel
from nialg.networks.box import Box
from nialg.networks.unknowns import Subject
from nialg.regions.conditions import Case
from nialg.regions.probe import Probe
from nialg.regions.problem import Problem, Signs
from nialg.regions.rounded import RoundedPass, rounded_passes
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Point, Witness
from nialg.verify.box.report import InputCounterexample


class Tools:
    """What the claims about one problem share, and the searches made for the present claim."""

    def __init__(self, problem: Problem, record: bool) -> None:
        self._problem = problem
        self._record = record
        self._spaces: dict[tuple[Case, ...], Space] = {}
        self.searches: list[Search] = []
        self.trials: list[Search] = []  # searches that may refute, and are no part of a proof

    @cached_property
    def probe(self) -> Probe:
        """Quick looks for an input."""
        return Probe(self._problem)

    @cached_property
    def rounded(self) -> list[RoundedPass]:
        """The network in each precision that the model may have, the narrowest first."""
        return rounded_passes(self._problem)

    def space(self, cases: Sequence[Case]) -> Space:
        """Return the network's bounds on the box, set up to seek these cases."""
        if (key := tuple(cases)) not in self._spaces:
            self._spaces[key] = Space(self._problem, cases, record=self._record)
        return self._spaces[key]

    def search(
        self,
        cases: Sequence[Case],
        *,
        cubes: Sequence[Signs] | None = None,
        watched: ArrayLike = (),
        progress: Progress = None,
        trial: bool = False,
    ) -> Iterator[Witness]:
        """Yield inputs that meet a case and lie in a cube: one for each word on `watched`.

        With no watched neuron, such an input must be a counterexample, which ends the search.
        """
        search = Search(self.space(cases), watched=watched, cubes=cubes, progress=progress)
        (self.trials if trial else self.searches).append(search)
        for witness in search:
            yield witness
            if not np.size(watched):
                raise DisagreementError("the search wrongly says that a claim is broken", witness)
        if search.interrupted:
            raise UndecidedError(search.note)


class Claim(ABC):
    """A statement about every input in a box. Claims that are equal are decided once.

    Attributes:
        about: What must be known of the model: its "words", its "classes" or its output "values".
        unit: What a route calls such claims.
        problem: The network and the box. A claim speaks only of inputs of its `winner`, if any.
        premise: The signs that an input must have for the claim to speak of it, if any.
    """

    about: ClassVar[Subject]
    unit: ClassVar[str]
    problem: Problem
    premise: Signs | None = None

    @classmethod
    def pose(cls, network: AnyModel, box: Box, **options: Any) -> Problem:
        """Return the problem for claims of this kind, unless the network or the box is unfit."""
        return Problem(network, box, about=cls.about, **options)

    def follows_from_bounds(self, tools: Tools) -> bool:
        """Whether the signs that are constant on the box prove the claim."""
        return False

    def guesses(self, tools: Tools) -> Iterable[Point]:
        """Return inputs that may break the claim. They are tried before any search."""
        return ()

    @abstractmethod
    def suspects(self, tools: Tools, progress: Progress) -> Iterator[Witness]:
        """Yield inputs from `tools.search`, such that one breaks the claim if any input does."""

    @abstractmethod
    def breaks(self, witness: Witness, arithmetic: Problem | RoundedPass) -> bool:
        """Whether an input breaks the claim, in the arithmetic that gave its word and its class."""

    @abstractmethod
    def counterexample(self, witness: Witness) -> InputCounterexample:
        """Put an input that breaks the claim in words."""

    @abstractmethod
    def statement(self) -> dict[str, Any]:
        """Return the proved claim's own fields in a certificate."""
