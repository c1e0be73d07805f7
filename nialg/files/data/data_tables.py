"""Reading inputs and labels from delimited text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.files.tables import (
    HEADER_OPTIONS,
    IF_HEADER,
    LABEL_NAMES,
    MISSING,
    Columns,
    Row,
    Table,
    as_decimal,
    has_index,
    is_column_name,
    is_name,
    is_number,
    is_numbering,
    names_rows,
)
from nialg.storage.reading import enforce_memory


def read_table(
    data: bytes, label_column: int | str | None, header: bool | None, columns: Columns | None
) -> tuple[Floats, NDArray[Any] | None, tuple[str, ...] | None, list[str]]:
    """Return a table's inputs, its labels or None, the inputs' names or None, and warnings."""
    if header is None and is_column_name(label_column):
        header = True
    table = Table(data, lambda cells: _is_header(cells, label_column), header, columns)
    first, undecided = table.first, header is None and not table.names
    if undecided and len(first.cells) > 2 and is_numbering(first.cells):
        raise InputError(
            f"line {first.line} counts {', '.join(first.cells[:3])}, ..., so it may be a header or "
            f"an input: {HEADER_OPTIONS}"
        )
    label = _label_position(table, label_column)
    used = [k for k in table.default_columns() if k != label]
    enforce_memory(8 * table.most_rows * len(used))
    inputs = np.empty((table.most_rows, len(used)))
    numbers, labels, count = _Numbers(table, used), {}, 0
    for count, row in enumerate(_rows(table, used, label), 1):
        inputs[count - 1] = numbers.read(row)
        if label is not None:
            labels[row.line] = row.cells[label]
    if not count:
        raise InputError("there is a header, but no row under it")
    numbers.check_commas()
    inputs = inputs[:count]
    names = tuple(table.names[k] for k in used) if table.names else None
    warnings, typed = table.warnings, list(labels.values())
    if undecided:
        warnings += _header_doubts(table, used, inputs, typed)
    elif header is None and label is not None and table.names[label] in typed:
        warnings.append(
            f"Line {first.line} was read as the header, but {table.names[label]!r:.40} is also a "
            f"class: {HEADER_OPTIONS}."
        )
    if columns is None and (name := next(filter(names_rows, names or ()), None)):
        warnings.append(
            f"The column {name!r:.40} was read as an input. If it only identifies the rows, list "
            "the inputs in columns= (--columns)."
        )
    return inputs, None if label is None else _labels(labels), names, warnings


def read_label_table(
    data: bytes, label_column: int | str | None, header: bool | None, inputs: int
) -> NDArray[Any]:
    """Return the labels in a file of their own: one a line, in one column, or as one-hot rows.

    `header` is what the user said of the inputs' file. It holds for this file too if this has one
    line more than there are `inputs`. A line lost here leaves too few labels, which is refused.
    """
    table = Table(data, lambda cells: False)
    headed = (header and table.most_rows - len(table.comments) == inputs + 1) or None
    if table.delimiter == " " and _has_spaced_labels(table, label_column):
        table = Table(data, lambda cells: False, delimiter="\t")
    if len(table.last.cells) > 1:
        return _label_among_columns(data, label_column, headed)
    cells = {row.line: row.cells[0] for row in table.rows()}
    typed = list(cells.values())
    # The heading stands just above the labels, and anything above it is a title.
    at = max(0, len(typed) - inputs - 1)
    heading, *rest = typed[at:]
    named = heading == label_column or (heading.lower() in LABEL_NAMES and heading not in rest)
    lone = not at and is_name(heading) and not any(map(is_name, rest))
    start = at + 1 if headed or (rest and (named or lone)) else 0
    return _labels(dict(list(cells.items())[start:]))


def _has_spaced_labels(table: Table, label_column: int | str | None) -> bool:
    """Whether a label file's spaces lie inside names, such as "guinea pig", and part no columns."""
    top, last = table.first.cells, table.last.cells
    if label_column not in (None, " ".join(top)):
        return False
    if len(last) == 1:  # any spaces are in other labels, or in a title
        return is_name(last[0]) or is_name(top[0])
    headed = len(top) > 1 and all(map(is_name, top)) and any(n.lower() in LABEL_NAMES for n in top)
    return is_name(last[0]) and not headed


