"""Waiting for the compiler, but no longer than the time limit allows.

Compiling runs in a thread, which carries on when its caller's time is up. Python waits for that
thread before it exits. A command does not: it hands the work to a process of its own, so that the
cache fills however short the runs are. Importing this module does not load numba.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from threading import Lock, Thread, current_thread
from typing import IO, Any, NamedTuple, TypeVar, cast

from nialg import limits

Result = TypeVar("Result")


class Order(NamedTuple):
    """All that another process needs to compile a kernel."""

    name: str
    signature: Any
    folder: str | None  # of the cache, if there is one


kernels: dict[str, Any] = {}  # those of the modules imported so far, by name
listeners: list[Callable[[], object]] = []  # called whenever a kernel has to be compiled
_orders: list[Order] = []  # those not yet carried out
_working = Lock()
_THREAD = "nialg compiler"

# A child has no thread to finish the work, and would inherit numba's locks held for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_working.acquire, after_in_parent=_working.release, after_in_child=_working.release
    )


def announce() -> None:
    """Tell the listeners that a kernel is about to be compiled."""
    for listener in listeners:
        listener()


def carry_out(order: Order, work: Callable[[], Result]) -> Result:
    """Do the work for an order within the time limit, and remember the order until it is done."""

    def tracked() -> Result:
        try:
            return work()
        finally:
            _orders.remove(order)

    _orders.append(order)
    return _within_time_limit(tracked)


@cache
def imported(module: str) -> Any:
    """Import a module that compiles as it is imported, within the time limit."""
    return _within_time_limit(partial(import_module, module))


def _within_time_limit(work: Callable[[], Result]) -> Result:
    """Do work that cannot be interrupted, in a thread that a time limit or Ctrl-C leaves behind."""
    from concurrent.futures import Future

    if current_thread().name == _THREAD:
        return work()
    future: Future[Result] = Future()

    def run() -> None:
        with _working:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    try:
        Thread(target=run, name=_THREAD, daemon=False).start()
    except RuntimeError:  # the process may have no more threads
        return work()
    return limits.finished(future)


def hand_over() -> bool:
    """Start a process that finishes the kernels in hand. Return whether there were any."""
    orders = [order for order in dict.fromkeys(_orders.copy()) if order.folder]
    if not orders:
        return False
    import subprocess

    modules = [name for name in sys.modules.copy() if name.startswith("nialg.kernels.")]
    with suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import take_over; take_over()"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # or whoever reads our output would wait for it
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with cast(IO[bytes], process.stdin) as stream:
            pickle.dump((modules, orders), stream)
    return True


def take_over() -> None:
    """Compile what `hand_over` has sent, unless an earlier process is still at that work."""
    modules, orders = pickle.load(sys.stdin.buffer)
    for name, signature, folder in orders:
        with suppress(BlockingIOError), open(os.path.join(folder, f"{name}.lock"), "w") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for module in modules:
                import_module(module)
            kernels[name].compile(signature)
