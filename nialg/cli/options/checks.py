"""The options that say how the algebra is run."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from nialg.cli.options.common import (
    Timeout,
    names,
    option,
)
from nialg.cli.output import progress
from nialg.jobs import cores


@dataclass(frozen=True)
class CheckOptions:
    """How the algebra is run."""

    engines: Annotated[str, option("auto, all, or engines such as bits,flint.")] = "auto"
    jobs: Annotated[
        int | None, option("Classes worked on at once. Default: one a core, up to 4.", min=1)
    ] = None
    timeout: Timeout = None

    @contextmanager
    def keywords(self, steps: int | None) -> Iterator[dict[str, Any]]:
        """Yield these options as keyword arguments, with threads and a bar of so many steps."""
        # Threads are enough, because the kernels release the GIL.
        executor = ThreadPoolExecutor(self.jobs or min(cores(), 4))
        settings = {"engines": names(self.engines), "timeout": self.timeout, "executor": executor}
        try:
            with progress("Classes", steps) as advance:
                yield settings | {"progress": advance}
        finally:
            executor.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a job
