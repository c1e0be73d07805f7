"""Trying every word on quadratic equations, on all cores. The loop is in `kernels/quadratic.py`."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.monomials import to_values
from nialg.jobs import cores

Words = NDArray[np.uint64]
# Takes the steps from `start` to `stop`, or fewer. Returns their zeros, and the next step.
_Walk = Callable[[int, int], tuple[Words, int]]

TAGS = 32  # bits of a coefficient
_STRETCH = 1 << 15  # steps that a thread takes at once: 2^27 words, in about 2 ms
_BATCH = 1 << 16  # the most words that a walk returns


def zeros(coefficients: dict[int, int], variables: int) -> Iterator[Words]:
    """Yield the zeros of a quadratic polynomial, in an order that is the same on any machine.

    `coefficients` has one of 32 bits for each monomial, and a monomial is written as a word.
    """
    from nialg.kernels.quadratic import LOW

    waiting: list[Words] = []
    count = 0
    wanted = 1  # The first zero may be all that is needed. Later, larger batches cost less.
    for words in _in_order(_walker(coefficients), 1 << variables - LOW):
        waiting.append(words)
        count += len(words)
        if count >= wanted:
            yield np.concatenate(waiting)
            waiting = []
            count = 0
            wanted = min(4 * wanted, _BATCH)
    if count:
        yield np.concatenate(waiting)


def _walker(coefficients: dict[int, int]) -> _Walk:
    """Lay a polynomial out for the kernel."""
    from nialg.kernels.quadratic import LOW, WIDTH, enumerate_zeros

    products = np.zeros((WIDTH, WIDTH), np.uint32)
    for monomial, coefficient in coefficients.items():
        if monomial.bit_count() == 2:
            first = (monomial & -monomial).bit_length() - 1
            second = monomial.bit_length() - 1
            products[first, second] = products[second, first] = coefficient
    linear = np.array([coefficients.get(1 << bit, 0) for bit in range(WIDTH)], np.uint32)
    constant = coefficients.get(0, 0)

    table = np.zeros(1 << LOW, np.uint32)
    for second in range(LOW):
        for first in range(second):
            table[1 << first | 1 << second] = products[first, second]
    to_values(table)
    # A vector that straddles two cache lines takes two loads.
    spare = np.empty(len(table) + 32, np.uint16)
    short_table = spare[-spare.ctypes.data // 2 % 32 :][: len(table)]
    short_table[:] = table

    def walk(start: int, stop: int) -> tuple[Words, int]:
        found = np.empty(_BATCH, np.uint64)
        count, step = enumerate_zeros(
            products, table, short_table, linear.copy(), constant, start, stop, found
        )
        return found[:count].copy(), step

    return walk


def _in_order(walk: _Walk, steps: int) -> Iterator[Words]:
    """Yield the zeros of each stretch of steps in turn, while threads work a few ahead."""
    walk(0, 0)  # compile here, where the time limit holds
    ends = ((start, min(start + _STRETCH, steps)) for start in range(0, steps, _STRETCH))
    with ThreadPoolExecutor(cores()) as pool:
        jobs = ((pool.submit(walk, start, stop), stop) for start, stop in ends)
        ahead = deque(islice(jobs, 2 * cores()))
        while ahead:
            limits.checkpoint()
            future, stop = ahead.popleft()
            ahead.extend(islice(jobs, 1))
            words, step = future.result()
            yield words
            while step < stop:  # the stretch has more zeros than a walk returns
                limits.checkpoint()
                words, step = walk(step, stop)
                yield words
