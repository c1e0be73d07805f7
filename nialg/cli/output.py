"""Results go to stdout; progress bars, notes and errors to stderr."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

STATUS = {"holds": 0, "refuted": 1, "undecided": 3}
BAD_INPUT, DISAGREEMENT = 2, 4

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Everything = Annotated[bool, typer.Option("--all", help="Print all of a large result.")]
Timeout = Annotated[
    float | None, typer.Option(help="Seconds after which the answer is 'undecided'.", min=0)
]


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
