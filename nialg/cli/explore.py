"""`nialg explore`: one HTML page about a network and its data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nialg.cli import loading
from nialg.cli.output import STATUS, Timeout, check_destination, progress
from nialg.errors import InputError
from nialg.explorer.page import explore
from nialg.networks.arrays import check_columns

_LONG_HEADER = 14 * 14


def _option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Page", **settings)


def run(
    model_file: loading.ModelFile,
    data_file: loading.DataFile,
    output: Annotated[Path, _option("The HTML file to write.", "--output", "-o")],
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
    title: Annotated[str | None, _option("Its heading. Default: the model's file name.")] = None,
    shape: Annotated[str | None, _option("How to draw an input: 8,8 or 3,32,32.")] = None,
    feature_names: Annotated[str | None, _option("A name for each input value: a,b,c.")] = None,
    class_names: Annotated[str | None, _option("A name for each class: a,b,c.")] = None,
    max_degree: Annotated[int, _option("List relations up to this degree.", min=1)] = 3,
    engines: Annotated[str, typer.Option(help="auto, all, or names such as bits,flint.")] = "auto",
    jobs: loading.Jobs = None,
    timeout: Timeout = None,
) -> None:
    """Write one HTML page that shows the network, its features and its ideals, offline."""
    if test_labels and not test:
        raise InputError("--test-labels needs --test")
    check_destination(output, model_file, data_file, test, labels, test_labels)
    model = loading.open_model(model_file, activation, factory, lowest_wins)
    train = loading.open_data(data_file, labels, label_column, scale, mean, std)
    unseen = test and loading.open_data(test, test_labels, label_column, scale, mean, std)
    check_columns(train.columns, unseen and unseen.columns, data_file.name)
    # A long header is taken to number the pixels of an image.
    header = train.columns if not shape and len(train.columns or ()) < _LONG_HEADER else None
    classes = len(getattr(model, "classes", ()))
    # The step after the last class is the page itself.
    with (
        loading.workers(jobs) as executor,
        progress("Classes", classes + 1 if classes else None) as advance,
    ):
        page = explore(
            model,
            train.inputs,
            train.labels,
            test=unseen and unseen.inputs,
            test_labels=unseen and unseen.labels,
            by=by,
            layers=loading.numbers(layers, int, "--layers"),
            strict=strict,
            max_degree=max_degree,
            title=model_file.name if title is None else title,
            shape=loading.numbers(shape, int, "--shape"),
            feature_names=_names(feature_names) or header,
            class_names=_names(class_names),
            engines=engines.split(","),
            timeout=timeout,
            executor=executor,
            progress=advance,
        )
    page.save(output)
    print(*page.verdicts, sep="\n")
    print(f"\nOpen in a browser: {output.absolute()}")
    raise typer.Exit(STATUS[page.report.status])


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]
