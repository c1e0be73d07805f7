"""A certificate is tied to the user's property, and its verdict is a report like any other."""

from pathlib import Path

import pytest

from nialg import Box, InputError, Network, check_certificate, verify

TWO = Network([([[1], [-1]], None), ([[1, 1], [1, -1]], None)])  # Y_0 = |x| and Y_1 = x
HEAD = "(declare-const X_0 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)\n"
BOXES = "(assert (or (<= -1 X_0 -0.1) (<= 0.3 X_0 1)))"
CASES = "(assert (or (>= Y_0 2) (and (> Y_1 1) (<= Y_0 5))))"


@pytest.fixture
def check(tmp_path):
    path, proof = tmp_path / "p.vnnlib", tmp_path / "c.zip"
    path.write_text(HEAD + BOXES + CASES)
    assert verify.specification(TWO, path, certificate=proof)

    def check(text, **options):
        path.write_text(HEAD + text)
        return check_certificate(proof, property=path, **options)

    return check


def test_the_same_property_in_another_order_is_accepted(check):
    turned = "(assert (or (and (>= 5 Y_0) (< 1 Y_1)) (<= 2.0 Y_0)))"
    report = check(turned + "(assert (or (<= 0.30 X_0 1) (<= -1 X_0 -0.1)))", model=TWO)
    assert isinstance(report, verify.Report) and report and len(report.established) == 4
    assert "of a given file" not in str(report) and report.to_dict()["status"] == "holds"


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("0.3", "0.29999999999999999999", "bounds"),
        ("(<= 0.3 X_0 1)", "(<= 0.3 X_0 1) (<= 2 X_0 3)", "bounds"),
        ("Y_0 2", "Y_0 0.5", "conditions"),
        ("(> Y_1", "(>= Y_1", "conditions"),
        ("(and", "(or", "conditions"),
        ("(>= Y_0 2)", "(>= Y_0 2) (<= Y_1 0)", "conditions"),
        (CASES, "(declare-const Y_2 Real)" + CASES, "conditions"),
    ],
)
def test_an_edited_property_is_rejected(check, old, new, difference):
    report = check((BOXES + CASES).replace(old, new))
    assert (report.status, report.established) == ("refuted", ()) and difference in report.reason


def test_what_cannot_be_compared(check, tmp_path):
    with pytest.raises(InputError, match="ends in a softmax"):
        check(BOXES + CASES, model=TWO.replace(logits=True))
    with pytest.raises(InputError, match="no condition on the outputs"):
        check(BOXES)
    with pytest.raises(InputError, match="about codes"):
        check_certificate(Path(__file__).parents[1] / "checker/format_1.zip", property="p.vnnlib")
    assert verify.relation(TWO, Box([-1], [1]), "0", certificate=tmp_path / "c.zip")
    assert "not about a property" in check(BOXES + CASES).reason
