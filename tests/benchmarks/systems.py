"""Bases and counts of Boolean systems, beside BRiAl and Singular; and the symbolic dictionary.

Run as: python -m tests.benchmarks.systems [peers] [alone] [dictionary] [quadratic] [release]
[SYSTEM ...]
Times leave out start-up and the reading of the file, for the peers too.
`quadratic` runs beside libfes-lite, if NIALG_LIBFES names its program benchmark/demo.
`release` compares with the checkout of another version, which NIALG_RELEASE names.
"""

import os
import resource
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import nialg
from tests.algebra.test_symbolic import check_the_dictionary, no_words
from tests.benchmarks import peers
from tests.benchmarks.measure import SHARED

CAP = 12  # CPU seconds for a peer
FOLDER = SHARED / "data" / "systems"
# The zeros and the size of the lex basis, where the reference data gives them.
KNOWN = {
    "mq20_20": (2, None),
    "mq24_48": (1, 24),
    "mq28_112": (1, 28),
    "mq30_300": (1, 30),
    "cnf30": (100, 80),
    "cnf50": (2934, None),
    "lin60": (4, 58),
    "simon48": (1, 48),
    "simon60": (1, 60),
    "chain40": (41, 780),
    "path40": (267_914_296, 39),
    "and60": (2**40, 60),
}


def read(name):
    neurons, *texts = (FOLDER / f"{name}.txt").read_text().splitlines()
    return nialg.BooleanRing(int(neurons)).ideal(texts)


def timed(call, *arguments):
    cpu, wall = time.process_time(), time.perf_counter()
    result = call(*arguments)
    return time.process_time() - cpu, time.perf_counter() - wall, result


def ours(ideal, method):
    """The better of two runs on fresh ideals, as the first may load the kernels."""
    runs = (timed(method, ideal.ring.ideal(ideal.generators())) for _ in range(2))
    return min(runs, key=lambda run: run[0])


