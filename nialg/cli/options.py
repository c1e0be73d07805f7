"""The options that several commands share, each declared once.

A group of options is a dataclass. A command that takes a group as a parameter gets all of its
fields as options, so a new field here reaches every command that uses the group.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import MISSING, dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import nialg
from nialg.cli.output import progress, say
from nialg.errors import InputError
from nialg.formats.atomic import check_writable
from nialg.formats.captures import is_capture, read_capture
from nialg.formats.data.named_inputs import NamedData, read_named_inputs
from nialg.formats.data.reading import Data, compare_columns, read_data
from nialg.formats.files import about
from nialg.models.adapters import as_model
from nialg.models.batches import length
from nialg.models.protocol import Model
from nialg.networks.recording import Capture, aligned


def option(text: str, *flags: str, panel: str | None = None, **settings: Any) -> Any:
    """Declare an option with its help text. `panel` is its heading in --help."""
    return typer.Option(*flags, help=text, rich_help_panel=panel, **settings)


def argument(name: str, text: str) -> Any:
    """Declare a positional argument with its help text."""
    return typer.Argument(metavar=name, help=text)


Json = Annotated[bool, option("Print one JSON object.", "--json")]
Everything = Annotated[bool, option("Print all of a large result.", "--all")]
Timeout = Annotated[float | None, option("Seconds after which the answer is 'undecided'.", min=0)]
Certificate = Annotated[Path | None, option("Write a certificate for 'nialg check' to this file.")]
DataFile = Annotated[Path | None, argument("DATA", "The inputs: IDX, .npy, .npz, .pt or CSV.")]
Labels = Annotated[Path | None, option("A file with the labels of DATA.", panel="Data")]
BatchSize = Annotated[int | None, option("Inputs computed at once.", panel="Model", min=1)]
Header = Annotated[
    bool | None,
    option("Whether a table's first row is a header.", "--header/--no-header", panel="Data"),
]
Columns = Annotated[
    str | None,
    option("A table's columns to use, by name or position from 0: a,b or 1-784.", panel="Data"),
]


@dataclass(frozen=True)
class ModelOptions:
    """Which model to load, and how to read its file."""

    model_file: Annotated[
        Path,
        argument("MODEL", "A state dict, ONNX, .nnet or saved network. A capture is MODEL DATA."),
    ]
    activation: Annotated[
        str | None,
        option("A state dict's activation, or one for each layer: relu,tanh.", panel="Model"),
    ] = None
    factory: Annotated[
        str | None,
        option("Your own class for a state dict: file.py:factory.", "--model", panel="Model"),
    ] = None
    lowest_wins: Annotated[
        bool, option("The class is the lowest output.", "--lowest-wins", panel="Model")
    ] = False
    normalised: Annotated[
        bool,
        option("Inputs are in a .nnet file's normalised units.", "--normalised", panel="Model"),
    ] = False
    class_names: Annotated[
        str | None,
        option("A name for each class, in the order of the outputs: a,b,c.", panel="Model"),
    ] = None

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes, if the user gave any. An empty text says there are none."""
        return [] if self.class_names == "" else names(self.class_names)

    def load(self) -> Model:
        """Load the model, and say what had to be assumed about it."""
        from nialg.formats.models.loading import load_any

        if is_capture(self.model_file):
            raise InputError(
                f"{self.model_file} is a saved capture, which holds only words, and this command "
                "needs the model itself"
            )
        with redirect_stdout(sys.stderr):  # the user's own class may print
            loaded = load_any(
                self.model_file,
                activation=split(self.activation, "--activation"),
                model=self.factory,
                lowest_wins=self.lowest_wins or None,
                normalised=self.normalised,
            )
        for assumption in loaded.assumptions:
            say(f"note: {assumption}")
        return as_model(loaded.model)


@dataclass(frozen=True)
class WordOptions:
    """Which bits make up a word."""

    layers: Annotated[
        str | None, option("The layers in a word: 1,2. Default: all hidden layers.", panel="Words")
    ] = None
    strict: Annotated[
        bool, option("A neuron fires only above 0, not at 0.", "--strict", panel="Words")
    ] = False

    def keywords(self) -> dict[str, Any]:
        """Return these options as the library's keyword arguments."""
        return {"layers": split(self.layers, "--layers", int), "strict": self.strict}


