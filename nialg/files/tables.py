"""Splitting delimited text into a header and rows, for the readers of data, codes and spikes."""

import csv
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import NamedTuple, TypeAlias

from nialg.errors import InputError
from nialg.files.cells import has_index, is_missing, is_name, is_number
from nialg.storage.reading import numbered_lines
from nialg.storage.sheets import Text

# Names or positions of columns: a list of them, or one string with commas between them.
Columns: TypeAlias = str | Iterable[int | str]

HEADER_OPTIONS = "pass header=True (--header) if it is a header, or header=False (--no-header)"
IF_HEADER = "; if this line is a header, pass header=True (--header)"
_IF_TITLE = "; if this line is the header, start each line above it with # and a space"
_IF_DECIMAL = "; if the commas mark decimals, write points instead"

# A spreadsheet's error is no comment: #N/A, #VALUE! or, in any language, a row such as #NV;#NV.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|([^\s,;]+)[,;\t]#\1(?![^\s,;]))")
_TIGHT = re.compile(r"\s*#+[^\s#]")  # no space follows the #, so this may be an id such as #12
_EMPTY = re.compile(r'[\s,;"]*$|sep=.$')  # Excel may name its separator on a line of its own
_POSITION = re.compile(r"-?[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_NOTES = re.compile(r"(note|remark|comment|description)s?", re.IGNORECASE)
_GLANCE = 20  # lines at the top that may be a title, and at the end that show the delimiter


class Row(NamedTuple):
    """One line of a table."""

    line: int  # counting from 1
    cells: list[str]  # without the spaces around each, or the empty ones at the end
    width: int  # the number of cells, with the empty ones at the end


class Table:
    """The header and rows of a text that is split at tabs, semicolons, commas or spaces.

    `is_header` tells whether a line's cells can only be a header, given those of the last line.
    """

    def __init__(
        self,
        text: Text,
        is_header: Callable[[list[str], list[str]], bool],
        header: bool | None = None,
        columns: Columns | None = None,
    ) -> None:
        self._lines = lines = numbered_lines(text.content)
        plain = [n for n in lines if not _EMPTY.match(lines[n]) and not _COMMENT.match(lines[n])]
        if not plain:
            raise InputError("there are no rows in it: every line is empty or starts with #")
        wanted = [] if columns is None else _listed(columns)
        is_headed = text.header or (header is None and any(map(is_column_name, wanted)))
        self.header = True if is_headed else header  # None if nothing says whether there is one
        self.delimiter = text.delimiter or _delimiter([lines[n] for n in plain[-_GLANCE:]])
        self._guess = is_header
        marked = {n for n in lines if _TIGHT.match(lines[n])}.difference(plain)
        ending = self._row(plain[-1]).cells
        if len(ending) > 1 and is_header(ending, ending):  # so every row starts with #
            plain += sorted(n for n in marked if n > plain[-1])
        self.last = self._row(plain[-1])
        self.first = self._row(plain[0]) if text.header else self._skip_title(plain[:_GLANCE])
        above = [n for n in range(1, self.first.line) if _COMMENT.match(lines[n])]
        self.comments = [_split_comment(n, lines[n]) for n in above]
        top = self._find_header()
        self.names = top.cells
        self.is_prose = top.line in above and _is_prose(lines[top.line])  # it may be a sentence
        self.is_unsettled = self.is_prose or (self.header is None and not self.names)
        self.body = [n for n in plain if n >= self.first.line and n != top.line]
        below = range(top.line + 1, len(lines))  # without what follows the last line's end
        # For each empty line under the header, the number of rows below it.
        self.gaps = [len(plain) - bisect(plain, n) for n in below if _EMPTY.match(lines[n])]
        self.chosen = self._positions(wanted)
        notes = list(filter(self._holds_notes, range(len(self.names))))
        every = range(has_index(self.names), len(self.first.cells))
        self.columns = self.chosen or [k for k in every if k not in notes]
        self._has_unused = bool(self.chosen or notes)
        self._refuse_hidden_rows(sorted(n for n in marked.difference(plain) if n > top.line))

    def _row(self, number: int) -> Row:
        return _split(number, self._lines[number], self.delimiter)

    def _is_header(self, row: Row) -> bool:
        return self.header is not False and self._guess(row.cells, self.last.cells)

    def _holds_notes(self, k: int) -> bool:
        cells = (cell for n in self.body for cell in self._row(n).cells[k : k + 1])
        return bool(_NOTES.fullmatch(self.names[k])) and not any(map(is_number, cells))

    def _skip_title(self, numbers: list[int]) -> Row:
        """Return the first line that is no title.

        A title is text above a header, with another number of cells than the table has. Above a
        line of numbers it may be a header that does not fit, so there `header` must be given.
        """
        is_lone_name = True
        for row in map(self._row, numbers):
            extra = len(row.cells) - len(self.last.cells)
            if extra == 0 or (extra > 0 and row.width == self.last.width):
                # One name above two columns is how R heads a column beside its row names.
                is_settled = self.header is False or (self.header and len(row.cells) > 2)
                if self._is_header(row) or (is_lone_name and is_settled):
                    return row
                break
            if is_number(next(filter(None, row.cells), "")):
                break
            is_lone_name &= len(row.cells) == 1 and is_name(row.cells[0])
        return self._row(numbers[0])

    def _find_header(self) -> Row:
        """Return the header, which numpy.savetxt puts in a comment, or else an empty line 0."""
        if self._is_header(self.first):
            return self.first
        for comment in reversed(self.comments):
            if self.header and len(self.first.cells) == 1 and "x1" in map(str.lower, comment.cells):
                return comment._replace(cells=["word"])  # "# x2 x1" heads a column of whole words
            is_note = any(cell.endswith(":") for cell in comment.cells)  # "# Source: survey"
            fits = len(comment.cells) == len(self.first.cells) and not is_note
            if fits and (self.header or self._is_header(comment)):
                return comment
        return self.first if self.header else Row(0, [], 0)

    def position(self, column: int | str, kind: str = "column") -> int:
        """Return the position of a column that is given by its name or its position."""
        found = [k for k, name in enumerate(self.names) if name == column]
        if not found and isinstance(column, str):
            found = [k for k, name in enumerate(self.names) if name.casefold() == column.casefold()]
        if len(found) > 1:
            raise InputError(f"several columns are headed {column!r:.40}: give a position from 0")
        if found:
            return found[0]
        width = len(self.first.cells)
        if _POSITION.fullmatch(str(column)) and -width <= int(column) < width:
            return int(column) % width
        raise InputError(
            f"there is no {kind} {column!r:.40} on line {self.first.line}: give a name from the "
            f"header, or a position from 0 to {width - 1} (-1 is the last)"
        )

    def _positions(self, columns: list[int | str]) -> list[int]:
        positions: list[int] = []
        for column in columns:
            if column not in self.names and (ends := _RANGE.fullmatch(str(column))):
                kind = str if set(ends.groups()) <= set(self.names) else int  # as in a list
                low, high = sorted(self.position(kind(end)) for end in ends.groups())
                positions += range(low, high + 1)
            else:
                positions.append(self.position(column))
        if len(set(positions)) < len(positions):
            raise InputError("the chosen columns include one of them twice")
        return positions

    def rows(self) -> Iterator[Row]:
        """Yield the rows under the header, each with at least as many cells as the first line."""
        for row in map(self._row, self.body):
            if not self._fits(row):
                raise InputError(
                    f"line {row.line} has {len(row.cells)} column{'s' * (len(row.cells) > 1)} but "
                    f"line {self.first.line} has {len(self.first.cells)}: look for a missing value "
                    "or heading (R's write.table needs col.names=NA), or start a title or a note "
                    "with #; header=False (--no-header) skips a title that has no header under it"
                    + _IF_DECIMAL
                    * (self.delimiter == "," and len(self.first.cells) == 1)
                )
            row.cells.extend([""] * (len(self.first.cells) - len(row.cells)))
            yield row

    def _refuse_hidden_rows(self, numbers: list[int]) -> None:
        """Refuse a comment that may be a row whose first cell starts with #."""
        is_numeric = 0 in self.columns and is_number(self.last.cells[0])
        for number in numbers:
            row = _split_comment(number, self._lines[number], self.delimiter)
            is_note = number < self.first.line and not any(map(is_number, row.cells))
            if self._fits(row) and not is_note and not (is_numeric and is_number(row.cells[0])):
                raise InputError(
                    f"line {number} starts with # but looks like a row: put a space after the # if "
                    "it is a comment, or else put its first cell in quotation marks"
                )

    def _fits(self, row: Row) -> bool:
        """Whether the row has the table's columns. Only an unused one may lack a heading."""
        extra = len(row.cells) - len(self.first.cells)
        is_aligned = row.width == self.first.width and (extra < 0 or self._has_unused)
        return bool(row.cells) and (extra == 0 or is_aligned)

    def doubt_header(self) -> InputError:
        """Return the error for a first line that may be the header as well as a row."""
        advice = "delete the comment above it, and then " * self.is_prose + HEADER_OPTIONS
        return InputError(f"line {self.first.line} may be a header or a row: {advice}")

    def complain(self, row: Row, column: int, problem: str) -> InputError:
        """Return the error for a cell, with the options that would leave the cell out."""
        cell = row.cells[column]
        found = f"{cell!r:.40}" if cell else "nothing"
        place = f"column {column + 1}" + (f" ({self.names[column]!r:.40})" if self.names else "")
        if not cell or is_missing(cell):
            problem = ": fill in the missing value, or delete the row"
        problem += IF_HEADER if row.line == self.first.line else _IF_TITLE * self._is_header(row)
        problem += "; columns= (--columns) chooses which columns to read" * (len(row.cells) > 1)
        return InputError(f"line {row.line} has {found} in {place}{problem}")


def check_options(header: bool | None, columns: Columns | None, *, is_table: bool) -> None:
    """Refuse a `header` that is no truth value, and `columns` for a file that is no table."""
    if header is not None and not isinstance(header, bool):  # in pandas, header=0 means True
        raise InputError(f"header must be True, False or None, not {header!r:.40}")
    if columns is not None and not is_table:
        raise InputError("columns can be chosen only in a CSV file or another table")


def is_column_name(column: int | str | None) -> bool:
    """Whether a user chose a column by its name, which implies that there is a header."""
    return isinstance(column, str) and not (_POSITION.fullmatch(column) or _RANGE.fullmatch(column))


def _listed(columns: Columns) -> list[int | str]:
    parts = map(str.strip, columns.split(",")) if isinstance(columns, str) else columns
    listed = list(parts) if isinstance(parts, Iterable) else []
    if not listed or not all(isinstance(column, str | Integral) for column in listed):
        raise InputError(f"columns must list names or positions, not {columns!r:.60}")
    return listed


def _delimiter(lines: list[str]) -> str:
    """Return the mark that most lines have outside quotes, or a space if half of them have none."""
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]
    # The comma is last, so that it loses a tie: beside another mark, it is a decimal comma.
    counts = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    mark = max(counts, key=counts.__getitem__)
    return mark if 2 * counts[mark] >= len(lines) else " "


def _is_prose(comment: str) -> bool:
    """Whether a comment has spaces where a sentence has them."""
    return _delimiter([comment]) == " " or bool(", " in comment and re.search(r"\w \w", comment))


def _split(number: int, text: str, delimiter: str) -> Row:
    if delimiter == " ":
        text = " ".join(text.split())
    try:
        if '"' in text:  # the line ending stays in a cell whose quotation mark is not closed
            (cells,) = csv.reader([text + "\n"], delimiter=delimiter, skipinitialspace=True)
        else:
            cells = text.split(delimiter)
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from None
    if cells[-1].endswith("\n"):
        raise InputError(
            f"line {number} has a quotation mark that is not closed, or a line break inside a cell"
        )
    width = len(cells)
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, width)


def _split_comment(number: int, text: str, delimiter: str | None = None) -> Row:
    text = text.lstrip().lstrip("#")
    try:
        return _split(number, text, delimiter or _delimiter([text]))
    except InputError:  # a comment may hold anything
        return Row(number, [], 0)
