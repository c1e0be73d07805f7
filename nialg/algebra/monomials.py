"""Squarefree monomials as integers, and the orders on them.

On m neurons, xi is bit m - i. So a monomial reads like the word of its variables, products
are bitwise OR, and the order of the integers is lex with x1 > x2 > ...
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits, Packed, pack, unpack
from nialg.errors import InputError

ORDERS = ("lex", "deglex", "degrevlex")
# A name, or a weight for each variable: the heavier monomial is larger, and lex breaks ties.
Order: TypeAlias = str | tuple[int, ...]
OrderLike: TypeAlias = str | Sequence[float | Fraction]
# The masks (on, off) of a pseudo-monomial, and so the subcube of words on which it is 1.
Cube: TypeAlias = tuple[int, int]


def as_order(order: OrderLike, neurons: int) -> Order:
    """Check an order. Weights that are not whole are scaled until they are."""
    if isinstance(order, str) and order in ORDERS:
        return order
    given = order.tolist() if isinstance(order, np.ndarray) else order
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InputError(
            f"unknown monomial order {order!r:.60}: choose from {', '.join(ORDERS)}, "
            "or give a list of weights"
        )
    if len(given) != neurons:
        raise InputError(f"expected a weight for each of {neurons} variables, not {len(given)}")
    for weight in given:
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 < weight < math.inf:
            shown = str(weight) if isinstance(weight, Real) else repr(weight)
            raise InputError(f"a weight must be a positive number, not {shown:.60}")
    if all(type(weight) is int for weight in given):
        return tuple(map(int, given))
    weights = [Fraction(str(weight)) for weight in given]  # as typed, so that 0.1 + 0.2 ties 0.3
    scale = math.lcm(*(weight.denominator for weight in weights))
    return tuple(int(weight * scale) for weight in weights)


def read_order(text: str, neurons: int) -> Order:
    """Read an order from a command line: its name, or weights such as "3,1,2"."""
    if not re.fullmatch(r"[-0-9.,\s\[\]]+", text):
        return as_order(text, neurons)
    try:
        weights = [Fraction(part) for part in re.split(r"\s*,\s*|\s+", text.strip("[] "))]
    except ValueError:
        raise InputError(f"expected weights such as 3,1,2, not {text!r:.60}") from None
    return as_order(weights, neurons)


def order_name(order: OrderLike, neurons: int, holder: str) -> str:
    """Check an order for `holder`, which cannot hold weights, and return its name."""
    if not isinstance(name := as_order(order, neurons), str):
        raise InputError(f"{holder} cannot hold a weight order: choose from {', '.join(ORDERS)}")
    return name


def sort_key(order: OrderLike, neurons: int) -> Callable[[int], int]:
    """A key that sorts monomials from smallest to largest in the order."""
    order = as_order(order, neurons)
    if isinstance(order, tuple):
        weights = order[::-1]
        return lambda monomial: (
            sum(weights[x.bit_length() - 1] for x in single_bits(monomial)) << neurons | monomial
        )
    if order == "lex":
        return int
    if order == "deglex":
        return lambda monomial: monomial.bit_count() << neurons | monomial
    layout = f"0{neurons}b"
    return lambda monomial: (
        (monomial.bit_count() << neurons) - int(format(monomial, layout)[::-1], 2)
    )


def single_bits(mask: int) -> Iterator[int]:
    """The powers of two in `mask`, smallest first: the variables of a monomial."""
    while mask:
        bit = mask & -mask
        yield bit
        mask ^= bit


def indices(monomial: int, neurons: int) -> tuple[int, ...]:
    """The numbers of a monomial's variables, in increasing order."""
    return tuple(neurons + 1 - bit.bit_length() for bit in single_bits(monomial))[::-1]


def from_indices(numbers: Iterable[int], neurons: int) -> int:
    """The product of the variables with these numbers."""
    return sum(1 << neurons - number for number in set(numbers))


def multiplied_out(cube: Cube) -> list[int]:
    """The terms of a pseudo-monomial, the largest first."""
    on, off = cube
    terms = [on]
    for variable in single_bits(off):
        terms = [term | variable for term in terms] + terms
    return terms


def to_values(table: NDArray[Any]) -> None:
    """Turn a row of coefficients for each monomial into a row of values for each word, in place.

    This is the Moebius transform. The table must be contiguous.
    """
    for bit in limits.timed(range(len(table).bit_length() - 1)):
        halves = table.reshape(-1, 2, table.size // len(table) << bit)
        halves[:, 1] ^= halves[:, 0]


@cache
def truth_columns(count: int) -> tuple[int, ...]:
    """The values of a few variables at all words. Bit w of the k-th integer is bit k of w."""
    words = np.arange(1 << count)
    return tuple(unpack_integers(pack(words >> np.arange(count)[:, None] & 1 == 1)))


def pack_integers(integers: Sequence[int], bits: int) -> Packed:
    """One packed row for each integer of at most `bits` bits: column j is bit j."""
    if bits <= 64:
        return np.fromiter(integers, "<u8", len(integers)).reshape(len(integers), 1)
    limbs = -(-bits // 64)
    octets = bytearray().join([integer.to_bytes(8 * limbs, "little") for integer in integers])
    return np.frombuffer(octets, "<u8").reshape(len(integers), limbs)


def unpack_integers(packed: Packed) -> list[int]:
    """The inverse of `pack_integers`."""
    if packed.shape[1] == 1:
        return list(packed[:, 0].tolist())
    rows = np.ascontiguousarray(packed).view(f"V{8 * packed.shape[1]}")[:, 0].tolist()
    return [int.from_bytes(row, "little") for row in rows]


def to_rows(monomials: Sequence[int], neurons: int) -> Bits:
    """Exponent vectors, as a monomials x neurons boolean array."""
    return unpack(pack_integers(monomials, neurons), neurons)[:, ::-1]


def from_rows(rows: Bits) -> list[int]:
    """The inverse of `to_rows`."""
    return unpack_integers(pack(rows[:, ::-1]))
