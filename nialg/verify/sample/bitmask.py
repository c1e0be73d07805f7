"""The bitmask side of each check: sorting, searching and counting words, with no polynomial.

An import contract keeps the algebra and its kernels out of this module.
"""

import numpy as np
from numpy.typing import NDArray

from nialg.codes.code import Code
from nialg.codes.words import Bits
from nialg.networks.capture import Capture
from nialg.verify.sample.rows import Rows


def words_of(seen: Capture) -> Rows:
    """The word of each input."""
    return Rows(seen.packed, seen.width)


def members(code: Code, rows: Rows) -> Bits:
    """For each word, whether it is in the code."""
    return np.concatenate([code.contains(block) for block in rows.blocks()])


def missing(smaller: Code, larger: Code) -> str | None:
    """A word of the first code that the second lacks, or None if there is none."""
    return next(iter(smaller - larger), None)


def outsider(code: Code) -> Bits:
    """The least word outside the code, as one row. For the full code there is no row."""
    rows = code.to_array()
    early = Code(rows[~rows[:, :-64].any(axis=1)])  # a word past 2^64 comes after the first gap
    words = [*early, None]
    gap = next(k for k, word in enumerate(words) if word is None or int(f"0{word}", 2) != k)
    row = [gap >> place & 1 for place in reversed(range(code.neurons))]
    return np.array([row], bool)[: gap < 1 << code.neurons]


def class_numbers(seen: Capture, by: str = "predicted") -> NDArray[np.intp]:
    """The class of each input, as a position in `seen.classes`."""
    classes = np.array(seen.classes)
    order = np.argsort(classes)
    return order[np.searchsorted(classes, seen.class_of(by), sorter=order)]


def inputs_by_class(seen: Capture, by: str = "predicted") -> list[NDArray[np.intp]]:
    """For each class, the positions of its inputs in increasing order."""
    numbers = class_numbers(seen, by)
    ends = np.bincount(numbers, minlength=len(seen.classes)).cumsum()
    return np.split(np.argsort(numbers, kind="stable"), ends[:-1])


def class_members(train: Capture, test: Capture, by: str) -> Bits:
    """A test inputs x classes table of whether the input's word is in the class's code."""
    _, numbers = Rows(np.vstack([train.packed, test.packed]), train.width).distinct()
    known, asked = np.split(numbers, [len(train)])
    return np.column_stack([np.isin(asked, known[own]) for own in inputs_by_class(train, by)])


def shared_inputs(seen: Capture, by: str) -> int:
    """How many inputs have a word that is in the code of a class other than the predicted one."""
    words, classes = words_of(seen).distinct()[1], len(seen.classes)
    pairs = np.unique(words * classes + class_numbers(seen, by))
    covered = np.isin(words * classes + class_numbers(seen), pairs)
    return int(np.count_nonzero(np.bincount(pairs // classes)[words] > covered))


def covered_and_shared(test: Capture, table: Bits) -> tuple[Bits, Bits]:
    """From such a table: which inputs their predicted class accepts, and which another does."""
    covered = table[np.arange(len(test)), class_numbers(test)]
    return covered, np.count_nonzero(table, axis=1) > covered


def occurrences(rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each distinct word, where it first occurs and how many times it occurs."""
    first, numbers = rows.distinct()
    return first, np.bincount(numbers)
