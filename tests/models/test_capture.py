import pickle
import tracemalloc
import warnings

import numpy as np
import pytest
import torch
from sklearn.neural_network import MLPClassifier, MLPRegressor
from torch.utils.data import DataLoader, TensorDataset

import nialg
from nialg import limits
from nialg.codes.code import Code
from nialg.errors import InputError, LimitError
from nialg.models.capture import capture
from nialg.networks.network import Network

XOR = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def integer_network(*sizes):
    generator = np.random.default_rng(0)
    pairs = zip(sizes[1:], sizes, strict=False)
    return Network((generator.integers(-2, 3, p), generator.integers(-2, 3, p[0])) for p in pairs)


def test_the_papers_xor_code():
    seen = capture(XOR, SQUARE, [0, 1, 1, 1], layers=(0, 1))
    assert seen.code(1) == Code(["1010", "0110"])
    assert seen.code(1, by="label") == Code(["1010", "0110", "1111"])
    assert (seen.accuracy, seen.ties) == (0.75, 3)
    assert seen[:1].code(1) == Code([], neurons=4)


def test_strict_changes_the_bits_but_not_the_forward_pass():
    seen = capture(XOR, SQUARE, strict=True)
    assert seen.words.tolist() == [[0, 0], [0, 0], [0, 0], [1, 0]]
    assert seen.predicted.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("batch_size", [1, 7, 512])
def test_words_match_integer_arithmetic(batch_size):
    network = integer_network(4, 70, 5, 3)
    inputs = np.random.default_rng(1).integers(-2, 3, (30, 4))
    (w1, b1), (w2, b2), (w3, b3) = ((w.astype(int), b.astype(int)) for w, b in network.layers)
    first = inputs @ w1.T + b1
    second = first.clip(0) @ w2.T + b2
    done = []
    seen = capture(network, inputs, batch_size=batch_size, progress=done.append)
    assert np.array_equal(seen.words, np.hstack([first, second]) >= 0)
    assert np.array_equal(seen.predicted, (second.clip(0) @ w3.T + b3).argmax(axis=1))
    assert seen.ties == (first == 0).sum() + (second == 0).sum() > 0
    assert (sum(done), max(done)) == (30, min(30, batch_size))
    assert seen.neurons[70] == (2, 0)
    assert seen.select_layers(2)[5:20] == capture(network, inputs[5:20], layers=[2])
    assert seen.select_layers(1)[:9].ties == (first[:9] == 0).sum()


def test_a_capture_is_a_value():
    seen = capture(XOR, SQUARE, np.eye(2)[[0, 1, 1, 0]])
    assert {seen, pickle.loads(pickle.dumps(seen)), seen[:]} == {seen}
    assert seen != seen[::-1]
    seen.words[:] = False
    seen.labels[:] = 0
    assert seen == capture(XOR, SQUARE, torch.tensor([[0.0], [1], [1], [0]]))


def test_a_shuffling_loader_keeps_each_label_with_its_input():
    network = integer_network(4, 6, 3)
    inputs = torch.tensor(np.random.default_rng(2).normal(size=(50, 2, 2)))
    whole = capture(network, inputs, network.predict(inputs))
    dataset = TensorDataset(inputs, torch.tensor(whole.labels))
    assert capture(network, DataLoader(dataset, batch_size=7), batch_size=3) == whole
    assert capture(network, DataLoader(dataset, batch_size=7, shuffle=True)).accuracy == 1
    assert capture(network, DataLoader(inputs, batch_size=7)) == capture(network, inputs)
    with pytest.raises(InputError, match="its own labels"):
        capture(network, DataLoader(inputs), whole.labels)
    with pytest.raises(InputError, match="pair"):
        capture(network, iter([{"image": inputs}]))


def test_a_dataset_gives_its_items_in_order():
    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(zip(rows, labels.tolist(), strict=True))

    rows = torch.tensor([[0.0, 0], [0, 1], [1, 0], [1, 1]]).repeat(40, 1)
    labels = torch.arange(160) % 2
    state = torch.get_rng_state()
    for dataset in TensorDataset(rows, labels), Stream():
        assert capture(XOR, dataset) == capture(XOR, rows, labels)
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(InputError, match="do not stack"):
        capture(XOR, torch.utils.data.Subset([rows[0], rows[1, :1]], [0, 1]))


