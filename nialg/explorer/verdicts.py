"""A report's verdicts in words for a student. Each says how far its evidence reaches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nialg.printing import share
from nialg.rules.phrases import counted
from nialg.verify.report import Report, Status, merged, worst
from nialg.verify.sample.network import NetworkReport


class Verdict(NamedTuple):
    """A question, its short answer, and the evidence. `topic` names it in the literature."""

    topic: str
    question: str
    status: Status
    answer: str
    evidence: str

    def __str__(self) -> str:
        return f"{self.question} {self.answer}.\n  {self.evidence}"


class _Questions(NamedTuple):
    coverage: str
    purity: str
    code: str  # the code that an input is expected in


_PURITY = "Do the equations keep the other classes out?"
_QUESTIONS = {
    "predicted": _Questions(
        "Does each input solve its own class's equations?", _PURITY, "their class"
    ),
    "label": _Questions(
        "Does each input solve the equations of its label?",
        "Do the equations keep the other labels out?",
        "their label",
    ),
    "mixed": _Questions(
        "Does each input solve the equations of the label that is predicted for it?",
        "Do a label's equations keep out the inputs predicted as another class?",
        "that label",
    ),
    "all": _Questions("Does each input solve the equations?", _PURITY, "the code"),
}


def verdicts(report: NetworkReport, *, held_out: bool, by: str, own_by: str) -> tuple[Verdict, ...]:
    """Give the verdicts on the algebra, on coverage and on purity.

    `by` is the grouping of the codes, and `own_by` that of the tested inputs.
    """
    found = report.classification
    total, covered, shared = len(found.covered), int(found.covered.sum()), int(found.shared.sum())
    inputs = counted(total, "test input" if held_out else "training input")
    own = f"{covered:,} of {inputs} {_do(covered)} ({share(covered, total)})."
    if not covered:
        own = f"Of {inputs}, none does."
    rival = "another label's equations" if by == "label" else "another class's equations"
    other = f"{shared:,} of {inputs} solve{'s' * (shared == 1)} {rival}"
    other += f" ({share(shared, total)})."
    if not shared:
        other = f"Of {inputs}, none solves {rival}."
    questions = _QUESTIONS["mixed" if by != own_by else by]
    sampled, unproved = "Yes, on these inputs", "That proves nothing about other inputs."
    coverage: tuple[Status, str, str]
    purity: tuple[Status, str, str]
    if found.status == "undecided":
        lookup = "This count is by lookup alone: the algebra did not finish."
        coverage = "undecided", "Undecided", f"{own} {lookup}"
        purity = "undecided", "Undecided", f"{other} {lookup}"
    else:
        if not found.coverage:
            new = (
                f"{'The rest' if covered else 'They'} have a word that is new to {questions.code}."
            )
            coverage = "refuted", "No", f"{own} {new}"
        elif not held_out and by == own_by:
            why = "The equations were made from these same inputs. Held-out inputs may fail them."
            coverage = "holds", "Yes, by construction", why
        else:
            coverage = "holds", sampled, f"{own} {unproved}"
        if not found.purity:
            purity = "refuted", "No", other
        elif by == "all":
            purity = "holds", "Does not apply", "There are no classes, so none can be kept out."
        elif known := found.training_shared:  # the first caveat, in the page's own terms
            exception = f"But {known:,} of the training inputs {_do(known)}, so not in general."
            purity = "holds", sampled, " ".join([other, exception, *found.caveats[1:]])
        else:
            purity = "holds", sampled, " ".join([other, *(found.caveats or [unproved])])
    return (
        Verdict("Algebra", "Do the equations describe the codes?", *_algebra(report, inputs)),
        Verdict("Coverage", questions.coverage, *coverage),
        Verdict("Purity", questions.purity, *purity),
    )


def checks(report: NetworkReport) -> list[dict[str, Any]]:
    """List each claim with its status, and the routes that checked it."""
    groups: list[Sequence[Report]] = [
        [report.membership],
        [report.chain],
        report.stabilization,
        [report.classification],
    ]
    return [
        {
            "claim": group[0].claim,
            "status": worst(each.status for each in group),
            "routes": [str(route) for route in merged(r for each in group for r in each.routes)],
        }
        for group in groups
    ]


def _algebra(report: NetworkReport, inputs: str) -> tuple[Status, str, str]:
    if report.status == "undecided":
        return "undecided", "Undecided", f"The checks did not finish: {report.note}."
    if report.status == "refuted":
        return "refuted", "No", f"{report.counterexamples[0].reason}."
    generators = sum(size or 0 for size in report.basis_sizes)
    evidence = f"The {generators:,} equations are certified, and agree with a direct lookup"
    return "holds", "Yes", f"{evidence} on the {inputs}."


def _do(count: int) -> str:
    return "does" if count == 1 else "do"
