import numpy as np
import pytest

from nialg.algebra import system
from nialg.algebra.groebner.from_points.dependencies import by_bits, by_flint
from nialg.codes.words import pack, unpack
from nialg.kernels import gf2

SHAPES = [(1, 1, 1), (63, 64, 65), (130, 70, 200), (200, 129, 64 * 70 + 3)]


def bits(seed, *shape, density=0.5):
    return np.random.default_rng(seed).random(shape) < density


@pytest.mark.parametrize(("rows", "inner", "columns"), SHAPES)
def test_product_and_transpose(monkeypatch, rows, inner, columns):
    left, right, start = bits(0, rows, inner), bits(1, inner, columns), bits(2, rows, columns)
    target = gf2.from_strips(gf2.to_strips(pack(start)))[:, : -(-columns // 64)].copy()
    monkeypatch.setattr(system, "_NUMPY_WORK", 0)
    system.add_product(target, pack(left), pack(right))
    assert np.array_equal(unpack(target, columns), (start + 1.0 * left @ right) % 2)
    assert np.array_equal(unpack(gf2.transpose(pack(right)), inner)[:columns], right.T)


@pytest.mark.parametrize("density", [0.5, 0.01])
@pytest.mark.parametrize(("count", "length"), [(3, 70), (150, 150), (700, 130), (4500, 100)])
def test_elimination_matches_flint(count, length, density):
    vectors = bits(3, count, length, density=density)
    vectors[0] = vectors[2] = True
    ours, theirs = by_bits(pack(vectors), length), by_flint(pack(vectors), length)
    assert all(map(np.array_equal, ours, theirs))
