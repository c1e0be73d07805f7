"""`nialg solve`: a solution of a system of Boolean equations, or a proof that it has none."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import nialg
from nialg import DisagreementError, Ideal, UndecidedError, limits, read_ideal
from nialg.cli.options.common import Json, Timeout, argument, option
from nialg.cli.output import print_json, progress, say, show
from nialg.rules.phrases import counted
from nialg.storage.writing import check_writable


def run(
    system: Annotated[Path, argument("SYSTEM", "Polynomials one to a line, DIMACS or .bnet.")],
    count: Annotated[bool, option("Also count the solutions.", "--count")] = False,
    certificate: Annotated[
        Path | None,
        option("Prove that there is no solution, in this file. A solution then gives status 1."),
    ] = None,
    timeout: Timeout = None,
    json: Json = False,
) -> str:
    """Find a solution of a system of Boolean equations, or show that it has none."""
    with limits.time_limit(timeout):
        ideal = read_ideal(system)
        if certificate:
            check_writable(certificate)
        with progress("Solving"):
            word = _prove_or_solve(ideal, certificate) if certificate else ideal.find_zero()
            total = _count(ideal, word) if count else None
    names = ideal.ring.names
    values = None if word is None else dict(zip(names, map(int, word), strict=True))
    # Python refuses to print an int of more than 4,300 digits, but prints any Decimal.
    digits = None if total is None else str(Decimal(total))
    if json:
        facts: dict[str, Any] = {"variables": len(names), "solvable": word is not None}
        print_json(facts | {"word": word, "solution": values, "count": digits})
    else:
        show(f"System: {counted(len(names), 'variable')}")
        if values is None:
            show("There is no solution")
        else:
            show("Solution:", *(f"{name}={value}" for name, value in values.items()), sep=" ")
        if total is not None:
            show(f"Solutions: {Decimal(total):,}")
    if certificate and word is not None:
        say("note: there is a solution, so no certificate was written")
        return "refuted"
    return "holds"


def _prove_or_solve(ideal: Ideal, certificate: Path) -> str | None:
    """Write the proof that 1 is in the ideal, or else return a zero."""
    report = nialg.verify.in_ideal(1, ideal, certificate=certificate)
    if report.status == "undecided":
        raise UndecidedError(report.note)
    return None if report.holds else report.counterexamples[0].word


def _count(ideal: Ideal, word: str | None) -> int:
    """Count the zeros, given one of them if there is any."""
    if word is None:
        return 0
    total = ideal.count_zeros()
    if total == 0:
        raise DisagreementError("the system has a solution, but their count is 0", word)
    return total
