"""`nialg rules`: which neurons decide the class."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from nialg import (
    Capture,
    DisagreementError,
    InputError,
    Rules,
    explain,
    find_rules,
    limits,
    prove_rules,
    read_box,
    read_rules,
)
from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.common import Certificate, Everything, Json, Timeout, option
from nialg.cli.output import print_json, progress, say, show
from nialg.cli.summaries import describe, summarise_neurons
from nialg.networks.grading import HEAD
from nialg.rules.rules_file import read_saved
from nialg.storage.writing import check_writable
from nialg.verify.report import Report, Status, worst
from nialg.verify.sample.classification import refuse_repeats
from nialg.verify.sample.rule_ideals import rule_ideals

_LEVELS = 16
_FIGURES = ("coverage", "precision")
_OUTCOMES = {
    "holds": "met",
    "refuted": "refuted",
    "undecided": "undecided, as the rules match no input or tell no two classes apart",
}


def run(
    given: CaptureOptions,
    max_rules: Annotated[
        int | None, option("The most rules for each class. Default: cover every word.", min=1)
    ] = None,
    max_length: Annotated[int | None, option("The most literals in a rule.", min=1)] = None,
    precision: Annotated[
        float | None, option("The least precision of a rule on DATA. Default: 1.", min=0, max=1)
    ] = None,
    proved: Annotated[
        bool,
        option("Prove the rules. Default words: --at @head --levels 16.", "--proved"),
    ] = False,
    box_file: Annotated[
        Path | None, option("Prove them for this box's inputs, and not for every input.", "--box")
    ] = None,
    certificate: Certificate = None,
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
    """Find or prove rules "these neurons on, those off, so class y", or try saved ones."""
    required = _required(require or [])
    finding = {"--max-length": max_length, "--precision": precision}
    proving = {"--box": box_file, "--certificate": certificate}
    if saved:
        _refuse({"--max-rules": max_rules, **finding, **proving}, "finding rules, not for --rules")
    elif proved:
        by_label = given.samples.given_by == "label" or None
        _refuse({**finding, "--by label": by_label}, "observed rules, not for --proved")
    else:
        _refuse(proving, "--proved")
    if required and not (saved or given.samples.test):
        raise InputError("--require needs held-out inputs: give --test, or saved --rules")
    if saved and index is not None and not given.samples.test:
        raise InputError("--explain with --rules needs the training inputs as DATA, and --test")
    box = read_box(box_file) if box_file else None
    model = given.source.load() if proved else None
    rules = read_rules(saved, model=model, timeout=timeout) if saved else None
    if saved and not proved and read_saved(saved).proved:
        say(f"note: {saved.name} says that its rules are proved: add --proved to prove them again")
    check = None
    if rules is not None and given.samples.given_by not in (None, rules.by):
        raise InputError(f"the saved rules are by {rules.by!r}: leave out --by, or find new ones")
    if certificate:
        check_writable(certificate)
    if proved and rules is None and box is None:
        given = _at_head(given)
    train, test = given.captures(output, like=rules if rules and rules.origin.thresholds else None)
    if rules is not None and given.assume_same_model:
        rules = rules.assume_same_model()
    tested = train if test is None else test
    if required and test is not None:
        refuse_repeats(train, test)
    with limits.time_limit(timeout):
        if rules is not None:
            rules = rules.tested_on(tested)
        else:
            least = 1.0 if precision is None else precision
            options: dict[str, Any] = {"max_rules": max_rules, "held_out": test}
            with progress("Classes", len(train.classes)) as advance:
                if model:
                    options |= {"box": box, "certificate": certificate}
                    rules = prove_rules(model, train, progress=advance, **options)
                else:
                    options |= {"max_length": max_length, "precision": least}
                    rules = find_rules(train, by=given.samples.by, progress=advance, **options)
            if not proved and (max_rules, max_length) == (None, None):
                _note_shared_words(rules)
            check = _checked(rules, train) if least == 1 else None
        told = None if index is None else explain(tested, index, train, rules=rules, by=rules.by)
    verdicts = {name: _verdict(rules, name, least) for name, least in required.items()}
    status = worst([*verdicts.values(), *([] if check is None else [check.status])])
    if saved and required and status == "holds":
        _refuse_training_inputs(rules, None if test is None else train)
    if output:
        rules.save(output)
    unmet = [name for name, verdict in verdicts.items() if verdict != "holds"]
    if json:
        print_json(
            {"status": status, "holds": status == "holds"}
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
        named = [name for name in required if verdicts[name] == status] or required
        figures = ", ".join(f"{name} of at least {required[name]}" for name in named)
        parts.append(f"Required and {_OUTCOMES[status]}: {figures}.")
    show(*parts, sep="\n\n")
    return status


def _refuse(options: Mapping[str, object], purpose: str) -> None:
    for flag, value in options.items():
        if value is not None:
            raise InputError(f"{flag} is for {purpose}")


def _at_head(given: CaptureOptions) -> CaptureOptions:
    """Read graded words at the head, where the user chose nothing else."""
    if given.like:
        return given
    words = replace(given.words, levels=given.words.levels or _LEVELS)
    at = given.sites.at or (None if words.layers else [HEAD])
    return replace(given, words=words, sites=replace(given.sites, at=at))


def _note_shared_words(rules: Rules) -> None:
    if shared := rules.training.inputs - rules.training.matched:
        say(
            f"note: no rule matches {shared:,} of the inputs in DATA, because other classes have "
            "the same words: use a lower --precision, or more neurons if the model has any"
        )


def _checked(rules: Rules, train: Capture) -> Report:
    """Check the ideals of rules that have no exception."""
    with progress("Checking the ideals"):
        check = rule_ideals(rules, train)
    if witness := next(iter(check.counterexamples), None):
        raise DisagreementError(str(witness), witness)
    return check


def _refuse_training_inputs(rules: Rules, data: Capture | None) -> None:
    """Refuse to pass saved rules on inputs that may be among those that they were found on.

    A rules file holds no words. So the tested inputs must exceed one of its counts, or `data`,
    which they are known not to repeat, must be the training inputs.
    """
    if _within_training(rules) and not (data and rules.tested_on(data).held_out == rules.training):
        raise InputError(
            "these inputs may not be held out: every count fits the rules' own training inputs. "
            "To tell them apart, give the training inputs as DATA, and these as --test"
        )


def _within_training(rules: Rules) -> bool:
    """Whether no count on the tested inputs is above the same count on the training inputs."""
    old = rules.training
    new = rules.held_out or old
    counts = [
        (new.exact, old.exact),
        (new.matched - new.exact, old.matched - old.exact),
        (new.inputs - new.matched, old.inputs - old.matched),
    ]
    for rule in rules:
        if rule.support:  # a rule that was typed into the file has no counts
            counts.append((rule.held_out_support or 0, rule.support))
            counts.append((rule.held_out_exceptions or 0, rule.exceptions))
    return all(tested <= trained for tested, trained in counts)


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


def _verdict(rules: Rules, name: str, least: float) -> Status:
    """Compare one held-out figure with its least value. Vacuous rules never pass."""
    figure = getattr(rules.held_out, name)
    if figure is not None and figure < least:
        return "refuted"
    tested = any(rule.held_out_support and (rule.on or rule.off) for rule in rules)
    return "holds" if tested else "undecided"
