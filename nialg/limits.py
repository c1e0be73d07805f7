"""Limits on size, memory and time. Assign to a constant here to change it."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from nialg.errors import InputError, LimitError, UndecidedError

if TYPE_CHECKING:
    from concurrent.futures import Future

MAX_NEURONS = 16_384
MAX_WORDS = 10_000_000
MAX_CHECKED_WORDS = 100_000  # words of one code whose basis a check certifies
MAX_TEXT_LENGTH = 10_000_000  # characters of one polynomial or formula
MAX_NESTING = 100  # depth of brackets in one polynomial or formula
MAX_TERMS = 1_048_576  # terms of one expanded polynomial
MAX_RELATIONS = 5_000_000  # size of the canonical form of a code
MAX_CUBES = 100_000  # cubes formed for a decomposition, or a canonical form from generators
MAX_FACES = 500_000  # faces listed for the Betti numbers or the f-vector of a complex
MAX_FAN_SIZE = 2_000_000  # terms x neurons foreseen in all the bases of a Groebner fan
MAX_LCMS = 100_000  # least common multiples of generators, for a Betti table
MAX_INTERSECTIONS = 20_000  # intersections of words, for the trunks or the convexity of a code
MAX_DISCS = 300  # discs whose code is computed
MAX_STEPS = 2_000  # steps of a trace
MAX_CONDITIONS = 2_000_000  # bounds and conditions of a VNN-LIB property, multiplied out
MAX_FILE_BYTES = 4 << 30  # size of a file once decompressed
MAX_MEMORY_BYTES = 8 << 30  # predicted memory of one computation

_Item = TypeVar("_Item")
_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))
_latest: ContextVar[float] = ContextVar("latest deadline", default=float("inf"))


def enforce(limit: str, amount: int, what: str, advice: str) -> None:
    """Refuse an `amount` of `what` that is past the constant named `limit`."""
    allowed = globals()[limit]
    if limit == "MAX_MEMORY_BYTES" and amount <= allowed:
        _enforce_address_space(amount, what, advice)
    if amount > allowed:
        shown = f"{amount:,}" if amount < 1 << 64 else f"about 2^{amount.bit_length() - 1}"
        raise LimitError(
            f"{shown} {what} is past the limit of {allowed:,}: {advice}, "
            f"or raise nialg.limits.{limit}"
        )


def _enforce_address_space(amount: int, what: str, advice: str) -> None:
    """Refuse more memory than the system lets this process have, as `ulimit -v` can."""
    if sys.platform != "win32":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY and amount > cap:
            raise LimitError(
                f"{amount:,} {what} is past the {cap:,} that this process may have: {advice}"
            )


@contextmanager
def time_limit(timeout: float | None) -> Iterator[None]:
    """Make `checkpoint` raise once `timeout` seconds have passed. An outer limit still binds.

    Every long call runs within one, so this is also where a lack of memory becomes a `LimitError`.
    """
    if timeout is not None and not (isinstance(timeout, int | float) and timeout >= 0):
        raise InputError(f"timeout must be a number of seconds, 0 or more, not {timeout!r}")
    end = float("inf") if timeout is None else min(time.monotonic() + timeout, _latest.get())
    token = _deadline.set(min(end, _deadline.get()))
    try:
        yield
    except MemoryError as error:
        raise LimitError("the memory ran out: use a smaller input, or allow more") from error
    finally:
        _deadline.reset(token)


@contextmanager
def ending_by(moment: float) -> Iterator[None]:
    """Make each time limit end by this `time.monotonic()`. Work that has no limit gets none."""
    token = _latest.set(moment)
    try:
        yield
    finally:
        _latest.reset(token)


def time_left() -> float:
    """Return the seconds until `checkpoint` raises, which may be infinite."""
    return _deadline.get() - time.monotonic()


def checkpoint() -> None:
    """Raise `UndecidedError` if the time is up. Long loops call this between steps."""
    if time.monotonic() >= _deadline.get():
        raise UndecidedError("the time limit was reached")


def timed(items: Iterable[_Item]) -> Iterator[_Item]:
    """Yield the items of a long loop, with a `checkpoint` before each."""
    for item in items:
        checkpoint()
        yield item


def finished(future: "Future[_Item]") -> _Item:
    """Wait for a result, within the time limit."""
    from concurrent.futures import wait

    while not wait([future], 0.05).done:
        checkpoint()
    return future.result()
