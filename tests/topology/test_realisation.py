import pickle

import numpy as np
import pytest

import nialg
from nialg import Code, convexity, limits, realise
from nialg.kernels import annealing
from nialg.topology import arrangements

LSW = "2345, 123, 134, 145, 13, 14, 23, 34, 45, 3, 4, {}"


@pytest.fixture
def quick(monkeypatch):
    """Spend little on widening the regions, and cut a search that fails short."""
    monkeypatch.setattr(arrangements, "_TIDYING", [0.01])
    return lambda code: arrangements.find(code, 5_000_000)


def test_the_search_realises_exactly_the_convex_classes_on_three_neurons(quick):
    with_empty_word = 0
    for code in Code.all_codes(3, up_to="permutation"):
        found = quick(code)
        assert (found is not None) == bool(convexity(code)), code
        if found is not None:
            assert Code.from_fields(found) == code
            assert (found.space is None) == (set() in code)
            with_empty_word += set() in code
    assert with_empty_word == 34


def test_a_code_with_a_wheel_is_not_realised(quick):
    assert quick(Code.from_sets(LSW)) is None and realise(LSW) is None


def test_the_kernel_reads_the_words_that_the_polygons_have():
    random = np.random.default_rng(0)
    search = arrangements._Search(Code.full(3).to_array())
    compared = 0
    for _ in range(150):
        rows = search.lines[annealing.WALLS :][:5]
        rows[:, :4] = random.integers(4, size=(5, 4)) * annealing.GRID // 3  # so that lines meet
        rows[:, 4] = random.integers(8, size=5) & random.integers(8, size=5)
        rows[:, 5] = random.integers(8, size=5) & random.integers(8, size=5) & ~rows[:, 4]
        if annealing.cost(*search.state)[0] < annealing._FORBIDDEN:
            space, *fields = (arrangements._field(search.lines, mask) for mask in (0, 1, 2, 4))
            fields = [field if len(field) > 2 else () for field in fields]
            code = Code.from_fields(nialg.Realisation(fields, space))
            silent = {sum(1 << k for k in range(3) if word[k] == "0") for word in code}
            assert silent == set(np.flatnonzero(search.sizes[0, :8]))
            compared += 1
    assert compared > 20


def test_wrong_polygons_are_caught(monkeypatch):
    monkeypatch.setattr(annealing, "anneal", lambda *arguments: True)
    with pytest.raises(nialg.DisagreementError):
        realise("12, 1, 2, {}")


def test_a_result_is_repeatable_and_a_value():
    found = realise("12, 23, 1, 2, 3")
    assert {found, realise("12, 23, 1, 2, 3"), pickle.loads(pickle.dumps(found))} == {found}
    assert Code.from_fields(list(found)).to_sets() == "12, 23, 1, 2, 3, {}"
    assert len(found) == 3 and "Stimulus space: (0, 0)" in repr(found)


def test_only_the_reduced_code_counts_towards_the_limit():
    code = Code([f"{word * 6}01" for word in Code.full(2)])
    assert Code.from_fields(realise(code)) == code
    with pytest.raises(nialg.LimitError, match="at most 9 neurons"):
        realise(Code.from_sets([(), *([k] for k in range(1, 11))]))


def test_the_search_looks_at_the_clock():
    with pytest.raises(nialg.UndecidedError), limits.time_limit(0.05):
        arrangements.find(Code.from_sets(LSW), 10**10)
