"""Polygons with a given code."""

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.polygons import Realisation
from nialg.codes.words import Words
from nialg.topology.convexity import by_theorems

_WORK = 300_000_000  # a million moves on five neurons


def realise(code: Code | Words, *, timeout: float | None = None) -> Realisation | None:
    """Search for open convex polygons whose code is exactly this one.

    The stimulus space is convex and open, as for `convexity`. It is the plane if the code has the
    empty word, and otherwise a square that the polygons cover. The search is seeded and does a
    fixed amount of work, a few seconds' worth. What it finds is confirmed in exact arithmetic.

    Args:
        code: A code, its words, or text in set notation.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        The polygons, which `Code.from_fields` and `draw_fields` take, or None if none were found.
        None does not refute convexity: the search can miss, and some codes need more dimensions.

    Raises:
        LimitError: If the code has more than nine neurons even when it is `reduced`.
        UndecidedError: If the time runs out.

    Examples:
        >>> Code.from_fields(realise("12, 13, 1, {}")).to_sets()
        '12, 13, 1, {}'
        >>> print(realise("12, 13, {}"))
        None
    """
    from nialg.topology import arrangements  # which loads numba

    with limits.time_limit(timeout):
        verdict = by_theorems(code)
        return None if verdict.status == "not convex" else arrangements.find(verdict.code, _WORK)
