"""The symbolic side of each check: answers that come from polynomials alone.

It is given words to evaluate at, but never a `Code` or an `Ideal` to look them up in. An import
contract keeps both out of this module.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.groebner.from_points import dependencies
from nialg.algebra.groebner.reduction import staircase
from nialg.algebra.groebner.reduction.division import Divider, PackedDivider
from nialg.algebra.groebner.reduction.zeros import all_zeros
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.system import Products, System, highest_bits, literal_values
from nialg.codes.words import Bits, as_strings, distinct_rows, unpack
from nialg.errors import DisagreementError
from nialg.verify.report import Counterexample

_DIVIDE_IN_FULL = 1000  # words up to which dividing every generator is quick
_PACKED_DIVISION = 256  # words beyond which the compiled division is worth loading
_DIVISION_WORK = 300_000  # additions after which no further seeded generator is started
_COMPARED_COEFFICIENTS = 1 << 11  # of the generators that `check_handed_out` compares
_FACTORS = 1 << 20  # of the characteristic polynomials that are evaluated at once
_READ_BACK_TERMS = 64  # of the longest generator whose text it reads back


def evaluate(system: System, rows: Bits) -> NDArray[np.int64]:
    """For each word, the position of the first polynomial that is 1 there; -1 if all vanish."""
    distinct, repeats = distinct_rows(rows)
    return system.first_nonzero(rows[distinct])[repeats]


def solve(basis: GroebnerBasis) -> Bits:
    """The common zeros of a lex basis, by back-substitution."""
    # In a reduced basis, a variable that is a leader occurs nowhere else. So solve for the other
    # variables first, and then read all of those off their tails at once.
    neurons = basis.ring.neurons
    linear = np.array([t.bit_count() == 1 for t in basis.leaders], bool)
    given = [neurons - t.bit_length() for t in compress(basis.leaders, linear)]
    others = np.delete(np.arange(neurons), given)
    heads, support = (
        monomials.from_rows(monomials.to_rows(terms, neurons)[:, others])
        for terms in (list(compress(basis.leaders, ~linear)), basis.support)
    )
    products = Products.of_monomials(heads, len(others))
    partial = all_zeros(System(products, support, basis.tails[~linear], len(others)))
    solved = np.zeros((len(partial), neurons), bool)
    solved[:, others] = partial
    ones = Products.of_monomials([0] * len(given), len(others))
    one_plus_tails = System(ones, support, basis.tails[linear], len(others))
    for chunk, values in one_plus_tails.values(partial):
        solved[chunk, given] = ~unpack(values, chunk.stop - chunk.start).T
    return solved


def nonzero_witness(
    generators: Sequence[Polynomial], rows: Bits, first: NDArray[np.int64]
) -> Counterexample | None:
    """The first word at which `evaluate` found a generator to be 1, or None."""
    found = np.flatnonzero(first >= 0)
    if not len(found):
        return None
    (word,) = as_strings(rows[found[:1]])
    reason = "a generator does not vanish at a word of the code"
    return Counterexample(
        reason=reason, word=word, generator=generator(generators, first[found[0]])
    )


def generator(generators: Sequence[Polynomial], position: int) -> Polynomial:
    """A generator to show to the user. One of a basis must equal the packed row that is checked."""
    g = generators[position]
    if isinstance(generators, GroebnerBasis) and g.terms != _terms(generators, position):
        raise DisagreementError(f"generator {position} differs from the one that was checked", g)
    return g


def check_handed_out(basis: GroebnerBasis) -> None:
    """Confirm that indexing, iterating and printing a basis give the polynomials it has packed."""
    count = min(len(basis), max(8, _COMPARED_COEFFICIENTS // (len(basis.support) + 1)))
    spread = [generator(basis, k) for k in np.linspace(0, len(basis) - 1, count, dtype=int)]
    if list(islice(basis, 4)) != [generator(basis, k) for k in range(len(basis))[:4]]:
        raise DisagreementError("a basis gives other generators in a loop than by index", basis)
    for g in spread[:: count // 4 + 1] + spread[-1:]:
        if g.term_count <= _READ_BACK_TERMS and basis.ring(str(g)).terms != g.terms:
            raise DisagreementError(f"a generator prints as another polynomial: {g}", g)


def _terms(basis: GroebnerBasis, position: int) -> tuple[int, ...]:
    """The monomials of one packed row, in the order of `Polynomial.terms`."""
    marked = np.flatnonzero(unpack(basis.tails[position], len(basis.support))).tolist()
    terms = [*map(basis.support.__getitem__, marked), basis.leaders[position]]
    return tuple(sorted(terms, reverse=True))


def divide(
    basis: GroebnerBasis, divisor: GroebnerBasis, dimension: int, divisor_dimension: int
) -> tuple[int, Counterexample | None]:
    """Divide generators by `divisor`: how many were divided, and the first to leave a remainder.

    The dimensions are the certified numbers of standard monomials of the two bases.
    """
    complete = len(divisor.support) == divisor_dimension
    parts = divisor.leaders, divisor.support, divisor.tails
    neurons = divisor.ring.neurons
    packed = complete and divisor_dimension > _PACKED_DIVISION
    divider = PackedDivider(*parts, neurons) if packed else Divider(*parts, complete=complete)
    in_full = max(dimension, divisor_dimension) <= _DIVIDE_IN_FULL
    count = 0
    terms: tuple[int, ...] = ()
    for count, position in enumerate(range(len(basis)) if in_full else _seeded(len(basis)), 1):
        terms = _terms(basis, position)
        if divider.normal_form(terms):
            g = generator(basis, position)
            return count, Counterexample(reason="a remainder is left", generator=g)
        if not in_full and divider.work > _DIVISION_WORK:
            break
    # A division that always gave 0 would pass so far. As a control, the last generator plus 1
    # must leave the remainder 1, unless the divisor generates the whole ring.
    if divisor_dimension and divider.terms(divider.normal_form({*terms} ^ {0})) != [0]:
        control = Polynomial(basis.ring, {*terms} ^ {0})
        raise DisagreementError("division failed its control, whose remainder must be 1", control)
    return count, None


def _seeded(generators: int) -> list[int]:
    """Increasing positions, spread on a log scale because later generators cost far more."""
    spread = (generators + 1.0) ** np.random.default_rng(0).random(256 if generators else 0)
    return sorted(set((spread.astype(int) - 1).tolist()))


def standard(leaders: Iterable[int], neurons: int, expected: int) -> set[int]:
    """The standard monomials, stopping as soon as there is one more than expected."""
    return set(islice(staircase.standard_monomials(leaders, neurons), expected + 1))


def surplus(candidates: set[int], order: monomials.Order, rows: Bits) -> int:
    """Among more monomials than words, the first that equals a sum of smaller ones on the words."""
    if not len(rows):
        return 0
    ordered = sorted(candidates, key=monomials.sort_key(order, rows.shape[1]))
    values = Products.of(monomials.to_rows(ordered, rows.shape[1])).values(literal_values(rows.T))
    reduce = dependencies.by_flint if dependencies.is_small(*rows.shape) else dependencies.by_bits
    independent, _ = reduce(values, len(rows))
    return ordered[min(set(range(len(ordered))).difference(independent.tolist()))]


def order_flaw(basis: GroebnerBasis) -> Counterexample | None:
    """Why the monomials of a basis are not arranged in its order, or None if they are."""
    key = monomials.sort_key(basis.order, basis.ring.neurons)
    leaders = list(map(key, basis.leaders))
    support = list(map(key, basis.support))
    if any(a >= b for keys in (leaders, support) for a, b in pairwise(keys)):
        return Counterexample(reason=f"the monomials do not increase in {basis.order}")
    for position, last in enumerate(highest_bits(basis.tails).tolist()):
        if last >= len(support) or (last >= 0 and support[last] >= leaders[position]):
            reason = f"a generator's first monomial is not its largest in {basis.order}"
            return Counterexample(reason=reason, generator=basis[position])
    return None


def most_lacking(words: Bits, blocks: Iterable[Bits]) -> int:
    """The most rows on which the characteristic polynomial of one of the words vanishes.

    That polynomial is in the ideal of a set of rows iff the set lacks its word. The rows come in
    blocks, of which each but the last has a multiple of 64.
    """
    literals = np.hstack([literal_values(rows.T) for rows in blocks])
    least = count = int(np.bitwise_count(literals[0]).sum())
    step = max(1, _FACTORS // (words.shape[1] + literals.shape[1]))
    for start in limits.timed(range(0, len(words), step)):
        block = words[start : start + step]
        values = Products.of(block, ~block).values(literals)
        least = min(least, int(np.bitwise_count(values).sum(axis=1).min()))
    return count - least
