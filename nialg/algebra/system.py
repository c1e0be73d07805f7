"""Many polynomials as bit matrices, evaluated at many words at once."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.polynomial import Polynomial
from nialg.codes.words import Bits, Packed, pack, unpack

_NUMPY_WORK = 1 << 28  # bit operations that numpy finishes before numba has loaded
_CHUNK_BITS = 1 << 28  # values held at once
_BLOCK = 16_384  # polynomials evaluated on a band of words between two looks at the clock


def _use_kernel(work: int) -> bool:
    """Whether the kernels pay for so many bit operations. Once they are loaded, few suffice."""
    return work > (_NUMPY_WORK >> 8 if "nialg.kernels.evaluation" in sys.modules else _NUMPY_WORK)


def highest_bits(rows: Packed) -> NDArray[np.int64]:
    """The last set column of each packed row; -1 for a row of zeros."""
    limb = rows.shape[1] - 1 - np.argmax(rows[:, ::-1] != 0, axis=1)
    last = unpack(rows[np.arange(len(rows)), limb][:, None], 64)
    return np.where(last.any(axis=1), 64 * limb + 63 - np.argmax(last[:, ::-1], axis=1), -1)


@dataclass(frozen=True, eq=False)
class Products:
    """Products of literals. Product i multiplies literals factors[bounds[i] : bounds[i + 1]].

    Literal 0 is the constant 1, with which every product starts; i is xi, and m + i is 1-xi.
    """

    factors: NDArray[np.int64]
    bounds: NDArray[np.int64]

    @staticmethod
    def of(*literals: Bits) -> "Products":
        """Pack products given as products x neurons arrays: the factors xi, then any 1-xi."""
        present = np.hstack([np.ones((len(literals[0]), 1), bool), *literals])
        factors = np.flatnonzero(present) % present.shape[1]
        return Products(factors, np.append(np.flatnonzero(factors == 0), len(factors)))

    @staticmethod
    def of_monomials(terms: Sequence[int], neurons: int) -> "Products":
        """Pack monomials without the monomials x neurons array, which is huge for wide words."""
        packed = monomials.pack_integers(terms, neurons)
        row, limb = np.nonzero(packed)
        entry, bit = np.nonzero(unpack(packed[row, limb][:, None], 64))
        starts = np.searchsorted(row[entry], np.arange(len(terms) + 1))
        factors = np.insert(neurons - 64 * limb[entry] - bit, starts[:-1], 0)
        return Products(factors, starts + np.arange(len(starts)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def first(self, count: int) -> "Products":
        """The first `count` products."""
        bounds = self.bounds[: count + 1]
        return Products(self.factors[: bounds[-1]], bounds)

    def take(self, chosen: NDArray[np.intp]) -> "Products":
        """The products at the chosen positions."""
        lengths = self.bounds[chosen + 1] - self.bounds[chosen]
        bounds = np.append(0, np.cumsum(lengths))
        shifts = np.repeat(self.bounds[chosen] - bounds[:-1], lengths)
        return Products(self.factors[shifts + np.arange(bounds[-1])], bounds)

    def values(self, literals: Packed) -> Packed:
        """Return each product's packed values at some words, given their `literal_values`."""
        if _use_kernel(len(self.factors) * literals.shape[1] * 256):
            from nialg.kernels import evaluation

            return evaluation.conjunctions(literals, self.factors, self.bounds)
        if not len(self):
            return literals[:0]
        return np.bitwise_and.reduceat(literals[self.factors], self.bounds[:-1], axis=0)


def literal_values(columns: Bits) -> Packed:
    """Return the packed values of 1, each xi and each 1-xi, from a neurons x words array."""
    one = pack(np.ones((1, columns.shape[1]), bool))
    if columns.flags.c_contiguous:
        on = pack(columns)
    else:  # whole words lie together, and it is far quicker to transpose them eight to a byte
        octets = np.zeros((8 * one.shape[1], len(columns)), np.uint8)
        for bit in range(8):
            words = columns.T[bit::8].view(np.uint8)
            octets[: len(words)] |= words * np.uint8(1 << bit)
        on = np.ascontiguousarray(octets.T).view(np.uint64)
    return np.vstack([one, on, on ^ one])


