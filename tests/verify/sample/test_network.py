import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Code, Network, capture, neural_ideal, verify
from tests.oracles import xor_network


def logits_2_and_h(bias):
    return Network([([[2]], [bias]), ([[0], [1]], [2, 0])])


@pytest.fixture(scope="module")
def captures():
    generator = np.random.default_rng(3)
    shapes = [(6, 2), (3, 6)]
    network = Network((generator.normal(size=s), generator.normal(size=s[0])) for s in shapes)
    seen = capture(network, 2 * generator.normal(size=(240, 2)), generator.integers(3, size=240))
    return seen[:40], seen[40:]


def test_xor():
    seen = capture(xor_network(), [[0, 0], [0, 1], [1, 0], [1, 1]], layers=(0, 1))
    assert seen.code(1) == Code(["1010", "0110"])
    assert neural_ideal(seen.code(1)) == BooleanRing(4).ideal("1-x1-x2", "x1*x2", "1-x3", "x4")
    report = verify.classification(seen, engines="all")
    assert (report.status, report.coverage, report.purity) == ("holds", True, True)


def test_purity_fails_where_two_classes_share_a_word():
    seen = capture(logits_2_and_h(1), [[0], [1]])
    report = verify.classification(seen, seen)
    assert (report.status, report.coverage, report.purity) == ("refuted", True, False)
    found = [(w.index, w.word, w.predicted, w.other_classes) for w in report.counterexamples]
    assert found == [(0, "1", 0, (1,)), (1, "1", 1, (0,))]


def test_coverage_fails_on_an_unseen_word_and_an_empty_class_is_the_unit_ideal():
    seen = capture(logits_2_and_h(-1), [[0], [1]])
    report = verify.classification(seen[:1], seen)
    assert (report.status, report.coverage, report.to_dict()["purity"]) == ("refuted", False, None)
    (witness,) = report.counterexamples
    assert (witness.index, witness.word, str(witness.generator)) == (1, "1", "x1")
    assert neural_ideal(seen.code(1)).groebner_basis() == [1]
    assert verify.network(seen[:1], seen).basis_sizes == (1, 1)


@pytest.mark.parametrize("by", ["predicted", "label"])
def test_against_python_sets(captures, by):
    train, test = captures
    pairs = set(zip(map(bytes, train.words), train.class_of(by), strict=True))
    cases = list(zip(map(bytes, test.words), test.predicted, strict=True))
    covered = np.array([case in pairs for case in cases])
    shared = np.array([any((w, z) in pairs for z in range(3) if z != y) for w, y in cases])
    assert 0 < (covered & ~shared).sum() < covered.sum() < len(test)
    whole = verify.network(train, test, by=by)
    assert (whole.status, whole.membership.status, whole.chain.status) == ("holds",) * 3
    for report in verify.classification(train, test, by=by), whole.classification:
        assert report.status == "refuted"
        assert np.array_equal([report.covered, report.shared], [covered, shared])
        assert np.array_equal(report.exact, covered & ~shared)
        assert [w.index for w in report.counterexamples] == np.flatnonzero(~report.exact).tolist()
        for witness in report.counterexamples:
            assert (witness.generator is None) == covered[witness.index]
            if witness.generator is not None:
                assert witness.generator(witness.word) == 1
                assert not any(map(witness.generator, train.code(witness.predicted, by=by)))
            assert bool(witness.other_classes) == shared[witness.index]
    for y in range(3):
        prefixes = [train[:n] for n in (10, 20, 40)]
        assert whole.chain.sizes[y] == tuple(len(part.code(y, by=by)) for part in prefixes)
        unseen = test.words[test.class_of(by) == y]
        alone = verify.stabilization(train.words[train.class_of(by) == y], held_out=unseen)
        assert whole.stabilization[y].figures() == alone.figures()


def test_training_inputs_give_no_bound(captures):
    train, _ = captures
    for report in (
        verify.network(train),
        verify.network(train, train),
        verify.network(train, train[:]),
    ):
        assert [each.unseen_bound for each in report.stabilization] == [None] * 3


def test_executors_give_the_same_report(captures):
    expected = json.dumps(verify.network(*captures).to_dict())
    processes = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    for executor in ThreadPoolExecutor(2), processes:
        with executor:
            steps = []
            report = verify.network(*captures, executor=executor, progress=steps.append)
            assert (json.dumps(report.to_dict()), steps) == (expected, [1, 1, 1])
            assert verify.network(*captures, executor=executor, timeout=0).status == "undecided"


