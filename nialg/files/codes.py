"""Reading a code from text, JSON or an array file."""

import re
from functools import lru_cache
from typing import Any

from numpy.typing import NDArray

from nialg import limits
from nialg.codes.code import Code
from nialg.errors import InputError
from nialg.files.cells import (
    ANSWERS,
    LABEL_NAMES,
    are_headings,
    as_value,
    has_index,
    is_id,
    is_name,
    is_numbering,
)
from nialg.files.tables import Columns, Row, Table, check_options
from nialg.storage.array_files import entry, read_arrays_or_text
from nialg.storage.reading import FilePath, about, as_json, locate
from nialg.storage.sheets import Text

# A bit as np.savetxt and spreadsheets write it. "01" is not one: it may be a word.
_BIT = re.compile(r"([01])(\.0*)?(e[+-]?0+)?", re.IGNORECASE)
# Set notation has a brace or an empty set, which no table has, and no quote, as a JSON object has.
_SETS = re.compile(r'[0-9,;\s$]*+(\\?\{|\\emptyset|∅)[^":\[]*')
# With this many columns, and this many for each row, a table is likelier a raster than a code.
_RASTER_COLUMNS = 1000
_RASTER_RATIO = 50


def read_code(
    path: FilePath,
    *,
    header: bool | None = None,
    columns: Columns | None = None,
    transpose: bool | None = None,
) -> Code:
    """Read a code from a file with one word a line, rows of 0 and 1, sets, JSON or an array.

    The first column is neuron 1, unless the columns are headed x1 to xm: then each is the neuron
    that it names. Repeated words count once. A table may be CSV, .xlsx or Parquet, and an array
    .npy, .npz, .pt, .mat or .mtx, dense or sparse.

    Args:
        path: The file, which may be gzipped. `"file.npz:name"` chooses one of several entries.
        header: Whether a table has a header. By default a first line of names is one.
        columns: The columns of a table that hold the neurons, as names or as positions
            from 0: a list, or a string such as `"a,b"` or `"1-80"`. By default, all of them.
        transpose: True for a raster, with a row for each neuron and a column for each word. A
            table or an array that is far wider than long needs True or False.

    Returns:
        The code.

    Raises:
        InputError: If the file cannot be read for certain. The message names the line.
        LimitError: If the file or the code is past a limit in `nialg.limits`.

    Examples:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "code.csv")
        ...     _ = file.write_text("a;b;c;seen\\n0;0;1;often\\n1;1;0;once\\n")
        ...     read_code(file, columns=["a", "b", "c"])
        Code(['001', '110'])
    """
    file, name = locate(path)
    with about(file):
        contents = read_arrays_or_text(file, name)
        if not isinstance(contents, Text):
            check_options(header, columns, is_table=False)
            # To MATLAB, a number is a matrix too.
            keys = [key for key in contents if contents[key].size > 1] or list(contents)
            return _from_array(contents[entry(contents, name, keys, "one", file)], transpose)
        text = "" if contents.delimiter else contents.content  # a sheet is always a table
        is_sets = _SETS.fullmatch(text) and text.strip() != "{}"  # JSON with no words
        if not is_sets and not re.match(r"\s*[\[{]", text):
            check_options(header, columns, is_table=True)
            return _from_table(contents, header, columns, transpose)
        check_options(header, columns, is_table=False)
        if transpose:
            raise InputError("only a table or an array can be transposed")
        return Code.from_sets(text) if is_sets else _from_json(as_json(text), name)


def _from_array(array: NDArray[Any], transpose: bool | None) -> Code:
    """Return the code in an array of bits, or of whole words."""
    if array.ndim == 2:
        _refuse_raster(len(array), array.shape[1], transpose)
    if transpose and array.dtype.kind == "U" and array.ndim == 1:
        return _transposed(array.tolist())
    return Code(array.T if transpose else array)


def _refuse_raster(rows: int, columns: int, transpose: bool | None) -> None:
    """Refuse what has the shape of a raster, unless the user has said which way round it is."""
    if transpose is None and columns >= max(_RASTER_COLUMNS, _RASTER_RATIO * rows):
        raise InputError(
            f"its shape, {rows:,} x {columns:,}, looks transposed: pass transpose=True "
            "(--transpose) if each row is a neuron, or transpose=False (--no-transpose) if each "
            "row is a word"
        )


def _transposed(rows: list[str]) -> Code:
    """Return the code whose words are the columns of these strings."""
    if len(set(map(len, rows))) > 1:
        raise InputError("the rows differ in length")
    return Code(list(map("".join, zip(*rows, strict=True))))


