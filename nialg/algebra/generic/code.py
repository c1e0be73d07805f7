"""An unknown code: for each word, a formula that says whether the code has it.

A word is an integer here, in which neuron i is bit m - i, and it indexes those formulas.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NoReturn

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Formula, conjunction, disjunction, parity, variable
from nialg.algebra.generic.size import Size
from nialg.algebra.generic.unknowns import new_ring, together
from nialg.algebra.polynomial import Polynomial, PolynomialLike
from nialg.algebra.ring import BooleanRing
from nialg.codes.code import Code
from nialg.codes.words import Word, as_row, expect, neuron_count, neuron_numbers
from nialg.errors import InputError, RingMismatchError
from nialg.public import public


def generic_code(neurons: int) -> GenericCode:
    """Make an unknown code, to state a claim about every code on some neurons at once.

    Each call makes a new unknown, with a variable for each word. They are numbered as they are
    made, so that the variables have names such as "C1 has 010".

    Args:
        neurons: The length m of each word.

    Returns:
        The unknown code. It stands for all 2^(2^m) codes, the empty one among them.

    Raises:
        LimitError: If there are more than `limits.MAX_TERMS` pairs of words, as past 10 neurons.

    Examples:
        >>> from nialg import verify
        >>> K = generic_code(3)
        >>> verify.claim(K.is_intersection_complete(), given=K.is_simplicial()).status
        'holds'
        >>> report = verify.claim(K.is_simplicial(), given=K.has("100"))
        >>> report.counterexamples[0].code
        Code.from_sets('1', neurons=3)
    """
    neurons = neuron_count(neurons)
    limits.enforce("MAX_TERMS", 4**neurons, "pairs of words", "use fewer neurons")
    ring = new_ring(neurons)
    return GenericCode(variable(ring, word + 1) for word in range(1 << neurons))


@public("nialg")
class GenericCode:
    """An unknown code, from `generic_code`, or a code that depends on unknown ones.

    It has the operations of a `Code`. Where that gives True or False, this gives a `Formula` for
    `verify.claim`. So do `<=`, `<`, `==`, `!=`, `>=` and `>`, which Python binds more loosely than
    logic: write `(K <= L) & F`. `|`, `&`, `-` and `^` are the set operations. The right side of
    each may be a `Code`.

    Args:
        members: For each word in increasing order, the formula that the code has it.
    """

    def __init__(self, members: Iterable[Formula]) -> None:
        self._members = tuple(members)
        self._ring = self._members[0].ring

    @property
    def neurons(self) -> int:
        """The length of each word."""
        return len(self._members).bit_length() - 1

    def has(self, word: Word) -> Formula:
        """State that a word is in the code.

        Args:
            word: A string or a row of 0 and 1, or the set of the neurons that fire.

        Returns:
            The formula.

        Raises:
            InputError: If the word is malformed or has the wrong length.
        """
        position = monomials.from_rows(as_row(word, self.neurons)[None])[0]
        return self._members[position]

    def satisfies(self, polynomial: PolynomialLike) -> Formula:
        """State that a polynomial lies in the code's ideal: it is 0 at every word of the code.

        Args:
            polynomial: A polynomial in as many variables as there are neurons, or text in x1..xm.

        Returns:
            The formula.

        Raises:
            InputError: If it is no such polynomial. A `Formula` F is refused, as it could be
                meant to be true or to be 0: give `(~F).polynomial()` or `F.polynomial()`.
        """
        f = (
            polynomial
            if isinstance(polynomial, Polynomial)
            else BooleanRing(self.neurons)(polynomial)
        )
        self._check_neurons(f.ring.neurons)
        return self._all(~member for word, member in enumerate(self._members) if f._at(word))

    def size(self) -> Size:
        """Return the number of words. Compare it with a number or a size to get a formula."""
        return Size(self._members)

    def is_simplicial(self) -> Formula:
        """State that silencing any neuron of any word gives a word of the code."""
        has = self._members
        steps = ((word, bit) for word in self._words() for bit in monomials.single_bits(word))
        return self._all(self._any([~has[word], has[word ^ bit]]) for word, bit in steps)

    def is_intersection_complete(self) -> Formula:
        """State that the intersection of any two words is a word of the code."""
        has = self._members
        lacks = [~member for member in has]
        pairs = ((v, w) for v, w in combinations(self._words(), 2) if v & w != v)
        return self._all(self._any([lacks[v], lacks[w], has[v & w]]) for v, w in pairs)

    def is_max_intersection_complete(self) -> Formula:
        """State that every intersection of maximal words, even an empty one, is in the code."""
        return self.maximal_words().intersection_completion() <= self

    def complement(self) -> GenericCode:
        """Return the words that are not in the code."""
        return GenericCode(~member for member in self._members)

    def faces(self) -> GenericCode:
        """Return the words that lie within a word of the code: its simplicial complex."""
        return GenericCode(
            self._any(self._members[v] for v in self._above(w)) for w in self._words()
        )

    def maximal_words(self) -> GenericCode:
        """Return the words whose firing neurons do not all fire in any other word."""
        has = self._members
        return GenericCode(
            self._all([has[w], *(~has[v] for v in self._above(w) if v != w)]) for w in self._words()
        )

    def intersection_completion(self) -> GenericCode:
        """Return the smallest code that contains this one and is closed under intersection."""

        def is_intersection(word: int) -> Formula:
            # Some words contain it, and each neuron that it lacks is silent in one of those.
            above = self._above(word)
            silent = [0, *monomials.single_bits(self._words()[-1] ^ word)]
            groups = ([self._members[v] for v in above if not v & bit] for bit in silent)
            return self._all(map(self._any, groups))

        return GenericCode(map(is_intersection, self._words()))

    def trunk(self, neurons: Iterable[int]) -> GenericCode:
        """Select the words in which all of some neurons fire.

        Args:
            neurons: The numbers of the neurons that must fire.

        Returns:
            Those words, as a code on the same neurons.
        """
        return self & Code.full(self.neurons).trunk(neurons)

    def restrict(self, neurons: Iterable[int]) -> GenericCode:
        """Keep only some of the neurons, or renumber them all.

        Args:
            neurons: The numbers of the neurons to keep, in their new order. A set is sorted first.

        Returns:
            The code of the shortened words.
        """
        kept = neuron_numbers(neurons, self.neurons)
        if isinstance(neurons, set | frozenset):
            kept.sort()
        limits.enforce("MAX_TERMS", 4 ** len(kept), "pairs of words", "use fewer neurons")
        rows = Code.full(self.neurons).to_array()[:, [number - 1 for number in kept]]
        sources: list[list[Formula]] = [[] for _ in range(1 << len(kept))]
        for short, member in zip(monomials.from_rows(rows), self._members, strict=True):
            sources[short].append(member)
        return GenericCode(map(self._any, sources))

    def link(self, neurons: Iterable[int]) -> GenericCode:
        """Select the words in which all of some neurons fire, and drop those neurons.

        Args:
            neurons: The numbers of the neurons that must fire.

        Returns:
            A code on the other neurons, which are renumbered in order.
        """
        fixed = neuron_numbers(neurons, self.neurons)
        return self.trunk(fixed).restrict(set(range(1, self.neurons + 1)) - set(fixed))

    def _words(self) -> range:
        return range(len(self._members))

    def _above(self, word: int) -> list[int]:
        return [other for other in self._words() if other & word == word]

    def _all(self, formulas: Iterable[Formula]) -> Formula:
        return conjunction(self._ring, formulas)

    def _any(self, formulas: Iterable[Formula]) -> Formula:
        return disjunction(self._ring, formulas)

    def _check_neurons(self, neurons: int) -> None:
        if neurons != self.neurons:
            raise RingMismatchError(f"the unknown code has {self.neurons} neurons, not {neurons}")

    def _by_word(self, join: Callable[..., Formula], other: GenericCode | Code) -> GenericCode:
        """Join, for each word, the formulas that the two codes have it."""
        expect(other, (GenericCode, Code), "a Code, or one from generic_code")
        self._check_neurons(other.neurons)
        if isinstance(other, Code):
            present = other.contains(Code.full(self.neurons))
            other = GenericCode(self._ring.formula(bit) for bit in present)
        both = together([*self._members, *other._members])
        size = len(self._members)
        return GenericCode(join(both[0].ring, [both[w], both[size + w]]) for w in self._words())

    def _is_empty(self) -> Formula:
        return self._all(~member for member in self._members)

    def __or__(self, other: GenericCode | Code) -> GenericCode:
        return self._by_word(disjunction, other)

    def __and__(self, other: GenericCode | Code) -> GenericCode:
        return self._by_word(conjunction, other)

    def __xor__(self, other: GenericCode | Code) -> GenericCode:
        return self._by_word(parity, other)

    def __sub__(self, other: GenericCode | Code) -> GenericCode:
        return (self.complement() | other).complement()

    def __le__(self, other: GenericCode | Code) -> Formula:
        return (self - other)._is_empty()

    def __ge__(self, other: GenericCode | Code) -> Formula:
        return (self.complement() & other)._is_empty()

    def __lt__(self, other: GenericCode | Code) -> Formula:
        return (self <= other) & ~(self >= other)

    def __gt__(self, other: GenericCode | Code) -> Formula:
        return (self >= other) & ~(self <= other)

    def __eq__(self, other: GenericCode | Code) -> Formula:  # type: ignore[override]
        if not isinstance(other, GenericCode | Code):
            return NotImplemented
        if isinstance(other, GenericCode) and self._members == other._members:
            return self._all([])
        return (self ^ other)._is_empty()

    def __ne__(self, other: GenericCode | Code) -> Formula:  # type: ignore[override]
        if not isinstance(other, GenericCode | Code):
            return NotImplemented
        return ~(self == other)

    def __hash__(self) -> int:
        return hash((self._ring, self._members))

    def __contains__(self, word: Word) -> NoReturn:
        raise InputError("Python's `in` cannot give a formula: write K.has(word)")

    def __bool__(self) -> NoReturn:
        raise InputError("an unknown code is neither empty nor not: write K.size() > 0")

    def __repr__(self) -> str:
        return f"<GenericCode on {self.neurons} neurons>"
