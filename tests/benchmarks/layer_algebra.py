"""Time of one MNIST image's valuation and complex, and of tabulating 20 inputs.

Run as: python -m tests.benchmarks.layer_algebra
"""

import os
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

import nialg
from nialg.layer_algebra import class_polynomials, equivalent, input_complex, valuation
from nialg.models.loading import load_network

SHARED = Path(os.environ.get("NIALG_SHARED", Path(__file__).parents[3] / "shared"))


def timed(name, function, *args, **options):
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*args, **options)
    print(f"{name:58} {time.perf_counter() - wall:6.3f} s {time.process_time() - cpu:6.3f} s CPU")
    return result


def main():
    network = load_network(SHARED / "data/networks/mnist_64_16.pt", activation="relu")
    image = nialg.read_data(SHARED / "data/mnist/t10k-images-idx3-ubyte.gz", scale=255).inputs[0]
    for threshold in 0, 0.3:
        name = f"MNIST, both layers, threshold {threshold}"
        timed(f"{name}: valuation", valuation, network, image, threshold=threshold)
        complex_ = timed(f"{name}: complex", input_complex, network, image, threshold=threshold)
        betti = timed(f"{name}: Betti numbers", complex_.betti_numbers)
        generators = timed(f"{name}: Stanley-Reisner ideal", complex_.stanley_reisner)
        print(f"  {complex_}, Betti numbers {betti[:5]}, {len(generators):,} generators")

    parity = timed("Parity of 20 inputs: compile", nialg.compile_formula, _parity(range(1, 21)))
    backwards = nialg.compile_formula(_parity(range(20, 0, -1)))
    print(" ", timed("Parity of 20 inputs: equivalence", equivalent, parity, backwards))
    draw = np.random.default_rng(0).standard_normal
    dense = nialg.Network((draw((b, a)), draw(b)) for a, b in pairwise([20, 64, 16, 2]))
    classes = timed("Random 20-64-16-2 network: class polynomials", class_polynomials, dense)
    print(f"  {classes[1].term_count:,} terms")


def _parity(numbers):
    return " ^ ".join(f"x{i}" for i in numbers)


if __name__ == "__main__":
    main()
