"""The options that say which inputs to read, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from nialg.cli.options.common import Columns, DataFile, Header, Labels, option, refuse, split
from nialg.errors import InputError
from nialg.files.data.reading import Data, NamedData, read_data, read_named_inputs
from nialg.models.protocol import Model
from nialg.networks.capture_file import is_capture

ByPosition = Annotated[
    bool,
    option("Match columns by position, whatever their headers say.", "--by-position", panel="Data"),
]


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

    def read(self, path: Path, labels: Path | None = None, names: Sequence[str] = ()) -> Data:
        """Read and preprocess a file of inputs. Any `names` stand in for --columns."""
        if is_capture(path):
            raise InputError(
                f"{path} is a saved capture, which holds only words, and this command needs the "
                "inputs themselves"
            )
        column = self.label_column
        return read_data(
            path,
            labels=labels,
            label_column=int(column) if column and column.removeprefix("-").isdecimal() else column,
            header=self.header,
            columns=names or self.columns,
            scale=split(self.scale, "--scale", float),
            mean=split(self.mean, "--mean", float),
            std=split(self.std, "--std", float),
        )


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
    by_position: ByPosition = False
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

    def read_for(self, model: Model) -> list[Data | NamedData]:
        """Read the training inputs and any test inputs, by name if the model takes several."""
        if self.data_file is None:
            raise InputError("Missing argument 'DATA': only a saved capture stands alone")
        if is_capture(self.data_file):
            raise InputError(
                f"{self.data_file} is a saved capture, which stands for both MODEL and DATA: "
                "leave out the model"
            )
        if len(model.arguments) > 1:
            refuse("a model with several inputs", self.reader)
            files = (self.data_file, self.labels), (self.test, self.test_labels)
            return [read_named_inputs(path, model.arguments, y) for path, y in files if path]
        train = self.reader.read(self.data_file, self.labels)
        self._check_columns(train.columns or (), model.feature_names or ())
        return [train, self._read_test(self.test, train)] if self.test else [train]

    def _check_columns(self, found: Sequence[str], expected: Sequence[str]) -> None:
        """Refuse a header that contradicts the model's own names for its inputs."""
        for theirs, ours in zip(found, expected, strict=False):
            if theirs.casefold() != ours.casefold() and not self.by_position:
                raise InputError(
                    f"{self.data_file} has the column {theirs!r:.40} where the model takes "
                    f"{ours!r:.40}: list the columns in the model's order with --columns, or "
                    "pass --by-position if they are in that order"
                )

    def _read_test(self, path: Path, train: Data) -> Data:
        """Read the test inputs, with their columns in the order of the training inputs."""
        test = self.reader.read(path, self.test_labels)
        expected = [name.casefold() for name in train.columns or ()]
        found = [name.casefold() for name in test.columns or ()]
        if self.by_position or found == expected:
            return test
        missing = [name for name in train.columns or () if name.casefold() not in found]
        if train.columns and not missing:
            # Read again, since --mean and --std list their numbers in the training data's order.
            return self.reader.read(path, self.test_labels, train.columns)
        fault = "only one of the two has a header"
        if expected and found:
            fault = f"it has no column {missing[0]!r:.40}"
        raise InputError(
            f"{path} cannot be matched to the training data by name, as {fault}: choose "
            "columns that both have with --columns, or pass --by-position if they are in one order"
        )
