"""Trying every word on a few variables, thousands of words in each operation.

A word is a number here: its bit j is the value of `variables[j]`.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, xor

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.monomials import multiplied_out, single_bits, to_values, truth_columns
from nialg.algebra.solving import gray_code
from nialg.algebra.solving.equations import Equation, size

Numbers = NDArray[np.uint64]

FEW_VARIABLES = 12  # up to here, trying every word costs less than splitting into cases
_MOST_VARIABLES = 30  # 2^30 words take about a second
_ANY_DEGREE = 25  # variables, past which the sums must have a low degree
_LOW_DEGREE = 4  # as `_sift` keeps a table for each monomial in the high variables
_LANES = 14  # variables whose values are all tried side by side
_TAGS = 16  # sums of equations that sift the words
_LONGEST_CLAUSE = 6  # a longer one has too many terms to take part in the sifting
# The variables of quadratic equations for which the Gray code is used. Below, numpy is done before
# numba has loaded. Above, one turn would take more than a second.
_GRAY_CODE = range(29, 37)
_SURVIVORS = 20  # the quadratic equations should leave at most about 2^20 words for the others


def suits(equations: Sequence[Equation], count: int) -> bool:
    """Whether equations on `count` variables are best solved by trying every word.

    That is so for long sums, which force nothing until almost all their variables are set.
    """
    if count <= FEW_VARIABLES:
        return True
    # They are long if they have a term a variable for every 4 equations, and for 4 sums at least.
    if size(equations) < count * max(4, len(equations) / 4):
        return False
    if _for_gray_code(equations, count):
        return True
    if count > _MOST_VARIABLES:
        return False
    terms = frozenset[int]().union(*(terms for _, _, terms in equations if terms))
    return count <= _ANY_DEGREE or max(map(int.bit_count, terms)) <= _LOW_DEGREE


def cost(equations: Sequence[Equation], count: int) -> float:
    """Estimate the work of `zeros`, in the units of a route."""
    terms = size(equations) + 8 * len(equations)  # any equation takes as long as 8 terms
    if quadratic := _for_gray_code(equations, count):
        # A unit is 50,000 words on one core, or 5 words that the quadratic equations leave.
        work = (1 << count) / 50_000 + 2.0 ** (count - len(quadratic)) / 5
        # A larger system is split into cases of the most variables, which pay in full. Any other
        # is solved within a second, so it waits only for what F4 finds in a fraction of that.
        return 500 + terms / 3 + (work if count == _GRAY_CODE[-1] else work / 8)
    return 40 + terms / 6 + (1 << count) / 2500  # a set-up, then 6 terms or 2,500 words a unit


def zeros(equations: Sequence[Equation], variables: Sequence[int]) -> Iterator[Numbers]:
    """Yield the common zeros in batches, some of which may be empty."""
    if len(variables) <= _LANES:
        every = np.arange(1 << len(variables), dtype=np.uint64)
        yield _keep_zeros(equations, variables, every, truth_columns(len(variables)))
        return
    if quadratic := _for_gray_code(equations, len(variables)):
        batches = gray_code.zeros(_tagged(quadratic, variables, gray_code.TAGS), len(variables))
    else:
        batches = _sift(_tagged(equations, variables, _TAGS), len(variables))
    for words in batches:
        yield _keep_zeros(equations, variables, words, _columns(words, len(variables)))


def _for_gray_code(equations: Sequence[Equation], count: int) -> list[Equation]:
    """Return the equations of degree 2 at most, if the Gray code should sift by them, or none."""
    if count not in _GRAY_CODE:
        return []
    quadratic = [equation for equation in limits.timed(equations) if _degree(equation) <= 2]
    return quadratic if len(quadratic) >= count - _SURVIVORS else []


def _degree(equation: Equation) -> int:
    variables, _, terms = equation
    return variables.bit_count() if terms is None else max(map(int.bit_count, terms), default=1)


def _columns(words: Numbers, count: int) -> list[int]:
    """Return each variable's values at the words, as an integer with a bit for each word."""
    columns = (np.packbits(words & 1 << bit != 0, bitorder="little") for bit in range(count))
    return [int.from_bytes(column.tobytes(), "little") for column in columns]


