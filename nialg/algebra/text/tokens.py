"""Text as a stream of tokens, for the parsers of polynomials and of logical formulas."""

import re
from typing import NoReturn

from nialg import limits
from nialg.errors import InputError


class Tokens:
    """A cursor over the matches of `pattern` in `text`. `current` is empty at the end.

    `kind` is what error messages call the text, such as "polynomial".
    """

    def __init__(self, text: str, pattern: re.Pattern[str], kind: str) -> None:
        limits.enforce("MAX_TEXT_LENGTH", len(text), "characters", f"split the {kind}")
        self._text, self._matches, self._kind = text, pattern.finditer(text), kind
        self.current, self._count = "", 0
        self.advance()

    def advance(self) -> str:
        """Move to the next token, and return the one that was current."""
        self._count += 1
        if self._count % 256 == 0:  # a short text is always read, so that its faults are reported
            limits.checkpoint()
        passed, match = self.current, next(self._matches, None)
        self.current, self._at = (match[0], match.start()) if match else ("", len(self._text))
        return passed

    def fail(self, expected: str, hint: str = "") -> NoReturn:
        """Raise an error that quotes the text around the current token."""
        found = repr(self.current[:20]) if self.current else "the end"
        excerpt = self._text[max(0, self._at - 30) : self._at + 30]
        raise InputError(
            f"malformed {self._kind} {excerpt!r}: expected {expected} "
            f"at position {self._at + 1}, found {found}{hint}"
        )
