"""What every check returns: a verdict, its witnesses, and what was really checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, cast

import numpy as np

from nialg.algebra.text.wording import shorten
from nialg.errors import UndecidedError
from nialg.networks.classes import Label
from nialg.printing import one_line
from nialg.public import public

if TYPE_CHECKING:
    from nialg.algebra.polynomial import Polynomial

Status: TypeAlias = Literal["holds", "refuted", "undecided"]

LISTED = 20  # counterexamples that `to_dict` lists unless asked for more
PRINTED = 3  # and that `to_text` prints


def worst(statuses: Iterable[Status]) -> Status:
    """The status of several claims together: refuted if any is, else undecided if any is."""
    seen = set(statuses)
    return "refuted" if "refuted" in seen else "undecided" if "undecided" in seen else "holds"


def headline(claim: str, status: Status) -> str:
    """Give a claim with its status. Unless it holds, that comes first, lest it read as a fact."""
    return f"{claim}: holds" if status == "holds" else f"{status.capitalize()} claim: {claim}"


@public("nialg.verify")
@dataclass(frozen=True)
class Route:
    """One way in which a claim was checked, and how far that went.

    Attributes:
        name: The method, such as "evaluation" or "division".
        engine: The engine whose basis was used, or "bitmask" for a lookup.
        checked: How many things were checked.
        total: How many there were to check.
        unit: What those things are, such as "generators".
        note: Why the route was skipped, or what it was restricted to.
    """

    name: str
    engine: str
    checked: int
    total: int
    unit: str
    note: str = ""

    @property
    def skipped(self) -> bool:
        """Whether there was something to check and none of it was."""
        return self.checked == 0 < self.total

    def __str__(self) -> str:
        extent = "skipped" if self.skipped else f"{self.checked:,} of {self.total:,} {self.unit}"
        # An engine supplies the basis; these routes then run the same code on it.
        on_basis = self.name in ("certification", "evaluation", "zeros", "division")
        source = f"{self.engine} basis" if on_basis and self.engine != "given" else self.engine
        return f"{self.name} ({source}): {extent}" + (f"; {self.note}" if self.note else "")


def merged(routes: Iterable[Route]) -> tuple[Route, ...]:
    """Add up the counts of routes that differ in nothing else."""
    totals: dict[Route, Route] = {}
    for route in routes:
        kind = replace(route, checked=0, total=0)
        known = totals.get(kind, kind)
        totals[kind] = replace(
            route, checked=known.checked + route.checked, total=known.total + route.total
        )
    return tuple(totals.values())


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """A witness against a claim. An attribute that does not apply is None.

    Attributes:
        reason: What is wrong, in words.
        index: The position of the input or, in a chain, of the code that the next does not contain.
        word: The word at which the claim fails.
        generator: A generator that does not vanish at the word.
        monomial: A monomial that is wrongly standard, or wrongly occurs in a basis.
        predicted: The class that the model gives the input.
        other_classes: The other classes whose codes contain the word.
    """

    reason: str
    index: int | None = None
    word: str | None = None
    generator: "Polynomial | None" = None
    monomial: "Polynomial | None" = None
    predicted: Label | None = None
    other_classes: tuple[Label, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes that apply, ready for JSON."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: _plain(value) for name, value in values.items() if value is not None}

    def __str__(self) -> str:
        details = {"word": self.word, "generator": self.generator, "monomial": self.monomial}
        shown = [
            f"{name} {shorten(str(value))}" for name, value in details.items() if value is not None
        ]
        return self.reason + (f" ({'; '.join(shown)})" if shown else "")


def _plain(value: object) -> object:
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value if isinstance(value, str | int | float) else str(value)


@dataclass(frozen=True)
class Witnesses:
    """Counterexamples that are made only when read, as there may be a million long ones."""

    make: Callable[[int], Counterexample]
    indices: Sequence[int]

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, chosen: slice) -> tuple[Counterexample, ...]:
        return tuple(map(self.make, self.indices[chosen]))

    def __reduce__(self) -> tuple[object, ...]:
        return tuple, (self[:],)


class _Counterexamples:
    """The field `counterexamples`: given as a tuple or as `Witnesses`, and read as a tuple."""

    def __get__(self, report: object, _owner: type | None = None) -> tuple[Counterexample, ...]:
        if report is None:
            return ()  # the field's default
        stored = vars(report)
        stored["counterexamples"] = stored["counterexamples"][:]  # the slice makes them all
        return cast(tuple[Counterexample, ...], stored["counterexamples"])

    def __set__(self, report: object, given: tuple[Counterexample, ...] | Witnesses) -> None:
        vars(report)["counterexamples"] = given


@public("nialg.verify")
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Report:
    """The outcome of a check. `assert report` passes only if the claim holds.

    `bool(report)` raises `UndecidedError` if it is undecided. Its arrays are read-only.

    Attributes:
        status: "holds", "refuted" or "undecided".
        counterexamples: The witnesses against a refuted claim.
        routes: What was checked, and how.
        note: Why the report is undecided.

    Examples:
        >>> from nialg import verify
        >>> report = verify.descending_chain([["10"], ["11"]])
        >>> report.status, bool(report), report.counterexamples[0].word
        ('refuted', False, '10')
    """

    claim: ClassVar[str]

    status: Status
    counterexamples: tuple[Counterexample, ...] = _Counterexamples()  # type: ignore[assignment]
    routes: tuple[Route, ...] = ()
    note: str = ""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.__post_init__()  # unpickled arrays are writeable

    @property
    def holds(self) -> bool:
        """True only if the claim was checked and holds."""
        return self.status == "holds"

    def statement(self) -> str:
        """Return the claim that the status is about."""
        return self.claim

    def figures(self) -> dict[str, Any]:
        """Return what this kind of check measured, ready for JSON."""
        return {}

    def findings(self) -> list[str]:
        """Return what this kind of check measured, as sentences."""
        return []

    def to_dict(self, *, listed: int | None = LISTED) -> dict[str, Any]:
        """Convert the report to plain data.

        Args:
            listed: How many counterexamples to include. None includes them all.

        Returns:
            A dictionary that is ready for JSON.
        """
        found = vars(self)["counterexamples"]  # without making those that are not listed
        return {
            "claim": self.statement(),
            "status": self.status,
            "holds": self.holds,
            **({"note": self.note} if self.note else {}),
            **self.figures(),
            "counterexample_count": len(found),
            "counterexamples": [witness.to_dict() for witness in found[:listed]],
            "routes": [{**vars(route), "skipped": route.skipped} for route in self.routes],
        }

    def to_text(self, *, listed: int | None = PRINTED, routes: bool = True) -> str:
        """Put the report in words.

        Args:
            listed: How many counterexamples to include. None includes them all.
            routes: Whether to say how much each route checked.

        Returns:
            The verdict on the first line, and the evidence below it.
        """
        found = vars(self)["counterexamples"]
        witnesses = [f"Counterexample: {one_line(witness)}" for witness in found[:listed]]
        if len(witnesses) < len(found):
            witnesses.append(f"... and {len(found) - len(witnesses):,} more counterexamples")
        checked = [f"- {route}" for route in self.routes] if routes else []
        verdict = headline(self.statement(), self.status) + (f" ({self.note})" if self.note else "")
        return "\n  ".join([one_line(verdict), *self.findings(), *witnesses, *checked])

    def __bool__(self) -> bool:
        if self.status == "undecided":
            raise UndecidedError(f"undecided, so neither true nor false: {self.note}", self)
        return self.holds

    def __repr__(self) -> str:
        return self.to_text()
