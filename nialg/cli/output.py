"""Results go to stdout; progress bars, notes and errors to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from nialg.errors import InputError
from nialg.formats.files import locate

STATUS = {"holds": 0, "refuted": 1, "undecided": 3}
BAD_INPUT, DISAGREEMENT = 2, 4

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Everything = Annotated[bool, typer.Option("--all", help="Print all of a large result.")]
Timeout = Annotated[
    float | None, typer.Option(help="Seconds after which the answer is 'undecided'.", min=0)
]
Certificate = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a certificate for 'nialg check'.")
]


def check_destination(output: Path | None, *sources: Path | None) -> None:
    """Refuse, before the long work, a file that cannot be written or would replace an input."""
    if output is None:
        return
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise InputError(f"cannot write {output}: its folder is missing or read-only")
    for source in filter(None, sources):
        file, _ = locate(source)
        if file.exists() and output.exists() and output.samefile(file):
            raise InputError(f"cannot write {output}: that would overwrite one of the inputs")


def say(message: str) -> None:
    """Print a note, warning or error."""
    print(message, file=sys.stderr)


def print_json(value: Any) -> None:
    """Print a result as JSON."""
    print(json.dumps(value, indent=2))


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """A bar, drawn if stderr is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=total)
        yield lambda steps: bars.advance(task, steps)
