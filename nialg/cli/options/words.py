"""The options that say which bits make up a word."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from nialg.cli.options.common import option, split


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