def _from_json(value: Any, name: str | None) -> Code:
    """Return the code in a list of words, or in an object that holds one."""
    if not isinstance(value, dict):
        value = {"words": value}
    keys = [key for key in (["words", "code"] if name is None else [name]) if key in value]
    if len(keys) != 1 or not isinstance(value[keys[0]], list):
        raise InputError(f'expected a list of words, alone or under the key "{name or "words"}"')
    words, neurons = value[keys[0]], value.get("neurons")
    if not words and neurons is None:
        raise InputError('there are no words: write the empty code as {"neurons": 3, "words": []}')
    if isinstance(neurons, list):
        return _in_named_order(Code(words, neurons=len(neurons)), neurons)
    whole = isinstance(neurons, float) and neurons.is_integer()
    return Code(words, neurons=int(neurons) if whole else neurons)


def _variables(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def _in_named_order(code: Code, names: list[Any]) -> Code:
    """Reorder the neurons if their names are x1 to xm, in any order."""
    columns = {str(name).lower(): column for column, name in enumerate(names, 1)}
    if columns.keys() != set(variables := _variables(code.neurons)):
        return code
    return code.permute(columns[variable] for variable in variables)


def _from_table(
    text: Text, header: bool | None, chosen: Columns | None, transpose: bool | None
) -> Code:
    """Return the code in delimited text."""
    # Counting the lines that start with a bit refuses a large file before it is split.
    starts = sum(f"\n{text.content}".count(f"\n{bit}") for bit in "01")
    limits.enforce("MAX_WORDS", starts, "words", "use a sample of them")
    table = Table(text, _is_header, header, chosen)
    columns = table.columns
    names = [table.names[k] for k in columns] if table.names else []
    if len(columns) == 1 and header is not False:  # a comment may name the bits of whole words
        names = next((row.cells for row in table.comments if _names_neurons(row.cells)), names)
    if chosen is None:
        _refuse_other_columns(names)
    words = {row.line: _word(table, row, columns) for row in table.rows()}
    if not words:
        raise InputError("there are no words in it")
    start, word = next(iter(words.items()))
    for line, other in words.items():
        if len(other) != len(word):
            raise InputError(
                f"words differ in length: line {start} has {len(word)} neurons and line {line} has "
                f"{len(other)}. A spreadsheet may have dropped leading zeros; or, if line {start} "
                "is a header, pass header=True (--header)"
            )
    is_alone = len(words) > 1 and list(words.values()).count(word) == 1
    if table.is_unsettled and table.first.cells == ["0", "1"] and is_alone:  # as pandas heads them
        raise table.doubt_header()
    if transpose:
        return _transposed(list(words.values()))
    if len(columns) > 1 or len(word) > limits.MAX_NEURONS:
        _refuse_raster(len(words), len(word), transpose)
    return _in_named_order(Code(list(words.values())), names)


def _is_header(cells: list[str], below: list[str]) -> bool:
    """Whether the cells can only be a header. A mistyped word must be reported, not dropped."""
    names = cells[has_index(cells) :] or cells
    if len(names) == 1 and is_name(names[0]) and names[0].lower() not in ANSWERS:
        # Without l and o, which are typed for 1 and 0.
        return not re.search("[01]", names[0]) or bool(re.fullmatch(r"[a-km-np-z_]+1", names[0]))
    if is_numbering(names):
        return names[-1] not in ("0", "1")  # 0,1 is a word
    return are_headings(cells, below)


def _is_extra(name: str) -> bool:
    """Whether a column's name suggests that it is no neuron."""
    return name.lower() in LABEL_NAMES or is_id(name)


def _names_neurons(names: list[str]) -> bool:
    """Whether the names are x1 to xm in some order, apart from any label or id."""
    neurons = [name.lower() for name in names if not _is_extra(name)]
    return bool(neurons) and set(neurons) == set(_variables(len(neurons)))


def _refuse_other_columns(names: list[str]) -> None:
    """Refuse a header with a label or an id, or with x1, x2, ... over only some columns."""
    others = [name for name in names if not re.fullmatch(r"[xX][0-9]+", name)]
    numbered = [name for name in names if name not in others]
    if len(numbered) < 2 or not _names_neurons(numbered):
        others = list(filter(_is_extra, others))
    if others:
        raise InputError(
            f"the column {others[0]!r:.40} may be no neuron: list the neurons in columns= "
            "(--columns), by name or by position from 0"
        )


def _word(table: Table, row: Row, columns: list[int]) -> str:
    """Return the word in a row: either one cell that holds all of it, or one cell for each bit."""
    cells = [row.cells[k] for k in columns]
    if len(cells) == 1 and cells[0] and not cells[0].strip("01"):
        return cells[0]
    word = "".join(map(_bit, cells))
    if "?" in word:
        raise table.complain(row, columns[word.index("?")], "; only 0 and 1 are allowed")
    return word


@lru_cache
def _bit(cell: str) -> str:
    """Return the bit that a cell spells, or else "?"."""
    match = _BIT.fullmatch(as_value(cell))
    return match[1] if match else "?"
