"""Receptive fields, drawn with the word of each region."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite

import numpy as np

from nialg.codes import fields as receptive_fields
from nialg.codes.fields import Exact, Field
from nialg.codes.notation import Face, word_text
from nialg.errors import InputError, LimitError
from nialg.explorer.drawings.axes import Axes, axes_or_new
from nialg.extras import require

_MOST_FIELDS = 9  # so that a word is a run of digits, and each field has a colour of its own
_GRID = 400  # points a side at which a label may stand
_LARGEST = 1e100  # its square is a float


def draw_fields(fields: Iterable[Field], *, ax: Axes | None = None) -> Axes:
    """Draw intervals or discs, and label each word of their code in set notation.

    A region that is too small for its label gets a pointer.

    Args:
        fields: Up to nine intervals or discs, as `Code.from_fields` takes them.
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
    if any(_LARGEST < max(value, -value) != np.inf for shape in shapes for value in shape):
        raise LimitError(f"coordinates past {_LARGEST} cannot be drawn: scale the fields down")
    if len(shapes[0]) == 2:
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
    extremes = np.vstack([centres - radii, centres + radii])
    size = np.ptp(extremes, axis=0).max() or 1
    low = extremes.min(axis=0) - size / 12
    high = extremes.max(axis=0) + size / 12
    grid = np.stack(np.meshgrid(*np.linspace(low, high, _GRID).T), axis=-1).reshape(-1, 2)
    depth = radii - np.linalg.norm(grid - centres[:, None], axis=-1)  # discs x points
    room = np.minimum(abs(depth).min(axis=0), np.minimum(grid - low, high - grid).min(axis=1))
    words = (1 << np.arange(len(discs))) @ (depth > 0)
    cramped = []
    for word, near in {(): (0, 0), **receptive_fields.disc_regions(shapes)}.items():
        own = np.where(words == sum(1 << neuron - 1 for neuron in word), room, 0)
        x, y = grid[own.argmax()] if own.max() > size / _GRID else np.array(near, float)
        if own.max() > size * (1 + len(word)) / 250:
            ax.text(x, y, _label(word), ha="center", va="center", fontsize=9)
            # Keep the labels that come later away from this one.
            room = np.minimum(room, np.linalg.norm(grid - (x, y), axis=1) - size / 40)
        else:
            cramped.append((word, (x, y)))
    for word, place in cramped:
        # Outside every disc, a label cannot be taken for that of the region under it.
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
