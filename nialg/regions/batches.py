"""Branch and bound with no linear program, for boxes with many inputs.

All cases of a batch of nodes are bounded together: `descent` proposes multipliers, and `relaxation`
confirms those that rule a case out. A node is a branch with some more splits. It keeps the branch's
bounds on the neurons, and starts from its parent's multipliers, so it is cheap. One that splits no
longer help is handed on to the simplex method.
"""

from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.branching import fix
from nialg.kernels.regions.layout import SIGN, TINY
from nialg.regions.conditions import as_arrays
from nialg.regions.descent import Descender, Descent, Singles
from nialg.regions.narrowing import narrow
from nialg.regions.relaxation import Cuts
from nialg.regions.space import Part, Space

_ENTRIES = 1 << 15  # of a batch's array, which should stay in the processor's cache
_FEWEST = 32  # bounds in a batch, so that matrix products run at speed
_FIRST_STEPS = 40
_STEPS = 12  # for a node that starts from its parent's multipliers
_RETRIES = 3  # further descents for a node that no split seems to help
_ROUNDS = 16  # of the first narrowing; each further one has twice as many
_MOST_ROUNDS = 256  # the leaves of more would take hundreds of megabytes
_SIMPLEX = 64  # with more open neurons, a linear program is the last resort


class _Branch(NamedTuple):
    """A branch that waits. It has the whole box, and bounds of its own on the neurons."""

    array: Floats
    part: Part
    rounds: int = 0  # with which to narrow those bounds first, if any
    bound: float = np.inf  # of its hardest case at its last try


@dataclass(eq=False, slots=True)
class _Node:
    cuts: Cuts  # the sign that a split gave each of the relaxation's neurons, or 0
    cases: dict[int, Singles]  # those that are open, each with the numbers to start from
    part: Part
    share: float
    retries: int = 0


@dataclass
class Outcome:
    """What a turn gives."""

    visits: int = 0
    effort: int = 0  # beyond that of a usual turn, in such turns
    share: float = 0.0  # of the search, that is finished
    recorded: int = 0  # bytes of steps
    points: list[Floats] = field(default_factory=list)  # that seem to meet a case
    handed: list[tuple[Floats, Part]] = field(default_factory=list)  # to the simplex method


