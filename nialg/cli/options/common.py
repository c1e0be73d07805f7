"""Declaring options and reading their text."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from nialg.errors import InputError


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
DataFile = Annotated[Path | None, argument("DATA", "The inputs: a table, or a file of arrays.")]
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
