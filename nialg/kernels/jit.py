"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and cache on disk wherever that is writable."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # numba found no writable cache directory
        return cast(Function, numba.njit(nogil=True)(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation for kernels that is written as LLVM instructions."""
    return cast(Callable[..., Any], numba.extending.intrinsic(definition))


@intrinsic
def lowest_bit(_context: Any, limb: Any) -> Any:
    """The position of the lowest set bit of a nonzero uint64, in one instruction."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(limb), emit


@intrinsic
def bit_count(_context: Any, limb: Any) -> Any:
    """The number of set bits of a uint64, in one instruction."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(limb), emit