class Batches:
    """The search of some branches for an input that meets a case."""

    def __init__(self, space: Space, branches: list[tuple[Floats, Part]]) -> None:
        self._space = space
        self._branches = [_Branch(array, part) for array, part in reversed(branches)]
        self._nodes: list[_Node] = []
        self._flags = space.model.cases[:-1]
        longest = max(map(len, space.cases))
        outputs = space.problem.network.sizes[-1]
        # A short case repeats its conditions, so that all have one length.
        padded = chain.from_iterable((case * longest)[:longest] for case in space.cases)
        weights, bias = as_arrays(tuple(padded), outputs)
        self._table = np.column_stack([bias, weights]).reshape(-1, longest, 1 + outputs)

    @property
    def waiting(self) -> int:
        """How many branches and nodes wait."""
        return len(self._branches) + len(self._nodes)

    def turn(self) -> Outcome:
        """Bound the nodes on top of the stack, and split those that stay open."""
        self._outcome = Outcome()
        first = not self._nodes
        if first:
            self._begin()
        nodes = self._top()
        pairs = [(node, case) for node in nodes for case in node.cases]
        cuts = np.array([node.cuts for node, _ in pairs]).T
        free = np.array([node.cases[case] for node, case in pairs]).T.copy()
        table = self._table[[case for _, case in pairs]].transpose(1, 2, 0)
        descent = self._descender.run(table, cuts, free, _FIRST_STEPS if first else _STEPS)
        left = ~self._close(pairs, table, cuts, descent)
        self._propose(table[:, :, left], descent.points[:, left])

        del self._nodes[-len(nodes) :]
        self._outcome.visits = len(nodes)
        self._outcome.share = sum(node.share for node in nodes if not node.cases)
        best = descent.free.T
        hardest = {}  # the column of each node's highest bound
        for column in np.flatnonzero(left)[np.argsort(descent.most[left], kind="stable")].tolist():
            node, case = pairs[column]
            node.cases[case] = best[column].copy()
            hardest[node] = column
        if not (first and hardest and self._renew(nodes[0], float(descent.most[left].max()))):
            self._go_on(hardest, cuts, descent)
        return self._outcome

    def _begin(self) -> None:
        """Make the next branch the only node."""
        self._branch = array, part, rounds, _ = self._branches[-1]
        if rounds:
            self._outcome.effort += rounds * (len(self._space.problem.spans) - 2)
            proof = Part(parts=narrow(self._space, array, rounds))
            if self._space.model.record:
                self._note(part, proof.flattened())
        self._relaxation = self._space.relaxation(array)
        for _ in self._space.problem.spans:
            self._relaxation.extend()
        self._outputs = self._relaxation.following()
        self._descender = Descender(self._relaxation, self._outputs)
        start = self._descender.start(self._table.shape[1])
        cases = dict.fromkeys(np.flatnonzero(array[SIGN, self._flags]).tolist(), start)
        cuts = np.zeros(len(self._relaxation.places), np.int8)
        self._nodes.append(_Node(cuts, cases, part, float(array[SIGN, 0])))
        self._branches.pop()

    def _top(self) -> list[_Node]:
        """Return as many nodes from the top of the stack as fill a batch."""
        room = max(_FEWEST, _ENTRIES // (1 + len(self._relaxation.places)))
        nodes = []
        for node in reversed(self._nodes):
            nodes.append(node)
            room -= len(node.cases)
            if room <= 0:
                break
        return nodes

    @np.errstate(all="ignore")
    def _close(
        self, pairs: list[tuple[_Node, int]], table: Floats, cuts: Cuts, descent: Descent
    ) -> Bits:
        """Rule out each case whose bound is surely below 0, and say which those are."""
        closed = descent.most < 0
        (hopeful,) = np.nonzero(closed)
        free, weights = np.split(descent.free[:, hopeful].astype(float), [len(cuts)])
        weights = np.maximum(weights, 0)
        table = table[:, :, hopeful]
        row = np.einsum("cb,cjb->jb", weights, table)
        sizes = np.einsum("cb,cjb->jb", weights, np.abs(table) + TINY)
        error = self._space.model.gamma * (np.append(1, self._outputs.reach) @ sizes)
        most, multipliers = self._relaxation.confirm(self._outputs, row[1:], free, cuts[:, hopeful])
        closed[hopeful] = most + row[0] + error < 0
        for column in np.flatnonzero(closed[hopeful]).tolist():
            node, case = pairs[hopeful[column]]
            del node.cases[case]
            if self._space.model.record:
                length = len(self._space.cases[case])
                used = [
                    (at.CONDITION, k % length, y) for k, y in enumerate(weights[:, column]) if y
                ]
                self._note(node.part, multipliers(column), [*used, (at.CLOSE, case, 0)])
        return closed

    def _propose(self, table: Floats, points: Floats) -> None:
        """Keep the point that is deepest inside its case, if any seems to be inside."""
        problem = self._space.problem
        inputs = np.clip(np.nan_to_num(points.T), *problem.inner)
        *hidden, outputs = problem.rounded(inputs)
        depths = (table[:, 0] + np.einsum("cjb,bj->cb", table[:, 1:], outputs)).min(axis=0)
        signs = self._branch.array[SIGN, self._space.neurons]
        assumed = np.abs(signs) == at.ASSUMED
        if assumed.any():
            depths *= (np.hstack(hidden)[:, assumed] * signs[assumed] > 0).all(axis=1)
        if (depths > 0).any():
            self._outcome.points.append(inputs[depths.argmax()])

    def _renew(self, root: _Node, bound: float) -> bool:
        """Put a branch back to be narrowed, at first and then while that halves its bound."""
        _, _, rounds, before = self._branch
        # The first layer's bounds are the best already, and the last layer's get no rounds.
        is_deep = len(self._relaxation.layers) >= (3 if rounds else 2)
        if not (is_deep and abs(bound) < before / 2 and rounds < _MOST_ROUNDS):
            return False
        more = 2 * rounds or _ROUNDS
        self._branches.append(_Branch(self._as_array(root), root.part, more, abs(bound)))
        return True

    def _go_on(self, hardest: dict[_Node, int], cuts: Cuts, descent: Descent) -> None:
        """Split each node where its highest bound gains most, or try it again, or hand it on."""
        opened = np.count_nonzero(self._descender.signs == 0) - np.count_nonzero(cuts, axis=0)
        # If the chords explain little of a bound, the descent has stopped short of the best one.
        needed = np.where(opened > _SIMPLEX, 0, np.abs(descent.most) / 2)
        promising = (descent.gains.sum(axis=0) > needed).tolist()
        choices = descent.gains.argmax(axis=0).tolist() if len(cuts) else []
        for node, column in hardest.items():
            if promising[column]:
                self._split(node, choices[column])
            elif node.retries < _RETRIES:
                node.retries += 1
                self._nodes.append(node)
            else:
                self._outcome.handed.append((self._as_array(node), node.part))

    def _split(self, node: _Node, row: int) -> None:
        for free in node.cases.values():
            free[row] = 0  # it was a slope, and becomes the split's multiplier
        self._note(node.part, [(at.SPLIT_NEURON, self._relaxation.places[row], 0)])
        for sign in 1, -1:
            half = _Node(node.cuts.copy(), node.cases.copy(), Part(), node.share / 2)
            half.cuts[row] = sign
            self._nodes.append(half)
            if self._space.model.record:
                node.part.parts.append(half.part)

    def _note(self, part: Part, *stretches: ArrayLike) -> None:
        if self._space.model.record:
            steps = np.vstack(stretches, dtype=float)
            part.parts.append(Part(steps))
            self._outcome.recorded += steps.nbytes

    def _as_array(self, node: _Node) -> Floats:
        array = self._branch.array.copy()
        for row in np.flatnonzero(node.cuts):
            fix(array, self._relaxation.places[row], int(node.cuts[row]) * at.CUT)
        array[SIGN, self._flags] = 0
        array[SIGN, self._flags[[*node.cases]]] = 1
        array[SIGN, 0] = node.share
        return array
