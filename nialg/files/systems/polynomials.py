"""Polynomials, one to a line, as Bosphorus and libfes write them."""

import re
from itertools import dropwhile

from nialg import limits
from nialg.algebra.ideal import Ideal
from nialg.algebra.ring import BooleanRing
from nialg.errors import InputError
from nialg.storage.reading import about, enforce_memory

_COMMENT = re.compile(r"\s*c(\s|$)")
_CONTINUED = re.compile(r"\s*(\+|-\s)")
_NAME = re.compile(r"[^\W\d]\w*")
_NUMBERED = re.compile(r"x(0|[1-9][0-9]{0,8})")
_BRACKETED = re.compile(r"\bx\(([0-9]+)\)")
_SPACED_NAMES = re.compile(rf"\s*{_NAME.pattern}(\s+{_NAME.pattern})+\s*")


def read_polynomials(lines: dict[int, str]) -> Ideal:
    """Return the ideal of the polynomials on these lines, of which the first may give the ring."""
    # Spaces replace the brackets of x(1), so that an error's position is that in the file.
    lines = {number: _BRACKETED.sub(r"x\1  ", line) for number, line in lines.items()}
    numbers = list(dropwhile(lambda number: _COMMENT.match(lines[number]), lines))
    if not numbers:
        raise InputError("there are no equations in it: every line is empty or a comment")
    with about(f"line {numbers[0]}"):
        declared = _declared_names(lines[numbers[0]])
    if "c" not in (declared or ()):
        numbers = [number for number in numbers if not _is_comment(lines[number], declared)]
    if declared is None:
        ring = BooleanRing(_numbered_names([lines[number] for number in numbers]))
    else:
        ring = BooleanRing(declared)
        del numbers[0]
    terms = sum(lines[number].count("+") + 1 for number in numbers)
    enforce_memory(terms * (64 + ring.neurons // 8))  # a term has a bit for each variable
    known = set(ring.names)
    generators = []
    for number in limits.timed(numbers):
        with about(f"line {number}"):
            if number != numbers[0] and _CONTINUED.match(lines[number]):
                raise InputError("it may continue the line above: put each polynomial on one line")
            _refuse_unknown_names(lines[number], known)
            generators.append(ring(lines[number]))
    return ring.ideal(generators)


def _is_comment(line: str, declared: list[str] | None) -> bool:
    """Whether the line is a comment. Among named variables, "c + a" is a name left undeclared."""
    is_equation = bool(declared) and re.match(r"\s*c\s*([+*]\s*[\w(])", line)
    return bool(_COMMENT.match(line)) and not is_equation


def _declared_names(line: str) -> list[str] | None:
    """Return the variables that a first line lists or counts, or None if it is a polynomial."""
    line = line.strip()
    if line == "1":
        raise InputError(
            "1 may be a polynomial or the number of variables: write '1 + 0' for the polynomial, "
            "or 'x1,' to name the variable"
        )
    if _SPACED_NAMES.fullmatch(line):
        raise InputError(
            f"{line!r:.60} may be names or a product: put commas between names, * between "
            "factors, or # before a comment"
        )
    if re.fullmatch("[1-9][0-9]{0,17}", line):
        return list(BooleanRing(int(line)).names)
    if "," not in line:
        return None
    names = [name.strip() for name in line.removesuffix(",").split(",")]
    for name in names:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"a first line with commas lists the variables, but {name!r:.40} is no name"
            )
    return list(BooleanRing(names).names)


def _numbered_names(lines: list[str]) -> list[str]:
    """Return those of x0, x1, ... that occur, in that order."""
    found = {name for line in lines for name in _NAME.findall(line)}
    return sorted(filter(_NUMBERED.fullmatch, found), key=lambda name: int(name[1:]))


def _refuse_unknown_names(line: str, known: set[str]) -> None:
    """Refuse a name that is not the ring's. The ring itself would read x2 as its second one."""
    for name in _NAME.findall(line):
        if name not in known:
            raise InputError(
                f"there is no variable {name!r:.40}: list all the names on the first line, with "
                "commas between them, or leave that line out and use x0, x1, ..."
            )
