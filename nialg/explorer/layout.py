"""Whether an input is drawn as an image or as bars, under which names, and how a page holds it."""

import base64
import math
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.codes.words import whole_number
from nialg.errors import InputError

Shape: TypeAlias = int | Sequence[int] | None

_BLOCK = 64  # images that are rounded at once, which stay in the cache
_LEAST_GUESSED_SIDE = 14  # a shorter flat input of square length is as likely a table's row


@dataclass(frozen=True)
class Layout:
    """An image of `shape` if `names` is None, and otherwise one bar for each name.

    An image that was a table's row has the table's column names as its `pixels`.
    """

    shape: tuple[int, ...]
    names: tuple[str, ...] | None
    pixels: tuple[str, ...] | None = None

    def images(self, inputs: NDArray[Any]) -> NDArray[Any]:
        """Reshape a batch to inputs x height x width x channels."""
        shaped = inputs.reshape(len(inputs), *self.shape)
        if len(self.shape) == 2:
            return shaped[..., None]
        return np.moveaxis(shaped, 1, -1) if self.shape[0] in (1, 3) else shaped

    def pictures(self, inputs: NDArray[Any], *, coarse: bool = False) -> dict[str, Any]:
        """Pack inputs or maps. Bars stay exact. An image's values are low + step * code.

        There are 256 codes or, if `coarse`, 16, of which two share a byte.
        """
        if self.names is not None:
            return {"codes": packed(inputs, "f8")}
        images = self.images(inputs)
        low = images.min(axis=(1, 2, 3)).astype(np.float64)
        step = (images.max(axis=(1, 2, 3)) - low) / (15 if coarse else 255)
        divisor = np.where(step > 0, step, 1)
        codes = np.empty((len(images), images[0].size), np.uint8)
        for start in range(0, len(images), _BLOCK):
            block = slice(start, start + _BLOCK)
            rows = images[block].reshape(-1, codes.shape[1])
            codes[block] = np.rint((rows - low[block, None]) / divisor[block, None])
        if coarse:
            codes = np.pad(codes, [(0, 0), (0, codes.shape[1] % 2)])
            codes = codes[:, ::2] << 4 | codes[:, 1::2]
        return {
            "paired": coarse,
            "low": packed(low, "f8"),
            "step": packed(step, "f8"),
            "codes": packed(codes, "u1", runs=coarse),
        }


def packed(values: ArrayLike, kind: str, *, runs: bool = False) -> dict[str, str]:
    """Flatten and compress an array for assets/data.js. `kind` is u1, i2, i4, f4 or f8.

    With `runs`, only runs of one value are sought, which is as good for coarse images, and quicker.
    """
    numbers = np.asarray(values).astype(f"<{kind}").ravel()
    # The numbers' first bytes, then their second, and so on: like bytes compress better.
    planes = numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()
    deflate = zlib.compressobj(strategy=zlib.Z_RLE if runs else zlib.Z_DEFAULT_STRATEGY)
    octets = deflate.compress(planes) + deflate.flush()
    return {"$array": kind, "data": base64.b64encode(octets).decode()}


def choose_layout(
    own: tuple[int, ...], shape: Shape, names: Iterable[object] | None, *, in_word: bool = False
) -> Layout:
    """Choose how to draw inputs whose shape is `own`, given the user's `shape` and names.

    Values that have no names are called x1, x2, ... if they are `in_word`.
    """
    size = math.prod(own)
    if shape is not None:
        listed = shape if isinstance(shape, Iterable) else [shape]
        own = tuple(whole_number(length, "each length of the shape", 1) for length in listed)
        if math.prod(own) != size:
            raise InputError(f"the shape {own} does not hold the {size} values of an input")
        if len(own) > 1 and not _is_image(own):
            raise InputError(f"the shape {own} is no image: give height, width and 1 or 3 channels")
        if len(own) > 1 and names is not None:
            return Layout(own, None, checked_names(names, size, "feature"))
    elif len(own) == 1:
        own = _square(size) or own
    if names is None and _is_image(own):
        return Layout(own, None)
    default = (f"x{unit + 1}" if in_word else f"input {unit}" for unit in range(size))
    return Layout((size,), checked_names(default if names is None else names, size, "feature"))


def shape_of_columns(columns: Sequence[str]) -> tuple[int, int] | None:
    """Return an image's shape if a table's header only numbers its pixels, as "pixel17" does."""
    numbered = len({re.sub(r"\d+", "0", name) for name in columns}) == 1
    return _square(len(columns)) if numbered else None


def _square(size: int) -> tuple[int, int] | None:
    side = math.isqrt(size)
    return (side, side) if side**2 == size and side >= _LEAST_GUESSED_SIDE else None


def _is_image(shape: tuple[int, ...]) -> bool:
    if len(shape) == 3 and {shape[0], shape[2]} & {1, 3}:
        shape = shape[1:] if shape[0] in (1, 3) else shape[:2]
    return len(shape) == 2 and min(shape) > 1


def checked_names(names: Iterable[object], count: int | None, kind: str) -> tuple[str, ...]:
    """Return the names as text, and insist on their `count` if one is given."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    listed = tuple(map(str, names if several else [names]))
    if count not in (None, len(listed)):
        raise InputError(f"expected {count} {kind} names, but got {len(listed)}")
    return listed
