"""Reading inputs and labels from delimited text."""

import re
import unicodedata
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nialg.arrays import Floats
from nialg.errors import InputError
from nialg.files.cells import (
    LABEL_NAMES,
    are_headings,
    as_decimal,
    as_value,
    has_index,
    is_id,
    is_missing,
    is_name,
    is_number,
    is_numbering,
)
from nialg.files.tables import HEADER_OPTIONS, IF_HEADER, Columns, Row, Table, is_column_name
from nialg.storage.reading import enforce_memory
from nialg.storage.sheets import UNREAD, Text

_COUNTED_ROWS = 10  # fewer values may count up by chance
_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")


class Contents(NamedTuple):
    """What a file of inputs holds. The `gaps` are those of its `Table`."""

    inputs: NDArray[Any]
    labels: NDArray[Any] | None
    names: tuple[str, ...] | None
    gaps: list[int]


def read_table(
    text: Text, label_column: int | str | None, header: bool | None, columns: Columns | None
) -> Contents:
    """Return the inputs in delimited text, with any labels and names."""
    table = _table(text, label_column, header, columns)
    label = _label_position(table, label_column)
    used = [k for k in table.columns if k != label]
    inputs, typed = _read_rows(table, used, label)
    if not typed:
        raise InputError("there is a header, but no row under it")
    if _may_be_misheaded(table, used, inputs, set(typed.values())):
        raise table.doubt_header()
    if columns is None:
        _refuse_ids(table, used, inputs)
    names = tuple(table.names[k] for k in used) if table.names else None
    return Contents(inputs, None if label is None else _labels(typed), names, table.gaps)


def read_label_table(
    text: Text, label_column: int | str | None, header: bool | None, count: int, gaps: list[int]
) -> NDArray[Any]:
    """Return the labels in a file of their own: one a line, in one column, or as one-hot rows.

    `header` is what the user said of the file of `count` inputs. It holds for this file too if
    this has one line more, unless one of the inputs' `gaps` could account for that line.
    """
    table = Table(text, lambda *_: False)
    headed = (header and not gaps and len(table.body) == count + 1) or None
    is_whole = label_column in (None, " ".join(table.first.cells))
    if table.delimiter == " " and is_whole and _has_spaced_labels(table):
        table = Table(text._replace(delimiter="\t"), lambda *_: False)
    # If only one file has empty lines, they are padding, or else the counts will differ.
    own = [gap for gap in table.gaps if gap <= count]
    if gaps and own and list(filter(None, gaps)) != list(filter(None, own)):
        raise InputError(
            "it has empty lines in other places than the file of inputs, so the labels may be out "
            "of step: fill those lines in, or delete them and their partners in the other file"
        )
    if len(table.last.cells) > 1 or text.header:
        return _label_among_columns(_table(text, label_column, headed, None), label_column)
    typed = [(row.line, row.cells[0]) for row in table.rows()]
    # The heading stands just above the labels, and anything above it is a title.
    heading, *rest = (cell for _, cell in typed[-count - 1 :])
    is_named = heading == label_column or (heading.lower() in LABEL_NAMES and heading not in rest)
    is_lone = len(typed) <= count + 1 and is_name(heading) and not any(map(is_name, rest))
    return _labels(dict(typed[-len(rest) :] if headed or is_named or is_lone else typed))


def _has_spaced_labels(table: Table) -> bool:
    """Whether a label file's spaces lie inside names, such as "guinea pig", and part no columns."""
    top = table.first.cells
    headed = len(top) > 1 and all(map(is_name, top)) and any(n.lower() in LABEL_NAMES for n in top)
    return len(table.last.cells) == 1 or (is_name(table.last.cells[0]) and not headed)


def _label_among_columns(table: Table, label_column: int | str | None) -> NDArray[Any]:
    """Return a table's labels, whatever its other columns hold, or else its one-hot rows."""
    label = _label_position(table, label_column)
    if label is not None or len(table.columns) == 1:  # the only column beside an index
        return _labels(_read_rows(table, [], table.columns[0] if label is None else label)[1])
    if any(is_name(cell) for k, cell in enumerate(table.last.cells) if k in table.columns):
        raise InputError('there are several columns: head the one that has the classes "label"')
    return _read_rows(table, table.columns, None)[0]


def _table(
    text: Text, label_column: int | str | None, header: bool | None, columns: Columns | None
) -> Table:
    """Split the text, and refuse a header that may be a mere comment."""

    def is_header(cells: list[str], below: list[str]) -> bool:
        named = cells[has_index(cells) :]
        rest = [cell for cell in named if cell.lower() not in LABEL_NAMES and cell != label_column]
        return (len(rest) < len(cells) and is_numbering(rest)) or are_headings(cells, below)

    if header is None and is_column_name(label_column):
        header = True
    table = Table(text, is_header, header, columns)
    if table.header is None and table.is_prose and len(table.names) > 1:
        raise InputError(
            f"the comment above line {table.first.line} has a word for each column: "
            f"{HEADER_OPTIONS}"
        )
    return table


def _label_position(table: Table, label_column: int | str | None) -> int | None:
    """Return the position of the column that was chosen as the labels, or is headed as them."""
    if label_column is not None:
        position = table.position(label_column, "label column")
        if position in table.chosen:
            raise InputError(f"the label column {label_column!r} is also among the input columns")
        return position
    found = [
        k
        for k, name in enumerate(table.names)
        if name.lower() in LABEL_NAMES and k not in table.chosen
    ]
    if len(found) > 1:
        raise InputError(
            f"line {table.first.line} has several label columns, at {found} counting from 0: "
            "choose one with label_column= (--label-column)"
        )
    return found[0] if found else None


