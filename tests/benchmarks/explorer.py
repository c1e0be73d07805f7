"""Size and build time of the MNIST page, and the time of the demo with nothing compiled.

Run as: python -m tests.benchmarks.explorer
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(os.environ.get("NIALG_SHARED", Path(__file__).parents[3] / "shared")) / "data"


def measure(name, arguments, page, **environment):
    command = [sys.executable, "-m", "nialg", *map(str, arguments), "-o", page]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{name:18} {wall:6.1f} s wall {cpu:6.1f} s CPU {page.stat().st_size / 1e6:6.2f} MB")


def main():
    mnist = DATA / "mnist"
    explore = [
        *("explore", DATA / "networks/mnist_64_16.pt", mnist / "train-images-idx3-ubyte.gz"),
        *("--labels", mnist / "train-labels-idx1-ubyte.gz", "--scale", 255),
        *("--test", mnist / "t10k-images-idx3-ubyte.gz"),
        *("--test-labels", mnist / "t10k-labels-idx1-ubyte.gz"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        measure("demo, cold cache", ["demo"], page, NUMBA_CACHE_DIR=folder)
        measure("MNIST page", explore, page, NUMBA_CACHE_DIR=folder)


if __name__ == "__main__":
    main()
