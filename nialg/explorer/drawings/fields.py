"""Receptive fields, drawn with the word of each region."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import atan2, cos, isfinite, sin

import numpy as np

from nialg.arrays import Floats
from nialg.codes import fields as receptive_fields
from nialg.codes import polygons
from nialg.codes.fields import Exact, Field
from nialg.codes.notation import Face, word_text
from nialg.codes.polygons import Point, Polygon, Realisation
from nialg.errors import InputError, LimitError
from nialg.explorer.drawings.axes import Axes, axes_or_new
from nialg.extras import require

_MOST_FIELDS = 9  # so that a word is a run of digits, and each field has a colour of its own
_GRID = 400  # points a side at which a label may stand
_INSET = 1 / 160  # of the picture's size, between outlines on one line
_LARGEST = 1e100  # its square is a float


def draw_fields(fields: Iterable[Field], *, ax: Axes | None = None) -> Axes:
    """Draw intervals, discs or polygons, and label each word of their code in set notation.

    A region that is too small for its label gets a pointer. Where polygons share an edge, their
    outlines run side by side.

    Args:
        fields: Up to nine fields, as `Code.from_fields` takes them.
        ax: The matplotlib axes to draw in. By default a new figure is made.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If a field is malformed, or there are none or more than nine.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = draw_fields([(0, 0, 2), (2, 0, 2)], ax=Figure().subplots())
        >>> sorted(label.get_text() for label in ax.texts)
        ['1', '12', '2', '∅']
    """
    shapes = receptive_fields.read(fields)
    if not shapes:
        raise InputError("there are no fields to draw")
    if len(shapes) > _MOST_FIELDS:
        raise LimitError(f"at most {_MOST_FIELDS} fields can be labelled, not {len(shapes)}")
    if isinstance(shapes, Realisation):
        values: list[Exact] = [value for x_y in chain(shapes.space or (), *shapes) for value in x_y]
    else:
        values = list(chain(*shapes))
    if any(_LARGEST < max(value, -value) < np.inf for value in values):
        raise LimitError(f"coordinates past {_LARGEST} cannot be drawn: scale the fields down")
    if isinstance(shapes, Realisation):
        ax = axes_or_new(ax, (6, 5))
        _draw_polygons(ax, shapes)
    elif len(shapes[0]) == 2:
        ax = axes_or_new(ax, (7, 1.4 + 0.3 * len(shapes)))
        _draw_intervals(ax, shapes)
    else:
        ax = axes_or_new(ax, (6, 5))
        _draw_discs(ax, shapes)
    return ax


def _label(word: Face) -> str:
    return word_text(word, _MOST_FIELDS) if word else "∅"


def _draw_intervals(ax: Axes, shapes: Sequence[tuple[Exact, ...]]) -> None:
    ends = [float(end) for shape in shapes for end in shape if isfinite(end)] or [0.0]
    margin = (max(ends) - min(ends) or 1) / 8
    view = min(ends) - margin, max(ends) + margin
    for k, shape in enumerate(shapes):
        span = np.clip([float(end) for end in shape], view[0] - margin, view[1] + margin)
        ax.plot(span, [k + 1] * 2, "o-", color=f"C{k}", linewidth=3, markerfacecolor="white")
    ax.vlines(ends, 0.3, len(shapes) + 0.5, color="0.85", linewidth=0.8, zorder=0)
    pieces = receptive_fields.interval_regions(shapes)
    for k, (word, low, high) in enumerate(pieces):
        left, right = np.clip([float(low), float(high)], *view)
        if low < high and right - left > margin * len(_label(word)) / 7:
            ax.text((left + right) / 2, 0, _label(word), ha="center", va="center")
        elif low < high or word not in (pieces[k - 1][0], pieces[k + 1][0]):
            below = (left + right) / 2, -0.9 - 0.7 * (k // 2 % 2)
            pointer = {"arrowstyle": "-", "color": "0.4", "linewidth": 0.8}
            ax.annotate(_label(word), (below[0], 0.3), below, ha="center", arrowprops=pointer)
    ax.set_yticks(range(1, len(shapes) + 1), [f"$U_{k + 1}$" for k in range(len(shapes))])
    ax.set(xlim=view, ylim=(-1.9, len(shapes) + 0.6))
    ax.spines[["left", "right", "top"]].set_visible(False)
    ax.tick_params(left=False)


def _draw_discs(ax: Axes, shapes: Sequence[tuple[Exact, ...]]) -> None:
    circle = require("matplotlib.patches", "plot").Circle
    discs = np.array(shapes, float)
    centres, radii = np.hsplit(discs, [2])
    for k, (x, y, radius) in enumerate(discs):
        colours = {"edgecolor": f"C{k}", "facecolor": (f"C{k}", 0.12)}
        ax.add_patch(circle((x, y), radius, linewidth=1.5, label=f"$U_{k + 1}$", **colours))
    grid = _grid(np.vstack([centres - radii, centres + radii]))
    depth = radii - np.linalg.norm(grid - centres[:, None], axis=-1)
    _label_regions(ax, grid, depth, {(): (0, 0), **receptive_fields.disc_regions(shapes)})


def _draw_polygons(ax: Axes, fields: Realisation) -> None:
    patch = require("matplotlib.patches", "plot").Polygon
    grid = _grid(np.array([*chain(fields.space or (), *fields)] or [(0, 0)], float))
    step = _INSET * np.ptp(grid, axis=0).max()
    xs, ys = grid.T.reshape(2, _GRID, _GRID)
    for k, polygon in enumerate(fields):
        colours = {"edgecolor": f"C{k}", "facecolor": (f"C{k}", 0.12)}
        vertices = np.array(polygon or [(np.nan, np.nan)], float)
        ax.add_patch(patch(vertices, linewidth=0.4, label=f"$U_{k + 1}$", **colours))
        # An outline moves inwards once for each earlier one that it would hide.
        insets = [
            step * (0.3 + sum(polygons.has_edge_along(other, *edge) for other in fields[:k]))
            for edge in polygons.edges(polygon)
        ]
        outline = _depth(grid, polygon, insets).reshape(xs.shape)
        if outline.max() > 0:
            ax.contour(xs, ys, outline, levels=[0], colors=[f"C{k}"], linewidths=1.5)
    if fields.space:
        style = {"fill": False, "edgecolor": "black", "linestyle": "--", "zorder": 3}
        ax.add_patch(patch(np.array(fields.space, float), label="space", **style))
    depth = np.array([_depth(grid, polygon) for polygon in fields])
    space = np.inf if fields.space is None else _depth(grid, fields.space)
    _label_regions(ax, grid, np.minimum(depth, space), polygons.regions(fields), space)


def _depth(grid: Floats, polygon: Polygon, insets: Sequence[float] | None = None) -> Floats:
    """Return how far each point is inside a polygon, whose edges may each be moved inwards."""
    depth = np.full(len(grid), np.inf if polygon else -np.inf)
    for k, (start, end) in enumerate(polygons.edges(polygon)):
        angle = atan2(end[1] - start[1], end[0] - start[0])
        height = (grid - np.array(start, float)) @ (-sin(angle), cos(angle))
        depth = np.minimum(depth, height - (insets[k] if insets else 0))
    return depth


def _grid(extremes: Floats) -> Floats:
    """Return the points of a grid that holds the given ones, with a margin."""
    margin = (np.ptp(extremes, axis=0).max() or 1) / 12
    axes = np.linspace(extremes.min(axis=0) - margin, extremes.max(axis=0) + margin, _GRID).T
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def _middle(grid: Floats, room: Floats) -> Floats:
    """Return the most central of the points with nearly the most room. A strip has many."""
    roomy = grid[room > 0.9 * room.max()]
    middle: Floats = roomy[np.linalg.norm(roomy - roomy.mean(axis=0), axis=1).argmin()]
    return middle


def _label_regions(
    ax: Axes,
    grid: Floats,
    depth: Floats,
    regions: Mapping[Face, Point | tuple[int, int]],
    space: Floats | float = np.inf,
) -> None:
    """Label each region at its roomiest point.

    `depth` is how far each point is inside each field, and `space` inside the stimulus space.
    """
    low = grid[0]
    high = grid[-1]
    size = (high - low).max() * 6 / 7  # without the margins
    room = np.minimum(abs(depth).min(axis=0), np.minimum(grid - low, high - grid).min(axis=1))
    room = np.minimum(room, np.abs(space))
    words = (1 << np.arange(len(depth))) @ (depth > 0)
    cramped = []
    for word, near in regions.items():
        is_own = (words == sum(1 << neuron - 1 for neuron in word)) & (space > 0)
        own = np.where(is_own, room, 0)
        x, y = _middle(grid, own) if own.max() > size / _GRID else np.array(near, float)
        if own.max() > size * (1 + len(word)) / 250:
            ax.text(x, y, _label(word), ha="center", va="center", fontsize=9)
            # Keep the labels that come later away from this one.
            room = np.minimum(room, np.linalg.norm(grid - (x, y), axis=1) - size / 40)
        else:
            cramped.append((word, (x, y)))
    for word, place in cramped:
        # Outside every field, a label cannot be taken for that of the region under it.
        cost = np.linalg.norm(grid - place, axis=1) + size * ((room < size / 25) + 2 * (words > 0))
        spot = grid[cost.argmin()]
        room = np.minimum(room, np.linalg.norm(grid - spot, axis=1) - size / 40)
        pointer = {"arrowstyle": "->", "color": "0.3", "linewidth": 0.6, "shrinkB": 0}
        ax.annotate(
            _label(word), place, spot, ha="center", va="center", fontsize=9, arrowprops=pointer
        )
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    ax.set_axis_off()
