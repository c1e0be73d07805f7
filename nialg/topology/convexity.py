"""Whether a code is that of convex open sets, by theorems or by a search for polygons."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from nialg import limits
from nialg.algebra import monomials
from nialg.codes import notation
from nialg.codes.code import Code, as_code
from nialg.codes.notation import Face
from nialg.codes.polygons import Realisation
from nialg.codes.words import Words
from nialg.errors import LimitError, UndecidedError
from nialg.public import public
from nialg.topology import intervals, links, wheels

Status: TypeAlias = Literal["convex", "not convex", "unknown"]

_SHOWN = 12  # words in a printed list
_UNKNOWN = (
    "No local obstruction was found, and {}. But the code lacks an intersection of maximal words, "
    "and intervals do not realise it."
)
_WORK = 75_000_000  # of the search for polygons: a quarter of a million moves on five neurons
_face = lru_cache(maxsize=1024)(monomials.indices)  # a search among codes meets few faces, often


@public("nialg")
class Wheel(NamedTuple):
    """Sets of neurons whose regions cannot all be convex and open.

    The regions of `first`, `last` and any one of `middle` meet in pairs only in a common hub,
    which the region of `rim` misses. Yet within the rim, some segment from `first` to `last` has to
    cross one of `middle`.

    Attributes:
        first: The spoke on which the segment starts.
        middle: The spokes, one of which it crosses. There is usually just one.
        last: The spoke on which it ends.
        rim: The neurons that fire all along it.
    """

    first: Face
    middle: tuple[Face, ...]
    last: Face
    rim: Face


@public("nialg")
@dataclass(frozen=True, repr=False)
class Convexity:
    """What `convexity` found. A word is a sorted tuple of neurons, and the empty one is left out.

    As a truth value it is whether the code is convex, and raises `UndecidedError` if unknown.

    Attributes:
        code: The code in question.
        status: "convex", "not convex" or "unknown".
        reason: The theorem that decides, and its witness, in words.
        mandatory: The faces whose link in the code's complex is not contractible, the maximal
            words among them. Every convex code with this complex has them all.
        obstructions: The mandatory words that the code lacks: its local obstructions.
        missing_intersections: The intersections of maximal words that the code lacks.
        undecided: The faces that may be mandatory too, as their links could not be decided.
        wheel: The wheel that refutes convexity, if that is the reason.
        intervals: If they are the reason, an open interval for each neuron, from which
            `Code.from_fields` gives exactly this code.
        polygons: If they are the reason, open convex polygons with exactly this code.
    """

    code: Code
    status: Status
    reason: str
    mandatory: list[Face]
    obstructions: list[Face]
    missing_intersections: list[Face]
    undecided: list[Face]
    wheel: Wheel | None = None
    intervals: tuple[tuple[int, int], ...] | None = None
    polygons: Realisation | None = None

    def to_dict(self) -> dict[str, object]:
        """Return every attribute but the code, in a form that `json.dumps` accepts."""
        found = {name: value for name, value in vars(self).items() if name != "code"}
        return found | {
            "wheel": self.wheel and self.wheel._asdict(),
            "polygons": self.polygons and self.polygons.to_dict(),
        }

    def __hash__(self) -> int:
        return hash(self.code)

    def __bool__(self) -> bool:
        if self.status == "unknown":
            raise UndecidedError(f"unknown, so neither true nor false: {self.reason}", self)
        return self.status == "convex"

    def __repr__(self) -> str:
        lists = {
            "Mandatory": self.mandatory,
            "Local obstructions": self.obstructions,
            "Missing intersections of maximal words": self.missing_intersections,
            **({"Faces with an undecided link": self.undecided} if self.undecided else {}),
        }
        lines = [self.reason, *(f"{name}: {_listing(words)}" for name, words in lists.items())]
        return "\n".join([f"Convexity: {self.status}", *map(_wrapped, lines)])


def convexity(code: Code | Words, *, timeout: float | None = None) -> Convexity:
    """Decide, where possible, whether a code is that of convex open sets in some dimension.

    The stimulus space is convex and open too, so without the empty word the fields must cover a
    convex set. Every code on up to four neurons or with up to three maximal words is decided.
    Where no theorem applies, the search of `realise` gets a fixed amount of work, about a second's.
    Closed convexity is a different question.

    Args:
        code: A code, its words, or text in set notation.
        timeout: The seconds allowed, or None for no limit.

    Returns:
        The verdict, with its reason and witnesses.

    Raises:
        LimitError: If the maximal words have more than `limits.MAX_INTERSECTIONS` intersections.
        UndecidedError: If the time runs out.

    Examples:
        >>> found = convexity("12, 13, {}")
        >>> found.status, found.obstructions
        ('not convex', [(1,)])

    References:
        Curto et al., "What makes a neural code convex?" (arXiv:1508.00150); Cruz et al., "On open
        and closed convex codes" (arXiv:1609.03502); Ruys de Perez, Matusevich and Shiu, "Wheels"
        (arXiv:2108.04995).
    """
    with limits.time_limit(timeout):
        found = by_theorems(code)
        return _by_polygons(found) if found.status == "unknown" else found


def _by_polygons(found: Convexity) -> Convexity:
    from nialg.topology import arrangements  # which loads numba

    try:
        polygons = arrangements.find(found.code, _WORK)
    except LimitError:
        return replace(found, reason=f"{found.reason} It is too large to search for polygons.")
    if polygons is None:
        return replace(found, reason=f"{found.reason} A search found no polygons that do.")
    reason = "Open convex polygons in the plane give exactly this code."
    return replace(found, status="convex", reason=reason, polygons=polygons)


def by_theorems(code: Code | Words) -> Convexity:
    """Do all that `convexity` does, except to search for polygons."""
    code = Code.from_sets(code) if isinstance(code, str) else as_code(code)
    neurons = code.neurons

    def faces(masks: Iterable[int]) -> list[Face]:
        return sorted([_face(mask, neurons) for mask in masks if mask])

    words = set(monomials.from_rows(code.to_array()))
    facets, is_mandatory = _classify(words, neurons)
    missing = {face: is_mandatory[face] for face in is_mandatory.keys() - words}
    verdict = _decide(words, facets, missing, neurons)
    return Convexity(
        code,
        verdict.status,
        verdict.reason,
        mandatory=faces([face for face, answer in is_mandatory.items() if answer]),
        obstructions=faces([face for face, answer in missing.items() if answer]),
        missing_intersections=faces(missing),
        undecided=faces([face for face, answer in is_mandatory.items() if answer is None]),
        wheel=verdict.wheel,
        intervals=verdict.intervals,
    )


def _classify(words: set[int], neurons: int) -> tuple[list[int], dict[int, bool | None]]:
    """Return the maximal words, and whether each of their intersections is mandatory.

    If the empty word is missing, it is judged too. The stimulus space is then one more convex
    field, of a neuron that always fires, and the empty word is that neuron firing alone.
    """
    space = 0 if 0 in words else 1 << neurons
    facets, is_mandatory = links.classify(word | space for word in words)
    return (
        [facet ^ space for facet in facets],
        {face ^ space: answer for face, answer in is_mandatory.items()},
    )


class _Verdict(NamedTuple):
    status: Status
    reason: str
    wheel: Wheel | None = None
    intervals: tuple[tuple[int, int], ...] | None = None


def _decide(
    words: set[int], facets: list[int], missing: dict[int, bool | None], neurons: int
) -> _Verdict:
    """Apply the first theorem that fits. `missing` is the part of `_classify` that is no word."""
    if obstructions := [_face(mask, neurons) for mask in missing if mask and missing[mask]]:
        word = notation.braced(min(obstructions))
        return _Verdict(
            "not convex",
            f"There is a local obstruction: the link of {word} is not contractible, so every "
            f"convex code with these maximal words has the word {word}, which this one lacks.",
        )
    if missing.get(0):
        return _Verdict(
            "not convex",
            "The code lacks the empty word, so its fields would cover the convex stimulus space. "
            "But its complex is not contractible. To allow stimuli that lie outside every field, "
            "add the word {}.",
        )
    if not missing:
        return _Verdict("convex", "It has every nonempty intersection of its maximal words.")
    # This settles three maximal words too: a missing word's link is a path, which orders them.
    order = intervals.consecutive_order(facets)
    if order and (overlaps := {one & other for one, other in pairwise(order)}) <= words:
        if words == {0, *order, *overlaps}:
            reason = "Intervals on a line give exactly this code."
            return _Verdict("convex", reason, intervals=_spans(order, neurons))
        return _Verdict(
            "convex",
            "On a segment, intervals give its maximal words and no word that it lacks, and adding "
            "words that are not maximal keeps a code convex.",
        )
    return _by_wheel(words, facets, neurons)


def _by_wheel(words: set[int], facets: list[int], neurons: int) -> _Verdict:
    try:
        wheel = wheels.find(words, facets)
    except LimitError:
        return _Verdict("unknown", _UNKNOWN.format("the code is too large to search for a wheel"))
    if wheel is None:
        return _Verdict("unknown", _UNKNOWN.format("no wheel"))
    first, last, rim, *others = (_face(mask, neurons) for mask in wheel)
    middle = tuple(sorted(others))
    start, end, within = map(notation.braced, (first, last, rim))
    crossed = " or ".join(map(notation.braced, middle))
    return _Verdict(
        "not convex",
        f"There is a wheel: within the region of {within}, a segment from the region of {start} "
        f"to that of {end} must cross that of {crossed}. These three overlap only in a common "
        "hub, so if they were convex and open the segment would meet the hub, which the region "
        f"of {within} does not.",
        wheel=Wheel(first, middle, last, rim),
    )


def _spans(order: list[int], neurons: int) -> tuple[tuple[int, int], ...]:
    """Return each neuron's interval, when facet k of the order is the word from k to k + 1."""
    spans: dict[int, tuple[int, int]] = {}
    for k, facet in enumerate(order):
        for neuron in monomials.indices(facet, neurons):
            spans[neuron] = spans.get(neuron, (k, k))[0], k + 1
    return tuple(spans.get(neuron, (0, 0)) for neuron in range(1, neurons + 1))


def _wrapped(text: str) -> str:
    """Indent a paragraph and break it into lines, but not within the braces of a word."""
    unbroken = re.sub(r"(?<=\d,) (?=\d)", "_", text)
    return textwrap.fill(unbroken, 88, initial_indent="  ", subsequent_indent="  ").replace(
        "_", " "
    )


def _listing(words: list[Face]) -> str:
    if not words:
        return "none"
    shown = notation.listing(words[:_SHOWN])
    more = f" and {len(words) - _SHOWN:,} more" if len(words) > _SHOWN else ""
    return f"the {'word' if len(words) == 1 else 'words'} {shown}{more}"
