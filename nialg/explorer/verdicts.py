"""A report's verdicts in words for a student. Each says how far its evidence reaches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nialg.printing import share
from nialg.public import public
from nialg.rules.phrases import counted
from nialg.verify.decisions import DecisionReport
from nialg.verify.report import Report, Status, merged, worst
from nialg.verify.sample.classification import Finding, coverage_of, purity_of
from nialg.verify.sample.network import NetworkReport


@public("nialg.explorer")
class Verdict(NamedTuple):
    """A question, its short answer, and the evidence. `topic` names it in the literature."""

    topic: str
    question: str
    status: Status
    answer: str
    evidence: str

    def __str__(self) -> str:
        return f"{self.question} {self.answer}.\n  {self.evidence}"


_NOT_YES = {"refuted": "No", "undecided": "Undecided"}

# The questions of coverage and of purity, for each way of grouping the inputs.
_PURITY = "Do the equations keep the other classes out?"
_QUESTIONS = {
    "predicted": ("Does each input solve its own class's equations?", _PURITY),
    "label": (
        "Does each input solve the equations of its label?",
        "Do the equations keep the other labels out?",
    ),
    "mixed": (
        "Does each input solve the equations of the label that is predicted for it?",
        "Do a label's equations keep out the inputs predicted as another class?",
    ),
    "all": ("Does each input solve the equations?", _PURITY),
}


def verdicts(report: NetworkReport, *, held_out: bool, by: str, own_by: str) -> tuple[Verdict, ...]:
    """Give the verdicts on the algebra, on coverage and on purity.

    `by` is the grouping of the codes, and `own_by` that of the tested inputs.
    """
    found = report.classification
    inputs = counted(len(found.covered), "test input" if held_out else "training input")
    coverage, purity = _QUESTIONS["mixed" if by != own_by else by]
    return (
        Verdict("Algebra", "Do the equations describe the codes?", *_algebra(report, inputs)),
        Verdict("Coverage", coverage, *_answer(coverage_of(found))),
        Verdict("Purity", purity, *_answer(purity_of(found), found.caveats)),
    )


def proof_verdict(report: DecisionReport, *, held_out: bool) -> Verdict:
    """Give the verdict on how many of the tested words decide their class."""
    question = "Does an input's word prove its class?"
    if not report.holds:
        return Verdict(
            "Proof", question, "undecided", "Undecided", f"Nothing is proved: {report.note}."
        )
    decided = int(report.decided.sum())
    inputs = len(report.decided)
    evidence = (
        f"For {decided:,} of {counted(inputs, 'test input' if held_out else 'training input')}, "
        "the last layer proves that every input with the same word has the same class."
    )
    return Verdict("Proof", question, "holds", f"Yes, for {share(decided, inputs)}", evidence)


def _answer(finding: Finding, caveats: Sequence[str] = ()) -> tuple[Status, str, str]:
    if finding.status != "holds":
        return finding.status, _NOT_YES[finding.status], finding.evidence
    if finding.by_construction:
        return "holds", "Yes, by construction", finding.evidence
    unproved = "That proves nothing about other inputs."
    return "holds", "Yes, on these inputs", " ".join([finding.evidence, *caveats, unproved])


def checks(report: NetworkReport, decision: DecisionReport | None) -> list[dict[str, Any]]:
    """List each claim with its status, and the routes that checked it."""
    groups: list[Sequence[Report]] = [
        [report.membership],
        [report.chain],
        report.stabilization,
        [report.classification],
        *([] if decision is None else [[decision]]),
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
    if not report.membership.holds:
        return "undecided", "Undecided", f"The checks did not finish: {report.note}."
    generators = sum(size or 0 for size in report.basis_sizes)
    evidence = f"The {generators:,} equations are certified, and agree with a direct lookup"
    return "holds", "Yes", f"{evidence} on the {inputs}."
