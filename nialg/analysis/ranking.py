"""Each class's relations of low degree, with their evidence and their record on test inputs."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from nialg.analysis import chance
from nialg.analysis.evidence import Evidence, significant_rows
from nialg.analysis.relations import find_relations
from nialg.errors import LimitError
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.rules.counting import Counts, WordSets

LEVEL = 0.05  # the chance of any false "significant" among one class's relations
_MAX_SUPPORTS = 2_000_000  # sets of neurons that the search of one degree may have to try
_MAX_PAIRS = 50_000_000  # pairs of neurons, over all classes, searched for significant relations


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class's relations, with two counts for each.

    Lower degrees come first. Within a degree, the best relation rules out the most test inputs of
    other classes, and then the fewest of its own.
    """

    table: Evidence
    own: Counts  # test inputs of the class that break each
    others: Counts  # test inputs of other classes that do

    def leading(self, count: int) -> list[int]:
        """Return the places of the most significant `count`, and of as many of each degree."""
        degrees = self.table.degrees
        chosen = np.arange(len(degrees)) - np.searchsorted(degrees, degrees) < count
        strongest = np.argsort(self.table.log_p_values, kind="stable")[:count]
        chosen[strongest] |= significant_rows(self.table, LEVEL)[strongest]
        return np.flatnonzero(chosen).tolist()


def rank_relations(
    train: Capture, test: Capture, by: str, max_degree: int, most: int
) -> tuple[int, int, list[Ranking]]:
    """Return two degrees, `complete` and `searched`, and a ranking for each class.

    A ranking has all the class's relations up to `complete`, the highest degree from 1 to
    `max_degree` that is quick to search and gives no more than `most` relations in all. If that
    is 1, then `searched` may be 2, and of that degree only the significant relations are kept.
    """
    groups, own = train.class_of(by), test.class_of()
    parts = {y: train[groups == y] for y in np.unique(groups).tolist()}
    complete, found = 1, {y: find_relations(part, max_degree=1) for y, part in parts.items()}
    top = min(max_degree, train.width)
    with suppress(LimitError):
        while complete < top and math.comb(train.width, complete + 1) <= _MAX_SUPPORTS:
            found = _all_within(parts, complete + 1, most)
            complete += 1

    # Among n words no p-value is below 2^-n, so a small class has no significant relation.
    least = math.log2(chance.candidates(train.width, 2) / LEVEL)
    large, pairs = [y for y, p in parts.items() if len(p) >= least], math.comb(train.width, 2)
    searched = complete
    if complete == 1 < top and pairs <= _MAX_SUPPORTS and pairs * len(large) <= _MAX_PAIRS:
        searched = 2
        for y in large:
            table = find_relations(parts[y], max_degree=2)
            found[y] = table[(table.degrees == 1) | significant_rows(table, LEVEL)]

    tested = WordSets(test)
    nothing = next(iter(found.values()))[:0]  # for a class with no training input
    rankings = [_rank(found.get(y, nothing), tested, test[own == y]) for y in train.classes]
    return complete, searched, rankings


def _all_within(parts: dict[Label, Capture], degree: int, most: int) -> dict[Label, Evidence]:
    """Find each part's relations up to a degree, or give up once there are more than `most`."""
    found = {}
    for y, part in parts.items():
        found[y] = find_relations(part, max_degree=degree)
        if (most := most - len(found[y])) < 0:
            raise LimitError("there are too many relations")
    return found


def _rank(table: Evidence, tested: WordSets, own: Capture) -> Ranking:
    factors = table.relations.factors
    inside = WordSets(own).count(factors)
    outside = tested.count(factors) - inside
    # The last ties keep the order of the canonical form.
    order = np.lexsort([*(~factors & 1).T, *(factors >> 1).T, inside, -outside, table.degrees])
    return Ranking(table[order], inside[order], outside[order])
