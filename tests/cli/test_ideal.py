import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from nialg import limits
from nialg.algebra.text import wording


def test_the_basis_and_the_canonical_form(nialg):
    Path("xor.txt").write_text("1010\n0110\n")
    status, out, _ = nialg("ideal", "xor.txt", "--json", "--engine", "galois")
    assert (status, json.loads(out)["basis"]) == (0, ["x4", "x3 + 1", "x1 + x2 + 1"])
    status, out, _ = nialg("ideal", "xor.txt", "--canonical-form")
    assert status == 0
    assert "x1 and x2 never fire together" in out
    _, out, _ = nialg("ideal", "xor.txt", "--max-degree", 1, "--json")
    assert json.loads(out)["canonical_form"] == ["1-x3", "x4"]


def test_latex_and_weights(nialg):
    Path("c.txt").write_text("01\n10\n")
    status, out, _ = nialg("ideal", "c.txt", "--order", "1,2", "--latex")
    assert (status, out) == (0, "\\{ \\underline{x_{2}} + x_{1} + 1 \\}\n")
    assert "x2 + x1 + 1" in nialg("ideal", "c.txt", "--order", "[0.5, 2]")[1]
    printed = json.loads(nialg("ideal", "c.txt", "--canonical-form", "--latex", "--json")[1])
    assert printed["latex"] == r"\{ (1-x_{1}) (1-x_{2}),\ x_{1} x_{2} \}"
    for options in ["1,0"], ["1,,2"], ["1"], ["1,2", "--certificate", "c.zip"]:
        status, _, error = nialg("ideal", "c.txt", "--order", *options)
        assert status == 2 and "weight" in error


def test_a_large_result_is_summarised(nialg, shared):
    arguments = "ideal", shared / "data/codes/m16_n300.txt", "--order", "degrevlex"
    assert "435 more; --all" in nialg(*arguments)[1]
    summary, whole = (json.loads(nialg(*arguments, "--json", *more)[1]) for more in ([], ["--all"]))
    assert (summary["size"], len(summary["basis"]), summary["complete"]) == (455, 20, False)
    assert (len(whole["basis"]), whole["complete"]) == (455, True)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("101\n01\n", [], "line 2"),
        ("10\n02\n", [], "line 2"),
        ("", [], "code.txt"),
        ("10\n", ["--order", "grlex"], "unknown monomial order"),
        ("10\n", ["--engine", "magma"], "unknown engine"),
    ],
)
def test_bad_input_is_one_line_and_status_2(nialg, text, options, message):
    Path("code.txt").write_text(text)
    status, out, error = nialg("ideal", "code.txt", *options)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_other_statuses(nialg):
    Path("code.txt").write_text("10\n")
    assert nialg("ideal", "missing.txt")[0] == nialg("ideal")[0] == nialg("nonsense")[0] == 2
    assert nialg("ideal", "code.txt", "--timeout", 0)[:2] == (3, "")
    assert nialg("--help")[0] == nialg("--version")[0] == 0


def test_convexity_of_a_code_in_set_notation(nialg):
    Path("code.txt").write_text("{2345, 123, 134, 145, 13, 14,\n 23, 34, 45, 3, 4, ∅}\n", "utf-8")
    status, out, _ = nialg("ideal", "code.txt", "--convexity")
    assert status == 0 and "Convexity: not convex\n  There is a wheel" in out
    found = json.loads(nialg("ideal", "code.txt", "--convexity", "--json")[1])["convexity"]
    assert (found["obstructions"], found["wheel"]["rim"]) == ([], [1])
    Path("code.txt").write_text("135, 234, 235, 23, 35, 45, 4, 5, 6, 7, 8, 9, {10}, {}")
    status, out, _ = nialg("ideal", "code.txt", "--convexity")
    assert status == 3 and "Convexity: unknown" in out


@pytest.mark.parametrize("options", [[], ["--json"], ["--canonical-form"]])
def test_the_timeout_ends_the_printing(nialg, options, monkeypatch):
    """The clock jumps past the limit as the first polynomial is made into text."""
    Path("code.txt").write_text("1010\n0110\n")
    written, product = [], wording.product
    monkeypatch.setattr(wording, "product", lambda *given: written.append(1) or product(*given))
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: 100 * len(written)))
    status, out, error = nialg("ideal", "code.txt", "--all", "--timeout", 3, *options)
    assert (status, len(written)) == (3, 1) and "time limit" in error
    assert out.count("\n") == (0 if options == ["--json"] else 3)


def test_a_raster_and_spike_times(nialg):
    Path("words.txt").write_text("11\n01\n00\n")
    Path("raster.csv").write_text("1,0,0\n1,1,0\n")
    Path("spikes.csv").write_text("unit,time\n7,0.1\n9,0.3\n9,1.2\n")
    expected = nialg("ideal", "words.txt")[:2]
    assert nialg("ideal", "raster.csv", "--transpose")[:2] == expected
    binned = nialg("ideal", "spikes.csv", "--bin-width", 0.5)
    assert binned == (*expected, "note: x1 is 7, x2 is 9\n")
    assert nialg("ideal", "spikes.csv", "--bin-width", 0)[0] == 2
