"""A simplicial complex, drawn from its facets."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from nialg.arrays import Floats
from nialg.codes.code import Code
from nialg.codes.notation import Face, word_text
from nialg.codes.words import Bits
from nialg.errors import LimitError
from nialg.explorer.drawings.axes import BLUE, Axes, axes_or_new
from nialg.extras import require
from nialg.topology.convexity import convexity
from nialg.topology.simplicial import SimplicialComplex

_HUB_COLOUR = "#d9822b"  # of the square that stands for a large facet
_MARK_COLOURS = {"mandatory": "#16335b", "mandatory, but not a word": "#d62728", "undecided": "0.5"}
_LARGEST_SIMPLEX = 3  # in the plane, a solid tetrahedron would look like a hollow one
_MOST_LABELS = 40
_MOST_POINTS_BY_DISTANCE = 400  # past it, the Kamada-Kawai layout takes seconds
_MOST_POINTS = 1500  # the layout is quadratic in the points


def draw_complex(
    complex: SimplicialComplex | Code | Iterable[Iterable[int]],
    *,
    mandatory: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a simplicial complex.

    Facets of up to three vertices are dots, edges and shaded triangles. A larger one is a square
    with a spoke to each vertex. In a large complex, vertices in the same facets share a dot.

    Args:
        complex: A `SimplicialComplex`, its faces as sets of vertices, or a `Code`.
        mandatory: Whether to label the mandatory faces, as `convexity` finds them. Those that a
            `Code` lacks, its local obstructions, are red.
        ax: The matplotlib axes to draw in. By default a new figure is made.

    Returns:
        The matplotlib axes.

    Raises:
        LimitError: If the drawing needs more than 1,500 dots and squares, or if mandatory faces
            are to be marked on more than 40 vertices.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = draw_complex([{1, 2, 3}, {1, 4}], ax=Figure().subplots())
        >>> [label.get_text() for label in ax.texts]
        ['x1', 'x2', 'x3', 'x4']
    """
    code = complex if isinstance(complex, Code) else None
    complex = complex if isinstance(complex, SimplicialComplex) else SimplicialComplex(complex)
    table = Code.from_sets(complex.facets, neurons=complex.vertices).to_array()
    if mandatory and table.any(axis=0).sum() > _MOST_LABELS:
        raise LimitError(f"mandatory faces can be marked on at most {_MOST_LABELS} vertices")
    marks = _marks(Code(table), code) if mandatory else {}
    dots = _dots(table)
    incidence = table[:, [dot[0] - 1 for dot in dots]]
    is_hub = table.sum(axis=1) > _LARGEST_SIMPLEX
    points = len(dots) + int(is_hub.sum())
    if points > _MOST_POINTS:
        raise LimitError(
            f"{points:,} vertices and large facets are past the limit of {_MOST_POINTS:,} for "
            "a drawing: use fewer facets, or a higher weight threshold"
        )
    simplices = [np.flatnonzero(row).tolist() for row in incidence[~is_hub]]
    edges = sorted({edge for simplex in simplices for edge in combinations(simplex, 2)})
    triangles = sorted({face for simplex in simplices for face in combinations(simplex, 3)})
    spokes = [(len(dots) + hub, dot) for hub, dot in np.argwhere(incidence[is_hub]).tolist()]
    places = _layout(points, edges + spokes)

    collections = require("matplotlib.collections", "plot")
    ax = axes_or_new(ax, (4.5, 4) if points <= _MOST_LABELS else (8, 8))
    shaded, solid, faint = ([places[list(s)] for s in part] for part in (triangles, edges, spokes))
    ax.add_collection(collections.PolyCollection(shaded, facecolor=BLUE, alpha=0.2))
    ax.add_collection(collections.LineCollection(solid, color=BLUE, linewidth=1.5))
    opacity = max(0.05, min(0.7, 20 / (1 + len(spokes)) ** 0.6))
    ax.add_collection(collections.LineCollection(faint, color=_HUB_COLOUR, alpha=opacity, lw=0.8))
    area = 40 if len(dots) <= _MOST_LABELS else 8
    sizes = [area * len(dot) ** 0.4 for dot in dots]
    ax.scatter(places[: len(dots), 0], places[: len(dots), 1], s=sizes, color=BLUE, zorder=3)
    ax.scatter(
        places[len(dots) :, 0],
        places[len(dots) :, 1],
        s=30,
        marker="s",
        color=_HUB_COLOUR,
        zorder=3,
    )
    for dot, place in zip(dots, places, strict=False):
        if len(dots) <= _MOST_LABELS and tuple(dot) not in marks:
            name = f"x{dot[0]}" + (f" and {len(dot) - 1:,} more" if len(dot) > 1 else "")
            ax.annotate(name, place, xytext=(5, 5), textcoords="offset points", fontsize=9)
    if marks:
        hubs = [(np.flatnonzero(row) + 1).tolist() for row in table[is_hub]]
        drawn = dict(zip(map(tuple, dots + hubs), places, strict=True))
        _draw_marks(ax, marks, drawn, complex.vertices)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.1)
    ax.set_axis_off()
    return ax


