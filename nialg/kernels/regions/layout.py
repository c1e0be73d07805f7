"""The arrays of a search, and what their axes mean.

One index runs over everything that has a value: 0 is the constant 1, then come the inputs that
vary, the hidden neurons, the outputs, and the conditions on outputs. Outputs and conditions are
treated as two more layers, with no activation. A case is a run of conditions, all to be met.

A branch is plain data: an array of 3 rows over that index.

    LOW, HIGH   bounds that hold on the whole branch
    SIGN        at 0: the branch's share of the search
                at an input: a point that is probably inside
                at a neuron: 0 if it is open, else + (fires) or - times IMPLIED, CUT or ASSUMED
                at a case's first condition: 1 until the case is ruled out
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

LOW, HIGH, SIGN = range(3)
# An IMPLIED sign follows from the others. A witness must have the ASSUMED ones.
IMPLIED, CUT, ASSUMED = 1, 2, 3
# The kinds of step in a proof; docs/reference/certificates.md says what each does.
BOUND, SPLIT_INPUT, SPLIT_NEURON, NEURON, RELU, CONDITION, CLOSE, EXACT, WORD = range(9)
# The positions in `Work.counts`. COLUMNS and CUTS describe the branch at hand.
DEPTH, STEPS, FOUND, VISITS, EFFORT, COLUMNS, CUTS = range(7)

# Underflow costs under 1e-307 an operation. No factor exceeds HUGE, so TINY pays for all of it.
HUGE, TINY = 1e100, 1e-190


class Model(NamedTuple):
    """A network and a question about it. The kernels only read this."""

    first: Floats  # the first layer, as rows over (1, inputs that vary)
    weights: Floats  # weights[j] acts on the layer before j
    bias: Floats  # in the first layer: a bound on the error of `first` instead
    starts: Ints  # where each layer begins, and where the last ends
    slopes: Floats  # of each layer's activation below 0
    cases: Ints  # where each case begins, and where the last ends
    watched: NDArray[np.bool_]  # the neurons whose words are listed
    inner: Floats  # LOW and HIGH of the floats that lie in the box
    stop: Ints  # another thread sets stop[0] once the result is not wanted; it is then worthless
    gamma: float  # at least twice the relative error of any one sum
    prune: bool  # whether to relax the later layers, so as to rule out cases early
    record: bool  # whether to write the steps of the proof


class Work(NamedTuple):
    """What a search writes: its results, and then its scratch space.

    A column is the constant, an input, or r = max(z, 0) for an open neuron z. On the branch, each
    value is an affine function of the columns, up to rounding.
    """

    counts: Ints
    stack: Floats  # the branches that wait; the last is next
    steps: Floats  # rows (kind, index, number)
    found: Floats  # for each witness: its point, and then the signs of its branch
    rows: Floats  # each value over the columns; then two inequalities for each column r
    widths: Ints  # the columns that a row uses; 0 if it is not computed
    slack: Floats  # a bound on a row's error, with its share in the rounding of one sum
    ends: Floats  # LOW and HIGH of each column; at SIGN, the slope of the line below a column r
    opened: Ints  # the neuron of each column r
    blame: Floats  # blame[r, i]: the share of input i in the range of r's neuron
    last: Floats  # the branch for which the rows were computed
    picks: Ints  # the rows of a linear program; -j stands for minus row j
    multipliers: Floats  # one for each pick
    table: Floats  # the simplex tableau
    labels: Ints  # the variable of each of its rows and columns, and which are flipped
    live: Ints  # the neurons that feed the next layer
    spare: Floats  # vectors over the index, named below


TOTAL, FACTORS, POINT, OTHER, SCORES, VALUES, ERRORS = range(7)