def capped(command, basis, start_up):
    """A peer's CPU seconds, or None past the cap. It prints them, then one polynomial a line."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (CAP + start_up, CAP + start_up))

    process = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, preexec_fn=cap
    )
    if process.returncode == -9:
        return None
    process.check_returncode()
    seconds, *lines = process.stdout.strip().splitlines()
    if {g for g in map(basis.ring, lines) if g} != set(basis):
        sys.exit(f"{command[0]} gives another basis")
    return float(seconds)


def brial(name, ideal, _folder):
    python, driver = peers.PYTHON, peers.DRIVERS / "brial_system.py"
    return capped([python, driver, FOLDER / f"{name}.txt"], ideal.groebner_basis(), start_up=2)


def singular(_name, ideal, folder):
    """Its fastest route is slimgb in degrevlex, and it is not charged for a change to lex."""
    script = f"""
        {ideal.to_singular(order="degrevlex")}
        system("--ticks-per-sec", 1000); short = 0; option(redSB);
        int began = timer; ideal basis = slimgb(J); string(timer - began) + "e-3";
        basis = interred(basis);
        for (int k = 1; k <= ncols(basis); k++) {{ string(basis[k]); }}
        quit;
    """
    (folder / "job.sing").write_text(script)
    command = [peers.SINGULAR, "-q", "--no-rc", folder / "job.sing"]
    return capped(command, ideal.groebner_basis("degrevlex"), start_up=0)


def systems(names, rivals):
    for name in names:
        ideal = read(name)
        cpu, wall, basis = ours(ideal, nialg.Ideal.groebner_basis)
        count_cpu, count_wall, count = ours(ideal, nialg.Ideal.count_zeros)
        zeros, size = KNOWN[name]
        if count != zeros or basis.dimension != zeros or size not in (None, len(basis)):
            sys.exit(f"{name}: {count} zeros and {len(basis)} polynomials are not as expected")
        line = f"{name:9} lex {len(basis):4} {cpu:6.3f} s CPU {wall:6.3f} wall"
        line += f" | count {count_cpu:6.3f} s CPU {count_wall:6.3f} wall"
        for peer, solve in rivals.items():
            if not peers.INSTALLED[peer]:
                line += f" | {peer} is not installed"
                continue
            with TemporaryDirectory() as folder:
                seconds = solve(name, ideal, Path(folder))
            if seconds is None:
                line += f" | {peer} over {CAP} s"
            else:
                line += f" | {peer} {seconds:6.3f} s, same basis, {seconds / cpu:.1f} x"
        print(line)


def release(names):
    """Both versions take turns in fresh processes, and the least time of each counts."""
    folders = [Path(__file__).parents[2], Path(os.environ["NIALG_RELEASE"]).resolve()]
    files = [FOLDER / f"{name}.txt" for name in names]
    command = [sys.executable, peers.DRIVERS / "our_system.py", *files]
    runs = {folder: [] for folder in folders}
    for folder in folders * 4:
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(folder)})
        runs[folder].append(list(map(float, printed.split())))
    new, old = (np.min(times, axis=0) * 1000 for times in runs.values())
    jobs = map(" ".join, product(names, ["basis", "count"]))
    for job, now, before in zip([*jobs, "all"], [*new, sum(new)], [*old, sum(old)], strict=True):
        print(f"{job:15} {now:7.2f} ms CPU, the other {before:7.2f} ms, {now / before - 1:+.0%}")


def libfes(path):
    """libfes-lite's CPU seconds on one core, the least of three runs, and its zeros."""
    times = []
    for _ in range(3):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        printed = subprocess.run(
            [os.environ["NIALG_LIBFES"]],
            input=path.read_text(),
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    lines = [line for line in printed.splitlines() if line.startswith("solution found")]
    return min(times), {"".join(filter(str.isdigit, line)) for line in lines}


def quadratic():
    """Dense systems whose every word must be tried, on one core and then on all."""
    cores = os.sched_getaffinity(0)
    for name in "random_32_quad.in", "random_34_quad.in":
        path = FOLDER / "real" / name
        ideal = nialg.read_ideal(path)
        os.sched_setaffinity(0, [min(cores)])
        listing, _, zeros = ours(ideal, nialg.Ideal.variety)
        counting, _, count = ours(ideal, nialg.Ideal.count_zeros)
        basis, _, _ = ours(ideal, nialg.Ideal.groebner_basis)
        line = f"{name} {count} zeros: list {listing:.3f}, count {counting:.3f}, basis {basis:.3f}"
        if "NIALG_LIBFES" in os.environ:
            seconds, theirs = libfes(path)
            if theirs != set(zeros) or count != len(theirs):
                sys.exit(f"{name}: libfes-lite finds other zeros")
            line += f" | libfes-lite {seconds:.3f}, same zeros"
        os.sched_setaffinity(0, cores)
        _, wall, _ = ours(ideal, nialg.Ideal.variety)
        print(f"{line} s CPU | list on {len(cores)} cores {wall:.3f} s wall")


def every_pair():
    codes = {frozenset(code): nialg.neural_ideal(code) for code in nialg.Code.all_codes(3)}
    bases = {words: list(ideal.groebner_basis()) for words, ideal in codes.items()}
    ideals = {words: ideal.symbolic() for words, ideal in codes.items()}
    with no_words():
        for (a, J), (b, K) in product(ideals.items(), repeat=2):
            found = [list(ideal.groebner_basis()) for ideal in (J + K, J & K, J.quotient(K))]
            if found != [bases[a & b], bases[a | b], bases[a - b]] or (J <= K) != (a >= b):
                sys.exit(f"the operations disagree on {set(a)} and {set(b)}")
    for code, neuron in product(nialg.Code.all_codes(3), (1, 2, 3)):
        check_the_dictionary(code, code, [neuron])


def dictionary():
    """Every operation on symbolic ideals, with any use of a `Code` made to raise."""
    for size in 30, 300, 2000:
        first, second = (nialg.Code.random(12, size, seed=seed) for seed in (1, 2))
        second |= nialg.Code(list(first)[::2])
        cpu, wall, _ = timed(check_the_dictionary, first, second, [2, 7])
        print(f"two codes of {size} words on 12 neurons agree: {cpu:.1f} s CPU {wall:.1f} wall")
    cpu, wall, _ = timed(every_pair)
    print(f"all 65,536 pairs of codes on 3 neurons agree: {cpu:.1f} s CPU {wall:.1f} wall")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    names = [name for name in sys.argv[1:] if name in KNOWN]
    parts = [part for part in sys.argv[1:] if part not in KNOWN] or ["peers"]
    for part in parts:
        if part == "dictionary":
            dictionary()
        elif part == "quadratic":
            quadratic()
        elif part == "release":
            release(names or KNOWN)
        else:
            rivals = {"peers": {"BRiAl": brial, "Singular": singular}, "alone": {}}[part]
            systems(names or KNOWN, rivals)
