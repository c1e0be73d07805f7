"""A problem as the arrays of `nialg.kernels.regions`, and running that search for a while."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nialg import limits
from nialg.errors import UndecidedError
from nialg.jobs import one_blas_thread
from nialg.kernels import compiling
from nialg.kernels.regions import branching
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.bounds import FEW_INPUTS
from nialg.kernels.regions.layout import HIGH, LOW, SIGN, Floats, Model, Work
from nialg.regions.conditions import ALWAYS, Case, as_arrays
from nialg.regions.problem import Problem, Signs
from nialg.regions.relaxation import Relaxation

_COMPILED = "nialg.kernels.regions.compiled"
# A certificate's checker rounds differently, so a recorded proof keeps this much more in hand.
_RESERVE = 64
_BRIEF = 1 << 25  # an effort that is over before anyone would stop it
# The effort that a process interprets before it turns to numba: about a second.
_patience = [1_500_000]


class Turn(NamedTuple):
    """What a turn of the search leaves."""

    stack: Floats
    steps: Floats
    found: Floats
    visits: int
    outcome: int  # of `branching.run`


@dataclass(eq=False)
class Part:
    """A stretch of the proof: its own steps, and then those of its parts."""

    steps: ArrayLike = ()
    parts: list["Part"] = field(default_factory=list)

    def flattened(self) -> Floats:
        """Return all the steps in order."""
        stack = [self]
        stretches = []
        while stack:
            part = stack.pop()
            stretches.append(np.reshape(part.steps, (-1, 3)))
            stack += reversed(part.parts)
        return np.concatenate(stretches, dtype=float)


class Space:
    """A network on a box, with the cases that are sought. Inputs with one value are folded in."""

    def __init__(self, problem: Problem, cases: Sequence[Case], *, record: bool = False) -> None:
        self.problem, self.cases = problem, [case or (ALWAYS,) for case in cases]
        self.plain = not any(cases)  # whether the outputs do not matter
        network, conditions = problem.network, tuple(chain(*self.cases))
        self.free = np.flatnonzero(problem.inner[0] < problem.inner[1])
        self.wide = len(self.free) > FEW_INPUTS  # so that matrix products pay, and halving does not
        sizes = [1 + len(self.free), *network.sizes[1:], len(conditions)]
        starts = np.array([*accumulate(sizes)], np.int64)
        self.inputs, self.neurons = sizes[0], slice(starts[0], starts[-3])
        needed = 8 * (3 * int(starts[-1]) + 2 * sizes[0]) * 2 * int(starts[-1]) * problem.jobs
        limits.enforce("MAX_MEMORY_BYTES", needed, "bytes for the search", "use fewer jobs")
        gamma = (2 * (problem.hidden + len(conditions)) + max(network.sizes) + 8) * 2.0**-52
        gamma *= _RESERVE if record else 1

        weights, bias = np.zeros((starts[-1], max(sizes[1:-1]))), np.zeros(starts[-1])
        later = [*network.layers[1:], as_arrays(conditions, network.sizes[-1])]
        for start, (matrix, vector) in zip(starts[1:], later, strict=False):
            weights[start : start + len(vector), : matrix.shape[1]] = matrix
            bias[start : start + len(vector)] = vector
        (matrix, vector), (value, width) = network.layers[0], problem.outer.copy()
        width -= value
        value[self.free] = width[self.free] = 0
        error = np.abs(matrix) @ (width + gamma * np.abs(value)) + gamma * np.abs(vector)
        bias[starts[0] : starts[1]] = error * (1 + gamma)
        self.model = Model(
            first=np.ascontiguousarray(
                np.column_stack([vector + matrix @ value, matrix[:, self.free]])
            ),
            weights=weights,
            bias=bias,
            starts=starts,
            slopes=np.array([*(activation.slope for activation in network.activations), 1.0, 1.0]),
            cases=np.array([*accumulate(map(len, self.cases), initial=starts[-2])], np.int64),
            watched=np.zeros(starts[-1], bool),
            inner=np.ascontiguousarray(np.column_stack([[1, 1], problem.inner[:, self.free]])),
            stop=np.zeros(1, np.int64),
            gamma=gamma,
            prune=True,
            record=record,
        )

    @cached_property
    def root(self) -> tuple[Floats, Floats]:
        """The whole box as a branch with bounds on every neuron, and the steps that gave them."""
        model, inputs = self.model, self.inputs
        branch = np.zeros((3, model.starts[-1]))
        branch[LOW], branch[HIGH], branch[:, 0] = -np.inf, np.inf, 1
        branch[:SIGN, 1:inputs] = self.problem.outer[:, self.free]
        branch[SIGN, 1:inputs] = branch[:SIGN, 1:inputs].mean(axis=0)
        branch[SIGN, model.starts[-3] :] = 1
        if not self.wide:
            turn = advance_here(model, branch[None], 0)
            return turn.stack[0], turn.steps
        relaxation = self.relaxation(branch)
        with one_blas_thread():
            for _ in self.problem.spans:
                relaxation.tighten()
                relaxation.extend()
        layers = range(1, len(self.problem.spans) + 2)  # the checker needs the outputs' bounds too
        return branch, np.array([(at.BOUND, layer, 0) for layer in layers], float)

    @cached_property
    def constant(self) -> Signs:
        """The signs that bounds alone fix on the whole box."""
        return self.signs(self.root[0])

    def relaxation(self, branch: Floats) -> Relaxation:
        """Return a relaxation, as yet of no layer, of a branch that has the whole box."""
        return Relaxation(self.problem, branch, self.inputs, self.model.gamma)

    def signs(self, branch: Floats) -> Signs:
        """Return a branch's signs."""
        return np.sign(branch[SIGN, self.neurons]).astype(np.int8)


