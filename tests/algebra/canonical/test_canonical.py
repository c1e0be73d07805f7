import json
import random
from collections import Counter

import numpy as np
import pytest

import nialg
from nialg import BooleanRing, Code, neural_ideal
from nialg.algebra.canonical import search as canonical
from nialg.algebra.canonical.search import low_degree_relations
from nialg.algebra.solving.equations import equation
from tests.oracles import (
    all_words,
    as_cube,
    cube_words,
    maximal_cubes,
    random_code,
    random_text,
    shared_code,
    zeros_of,
)


@pytest.fixture(params=["word by word", "compiled"])
def either_search(request, monkeypatch):
    monkeypatch.setattr(canonical, "_SMALL_NEURONS", 0 if request.param == "compiled" else 99)


def test_forms_and_decompositions_from_the_peers(shared, either_search):
    cases = json.loads((shared / "cases" / "canonical_forms.json").read_text())
    assert len(cases) == 71
    for case in cases:
        ideal = neural_ideal(Code(case["code"], neurons=case["neurons"]))
        expected = sorted((tuple(p["on"]), tuple(p["off"])) for p in case["canonical_form"])
        assert sorted((p.on, p.off) for p in ideal.canonical_form()) == expected
        if "primary_decomposition" in case:
            cubes = sorted(case["primary_decomposition"])
            assert ideal.maximal_subcubes() == cubes
            parts = [set(part.variety()) for part in ideal.subcube_decomposition()]
            assert parts == list(map(cube_words, cubes))


@pytest.mark.parametrize(
    ("name", "size"),
    [("m10_n100", 1064), ("m12_n30", 1437), ("m20_n300", 1006381), ("m24_n100", 776680)],
)
def test_sizes(shared, name, size):
    assert len(neural_ideal(shared_code(shared, name)).canonical_form()) == size


def test_degrees_on_mnist(shared):
    code = shared_code(shared, "mnist_digit3")
    relations = neural_ideal(code).canonical_form(max_degree=5)
    assert np.bincount(relations.degrees()).tolist() == [0, 11, 133, 5773, 163466, 2265485]
    assert relations.up_to(4).hold_on(code).all()


@pytest.mark.parametrize("seed", range(25))
def test_against_brute_force(seed, either_search):
    neurons = 1 + seed % 6
    code = random_code(seed, neurons)
    ideal, ring = neural_ideal(code), BooleanRing(neurons)
    relations = ideal.canonical_form()
    outside = set(all_words(neurons)) - set(code)
    assert sorted(map(as_cube, relations)) == sorted(maximal_cubes(outside, neurons))
    assert set(ideal.maximal_subcubes()) == maximal_cubes(set(code), neurons)
    assert ring.ideal(relations) == ideal
    assert ring.ideal(relations).is_canonical()
    assert [p.degree for p in relations] == relations.degrees().tolist()
    for degree in range(neurons + 1):
        assert ideal.canonical_form(max_degree=degree) == [
            p for p in relations if p.degree <= degree
        ]


@pytest.mark.parametrize("solvable", [True, False])
def test_from_generators(solvable, monkeypatch):
    if not solvable:
        monkeypatch.setattr(nialg.algebra.groebner.from_points.engines, "FEW_ZEROS", 0)
    rng = random.Random(5)
    for trial in range(60):
        texts = [random_text(rng, 5, 1 + trial % 3) for _ in range(rng.randint(0, 5))]
        ideal, zeros = BooleanRing(5).ideal(texts), zeros_of(texts, 5)
        expected = maximal_cubes(set(all_words(5)) - zeros, 5)
        assert sorted(map(as_cube, ideal.canonical_form())) == sorted(expected)
        assert ideal.maximal_subcubes() == sorted(maximal_cubes(zeros, 5))


def test_a_chain_of_implications_on_80_neurons():
    ring = BooleanRing(80)
    ideal = ring.ideal([f"x{i + 1}*(1-x{i})" for i in range(1, 80)])
    pairs = {((j,), (i,)) for j in range(1, 81) for i in range(1, j)}
    assert {(p.on, p.off) for p in ideal.canonical_form()} == pairs
    assert set(ideal.groebner_basis()) == set(ideal.canonical_form())
    assert neural_ideal(ideal.variety()).canonical_form() == ideal.canonical_form()
    assert not ideal.is_canonical()


