"""Narrower bounds on the neurons of a branch.

Each end of an open neuron's range gets a small branch and bound of its own, whose worst leaf is
the new end. A certificate splits the neuron there, and those leaves rule out the outer side.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.kernels.regions import layout as at
from nialg.kernels.regions.layout import HIGH, LOW, SIGN, TINY
from nialg.regions.descent import Descender, Singles
from nialg.regions.relaxation import Cuts, Relaxation
from nialg.regions.space import Part, Space

_STEPS = 10
_UNITS = 256  # neurons that share their rounds
_SPLITS = 48  # in one round
_NEAR = 0.7  # a leaf is split if it lies this far on the way from a known value to the worst leaf
_VANISHING = 4  # how much more an end is worth if it may yet pass 0
_WORTHWHILE = 0.01  # the least share of a range that is worth its steps in a proof


class _Leaves(NamedTuple):
    """The leaves of some trees. Each array has a column for each leaf."""

    owners: NDArray[np.intp]  # the end whose tree it is in
    parts: NDArray[Any]  # its Part of the proof
    cuts: Cuts
    free: Singles
    most: Singles
    rows: NDArray[np.intp]  # the neuron to split next, or -1

    def take(self, columns: NDArray[np.intp]) -> "_Leaves":
        """Return copies of some leaves."""
        return _Leaves._make(np.take(each, columns, axis=-1) for each in self)

    def joined(self, other: "_Leaves") -> "_Leaves":
        """Return these leaves, and then the others."""
        pairs: Any = zip(self, other, strict=True)
        return _Leaves._make(np.hstack(pair) for pair in pairs)


def narrow(space: Space, branch: Floats, rounds: int) -> list[Part]:
    """Bound each layer anew, with this many rounds of splits. Return the proof."""
    relaxation = space.relaxation(branch)
    relaxation.extend()  # the first layer's bounds are the best already
    proof = []
    last = len(space.problem.spans)
    for layer in range(2, last + 1):
        relaxation.tighten()
        proof.append(Part([(at.BOUND, layer, 0)]))
        for units in relaxation.open_units(_UNITS):
            proof += _Ends(space, relaxation, units).by_intervals()
        for units in relaxation.open_units(_UNITS):
            # The last layer's bounds narrow no others, so its splits can wait for the main search.
            proof += _Ends(space, relaxation, units).by_search(rounds if layer < last else 0)
        relaxation.extend()
    return proof


class _Ends:
    """Upper bounds on z for some open neurons of the next layer, and then on -z."""

    def __init__(self, space: Space, relaxation: Relaxation, units: NDArray[np.intp]) -> None:
        self._space = space
        self._relaxation = relaxation
        self._layer = relaxation.following(units)
        self._units = np.tile(units, 2)
        self._places = relaxation.next_places()[self._units]
        self._sides = np.repeat([1, -1], len(units))
        self._m = np.hstack([np.eye(len(units)), -np.eye(len(units))])
        low, high = relaxation.branch[:SIGN, self._places]
        self._bounds = np.where(self._sides > 0, high, -low)
        self._widths = high - low + TINY

    def by_intervals(self) -> list[Part]:
        """Use the ranges of the layer before, which may be narrower than its lines show."""
        relaxation = self._relaxation
        rows = relaxation.layers[-1].rows
        lines = relaxation.usual_lines()
        lines.above[rows] = lines.below[rows] = 0
        most = relaxation.ceiling(self._layer, self._m, lines).most
        steps = np.array([(at.RELU, place, 0) for place in relaxation.places[rows]], float)
        return self._adopt(most, [self._closing(end, steps) for end in range(len(most))])

    def by_search(self, rounds: int) -> list[Part]:
        """Optimise the multipliers, and in each round split the leaves that promise most."""
        descender = Descender(self._relaxation, self._layer)
        # The height of a ReLU's chord falls with an end by the square of this share. An upper end
        # also bounds the activation itself.
        shares = np.maximum(1 - self._bounds / self._widths, self._sides / 2)
        outgoing, _ = self._space.problem.network.layers[len(self._relaxation.layers) + 1]
        worth = np.abs(outgoing[:, self._units]).sum(axis=0) * shares**2
        roots = np.array([Part() for _ in shares])
        (owners,) = np.nonzero(shares > 1 / 3)
        cuts = np.zeros((len(self._relaxation.places), len(owners)), np.int8)
        free = np.tile(descender.start(1)[:, None], len(owners))
        self._seen = np.zeros(len(shares))  # what some input attains, or 0
        leaves = self._bound(descender, owners, roots[owners], cuts, free)
        for _ in range(rounds):
            chosen = self._promising(leaves, worth)
            if not len(chosen):
                break
            halves = self._split(descender, leaves.take(chosen.repeat(2)))
            rest = leaves.take(np.setdiff1d(np.arange(len(leaves.owners)), chosen))
            leaves = rest.joined(halves)

        m = self._m[:, leaves.owners]
        most, steps = self._relaxation.confirm(self._layer, m, leaves.free[:-1], leaves.cuts)
        for column, part in enumerate(leaves.parts if self._space.model.record else ()):
            part.parts.append(self._closing(leaves.owners[column], steps(column)))
        worst = np.full(len(shares), np.inf)
        worst[owners] = -np.inf
        np.maximum.at(worst, leaves.owners, most)
        return self._adopt(worst, roots.tolist())

    def _bound(
        self,
        descender: Descender,
        owners: NDArray[np.intp],
        parts: NDArray[Any],
        cuts: Cuts,
        free: Singles,
    ) -> _Leaves:
        """Estimate the bounds of new leaves, and note the values at the points that this gives."""
        table = np.pad(self._m[:, owners], [(1, 0), (0, 0)])[None]
        descent = descender.run(table, cuts, free, _STEPS)
        z = descender.values(descent.points)
        self._seen = np.fmax(self._seen, np.append(z.max(axis=1), -z.min(axis=1)))
        # The row of zeros in front is chosen if no split gains anything.
        rows = np.pad(descent.gains, [(1, 0), (0, 0)]).argmax(axis=0) - 1
        return _Leaves(owners, parts, cuts, descent.free, descent.most, rows)

    @np.errstate(all="ignore")
    def _promising(self, leaves: _Leaves, worth: Floats) -> NDArray[np.intp]:
        """Choose the leaves whose ends have most to gain for each split that they need."""
        owners = leaves.owners
        excess = leaves.most - self._seen[owners]
        gaps = np.zeros(len(worth))
        np.maximum.at(gaps, owners, excess)
        near = (excess > _NEAR * gaps[owners]) & (leaves.rows >= 0)
        gains = gaps * worth * np.where(self._seen > 0, 1, _VANISHING)
        scores = near * (gains / np.bincount(owners, near, len(worth)))[owners]
        best = np.argsort(-scores, kind="stable")[:_SPLITS]
        return best[scores[best] > 0]

    def _split(self, descender: Descender, halves: _Leaves) -> _Leaves:
        """Turn each pair of copies of a leaf into its two halves."""
        parts = np.array([Part() for _ in halves.parts])
        for k in range(0, len(parts), 2):
            halves.parts[k].steps = [(at.SPLIT_NEURON, self._relaxation.places[halves.rows[k]], 0)]
            halves.parts[k].parts += [*parts[k : k + 2]]
        split = halves.rows, np.arange(len(parts))
        halves.cuts[split] = np.resize([1, -1], len(parts))
        halves.free[split] = 0  # it was a slope, and becomes the split's multiplier
        return self._bound(descender, halves.owners, parts, halves.cuts, halves.free)

    def _closing(self, end: int, multipliers: Floats) -> Part:
        """Return the steps that rule out a leaf beyond an end."""
        own = Part([(at.NEURON, self._places[end], self._sides[end])])
        return Part(parts=[own, Part(multipliers), Part([(at.CLOSE, -1, 0)])])

    def _adopt(self, most: Floats, proofs: list[Part]) -> list[Part]:
        """Move the ends that these upper bounds improve, and return the proof of that."""
        branch = self._relaxation.branch
        most = most + self._space.model.gamma * (self._widths + np.abs(most))  # for the checker
        moved = []
        for end in np.flatnonzero((most < 0) | (most < self._bounds - _WORTHWHILE * self._widths)):
            place = self._places[end]
            side = self._sides[end]
            if branch[SIGN, place] < 0:
                continue
            branch[HIGH if side > 0 else LOW, place] = side * most[end]
            branch[SIGN, place] = -side * at.IMPLIED if most[end] < 0 else 0
            moved.append(Part([(at.SPLIT_NEURON, side * place, side * most[end])], [proofs[end]]))
        return moved
