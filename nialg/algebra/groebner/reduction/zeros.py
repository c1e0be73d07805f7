"""Solving a system by back-substitution, from xm up to x1."""

from collections.abc import Iterator

import numpy as np

from nialg import limits
from nialg.algebra.system import System, add_product, highest_bits, literal_values
from nialg.codes.words import Bits, unpack
from nialg.errors import LimitError

_BATCH = 1 << 15  # partial solutions extended at once


def zeros(system: System, *, fixed: int = 0, budget: float = float("inf")) -> Iterator[Bits]:
    """The common zeros, in batches. The system's support must be in increasing lex order.

    A partial solution assigns xi..xm and satisfies every polynomial in those variables alone.
    For a lex Groebner basis each one extends to a zero; other systems can have dead ends, so
    `budget` bounds how many may be alive at any one variable. Variables of the monomial
    `fixed` are held at 0.
    """
    neurons = system.neurons
    last_column = highest_bits(system.tails)
    # A polynomial is due once its largest variable is assigned: after `depth` variables.
    tail_depth = np.array([*map(int.bit_length, system.support), 0])[last_column]
    literal_depth = np.array([0, *range(neurons, 0, -1), *range(neurons, 0, -1)])
    head_depth = np.maximum.reduceat(literal_depth[system.heads.factors], system.heads.bounds[:-1])
    due_at = np.maximum(head_depth, tail_depth)
    alive = [0] * (neurons + 1)

    stack = [(0, np.zeros((neurons, 1), bool))]  # batches, as neurons x solutions
    while stack:
        limits.checkpoint()
        depth, partial = stack.pop()
        if len(due := np.flatnonzero(due_at == depth)):
            literals = literal_values(partial)
            values = system.heads.take(due).values(literals)
            if used := last_column[due].max() + 1:
                add_product(values, system.tails[due], system.terms.first(used).values(literals))
            broken = unpack(np.bitwise_or.reduce(values, axis=0), partial.shape[1])
            partial = partial.compress(~broken, axis=1)
        alive[depth] += partial.shape[1]
        if alive[depth] > budget:
            raise LimitError(f"the system has more than {budget:,} partial solutions")
        if not partial.shape[1]:
            continue
        if depth == neurons:
            yield partial.T
        elif fixed >> depth & 1:
            stack.append((depth + 1, partial))
        else:
            firing = partial.copy()
            firing[neurons - 1 - depth] = True
            small = partial.shape[1] <= _BATCH // 2
            batches = [np.hstack([partial, firing])] if small else [firing, partial]
            stack += [(depth + 1, batch) for batch in batches]


def all_zeros(system: System, *, fixed: int = 0, budget: float = float("inf")) -> Bits:
    """Return all the batches of `zeros` as one words x neurons array."""
    none = np.zeros((0, system.neurons), bool)
    return np.vstack([none, *zeros(system, fixed=fixed, budget=budget)])