@pytest.mark.parametrize("activation", ["relu", "logistic", "tanh"])
@pytest.mark.parametrize("classes", [["cat", "dog"], [3, 10, 20]])
def test_scikit_learn(activation, classes):
    inputs = np.random.default_rng(3).normal(size=(60, 3))
    labels = np.array(classes)[inputs[:, : len(classes)].argmax(axis=1)]
    model = MLPClassifier((5, 4), activation, solver="lbfgs", max_iter=15, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model.fit(inputs, labels)
    seen = capture(model, inputs, labels)
    assert seen.classes == tuple(classes)
    assert np.array_equal(seen.predicted, model.predict(inputs))
    assert seen.accuracy == model.score(inputs, labels) > 0.6
    assert np.array_equal(seen.words[:, :5], inputs @ model.coefs_[0] + model.intercepts_[0] >= 0)
    model.coefs_[-1][:] = model.intercepts_[-1][:] = 0
    assert np.array_equal(capture(model, inputs).predicted, model.predict(inputs))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: capture(XOR, [*SQUARE, [0, np.nan]], batch_size=2), "index 4 holds NaN"),
        (lambda: capture(XOR, [[0, 0, 0]]), "takes 2 values for each input, but got 3"),
        (lambda: capture(XOR, [0, 1]), "one row for each"),
        (lambda: capture(XOR, np.zeros((0, 2))), "no inputs"),
        (lambda: capture(XOR, "data.npy"), "real numbers"),
        (lambda: capture(XOR, [[0, 2]], layers=0), "must be 0 or 1"),
        (lambda: capture(XOR, SQUARE, layers=[2]), "no hidden layer 2"),
        (lambda: capture(XOR, SQUARE, layers=[1, 1]), "each once"),
        (lambda: capture(XOR, SQUARE, [0, 1]), "4 inputs but 2 labels"),
        (lambda: capture(XOR, SQUARE, [0, 1, 2, 0]), "label 2 at index 2"),
        (lambda: capture(XOR, SQUARE, np.ones((4, 2))), "one-hot"),
        (lambda: capture(XOR, SQUARE).code(2), "no class 2"),
        (lambda: capture(XOR, SQUARE).code(1, by="label"), "needs labels"),
        (lambda: capture(XOR, SQUARE).select_layers([0]), "layer 0 was not captured"),
        (lambda: capture(XOR, SQUARE)[0], "slice"),
        (lambda: capture("model.pt", SQUARE), "load_network"),
        (lambda: capture(MLPClassifier(), SQUARE), "not fitted"),
        (lambda: capture(MLPRegressor(), SQUARE), "not MLPRegressor"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORDS", 3)
    with pytest.raises(LimitError, match="4 inputs"):
        capture(XOR, SQUARE)


def test_memory_grows_only_by_the_packed_words():
    network = integer_network(100, 64, 16, 10)
    peaks = []
    for count in 2_000, 22_000:
        inputs = np.ones((count, 100), np.uint8)
        tracemalloc.start()
        capture(network, inputs)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 20_000 < 24  # 16 bytes of word, then class and ties


def test_a_capture_is_not_taken_for_words():
    seen = nialg.capture(nialg.Network([([[1]], [0]), ([[1]], [0])]), [[1]])
    with pytest.raises(nialg.InputError, match=r"\.words, or \.code"):
        nialg.neural_ideal(seen)


@pytest.mark.filterwarnings("ignore:Stochastic")
def test_a_frame_must_have_the_columns_that_the_classifier_was_fitted_on():
    from sklearn.neural_network import MLPClassifier

    class Frame(list):
        columns = ("b", "a")

    model = MLPClassifier((2,), max_iter=1).fit([[0, 1], [1, 0]], [0, 1])
    model.feature_names_in_ = ["a", "b"]
    with pytest.raises(nialg.InputError, match="not in the order"):
        nialg.capture(model, Frame([[0, 1]]))


def test_each_frame_of_a_stream_must_have_the_same_columns():
    class Frame(np.ndarray):
        columns = ("a", "b")

    class Reversed(np.ndarray):
        columns = ("b", "a")

    rows = np.array(SQUARE)
    assert len(capture(XOR, iter([rows.view(Frame), rows.view(Frame)]))) == 8
    with pytest.raises(InputError, match="not in the order of the first batch"):
        capture(XOR, iter([rows.view(Frame), rows.view(Reversed)]))
    model = MLPClassifier((2,), max_iter=1)
    with warnings.catch_warnings(action="ignore"):
        model.fit(rows, [0, 1, 1, 0]).feature_names_in_ = ["a", "b"]
    with pytest.raises(InputError, match="not in the order of the model's training data"):
        capture(model, iter([(rows.view(Reversed), [0, 1, 1, 0])]))


@pytest.mark.parametrize("at", [None, "layer 1"])
def test_a_bad_input_is_named_by_its_index_among_all(at):
    with pytest.raises(InputError, match="index 5"):
        capture(XOR, [*SQUARE, [0, 0], [np.nan, 0]], at=at, batch_size=2)
