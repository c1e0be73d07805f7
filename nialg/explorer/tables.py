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
from nialg.explorer.layout import packed
from nialg.networks.capture import Capture
from nialg.rules.counting import WordSets
from nialg.rules.finding import find_rules
from nialg.rules.rules import Rule, Rules, measure
from nialg.verify.sample.tradeoff import Tradeoff, TradeoffRow, tradeoff

MAX_RELATIONS = 300_000  # on one page, over all classes
_LOG_STEPS = 4096  # a p-value is shown in two digits, and the rest would only weigh
_MATRIX = 24  # classes whose overlaps are all held
_OVERLAPS = 100  # pairs of classes held otherwise

# What `measure_relations` describes, for a page whose time ran out first.
NO_RELATIONS: dict[str, Any] = {"complete": 0, "degree": 0, "relations": None, "tradeoff": None}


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
    expected = np.hstack([table.expected for table in tables])
    log_p_values = np.hstack([table.log_p_values for table in tables])
    signed = np.where(factors < 0, 0, (factors // 2 + 1) * (1 - 2 * (factors % 2)))
    return {
        "level": LEVEL,
        "starts": np.cumsum([0, *map(len, tables)]).tolist(),
        "literals": packed(signed, "i2"),
        "own": packed(np.hstack([ranking.own for ranking in rankings]), "i4"),
        "others": packed(np.hstack([ranking.others for ranking in rankings]), "i4"),
        "expectedTenths": packed(np.rint(10 * expected), "f4"),
        "logP": packed(np.rint(_LOG_STEPS * log_p_values) / _LOG_STEPS, "f4"),
        "significant": packed(np.hstack([significant_rows(each, LEVEL) for each in tables]), "u1"),
    }


def describe_rules(train: Capture, test: Capture, by: str) -> dict[str, Any] | None:
    """Find and pack each class's rules, with their record on the tested inputs."""
    if train.grouping(by) == "all":
        return None
    judged_by = test.grouping("predicted" if test.labels is None else by)
    return describe_record(find_rules(train, by=by), test, judged_by)


def describe_record(rules: Rules, test: Capture, judged_by: str) -> dict[str, Any]:
    """Pack each class's rules, with their record against one kind of class of the test inputs."""
    counts, score = measure(rules, WordSets(test), test.class_of(judged_by))
    sizes = Counter(rule.predicted for rule in rules)
    return {
        "judgedBy": judged_by,
        "starts": np.cumsum([0, *(sizes[y] for y in rules.classes)]).tolist(),
        **describe_products([literals_of(rule) for rule in rules]),
        "support": packed([rule.support for rule in rules], "i4"),
        "matching": packed([matching for matching, _ in counts], "i4"),
        "wrong": packed([wrong for _, wrong in counts], "i4"),
        "exact": score.exact,
    }


def literals_of(rule: Rule) -> list[int]:
    """Return a rule's product."""
    return [*rule.on, *(-j for j in rule.off)]


def describe_products(products: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Pack products of any lengths, end to end."""
    return {
        "ends": packed(np.cumsum([len(product) for product in products]), "i4"),
        "literals": packed([literal for product in products for literal in product], "i4"),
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
