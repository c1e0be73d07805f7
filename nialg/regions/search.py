"""A search of a box, in turns that threads or other processes can run.

A turn takes a stack of branches and gives back a later one. The turns are read in the order in
which they were made, so the result is the same however many run at once. The waiting branches and
those left unsettled always cover every wanted input whose word has no witness: nothing is dropped
without a proof.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nialg import limits
from nialg.errors import DisagreementError
from nialg.jobs import one_blas_thread
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.branching import DONE, NO_NEURON, fix
from nialg.kernels.regions.layout import SIGN, Floats
from nialg.regions import ties
from nialg.regions.batches import Batches
from nialg.regions.cancelling import cancel
from nialg.regions.problem import Signs
from nialg.regions.space import Part, Space, Turn, advance, advance_here
from nialg.regions.witness import Witness

# Called with each share of the search that is finished. The shares of a whole search sum to 1.
Progress: TypeAlias = Callable[[float], object] | None

# Why a search that ran to its end is not complete.
UNSETTLED = "a region could be neither confirmed nor ruled out"

_SHORTEST = 1 << 15  # the effort of a turn, below which setting it up would take longer
_LONGEST = 1 << 24  # it doubles up to this: some 10 ms
_SHARED = 1 << 21  # from this effort on, a turn is worth another thread
_PATIENCE = 3  # the attack is repeated after 3^3, 4^3, ... turns, so its share of the time falls
_BATCH = 4  # turns that a batch counts for
_SMALL_INPUTS = 64
_SMALL_OPEN = 16  # neurons
_VISITS = 10  # branches with linear programs that count as a small turn
_QUEUE = 32  # turns that may wait before stacks are no longer divided


class Proof(NamedTuple):
    """The steps of a finished search, as a certificate has them."""

    steps: Floats
    integers: list[int]  # the multipliers of exact steps


@dataclass(eq=False)
class _Task:
    stack: Floats
    part: Part
    budget: int
    tie: int = DONE  # otherwise the stack is one branch, for the exact route
    future: Future[Turn] | None = None


class Search:
    """Iterating gives a witness for each word on the `watched` neurons.

    A witness meets one of the space's cases, and has the signs of one of the `cubes`. A word may
    come more than once. With no watched neuron, any witness is as good as another. A search can
    be iterated only once. If the time runs out it raises UndecidedError, and `open` has the rest.

    A long search pauses ever more seldom for the `attack`, which takes a seed and gives witnesses.
    """

    def __init__(
        self,
        space: Space,
        *,
        watched: ArrayLike = (),
        cubes: Sequence[Signs] | None = None,
        progress: Progress = None,
        attack: Callable[[int], Iterable[Witness]] = lambda seed: (),
    ) -> None:
        self._attack = attack
        self._turns = 0
        self.work = 0.0  # in small turns, of a millisecond or two; it is counted, and so repeats
        self._space, self._cubes, self._progress = space, cubes, progress or (lambda _: None)
        marks = space.model.watched.copy()
        marks[space.inputs + np.asarray(watched, np.intp)] = True
        # Listing every word of the first layers leaves nothing to prune.
        last = space.inputs + marks.sum()
        whole = last in space.model.starts[1:] and marks[space.inputs : last].all()
        prune = not (whole and space.plain and cubes is None) or space.model.record
        self._model = space.model._replace(
            watched=marks, prune=bool(prune), stop=np.zeros(1, np.int64)
        )
        self._proof, self._integers = Part(), list[int]()
        self._queue, self._ready = deque[_Task](), deque[Witness]()
        self._unsettled: list[Floats] = []
        self._budget = _SHORTEST
        self._batches: Batches | None = None  # they wait while the queue has a task
        self._started = False
        self.branches, self._recorded = 0, 0

    @property
    def waiting(self) -> int:
        """How many branches wait; `branches` counts those that were visited."""
        if not self._started:
            return 1
        batched = self._batches.waiting if self._batches else 0
        return batched + sum(len(task.stack) for task in self._queue)

    @property
    def engine(self) -> str:
        """What does most of the work."""
        return "numpy" if self._batches else "simplex"

    @property
    def complete(self) -> bool:
        """Whether every branch was closed or gave a witness."""
        return not (self.waiting or self._unsettled or self._ready)

    def open(self) -> list[str]:
        """Return patterns, such as 1*0, that cover every wanted word that has not been given."""
        space = self._space
        if not self._started or self._batches:
            return ["*" * len(space.problem.kept)]
        left = [*self._unsettled, *(branch for task in self._queue for branch in task.stack)]
        patterns = [space.problem.pattern(space.signs(branch)) for branch in left]
        return patterns + [witness.word for witness in self._ready]

    def closes_at_once(self) -> bool:
        """Take the first turn, and say whether that completes the search. It can go on later."""
        self._plan()
        if self.waiting:
            self._take_turn()
        return self.complete

    def __iter__(self) -> Iterator[Witness]:
        problem, queue = self._space.problem, self._queue
        pool = problem.executor or ThreadPoolExecutor(problem.jobs)  # it starts threads lazily
        patience = _PATIENCE
        try:
            limits.checkpoint()
            if not self._started:
                self._plan()
            while self.waiting or self._ready:
                if self._ready:
                    yield self._ready.popleft()
                    continue
                limits.checkpoint()
                if problem.executor or (problem.jobs > 1 and len(queue) > 1):
                    self._submit(pool)
                self._take_turn()
                while self._turns >= patience**3 and self.waiting and not self._ready:
                    yield from self._attack(patience)
                    patience += 1
        finally:
            self._model.stop[0] = 1
            for task in queue:
                if task.future:
                    task.future.cancel()
            if pool is not problem.executor:
                pool.shutdown(wait=False)

    def _take_turn(self) -> None:
        """Replace the first task by those that it leaves."""
        if self._batches and not self._queue:
            self._bound_batch(self._batches)
            return
        self._turns += 1
        self.work += 1
        task = self._queue[0]
        before = task.stack[:, SIGN, 0].sum()
        tasks = self._search(task) if task.tie == DONE else self._settle(task)
        self._queue.popleft()
        self._queue.extend(tasks)
        if share := before - sum(each.stack[:, SIGN, 0].sum() for each in tasks):
            self._progress(float(share))

    def _plan(self) -> None:
        """Split the box until each branch lies in a cube, or meets none."""
        space, (root, steps) = self._space, self._space.root
        cubes = [np.zeros(space.problem.hidden, np.int8)] if self._cubes is None else self._cubes
        self._proof.steps = steps
        left, splits = np.array(cubes).reshape(-1, space.problem.hidden), list[tuple[int, ...]]()
        stack, tasks = [(root.copy(), left, splits)], []
        while stack:
            limits.checkpoint()
            branch, left, splits = stack.pop()
            signs = space.signs(branch)
            left = left[(left * signs >= 0).all(axis=1)]
            if not len(left):
                self._proof.parts.append(Part([*splits, (at.WORD, 0, 0)]))
            elif not (missing := np.flatnonzero(left[0] * (signs == 0))).size:
                exact = [self._numbered(*step) for step in cancel(space, branch)]
                self._proof.parts.append(part := Part([*splits, *exact]))
                self.branches += bool(exact)
                if branch[SIGN, space.model.cases[:-1]].any():
                    tasks.append(self._task(branch[None], part))
            else:
                j, other = space.inputs + missing[0], branch.copy()
                sign = -int(left[0, missing[0]])  # first the side that the cube lacks
                fix(other, j, sign * at.ASSUMED)
                fix(branch, j, -sign * at.ASSUMED)
                stack += [
                    (branch, left, []),
                    (other, left, [*splits, (at.SPLIT_NEURON, sign * j, 0)]),
                ]
        for task in tasks:
            task.stack[0, SIGN, 0] = 1 / len(tasks)
        if not tasks:
            self._progress(1.0)
        is_small = bool(tasks) and all(self._is_small(task.stack[0]) for task in tasks)
        if space.wide and not (space.plain or self._model.watched.any() or is_small):
            self._batches = Batches(space, [(task.stack[0], task.part) for task in tasks])
        else:
            self._queue.extend(tasks)
        self._started = True

    def _is_small(self, branch: Floats) -> bool:
        """Whether a branch of a cube is quicker by linear programs than in batches."""
        # They take the cube's signs exactly, where a descent needs many steps to weigh them.
        if self._cubes is None or len(self._space.free) > _SMALL_INPUTS:
            return False
        return bool(np.count_nonzero(self._space.signs(branch) == 0) <= _SMALL_OPEN)

    def _task(self, stack: Floats, parent: Part, tie: int = DONE) -> _Task:
        parent.parts.append(part := Part())
        self._budget = min(2 * self._budget, _LONGEST)
        return _Task(stack, part if self._model.record else Part(), self._budget, tie)

    def _submit(self, pool: Executor) -> None:
        for task in islice(self._queue, _QUEUE):
            if task.future is None and task.tie == DONE and task.budget >= _SHARED:
                task.future = pool.submit(advance, self._model, task.stack, task.budget)

    def _search(self, task: _Task) -> list[_Task]:
        """Take a turn in floating point, and return the tasks that it leaves."""
        space, model = self._space, self._model
        if task.future:
            turn = limits.finished(task.future)
        else:
            turn = advance_here(model, task.stack, task.budget)
        if len(turn.found):
            points = np.tile(space.problem.inner[0], (len(turn.found), 1))
            points[:, space.free] = turn.found[:, 1 : space.inputs]
            with one_blas_thread():
                witnesses, bits = space.problem.witnesses(points)
            signs = turn.found[:, space.neurons]
            needed = model.watched[space.neurons] | (np.abs(signs) == at.ASSUMED)
            if (wrong := (needed & (bits != (signs > 0))).any(axis=1)).any():
                witness = witnesses[wrong.argmax()]
                raise DisagreementError("an exact forward pass contradicts the bounds", witness)
            self._ready.extend(witnesses)
        self._count(turn.visits, turn.steps.nbytes)
        self.work += turn.visits / _VISITS
        task.part.steps, stack, tasks = turn.steps, turn.stack, []
        if turn.outcome != DONE:
            tasks.append(self._task(stack[-1:], task.part, turn.outcome))
            stack = stack[:-1]
        # The bottom branch holds about half of the work that is left.
        divide = task.budget >= _SHARED and len(self._queue) < _QUEUE
        parts = [stack[1:], stack[:1]] if divide else [stack]
        return tasks + [self._task(part, task.part) for part in parts if len(part)]

    def _bound_batch(self, batches: Batches) -> None:
        """Take a turn that needs no linear program, and queue the branches that do."""
        space = self._space
        with one_blas_thread():
            outcome = batches.turn()
        self._queue.extend(self._task(branch[None], part) for branch, part in outcome.handed)
        self._turns += _BATCH * (1 + outcome.effort)
        self.work += _BATCH * (1 + outcome.effort)
        self._count(outcome.visits, outcome.recorded)
        if outcome.share:
            self._progress(outcome.share)
        for point in outcome.points:
            if witness := space.problem.confirm(tuple(point.tolist()), space.cases, self._cubes):
                self._ready.append(witness)

    def _count(self, visits: int, recorded: int) -> None:
        self.branches += visits
        self._recorded += recorded
        advice = "prove the claim without a certificate, or on a smaller box"
        limits.enforce("MAX_MEMORY_BYTES", 4 * self._recorded, "bytes for the proof", advice)

    def _settle(self, task: _Task) -> list[_Task]:
        """Take the exact route, and return the tasks that it leaves."""
        tasks = []
        for side in ties.settle(self._space, self._model, task.stack[0], task.tie):
            task.part.parts.append(part := Part([self._numbered(*step) for step in side.steps]))
            if side.witness:
                self._ready.append(side.witness)
            elif side.open and task.tie == NO_NEURON:
                self._unsettled.append(side.branch)
            elif side.open:
                tasks.append(self._task(side.branch[None], part))
        return tasks

    def _numbered(self, kind: int, index: int, multiplier: int) -> tuple[int, int, int]:
        """Put an exact step's multiplier in the table, since no float holds it."""
        if kind not in (at.NEURON, at.CONDITION) or not self._model.record:
            return kind, index, 0
        self._integers.append(multiplier)
        return kind, index, len(self._integers) - 1

    def proof(self) -> Proof:
        """Return the recorded steps in order, with inputs and neurons numbered from 1."""
        steps = self._proof.flattened()
        space = self._space
        numbers = np.concatenate([[0], space.free + 1, np.arange(space.problem.hidden) + 1])
        named = np.isin(steps[:, 0], [at.SPLIT_INPUT, at.SPLIT_NEURON, at.NEURON, at.RELU])
        indices = steps[named, 1].astype(np.intp)
        steps[named, 1] = np.sign(indices) * numbers[np.abs(indices)]
        return Proof(steps, self._integers)
