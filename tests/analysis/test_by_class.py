import numpy as np
import pytest

from nialg import Capture
from nialg.analysis import by_class
from nialg.analysis.by_class import nearness


@pytest.mark.parametrize("numpy_work", [0, 1 << 60], ids=["kernel", "numpy"])
def test_nearness_against_brute_force(numpy_work, monkeypatch):
    monkeypatch.setattr(by_class, "_NUMPY_WORK", numpy_work)
    monkeypatch.setattr(by_class, "_STEP", 100_000)
    generator = np.random.default_rng(0)
    words, classes = generator.random((1300, 70)) < 0.5, generator.integers(2, size=1300)
    classes[-1] = 2  # a class with no training input
    seen = Capture.from_words(words, classes)
    distances, nearest, flips = nearness(seen[:900], seen[900:], "predicted")
    apart = (words[900:, None] != words[:900]).sum(axis=2)
    for y in 0, 1:
        assert (distances[:, y] == apart[:, classes[:900] == y].min(axis=1)).all()
    first = np.where(classes[900:, None] == classes[:900], apart, 99).argmin(axis=1)[:-1]
    assert (nearest[:-1] == first).all() and (flips[:-1] == words[900:-1] ^ words[first]).all()
    assert (distances[:, 2] == -1).all() and nearest[-1] == -1 and not flips[-1].any()