@dataclass(frozen=True)
class SiteOptions:
    """Where in a model the bits are read."""

    at: Annotated[
        list[str] | None,
        option("Sites to read, by name or glob; 'nialg sites' lists them.", panel="Words"),
    ] = None
    pool: Annotated[
        str | None,
        option("For positions: max (default), mean, first, last, none or each.", panel="Words"),
    ] = None
    axis: Annotated[
        int | None, option("The axis of the channels, where 0 is the batch.", panel="Words")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the options that were given as the library's keyword arguments."""
        # A comma between brackets belongs to a glob.
        at = self.at and [n.strip() for text in self.at for n in re.split(r",(?![^[]*])", text)]
        given = vars(self) | {"at": at or None}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class DataOptions:
    """How to read a file of inputs."""

    label_column: Annotated[
        str | None, option("A table's label column, by name or position from 0.", panel="Data")
    ] = None
    header: Header = None
    columns: Columns = None
    scale: Annotated[
        str | None, option("Each input x becomes (x / scale - mean) / std.", panel="Data")
    ] = None
    mean: Annotated[
        str | None, option("One number, or one for each channel or feature.", panel="Data")
    ] = None
    std: Annotated[
        str | None, option("One number, or one for each channel or feature.", panel="Data")
    ] = None

    def preprocessing(self) -> str:
        """Say what is done to the inputs, in the same words whenever it is the same."""
        steps = []
        for name, neutral in ("scale", 1), ("mean", 0), ("std", 1):
            values = np.ravel(split(getattr(self, name), f"--{name}", float) or neutral)
            if (values != neutral).any():
                shown = values[:1] if (values == values[0]).all() else values
                steps.append(f"{name} {','.join(f'{value:.15g}' for value in shown)}")
        return ", ".join(steps) or "none"

    def read(self, path: Path, labels: Path | None = None) -> Data:
        """Read and preprocess a file of inputs, and pass on any warnings."""
        if is_capture(path):
            raise InputError(
                f"{path} is a saved capture, which holds only words, and this command needs the "
                "inputs themselves"
            )
        column = self.label_column
        data = read_data(
            path,
            labels=labels,
            label_column=int(column) if column and column.removeprefix("-").isdecimal() else column,
            header=self.header,
            columns=self.columns,
            scale=split(self.scale, "--scale", float),
            mean=split(self.mean, "--mean", float),
            std=split(self.std, "--std", float),
        )
        for warning in data.warnings:
            say(f"warning: {path.name}: {warning}")
        return data


@dataclass(frozen=True)
class SampleOptions:
    """The inputs that the codes are made from, and those that they are tested on."""

    reader: DataOptions
    data_file: DataFile = None
    test: Annotated[
        Path | None,
        option("Held-out inputs, or their capture. Default: DATA itself.", panel="Data"),
    ] = None
    labels: Labels = None
    test_labels: Annotated[
        Path | None, option("A file with the labels of the test inputs.", panel="Data")
    ] = None
    given_by: Annotated[
        str | None,
        option(
            "Group the inputs by 'predicted' class (default) or 'label'.", "--by", panel="Words"
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.test_labels and not self.test:
            raise InputError("--test-labels needs --test")

    @property
    def by(self) -> str:
        """How the inputs are grouped, unless saved rules say how."""
        return "predicted" if self.given_by is None else self.given_by

    def read(self) -> tuple[Data, Data | None]:
        """Read the training inputs, and the test inputs if there are any."""
        train = self.reader.read(self._data_file(), self.labels)
        if not self.test:
            return train, None
        test = self.reader.read(self.test, self.test_labels)
        for warning in compare_columns(train, test):
            say(f"warning: {warning}")
        return train, test

    def read_for(self, model: Model) -> list[Data | NamedData]:
        """Read the training inputs and any test inputs, by name if the model takes several."""
        if len(model.arguments) < 2:
            return [data for data in self.read() if data]
        refuse("a model with several inputs", self.reader)
        files = (self._data_file(), self.labels), (self.test, self.test_labels)
        return [read_named_inputs(path, model.arguments, labels) for path, labels in files if path]

    def _data_file(self) -> Path:
        if self.data_file is None:
            raise InputError("Missing argument 'DATA': only a saved capture stands alone")
        if is_capture(self.data_file):
            raise InputError(
                f"{self.data_file} is a saved capture, which stands for both MODEL and DATA: "
                "leave out the model"
            )
        return self.data_file


@dataclass(frozen=True)
class CaptureOptions:
    """Where a command's words come from: a model and its data, or saved captures."""

    source: ModelOptions
    samples: SampleOptions
    words: WordOptions
    sites: SiteOptions
    batch_size: BatchSize = None

    def captures(self, output: Path | None = None) -> tuple[Capture, Capture | None]:
        """Return the capture of the training inputs, and that of the test inputs if any.

        `output` is a file that the command will write. It is checked before the long work.
        """
        samples, first, test = self.samples, self.source.model_file, self.samples.test
        saved = []
        if is_capture(first):
            saved.append(self._read(first))
            self._refuse_running()
        if test and (saved or is_capture(test)):
            refuse("a saved capture, which holds its own labels", samples, only=["test_labels"])
            if test.is_file() and not is_capture(test):
                raise InputError(
                    f"{first} is a saved capture, so there is no model to run on {test}: "
                    "capture those inputs too, and pass their capture as --test"
                )
            saved.append(self._read(test))
            samples = replace(samples, test=None)
        model = None if is_capture(first) else self.source.load()
        datasets = samples.read_for(model) if model else []
        if output:
            check_writable(output)
        train, *held_out = [*(self._capture(model, data) for data in datasets if model), *saved]
        return aligned(train, *held_out) if held_out else (train, None)

    def _capture(self, model: Model, data: Data | NamedData) -> Capture:
        settings = self.words.keywords() | self.sites.keywords()
        settings |= {"classes": self.source.classes, "batch_size": self.batch_size}
        with redirect_stdout(sys.stderr), progress("Reading words", length(data.inputs)) as advance:
            seen = nialg.capture(model, data.inputs, data.labels, progress=advance, **settings)
        return replace(seen, preprocessing=self.samples.reader.preprocessing())

    def _read(self, path: Path) -> Capture:
        seen = read_capture(path)
        with about(path):
            if self.words.strict and not seen.strict:
                raise InputError("it was captured without --strict: capture the words again")
            return seen.select_layers(self.words.keywords()["layers"])

    def _refuse_running(self) -> None:
        """Refuse whatever says how to run a model, since a saved capture runs none."""
        samples, name = self.samples, self.source.model_file
        if samples.data_file:
            raise InputError(
                f"{name} is a saved capture, which stands for both MODEL and DATA: leave out "
                f"{samples.data_file}, or pass it as --test if it is a capture of held-out inputs"
            )
        what = f"{name}, a saved capture: give it to nialg capture, with the model and the data"
        for group in self, self.source, self.sites, samples.reader:
            refuse(what, group)
        refuse(what, samples, only=["labels"])


@dataclass(frozen=True)
class CheckOptions:
    """How the algebra is run."""

    engines: Annotated[str, option("auto, all, or engines such as bits,flint.")] = "auto"
    jobs: Annotated[
        int | None, option("Classes worked on at once. Default: one a core, up to 4.", min=1)
    ] = None
    timeout: Timeout = None

    @contextmanager
    def keywords(self, steps: int | None) -> Iterator[dict[str, Any]]:
        """Yield these options as keyword arguments, with threads and a bar of so many steps."""
        # Threads are enough, because the kernels release the GIL.
        executor = ThreadPoolExecutor(self.jobs or min(os.cpu_count() or 1, 4))
        settings = {"engines": names(self.engines), "timeout": self.timeout, "executor": executor}
        try:
            with progress("Classes", steps) as advance:
                yield settings | {"progress": advance}
        finally:
            executor.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a job


def refuse(what: str, group: Any, only: Sequence[str] | None = None) -> None:
    """Refuse any option of a group that the user gave, as one that does not apply to `what`."""
    for each in fields(group):
        given = each.default is not MISSING and getattr(group, each.name) != each.default
        if given and (only is None or each.name in only):
            flag = "model" if each.name == "factory" else each.name.replace("_", "-")
            raise InputError(f"--{flag} does not apply to {what}")


def names(text: str | None) -> list[str] | None:
    """Split an option's text at its commas. None stays None."""
    return None if text is None else [name.strip() for name in text.split(",")]


def split(text: str | None, flag: str, kind: Callable[[str], Any] = str.strip) -> Any:
    """Read an option's text as one value, or as a list if it has commas. None stays None."""
    if text is None:
        return None
    try:
        values = [kind(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{flag} takes numbers separated by commas, not {text!r}") from None
    return values if len(values) > 1 else values[0]
