"""A small code, drawn on its cube."""

from __future__ import annotations

import numpy as np

from nialg.codes.code import Code, as_code
from nialg.codes.words import Words
from nialg.errors import LimitError
from nialg.explorer.drawings.axes import BLUE, Axes, axes_or_new

# Where each neuron moves a vertex, slanted so that the edges pass between the labels.
_DIRECTIONS = np.array([[1, 0], [0, 1], [0.46, 0.36], [2.1, -0.55], [-0.45, 2.3]])


def draw_code(code: Code | Words, *, ax: Axes | None = None) -> Axes:
    """Draw the cube of all words, with the code's words and the edges between them in colour.

    Args:
        code: A code, or its words, on at most five neurons.
        ax: The matplotlib axes to draw in. By default a new figure is made.

    Returns:
        The matplotlib axes.

    Raises:
        LimitError: If the code has more than five neurons.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> ax = draw_code(["00", "11"], ax=Figure().subplots())
        >>> [label.get_text() for label in ax.texts]
        ['00', '01', '10', '11']
    """
    code = as_code(code)
    if code.neurons > len(_DIRECTIONS):
        raise LimitError(
            f"a cube of {code.neurons} neurons is too large to draw: restrict the code to "
            f"at most {len(_DIRECTIONS)}, as in code.restrict([1, 2, 3])"
        )
    ax = axes_or_new(ax, (4, 3.6) if code.neurons < 4 else (8, 3.6 * (code.neurons - 3)))
    every = Code.full(code.neurons)
    places = every.to_array() @ _DIRECTIONS[: code.neurons]
    inside = code.contains(every.to_array())
    flips = np.bitwise_count(np.arange(len(every))[:, None] ^ np.arange(len(every)))
    for i, j in np.argwhere(np.triu(flips == 1)):
        colour, width, layer = (BLUE, 2.5, 2) if inside[i] and inside[j] else ("0.85", 1, 1)
        ax.plot(*places[[i, j]].T, color=colour, linewidth=width, zorder=layer)
    for word, (x, y), member in zip(every, places, inside, strict=True):
        fill, edge, ink = (BLUE, BLUE, "white") if member else ("white", "0.75", "0.4")
        box = {"boxstyle": "round", "facecolor": fill, "edgecolor": edge}
        ax.text(x, y, word, color=ink, bbox=box, ha="center", va="center", family="monospace")
    ax.set_aspect("equal")
    ax.margins(0.08)
    ax.set_axis_off()
    return ax