@pytest.mark.parametrize("seed", range(6))
def test_violations(seed, either_search):
    code = random_code(seed, 6, 5 + 8 * seed)
    cubes = maximal_cubes(set(all_words(6)) - set(code), 6)
    for word, found in zip(all_words(6), neural_ideal(code).violations(all_words(6)), strict=True):
        broken = [cube for cube in cubes if word in cube_words(cube)]
        most_free = max((cube.count("*") for cube in broken), default=0)
        assert set(map(as_cube, found.relations)) == {
            c for c in broken if c.count("*") == most_free
        }
        assert found.distance == min(sum(map(str.__ne__, word, other)) for other in code)
        assert found.word == word


def test_break_counts():
    relations, words = neural_ideal(random_code(0, 7, 30)).canonical_form(), all_words(7)[:70]
    assert relations.break_counts(words).tolist() == [sum(map(p, words)) for p in relations]
    assert relations.hold_on(words).tolist() == [not any(p(w) for p in relations) for w in words]


def test_past_the_limit_it_suggests_max_degree(monkeypatch):
    monkeypatch.setattr(nialg.limits, "MAX_RELATIONS", 1000)
    ideal = neural_ideal(random_code(0, 80, 100))
    with pytest.raises(nialg.LimitError, match="max_degree"):
        ideal.canonical_form()
    assert len(ideal.canonical_form(max_degree=2)) == 0


def test_wording_and_types():
    ring = BooleanRing(11)
    said = {
        text: (p.type, p.receptive_fields(), p.in_words())
        for text in ["x10*(1-x11)", "x1*x2", "x4", "1-x3", "(1-x1)*(1-x2)", "x1*x2*(1-x3)"]
        for p in [ring(text).factored()]
    }
    assert said == {
        "x10*(1-x11)": (2, "U10 ⊆ U11", "whenever x10 fires, x11 does"),
        "x1*x2": (1, "U1 ∩ U2 = ∅", "x1 and x2 never fire together"),
        "x4": (1, "U4 = ∅", "x4 never fires"),
        "1-x3": (3, "X ⊆ U3", "x3 always fires"),
        "(1-x1)*(1-x2)": (3, "X ⊆ U1 ∪ U2", "at least one of x1 and x2 always fires"),
        "x1*x2*(1-x3)": (2, "U1 ∩ U2 ⊆ U3", "whenever x1 and x2 fire, x3 does"),
    }


def test_polarization():
    polarized = neural_ideal(["1010", "0110"]).polarization()
    assert Counter(map(str, polarized.generators())) == Counter(["x1*x2", "x5*x6", "x7", "x4"])


def test_every_word_breaks_the_unit_ideal():
    (found,) = BooleanRing(2).ideal(1).violations(["10"])
    assert (found.distance, found.relations) == (None, [1])


def test_low_degree_relations_from_a_sample_of_the_zeros():
    rng = random.Random(5)
    for _ in range(40):
        neurons = rng.randint(1, 10)
        texts = [random_text(rng, neurons, 2) for _ in range(rng.randint(0, 5))]
        ring, degree = BooleanRing(neurons), rng.randint(0, min(neurons, 4))
        equations = [equation(ring(text)) for text in texts]
        ideal = neural_ideal(Code(sorted(zeros_of(texts, neurons)), neurons=neurons))
        expected = ideal.canonical_form(max_degree=degree)
        assert low_degree_relations(ring, equations, degree) == expected


def test_max_degree_prunes_for_generators_too(monkeypatch):
    ring = BooleanRing(40)
    pairs = [(f"x{2 * i + 1}", f"x{2 * i + 2}") for i in range(12)]
    # Each factor x of the last generator can become y: 4,096 relations of degree 12.
    implications = [f"{y}*(1-{x})" for x, y in pairs]
    generators = [*implications, "*".join(x for x, _ in pairs)]
    monkeypatch.setattr(nialg.limits, "MAX_CUBES", 4000)
    with pytest.raises(nialg.LimitError, match="max_degree"):
        ring.ideal(generators).canonical_form()
    assert set(ring.ideal(generators).canonical_form(max_degree=3)) == set(map(ring, implications))
