"""Excel and Parquet files as the delimited text that they stand for, so one reader takes all."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from datetime import date, time
from numbers import Number
from typing import Any, NamedTuple

from nialg.errors import InputError
from nialg.extras import require
from nialg.storage.reading import enforce_memory, no_entries, open_zip, reading

UNREAD = re.compile("<(bytes|list|dict|timedelta)>", re.IGNORECASE)  # what `_plain` makes of these
_CELL_BYTES = 96  # a cell as a Python object, and in a few copies of the text
_NOTES = re.compile(r"read[ _-]?me|about|info|(note|remark|comment|description)s?", re.IGNORECASE)


class Text(NamedTuple):
    """A file's text, with its delimiter and whether it has a header, if its format tells."""

    content: str
    delimiter: str | None = None
    header: bool | None = None
    in_float32: tuple[int, ...] = ()  # the positions of the columns that were stored so


def read_sheet(data: bytes, name: str | None) -> Text | None:
    """Return a Parquet file's table or the sheet `name` of a workbook, or else None."""
    if data.startswith(b"PAR1") and b"\0" in data:
        no_entries(name)
        return _parquet(data)
    if data.startswith(b"PK\3\4") and "xl/workbook.xml" in open_zip(data).namelist():
        return _workbook(data, name)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old .xls file, or has a password: save it as plain .xlsx")
    return None


def _workbook(data: bytes, name: str | None) -> Text:
    openpyxl = require("openpyxl", "formats")
    with reading("Excel workbook"), warnings.catch_warnings(action="ignore"):
        # A formula gives the value that Excel stored for it, and is not evaluated.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if name is None:
            found = [title for title, sheet in sheets.items() if any(map(any, _rows(sheet)))]
            found = [title for title in found if not _NOTES.fullmatch(title)] or found
        else:
            found = [title for title in sheets if title == name]
        if len(found) != 1:
            raise InputError(
                f"it has the sheets {', '.join(map(repr, sheets)):.200}: choose one that holds a "
                "table, as FILE:NAME"
            )
        rows = list(_rows(sheets[found[0]]))
    width = max(map(len, rows), default=0)
    enforce_memory(_CELL_BYTES * len(rows) * width)
    rows = [row + [""] * (width - len(row)) for row in rows]
    margin = next((k for k in range(width) if any(row[k] for row in rows)), 0)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(row[margin:] for row in rows)
    return Text(text.getvalue(), "\t")


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        enforce_memory(_CELL_BYTES * cells)
        yield list(map(_shown, row))


def _shown(cell: Any) -> str:
    """Return a cell's value in full. The format 0000 shows the number 110 as the word 0110."""
    if cell.value is None:
        return ""
    text = str(_plain(cell.value))
    is_padded = text.isdigit() and set(cell.number_format) == {"0"}
    return text.zfill(len(cell.number_format)) if is_padded else text


def _parquet(data: bytes) -> Text:
    parquet = require("pyarrow.parquet", "formats")
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC)
    with reading("Parquet file"):
        file = parquet.ParquetFile(io.BytesIO(data))
        enforce_memory(_CELL_BYTES * file.metadata.num_rows * file.metadata.num_columns)
        # pandas stores an index without a name as __index_level_0__.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        writer.writerow(map(_plain, names))
        for batch in file.iter_batches(1024, columns=names, use_threads=False):
            writer.writerows(zip(*map(_values, batch.columns), strict=True))
            enforce_memory(4 * text.tell())
        kinds = [str(field.type) for field in file.schema_arrow if field.name in names]
    in_float32 = tuple(k for k, kind in enumerate(kinds) if kind == "float")
    return Text(text.getvalue(), "\t", header=True, in_float32=in_float32)


def _values(column: Any) -> list[Any]:
    """Return a Parquet column's cells. "NA" marks a missing number, but could name a class."""
    missing = "" if "string" in str(column.type) else "NA"
    return [missing if value is None else _plain(value) for value in column.to_pylist()]


def _plain(value: object) -> object:
    """Return a number as it is, text on one line, and of anything else only its kind."""
    if isinstance(value, int | float | Number):
        return value
    if isinstance(value, str | date | time):
        return " ".join(str(value).splitlines())
    return f"<{type(value).__name__}>"
