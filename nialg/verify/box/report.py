"""What the reports on a box share: their arithmetic, and counterexamples that are inputs."""

from dataclasses import dataclass
from typing import Any

from nialg.algebra.text.wording import shorten
from nialg.arrays import Floats
from nialg.networks.classes import Label
from nialg.printing import one_line
from nialg.public import public
from nialg.regions.problem import Problem
from nialg.regions.witness import Witness, spelled
from nialg.verify.report import LISTED, PRINTED, Counterexample, Report

ARITHMETIC = "This is about real arithmetic on the weights, with any normalisation folded in."


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True)
class InputCounterexample(Counterexample):
    """An input against a claim.

    Attributes:
        witness: The input, with the word and the class that exact arithmetic gives it.
        other: Against purity, an input with the same word and another class.
        fails_in: The precisions, such as "float32", in which a forward pass does not show the
            counterexample. None if there is no such precision.
    """

    witness: Witness
    other: Witness | None = None
    fails_in: tuple[str, ...] | None = None

    @property
    def input(self) -> Floats:
        """The input as floats; `witness.point` is exact."""
        return self.witness.input

    def to_dict(self) -> dict[str, Any]:
        plain = super().to_dict() | self.witness.to_dict()
        del plain["witness"]
        return plain | ({"other": self.other.to_dict()} if self.other else {})

    def __str__(self) -> str:
        witnesses = [self.witness, self.other] if self.other else [self.witness]
        inputs = " and ".join(f"{spelled(w.point)} of class {w.predicted}" for w in witnesses)
        text = f"{self.reason}: {inputs} (word {shorten(self.witness.word)})"
        if self.fails_in:
            text += f"; rounding to {' or '.join(self.fails_in)} hides it"
        return one_line(text)


def against(reason: str, witness: Witness, **more: Any) -> InputCounterexample:
    """Return a counterexample with the word and the class of the witness."""
    return InputCounterexample(
        reason=reason, witness=witness, word=witness.word, predicted=witness.predicted, **more
    )


def no_input_of_class(problem: Problem) -> str:
    """Say why a claim about a class that does not occur is no pass."""
    return (
        f"no input in the box has the class {one_line(problem.predicted)}, so the claim says "
        "nothing; if the model's class is its lowest output, use --lowest-wins (lowest_wins=True)"
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BoxReport(Report):
    """A report on the inputs of a box, or on just those of the class `predicted`."""

    counterexamples: tuple[InputCounterexample, ...] = ()
    predicted: Label = None

    def statement(self) -> str:
        if self.predicted is None:
            return self.claim
        return f"{self.claim}, counting only inputs of class {one_line(self.predicted)}"

    def to_dict(self, *, listed: int | None = LISTED) -> dict[str, Any]:
        return super().to_dict(listed=listed) | {"arithmetic": "real"}

    def to_text(self, *, listed: int | None = PRINTED, routes: bool = True) -> str:
        return f"{super().to_text(listed=listed, routes=routes)}\n  {ARITHMETIC}"
