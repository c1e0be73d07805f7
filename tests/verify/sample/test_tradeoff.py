import json
import pickle
from itertools import combinations

import numpy as np
import pytest

import nialg
from nialg import DisagreementError, InputError, Network, Relations, UndecidedError, capture
from nialg.verify.sample.tradeoff import tradeoff
from tests.oracles import xor_network


def captures(seed):
    generator = np.random.default_rng(seed)
    shapes = [(6, 5), (4, 6), (4, 4)]
    layers = [(generator.normal(size=shape), generator.normal(size=shape[0])) for shape in shapes]
    network = Network(layers, activation="tanh")
    # No input has the label 3, so that code is empty.
    seen = capture(network, 2 * generator.normal(size=(130, 5)), generator.integers(3, size=130))
    return seen[:70], seen[70:]


def accepts(code, word, degree, radius):
    """No relation of degree d fails iff on any d neurons the word agrees with one of the code."""
    if degree is None:
        return any((row != word).sum() <= radius for row in code)
    supports = map(list, combinations(range(len(word)), min(degree, len(word))))
    return all((code[:, support] == word[support]).all(axis=1).any() for support in supports)


@pytest.mark.parametrize(("seed", "by"), [(0, "predicted"), (1, "predicted"), (2, "label")])
def test_every_row_against_brute_force(seed, by):
    train, test = captures(seed)
    table = tradeoff(train, test, by=by, degrees=[3, 1, 2], radii=[1, 2])
    assert len(table.rows) == 3 * 6
    for row in table.rows:
        columns = [neuron.layer in row.layers for neuron in train.neurons]
        codes = [train.words[train.class_of(by) == y][:, columns] for y in range(4)]
        accepted = [
            {y for y, code in enumerate(codes) if accepts(code, word, row.degree, row.radius)}
            for word in test.words[:, columns]
        ]
        pairs = list(zip(test.predicted.tolist(), accepted, strict=True))
        assert row.covered == sum(y in classes for y, classes in pairs)
        assert row.shared == sum(bool(classes - {y}) for y, classes in pairs)
        assert row.exact == sum(classes == {y} for y, classes in pairs)
        assert row.overlap == tuple(
            tuple(sum(own == y and z in classes for own, classes in pairs) for z in range(4))
            for y in range(4)
        )
        assert row.inputs_by_class == tuple(np.bincount(test.predicted, minlength=4))
        assert (row.inputs, row.neurons) == (60, sum(columns))


@pytest.mark.filterwarnings("ignore:.*Assumed")
def test_the_figures_for_mnist(shared):
    network = nialg.load_network(shared / "data/networks/mnist_64_16.pt", activation="relu")
    train, test = (
        capture(network, (part / 255 for part in np.array_split(data.inputs, 20)))
        for name in ("train", "t10k")
        for data in [nialg.read_data(shared / f"data/mnist/{name}-images-idx3-ubyte.gz", scale=1)]
    )
    table = tradeoff(train, test, layers=(1, 2), degrees=[2, 3], radii=[])
    rates = [(f"{row.covered / 100:.1f}", f"{row.exact / 100:.1f}") for row in table.rows]
    assert rates == [("6.0", "6.0"), ("99.2", "12.9"), ("92.5", "53.9")]
    last = tradeoff(train, test, layers=2, degrees=[], radii=[]).row()
    assert (last.covered, last.shared, last.exact) == (9946, 8881, 1097)


def test_the_table_is_a_value():
    table = tradeoff(*captures(0))
    assert hash(pickle.loads(pickle.dumps(table))) == hash(table)
    row = table.row(layers=2, degree=2)
    assert (row.layers, row.rule) == ((2,), "degree <= 2")
    assert table.row(layers=[2, 1]) == table.row() == table.rows[0]
    assert json.loads(json.dumps(table.to_dict()))["rows"][0]["exact"] == table.row().exact
    assert "degree &lt;= 2" in table._repr_html_()
    with pytest.raises(InputError, match="no row"):
        table.row(degree=7)


def test_a_relation_that_fails_on_its_own_code_is_a_bug(monkeypatch):
    monkeypatch.setattr(Relations, "hold_on", lambda self, words: np.zeros(len(words), bool))
    with pytest.raises(DisagreementError) as caught:
        tradeoff(capture(xor_network(), [[0, 0], [0, 1], [1, 1]]))
    assert caught.value.witness == "00"


def test_out_of_time_gives_no_table():
    with pytest.raises(UndecidedError):
        tradeoff(*captures(0), timeout=0)
    # With no degrees and wide codes there is no search for relations to notice the time.
    network = Network([(np.eye(9), None), (np.eye(9)[:2], None)])
    seen = capture(network, np.random.default_rng(0).normal(size=(20, 9)))
    with pytest.raises(UndecidedError):
        tradeoff(seen, degrees=[], timeout=0)


def test_the_rows_that_are_asked_for():
    train, test = captures(0)
    rules = ["full ideal", *(f"degree <= {d}" for d in (1, 2, 3))]
    rules += [f"distance <= {r}" for r in (1, 2, 4, 8)]
    assert [row.rule for row in tradeoff(train, test, layers=2).rows] == rules
    table = tradeoff(train, test, degrees=[], radii=[])
    assert [row.layers for row in table.rows] == [(1, 2), (1,), (2,)]
    assert table.row().layers == (1, 2)


def test_the_table_in_words():
    seen = capture(xor_network(), [[0, 0], [0, 1], [1, 0], [1, 1]])
    # Class 0 has the words 00 and 11, and class 1 has 10, which is one step from both.
    table = tradeoff(seen, degrees=[], radii=[1])
    assert repr(table).splitlines() == [
        "layers  neurons    accepted by  covered  shared   exact",
        "     1        2     full ideal   100.0%    0.0%  100.0%",
        "     1        2  distance <= 1   100.0%  100.0%    0.0%",
    ]
    assert repr(table.row()).split()[-3:] == ["100.0%", "0.0%", "100.0%"]


def test_a_few_are_not_none_and_nearly_all_are_not_all():
    train = nialg.Capture.from_words(["0", "1"], [0, 1])
    test = nialg.Capture.from_words(["0"] * 5000, [0] * 4999 + [1])
    assert repr(tradeoff(train, test).row()).split()[-3:] == ["99.9%", "0.1%", "99.9%"]


def test_captures_must_be_comparable():
    train, test = captures(0)
    with pytest.raises(InputError, match="differ in neurons"):
        tradeoff(train, test.select_layers(1), layers=1)


@pytest.mark.parametrize("options", [{"degrees": [0]}, {"radii": [1.5]}, {"layers": 3}, {"by": ""}])
def test_bad_input(options):
    with pytest.raises(InputError):
        tradeoff(*captures(0), **options)
