"""`nialg verify`: the theorems on one network and its data."""

from typing import Annotated, Any

from nialg import verify
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.checks import CheckOptions
from nialg.cli.options.common import Certificate, Everything, Json, option
from nialg.cli.output import print_json, say, show
from nialg.cli.summaries import describe, summarise, summarise_neurons
from nialg.errors import InputError, UndecidedError
from nialg.verify.report import worst
from nialg.verify.sample.network import NetworkReport

_FINDINGS = ("coverage", "purity")
_NEEDS_TEST = "--require coverage needs --test: the codes cover their own inputs"


def run(
    given: CaptureOptions,
    checks: CheckOptions,
    require: Annotated[
        list[str] | None, option("Exit with status 1 unless these hold: coverage,purity.")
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
    required = " ".join(require or ()).lower().replace(",", " ").split()
    if unknown := set(required) - set(_FINDINGS):
        raise InputError(f"--require takes coverage and purity, not {min(unknown)!r}")
    by = given.samples.by
    if "coverage" in required and not given.samples.test and by == "predicted":
        raise InputError(_NEEDS_TEST)
    train, test = given.captures(certificate)
    if "coverage" in required and test is None and train.predicted is None:
        raise InputError(_NEEDS_TEST)
    steps = len(train.classes) if len(train.classes) > 1 else None  # a bar of one step would stand
    with checks.keywords(steps) as settings:
        report = verify.network(train, test, by=by, **settings)
    statuses = [report.status]
    if certificate and report.status != "refuted":
        try:
            report.write_certificate(certificate)
        except UndecidedError:
            say("undecided: no certificate was written, because the work did not finish")
            statuses.append("undecided")

    found = report.classification
    if "purity" in required:
        for caveat in found.caveats:
            say(f"warning: {caveat}")
    unmet = [name for name in required if found.status == "refuted" and not getattr(found, name)]
    status = "refuted" if unmet else worst(statuses)
    listed: dict[str, Any] = {"listed": None} if everything else {}
    if json:
        print_json(
            report.to_dict(**listed)
            | {"status": status, "holds": status == "holds", "required": required}
            | {"by": train.grouping(by), **summarise_neurons(train), "train": summarise(train)}
            | ({} if test is None else {"test": summarise(test)})
        )
    else:
        show(report.summary())
        if unmet:
            show(f"Required and refuted: {', '.join(unmet)}.")
        if advice := _next_step(report, held_out=test is not None):
            show(f"What to try next: {advice}.")
        details = "--verbose adds each check, counterexamples and a table of the classes."
        if verbose or everything:
            details = report.to_text(**listed)
        show("", describe(train, test), "", details)
    return status


def _next_step(report: NetworkReport, *, held_out: bool) -> str:
    """Return the command or option that is most likely to help, if there is one."""
    found, several = report.classification, len(report.classes) > 1
    if report.status == "undecided":
        return "a longer --timeout, the default --engines, or fewer inputs or neurons"
    if not found.coverage and not held_out:  # codes by predicted class cover their own inputs
        return "leave out --by label, since the uncovered inputs are ones that the model gets wrong"
    if not found.coverage and several:
        return "`nialg rules` on the same files finds rules for each class, which fit new words too"
    if not found.coverage:
        return "`nialg relations` on the same files finds short relations, which fit new words"
    if not found.purity:
        return (
            "words with more neurons, if the model has any, or `nialg rules` for the other inputs"
        )
    return "" if held_out else "--test with held-out inputs, since a code covers its own inputs"
