"""Delimited text as rows of cells, each with its line number."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from nialg.errors import InputError
from nialg.formats.files import as_text, enforce_memory

# A comment (but not a spreadsheet's #N/A or #VALUE!), Excel's sep= line, or an empty row.
_SKIPPED = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])|sep=.$|[\s,;]*$")
_MISSING = {"na", "n/a", "#n/a", "null", "none", "?", "-"}


class Row(NamedTuple):
    """A row's cells, without the spaces around each or the empty ones at the end."""

    line: int
    cells: list[str]


class Table:
    """Rows split at tabs, semicolons, commas or spaces. Empty rows and # comments are skipped."""

    def __init__(self, data: bytes) -> None:
        enforce_memory(3 * len(data) + 128 * max(data.count(b"\n"), data.count(b"\r")))
        self._lines = [
            (number, line)
            for number, line in enumerate(re.split(r"\r\n?|\n", as_text(data).replace("−", "-")), 1)
            if not _SKIPPED.match(line)
        ]
        self.most_rows = len(self._lines)
        # A header's names may hold any of these marks, so the last row decides.
        last = re.sub(r'"[^"]*"', "", self._lines[-1][1]) if self._lines else ""
        marks = [mark for mark in "\t;," if mark in last.strip()]
        self._delimiter = marks[0] if marks else " "

    def __iter__(self) -> Iterator[Row]:
        for number, line in self._lines:
            if self._delimiter == " ":
                line = " ".join(line.split())
            try:
                (cells,) = csv.reader([line], delimiter=self._delimiter, skipinitialspace=True)
            except csv.Error as error:
                raise InputError(f"line {number}: {error}") from None
            if line.count('"') % 2:
                raise InputError(f"line {number} has a quotation mark that is not closed")
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)


def is_name(cell: str) -> bool:
    """Whether a cell could name a column: it is no number, truth value or missing value."""
    if cell.lower() in {"true", "false", *_MISSING} or not re.search(r"[^\W\d_]", cell):
        return False
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return True
    return False


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells count from 0 or from 1, as the columns of an unnamed data frame do."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def has_index(header: list[str]) -> bool:
    """Whether the first column holds row names: pandas and R leave its heading empty."""
    return header[0] in ("", "Unnamed: 0")


def same_width(row: Row, first: Row) -> None:
    """Refuse a row whose length is not the first row's."""
    if len(row.cells) != len(first.cells):
        raise InputError(
            f"line {row.line} has {len(row.cells)} column{'s' * (len(row.cells) > 1)} "
            f"but line {first.line} has {len(first.cells)}: look for a missing value, "
            "or start a title or a note with #"
        )
