"""A box of inputs: a closed interval for each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import Floats, as_numbers, check_columns, flatten, frozen
from nialg.codes.words import Bits, whole_number
from nialg.errors import InputError
from nialg.networks.network import same_order
from nialg.networks.values import Value
from nialg.public import public

Bounds: TypeAlias = ArrayLike | Fraction | Sequence[Fraction | float]


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False, init=False)
class Box(Value):
    """The inputs x with lower <= x <= upper. A lone number is repeated.

    A box remembers the shape of an image and the names in a pandas row, and a proof refuses it
    if they contradict the model's. Equality ignores them.

    Args:
        lower: The least value of each coordinate. The attribute is a flat, read-only vector.
        upper: The greatest value of each coordinate, likewise.
        columns: The name of each coordinate. By default those that the bounds have, or None.

    Attributes:
        shape: The shape of one input.
        exact: None, unless a bound was a `Fraction` that no float equals, as a decimal in a file
            may be. Then it is (lower, upper) in fractions, and proofs are about that box.
            Everything else, equality included, goes by the nearest floats.

    Raises:
        InputError: A bound is not finite, the bounds differ in layout, or the box is empty.

    Examples:
        >>> box = Box([-1, 0], 1)
        >>> box, [0, 1] in box, [0, 2] in box
        (Box([-1.0, 0.0], [1.0, 1.0]), True, False)
    """

    lower: Floats
    upper: Floats
    exact: tuple[tuple[Fraction, ...], tuple[Fraction, ...]] | None = field(compare=False)
    shape: tuple[int, ...] = field(compare=False)
    columns: tuple[str, ...] | None = field(compare=False)

    def __init__(
        self, lower: Bounds, upper: Bounds, *, columns: Iterable[str] | None = None
    ) -> None:
        given = lower, upper
        (lower, low), (upper, high) = _rounded(lower), _rounded(upper)
        lower, upper = _paired(lower, upper, "lower bounds", "upper bounds")
        ends = np.array([lower, upper], object)
        for end, fractions in zip(ends, (low, high), strict=True):
            end[:] = fractions or end
        exact = (
            tuple(tuple(map(Fraction, end)) for end in ends)
            if (ends != [lower, upper]).any()
            else None
        )
        shape, named = _layout(given)
        columns = named if columns is None else tuple(map(str, columns))
        check_columns(columns, named, "the box")
        if columns is not None and len(columns) != lower.size:
            raise InputError(f"the box bounds {lower.size} values, but names {len(columns)}")
        vars(self).update(lower=lower, upper=upper, exact=exact, shape=shape, columns=columns)
        if not self.lower.size:
            raise InputError("a box needs one or more inputs")
        if (crossed := ends[0] > ends[1]).any():
            at = crossed.argmax()
            raise InputError(
                f"the box is empty: input {at} has the lower bound {self.lower[at]} "
                f"and the upper bound {self.upper[at]}"
            )

    @classmethod
    def ball(
        cls,
        centre: ArrayLike,
        radius: ArrayLike,
        *,
        clip: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> "Box":
        """Make the box of inputs that are near a given one in every coordinate.

        Args:
            centre: The input in the middle.
            radius: How far a coordinate may move: one number, or one for each coordinate.
            clip: Bounds (lower, upper) that the box must stay within, such as (0, 1) for pixels.

        Returns:
            The box.

        Raises:
            InputError: The radius is negative, the lengths differ, or `clip` leaves nothing.

        Examples:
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
        shape, columns = _layout([centre, radius, *(clip or ())])
        return cls(lower.reshape(shape), upper.reshape(shape), columns=columns)

    def contains(self, inputs: ArrayLike) -> Bits:
        """Test a batch of inputs. For one input, write `point in box`.

        Args:
            inputs: One input a row.

        Returns:
            For each input, whether it is in the box.

        Raises:
            InputError: The inputs' coordinates differ from the box's in number, axes or order.

        Examples:
            >>> Box([0], [1]).contains([[0.5], [2]]).tolist()
            [True, False]
        """
        batch = np.atleast_2d(as_numbers(inputs, "the inputs"))
        rows = flatten(batch)
        if rows.shape[1] != self.lower.size:
            raise InputError(
                f"the box bounds {self.lower.size} values, but each input has {rows.shape[1]}"
            )
        _check_axes(self.shape, batch.shape[1:])
        check_columns(self.columns, _names(inputs), "the box")
        return np.asarray(((self.lower <= rows) & (rows <= self.upper)).all(axis=1))

    def sample(self, count: int, *, seed: int | None = None) -> Floats:
        """Draw inputs from the box, uniformly at random.

        Args:
            count: The number of inputs.
            seed: The same seed gives the same inputs.

        Returns:
            One input a row.

        Raises:
            InputError: `count` is not a whole number.

        Examples:
            >>> Box([0, 0], 1).sample(5, seed=0).shape
            (5, 2)
        """
        share = np.random.default_rng(seed).random((whole_number(count, "count"), self.lower.size))
        return np.clip(self.lower * (1 - share) + self.upper * share, self.lower, self.upper)

    def __contains__(self, point: ArrayLike) -> bool:
        check_columns(self.columns, _names(point), "the box")
        return bool(self.contains(as_numbers(point, "the input")[None])[0])

    def _arguments(self) -> dict[str, Any]:
        lower, upper = np.array(self.exact or (self.lower, self.upper)).reshape(2, *self.shape)
        return {"lower": lower, "upper": upper, "columns": self.columns}

    def __repr__(self) -> str:
        if self.lower.size > 8:
            span = f"[{self.lower.min()}, {self.upper.max()}]"
            return f"<Box of {self.lower.size:,} inputs within {span}>"
        return f"Box({self.lower.tolist()}, {self.upper.tolist()})"


