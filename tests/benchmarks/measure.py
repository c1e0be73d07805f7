"""Inputs, and timing of a call or of a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("NIALG_SHARED", Path(__file__).parents[3] / "shared"))


def code_file(name):
    return SHARED / "data" / "codes" / f"{name}.txt"


def best(call, seconds=2.0):
    """The least wall time of at least two calls, repeated for about `seconds`, and a result."""
    times = []
    while len(times) < 2 or sum(times) < seconds:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / 1024} {status}", end="")
"""


def run(*command):
    """Wall time, peak resident memory and stdout of a process, which must succeed."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    printed = subprocess.check_output(launch, stdin=subprocess.DEVNULL, text=True)
    output, figures = printed.rsplit("\n", 1)
    seconds, megabytes, status = map(float, figures.split())
    if status:
        raise RuntimeError(f"{command} failed with wait status {status:.0f}:\n{output[-2000:]}")
    return Run(seconds, megabytes, output)
