from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import beta

import nialg
from nialg import verify
from nialg.verify.sample import stabilization as growth


def test_every_short_sequence_against_all_its_subsets():
    for words in (w for n in range(1, 5) for w in product(["00", "01", "11"], repeat=n)):
        report, sizes = verify.stabilization(words), range(len(words) + 1)
        assert report.status == "holds"
        assert report.growth.tolist() == [len(set(words[:k])) for k in sizes[1:]]
        assert report.index == min(k for k in sizes if set(words[:k]) == set(words))
        assert report.least_sufficient == min(
            k for k in sizes if all(set(part) == set(words) for part in combinations(words, k))
        )
        assert report.good_turing == sum(words.count(w) == 1 for w in words) / len(words)


def test_no_words():
    report = verify.stabilization(np.zeros((0, 3)))
    assert (report.status, report.index, report.least_sufficient) == ("undecided", 0, 0)
    assert (report.good_turing, report.unseen_bound) == (1, None)


@pytest.mark.parametrize(("misses", "trials"), [(0, 1), (0, 300), (7, 50), (940, 1000)])
def test_the_bound_is_a_beta_quantile(misses, trials):
    held_out = ["11"] * misses + ["10"] * (trials - misses)
    report = verify.stabilization(["10", "01"], held_out=held_out, confidence=0.99)
    assert (report.misses, report.held_out) == (misses, trials)
    assert report.unseen_bound == pytest.approx(beta.ppf(0.99, misses + 1, trials - misses))


def test_a_printed_bound_is_never_below_the_true_one():
    report = verify.stabilization(["10"], held_out=["10"] * 10_000)
    assert "at most 0.1%" in str(report)
    assert verify.stabilization(["10"], held_out=["11"]).unseen_bound == 1


@pytest.mark.parametrize(
    "wrong", [{"index": 1}, {"index": 3}, {"least_sufficient": 3}, {"least_sufficient": 5}]
)
def test_a_miscount_is_a_disagreement(monkeypatch, wrong):
    honest = growth.count_growth
    monkeypatch.setattr(growth, "count_growth", lambda *rows: replace(honest(*rows), **wrong))
    with pytest.raises(nialg.DisagreementError):
        verify.stabilization(["10", "01", "10", "10"])


def test_refusals_and_time():
    assert verify.stabilization(["10"], timeout=0).status == "undecided"
    for confidence in 95, 0.0, 1.0:
        with pytest.raises(ValueError, match="confidence"):
            verify.stabilization(["10"], confidence=confidence)


@pytest.mark.filterwarnings("error")
def test_a_bound_that_is_a_float_is_met_exactly():
    assert verify.stabilization(["10", "10"], held_out=["10"], confidence=0.5).unseen_bound == 0.5


def test_the_growth_curve_has_at_most_fifty_points():
    for inputs, step in (0, 1), (3, 1), (100, 2):
        report = verify.stabilization([f"{k // 3:06b}" for k in range(inputs)] or np.zeros((0, 6)))
        curve = [[n, (n + 2) // 3] for n in range(step, inputs + 1, step)]
        figures = report.figures()
        assert (figures["inputs"], figures["words"]) == (inputs, (inputs + 2) // 3)
        assert figures["growth"] == curve


def test_n0_from_the_commonest_word_is_a_disagreement(monkeypatch):
    honest = growth.count_growth
    monkeypatch.setattr(growth, "count_growth", lambda *r: replace(honest(*r), least_sufficient=2))
    with pytest.raises(nialg.DisagreementError):
        verify.stabilization(["10", "01", "10"])


def test_flint_repeats_the_check_of_a_large_code():
    routes = verify.stabilization(nialg.Code.random(12, 300, seed=0)).routes
    assert {route.engine for route in routes} == {"bits", "flint", "bitmask"}


@pytest.mark.parametrize("late", ["00", "11"])  # each breaks one of the two generators alone
def test_an_early_index_is_a_disagreement_even_where_n0_fits_it(monkeypatch, late):
    honest = growth.count_growth
    monkeypatch.setattr(growth, "count_growth", lambda *rows: replace(honest(*rows), index=1))
    with pytest.raises(nialg.DisagreementError, match="still descend"):
        verify.stabilization(["10", late])


def test_an_upper_limit_is_never_rounded_down():
    bounds = 0.0, 1e-9, 0.007, 0.0431, np.nextafter(0.043, 1), 0.99901, 1.0
    printed = ["0.0%", "0.1%", "0.7%", "4.4%", "4.4%", "100.0%", "100.0%"]
    assert list(map(growth.rounded_up, bounds)) == printed
