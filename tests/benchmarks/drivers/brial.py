"""BRiAl's lex basis of a code file: prints CPU seconds, then one polynomial a line."""

import sys
import time
from functools import reduce
from itertools import compress
from operator import mul
from pathlib import Path

import passagemath_brial  # noqa: F401  (makes the sage package importable)
from sage.rings.polynomial.pbori import interpolate, pbori

rows = [[digit == "1" for digit in word] for word in Path(sys.argv[1]).read_text().split()]
count = len(rows[0])
ring = pbori.BooleanPolynomialRing(count, [f"x{i}" for i in range(1, count + 1)], order="lex")
# BRiAl takes a set of points as the terms of a polynomial.
points = ring.zero()
for row in rows:
    points += reduce(mul, compress(ring.gens(), row), ring.one())
arguments = points.set(), reduce(mul, ring.gens()).lm()
began = time.process_time()
basis = interpolate.lex_groebner_basis_points(*arguments)
print(time.process_time() - began, *basis, sep="\n")
