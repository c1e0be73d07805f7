import random
from itertools import combinations, pairwise, product

import flint
import pytest

import nialg
from nialg import Code, SimplicialComplex, neural_ideal
from tests.oracles import random_code


def faces_by_size(facets):
    top = max(map(len, facets))
    return [
        sorted({c for f in facets for c in combinations(sorted(f), k)}) for k in range(1, top + 1)
    ]


def betti_by_boundary_ranks(levels):
    ranks = [0]
    for sides, faces in pairwise(levels):
        matrix = [[int(set(side) < set(face)) for side in sides] for face in faces]
        ranks.append(flint.nmod_mat(matrix, 2).rank())
    ranks.append(0)
    return tuple(len(level) - ranks[k] - ranks[k + 1] for k, level in enumerate(levels))


@pytest.mark.parametrize("seed", range(4))
def test_against_listing_every_face(seed):
    rng = random.Random(seed)
    for _ in range(50):
        sizes = rng.choices(range(1, 3 + seed), k=rng.randint(1, 16))
        facets = [set(rng.sample(range(1, 9), size)) for size in sizes]
        complex_, levels = SimplicialComplex(facets, vertices=9), faces_by_size(facets)
        assert complex_.f_vector() == tuple(map(len, levels))
        betti = betti_by_boundary_ranks(levels)
        assert complex_.betti_numbers() == betti
        for top in range(4):
            assert complex_.betti_numbers(max_dimension=top) == betti[: top + 1]
        faces = {(), *(face for level in levels for face in level)}
        missing = {
            c
            for k in range(1, 10)
            for c in combinations(range(1, 10), k)
            if c not in faces and faces >= set(combinations(c, k - 1))
        }
        assert {p.on for p in complex_.stanley_reisner()} == missing


def test_the_projective_plane_over_f2():
    triangles = ["124", "126", "134", "135", "156", "235", "236", "245", "346", "456"]
    assert SimplicialComplex([map(int, t) for t in triangles]).betti_numbers() == (1, 1, 1)


def test_stanley_reisner_of_three_facets():
    generators = SimplicialComplex([{1, 2, 3}, {1, 4}, {5}]).stanley_reisner()
    assert {p.on for p in generators} == {(2, 4), (3, 4), (1, 5), (2, 5), (3, 5), (4, 5)}


def test_a_codes_non_faces_are_the_monomials_of_its_canonical_form():
    code = random_code(1, 7, 9)
    monomials = [p for p in neural_ideal(code).canonical_form() if not p.off]
    assert SimplicialComplex(code).stanley_reisner() == monomials


def test_huge_facets_are_not_expanded():
    blocks = [set(range(start, start + 400)) for start in (1, 401, 801)]
    ring = SimplicialComplex([a | b for a, b in combinations(blocks, 2)])
    assert ring.betti_numbers() == (1, 1) + (0,) * 798
    assert ring.f_vector()[:2] == (1200, 1200 * 1199 // 2)
    assert {1, 800} in ring
    assert {1, 800, 801} not in ring


def test_low_betti_numbers_of_a_complex_with_too_many_faces():
    # The join of k pairs of points is a sphere. Beside it lies a circle.
    sphere = [set(choice) for choice in product(*((i, i + 1) for i in range(1, 17, 2)))]
    both = SimplicialComplex([*sphere, {21, 22}, {22, 23}, {21, 23}])
    assert both.betti_numbers() == (2, 1, 0, 0, 0, 0, 0, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nialg.limits, "MAX_FACES", 700)
        assert both.betti_numbers(max_dimension=1) == (2, 1)
        with pytest.raises(nialg.LimitError, match="max_dimension"):
            both.betti_numbers()


def test_complexes_without_vertices():
    void, empty_face = SimplicialComplex(Code([], neurons=2)), SimplicialComplex(Code(["00"]))
    assert void.stanley_reisner() == [1]
    assert [p.on for p in empty_face.stanley_reisner()] == [(1,), (2,)]
    assert void.betti_numbers() == empty_face.betti_numbers() == empty_face.f_vector() == ()


def test_refusals(monkeypatch):
    with pytest.raises(nialg.InputError, match="1 or more"):
        SimplicialComplex([{0, 1}])
    wide = SimplicialComplex(combinations(range(1, 11), 3))
    with pytest.raises(nialg.InputError, match="max_degree"):
        wide.stanley_reisner(max_degree=-1)
    with pytest.raises(nialg.UndecidedError):
        wide.stanley_reisner(timeout=0)
    monkeypatch.setattr(nialg.limits, "MAX_FACES", 10)
    with pytest.raises(nialg.LimitError, match="MAX_FACES"):
        SimplicialComplex(combinations(range(1, 9), 4)).betti_numbers()
