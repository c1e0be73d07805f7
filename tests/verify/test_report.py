import copy
import json
import pickle
from dataclasses import FrozenInstanceError
from itertools import product

import numpy as np
import pytest

from nialg import BooleanRing, capture, verify
from nialg.verify import Counterexample, Report, Route
from nialg.verify.report import merged, worst
from tests.oracles import xor_network


class Toy(Report):
    claim = "Toy"


def refuted(witnesses):
    found = tuple(Counterexample(reason=f"flaw {k}") for k in range(witnesses))
    return Toy(status="refuted", counterexamples=found, routes=(Route("a", "b", 1, 2, "words"),))


def test_the_worst_status_wins():
    ranks = ["holds", "undecided", "refuted"]
    for statuses in (each for n in range(3) for each in product(ranks, repeat=n)):
        assert worst(iter(statuses)) == max(statuses, key=ranks.index, default="holds")


@pytest.mark.parametrize(
    ("checked", "total", "extent"),
    [(0, 0, "0 of 0 words"), (0, 1, "skipped"), (1, 2000, "1 of 2,000 words")],
)
def test_a_route_is_skipped_iff_it_left_everything(checked, total, extent):
    route = Route("lookup", "bits", checked, total, "words")
    assert (route.skipped, str(route)) == (extent == "skipped", f"lookup (bits): {extent}")
    assert str(Route("lookup", "bits", checked, total, "words", "why")) == f"{route}; why"


def test_routes_of_one_kind_add_up():
    routes = [
        Route("a", "b", 1, 2, "u"),
        Route("a", "b", 5, 5, "u", "n"),
        Route("a", "b", 3, 7, "u"),
    ]
    assert merged(routes) == (Route("a", "b", 4, 9, "u"), routes[1])


def test_a_counterexample_shows_the_fields_that_apply():
    generator = BooleanRing(2)("x1*x2")
    witness = Counterexample(
        reason="no", index=0, word="11", generator=generator, other_classes=(np.int64(1), "cat")
    )
    assert json.loads(json.dumps(witness.to_dict())) == {
        "reason": "no",
        "index": 0,
        "word": "11",
        "generator": "x1*x2",
        "other_classes": [1, "cat"],
    }
    assert str(witness) == "no (word 11; generator x1*x2)"
    assert str(Counterexample(reason="no")) == "no"


def test_a_report_as_plain_data():
    route = {"name": "a", "engine": "b", "checked": 1, "total": 2, "unit": "words", "note": ""}
    assert refuted(1).to_dict() == {
        "claim": "Toy",
        "status": "refuted",
        "holds": False,
        "counterexample_count": 1,
        "counterexamples": [{"reason": "flaw 0"}],
        "routes": [{**route, "skipped": False}],
    }
    assert Toy(status="undecided", note="late").to_dict()["note"] == "late"
    for options, listed in ({}, 20), ({"listed": 2}, 2), ({"listed": None}, 25):
        plain = refuted(25).to_dict(**options)
        assert (plain["counterexample_count"], len(plain["counterexamples"])) == (25, listed)


def test_a_report_in_words():
    assert repr(refuted(5)).split("\n  ") == [
        "Refuted claim: Toy",
        *(f"Counterexample: flaw {k}" for k in range(3)),
        "... and 2 more counterexamples",
        "- a (b): 1 of 2 words",
    ]
    assert refuted(1).to_text(routes=False) == "Refuted claim: Toy\n  Counterexample: flaw 0"
    assert repr(Toy(status="undecided", note="late")) == "Undecided claim: Toy (late)"


def test_a_verdict_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        refuted(1).status = "holds"


def test_arrays_are_read_only_and_stay_so():
    made = verify.network(capture(xor_network(), [[0, 0], [0, 1], [1, 1]]))
    for report in made, pickle.loads(pickle.dumps(made)), copy.deepcopy(made):
        found = report.classification
        arrays = report.membership.members, report.stabilization[0].growth, report.bases[0].tails
        for array in *arrays, found.covered, found.shared, found.exact:
            assert not array.flags.writeable
        assert report.to_dict() == made.to_dict()


def test_only_a_claim_that_holds_is_true():
    assert (bool(Toy(status="holds")), bool(refuted(1))) == (True, False)
