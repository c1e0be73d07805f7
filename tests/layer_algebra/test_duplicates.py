import numpy as np
import pytest

import nialg
from nialg import Network
from nialg.layer_algebra import find_duplicates, merge_duplicates

INPUTS = np.random.default_rng(0).normal(size=(200, 2))


def one_layer(rows, **options):
    rows = np.array(rows, float)
    return Network([(rows[:, :2], rows[:, 2]), ([range(1, len(rows) + 1)], [1])], **options)


def found(network, **options):
    return [(d.neuron.unit, d.original.unit, d.scale) for d in find_duplicates(network, **options)]


def test_neurons_are_the_same_iff_weights_and_bias_scale_together():
    network = one_layer([[1, 2, 1], [3, 6, 1], [-1, -2, -1], [3, 6, 3], [0, 0, 0], [0, 0, 0]])
    assert found(network) == found(network, tolerance=0) == [(3, 0, 3), (5, 4, 1)]
    merged = merge_duplicates(network)
    assert merged.sizes == (2, 4, 1)
    assert np.array_equal(merged(INPUTS.round()), network(INPUTS.round()))
    # With the bias left unscaled, the two differ even in their bits.
    assert (network.pre_activations([-0.5, 0])[0][:2] > 0).tolist() == [True, False]


@pytest.mark.parametrize(
    ("activation", "width"),
    [("relu", 1), ("leaky_relu:0.1", 1), ("step", 1), ("sigmoid", 2), ("tanh", 2)],
)
def test_each_activation_merges_what_it_may(activation, width):
    rows = [[1, 2, 1], [3, 6, 3], [1, 2, 1]]
    network = one_layer(rows, activation=activation, output_threshold=2, classes=["no", "yes"])
    merged = merge_duplicates(network)
    assert merged.sizes == (2, width, 1)
    np.testing.assert_allclose(merged(INPUTS), network(INPUTS), atol=1e-12)
    assert np.array_equal(merged.predict(INPUTS), network.predict(INPUTS))


@pytest.mark.parametrize("seed", range(5))
def test_planted_duplicates_are_removed_from_every_layer(seed):
    generator = np.random.default_rng(seed)
    layers, width = [], 2
    for distinct in 6, 4:
        picks = generator.permutation([*range(distinct), *generator.integers(distinct, size=9)])
        rows = generator.normal(size=(distinct, width + 1))[picks]
        rows *= generator.lognormal(size=(len(picks), 1))
        layers.append((rows[:, :-1], rows[:, -1]))
        width = len(picks)
    network = Network([*layers, (generator.normal(size=(3, width)), None)])
    assert len(find_duplicates(network)) == 18
    assert merge_duplicates(network, layers=2).sizes == (2, 15, 4, 3)
    merged = merge_duplicates(network)
    assert merged.sizes == (2, 6, 4, 3)
    np.testing.assert_allclose(merged(INPUTS), network(INPUTS), atol=1e-10)
    assert merge_duplicates(merged) == merged


def test_a_merge_can_make_duplicates_in_the_next_layer():
    network = Network([([[1, 1], [2, 2]], None), (np.eye(2), None), ([[1, 1]], None)])
    assert find_duplicates(network, layers=2) == ()
    assert merge_duplicates(network) == Network([([[1, 1]], None), ([[1]], None), ([[3]], None)])


def test_the_tolerance_is_relative_to_each_weight():
    row = np.array([0.1, 0.7, 0.3])
    rounded, single = one_layer([row, 3 * row]), one_layer([row, np.float32(3 * row)])
    assert (len(found(rounded)), found(rounded, tolerance=0)) == (1, [])
    assert (found(single), len(found(single, tolerance=1e-6))) == ([], 1)
    assert found(rounded.replace(activation="step")) == []
    assert found(one_layer([[1, 1e-20, 0], [1, 2e-20, 0], [1, 0, 0]]), tolerance=1e-6) == []


@pytest.mark.parametrize("tolerance", [-1, 1, float("nan"), "small"])
def test_a_bad_tolerance(tolerance):
    with pytest.raises(nialg.InputError, match="tolerance"):
        merge_duplicates(one_layer([[1, 2, 3]]), tolerance=tolerance)
