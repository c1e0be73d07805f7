"""The bitmask side of each check: sorting, searching and counting words, with no polynomial.

An import contract keeps the algebra and its kernels out of this module.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes.code import Code
from nialg.codes.words import Bits, Packed, as_strings, pack, unpack
from nialg.networks.capture import Capture

_BLOCK_BITS = 1 << 24  # of the words that are unpacked at once
_UNLIKELY = 0.01  # the chance below which `repeats` does not take a sample for a fresh one
_LONG_RUN = 16  # changes of word in a run that two fresh samples will not have in common


@dataclass(frozen=True, eq=False)
class Rows:
    """Words in order and with their repeats, as `nialg.codes.words.pack` lays them out."""

    packed: Packed
    neurons: int

    @staticmethod
    def of(words: Bits) -> "Rows":
        """Pack a words x neurons array."""
        return Rows(pack(words), words.shape[1])

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, chosen: slice | list[int] | NDArray[np.intp]) -> "Rows":
        return Rows(self.packed[chosen], self.neurons)

    def unpacked(self) -> Bits:
        """Return all the words as one boolean array."""
        return unpack(self.packed, self.neurons)

    def blocks(self) -> Iterator[Bits]:
        """Yield one block of words or more. Each but the last has a multiple of 1,024 words."""
        step = 1024 * max(1, _BLOCK_BITS // 1024 // (self.neurons + 1))
        for start in range(0, max(1, len(self)), step):
            yield self[start : start + step].unpacked()

    def word(self, index: int) -> str:
        """Return one word as a string."""
        return as_strings(self[[index]].unpacked())[0]

    def distinct(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return where each distinct word first occurs, and which of those words each row is."""
        keys = np.ascontiguousarray(self.packed).view(f"V{8 * self.packed.shape[1]}")[:, 0]
        return np.unique(keys, return_index=True, return_inverse=True)[1:]

    def code(self) -> Code:
        """Return the set of the words."""
        return Code(self[self.distinct()[0]].unpacked())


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
    gap = next((k for k, word in enumerate(early) if int(f"0{word}", 2) != k), len(early))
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


def _numbered(first: Rows, second: Rows) -> list[NDArray[np.intp]]:
    """The words of two samples as numbers, which are equal where the words are."""
    _, numbers = Rows(np.vstack([first.packed, second.packed]), first.neurons).distinct()
    return np.split(numbers, [len(first)])


def class_members(train: Capture, test: Capture, by: str) -> Bits:
    """A test inputs x classes table of whether the input's word is in the class's code."""
    known, asked = _numbered(words_of(train), words_of(test))
    return np.column_stack([np.isin(asked, known[own]) for own in inputs_by_class(train, by)])


def shared_inputs(seen: Capture, by: str) -> NDArray[np.intp]:
    """The inputs whose word is in the code of a class other than the predicted one."""
    _, words = words_of(seen).distinct()
    classes = len(seen.classes)
    pairs = np.unique(words * classes + class_numbers(seen, by))  # of a word and a class with it
    covered = np.isin(words * classes + class_numbers(seen), pairs)
    return np.flatnonzero(np.bincount(pairs // classes)[words] > covered)


def repeats(train: Rows, test: Rows) -> bool:
    """Whether one sample seems to be taken from the other, so that `test` is not held out.

    Fresh inputs may well have old words, above all on few neurons. So the words must also be as
    frequent as in the other sample, or lie in it as one long run, or be too rare to recur.
    """
    known, asked = _numbered(train, test)
    return _is_taken(asked, known) or _is_taken(known, asked)


def _is_taken(part: NDArray[np.intp], whole: NDArray[np.intp]) -> bool:
    in_whole = np.bincount(whole)
    in_part = np.bincount(part, minlength=len(in_whole))
    if not np.isin(part, whole).all():
        return False
    if np.array_equal(in_part, in_whole):
        return True
    if np.count_nonzero(np.diff(part)) >= _LONG_RUN and part.tobytes() in whole.tobytes():
        return True
    # By Good and Turing, a fresh word is new about as often as a word of the sample is alone.
    chance_of_new = np.count_nonzero(in_whole == 1) / (len(whole) + 1)
    possible_copies = np.minimum(in_part, in_whole).sum()
    return bool((1 - chance_of_new) ** possible_copies < _UNLIKELY)


def covered_and_shared(test: Capture, table: Bits) -> tuple[Bits, Bits]:
    """From such a table: which inputs their predicted class accepts, and which another does."""
    covered = table[np.arange(len(test)), class_numbers(test)]
    return covered, np.count_nonzero(table, axis=1) > covered


def matched_classes(
    rules: Iterable[tuple[Sequence[int], Sequence[int], int]], classes: int, words: Packed
) -> Bits:
    """A classes x words table of whether the word matches a rule (on, off, class) of the class."""
    limbs, table = words.T.copy(), np.zeros((classes, len(words)), bool)
    for on, off, position in limits.timed(rules):
        firing, silent = (sum(1 << number - 1 for number in side) for side in (on, off))
        matched = np.ones(len(words), bool)
        for limb in {(number - 1) // 64 for number in (*on, *off)}:
            named, wanted = (mask >> 64 * limb & 2**64 - 1 for mask in (firing | silent, firing))
            matched &= limbs[limb] & named == wanted
        table[position] |= matched
    return table


def occurrences(rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each distinct word, where it first occurs and how many times it occurs."""
    first, numbers = rows.distinct()
    return first, np.bincount(numbers)
