"""Which graded words decide their class. The statement is in proofs/graded_words.py."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits
from nialg.errors import DisagreementError, InputError
from nialg.models.adapters import as_model, head_of
from nialg.models.protocol import AnyModel
from nialg.networks import grading
from nialg.networks.capture import Capture
from nialg.networks.classes import Label, class_names, decide
from nialg.rules.intervals import Grid, Steps
from nialg.rules.margins import Judge, Margins
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule, Rules, as_proved

_ROWS = 4096  # words whose scores are computed at once
_HALF = 2.0**-11  # the unit roundoff of float16, whose largest number is only 65,504
_COARSE = 0.05  # an error of this share of a score's terms costs more than few levels do


class Decider:
    """A capture at a model's head, with the proof of each word that decides its class.

    Attributes:
        steps: Each input's word, as `Grid` has it.
        winners: The position of the one class that can win on all of each word's box.
        decided: Whether it does.
    """

    def __init__(self, model: AnyModel, seen: Capture) -> None:
        check_predictions(seen)
        self.origin = Origin.of(seen)
        self.classes = seen.classes
        self.judge = _judge(model, self.origin, seen.classes)
        self.steps = self.judge.grid.of_words(seen)
        self.winners = self._winners_inside()
        self.decided: Bits = np.zeros(len(seen), bool)
        for margins, members in self.by_class():
            self.decided[members] = margins.proved(self.steps[members])
        self._compare(seen)

    @property
    def advice(self) -> str:
        """What to do if too few words are decided."""
        head = self.judge.head
        if head.roundoff * len(head.weights[0]) < _COARSE:
            return "try more levels"
        return "the last layer's own rounding takes up the margin, so run the model in float32"

    def by_class(self) -> Iterator[tuple[Margins, NDArray[np.intp]]]:
        """Yield the margins of each class that may win somewhere, and the indices of its words."""
        for winner in limits.timed(np.unique(self.winners).tolist()):
            yield Margins(self.judge, winner), np.flatnonzero(self.winners == winner)

    def rule(self, winner: int, steps: Steps) -> Rule:
        """Return a box on which a class wins as a proved rule, once the checker agrees."""
        if not self.judge.proves(winner, steps):
            raise DisagreementError("the checker rejects a rule that floating point accepted")
        on, off = self.judge.grid.bits(steps)
        return as_proved(Rule(on, off, self.classes[winner], self.origin))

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
        if self.judge.head.roundoff >= _HALF:
            raise InputError(f"{problem}, as when scores overflow: run the model in float32")
        raise DisagreementError(problem)


def _judge(model: AnyModel, origin: Origin, classes: tuple[Label, ...]) -> Judge:
    """Return the judge of some words. Refuse those of another site, or of another model."""
    if origin.sites != (grading.HEAD,):
        raise InputError(
            'these words are not those of the head: capture them with at="@head" and levels= '
            "(--at @head --levels 16). Rules about other words can be proved only on a box"
        )
    adapter = as_model(model)
    head = head_of(adapter, origin.batch_form, vars(origin))
    grid = Grid.of(origin)
    if (len(classes), grid.neurons) != (max(len(head.bias), 2), head.weights.shape[1]):
        raise InputError("these words have other neurons or classes than this model's head")
    class_names(classes, adapter.classes, len(head.bias))  # which refuses the model's, reordered
    if origin.neuron_names != tuple(map(grading.head_name, range(grid.neurons))):
        raise InputError("these words do not name the head's values h1, h2, ..., in that order")
    return Judge(head, grid, origin.strict)


def proved_again(model: AnyModel, rules: Rules) -> list[Rule]:
    """Return each rule, marked as proved for every input if the model's own head proves it."""
    judge = _judge(model, rules.origin, rules.classes)
    marked = []
    for rule in rules:
        steps = judge.grid.of_rule(rule.on, rule.off)
        lower, upper = np.split(steps, 2)
        is_empty = (lower + upper < judge.grid.last[: len(lower)]).any()
        proved = not is_empty and judge.proves(rules.classes.index(rule.predicted), steps)
        marked.append(as_proved(rule) if proved else rule)
    return marked


def check_predictions(seen: Capture) -> None:
    """Refuse anything but a capture with inputs, and with the class that the model gave each."""
    if not isinstance(seen, Capture) or not len(seen):
        raise InputError("expected a capture of at least one input: make one with nialg.capture")
    if seen.grouping() != "predicted":
        raise InputError("a proof is about the predicted class, and these inputs have none")
