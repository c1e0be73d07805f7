"""What one cell of a table spells: a number, a name or a missing value."""

import re

# Not "y", which is as often a coordinate.
LABEL_NAMES = ("label", "labels", "class", "classes", "target", "targets")
ANSWERS = {"n": "0", "no": "0", "y": "1", "yes": "1"}  # bits in a row, but names in a header

_ID = re.compile(r"(?i:(.*[\W_])?id|index|idx|row|unnamed: .*)|.*[a-z]I[dD]")
_MISSING = {"na", "n/a", "#n/a", "null", "none", "?", "-"}


def as_decimal(cell: str) -> str:
    """Respell a truth value, a decimal comma or a typeset minus sign as `float` expects it."""
    return {"false": "0", "true": "1"}.get(cell.lower(), cell).replace(",", ".").replace("−", "-")


def as_value(cell: str) -> str:
    """Respell a cell that must be a number, where yes is 1 and no is 0."""
    return ANSWERS.get(cell.lower()) or as_decimal(cell)


def is_number(cell: str) -> bool:
    """Whether a cell is a number or a truth value."""
    try:
        float(as_decimal(cell))
    except ValueError:
        return False
    return True


def is_missing(cell: str) -> bool:
    """Whether a cell stands for a missing value. "Na" is sodium."""
    return cell.lower() in _MISSING and cell != "Na"


def is_name(cell: str) -> bool:
    """Whether a cell could name a column: it has a letter, and is no number or missing value."""
    is_error = cell.startswith("#") and cell.isupper()  # a spreadsheet's, such as #VALUE!
    return any(map(str.isalpha, cell)) and not (is_missing(cell) or is_number(cell) or is_error)


def is_id(name: str) -> bool:
    """Whether a column's name, such as "id", suggests that the column identifies the rows."""
    return bool(_ID.fullmatch(name))


def has_index(header: list[str]) -> bool:
    """Whether the first column holds row names: pandas and R leave its heading empty."""
    return header[:1] in ([""], ["Unnamed: 0"])


def is_numbering(cells: list[str]) -> bool:
    """Whether the cells count from 0 or from 1, as the columns of an unnamed data frame do."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def are_headings(cells: list[str], below: list[str]) -> bool:
    """Whether the cells have a name above a value and no number, or else are all names."""
    if len(cells) == 1 and re.match(r"[+−-]?([0-9]|[Oo]?[.,][0-9])", cells[0]):
        return False  # "0.5s" and "O.5" may be mistyped values, and no other cell can tell
    pairs = list(zip(cells, below, strict=False))
    if any(is_name(a) and is_number(b) for a, b in pairs):
        return not any(map(is_number, cells))
    over_answers = [a for a, b in pairs if b.lower() in ANSWERS or is_missing(b)]
    answers = sum(cell.lower() in ANSWERS for cell in over_answers)
    if answers:  # a header such as x,y has only one
        return answers == 1 < sum(map(is_name, over_answers))
    return all(map(is_name, cells[has_index(cells) :] or cells))
