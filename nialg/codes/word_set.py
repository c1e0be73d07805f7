"""How a code stores its words, and the questions about it whose answers are not codes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes import morphisms, notation, subsets
from nialg.codes.words import Bits, Word, Words, as_row, as_rows, as_strings, pack
from nialg.errors import InputError


def _keys(rows: Bits) -> NDArray[np.void]:
    """Return one byte string for each row. The strings sort as the words do."""
    octets = np.zeros((len(rows), rows.shape[1] // 8 + 1), np.uint8)
    octets[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return octets.view(f"V{octets.shape[1]}")[:, 0]


class WordSet:
    """The base of `Code`, which adds the ways to make a code and to derive one from another."""

    __slots__ = ("_neurons", "_sorted")

    def __init__(self, words: Words, *, neurons: int | None = None) -> None:
        rows = as_rows(words, neurons)
        self._neurons: int = rows.shape[1]
        self._sorted = np.unique(_keys(rows))
        self._sorted.flags.writeable = False

    @property
    def neurons(self) -> int:
        """The length of each word."""
        return self._neurons

    def to_array(self) -> Bits:
        """Return the words in increasing order, as a words x neurons boolean array."""
        octets = self._sorted.view(np.uint8).reshape(len(self), self._sorted.itemsize)
        return np.unpackbits(octets, axis=1, count=self._neurons).view(bool)

    def supports(self) -> list[frozenset[int]]:
        """Return, for each word in increasing order, the set of neurons that fire."""
        return [frozenset((np.flatnonzero(row) + 1).tolist()) for row in self.to_array()]

    def to_sets(self) -> str:
        """Write the code in set notation, which `Code.from_sets` reads back.

        Returns:
            The words, the largest first. Past 9 neurons, each is written in braces.

        Examples:
            >>> from nialg import Code
            >>> Code(["0000", "1001", "1110"]).to_sets()
            '123, 14, {}'
        """
        return notation.code_text(self.supports(), self._neurons)

    def to_latex(self) -> str:
        r"""Write the code in set notation, for LaTeX's math mode.

        Returns:
            The words, the largest first, with no dollar signs around them.

        Examples:
            >>> from nialg import Code
            >>> print(Code(["0000", "1001", "1110"]).to_latex())
            \{123, 14, \emptyset\}
        """
        return notation.code_latex(self.supports(), self._neurons)

    def contains(self, words: Words) -> Bits:
        """Test many words for membership at once.

        Args:
            words: The words, in any form that `Code` accepts, or as sets of neurons.

        Returns:
            For each word, whether it is in the code.

        Raises:
            InputError: If a word is malformed or has the wrong length.
        """
        keys = _keys(as_rows(words, self._neurons))
        if not len(self):
            return np.zeros(len(keys), bool)
        found: Bits = self._sorted[np.searchsorted(self._sorted, keys) % len(self)] == keys
        return found

    def distance(self, words: Words, *, timeout: float | None = None) -> NDArray[np.int64]:
        """Measure how far words are from the code.

        Args:
            words: The words, in any form that `Code` accepts.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            For each word, the Hamming distance to the nearest word of the code.

        Raises:
            InputError: If the code is empty, or a word is malformed.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import Code
            >>> Code(["1010", "0110"]).distance(["1010", "1111"]).tolist()
            [0, 2]
        """
        asked = as_rows(words, self._neurons)
        if not len(self):
            raise InputError("the empty code has no nearest word")
        with limits.time_limit(timeout):
            return subsets.nearest(pack(self.to_array()), pack(asked))[:, 0]

    def is_simplicial(self, *, timeout: float | None = None) -> bool:
        """Test whether the code is closed under subsets.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            True if silencing any neuron of any word gives a word of the code.

        Raises:
            UndecidedError: If the time runs out.
        """
        rows = self.to_array()
        with limits.time_limit(timeout):
            for neuron in limits.timed(range(self._neurons)):
                silenced = rows[rows[:, neuron]]
                silenced[:, neuron] = False
                if not self.contains(silenced).all():
                    return False
        return True

    def isomorphism(
        self, other: "WordSet", *, timeout: float | None = None
    ) -> dict[str, str] | None:
        """Find a bijection to another code under which trunks correspond to trunks.

        This is isomorphism in the sense of Jeffs, "Morphisms of neural codes" (2020).

        Args:
            other: A code, on any number of neurons.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The image of each word, or None if the codes are not isomorphic.

        Raises:
            InputError: If `other` is not a code.
            UndecidedError: If the time runs out.

        Examples:
            >>> from nialg import Code
            >>> Code(["00", "10", "11"]).isomorphism(Code(["001", "011", "111"]))
            {'00': '001', '10': '011', '11': '111'}
        """
        if not isinstance(other, WordSet):
            raise InputError(f"expected a Code, not {other!r:.60}")
        theirs = other.to_array()
        with limits.time_limit(timeout):
            images = morphisms.isomorphism(self.to_array(), theirs)
        return None if images is None else dict(zip(self, as_strings(theirs[images]), strict=True))

    def is_isomorphic(self, other: "WordSet", *, timeout: float | None = None) -> bool:
        """Test whether there is an `isomorphism` to another code.

        Args:
            other: A code, on any number of neurons.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            True if the two reduced codes differ only by a permutation of the neurons.

        Raises:
            InputError: If `other` is not a code.
            UndecidedError: If the time runs out.
        """
        return self.isomorphism(other, timeout=timeout) is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WordSet):
            return NotImplemented
        return self._neurons == other._neurons and np.array_equal(self._sorted, other._sorted)

    def __hash__(self) -> int:
        return hash((self._neurons, self._sorted.tobytes()))

    def __len__(self) -> int:
        return len(self._sorted)

    def __iter__(self) -> Iterator[str]:
        return iter(as_strings(self.to_array()))

    def __contains__(self, word: Word) -> bool:
        return bool(self.contains(as_row(word, self._neurons)[None])[0])
