"""Simulated annealing of an arrangement of lines, until its regions have a given code.

A line is a row (x0, y0, x1, y1, left, right): two points of a grid, and two masks. The neurons of
`left` are silent on the line and to its left, and those of `right` on it and to its right. So each
field is an intersection of open half-planes, and fields that share a line stay in contact when it
moves. A line with no neuron is unused. The first four lines bound the square that holds the rest,
and silence one more bit outside it.

Tables have an entry for each mask of *silent* neurons. The costs below were tuned on the convex
codes on four and five neurons.
"""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

from nialg.kernels.jit import kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

GRID = 24  # the side of the square
WALLS = 4
LEFT = 4
RIGHT = 5
SHIFTS = 6
KIND = 10
INDEX = 11
REPLACE, REMOVE, TOGGLE, SHIFT = range(4)

_LINE_COST = 0.02
_EXTRA_COST = 0.1  # of a word that should not occur. A missing word costs 1
_BORDER_COST = 0.25  # of its border too, so that it shrinks until it is gone
_NARROW_COST = 0.3  # of a wanted word that has no room for a label, or for the next cut
_ROOM = 40.0  # a region whose area is its border over this pays half of that
_TRACE = 1e-9  # the border of a word that occurs only on a line or at a point
_FORBIDDEN = 1e9


@kernel
def cost(
    lines: Integers,
    wanted: NDArray[np.bool_],
    weights: Floats,
    sizes: Floats,
    times: Floats,
    masks: Integers,
) -> tuple[float, int]:
    """Return the cost of the lines and the number of wrong words, each of which has a weight.

    It walks along each line, and adds up each word's border and area in the two rows of `sizes`.
    `times` and `masks` are room for that line's crossings, and for what is silent before and after.
    """
    for silent in range(sizes.shape[1]):
        sizes[0, silent] = 0.0
        sizes[1, silent] = 0.0
    total = 0.0
    for i in range(len(lines)):
        left = lines[i, LEFT]
        right = lines[i, RIGHT]
        if left | right == 0:
            continue
        total += _LINE_COST
        dx = lines[i, 2] - lines[i, 0]
        dy = lines[i, 3] - lines[i, 1]
        passed = 0
        count = 0
        for j in range(len(lines)):
            if j == i or lines[j, LEFT] | lines[j, RIGHT] == 0:
                continue
            ex = lines[j, 2] - lines[j, 0]
            ey = lines[j, 3] - lines[j, 1]
            height = ex * (lines[i, 1] - lines[j, 1]) - ey * (lines[i, 0] - lines[j, 0])
            slope = ex * dy - ey * dx
            if slope == 0:
                if height == 0:  # the same line twice, or a line through just one point
                    return _FORBIDDEN, 1
                passed |= lines[j, LEFT if height > 0 else RIGHT]
                continue
            # Quotients of such small integers are equal as floats only if they are equal.
            time = -height / slope
            k = count
            while k > 0 and times[k - 1] > time:
                times[k] = times[k - 1]
                masks[0, k] = masks[0, k - 1]
                masks[1, k] = masks[1, k - 1]
                k -= 1
            times[k] = time
            masks[0, k] = lines[j, RIGHT if slope > 0 else LEFT]
            masks[1, k] = lines[j, LEFT if slope > 0 else RIGHT]
            count += 1
        for k in range(1, count):
            masks[0, count - k - 1] |= masks[0, count - k]
        speed = sqrt(dx * dx + dy * dy) / GRID
        sweep = (lines[i, 0] * dy - lines[i, 1] * dx) / (2 * GRID * GRID)  # the shoelace formula
        at_crossing = masks[0, 0]
        for k in range(count - 1):
            passed |= masks[1, k]
            duration = times[k + 1] - times[k]
            if duration > 0:
                sizes[0, passed | at_crossing | left | right] += _TRACE
                at_crossing = masks[0, k + 1]
                silent = passed | at_crossing
                sizes[0, silent | left | right] += _TRACE
                sizes[0, silent | left] += duration * speed
                sizes[0, silent | right] += duration * speed
                sizes[1, silent | left] += duration * sweep
                sizes[1, silent | right] -= duration * sweep
    wrong = 0
    for silent in range(len(wanted)):
        border = sizes[0, silent]
        if not wanted[silent]:
            if border > 0:
                total += weights[silent] * (_EXTRA_COST + _BORDER_COST * border)
                wrong += 1
        elif silent == len(wanted) - 1:
            continue  # the empty word has all the plane outside the square
        elif border > 0:
            total += _NARROW_COST * border / (border + _ROOM * sizes[1, silent])
        else:
            total += weights[silent]
            wrong += 1
    return total, wrong


@kernel
def anneal(
    lines: Integers,
    wanted: NDArray[np.bool_],
    weights: Floats,
    sizes: Floats,
    times: Floats,
    masks: Integers,
    moves: Integers,
    allowances: Floats,
    until_right: bool,
) -> bool:
    """Try each move, and keep it if the cost rises by at most its allowance.

    A move begins as a new line does. Its masks also say which neurons a `TOGGLE` changes. Then come
    what a `SHIFT` adds to the points, the kind, and the line to change. The moves are overwritten.
    Return whether the lines have the wanted code.
    """
    current, wrong = cost(lines, wanted, weights, sizes, times, masks)
    for step in range(len(moves)):
        if until_right and wrong == 0:
            break
        i = moves[step, INDEX]
        kind = moves[step, KIND] if lines[i, LEFT] | lines[i, RIGHT] else REPLACE
        toggled = moves[step, LEFT] | moves[step, RIGHT]
        for k in range(RIGHT + 1):
            old = lines[i, k]
            if kind == REPLACE:
                lines[i, k] = moves[step, k]
            elif kind == SHIFT and k < LEFT and 0 <= old + moves[step, SHIFTS + k] <= GRID:
                lines[i, k] += moves[step, SHIFTS + k]
            elif kind == TOGGLE and k >= LEFT:
                lines[i, k] = (old & ~toggled) | (moves[step, k] & ~old)
            elif kind == REMOVE and k >= LEFT:
                lines[i, k] = 0
            moves[step, k] = old
        new, new_wrong = cost(lines, wanted, weights, sizes, times, masks)
        if new <= current + allowances[step] or (until_right and new_wrong == 0):
            current = new
            wrong = new_wrong
        else:
            for k in range(RIGHT + 1):
                lines[i, k] = moves[step, k]
    return wrong == 0
