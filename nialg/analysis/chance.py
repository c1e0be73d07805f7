"""How likely it is by chance that so few words break a relation.

The null hypothesis for a product of literals is that some two of them, a and b, are independent
on the words at which the rest, R, is 1. Given the counts of R, Ra and Rb, the count of Rab is then
hypergeometric, so its lower tail is an exact p-value (Fisher's test). The product's p-value is the
largest over its pairs, which is valid whichever pair is the independent one (Berger, 1982).
"""

import math
from itertools import combinations

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.rules.counting import Counts, Factors, WordSets

_NEGLIGIBLE = 50.0  # a term this many powers of e below the sum so far ends a falling series
_BLOCK = 1 << 18  # relations judged at once


def candidates(neurons: int, max_degree: int) -> int:
    """Count the pseudo-monomials of degree 1 to `max_degree`."""
    return sum(math.comb(neurons, degree) << degree for degree in range(1, max_degree + 1))


def judge(sets: WordSets, products: Factors, breaks: Counts) -> tuple[Floats, Floats]:
    """Return the breaks expected by chance, and the log p-values, for products of one degree.

    A single literal has no pair to test, so it gets its own count, and the p-value 1.
    """
    expected, log_p = breaks.astype(float), np.zeros(len(products))
    if (degree := products.shape[1]) < 2:
        return expected, log_p
    log_factorials = np.fromiter(map(math.lgamma, range(1, sets.words + 2)), float)
    log_p[:] = -np.inf
    for start in range(0, len(products), _BLOCK):
        part = slice(start, start + _BLOCK)
        without = [sets.count(np.delete(products[part], a, axis=1)) for a in range(degree)]
        for a, b in combinations(range(degree), 2):
            rest = sets.count(np.delete(products[part], [a, b], axis=1))
            tail = lower_tail(breaks[part], without[a], without[b], rest, log_factorials)
            weaker = tail > log_p[part]
            log_p[part][weaker] = tail[weaker]
            expected[part][weaker] = (without[a] * without[b] / rest)[weaker]
    return expected, log_p


def lower_tail(both: Counts, a: Counts, b: Counts, n: Counts, log_factorials: Floats) -> Floats:
    """The log of the chance that random sets of a and b among n words share at most `both`."""
    f = log_factorials
    a, b = np.minimum(a, b), np.maximum(a, b)  # so that equal tests are rounded alike
    scale = f[a] + f[n - a] + f[b] + f[n - b] - f[n]
    total, shared, live = np.full(len(both), -np.inf), both.copy(), np.arange(len(both))
    while len(live):
        limits.checkpoint()
        k, neither = shared[live], (n[live] - a[live] - b[live]) + shared[live]
        term = scale[live] - f[k] - f[a[live] - k] - f[b[live] - k] - f[neither]
        total[live] = np.logaddexp(total[live], term)
        live = live[(k > 0) & (neither > 0) & (term > total[live] - _NEGLIGIBLE)]
        shared[live] -= 1
    return total.clip(max=0.0)
