"""Properties that relate inputs, or that compare a final sigmoid with a number."""

from fractions import Fraction

import pytest
import sympy

import nialg
from nialg import InputError, Network, verify
from nialg.files.properties import _logit

HEAD = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)"
HEAD += "(assert (<= -1 X_0 1)) (assert (<= -1 X_1 1))"
GAP = Network([([[1, -1], [-1, 1]], None), ([[1, 0], [0, 1]], None), ([[1, -1]], None)])  # x0 - x1
SQUASHED = GAP.replace(logits="sigmoid")


@pytest.fixture
def ask(tmp_path):
    def ask(network, text):
        path = tmp_path / "p.vnnlib"
        path.write_text(f"{HEAD} (assert (and {text}))")
        report = verify.specification(network, path, certificate=tmp_path / "c.zip")
        if report.holds:
            assert nialg.check_certificate(tmp_path / "c.zip", model=network, property=path)
        return report

    return ask


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(<= X_0 X_1) (> Y_0 0)", "unsat"),
        ("(<= X_0 X_1) (>= Y_0 0)", "sat"),
        ("(< X_0 X_1) (>= Y_0 0)", "unsat"),
        ("(>= X_0 X_1) (> Y_0 1.5)", "sat"),
        ("(= (+ X_0 (* 3 X_1)) 0) (> Y_0 (/ 4 3))", "unsat"),
        ("(= (+ X_0 (* 3 X_1)) 0) (>= Y_0 (/ 4 3))", "sat"),
        ("(> Y_0 (+ X_0 1))", "unsat"),
        ("(> (- Y_0) (+ X_1 0.5))", "sat"),
        ("(or (<= X_0 X_1) (>= X_1 0.5)) (> Y_0 0.5)", "unsat"),
    ],
)
def test_conditions_that_relate_inputs(ask, text, answer):
    report = ask(GAP, text)
    assert report.answer == answer
    for found in report.counterexamples:
        first, second = found.witness.point
        assert report.outputs == (float(Fraction(first) - Fraction(second)),)
        assert (len(found.word), found.predicted) == (4, first >= second)


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize(
    ("network", "proved", "other"),
    [
        (GAP, "(<= X_0 X_1) (> Y_0 0)", "(<= X_1 X_0) (> Y_0 0)"),
        (GAP, "(<= X_0 X_1) (> Y_0 0)", "(> Y_0 0)"),
        (GAP, "(> Y_0 (+ X_0 1))", "(> Y_0 (+ X_1 1))"),  # the same rows, but on another input
        (SQUASHED, "(<= X_0 X_1) (> Y_0 0.5)", "(<= X_0 X_1) (> Y_0 0)"),  # 0.5 is sigmoid(0)
        (SQUASHED, "(> Y_0 0.9)", "(> Y_0 0.8)"),
    ],
)
def test_a_proof_of_one_property_is_none_of_another(
    ask, tmp_path, network, proved, other, with_model
):
    proof = tmp_path / "proof.zip"
    model = network if with_model else None
    assert ask(network, proved)
    (tmp_path / "c.zip").rename(proof)
    assert nialg.check_certificate(proof, model=model, property=tmp_path / "p.vnnlib")
    assert ask(network, other).answer == "sat"
    assert not nialg.check_certificate(proof, model=model, property=tmp_path / "p.vnnlib")


# The sigmoid of the largest output, 2, is 0.88079707797788244405972914130239679...
@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(>= Y_0 0.880797077977882444059729141302)", "sat"),
        ("(>= Y_0 0.880797077977882444059729141303)", "unsat"),
        ("(<= Y_0 (- 1 0.880797077977882444059729141302))", "sat"),
        ("(<= Y_0 (- 1 0.880797077977882444059729141303))", "unsat"),
        (f"(>= Y_0 {sympy.N(1 / (1 + sympy.exp(-2)) + sympy.Rational(1, 10**50), 60)})", "unknown"),
        ("(<= X_0 X_1) (>= Y_0 0.5)", "sat"),
        ("(<= X_0 X_1) (> (* 2 Y_0) 1)", "unsat"),
        ("(>= Y_0 1)", "unsat"),
        ("(<= Y_0 0)", "unsat"),
        ("(< 0 Y_0 1)", "sat"),
    ],
)
def test_a_sigmoid_compared_with_a_number(ask, text, answer):
    assert ask(SQUASHED, text).answer == answer


@pytest.mark.parametrize("level", ["1/2", "3/10", "999/1000", "1e-400"])
def test_the_logit_is_enclosed(level):
    low, high = _logit(Fraction(level))
    odds = sympy.Rational(Fraction(level) / (1 - Fraction(level)))
    assert low <= sympy.log(odds).evalf(80) <= high and high - low < 1e-37


@pytest.mark.parametrize(
    ("network", "text", "message"),
    [
        (SQUASHED, "(>= Y_0 X_0)", "ends in a softmax"),
        (GAP.replace(logits=True), "(>= Y_0 0.5)", "ends in a softmax"),
        (GAP, "(<= X_0 X_1)", "no condition on the outputs"),
        (Network([([[1]], None), ([[1]], None)]), "(<= X_1 Y_0)", "declares 2 inputs"),
    ],
)
def test_what_does_not_fit(ask, network, text, message):
    with pytest.raises(InputError, match=message):
        ask(network, text)


@pytest.mark.filterwarnings("ignore:.*Left out")
@pytest.mark.parametrize("ending", ["Sigmoid", "Tanh"])
def test_the_readers_tell_a_sigmoid_from_other_endings(ending, tmp_path):
    onnx = pytest.importorskip("onnx")
    graph = f"""<ir_version: 8, opset_import: ["" : 13]> net (float[1, 1] x) => (float[1, 1] y)
        <float[1, 1] a = {{2}}>
        {{ z = MatMul(x, a)  h = Relu(z)  o = MatMul(h, a)  y = {ending}(o) }}"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "net.onnx")
    module = GAP.to_torch().append(getattr(pytest.importorskip("torch").nn, ending)())
    for model in tmp_path / "net.onnx", module:
        assert nialg.load_network(model).logits == ("sigmoid" if ending == "Sigmoid" else True)
