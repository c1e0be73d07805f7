"""Every figure of a network's report, on an example small enough to count by hand.

The word is the input's quadrant, and the class is its larger coordinate. Class 0 is trained on
10 10 11 10 10 11 and tested on 10 00 11; class 1 on 01 11 01 01, and tested on 01 01.
"""

import pytest
from scipy.stats import beta

from nialg import Capture, DisagreementError, LimitError, Network, capture, limits, verify
from nialg.verify.sample import network as pipeline

POINTS = {"a": [1, -1], "b": [2, 1], "c": [-1, 1], "d": [1, 2], "e": [-1, -1]}


def seen(names, labels=None):
    identity = [[1, 0], [0, 1]], [0, 0]
    return capture(Network([identity, identity]), [POINTS[name] for name in names], labels)


TRAIN, TEST = seen("aacbaadccb"), seen("aebcc")


def extents(report):
    assert all(route.checked == route.total for route in report.routes)
    return {route.name: route.checked for route in report.routes}


def test_as_plain_data():
    plain = verify.network(TRAIN, TEST).to_dict(listed=1)
    assert (plain["format"], plain["classes"], plain["basis_sizes"]) == (1, [0, 1], [1, 1])
    assert (plain["code_sizes"], plain["chain"]["sizes"]) == ([2, 2], [[1, 2, 2], [0, 1, 2]])
    assert (plain["membership"]["words"], plain["membership"]["members"]) == (5, [2, 3])
    found = plain["classification"]
    assert [found[name] for name in ("inputs", "covered", "shared", "exact")] == [5, 4, 1, 3]
    assert (found["counterexample_count"], len(found["counterexamples"])) == (2, 1)
    assert [each["unseen_bound"] for each in plain["stabilization"]] == pytest.approx(
        [beta.ppf(0.95, 2, 2), beta.ppf(0.95, 1, 2)]
    )


def test_the_routes_add_up():
    report = verify.network(TRAIN, TEST)
    assert extents(report.membership) == {"certification": 2, "evaluation": 10, "lookup": 10}
    # The codes of the chains have 2, 1, 1 and 1, 2, 1 generators; a repeated code counts once.
    steps = {"zeros": 4, "division": 5, "inclusion": 4}
    assert extents(report.chain) == {"certification": 7, "evaluation": 4, **steps}
    assert extents(report) == {"certification": 11, "evaluation": 24, "lookup": 20, **steps}


def test_in_words():
    report = verify.network(TRAIN, TEST)
    lines = [" ".join(line.split()) for line in str(report).splitlines()]
    assert str(report).splitlines()[:3] == [
        "class  inputs  words  lex basis  last new  N0  unseen  at most",
        "    0       6      2          1         3   5    0.0%    86.5%",
        "    1       4      2          1         2   4   25.0%    77.7%",
    ]
    assert {
        "Do algebra and bitmasks agree? Yes.",
        "5 words against 2 codes.",
        "2 chains of 3 codes.",
        "Does the ideal predict the class? No. It fails on coverage and purity.",
    } <= set(lines)
    assert lines.count("- lookup (bitmask): 10 of 10 words") == 1
    assert [witness.reason for witness in report.classification.counterexamples] == [
        "input 1 is of class 0, but its ideal does not vanish on it",
        "input 2 is of class 0, but the word is in the code of class 1",
    ]


@pytest.mark.parametrize(
    ("train", "inputs", "answer", "listed"),
    [
        ("ac", "aac", "Yes.", 0),
        ("ac", "aeeee", "No. It fails on coverage.", 3),
        ("abcd", "ab", "No. It fails on purity.", 1),
    ],
)
def test_the_answer_names_what_fails(train, inputs, answer, listed):
    text = str(verify.network(seen(train), seen(inputs)))
    assert f"Does the ideal predict the class? {answer}\n" in text
    assert text.count("Counterexample:") == listed