def _label_among_columns(
    data: bytes, label_column: int | str | None, header: bool | None
) -> NDArray[Any]:
    """Return a table's labels, whatever its other columns hold, or else its one-hot rows."""
    header = header or is_column_name(label_column) or None
    table = Table(data, lambda cells: _is_header(cells, label_column), header)
    label = _label_position(table, label_column)
    others = table.default_columns()
    if label is None and len(others) == 1:
        label = others[0]  # beside an index
    if label is not None:
        return _labels({row.line: row.cells[label] for row in _rows(table, [], label)})
    if any(is_name(table.last.cells[k]) for k in others if k < len(table.last.cells)):
        raise InputError('there are several columns: head the one that has the classes "label"')
    return read_table(data, None, header, None)[0]


def _rows(table: Table, used: list[int], label: int | None) -> Iterator[Row]:
    # In a column of numbered classes, "#1" is a row that was commented out.
    numbered = label == 0 and is_number(table.last.cells[0])
    return table.rows(text_first=0 not in used and not numbered)


def _is_header(cells: list[str], label_column: int | str | None) -> bool:
    """Whether the cells can only be a header, and no input."""
    named = cells[has_index(cells) :]
    rest = [cell for cell in named if cell.lower() not in LABEL_NAMES and cell != label_column]
    if len(rest) < len(cells) and is_numbering(rest):
        return True
    return bool(named) and all(map(is_name, named))


def _header_doubts(table: Table, used: list[int], inputs: Floats, labels: list[str]) -> list[str]:
    """Return warnings for the lines that may be a header, in a table that was read without one."""
    cells = table.first.cells
    warnings = [
        f"Line {row.line} was skipped as a comment, but has a name for each column: "
        f"{HEADER_OPTIONS}."
        for row in table.comments
        if len(row.cells) == len(cells) > 1 and all(map(is_name, row.cells))
    ]
    if len(inputs) < 2 or not used:
        return warnings
    top, rest = inputs[0], inputs[1:]
    with np.errstate(all="ignore"):
        steps, next_steps = np.diff(top), np.diff(rest[0])
        even = np.allclose(steps, steps[:1]) and not np.allclose(next_steps, next_steps[:1])
    rising = len(top) > 1 and (steps > 0).all()
    ordered = len(top) > 2 and (rising or (steps < 0).all())
    whole = all(cells[k].isdecimal() for k in used)
    # 0,1 is an ordinary input beside a label that other rows have too.
    ordinary = len(used) < 2 or (len(used) == 2 and labels and labels[0] in labels[1:])
    beside = [] if ordinary else [cells[k] for k in used]
    if any(part[:1] == ["0"] and is_numbering(part) for part in (cells, beside)):
        cause = "counts from 0, as pandas heads unnamed columns"
    elif (rising or ordered) and whole and (rest % 1).any(axis=1).all():
        cause = "is the only line of whole numbers, and they are in order"
    elif ordered and (even or top.min() > rest.max()):
        cause = "holds numbers in order, unlike the rows under it"
    else:
        return warnings
    return [
        *warnings,
        f"Line {table.first.line} was read as an input, but it {cause}: {HEADER_OPTIONS}.",
    ]


def _label_position(table: Table, label_column: int | str | None) -> int | None:
    """Return the position of the column that was chosen as the labels, or is headed as them."""
    inputs = table.chosen or ()
    if label_column is not None:
        if (position := table.position(label_column, "label column")) in inputs:
            raise InputError(f"the label column {label_column!r} is also among the input columns")
        return position
    found = [k for k, name in enumerate(table.names) if name.lower() in LABEL_NAMES]
    found = [k for k in found if k not in inputs]
    if len(found) > 1:
        raise InputError(
            f"line {table.first.line} has several label columns, at {found} counting from 0: "
            "choose one with label_column= (--label-column)"
        )
    return found[0] if found else None


