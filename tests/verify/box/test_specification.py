import csv
import json
import pickle
from fractions import Fraction

import numpy as np
import pytest

import nialg
from nialg import Box, InputError, Network, verify
from nialg.regions.probe import Probe
from nialg.regions.search import Search
from nialg.regions.witness import Witness
from tests.regions.oracle import check, outcomes, small_case
from tests.regions.stalling import lie, run_out_after, without_exact_decisions

TWO = Network([([[1], [-1]], None), ([[1, 1], [1, -1]], None)])  # Y_0 = |x| and Y_1 = x
HEAD = "(declare-const X_0 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)\n"
LINE = "(assert (<= -1 X_0 1))"
UNION = "(assert (or (and (<= -1 X_0 -0.5) {}) (and (<= 0.25 X_0 0.5) {})))"


@pytest.fixture(params=["probe", "search"])
def ask(request, tmp_path, monkeypatch):
    """Each test runs again without the probe, which would hide faults of the search."""
    if request.param == "search":
        monkeypatch.setattr(Probe, "candidates", lambda *_: [])

    def ask(text, network=TWO, head=HEAD, **options):
        (tmp_path / "p.vnnlib").write_text(head + text)
        (proof := tmp_path / "proof.zip").unlink(missing_ok=True)
        report = verify.specification(network, tmp_path / "p.vnnlib", certificate=proof, **options)
        assert proof.exists() == report.holds
        assert not report.holds or nialg.check_certificate(
            proof, model=network, property=tmp_path / "p.vnnlib"
        )
        return report

    return ask


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (LINE + "(assert (>= Y_0 1.5))", "unsat"),
        (LINE + "(assert (>= Y_0 1))", "sat"),
        (LINE + "(assert (> Y_0 1))", "unsat"),
        (LINE + "(assert (<= Y_0 0))", "sat"),
        (LINE + "(assert (< Y_0 Y_1))", "unsat"),
        (LINE + "(assert (not (>= Y_0 Y_1)))", "unsat"),
        (LINE + "(assert (not (and (>= Y_0 Y_1) (<= Y_1 0.5))))", "sat"),
        (LINE + "(assert (= (* 3 Y_1) 1))", "sat"),
        (LINE + "(assert (>= (- Y_0 (* Y_1 2) 0.5) (/ 5 2)))", "sat"),
        (LINE + "(assert (> (+ Y_0 (* (- 2) Y_1)) 3))", "unsat"),
        (LINE + "(assert (>= Y_0 0.5)) (assert (<= -0.25 Y_1 0.25))", "unsat"),
        (
            LINE + "(assert (or (>= Y_0 2) (<= Y_1 -2))) (assert (or (<= Y_1 0) (>= Y_1 0)))",
            "unsat",
        ),
        (LINE + "(assert (or (and (>= Y_0 2)) (and (<= Y_1 -0.9) (>= Y_0 0))))", "sat"),
        (LINE + "(assert (>= (* 1e400 Y_0) 2e400))", "unsat"),
        ("(assert (>= (* 4 X_0) 1)) (assert (>= (- X_0) -1)) (assert (< Y_0 0.25))", "unsat"),
        ("(assert (>= (* 4 X_0) 1)) (assert (>= (- X_0) -1)) (assert (<= Y_0 0.25))", "sat"),
        (UNION.format("", "") + "(assert (< Y_0 0.25))", "unsat"),
        (UNION.format("", "") + "(assert (<= Y_0 0.3))", "sat"),
        (UNION.format("(>= Y_1 0)", "(<= Y_1 0)"), "unsat"),
        (UNION.format("(>= Y_1 0)", ""), "sat"),
        (UNION.format("", "") + "(assert (>= X_0 0)) (assert (<= Y_1 0))", "unsat"),
        ("(assert (<= 0 X_0 0.3)) (assert (>= Y_0 0.3))", "sat"),
        ("(assert (<= 0 X_0 0.1)) (assert (> Y_0 0.1))", "unsat"),
        ("(assert (= X_0 0.1)) (assert (>= Y_0 0))", "sat"),
    ],
)
def test_answers(ask, text, answer):
    shares = []
    report = ask(text, progress=shares.append)
    assert (report.answer, len(report.counterexamples)) == (answer, answer == "sat")
    assert answer == "sat" or sum(shares) == pytest.approx(1)


def test_a_counterexample_is_exact_and_comes_with_its_outputs(ask):
    report = pickle.loads(pickle.dumps(ask("(assert (<= 0 X_0 0.3)) (assert (>= Y_1 0.3))")))
    assert report.counterexamples[0].witness.point == (Fraction(3, 10),)
    plain = json.loads(json.dumps(report.to_dict()))
    assert (plain["status"], plain["answer"], plain["outputs"]) == ("refuted", "sat", [0.3, 0.3])
    assert "outputs" in str(report) and "(3/10)" in str(report)


