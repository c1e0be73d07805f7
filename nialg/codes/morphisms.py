"""Trunks, reduced codes and isomorphisms (Jeffs, "Morphisms of neural codes", 2020).

The trunk of a set of neurons is the set of words in which they all fire. A map between codes is a
morphism if the preimage of each trunk is a trunk. Each function takes distinct words as rows.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes import subsets
from nialg.codes.words import Bits, distinct_rows, enforce_size, pack

Colours = NDArray[np.uint64]


def trunks(rows: Bits) -> list[Bits]:
    """Return the distinct nonempty trunks, the largest first.

    Each is the trunk of just one intersection of words: that of its own words.
    """
    roots = subsets.intersections(rows, "MAX_INTERSECTIONS")
    found, words = [], 0
    for root in limits.timed(roots[np.lexsort(pack(roots).T)]):
        found.append(rows[rows[:, root].all(axis=1)])
        enforce_size(words := words + len(found[-1]), rows.shape[1], "words in trunks")
    return sorted(found, key=len, reverse=True)


def irreducible_neurons(rows: Bits) -> list[int]:
    """Return the first column that has each irreducible trunk.

    A nonempty trunk is irreducible if it is not the intersection of the trunks that strictly
    contain it. The whole code is the intersection of none, so it is not irreducible.
    """
    first = np.sort(distinct_rows(rows.T)[0])
    firing, kept = pack(rows.T[first]), []
    for column, trunk in limits.timed(zip(first.tolist(), firing, strict=True)):
        larger = ~(trunk & ~firing).any(axis=1) & (trunk != firing).any(axis=1)
        if trunk.any() and rows[:, first[larger]].all(axis=1).sum() > rows[:, column].sum():
            kept.append(column)
    return kept


def isomorphism(ours: Bits, theirs: Bits) -> NDArray[np.intp] | None:
    """Return, for each of our words, the row of its image under an isomorphism, if there is one.

    Codes are isomorphic exactly when their reduced codes differ by a permutation of the neurons.
    """
    ours, theirs = (rows[:, irreducible_neurons(rows)] for rows in (ours, theirs))
    if ours.shape != theirs.shape:
        return None
    blank = np.zeros(ours.shape[1], np.uint64)
    # A search by individualisation and refinement, in which colours say which neurons may match.
    pending = [iter([(blank, blank)])]
    while pending:
        limits.checkpoint()
        if (colours := next(pending[-1], None)) is None:
            pending.pop()
            continue
        left, right = _refine(ours, colours[0]), _refine(theirs, colours[1])
        if np.array_equal(np.sort(left), np.sort(right)):
            first, second = (
                pack(rows[:, np.argsort(side, kind="stable")])
                for rows, side in ((ours, left), (theirs, right))
            )
            source, target = np.lexsort(first.T), np.lexsort(second.T)
            if np.array_equal(first[source], second[target]):
                return target[np.argsort(source)]
            pending.append(_pairings(left, right))
    return None


def _scramble(values: Colours) -> Colours:
    """Hash each value, so that different multisets seldom have the same sum."""
    for _ in range(2):
        values = (values + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        values ^= values >> np.uint64(29)
    return values


def _refine(rows: Bits, colours: Colours) -> Colours:
    """Colour each word by its neurons and each neuron by its words, until no colour splits.

    The result does not depend on the numbering. A collision of hashes costs only time.
    """
    words, neurons = np.nonzero(rows)
    while True:
        limits.checkpoint()
        of_words, refined = np.zeros(len(rows), np.uint64), colours.copy()
        np.add.at(of_words, words, _scramble(colours)[neurons])
        np.add.at(refined, neurons, _scramble(of_words)[words])
        if len(np.unique(refined)) <= len(np.unique(colours)):
            return colours
        colours = refined


def _pairings(left: Colours, right: Colours) -> Iterator[tuple[Colours, Colours]]:
    """Give a new colour to one of our neurons and to each of its possible images in turn."""
    values, counts = np.unique(left, return_counts=True)
    if counts.max(initial=0) > 1:
        shared = values[counts.argmax()]
        unused = np.setdiff1d(np.arange(len(left) + 1, dtype=np.uint64), values)[0]
        ours = left.copy()
        ours[np.argmax(left == shared)] = unused
        for image in np.flatnonzero(right == shared):
            theirs = right.copy()
            theirs[image] = unused
            yield ours, theirs