def advance(model: Model, stack: Floats, budget: int) -> Turn:
    """Search on from a stack of branches, with about this much effort. Any process can run it."""
    inputs, size = int(model.starts[0]), int(model.starts[-1])
    hidden, longest = int(model.starts[-3]) - inputs, int(np.diff(model.cases).max())
    columns, picks = inputs + hidden + 4, 2 * hidden + longest + 1
    depth, listing = len(stack) + 64, bool(model.watched.any())
    # What one visit can write. A solution has a multiplier for at most each column.
    steps = listing * hidden * (inputs + 4) + len(model.cases) * picks + depth + size
    work = Work(
        counts=np.zeros(7, np.int64),
        stack=np.empty((depth, 3, size)),
        steps=np.empty((2 * max(steps, 1 << 16) * model.record, 3)),
        found=np.empty((max(1, (1 << 18) // size) if listing else 1, inputs + hidden)),
        rows=np.zeros((size + 2 * columns, columns)),
        widths=np.zeros(size + 2 * columns, np.int64),
        slack=np.zeros(size + 2 * columns),
        ends=np.zeros((3, columns)),
        opened=np.zeros(columns, np.int64),
        blame=np.zeros((columns, inputs if inputs <= FEW_INPUTS + 1 else 1)),
        last=np.zeros((3, size)),
        picks=np.zeros(picks, np.int64),
        multipliers=np.zeros(picks),
        table=np.empty((picks, columns)),
        labels=np.zeros((3, picks + columns), np.int64),
        live=np.zeros(size, np.int64),
        spare=np.zeros((7, size)),
    )
    work.stack[: len(stack)], work.counts[at.DEPTH] = stack, len(stack)
    if _is_small(budget + _effort(model, stack)):
        with np.errstate(all="ignore"):
            outcome = branching.run(model, work, budget)
        _patience[0] -= work.counts[at.EFFORT]
    else:
        outcome = compiling.imported(_COMPILED).run(model, work, budget)
    if model.stop[0]:  # an executor that caches results must not keep this one
        raise UndecidedError("the search was stopped")
    depth, steps, found, visits = work.counts[: at.EFFORT].tolist()
    left, taken = work.stack[:depth].copy(), work.found[:found].copy()
    return Turn(left, work.steps[:steps].copy(), taken, visits, int(outcome))


def advance_here(model: Model, stack: Floats, budget: int) -> Turn:
    """Do the same at once, in a way that a time limit and Ctrl-C can stop."""
    if _effort(model, stack) < (_BRIEF if budget else 8 * _BRIEF):  # bounds alone solve no program
        return advance(model, stack, budget)
    model, pool = model._replace(stop=np.zeros(1, np.int64)), ThreadPoolExecutor(1)
    try:
        return limits.finished(pool.submit(advance, model, stack, budget))
    finally:
        model.stop[0] = 1
        pool.shutdown(wait=False)


def _effort(model: Model, stack: Floats) -> int:
    """Estimate the effort of one visit."""
    inputs, *_, size = model.starts.tolist()
    columns = inputs + int(np.count_nonzero(stack[:, SIGN, inputs:] == 0, axis=1).max())
    return int((size - inputs) ** 2 * columns // 2)


def _is_small(effort: int) -> bool:
    """Whether plain Python would finish this sooner than numba could start."""
    return _COMPILED not in sys.modules and effort < _patience[0]
