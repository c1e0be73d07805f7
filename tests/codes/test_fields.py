import random
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

import nialg
from nialg import Code

# Three circles through the origin, whose discs cover all points around it.
CONCURRENT = [(5, 0, 5), (-3, 4, 5), (-3, -4, 5)]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ([], "{}"),
        ([(0, 1), (1, 2), (0, 2)], "13, 23, 3, {}"),
        ([(-inf, 1), (0, inf), (5, 5)], "12, 1, 2"),
        ([(-inf, 0), (0, inf)], "1, 2, {}"),
        ([(0, 0, 0.1), (0.3, 0, 0.2)], "1, 2, {}"),
        ([(0, 0, 0.1), (0.3, 0, 0.2000000000000001)], "12, 1, 2, {}"),
        ([((0, 0), 2), ((1, 0), 1)], "12, 1, {}"),
        ([((0, 0), 2), ((1, 0), 1 + Fraction(1, 10**40))], "12, 1, 2, {}"),
        ([(0, 0, 1), (0, 0, 1), (0, 0, 2), (0, 1, 0)], "123, 3, {}"),
        (CONCURRENT, "12, 13, 23, 1, 2, 3, {}"),
        ([*CONCURRENT, (0, 0, 1)], "124, 134, 234, 12, 13, 14, 23, 24, 34, 1, 2, 3, 4, {}"),
        (np.array([(0, 0, 0.1), (0.3, 0, 0.2)], np.float32), "1, 2, {}"),
    ],
)
def test_degenerate_fields(fields, words):
    assert Code.from_fields(fields).to_sets() == words


def test_discs_against_the_points_of_a_grid():
    # Small whole numbers make many circles touch, coincide or pass through one point.
    x, y = np.mgrid[-360:601, -360:601].reshape(2, -1).astype(np.int32)
    for seed in range(25):
        draw = random.Random(seed).randint
        discs = [(draw(0, 2), draw(0, 2), draw(1, 3)) for _ in range(5)]
        inside = [(x - 120 * a) ** 2 + (y - 120 * b) ** 2 < (120 * r) ** 2 for a, b, r in discs]
        seen = np.flatnonzero(np.bincount(sum((16 >> k) * bits for k, bits in enumerate(inside))))
        assert list(Code.from_fields(discs)) == [f"{word:05b}" for word in seen], discs


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (3, "a list of fields"),
        ((0, 1), "field 1 must be"),
        ([(0, 1), (0, 0, 1)], "all intervals, all discs or all polygons"),
        ([(1, 0)], "ends before"),
        ([(0, nan)], "field 1 must be"),
        (["01"], "field 1 must be"),
        ([((0, 0, 0), 1)], "field 1 must be"),
        ([(0, 0, -1)], "radius"),
        ([(0, 0, inf)], "finite"),
        ([(0, 0, 1)] * 301, "MAX_DISCS"),
    ],
)
def test_bad_fields(fields, message):
    with pytest.raises(nialg.InputError, match=message):
        Code.from_fields(fields)
