"""What capture refuses or warns of: ranges, shapes, class names, other models and hooks."""

import copy
import pickle
import warnings

import numpy as np
import pytest
import torch
from torch import nn

from nialg import InputError, Network, capture, feature_maps, load_network
from nialg.arrays import check_columns
from nialg.models.adapters import as_model, as_network
from nialg.networks.capture import check_comparable
from tests.models.torch.test_model import INPUTS, normalised
from tests.networks.test_rounding import BITS, tenths

pytestmark = pytest.mark.filterwarnings("error::nialg.AssumptionWarning")

ROWS = np.random.default_rng(0).random((9, 48))
PICK = Network([(np.eye(3), None), (np.eye(3), None)])  # the class is the largest input's place
THREE = np.eye(3) + 1


def test_data_outside_the_declared_range_is_refused():
    network = tenths(48, 5, 3, input_range=(0, [1] * 47 + [np.inf]))
    rows = ROWS.copy()
    rows[0, 0], rows[1, -1] = 1 + 1e-8, 7
    capture(network, rows)
    rows[2, 0], rows[7, -1] = 1.01, -0.01
    with pytest.raises(InputError, match=r"1\.01 in column 0.*--normalised"):
        capture(pickle.loads(pickle.dumps(network.replace(classes="abc"))), rows, batch_size=2)
    assert network == tenths(48, 5, 3)


def test_axes_must_not_contradict_the_declared_shape():
    network = tenths(48, 5, 3, input_shape=(3, 4, 4))
    for shape in (48,), (3, 4, 4), (1, 3, 4, 4), (3, 16), (48, 1):
        assert capture(network, ROWS.reshape(-1, *shape)) == capture(tenths(48, 5, 3), ROWS)
    for call in lambda x: capture(network, x), network.predict:
        with pytest.raises(InputError, match=r"\(3, 4, 4\), but each has the shape \(4, 4, 3\)"):
            call(ROWS.reshape(-1, 4, 4, 3))


@pytest.mark.parametrize(
    "options", [{"input_shape": (2, 2)}, {"input_range": (1, 0)}, {"input_range": (0, [1, 1])}]
)
def test_a_range_or_a_shape_must_fit_the_network(options):
    with pytest.raises(InputError, match=next(iter(options))):
        PICK.replace(**options)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["z", "b", "a"], ["z", "b", "a"]),
        (["z", "b", "a"], [0, 1, 2]),
        (["1", "2", "3"], [1, 2, 3]),
        ([2, 1, 0], [2.0, 1.0, 0.0]),
        (None, ["00", "01", "02"]),
        (["7", "07", "007"], ["7", "07", "007"]),
    ],
)
def test_names_follow_the_order_of_the_outputs(names, labels):
    for model in PICK, PICK.to_torch():
        seen = capture(model, THREE, labels, classes=names)
        assert (seen.predicted.tolist(), seen.accuracy) == (names or [0, 1, 2], 1)
        assert feature_maps(model, THREE, labels, classes=names).classes == seen.classes


@pytest.mark.parametrize(
    ("model", "names", "labels", "message"),
    [
        (PICK, ["a", "b"], None, "3 different"),
        (PICK, None, ["a", "b", "c"], "--class-names"),
        (PICK, ["1", "2", "3"], [0, 1, 2], "label 0"),
        (PICK, ["7", "07", "8"], [7, 7, 8], "label 7"),
        (PICK.replace(classes="abc"), "cba", None, "the model's own is 'a', 'b', 'c'"),
    ],
)
def test_names_that_do_not_fit(model, names, labels, message):
    with pytest.raises(InputError, match=message):
        capture(model, THREE, labels, classes=names)


def test_columns_with_other_names_are_refused():
    with pytest.raises(InputError, match=r"'c' stands where 'b'.*to_numpy"):
        check_columns(["a", "b"], ["A", "c"], "the training inputs")


def test_captures_of_different_models_are_refused():
    network = tenths(48, 5, 3)
    seen = capture(network, ROWS)
    check_comparable(seen[:4], capture(network.to_torch(), ROWS))
    moved = network.replace(layers=[(weights, bias + 1e-9) for weights, bias in network.layers])
    for other in moved, moved.to_torch(), network.replace(activation="tanh"):
        with pytest.raises(InputError, match=r"different models.*assume_same_model"):
            check_comparable(pickle.loads(pickle.dumps(seen[:4])), capture(other, ROWS))
        check_comparable(seen, capture(other, ROWS).assume_same_model())


def test_a_convolutional_model_has_a_fingerprint():
    warnings.filterwarnings("ignore", "the convolutions")
    torch.manual_seed(0)
    model = nn.Sequential(nn.Conv1d(1, 1, 3), nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 2))
    before = capture(model, INPUTS).fingerprint
    assert capture(copy.deepcopy(model), INPUTS[:3]).fingerprint == before
    model[0].bias.data += 1
    assert capture(model, INPUTS).fingerprint != before


@pytest.mark.parametrize("activation", ["relu", "step"])
def test_a_torch_modules_near_ties_are_settled_as_its_networks(activation):
    network = tenths(30, 20, 8, 4, activation=activation)
    seen = capture(network.to_torch(), BITS, batch_size=5)
    assert (seen, seen.near_ties) == (capture(network, BITS), 0)


def smooth():
    model = normalised()
    model[3] = nn.Tanh()  # a ReLU layer that is all off would leave the next at exactly 0
    return model


def test_inference_mode_changes_nothing():
    model = smooth()
    seen, network = capture(model, INPUTS), load_network(model)
    with torch.inference_mode():
        born_there = smooth()
        assert (capture(model, INPUTS), load_network(model)) == (seen, network)
        assert capture(born_there, INPUTS.clone()) == seen
    assert capture(born_there, INPUTS) == seen


def test_a_hook_that_watches_sees_each_input_once_and_no_probe():
    model, watched = smooth(), []
    plain = capture(model, INPUTS)
    model[1].register_forward_hook(lambda _, arguments, out: watched.append(arguments[0]))
    seen = capture(model, INPUTS, batch_size=16)
    assert (seen, seen.fingerprint) == (plain, plain.fingerprint)
    assert torch.equal(torch.cat(watched), INPUTS)


def test_a_hook_that_acts_is_part_of_the_model():
    model = PICK.to_torch()
    model[0].register_forward_hook(lambda _, arguments, out: -out)
    seen = capture(model, THREE)
    assert not seen.words.any() and seen.fingerprint != capture(PICK, THREE).fingerprint
    model = PICK.to_torch()
    model[0].register_forward_hook(lambda _, arguments, out: -out if out.max() > 1e9 else out)
    capture(adapter := as_model(model), THREE)
    assert as_network(adapter, exact=True) is None


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_lambda_that_holds_the_original_leaves_it_as_it_was(dtype):
    class Holder(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = smooth().to(dtype)
            self.run = lambda x: self.body(x)

        def forward(self, x):
            return self.run(x)

    model = Holder()
    before = copy.deepcopy(model.state_dict())
    assert capture(model, INPUTS) == capture(smooth(), INPUTS)
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert all(module.training for module in model.modules())


def test_feature_maps_from_a_capture():
    network, rows = tenths(48, 5, 4, 3), np.random.default_rng(0).normal(size=(600, 3, 16))
    seen = capture(network, rows)
    assert feature_maps(seen, rows, layers=2) == feature_maps(network, rows, layers=2)
    for inputs, options in (rows[1:], {}), (iter([rows]), {}), (rows, {"strict": True}):
        with pytest.raises(InputError, match="own"):
            feature_maps(seen, inputs, **options)
