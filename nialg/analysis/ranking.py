"""Each class's relations of low degree, with their evidence and their record on test inputs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nialg.analysis import chance
from nialg.analysis.evidence import Evidence, significant_rows
from nialg.analysis.relations import find_relations
from nialg.codes.words import Bits
from nialg.errors import LimitError
from nialg.networks.capture import Capture
from nialg.rules.counting import Counts, Factors, WordSets

LEVEL = 0.05  # the chance of any false "significant" among one class's relations
_MAX_SUPPORTS = 2_000_000  # sets of neurons that the search of one degree may have to try
_MAX_PAIRS = 50_000_000  # pairs of neurons, over all classes, searched for significant relations


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class's relations, as arrays in step.

    Lower degrees come first. Within a degree, the best relation rules out the most test inputs of
    other classes, and then the fewest of its own.
    """

    factors: Factors  # rows of literals, as in `counting`
    own: Counts  # test inputs of the class that break each
    others: Counts  # test inputs of other classes that do
    expected: NDArray[np.float64]
    log_p_values: NDArray[np.float64]
    significant: Bits

    def leading(self, count: int) -> list[int]:
        """Return the places of the most significant `count`, and of as many of each degree."""
        degrees = (self.factors >= 0).sum(axis=1)
        chosen = np.arange(len(degrees)) - np.searchsorted(degrees, degrees) < count
        strongest = np.argsort(self.log_p_values, kind="stable")[:count]
        chosen[strongest] |= self.significant[strongest]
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
    parts = [train[groups == y] for y in train.classes]
    complete, found = 1, [find_relations(p, max_degree=1) if len(p) else None for p in parts]
    top = min(max_degree, train.width)
    while complete < top and math.comb(train.width, complete + 1) <= _MAX_SUPPORTS:
        if (larger := _all_within(parts, complete + 1, most)) is None:
            break
        complete, found = complete + 1, larger

    # Among n words no p-value is below 2^-n, so a small class has no significant relation.
    least = math.log2(chance.candidates(train.width, 2) / LEVEL)
    large, pairs = [k for k, p in enumerate(parts) if len(p) >= least], math.comb(train.width, 2)
    searched = complete
    if complete == 1 < top and pairs <= _MAX_SUPPORTS and pairs * len(large) <= _MAX_PAIRS:
        searched = 2
        for k in large:
            table = find_relations(parts[k], max_degree=2)
            found[k] = table[(table.degrees == 1) | significant_rows(table, LEVEL)]

    tested = WordSets(test)
    rankings = [
        _rank(table, searched, tested, test[own == y])
        for y, table in zip(train.classes, found, strict=True)
    ]
    return complete, searched, rankings


def _all_within(parts: list[Capture], degree: int, most: int) -> list[Evidence | None] | None:
    """Find each part's relations up to a degree, or give up once there are more than `most`."""
    found: list[Evidence | None] = []
    for part in parts:
        try:
            found.append(table := find_relations(part, max_degree=degree) if len(part) else None)
        except LimitError:
            return None
        if (most := most - len(table or ())) < 0:
            return None
    return found


def _rank(table: Evidence | None, width: int, tested: WordSets, own: Capture) -> Ranking:
    if not table:
        counts, floats = np.zeros(0, np.int64), np.zeros(0)
        return Ranking(np.zeros((0, width), np.intp), counts, counts, floats, floats, counts > 0)
    factors = table.relations.factors
    inside = WordSets(own).count(factors) if len(own) else np.zeros(len(table), np.int64)
    outside = tested.count(factors) - inside
    # The last ties keep the order of the canonical form.
    order = np.lexsort([*(~factors & 1).T, *(factors >> 1).T, inside, -outside, table.degrees])
    padded = np.pad(factors, [(0, 0), (0, width - factors.shape[1])], constant_values=-1)
    evidence = (
        table.expected[order],
        table.log_p_values[order],
        significant_rows(table, LEVEL)[order],
    )
    return Ranking(padded[order], inside[order], outside[order], *evidence)
