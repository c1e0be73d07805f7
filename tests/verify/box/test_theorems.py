"""Theorems 3.2 and 3.6 on a whole box."""

import json

import numpy as np
import pytest

import nialg
from nialg import Box, Code, InputError, Network, verify
from nialg.regions.probe import Probe
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.stalling import run_out_after, without_exact_decisions

LINE = Box([-1], [1])
MIRROR = Network([([[1], [-1]], None), ([[1, 1]], [-0.5])])  # class 1 is |x| >= 1/2
SIGN = Network([([[1], [-1]], None), ([[1, -1]], None)])  # class 1 is x >= 0, which is x1


@pytest.fixture(params=["probe", "search"])
def method(request, monkeypatch):
    """Each test runs again without the probe, which would hide faults of the search."""
    if request.param == "search":
        monkeypatch.setattr(Probe, "candidates", lambda *_: [])
        monkeypatch.setattr(Probe, "across", lambda *_: [])
    return request.param


def assert_impure(report, network, box, strict=False, part=slice(None)):
    (found,) = report.counterexamples
    assert report.status == "refuted"
    assert found.word == found.other.word and found.predicted != found.other.predicted
    assert found.other_classes == (found.other.predicted,)
    check(network, box, found.witness, strict, part)
    check(network, box, found.other, strict, part)


@pytest.mark.parametrize("seed", range(300, 320))
def test_purity_against_elimination(seed, method):
    network, box, strict = small_case(seed)
    layers, part = (1, slice(network.sizes[1])) if seed % 3 == 0 else (None, slice(None))
    truth = {(word[part], label) for word, label in outcomes(network, box, strict)}
    inputs = box.sample(2, seed=0) if seed % 4 == 0 else None
    report = verify.purity(network, box, inputs=inputs, layers=layers, strict=strict)
    if len(truth) == len(dict(truth)):
        assert report.holds and not report.counterexamples
    else:
        assert_impure(report, network, box, strict, part)


def test_purity_can_hold_with_two_classes(method):
    shares = []
    report = verify.purity(SIGN, LINE, progress=shares.append)
    assert report.holds and sum(shares) == pytest.approx(1)
    assert all(0 < route.checked == route.total for route in report.routes)
    assert verify.purity(SIGN, LINE, strict=True).holds


def test_purity_can_fail_at_one_point(method):
    # Class 1 is x >= 0 again, and the one neuron is [x <= 0], so only x = 0 breaks purity.
    network = Network([([[-1]], None), ([[-1]], None)])
    report = verify.purity(network, Box([-2], [1]))
    assert_impure(report, network, Box([-2], [1]))
    assert verify.purity(network, Box([-2], [1]), strict=True).holds


def test_purity_between_two_classes_that_the_centre_lacks(method):
    # Class 0 is x <= 0; the word of x > 0 has class 1 up to 1/2 and then class 2.
    network = Network([([[1]], None), ([[0], [1], [2]], [0, 0, -0.5])])
    report = verify.purity(network, LINE, strict=True)
    assert_impure(report, network, LINE, strict=True)
    assert {report.counterexamples[0].predicted, *report.counterexamples[0].other_classes} == {1, 2}


def test_purity_starts_from_the_inputs_that_are_in_the_box():
    report = verify.purity(MIRROR, LINE, inputs=[[7], [-0.125]])
    plain = json.loads(json.dumps(report.to_dict()))["counterexamples"][0]
    assert (plain["input"], plain["word"], plain["predicted"]) == ([-0.125], "01", 0)
    assert plain["other"]["input"][0] <= -0.5 and plain["other"]["predicted"] == 1
    assert "(-0.125) of class 0 and (-" in str(report)
    assert (report.routes[0].name, report.routes[0].checked) == ("forward pass", 2)
    assert verify.purity(MIRROR, Box([0], [0.25]), inputs=[[1], [0.25]]).holds
    with pytest.raises(InputError, match="each input has 2"):
        verify.purity(MIRROR, LINE, inputs=[[0, 0]])


