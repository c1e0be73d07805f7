"""Listing the regions of an iris network and of ACAS Xu, and sorting relations on MNIST.

Run as: python -m tests.benchmarks.regions [iris] [acas] [mnist]
"""

import sys
import time
import warnings
from contextlib import contextmanager

import numpy as np

import nialg
from nialg import verify
from tests.benchmarks.measure import SHARED

NETWORKS = SHARED / "data" / "networks"


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    print(name)
    yield
    print(f"  {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")


def list_words(name, network, box):
    with timed(name):
        try:
            code = nialg.reachable_code(network, box)
        except nialg.UndecidedError as error:
            code = error.partial
        rounded = sum(witness.rounded for witness in code.witnesses.values())
        print(f"  {len(code):,} words, {len(code.undecided)} undecided, {rounded} rounded inputs")
    sampled = nialg.Code(nialg.capture(network, box.sample(100_000, seed=0)).words)
    print(f"  100,000 samples give {len(sampled):,} words, {len(sampled - code)} of them unlisted")


def iris():
    from sklearn.datasets import load_iris
    from sklearn.neural_network import MLPClassifier

    inputs, labels = load_iris(return_X_y=True)
    standardised = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    for name, data in ("centimetres", inputs), ("standardised", standardised):
        model = MLPClassifier((16, 8), max_iter=2000, random_state=0).fit(data, labels)
        title = f"iris 4-16-8-3, {name}, accuracy {model.score(data, labels):.0%}"
        list_words(title, model, nialg.Box(data.min(axis=0), data.max(axis=0)))


def acas():
    network = nialg.load_network(NETWORKS / "ACASXU_experimental_v2a_1_1.onnx", lowest_wins=True)
    lower = (-0.303531156, -0.009549297, 0, 0.318181818, 0.083333333)
    upper = (-0.298552812, 0.009549297, 0, 0.5, 0.166666667)
    list_words("ACAS Xu 1_1", network, nialg.Box(lower, upper))


def mnist():
    network = nialg.load_network(NETWORKS / "mnist_64_16.pt", activation="relu")
    images = nialg.read_data(SHARED / "data/mnist/t10k-images-idx3-ubyte.gz", scale=255).inputs
    cube, ball = nialg.Box(np.zeros(784), 1), nialg.Box.ball(images[0], 0.02, clip=(0, 1))
    with timed("MNIST, purity on [0, 1]^784"):
        print(" ", verify.purity(network, cube, inputs=images).status)
    for name, box, data in [
        ("test images on [0, 1]^784", cube, images),
        ("samples of a ball of radius 0.02", ball, ball.sample(10_000, seed=0)),
    ]:
        ideal = nialg.neural_ideal(nialg.capture(network, data).words)
        with timed(f"MNIST, relations to degree 2 of 10,000 {name}"):
            report = verify.relations(network, box, ideal.canonical_form(max_degree=2), timeout=60)
            print(" ", *report.findings())


def main():
    warnings.simplefilter("ignore")
    parts = {"iris": iris, "acas": acas, "mnist": mnist}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
