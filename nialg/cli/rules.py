"""`nialg rules`: which neurons decide the class."""

from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from nialg import limits
from nialg.analysis.explanation import explain
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.common import Everything, Json, Timeout, option
from nialg.cli.output import print_json, progress, say, show
from nialg.cli.summaries import describe, summarise_neurons
from nialg.errors import DisagreementError, InputError
from nialg.networks.capture import Capture
from nialg.rules.finding import find_rules
from nialg.rules.rules import Rules, Score
from nialg.rules.rules_file import read_rules
from nialg.verify.report import Report
from nialg.verify.sample.rule_ideals import rule_ideals

_FIGURES = ("coverage", "precision")


def run(
    given: CaptureOptions,
    max_rules: Annotated[
        int | None, option("The most rules for each class. Default: cover every word.", min=1)
    ] = None,
    precision: Annotated[
        float | None, option("The least precision of a rule on DATA. Default: 1.", min=0, max=1)
    ] = None,
    saved: Annotated[
        Path | None, option("Try these saved rules, on --test or else on DATA.", "--rules")
    ] = None,
    require: Annotated[
        list[str] | None,
        option("Exit with status 1 below these held-out figures: coverage=0.5,precision=0.99."),
    ] = None,
    index: Annotated[
        int | None, option("Explain the test input at this position, from 0.", "--explain", min=0)
    ] = None,
    output: Annotated[Path | None, option("Save the rules as JSON.", "--output", "-o")] = None,
    timeout: Timeout = None,
    json: Json = False,
    everything: Everything = False,
) -> str:
    """Find rules of the form "these neurons on, those off, so class y", or try saved ones."""
    required = _required(require or [])
    if saved and (max_rules, precision) != (None, None):
        raise InputError("--max-rules and --precision are for finding rules, not for --rules")
    if required and not (saved or given.samples.test):
        raise InputError("--require needs held-out inputs: give --test, or saved --rules")
    if saved and index is not None and not given.samples.test:
        raise InputError("--explain with --rules needs the training inputs as DATA, and --test")
    rules, check = read_rules(saved) if saved else None, None
    if rules is not None and given.samples.given_by not in (None, rules.by):
        raise InputError(f"the saved rules are by {rules.by!r}: leave out --by, or find new ones")
    train, test = given.captures(output)
    tested = train if test is None else test
    with limits.time_limit(timeout):
        if rules is None:
            least = 1.0 if precision is None else precision
            rules, check = _find(train, test, given.samples.by, max_rules, least)
        else:
            rules = rules.tested_on(tested)
            _warn_if_not_held_out(rules)
        told = None if index is None else explain(tested, index, train, rules=rules, by=rules.by)
    if output:
        rules.save(output)
    unmet = [name for name, least in required.items() if _below(rules.held_out, name, least)]
    status = "refuted" if unmet else "holds" if check is None else check.status
    if json:
        print_json(
            {"format": 1, "status": status, "holds": status == "holds"}
            | {"required": required, "unmet": unmet}
            | {"check": None if check is None else check.to_dict()}
            | {"explanation": told and told.to_dict()}
            | summarise_neurons(train)
            | rules.to_dict()
        )
        return status
    listed: dict[str, Any] = {"listed": None} if everything else {}
    parts = [rules.to_text(**listed)] if saved else [describe(train, test), rules.to_text(**listed)]
    if check is not None:
        parts.append(check.to_text(routes=everything))
    if told:
        parts.append(repr(told))
    if required:
        figures = ", ".join(f"{name} of at least {required[name]}" for name in unmet or required)
        parts.append(f"Required and {'refuted' if unmet else 'met'}: {figures}.")
    show(*parts, sep="\n\n")
    return status


def _find(
    train: Capture, test: Capture | None, by: str, max_rules: int | None, precision: float
) -> tuple[Rules, Report | None]:
    """Find the rules and, unless they may have exceptions, check their ideals."""
    with progress("Classes", len(train.classes)) as advance:
        rules = find_rules(
            train, max_rules=max_rules, precision=precision, held_out=test, by=by, progress=advance
        )
    if max_rules is None and (shared := rules.training.inputs - rules.training.matched):
        say(
            f"note: no rule matches {shared:,} of the inputs in DATA, because other classes have "
            "the same words: use a lower --precision, or more neurons if the model has any"
        )
    if precision < 1:
        return rules, None
    with progress("Checking the ideals"):
        check = rule_ideals(rules, train)
    if witness := next(iter(check.counterexamples), None):
        raise DisagreementError(str(witness), witness)
    return rules, check


def _warn_if_not_held_out(rules: Rules) -> None:
    same = all(rule.support == rule.held_out_support for rule in rules)
    if same and rules.held_out == rules.training:
        say(
            "warning: every count equals that on the rules' training inputs. If these are the "
            "same inputs, then they are not held out, and the figures show nothing new."
        )


def _required(texts: list[str]) -> dict[str, float]:
    """Read the least value of each figure, given as a fraction or as a percentage."""
    required: dict[str, float] = {}
    for part in ",".join(texts).split(",") if texts else ():
        name, _, number = map(str.strip, part.lower().replace(">=", "=").partition("="))
        least = -1.0
        with suppress(ArithmeticError):
            least = float(Decimal(number.removesuffix("%")) / (100 if "%" in number else 1))
        if name not in _FIGURES or not 0 <= least <= 1:
            raise InputError(
                "--require takes a least coverage or precision from 0 to 1, as in "
                f"coverage=0.5,precision=0.99, not {part!r}"
            )
        required[name] = max(least, required.get(name, 0.0))
    return required


def _below(score: Score | None, name: str, least: float) -> bool:
    """Rules that match nothing have no precision, so they meet no requirement on it."""
    figure = getattr(score, name)
    return figure is None or figure < least
