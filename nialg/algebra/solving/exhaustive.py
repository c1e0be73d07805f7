"""Trying every word on a few variables, thousands of words in each operation.

A word is a number here: its bit j is the value of `variables[j]`.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import and_, xor

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.monomials import single_bits
from nialg.algebra.solving.equations import Equation, size

Numbers = NDArray[np.uint32]

FEW_VARIABLES = 12  # up to here, trying every word costs less than splitting into cases
_MOST_VARIABLES = 30  # 2^30 words take about a second
_ANY_DEGREE = 25  # variables, past which the sums must have a low degree
_LOW_DEGREE = 4  # as `_sift` keeps a table for each monomial in the high variables
_LANES = 14  # variables whose values are all tried side by side
_TAGS = 16  # sums of equations that sift the words
_LONGEST_CLAUSE = 6  # a longer one has too many terms to take part in the sifting


def suits(equations: Sequence[Equation], count: int) -> bool:
    """Whether equations on `count` variables are best solved by trying every word.

    That is so for long sums, which force nothing until almost all their variables are set.
    """
    if count <= FEW_VARIABLES:
        return True
    # They are long if they have a term a variable for every 4 equations, and for 4 sums at least.
    if count > _MOST_VARIABLES or size(equations) < count * max(4, len(equations) / 4):
        return False
    terms = frozenset[int]().union(*(terms for _, _, terms in equations if terms))
    return count <= _ANY_DEGREE or max(map(int.bit_count, terms)) <= _LOW_DEGREE


def cost(equations: Sequence[Equation], count: int) -> float:
    """Estimate the work of `zeros`, in the units of a route."""
    terms = size(equations) + 8 * len(equations)  # any equation takes as long as 8 terms
    return 40 + terms / 6 + (1 << count) / 2500  # a set-up, then 6 terms or 2,500 words a unit


def zeros(equations: Sequence[Equation], variables: Sequence[int]) -> Iterator[Numbers]:
    """Yield the common zeros in batches, some of which may be empty."""
    if len(variables) <= _LANES:
        every = np.arange(1 << len(variables), dtype=np.uint32)
        yield _keep_zeros(equations, variables, every, _all_columns(len(variables)))
        return
    for words in _sift(equations, variables):
        yield _keep_zeros(equations, variables, words, _columns(words, len(variables)))


def _columns(words: Numbers, count: int) -> list[int]:
    """Return each variable's values at the words, as an integer with a bit for each word."""
    columns = (np.packbits(words & 1 << bit != 0, bitorder="little") for bit in range(count))
    return [int.from_bytes(column.tobytes(), "little") for column in columns]


@cache
def _all_columns(count: int) -> list[int]:
    return _columns(np.arange(1 << count, dtype=np.uint32), count)


def _keep_zeros(
    equations: Sequence[Equation], variables: Sequence[int], words: Numbers, columns: list[int]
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
    expanded = [constant]
    for variable in single_bits(variables ^ constant):
        expanded += [term | variable for term in expanded]
    return expanded


def _sift(equations: Sequence[Equation], variables: Sequence[int]) -> Iterator[Numbers]:
    """Yield the words at which some seeded sums of the equations are 0: the zeros, and few more.

    The sums are the bits of one polynomial's coefficients. Written in the high variables, it has
    coefficients that are tables over the low ones. Setting x to 1 adds the table of each x*t to
    that of t, and adding it again takes that back. Like Bouillaguet et al.'s Gray code (2010),
    this takes a few additions a step, as the variables that change often have few monomials.
    """
    generator, coefficients = random.Random(0), dict[int, int]()
    for number, equation in enumerate(limits.timed(equations)):
        tag = 1 << number if number < _TAGS else generator.getrandbits(_TAGS)
        for term in _terms(equation):
            coefficients[term] = coefficients.get(term, 0) ^ tag
    bit_of = {variable: 1 << bit for bit, variable in enumerate(variables)}
    numbers = [sum(map(bit_of.__getitem__, single_bits(t))) for t in limits.timed(coefficients)]
    high = len(variables) - _LANES
    parts = {number >> _LANES for number in numbers}
    prefixes = {0} | {part & (2 << bit) - 1 for part in parts for bit in range(high)}
    place = {part: position for position, part in enumerate(prefixes)}
    lanes = np.zeros((1 << _LANES, len(place)), np.uint16)
    for number, coefficient in zip(numbers, coefficients.values(), strict=True):
        lanes[number % len(lanes), place[number >> _LANES]] = coefficient
    for bit in limits.timed(range(_LANES)):  # from coefficients to values (Moebius transform)
        halves = lanes.reshape(-1, 2, len(place) << bit)
        halves[:, 1] ^= halves[:, 0]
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
            found.append((word << _LANES | np.flatnonzero(values == 0)).astype(np.uint32))
            count += len(found[-1])
        if found and (count >> 16 or word + 1 == 1 << high):
            yield np.concatenate(found)
            found, count = [], 0
