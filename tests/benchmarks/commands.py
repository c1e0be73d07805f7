"""Whole processes: start-up, the demo, and `nialg verify` on each MNIST network.

Run as: python -m tests.benchmarks.commands [start] [demo] [mnist] [networks]
"""

import compileall
import json
import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nialg
from tests.benchmarks.measure import SHARED, run

NIALG = Path(sys.executable).with_name("nialg")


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
    parts = {part.__name__: part for part in (start, demo, mnist, networks)}
    with TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or ["start", "demo", "networks"]:
            parts[name]()
