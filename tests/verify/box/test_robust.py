import json
import pickle

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, verify
from tests.regions.oracle import check, outcomes, small_case

FAR = Network([([[1], [-1]], None), ([[1, 1]], [-0.5])], classes=["near", "far"])


@pytest.mark.parametrize("seed", range(800, 816))
def test_small_networks_against_elimination(seed, tmp_path):
    network, box, _ = small_case(seed)
    radius = [0, 0.5, 1, 2][seed % 4]
    report = verify.robust(network, box.lower, radius, certificate=tmp_path / "c.zip")
    ball = Box(box.lower - radius, box.lower + radius)
    assert report.holds == (len({y for _, y in outcomes(network, ball)}) == 1)
    assert report.predicted == network.predict(box.lower) and report.box == ball
    assert report.counterexamples or nialg.check_certificate(tmp_path / "c.zip", model=network)
    for found in report.counterexamples:
        check(network, ball, found.witness)
        assert found.predicted != report.predicted


def test_clipping_and_the_report():
    assert verify.robust(FAR, [1], 0.75).status == "refuted"
    report = pickle.loads(pickle.dumps(verify.robust(FAR, [1], 0.75, clip=(0.5, 1))))
    assert "the class of its centre, which is far: holds" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["predicted"] == "far"
    with pytest.raises(InputError, match="outside clip"):
        verify.robust(FAR, [1.25], 0.5, clip=(0, 1))
    with pytest.raises(InputError, match="takes 1 values"):
        verify.robust(FAR, [[0], [1]], 0.5)


def test_the_attack_finds_a_corner_that_no_sample_reaches():
    network = Network([(np.eye(200), None), (np.ones((1, 200)), [-199])])
    report = verify.robust(network, np.zeros(200), 1)
    assert report.status == "refuted" and report.routes[0].name == "probe"
    assert np.maximum(report.counterexamples[0].input, 0).sum() >= 199
