"""The zeros of 32 quadratic polynomials, by a Gray code in vector lanes.

The polynomials are the bits of one polynomial f with uint32 coefficients. Once the high variables
are set, f is a constant `value`, plus a `slope` for each low variable that is 1, plus the products
of low variables. Those products never change, so they are a table. A Gray code flips one high
variable at a time, which adds one row to the slopes (Bouillaguet et al., Fast exhaustive search
for polynomial systems in F2, 2010).

The low 16 bits of f are tried first, for 16 words in each vector operation.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from nialg.kernels.jit import intrinsic, kernel, lowest_bit

Coefficients = NDArray[np.uint32]

# The bits of a word, from the lowest: 4 for its lane, 6 for its row, 2 for its page, and the rest.
_LANE, _ROW, _PAGE = 4, 6, 2
LOW = _LANE + _ROW + _PAGE
WIDTH = 40  # the length of each row of coefficients, which is fixed so that its loop is unrolled
_HELD = 3  # variables of a row whose 8 sums of slopes stay in registers
_ONE = np.uint64(1)


@intrinsic
def _suspects(_context: Any, table: Any, slopes: Any, value: Any) -> Any:
    """A bit for each lane of each page, which is set if the low 16 bits of f are 0 in some row."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        lanes = 1 << _LANE
        vector = ir.VectorType(ir.IntType(16), lanes)
        zero = vector(None)
        rows = context.make_array(table)(context, builder, values[0]).data
        rows = builder.bitcast(rows, vector.as_pointer())
        first_slope = context.make_array(slopes)(context, builder, values[1]).data

        def in_every_lane(number: Any) -> Any:
            short = builder.trunc(number, vector.element)
            one = builder.insert_element(zero, short, ir.IntType(32)(0))
            return builder.shuffle_vector(one, zero, ir.VectorType(ir.IntType(32), lanes)(None))

        def sums(start: Any, terms: list[Any]) -> list[Any]:
            """Add each subset of the terms to `start`, in the order of binary numbers."""
            found = [start]
            for term in terms:
                found += [builder.xor(each, term) for each in found]
            return found

        places = [builder.gep(first_slope, [ir.IntType(32)(bit)]) for bit in range(LOW)]
        slope = [in_every_lane(builder.load(place)) for place in places]
        corner = in_every_lane(values[2])
        for bit in range(_LANE):
            firing = vector([-(lane >> bit & 1) for lane in range(lanes)])
            corner = builder.xor(corner, builder.and_(slope[bit], firing))
        held = sums(zero, slope[_LANE : _LANE + _HELD])

        found = ir.IntType(64)(0)
        row = 0
        for page, page_corner in enumerate(sums(corner, slope[_LANE + _ROW :])):
            hits = []
            for base in sums(page_corner, slope[_LANE + _HELD : _LANE + _ROW]):
                for offset in held:
                    products = builder.load(builder.gep(rows, [ir.IntType(32)(row)]), align=2)
                    hits.append(builder.icmp_unsigned("==", builder.xor(base, offset), products))
                    row += 1
            any_row = hits[0]
            for hit in hits[1:]:
                any_row = builder.or_(any_row, hit)
            bits = builder.zext(builder.bitcast(any_row, ir.IntType(lanes)), found.type)
            found = builder.or_(found, builder.shl(bits, found.type(lanes * page)))
        return found

    return types.uint64(table, slopes, types.uint32), emit


@kernel
def enumerate_zeros(
    products: Coefficients,
    table: Coefficients,
    short_table: NDArray[np.uint16],
    slopes: Coefficients,
    value: int,
    start: int,
    stop: int,
    found: NDArray[np.uint64],
) -> tuple[int, int]:
    """Take the steps of the Gray code from `start` to `stop`, or until `found` may overflow.

    products[i, j] and products[j, i] are the coefficient of xi*xj, and the diagonal is 0. The
    tables have the products' sum at each low word. `value` and `slopes`, which is overwritten, are
    the constant and the linear terms. Returns how many zeros were found, and the next step.
    """
    count = 0
    high = 0
    step = start
    while step < stop and count + (1 << LOW) <= len(found):
        flips = np.uint64(high ^ step ^ step >> 1)  # one variable, except at the start
        high = step ^ step >> 1
        while flips:
            variable = np.uint64(LOW + lowest_bit(flips))
            flips &= flips - _ONE
            value ^= slopes[variable]
            for other in range(WIDTH):
                slopes[other] ^= products[variable, other]
        suspects = _suspects(short_table, slopes, value)
        while suspects:
            place = lowest_bit(suspects)
            suspects &= suspects - _ONE
            low = (place >> _LANE << _LANE + _ROW) | (place & (1 << _LANE) - 1)
            linear = value
            for bit in range(LOW):
                linear ^= slopes[bit] * (low >> bit & 1)
            for row in range(1, (1 << _ROW) + 1):  # a Gray code again, on all 32 bits
                if table[np.uint64(low)] == linear:
                    found[count] = high << LOW | low
                    count += 1
                flipped = _LANE + lowest_bit(np.uint64(row))
                low ^= 1 << flipped
                linear ^= slopes[np.uint64(flipped)]
        step += 1
    return count, step
