"""The `nialg` command. Each subcommand is the function `run` of the module with its name."""

import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import nialg
from nialg.cli.output import BAD_INPUT, DISAGREEMENT, STATUS, say
from nialg.errors import DisagreementError, InputError, NialgError, UndecidedError

COMMANDS = ("demo", "verify", "ideal", "check", "explore", "prove")
_REPEATABLE = ("--relation", "--require")
_INTERRUPTED = 130


def _print_version(asked: bool) -> None:
    if asked:
        print(nialg.__version__)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Neural ideals of codes and networks, checked symbolically against bitmask answers.

    Exit status: 0 all checks hold, 1 one is refuted, 2 bad input, 3 undecided, 4 a bug in nialg.
    """


def _refuse_repeats(arguments: Sequence[str]) -> None:
    """Otherwise the last would win, and "holds" would answer only part of what was asked."""
    names = [argument.partition("=")[0] for argument in arguments if argument.startswith("--")]
    for name in names:
        if names.count(name) > 1 and name not in _REPEATABLE:
            raise InputError(f"{name} is given more than once")


def invoke(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    # Importing only the command that was asked for keeps a small job quick.
    for name in set(COMMANDS).intersection(arguments[:1]) or COMMANDS:
        app.command(name)(import_module(f"nialg.cli.{name}").run)
    try:
        _refuse_repeats(arguments)
        app(list(arguments), prog_name="nialg")
    except SystemExit as finished:
        return int(finished.code or 0)
    except DisagreementError as error:
        say(f"error: nialg's own routes disagree, which is a bug in nialg: {error}")
        return DISAGREEMENT
    except UndecidedError as error:
        say(f"undecided: {error}")
        return STATUS["undecided"]
    except (NialgError, OSError, MemoryError) as error:
        say(f"error: {str(error) or 'out of memory'}")
        return BAD_INPUT
    except Exception:  # Python's own status would be 1, which a script reads as "refuted"
        traceback.print_exc()
        return DISAGREEMENT
    return 0


def main() -> None:
    """The entry point."""
    if hasattr(signal, "SIGPIPE"):  # typer would answer a closed pipe with 1, which is "refuted"
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    status = invoke(sys.argv[1:])
    if status == _INTERRUPTED:
        os._exit(status)  # an ordinary exit would wait for the worker threads
    sys.exit(status)