def test_one_class_with_no_inputs():
    report = verify.network(seen("aaab"))
    assert str(report).splitlines()[2].split() == ["1", "0", "0", "1", "0", "0", "100.0%", "-"]
    assert report.to_dict()["code_sizes"] == [2, 0]


def test_out_of_time_the_counts_are_the_bitmasks():
    train, test = seen("aacaaadccb"), seen("aebcc")
    whole = verify.network(train, test, timeout=0)
    assert whole.membership.members.T.tolist() == [[1, 0, 1, 0, 0], [0, 0, 1, 1, 1]]
    assert (whole.basis_sizes, whole.chain.sizes) == ((None, None), ((1, 1, 2), (0, 1, 2)))
    assert "Does the ideal predict the class? Undecided.\n" in str(whole)
    for found in whole.classification, verify.classification(train, test, timeout=0):
        assert (found.covered.tolist(), found.shared.tolist()) == ([1, 0, 1, 1, 1], [0, 0, 1, 0, 0])
        assert found.note == "the time limit was reached; the counts are by bitmask alone"


def test_a_bound_by_label_needs_test_labels():
    train = seen("aacc", [0, 1, 1, 1])
    for test, held_out in (seen("abc"), [0, 0]), (seen("abc", [1, 1, 0]), [1, 2]):
        report = verify.network(train, test, by="label")
        assert [each.held_out for each in report.stabilization] == held_out


def test_codes_that_do_not_grow_are_a_bug(monkeypatch):
    honest = pipeline.chain_codes

    def out_of_order(*arguments):
        first, second, whole = honest(*arguments)
        return [second, first, whole]

    monkeypatch.setattr(pipeline, "chain_codes", out_of_order)
    with pytest.raises(DisagreementError, match="do not grow"):
        verify.network(TRAIN, TEST)


def test_an_incomplete_sample_is_not_held_against_the_theorem():
    report = verify.classification(seen("ac"), seen("e"))
    assert "Theorem" not in report.statement() and "refute no theorem" in str(report)


def test_an_estimate_is_never_printed_above_its_limit():
    report = verify.network(seen("ab"), seen("a" * 9 + "e"))
    first = report.stabilization[0]
    assert (first.good_turing, first.unseen_estimate) == (1, 0.1)
    assert str(report).splitlines()[1].split()[-2:] == ["10.0%", "39.5%"]
    assert "(held-out estimate): 10.0%" in str(first) and "100.0%" not in str(first)


def test_codes_by_label_say_what_an_inputs_own_class_is():
    wrong = Capture.from_words(["00", "11"], predicted=[0, 1], labels=[1, 0])
    for by in "label", "predicted":
        report = verify.network(wrong, by=by)
        for text in report.summary(), str(report):
            assert ("own class is the predicted one" in text) == (by == "label")
            assert "incomplete" not in text


def test_the_summary():
    assert verify.network(TRAIN, TEST).summary().splitlines() == [
        "Do algebra and bitmasks agree? Yes.",
        "  Certified equations: 2. They agree with a direct lookup.",
        "Does the ideal predict the class? No. It fails on coverage and purity.",
        "  Coverage: refuted. For 4 of 5 tested inputs (80.0%) the word is in the code of their "
        "own class. New words show that the codes are incomplete; they refute no theorem.",
        "  Purity: refuted. For 1 of 5 tested inputs (20.0%) the word is in the code of another "
        "class.",
        "  For 3 of 5 tested inputs (60.0%) the word is in the code of their own class alone.",
    ]
    assert "New words" not in verify.network(TRAIN, seen("ac")).summary()
    assert "Nothing was confirmed" in verify.network(TRAIN, timeout=0).summary()
    assert "make one code" in verify.network(Capture.from_words(["01"])).summary()


def test_too_many_answers_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 19)
    with pytest.raises(LimitError, match="5 test inputs and 2 classes"):
        verify.classification(TRAIN, TEST)
