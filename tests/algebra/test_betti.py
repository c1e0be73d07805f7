import json
import pickle
import random
from math import comb

import pytest

import nialg
from nialg import BooleanRing, SimplicialComplex, neural_ideal
from tests.algebra.text.test_export import singular
from tests.oracles import random_code

PRINT_TABLE = 'print(betti(mres(J, 0)), "betti");\n'


def read_singular(output):
    rows = [line.split(":") for line in output.splitlines() if ":" in line and "total" not in line]
    return {
        (i, i + int(row)): int(entry)
        for row, entries in rows
        for i, entry in enumerate(entries.split())
        if entry != "-"
    }


def singulars_tables(ideals):
    scripts = (J.to_singular(field_equations=False) + PRINT_TABLE for J in ideals)
    return list(map(read_singular, singular('kill R; "next";\n'.join(scripts)).split("next")))


def test_polarizations_agree_with_singular():
    codes = [random_code(size, m, size) for m in (4, 5) for size in range(1, 2**m)]
    ideals = [neural_ideal(code).polarization() for code in codes]
    assert [ideal.betti_table() for ideal in ideals] == singulars_tables(ideals)


def test_other_monomial_ideals_agree_with_singular():
    rng, ideals = random.Random(0), []
    for variables, generators, degree in [(8, 20, 3), (9, 14, 4), (20, 7, 5), (12, 9, 2)] * 5:
        ring, numbers = BooleanRing(variables), range(1, variables + 1)
        supports = (rng.sample(numbers, degree + rng.randrange(2)) for _ in range(generators))
        ideals.append(ring.ideal(ring.pseudo_monomial(on=on) for on in supports))
    assert [ideal.betti_table() for ideal in ideals] == singulars_tables(ideals)


def test_reference_values(shared):
    cases = json.loads((shared / "cases/code_invariants.json").read_text())
    for name, case in cases["codes"].items():
        expected = {(i, j): count for i, j, count in case["polarized_betti_i_j_value"]}
        assert neural_ideal(case["words"]).polarization().betti_table() == expected, name


def test_the_projective_plane_shows_that_the_field_is_f2():
    facets = ["123", "134", "145", "156", "126", "235", "346", "245", "356", "246"]
    table = SimplicialComplex([set(map(int, f)) for f in facets]).stanley_reisner().betti_table()
    assert repr(table).splitlines() == [
        "       0  1  2 3 4",
        "total: 1 10 15 7 1",
        "    0: 1  .  . . .",
        "    1: .  .  . . .",
        "    2: . 10 15 6 1",
        "    3: .  .  . 1 .",
    ]
    assert (table.projective_dimension, table.regularity) == (4, 3)
    assert {pickle.loads(pickle.dumps(table))} == {table}


def test_extreme_ideals():
    ring = BooleanRing(60)
    assert ring.ideal().betti_table() == {(0, 0): 1}
    assert ring.ideal(1).betti_table() == {}
    assert ring.ideal(ring.gens).betti_table() == {(i, i): comb(60, i) for i in range(61)}
    assert ring.ideal("x1 + x2", "x1*x2").betti_table() == ring.ideal("x1", "x2").betti_table()


def test_refusals():
    with pytest.raises(nialg.InputError, match="polarization"):
        neural_ideal(["01", "10"]).betti_table()
    first, *others = BooleanRing(40).gens
    star = first.ring.ideal(first * x for x in others)
    with pytest.raises(nialg.LimitError, match="MAX_LCMS"):
        star.betti_table()
    with pytest.raises(nialg.UndecidedError):
        star.betti_table(timeout=0)
