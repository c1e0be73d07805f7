import os
import subprocess
import sys
from threading import Event

import pytest

from nialg import UndecidedError, limits
from nialg.kernels import compiling
from nialg.kernels.jit import kernel


def test_the_time_limit_does_not_wait_for_the_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))  # numba reads it again as it compiles
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    go_on, said = Event(), []
    monkeypatch.setattr(compiling, "listeners", [go_on.wait, lambda: said.append(1)])

    def double(number):
        return 2 * number

    compiled = kernel(double)
    try:
        with pytest.raises(UndecidedError), limits.time_limit(0):
            compiled(1)
    finally:
        go_on.set()
    assert compiled(2) == 4
    assert kernel(double)(3) == 6  # from the cache, and so with nothing said
    assert said == [1]


def test_an_error_reaches_the_caller():
    with pytest.raises(ModuleNotFoundError):
        compiling.imported("nialg.kernels.missing")


# A command whose time is up while its own compiler is stuck.
STUCK = """
import sys, threading
import numpy as np
from nialg import UndecidedError, cli, limits
from nialg.kernels import compiling, sparse

def invoke(_):
    reached = threading.Event()
    compiling.listeners += [reached.set, threading.Event().wait]
    try:
        with limits.time_limit(0):
            none = np.zeros(0, int)
            sparse.sum_rows(np.zeros((1, 16), np.uint64), none, none, none)
    except UndecidedError:
        reached.wait()
        return 3

cli.invoke = invoke
cli.main()
"""


def test_a_command_says_that_it_compiles_and_does_not_wait(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", STUCK]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stdout) == (3, "")
    assert "note: compiling" in done.stderr and "ran out while compiling" in done.stderr
