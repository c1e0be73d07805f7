"""What a command prints. Results go to stdout; progress bars, notes and errors to stderr."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO

from nialg.errors import InputError

# What a terminal would obey instead of showing: control codes, and changes of text direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(*results: object, sep: str = "\n") -> None:
    """Print results. A result that cannot be written is an error."""
    try:
        _write(sys.stdout, sep.join(map(str, results)))
    except OSError as error:
        raise InputError(f"cannot write the result: {error.strerror}") from None


def print_json(result: dict[str, Any]) -> None:
    """Print a result as JSON. Its format has the version 1, unless it gives another."""
    show(json.dumps({"format": 1} | result, indent=2))


def say(message: str) -> None:
    """Print a note, warning or error. If that fails, the verdict still stands."""
    with suppress(OSError):
        _write(sys.stderr, message)


def _write(stream: TextIO, text: str) -> None:
    """Write a line, with backslash escapes for what the terminal would obey or cannot encode."""
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[float], object]]:
    """Draw a bar if stderr is a terminal, and yield the function that advances it.

    With no `total` the bar only pulses, unless it is advanced by shares of 1.
    Meanwhile, whatever a user's own model prints goes to stderr, and stays out of the results.
    """
    with redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield lambda _: None
            return
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        columns = *Progress.get_default_columns()[:3], TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True) as bars:
            task = bars.add_task(description, total=total)

            def advance(steps: float) -> None:
                is_share = total is None and 0 < steps < 1
                bars.update(task, advance=steps, total=1 if is_share else total)

            yield advance
