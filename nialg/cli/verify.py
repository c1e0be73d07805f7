"""`nialg verify`: the theorems on one network and its data."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from nialg import UndecidedError, limits, verify
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.checks import CheckOptions
from nialg.cli.options.common import Certificate, Everything, Json, option
from nialg.cli.output import print_json, say, show
from nialg.cli.summaries import describe, summarise, summarise_neurons
from nialg.verify.report import worst
from nialg.verify.sample.classification import findings_of
from nialg.verify.sample.network import NetworkReport, checked_requirements


def run(
    given: CaptureOptions,
    checks: CheckOptions,
    require: Annotated[
        list[str] | None, option("Exit with status 0 only if these hold: coverage,purity.")
    ] = None,
    certificate: Certificate = None,
    json: Json = False,
    verbose: Annotated[
        bool,
        option("Also print each check, counterexamples and a table of the classes.", "--verbose"),
    ] = False,
    everything: Everything = False,
) -> str:
    """Check a network's ideals on its data, and whether they predict the class.

    The checks are Theorem 3.2, Lemma 3.5 and Theorem 3.6 of the neural-ideals paper.
    """
    # An empty --require, as from an unset variable of the shell, is refused as an unknown name.
    names = [name for text in require or () for name in re.split(r"[,\s]+", text.strip().lower())]
    required = checked_requirements(names, has_test=given.samples.test is not None)
    by = given.samples.by
    train, test = given.captures(certificate)
    steps = len(train.classes) if len(train.classes) > 1 else None  # a bar of one step would stand
    with checks.keywords(steps) as settings:
        report = verify.network(train, test, by=by, require=required, **settings)
    status = report.status
    if certificate and not _certify(report, certificate, checks.timeout):
        say("undecided: no certificate was written, because the work did not finish")
        status = worst([status, "undecided"])
    listed: dict[str, Any] = {"listed": None} if everything else {}
    if json:
        print_json(
            report.to_dict(**listed)
            | {"status": status, "holds": status == "holds"}
            | {"by": train.grouping(by), **summarise_neurons(train), "train": summarise(train)}
            | ({} if test is None else {"test": summarise(test)})
        )
    else:
        show(report.summary())
        if advice := _next_step(report, held_out=test is not None):
            show(f"What to try next: {advice}.")
        details = "--verbose adds each check, counterexamples and a table of the classes."
        if verbose or everything:
            details = report.to_text(**listed)
        show("", describe(train, test), "", details)
    return status


def _certify(report: NetworkReport, path: Path, timeout: float | None) -> bool:
    """Write the certificate, unless the algebra or the writing runs out of time."""
    with suppress(UndecidedError), limits.time_limit(timeout):
        report.write_certificate(path)
        return True
    return False


def _next_step(report: NetworkReport, *, held_out: bool) -> str:
    """Return the command or option that is most likely to help, if there is one."""
    coverage, purity = (each.status for each in findings_of(report.classification).values())
    if not report.membership.holds:
        return "a longer --timeout, the default --engines, or fewer inputs or neurons"
    if coverage == "refuted" and not held_out:  # codes by predicted class cover their own inputs
        return "leave out --by label, since the uncovered inputs are ones that the model gets wrong"
    if coverage == "refuted" and len(report.classes) > 1:
        return "`nialg rules` on the same files finds rules for each class, which fit new words too"
    if coverage == "refuted":
        return "`nialg relations` on the same files finds short relations, which fit new words"
    if purity == "refuted":
        return (
            "words with more neurons, if the model has any, or `nialg rules` for the other inputs"
        )
    return "" if held_out else "--test with held-out inputs, since a code covers its own inputs"
