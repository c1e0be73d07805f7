"""Depth-first search over activation patterns, neuron by neuron.

Once the signs of the earlier layers are fixed, a layer is affine in the input, so each of its
neurons cuts the region in two. The branches on the stack and those left unsettled
always cover every wanted input whose region has no witness: nothing is dropped without a proof.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.errors import DisagreementError, UndecidedError
from nialg.networks.arrays import Floats
from nialg.regions.cutting import class_cuts, decide, exact_rows, neuron_cuts
from nialg.regions.forms import Forms
from nialg.regions.polyhedra import Cut, Polyhedron, Solver
from nialg.regions.problem import Problem, Signs
from nialg.regions.relaxation import propagate
from nialg.regions.snapping import snapped
from nialg.regions.witness import Point, Witness

# Given some signs: None if no wanted input has them, and otherwise signs that all those share.
Goal: TypeAlias = Callable[[Signs], Signs | None]
# Called with each share of the search that is finished. The shares of a whole search sum to 1.
Progress: TypeAlias = Callable[[float], object] | None

_HINTS = 48
_MARGIN = 1e-4  # a guess that is closer to a cut, relative to the box, gives way to an LP


class _Branch(NamedTuple):
    layer: int
    forms: Forms  # that layer's values on the region
    signs: Signs  # these hold all over the region
    region: Polyhedron
    point: Point | None  # surely inside; None if the region may be empty
    hints: Floats  # points about inside, which show without an LP that a sign is open
    classes: tuple[int, ...] | None
    share: float = 1.0


class Search:
    """Iterating gives a witness for each wanted region, until the time is up.

    A region fixes the signs of the `needed` neurons, which must settle the `goal`, and if
    `classes` are given it lies in one of them.
    """

    def __init__(
        self,
        problem: Problem,
        needed: NDArray[np.intp],
        *,
        goal: Goal | None = None,
        classes: tuple[int, ...] | None = None,
        progress: Progress = None,
    ) -> None:
        self._problem, self._goal = problem, goal or (lambda signs: signs)
        self._selective = goal is not None or classes is not None
        self._progress = progress or (lambda _: None)
        deepest = sum(span.stop <= needed.max(initial=0) for span in problem.spans)
        self._last = deepest if classes is None else len(problem.spans)
        self._needed = np.zeros(problem.hidden, bool)
        self._needed[needed] = True
        for span in problem.spans[: self._last]:
            self._needed[span] = True
        first = problem.first
        self._solver = Solver(first.domain)
        centre, signs = first.domain.centre, np.zeros(problem.hidden, np.int8)
        point = tuple(centre[1:].tolist())
        self._stack = [
            _Branch(0, first, signs, Polyhedron(first[:0]), point, centre[None], classes)
        ]
        self._unsettled: list[Signs] = []
        self.branches = 0
        self.note = ""  # why any branch is open
        self.interrupted = False

    @property
    def waiting(self) -> int:
        """How many branches are still on the stack; `branches` counts those taken off it."""
        return len(self._stack)

    def open(self) -> list[Signs]:
        """The signs of each branch that may hold a wanted input, and has given no witness."""
        left = [*self._unsettled, *(branch.signs for branch in self._stack)]
        return [signs for signs in left if self._goal(signs) is not None]

    def __iter__(self) -> Iterator[Witness]:
        try:
            while self._stack:
                limits.checkpoint()
                branch = self._stack[-1]
                outcome = self._expand(branch)
                self._stack[-1:] = outcome if isinstance(outcome, list) else []
                self.branches += 1
                if not outcome or isinstance(outcome, Witness):
                    self._progress(branch.share)
                if isinstance(outcome, Witness):
                    yield outcome
        except UndecidedError as error:
            self.note, self.interrupted = str(error), True

    def _expand(self, branch: _Branch) -> list[_Branch] | Witness:
        problem, layer = self._problem, branch.layer
        if self._goal(branch.signs) is None:
            return []
        if layer == len(problem.spans):
            return self._classify(branch)
        branch = branch._replace(signs=branch.signs.copy())
        span = problem.spans[layer]
        last = self._last if self._selective else layer
        # Bounds on this layer alone do not change as its neurons are decided.
        if last > layer or not branch.region.cuts or branch.region.cuts[-1].layer < layer:
            relaxed = propagate(problem, layer, branch.forms, branch.signs, last)
        if (wanted := self._goal(branch.signs)) is None:
            return []
        wanted = wanted * (branch.signs == 0)
        if wanted[span].any():
            return self._children(branch, [wanted[span]])
        if last > layer:
            branch = branch._replace(classes=self._possible(branch, relaxed, wanted))
            if branch.classes == ():
                return []
        branch, units = self._settle_signs(branch)
        if units:
            lower, upper = branch.forms[units].bounds()
            side = np.zeros(span.stop - span.start, np.int8)
            side[units[np.minimum(-lower, upper).argmax()]] = 1
            return self._children(branch, [-side, side])
        if layer == self._last:
            return [] if self._goal(branch.signs) is None else self._confirm(branch)
        slopes = np.where(branch.signs[span] > 0, 1.0, problem.network.activations[layer].slope)
        forms = branch.forms.scaled(slopes).map(*problem.network.layers[layer + 1])
        return [branch._replace(layer=layer + 1, forms=forms)]

    def _possible(
        self, branch: _Branch, relaxed: list[Forms], wanted: Signs
    ) -> tuple[int, ...] | None:
        """The branch's classes less some that the relaxation rules out; () if it rules out all."""
        problem, domain = self._problem, relaxed[-1].domain
        region = Polyhedron(branch.region.forms.on(domain), branch.region.cuts)
        for layer, forms in enumerate(relaxed[: len(problem.spans) - branch.layer], branch.layer):
            if cuts := neuron_cuts(problem, layer, wanted[problem.spans[layer]]):
                region = region.cut(forms, cuts)
        if branch.classes is None:
            return () if wanted.any() and Solver(domain).centre(region)[1] else None
        solver = Solver(domain)
        for position, winner in enumerate(branch.classes):
            if not solver.centre(region.cut(relaxed[-1], class_cuts(problem, winner)))[1]:
                return branch.classes[position:]
        return ()

    def _settle_signs(self, branch: _Branch) -> tuple[_Branch, list[int]]:
        """Fix the signs that an LP proves constant, and list the needed units that stay open."""
        span = self._problem.spans[branch.layer]
        signs, hints = branch.signs[span], branch.hints
        units = []
        for unit in ((signs == 0) & self._needed[span]).nonzero()[0].tolist():
            values = (hints @ branch.forms.rows[unit]).tolist()
            if not min(values) < 0 < max(values):
                form, sign = branch.forms[unit : unit + 1], 1 if values[-1] >= 0 else -1
                constant, point = self._solver.negative(branch.region, -form if sign > 0 else form)
                signs[unit] = sign * constant
                hints = np.concatenate([point[None], hints])
            if not signs[unit]:
                units.append(unit)
        return branch._replace(hints=hints[-_HINTS:]), units

    def _children(self, branch: _Branch, choices: list[Signs]) -> list[_Branch]:
        """The parts where the layer's open neurons take each choice of signs, unless empty."""
        parts = []
        for choice in choices:
            signs = branch.signs.copy()
            signs[self._problem.spans[branch.layer]] += choice
            cuts = neuron_cuts(self._problem, branch.layer, choice)
            parts += self._part(branch, signs, cuts)
        if len(choices) == 2 and len(parts) == 1 and branch.point is not None:
            # The other side is empty, so the cut is implied and would only clutter the LP.
            return [branch._replace(signs=parts[0].signs)]
        return [part._replace(share=branch.share / len(parts)) for part in parts]

    def _part(self, branch: _Branch, signs: Signs, cuts: list[Cut]) -> list[_Branch]:
        region = branch.region.cut(branch.forms, cuts)
        values = (branch.hints @ region.forms.rows[-len(cuts) :].T).min(axis=1)
        hints, point, guess = branch.hints[values > 0], None, None
        if len(hints):
            # Halfway from the hints on this side to the cut, heading for the parent's point.
            ahead = values[values > 0].sum() / len(hints)
            share = ahead / (ahead - min(values[-1], 0)) / 2
            middle = hints.sum(axis=0) / len(hints)
            guess = region.inside(middle + share * (branch.hints[-1] - middle), _MARGIN)
        if guess is not None:
            point = tuple(guess[1:].tolist())
        else:
            point, empty = decide(self._problem, self._solver, region, signs)
            if empty:
                return []
            guess = branch.hints[-1] if point is None else np.array([1, *point], float)
        hints = np.concatenate([hints, guess[None]])
        return [branch._replace(signs=signs, region=region, point=point, hints=hints)]

    def _classify(self, branch: _Branch) -> list[_Branch] | Witness:
        classes = branch.classes or ()
        if len(classes) != 1:
            share = branch.share / max(len(classes), 1)
            return [branch._replace(classes=(winner,), share=share) for winner in classes]
        parts = self._part(branch, branch.signs, class_cuts(self._problem, classes[0]))
        return self._confirm(parts[0]) if parts else []

    def _confirm(self, branch: _Branch) -> list[_Branch] | Witness:
        problem, point, signs = self._problem, branch.point, branch.signs
        if point is None:
            self._unsettled.append(signs)
            self.note = "a region could be neither confirmed nor ruled out"
            return []
        if not all(isinstance(value, float) for value in point):
            point = snapped(point, *exact_rows(problem, branch.region, signs), problem.box)
        witness, bits = problem.witness(point)
        winner = problem.network.classes.index(witness.predicted)
        if (signs == np.where(bits, -1, 1)).any() or branch.classes not in (None, (winner,)):
            raise DisagreementError("an exact forward pass contradicts the bounds", witness)
        return witness