def _read_rows(table: Table, used: list[int], label: int | None) -> tuple[Floats, dict[int, str]]:
    """Return the numbers in the `used` columns, and the label that is typed on each line."""
    enforce_memory(8 * len(table.body) * len(used))
    inputs = np.empty((len(table.body), len(used)))
    typed: dict[int, str] = {}
    commas: dict[int, str] = {}  # of each line, a cell whose comma is surely decimal, if one is
    has_point = False
    for row in table.rows():
        cells = [row.cells[k] for k in used]
        inputs[len(typed)] = _numbers(table, row, used, cells)
        typed[row.line] = "" if label is None else row.cells[label]
        joined = "".join(cells)
        has_point |= "." in joined
        if "," in joined:
            marked = [cell for cell in cells if "," in cell]
            commas[row.line] = next(filterfalse(_THOUSANDS.fullmatch, marked), marked[0])
    if commas and (has_point or all(map(_THOUSANDS.fullmatch, commas.values()))):
        raise InputError(
            f"line {min(commas)} has {commas[min(commas)]!r:.40}, whose comma may mark decimals "
            "or thousands: write numbers with a decimal point and no grouping"
        )
    return inputs[: len(typed)], typed


def _numbers(table: Table, row: Row, used: list[int], cells: list[str]) -> Floats:
    """Return the `cells` in a row's `used` columns as numbers, and refuse any that is none."""
    try:
        values = np.array(cells, np.float64)
    except ValueError:
        values = np.array([float(c) if is_number(c) else np.nan for c in map(as_value, cells)])
    finite = np.isfinite(values)
    if finite.all():
        return values
    cell = cells[finite.argmin()]
    hint = ""
    if re.fullmatch(r"[+-]?\d{1,3}([,.'\s]\d{3})+([,.]\d+)?", cell):
        hint = "; write numbers without thousands separators"
    elif is_name(cell) and cell[0].isalpha():
        hint = "; name a column of classes in label_column= (--label-column)"
    raise table.complain(row, used[finite.argmin()], f", not a finite number{hint}")


def _may_be_misheaded(table: Table, used: list[int], inputs: Floats, classes: set[str]) -> bool:
    """Whether the first line could be the header as well as an input, and the user has not said."""
    cells = table.first.cells
    if table.is_unsettled:
        beside_label = [cells[k] for k in used] if len(used) > 1 else []
        return _counts_columns(cells) or _counts_columns(beside_label) or _stands_apart(inputs)
    # As in 0,1,target, where "target" is also a class.
    has_class = any(name in classes for name in table.names if is_name(name))
    return table.header is None and has_class and any(map(is_number, table.names))


def _counts_columns(cells: list[str]) -> bool:
    """Whether the cells count from 0 as pandas does, or are three or more that count from 1."""
    return is_numbering(cells) and (len(cells) > 2 or "0" in cells)


@np.errstate(all="ignore")
def _stands_apart(inputs: Floats) -> bool:
    """Whether the first row is in order and unlike the others, as wavelengths over spectra are."""
    top = inputs[0]
    rest = inputs[1:]
    steps = np.diff(inputs[:2])
    # Any two numbers rise or fall, so of two only rising counts, and only beside fractions.
    is_long = len(top) > 2
    if min(inputs.shape) < 2 or not ((steps[0] > 0).all() or (is_long and (steps[0] < 0).all())):
        return False
    is_even = [np.allclose(row, row[0]) for row in steps]
    is_unlike = is_long and (is_even == [True, False] or top.min() > rest.max())
    return bool(is_unlike or (not (top % 1).any() and (rest % 1).any(axis=1).all()))


def _refuse_ids(table: Table, used: list[int], inputs: Floats) -> None:
    """Refuse an input column that is headed as an id, or a first one that counts the rows."""
    is_large = len(used) > 1 and len(inputs) >= _COUNTED_ROWS
    counts_rows = is_large and (inputs[1:, 0] == inputs[:-1, 0] + 1).all()
    for k in used:
        if counts_rows or (table.names and is_id(table.names[k])):
            name = f"{table.names[k]!r:.40}" if table.names else f"at position {k}"
            raise InputError(
                f"the column {name} may only identify the rows: list the inputs in columns= "
                "(--columns), by name or by position from 0"
            )


def _labels(cells: dict[int, str]) -> NDArray[Any]:
    """Return the labels on the given lines: as numbers if that loses nothing, or else as typed."""
    lines = {cell: line for line, cell in reversed(cells.items())}  # where each first stands
    if "" in lines:
        raise InputError(f"line {lines['']} has no label")
    for kind in filter(UNREAD.fullmatch, lines):
        raise InputError(f"line {lines[kind]} has {kind} as its label, not a number or text")
    typed = list(cells.values())
    enforce_memory(4 * len(typed) * max(map(len, lines), default=0))
    if not all(map(is_number, lines)):
        _refuse_text_among_numbers(typed, lines)
        # An accent can be stored in two ways, which must not split one class in two.
        return np.array([unicodedata.normalize("NFC", cell) for cell in typed])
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
    missing = all(map(is_missing, texts))
    stray = len(texts) == 1 and len(typed) > 2 and is_name(texts[0])
    if len(texts) < len(typed) and (missing or stray):
        advice = IF_HEADER * (lines[texts[0]] == 1 and not missing)
        kind = "missing value" if missing else "label"
        raise InputError(
            f"line {lines[texts[0]]} has the {kind} {texts[0]!r:.40} among numbers{advice}"
        )
