"""Checking mnist_digit3's lex certificate, and property tests in a fresh process.

Run as: python -m tests.benchmarks.certificates [RELEASE]
Given the checkout of an earlier release, it times that one's box checker and ours, on certificates
that the release writes.
"""

import io
import os
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from nialg.checker import check, check_box
from nialg.files.certificates import write_certificate
from nialg.files.codes import read_code

SHARED = Path(os.environ.get("NIALG_SHARED", Path(__file__).parents[3] / "shared"))

ACAS = "acasxu/ACASXU_run2a_{}_batch_2000.onnx"
MNIST = "vnncomp/mnist_fc/onnx/mnist-net_256x{}.onnx"
PROPERTIES = [
    (ACAS.format("1_1"), "acasxu/prop_1.vnnlib"),
    (ACAS.format("1_1"), "acasxu/prop_3.vnnlib"),
    (ACAS.format("1_1"), "acasxu/prop_4.vnnlib"),
    (ACAS.format("1_2"), "acasxu/prop_3.vnnlib"),
    (ACAS.format("2_1"), "acasxu/prop_3.vnnlib"),
    (MNIST.format(2), "vnncomp/mnist_fc/vnnlib/prop_7_0.03.vnnlib.gz"),
    (MNIST.format(4), "vnncomp/mnist_fc/vnnlib/prop_13_0.03.vnnlib.gz"),
]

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


def accepting(checker, path):
    """The CPU seconds that a checker takes to read a certificate and accept it."""
    check_file = runpy.run_path(checker)["main"]
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        status = check_file([str(path)])
    if status:
        sys.exit(f"{checker} does not accept the certificate")
    return time.process_time() - start


def boxes(release):
    other = str(Path(release, "nialg", "checker", "check_box.py"))
    times = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.zip")
        for model, claim in PROPERTIES:
            prove = "prove", SHARED / "data" / model, "--property", SHARED / "data" / claim
            subprocess.run(
                [sys.executable, "-m", "nialg", *prove, "--certificate", path],
                cwd=release,  # so that its package is the one imported
                capture_output=True,
                check=True,
            )
            ours = accepting(check_box.__file__, path)
            theirs = accepting(other, path)
            name = f"{Path(model).stem} {Path(claim).name}"
            print(f"{name:44} {ours:6.3f} s, the other {theirs:6.3f} s, {theirs / ours:4.1f} x")
            times.append((ours, theirs))
    ours, theirs = map(sum, zip(*times, strict=True))
    print(f"{'in all':44} {ours:6.3f} s, the other {theirs:6.3f} s, {theirs / ours:4.1f} x")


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
    if sys.argv[1:]:
        boxes(sys.argv[1])
    else:
        main()
