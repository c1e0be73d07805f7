"""Compiling kernels with numba, through a disk cache that can never make a run fail."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba.core import caching, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from nialg.kernels import compiling

Function = TypeVar("Function", bound=Callable[..., Any])


class _Checksummed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Cache entries with a checksum, because damaged machine code would load and then crash."""

    def get_filename_base(self, fullname: str, abiflags: str) -> Any:
        # numba's own cache, which a plain `import galois` uses, must not meet these files.
        return super().get_filename_base(f"nialg.{fullname}", abiflags)

    def reduce(self, compiled: Any) -> tuple[bytes, int]:
        data = serialize.dumps(super().reduce(compiled))
        return data, crc32(data)

    def rebuild(self, context: Any, entry: tuple[bytes, int]) -> Any:
        data, checksum = entry
        return super().rebuild(context, pickle.loads(data)) if crc32(data) == checksum else None


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that is emptied when it cannot be read, and skipped when it cannot be written."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            # numba's own method first imports all that a compiler needs, which takes far longer.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index, which may still be damaged
            super().save_overload(signature, compiled)


def enable_caching(dispatcher: Any) -> None:
    """Cache a numba function on disk if a folder is writable, and compile it within time limits."""
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func)
    dispatcher.compile = partial(_compile, dispatcher.compile)
    dispatcher._compiler.compile = partial(_build, dispatcher._compiler.compile)
    # This looks through every installed package for extensions. The compiler does so again.
    dispatcher._compilation_chain_init_hook = lambda: None


def _compile(load_or_build: Callable[[Any], Any], signature: Any) -> Any:
    """Make a kernel ready for some types of argument."""
    if global_compiler_lock.is_locked():  # by this thread, which compiles a caller of the kernel
        return load_or_build(signature)
    return compiling.within_time_limit(partial(load_or_build, signature))


def _build(build: Callable[..., Any], *signature: Any) -> Any:
    """Compile a kernel that the cache lacks."""
    for listener in compiling.listeners:
        listener()
    return build(*signature)


def kernel(function: Function) -> Function:
    """Compile the function on first use, cache it, and release the GIL while it runs."""
    dispatcher = numba.njit(function, nogil=True)
    enable_caching(dispatcher)
    return cast(Function, dispatcher)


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
