"""Reading receptive fields, and the words of open intervals or discs in exact arithmetic."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from math import inf, isqrt, lcm
from numbers import Rational, Real
from typing import SupportsFloat, TypeAlias

import numpy as np

from nialg import limits
from nialg.codes import polygons
from nialg.codes.notation import Face
from nialg.codes.polygons import Point, Polygon, Realisation
from nialg.codes.words import enforce_size, neuron_count
from nialg.errors import InputError

# An interval (low, high), a disc (x, y, radius) or ((x, y), radius), or a polygon's vertices.
Field: TypeAlias = Iterable[SupportsFloat | Iterable[SupportsFloat]]
Exact: TypeAlias = Fraction | float  # a float only if it is infinite
_Neighbour: TypeAlias = tuple[int, int, int, int]  # see `_around_circle`

_FORMS = (
    "an interval (low, high), a disc (x, y, radius) or ((x, y), radius), "
    "or a polygon [(x, y), ...] of three or more vertices"
)
_MIXED = "the fields must be all intervals, all discs or all polygons, not some of each"


def read(fields: Iterable[Field]) -> list[tuple[Exact, ...]] | Realisation:
    """Return the fields as exact numbers: two for each interval, three for a disc, or polygons."""
    if isinstance(fields, str | dict | set) or not np.iterable(fields):
        raise InputError(f"expected a list of fields, each {_FORMS}, not {fields!r:.60}")
    given = [list(field) if isinstance(field, Iterator) else field for field in fields]
    neuron_count(len(given))
    if isinstance(fields, Realisation):
        return _polygons(given, fields.space)
    if any(map(_is_polygon, given)):
        return _polygons(given, None)
    shapes = [_shape(field, number) for number, field in enumerate(given, 1)]
    if len({len(shape) for shape in shapes}) > 1:
        raise InputError(_MIXED)
    return shapes


def _is_polygon(field: object) -> bool:
    """Return whether a field is a list of points. With none, it is an empty polygon."""
    if isinstance(field, str | bytes | set | frozenset | dict) or not np.iterable(field):
        return False
    parts = list(field)
    return len(parts) not in (1, 2) and all(map(np.iterable, parts))


def _polygons(fields: list[Field], space: Field | None) -> Realisation:
    named = {f"field {number}": field for number, field in enumerate(fields, 1)}
    if space is not None:
        named["the stimulus space"] = space
    points = {name: _vertices(field, name) for name, field in named.items()}
    polygons.enforce_vertices(sum(map(len, points.values())))
    shapes = [polygons.anticlockwise(vertices, name) for name, vertices in points.items()]
    return Realisation(tuple(shapes[: len(fields)]), None if space is None else shapes[-1])


def _vertices(field: Field, name: str) -> Polygon:
    if not _is_polygon(field):
        raise InputError(f"{name} is no polygon of three or more vertices: {_MIXED}")
    vertices = []
    for vertex in field:
        parts = list(vertex) if isinstance(vertex, Sequence | np.ndarray) else []
        if len(parts) != 2 or not all(_is_number(part) and abs(part) != inf for part in parts):
            raise InputError(f"a vertex of {name} must be two finite numbers, not {vertex!r:.60}")
        x, y = (Fraction(_exact(part)) for part in parts)
        vertices.append((x, y))
    return tuple(vertices)


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and value == value


def _shape(field: Field, number: int) -> tuple[Exact, ...]:
    parts: list[object] = list(field) if np.iterable(field) else []
    if len(parts) == 2 and np.iterable(parts[0]) and len(centre := list(parts[0])) == 2:
        parts = [*centre, parts[1]]
    numeric = all(map(_is_number, parts))
    if len(parts) not in (2, 3) or not numeric or isinstance(field, set | frozenset | dict):
        raise InputError(f"field {number} must be {_FORMS}, not {field!r:.60}")
    shape = tuple(map(_exact, parts))
    if len(shape) == 2 and shape[0] > shape[1]:
        raise InputError(f"interval {number} ends before it starts: {field!r:.60}")
    if len(shape) == 3 and (shape[2] < 0 or inf in map(abs, shape)):
        raise InputError(f"disc {number} must be finite, with a radius of 0 or more: {field!r:.60}")
    return shape


def _exact(value: object) -> Exact:
    """Read a float as the decimal that it prints as, so that 0.1 + 0.2 is 0.3."""
    if value in (inf, -inf):
        return inf if value == inf else -inf
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(str(value))


def words(shapes: list[tuple[Exact, ...]] | Realisation) -> list[Face]:
    """Return the word of every point, perhaps with repeats."""
    if isinstance(shapes, Realisation):
        return list(polygons.regions(shapes))
    if shapes and len(shapes[0]) == 3:
        return [(), *disc_regions(shapes)]
    return [word for word, _, _ in interval_regions(shapes)]


def interval_regions(shapes: Sequence[tuple[Exact, ...]]) -> list[tuple[Face, Exact, Exact]]:
    """Cut the line at the ends of the intervals. Return each piece's word and ends, in order.

    Each cut is a piece too, whose ends are equal.
    """
    cuts = sorted({-inf, inf, *(end for shape in shapes for end in shape)})
    enforce_size(2 * len(cuts), len(shapes))
    rank = {cut: 2 * k for k, cut in enumerate(cuts)}  # the odd numbers lie between the cuts
    low, high = (np.array([rank[shape[side]] for shape in shapes]) for side in (0, 1))
    pieces = []
    for k in limits.timed(range(1, 2 * len(cuts) - 2)):
        word = tuple((np.flatnonzero((low < k) & (k < high)) + 1).tolist())
        pieces.append((word, cuts[k // 2], cuts[(k + 1) // 2]))
    return pieces


def disc_regions(shapes: Sequence[tuple[Exact, ...]]) -> dict[Face, Point]:
    """Return the words on and beside the circles, each with a point near its region.

    Every region lies on a circle or borders on one, so these are all the words.
    """
    limits.enforce("MAX_DISCS", len(shapes), "discs", "use fewer discs")
    scale = lcm(*(Fraction(value).denominator for shape in shapes for value in shape))
    discs = [[int(value * scale) for value in shape] for shape in shapes]
    found: dict[Face, Point] = {}
    for x, y, radius in discs:
        same, covering, neighbours = [], [], []
        for neuron, (other_x, other_y, other) in enumerate(discs, 1):
            dx, dy = other_x - x, other_y - y
            offset = dx * dx + dy * dy + radius * radius - other * other
            if dx == dy == offset == 0:
                same.append(neuron)
            elif offset * offset <= 4 * (dx * dx + dy * dy) * radius * radius:
                neighbours.append((neuron, dx, dy, offset))
            elif offset < 0:
                covering.append(neuron)
        for at, after, (px, py) in _around_circle(radius, neighbours) if radius else ():
            for firing in at, after, after + same:
                if (word := tuple(sorted(firing + covering))) not in found:
                    found[word] = (x + px) / scale, (y + py) / scale
    return found


def _around_circle(
    radius: int, neighbours: list[_Neighbour]
) -> Iterator[tuple[list[int], list[int], Point]]:
    """For each point where circles meet this one, yield the neighbours that hold it, those that
    hold the arc that leaves it anticlockwise, and its rough position.

    This circle's centre is the origin. A neighbour is (neuron, dx, dy, offset): its centre is
    d = (dx, dy), and it holds the point p of this circle exactly if 2 p.d > offset.
    """
    # The point (radius, 0) is added, so that a circle that meets no other has an arc too.
    for _, dx, dy, offset in limits.timed([(0, 1, 0, 2 * radius), *neighbours]):
        norm = dx * dx + dy * dy
        square = 4 * norm * radius * radius - offset * offset
        for side in 1, -1:  # p = (offset * d + side * sqrt(square) * (-dy, dx)) / (2 * norm)
            at, after = [], []
            for neuron, ex, ey, bound in neighbours:
                dot, cross = dx * ex + dy * ey, dx * ey - dy * ex
                depth = _sign(offset * dot - norm * bound, side * cross, square)
                if depth > 0:
                    at.append(neuron)
                # On the neighbour's circle, the first derivative decides, or else the second.
                if (depth or _sign(offset * cross, -side * dot, square) or -bound) > 0:
                    after.append(neuron)
            root = Fraction(side * isqrt(square << 64), 1 << 32)
            x, y = offset * dx - root * dy, offset * dy + root * dx
            yield at, after, (x / (2 * norm), y / (2 * norm))


def _sign(a: int, b: int, square: int) -> int:
    """Return an integer with the sign of a + b * sqrt(square)."""
    return a * abs(a) + b * abs(b) * square
