"""Reading a code from text, JSON or an array file."""

import re
from functools import lru_cache
from typing import Any

from nialg import limits
from nialg.codes.code import Code
from nialg.errors import InputError
from nialg.files.tables import (
    LABEL_NAMES,
    Columns,
    Row,
    Table,
    are_headings,
    as_decimal,
    check_options,
    has_index,
    is_id,
    is_name,
    is_numbering,
)
from nialg.storage.array_files import entry, read_arrays_or_text
from nialg.storage.reading import FilePath, about, as_json, locate, no_entries

# A bit as np.savetxt and spreadsheets write it. "01" is not one: it may be a word.
_BIT = re.compile(r"([01])(\.0*)?(e[+-]?0+)?", re.IGNORECASE)
# Set notation has a brace or an empty set, which no table has, and no quote, as a JSON object has.
_SETS = re.compile(r'[0-9,;\s$]*+(\\?\{|\\emptyset|∅)[^":\[]*')


def read_code(
    path: FilePath, *, header: bool | None = None, columns: Columns | None = None
) -> Code:
    """Read a code from a file with one word a line, rows of 0 and 1, sets, JSON or an array.

    The first column is neuron 1, unless the columns are headed x1 to xm: then each is the neuron
    that it names. Repeated words count once.

    Args:
        path: The file, which may be gzipped. `"file.npz:name"` chooses one of several entries.
        header: Whether delimited text has a header. By default a first line of names is one.
        columns: The columns of delimited text that hold the neurons, as names or as positions
            from 0: a list, or a string such as `"a,b"` or `"1-80"`. By default, all of them.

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
        contents = read_arrays_or_text(file)
        if not isinstance(contents, str):
            check_options(header, columns, is_table=False)
            return Code(contents[entry(contents, name, list(contents), "one", file)])
        is_sets = _SETS.fullmatch(contents) and contents.strip() != "{}"  # JSON with no words
        is_json = not is_sets and re.match(r"\s*[\[{]", contents)
        check_options(header, columns, is_table=not (is_sets or is_json))
        if is_json:
            return _from_json(as_json(contents), name)
        no_entries(name)
        return Code.from_sets(contents) if is_sets else _from_table(contents, header, columns)


def _from_json(value: Any, name: str | None) -> Code:
    """Return the code in a list of words, or in an object that holds one."""
    if not isinstance(value, dict):
        no_entries(name)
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


def _from_table(text: str, header: bool | None, chosen: Columns | None) -> Code:
    """Return the code in delimited text."""
    # Counting the lines that start with a bit refuses a large file before it is split.
    starts = sum(text.count(f"\n{bit}") + text.startswith(bit) for bit in "01")
    limits.enforce("MAX_WORDS", starts, "words", "use a sample of them")
    table = Table(text, _is_header, header, chosen)
    columns = table.columns
    names = [table.names[k] for k in columns] if table.names else []
    if len(columns) == 1 and header is not False:  # a comment may name the bits of whole words
        names = next((row.cells for row in table.comments if _names_neurons(row.cells)), names)
    if chosen is None:
        _refuse_other_columns(names)
    words = {
        row.line: _word(table, row, columns) for row in table.rows(text_first=0 not in columns)
    }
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
    return _in_named_order(Code(list(words.values())), names)


def _is_header(cells: list[str], below: list[str]) -> bool:
    """Whether the cells can only be a header. A mistyped word must be reported, not dropped."""
    names = cells[has_index(cells) :] or cells
    if len(names) == 1 and is_name(names[0]):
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
    match = _BIT.fullmatch(as_decimal(cell))
    return match[1] if match else "?"
