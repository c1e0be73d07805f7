"""Which graded words decide their class. The statement is in proofs/graded_words.py."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits
from nialg.errors import DisagreementError, InputError
from nialg.models.adapters import as_model
from nialg.models.batches import blank_batch
from nialg.models.head import head_of
from nialg.models.protocol import AnyModel, Head
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, decide
from nialg.networks.grading import HEAD
from nialg.networks.provenance import check_same_model
from nialg.rules.intervals import Grid, Steps
from nialg.rules.margins import Judge, Margins
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule, Rules

_ROWS = 4096  # words whose scores are computed at once


class Decider:
    """A capture at a model's head, with the proof of each word that decides its class.

    Attributes:
        steps: Each input's word, as `Grid` has it.
        winners: The position of the one class that can win on all of each word's box.
        decided: Whether it does.
    """

    def __init__(self, model: AnyModel, seen: Capture) -> None:
        check_predictions(seen)
        head = head_of(model, seen)
        self.origin = Origin.of(seen)
        self.classes = seen.classes
        self.judge = _judge(head, self.origin, seen.classes)
        self.steps = self.judge.grid.of_words(seen)
        self.winners = self._winners_inside()
        self.decided: Bits = np.zeros(len(seen), bool)
        for margins, members in self.by_class():
            self.decided[members] = margins.proved(self.steps[members])
        self._compare(seen)

    def by_class(self) -> Iterator[tuple[Margins, NDArray[np.intp]]]:
        """Yield the margins of each class that may win somewhere, and the indices of its words."""
        for winner in limits.timed(np.unique(self.winners).tolist()):
            yield Margins(self.judge, winner), np.flatnonzero(self.winners == winner)

    def rule(self, winner: int, steps: Steps) -> Rule:
        """Return a box on which a class wins as a proved rule, once the checker agrees."""
        if not self.judge.proves(winner, steps):
            raise DisagreementError("the checker rejects a rule that floating point accepted")
        on, off = self.judge.grid.bits(steps)
        return Rule(on, off, self.classes[winner], self.origin, proved=True)

    @np.errstate(all="ignore")
    def _winners_inside(self) -> NDArray[np.intp]:
        """Return the class at one point of each word's box. It knows nothing of the capture's."""
        winners = np.zeros(len(self.steps), np.intp)
        sides = np.arange(self.steps.shape[1])
        rows = self.judge.rows
        for start in limits.timed(range(0, len(winners), _ROWS)):
            below, high = np.hsplit(self.judge.reach[sides, self.steps[start : start + _ROWS]], 2)
            low = np.where(np.isinf(below), np.minimum(high, 0) * 2 - 1, -below)
            inside = np.where(np.isinf(high), np.maximum(low, 0) * 2 + 1, low / 2 + high / 2)
            scores = inside @ rows[:, :-1].T + rows[:, -1]
            if len(self.judge.head.bias) == 1:
                scores = scores[:, 1:] - scores[:, :1]
            winners[start : start + _ROWS] = decide(scores)
        return winners

    def _compare(self, seen: Capture) -> None:
        """Compare each proved class with the one that the model gave when it ran."""
        proved = np.array(seen.classes)[self.winners]
        wrong = np.flatnonzero(self.decided & (proved != seen.predicted))
        if not len(wrong):
            return
        problem = f"the head proves another class for input {wrong[0]} than the capture has"
        if seen.fingerprint is None:
            raise InputError(f"{problem}, so these are not this model's words")
        raise DisagreementError(problem)


def _judge(head: Head, origin: Origin, classes: tuple[Label, ...]) -> Judge:
    grid = Grid.of(origin)
    if (len(classes), grid.neurons) != (max(len(head.bias), 2), head.weights.shape[1]):
        raise InputError("these words have other neurons or classes than this model's head")
    return Judge(head, grid, origin.strict)


def proved_again(model: AnyModel, rules: Rules) -> list[Rule]:
    """Return each rule, marked as proved for every input if the model's own head proves it."""
    origin = rules.origin
    if origin.sites != (HEAD,):
        raise InputError('only rules about "@head" can be proved for every input')
    adapter = as_model(model)
    head = adapter.head(blank_batch(origin.batch_form or "[]"))
    ours = {
        "fingerprint": adapter.fingerprint(),
        "earlier_fingerprints": adapter.earlier_fingerprints(),
    }
    check_same_model(vars(origin), ours)
    judge = _judge(head, origin, rules.classes)
    marked = []
    for rule in rules:
        steps = judge.grid.of_rule(rule.on, rule.off)
        lower, upper = np.split(steps, 2)
        is_empty = (lower + upper < judge.grid.last[: len(lower)]).any()
        proved = not is_empty and judge.proves(rules.classes.index(rule.predicted), steps)
        marked.append(replace(rule, proved=proved))
    return marked


def check_predictions(seen: Capture) -> None:
    """Refuse anything but a capture with inputs, and with the class that the model gave each."""
    if not isinstance(seen, Capture) or not len(seen):
        raise InputError("expected a capture of at least one input: make one with nialg.capture")
    if seen.grouping() != "predicted":
        raise InputError("a proof is about the predicted class, and these inputs have none")
