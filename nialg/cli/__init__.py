"""The `nialg` command.

Each subcommand is the function `run` of the module with its name, and returns its verdict.
Python and typer both exit with status 1 on many failures, but to a script 1 means "refuted". So
typer only parses, and everything that can fail, imports included, happens inside `invoke`.
"""

import gc
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Sequence
from functools import cache

from nialg.cli.output import say
from nialg.errors import AssumptionWarning, DisagreementError, NialgError, UndecidedError
from nialg.kernels import compiling

_STATUS = {"holds": 0, "refuted": 1, "undecided": 3}
_BAD_INPUT, _BUG, _INTERRUPTED = 2, 4, 130
_COMPILING = "note: compiling for this machine, which takes some seconds and is kept for later runs"
_CUT_SHORT = (
    "note: the time ran out while compiling. Run the command once with a --timeout of a minute or "
    "more, and later runs will not wait for the compiler"
)


def invoke(arguments: Sequence[str]) -> int:
    """Run a command line, given without the program's name, and return its exit status."""
    started = time.monotonic()
    try:
        from nialg.cli.parsing import parse
        from nialg.storage.writing import protecting_inputs

        with protecting_inputs(), warnings.catch_warnings():
            warnings.simplefilter("default", AssumptionWarning)
            once = cache(say)  # two steps of a command may find the same thing
            warnings.showwarning = lambda message, *_, **__: once(f"warning: {message}")
            command = parse(arguments, started)
            return 0 if command is None else _STATUS[command()]
    except KeyboardInterrupt:
        return _INTERRUPTED
    except DisagreementError as error:
        say(f"error: nialg's own routes disagree, which is a bug in nialg: {error}")
        return _BUG
    except UndecidedError as error:
        say(f"undecided: {error}")
        return _STATUS["undecided"]
    except (NialgError, OSError, ImportError, MemoryError) as error:
        say(f"error: {str(error) or 'out of memory'}")
        return _BAD_INPUT
    except SystemExit as error:  # from the user's own model, say
        say(f"error: the run was ended early by sys.exit({error.code!r})")
        return _BAD_INPUT
    except BaseException:
        say(f"{traceback.format_exc()}error: this is a bug in nialg")
        return _BUG


def main() -> None:
    """Run the command line in `sys.argv`, and exit with its status."""
    if hasattr(signal, "SIGPIPE"):  # stop quietly when a reader such as `head` has had enough
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    # Importing torch or numba makes a million objects that live to the end. Searching them for
    # garbage again and again, and once more on the way out, costs a second.
    gc.set_threshold(500_000)
    announce = cache(lambda: say(_COMPILING))
    compiling.listeners.append(announce)
    status = invoke(sys.argv[1:])
    cut_short = compiling.is_under_way() and announce.cache_info().currsize  # not merely loading
    if cut_short and status != _INTERRUPTED:
        say(_CUT_SHORT)
    gc.freeze()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        os._exit(status)  # an ordinary exit would flush again, and change the status to 120
    out_of_time = status == _STATUS["undecided"] and threading.active_count() > 1
    if status == _INTERRUPTED or out_of_time or cut_short:
        os._exit(status)  # an ordinary exit would wait for the worker threads and the compiler
    sys.exit(status)
