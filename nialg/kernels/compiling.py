"""Waiting for the compiler, but no longer than the time limit allows.

Compiling runs in a thread, which carries on when its caller's time is up. Python waits for that
thread before it exits, so the cache still fills. A command exits at once instead, and says so.
Importing this module does not load numba.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from threading import Lock, Thread, current_thread
from typing import Any, TypeVar

from nialg import limits

Result = TypeVar("Result")

listeners: list[Callable[[], object]] = []  # called whenever a kernel has to be compiled
_working = Lock()
_THREAD = "nialg compiler"

# A child has no thread to finish the work, and would inherit numba's locks held for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_working.acquire, after_in_parent=_working.release, after_in_child=_working.release
    )


def is_under_way() -> bool:
    """Whether a kernel is being compiled or loaded."""
    return _working.locked()


@cache
def imported(module: str) -> Any:
    """Import a module that compiles as it is imported, within the time limit."""
    return within_time_limit(partial(import_module, module))


def within_time_limit(work: Callable[[], Result]) -> Result:
    """Do work that cannot be interrupted, in a thread that a time limit or Ctrl-C leaves behind."""
    from concurrent.futures import Future

    if current_thread().name == _THREAD:
        return work()
    future: Future[Result] = Future()

    def run() -> None:
        try:
            with _working:
                result = work()
            future.set_result(result)
        except BaseException as error:
            future.set_exception(error)

    try:
        Thread(target=run, name=_THREAD, daemon=False).start()
    except RuntimeError:  # the process may have no more threads
        return work()
    return limits.finished(future)
