import itertools
import json
import pickle

import numpy as np
import pytest
from scipy import stats

import nialg
from nialg import find_relations
from nialg.analysis import relations as rare
from nialg.rules import counting
from tests.oracles import place_cells


def breaks(rows, literals):
    return int(np.all([rows[:, j] == bit for j, bit in literals] or [rows[:, 0] < 2], axis=0).sum())


def brute_force(rows, degree, allowed):
    """Each relation, as its (column, bit) pairs, with its number of breaks."""
    found = {}
    for size in range(1, degree + 1):
        for columns in itertools.combinations(range(rows.shape[1]), size):
            for bits in itertools.product((0, 1), repeat=size):
                product = tuple(zip(columns, bits, strict=True))
                parts = itertools.combinations(product, size - 1)
                count = breaks(rows, product)
                if count <= allowed and all(breaks(rows, part) > allowed for part in parts):
                    found[product] = count
    return found


def literals(relation):
    return tuple(sorted([(i - 1, 1) for i in relation.on] + [(j - 1, 0) for j in relation.off]))


def table(seed, words, neurons):
    """Independent columns, some rare, some common and some nearly always on."""
    random = np.random.default_rng(seed)
    return random.random((words, neurons)) < random.choice([0.02, 0.1, 0.5, 0.5, 0.9], neurons)


@pytest.fixture(params=["numpy", "numba"])
def either_counter(request, monkeypatch):
    monkeypatch.setattr(counting, "_NUMPY_WORK", 1 << 60 if request.param == "numpy" else -1)
    monkeypatch.setattr(counting, "_ROWS", 64)
    monkeypatch.setattr(rare, "_BATCH", 5)


@pytest.mark.parametrize("allowed", [0, 1, 3, 7])
@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_the_relations_are_those_of_brute_force(degree, allowed, either_counter):
    for seed, words in enumerate([9, 64, 150]):
        rows, other = table(seed, words, 6), table(seed + 9, 70, 6)
        rows[:, 5] = rows[:, seed] if seed else True
        found = find_relations(rows, max_degree=degree, exceptions=allowed, held_out=other)
        listed = list(map(literals, found.relations))
        assert len(set(listed)) == len(listed)
        assert dict(zip(listed, found.breaks, strict=True)) == brute_force(rows, degree, allowed)
        assert found.held_out_breaks.tolist() == [breaks(other, product) for product in listed]


@pytest.mark.parametrize("degree", [0, 2, 4, None])
def test_with_no_exceptions_they_are_the_canonical_form(degree):
    for seed in range(8):
        rows = table(seed, 5 + 12 * seed, 9)
        form = nialg.neural_ideal(rows).canonical_form(max_degree=degree)
        found = find_relations(rows, max_degree=degree)
        assert len(found) == len(form)
        assert set(found.relations) == set(form)


@pytest.mark.parametrize("allowed", [0, 6, 60])
def test_the_p_values_are_those_of_fishers_test_on_the_weakest_pair(allowed):
    rows = np.random.default_rng(allowed).random((300, 5)) < [0.1, 0.2, 0.3, 0.5, 0.8]
    rows[:, 1] &= ~rows[:, 3]
    found = find_relations(rows, max_degree=4, exceptions=allowed)
    assert (np.diff(found.log_p_values) >= 0).all()
    assert found.degrees.max() > 2
    for k, product in enumerate(map(literals, found.relations)):
        tests = [(1.0, found.breaks[k])] if len(product) == 1 else []
        for a, b in itertools.combinations(product, 2):
            rest = [literal for literal in product if literal not in (a, b)]
            n, with_a, with_b = (breaks(rows, rest + extra) for extra in ([], [a], [b]))
            tail = stats.hypergeom.cdf(found.breaks[k], n, with_a, with_b)
            tests.append((tail, with_a * with_b / n))
        assert found.p_values[k] == pytest.approx(max(tests)[0], rel=1e-8)
        assert (found.p_values[k], found.expected[k]) in map(pytest.approx, tests)


@pytest.mark.parametrize("degree, allowed", [(2, 0), (2, 25), (3, 3)])
def test_independent_columns_seldom_have_a_significant_relation(degree, allowed):
    tables = [
        find_relations(table(seed, 600, 12), max_degree=degree, exceptions=allowed)
        for seed in range(200)
    ]
    assert sum(len(found.significant(0.05)) > 0 for found in tables) <= 10
    assert sum(len(found) for found in tables) > 500  # most tables have relations


def test_planted_relations_are_found_despite_their_exceptions():
    random = np.random.default_rng(0)
    rows = random.random((4000, 12)) < 0.4
    rows[3:, 1] &= ~rows[3:, 0]
    rows[3:, 3] |= rows[3:, 2]
    rows[3:, 6] &= ~(rows[3:, 4] & rows[3:, 5])
    rows[:3] = [1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 0, 0]
    assert not find_relations(rows, max_degree=3).significant()
    found = find_relations(rows, max_degree=3, exceptions=3).significant()
    assert set(map(str, found.relations)) == {"x1*x2", "x3*(1-x4)", "x5*x6*x7"}
    assert found.breaks.tolist() == [3, 3, 3]


