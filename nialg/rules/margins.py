"""By how much a class wins on a box of the values that a model's head takes.

Against each rival, a class has a *lead* at h = 0, and each side of the box has a *cost* that grows
with its reach. The class wins on the whole box if the costs add up to less than the lead. Floats
settle that unless the sum is within a bound on its own error. Then the checker does, in integers.
`checker/check_head.py` has the mathematics, and the margin for the head's own rounding.
"""

from functools import cached_property

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.checker import check_head
from nialg.codes.words import Bits
from nialg.models.protocol import Head
from nialg.rules.intervals import Grid, Sides, Steps

# A slack is a sum of under 2^17 rounded terms, so it is off by under 2^-36 of their magnitudes.
_TOLERANCE = 2.0**-34
_UNDERFLOW = 1e-290
_ALL = slice(None)
_BLOCK = 1 << 20  # entries of one of numpy's temporary arrays


def as_checked(head: Head) -> check_head.Head:
    """Return a head in the checker's form."""
    return check_head.Head(
        weights=np.asarray(head.weights, float).tolist(),
        bias=np.asarray(head.bias, float).tolist(),
        lowest_wins=bool(head.lowest_wins),
        output_threshold=float(head.output_threshold),
        roundoff=float(head.roundoff),
        non_negative=bool(head.non_negative),
        resolution=float(head.resolution),
    )


class Judge:
    """A head, and the thresholds on the values that it takes."""

    def __init__(self, head: Head, grid: Grid, strict: bool) -> None:
        self.head = as_checked(head)
        self.grid = grid
        self.strict = strict
        rows = np.column_stack([head.weights, head.bias])
        if len(rows) == 1:  # the score of class 0 is the threshold
            rows = np.vstack([np.append(np.zeros(grid.neurons), head.output_threshold), rows])
        self.rows: Floats = -rows if head.lowest_wins else rows
        self.reach = grid.reach.copy()
        if head.non_negative:
            lower = self.reach[: grid.neurons]
            lower[np.isinf(lower)] = 0

    @cached_property
    def _contest(self) -> check_head.Contest:
        return check_head.Contest(self.head)

    def claim(self, winner: int, steps: Steps) -> check_head.Rule:
        """Return a rule in the checker's form."""
        return check_head.Rule(winner, *self.grid.bounds(steps), self.strict)

    def proves(self, winner: int, steps: Steps) -> bool:
        """Ask the checker whether the class at this position wins on a box."""
        limits.checkpoint()
        return self._contest.proves(self.claim(winner, steps))


class Margins:
    """One class against each of its rivals.

    Attributes:
        lead: For each rival, the lead at h = 0.
        outward: Sides x rivals: the cost of a unit of reach above 0.
        inward: The same below 0. The two differ by the margin for rounding.
    """

    @np.errstate(all="ignore")  # an overflow settles nothing, and leaves the box to the checker
    def __init__(self, judge: Judge, winner: int) -> None:
        self.grid = judge.grid
        self._judge = judge
        self.winner = winner
        own = judge.rows[winner]
        rivals = np.delete(judge.rows, winner, axis=0)
        bound = check_head.rounding(judge.head)
        share = float(bound or 0)
        resolution = np.inf if bound is None else judge.head.resolution
        sizes = np.abs(own) + np.abs(rivals)
        # Rounded up, so that a side which seems to cost nothing really costs nothing.
        errors = np.nextafter(share * (1 + 2.0**-40) * sizes, np.inf) * (share > 0) * (sizes > 0)
        slopes = own - rivals
        self.lead: Floats = slopes[:, -1] - errors[:, -1] - resolution

        pulls = np.vstack([slopes.T[:-1], -slopes.T[:-1]])
        margin = np.tile(errors.T[:-1], (2, 1))
        self.outward: Floats = np.maximum(pulls + margin, 0)
        self.inward: Floats = np.maximum(pulls - margin, 0)

        farthest = np.nan_to_num(np.abs(judge.reach), posinf=0).max(axis=1)
        size = np.append(farthest[: self.grid.neurons], 1) @ (np.abs(slopes) + errors).T
        self._tolerance = _TOLERANCE * (size + judge.head.resolution) + _UNDERFLOW

    @np.errstate(all="ignore")
    def slack(self, steps: Steps) -> Floats:
        """Return what is left of each lead, for one row of steps or for several."""
        reach = self._judge.reach[np.arange(len(self.outward)), steps]
        unbounded = np.isinf(reach)
        reach[unbounded] = 0
        cost = np.maximum(reach, 0) @ self.outward + np.minimum(reach, 0) @ self.inward
        endless = unbounded.astype(float) @ self.outward > 0
        return np.where(endless, -np.inf, self.lead - cost)

    @np.errstate(all="ignore")
    def costs(self, sides: Sides, steps: Steps | Sides, rivals: Bits | slice = _ALL) -> Floats:
        """Return the cost of each of these sides at its step, against each rival."""
        reach = self._judge.reach[sides, steps][..., None]
        rate = np.where(reach > 0, self.outward[:, rivals][sides], self.inward[:, rivals][sides])
        return np.where(rate == 0, 0.0, rate * reach)

    def proved(self, rows: Steps) -> Bits:
        """Say for each row of steps whether the class wins on its whole box."""
        found = np.zeros(len(rows), bool)
        size = max(1, _BLOCK // max(self.outward.shape))
        for start in limits.timed(range(0, len(rows), size)):
            slack = self.slack(rows[start : start + size])
            found[start : start + size] = (slack > self._tolerance).all(axis=1)
            lost = (slack < -self._tolerance).any(axis=1)
            for k in start + np.flatnonzero(~found[start : start + size] & ~lost):
                found[k] = self._judge.proves(self.winner, rows[k])
        return found

    @np.errstate(all="ignore")
    def widened(self, proved: Steps) -> Steps:
        """Widen a proved rule until no bound can be dropped, or moved out by one threshold.

        The cheapest bounds are dropped first. The others then take turns to move.
        """
        steps = proved.copy()
        self._move(steps, np.flatnonzero(steps < self.grid.last), drop=True)
        sides: Sides = np.flatnonzero(steps < self.grid.last)
        while len(sides):
            sides = self._move(steps, sides, drop=False)
        return steps

    def _move(self, steps: Steps, sides: Sides, *, drop: bool) -> Sides:
        """Move each side out if the proof allows it. Return those that may move again."""
        limits.checkpoint()
        targets = self.grid.last[sides] if drop else steps[sides] + 1
        extra = self.costs(sides, targets) - self.costs(sides, steps[sides])
        slack = self.slack(steps)
        hopeful = np.flatnonzero(~(slack - extra < -self._tolerance).any(axis=1))
        shares = (extra[hopeful] / (np.abs(slack) + self._tolerance)).max(axis=1)
        moved = []
        for k in hopeful[np.argsort(shares, kind="stable")]:
            left = slack - extra[k]
            if (left < -self._tolerance).any():
                continue
            wider = steps.copy()
            wider[sides[k]] = targets[k]
            if (left > self._tolerance).all() or self._judge.proves(self.winner, wider):
                steps[:] = wider
                slack = left
                moved.append(k)
        again = sides[sorted(moved)]
        return np.asarray(again[steps[again] < self.grid.last[again]])
