import pickle

import numpy as np
import pytest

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
