"""What packed sequences of polynomials have in common."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, TypeVar, cast, overload

from nialg import limits
from nialg.algebra.polynomial import Polynomial, Ring
from nialg.algebra.text import latex, wording

Element = TypeVar("Element", bound=Polynomial, covariant=True)
_Listed = TypeVar("_Listed")


def listing(polynomials: Sequence[_Listed], text: Callable[[_Listed], str] = str) -> str:
    """The polynomials separated by commas, cut short if there are many."""
    count = len(polynomials) if len(polynomials) <= 3 * wording.SHOWN else wording.SHOWN
    shown = [wording.shorten(text(polynomial), 200) for polynomial in polynomials[:count]]
    return ", ".join(shown + [f"... ({len(polynomials):,} in all)"] * (count < len(polynomials)))


def latex_listing(
    polynomials: Sequence[Polynomial],
    text: Callable[[Polynomial], str] = str,
    convert: Callable[[str], str] = latex.formula,
) -> str:
    """Return the first few terms of the first few polynomials as LaTeX."""
    first = [wording.shorten(text(p), 200) for p in polynomials[: 3 * wording.SHOWN]]
    shown = [convert("".join(cut.partition(" + ... ")[:2]).rstrip()) for cut in first]
    return r",\ ".join(shown + [r"\ldots"] * (len(first) < len(polynomials)))


class PackedSequence(Sequence[Element]):
    """An immutable sequence that makes each polynomial when it is read. A slice is a list."""

    ring: Ring

    @abstractmethod
    def _element(self, position: int) -> Element: ...

    def _least_length(self) -> int:
        """A lower bound on the characters of all the polynomials, found without making any."""
        return len(self)

    def _text(self, polynomial: Polynomial) -> str:
        return str(polynomial)

    def _latex(self, text: str) -> str:
        return latex.formula(text)

    def to_latex(self, *, timeout: float | None = None) -> str:
        """Write all the polynomials as LaTeX.

        Relations stay factored. A basis is expanded, with the terms of each polynomial decreasing
        in its order and the leading term underlined.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            A set in braces, without the dollar signs.

        Raises:
            LimitError: If the text would be longer than `limits.MAX_TEXT_LENGTH`.
            UndecidedError: If the time runs out.
        """
        latex.reserve(self._least_length())
        with limits.time_limit(timeout):
            return rf"\{{ {latex.joined(self._latex(self._text(p)) for p in self)} \}}"

    @overload
    def __getitem__(self, index: int) -> Element: ...
    @overload
    def __getitem__(self, index: slice) -> list[Element]: ...
    def __getitem__(self, index: int | slice) -> Element | list[Element]:
        if isinstance(index, slice):
            return [self._element(position) for position in range(len(self))[index]]
        return self._element(range(len(self))[index])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PackedSequence | list):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __hash__(self) -> int:
        return hash((len(self), *self[:1], *self[-1:]))

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, which makes the arrays read-only again.
        return type(self), tuple(getattr(self, field.name) for field in fields(cast(Any, self)))

    def __repr__(self) -> str:
        return f"[{listing(self, self._text)}]"

    def _repr_latex_(self) -> str:
        return rf"$\left[{latex_listing(self, self._text, self._latex)}\right]$"
