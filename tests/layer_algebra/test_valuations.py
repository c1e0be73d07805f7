import pickle
from itertools import pairwise

import numpy as np
import pytest
import torch

import nialg
from nialg import Network
from nialg.layer_algebra import (
    FuzzySet,
    Semilattice,
    SemiringPolynomial,
    Subnetwork,
    input_complex,
    valuation,
    variables,
)

CIRCLE = Network([([[1, 1, 0], [0, 1, 1], [1, 0, 1]], None), ([[1, 1, 1]], None)])
DIFFERENCE = Network([(np.eye(2), None), ([[1, -1]], None), ([[1]], None)])  # r(r(x1) - r(x2))


def random_network(seed, *sizes):
    generator = np.random.default_rng(seed)
    shapes = ((b, a) for a, b in pairwise(sizes))
    return Network((generator.integers(-2, 3, s), generator.integers(-1, 3, s[0])) for s in shapes)


def test_a_valuations_coefficients_are_the_activations_of_a_real_network(shared):
    path = shared / "data/networks/mnist_64_16.pt"
    network = nialg.load_network(torch.nn.Sequential(*dense_layers(path)))
    images = (
        nialg.read_data(shared / "data/mnist/t10k-images-idx3-ubyte.gz", scale=1).inputs[:3] / 255
    )
    for image in images:
        signal, first = torch.tensor(image).ravel(), 1
        polynomials = valuation(network, image, threshold=0.3)
        for linear, polynomial in zip(dense_layers(path)[::2], polynomials, strict=False):
            tag, signal = first + len(signal), linear(signal).relu().detach()
            expected = {
                frozenset([*((row.abs() > 0.3).nonzero().ravel() + first).tolist(), tag + j]): a
                for j, (row, a) in enumerate(zip(linear.weight, signal.tolist(), strict=True))
                if a
            }
            assert len(expected) > 5
            assert {m: float(c) for m, c in polynomial.terms.items()} == pytest.approx(
                expected, rel=1e-12
            )
            first = tag
    dense = input_complex(network, images[0], layers=1)
    assert (dense.vertices, dense.dimension) == (848, 784)
    assert dense.betti_numbers() == (1,) + (0,) * 784  # a dense layer gives a cone
    sparse = input_complex(network, images[0], layers=1, threshold=0.35)
    euler = [
        sum(v * (-1) ** k for k, v in enumerate(counts))
        for counts in (sparse.betti_numbers(), sparse.f_vector())
    ]
    assert euler[0] == euler[1] != 1
    with pytest.raises(nialg.LimitError, match="max_dimension"):
        input_complex(network, images[0], layers=1, threshold=0.1).betti_numbers()


def dense_layers(path):
    tensors = [tensor.double() for tensor in torch.load(path, weights_only=True).values()]
    layers = []
    for weight, bias in zip(tensors[::2], tensors[1::2], strict=True):
        linear = torch.nn.Linear(*weight.T.shape)
        linear.weight.data, linear.bias.data = weight, bias
        layers += [linear, torch.nn.ReLU()]
    return layers[:-1]


def test_tags_keep_neurons_with_one_support_apart():
    network = Network([([[1, 1], [2, 1], [-1, 1]], None), ([[1, 1, 1]], None)])
    (p,) = valuation(network, [1, 1])
    assert p == SemiringPolynomial({(1, 2, 3): 2, (1, 2, 4): 3})  # the third is at a tie
    assert p.mod_out(variables(network, 1)) == SemiringPolynomial({(1, 2): 3})
    assert p.restrict(variables(network, 1)) == 0
    assert Semilattice(variables(network, 1)).quotient({5}).image.top == p.variables - {1, 2}


def test_variables_are_numbered_as_in_captured_words():
    network = random_network(0, 3, 4, 2, 2)
    neurons = nialg.capture(network, [[0, 1, 1]], layers=(0, 1, 2)).neurons
    for layer in range(3):
        assert [neurons[i - 1] for i in variables(network, layer)] == [
            (layer, unit) for unit in range(network.sizes[layer])
        ]


def test_three_sparse_rows_give_a_circle():
    circle = input_complex(CIRCLE, [1, 1, 1])
    assert circle.facets == ({1, 2, 4}, {1, 3, 6}, {2, 3, 5})
    assert circle.betti_numbers() == (1, 1, 0)
    assert input_complex(CIRCLE, [1, -1, 2]).betti_numbers() == (1, 0, 0)


def test_a_threshold_opens_the_cone_and_keeps_the_activations():
    (weights, bias), output = CIRCLE.layers
    dense = Network([(np.where(weights, 1, 0.25), bias), output])
    assert input_complex(dense, [1, 1, 1]).betti_numbers() == (1, 0, 0, 0)
    assert input_complex(dense, [1, 1, 1], threshold=0.25) == input_complex(CIRCLE, [1, 1, 1])
    assert set(valuation(dense, [1, 1, 1], threshold=0.25)[0].terms.values()) == {2.25}
    assert input_complex(dense, [1, 1, 1], threshold=10**400).facets == ({4}, {5}, {6})


def test_an_input_that_fires_nothing():
    assert valuation(CIRCLE, [0, 0, 0]) == (0,)
    void = input_complex(CIRCLE, [0, 0, 0])
    assert (void.facets, void.vertices, void.betti_numbers()) == ((), 6, ())


