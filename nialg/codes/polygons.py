"""The words of open convex polygons, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias, overload

from nialg import limits
from nialg.codes.notation import Face
from nialg.errors import InputError, LimitError
from nialg.public import public

Point: TypeAlias = tuple[Fraction, Fraction]
Polygon: TypeAlias = tuple[Point, ...]  # its vertices, anticlockwise. An empty field has none

_MOST_VERTICES = 1000  # in all. The time is quadratic, and some seconds by then
_ON, _LEFT, _RIGHT = 0, 1, -1


@public("nialg")
@dataclass(frozen=True, repr=False)
class Realisation(Sequence[Polygon]):
    """Open convex polygons: a sequence of fields for `Code.from_fields` and `draw_fields`.

    Attributes:
        polygons: For each neuron the vertices of its field, in order, as pairs of fractions.
            A neuron that never fires has none.
        space: The stimulus space. None is the whole plane. For a code without the empty word it
            is an open convex polygon, which the fields cover.
    """

    polygons: tuple[Polygon, ...]
    space: Polygon | None = None

    def to_dict(self) -> dict[str, object]:
        """Return the attributes for `json.dumps`, with each coordinate as text such as "7/2"."""
        return {
            "polygons": [_as_text(polygon) for polygon in self.polygons],
            "space": None if self.space is None else _as_text(self.space),
        }

    @overload
    def __getitem__(self, index: int) -> Polygon: ...
    @overload
    def __getitem__(self, index: slice) -> "Realisation": ...
    def __getitem__(self, index: int | slice) -> "Polygon | Realisation":
        if isinstance(index, slice):
            return Realisation(self.polygons[index], self.space)
        return self.polygons[index]

    def __len__(self) -> int:
        return len(self.polygons)

    def __repr__(self) -> str:
        named = {f"U{neuron}": polygon for neuron, polygon in enumerate(self.polygons, 1)}
        if self.space is not None:
            named["Stimulus space"] = self.space
        lines = ["Open convex polygons, by their vertices:"]
        for name, polygon in named.items():
            vertices = ", ".join(f"({x}, {y})" for x, y in polygon)
            lines.append(f"  {name}: {vertices or 'empty'}")
        return "\n".join(lines)


def _as_text(polygon: Polygon) -> list[list[str]]:
    return [[str(x), str(y)] for x, y in polygon]


def enforce_vertices(count: int) -> None:
    """Refuse polygons with too many vertices in all."""
    if count > _MOST_VERTICES:
        raise LimitError(f"the polygons may have {_MOST_VERTICES:,} vertices in all, not {count:,}")


def anticlockwise(vertices: Sequence[Point], name: str) -> Polygon:
    """Return a convex polygon with no vertex twice in a row, or none at all if it has no area."""
    polygon = tuple(start for start, end in edges(vertices) if start != end)
    heights = [_height(*edge, point) for edge in limits.timed(edges(polygon)) for point in polygon]
    if not any(heights):
        return ()
    if min(heights) < 0 < max(heights):
        raise InputError(f"{name} is not convex, or its vertices are not listed in order around it")
    return polygon if max(heights) > 0 else polygon[::-1]


def edges(polygon: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    """Yield the start and the end of each edge."""
    return pairwise([*polygon, *polygon[:1]])


def regions(fields: Realisation) -> dict[Face, Point]:
    """Return the words of the stimulus space, each with a point in or beside its region.

    Every region lies on an edge or borders on one, so it is enough to cut each edge where it enters
    or leaves a polygon, and to read the words at the cuts, between them, and on both sides.
    """
    polygons = [fields.space or (), *fields]  # so that the space is neuron 0
    found: dict[Face, Point] = {}
    if fields.space is None:
        found[()] = max((point for polygon in fields for point in polygon), default=_ORIGIN)
    for start, end in (edge for polygon in polygons for edge in edges(polygon)):
        spans = [_span(start, end, polygon) for polygon in limits.timed(polygons)]
        cuts = {Fraction(0), Fraction(1)}
        cuts |= {t for span in spans for t in (span.low, span.high) if 0 < t < 1}
        places = [(t, _ON) for t in sorted(cuts)]
        for low, high in pairwise(sorted(cuts)):
            places += [((low + high) / 2, side) for side in (_ON, _LEFT, _RIGHT)]
        for t, side in limits.timed(reversed(places)):
            if fields.space is None or spans[0].holds(t, side):
                word = tuple(k for k, span in enumerate(spans) if k and span.holds(t, side))
                x = start[0] + t * (end[0] - start[0])
                y = start[1] + t * (end[1] - start[1])
                found.setdefault(word, (x, y))
    return found


def has_edge_along(polygon: Polygon, start: Point, end: Point) -> bool:
    """Return whether an edge of a polygon overlaps a segment, and runs in the same direction."""
    span = _span(start, end, polygon)
    return span.side == _LEFT and span.low < 1 and span.high > 0


class _Span(NamedTuple):
    """The points start + t (end - start) of a line, for low < t < high, that a polygon holds.

    If the polygon has an edge on the line, it holds only the points just to one `side` of those.
    """

    low: Fraction
    high: Fraction
    side: int | None = None

    def holds(self, t: Fraction, side: int) -> bool:
        return self.side in (None, side) and self.low < t < self.high


_ORIGIN = Fraction(0), Fraction(0)
_NOTHING = _Span(Fraction(0), Fraction(0))


def _span(start: Point, end: Point, polygon: Polygon) -> _Span:
    """Clip a line to a polygon. Only 0 <= t <= 1 matters, so the span starts as -1 < t < 2."""
    if not polygon:
        return _NOTHING
    low = Fraction(-1)
    high = Fraction(2)
    side = None
    for tail, head in edges(polygon):
        first = _height(tail, head, start)
        last = _height(tail, head, end)
        if first < last:
            low = max(low, first / (first - last))
        elif first > last:
            high = min(high, first / (first - last))
        elif first == 0:
            side = _LEFT if (tail < head) == (start < end) else _RIGHT
        if low >= high or first == last < 0:
            return _NOTHING
    return _Span(low, high, side)


def _height(start: Point, end: Point, point: Point) -> Fraction:
    """Return a number that is positive if the point is to the left of a line, and 0 on it."""
    dx = end[0] - start[0]
    dy = end[1] - start[1]
    return dx * (point[1] - start[1]) - dy * (point[0] - start[0])
