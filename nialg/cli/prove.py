"""`nialg prove`: what a ReLU network does on every input in a box."""

import math
from pathlib import Path
from typing import Annotated, Any, cast

import numpy as np

import nialg
from nialg import (
    Box,
    InputError,
    Network,
    ReachableCode,
    UndecidedError,
    reachable_code,
    verify,
)
from nialg.arrays import check_columns
from nialg.cli.options.captures import WordOptions
from nialg.cli.options.common import Certificate, Everything, Json, Timeout, option
from nialg.cli.options.data import DataOptions
from nialg.cli.options.model import ModelOptions
from nialg.cli.output import print_json, progress, say, show
from nialg.files.boxes import load_box
from nialg.models.adapters import renamed
from nialg.networks.activations import Activation
from nialg.networks.classes import class_named
from nialg.printing import one_line
from nialg.regions.problem import piecewise_linear
from nialg.storage.writing import check_writable, write_atomically
from nialg.verify.box.report import ARITHMETIC
from nialg.verify.report import LISTED, Report

_TICKS = 10**9  # of the progress bar


def run(
    source: ModelOptions,
    reader: DataOptions,
    words: WordOptions,
    box_file: Annotated[
        Path | None, option("VNN-LIB input bounds, or JSON with lower and upper.", "--box")
    ] = None,
    property_file: Annotated[
        Path | None, option("A VNN-LIB property to check, instead of --box.", "--property")
    ] = None,
    predicted: Annotated[str | None, option("Only the inputs of this class.")] = None,
    relation: Annotated[
        list[str] | None, option("A polynomial that should vanish. Repeatable.")
    ] = None,
    rules: Annotated[
        Path | None, option("A file from 'nialg rules': does each rule hold on the box?")
    ] = None,
    same_model: Annotated[
        bool, option("Take --rules from another model for this one's.", "--assume-same-model")
    ] = False,
    purity: Annotated[bool, option("Is the class a function of the word?", "--purity")] = False,
    sample: Annotated[
        Path | None, option("Inputs: which reachable words have they missed?")
    ] = None,
    max_degree: Annotated[
        int | None, option("Sort the sample's relations up to this degree.", min=0)
    ] = None,
    output: Annotated[
        Path | None, option("Write the words, for nialg ideal.", "--output", "-o")
    ] = None,
    result_file: Annotated[
        Path | None, option("Write the answer to --property as VNN-COMP does.", "--result")
    ] = None,
    certificate: Certificate = None,
    jobs: Annotated[int | None, option("Threads. Default: one for each core.", min=1)] = None,
    timeout: Timeout = 600,
    json: Json = False,
    everything: Everything = False,
) -> str:
    """List the words that a box of inputs gives, or prove a claim about all of them."""
    claims = rules or relation or purity or max_degree is not None or property_file
    more = relation or purity or sample or predicted is not None or words != WordOptions()
    for clash, message in [
        (bool(box_file) == bool(property_file), "give either --box FILE or --property FILE"),
        (
            property_file and more,
            "--property checks the file's own conditions: for a claim about words, use --box",
        ),
        (
            rules and (property_file or more),
            "--rules goes with --box alone: each rule names its own class, layers and strictness",
        ),
        (result_file and not property_file, "--result goes with --property"),
        (
            result_file and certificate and result_file.resolve() == Path(certificate).resolve(),
            "--result and --certificate need a file each",
        ),
        (same_model and not rules, "--assume-same-model goes with --rules"),
        (
            certificate and not claims,
            "--certificate is for a claim, such as --property, --rules, --relation or --purity",
        ),
        (relation and (purity or sample), "--relation goes with neither --purity nor --sample"),
        (
            max_degree is not None and (purity or not sample),
            "--max-degree goes with --sample alone",
        ),
        (
            not sample and reader != DataOptions(),
            "--scale, --mean, --std and the other data options are for --sample: "
            "the box must bound the values that the network itself takes",
        ),
        (purity and predicted is not None, "--purity is about every class: drop --predicted"),
        (output and (claims or sample), "--output is for the list of words alone"),
    ]:
        if clash:
            raise InputError(message)
    box, unchecked = load_box(box_file) if box_file else (None, False)
    if box_file and unchecked:
        if not (claims or sample or output):
            raise InputError(
                f"{box_file} has conditions on outputs, which --box does not check. Check them "
                "with --property, or list the words of its box with -o FILE"
            )
        say(
            f"note: Only the box of {box_file.name} is used. Its conditions on outputs were not "
            "checked: --property checks them."
        )
    network = renamed(piecewise_linear(source.load()), source.classes)
    label = None if predicted is None else class_named(predicted, network.classes)
    inputs = None
    if box and sample:
        from nialg.verify.box.samples import check_sample, inside  # which loads the algebra

        data = reader.read(sample)
        check_columns(network.input_names, data.columns, "the model's inputs")
        inputs = inside(box, data.inputs)
        if left := len(data.inputs) - len(inputs):
            say(f"note: left out {left:,} of {len(data.inputs):,} inputs, outside the box")
    if output:
        check_writable(output)
    if result_file:
        check_writable(result_file)

    result: Report | ReachableCode
    with progress("Searching", _TICKS) as advance:
        common: dict[str, Any] = {
            "timeout": timeout,
            "jobs": jobs,
            "progress": lambda share: advance(math.ceil(share * _TICKS)),
            **({"certificate": certificate} if certificate else {}),
        }
        settings = common | words.keywords()
        if not purity:
            settings["predicted"] = label
        if box is None:
            result = verify.specification(network, cast(Path, property_file), **common)
        elif rules:
            saved = nialg.read_rules(rules).assume_same_model() if same_model else rules
            result = verify.rule(network, box, saved, **common)
        elif purity:
            result = verify.purity(network, box, inputs=inputs, **settings)
        elif relation and len(relation) == 1:
            result = verify.relation(network, box, relation[0], **settings)
        elif relation:
            result = verify.relations(network, box, relation, **settings)
        elif inputs is None:
            result = _reachable(network, box, settings)
        else:
            result = check_sample(network, box, inputs, max_degree, **settings)

    if result_file and isinstance(result, verify.SpecificationReport):
        write_atomically(result_file, _competition_result(result, network).encode())
    strict = words.strict
    if rules and isinstance(result, verify.RulesReport):
        strict = result.reports[0].rule.origin.strict
    asked = {"predicted": label, "strict": strict}
    if isinstance(result, Report):
        _print_report(result, asked if json else None, everything)
        if box and not json and isinstance(result, verify.RelationsReport | verify.RulesReport):
            for kind, listed in result.figures().items():
                _print_list(kind.capitalize(), listed, everything)
        if certificate and not result.holds:
            say(f"note: {certificate} is not written, because the claim was not proved")
        return result.status
    _print_words(result, asked if json else None, everything)
    if output and result.undecided:
        say(f"note: {output} is not written, because a partial code has the wrong ideal")
    elif output:
        write_atomically(output, "".join(f"{word}\n" for word in result).encode())
    return "undecided" if result.undecided else "holds"