def test_the_stanley_reisner_ideal_of_the_posts_polynomial():
    horn = SemiringPolynomial({(1, 2, 3): 1, (1, 4): 1, (5,): 1}).complex()
    expected = {(2, 4), (3, 4), (1, 5), (2, 5), (3, 5), (4, 5)}
    assert {g.on for g in horn.stanley_reisner()} == expected
    relations = nialg.neural_ideal(["11100", "10010", "00001"]).canonical_form()
    assert {g.on for g in relations if not g.off} == expected


@pytest.mark.parametrize("activation", ["relu", "step", "sigmoid"])
def test_a_subnetwork_is_the_network_without_those_neurons(activation):
    network = random_network(1, 3, 4, 3, 2).replace(activation=activation, classes="ab")
    (w1, b1), (w2, b2), (w3, b3) = network.layers
    part, inputs = Subnetwork(network, [[1, 0, 1, 1], [0, 1, 1]]), np.eye(3)
    cut = [(w1[[0, 2, 3]], b1[[0, 2, 3]]), (w2[1:, [0, 2, 3]], b2[1:]), (w3[:, 1:], b3)]
    np.testing.assert_allclose(part(inputs), Network(cut, activation=activation)(inputs))
    assert part.to_network().classes == ("a", "b")
    first, second = valuation(part, [1, 2, 3])
    assert 5 not in first.variables
    assert 8 not in second.variables


def test_the_union_of_subnetworks_is_their_sum_on_the_first_layer():
    generator = np.random.default_rng(2)
    network = random_network(2, 3, 6, 4, 2)
    for x in generator.normal(size=(20, 3)):
        a, b = (Subnetwork(network, [generator.random(n) < 0.5 for n in (6, 4)]) for _ in "ab")
        assert FuzzySet(a | b, layers=1)(x) == (FuzzySet(a, layers=1) + FuzzySet(b, layers=1))(x)
        assert a & b <= a <= a | b <= Subnetwork(network)
        assert (a & b).masks[0] == tuple(map(min, a.masks[0], b.masks[0]))


def test_the_union_of_subnetworks_is_not_their_sum_on_the_second_layer():
    a, b = Subnetwork(DIFFERENCE, [[1, 0], [1]]), Subnetwork(DIFFERENCE, [[0, 1], [1]])
    assert [part([1, 1]).item() for part in (a, b, a | b)] == [1, 0, 0]
    total = FuzzySet(a, layers=2) + FuzzySet(b, layers=2)
    assert total([1, 1]) == SemiringPolynomial({(3, 4, 5): 1})
    assert FuzzySet(a | b, layers=2)([1, 1]) == 0
    assert not a <= b


def test_networks_are_generalised_fuzzy_sets():
    networks = [random_network(seed, 3, 4, 3, 2) for seed in range(3)]
    f, g, h = map(FuzzySet, networks)
    assert f * (g + h) == g * f + f * h + f * g
    assert f + FuzzySet.empty() == f * FuzzySet.universe() == f + f == f != f * f
    for x in np.random.default_rng(0).normal(size=(4, 3)):
        p, q, r = (sum(valuation(network, x)) for network in networks)
        assert p * q * r
        assert (f * f * (g + h) + FuzzySet.universe())(x) == p * p * (q + r) + 1


def test_values_hash_pickle_and_print():
    values = [Subnetwork(CIRCLE, [[1, 0, 1]]), FuzzySet(DIFFERENCE), FuzzySet.empty()]
    assert set(pickle.loads(pickle.dumps(values))) == set(values)
    assert list(map(repr, values)) == [
        "<Subnetwork keeping 2 of 3 neurons>",
        "<FuzzySet on layers 1, 2 of a 2-2-1-1 network>",
        "FuzzySet.empty()",
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: valuation(CIRCLE, np.ones((2, 3))), "one input of 3 values"),
        (lambda: valuation(CIRCLE, [1, 1, np.nan]), "NaN"),
        (lambda: valuation(CIRCLE, [1, 1, 1], layers=0), "layer 0 is the input"),
        (lambda: valuation(CIRCLE, [1, 1, 1], layers=2), "no hidden layer 2"),
        (lambda: valuation(CIRCLE, [1, 1, 1], threshold=-1), "threshold must be"),
        (lambda: valuation(CIRCLE.replace(activation="tanh"), [1, 1, 1]), "negative"),
        (lambda: FuzzySet(CIRCLE.replace(activation="leaky_relu")), "negative"),
        (lambda: valuation(CIRCLE.to_torch(), [1, 1, 1]), "load_network"),
        (lambda: Subnetwork(CIRCLE, [1, 0, 1]), r"lengths \[3\]"),
        (lambda: Subnetwork(CIRCLE, [[0, 1, 2]]), "1 for each neuron kept"),
        (lambda: Subnetwork(CIRCLE) | Subnetwork(DIFFERENCE), "same network"),
        (lambda: FuzzySet(CIRCLE) + FuzzySet(DIFFERENCE), "same sizes"),
        (lambda: FuzzySet(CIRCLE) * 2, "expected a FuzzySet"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(nialg.InputError, match=message):
        call()
