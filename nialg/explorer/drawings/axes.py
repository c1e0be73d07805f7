"""What the matplotlib drawings share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nialg.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:  # matplotlib is an extra, which is needed only once something is drawn
    Axes = "matplotlib.axes.Axes"

BLUE = "#1f5fa8"


def axes_or_new(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Return the user's axes or, if there are none, those of a new figure of `size` inches."""
    return (
        ax or require("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]
    )
