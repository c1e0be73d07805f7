"""The Groebner basis of a set of points in any monomial order, such as a weight order.

A weight order need not reach the monomials degree by degree, so the standard monomials are found
by correcting a guess. A guess is a set of monomials, closed under division, whose values at the
words are independent. Each round sorts it with its corners (the minimal monomials outside it) and
row-reduces. A monomial that depends on smaller ones is not standard, and is dropped for good with
its multiples. Once every corner is known not to be standard, the guess is right.
"""

from collections import Counter
from collections.abc import Collection

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_points.dependencies import Dependencies, RowReduction
from nialg.algebra.monomials import Order, single_bits
from nialg.algebra.polynomial import Ring
from nialg.algebra.system import Products, literal_values
from nialg.codes.code import Code


def basis_by_correction(
    ring: Ring, code: Code, order: Order, row_reduce: RowReduction
) -> GroebnerBasis:
    """The reduced basis of the ideal of `code`."""
    if not len(code):
        return GroebnerBasis.of(ring, order, [[0]])
    key, literals = monomials.sort_key(order, ring.neurons), literal_values(code.to_array().T)

    def dependencies(columns: list[int]) -> Dependencies:
        limits.checkpoint()
        values = Products.of(monomials.to_rows(columns, ring.neurons)).values(literals)
        return row_reduce(values, len(code))

    guess, dropped = {0}, set[int]()
    while untried := (outside := corners(guess, ring.neurons, len(code))) - dropped:
        columns = sorted(guess | untried, key=key)
        independent = {columns[position] for position in dependencies(columns)[0].tolist()}
        guess = set()
        for monomial in columns:  # each comes after its divisors
            if monomial in independent and all(
                monomial ^ x in guess for x in single_bits(monomial)
            ):
                guess.add(monomial)
            else:
                dropped.add(monomial)
    standard, leaders = sorted(guess, key=key), sorted(outside, key=key)
    _, tails = dependencies(standard + leaders)
    return GroebnerBasis(ring, order, tuple(leaders), tuple(standard), tails)


def corners(standard: Collection[int], neurons: int, words: int = 0) -> set[int]:
    """The minimal monomials outside a nonempty set that is closed under division.

    `words` is the size of the code, and serves only to predict the memory needed.
    """
    above: Counter[int] = Counter()  # for t: the variables x with t*x in `standard`
    for monomial in limits.timed(standard):
        for variable in single_bits(monomial):
            above[monomial ^ variable] |= variable
    found: set[int] = set()
    for monomial in limits.timed(standard):
        allowed = (monomial & -monomial or 1 << neurons) - 1  # so that each is reached once
        for variable in single_bits(monomial):
            allowed &= above[monomial ^ variable]
        found.update(monomial | x for x in single_bits(allowed & ~above[monomial]))
        needed = (len(found) + words) * (words // 2 + 2 * neurons + 200)
        limits.enforce(
            "MAX_MEMORY_BYTES", needed, "bytes for the evaluation matrix", "use the lex order"
        )
    return found