def add_product(target: Packed, left: Packed, right: Packed) -> None:
    """Add the GF(2) product of two packed matrices to `target`."""
    if _use_kernel(len(left) * len(right) * right.shape[1] * 64):
        from nialg.kernels import evaluation

        for first in range(0, len(left), _BLOCK):
            block = slice(first, first + _BLOCK)
            # In lex, early polynomials have only early monomials, so their later limbs are 0.
            limbs = len(np.trim_zeros(np.bitwise_or.reduce(left[block], axis=0), "b"))
            selectors = left[block, :limbs].T.copy()
            for start in limits.timed(range(0, target.shape[1], evaluation.WIDTH)):
                evaluation.add_combinations(target[block], selectors, right, start)
    else:
        for row, selected in zip(target, unpack(left, len(right)), strict=True):
            row ^= np.bitwise_xor.reduce(right[selected], axis=0)


@dataclass(frozen=True, eq=False)
class System:
    """Polynomial i is product i of `heads`, plus the monomials that tails[i] marks.

    Column j of `tails` stands for support[j].
    """

    heads: Products
    support: Sequence[int]
    tails: Packed
    neurons: int

    @staticmethod
    def of(polynomials: Sequence[Polynomial], neurons: int) -> "System":
        """Pack nonzero polynomials, over a support in increasing lex order."""
        on, off, rests = [], [], []
        for polynomial in limits.timed(polynomials):
            factored = polynomial.factored()
            on.append(factored.on_mask if factored else polynomial.terms[0])
            off.append(factored.off_mask if factored else 0)
            rests.append(() if factored else polynomial.terms[1:])
        support = sorted(set().union(*rests))
        heads = Products.of(monomials.to_rows(on, neurons), monomials.to_rows(off, neurons))
        return System(heads, support, pack_terms(rests, support), neurons)

    @cached_property
    def terms(self) -> Products:
        """The monomials of the support."""
        return Products.of_monomials(self.support, self.neurons)

    def values(self, rows: Bits) -> Iterator[tuple[slice, Packed]]:
        """Yield slices of the words, each with the packed polynomials x words values there."""
        held = len(self.heads) + len(self.support) + 2 * rows.shape[1] + 1
        step = max(1, _CHUNK_BITS // held // 1024) * 1024
        for start in limits.timed(range(0, len(rows), step)):
            chunk = slice(start, min(start + step, len(rows)))
            literals = literal_values(rows[chunk].T)
            values = self.heads.values(literals)
            if self.support:
                add_product(values, self.tails, self.terms.values(literals))
            yield chunk, values

    def first_nonzero(self, rows: Bits) -> NDArray[np.int64]:
        """For each word, the index of the first polynomial that is 1 there; -1 if all vanish."""
        first = np.full(len(rows), -1)
        for chunk, values in self.values(rows):
            open_words = np.bitwise_or.reduce(values, axis=0)
            for start in range(0, len(values), 64):
                if not open_words.any():
                    break
                block = values[start : start + 64] & open_words
                if block.any():
                    bits = unpack(block, chunk.stop - chunk.start)
                    hit = bits.any(axis=0)
                    first[chunk][hit] = start + bits[:, hit].argmax(axis=0)
                    open_words &= ~np.bitwise_or.reduce(block, axis=0)
        return first


def pack_terms(sums: Sequence[Sequence[int]], support: Sequence[int]) -> Packed:
    """Return one packed row for each sum, in which bit j says whether it has `support[j]`."""
    needed = len(sums) * len(support) // 8
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of coefficients", "use fewer polynomials")
    column = {monomial: position for position, monomial in enumerate(support)}
    packed = np.zeros((len(sums), max(1, -(-len(support) // 64))), np.uint64)
    for row, terms in zip(packed, sums, strict=True):
        if terms:
            limits.checkpoint()
            present = np.zeros((1, len(support)), bool)
            present[0, list(map(column.__getitem__, terms))] = True
            row[:] = pack(present)[0]
    return packed
