"""Reading a file's bytes or text within the size limit, and naming the file in errors."""

import gzip
import io
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from nialg import limits
from nialg.errors import InputError, NialgError

FilePath: TypeAlias = str | os.PathLike[str]
# Latin-1 takes any bytes, so that the result never depends on which detectors are installed.
_ENCODINGS = ("utf-8", "windows-1252", "latin-1")


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Start the message of any InputError with `subject`: a file, or a place in one."""
    try:
        yield
    except InputError as error:
        error.args = (f"{subject}: {error}",)
        raise


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Turn whatever another library's reader raises on a damaged file into an InputError."""
    try:
        yield
    except NialgError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"not a readable {kind} ({reason})") from error


def check_path(path: object) -> None:
    """Refuse what is no path. `open` would take a number for a file descriptor."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")


def locate(path: FilePath) -> tuple[Path, str | None]:
    """Split "file.npz:name" into the file and the name of one entry in it."""
    check_path(path)
    file, _, name = os.fspath(path).rpartition(":")
    if not os.path.exists(path) and os.path.isfile(file):
        return Path(file), name
    return Path(path), None


def no_entries(name: str | None) -> None:
    """Refuse the NAME of "FILE:NAME" for a kind of file that holds only one thing."""
    if name is not None:
        raise InputError(f"this kind of file has no entries, so there is no {name!r} in it")


@contextmanager
def opened(path: FilePath) -> Iterator[bytes]:
    """Yield the content of a file that holds only one thing. Errors in the block name the file."""
    file, name = locate(path)
    with about(file):
        no_entries(name)
        yield read_bytes(file)


def enforce_size(size: int) -> None:
    """Refuse a file of `size` bytes, once decompressed, if that is past the limit."""
    limits.enforce("MAX_FILE_BYTES", size, "bytes of content", "use a smaller file")


def enforce_memory(size: int) -> None:
    """Refuse a file that would take `size` bytes of memory, if that is past the limit."""
    limits.enforce("MAX_MEMORY_BYTES", size, "bytes of memory", "use a smaller file")


def read_bytes(path: Path) -> bytes:
    """Return the file's content, decompressed if it is gzipped."""
    try:
        enforce_size(path.stat().st_size)
        if path.is_char_device():
            raise InputError("this is a device, not a file")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    if data.startswith(b"\x1f\x8b"):
        with reading("gzip file"), gzip.open(io.BytesIO(data)) as stream:
            # The size that gzip records wraps at 4 GiB, so count before keeping much.
            data = block = stream.read(min(1 << 26, limits.MAX_FILE_BYTES + 1))
            while block:
                enforce_size(stream.tell())
                block = stream.read(1 << 24)
            if (size := stream.tell()) > len(data):
                stream.seek(0)
                data = stream.read(size)
    if not data:
        raise InputError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the file itself: run git lfs pull")
    return data


def open_zip(data: bytes) -> zipfile.ZipFile:
    """Open the zip archive in `data`, unless it unpacks to more than the size limit."""
    with reading("zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    enforce_size(sum(member.file_size for member in archive.infolist()))
    return archive


def as_text(data: bytes) -> str:
    """Decode `data` as its byte-order mark says, or else as UTF-8, or else as Windows-1252."""
    # Statistical detectors take short files with one accent for other encodings. This does not.
    from bs4.dammit import UnicodeDammit  # slow to import, and most work reads no text

    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            "it holds a NUL character, so it is neither text nor another format that nialg reads"
        )
    if text.startswith("```"):
        raise InputError("line 1 is a Markdown fence: remove it and the one that closes it")
    return text


def numbered_lines(text: str) -> dict[int, str]:
    """Return the lines by their numbers from 1, whatever ends them."""
    # Three copies of the text, and Python's objects for each line.
    enforce_memory(3 * len(text) + 192 * max(text.count("\n"), text.count("\r")))
    # Python's csv module on Windows ends a line with \r\r\n, unless it is told not to.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return dict(enumerate(text.split("\n"), 1))


def as_json(data: bytes | str) -> Any:
    """Parse `data` as JSON, and refuse a key that appears twice in one object."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in pairs:
            if key in entries:
                raise InputError(f"the key {key!r:.40} appears twice")
            entries[key] = value
        return entries

    with reading("JSON file"):
        return json.loads(data, object_pairs_hook=unique)
