import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, neural_ideal
from tests.algebra.text.test_export import singular
from tests.oracles import random_code, random_text

ENGINES = ("bits", "flint", "sympy", "galois")


@pytest.mark.parametrize("seed", range(10))
def test_every_engine_gives_one_basis(seed):
    rng = random.Random(seed)
    weights = [rng.choice([1, 2, 3, 5, 300, 10**30]) for _ in range(4)]
    ideal = neural_ideal(random_code(seed, 4))
    generated = ideal.ring.ideal(ideal.canonical_form())
    basis, *others = (
        J.groebner_basis(weights, engine=e) for J in (ideal, generated) for e in ENGINES
    )
    for other in *others, pickle.loads(pickle.dumps(basis)):
        assert (list(other), other.order) == (list(basis), tuple(weights))
        assert other.leaders == tuple(g.leading_monomial(weights).terms[0] for g in basis)
    f = ideal.ring(random_text(rng, 4))
    assert f - basis.reduce(f) in ideal
    assert set(basis.reduce(f).terms) <= {s.terms[0] for s in basis.standard_monomials()}


def test_weights_can_imitate_the_named_orders():
    ideal = neural_ideal(random_code(1, 12, 200))
    for name, weights in [
        ("deglex", np.ones(12, int)),
        ("lex", [2**k for k in range(12)][::-1]),
        ("degrevlex", [2**13 - 2**k for k in range(12)]),
    ]:
        assert list(ideal.groebner_basis(weights)) == list(ideal.groebner_basis(name))


@pytest.mark.parametrize("order", [(3, 1, 2, 2, 7), "deglex", "degrevlex"])
def test_singular_finds_the_same_basis_in_the_same_sequence(order):
    ideal = neural_ideal(random_code(2, 5, 9))
    script = f"{ideal.to_singular(order=order)}option(redSB); string(std(J));\n"
    theirs = [set(g.split("+")) for g in singular(script).strip().split(",")]
    ours = [str(g).replace("**", "^") for g in ideal.groebner_basis(order).to_sympy()]
    assert [set(g.split(" + ")) for g in ours] == theirs


def test_weights_need_not_be_whole():
    ideal = BooleanRing(3).ideal("x1*x2 + x3")
    assert ideal.groebner_basis([0.1, 0.2, 0.3]).order == (1, 2, 3)
    assert ideal.groebner_basis([Fraction(1, 2), np.int64(1), 3]).order == (1, 2, 6)
    assert repr(ideal.groebner_basis([1, 2, 9])) == "[x3 + x1*x2]"


@pytest.mark.parametrize(
    "order", [[1], [1, 0], [1, -1], [1, float("nan")], [1, float("inf")], [1, "2"], {1, 2}, 3, None]
)
def test_bad_weights(order):
    with pytest.raises(nialg.InputError, match="weight"):
        neural_ideal(["01"]).groebner_basis(order)


def test_formats_that_cannot_hold_weights(tmp_path):
    ideal = neural_ideal(["01", "10"])
    for call in (
        ideal.groebner_basis([1, 2]).to_flint,
        lambda: ideal.ring("x1").to_flint([1, 2]),
        lambda: ideal.to_singular(order=[1, 10**12]),
        lambda: nialg.write_certificate(tmp_path / "c.zip", ideal, order=[1, 2]),
    ):
        with pytest.raises(nialg.InputError, match="cannot hold a weight"):
            call()
