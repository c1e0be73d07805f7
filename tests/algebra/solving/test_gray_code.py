import random
from itertools import combinations_with_replacement

import numpy as np
import pytest

from nialg import BooleanRing, Polynomial, UndecidedError, limits
from nialg.algebra.solving import exhaustive, gray_code
from nialg.algebra.solving.equations import equation


def monomials(variables):
    pairs = combinations_with_replacement(range(variables), 2)
    return [0, *(1 << i | 1 << j for i, j in pairs)]


def dense(rng, variables, count, planted):
    """Random quadratic polynomials that are 0 at the word `planted`."""
    sums = ({m for m in monomials(variables)[1:] if rng.random() < 0.5} for _ in range(count))
    sums = [terms ^ {0} if sum(m & planted == m for m in terms) % 2 else terms for terms in sums]
    return [Polynomial(BooleanRing(variables), terms) for terms in sums]


@pytest.mark.parametrize(
    ("variables", "mask"), [(12, 0b11), (15, 0x3FF), (18, 0x800F_00FF), (18, 1 << 31), (17, 0)]
)
def test_every_zero_is_found_once(variables, mask, monkeypatch):
    monkeypatch.setattr(gray_code, "_STRETCH", 24)
    rng = random.Random(variables)
    coefficients = {m: rng.getrandbits(32) & mask for m in monomials(variables)}
    words = np.arange(1 << variables, dtype=np.uint32)
    values = np.zeros_like(words)
    for monomial, coefficient in coefficients.items():
        values[words & monomial == monomial] ^= coefficient
    found = np.concatenate(list(gray_code.zeros(coefficients, variables))).tolist()
    assert sorted(found) == np.flatnonzero(values == 0).tolist()

    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(5), raising=False)
    assert np.concatenate(list(gray_code.zeros(coefficients, variables))).tolist() == found


@pytest.mark.parametrize("count", [3, 12, 40])
def test_equations_of_a_higher_degree_are_applied_afterwards(count, monkeypatch):
    rng, ring = random.Random(count), BooleanRing(17)
    planted = rng.getrandbits(17)
    others = [ring("x1*x2*x3 + x4"), ring("x5 + x6 + x17"), ring("x7*(1-x8)")]
    generators = dense(rng, 17, count, planted) + [f + f(f"{planted:017b}") for f in others]
    equations = list(map(equation, generators))
    monkeypatch.setattr(exhaustive, "_GRAY_CODE", range(17, 18))
    monkeypatch.setattr(exhaustive, "_sift", None)
    found = np.concatenate(list(exhaustive.zeros(equations, [1 << bit for bit in range(17)])))
    words = np.arange(1 << 17)
    for generator in generators:
        words = words[sum((words & m == m).astype(int) for m in generator.terms) % 2 == 0]
    assert sorted(found.tolist()) == words.tolist() and planted in words


def test_a_word_of_more_than_32_variables():
    planted = 1 << 32 | 0x89AB_CDEF
    ideal = BooleanRing(33).ideal(dense(random.Random(0), 33, 60, planted))
    assert list(ideal.variety(timeout=100)) == [f"{planted:033b}"]


def test_the_time_limit_stops_it():
    coefficients = {m: random.Random(m).getrandbits(32) for m in monomials(40)}
    with pytest.raises(UndecidedError), limits.time_limit(0.05):
        list(gray_code.zeros(coefficients, 40))
