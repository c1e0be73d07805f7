"""What the reports of claims in the algebra share: counterexamples that are words."""

from dataclasses import dataclass
from typing import Any

from nialg.algebra.formula import Formula
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.text.names import spelled
from nialg.codes.code import Code
from nialg.errors import InputError
from nialg.public import public
from nialg.verify.report import Counterexample, Report

_LONGEST = 80  # characters of a claim that its report prints
_IN_FULL = 16  # variables, up to which the value of each is printed
_SHOWN = 64  # and past that, how many of those that are 1


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True)
class WordCounterexample(Counterexample):
    """A word at which a claim is false.

    Attributes:
        names: The names of the variables, in the order of the word.
        codes: For a claim about `generic_code`s, the value of each that occurs in it, in the
            order in which they were made. They print in set notation.
    """

    word: str
    names: tuple[str, ...]
    codes: tuple[Code, ...] = ()

    @property
    def values(self) -> dict[str, int]:
        """The value, 0 or 1, of each variable by its name."""
        return dict(zip(self.names, map(int, self.word), strict=True))

    @property
    def code(self) -> Code:
        """The value of the claim's one `generic_code`."""
        if len(self.codes) != 1:
            raise InputError(f"the claim is about {len(self.codes)} unknown codes: use .codes")
        return self.codes[0]

    def to_dict(self) -> dict[str, Any]:
        plain = {"reason": self.reason, "word": self.word, "values": self.values}
        return plain | ({"codes": [list(code) for code in self.codes]} if self.codes else {})

    def __str__(self) -> str:
        if self.codes:
            return f"{self.reason} for {' and '.join(map(repr, self.codes))}"
        if len(self.names) <= _IN_FULL:
            values = ", ".join(f"{spelled(name)}={bit}" for name, bit in self.values.items())
            return f"{self.reason} at {values or 'the empty word'}"
        ones = [f"{spelled(name)}=1" for name, bit in self.values.items() if bit]
        if len(ones) > _SHOWN:
            return f"{self.reason} at {', '.join(ones[:_SHOWN])}, ... (see .values)"
        rest = "with the other variables 0" if ones else "the word whose variables are all 0"
        return f"{self.reason} at {', '.join([*ones, rest])}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AlgebraReport(Report):
    """A report on a claim in the algebra."""

    counterexamples: tuple[WordCounterexample, ...] = ()

    @property
    def confirmed(self) -> bool:
        """Whether the checker or plain evaluation bore the verdict out, and not a search alone."""
        return self.status != "undecided" and not any(route.skipped for route in self.routes)

    def figures(self) -> dict[str, Any]:
        return {"confirmed": self.confirmed}


def brief(value: Formula | Polynomial, otherwise: str) -> str:
    """Return the text of a formula or a polynomial if it is short, or else another name for it."""
    if isinstance(value, Polynomial) and not value.factored() and value.term_count > _LONGEST:
        return otherwise
    text = str(value)
    return otherwise if len(text) > _LONGEST or text.startswith("<Formula") else text
