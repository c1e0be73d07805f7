"""Reading a code from text, JSON or an array file."""

import re
from typing import Any

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.words import neuron_count
from nialg.errors import InputError
from nialg.formats.binary import contents, entry, read_arrays
from nialg.formats.files import FilePath, about, as_json, locate, no_entries, read_bytes
from nialg.formats.tables import Row, Table, has_index, is_name, is_numbering, same_width

# As np.savetxt and spreadsheets write a bit. "01" is not one: it may be a word.
_BIT = re.compile(r"([01])([.,]0*)?(e[+-]?0+)?", re.IGNORECASE)
_SPELLINGS = {"0": "0", "1": "1", "false": "0", "true": "1"}


def read_code(path: FilePath) -> Code:
    """The code in a file: one word a line, rows of 0 and 1, JSON, or a saved array.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "code.csv").write_text("a;b;c\\n0;0;1\\n1;1;0\\n")
    ...     read_code(pathlib.Path(folder, "code.csv"))
    Code(['001', '110'])
    """
    file, name = locate(path)
    with about(file):
        data = read_bytes(file)
        if (arrays := read_arrays(data)) is not None:
            if name is None and len(arrays) != 1:
                raise InputError(f"it holds {contents(arrays)}: choose one as {file.name}:NAME")
            return Code(entry(arrays, next(iter(arrays)) if name is None else name))
        if re.match(rb"(\xef\xbb\xbf)?\s*[\[{]", data):
            return _from_json(as_json(data), name)
        no_entries(name)
        return _from_table(Table(data))


def _from_json(value: Any, name: str | None) -> Code:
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


def _in_named_order(code: Code, names: list[Any]) -> Code:
    """Columns named x1 to xm are those neurons, in whatever order they come."""
    columns = {str(name).lower(): column for column, name in enumerate(names, 1)}
    variables = [f"x{number}" for number in range(1, code.neurons + 1)]
    if columns.keys() != set(variables):
        return code
    return code.permute(columns[variable] for variable in variables)


def _from_table(table: Table) -> Code:
    limits.enforce("MAX_WORDS", table.most_rows - 1, "words", "use a sample of them")
    words: list[str] = []
    names: list[str] = []
    first, skipped, start = None, 0, 0
    for row in table:
        if first is None:
            first = row
            if _is_header(row.cells):
                skipped = int(has_index(row.cells))
                names = row.cells[skipped:]
                continue
        same_width(row, first)
        word = _word(row, skipped)
        if not words:
            start = row.line
            neuron_count(len(word))
        elif len(word) != len(words[0]):
            raise InputError(
                f"words differ in length: line {start} has {len(words[0])} neurons and line "
                f"{row.line} has {len(word)} (a spreadsheet may have dropped leading zeros)"
            )
        words.append(word)
    if not words:
        raise InputError("there are no words in it")
    return _in_named_order(Code(words), names)


def _is_header(cells: list[str]) -> bool:
    """Never true of a mistyped word, which must be reported and not dropped."""
    names = cells[has_index(cells) :] or cells
    if len(names) == 1 and is_name(names[0]):
        return not re.search("[01]", names[0]) or bool(re.fullmatch(r"[a-km-np-z_]+1", names[0]))
    if is_numbering(names):
        return names[-1] not in ("0", "1")  # "0,1" is a word
    return all(map(is_name, names))


def _word(row: Row, skipped: int) -> str:
    cells = row.cells[skipped:]
    if len(cells) == 1 and not cells[0].strip("01"):
        return cells[0]
    bits = []
    for column, cell in enumerate(cells, skipped + 1):
        if bit := _SPELLINGS.get(cell.lower()):
            bits.append(bit)
        elif (match := _BIT.fullmatch(cell)) and (len(cells) > 1 or "," not in cell):
            bits.append(match[1])
        elif len(cells) == 1:
            stray = cell.lstrip("01")
            raise InputError(
                f"line {row.line} has {stray[0]!r} at neuron {len(cell) - len(stray) + 1}; "
                "only 0 and 1 are allowed"
            )
        else:
            found = f"{cell!r:.40}" if cell else "nothing"
            raise InputError(
                f"line {row.line} has {found} in column {column}; only 0 and 1 are allowed"
            )
    return "".join(bits)