@pytest.mark.parametrize("seed", range(400, 416))
@pytest.mark.parametrize("lying", [False, True])
def test_small_networks_against_elimination(ask, seed, lying, monkeypatch):
    network, box, _ = small_case(seed, 0.1 if seed % 4 == 3 else 1)
    network = Network(
        [*network.layers[:-1], [part[:1] for part in network.layers[-1]]],
        activation=network.activations,
    )
    head = "(declare-const Y_0 Real)" + "".join(
        f"(declare-const X_{i} Real) (assert (<= {low} X_{i} {high}))"
        for i, (low, high) in enumerate(zip(box.lower, box.upper, strict=True))
    )
    if lying:
        lie(monkeypatch, seed)
        without_exact_decisions(monkeypatch)
    top = np.round(network(box.sample(200, seed=0)).max())
    for level in top, top + 1:
        reached = 1 in {y for _, y in outcomes(network.replace(output_threshold=level), box)}
        report = ask(f"(assert (>= Y_0 {level}))", network, head)
        assert report.answer in ("sat" if reached else "unsat", lying and "unknown")
        for found in report.counterexamples:
            check(network, box, found.witness)


def test_what_is_left_open_is_undecided(ask, monkeypatch):
    assert ask(LINE + "(assert (>= Y_0 2))", timeout=0).answer == "unknown"
    answers = set()
    for checkpoints in range(0, 40, 3):
        with pytest.MonkeyPatch.context() as patch:
            run_out_after(patch, checkpoints * 2)
            answers.add(ask(UNION.format("", "") + "(assert (<= Y_0 0.25))").answer)
    assert answers <= {"unknown", "sat"} and "unknown" in answers
    monkeypatch.setattr(nialg.regions.degenerate, "_REFINEMENTS", 0)
    assert "neither confirmed" in ask(LINE + "(assert (> Y_0 1))").note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINE, "no condition on the outputs"),
        (LINE + "(declare-const Y_2 Real) (assert (>= Y_0 1))", "declares 3 outputs"),
        (LINE + "(declare-const Y_3 Real) (assert (>= Y_0 1))", "Y_2 is not"),
        (LINE + "(assert (>= Y_2 1))", "Y_2 is not declared"),
        (LINE + "(assert (>= (* Y_0 Y_1) 1))", "line 2: .* linear condition"),
        (LINE + "(assert (>= (/ 1 Y_1) 1))", "linear condition"),
        (LINE + "(assert (>= Y_0 (* X_0 X_0)))", "linear condition"),
        (LINE + "(assert (=> (>= Y_0 1) (>= Y_1 1)))", "linear condition"),
        (LINE + "(assert (>= Y_0 1e99999999))", "linear condition"),
        (LINE + "(assert (>= Y_0 (* 1e999 1e999)))", "digits"),
        (LINE + "(assert (or (>= Y_0 1) (>= Y_1 1)))" * 30, "split the property"),
        ("(assert (or (<= 0 X_0 1) (>= Y_0 1)))", "no finite lower bound"),
    ],
)
def test_bad_files(ask, text, message):
    with pytest.raises(InputError, match=message):
        ask(text)


def test_the_property_is_not_overwritten(tmp_path):
    (path := tmp_path / "p.vnnlib").write_text(HEAD + LINE + "(assert (>= Y_0 2))")
    with pytest.raises(InputError, match="overwrite"):
        verify.specification(TWO, path, certificate=path)


@pytest.mark.parametrize(
    "text", ["(declare-const X_0 Real) (assert (<= 0 X_0 0.3))", '{"lower": [0], "upper": [0.3]}']
)
def test_a_files_decimals_are_exact(text, tmp_path):
    (tmp_path / "box").write_text(text)
    box = pickle.loads(pickle.dumps(nialg.read_box(tmp_path / "box")))
    network = Network([([[10]], [-3]), ([[1]], None)])
    assert verify.relation(network, box, "x1").counterexamples[0].witness.point == (
        Fraction(3, 10),
    )
    assert verify.relation(network, box, "x1", strict=True).holds
    assert box == Box([0], [0.3]) and verify.relation(network, Box([0], [0.3]), "x1").holds
    # The float nearest to 0.1 is above it, so it is no witness.
    (tmp_path / "box").write_text(text.replace("0.3", "0.1"))
    box, network = nialg.read_box(tmp_path / "box"), Network([([[1]], [-0.1]), ([[1]], None)])
    assert verify.relation(network, box, "x1").holds
    assert verify.purity(network.replace(output_threshold=0), box, inputs=[[0.1]]).holds
    assert not verify.relation(network, Box([0], [0.1]), "x1").holds


