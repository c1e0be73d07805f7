"""What the checks on a box share: counterexamples that are inputs, and the route of a search."""

from dataclasses import dataclass
from typing import Any

from nialg.algebra.text.wording import shorten
from nialg.arrays import Floats
from nialg.networks.classes import Label
from nialg.public import public
from nialg.regions.search import Progress, Search
from nialg.regions.witness import Witness, spelled
from nialg.verify.report import Counterexample, Report, Route


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BoxReport(Report):
    """A report on the inputs of a box, or on just those of the class `predicted`."""

    predicted: Label = None

    def statement(self) -> str:
        if self.predicted is None:
            return self.claim
        return f"{self.claim}, counting only inputs of class {self.predicted} (there may be none)"


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True)
class InputCounterexample(Counterexample):
    """An input against a claim. Against purity, `other` has the same word and another class."""

    witness: Witness
    other: Witness | None = None

    @staticmethod
    def _of(reason: str, witness: Witness, **more: Any) -> "InputCounterexample":
        """With the word and the class of the witness."""
        word, predicted = witness.word, witness.predicted
        return InputCounterexample(
            reason=reason, witness=witness, word=word, predicted=predicted, **more
        )

    @property
    def input(self) -> Floats:
        """The input as floats; `witness.point` is exact."""
        return self.witness.input

    def to_dict(self) -> dict[str, Any]:
        plain = super().to_dict() | self.witness.to_dict()
        del plain["witness"]
        return plain | ({"other": self.other.to_dict()} if self.other else {})

    def __str__(self) -> str:
        inputs = (
            f"{spelled(w.point)} of class {w.predicted}" for w in (self.witness, self.other) if w
        )
        return f"{self.reason}: {' and '.join(inputs)} (word {shorten(self.witness.word)})"


def search_route(search: Search) -> Route:
    """How far a search got."""
    total = search.branches + search.waiting
    return Route("search", "simplex", search.branches, total, "branches")


def portion(progress: Progress, parts: int) -> Progress:
    """Return the progress of one of several equal parts."""
    return progress and (lambda share: progress(share / parts))