def _keep_zeros(
    equations: Sequence[Equation], variables: Sequence[int], words: Numbers, columns: Sequence[int]
) -> Numbers:
    """Select the words at which every equation holds, by bit-sliced evaluation."""
    alive = every = (1 << len(words)) - 1
    values = dict(zip(variables, columns, strict=True))
    for occurring, constant, terms in limits.timed(equations):
        if terms is None:
            factors = (values[x] if x & constant else ~values[x] for x in single_bits(occurring))
            alive &= ~reduce(and_, factors)
        elif terms:
            for term in terms.difference(values):
                values[term] = reduce(and_, map(values.__getitem__, single_bits(term)), every)
            alive &= ~reduce(xor, map(values.__getitem__, terms))
        else:
            alive &= ~reduce(xor, map(values.__getitem__, single_bits(occurring)), -constant)
        if not alive:
            break
    octets = np.frombuffer(alive.to_bytes(-(-len(words) // 8), "little"), np.uint8)
    return words.compress(np.unpackbits(octets, count=len(words), bitorder="little"))


def _terms(equation: Equation) -> Iterable[int]:
    variables, constant, terms = equation
    if terms is not None:
        return terms or [*single_bits(variables), *[0] * constant]
    if variables.bit_count() > _LONGEST_CLAUSE:
        return []
    return multiplied_out((constant, variables ^ constant))


def _tagged(equations: Sequence[Equation], variables: Sequence[int], tags: int) -> dict[int, int]:
    """Return some seeded sums of the equations, as the bits of one polynomial's coefficients.

    Its monomials are written as words.
    """
    generator = random.Random(0)
    coefficients: dict[int, int] = {}
    for number, equation in enumerate(limits.timed(equations)):
        # Each equation has a bit of its own while they last, and goes into half the lower ones.
        tag = generator.getrandbits(min(number, tags)) | (1 << number if number < tags else 0)
        for term in _terms(equation):
            coefficients[term] = coefficients.get(term, 0) ^ tag
    bit_of = {variable: 1 << bit for bit, variable in enumerate(variables)}
    return {
        sum(map(bit_of.__getitem__, single_bits(term))): coefficient
        for term, coefficient in limits.timed(coefficients.items())
    }


def _sift(coefficients: dict[int, int], variables: int) -> Iterator[Numbers]:
    """Yield the zeros of a polynomial of any degree, whose coefficients have 16 bits.

    Written in the high variables, it has coefficients that are tables over the low ones. Setting x
    to 1 adds the table of each x*t to that of t, and adding it again takes that back. Like a Gray
    code, this takes a few additions a step, as the variables that change often have few monomials.
    """
    high = variables - _LANES
    parts = {number >> _LANES for number in coefficients}
    prefixes = {0} | {part & (2 << bit) - 1 for part in parts for bit in range(high)}
    place = {part: position for position, part in enumerate(prefixes)}
    lanes = np.zeros((1 << _LANES, len(place)), np.uint16)
    for number, coefficient in coefficients.items():
        lanes[number % len(lanes), place[number >> _LANES]] = coefficient
    to_values(lanes)
    tables = dict(zip(place, np.ascontiguousarray(lanes.T), strict=True))
    additions = [
        [(tables[part ^ 1 << bit], tables[part]) for part in place if part >> bit == 1]
        for bit in range(high)
    ]
    found, count, values = [], 0, tables[0]
    for word in limits.timed(range(1 << high)):
        for bit in range((word & -word).bit_length()):
            for target, source in additions[bit]:
                target ^= source
        if not values.min():
            found.append((word << _LANES | np.flatnonzero(values == 0)).astype(np.uint64))
            count += len(found[-1])
        if found and (count >> 16 or word + 1 == 1 << high):
            yield np.concatenate(found)
            found, count = [], 0
