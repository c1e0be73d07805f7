"""Whole processes: start-up, the demo, and `nialg verify` on each MNIST network.

Run as: python -m tests.benchmarks.commands [PART ...]
The parts are start, demo, mnist, networks, cold and warm.
`warm` runs beside the checkout of another release, if NIALG_RELEASE names one.
"""

import compileall
import json
import os
import subprocess
import sys
import time
from contextlib import chdir
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nialg
from tests.benchmarks.measure import SHARED, run

NIALG = Path(sys.executable).with_name("nialg")
DATA = SHARED / "data"
EASY = (
    *("prove", DATA / "acasxu" / "ACASXU_run2a_1_2_batch_2000.onnx"),
    *("--property", DATA / "acasxu" / "prop_3.vnnlib"),
)


def start():
    compileall.compile_dir(Path(nialg.__file__).parent, quiet=1)  # as pip does on installing
    Path("xor.txt").write_text("1010\n0110\n")
    commands = {
        "import numpy, flint": [sys.executable, "-c", "import numpy, flint"],
        "import nialg": [sys.executable, "-c", "import nialg"],
        "nialg ideal": [NIALG, "ideal", "xor.txt"],
    }
    rounds = [[run(*command).seconds for command in commands.values()] for _ in range(20)]
    times = list(map(min, zip(*rounds, strict=True)))
    for name, seconds in zip(commands, times, strict=True):
        print(f"{name:24}{1000 * seconds:6.0f} ms {seconds / times[0]:5.2f} x")


def demo():
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path("cache").resolve())):
        for state in "cold", "warm":
            result = run(NIALG, "demo")
            print(f"nialg demo, {state} cache {result.seconds:6.1f} s {result.megabytes:6.0f} MB")


def attempt(arguments, cache, checkout=None):
    """The exit status, wall seconds and CPU seconds of a command, with this cache of kernels."""
    checkout = checkout or Path(nialg.__file__).parents[1]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(checkout)}
    command = [sys.executable, "-m", "nialg", *map(str, arguments)]
    wall = time.perf_counter()
    cpu = sum(os.times()[2:4])
    status = subprocess.run(command, env=environment, capture_output=True).returncode
    return status, time.perf_counter() - wall, sum(os.times()[2:4]) - cpu


def cold(timeout=2):
    """Each command that has a timeout, from an empty cache."""
    images = DATA / "mnist" / "t10k-images-idx3-ubyte.gz"
    sample = DATA / "networks" / "mnist10x20.nnet", images, "--scale", 255
    code = DATA / "codes" / "m40_n300.txt"
    commands = {
        "prove": EASY,
        "ideal": ("ideal", code),
        "ideal --canonical-form": ("ideal", code, "--canonical-form"),
        "ideal --engine galois": ("ideal", code, "--engine", "galois"),
        "solve": ("solve", DATA / "systems" / "real" / "random_34_quad.in"),
        "verify": ("verify", *sample),
        "verify --engines all": ("verify", *sample, "--engines", "all"),
        "rules": ("rules", *sample),
        "relations": ("relations", *sample),
        "explore": ("explore", *sample, "-o", "page.html"),
    }
    for number, (name, arguments) in enumerate(commands.items()):
        status, wall, _ = attempt(
            (*arguments, "--timeout", timeout), Path(f"cold{number}").resolve()
        )
        print(f"{name:24} --timeout {timeout}: status {status} after {wall:.1f} s", flush=True)


def warm():
    """The least times of short commands, after a first run has filled the cache."""
    Path("xor.txt").write_text("1010\n0110\n")
    checkouts = {"ours": Path(nialg.__file__).parents[1]}
    if "NIALG_RELEASE" in os.environ:
        checkouts["release"] = Path(os.environ["NIALG_RELEASE"])
    for checkout in checkouts.values():
        compileall.compile_dir(checkout / "nialg", quiet=1)
    for arguments, rounds in (EASY, 6), (("ideal", "xor.txt"), 10), (("demo",), 3):
        runs = {name: [] for name in checkouts}
        for _, name in product(range(rounds), checkouts):
            runs[name].append(attempt(arguments, Path(name).resolve(), checkouts[name]))
        for name, each in runs.items():
            statuses, walls, cpus = zip(*each, strict=True)
            if any(statuses):
                sys.exit(f"{arguments[0]} of {name} ended with {statuses}")
            print(f"{arguments[0]:6} {name:8} {min(walls):5.2f} s, CPU {min(cpus):5.2f} s")


def mnist(name="mnist_64_16.pt"):
    folder = SHARED / "data" / "mnist"
    result = run(
        *(NIALG, "verify", SHARED / "data" / "networks" / name, "--scale", 255, "--json"),
        *(folder / "train-images-idx3-ubyte.gz", "--test", folder / "t10k-images-idx3-ubyte.gz"),
        *(("--activation", "relu") if ".pt" in name else ()),
    )
    report = json.loads(result.output)
    print(
        f"{name:28}{len(report['neurons']):4} neurons {sum(report['basis_sizes']):8,} generators "
        f"{report['status']} {result.seconds:6.1f} s {result.megabytes:6.0f} MB",
        flush=True,
    )


def networks():
    for path in sorted((SHARED / "data" / "networks").glob("mnist*")):
        mnist(path.name)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, demo, mnist, networks, cold, warm)}
    with TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or ["start", "demo", "networks"]:
            parts[name]()
