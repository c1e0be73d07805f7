"""Equality, hashing, digests and pickling for immutable values that hold numpy arrays."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """The base of a frozen dataclass whose arrays are read-only, and are compared by content.

    A field declared with `compare=False` is pickled, but plays no part in equality.
    """

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def _arguments(self) -> dict[str, Any]:
        """The keyword arguments from which the constructor makes this value again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _key(self) -> Hashable:
        return _hashable(tuple(getattr(self, f.name) for f in fields(self) if f.compare))

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, type(self)) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        # Through the constructor, because unpickled arrays are writeable.
        return partial(type(self), **self._arguments()), ()


def _hashable(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return tuple(map(_hashable, value)) if isinstance(value, tuple) else value


def digest(description: object, arrays: Iterable[ArrayLike]) -> str:
    """Return the SHA-256 of a description's repr and of the arrays' float64 values."""
    hashed = hashlib.sha256(repr(description).encode())
    for array in arrays:
        hashed.update(np.ascontiguousarray(array, "<f8").data)
    return hashed.hexdigest()
