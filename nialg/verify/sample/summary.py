"""The answers of a network's report in plain words, for a reader who knows no algebra."""

from nialg.verify.report import Status
from nialg.verify.sample.classification import ClassificationReport, remarks

_ANSWERS = {"holds": "Yes.", "refuted": "No.", "undecided": "Undecided."}


def verdicts(status: Status, found: ClassificationReport) -> tuple[str, str]:
    """Return the two questions, each with its answer. `status` is that of the checks."""
    failing = " and ".join(name for name, value in found.figures().items() if value is False)
    why = f" It fails on {failing}." if found.status == "refuted" else ""
    return (
        f"Do algebra and bitmasks agree? {_ANSWERS[status]}",
        f"Does the ideal predict the class? {_ANSWERS[found.status]}{why}",
    )


def counts(found: ClassificationReport) -> list[str]:
    """Return how the tested inputs fared, as sentences."""
    total, lines = len(found.covered), []
    for marked, meaning in (
        (found.exact, "was seen in their own class alone"),
        (~found.covered, "was never seen in their class, so coverage fails"),
        (found.shared, "was seen in another class, so purity fails"),
    ):
        if marked.any():
            lines.append(f"For {marked.sum():,} of {total:,} tested inputs the word {meaning}.")
    unseen = "Unseen words show that the codes are incomplete; they refute no theorem."
    return [*lines, *remarks(found, unseen)]