def _reachable(network: Network, box: Box, settings: dict[str, Any]) -> ReachableCode:
    try:
        return reachable_code(network, box, **settings)
    except UndecidedError as error:
        say(f"undecided: {error}")
        return cast(ReachableCode, error.partial)


def _competition_result(report: "verify.SpecificationReport", network: Network) -> str:
    """Return the answer, and for "sat" the inputs and outputs of the counterexample."""
    if report.outputs is None:
        return "timeout\n" if "time limit" in report.note else f"{report.answer}\n"
    values = {f"X_{i}": x for i, x in enumerate(report.counterexamples[0].input.tolist())}
    if network.logits == "sigmoid":
        outputs = Activation("sigmoid")(np.array(report.outputs)).tolist()
    else:  # the values after an ending that nialg does not know are better left out
        outputs = () if network.logits else report.outputs
    values |= {f"Y_{j}": y for j, y in enumerate(outputs)}
    lines = (f"({name} {np.format_float_positional(x, trim='0')})" for name, x in values.items())
    return "sat\n(" + "\n ".join(lines) + ")\n"


def _print_report(report: Report, asked: dict[str, Any] | None, everything: bool) -> None:
    listed: dict[str, Any] = {"listed": None} if everything else {}
    if asked:
        print_json(asked | report.to_dict(**listed))
        return
    show(report.to_text(**listed))


def _print_words(code: ReachableCode, asked: dict[str, Any] | None, everything: bool) -> None:
    witnesses, end = list(code.witnesses.values()), None if everything else LISTED
    if asked:
        status = "undecided" if code.undecided else "holds"
        print_json(
            asked
            | {"status": status, "neurons": code.neurons, "words": len(code), "arithmetic": "real"}
            | {"witnesses": [witness.to_dict() for witness in witnesses[:end]]}
            | {"undecided_count": len(code.undecided), "undecided": code.undecided[:end]}
        )
        return
    _print_list(f"Reachable words on {code.neurons} neurons", witnesses, everything)
    _print_list("Undecided", list(code.undecided), everything)
    show(ARITHMETIC)


def _print_list(title: str, items: list[Any], everything: bool) -> None:
    shown = items if everything else items[:LISTED]
    show(f"{title}: {len(items):,}", *map(one_line, shown), sep="\n  ")
    if len(shown) < len(items):
        show(f"  ... and {len(items) - len(shown):,} more; --all prints every one")
