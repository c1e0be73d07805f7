import random

import pytest

import nialg


def test_a_long_plain_sum_reads_as_it_does_in_brackets():
    rng, ring = random.Random(0), nialg.BooleanRing(12)
    factors = ["1", *(f"x{i}" for i in range(1, 13))]
    text = " + ".join(" *".join(rng.choices(factors, k=rng.randint(1, 3))) for _ in range(200))
    for ending in "", f"+{text}", "+ 0*x1", "+ x2**2", " - x3", " + x1 x2":
        assert ring(text + ending) == ring(f"({text}{ending})")
    for ending in "+", "+ x13", "* * x1":
        with pytest.raises(nialg.InputError, match="malformed"):
            ring(text + ending)
