"""nialg on a code file, with its kernels warm: prints seconds and the size of the result."""

import sys
from pathlib import Path

import nialg
from tests.benchmarks.measure import best


def solve(code, job):
    """A job is an order, "canonical", or "canonical" and a degree, as in "canonical4"."""
    ideal = nialg.neural_ideal(code)
    if not job.startswith("canonical"):
        return ideal.groebner_basis(job)
    degree = job.removeprefix("canonical")
    return ideal.canonical_form(max_degree=int(degree) if degree else None)


if __name__ == "__main__":
    code = nialg.read_code(Path(sys.argv[1]))
    seconds, size = best(lambda: len(solve(code, sys.argv[2])))
    print(seconds, size)
