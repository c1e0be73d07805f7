import re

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
