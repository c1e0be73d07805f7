"""From a site's values to bits, for numpy arrays and torch tensors alike.

The work is done where the values are, so that only packed bits and counts leave a GPU.
"""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg.codes.words import Bits
from nialg.models.protocol import Array

POOLS = ("max", "mean", "first", "last", "none", "each")
_ROUNDINGS = 32  # a value within so many roundings of 0, relative to its word's largest, is near it


class Signs(NamedTuple):
    """What one site adds to a batch. Each array has a row for each word."""

    bits: Bits
    ties: NDArray[Any]  # the number of values that are exactly 0
    near: Bits  # whether some other value is so near 0 that rounding may have decided its bit
    invalid: Bits  # whether some value is NaN


def pooled(values: Array, axis: int, pool: str, mask: Array | None) -> Array:
    """Return the values that decide the bits, as words x neurons.

    `axis` holds the channels. `mask` is inputs x positions, and False at padding. With "none",
    padding becomes minus infinity, which never fires.
    """
    xp, count = library(values), len(values)
    if values.ndim == 2:
        return values
    if pool == "none":
        if mask is not None:
            values = xp.where(mask[:, None] if axis == 1 else mask[:, :, None], values, -math.inf)
        return values.reshape(count, -1)
    table = xp.moveaxis(values, axis, -1).reshape(count, -1, values.shape[axis])
    if pool == "each":
        return table.reshape(-1, table.shape[2]) if mask is None else table[mask]
    if pool in ("first", "last"):
        if mask is None:
            return table[:, 0 if pool == "first" else -1]
        rank = mask.cumsum(1)
        return table[mask & (rank == (1 if pool == "first" else rank[:, -1:]))]
    if mask is not None:
        table = xp.where(mask[:, :, None], table, -math.inf if pool == "max" else 0)
    if pool == "max":
        return xp.amax(table, 1)
    # In half precision the sum could overflow.
    total = table.sum(1, dtype=xp.float32 if table.dtype.itemsize < 4 else table.dtype)
    return total / (table.shape[1] if mask is None else mask.sum(1, dtype=total.dtype)[:, None])


def signs(rows: Array, strict: bool, tolerance: float) -> Signs:
    """Threshold words x neurons values, and bring the result to the CPU."""
    rows = _local(rows)
    bits = _fetch_bits(rows > 0 if strict else rows >= 0)
    if not isinstance(rows, np.ndarray):
        return Signs(bits, *map(fetch, _close_calls(rows, tolerance)))
    # Reducing short rows is slow, and one bound for the whole batch clears nearly all of them.
    sizes = abs(rows)
    suspects = np.zeros(len(rows), bool)
    suspects[np.flatnonzero(~(sizes > tolerance * float(sizes.max()))) // rows.shape[1]] = True
    counts = np.zeros(len(rows), int), np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    if suspects.any():
        for column, found in zip(counts, _close_calls(rows[suspects], tolerance), strict=True):
            column[suspects] = found
    return Signs(bits, *counts)


def _close_calls(rows: Array, tolerance: float) -> tuple[Array, Array, Array]:
    """Return each row's number of zeros, whether a value is near 0, and whether one is NaN."""
    xp = library(rows)
    sizes = xp.where(xp.isinf(rows), 0, abs(rows))
    largest = xp.amax(sizes, 1)  # NaN if any value is
    near = ((sizes > 0) & (sizes < tolerance * largest[:, None])).any(1)
    return (rows == 0).sum(1), near, xp.isnan(largest)


def winners(
    scores: Array, threshold: float, lowest_wins: bool, tolerance: float
) -> tuple[NDArray[Any], Bits, Bits]:
    """Return each row's class, whether it is near a tie, and whether a score is NaN."""
    scores = _local(scores)
    xp = library(scores)
    if scores.shape[1] == 1:
        lone = scores[:, 0]
        near = abs(lone - threshold) < tolerance
        return fetch(lone >= threshold), fetch(near), fetch(xp.isnan(lone))
    scores = -scores if lowest_wins else scores
    best = scores.argmax(1)
    if xp is np and math.isfinite(bound := tolerance * float(abs(scores).max())):
        leaders = scores[np.arange(len(best)), best, None]
        if np.count_nonzero(scores >= leaders - bound) == len(best):  # the shortcut of `signs`
            return best, np.zeros(len(best), bool), np.zeros(len(best), bool)
    largest = xp.amax(xp.where(xp.isinf(scores), 0, abs(scores)), 1)
    contenders = scores > (xp.amax(scores, 1) - tolerance * largest)[:, None]
    return fetch(best), fetch(contenders.sum(1) > 1), fetch(xp.isnan(largest))


def tolerance_of(values: Array) -> float:
    """Return how near a tie, in relative terms, a value of this precision may be misjudged."""
    return _ROUNDINGS * float(library(values).finfo(values.dtype).eps)


def library(array: Array) -> Any:
    """Return numpy or torch, whichever the array belongs to."""
    return np if isinstance(array, np.ndarray) else sys.modules["torch"]


def fetch(array: Array) -> NDArray[Any]:
    """Return an array as a numpy array."""
    return np.asarray(array if isinstance(array, np.ndarray) else array.cpu())


def copied(rows: Array) -> NDArray[Any]:
    """Return the same values in a numpy array of their own."""
    return fetch(_local(rows)).copy()


def _local(rows: Array) -> Array:
    """Hand a tensor that is on the CPU to numpy, whose calls cost less. float32 holds any half."""
    if isinstance(rows, np.ndarray):
        return rows
    rows = rows.float() if rows.dtype.itemsize < 4 else rows
    return rows.numpy() if rows.is_cpu else rows


def _fetch_bits(bits: Array) -> Bits:
    if isinstance(bits, np.ndarray):
        return bits
    torch, width = library(bits), bits.shape[1]
    octets = torch.nn.functional.pad(bits.to(torch.uint8), (0, -width % 8)).unflatten(1, (-1, 8))
    shifts = torch.arange(8, dtype=torch.uint8, device=bits.device)
    packed = fetch((octets << shifts).sum(2, dtype=torch.uint8))
    return np.unpackbits(packed, axis=1, count=width, bitorder="little").view(bool)
