from types import SimpleNamespace

import numpy as np
import pytest

from nialg import Network, capture


@pytest.fixture(scope="session")
def case():
    """4 x 5 images through 5 and 3 neurons, of which x4 is dead and x5 always on."""
    generator = np.random.default_rng(8)
    second = generator.normal(size=(3, 5)) * [1, 1, 1, 1, 0.001]
    layers = [
        (generator.normal(size=(5, 20)), [0.25, 0, -0.5, -99, 99]),
        (second, generator.normal(size=3)),
        (generator.normal(size=(3, 3)), None),
    ]
    network = Network(layers, activation="tanh")
    images, labels = generator.normal(size=(100, 4, 5)), generator.integers(3, size=100)
    seen = capture(network, images, labels)
    return SimpleNamespace(
        network=network,
        images=images,
        train=seen[:40],
        test=seen[40:],
        arguments=(network, images[:40], labels[:40]),
        held_out={"test": images[40:], "test_labels": labels[40:]},
    )


@pytest.fixture(scope="session")
def xor():
    network = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
    return network, [[0, 0], [0, 1], [1, 0], [1, 1]]
