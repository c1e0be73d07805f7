"""Writing a file so that it is never seen half written, and never replaces what must be kept."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from nialg.errors import InputError
from nialg.storage.reading import FilePath, check_path

# For each open `protecting_inputs` block, the paths that have been read in it.
_inputs: list[set[str]] = []


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this block, refuse to overwrite any file that Python has read or imported.

    The commands run inside it. Library calls do not, since a script may mean to load a file and
    save it again under the same name.
    """
    _watch_reads()
    _inputs.append(set())
    try:
        yield
    finally:
        _inputs.pop()


def note_read(path: FilePath) -> None:
    """Protect a file that compiled code reads, which Python cannot see for itself."""
    if _inputs:
        with suppress(OSError):  # the working folder may have been deleted
            _inputs[-1].add(os.path.join(os.getcwd(), os.fsdecode(path)))


@cache
def _watch_reads() -> None:
    """Have Python report each file that it opens, so that a user's own code is covered too."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & os.O_WRONLY:
                note_read(path)

    sys.addaudithook(on_event)


def check_writable(path: FilePath) -> None:
    """Raise InputError if `path` cannot be written, is read-only, or is a protected input."""
    check_path(path)
    if os.path.isdir(path):
        raise InputError(f"cannot write {path}: it is a folder")
    if os.path.exists(path) and not os.path.isfile(path):
        return  # a pipe or a device
    folder = os.path.dirname(os.path.realpath(path))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: its folder is missing or read-only")
    if not os.path.exists(path):
        return
    # os.access alone lets the superuser write to anything.
    if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: the file is read-only")
    if _inputs:
        # A module's source is not opened when its bytecode is cached.
        modules = [getattr(module, "__dict__", {}) for module in [*sys.modules.values()]]
        for source in [*_inputs[-1], *(module.get("__file__") for module in modules)]:
            if isinstance(source, str) and os.path.exists(source) and Path(path).samefile(source):
                raise InputError(f"cannot write {path}: that would overwrite one of the inputs")


def write_atomically(path: FilePath, data: bytes) -> None:
    """Write `data` beside `path`, then rename it into place. A failure leaves the old file."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".nialg-{os.urandom(6).hex()}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # a pipe or a device must not be replaced
            return
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
