"""What a model's last dense layer proves about graded words, in the form that the page holds."""

from typing import Any, NamedTuple

import numpy as np

from nialg.errors import UndecidedError
from nialg.explorer.layout import packed
from nialg.explorer.tables import describe_products, describe_record, literals_of
from nialg.models.protocol import Model
from nialg.networks.capture import Capture
from nialg.verify.decisions import DecisionReport, decision
from nialg.verify.proving import prove_rules

_RULES = 10  # proved for each class
# An input that matches none of them gets a rule of its own, until there are so many, or so many
# neurons in them all. For the other decided inputs, the reason is the whole word.
_REASONS = 1000
_REASON_NEURONS = 100_000


class Proofs(NamedTuple):
    """The report on the tested words, and the part of the document on proofs, if there are any."""

    report: DecisionReport
    described: dict[str, Any] | None


def prove(model: Model, train: Capture, test: Capture, timeout: float | None) -> Proofs:
    """Decide the tested words, prove rules on the training words, and find each input's reason."""
    report = decision(model, test, timeout=timeout)
    if not report.holds:
        return Proofs(report, None)
    try:
        rules = prove_rules(model, train, max_rules=_RULES, timeout=timeout)
    except UndecidedError:  # the tested words keep their own proofs
        rules = None
    unmatched = report.decided & (rules is None or ~rules.fire(test).any(axis=1))
    wrong = np.zeros(len(test), bool) if test.labels is None else test.labels != test.predicted
    waiting = np.flatnonzero(unmatched)
    most = min(_REASONS, _REASON_NEURONS // len(test.thresholds or [()]))
    explained = waiting[np.argsort(~wrong[waiting], kind="stable")][:most]  # errors matter most
    reasons = [literals_of(rule) for rule in map(report.rule, explained.tolist()) if rule]
    described = {
        "rules": rules and describe_record(rules, test, "predicted"),
        "reasons": {"inputs": packed(explained, "i4"), **describe_products(reasons)},
    }
    return Proofs(report, described)
