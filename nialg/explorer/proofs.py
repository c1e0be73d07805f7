"""What a model's last dense layer proves about graded words, in the form that the page holds."""

import time
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from nialg import limits
from nialg.errors import UndecidedError
from nialg.explorer.layout import packed
from nialg.explorer.tables import describe_products, describe_record, literals_of
from nialg.models.protocol import Model
from nialg.networks.capture import Capture
from nialg.verify.decisions import DecisionReport, decision
from nialg.verify.proving import prove_rules

_RULES = 10  # proved for each class
# An input that matches none of them gets a rule of its own, until there are so many, or so many
# neurons in them all, or the time is up. For the others, the reason is the whole word.
_REASONS = 1000
_REASON_NEURONS = 100_000


class Proofs(NamedTuple):
    """The report on the tested words, and the part of the document on proofs, if there are any."""

    report: DecisionReport
    described: dict[str, Any] | None
    out_of_time: bool  # before the rules were proved


def prove(model: Model, train: Capture, test: Capture, timeout: float | None) -> Proofs:
    """Decide the tested words, prove rules on the training words, and find each input's reason."""
    rules = None
    with limits.time_limit(timeout):
        report = decision(model, test, timeout=timeout)
        if report.holds:
            with suppress(UndecidedError):  # the tested words keep their own proofs
                rules = prove_rules(model, train, max_rules=_RULES)
        out_of_time = rules is None and limits.time_left() <= 0
        end = time.monotonic() + limits.time_left()
    if not report.holds:
        return Proofs(report, None, out_of_time)
    unmatched = report.decided & (rules is None or ~rules.fire(test).any(axis=1))
    wrong = np.zeros(len(test), bool) if test.labels is None else test.labels != test.predicted
    waiting = np.flatnonzero(unmatched)
    most = min(_REASONS, _REASON_NEURONS // len(test.thresholds or [()]))
    explained = waiting[np.argsort(~wrong[waiting], kind="stable")][:most]  # errors matter most
    in_time = takewhile(lambda _: time.monotonic() < end, explained.tolist())
    reasons = [literals_of(rule) for rule in map(report.rule, in_time) if rule]
    explained = explained[: len(reasons)]
    described = {
        "rules": rules and describe_record(rules, test, "predicted"),
        "reasons": {
            "inputs": packed(explained, "i4"),
            **describe_products(reasons),
        },
    }
    return Proofs(report, described, out_of_time)
