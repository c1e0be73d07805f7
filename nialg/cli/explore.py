"""`nialg explore`: one HTML page about a model and its data, or about a saved capture."""

import re
from pathlib import Path
from typing import Annotated, Any

from nialg.cli.options.captures import CaptureOptions
from nialg.cli.options.checks import CheckOptions
from nialg.cli.options.common import names, option, refuse, split
from nialg.cli.output import say, show
from nialg.errors import InputError
from nialg.explorer.layout import Shape, shape_of_columns
from nialg.explorer.page import explore
from nialg.networks.capture_file import is_capture
from nialg.storage.reading import as_json, as_text, opened
from nialg.storage.writing import check_writable
from nialg.verify.report import worst


def run(
    words: CaptureOptions,
    checks: CheckOptions,
    output: Annotated[Path, option("The HTML file to write.", "--output", "-o", panel="Page")],
    title: Annotated[
        str | None, option("The heading. Default: the model's file name.", panel="Page")
    ] = None,
    show_inputs: Annotated[
        bool,
        option(
            "Draw the inputs and feature maps. Whoever has the page then has the data.",
            "--show-inputs",
            panel="Page",
        ),
    ] = False,
    texts: Annotated[
        Path | None,
        option("Sentences to show: one a line, or a .json list of texts or tokens.", panel="Page"),
    ] = None,
    test_texts: Annotated[Path | None, option("The same for --test.", panel="Page")] = None,
    shape: Annotated[
        str | None, option("Draw an input as an image of this shape: 8,8 or 3,32,32.", panel="Page")
    ] = None,
    feature_names: Annotated[
        str | None, option("A name for each value of an input: a,b,c.", panel="Page")
    ] = None,
    max_degree: Annotated[int, option("List relations to this degree.", panel="Page", min=1)] = 3,
) -> str:
    """Write one HTML page that shows a model's neurons, rules and ideals, offline."""
    file = words.source.model_file
    sentences = {"texts": _read_texts(texts), "test_texts": _read_texts(test_texts)}
    if is_capture(file):
        if shape or feature_names is not None:
            flag = "--shape" if shape else "--feature-names"
            raise InputError(f"{flag} does not apply to a saved capture, which holds no inputs")
        train, test = words.captures(output)
        arguments: dict[str, Any] = {"model": train, "test": test}
    else:
        refuse("nialg explore: give it to nialg capture, and explore that", words, only=["like"])
        arguments = _model_and_data(words, split(shape, "--shape", int), names(feature_names))
        check_writable(output)
    classes = arguments["model"].classes
    steps = classes and len(classes) + 1  # the last step is the page itself
    with checks.keywords(steps or None) as settings:
        page = explore(
            by=words.samples.by,
            max_degree=max_degree,
            title=file.name if title is None else title,
            show_inputs=show_inputs,
            **sentences,
            **arguments,
            **settings,
        )
    page.save(output)
    holds = (
        "your inputs"
        if show_inputs or texts or test_texts
        else "no input; --show-inputs adds pictures"
    )
    if page.unfinished:
        say(f"undecided: the time ran out, so the page lacks its {', '.join(page.unfinished)}")
    show(
        *page.verdicts,
        "" if is_capture(file) and not (texts or test_texts) else f"\nThe page holds {holds}.",
        f"Open in a browser: {output.absolute()}",
    )
    return worst([page.report.status, "undecided" if page.unfinished else "holds"])


def _read_texts(path: Path | None) -> Any:
    """Read a JSON list, or a text from each line."""
    if path is None:
        return None
    with opened(path) as data:
        text = as_text(data)
        if path.suffix.lower() == ".json":
            return as_json(text)
        # str.splitlines would also end a line at characters that may lie within a sentence.
        return re.split(r"\r\n?|\n", text.rstrip("\r\n"))


def _model_and_data(
    words: CaptureOptions, shape: Shape, listed: list[str] | None
) -> dict[str, Any]:
    """Load the model and read the data, as the arguments of `explore`."""
    model = words.source.load()
    train, *held_out = words.samples.read_for(model)
    columns = getattr(train, "columns", None)
    prepared = words.samples.reader.preprocessing()
    if columns and not (shape or listed):
        shape = shape_of_columns(columns)
    return {
        "model": model,
        "inputs": train.inputs,
        "labels": train.labels,
        "test": held_out[0].inputs if held_out else None,
        "test_labels": held_out[0].labels if held_out else None,
        "shape": shape,
        "feature_names": listed or columns,
        "class_names": words.source.classes,
        "preprocessing": None if prepared == "none" else prepared,
        **words.keywords(),
    }
