from itertools import combinations, repeat

import numpy as np
import pytest

import nialg
from nialg import Code
from tests.oracles import all_words, random_code


def test_every_way_to_write_a_code():
    import torch

    rows = [[0, 1, 1], [0, 0, 1], [0, 1, 1]]
    forms = [rows, np.array(rows, float), torch.tensor(rows), np.array(["011", "001"])]
    forms += [{"011", "001"}, iter(map(tuple, rows)), list(torch.tensor(rows) > 0)]
    assert {Code(form) for form in forms} == {Code.from_sets([{3}, {2, 3}])}
    assert list(Code(rows)) == ["001", "011"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["10", "101"], "differ in length"),
        ([[1, 0], [1]], "differ in length"),
        (["12"], "'2' at neuron 2"),
        ([[0, 2]], "2 at neuron 2"),
        ([[0, float("nan")]], "nan"),
        ([101], "must be a string"),
        ([], "how many neurons"),
        (np.zeros((2, 2, 2)), "shape"),
        (None, "expected words"),
    ],
)
def test_bad_words(words, message):
    with pytest.raises(nialg.InputError, match=message):
        Code(words)


@pytest.mark.parametrize("seed", range(20))
def test_operations_against_python_sets(seed):
    first, second = random_code(seed, 4), random_code(seed + 99, 4, seed % 5)
    a, b = set(first), set(second)
    results = first | second, first & second, first - second, first ^ second, first.complement()
    assert list(map(set, results)) == [a | b, a & b, a - b, a ^ b, set(all_words(4)) - a]
    assert (second <= first, second < first, first <= first) == (b <= a, b < a, True)
    assert set(first.permute([2, 4, 1, 3])) == {w[1] + w[3] + w[0] + w[2] for w in a}
    assert set(first.restrict({4, 1})) == {w[0] + w[3] for w in a}
    assert set(first.trunk([2])) == {w for w in a if w[1] == "1"}
    assert set(first.link([1, 2])) == {w[2:] for w in a if w[:2] == "11"}
    sets = set(first.supports())
    assert set(first.maximal_words().supports()) == {
        s for s in sets if not any(s < t for t in sets)
    }
    groups = (g for k in range(1, 5) for g in combinations(second.supports(), k))
    meets = {frozenset.intersection(*group) for group in groups}
    assert set(second.intersection_completion().supports()) == meets


def test_simplicial_codes_on_three_neurons_are_counted_by_dedekinds_number():
    assert sum(code.is_simplicial() for code in Code.all_codes(3)) == 20


@pytest.mark.parametrize("neurons", [7, 64, 65, 200])
def test_lookup_and_distance_at_any_width(neurons):
    code, others = random_code(0, neurons, 30), random_code(1, neurons, 30)
    words = [*others, *code, *(w[:-1] + "1" for w in code)]
    assert code.contains(words).tolist() == [word in set(code) for word in words]
    nearest = [min(sum(map(str.__ne__, word, other)) for other in code) for word in words]
    assert code.distance(words).tolist() == nearest


@pytest.mark.parametrize(("neurons", "size"), [(3, 0), (3, 4), (3, 8), (90, 50)])
def test_random_codes_are_seeded_and_exact_in_size(neurons, size):
    code = Code.random(neurons, size, seed=1)
    assert (len(code), code.neurons) == (size, neurons)
    assert code == Code.random(neurons, size, seed=1)


def test_refusals():
    with pytest.raises(nialg.RingMismatchError):
        Code(["10"]) | Code(["100"])
    with pytest.raises(nialg.LimitError, match="MAX_WORDS"):
        Code(["0" * 80]).complement()
    with pytest.raises(nialg.InputError, match="permutation"):
        Code(["10"]).permute([1, 1])
    with pytest.raises(nialg.InputError, match="no neuron 3"):
        Code(["10"]).trunk([3])
    with pytest.raises(nialg.InputError, match="only 4 words"):
        Code.random(2, 5)


def test_too_many_words_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(nialg.limits, "MAX_WORDS", 5)
    for make in Code, Code.from_sets, Code(["01"]).contains:
        for words in ["malformed"] * 6, repeat("malformed"), np.full((6, 2), 7):
            with pytest.raises(nialg.LimitError, match="6 words"):
                make(words)
    assert len(Code(repeat("01", 5))) == len(Code("0101010101")) == 1


def test_a_sparse_matrix_and_a_raster():
    from scipy import sparse

    assert Code(sparse.csr_matrix([[0, 1], [1, 1]])) == Code(["01", "11"])
    with pytest.raises(ValueError, match=r"looks transposed.*raster\.T"):
        Code(sparse.csr_array((16, 104_000), dtype=bool))
