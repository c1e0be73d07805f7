"""`nialg verify`: the theorems on one network and its data."""

from itertools import groupby
from typing import Annotated, Any

import typer

from nialg import verify
from nialg.cli import loading
from nialg.cli.output import STATUS, Everything, Json, Timeout, print_json, progress
from nialg.errors import InputError
from nialg.networks.recording import Capture
from nialg.verify.report import worst

_FINDINGS = ("coverage", "purity")


def run(
    model_file: loading.ModelFile,
    data_file: loading.DataFile,
    test: loading.TestFile = None,
    labels: loading.LabelsFile = None,
    test_labels: loading.TestLabelsFile = None,
    label_column: loading.LabelColumn = None,
    scale: loading.Scale = None,
    mean: loading.Mean = None,
    std: loading.Std = None,
    by: loading.By = "predicted",
    layers: loading.Layers = None,
    strict: loading.Strict = False,
    activation: loading.Activation = None,
    factory: loading.Factory = None,
    lowest_wins: loading.LowestWins = False,
    require: Annotated[
        str, typer.Option(help="Findings that must hold for status 0: coverage,purity.")
    ] = "",
    engines: Annotated[str, typer.Option(help="auto, all, or names such as bits,flint.")] = "auto",
    jobs: loading.Jobs = None,
    timeout: Timeout = None,
    json: Json = False,
    everything: Everything = False,
) -> None:
    """Check Theorem 3.2, Lemma 3.5 and Theorem 3.6 on a network and its data."""
    required = [name.strip().lower() for name in require.split(",") if name.strip()]
    if unknown := set(required) - set(_FINDINGS):
        raise InputError(f"--require takes coverage and purity, not {min(unknown)!r}")
    if test_labels and not test:
        raise InputError("--test-labels needs --test")
    model = loading.open_model(model_file, activation, factory, lowest_wins)
    train, *held_out = (
        loading.record(
            model, loading.open_data(path, names, label_column, scale, mean, std), layers, strict
        )
        for path, names in [(data_file, labels), (test, test_labels)]
        if path
    )
    with loading.workers(jobs) as executor, progress("Classes", len(train.classes)) as advance:
        report = verify.network(
            train,
            *held_out,
            by=by,
            engines=engines.split(","),
            timeout=timeout,
            executor=executor,
            progress=advance,
        )

    found = report.classification
    unmet = [name for name in required if found.status == "refuted" and not getattr(found, name)]
    status = worst([report.status, "refuted" if unmet else "holds"])
    listed: dict[str, Any] = {"listed": None} if everything else {}
    if json:
        summaries = dict(zip(("train", "test"), map(_summary, [train, *held_out]), strict=False))
        print_json(
            report.to_dict(**listed)
            | {"status": status, "holds": status == "holds", "required": required, "by": by}
            | {"strict": strict, "neurons": [neuron._asdict() for neuron in train.neurons]}
            | summaries
        )
    else:
        print(describe(train, *held_out), report.to_text(**listed), sep="\n\n")
        if unmet:
            print(f"\nRequired and refuted: {', '.join(unmet)}.")
    raise typer.Exit(STATUS[status])


def _summary(seen: Capture) -> dict[str, Any]:
    return {"inputs": len(seen), "ties": seen.ties, "accuracy": seen.accuracy}


def describe(train: Capture, test: Capture | None = None) -> str:
    """Which layer and unit each variable is, and the size, ties and accuracy of the data."""
    spans = []
    for layer, group in groupby(enumerate(train.neurons, 1), lambda pair: pair[1].layer):
        first, *rest = (number for number, _ in group)
        units = f"x{first}..x{rest[-1]} = units 0..{len(rest)}" if rest else f"x{first} = unit 0"
        spans.append(f"{units} of layer {layer}")
    lines = [f"Neurons: {', '.join(spans)}"]
    for name, seen in ("Codes from", train), ("Tested on", test):
        if seen is None:
            lines.append(f"{name}: the same inputs")
        else:
            accuracy = "" if seen.accuracy is None else f", accuracy {seen.accuracy:.2%}"
            lines.append(f"{name}: {len(seen):,} inputs, {seen.ties:,} ties{accuracy}")
    return "\n".join(lines)
