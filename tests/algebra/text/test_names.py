import pickle
import random

import pytest

import nialg
from nialg import BooleanRing, neural_ideal
from tests.algebra.text.test_export import singular
from tests.oracles import random_code, random_text

AWKWARD = [
    "layer4.1.act2[17]",
    "1",
    "a + b",
    'say "$5"\\',
    "x1",
    "ring",
    "größe_λ{%#&~^",
    "神经",
    "...",
]


def test_names_print_and_parse():
    ring = BooleanRing(["a", "layer4.1.act2[17]", "petal width"])
    relation = ring('a layer4.1.act2[17] (1-"petal width")')
    assert (relation.on, relation.off) == ((1, 2), (3,))
    assert str(relation) == 'a*layer4.1.act2[17]*(1-"petal width")'
    assert relation.in_words() == 'whenever a and layer4.1.act2[17] fire, "petal width" does'
    assert relation.receptive_fields() == 'U(a) ∩ U(layer4.1.act2[17]) ⊆ U("petal width")'
    assert relation.substitute({"petal width": 0, "a": 1}) == ring.gens[1]
    assert BooleanRing(["a", "b2"])("a*b2 + 1").to_latex() == "a b_{2} + 1"


def test_any_names_read_back():
    ring, rng = BooleanRing(AWKWARD), random.Random(0)
    for _ in range(20):
        f = ring(BooleanRing(ring.neurons)(random_text(rng, ring.neurons)))
        assert f.ring == ring
        assert f == ring(str(f)) == ring(f.to_sympy()) == ring(f.to_flint())
        assert f == pickle.loads(pickle.dumps(f))


def test_rings_with_other_names_do_not_mix():
    assert BooleanRing(["x1", "x2"]) == BooleanRing(2) != BooleanRing(["a", "b"])
    with pytest.raises(nialg.RingMismatchError):
        BooleanRing(["a", "b"])("a") + BooleanRing(["b", "a"])("a")
    for text in "x3", "ab", '"a':
        with pytest.raises(nialg.InputError, match="one of the variables a, b"):
            BooleanRing(["a", "b"])(text)
    assert str(BooleanRing(["a", "b"])("x2")) == "b"
    with pytest.raises(nialg.InputError, match="one of the variables x0, x1"):
        BooleanRing(["x0", "x1"])("x2")


@pytest.mark.parametrize(
    "names", [["a", "a"], ["a", ""], ["a", "b\n"], ["a", 2], {"a", "b"}, "ab", ["a"]]
)
def test_bad_names(names):
    with pytest.raises(nialg.InputError, match="name"):
        neural_ideal(["01"], names=names)


def test_derived_ideals_keep_the_names():
    ideal = neural_ideal(["000", "100", "110", "001"], names=["a", "b", "c"])
    assert repr(ideal.canonical_form()) == "[b*(1-a), a*c, b*c]"
    assert repr(ideal.polarization()) == "Ideal(b*a', a*c, b*c)"
    for same in ideal, ideal.ring.ideal(ideal.canonical_form()):
        assert repr(same.eliminate([2])) == repr(same.eliminate(["b"])) == "Ideal(a*c)"
    assert ideal.ring.pseudo_monomial(on=["b"], off=[1]) in ideal.symbolic()
    assert neural_ideal(["01"], names=["a", "a'"]).polarization().ring.neurons == 4


@pytest.mark.parametrize("names", [list("abcdefghi"), ["a", "a2", *"bcdefgh"], AWKWARD])
def test_names_stay_text_in_a_script(names):
    ideal = neural_ideal(random_code(0, 9, 7), names=names)
    assert int(singular(f"{ideal.to_singular()}vdim(std(J));\n")) == 7
    assert ("(a,b,c," in ideal.to_singular()) == (names[1] == "b")
    compile(ideal.to_sage(), "sage", "exec")
