"""Theorem 3.2 for graded words: which words decide their class, for every input that has them."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from nialg import limits
from nialg.codes.words import Bits, whole_number
from nialg.errors import InputError, UndecidedError
from nialg.files.head_certificates import write_head_certificate
from nialg.models.protocol import AnyModel
from nialg.networks.capture import Capture
from nialg.printing import share
from nialg.public import public
from nialg.rules.deciding import Decider
from nialg.rules.intervals import matches
from nialg.rules.margins import Margins
from nialg.rules.rules import Rule, recounted
from nialg.storage.reading import FilePath
from nialg.storage.writing import check_writable
from nialg.verify.report import Report, Route


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DecisionReport(Report):
    """What `decision` returns. It is never refuted, since an undecided word refutes nothing.

    Attributes:
        decided: For each input, whether it is proved that every input with its word has its class.
        required: The least share of decided inputs that was asked for, or None.
    """

    claim = "Every input that has one of the decided words has that word's class"

    decided: Bits
    required: float | None = None
    _decider: Decider | None = None

    def rule(self, index: int) -> Rule | None:
        """Find a minimal proved rule that says why an input has its class.

        Args:
            index: The position of the input, from 0.

        Returns:
            A rule that the input matches, or None if its word is not decided. None of the rule's
            bounds can be dropped, or moved out to the next threshold. Its counts are those of
            the capture that was checked.

        Raises:
            InputError: There is no such input.
        """
        index = whole_number(index, "the index")
        if index >= len(self.decided):
            raise InputError(f"there is no input {index}: they are 0 to {len(self.decided) - 1}")
        decider = self._decider
        if decider is None or not self.decided[index]:
            return None
        winner = int(decider.winners[index])
        steps = Margins(decider.judge, winner).widened(decider.steps[index])
        support = int(matches(decider.steps, steps).sum())
        return recounted(decider.rule(winner, steps), support=support)

    def statement(self) -> str:
        if self.required is None:
            return self.claim
        return f"{self.claim}, and at least {100 * self.required:g}% of these inputs have one"

    def figures(self) -> dict[str, Any]:
        decided = int(self.decided.sum())
        return {"inputs": len(self.decided), "decided": decided, "required": self.required}

    def findings(self) -> list[str]:
        decided = int(self.decided.sum())
        inputs = len(self.decided)
        return [f"Decided: {decided:,} of {inputs:,} inputs ({share(decided, inputs)})."]


def decision(
    model: AnyModel,
    test: Capture,
    *,
    require: float | None = None,
    certificate: FilePath | None = None,
    timeout: float | None = None,
) -> DecisionReport:
    """Find the words that decide their class: every input with such a word has that class.

    A graded word at "@head" is a box of the values that the last dense layer takes. It is decided
    if one class wins on the whole box. The proof is exact, and allows for that layer's own
    rounding. It holds for every input whose scores do not overflow.

    A torch model's last layer is found by following the operators of each batch. A forward that may
    choose another by the input's values is refused. One that chooses by the input's shape, or by an
    attribute that a part of it sets, is taken to choose as it did on these inputs.

    Args:
        model: The model that was captured.
        test: A capture of it, made with `at="@head"` and `levels=`, or with `like=` such a one.
        require: The least share of the inputs, from 0 to 1, whose words must be decided.
        certificate: A file in which to write the proof of each decided word, if the report holds.
        timeout: Seconds after which the report is "undecided".

    Returns:
        A report with `decided` for each input, and `rule(i)` for the reason. It holds if some word
        is decided, and as many as are required. Otherwise it is undecided.

    Raises:
        InputError: The scores do not come from a dense layer, the capture is of another site or
            model, or `require` is no share.

    Examples:
        >>> from nialg import Network, capture
        >>> net = Network([([[1]], None), ([[1]], [-2])])  # class 1 from x = 2 on
        >>> seen = capture(net, [[0], [1], [3], [4]], at="@head", levels=8)
        >>> report = decision(net, seen)
        >>> report.decided.tolist(), report.rule(3).standing
        ([True, True, True, True], 'proved for every input')
    """
    is_share = isinstance(require, Real) and not isinstance(require, bool) and 0 <= require <= 1
    if require is not None and not is_share:
        raise InputError(f"require must be a share from 0 to 1, such as 0.9, not {require!r:.40}")
    required = None if require is None else float(require)
    if certificate is not None:
        check_writable(certificate)
    try:
        with limits.time_limit(timeout):
            decider = Decider(model, test)
            note = _shortfall(decider, required)
            if certificate is not None and not note:
                _certify(decider, certificate)
    except UndecidedError as error:
        nothing = np.zeros(len(test), bool)
        return DecisionReport(
            status="undecided", note=str(error), decided=nothing, required=required
        )
    decided = int(decider.decided.sum())
    return DecisionReport(
        status="undecided" if note else "holds",
        note=note,
        routes=(
            Route("worst corner", "head", len(test), len(test), "words"),
            Route("comparison", "the model's own classes", decided, decided, "decided words"),
        ),
        decided=decider.decided,
        required=required,
        _decider=decider,
    )


def _shortfall(decider: Decider, required: float | None) -> str:
    if not decider.decided.any():
        return f"no word decides its class: {decider.advice}"
    if required is not None and decider.decided.mean() < required:
        return f"too few words decide their class: {decider.advice}"
    return ""


def _certify(decider: Decider, path: FilePath) -> None:
    """Write each distinct decided word as a rule of its own."""
    words = np.column_stack([decider.winners, decider.steps])[decider.decided]
    distinct = limits.timed(np.unique(words, axis=0))
    claims = (decider.judge.claim(int(row[0]), row[1:]) for row in distinct)
    write_head_certificate(path, decider.judge.head, claims, decider.origin.batch_form)
