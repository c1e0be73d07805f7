"""What the quick steps of the checks on a box settle, and how much work the reports count."""

from importlib import import_module
from itertools import product

import numpy as np
import pytest

from nialg import BooleanRing, Box, DisagreementError, Network, verify
from nialg.regions.probe import Probe
from nialg.regions.problem import Problem
from nialg.regions.search import Search
from nialg.regions.witness import Witness

splitting = import_module("nialg.verify.box.relation")

LINE = Box([-1], [1])
SIGN = Network([([[1], [-1]], None), ([[1, -1]], None)])  # class 1 is x >= 0, which is x1


def test_purity_counts_its_passes_and_its_searches():
    report = verify.purity(SIGN, LINE, inputs=[[0.5]])
    assert report.holds and [route.name for route in report.routes] == ["forward pass", "search"]


def test_purity_takes_twenty_seeds():
    box = Box([1], [2])
    report = verify.purity(SIGN, box, inputs=box.sample(30, seed=0))
    assert (report.status, report.routes[0].checked) == ("holds", 20)


def test_purity_is_refuted_without_listing_the_regions():
    network = Network([(np.eye(60), None), (np.ones((1, 60)), [-20])])  # 2^60 regions
    report = verify.purity(network, Box(-np.ones(60), 1), timeout=60)
    assert report.status == "refuted"


def test_the_extent_of_a_route():
    (unstarted,) = verify.coverage(SIGN, LINE, [], timeout=0).routes
    assert (unstarted.checked, unstarted.total, unstarted.skipped) == (0, 1, True)
    (route,) = verify.relation(SIGN, LINE, "x1").routes
    assert str(route) == "probe (flint): 1 of 1 relations"


@pytest.mark.parametrize("room", [0, 2, 64])
@pytest.mark.parametrize("seed", range(10))
def test_the_cubes_cover_every_word_at_which_a_polynomial_is_1(seed, room, monkeypatch):
    monkeypatch.setattr(splitting, "_CUBES", room)
    ring, random = BooleanRing(5), np.random.default_rng(seed)
    f = sum(ring.pseudo_monomial(on=np.flatnonzero(row) + 1) for row in random.random((5, 5)) < 0.4)
    problem = Problem(
        Network([(np.ones((5, 1)), None), (np.ones((1, 5)), None)]), LINE, about="words"
    )
    cubes, exact = splitting._cubes(f, problem, np.zeros(5, np.int8))
    words = np.array([*product([False, True], repeat=5)])
    assert np.isin(cubes, [-1, 0, 1]).all() and len(cubes) <= room + 1
    covered = [(np.where(word, 1, -1) * cubes >= 0).all(axis=1).any() for word in words]
    ones = [f(word) == 1 for word in words]
    assert covered == ones if exact else (np.array(covered) >= ones).all()
    assert exact or room < 64


def test_a_polynomial_that_is_not_split_is_decided_word_by_word(monkeypatch):
    monkeypatch.setattr(splitting, "_CUBES", 0)
    monkeypatch.setattr(Probe, "candidates", lambda *_: [])
    steps = Network([([[1], [1], [1]], [0, -0.25, -0.5]), ([[1, 1, 1]], None)])
    assert verify.relation(steps, LINE, "x2 + x3 + x1*x2 + x1*x3").holds
    report = verify.relation(steps, LINE, "x2 + x3")
    assert report.status == "refuted" and report.counterexamples[0].word == "110"


def test_purity_with_three_classes(monkeypatch):
    monkeypatch.setattr(Probe, "candidates", lambda *_: [])
    monkeypatch.setattr(Probe, "across", lambda *_: [])
    # The classes are the middle of the line, x > 1/2 and x < -1/2.
    network = Network([([[1], [-1]], [-0.5, -0.5]), ([[0, 0], [1, 0], [0, 1]], None)])
    assert verify.purity(network, LINE, strict=True).holds
    assert verify.purity(network, LINE).status == "refuted"  # 1/2 fires, and is in the middle


def test_a_false_witness_of_the_search_refutes_no_purity(monkeypatch):
    # The centre has class 1. Each search gives this input, which has class 0 like all of its word.
    monkeypatch.setattr(Search, "__iter__", lambda _: iter([Witness((-0.5,), "01", 0)]))
    with pytest.raises(DisagreementError, match="wrongly says that a claim is broken"):
        verify.purity(SIGN, LINE)
