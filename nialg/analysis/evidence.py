"""A table of relations, each with the evidence that it is more than chance."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nialg.algebra.polynomial import PseudoMonomial
from nialg.algebra.ring import BooleanRing
from nialg.algebra.sequence import PackedSequence
from nialg.analysis import chance
from nialg.codes.words import Bits, Word, as_row
from nialg.errors import InputError
from nialg.networks.values import Value
from nialg.printing import Table
from nialg.public import public
from nialg.rules import phrases
from nialg.rules.counting import Counts, Factors, sides_of
from nialg.rules.origin import Origin

_SHOWN = 12  # relations that a printed table lists
_NO_P_VALUES = (
    'the positions of one input are not independent, so pool="each" gives no p-values: '
    'capture with another pool, such as "max"'
)
_COLUMNS = ("breaks", "expected", "log_p_values", "held_out_breaks")


def checked_level(level: float) -> float:
    """Return a level of significance, after checking that it is one."""
    if not (isinstance(level, int | float | np.floating) and 0 < level < 1):
        raise InputError(f"the level must be above 0 and below 1, such as 0.05, not {level!r}")
    return float(level)


def significant_rows(found: "Evidence", level: float = 0.05) -> Bits:
    """Mark the relations that chance does not explain. Without p-values there are none."""
    bound = math.log(checked_level(level)) - math.log(max(1, found.candidates))
    return (found.log_p_values <= bound) & found._has_p_values


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class Products(PackedSequence[PseudoMonomial]):
    """The `relations` of an `Evidence`: a sequence of pseudo-monomials, in the table's order.

    Attributes:
        ring: The ring that they are in.
        factors: A row for each, in which 2j is x(j+1), 2j + 1 is 1-x(j+1), and -1 is padding.
    """

    ring: BooleanRing
    factors: Factors

    def __post_init__(self) -> None:
        self.factors.flags.writeable = False

    def _element(self, position: int) -> PseudoMonomial:
        on, off = sides_of(self.factors[position].tolist())
        return self.ring.pseudo_monomial(on=on, off=off)

    def __len__(self) -> int:
        return len(self.factors)


@public("nialg")
@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Value):
    """What `find_relations` returns: relations, strongest evidence first, with arrays in step.

    `found[:n]`, an index array or a mask selects rows.

    The null model is that the words are drawn independently, and that some two of a relation's
    factors are independent on the words at which its other factors are 1. So from degree 3, a
    relation gets no credit for what its own lower-degree parts explain. The positions of one input
    are not drawn independently, so for a capture with pool="each" every p-value is NaN.

    Attributes:
        relations: The pseudo-monomials.
        breaks: How many words break each.
        expected: How many would on average under the null model. For degree 1, which has no
            model of chance, it equals `breaks`.
        log_p_values: The natural logarithms of `p_values`, which do not underflow.
        held_out_breaks: How many held-out words break each, or None if there were none to try.
        inputs: The number of words, repeats included.
        held_out_inputs: The number of held-out words, or None.
        max_degree: The highest degree that was searched.
        exceptions: How many words were allowed to break a relation.
        origin: How the words were captured, as for a `Rule`, or None if they were plain words.

    Examples:
        >>> from nialg import find_relations
        >>> found = find_relations(["10", "01", "00"] * 20)
        >>> found.to_records()[0]["in_words"], round(float(found.expected[0]), 1)
        ('x1 and x2 never fire together', 6.7)
    """

    relations: Products
    breaks: Counts
    expected: NDArray[np.float64]
    log_p_values: NDArray[np.float64]
    held_out_breaks: Counts | None
    inputs: int
    held_out_inputs: int | None
    max_degree: int
    exceptions: int
    origin: Origin | None

    @property
    def p_values(self) -> NDArray[np.float64]:
        """The chance of so few breaks under the null model, before any correction."""
        return np.exp(self.log_p_values)

    @property
    def _has_p_values(self) -> bool:
        return self.origin is None or self.origin.pool != "each"

    @property
    def degrees(self) -> Counts:
        """The degree of each relation."""
        return np.asarray((self.relations.factors >= 0).sum(axis=1))

    @property
    def candidates(self) -> int:
        """How many pseudo-monomials were searched: all of degree 1 to `max_degree`."""
        return chance.candidates(self.relations.ring.neurons, self.max_degree)

    def significant(self, level: float = 0.05) -> "Evidence":
        """Keep the relations that chance does not explain.

        A relation is kept if its p-value is at most `level / candidates` (Bonferroni's bound).
        Since that counts every candidate, and not only those listed, it does not matter that the
        same words chose the list.

        Args:
            level: The most that the chance may be of keeping even one relation that fits the
                null model.

        Returns:
            A table of those relations.

        Raises:
            InputError: The level is not above 0 and below 1, or the words are of pool="each".
        """
        if not self._has_p_values:
            raise InputError(_NO_P_VALUES)
        return self[significant_rows(self, level)]

    def broken_by(self, word: Word) -> "Evidence":
        """Select the relations that one word breaks.

        Args:
            word: A string or a row of 0 and 1.

        Returns:
            A table of those relations.

        Raises:
            InputError: The word is malformed or has the wrong length.
        """
        row = as_row(word, self.relations.ring.neurons)
        values = np.append(np.column_stack([row, ~row]), True)
        return self[values[self.relations.factors].all(axis=1)]

    def to_records(self) -> list[dict[str, Any]]:
        """Return one dictionary for each relation, as `pandas.DataFrame` and JSON take them."""
        held_out = self.held_out_breaks
        return [
            {
                "relation": str(relation),
                "in_words": phrases.relation(relation, self.origin),
                "on": list(relation.on),
                "off": list(relation.off),
                "degree": relation.degree,
                "breaks": int(self.breaks[k]),
                "expected": float(self.expected[k]),
                "p_value": math.exp(self.log_p_values[k]) if self._has_p_values else None,
                "log_p_value": float(self.log_p_values[k]) if self._has_p_values else None,
                "held_out_breaks": None if held_out is None else int(held_out[k]),
            }
            for k, relation in enumerate(self.relations)
        ]

    def to_dict(self, *, listed: int | None = None, level: float = 0.05) -> dict[str, Any]:
        """Convert the table to plain data.

        Args:
            listed: How many relations to include. None includes them all.
            level: The level at which the significant relations are counted.

        Returns:
            A dictionary that is ready for JSON.
        """
        settings = ("inputs", "held_out_inputs", "max_degree", "exceptions", "candidates")
        names = self.origin and self.origin.names
        significant = int(significant_rows(self, level).sum())
        return {
            **{name: getattr(self, name) for name in settings},
            **({"names": list(names)} if names else {}),
            "relation_count": len(self),
            "level": level,
            "significant_count": significant if self._has_p_values else None,
            "relations": self[:listed].to_records(),
        }

    def to_text(self, *, listed: int | None = _SHOWN, level: float = 0.05) -> str:
        """Put the relations in a table, under a summary.

        Args:
            listed: How many relations to list. None lists them all.
            level: The level at which a relation is marked as significant.

        Returns:
            The text.
        """
        return self._table(listed, level).to_text()

    def _table(self, listed: int | None, level: float) -> Table:
        passing = significant_rows(self, level)
        allowed = phrases.counted(self.exceptions, "exception")
        verdict = f"{passing.sum():,} significant at level {level} (*)"
        summary = (
            f"{phrases.counted(len(self), 'relation')} up to degree {self.max_degree}, with "
            f"{f'at most {allowed}' if self.exceptions else 'no exception'} in "
            f"{phrases.counted(self.inputs, 'word')}; "
            f"{verdict if self._has_p_values else _NO_P_VALUES}."
        )
        held_out = [] if self.held_out_breaks is None else [f"in {self.held_out_inputs:,} held out"]
        cells = [["", "breaks", "by chance", "p-value", *held_out, "relation", "in words"]]
        for row, passes in zip(self[:listed].to_records(), passing, strict=False):
            tested = row["degree"] > 1 and self._has_p_values
            p_value = f"{Decimal(row['log_p_value']).exp():.2g}" if tested else "-"
            expected = f"{row['expected']:,.1f}" if row["degree"] > 1 else "-"
            cells.append(
                ["*" if passes else "", f"{row['breaks']:,}", expected, p_value]
                + [f"{row['held_out_breaks']:,}" for _ in held_out]
                + [row["relation"], row["in_words"]]
            )
        return Table([summary], cells, len(self), left=2)

    def __getitem__(self, rows: slice | ArrayLike) -> "Evidence":
        try:
            chosen = np.arange(len(self))[rows]  # type: ignore[index]
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cannot select those rows: {error}") from None
        if chosen.ndim != 1:
            raise InputError("select rows by a slice, as in found[:10], or read found.relations[i]")
        columns = {k: c[chosen] for k in _COLUMNS if (c := getattr(self, k)) is not None}
        relations = replace(self.relations, factors=self.relations.factors[chosen])
        return replace(self, relations=relations, **columns)

    def __iter__(self) -> Iterator[PseudoMonomial]:
        return iter(self.relations)

    def __len__(self) -> int:
        return len(self.relations)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._table(_SHOWN, 0.05).to_html()
