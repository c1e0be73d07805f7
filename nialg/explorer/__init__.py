"""The explorer page and every drawing. The figures need the `plot` extra; the page does not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nialg.explorer.complexes import draw_complex
    from nialg.explorer.cube import draw_code
    from nialg.explorer.figures import (
        draw_balance_maps,
        draw_features,
        draw_overlap,
        draw_stabilization,
        draw_weights,
    )
    from nialg.explorer.page import Page, explore

# Imported on first use, so that drawing a small code does not load the verifier.
_LAZY = {
    "Page": "page",
    "draw_balance_maps": "figures",
    "draw_code": "cube",
    "draw_complex": "complexes",
    "draw_features": "figures",
    "draw_overlap": "figures",
    "draw_stabilization": "figures",
    "draw_weights": "figures",
    "explore": "page",
}

__all__ = [
    "Page",
    "draw_balance_maps",
    "draw_code",
    "draw_complex",
    "draw_features",
    "draw_overlap",
    "draw_stabilization",
    "draw_weights",
    "explore",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
