"""The options that say which model to load."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from nialg.cli.options.common import argument, names, option, split
from nialg.cli.output import progress
from nialg.errors import InputError
from nialg.models.adapters import as_model
from nialg.models.protocol import Model
from nialg.networks.capture_file import is_capture

LowestWins = Annotated[
    bool | None,
    option("Which output is the class.", "--lowest-wins/--highest-wins", panel="Model"),
]
Normalised = Annotated[
    bool | None,
    option("The units of a .nnet file's inputs.", "--normalised/--raw", panel="Model"),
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
    lowest_wins: LowestWins = None
    normalised: Normalised = None
    class_names: Annotated[
        str | None,
        option("A name for each class, in the order of the outputs: a,b,c.", panel="Model"),
    ] = None

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes, if the user gave any. An empty text says there are none."""
        return [] if self.class_names == "" else names(self.class_names)

    def load(self) -> Model:
        """Load the model."""
        from nialg.models.loading import load_model

        if is_capture(self.model_file):
            raise InputError(
                f"{self.model_file} is a saved capture, which holds only words, and this command "
                "needs the model itself"
            )
        with progress("Loading the model"):
            loaded = load_model(
                self.model_file,
                activation=split(self.activation, "--activation"),
                model=self.factory,
                lowest_wins=self.lowest_wins,
                normalised=self.normalised,
            )
        return as_model(loaded)
