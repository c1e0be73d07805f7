"""The exact route, for branches on which floating point meets a tie or a flat region."""

from dataclasses import dataclass, field
from math import lcm
from typing import NamedTuple

import numpy as np
from flint import fmpq

from nialg.errors import DisagreementError
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.branching import NO_NEURON, fix
from nialg.kernels.regions.layout import HIGH, LOW, SIGN, Floats, Model
from nialg.networks.exact import integers
from nialg.regions import degenerate
from nialg.regions.conditions import Case
from nialg.regions.degenerate import Rationals, rationals
from nialg.regions.space import Space
from nialg.regions.witness import Point, Witness


@dataclass
class Side:
    """A branch after an exact look. It is closed, has given a witness, or is still open."""

    branch: Floats
    steps: list[tuple[int, int, int]] = field(default_factory=list)  # with whole multipliers
    witness: Witness | None = None
    open: bool = True
    reach: int | None = None  # if it is empty: the last neuron that the proof of that uses


class _Cut(NamedTuple):
    """row.(1, x) >= 0, or > 0 if `strict`. The row is a neuron or a condition, times `factor`."""

    kind: int
    number: int
    row: Rationals
    factor: int
    strict: bool


def settle(space: Space, model: Model, branch: Floats, neuron: int) -> list[Side]:
    """Split a branch at a neuron, unless that is NO_NEURON, and look at each side exactly."""
    if neuron == NO_NEURON:
        return [_Polyhedron(space, model, branch.copy()).examine()]
    halves = branch.copy(), branch.copy()
    for half, sign in zip(halves, (1, -1), strict=True):
        half[SIGN, 0] /= 2
        fix(half, neuron, sign * at.CUT)
    first, second = (_Polyhedron(space, model, half).examine() for half in halves)
    first.steps.insert(0, (at.SPLIT_NEURON, neuron, 0))
    for side, other in (first, second), (second, first):
        # A cut that the others imply would make every later program on this side a tie.
        if other.reach is not None and other.reach < model.starts[model.starts > neuron][0]:
            side.branch[SIGN, neuron] /= at.CUT
    return [first, second]


class _Polyhedron:
    """A branch's box, and its cuts as far as the first layer that has an open neuron."""

    def __init__(self, space: Space, model: Model, branch: Floats) -> None:
        problem = space.problem
        self._space, self._model, self._branch = space, model, branch
        self._signs = signs = space.signs(branch)
        spans = problem.spans
        known = next((k for k, span in enumerate(spans) if not signs[span].all()), len(spans))
        maps = problem.exact.affine([signs[span] > 0 for span in spans[:known]])
        tables = [np.array(each.tolist(), object) for each in maps]
        self._outputs = tables[-1] if known == len(spans) else None
        self._cuts = []
        for span, table in zip(spans, tables, strict=False):
            for unit, sign in enumerate(signs[span].tolist()):
                if abs(branch[SIGN, j := space.inputs + span.start + unit]) >= at.CUT:
                    row, strict = sign * table[1 + unit], (sign > 0) == problem.strict
                    self._cuts.append(_Cut(at.NEURON, j, row, sign * table[0, 0], strict))
        lower, upper = problem.bounds.copy()
        lower[space.free] = np.maximum(lower[space.free], branch[LOW, 1 : space.inputs])
        upper[space.free] = np.minimum(upper[space.free], branch[HIGH, 1 : space.inputs])
        self._box = rationals(lower), rationals(upper)

    def examine(self) -> Side:
        """Close the cases that are surely empty, or find a witness of one."""
        space, side = self._space, Side(self._branch)
        flags = self._model.cases[:-1]
        alive = np.flatnonzero(side.branch[SIGN, flags]).tolist()
        for case in [-1] if self._outputs is None else alive:
            cuts = [*self._cuts, *self._conditions(space.cases[case] if case >= 0 else ())]
            rows, strict = np.array([c.row for c in cuts]), np.array([c.strict for c in cuts])
            point, proof = degenerate.decide(rows, strict, *self._box)
            if proof is not None:
                used = [(c, fmpq(y * c.factor)) for c, y in zip(cuts, proof, strict=True) if y]
                common = lcm(*(int(y.q) for _, y in used))
                side.steps += [(cut.kind, cut.number, int((y * common).p)) for cut, y in used]
                if all(cut.kind == at.NEURON for cut, _ in used):
                    side.steps.append((at.EXACT, -1, 0))
                    side.open, side.reach = False, max(cut.number for cut, _ in used)
                    return side
                side.steps.append((at.EXACT, case, 0))
                side.branch[SIGN, flags[case]] = 0
            elif point is not None and (case >= 0 or space.plain) and self._word_is_known():
                if cuts and not all(isinstance(value, float) for value in point):
                    point = degenerate.snapped(point, rows, strict, *self._box)
                if witness := self._confirm(point):
                    side.steps.append((at.WORD, 0, 0))
                    side.witness, side.open = witness, False
                    return side
        side.open = bool(side.branch[SIGN, flags].any())
        return side

    def _conditions(self, case: Case) -> list[_Cut]:
        cuts = []
        for number, (terms, bias, strict) in enumerate(case):
            assert self._outputs is not None
            whole, factor = integers([bias, *(weight for _, weight in terms)])
            row = np.array(whole, object) @ self._outputs[[0, *(1 + k for k, _ in terms)]]
            cuts.append(_Cut(at.CONDITION, number, row, factor * self._outputs[0, 0], strict))
        return cuts

    def _word_is_known(self) -> bool:
        return bool(self._signs[self._model.watched[self._space.neurons]].all())

    def _confirm(self, point: Point) -> Witness | None:
        """Return the point's witness, unless it misses a sign that is beyond the polyhedron."""
        witness, bits = self._space.problem.witness(point)
        wrong = self._signs == np.where(bits, -1, 1)
        if wrong.any() and self._outputs is not None:
            raise DisagreementError("an exact forward pass contradicts the bounds", witness)
        needed = self._model.watched | (np.abs(self._branch[SIGN]) == at.ASSUMED)
        return None if wrong[needed[self._space.neurons]].any() else witness
