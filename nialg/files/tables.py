"""Splitting delimited text into a header and rows. The readers of data and of codes share this."""

import csv
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import NamedTuple, TypeAlias

from nialg.errors import InputError
from nialg.storage.reading import as_text, enforce_memory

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
_ROW_NUMBERS = re.compile(r"(?i:(.*[\W_])?id|index|idx|row|unnamed: .*)|.*[a-z]I[dD]")
MISSING = {"na", "n/a", "#n/a", "null", "none", "?", "-"}
_TITLE_LINES = 20


class Row(NamedTuple):
    """One line of a table."""

    line: int  # counting from 1
    cells: list[str]  # without the spaces around each, or the empty ones at the end
    width: int  # the number of cells, with the empty ones at the end


class Table:
    """The header and rows of a text that is split at tabs, semicolons, commas or spaces.

    Args:
        data: The file's content.
        is_header: Whether some cells can only be a header. It is asked if `header` is None.
        header: Whether there is a header, if the user said so.
        columns: The columns that the user chose, if any.
        names_all: Whether a comment's cells are surely the header, however they are spaced.
        delimiter: The mark between cells. By default it is found from the last lines.

    Attributes:
        delimiter: The mark between cells.
        first: The header if there is one, or else the first row.
        last: The last line that is not empty and no comment.
        names: The header's cells, or an empty list.
        chosen: The positions of `columns`, or None.
        comments: The comment lines above the first row, split into cells.
        most_rows: An upper bound on the number of rows.
        warnings: Sentences about lines that have two readings. It grows as rows are read.
    """

    def __init__(
        self,
        data: bytes,
        is_header: Callable[[list[str]], bool],
        header: bool | None = None,
        columns: Columns | None = None,
        *,
        names_all: Callable[[list[str]], bool] = lambda _: False,
        delimiter: str | None = None,
    ) -> None:
        enforce_memory(3 * len(data) + 128 * max(data.count(b"\n"), data.count(b"\r")))
        texts = re.split(r"\r\n?|\n", as_text(data))
        lines = [(number, text) for number, text in enumerate(texts, 1) if text.strip()]
        plain = [pair for pair in lines if not (_EMPTY.match(pair[1]) or _COMMENT.match(pair[1]))]
        if not plain:
            raise InputError("there are no rows in it: every line is empty or starts with #")
        wanted = _listed(columns)
        if header is None and any(map(is_column_name, wanted or ())):
            header = True
        self.warnings: list[str] = []
        self.delimiter = delimiter or _table_delimiter([text for _, text in plain[-3:]])
        self.last = _split(*plain[-1], self.delimiter)
        heads = [pair for pair in plain[:_TITLE_LINES] if pair != lines[-1]] or plain
        self.first = self._skip_title(heads, is_header, header)
        start = bisect(lines, (self.first.line,))
        above = [pair for pair in lines[:start] if _COMMENT.match(pair[1])]
        self.comments = [_split_comment(*pair) for pair in above]
        errors = lines[start][1].lstrip().startswith("#")  # a spreadsheet's, as it is no comment
        headed = header is not False and not errors and is_header(self.first.cells)
        if not headed and header is not False:
            headed = self._take_comment(dict(above), is_header, names_all, header) or bool(header)
        self.names = self.first.cells if headed else []
        self._lines = lines[bisect(lines, (self.first.line + 1,)) :] if headed else lines
        self.most_rows = len(self._lines)
        self.chosen = None if wanted is None else self._positions(wanted)

    def _skip_title(
        self,
        lines: list[tuple[int, str]],
        is_header: Callable[[list[str]], bool],
        header: bool | None,
    ) -> Row:
        """Return the first line that is no title.

        A title is text above a header, with another number of cells than the table has.
        """
        title: list[Row] = []
        for pair in lines:
            row = _split(*pair, self.delimiter)
            extra = len(row.cells) - len(self.last.cells)
            if extra == 0 or (extra > 0 and row.width == self.last.width):
                # Several names above a line of values are a header, though one that does not fit.
                named = any(len(above.cells) > 1 and is_header(above.cells) for above in title)
                if header is False or not (is_header(row.cells) or (header and not named)):
                    break
                numbers = any(is_number(cell) for above in title for cell in above.cells)
                if title and (numbers or not is_header(row.cells)):
                    self.warnings.append(
                        f"Line {row.line} was read as the header, and the text above it as a "
                        "title. Start a title with #, and give a header a name for each column."
                    )
                return row
            if not any(map(is_name, row.cells)):
                break
            title.append(row)
        return _split(*lines[0], self.delimiter)

    def _take_comment(
        self,
        texts: dict[int, str],
        is_header: Callable[[list[str]], bool],
        names_all: Callable[[list[str]], bool],
        header: bool | None,
    ) -> bool:
        """Take the header from a comment, where numpy.savetxt puts it. Return whether one fits."""
        for row in reversed(self.comments):
            text, sure = texts[row.line], names_all(row.cells)
            cells = [text] if sure and len(self.first.cells) == 1 else row.cells  # whole words
            if len(cells) != len(self.first.cells):
                continue
            spaced = ", " in text and any(" " in cell for cell in cells)
            prose = spaced or _delimiter([text]) == " "
            sure = sure or (is_header(cells) and not prose)
            if sure or header:
                if not sure:
                    self.warnings.append(
                        f"The comment on line {row.line} was read as the header. If it is none, "
                        "delete it."
                    )
                self.first = Row(row.line, cells, self.first.width)
                return True
        return False

    def position(self, column: int | str, kind: str = "column") -> int:
        """Return the position of a column that is given by its name or its position."""
        found = [k for k, name in enumerate(self.names) if name == column]
        if not found and isinstance(column, str):
            found = [k for k, name in enumerate(self.names) if name.lower() == column.lower()]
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

    def default_columns(self) -> list[int]:
        """Return the chosen columns, or else all but a column of row names."""
        start = int(bool(self.names) and has_index(self.names))
        return self.chosen or list(range(start, len(self.first.cells)))

    def rows(self, *, text_first: bool = False) -> Iterator[Row]:
        """Yield the rows under the header, each with at least as many cells as the first line.

        A line that starts with # may look like a row. It is read as one if the first column
        holds text, as `text_first` says, and skipped if not. Either way there is a warning.
        """
        marked, empty = [], []
        for number, text in self._lines:
            if _EMPTY.match(text):
                if self.first.line < number < self.last.line:
                    empty.append(number)
                continue
            if _COMMENT.match(text):
                row = _split_comment(number, text, self.delimiter)
                fits = self._fits(row) or not any(map(is_name, row.cells))
                inside = number > self.first.line and len(row.cells) == len(self.first.cells)
                cell_like = inside and not text.lstrip().lstrip("#")[:1].isspace()  # as #NV is
                if not (cell_like or (fits and any(map(is_number, row.cells)))):
                    continue
                marked.append(number)
                if not text_first:
                    continue
                row.cells[0] = f"#{row.cells[0]}"
            else:
                row = _split(number, text, self.delimiter)
            if not self._fits(row):
                raise self._misfit(row)
            if self.chosen:
                row.cells.extend([""] * (len(self.first.cells) - len(row.cells)))
            yield row
        if marked:
            action = "Read as a row" if text_first else "Skipped as a comment"
            advice = "Delete it if it is a comment." if text_first else "Correct it if it is a row."
            self.warnings.append(
                f"{action}: {_lines(marked)}, which starts with # but looks like a row. {advice}"
            )
        if empty:
            self.warnings.append(f"Skipped {_lines(empty)}, whose cells are all empty.")

    def _fits(self, row: Row) -> bool:
        """Whether the row has the table's columns. An unused one at the end may be empty."""
        unused = self.chosen is not None and row.width == self.first.width
        return unused or len(row.cells) == len(self.first.cells)

    def _misfit(self, row: Row) -> InputError:
        """Return the error for a row that has too many columns, or too few."""
        count = len(row.cells)
        advice = "look for a missing value, or start a title or a note with #"
        if self.names and count == len(self.last.cells) == len(self.names) + 1:
            advice = "give each column a heading; R's write.table needs col.names=NA for that"
        return InputError(
            f"line {row.line} has {count} column{'s' * (count > 1)} but line {self.first.line} "
            f"has {len(self.first.cells)}: {advice}"
        )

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