def test_bisection_finds_a_pair_without_a_search():
    report = verify.purity(MIRROR, LINE)
    assert_impure(report, MIRROR, LINE)
    assert [route.name for route in report.routes] == ["forward pass"]


def test_purity_left_open(monkeypatch):
    # Only the last search finds x = 0, which has the word of class 1 and the class of the centre.
    network, statuses = Network([([[1]], None), ([[0], [1]], None)]), []
    monkeypatch.setattr(Probe, "candidates", lambda *_: [])
    monkeypatch.setattr(Probe, "across", lambda *_: [])
    while "refuted" not in statuses and len(statuses) < 200:
        with pytest.MonkeyPatch.context() as patch:
            run_out_after(patch, len(statuses))
            statuses.append(verify.purity(network, Box([-2], [1])).status)
    assert set(statuses[:-1]) == {"undecided"} and statuses[-1] == "refuted"
    assert verify.purity(SIGN, LINE, timeout=0).note == "the time limit was reached"


@pytest.mark.parametrize("box", [LINE, Box([-2], [1]), Box([0], [0])])
def test_purity_with_a_region_that_is_not_confirmed(box, method, monkeypatch):
    without_exact_decisions(monkeypatch)
    report = verify.purity(SIGN, box)
    assert report.status == "undecided" and "neither confirmed" in report.note


@pytest.mark.filterwarnings("ignore:.*Assumed")
@pytest.mark.parametrize("seeded", [True, False])
def test_mnist_has_one_word_with_two_classes(shared, seeded):
    network = nialg.load_network(shared / "data/networks/mnist_64_16.pt", activation="relu")
    images = (
        nialg.read_data(shared / "data/mnist/t10k-images-idx3-ubyte.gz", scale=1).inputs[:1] / 255
    )
    box = Box(np.zeros(784), 1)
    (found,) = verify.purity(network, box, inputs=images if seeded else None).counterexamples
    pair = np.array([found.input, found.other.input])
    seen = nialg.capture(network, pair)
    assert box.contains(pair).all() and seen.predicted[0] != seen.predicted[1]
    assert Code(seen.words) == Code([found.word]) and len(found.word) == 80
    assert np.array_equal(found.input, images.ravel()) == seeded


def test_coverage():
    shares = []
    report = verify.coverage(MIRROR, LINE, ["10", "00", "10"], progress=shares.append)
    assert (report.status, report.note, sum(shares)) == ("refuted", "", 1)
    assert (report.missed, report.surplus) == (Code(["01", "11"]), Code(["00"]))
    assert report.figures() == {"reachable": 3, "missed": 2, "surplus": 1, "undecided": 0}
    assert report.findings() == [
        "The sample misses 2 of the 3 reachable words.",
        "1 of its own words are not reachable in the box.",
    ]
    assert [found.word for found in report.counterexamples] == ["01", "11"]
    for found in report.counterexamples:
        check(MIRROR, LINE, found.witness)


def test_coverage_takes_the_options():
    report = verify.coverage(MIRROR, LINE, ["10", "01", "11"])
    assert report.holds and len(report.findings()) == 1
    assert verify.coverage(MIRROR, LINE, ["10", "01"], predicted=1).holds
    assert verify.coverage(MIRROR, LINE, ["10", "01"], strict=True).missed == Code(["00"])
    deep = Network([*MIRROR.layers, ([[1]], None)])
    assert verify.coverage(deep, LINE, [], layers=2).missed == Code(["0", "1"])
    with pytest.raises(InputError, match="3 neurons"):
        verify.coverage(MIRROR, LINE, ["101"])


def test_coverage_left_open(monkeypatch):
    assert verify.coverage(MIRROR, LINE, ["10"], timeout=0).status == "undecided"
    without_exact_decisions(monkeypatch)
    report = verify.coverage(MIRROR, LINE, ["10", "01", "11"])
    assert report.status == "undecided" and "neither confirmed" in report.note
    assert report.findings() == ["The sample misses 0 of the 2 reachable words found so far."]
    assert (report.routes[0].checked, report.routes[0].total) == (2, 4)
    assert report.figures()["undecided"] == 2
    assert verify.coverage(MIRROR, LINE, ["10"]).status == "refuted"
