"""Finding wide rules that a head proves, by peeling and pasting (Friedman and Fisher, 1999).

Start from the box around some words. Peel off the slice that saves the most cost for each word
lost, until the class wins on the box. Then paste words back while it still wins. Nothing here is
trusted: `Margins` proves each rule that is returned.
"""

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.codes.words import Bits
from nialg.rules.intervals import Steps, matches
from nialg.rules.margins import Margins
from nialg.rules.placing import placed

LEAST_GAIN = 0.005  # the share of a class's words that a rule must add, if no number is asked for
_TOGETHER = 10  # rules that are placed at once
_CROWD = 20  # words for each side, from which on placing rules together pays
_FEW_RIVALS = 100  # the work of placing them grows with the square of the rivals
_ALLOWANCES = (0.3, 0.6, 1.0, 2.0)  # how many steps outside a placed box the peeling may start


def wide_rules(margins: Margins, words: Steps, most: int | None) -> list[Steps]:
    """Return up to `most` proved rules that match many of a class's decided words."""
    least = LEAST_GAIN * len(words) if most is None else 0
    words = words[np.lexsort(words.T)]  # so that the order of the inputs does not matter
    found: list[Steps] = []
    while len(words) and len(found) != most:
        peeler = _Peeler(margins, words)
        if len(words) >= _CROWD * words.shape[1] and len(peeler.lead) <= _FEW_RIVALS:
            room = _TOGETHER if most is None else min(_TOGETHER, most - len(found))
            rules = peeler.together(words, room)
        else:
            rules = [peeler.rule(words, words)]
        before = len(found)
        for rule in rules:
            matched = matches(words, rule)
            if matched.sum() >= max(least, 1) or not found:
                found.append(rule)
                words = words[~matched]
        if len(found) == before:
            break
    return found


class _Peeler:
    """The search for rules among some words of one class.

    Rivals that lose on the box around all the words play no part. `lead` is against the others.
    """

    def __init__(self, margins: Margins, words: Steps) -> None:
        self._margins = margins
        close = ~(margins.slack(words.max(axis=0)) > 0)
        self.lead = margins.lead[close]
        sides, steps = map(np.arange, margins.grid.reach.shape)
        # No decided word reaches a step of endless cost, so the search never reads one.
        self._costs: Floats = np.nan_to_num(margins.costs(sides[:, None], steps, close), posinf=0)

    def together(self, words: Steps, count: int) -> list[Steps]:
        """Place some boxes together, and make each a rule for the words that the others leave."""
        boxes = placed(self._costs, self.lead, words, count)
        held: Bits = np.array([matches(words, box + _ALLOWANCES[0]) for box in boxes])
        rules = []
        for k, box in enumerate(boxes):
            held[k] = False
            wanted = words[~held.any(axis=0)]
            if not len(wanted):
                continue
            starts = [wanted[matches(wanted, box + allowance)] for allowance in _ALLOWANCES]
            tries = [self.rule(start if len(start) else wanted, wanted) for start in starts]
            rules.append(tries[np.argmax([matches(wanted, rule).sum() for rule in tries])])
            held[k] = matches(words, rules[-1])
        return rules

    def rule(self, start: Steps, wanted: Steps) -> Steps:
        """Peel the box around `start`, paste wanted words onto it, and widen it all the way."""
        steps = self._pasted(self._peeled(start), wanted)
        is_proved = self._margins.proved(steps[None])[0]
        return self._margins.widened(steps if is_proved else start[0])

    @np.errstate(all="ignore")
    def _peeled(self, words: Steps) -> Steps:
        count, levels, _ = self._costs.shape
        sides = np.arange(count)
        cells = words + levels * sides
        tally = np.bincount(cells.ravel(), minlength=count * levels).reshape(count, levels)
        kept = np.ones(len(words), bool)
        while True:
            limits.checkpoint()
            size = tally[0].sum()
            lost = size - tally.cumsum(axis=1)  # if a side moves in to that step
            box: Steps = (lost == 0).argmax(axis=1).astype(np.int16)
            excess = np.maximum(self._costs[sides, box].sum(axis=0) - self.lead, 0)
            possible = (lost > 0) & (lost < size)
            if not (excess.any() and possible.any()):
                return box
            prices = self._costs @ excess  # a rival counts by how far it is ahead
            savings = np.nan_to_num(prices[sides, box][:, None] - prices)
            merits = np.where(possible, savings / lost, -np.inf)
            side, step = np.unravel_index(merits.argmax(), merits.shape)
            peeled = np.flatnonzero(kept & (words[:, side] > step))
            kept[peeled] = False
            tally -= np.bincount(cells[peeled].ravel(), minlength=tally.size).reshape(tally.shape)

    @np.errstate(all="ignore")
    def _pasted(self, box: Steps, words: Steps) -> Steps:
        """Take in the cheapest word, again and again."""
        while True:
            limits.checkpoint()
            words = words[~matches(words, box)]
            hulls = np.maximum(words, box)
            slack = self._margins.slack(hulls)
            fits = (slack > 0).all(axis=1)
            if not fits.any():
                return box
            words = words[fits]
            left = (slack[fits] / self._margins.slack(box)).min(axis=1)
            box = hulls[fits][left.argmax()]
