"""Reading a code from text, JSON or an array file."""

import re
import warnings
from typing import Any

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.words import neuron_count
from nialg.errors import AssumptionWarning, InputError
from nialg.files.tables import (
    HEADER_OPTIONS,
    IF_HEADER,
    LABEL_NAMES,
    Columns,
    Row,
    Table,
    check_options,
    has_index,
    is_name,
    is_numbering,
    names_rows,
)
from nialg.storage.array_files import entry, read_arrays
from nialg.storage.reading import FilePath, about, as_json, as_text, locate, no_entries, read_bytes

# A bit as np.savetxt and spreadsheets write it. "01" is not one: it may be a word.
_BIT = re.compile(r"([01])([.,]0*)?(e[+-]?0+)?", re.IGNORECASE)
# Set notation has a brace or an empty set, which no table has, and no quote, as a JSON object has.
_SETS = re.compile(rb'(\xef\xbb\xbf)?[0-9,;\s$]*+(\\?\{|\\emptyset|\xe2\x88\x85)[^":\[]*')
_SPELLINGS = {"0": "0", "1": "1", "false": "0", "true": "1"}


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

    Warns:
        AssumptionWarning: If a line or a column has two readings.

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
        data = read_bytes(file)
        arrays, is_json = read_arrays(data), re.match(rb"(\xef\xbb\xbf)?\s*[\[{]", data)
        is_sets = _SETS.fullmatch(data) and data.strip() != b"{}"  # which is JSON with no words
        check_options(header, columns, is_table=arrays is None and not (is_json or is_sets))
        if arrays is not None:
            return Code(arrays[entry(arrays, name, list(arrays), "one", file)])
        if is_sets:
            no_entries(name)
            return Code.from_sets(as_text(data))
        if is_json:
            return _from_json(as_json(data), name)
        no_entries(name)
        table = Table(data, _is_header, header, columns, names_all=_names_neurons)
        code = _from_table(table, header)
    for warning in table.warnings:
        warnings.warn(f"{file}: {warning}", AssumptionWarning, stacklevel=2)
    return code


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


def _from_table(table: Table, header: bool | None) -> Code:
    """Return the code in a table, and add to the table's warnings."""
    limits.enforce("MAX_WORDS", table.most_rows, "words", "use a sample of them")
    columns = table.default_columns()
    names = [table.names[k] for k in columns] if table.names else []
    doubted = names
    for comment in table.comments if header is not False and len(names) < 2 else ():
        if len(columns) == 1 and _names_neurons(comment.cells):  # the bits of a whole word
            doubted = names = comment.cells
        elif len(comment.cells) == len(columns) > 1:
            doubted = comment.cells
    if table.chosen is None:
        table.warnings += _name_doubts(doubted)
    words: list[str] = []
    start = 0
    for row in table.rows(text_first=0 not in columns):
        word = _word(table, row, columns)
        if not words:
            start = row.line
            neuron_count(len(word))
        elif len(word) != len(words[0]):
            raise InputError(
                f"words differ in length: line {start} has {len(words[0])} neurons and line "
                f"{row.line} has {len(word)}. A spreadsheet may have dropped leading zeros; or, if "
                f"line {start} is a header, pass header=True (--header)"
            )
        words.append(word)
    if not words:
        raise InputError("there are no words in it")
    if header is None and table.first.cells == ["0", "1"] and words[1:] and "01" not in words[1:]:
        table.warnings.append(
            f"Line {start} was read as the word 01, but it is also how pandas heads two columns: "
            f"{HEADER_OPTIONS}."
        )
    return _in_named_order(Code(words), names)


def _is_header(cells: list[str]) -> bool:
    """Whether the cells can only be a header. A mistyped word must be reported, not dropped."""
    names = cells[has_index(cells) :] or cells
    if len(names) == 1 and is_name(names[0]):
        return not re.search("[01]", names[0]) or bool(re.fullmatch(r"[a-km-np-z_]+1", names[0]))
    if is_numbering(names):
        return names[-1] not in ("0", "1")  # 0,1 is a word
    return all(map(is_name, names))


def _is_extra(name: str) -> bool:
    """Whether a column's name suggests that it is no neuron."""
    return name.lower() in LABEL_NAMES or names_rows(name)


def _names_neurons(names: list[str]) -> bool:
    """Whether the names are x1 to xm in some order, apart from any label or id."""
    neurons = [name.lower() for name in names if not _is_extra(name)]
    return bool(neurons) and set(neurons) == set(_variables(len(neurons)))


def _name_doubts(names: list[str]) -> list[str]:
    """Return warnings for columns that may not be the neurons as which they are read."""
    advice = "list the neurons in columns= (--columns)"
    extra = [name for name in names if _is_extra(name)]
    if _names_neurons(names):
        if extra:
            raise InputError(f"the header has {extra[0]!r:.40} beside x1, x2, ...: {advice}")
        return []
    if extra and len(names) > 1:
        return [f"The column {extra[0]!r:.40} was read as a neuron. If it is none, {advice}."]
    numbered = [name for name in names if re.fullmatch(r"[xX][0-9]+", name)]
    if 1 < len(numbered) < len(names) and _names_neurons(numbered):
        return [f"Only some columns are headed x1, x2, ..., so all were read in order: {advice}."]
    return []


def _word(table: Table, row: Row, columns: list[int]) -> str:
    """Return the word in a row: either one cell that holds all of it, or one cell for each bit."""
    if len(columns) == 1 and (cell := row.cells[columns[0]]):
        if not (stray := cell.lstrip("01")):
            return cell
        if "," in cell or not (cell.lower() in _SPELLINGS or _BIT.fullmatch(cell)):
            raise InputError(
                f"line {row.line} has {stray[0]!r} at neuron {len(cell) - len(stray) + 1}; "
                f"only 0 and 1 are allowed{IF_HEADER * (row.line == table.first.line)}"
            )
    bits = []
    for column in columns:
        cell = row.cells[column]
        if bit := _SPELLINGS.get(cell.lower()):
            bits.append(bit)
        elif match := _BIT.fullmatch(cell):
            bits.append(match[1])
        else:
            raise table.complain(row, column, "; only 0 and 1 are allowed")
    return "".join(bits)
