"""Calling CryptoMiniSat so that Ctrl-C stays Python's.

pycryptosat takes it over on any thread, and swallows it. So the solver runs on a thread of its
own, while the caller puts Python's handler back.
"""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from signal import SIGINT
from typing import TypeVar

_Result = TypeVar("_Result")
# Unlike the module `signal`, these work on any thread.
_get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ("PyOS_setsig", ctypes.pythonapi)
)
_ONE_AT_A_TIME = threading.Lock()  # or one call could put back the handler of another's solver
_AGAIN = 0.002  # seconds until the handler is put back again, in case the solver was late


def keeping_ctrl_c(solve: Callable[[], _Result]) -> _Result:
    """Return the result of a short call. Ctrl-C takes effect once the call has ended."""
    with _ONE_AT_A_TIME, ThreadPoolExecutor(1) as thread:
        handler = _get_handler(SIGINT)
        running = thread.submit(solve)
        while True:
            has_ended = running.done()
            _set_handler(SIGINT, handler)
            if has_ended:
                return running.result()
            wait([running], _AGAIN)
