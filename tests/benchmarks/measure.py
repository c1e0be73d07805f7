"""Inputs, and timing of a call or of a whole process."""

import os
import subprocess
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


def run(*command):
    """Wall time, peak resident memory and stdout of a process, which must succeed."""
    start = time.perf_counter()
    command = [str(part) for part in command]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed:\n{output[-2000:]}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output)
