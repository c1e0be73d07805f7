"""Writing a file so that it is never seen half written."""

import os
from pathlib import Path

from nialg.errors import InputError


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Write `data` beside `path`, then rename it into place. A failure leaves the old file."""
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
