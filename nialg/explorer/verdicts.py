"""A report's verdicts in words for a student. Each says how far its evidence reaches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nialg.verify.pipeline import NetworkReport
from nialg.verify.report import Report, Status, merged, worst


class Verdict(NamedTuple):
    """A question, its short answer, and the evidence. `topic` names it in the literature."""

    topic: str
    question: str
    status: Status
    answer: str
    evidence: str


def verdicts(report: NetworkReport, *, held_out: bool, by: str) -> tuple[Verdict, ...]:
    """On the algebra, on coverage and on purity."""
    found = report.classification
    total, covered, shared = len(found.covered), int(found.covered.sum()), int(found.shared.sum())
    inputs = f"{total:,} {'test' if held_out else 'training'} input{'s' * (total != 1)}"
    unproved = "That proves nothing about other inputs."
    coverage: tuple[Status, str, str]
    purity: tuple[Status, str, str]
    if found.status == "undecided":
        lookup = "The algebra did not finish. By looking the words up,"
        coverage = "undecided", "Undecided", f"{lookup} {covered:,} of {inputs} pass."
        purity = "undecided", "Undecided", f"{lookup} {total - shared:,} of {inputs} pass."
    else:
        coverage = "holds", "Yes, on these inputs", f"It holds for the {inputs}. {unproved}"
        if not found.coverage:
            counts = f"It holds for {covered:,} of {inputs} ({_percent(covered, total)})."
            coverage = "refuted", "No", f"{counts} The rest have a word that is new to their class."
        elif not held_out and by == "predicted":
            why = f"The equations were made from these same {inputs}. Held-out inputs may fail."
            coverage = "holds", "Yes, by construction", why
        purity = "holds", "Yes, on these inputs", f"It holds for the {inputs}. {unproved}"
        if not found.purity:
            counts = f"It fails for {shared:,} of {inputs} ({_percent(shared, total)})."
            purity = "refuted", "No", f"{counts} Their words also occur in another class."
    return (
        Verdict("Algebra", "Do the equations describe the codes?", *_algebra(report, inputs)),
        Verdict("Coverage", "Does each input solve its own class's equations?", *coverage),
        Verdict("Purity", "Does each input fail every other class's equations?", *purity),
    )


def checks(report: NetworkReport) -> list[dict[str, Any]]:
    """Each claim with its status, and the routes that checked it."""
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


def _percent(part: int, whole: int) -> str:
    """Never rounded to all or to none."""
    text = f"{part / whole:.1%}"
    if 0 < part < whole:
        return {"0.0%": "under 0.1%", "100.0%": "over 99.9%"}.get(text, text)
    return text
