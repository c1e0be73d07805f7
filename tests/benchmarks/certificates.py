"""Checking mnist_digit3's lex certificate, and property tests in a fresh process.

Run as: python -m tests.benchmarks.certificates
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nialg.checker import check
from nialg.files.certificates import write_certificate
from nialg.files.codes import read_code

SHARED = Path(os.environ.get("NIALG_SHARED", Path(__file__).parents[3] / "shared"))

# Hypothesis's own settings: 100 examples, and a deadline of 200 ms for each.
PROPERTY_TEST = """
import sys, time
from hypothesis import given, settings, strategies as st
from nialg import strategies, verify

neurons, times = st.shared(st.integers(1, 8) if sys.argv[2] == "1-8" else st.just(8)), []

def holds(check, *arguments):
    start = time.perf_counter()
    assert check(*arguments)
    times.append(time.perf_counter() - start)

@given(strategies.codes(neurons=neurons), st.lists(strategies.words(neurons=neurons)))
def theorem_3_2(code, words):
    holds(verify.membership_criterion, code, words)

@given(strategies.nested_codes(neurons=neurons))
def lemma_3_5(codes):
    holds(verify.descending_chain, codes)

globals()[sys.argv[1]]()
heavy = {"numba", "sympy", "galois", "torch"} & set(sys.modules)
print(f"slowest of {len(times)} examples {1000 * max(times):.0f} ms,", end=" ")
print(f"deadline {settings().deadline.total_seconds():g} s, heavy imports {sorted(heavy)}")
"""


def run(title, folder, *arguments):
    """Run Python afresh, with an empty numba cache, and print its time."""
    # On a CI machine Hypothesis would drop its deadline.
    environment = {"PATH": os.environ["PATH"], "NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        check=True,
    )
    wall, cpu = time.perf_counter() - wall, sum(os.times()[2:4]) - cpu
    print(f"{title}: {wall:.2f} s, CPU {cpu:.2f} s; {done.stdout.decode().splitlines()[0]}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "digit3.zip")
        write_certificate(path, read_code(SHARED / "data" / "codes" / "mnist_digit3.txt"))
        print(f"mnist_digit3, lex certificate: {path.stat().st_size / 1e6:.1f} MB")
        run("the checker alone", folder, check.__file__, path)
        run("nialg check", folder, "-m", "nialg", "check", path)
        for name in ("theorem_3_2", "lemma_3_5"):
            for neurons in ("1-8", "8"):
                run(f"{name} on {neurons} neurons", folder, "-c", PROPERTY_TEST, name, neurons)


if __name__ == "__main__":
    main()
