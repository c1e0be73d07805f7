import re
import shutil
import subprocess

import pytest

import nialg
from nialg import BooleanRing, neural_ideal
from tests.oracles import random_code, zeros_of


def test_the_scripts():
    ideal = BooleanRing(2).ideal("x1*(1-x2)")
    generators = "x1*(1-x2),\n  x1^2 + x1,\n  x2^2 + x2"
    assert ideal.to_singular() == f"ring R = 2, (x1,x2), lp;\nideal J =\n  {generators};\n"
    assert ideal.to_macaulay2() == (
        f"R = ZZ/2[x1,x2, MonomialOrder => Lex];\nJ = ideal(\n  {generators}\n);\n"
    )
    assert ideal.to_latex() == r"\langle x_{1} (1-x_{2}) \rangle"


@pytest.mark.parametrize("size", [0, 1, 7, 16])
def test_exported_generators_cut_out_the_code(size):
    code = random_code(0, 4, size)
    quoted = re.findall(r"^  '(.*)'", neural_ideal(code).to_sage(), re.MULTILINE)
    assert zeros_of([text.replace("^", "**") for text in quoted], 4) == set(code)


def test_no_variables():
    with pytest.raises(nialg.InputError):
        BooleanRing(0).ideal().to_singular()


def singular(script):
    if not shutil.which("Singular"):
        pytest.skip("Singular is not on the path")
    run = subprocess.run(
        ["Singular", "-q"], input=f"{script}quit;\n", capture_output=True, text=True, timeout=60
    )
    assert "?" not in run.stdout, run.stdout  # how Singular marks an error
    return run.stdout


@pytest.mark.parametrize("size", [0, 1, 7, 16])
def test_singular_counts_the_words(size):
    script = neural_ideal(random_code(0, 4, size)).to_singular()
    assert int(singular(f"{script}vdim(std(J));\n")) == size


@pytest.mark.parametrize(
    ("field_equations", "totals"), [(False, "1 3 2"), (True, "1 6 15 20 15 6 1")]
)
def test_singular_resolves_a_polarization(field_equations, totals):
    polarized = neural_ideal(["000", "100", "110", "001"]).polarization()
    script = polarized.to_singular(field_equations=field_equations)
    table = singular(f'{script}print(betti(mres(J, 0)), "betti");\n')
    assert table.split("total:")[1].split() == totals.split()


@pytest.mark.parametrize(("constant", "dimension"), [(0, 2), (1, -1)])
def test_constants_without_field_equations(constant, dimension):
    ideal = BooleanRing(2).ideal(constant)
    assert ideal.to_macaulay2(field_equations=False).endswith(f"ideal(\n  {constant}_R\n);\n")
    assert ideal.to_sage(field_equations=False).endswith(f"[\n  '{constant}'\n]])\n")
    assert int(singular(f"{ideal.to_singular(field_equations=False)}dim(std(J));\n")) == dimension
