"""A neural code: a set of on/off words on a fixed number of neurons."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.codes import fields as receptive_fields
from nialg.codes import morphisms, notation, subsets, symmetry
from nialg.codes.fields import Field
from nialg.codes.words import (
    Bits,
    Word,
    Words,
    as_row,
    as_rows,
    as_strings,
    enforce_size,
    expect,
    listed,
    neuron_count,
    neuron_numbers,
    pack,
    whole_number,
)
from nialg.errors import InputError, RingMismatchError
from nialg.public import public


@public("nialg")
class Code:
    """An immutable set of words. The leftmost character of a word is neuron 1.

    A code iterates as sorted strings. Codes on the same neurons combine and compare as sets do.
    `in` also takes a word as the set of its firing neurons, such as `{1, 3}` or `"13"`. A code that
    was typed in set notation or made from fields prints in it, as do the codes made from that one.

    Args:
        words: Strings of 0 and 1, rows of 0 and 1, an array or a tensor. Repeats are dropped.
        neurons: The length of each word. It is needed only if there are no words.

    Raises:
        InputError: If a word is malformed or has the wrong length.

    Examples:
        >>> code = Code(["1010", "0110", "1010"])
        >>> list(code), "0110" in code, {1, 3} in code
        (['0110', '1010'], True, True)
    """

    __slots__ = ("_neurons", "_sorted", "_typed_as_sets")

    def __init__(self, words: Words, *, neurons: int | None = None) -> None:
        rows = as_rows(words, neurons)
        self._neurons: int = rows.shape[1]
        self._sorted = np.unique(_keys(rows))
        self._sorted.flags.writeable = False
        self._typed_as_sets = False

    @classmethod
    def from_sets(
        cls, sets: str | Iterable[Iterable[int]], *, neurons: int | None = None
    ) -> "Code":
        """Make a code from the sets of neurons that fire.

        Args:
            sets: For each word, the numbers of its firing neurons, which count from 1. Or text
                in set notation, such as `"123, 14, {}"` or `"{1, 12}, {3}"`.
            neurons: The length of each word; by default, the highest number that occurs.

        Returns:
            The code with one word for each distinct set.

        Raises:
            InputError: If a number is not that of a neuron, or the text is malformed or has two
                readings, as `"{1, 2}"` has.

        Examples:
            >>> Code.from_sets([{1, 3}, set()]), Code.from_sets("13, {}")
            (Code(['000', '101']), Code.from_sets('13, {}'))
        """
        most = limits.MAX_NEURONS if neurons is None else neuron_count(neurons)
        if isinstance(sets, str):
            code = cls.from_sets(notation.parse(sets, neurons), neurons=neurons)
            code._typed_as_sets = True
            return code
        expect(sets, Iterable, 'sets of neurons or text like "12, 3"')
        supports = [neuron_numbers(support, most) for support in listed(sets)]
        if neurons is None:
            neurons = max((max(support, default=0) for support in supports), default=0)
        enforce_size(len(supports), neurons)
        rows = np.zeros((len(supports), neurons + 1), bool)
        for row, support in zip(rows, supports, strict=True):
            row[support] = True
        return cls(rows[:, 1:])

    @classmethod
    def from_fields(cls, fields: Iterable[Field], *, timeout: float | None = None) -> "Code":
        """Make the code of receptive fields: open intervals, discs or convex polygons.

        The arithmetic is exact, and a float stands for the decimal that it prints as. So a word
        that occurs only at one point, where several circles cross, is found too.

        Args:
            fields: For each neuron an interval `(low, high)`, or for each a disc `(x, y, radius)`
                or `((x, y), radius)`, or for each a polygon: its vertices `(x, y)` in order, or
                none for an empty field. Or what `realise` returns.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The words of all points of the line or the plane, or of a `Realisation`'s own space.

        Raises:
            InputError: If a field is malformed or not convex, or there are more than
                `limits.MAX_DISCS` discs or 1,000 vertices.
            UndecidedError: If the time runs out.

        Examples:
            >>> Code.from_fields([(0, 2), (1, 3), (3, 4)])
            Code.from_sets('12, 1, 2, 3, {}')
        """
        with limits.time_limit(timeout):
            shapes = receptive_fields.read(fields)
            code = cls.from_sets(receptive_fields.words(shapes), neurons=len(shapes))
        code._typed_as_sets = True  # as `draw_fields` labels the regions
        return code

    @classmethod
    def full(cls, neurons: int) -> "Code":
        """Make the code of all words.

        Args:
            neurons: The length of each word.

        Returns:
            The code of 2^neurons words.

        Raises:
            LimitError: If that is more than `limits.MAX_WORDS`.
        """
        count = 1 << neuron_count(neurons)
        limits.enforce("MAX_WORDS", count, "words", "use fewer neurons")
        octets = np.arange(count, dtype=">u8").view(np.uint8).reshape(count, 8)
        return cls(np.unpackbits(octets, axis=1)[:, 64 - neurons :])

    @classmethod
    def random(cls, neurons: int, size: int, *, seed: int | None = None) -> "Code":
        """Draw a code uniformly at random.

        Args:
            neurons: The length of each word.
            size: The number of distinct words.
            seed: The seed of the random generator, or None for a fresh one.

        Returns:
            A code of exactly `size` words.

        Raises:
            InputError: If there are not that many words, or they are past a limit.
        """
        neurons, size = neuron_count(neurons), whole_number(size, "size")
        if size > 1 << neurons:
            raise InputError(f"{neurons} neurons have only {1 << neurons} words, not {size}")
        enforce_size(size, neurons)
        generator = np.random.default_rng(seed)
        if 2 * size > 1 << neurons:
            return cls(generator.permutation(cls.full(neurons).to_array())[:size])
        code = cls([], neurons=neurons)
        while len(code) < size:
            limits.checkpoint()
            code |= cls(generator.integers(2, size=(size - len(code), neurons), dtype=bool))
        return code

    @classmethod
    def all_codes(cls, neurons: int, *, up_to: str | None = None) -> Iterator["Code"]:
        """List every code on a few neurons, lazily.

        Args:
            neurons: The length of each word.
            up_to: `"permutation"` or `"isomorphism"` for just one code from each class, in order
                of their numbers of words. None gives all 2^(2^neurons) codes.

        Returns:
            An iterator over the codes, from the empty one to the full one.

        Raises:
            InputError: If `up_to` is unknown, or is given for more than 6 neurons.

        Examples:
            >>> len(list(Code.all_codes(3, up_to="permutation")))
            80
        """
        return map(cls, symmetry.all_codes(cls.full(neurons).to_array(), up_to))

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
            >>> Code(["0000", "1001", "1110"]).to_sets()
            '123, 14, {}'
        """
        return notation.code_text(self.supports(), self._neurons)

    def to_latex(self) -> str:
        r"""Write the code in set notation, for LaTeX's math mode.

        Returns:
            The words, the largest first, with no dollar signs around them.

        Examples:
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
        return self._has(as_rows(words, self._neurons))

    def _has(self, rows: Bits) -> Bits:
        keys = _keys(rows)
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

    def isomorphism(self, other: "Code", *, timeout: float | None = None) -> dict[str, str] | None:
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
            >>> Code(["00", "10", "11"]).isomorphism(Code(["001", "011", "111"]))
            {'00': '001', '10': '011', '11': '111'}
        """
        expect(other, Code, "a Code")
        theirs = other.to_array()
        with limits.time_limit(timeout):
            images = morphisms.isomorphism(self.to_array(), theirs)
        return None if images is None else dict(zip(self, as_strings(theirs[images]), strict=True))

    def is_isomorphic(self, other: "Code", *, timeout: float | None = None) -> bool:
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

    def complement(self) -> "Code":
        """List the words that are not in the code.

        Returns:
            Those words, as a code.

        Raises:
            LimitError: If 2^neurons is more than `limits.MAX_WORDS`.
        """
        return self._derived((Code.full(self._neurons) - self).to_array())

    def restrict(self, neurons: Iterable[int]) -> "Code":
        """Keep only some of the neurons.

        Args:
            neurons: The numbers of the neurons to keep, in their new order. A set is sorted first.

        Returns:
            The code of the shortened words.

        Raises:
            InputError: If a number is not that of a neuron.

        Examples:
            >>> Code(["1010", "0110"]).restrict([3, 1])
            Code(['10', '11'])
        """
        kept = neuron_numbers(neurons, self._neurons)
        if isinstance(neurons, set | frozenset):
            kept.sort()
        return self._derived(self.to_array()[:, [number - 1 for number in kept]])

    def permute(self, order: Iterable[int]) -> "Code":
        """Renumber the neurons.

        Args:
            order: A permutation of 1 to m. New neuron k is old neuron `order[k - 1]`.

        Returns:
            The code of the rearranged words.

        Raises:
            InputError: If `order` is not a permutation.
        """
        numbers = neuron_numbers(order, self._neurons)
        if sorted(numbers) != list(range(1, self._neurons + 1)):
            raise InputError(f"a permutation lists each of 1 to {self._neurons} once: {numbers}")
        return self.restrict(numbers)

    def trunk(self, neurons: Iterable[int]) -> "Code":
        """Select the words in which all of some neurons fire.

        Args:
            neurons: The numbers of the neurons that must fire.

        Returns:
            Those words, as a code on the same neurons.

        Raises:
            InputError: If a number is not that of a neuron.
        """
        rows = self.to_array()
        columns = [number - 1 for number in neuron_numbers(neurons, self._neurons)]
        return self._derived(rows[rows[:, columns].all(axis=1)])

    def trunks(self, *, timeout: float | None = None) -> list["Code"]:
        """List the distinct nonempty trunks of all sets of neurons.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The trunks, the largest first. The first is the code itself.

        Raises:
            LimitError: If there are more than `limits.MAX_INTERSECTIONS`.
            UndecidedError: If the time runs out.

        Examples:
            >>> [trunk.to_sets() for trunk in Code.from_sets("12, 1, {}").trunks()]
            ['12, 1, {}', '12, 1', '12']
        """
        with limits.time_limit(timeout):
            return [self._derived(rows) for rows in limits.timed(morphisms.trunks(self.to_array()))]

    def reduced(self, *, timeout: float | None = None) -> "Code":
        """Drop the neurons that never fire, or fire exactly when all of some others do.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            An isomorphic code on the fewest neurons. Those that are kept stay in order.

        Raises:
            UndecidedError: If the time runs out.

        Examples:
            >>> Code.from_sets("123, 1, 2, {}").reduced().to_sets()
            '12, 1, 2, {}'
        """
        rows = self.to_array()
        with limits.time_limit(timeout):
            return self._derived(rows[:, morphisms.irreducible_neurons(rows)])

    def link(self, neurons: Iterable[int]) -> "Code":
        """Select the words in which all of some neurons fire, and drop those neurons.

        Args:
            neurons: The numbers of the neurons that must fire.

        Returns:
            A code on the other neurons, which are renumbered in order.

        Raises:
            InputError: If a number is not that of a neuron.

        Examples:
            >>> Code(["110", "101", "011"]).link([1])
            Code(['01', '10'])
        """
        fixed = neuron_numbers(neurons, self._neurons)
        return self.trunk(fixed).restrict(set(range(1, self._neurons + 1)) - set(fixed))

    def maximal_words(self, *, timeout: float | None = None) -> "Code":
        """Select the words whose firing neurons do not all fire in any other word.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            Those words, as a code.

        Raises:
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return self._derived(subsets.maximal(self.to_array()))

    def intersection_completion(self, *, timeout: float | None = None) -> "Code":
        """Close the code under intersection, which is the bitwise AND of two words.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The smallest code that contains this one and is closed under intersection.

        Raises:
            LimitError: If more than `limits.MAX_WORDS` intersections have to be formed.
            UndecidedError: If the time runs out.

        Examples:
            >>> Code(["110", "011"]).intersection_completion()
            Code(['010', '011', '110'])
        """
        with limits.time_limit(timeout):
            return self._derived(subsets.intersections(self.to_array()))

    def _prints_as_sets(self) -> bool:
        return getattr(self, "_typed_as_sets", False)  # older pickles do not say

    def _derived(self, rows: Bits) -> "Code":
        """Make a code that prints in the same notation as this one."""
        code = Code(rows)
        code._typed_as_sets = self._prints_as_sets()
        return code

    def _rows_of(self, other: "Code") -> Bits:
        expect(other, Code, "a Code")
        if other._neurons != self._neurons:
            raise RingMismatchError(
                f"cannot combine codes on {self._neurons} and {other._neurons} neurons"
            )
        return other.to_array()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Code):
            return NotImplemented
        return self._neurons == other._neurons and np.array_equal(self._sorted, other._sorted)

    def __hash__(self) -> int:
        return hash((self._neurons, self._sorted.tobytes()))

    def __len__(self) -> int:
        return len(self._sorted)

    def __iter__(self) -> Iterator[str]:
        return iter(as_strings(self.to_array()))

    def __contains__(self, word: Word) -> bool:
        return bool(self._has(as_row(word, self._neurons)[None])[0])

    def __or__(self, other: "Code") -> "Code":
        return self._derived(np.vstack([self.to_array(), self._rows_of(other)]))

    def __and__(self, other: "Code") -> "Code":
        rows = self._rows_of(other)
        return self._derived(rows[self.contains(rows)])

    def __sub__(self, other: "Code") -> "Code":
        rows = self.to_array()
        return self._derived(rows[~(self & other).contains(rows)])

    def __xor__(self, other: "Code") -> "Code":
        return (self | other) - (self & other)

    def __ge__(self, other: "Code") -> bool:
        return bool(self.contains(self._rows_of(other)).all())

    def __gt__(self, other: "Code") -> bool:
        return self >= other and len(self) > len(other)

    def __repr__(self) -> str:
        if not len(self):
            return f"Code([], neurons={self._neurons})"
        if len(self) * self._neurons > 2048:
            return f"<Code of {len(self):,} words on {self._neurons} neurons>"
        if not self._prints_as_sets():
            return f"Code({list(self)})"
        if self.to_array()[:, -1:].any():
            return f"Code.from_sets({self.to_sets()!r})"
        return f"Code.from_sets({self.to_sets()!r}, neurons={self._neurons})"


def as_code(words: Code | Words) -> Code:
    """Return a code as it is, and make one of any other words."""
    return words if isinstance(words, Code) else Code(words)


def _keys(rows: Bits) -> NDArray[np.void]:
    """Return one byte string for each row. The strings sort as the words do."""
    octets = np.zeros((len(rows), rows.shape[1] // 8 + 1), np.uint8)
    octets[:, : -(-rows.shape[1] // 8)] = np.packbits(rows, axis=1)
    return octets.view(f"V{octets.shape[1]}")[:, 0]
