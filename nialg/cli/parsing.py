"""From a command line to the call that it asks for."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass
from functools import partial
from importlib import import_module
from typing import Annotated, Any, TypeAlias

import typer

import nialg
from nialg import limits
from nialg.cli.output import show
from nialg.errors import InputError

COMMANDS = (
    "demo",
    "sites",
    "capture",
    "verify",
    "rules",
    "relations",
    "ideal",
    "solve",
    "check",
    "explore",
    "prove",
)
_REPEATABLE = ("--relation", "--require", "--at")
_OPPOSITES = {"--highest-wins": "--lowest-wins", "--raw": "--normalised"}

Command: TypeAlias = Callable[[], str]


def parse(arguments: Sequence[str], started: float) -> Command | None:
    """Return the command, ready to run, or None if --help or --version has been answered.

    Its --timeout counts from `started`, a `time.monotonic()`, so that loading is part of it.
    """
    names = [argument.partition("=")[0] for argument in arguments if argument.startswith("--")]
    names = [_OPPOSITES.get(name, name.replace("--no-", "--")) for name in names]
    for name in names:
        # The last one would win, and "holds" would answer only part of what was asked.
        if names.count(name) > 1 and name not in _REPEATABLE:
            raise InputError(f"{name} is given more than once")
    app = typer.Typer(callback=_nialg, add_completion=False)
    # Importing only the command that was asked for keeps a small job quick.
    for name in set(COMMANDS).intersection(arguments[:1]) or COMMANDS:
        app.command(name)(_for_typer(import_module(f"nialg.cli.{name}").run, started))
    parser = typer.main.get_command(app)
    try:
        parsed = parser.main(list(arguments or ["--help"]), "nialg", standalone_mode=False)
    except Exception as error:
        # The class of a usage error is click's or typer's own, depending on typer's version.
        if not hasattr(error, "format_message"):
            raise
        raise InputError(f"{error.format_message()} (--help lists the options)") from None
    if not arguments:
        raise InputError(f"choose a command: {', '.join(COMMANDS)}")
    if parsed == 130:  # how typer reports Ctrl-C
        raise KeyboardInterrupt
    return parsed if callable(parsed) else None


def _print_version(asked: bool) -> None:
    if asked:
        show(nialg.__version__)
        raise typer.Exit


def _nialg(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Neural ideals of codes and networks, checked symbolically against bitmask answers.

    Exit status: 0 holds, 1 refuted, 2 bad input or environment, 3 undecided, 4 a bug in nialg.
    """


def _for_typer(run: Callable[..., str], started: float) -> Callable[..., Command]:
    """Make a function that takes every option of `run`, and returns the call of `run` on them."""

    def bind(**values: Any) -> Command:
        return partial(_call_in_time, run, values, started)

    options = list(_options(run))
    vars(bind)["__signature__"] = inspect.Signature(options)
    bind.__annotations__ = {option.name: option.annotation for option in options}
    bind.__doc__ = run.__doc__
    return bind


def _options(function: Any) -> Iterator[inspect.Parameter]:
    """List a function's parameters. A group of options, which is a dataclass, gives its fields."""
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _options(parameter.annotation)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY)


def _call_in_time(run: Callable[..., str], values: dict[str, Any], started: float) -> Any:
    timeout = values.get("timeout")
    with limits.ending_by(math.inf if timeout is None else started + timeout):
        return _call(run, values)


def _call(function: Any, values: dict[str, Any]) -> Any:
    """Call a function on the values of its options, gathered back into their groups."""
    arguments = {
        name: _call(each.annotation, values) if is_dataclass(each.annotation) else values[name]
        for name, each in inspect.signature(function).parameters.items()
    }
    return function(**arguments)
