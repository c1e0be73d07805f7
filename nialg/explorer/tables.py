"""Relations, rules and the trade-off in the form in which the page holds them.

A product is a row of literals: i for the factor xi and -j for 1-xj. The rows of all classes lie
end to end, and `starts` says where each class's begin.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from nialg.algebra.text import wording
from nialg.analysis.by_class import class_numbers
from nialg.analysis.evidence import significant_rows
from nialg.analysis.ranking import LEVEL, Ranking, rank_relations
from nialg.analysis.tradeoff import Tradeoff, TradeoffRow, tradeoff
from nialg.explorer.layout import packed
from nialg.networks.capture import Capture
from nialg.rules.counting import WordSets
from nialg.rules.finding import find_rules
from nialg.rules.rules import measure

MAX_RELATIONS = 300_000  # on one page, over all classes
_MATRIX = 24  # classes whose overlaps are all held
_OVERLAPS = 100  # pairs of classes held otherwise


def measure_relations(
    train: Capture, test: Capture, by: str, max_degree: int
) -> tuple[list[Ranking], Tradeoff, dict[str, Any]]:
    """Find as many relations as a page holds, measure their trade-off, and describe both."""
    complete, searched, rankings = rank_relations(train, test, by, max_degree, MAX_RELATIONS)
    radii = [radius for radius in (1, 2, 4, 8) if radius < train.width]
    table = tradeoff(train, test, by=by, degrees=range(1, complete + 1), radii=radii)
    shown = np.union1d(class_numbers(train, by), class_numbers(test)).tolist()
    described = {
        "complete": complete,
        "degree": searched,
        "phrases": _phrases(searched),
        "relations": describe_relations(rankings, searched),
        "tradeoff": [_describe_row(row, shown) for row in table.rows],
    }
    return rankings, table, described


def describe_relations(rankings: Sequence[Ranking], degree: int) -> dict[str, Any]:
    """Pack each class's relations with their evidence and the test inputs that break them."""
    tables = [ranking.table for ranking in rankings]
    padded = [
        np.pad(rows, [(0, 0), (0, degree - rows.shape[1])], constant_values=-1)
        for rows in (table.relations.factors for table in tables)
    ]
    factors = np.vstack(padded)
    signed = np.where(factors < 0, 0, (factors // 2 + 1) * (1 - 2 * (factors % 2)))
    return {
        "level": LEVEL,
        "starts": np.cumsum([0, *map(len, tables)]).tolist(),
        "literals": packed(signed, "i2"),
        "own": packed(np.hstack([ranking.own for ranking in rankings]), "i4"),
        "others": packed(np.hstack([ranking.others for ranking in rankings]), "i4"),
        "expected": packed(np.hstack([table.expected for table in tables]), "f4"),
        "logP": packed(np.hstack([table.log_p_values for table in tables]), "f4"),
        "significant": packed(np.hstack([significant_rows(each, LEVEL) for each in tables]), "u1"),
    }


def describe_rules(train: Capture, test: Capture, by: str) -> dict[str, Any] | None:
    """Find and pack each class's rules, with their record on the tested inputs."""
    if train.grouping(by) == "all":
        return None
    rules = find_rules(train, by=by)
    judged_by = test.grouping("predicted" if test.labels is None else by)
    counts, score = measure(rules, WordSets(test), test.class_of(judged_by))
    sizes = Counter(rule.predicted for rule in rules)
    return {
        "judgedBy": judged_by,
        "starts": np.cumsum([0, *(sizes[y] for y in train.classes)]).tolist(),
        "literals": [[*rule.on, *(-j for j in rule.off)] for rule in rules],
        "support": [rule.support for rule in rules],
        "tested": counts,
        "matched": score.matched,
        "exact": score.exact,
    }


def _describe_row(row: TradeoffRow, shown: Sequence[int]) -> dict[str, Any]:
    """Pack a row of the trade-off. With many classes `shown`, keep only the largest overlaps."""
    described = {
        name: getattr(row, name)
        for name in ("layers", "neurons", "degree", "radius", "covered", "shared", "exact")
    }
    overlap = np.array([row.overlap[y] for y in shown])[:, shown]
    if len(shown) <= _MATRIX:
        return described | {"overlap": overlap.tolist()}
    np.fill_diagonal(overlap, 0)
    pairs = np.argwhere(overlap)
    largest = pairs[np.argsort(-overlap[overlap > 0], kind="stable")[:_OVERLAPS]].tolist()
    listed = [(shown[y], shown[z], int(overlap[y, z])) for y, z in largest]
    return described | {"overlaps": len(pairs), "largest": listed}


def _phrases(degree: int) -> dict[str, list[str]]:
    """For each count of factors "on,off", give the product and its sentence on x1, x2, ...

    The page puts in the real neurons, so that its wording is always the library's.
    """
    sides = (
        (range(1, on + 1), range(on + 1, total + 1))
        for total in range(degree + 1)
        for on in range(total + 1)
    )
    return {
        f"{len(on)},{len(off)}": [wording.product(on, off), wording.in_words(on, off)]
        for on, off in sides
    }
