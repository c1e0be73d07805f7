from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

import nialg
from nialg import SimplicialComplex
from nialg.explorer.drawings.complexes import draw_complex


def drawn(faces):
    """The labels, and the triangles, edges and spokes as sets of labels (a square is "hub")."""
    ax = Figure().subplots()
    assert draw_complex(faces, ax=ax) is ax
    ax.figure.draw_without_rendering()
    names = {tuple(text.xy): text.get_text() for text in ax.texts}
    shapes = (
        sorted(
            sorted({names.get(tuple(p), "hub") for p in path.vertices}) for path in c.get_paths()
        )
        for c in ax.collections[:3]
    )
    return sorted(names.values()), *shapes


def test_a_small_complex_shows_exactly_its_faces():
    labels, triangles, edges, spokes = drawn(SimplicialComplex([{1, 2, 3}, {1, 4}, {6}]))
    assert labels == ["x1", "x2", "x3", "x4", "x6"]
    assert triangles == [["x1", "x2", "x3"]]
    assert edges == [["x1", "x2"], ["x1", "x3"], ["x1", "x4"], ["x2", "x3"]]
    assert spokes == []


def test_vertices_and_mandatory_faces_have_one_notation():
    ax = draw_complex([{1, 2}, {1, 3}], mandatory=True, ax=Figure().subplots())
    assert sorted(text.get_text() for text in ax.texts) == ["1", "12", "13", "2", "3"]


def test_a_tetrahedron_has_all_its_edges_and_overlaps_no_triangle():
    code = nialg.Code.from_sets("2345, 123, 134, 145")  # of Lienkaemper, Shiu and Woodstock
    labels, triangles, edges, spokes = drawn(code)
    assert edges == [list(pair) for pair in combinations(labels, 2)] and spokes == []
    assert triangles == [list("123"), list("134"), list("145")]
    ax = draw_complex(code, ax=Figure().subplots())
    corners = np.array([text.xy for text in ax.texts])
    (solid,) = ax.patches
    points = np.random.default_rng(0).uniform(corners.min(axis=0), corners.max(axis=0), (5000, 2))
    shapes = [solid.get_path(), *ax.collections[0].get_paths()]
    holds = np.array([shape.contains_points(points) for shape in shapes])
    assert holds.sum(axis=0).max() == 1 and holds.sum(axis=1).min() > 100


def test_a_hollow_triangle_is_not_shaded():
    _, triangles, edges, _ = drawn(nialg.Code(["110", "011", "101"]))
    assert (len(triangles), len(edges)) == (0, 3)


def test_huge_facets_are_squares_and_twins_share_a_dot():
    labels, triangles, edges, spokes = drawn([{*range(1, 785), tag} for tag in (785, 786)])
    assert labels == ["x1 and 783 more", "x785", "x786"]
    assert triangles == edges == []
    assert [end for _, end in spokes] == ["x1 and 783 more"] * 2 + ["x785", "x786"]


def test_a_cycle_is_laid_out_as_a_ring():
    ax = draw_complex([{k, k % 12 + 1} for k in range(1, 13)], ax=Figure().subplots())
    places = np.array([text.xy for text in ax.texts])
    radii = np.linalg.norm(places - places.mean(axis=0), axis=1)
    assert radii.min() > 0.95 * radii.max() > 1


@pytest.mark.parametrize(("faces", "labels"), [([], []), ([set()], []), ([{2}], ["x2"])])
def test_complexes_without_edges(faces, labels):
    assert drawn(faces) == (labels, [], [], [])


def test_it_makes_its_own_axes():
    from matplotlib import pyplot

    ax = draw_complex(combinations(range(1, 5), 3))
    pyplot.close(ax.figure)
    assert len(ax.collections[0].get_paths()) == 4


def test_refusals():
    with pytest.raises(nialg.LimitError, match="1,500"):
        draw_complex([{k, k + 1} for k in range(1, 1502)])
    with pytest.raises(nialg.InputError):
        draw_complex(7)
