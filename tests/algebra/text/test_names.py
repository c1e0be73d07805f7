import operator
import pickle
import random
from itertools import permutations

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
        f = nialg.Polynomial(ring, BooleanRing(ring.neurons)(random_text(rng, ring.neurons)).terms)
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


MIXTURES = {
    "in": lambda f, g: f in g.ring.ideal(g),
    "+": operator.add,
    "*": operator.mul,
    "==": operator.eq,
    "!=": operator.ne,
    "ideal": lambda f, g: g.ring.ideal(f),
    "sum": lambda f, g: g.ring.sum([f]),
    "product": lambda f, g: g.ring.product([f]),
    "evaluation": lambda f, g: g.ring.evaluation_matrix(["000"], [f]),
    "key": lambda f, g: g.substitute({f: 1}),
    "value": lambda f, g: g.substitute({1: f}),
    "reduce": lambda f, g: g.ring.ideal(g).groebner_basis().reduce(f),
    "trace": lambda f, g: nialg.trace.division(g, [f]),
    "ideals": lambda f, g: f.ring.ideal(f) == g.ring.ideal(g),
    "bases": lambda f, g: f.ring.ideal(f).groebner_basis() == g.ring.ideal(g).groebner_basis(),
    "forms": lambda f, g: f.ring.ideal(f).canonical_form() == g.ring.ideal(g).canonical_form(),
}


@pytest.mark.parametrize("mix", MIXTURES.values(), ids=MIXTURES)
def test_no_operation_matches_variables_by_their_places(mix):
    rings = [BooleanRing(3), BooleanRing(["x0", "x1", "x2"]), BooleanRing(["a", "b", "c"])]
    for first, second in permutations(rings, 2):
        with pytest.raises(nialg.RingMismatchError):
            mix(first.gens[0], second.gens[0])


def test_a_polynomial_moves_only_on_request_and_where_no_name_says_otherwise():
    plain, shifted, named = BooleanRing(2), BooleanRing(["x0", "x1"]), BooleanRing(["a", "b"])
    assert named(plain("x2")) == named("b") and plain(named("b")) == plain("x2")
    for source, target in (plain, shifted), (shifted, plain):
        with pytest.raises(nialg.RingMismatchError):
            target(source("x0" if source is shifted else "x2"))
        assert target(source("x1")) == target("x1")
        assert str(source("x1").to_flint()) == "x1"
        assert target(source("x1").to_flint()) == target(str(source("x1"))) == target("x1")
    values = [ring(text) for ring in (plain, named) for text in ("0", "1", "x1")]
    assert len({*values, plain.ideal("x1"), named.ideal("a")}) == 6


def test_elimination_keeps_every_name():
    for ring in BooleanRing(3), BooleanRing(["x1", "x2", "x3"]):
        for dropped in ["x1"], [1]:
            left = ring.ideal("x2").eliminate(dropped)
            assert repr(left) == "Ideal(x2)" and "x2" in left and "x3" not in left
        assert ring.ideal("x2").eliminate([3]) == BooleanRing(2).ideal("x2")


def test_a_variety_goes_back_into_its_ring_by_the_names():
    ideal = BooleanRing(["a", "b"]).ideal("a*b")
    with pytest.raises(nialg.RingMismatchError, match=r"names=R\.names"):
        assert neural_ideal(ideal.variety()) == ideal
    assert neural_ideal(ideal.variety(), names=ideal.ring.names) == ideal


def test_a_compiled_polynomial_keeps_its_variables():
    for ring, inputs in (BooleanRing(["a", "b"]), ["b", "a"]), (BooleanRing(2), ["x2", "x1"]):
        with pytest.raises(nialg.InputError, match="in order"):
            nialg.compile_formula(ring.gens[0], inputs=inputs)
        network = nialg.compile_formula(ring.gens[0], inputs=["a", "b", "c"])
        assert network.predict([[1, 0, 0], [0, 1, 1]]).tolist() == [1, 0]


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
