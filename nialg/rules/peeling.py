"""Finding wide rules that a head proves, by peeling and pasting (Friedman and Fisher, 1999).

Start from the box around all the wanted words. Peel off the slice that saves the most cost for each
word lost, until the class wins on the box. Then paste words back while it still wins. Nothing here
is trusted: `Margins` proves each rule that is returned.
"""

from collections.abc import Iterator

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.rules.intervals import Steps
from nialg.rules.margins import Margins


def wide_rules(margins: Margins, words: Steps) -> Iterator[Steps]:
    """Yield proved rules until each of the words, which are all decided, matches one."""
    sides = np.arange(words.shape[1])
    costs = margins.costs(sides[:, None], np.arange(margins.grid.reach.shape[1]))
    while len(words):
        rule = _pasted(margins, costs, _peeled(margins, costs, words), words)
        if not margins.proved(rule[None])[0]:
            rule = words[0]
        rule = margins.widened(rule)
        yield rule
        words = words[(words > rule).any(axis=1)]


def _peeled(margins: Margins, costs: Floats, words: Steps) -> Steps:
    count, levels, _ = costs.shape
    sides = np.arange(count)
    finite = np.nan_to_num(costs, posinf=0)
    cells = words + levels * sides
    tally = np.bincount(cells.ravel(), minlength=count * levels).reshape(count, levels)
    kept = np.ones(len(words), bool)
    columns = np.ascontiguousarray(words.T)
    while True:
        limits.checkpoint()
        size = tally[0].sum()
        lost = size - tally.cumsum(axis=1)
        top = (lost == 0).argmax(axis=1)
        excess = np.maximum(finite[sides, top].sum(axis=0) - margins.lead, 0)
        if not excess.any():
            return top.astype(np.int16)
        prices = finite @ excess
        saving = prices[sides, top][:, None] - prices
        merit = np.where((lost > 0) & (lost < size), saving, -1) / np.maximum(lost, 1)
        side, step = np.unravel_index(merit.argmax(), merit.shape)
        if merit[side, step] < 0:
            return top.astype(np.int16)
        peeled = np.flatnonzero(kept & (columns[side] > step))
        kept[peeled] = False
        tally -= np.bincount(cells[peeled].ravel(), minlength=tally.size).reshape(tally.shape)


def _pasted(margins: Margins, costs: Floats, rule: Steps, words: Steps) -> Steps:
    while True:
        limits.checkpoint()
        words = words[(words > rule).any(axis=1)]
        hulls = np.maximum(words, rule)
        slack = margins.slack(hulls)
        fits = (slack > 0).all(axis=1)
        if not fits.any():
            return rule
        words = words[fits]
        left = (slack[fits] / margins.slack(rule)).min(axis=1)
        rule = hulls[fits][left.argmax()]
