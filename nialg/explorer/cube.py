"""A small code, drawn on its cube."""

from itertools import combinations
from typing import Any

import numpy as np

from nialg.codes.code import Code
from nialg.codes.words import Words
from nialg.errors import LimitError
from nialg.extras import require

# Where each neuron moves a vertex, slanted so that the edges pass between the labels.
_DIRECTIONS = np.array([[1, 0], [0, 1], [0.46, 0.36], [2.1, -0.55], [-0.45, 2.3]])
_COLOUR = "#1f5fa8"


def draw_code(code: Code | Words, *, ax: Any = None) -> Any:
    """Draw the cube of all words, with the code's words and edges in colour. Returns the axes."""
    code = code if isinstance(code, Code) else Code(code)
    if code.neurons > len(_DIRECTIONS):
        raise LimitError(
            f"a cube of {code.neurons} neurons cannot be read: restrict the code to "
            f"{len(_DIRECTIONS)} at most, as in code.restrict([1, 2, 3])"
        )
    if ax is None:
        size = (4, 3.6) if code.neurons < 4 else (8, 3.6 * (code.neurons - 3))
        ax = require("matplotlib.pyplot", "plot").subplots(figsize=size)[1]
    every = Code.full(code.neurons)
    rows = every.to_array()
    places, inside = rows @ _DIRECTIONS[: code.neurons], code.contains(rows)
    for ends in map(list, combinations(range(len(rows)), 2)):
        if np.count_nonzero(rows[ends[0]] ^ rows[ends[1]]) == 1:
            colour, width, layer = (_COLOUR, 2.5, 2) if inside[ends].all() else ("0.85", 1, 1)
            ax.plot(*places[ends].T, color=colour, linewidth=width, zorder=layer)
    for word, place, member in zip(every, places, inside, strict=True):
        fill, edge, ink = (_COLOUR, _COLOUR, "white") if member else ("white", "0.75", "0.4")
        box = {"boxstyle": "round", "facecolor": fill, "edgecolor": edge}
        ax.text(*place, word, color=ink, bbox=box, ha="center", va="center", family="monospace")
    ax.set_aspect("equal")
    ax.margins(0.08)
    ax.set_axis_off()
    return ax
