import pickle

import numpy as np
import pytest
import torch
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nialg
from nialg.errors import InputError
from nialg.networks.activations import Activation
from nialg.networks.network import Network
from nialg.networks.neurons import neurons_of

LAYERS = [([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])]
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("step", lambda z: torch.heaviside(z, torch.ones_like(z))),
        ("relu", torch.relu),
        ("leaky_relu", torch.nn.LeakyReLU()),
        ("leaky_relu:0.25", torch.nn.LeakyReLU(0.25)),
        ("sigmoid", torch.sigmoid),
        ("tanh", torch.tanh),
    ],
)
def test_activations_and_export_match_torch(name, reference):
    points = torch.tensor([[-1e4], [-2], [0], [0.5], [1e4]], dtype=torch.float64)
    network = Network([([[1]], [0]), ([[3]], [1])], activation=name)
    with np.errstate(over="raise"):
        np.testing.assert_allclose(Activation.parse(name)(points.numpy()), reference(points))
    np.testing.assert_allclose(network(points), 3 * reference(points) + 1)
    np.testing.assert_allclose(network.to_torch()(points).detach(), 3 * reference(points) + 1)


def test_xor():
    xor = Network(LAYERS, activation="step")
    assert xor(SQUARE).tolist() == [[-1], [0], [0], [-2]]
    assert xor.pre_activations(SQUARE)[0].tolist() == [[-1, -2], [0, -1], [0, -1], [1, 0]]
    assert xor.predict([0, 1]) == 1
    assert xor.predict(np.reshape(SQUARE, (4, 1, 2, 1))).tolist() == [0, 1, 1, 0]
    assert xor.replace(output_threshold=-1).predict(SQUARE).tolist() == [1, 1, 1, 0]
    assert [str(n) for n in neurons_of(xor, layers=[1, 0])][1:3] == ["input 1", "layer 1 unit 0"]


def test_the_first_extreme_output_wins():
    network = Network([(np.eye(3), None)], classes="abc")
    rows = [[0, 1, 1], [2, 1, 1]]
    assert network.predict(rows).tolist() == ["b", "a"]
    assert network.replace(lowest_wins=True).predict(rows).tolist() == ["a", "b"]


def test_a_network_is_a_value():
    weights = np.array([[0.0, 1.0]])
    network = Network([(weights, None)], classes=["no", "yes"], output_threshold=0.5)
    weights[0, 0] = -0.0
    twin = pickle.loads(pickle.dumps(network))
    assert {
        network,
        twin,
        Network([(weights, [0])], classes=twin.classes, output_threshold=0.5),
    } == {twin}
    assert network != network.replace(output_threshold=0)
    assert Network(LAYERS) != Network(LAYERS, activation="tanh")
    weights[0, 1] = 7
    assert network.layers[0][0].tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="read-only"):
        twin.layers[0][0][0, 0] = 1
    with pytest.raises(AttributeError):
        network.lowest_wins = True


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        ([], {}, "one or more layers"),
        ([([[1, 2], [3]], None)], {}, "rectangular"),
        ([([["1"]], None)], {}, "real numbers"),
        ([([[np.nan]], None)], {}, "finite"),
        ([([[1, 2]], [1, 2])], {}, "out x in"),
        (LAYERS[::-1], {}, "layer 2 takes 2 values but layer 1 gives 1"),
        (LAYERS, {"activation": "GELU"}, "unknown activation 'GELU'"),
        (LAYERS, {"activation": "relu:0.1"}, "only leaky_relu"),
        (LAYERS, {"activation": "relu,tanh"}, "2 activations were given for 1"),
        (LAYERS, {"classes": [1, 1]}, "2 different"),
        (LAYERS, {"classes": [1, "a"]}, "2 different"),
        (LAYERS, {"lowest_wins": True}, "only one"),
        (LAYERS, {"input_names": "ab"}, "2 strings"),
        (LAYERS[:1], {"output_threshold": 1}, "for one output"),
    ],
)
def test_malformed_networks(layers, options, message):
    with pytest.raises(InputError, match=message):
        Network(layers, **options)


def test_overflow_is_refused():
    with pytest.raises(InputError, match="layer 1 overflows"):
        Network(LAYERS)([[1e308, 1e308]])


class Frame:
    """As much of a data frame as nialg reads."""

    def __init__(self, rows, columns):
        self.rows, self.columns, self.shape = rows, columns, np.shape(rows)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.rows, dtype)


class Series(Frame):
    def __init__(self, row, index):
        self.rows, self.keys = row, lambda: index


def test_a_frame_is_checked_against_the_input_names():
    network = pickle.loads(pickle.dumps(Network([([[1, -1]], None)], input_names=["a", "b"])))
    assert network.predict(Frame([[2, 1]], ["a", "b"])).tolist() == [1]
    assert network.predict(Series([2, 1], ["a", "b"])) == network.predict([2, 1]) == 1
    for reversed_columns in Frame([[1, 2]], ["b", "a"]), Series([1, 2], ["b", "a"]):
        with pytest.raises(InputError, match="'b' stands where 'a'"):
            network.predict(reversed_columns)
    with pytest.raises(InputError, match="'c' stands where 'b'"):
        network(Frame([[1, 2]], ["a", "c"]))


@pytest.mark.filterwarnings("ignore:Stochastic")
def test_a_pipeline_keeps_its_columns_when_it_is_converted_and_saved(tmp_path):
    pipeline = make_pipeline(StandardScaler(), MLPClassifier((2,), max_iter=1, random_state=0))
    pipeline.fit(SQUARE, [0, 1, 1, 0])[0].feature_names_in_ = np.array(["a", "b"], object)
    nialg.save_network(nialg.load_network(pipeline), tmp_path / "m.json")
    network = nialg.load_network(tmp_path / "m.json")
    assert len(nialg.capture(network, Frame(SQUARE, ["a", "b"]))) == 4
    with pytest.raises(InputError, match="'b' stands where 'a'"):
        nialg.capture(network, Frame(SQUARE, ["b", "a"]))


def test_a_misspelt_subject_is_not_provable():
    with pytest.raises(InputError, match="about must be"):
        Network(LAYERS).check_provable("class")