def _labels(cells: dict[int, str]) -> NDArray[Any]:
    """Return the labels on the given lines: as numbers if that loses nothing, or else as typed."""
    lines = {cell: line for line, cell in reversed(cells.items())}  # where each first stands
    if "" in lines:
        raise InputError(f"line {lines['']} has no label")
    typed = list(cells.values())
    enforce_memory(4 * len(typed) * max(map(len, lines), default=0))
    if not all(map(is_number, lines)):
        _refuse_text_among_numbers(typed, lines)
        # An accent can be stored in two ways, which must not split one class in two.
        composed = {cell: unicodedata.normalize("NFC", cell) for cell in lines}
        return np.array([composed[cell] if composed[cell] in lines else cell for cell in typed])
    values = np.array([as_decimal(cell) for cell in typed], np.float64)
    whole = (values == np.round(values)).all()
    coded = not whole or any(re.fullmatch(r"\d+[eE]\d+", cell) for cell in lines)
    merged = coded and len(np.unique(values)) < len(lines)  # 1.1 and 1.10, or 3E4 and 30E3
    padded = any(re.match(r"[+-]?0\d|.*_", cell) for cell in lines)  # 007; float() ignores a _
    if merged or padded or not (np.abs(values) < 2**53).all():
        return np.array(typed)
    return values.astype(np.int64) if whole else values


def _refuse_text_among_numbers(typed: list[str], lines: dict[str, int]) -> None:
    """Refuse missing values among numbered classes, and one stray name."""
    texts = [cell for cell in typed if not is_number(cell)]
    missing = all(cell.lower() in MISSING for cell in texts)
    stray = len(texts) == 1 and len(typed) > 2 and is_name(texts[0])
    if len(texts) < len(typed) and (missing or stray):
        advice = IF_HEADER * (lines[texts[0]] == 1 and not missing)
        kind = "missing value" if missing else "label"
        raise InputError(
            f"line {lines[texts[0]]} has the {kind} {texts[0]!r:.40} among numbers{advice}"
        )


class _Numbers:
    """Reads rows of numbers, and accepts decimal commas only if the file leaves no doubt."""

    def __init__(self, table: Table, columns: list[int]) -> None:
        self._table, self._columns = table, columns
        self._comma: tuple[int, str] | None = None  # the first cell with a comma, and its line
        self._has_point = False
        self._certain = False  # whether some comma cannot be grouping thousands

    def read(self, row: Row) -> Floats:
        """Return the numbers in the row's input columns."""
        cells = [row.cells[k] for k in self._columns]
        text = "".join(cells)
        self._has_point |= "." in text
        if "," in text:
            marked = [cell for cell in cells if "," in cell]
            self._comma = self._comma or (row.line, marked[0])
            self._certain |= not all(re.fullmatch(r"[+−-]?[1-9]\d{0,2},\d{3}", c) for c in marked)
        try:
            values = np.array(cells, np.float64)
        except ValueError:
            values = np.array([float(as_decimal(c)) if is_number(c) else np.nan for c in cells])
        if not (finite := np.isfinite(values)).all():
            cell, hint = cells[finite.argmin()], ""
            if re.fullmatch(r"[+-]?\d{1,3}([,.'\s]\d{3})+([,.]\d+)?", cell):
                hint = "; write numbers without thousands separators"
            elif is_name(cell) and cell[0].isalpha():
                hint = "; name a column of classes in label_column= (--label-column)"
            column = self._columns[finite.argmin()]
            raise self._table.complain(row, column, f", not a finite number{hint}")
        return values

    def check_commas(self) -> None:
        """Once all rows are read, refuse commas that could be grouping thousands."""
        if self._comma and (self._has_point or not self._certain):
            raise InputError(
                f"line {self._comma[0]} has {self._comma[1]!r:.40}, whose comma may mark decimals "
                "or thousands: write numbers with a decimal point and no grouping"
            )
