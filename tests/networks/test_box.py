import pickle
from fractions import Fraction

import numpy as np
import pytest

import nialg
from nialg import Box, InputError


def test_a_box_is_a_value():
    bounds = np.array([-0.0, 1])
    box = Box(bounds, 2)
    bounds[0] = 1
    copy = pickle.loads(pickle.dumps(box))
    assert box == copy == Box([0, 1], [2, 2]) != Box([0, 1], [2, 3])
    assert box != Box([0, 0], [2, 2]) and box != "box"
    assert hash(box) == hash(copy)
    assert not (copy.lower.flags.writeable or copy.upper.flags.writeable)
    assert repr(box) == "Box([0.0, 1.0], [2.0, 2.0])"
    assert repr(Box(np.zeros((28, 28)), 1)) == "<Box of 784 inputs within [0.0, 1.0]>"
    assert Box(0, 1) == Box([0], [1])


def test_a_ball():
    assert Box.ball([[0, 1]], [0.5, 2]) == Box([-0.5, -1], [0.5, 3])
    assert Box.ball([0, 1], 0.5, clip=(0, [1, 1.25])) == Box([0, 0.5], [0.5, 1.25])


def test_a_box_is_closed():
    box = Box([0, 1], [1, 1])
    inputs = [[0, 1], [1, 1], [-1e-300, 1], [0, 1.5], [np.nan, 1]]
    assert box.contains(inputs).tolist() == [True, True, False, False, False]
    assert [[0.5], [1]] in box


def test_samples_fill_the_box():
    box = Box([0.1, -1e308, 0], [0.1, 1e308, 1])
    points = box.sample(500, seed=1)
    assert box.contains(points).all() and points[:, 2].min() < 0.1 and points[:, 2].max() > 0.9
    assert np.array_equal(points, box.sample(500, seed=1))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box([0, 2], [1, 1]), "input 1 has the lower bound 2.0"),
        (lambda: Box([0], [1, 1]), "1 values in the lower bounds do not match 2"),
        (lambda: Box([], 1), "one or more"),
        (lambda: Box([0], [np.inf]), "finite"),
        (lambda: Box(["a"], 1), "real numbers"),
        (lambda: Box.ball([0], -1), "radius"),
        (lambda: Box.ball([1e308], 1e308), "finite"),
        (lambda: Box.ball([0], 1, clip=1), "pair"),
        (lambda: Box.ball([5], 1, clip=(0, 1)), "empty"),
        (lambda: Box(0, 1).contains([[0, 0]]), "each input has 2"),
        (lambda: Box(0, 1).sample(-1), "count"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_box_keeps_its_shape_and_is_checked_as_data_is():
    first = np.arange(12.0).reshape(3, 2, 2)
    last = first.transpose(1, 2, 0)
    # The one neuron fires iff the second value, in channels-first order, is at most 2.
    layers = [(-np.eye(12)[[1]], [2]), ([[1]], None)]
    network = nialg.Network(layers, input_shape=(3, 2, 2))
    for image in first, first[None], first.ravel(), first.reshape(3, 4):
        assert nialg.verify.relation(network, Box.ball(image, 0.25), "x1").status == "refuted"
    ball = Box.ball(last, 0.25, clip=(0, 20))
    exact = Box(Fraction(-1, 3), last)
    for box in ball, exact, *pickle.loads(pickle.dumps([ball, exact])):
        assert box.shape == (2, 2, 3) and box.lower.shape == (12,) and last in box
        with pytest.raises(InputError, match=r"the box: .* transpose"):
            nialg.verify.relation(network, box, "x1")
        with pytest.raises(InputError, match="transpose"):
            box.contains([first])
    for make in Box, Box.ball:
        with pytest.raises(InputError, match="transpose"):
            make(first, last + 20)


def test_a_box_keeps_its_column_names():
    frame = pytest.importorskip("pandas").DataFrame({"age": [1.0, 2.0], "mass": [3.0, 4.0]})
    turned = frame[["mass", "age"]]
    network = nialg.Network([([[1, -1]], None), ([[1]], None)])
    network = network.replace(input_names=("age", "mass"))
    box = pickle.loads(pickle.dumps(Box(frame.min(), frame.max())))
    assert box.columns == ("age", "mass") and box.contains(frame).all() and frame.iloc[0] in box
    assert nialg.verify.relation(network, box, "x1").holds
    assert Box(frame.min().reset_index(drop=True), 9).columns is None
    for wrong in (
        lambda: nialg.reachable_code(network, Box(turned.min(), turned.max())),
        lambda: nialg.reachable_code(network, Box.ball(turned.iloc[[0]], 1)),
        lambda: nialg.reachable_code(network, Box(0, [1, 1], columns=["mass", "age"])),
        lambda: nialg.verify.purity(network, box, inputs=turned),
        lambda: Box(frame.min(), turned.max()),
        lambda: Box.ball(frame.mean(), turned.std()),
        lambda: turned.iloc[0] in box,
    ):
        with pytest.raises(InputError, match="not in the order"):
            wrong()
    with pytest.raises(InputError, match="but names 1"):
        Box(0, [1, 1], columns=["age"])


class Row(list):
    """What a box reads of a pandas row, so that this is tested where pandas is not installed."""

    def __init__(self, **values):
        super().__init__(values.values())
        self.index = list(values)


def test_named_bounds_in_another_order_than_the_models_are_refused():
    network = nialg.Network([([[1, -1]], None), ([[1]], None)])
    network = network.replace(input_names=("age", "mass"))
    assert nialg.verify.relation(network, Box.ball(Row(age=1, mass=3), 0.5), "x1").holds
    with pytest.raises(InputError, match="not in the order of the model's inputs"):
        nialg.verify.relation(network, Box.ball(Row(mass=3, age=1), 0.5), "x1")
    with pytest.raises(InputError, match="not in the order of the other bounds"):
        Box(Row(age=1, mass=3), Row(mass=4, age=2))
