"""Graded words, against comparisons made by hand and in rationals."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from torch import nn

import nialg
from nialg import InputError, LimitError, Network, capture, limits, verify

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")

RANDOM = np.random.default_rng(0)
NET = Network(
    [(RANDOM.normal(size=(b, a)), RANDOM.normal(size=b) / 9) for a, b in [(3, 5), (5, 4), (4, 3)]]
)
TRAIN, TEST = RANDOM.normal(size=(2, 150, 3))


def by_hand(values, seen):
    """Return the words that the names of the bits spell."""
    columns = dict(zip(seen.neuron_names, np.transpose(values), strict=True))
    tests = [name.rsplit(" ", 2) for name in seen.names]
    compare = {">": np.greater, ">=": np.greater_equal}
    return np.column_stack([compare[sign](columns[name], np.float64(t)) for name, sign, t in tests])


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, np.hstack(NET.pre_activations(TEST))),
        ({"layers": [0, 2]}, np.hstack([TEST, NET.pre_activations(TEST)[1]])),
        ({"at": "@head"}, NET.pre_activations(TEST)[1].clip(0)),
        ({"at": "layer 2@input"}, NET.pre_activations(TEST)[0].clip(0)),
        ({"at": "layer *", "layers": 2}, NET.pre_activations(TEST)[1]),
    ],
)
def test_a_bit_is_the_comparison_that_its_name_states(options, values, strict):
    train = capture(NET, TRAIN, levels=5, strict=strict, classes=[*"abc"], **options)
    test = capture(NET, TEST, like=train, batch_size=7)
    assert np.array_equal(test.words, by_hand(values, train))
    assert all(0 < len(own) <= 5 and [*own] == sorted({*own}) for own in train.thresholds)
    assert len(set(test.neurons)) == values.shape[1]
    assert capture(NET, TRAIN, like=train) == train
    assert np.array_equal(capture(NET, TEST, like=nialg.find_rules(train)).words, test.words)


def test_a_loader_is_read_once_and_may_reuse_its_buffer():
    def batches():
        buffer = np.empty((50, 3))
        for part in np.split(TRAIN, 3):
            buffer[:] = part
            yield buffer

    options = {"levels": 4, "layers": [0, 1]}
    assert capture(NET, batches(), **options) == capture(NET, TRAIN, **options)


@pytest.mark.parametrize("at", ["layer 1", "@head"])
@pytest.mark.parametrize("strict", [False, True])
def test_a_network_compares_with_a_threshold_exactly(at, strict):
    network = Network([([[1, 1, 1]], None), ([[1]], None)])
    train = capture(network, [[1, 0, 0], [3, 0, 0]], at=at, levels=3, strict=strict)
    cut = train.thresholds[0][1]
    rows = [[cut, 1e-30, 0], [cut, -1e-30, 0], [cut, 0, 0], [1e20, cut, -1e20], [1e20, 9, -1e20]]
    sums = [[sum(map(Fraction, row))] for row in rows]
    gaps = np.array(sums) - [*map(Fraction, train.thresholds[0])]
    seen = capture(network, rows, like=train)
    assert np.array_equal(seen.words, gaps > 0 if strict else gaps >= 0)
    assert seen.ties == 2


def test_the_checks_take_graded_words_and_refuse_other_thresholds():
    train = capture(NET, TRAIN, at="@head", levels=3)
    test = capture(NET, TEST, like=train)
    assert verify.network(train, test)
    assert verify.rule_ideals(nialg.find_rules(train), train, test)
    words = {*map(bytes, train.words)}
    assert verify.tradeoff(train, test).row().covered <= sum(bytes(w) in words for w in test.words)
    assert nialg.feature_maps(train, TRAIN).of_neuron(2).name == train.names[1]
    for other in capture(NET, TEST, at="@head", levels=3), capture(NET, TEST, layers=2):
        with pytest.raises(InputError, match="like="):
            verify.network(train, other)


def test_layers_can_be_selected():
    both = capture(NET, TRAIN, levels=3)
    assert both.select_layers(2) == capture(NET, TRAIN, levels=3, layers=2)


def test_bad_options_are_refused(monkeypatch):
    train = capture(NET, TRAIN, levels=3)
    for options, message in [
        ({"levels": 0}, "levels must be"),
        ({"like": "train"}, "like must be"),
        ({"like": train, "levels": 3}, "leave out levels="),
        ({"like": train, "at": "@head"}, "leave out at="),
        ({"at": "@head@input"}, "has no site"),
    ]:
        with pytest.raises(InputError, match=message):
            capture(NET, TEST, **options)
    with pytest.raises(InputError, match="thresholds for 9 neurons"):
        capture(Network([(np.eye(3), None)] * 3), TEST, like=train)
    monkeypatch.setattr(limits, "MAX_NEURONS", 20)
    with pytest.raises(LimitError, match="21 levels"):  # before any threshold is chosen
        capture(NET, TRAIN, at="@head", levels=21)
    with pytest.raises(LimitError, match="fewer levels"):
        capture(NET, TRAIN, levels=9)


FRAME = pd.DataFrame(
    {
        "worst area": RANDOM.normal(900, 50, 60).round(1),
        "age": RANDOM.integers(20, 60, 60).astype(float),
        "colour": RANDOM.choice(["red", "blue"], 60),
    }
)


def fitted(inputs, *steps):
    classifier = MLPClassifier(4, max_iter=5, random_state=0)
    return make_pipeline(*steps, classifier).fit(inputs, np.arange(len(inputs)) % 3)


@pytest.mark.parametrize("steps", [[], [StandardScaler()], [StandardScaler(), PCA(1)]])
def test_the_input_is_graded_in_its_own_names_and_units(steps):
    table = FRAME[["worst area", "age"]]
    seen = capture(fitted(table, *steps), table, layers=[0], levels=3)
    assert seen.neuron_names == ("worst area", "age")
    assert np.array_equal(seen.words, by_hand(table.to_numpy(), seen))
    assert seen.words[:, :3].sum(axis=0).tolist() == pytest.approx([45, 30, 15], abs=1)


def test_like_keeps_the_names_of_the_columns_and_refuses_another_order():
    table = pd.DataFrame(TRAIN, columns=[*"abc"])
    train = capture(NET, table, layers=0, levels=2)
    assert capture(NET, TRAIN, like=train) == train
    with pytest.raises(InputError, match="not in the order of like="):
        capture(NET, table[[*"bac"]], like=train)


@pytest.mark.parametrize("levels", [1, 2, 3, 50])
@pytest.mark.parametrize("options", [{"at": "@head"}, {"layers": [0, 1]}])
@pytest.mark.parametrize("activation", ["relu", "tanh", "step"])
def test_constant_and_dead_neurons_get_thresholds_too(levels, options, activation):
    network = Network([(np.eye(3), None), (np.eye(3), None)], activation=activation)
    for rows in [[-1, 2, 0]], [[-1, 2, 0], [-1, 2, 1e-9]], [[-1, -1, -1]] * 2:
        seen = capture(network, rows, levels=levels, **options)
        assert all(0 < len(own) <= levels for own in seen.thresholds)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_new_values_of_the_head_lie_in_narrow_bounded_intervals(activation):
    network = Network([(np.eye(3), None), (np.eye(3), None)], activation=activation)
    seen = capture(network, TRAIN, at="@head", levels=16)
    for own, values in zip(seen.thresholds, network(TEST).T, strict=True):
        edges = np.array([0 if activation == "relu" else -np.inf, *own, np.inf])
        widths = np.diff(edges)[np.searchsorted(own, values, "right")]
        assert np.mean(widths < np.ptp(values) / 5) > 0.9  # the last interval holds the room


def test_a_pipeline_may_have_categories_and_missing_values():
    table = FRAME.assign(age=FRAME["age"].mask(FRAME.index % 7 == 0))
    numbers = make_pipeline(SimpleImputer(strategy="constant", fill_value=-1), StandardScaler())
    columns = make_column_transformer(
        (numbers, ["worst area", "age"]), (OneHotEncoder(), ["colour"])
    )
    model = fitted(table, columns)
    seen = capture(model, table, batch_size=25)
    assert np.array_equal(seen.predicted, model.predict(table))
    hidden = model[:-1].transform(table) @ model[-1].coefs_[0] + model[-1].intercepts_[0]
    assert np.array_equal(seen.words, hidden >= 0)
    assert nialg.sites(model, table) == [("layer 1", (4,), "relu")]
    own = capture(model, table, layers=[0], levels=3)
    expected = pd.get_dummies(table.fillna(-1)).astype(float)
    assert own.neuron_names == tuple(expected.columns)
    assert np.array_equal(own.words, by_hand(expected.to_numpy(), own))
    with pytest.raises(InputError, match=r"Pipeline fails.*green"):
        capture(model, table.assign(colour="green"))
    with pytest.raises(InputError, match="ColumnTransformer cannot be folded"):
        nialg.load_network(model)


def test_a_pipeline_may_take_text_or_a_sparse_matrix():
    texts = ["good film", "bad film", "good good"] * 4
    model = fitted(texts, CountVectorizer())
    assert np.array_equal(
        capture(model, texts, at="@head", levels=2).predicted, model.predict(texts)
    )
    assert capture(model, texts, layers=[0], levels=2).neuron_names == ("bad", "film", "good")
    rows = scipy.sparse.csr_array(TRAIN)
    model = make_pipeline(PCA(2), MLPClassifier(4, max_iter=5)).fit(rows, np.arange(150) % 2)
    assert np.array_equal(capture(model, rows, batch_size=40).predicted, model.predict(rows))


class Tokens(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.embed = nn.Embedding(9, 3)
        self.mix = nn.Linear(3, 6)

    def forward(self, input_ids, attention_mask=None):
        return self.mix(self.embed(input_ids))


IDS = torch.tensor([[1, 4, 5, 2, 0], [1, 7, 2, 0, 0], [1, 3, 8, 6, 2]])


@pytest.mark.parametrize("pool", ["max", "mean", "first", "last", "each"])
def test_skipped_tokens_and_padding_do_not_count(pool):
    model = Tokens()
    inputs = {"input_ids": IDS, "attention_mask": IDS > 0}
    kept = [model.embed(row[row > 2]).detach().numpy() for row in IDS]
    reduce = {"max": lambda v: v.max(0), "mean": lambda v: v.mean(0), "each": lambda v: v}
    reduce |= {"first": lambda v: v[0], "last": lambda v: v[-1]}
    values = np.vstack([*map(reduce[pool], kept)])
    options = {"at": "mix@input", "pool": pool, "skip_tokens": [2, 1], "batch_size": 2}
    assert np.array_equal(capture(model, inputs, **options).words, values >= 0)
    seen = capture(model, inputs, levels=2, **options)
    assert np.array_equal(seen.words, by_hand(values, seen))
    assert capture(model, inputs, like=seen) == seen
    if pool == "each":
        assert IDS.numpy()[seen.input_indices, seen.positions].tolist() == [4, 5, 7, 3, 8, 6]
        assert seen[3:].input_indices.tolist() == [2, 2, 2]


def test_skipping_needs_tokens_and_the_same_for_both_captures():
    skipping = capture(Tokens(), IDS, at="mix", skip_tokens=[1])
    with pytest.raises(InputError, match="differ in skip_tokens"):
        verify.network(skipping, capture(Tokens(), IDS, at="mix"))
    with pytest.raises(InputError, match="index 1 has only skipped"):
        capture(Tokens(), IDS, at="mix", skip_tokens=[0, 1, 2, 7])
    with pytest.raises(InputError, match="a position for each token"):
        capture(NET, TRAIN, at="layer 1", skip_tokens=[1])


class TopK(nn.Module):
    def __init__(self, form):
        super().__init__()
        self.form = form

    def forward(self, x):
        values, indices = x.topk(2)
        dense = torch.zeros_like(x).scatter(-1, indices, values)
        return {"pair": (values, indices), "dense": dense, "sparse": dense.to_sparse()}[self.form]


@pytest.mark.parametrize("form", ["pair", "dense", "sparse"])
def test_only_the_chosen_neurons_of_a_top_k_site_fire(form):
    rows = RANDOM.normal(size=(30, 6))
    chosen = (rows >= np.sort(rows)[:, -2:-1]) & (rows > 0)
    seen = capture(nn.Sequential(TopK(form)), rows, at="0", classes=[])
    assert np.array_equal(seen.words, chosen)


def test_a_neuron_of_a_small_scale_keeps_its_thresholds():
    network = Network([(np.diag([1, 1e6, 1e6]), None), (np.eye(3), None)])
    seen = capture(network, TRAIN, at="@head", levels=8)
    assert [len(own) for own in seen.thresholds] == [8, 8, 8]


@pytest.mark.parametrize("item", [lambda row: row, lambda row: (row, 0), lambda row: [row, 0]])
def test_a_dataset_may_give_its_inputs_as_lists(item):
    rows = TRAIN[:3]  # as many inputs as columns, so that a transposed batch would fit
    dataset = torch.utils.data.Subset([*map(item, rows.tolist())], range(3))
    assert np.array_equal(capture(NET, dataset).words, capture(NET, rows).words)


@pytest.mark.parametrize("options", [{"at": "@head"}, {"layers": [0, 1]}])
def test_values_near_the_largest_float_are_graded(options):
    network = Network([([[1], [-1]], None), ([[1, 0], [0, 1]], None)])
    seen = capture(network, [[1.7e308], [-1.7e308], [1], [-1]], levels=4, **options)
    assert np.isfinite(np.concatenate(seen.thresholds)).all()
    assert seen.words[0].tolist() != seen.words[1].tolist()
