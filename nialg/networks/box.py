"""A box of inputs: a closed interval for each."""

from typing import Any

import numpy as np

from nialg.codes.words import Bits, whole_number
from nialg.errors import InputError
from nialg.networks.arrays import Floats, as_numbers, flatten, frozen


class Box:
    """The inputs x with lower <= x <= upper. Images are flattened, and a lone number is repeated.

    >>> box = Box([-1, 0], 1)
    >>> box, [0, 1] in box, [0, 2] in box
    (Box([-1.0, 0.0], [1.0, 1.0]), True, False)
    """

    __slots__ = ("_lower", "_upper")

    def __init__(self, lower: Any, upper: Any) -> None:
        self._lower, self._upper = _paired(lower, upper, "lower bounds", "upper bounds")
        if not self._lower.size:
            raise InputError("a box needs one or more inputs")
        if (crossed := self._lower > self._upper).any():
            at = crossed.argmax()
            raise InputError(
                f"the box is empty: input {at} has the lower bound {self._lower[at]} "
                f"and the upper bound {self._upper[at]}"
            )

    @classmethod
    def ball(cls, centre: Any, radius: Any, *, clip: tuple[Any, Any] | None = None) -> "Box":
        """The inputs within `radius` of `centre` in every coordinate, and within `clip`.

        >>> Box.ball([0, 0.5], 0.25, clip=(0, 1))
        Box([0.0, 0.25], [0.25, 0.75])
        """
        middle, reach = _paired(centre, radius, "centre", "radius")
        if (reach < 0).any():
            raise InputError(f"the radius must be 0 or more, not {reach.min()}")
        with np.errstate(over="ignore"):
            lower, upper = middle - reach, middle + reach
        if clip is not None:
            if not isinstance(clip, tuple | list) or len(clip) != 2:
                raise InputError(f"clip must be a pair (lower, upper), not {clip!r:.60}")
            lower = np.maximum(*_paired(lower, clip[0], "ball", "clip"))
            upper = np.minimum(*_paired(upper, clip[1], "ball", "clip"))
        return cls(lower, upper)

    @property
    def lower(self) -> Floats:
        """The read-only lower bounds."""
        return self._lower

    @property
    def upper(self) -> Floats:
        """The read-only upper bounds."""
        return self._upper

    def contains(self, inputs: Any) -> Bits:
        """For each of a batch of inputs, whether it is in the box."""
        rows = flatten(np.atleast_2d(as_numbers(inputs, "the inputs")))
        if rows.shape[1] != self._lower.size:
            raise InputError(
                f"the box bounds {self._lower.size} values, but each input has {rows.shape[1]}"
            )
        return np.asarray(((self._lower <= rows) & (rows <= self._upper)).all(axis=1))

    def sample(self, count: int, *, seed: int | None = None) -> Floats:
        """Uniformly random inputs, one a row."""
        share = np.random.default_rng(seed).random((whole_number(count, "count"), self._lower.size))
        return np.clip(self._lower * (1 - share) + self._upper * share, self._lower, self._upper)

    def __contains__(self, point: Any) -> bool:
        return bool(self.contains(as_numbers(point, "the input").reshape(1, -1))[0])

    def _key(self) -> tuple[bytes, bytes]:
        return self._lower.tobytes(), self._upper.tobytes()

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Box) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because unpickled arrays are writeable.
        return Box, (self._lower, self._upper)

    def __repr__(self) -> str:
        if self._lower.size > 8:
            span = f"[{self._lower.min()}, {self._upper.max()}]"
            return f"<Box of {self._lower.size:,} inputs within {span}>"
        return f"Box({self._lower.tolist()}, {self._upper.tolist()})"


def _paired(first: Any, second: Any, one: str, other: str) -> tuple[Floats, Floats]:
    """Two read-only vectors of one length."""
    a, b = frozen(first, f"the {one}"), frozen(second, f"the {other}")
    if a.ndim and b.ndim and a.size != b.size:
        raise InputError(f"{a.size} values in the {one} do not match {b.size} in the {other}")
    size = a.size if a.ndim else b.size
    return np.broadcast_to(a.ravel(), size), np.broadcast_to(b.ravel(), size)
