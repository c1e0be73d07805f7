"""The Groebner basis of a set of points, by linear algebra (Moeller and Buchberger, 1982).

Evaluate monomials at the words, smallest first. One that is independent of the smaller ones is
standard. A minimal dependent one is a leader, and the dependency is its polynomial.
"""

from bisect import bisect
from collections.abc import Iterable

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_points.dependencies import RowReduction
from nialg.algebra.groebner.from_points.interpolation import lex_standard_monomials
from nialg.algebra.monomials import Order
from nialg.algebra.polynomial import Ring
from nialg.algebra.system import highest_bits
from nialg.codes.code import Code
from nialg.codes.words import Packed, pack
from nialg.errors import DisagreementError

_BLOCK = 1024  # monomials evaluated between two looks at the clock


def basis_of_points(
    ring: Ring, code: Code, order: Order, row_reduce: RowReduction
) -> GroebnerBasis:
    """The reduced basis of the ideal of a nonempty code."""
    limits.checkpoint()
    _reserve(2 * len(code), len(code))
    if order == "lex":
        return _lex(ring, code, row_reduce)
    if isinstance(order, tuple):
        return _weighted(ring, code, order, row_reduce)
    return _graded(ring, code, order, row_reduce)


def _lex(ring: Ring, code: Code, row_reduce: RowReduction) -> GroebnerBasis:
    """Compute the lex basis by one row reduction, since its monomials are known in advance."""
    predicted = lex_standard_monomials(code.to_array())
    standard = sorted(predicted)
    leaders = sorted(t for t in _candidates(standard, ring.neurons) if t not in predicted)
    pivots, tails = row_reduce(_evaluate(standard + leaders, code), len(code))
    # The prediction only saves work: each engine's own reduction has to bear it out.
    below = np.array([bisect(standard, leader) for leader in leaders], int)
    if pivots.tolist() != list(range(len(code))) or (highest_bits(tails) >= below).any():
        raise DisagreementError("row reduction contradicts the lex standard monomials", code)
    return GroebnerBasis(ring, "lex", tuple(leaders), tuple(standard), tails)


def _graded(ring: Ring, code: Code, order: str, row_reduce: RowReduction) -> GroebnerBasis:
    """Compute the basis in a graded order, by one row reduction for each degree."""
    key = monomials.sort_key(order, ring.neurons)
    standard, leaders, blocks = [0], [], []
    candidates = [1 << bit for bit in range(ring.neurons)]
    while candidates:
        columns = standard + sorted(candidates, key=key)
        pivots, tails = row_reduce(_evaluate(columns, code), len(code))
        known, standard = len(standard), [columns[position] for position in pivots.tolist()]
        independent = set(standard)
        leaders += [monomial for monomial in columns if monomial not in independent]
        blocks.append(tails)
        candidates = _candidates(standard[known:], ring.neurons, len(code))
    limbs = -(-len(code) // 64)
    padded = [np.pad(block, ((0, 0), (0, limbs - block.shape[1]))) for block in blocks]
    tails = np.vstack([np.zeros((0, limbs), np.uint64), *padded])
    return GroebnerBasis(ring, order, tuple(leaders), tuple(standard), tails)


def _weighted(ring: Ring, code: Code, order: Order, row_reduce: RowReduction) -> GroebnerBasis:
    """Compute the basis in a weight order, which need not reach the monomials degree by degree.

    The standard monomials are found by correcting a guess: a set of monomials, closed under
    division, whose values at the words are independent. Each round sorts it with its corners (the
    minimal monomials outside it) and row-reduces. A monomial that depends on smaller ones is not
    standard, and is dropped for good with its multiples. Once every corner is known not to be
    standard, the guess is right.
    """
    key = monomials.sort_key(order, ring.neurons)
    guess = {0}
    dropped: set[int] = set()
    while True:
        corners = set(_candidates(guess, ring.neurons, len(code))) - guess
        if corners <= dropped:
            break
        columns = sorted(guess | (corners - dropped), key=key)
        pivots, _ = row_reduce(_evaluate(columns, code), len(code))
        guess = set()
        for position in pivots.tolist():  # each monomial comes after its divisors
            monomial = columns[position]
            if all(monomial ^ x in guess for x in monomials.single_bits(monomial)):
                guess.add(monomial)
        dropped |= set(columns) - guess
    standard = sorted(guess, key=key)
    leaders = sorted(corners, key=key)
    _, tails = row_reduce(_evaluate(standard + leaders, code), len(code))
    return GroebnerBasis(ring, order, tuple(leaders), tuple(standard), tails)


def _candidates(standard: Iterable[int], neurons: int, words: int = 0) -> list[int]:
    """Return each monomial x*s, for s in `standard`, whose divisors of that degree are all in it.

    `words` is the size of the code, and serves only to predict the memory needed.
    """
    factors = {
        monomial: list(monomials.single_bits(monomial)) for monomial in limits.timed(standard)
    }
    extensions: dict[int, int] = {}  # for t: the variables x with t*x in `standard`
    for monomial, variables in limits.timed(factors.items()):
        for variable in variables:
            extensions[monomial ^ variable] = extensions.get(monomial ^ variable, 0) | variable
    found: list[int] = []
    for monomial, variables in limits.timed(factors.items()):
        allowed = (variables[0] if variables else 1 << neurons) - 1  # reach each product once
        for variable in variables:
            allowed &= extensions[monomial ^ variable]
        if allowed:
            found += [monomial | variable for variable in monomials.single_bits(allowed)]
            _reserve(len(found), words + neurons)
    return found


def _evaluate(columns: list[int], code: Code) -> Packed:
    """Return each monomial's packed values at the words. A monomial must follow its divisors."""
    _reserve(len(columns), len(code))
    variables = monomials.unpack_integers(pack(code.to_array().T[::-1]))
    values = {0: (1 << len(code)) - 1}
    packed = np.empty((len(columns), -(-len(code) // 64)), np.uint64)
    for start in limits.timed(range(0, len(columns), _BLOCK)):
        block = columns[start : start + _BLOCK]
        for monomial in filter(None, block):
            top = monomial.bit_length() - 1
            values[monomial] = values[monomial ^ 1 << top] & variables[top]
        packed[start:][:_BLOCK] = monomials.pack_integers([values[t] for t in block], len(code))
    return packed


def _reserve(columns: int, words: int) -> None:
    """Refuse an evaluation matrix that would not fit in memory."""
    needed = columns * (words // 2 + 200)  # four copies of the matrix, and Python's integers
    advice = "use fewer words or neurons (the lex order needs the least memory)"
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes for the evaluation matrix", advice)
