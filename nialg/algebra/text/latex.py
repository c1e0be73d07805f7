"""Printed formulas as LaTeX that needs no package, and that MathJax shows too."""

import re
import unicodedata
from collections.abc import Iterable

from nialg import limits
from nialg.algebra.text import names

_TOKEN = re.compile(rf"{names.QUOTED}|{names.BARE}|\*")
_SYMBOLS = {
    **{character: "\\" + character for character in "#$%&_{} "},
    **{"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}"},
    **{'"': r"{\prime\prime}", "'": r"{\prime}", "`": r"\grave{\ }"},
    **{c: rf"{{\{unicodedata.name(c).split()[-1].lower()}}}" for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{c: rf"{{\{unicodedata.name(c).split()[-1].title()}}}" for c in "ΓΔΘΞΠΣΦΨΩ"},
    **{"λ": r"{\lambda}", "Λ": r"{\Lambda}"},  # Unicode spells it without the b
    **{character: rf"\mbox{{{character}}}" for character in "àáâãäåæçèéêëìíîïñòóôõöøùúûüýßÄÖÜÉ"},
}


def formula(text: str) -> str:
    """Convert a printed polynomial, such as "x1*(1-x2)", to LaTeX without the dollar signs."""
    converted = {token: _token(token) for token in _TOKEN.findall(text)}
    if any(r"\mathtt" in part for part in converted.values()):
        converted["*"] = r" \cdot "  # long names would run together
    return _TOKEN.sub(lambda match: converted[match[0]], text)


def reserve(characters: int) -> None:
    """Refuse to write this much LaTeX."""
    advice = "convert the polynomials one by one"
    limits.enforce("MAX_TEXT_LENGTH", characters, "characters of LaTeX", advice)


def joined(formulas: Iterable[str]) -> str:
    """Separate formulas by commas, and refuse a text that is too long."""
    parts, length = [], 0
    for part in limits.timed(formulas):
        parts.append(part)
        reserve(length := length + len(part))
    return wrapped(r",\ ".join(parts))


def wrapped(text: str) -> str:
    """Give each term of a very long text a line, since TeX's buffer for a line has a fixed size."""
    return re.sub(r" (?=\+)|(?<=,) |(?<=,\\) ", "\n", text) if len(text) > 100_000 else text


def variable(name: str) -> str:
    """Set a letter with its digits as a symbol with a subscript, and any other name as text."""
    if match := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    return rf"\mathtt{{{''.join(map(_character, name))}}}"


def _token(token: str) -> str:
    if not token.strip("0123456789.*"):
        return {"*": " ", "...": r"\ldots"}.get(token, token)
    return variable(names.unspelled(token))


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if not character.isascii():  # pdflatex stops at a character that its fonts lack
        return rf"\langle U{{+}}{ord(character):04X}\rangle "
    # Braces keep punctuation from being spaced as an operator.
    return character if character.isalnum() or character in ".[]()/" else f"{{{character}}}"