def is_name(cell: str) -> bool:
    """Whether a cell could name a column: it has a letter, and is no number or missing value."""
    return bool(re.search(r"[^\W\d_]", cell)) and not (cell.lower() in MISSING or is_number(cell))


def is_column_name(column: int | str | None) -> bool:
    """Whether a user chose a column by its name, which implies that there is a header."""
    return isinstance(column, str) and not (_POSITION.fullmatch(column) or _RANGE.fullmatch(column))


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells count from 0 or from 1, as the columns of an unnamed data frame do."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def names_rows(name: str) -> bool:
    """Whether a column's name, such as "id", suggests that the column identifies the rows."""
    return bool(_ROW_NUMBERS.fullmatch(name))


def has_index(header: list[str]) -> bool:
    """Whether the first column holds row names: pandas and R leave its heading empty."""
    return header[:1] in ([""], ["Unnamed: 0"])


def _listed(columns: Columns | None) -> list[int | str] | None:
    if columns is None:
        return None
    if isinstance(columns, str):
        columns = [part.strip() for part in columns.split(",")]
    listed = list(columns) if isinstance(columns, Iterable) else []
    if not listed or not all(isinstance(column, str | Integral) for column in listed):
        raise InputError(f"columns must list names or positions, not {columns!r:.60}")
    return listed


def _table_delimiter(lines: list[str]) -> str:
    """Return the delimiter of a table's last three lines, of which the last may be a note."""
    *rows, last = lines
    if len(rows) == 2 and _delimiter([last]) == " " and is_name(last):
        return _delimiter(rows)
    return _delimiter(lines[-2:])


def _delimiter(lines: list[str]) -> str:
    """Return a mark that all of the lines have outside quotes, or else one that the last has."""
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in lines]
    marks = [mark for mark in "\t;," if mark in bare[-1]]
    shared = [mark for mark in marks if mark in bare[0]]
    return (shared or marks or [" "])[0]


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
    cells, width = [cell.strip() for cell in cells], len(cells)
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells, width)


def _split_comment(number: int, text: str, delimiter: str | None = None) -> Row:
    text = text.lstrip().lstrip("#")
    try:
        return _split(number, text, delimiter or _delimiter([text]))
    except InputError:  # a comment may hold anything
        return Row(number, [], 0)


def _lines(numbers: list[int]) -> str:
    more = f" (and {len(numbers) - 1:,} more)" if len(numbers) > 1 else ""
    return f"line {numbers[0]}{more}"
