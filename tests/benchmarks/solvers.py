"""Counting the zeros of structured and dense systems, beside CaDiCaL and CryptoMiniSat.

Run as: python -m tests.benchmarks.solvers [JOB ...] [real] [complexes] [certificates] [small]
Each count is a process of its own, and its time is CPU seconds. The time of a peer leaves out
start-up and the translation into clauses. That of nialg includes its translation, and is that of
a second run on a fresh ideal, as the first loads the solver and the kernels.
"""

import random
import resource
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nialg
from nialg.algebra.solving import learning
from nialg.checker import check_claim
from tests.algebra.solving.test_searches import check_an_ideal, check_every_route
from tests.benchmarks.measure import SHARED, run

sys.path.append(str(SHARED / "peers"))
import sat_solvers
import structured_systems

CAP = 12  # CPU seconds
PEERS = ("cadical", "cryptominisat")
REAL = {
    "add32.cnf": 0,
    "prime2209.cnf": 1,
    "substitute_carefully.anf": 6,
    "index_calculus15.anf": 3,
    "grieco_mapk.bnet": 12,
}
DEDEKIND = {5: 7581, 6: 7_828_354}


def clauses_and_parities(variables, clauses, parities, length):
    """Random clauses of three literals, and random sums of `length` variables."""
    generator = random.Random(1)
    _, polynomials = structured_systems.random_clauses(variables, clauses, 1)
    for _ in range(parities):
        terms = [(x,) for x in generator.sample(range(1, variables + 1), length)]
        polynomials.append(terms + [()] * generator.randrange(2))
    return variables, polynomials


JOBS = structured_systems.JOBS | {
    "short_xors150": partial(clauses_and_parities, 150, 400, 70, 4),
    "long_xors80": partial(clauses_and_parities, 80, 200, 45, 20),
    "long_xors120": partial(clauses_and_parities, 120, 150, 95, 30),
}


def timed_count(ideal):
    start = time.process_time()
    return ideal.count_zeros(), time.process_time() - start


def ideal_of(job):
    variables, polynomials = JOBS[job]()
    return nialg.BooleanRing(variables).ideal(map(structured_systems.text, polynomials))


def work(who, job):
    if who in PEERS:
        return sat_solvers.count_zeros(who, *JOBS[job]())
    timed_count(ideal_of(job))
    return timed_count(ideal_of(job))


def capped(who, job):
    """The count and the seconds of one solver, or None if it needs more than the cap."""
    seconds = CAP + 1 if who in PEERS else 2 * CAP + 2

    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    command = [sys.executable, "-m", __spec__.name, "--work", who, job]
    process = subprocess.run(command, stdout=subprocess.PIPE, text=True, preexec_fn=cap)
    if process.returncode == -9:
        return None
    process.check_returncode()
    count, spent = process.stdout.split()
    return (int(count), float(spent)) if float(spent) <= CAP else None


def compare(jobs):
    answered = dict.fromkeys(["nialg", *PEERS], 0)
    for job in jobs:
        results = {who: result for who in answered if (result := capped(who, job))}
        counts = {count for count, _ in results.values()}
        if len(counts) > 1:
            sys.exit(f"{job}: the counts differ: {results}")
        line = f"{job:14} zeros {counts or '?'}"
        for who in answered:
            answered[who] += who in results
            line += f" | {who} " + (f"{results[who][1]:.3f} s" if who in results else "none")
        peers = [results[who][1] for who in PEERS if who in results]
        if peers and "nialg" in results:
            beyond = max(0, results["nialg"][1] - 0.1)
            line += f" | within 0.1 s + {beyond / min(peers):.1f} x the faster"
        print(line)
    print(f"answered of {len(jobs)}: {answered}")


def confirm(name, ideal, expected):
    count, seconds = timed_count(ideal)
    if count != expected:
        sys.exit(f"{name}: {count} zeros, and not {expected}")
    print(f"{name:26} {count:9,} zeros {seconds:.3f} s")


def real():
    for name, expected in REAL.items():
        confirm(name, nialg.read_ideal(SHARED / "data" / "systems" / "real" / name), expected)


def complexes():
    for neurons, expected in DEDEKIND.items():
        ring = nialg.BooleanRing(1 << neurons)
        has = ring.gens
        pairs = ((word, 1 << k) for word in range(1 << neurons) for k in range(neurons))
        closed = ring.all_of(has[word] >> has[word ^ bit] for word, bit in pairs if word & bit)
        confirm(f"complexes on {neurons} neurons", nialg.neural_ideal(closed), expected)


def certificates():
    """Proofs that two circuits are equal, replayed by a copy of the checker with no packages."""
    with TemporaryDirectory() as folder:
        checker = shutil.copy(check_claim.__file__, folder)
        path = Path(folder, "proof.zip")
        for job in "adders64", "multipliers6", "multipliers7":
            ideal = ideal_of(job)
            start = time.process_time()
            report = nialg.verify.in_ideal(1, ideal, certificate=path)
            spent = time.process_time() - start
            if not report:
                sys.exit(f"{job}: {report}")
            checked = run(sys.executable, "-I", "-S", checker, path)
            line = f"{job:14} proved in {spent:.2f} s, {report.routes[-1].note}"
            print(
                f"{line}; {path.stat().st_size:,} bytes, accepted in {checked.seconds:.2f} s wall"
            )


def small():
    """Every route alone with each solver, and every operation, against trying each word."""
    for many in 0, 1 << 30:
        with patch.object(learning, "_MANY_PARITIES", many):
            for seed in range(1500):
                check_every_route(many + seed)
    for seed in range(1000):
        check_an_ideal(seed)
    print("4,000 small systems agree with their truth tables")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    chosen = sys.argv[1:] or [*JOBS, "real", "complexes", "certificates"]
    if chosen[0] == "--work":
        print(*work(*chosen[1:]))
        sys.exit()
    for part in real, complexes, certificates, small:
        if part.__name__ in chosen:
            part()
            chosen.remove(part.__name__)
    if chosen:
        compare(chosen)
