"""The relations that the page holds: which, in what order, and how they are worded."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.algebra import wording
from nialg.algebra.ideal import Ideal
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.algebra.relations import Relations
from nialg.codes.words import Bits
from nialg.errors import LimitError, UndecidedError
from nialg.explorer.packing import packed

MAX_RELATIONS = 300_000  # over all classes
_MAX_SUPPORTS = 2_000_000  # sets of neurons that a search of one degree may have to try
_SEARCHED = 1000  # uncovered inputs whose lowest broken relations are looked for
_SEARCH_SECONDS = 15.0
_SEARCH_DEGREE = 12
_REASONS = 3


def low_relations(ideals: list[Ideal], max_degree: int) -> tuple[int, list[Relations]]:
    """Each ideal's relations, up to the highest degree within `max_degree` that fits a page."""
    neurons = ideals[0].ring.neurons
    found = [ideal.canonical_form(max_degree=1) for ideal in ideals]
    for degree in range(2, min(max_degree, neurons) + 1):
        if math.comb(neurons, degree) > _MAX_SUPPORTS:
            return degree - 1, found
        larger: list[Relations] = []
        for ideal in ideals:
            try:
                larger.append(ideal.canonical_form(max_degree=degree))
            except LimitError:
                return degree - 1, found
            if sum(map(len, larger)) > MAX_RELATIONS:
                return degree - 1, found
        found = larger
    return min(max_degree, neurons), found


@dataclass(frozen=True, eq=False)
class Ranked:
    """One class's relations, and how many test inputs of the class and of others break each."""

    relations: Relations
    own: NDArray[np.int64]
    others: NDArray[np.int64]
    order: NDArray[np.intp]  # by degree, then those that rule out most of the other classes

    @staticmethod
    def of(relations: Relations, words: Bits, own: Bits) -> "Ranked":
        """Count on the test `words`, of which `own` marks the class's."""
        inside, outside = (relations.break_counts(words[rows]) for rows in (own, ~own))
        order = np.lexsort([inside, -outside, relations.degrees()])
        return Ranked(relations, inside, outside, order)

    def leading(self, count: int) -> dict[int, PseudoMonomial]:
        """The first `count` of each degree, by their places in the order."""
        degrees = self.relations.degrees()
        places = np.flatnonzero(np.arange(len(degrees)) - np.searchsorted(degrees, degrees) < count)
        return {place: self.relations[int(self.order[place])] for place in places.tolist()}

    def describe(self, degree: int) -> dict[str, Any]:
        """Row k of `literals` has i for xi and -j for 1-xj, padded with zeros to `degree`."""
        literals = np.zeros((len(self.relations), degree), np.int16)
        for start in range(0, len(literals), 4096):
            part = slice(start, start + 4096)
            rows, columns = np.nonzero(np.hstack(self.relations.to_arrays(part)))
            neurons, slots = self.relations.ring.neurons, np.arange(len(rows))
            signed = np.where(columns < neurons, columns + 1, neurons - columns - 1)
            literals[start + rows, slots - np.searchsorted(rows, rows)] = signed
        return {
            "literals": packed(literals[self.order], "i2"),
            "own": packed(self.own[self.order], "i4"),
            "others": packed(self.others[self.order], "i4"),
        }


def lowest_broken(
    ideals: list[Ideal], words: Bits, classes: NDArray[Any], wanted: Iterable[int]
) -> dict[int, list[list[int]]]:
    """For the first `wanted` inputs, a few lowest-degree relations of their class that they break.

    The search is exponential in the degree, so it has a time limit; an input may go without.
    """
    first = np.array(list(wanted)[:_SEARCHED], int)
    deadline, found = time.monotonic() + _SEARCH_SECONDS, {}
    for start in range(0, len(first), 100):
        block = first[start : start + 100]
        for position in np.unique(classes[block]).tolist():
            rows, left = block[classes[block] == position], max(0.0, deadline - time.monotonic())
            with suppress(UndecidedError, LimitError):
                answers = ideals[position].violations(
                    words[rows], max_degree=_SEARCH_DEGREE, timeout=left
                )
                for row, answer in zip(rows.tolist(), answers, strict=True):
                    some = (answer.relations[k] for k in range(len(answer.relations))[:_REASONS])
                    found[row] = [[*p.on, *(-j for j in p.off)] for p in some]
    return found


def beginning(polynomial: Polynomial, terms: int) -> str:
    """The first terms alone: printing thousands of whole generators takes half a minute."""
    if polynomial.term_count <= terms:
        return str(polynomial)
    first = Polynomial(polynomial.ring, polynomial.terms[:terms])
    return f"{first} + ... ({polynomial.term_count:,} terms)"


def phrases(degree: int) -> dict[str, list[str]]:
    """For each "on,off" count of factors, the product and its sentence on x1, x2, ..."""
    top = max(degree, _SEARCH_DEGREE)
    sides = (
        (range(1, on + 1), range(on + 1, total + 1))
        for total in range(top + 1)
        for on in range(total + 1)
    )
    return {
        f"{len(on)},{len(off)}": [wording.product(on, off), wording.in_words(on, off)]
        for on, off in sides
    }
