import math
import random
from fractions import Fraction
from itertools import combinations, pairwise, product

import numpy as np
import pytest

import nialg
from nialg import Code, Realisation

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


def lines(triangle):
    """For each side (a, b, c), where ax + by + c is positive at the third vertex."""
    for k, (x, y) in enumerate(triangle):
        (x0, y0), (x1, y1) = triangle[k - 1], triangle[k - 2]
        a, b, c = y0 - y1, x1 - x0, x0 * y1 - x1 * y0
        yield tuple(value * (a * x + b * y + c) for value in (a, b, c))


def by_sampling(triangles, space):
    """Read the words on a vertical line through and between all crossings of the sides' lines."""

    def with_midpoints(values):
        values = sorted({-1, *values})
        return values + [Fraction(a + b, 2) for a, b in pairwise(values)]

    def holds(sides, x, y):
        return all(a * x + b * y + c > 0 for a, b, c in sides)

    fields = [list(lines(triangle)) for triangle in triangles]
    bounds = list(lines(space)) if space else []
    every = [line for sides in [*fields, bounds] for line in sides]
    crossings = [
        Fraction(b * f - c * e, a * e - b * d)
        for (a, b, c), (d, e, f) in combinations(every, 2)
        if a * e != b * d
    ]
    words = [
        [holds(sides, x, y) for sides in fields]
        for x in with_midpoints(x for x in crossings if 0 <= x <= 3)
        for y in with_midpoints(Fraction(-a * x - c, b) for a, b, c in every if b)
        if holds(bounds, x, y)
    ]
    return Code(words, neurons=len(triangles))


@pytest.mark.parametrize("seed", range(40))
def test_triangles_in_contact_against_a_sweep(seed):
    grid = list(product(range(3 + seed % 2), repeat=2))
    draw = random.Random(seed)
    *triangles, space = (draw.sample(grid, 3) for _ in range(5))
    assert Code.from_fields(triangles) == by_sampling(triangles, None)
    assert Code.from_fields(Realisation(triangles, space)) == by_sampling(triangles, space)


def test_a_word_at_a_single_point():
    ring = [(6, 0), (0, 6), (-6, 0), (0, -6)]
    halves = [[ring[k - 2], ring[k - 1], ring[k]] for k in range(4)]
    assert "5" in Code.from_fields([*halves, ring])


def test_ways_to_write_a_polygon():
    inner = [(0, 0), (1, 0), (1, 1)]
    for square in SQUARE[::-1], [*SQUARE, (0, 1), (0, 0)], np.array(SQUARE, float), iter(SQUARE):
        assert Code.from_fields([square, inner, []]) == Code.from_sets("12, 1, {}", neurons=3)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ([(0, 0), (2, 2), (2, 0), (0, 2)], "field 2 is not convex"),
        ([(0, 0), (4, 0), (1, 1), (0, 4)], "field 2 is not convex"),
        ([(0, 0), (1, 1)], "three or more"),
        ((0, 0, 1), "all polygons"),
        ([(0, 0), (1, 0), (1, math.inf)], "finite"),
        ([(0, 0), (1, 0), (1, math.nan)], "finite"),
        ([(0, 0), (1, 0), (1, 1, 1)], "two finite"),
        ([(k, k * k) for k in range(1000)], "1,000 vertices"),
    ],
)
def test_refusals(field, message):
    with pytest.raises(nialg.InputError, match=message):
        Code.from_fields([SQUARE, field])
