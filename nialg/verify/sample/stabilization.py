"""Theorem 3.6: when the chain of ideals stabilises, and how much of the code is still unseen.

Among n inputs whose words have multiplicities mu, every subset of N0 inputs gives the full ideal
iff N0 > n - min(mu). One chain stabilises at the position of its last new word.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits, Words, as_rows
from nialg.errors import DisagreementError, InputError, UndecidedError
from nialg.public import public
from nialg.verify.report import Report, merged
from nialg.verify.sample import bitmask, symbolic
from nialg.verify.sample.bases import Bases, Engines
from nialg.verify.sample.bitmask import Rows
from nialg.verify.sample.membership_criterion import check_membership, evaluate


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StabilizationReport(Report):
    """What `stabilization` returns: how one sequence of words fills its code.

    Attributes:
        index: The number of inputs up to and including the last new word.
        least_sufficient: The least N0 such that any N0 of the inputs give the full ideal.
        growth: `growth[k]` is the number of distinct words among the first k + 1.
        good_turing: The share of inputs whose word occurs once, which is Good and Turing's
            estimate of the chance that the next word is new. It is None for the positions of
            pool="each", which are not independent.
        held_out: The number of held-out words.
        misses: How many of them are outside the code.
        confidence: The confidence of `unseen_bound`.
    """

    claim = "Theorem 3.6, corrected (the ideals stabilise at the last new word)"

    index: int
    least_sufficient: int
    growth: NDArray[np.int64]
    good_turing: float | None
    held_out: int
    misses: int
    confidence: float = 0.95

    @cached_property
    def unseen_bound(self) -> float | None:
        """The Clopper-Pearson upper limit on the chance of a new word, if any were held out."""
        if not self.held_out:
            return None
        return clopper_pearson(self.misses, self.held_out, self.confidence)

    @property
    def unseen_estimate(self) -> float | None:
        """The estimated chance that the next word is new, which is never above `unseen_bound`.

        It is `good_turing`, unless the held-out words rule that out. Then it is the share of
        them that are new.
        """
        bound = self.unseen_bound
        if self.good_turing is None or bound is None or self.good_turing <= bound:
            return self.good_turing
        return min(self.misses / self.held_out, bound)  # a low confidence can undercut

    def figures(self) -> dict[str, Any]:
        """Return the attributes and estimates, with at most 50 points of the growth curve."""
        names = ["index", "least_sufficient", "good_turing", "held_out", "misses", "confidence"]
        inputs = np.unique(np.linspace(0, len(self.growth), 51).astype(int))[1:]
        return {
            "inputs": len(self.growth),
            "words": int(self.growth.max(initial=0)),
            **{name: getattr(self, name) for name in [*names, "unseen_bound", "unseen_estimate"]},
            "growth": np.column_stack([inputs, self.growth[inputs - 1]]).tolist(),
        }

    def findings(self) -> list[str]:
        """Return the figures as sentences."""
        source = "Good-Turing" if self.unseen_estimate == self.good_turing else "held-out"
        lines = [
            f"{len(self.growth):,} inputs give {self.growth.max(initial=0):,} words; the last "
            f"new one is input {self.index:,}. Any {self.least_sufficient:,} inputs give them all.",
        ]
        if (estimate := self.unseen_estimate) is not None:
            lines.append(f"Chance that the next word is new ({source} estimate): {estimate:.1%}.")
        if (bound := self.unseen_bound) is not None:
            lines.append(
                f"{self.misses:,} of {self.held_out:,} held-out words are new, so that chance is "
                f"at most {rounded_up(bound)}, with confidence {self.confidence}."
            )
        return lines


def stabilization(
    words: Words,
    *,
    held_out: Words | None = None,
    confidence: float = 0.95,
    engines: Engines = None,
    timeout: float | None = None,
) -> StabilizationReport:
    """Find where the ideals of the first 1, 2, ... words stop changing, and confirm it by algebra.

    This is Theorem 3.6 of arXiv 2609.30279, with the least N0 for which it is true.

    Args:
        words: The word of each input, in order and with repeats.
        held_out: Further words, for an upper limit on the chance of a new word. They must be
            independent draws from the same source, whose inputs took no part in training. Words
            that repeat `words` give no limit.
        confidence: The confidence of that limit, between 0 and 1.
        engines: "auto" (the default), "all", or the names of the engines that compute the bases.
        timeout: Seconds after which the report is "undecided".

    Returns:
        A report with `index`, `least_sufficient`, `growth`, `unseen_estimate` and `unseen_bound`.

    Raises:
        InputError: The words are malformed, or an option is invalid.
        DisagreementError: Algebra and bitmasks gave different answers, which is a bug in nialg.

    Examples:
        >>> report = stabilization(["10", "01", "10"])
        >>> report.index, report.least_sufficient, report.growth.tolist()
        (2, 3, [1, 2, 2])
    """
    if not (isinstance(confidence, float) and 0 < confidence < 1):
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence!r}")
    rows = Rows.of(as_rows(words))
    bases = Bases(engines)
    unseen = Rows.of(as_rows([] if held_out is None else held_out, rows.neurons))
    if bitmask.repeats(rows, unseen):
        unseen = unseen[:0]
    report = replace(count_growth(rows, unseen), confidence=confidence)
    if not len(rows):
        return replace(report, note="there are no words, so no chain of ideals")
    try:
        with limits.time_limit(timeout):
            new = evaluate(bases.of(rows.code()).system, unseen) >= 0
            return confirm_growth(bases, rows, new, report)
    except UndecidedError as error:
        return replace(report, note=str(error))


def count_growth(rows: Rows, held_out: Rows) -> StabilizationReport:
    """An undecided report with the figures that counting gives, for `confirm_growth` to check."""
    first, multiplicities = bitmask.occurrences(rows)
    return StabilizationReport(
        status="undecided",
        index=int(first.max(initial=-1)) + 1,
        least_sufficient=len(rows) - int(multiplicities.min()) + 1 if len(rows) else 0,
        growth=np.bincount(first, minlength=len(rows)).cumsum(),
        good_turing=int((multiplicities == 1).sum()) / len(rows) if len(rows) else 1.0,
        held_out=len(held_out),
        misses=int((~bitmask.members(rows.code(), held_out)).sum()),
    )


def confirm_growth(
    bases: Bases, rows: Rows, new: Bits, report: StabilizationReport
) -> StabilizationReport:
    """Confirm by evaluation that `index` and N0 inputs suffice, and that one fewer does not.

    `new` says, for each held-out word, whether some generator of the full ideal is 1 there.
    """
    code = rows[: report.index].code()
    nonzero, routes = check_membership(bases, code, rows)
    if (nonzero >= 0).any():
        raise DisagreementError("the ideals still descend after the last new word", report)
    if new.sum() != report.misses:
        raise DisagreementError("evaluation and the bitmask differ on the held-out words", report)
    if len(rows):
        # The last new word is lacking before `index`, and a rarest word in N0 - 1 of the inputs.
        last = rows[[report.index - 1]].unpacked()
        before = symbolic.most_lacking(last, rows[: report.index].blocks())
        together = rows[np.argsort(rows.distinct()[1])]  # so that each polynomial is 1 in one place
        anywhere = symbolic.most_lacking(code.to_array(), together.blocks())
        if (before + 1, anywhere + 1) != (report.index, report.least_sufficient):
            raise DisagreementError("the ideals do not stabilise where the words do", report)
    return replace(report, status="holds", routes=merged(routes))


def rounded_up(bound: float) -> str:
    """Print an upper limit as a percentage, rounded up so that it is still an upper limit."""
    return f"{ceil(1000 * Fraction(str(bound))) / 10:.1f}%"


def clopper_pearson(misses: int, trials: int, confidence: float) -> float:
    """The chance p of a miss at which so few misses have probability 1 - confidence."""
    k = np.arange(misses + 1)
    log_binomials = np.append(0, np.log((trials - k[:-1]) / k[1:]).cumsum())
    low, high = 0.0, 1.0
    for _ in range(50):  # halvings, down to the precision of a float
        p = (low + high) / 2
        tail = np.exp(log_binomials + k * np.log(p) + (trials - k) * np.log1p(-p)).sum()
        low, high = (p, high) if tail > 1 - confidence else (low, p)
    return high
