"""nnenum on the jobs of standard input: a job, a network and a property on each line.

The job is `list`, `prove`, or `image`, which proves with nnenum's settings for images.

Usage: peer_nnenum.py CORES SECONDS. Prints "result", the answer, wall and CPU seconds for each.
On one core the limit is in CPU seconds, so that a busy machine does not count against nnenum.
"""

import os
import signal
import sys
import time
from contextlib import suppress

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from nnenum.enumerate import enumerate_network
from nnenum.nnenum import make_spec, set_control_settings, set_image_settings
from nnenum.onnx_network import load_onnx_network_optimized
from nnenum.settings import Settings


def solve(job, network, parts, dtype):
    if job == "list":
        Settings.BRANCH_MODE, Settings.TRY_QUICK_OVERAPPROX = Settings.BRANCH_EXACT, False
        return enumerate_network(np.array(parts[0][0], dtype), network).total_stars
    for box, conditions in parts:
        answer = enumerate_network(np.array(box, dtype), network, conditions).result_str
        if answer != "safe":
            return "sat" if answer.startswith("unsafe") else "undecided"
    return "unsat"


def main(cores, limit):
    for line in sys.stdin:
        job, model, specification = line.strip().split("\t")
        if not (child := os.fork()):  # so that each job has fresh settings, and can be killed
            os.setpgid(0, 0)
            parts, dtype = make_spec(specification, model)
            network = load_onnx_network_optimized(model)
            set_image_settings() if job == "image" else set_control_settings()
            Settings.NUM_PROCESSES, Settings.TIMEOUT = cores, limit if cores > 1 else np.inf
            Settings.PRINT_OUTPUT = Settings.TIMING_STATS = False
            signal.setitimer(signal.ITIMER_PROF, limit * cores)
            wall, cpu = time.perf_counter(), sum(os.times()[:4])
            answer = solve(job, network, parts, dtype)
            print(
                "nnenum says",
                answer,
                time.perf_counter() - wall,
                sum(os.times()[:4]) - cpu,
                flush=True,
            )
            os._exit(0)
        try:
            status = os.waitpid(child, 0)[1]
        finally:
            with suppress(ProcessLookupError):  # nnenum leaves a helper process behind
                os.killpg(child, signal.SIGKILL)
        if status:
            late = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF
            print("nnenum says", "undecided" if late else "failed", limit, limit, flush=True)


main(int(sys.argv[1]), float(sys.argv[2]))