def _rounded(bounds: Any) -> tuple[ArrayLike, Any]:
    """Return the bounds with floats in place of fractions and, if there were any, as they were."""
    with suppress(ValueError, TypeError, OverflowError):  # the caller says what is wrong
        array = np.array(bounds, object) if isinstance(bounds, Fraction | list | tuple) else bounds
        if isinstance(array, np.ndarray) and array.dtype == object:
            values = [x.item() if isinstance(x, np.generic) else x for x in array.flat]
            if {Fraction} <= {*map(type, values)} <= {Fraction, float, int}:
                return array.astype(float), values
    return bounds, None


def _paired(first: ArrayLike, second: ArrayLike, one: str, other: str) -> tuple[Floats, Floats]:
    """Return two read-only vectors of one length, repeating a lone number."""
    a, b = frozen(first, f"the {one}"), frozen(second, f"the {other}")
    if a.ndim and b.ndim and a.size != b.size:
        raise InputError(f"{a.size} values in the {one} do not match {b.size} in the {other}")
    size = a.size if a.ndim else b.size
    return np.broadcast_to(a.ravel(), size), np.broadcast_to(b.ravel(), size)


def _layout(arrays: Iterable[Any]) -> tuple[tuple[int, ...], tuple[str, ...] | None]:
    """Return the shape and the names that arrays of one size share, leaving out lone numbers."""
    shapes = []
    columns = None
    for array in arrays:
        shapes.append(tuple(np.shape(array)))
        columns = columns or _names(array)
        check_columns(columns, _names(array), "the other bounds")
    finest = max(shapes, key=lambda shape: len(shape) - shape.count(1))
    for shape in shapes:
        _check_axes(finest, shape)
    return finest or (1,), columns


def _names(values: Any) -> tuple[str, ...] | None:
    """Return the names in a data frame or in one of its rows. Mere positions are no names."""
    labels = values.columns if hasattr(values, "columns") else getattr(values, "index", None)
    if isinstance(labels, Iterable) and all(isinstance(label, str) for label in labels):
        return tuple(labels)
    return None


def _check_axes(ours: tuple[int, ...], theirs: tuple[int, ...]) -> None:
    """Refuse shapes that differ by more than merging or splitting axes, which moves no value."""
    if not same_order(ours, theirs):
        raise InputError(f"the shape {theirs} contradicts the box's {ours}: transpose its axes")
