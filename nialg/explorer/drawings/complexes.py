"""A simplicial complex, drawn from its facets."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from nialg.arrays import Floats
from nialg.codes.code import Code
from nialg.codes.notation import Face, listing, word_text
from nialg.codes.words import Bits
from nialg.errors import LimitError
from nialg.explorer.drawings import layout
from nialg.explorer.drawings.axes import BLUE, Axes, axes_or_new
from nialg.extras import require
from nialg.topology.convexity import by_theorems
from nialg.topology.simplicial import SimplicialComplex

_HUB_COLOUR = "#d9822b"  # of a large facet, or of the square that stands for one
_MARK_COLOURS = {"mandatory": "#16335b", "mandatory, but not a word": "#d62728", "undecided": "0.5"}
_LARGEST_SIMPLEX = 3  # in the plane, a solid tetrahedron would look like a hollow one
_MOST_LABELS = 40
_MOST_IN_FULL = 9  # vertices of a complex whose every edge is drawn
_MOST_POINTS = 1500  # the layout is quadratic in the points


def draw_complex(
    complex: SimplicialComplex | Code | Iterable[Iterable[int]],
    *,
    mandatory: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a simplicial complex.

    Facets of up to three vertices are dots, edges and shaded triangles. A larger one is an orange
    solid with all its edges or, in a complex of more than nine vertices, a square with a spoke to
    each vertex. In a large complex, vertices in the same facets share a dot. Vertex 2 is labelled
    x2, but just 2 in the complex of a `Code`, or where mandatory faces are marked.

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
    is_large = table.sum(axis=1) > _LARGEST_SIMPLEX
    is_small = table.any(axis=0).sum() <= _MOST_IN_FULL
    is_hub = is_large & ~is_small
    points = len(dots) + int(is_hub.sum())
    if points > _MOST_POINTS:
        raise LimitError(
            f"{points:,} vertices and large facets are past the limit of {_MOST_POINTS:,} for "
            "a drawing: use fewer facets, or a higher weight threshold"
        )
    simplices = [np.flatnonzero(row).tolist() for row in incidence[~is_hub]]
    edges = sorted({edge for simplex in simplices for edge in combinations(simplex, 2)})
    triangles = sorted(simplex for simplex in simplices if len(simplex) == 3)
    solids = [simplex for simplex in simplices if len(simplex) > _LARGEST_SIMPLEX]
    spokes = [(len(dots) + hub, dot) for hub, dot in np.argwhere(incidence[is_hub]).tolist()]
    places = layout.by_distance(points, edges + spokes)
    if is_small:
        places = layout.untangled(places, simplices)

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
    for k, dot in enumerate(dots):
        if len(dots) <= _MOST_LABELS and tuple(dot) not in marks:
            name = word_text(dot[:1], complex.vertices) if marks or code else f"x{dot[0]}"
            name += f" and {len(dot) - 1:,} more" if len(dot) > 1 else ""
            x, y = layout.free_direction(places, edges + spokes, k)
            side = "center" if abs(x) < 0.5 else "left" if x > 0 else "right"
            offset = 8 * x, 10 * y
            ax.annotate(
                name, places[k], offset, textcoords="offset points", ha=side, va="center", size=9
            )
    for solid_facet in solids:
        _fill(ax, places[solid_facet], _HUB_COLOUR, 0.3)
    if marks:
        hubs = [(np.flatnonzero(row) + 1).tolist() for row in table[is_hub]]
        drawn = dict(zip(map(tuple, dots + hubs), places, strict=True))
        _draw_marks(ax, marks, drawn, complex.vertices)
    legend = {kind: colour for kind, colour in _MARK_COLOURS.items() if kind in marks.values()}
    if solids:
        names = listing(([dots[k][0] for k in solid] for solid in solids), complex.vertices)
        legend[textwrap.fill(f"solid: {names}", 30)] = _HUB_COLOUR
    if legend:
        patch = require("matplotlib.patches", "plot").Patch
        keys = [patch(color=colour, label=label) for label, colour in legend.items()]
        ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.1)
    ax.set_axis_off()
    return ax


def _marks(facets: Code, code: Code | None) -> dict[Face, str]:
    """Return the kind of each face that is, or may be, mandatory."""
    found = by_theorems(facets if code is None else code)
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
                _fill(ax, corners, colour, 0.1)
        box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "white"}
        name = word_text(face, neurons)
        x, y = spot
        ax.text(x, y, name, color="white", bbox=box, ha="center", va="center", size=9, zorder=4)


def _fill(ax: Axes, corners: Floats, colour: str, opacity: float) -> None:
    around = np.argsort(np.arctan2(*(corners - corners.mean(axis=0)).T))
    ax.fill(*corners[around].T, color=colour, alpha=opacity, linewidth=0)


def _dots(table: Bits) -> list[list[int]]:
    """List each dot's vertices. Merging those in the same facets changes no Betti number."""
    used = np.flatnonzero(table.any(axis=0)).tolist()
    dots: dict[object, list[int]] = {}
    for column in used:
        key = table[:, column].tobytes() if len(used) > _MOST_LABELS else column
        dots.setdefault(key, []).append(column + 1)
    return list(dots.values())
