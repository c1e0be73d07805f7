"""The options that say where a command's words come from, and which bits make one up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import nialg
from nialg import InputError
from nialg.cli.options.common import BatchSize, option, refuse, split
from nialg.cli.options.data import SampleOptions
from nialg.cli.options.model import ModelOptions
from nialg.cli.output import progress
from nialg.files.data.reading import Data, NamedData
from nialg.models.batches import length
from nialg.models.capture import capture_with
from nialg.models.options import Options
from nialg.models.protocol import Model
from nialg.networks.capture import Capture, aligned, read_capture
from nialg.networks.capture_file import is_capture
from nialg.storage.reading import about
from nialg.storage.writing import check_writable

Like = Annotated[
    Path | None,
    option("Read the words as this saved capture or these rules did.", panel="Words"),
]


@dataclass(frozen=True)
class WordOptions:
    """Which bits make up a word."""

    layers: Annotated[
        str | None, option("The layers in a word: 1,2. Default: all hidden layers.", panel="Words")
    ] = None
    strict: Annotated[
        bool, option("A neuron fires only above 0, not at 0.", "--strict", panel="Words")
    ] = False
    levels: Annotated[
        int | None,
        option("Graded words: up to this many thresholds a neuron.", panel="Words", min=1),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return these options as the library's keyword arguments."""
        graded = {} if self.levels is None else {"levels": self.levels}
        return {"layers": split(self.layers, "--layers", int), "strict": self.strict, **graded}


@dataclass(frozen=True)
class SiteOptions:
    """Where in a model the bits are read."""

    at: Annotated[
        list[str] | None,
        option("Sites to read: a name from 'nialg sites', a glob or @head.", panel="Words"),
    ] = None
    pool: Annotated[
        str | None,
        option("For positions: max (default), mean, first, last, none or each.", panel="Words"),
    ] = None
    axis: Annotated[
        int | None, option("The axis of the channels, where 0 is the batch.", panel="Words")
    ] = None
    skip_tokens: Annotated[
        str | None, option("Ids of tokens to leave out of the pooling: 101,102.", panel="Words")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the options that were given as the library's keyword arguments."""
        # A comma between brackets belongs to a glob.
        at = self.at and [n.strip() for text in self.at for n in re.split(r",(?![^[]*])", text)]
        tokens = split(self.skip_tokens, "--skip-tokens", int)
        given = vars(self) | {"at": at or None, "skip_tokens": tokens}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class CaptureOptions:
    """Where a command's words come from: a model and its data, or saved captures."""

    source: ModelOptions
    samples: SampleOptions
    words: WordOptions
    sites: SiteOptions
    batch_size: BatchSize = None
    assume_same_model: Annotated[
        bool,
        option(
            "Compare with captures or rules of another model or preprocessing.",
            "--assume-same-model",
            panel="Words",
        ),
    ] = False

    like: Like = None

    def captures(
        self, output: Path | None = None, like: Any = None
    ) -> tuple[Capture, Capture | None]:
        """Return the capture of the training inputs, and that of the test inputs if any.

        `output` is a file that the command will write. It is checked before the long work.
        `like` is as for `capture`, and stands in for --like. Test inputs are graded as the
        training inputs are.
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
        if self.like:
            refuse("--like, which says how the words are read", self.words)
            refuse("--like, which says how the words are read", self.sites)
            like = read_capture(self.like) if is_capture(self.like) else nialg.read_rules(self.like)
        found = []
        if model:
            columns = getattr(datasets[0], "columns", None)
            found.append(self._capture(model, datasets[0], like, columns))
            like = found[0] if found[0].thresholds else like
            found += [self._capture(model, data, like, columns) for data in datasets[1:]]
        datasets.clear()  # importing torch keeps this frame alive, and the inputs would stay too
        train, *held_out = [*found, *saved]
        if self.assume_same_model:
            held_out = [seen.assume_same_model() for seen in held_out]
        return aligned(train, *held_out) if held_out else (train, None)

    def keywords(self) -> dict[str, Any]:
        """Return how to read a model's words, as the library's keyword arguments."""
        return self.words.keywords() | self.sites.keywords() | {"batch_size": self.batch_size}

    def _capture(
        self, model: Model, data: Data | NamedData, like: Any, columns: Sequence[str] | None
    ) -> Capture:
        settings: dict[str, Any] = self.keywords() | {"classes": self.source.classes}
        if like is not None:
            settings = {name: settings.get(name) for name in ("axis", "batch_size", "classes")}
        preprocessing = self.samples.reader.preprocessing()
        if like is not None and self.samples.by_position:
            columns = None  # so they take the names that `like` has
        if columns and preprocessing != "none" and (like is not None or self.words.levels):
            columns = [f"scaled {name}" for name in columns]  # thresholds are in the model's units
        with progress("Reading words", length(data.inputs)) as advance:
            options = Options(**settings, like=like, columns=columns)
            seen = capture_with(model, data.inputs, data.labels, options, advance)
        return replace(seen, preprocessing=preprocessing)

    def _read(self, path: Path) -> Capture:
        seen = read_capture(path)
        with about(path):
            if self.words.strict and not seen.strict:
                raise InputError("it was captured without --strict: capture the words again")
            most = max(map(len, seen.thresholds or [()]))
            if self.words.levels and not 0 < most <= self.words.levels:
                raise InputError("it was captured with other --levels: capture the words again")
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
        for group in self.source, self.sites, samples.reader:
            refuse(what, group)
        for options in self, samples:
            refuse(what, options, only=["batch_size", "labels", "like"])