def _marks(facets: Code, code: Code | None) -> dict[Face, str]:
    """Return the kind of each face that is, or may be, mandatory."""
    found = convexity(facets if code is None else code)
    return {
        **dict.fromkeys(found.mandatory, "mandatory"),
        **dict.fromkeys(found.undecided, "undecided"),
        **dict.fromkeys(() if code is None else found.obstructions, "mandatory, but not a word"),
    }


def _draw_marks(ax: Axes, marks: dict[Face, str], places: dict[Face, Floats], neurons: int) -> None:
    """Write each face's name on its dot or square, or else near its centre."""
    taken = list(places.values())
    size = np.ptp(taken, axis=0).max()
    for face in sorted(marks, key=len):
        colour = _MARK_COLOURS[marks[face]]
        spot = places.get(face)
        if spot is None:
            corners = np.array([places[(v,)] for v in face])
            centre = corners.mean(axis=0)
            # Points between the centre and a corner are still within the face.
            spots = [centre + step * (c - centre) for step in (0, 0.2, 0.4) for c in corners]
            gaps = [np.linalg.norm(np.array(taken) - each, axis=1).min() for each in spots]
            spot = spots[np.minimum(gaps, size / 9).argmax()]
            taken.append(spot)
            if len(face) == 2:
                ax.plot(*corners.T, color=colour, linewidth=3, zorder=2)
            else:
                around = np.argsort(np.arctan2(*(corners - centre).T))
                ax.fill(*corners[around].T, color=colour, alpha=0.1)
        box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "white"}
        name = word_text(face, neurons)
        x, y = spot
        ax.text(x, y, name, color="white", bbox=box, ha="center", va="center", size=9, zorder=4)
    patch = require("matplotlib.patches", "plot").Patch
    used = [
        patch(color=c, label=kind) for kind, c in _MARK_COLOURS.items() if kind in marks.values()
    ]
    ax.legend(handles=used, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False)


def _dots(table: Bits) -> list[list[int]]:
    """List each dot's vertices. Merging those in the same facets changes no Betti number."""
    used = np.flatnonzero(table.any(axis=0)).tolist()
    dots: dict[object, list[int]] = {}
    for column in used:
        key = table[:, column].tobytes() if len(used) > _MOST_LABELS else column
        dots.setdefault(key, []).append(column + 1)
    return list(dots.values())


def _layout(points: int, links: list[tuple[int, int]]) -> Floats:
    """Place the points in the plane, so that their distances follow those in the graph."""
    if points < 2:
        return np.zeros((points, 2))
    networkx = require("networkx", "plot")
    graph = networkx.empty_graph(points)
    graph.add_edges_from(links)
    if points > _MOST_POINTS_BY_DISTANCE:
        return np.array(list(networkx.spring_layout(graph, seed=0).values()))
    steps = networkx.floyd_warshall_numpy(graph)
    # Separate components lie one step further apart than any two connected points.
    steps = steps.clip(max=steps[np.isfinite(steps)].max() + 1)
    distances = {point: dict(enumerate(row)) for point, row in enumerate(steps)}
    return np.array(list(networkx.kamada_kawai_layout(graph, distances, scale=points).values()))