def test_out_of_time_confirms_nothing():
    seen = capture(xor_network(), [[0, 0], [0, 1], [1, 0], [1, 1]], layers=(0, 1))
    whole = verify.network(seen, timeout=0)
    found = verify.classification(seen, seen, timeout=0)
    parts = whole, whole.membership, whole.chain, whole.classification, *whole.stabilization, found
    assert {report.status for report in parts} == {"undecided"}
    for finding in "coverage", "purity":
        assert found.to_dict()[finding] is None
        with pytest.raises(nialg.UndecidedError):
            getattr(found, finding)
    assert "Yes" not in str(whole)


def test_captures_must_be_comparable(captures):
    train, _ = captures
    inputs = [[0, 0], [1, 1]]
    xor, strict = capture(xor_network(), inputs), capture(xor_network(), inputs, strict=True)
    for pair in (train, xor), (xor, strict), (train, train[:0]), (train, ["10"]):
        for check in verify.classification, verify.network:
            with pytest.raises(nialg.InputError):
                check(*pair)


@pytest.mark.parametrize("check", [verify.classification, verify.network])
def test_a_witness_comes_from_the_inputs_own_class(check):
    # Class y has the one word with x(y+1) alone, and each test word has a second neuron firing.
    network = Network([(np.eye(3), np.full(3, -0.5)), (np.eye(3), None)])
    train = capture(network, np.eye(3))
    report = check(train, capture(network, [[2, 1, 0], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1]]))
    *witnesses, clash = getattr(report, "classification", report).counterexamples
    assert clash.reason == "test input 0 is of class 0, but test input 3 puts its word in class 1"
    assert [str(witness.generator) for witness in witnesses] == ["x2", "x3", "x1", "x1", "x3"]
    # Class 0 lacks this shared word, which is no fault, so no generator is given.
    train = capture(network, np.eye(3)[[0, 1, 2, 2]], [0, 1, 1, 2])
    report = check(train, train[3:], by="label")
    (witness,) = getattr(report, "classification", report).counterexamples
    assert (witness.other_classes, witness.generator) == ((1,), None)


def test_the_report_certifies_its_own_bases(captures, tmp_path, monkeypatch):
    train, test = captures
    report, path = verify.network(train, test), tmp_path / "network.zip"
    assert list(report.bases) == [neural_ideal(train.code(y)).groebner_basis() for y in range(3)]
    late = verify.network(train, test, timeout=0)
    with pytest.raises(nialg.UndecidedError):
        late.write_certificate(path)
    assert late.bases == () and not path.exists()
    monkeypatch.setattr("nialg.algebra.groebner.from_points.engines.basis_of_code", None)
    report.write_certificate(path)
    established = nialg.check_certificate(path).established
    assert sum("of the 200 queries" in claim for claim in established) == 3
    assert [claim.split("'")[1] for claim in established if claim.startswith("code")] == [
        *("part of class 0", "class 0", "part of class 1", "part of class 1", "class 1", "class 2")
    ]
    assert [claim for claim in established if "chain" in claim] == [
        f"in the chain of codes {codes}, each ideal contains the next"
        for codes in ("0, 1", "2, 3, 4")
    ]
    with pytest.raises(nialg.InputError, match="no bases"):
        replace(report, _test=None).write_certificate(path)


def test_classes_whose_names_are_not_in_order():
    network = Network([(np.eye(3), np.full(3, -0.5)), (np.eye(3), None)], classes=["z", "a", "m"])
    train, test = capture(network, np.eye(3)), capture(network, [[0, 0, 1], [2, 1, 0]])
    for timeout in None, 0:
        report = verify.network(train, test, timeout=timeout)
        assert report.membership.members.tolist() == [[0, 0, 1], [0, 0, 0]]
        assert report.classification.covered.tolist() == [True, False]
    assert verify.classification(train, test).counterexamples[0].predicted == "z"


def test_classes_without_inputs_count_once_in_the_routes():
    def report(classes):
        scores = [[1], [-1]] + [[0]] * (classes - 2), [0, 1] + [-9] * (classes - 2)
        return verify.network(capture(Network([([[1]], [0]), scores]), [[-1], [2]]))

    one, five = report(3), report(7)
    assert one.routes == five.routes and one.status == five.status == "holds"
    assert five.basis_sizes == (1,) * 7
