"""Running one job for each class, here or on an executor, under one time limit."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from functools import cache, partial
from threading import RLock
from typing import Any, TypeVar

from nialg import limits
from nialg.errors import UndecidedError

Result = TypeVar("Result")

_YEAR = 365 * 86_400  # seconds; a thread cannot be told to wait for an infinite time
_blas_lock = RLock()  # the setting is the process's, so blocks must not overlap


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    job: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    executor: Executor | None,
    timeout: float | None,
    progress: Callable[[int], object] | None,
    spent: float = 0.0,
) -> list[Result]:
    """Return the job's result on each tuple of arguments, in order, or raise UndecidedError.

    `spent` is the part of the timeout that the caller has used already, in seconds.
    """
    report = progress or (lambda _: None)
    with limits.time_limit(timeout):  # which also refuses an invalid one
        # Workers may be other machines, so the deadline travels as wall-clock time.
        left = min(_YEAR if timeout is None else timeout - spent, limits.time_left(), _YEAR)
        timed = partial(_until, time.time() + left, job)
    if executor is None:
        results = []
        for each in arguments:
            results.append(timed(*each))
            report(1)
        return results
    futures = [executor.submit(timed, *each) for each in arguments]
    try:
        for future in as_completed(futures, left):
            future.result()
            report(1)
        return [future.result() for future in futures]
    except TimeoutError:  # a busy executor may not even have started the jobs
        raise UndecidedError("the time limit was reached") from None
    finally:
        for future in futures:
            future.cancel()


def _until(deadline: float, job: Callable[..., Result], *arguments: Any) -> Result:
    with limits.time_limit(max(0.0, deadline - time.time())):
        limits.checkpoint()
        return job(*arguments)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread. Its others spin after each product, on cores that our jobs need."""
    with _blas_lock, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
