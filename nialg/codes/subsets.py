"""Words as subsets of the neurons. Words given as boolean rows must be distinct."""

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.words import Bits, Packed, enforce_size, pack, unpack


def nearest(words: Packed, asked: Packed) -> NDArray[np.int64]:
    """For each asked word, give its least Hamming distance to a word, and the first such word."""
    limbs, found = np.ascontiguousarray(words.T), np.empty((len(asked), 2), np.int64)
    step = max(1, (1 << 16) // len(words))  # keeps the temporaries in cache
    for start in limits.timed(range(0, len(asked), step)):
        batch, result = asked[start : start + step], found[start : start + step]
        counts = np.zeros((len(batch), len(words)), np.int32)
        for theirs, ours in zip(batch.T, limbs, strict=True):
            counts += np.bitwise_count(theirs[:, None] ^ ours)
        result[:, 1] = counts.argmin(axis=1)
        result[:, 0] = counts[np.arange(len(batch)), result[:, 1]]
    return found


def maximal(rows: Bits) -> Bits:
    """Return the rows that are subsets of no other row."""
    firing = pack(rows.T)  # for each neuron, the rows in which it fires
    above = (np.bitwise_and.reduce(firing[row]) for row in limits.timed(rows))
    return rows[[np.bitwise_count(each).sum() == 1 or len(rows) == 1 for each in above]]


def intersections(rows: Bits, limit: str = "MAX_WORDS") -> Bits:
    """Return the intersection of each nonempty set of rows, without repeats, within a limit."""
    packed, formed = pack(rows), 0
    closed: set[int] = set()
    # With the largest words first, one that is an intersection of others costs nothing.
    for word in limits.timed(sorted(map(int.from_bytes, packed), key=int.bit_count, reverse=True)):
        if word not in closed:
            enforce_size(formed := formed + len(closed), rows.shape[1], "intersections")
            closed |= {word, *(word & other for other in closed)}
            limits.enforce(
                limit, len(closed), "intersections", "restrict the code to fewer neurons"
            )
    octets = b"".join(word.to_bytes(8 * packed.shape[1]) for word in closed)
    return unpack(np.frombuffer(octets, "<u8").reshape(-1, packed.shape[1]), rows.shape[1])