def test_large_whole_numbers_and_mixed_types_are_exact(tmp_path):
    (tmp_path / "box").write_text(f'{{"lower": [0], "upper": [{2**53 + 1}]}}')
    assert nialg.read_box(tmp_path / "box").exact[1] == (2**53 + 1,)
    third = Fraction(1, 3)
    assert Box(0, [third, np.float32(0.5), np.int64(2)]).exact[1] == (third, 0.5, 2)


def test_a_fixed_decimal_stays_in_each_witness():
    network = Network([([[1, 1], [1, -1]], None), ([[1, 1]], None)])
    code = nialg.reachable_code(network, Box([Fraction(1, 10), -1], [Fraction(1, 10), 1]))
    assert len(code) == 3 and {w.point[0] for w in code.witnesses.values()} == {Fraction(1, 10)}
    with pytest.raises(InputError, match="empty"):
        Box(Fraction(1, 10) + Fraction(1, 10**30), Fraction(1, 10))


@pytest.mark.parametrize(
    "instance", ["1_1 4", "1_1 5", "1_2 2", "1_7 3", "1_9 7", "2_9 8", "3_3 9"]
)
def test_acas_xu(shared, instance):
    name, number = instance.split()
    files = f"ACASXU_run2a_{name}_batch_2000.onnx", f"prop_{number}.vnnlib"
    folder = shared / "data" / "acasxu"
    answers = {
        tuple(row[:2]): row[2]
        for row in csv.reader((folder / "answers.csv").read_text().splitlines())
    }
    report = verify.specification(nialg.load_network(folder / files[0]), folder / files[1])
    assert report.answer == answers[files]


@pytest.mark.filterwarnings("ignore:.*Left out")
@pytest.mark.parametrize("source", ["Softmax", "LogSoftmax", "Sigmoid", "Tanh", "torch", "scikit"])
def test_values_before_a_final_softmax_are_not_taken_for_the_outputs(ask, source, tmp_path):
    if source == "torch":
        model = TWO.to_torch().append(pytest.importorskip("torch").nn.Softmax(-1))
    elif source == "scikit":
        model = pytest.importorskip("sklearn.neural_network").MLPClassifier()
        model.coefs_, model.intercepts_ = zip(*((w.T, b) for w, b in TWO.layers), strict=True)
        model.n_outputs_, model.out_activation_, model.classes_ = 2, "softmax", np.arange(2)
    else:
        onnx, model = pytest.importorskip("onnx"), tmp_path / "net.onnx"
        graph = f"""<ir_version: 8, opset_import: ["" : 13]> net (float[1, 1] x) => (float[1, 2] y)
            <float[1, 2] a = {{1, -1}}, float[2, 2] b = {{1, 1, 1, -1}}>
            {{ z = MatMul(x, a)  h = Relu(z)  o = MatMul(h, b)  y = {source}(o) }}"""
        onnx.save(onnx.parser.parse_model(graph), model)
    nialg.save_network(nialg.load_network(model), tmp_path / "net.json")
    network = pickle.loads(pickle.dumps(nialg.load_network(tmp_path / "net.json")))
    negative = f"{LINE} (assert (< Y_0 0))"
    for text in negative, f"{LINE} (assert (and (< Y_0 Y_1) (< Y_0 0)))":
        if source == "Sigmoid":  # which can be undone, and is never negative
            assert ask(text, network).holds
        else:
            with pytest.raises(InputError, match="ends in a softmax"):
                ask(text, network)
    for condition in (
        "(< (* 2 Y_0) Y_1)",
        "(< (+ Y_0 1) Y_1)",
        "(< Y_0 (+ Y_1 1))",
        "(< Y_0 (* 2 Y_1))",
        "(< (+ (* 2 Y_0) 1) Y_1)",
        "(< Y_0 (+ (* 2 Y_1) 1))",
    ):
        with pytest.raises(InputError, match="ends in a softmax"):
            ask(f"{LINE} (assert {condition})", network)
    assert ask(negative, network.replace(logits=False)).holds
    said = nialg.check_certificate(tmp_path / "proof.zip", model=network).established[0]
    assert "the values before" in said and ask(f"{LINE} (assert (< Y_0 Y_1))", network).holds


def test_a_file_with_too_few_outputs_is_refused(ask):
    head = "(declare-const X_0 Real) (declare-const Y_0 Real)"
    with pytest.raises(InputError, match="declares 1 outputs"):
        ask(f"{LINE} (assert (< Y_0 0))", head=head)


def test_a_false_witness_of_the_search_refutes_nothing(ask, monkeypatch):
    monkeypatch.setattr(Search, "__iter__", lambda _: iter([Witness((Fraction(0),), "11", 0)]))
    with pytest.raises(nialg.DisagreementError, match="wrongly"):
        ask(f"{LINE} (assert (>= Y_0 1.5))")
