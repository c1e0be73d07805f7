"""What a kind of claim on a box supplies, and the tools that it may use. `driver` does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from nialg.errors import DisagreementError
from nialg.regions.conditions import Case
from nialg.regions.probe import Probe
from nialg.regions.problem import Problem, Signs
from nialg.regions.rounded import RoundedPass, rounded_passes
from nialg.regions.search import Progress, Search
from nialg.regions.space import Space
from nialg.regions.witness import Witness
from nialg.verify.box.report import InputCounterexample


class Postponed(Exception):
    """The quick ways did not settle a claim, and its search has to wait for those of the others."""


class Tools:
    """What the claims about one problem share, and the searches made for the present claim."""

    def __init__(self, problem: Problem, record: bool) -> None:
        self._problem = problem
        self._space = cache(partial(Space, problem, record=record))  # one for each tuple of cases
        self.searches: list[Search] = []
        self.trials: list[Search] = []  # searches that are no part of a proof
        self.quick = False  # whether a search raises Postponed once the attack has failed
        self.glance = False  # whether it takes one turn before the attack
        self.probed = False  # whether the last input came from the attack
        self._attacked: set[object] = set()  # what the attack has looked for in vain

    @cached_property
    def probe(self) -> Probe:
        """Quick looks for an input."""
        return Probe(self._problem)

    @cached_property
    def rounded(self) -> list[RoundedPass]:
        """The network in each precision that the model may have, the narrowest first."""
        return rounded_passes(self._problem)

    @property
    def constant(self) -> Signs:
        """The signs that bounds alone fix on the whole box."""
        return self._space((self._problem.case,)).constant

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

        The attack goes first. With no watched neuron, the first such input must settle the
        caller's question.
        """
        cases = tuple(cases)
        attack = partial(self._attack, cases, cubes)
        search = Search(
            self._space(cases), watched=watched, cubes=cubes, progress=progress, attack=attack
        )
        (self.trials if trial else self.searches).append(search)
        self.probed = False
        if self.glance and search.closes_at_once():
            return
        for witness in chain(attack(0), self._unless_quick(search)):
            yield witness
            if not np.size(watched):
                raise DisagreementError(
                    "the search wrongly says that a claim is broken, or that it applies", witness
                )

    def _attack(
        self, cases: tuple[Case, ...], cubes: Sequence[Signs] | None, seed: int
    ) -> Iterator[Witness]:
        """Yield what the attack finds and exact arithmetic confirms, unless it was tried before."""
        attempt = cases, None if cubes is None else np.array(cubes).tobytes(), seed
        if attempt in self._attacked:
            return
        probe = Probe(self._problem, seed) if seed else self.probe
        for point in probe.candidates(cases, cubes):
            if witness := self._problem.confirm(point, cases, cubes):
                self.probed = True
                yield witness
                self.probed = False
        self._attacked.add(attempt)

    def _unless_quick(self, search: Search) -> Iterator[Witness]:
        if self.quick:
            raise Postponed
        yield from search

    @cached_property
    def lacks_class(self) -> bool | None:
        """Whether the problem names a class that no input has. None if that cannot be settled."""
        if self._problem.winner is None:
            return False
        return self.lacks(np.zeros(self._problem.hidden, np.int8))

    def lacks(self, premise: Signs) -> bool | None:
        """Whether no input of the problem's class has these signs. None if that stays open."""
        problem = self._problem
        if (self.constant * premise < 0).any():
            return True
        for found in self.search([problem.case], cubes=[premise], trial=True):
            witness, bits = problem.witness(found.point)
            if problem.counts(witness) and (np.where(bits, 1, -1) * premise >= 0).all():
                return False
        return True if self.trials[-1].complete else None


class Claim(ABC):
    """A statement about every input in a box. Claims that are equal are decided once.

    Attributes:
        unit: What a route calls such claims.
        problem: The network and the box. A claim speaks only of inputs of its `winner`, if any.
        premise: The signs that an input must have for the claim to speak of it, if any.
    """

    unit: ClassVar[str]
    problem: Problem
    premise: Signs | None = None

    def follows_from_bounds(self, tools: Tools) -> bool:
        """Whether the signs that are constant on the box prove the claim."""
        return False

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
