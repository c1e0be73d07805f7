"""Splitting delimited text into a header and rows. The readers of data and of codes share this."""

import csv
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import NamedTuple, TypeAlias

from nialg.errors import InputError
from nialg.storage.reading import enforce_memory

# Names or positions of columns: a list of them, or one string with commas between them.
Columns: TypeAlias = str | Iterable[int | str]

# Not "y", which is as often a coordinate.
LABEL_NAMES = ("label", "labels", "class", "classes", "target", "targets")
HEADER_OPTIONS = "pass header=True (--header) if it is a header, or header=False (--no-header)"
IF_HEADER = "; if this line is a header, pass header=True (--header)"

# A spreadsheet's error is no comment: #N/A, #VALUE! or, in any language, a row such as #NV;#NV.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]|([^\s,;]+)[,;\t]#\1(?![^\s,;]))")
_EMPTY = re.compile(r'[\s,;"]*$|sep=.$')  # Excel may name its separator on a line of its own
_POSITION = re.compile(r"-?[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_ID = re.compile(r"(?i:(.*[\W_])?id|index|idx|row|unnamed: .*)|.*[a-z]I[dD]")
_NOTES = re.compile(r"(note|remark|comment|description)s?", re.IGNORECASE)
_MISSING = {"na", "n/a", "#n/a", "null", "none", "?", "-"}
_GLANCE = 20  # lines at the top that may be a title, and at the end that show the delimiter


class Row(NamedTuple):
    """One line of a table."""

    line: int  # counting from 1
    cells: list[str]  # without the spaces around each, or the empty ones at the end
    width: int  # the number of cells, with the empty ones at the end


class Table:
    """The header and rows of a text that is split at tabs, semicolons, commas or spaces.

    Args:
        text: The file's content.
        is_header: Whether a line's cells can only be a header, given those of the last line.
        header: Whether there is a header, if the user said so.
        columns: The columns that the user chose, if any.
        delimiter: The mark between cells. By default it is found from the last lines.

    Attributes:
        header: Whether there is a header, if the user said so or chose columns by name.
        first: The first line that is not empty, a comment or a title.
        last: The last line that is not empty or a comment.
        comments: The comments above `first`, split into cells.
        names: The header's cells, or an empty list.
        is_prose: Whether the header is a comment that could as well be a sentence.
        is_unsettled: Whether `first` is read as a row, though nothing says that it is no header.
        chosen: The positions of `columns`, or an empty list.
        columns: The chosen columns, or else all but row names and notes.
        gaps: For each empty line under the header, the number of rows below it.
        body: The numbers of the lines that may be rows.
    """

    def __init__(
        self,
        text: str,
        is_header: Callable[[list[str], list[str]], bool],
        header: bool | None = None,
        columns: Columns | None = None,
        *,
        delimiter: str | None = None,
    ) -> None:
        # Three copies of the text, and Python's objects for each line.
        enforce_memory(3 * len(text) + 192 * max(text.count("\n"), text.count("\r")))
        # Python's csv module on Windows ends a line with \r\r\n, unless it is told not to.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        self._lines = lines = dict(enumerate(text.split("\n"), 1))
        filled = [n for n in lines if not _EMPTY.match(lines[n])]
        plain = [n for n in filled if not _COMMENT.match(lines[n])]
        if not plain:
            raise InputError("there are no rows in it: every line is empty or starts with #")
        wanted = [] if columns is None else _listed(columns)
        self.header = True if header is None and any(map(is_column_name, wanted)) else header
        self._guess = is_header
        self.delimiter = delimiter or _delimiter([lines[n] for n in plain[-_GLANCE:]])
        self.last = self._row(plain[-1])
        self.first = self._skip_title(plain[:_GLANCE])
        above = range(1, self.first.line)
        self.comments = [_split_comment(n, lines[n]) for n in above if _COMMENT.match(lines[n])]
        top = self._find_header()
        self.names = top.cells
        self.is_prose = top.line in above and _is_prose(lines[top.line])
        self.is_unsettled = self.is_prose or (self.header is None and not self.names)
        self.chosen = self._positions(wanted)
        title = [n for n in plain[:_GLANCE] if n in above]
        self.body = [n for n in filled if n > top.line and n not in title]
        self._is_all_marked = self.last.line == top.line  # any rows start with #
        rows = self.body if self._is_all_marked else plain
        below = range(top.line + 1, len(lines))  # without what follows the last line's end
        self.gaps = [len(rows) - bisect(rows, n) for n in below if _EMPTY.match(lines[n])]
        notes = [
            k
            for k, name in enumerate(self.names)
            if _NOTES.fullmatch(name)
            and not any(is_number(cell) for n in rows for cell in self._row(n).cells[k : k + 1])
        ]
        every = range(has_index(self.names), len(self.first.cells))
        self.columns = self.chosen or [k for k in every if k not in notes]
        self._has_unused = bool(self.chosen or notes)

    def _row(self, number: int) -> Row:
        return _split(number, self._lines[number], self.delimiter)

    def _is_header(self, row: Row) -> bool:
        return self.header is not False and self._guess(row.cells, self.last.cells)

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

    def rows(self, *, text_first: bool = False) -> Iterator[Row]:
        """Yield the rows under the header, each with at least as many cells as the first line.

        `text_first` says that the first column may hold any text, such as "#12".
        """
        for number in self.body:
            if self._is_comment(number, text_first):
                continue
            row = self._row(number)
            if not self._fits(row):
                raise InputError(
                    f"line {number} has {len(row.cells)} column{'s' * (len(row.cells) > 1)} but "
                    f"line {self.first.line} has {len(self.first.cells)}: look for a missing value "
                    "or heading (R's write.table needs col.names=NA), or start a title or a note "
                    "with #; header=False (--no-header) skips a title that has no header under it"
                )
            row.cells.extend([""] * (len(self.first.cells) - len(row.cells)))
            yield row

    def _is_comment(self, number: int, text_first: bool) -> bool:
        """Whether a line is a comment. Refuse one that may also be a row."""
        text = self._lines[number]
        if not _COMMENT.match(text):
            return False
        is_spaced = re.match(r"\s*#+(\s|$)", text) is not None
        if is_spaced or (text_first and self._is_all_marked):
            return is_spaced
        row = _split_comment(number, text, self.delimiter)
        is_note = number < self.first.line and not any(map(is_number, row.cells))
        if is_note or not self._fits(row) or (is_number(row.cells[0]) and not text_first):
            return True
        raise InputError(
            f"line {number} starts with # but looks like a row: put a space after the # if it is "
            "a comment, or else put its first cell in quotation marks"
        )

    def _fits(self, row: Row) -> bool:
        """Whether the row has the table's columns. An unused one at the end may be empty."""
        unused = self._has_unused and row.width == self.first.width
        return bool(row.cells) and (unused or len(row.cells) == len(self.first.cells))

    def doubt_header(self) -> InputError:
        """Return the error for a first line that may be the header as well as a row."""
        advice = "delete the comment above it, and then " * self.is_prose + HEADER_OPTIONS
        return InputError(f"line {self.first.line} may be a header or a row: {advice}")

    def complain(self, row: Row, column: int, problem: str) -> InputError:
        """Return the error for a cell, with the options that would leave the cell out."""
        cell = row.cells[column]
        found = f"{cell!r:.40}" if cell else "nothing"
        advice = IF_HEADER * (row.line == self.first.line)
        if len(row.cells) > 1 and cell:
            advice += "; columns= (--columns) chooses which columns to read"
        return InputError(f"line {row.line} has {found} in column {column + 1}{problem}{advice}")


def check_options(header: bool | None, columns: Columns | None, *, is_table: bool) -> None:
    """Refuse a `header` that is no truth value, and `columns` for a file that is no table."""
    if header is not None and not isinstance(header, bool):  # in pandas, header=0 means True
        raise InputError(f"header must be True, False or None, not {header!r:.40}")
    if columns is not None and not is_table:
        raise InputError("columns can be chosen only in a CSV file or other delimited text")


def is_number(cell: str) -> bool:
    """Whether a cell is a number or a truth value."""
    try:
        float(as_decimal(cell))
    except ValueError:
        return False
    return True


def as_decimal(cell: str) -> str:
    """Respell a truth value, a decimal comma or a typeset minus sign as `float` expects it."""
    return {"false": "0", "true": "1"}.get(cell.lower(), cell).replace(",", ".").replace("−", "-")


def is_missing(cell: str) -> bool:
    """Whether a cell stands for a missing value. "Na" is sodium."""
    return cell.lower() in _MISSING and cell != "Na"


def is_name(cell: str) -> bool:
    """Whether a cell could name a column: it has a letter, and is no number or missing value."""
    is_error = cell.startswith("#") and cell.isupper()  # a spreadsheet's, such as #VALUE!
    return any(map(str.isalpha, cell)) and not (is_missing(cell) or is_number(cell) or is_error)


def are_headings(cells: list[str], below: list[str]) -> bool:
    """Whether the cells are all names, or else no numbers and with a name above a number."""
    if all(map(is_name, cells[has_index(cells) :] or cells)):
        return True
    pairs = zip(cells, below, strict=False)
    return not any(map(is_number, cells)) and any(is_name(a) and is_number(b) for a, b in pairs)


def is_column_name(column: int | str | None) -> bool:
    """Whether a user chose a column by its name, which implies that there is a header."""
    return isinstance(column, str) and not (_POSITION.fullmatch(column) or _RANGE.fullmatch(column))


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells count from 0 or from 1, as the columns of an unnamed data frame do."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def is_id(name: str) -> bool:
    """Whether a column's name, such as "id", suggests that the column identifies the rows."""
    return bool(_ID.fullmatch(name))


def has_index(header: list[str]) -> bool:
    """Whether the first column holds row names: pandas and R leave its heading empty."""
    return header[:1] in ([""], ["Unnamed: 0"])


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