def test_a_triple_gets_no_credit_for_what_a_pair_explains():
    rows = np.random.default_rng(0).random((4000, 3)) < 0.5
    rows[:, 1] &= ~rows[:, 0]
    rows[:6] = [[1, 1, 0]] * 3 + [[1, 1, 1]] * 3
    found = find_relations(rows, max_degree=3, exceptions=5)
    assert set(map(str, found.relations)) == {"x1*x2*x3", "x1*x2*(1-x3)"}
    assert found.p_values.min() > 0.3


def test_noisy_place_cells_show_which_fields_are_disjoint():
    _, rows, disjoint = place_cells()
    exact = nialg.neural_ideal(rows).canonical_form(max_degree=2)
    assert not [relation for relation in exact if len(relation.on) == 2]
    found = find_relations(rows, exceptions=60).significant()
    pairs = {relation.on for relation in found.relations if len(relation.on) == 2}
    assert len(pairs & disjoint) > 0.9 * len(disjoint)
    assert len(pairs - disjoint) < 0.1 * len(pairs)


def test_the_table_prints_selects_and_pickles():
    rows = ["100", "010", "000"] * 3000 + ["110"]
    found = find_relations(rows, exceptions=1, held_out=["110", "111", "100"])
    assert repr(found).splitlines() == [
        "2 relations up to degree 2, with at most 1 exception in 9,001 words; "
        "1 significant at level 0.05 (*).",
        "   breaks  by chance   p-value  in 3 held out  relation  in words",
        "*       1    1,000.6  2.1e-679              2  x1*x2     x1 and x2 never fire together",
        "        0          -         -              1  x3        x3 never fires",
    ]
    assert json.loads(json.dumps(found.to_dict(listed=1)))["relations"] == found[:1].to_records()
    assert found.candidates == 6 + 12
    assert found.broken_by("011") == found[1:] == found[found.degrees == 1]
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found
    assert hash(copy) == hash(found)
    assert not copy.breaks.flags.writeable


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: find_relations(["10"], exceptions=1), "more words than exceptions"),
        (lambda: find_relations(["10"], exceptions=10), "10 exceptions among 1 word:"),
        (lambda: find_relations(["10"], exceptions=0.01), "whole number"),
        (lambda: find_relations(["10"], max_degree=-1), "whole number"),
        (lambda: find_relations(["10"], held_out=["100"]), "3 neurons"),
        (lambda: find_relations([[0.5, 1]]), "only 0 and 1"),
        (lambda: find_relations(["10"]).significant(5), "such as 0.05"),
        (lambda: find_relations(["10"])[0], "by a slice"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(nialg.InputError, match=message):
        call()


def test_a_long_search_stops(monkeypatch):
    rows = table(0, 200, 40)
    with pytest.raises(nialg.UndecidedError):
        find_relations(rows, max_degree=None, timeout=0)
    monkeypatch.setattr(nialg.limits, "MAX_RELATIONS", 100)
    with pytest.raises(nialg.LimitError, match="lower max_degree"):
        find_relations(rows, max_degree=None)


@pytest.mark.parametrize("exceptions", [0, 2])
def test_graded_words_give_only_the_widest_relations_between_neurons(exceptions):
    rows = np.random.default_rng(0).normal(size=(40, 3)) @ np.triu(np.ones((3, 3)))
    seen = nialg.capture(nialg.Network([(np.eye(3), None)] * 2), rows, layers=0, levels=3)

    def box(relation):
        """The cells, of the 4 x 4 x 4 that the thresholds make, on which a relation is 1."""
        cells = itertools.product(range(4), repeat=3)
        words = ([k < level for level in cell for k in range(3)] for cell in cells)
        return frozenset(k for k, word in enumerate(words) if relation(word))

    plain = find_relations(seen.words, max_degree=3, exceptions=exceptions)
    boxes = {(r.on, r.off): box(r) for r in plain}
    expected = {
        key
        for key, cells in boxes.items()
        if len({(i - 1) // 3 for i in key[0] + key[1]}) > 1
        and not any(cells < other for other in boxes.values())
    }
    found = find_relations(seen, max_degree=3, exceptions=exceptions)
    assert {(r.on, r.off) for r in found} == expected
    assert 0 < len(found) < len(plain)


def test_a_graded_relation_reads_as_intervals():
    network = nialg.Network([(np.eye(2), None)] * 2, input_names=["width", "height"])
    seen = nialg.capture(network, [[0, 0], [1, 1], [0, 1]], layers=0, levels=1)
    (row,) = find_relations(seen).to_records()
    assert row["in_words"] == "no input has width >= 0.5 and height < 0.5"
