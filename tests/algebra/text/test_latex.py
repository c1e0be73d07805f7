import shutil
import string
import subprocess

import pytest

import nialg
from nialg import BooleanRing, Code, neural_ideal, trace
from nialg.layer_algebra import SemiringPolynomial
from tests.algebra.text.test_names import AWKWARD
from tests.oracles import random_code


def compile_latex(paragraphs, folder):
    """Run pdflatex, with no package but the one for blackboard letters."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the path")
    body = "\n\n".join(paragraphs)
    head = r"\documentclass{article}\usepackage{amsfonts}\begin{document}"
    (folder / "all.tex").write_text(f"{head}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-1500:]
    assert b"Missing character" not in (folder / "all.log").read_bytes()


def test_a_basis_shows_its_own_order():
    ideal = BooleanRing(3).ideal("x1 + x2*x3")
    assert ideal.groebner_basis().to_latex() == r"\{ \underline{x_{1}} + x_{2} x_{3} \}"
    assert r"\underline{x_{2} x_{3}} + x_{1}" in ideal.groebner_basis("deglex")._repr_latex_()
    ideal = neural_ideal(["00", "10", "11"])
    assert ideal.groebner_basis().to_latex() == r"\{ \underline{x_{1} x_{2}} + x_{2} \}"
    assert ideal.canonical_form().to_latex() == r"\{ x_{2} (1-x_{1}) \}"


def test_names_stay_text():
    latex = BooleanRing(["a_1", r"\bye%"]).pseudo_monomial(on=[1, 2]).to_latex()
    assert latex == r"\mathtt{a\_1} \cdot \mathtt{{\backslash}bye\%}"


def test_every_kind_compiles(tmp_path):
    odd = [string.punctuation, "αλΛω éßØ → 'a' `b`", *AWKWARD]
    ideals = [
        *(neural_ideal(code) for code in (Code([], neurons=2), Code.full(2), random_code(0, 4, 7))),
        *(neural_ideal(random_code(1, 4, 7), names=odd[k : k + 4]) for k in (0, 4, 7)),
    ]
    values = [SemiringPolynomial({(1, 10): 2.5, tuple(range(20, 60)): 1}), BooleanRing(0)]
    values += [BooleanRing([f"n{k}" for k in range(20)]), Code.random(4, 7, seed=0)]
    traces = []
    for ideal in ideals:
        ring, basis, code = ideal.ring, ideal.groebner_basis("degrevlex"), ideal.variety()
        values += [ring, ring(0), ideal, basis, *basis, *ideal.groebner_fan()]
        values += [ideal.canonical_form(), ideal.polarization(), ideal.polarization().betti_table()]
        traces += [
            trace.division(ring.product(ring.gens) + 1, basis),
            trace.buchberger(ideal, order="deglex"),
            trace.buchberger_moeller(code, names=ring.names),
            trace.canonical_form(code, names=ring.names),
        ]
    large = neural_ideal(Code.random(12, 250, seed=0)).groebner_basis()
    shown = [value._repr_latex_() for value in [*values, large] if hasattr(value, "_repr_latex_")]
    whole = [f"${value.to_latex()}$" for value in [*values, large] if hasattr(value, "to_latex")]
    assert len(whole[-1]) > 100_000 > 100 * max(map(len, whole[-1].splitlines()))
    compile_latex([*shown, *whole, *(steps.to_latex() for steps in traces)], tmp_path)


def test_too_much_latex_is_refused(monkeypatch):
    ideal = neural_ideal(random_code(0, 5, 12))
    monkeypatch.setattr(nialg.limits, "MAX_TEXT_LENGTH", 20)
    for value in ideal, ideal.groebner_basis(), ideal.canonical_form():
        with pytest.raises(nialg.LimitError, match="characters of LaTeX"):
            value.to_latex()
