"""Printing tables, shares and users' names, as text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


def one_line(name: object) -> str:
    """A user's name with escapes for what does not print, so that it cannot forge a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name))


def aligned(rows: Sequence[Sequence[str]], left: int = 0) -> str:
    """One line for each row, aligned on the right but for the last `left` columns."""
    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust] * (len(widths) - left) + [str.ljust] * left
    lines = (zip(pads, row, widths, strict=True) for row in rows)
    return "\n".join("  ".join(pad(c, width) for pad, c, width in line).rstrip() for line in lines)


def as_html(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header. All text stays text."""
    body = "".join(f"<tr>{_tagged('td' if k else 'th', row)}</tr>" for k, row in enumerate(rows))
    return f"<table>{body}</table>"


def _tagged(tag: str, texts: Sequence[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


@dataclass(frozen=True)
class Table:
    """A summary over a header and some of `total` rows, whose last `left` columns are prose."""

    summary: list[str]
    cells: list[list[str]]
    total: int
    left: int

    def to_text(self) -> str:
        """The table as lines."""
        listed = [aligned(self.cells, self.left)] if self.cells[1:] else []
        return "\n".join([*self.summary, *listed, *self._rest()])

    def to_html(self) -> str:
        """The table for a notebook."""
        return _tagged("p", self.summary) + as_html(self.cells) + _tagged("p", self._rest())

    def _rest(self) -> list[str]:
        more = self.total + 1 - len(self.cells)
        return [f"... and {more:,} more"] if more and self.cells[1:] else []


def share(part: int, whole: int) -> str:
    """A percentage, which reads 0.0% or 100.0% only if it is exactly that."""
    if not whole:
        return "-"
    return f"{part / whole if part in (0, whole) else min(max(part / whole, 0.001), 0.999):.1%}"
