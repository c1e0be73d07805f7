"""The canonical form of a code: the minimal pseudo-monomials that vanish on it.

See Curto, Itskov, Veliz-Cuba and Youngs, "The neural ring", 2013.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.canonical import cubes
from nialg.algebra.polynomial import Ring
from nialg.algebra.relations import Relations
from nialg.algebra.solving.equations import Equation
from nialg.algebra.solving.search import Search, zeros_of
from nialg.algebra.solving.turns import first_answer
from nialg.codes.code import Code
from nialg.codes.words import Bits, Packed, as_strings, pack, whole_number
from nialg.public import public

_SMALL_NEURONS = 8  # up to here the word-by-word algorithm finishes before numba has loaded
LOW_DEGREE = "pass a small max_degree (--max-degree)"
_SAMPLE = 16  # words that a node of the search looks at to choose its branches
_ROUND = 256  # relations tried, at least, before the relations of a sample are found again
_STEP_WORK = 1 << 26  # limbs touched in one kernel call, which Ctrl-C cannot interrupt


def degree_bound(ring: Ring, max_degree: int | None) -> int:
    """Check a user's `max_degree`. None stands for the number of neurons."""
    return ring.neurons if max_degree is None else whole_number(max_degree, "max_degree")


def word_cubes(code: Code) -> list[monomials.Cube]:
    """Return each word of the code as a cube with no free neuron."""
    every = (1 << code.neurons) - 1
    return [(word, every ^ word) for word in monomials.from_rows(code.to_array())]


@public("nialg")
@dataclass(frozen=True)
class Violation:
    """Why a word is outside a code.

    Attributes:
        word: The word, as a string.
        distance: Its Hamming distance to the code, or None if the code is empty.
        relations: The relations of lowest degree that it breaks. A word of the code has none.
    """

    word: str
    distance: int | None
    relations: Relations


class RelationSearch:
    """The search for one code's minimal pseudo-monomials. `advice` goes into its refusals."""

    def __init__(self, ring: Ring, code: Code, advice: str = LOW_DEGREE) -> None:
        self._ring, self._code, self._advice = ring, code, advice

    def run(
        self,
        max_degree: int | None = None,
        *,
        allowed: tuple[Bits, Bits] | None = None,
        sample: int = _SAMPLE,
    ) -> Relations:
        """Find the minimal pseudo-monomials of degree at most `max_degree`.

        `allowed` marks the neurons that may be `on` factors and those that may be `off` factors.
        Each node of the search looks at `sample` words to choose its branches.
        """
        neurons, size = self._code.neurons, len(self._code)
        degree = min(neurons, size, neurons if max_degree is None else max_degree)
        sides = np.ones((2, neurons), bool) if allowed is None else np.array(allowed)
        usable = pack(sides).ravel()
        if neurons <= _SMALL_NEURONS or size <= 1:
            literals = self._word_by_word.up_to(degree).literals
            return Relations(self._ring, literals[~(literals & ~usable).any(axis=1)])
        if not degree:
            return Relations.of(self._ring, [])
        return Relations(self._ring, self._compiled(degree, usable, sample))

    def violations(self, rows: Bits, max_degree: int) -> list[Violation]:
        """Find, for each word, the relations of lowest degree that it breaks."""
        top = min(max_degree, self._code.neurons)
        if not len(self._code):
            return [Violation(word, None, self.run()) for word in as_strings(rows)]
        distances = self._code.distance(rows).tolist()
        results, none = [], Relations.of(self._ring, [])
        for row, word, distance in limits.timed(
            zip(rows, as_strings(rows), distances, strict=True)
        ):
            broken = none
            for degree in range(1, top + 1 if distance else 0):
                # Words near this one leave few branches, so it pays to look through them all.
                if broken := self.run(degree, allowed=(row, ~row), sample=len(self._code)):
                    break
            results.append(Violation(word, distance, broken))
        return results

    @cached_property
    def _word_by_word(self) -> Relations:
        return Relations.of(self._ring, cubes.maximal_avoiding(word_cubes(self._code)))

    @cached_property
    def _tables(self) -> tuple[Packed, Packed]:
        """The arrays `spares` and `zeros` that `kernels.transversals` describes."""
        # Sorted words resemble their neighbours, which would make each node's sample a poor one.
        rows = np.random.default_rng(0).permutation(self._code.to_array())
        padding = ((0, -self._code.neurons % 64), (0, 0))
        spares = np.vstack([np.pad(pack(side.T), padding) for side in (rows, ~rows)])
        return spares, np.hstack([pack(~rows), pack(rows)])

    def _compiled(self, degree: int, usable: Packed, sample: int) -> Packed:
        from nialg.kernels import transversals

        spares, zeros = self._tables
        shape = degree, degree, spares.shape[1]
        limits.enforce("MAX_MEMORY_BYTES", 8 * int(np.prod(shape)), "bytes", self._advice)
        words = np.empty(shape, np.uint64)
        words[0, 0] = spares[0] | spares[len(spares) // 2]
        literals = np.zeros((degree, 3, len(usable)), np.uint64)
        literals[0, transversals.ALLOWED] = usable
        nodes = 1 + _STEP_WORK // (len(usable) * (sample + 16 * spares.shape[1]))
        found = np.empty((len(spares) + (1 << 16), len(usable)), np.uint64)
        depth, total, blocks = 0, 0, []
        while depth >= 0:
            limits.checkpoint()
            depth, count = transversals.search(
                spares, zeros, words, literals, depth, sample, nodes, found
            )
            blocks.append(found[:count].copy())
            total += count
            limits.enforce("MAX_RELATIONS", total, "relations", self._advice)
            limits.enforce("MAX_MEMORY_BYTES", 24 * total * len(usable), "bytes", self._advice)
        return np.vstack(blocks)


def low_degree_relations(ring: Ring, equations: Sequence[Equation], max_degree: int) -> Relations:
    """Find the canonical form, up to a degree, of the zeros of some equations.

    Take the relations of a sample of the zeros. Each either holds on all zeros, or is broken by
    one, which joins the sample. When none is broken, they are the ideal's own.
    """
    generator, every = random.Random(0), (1 << ring.neurons) - 1
    sample: list[int] = []
    proved: set[monomials.Cube] = set()
    degree = 0
    while True:
        found = RelationSearch(ring, Code(monomials.to_rows(sample, ring.neurons))).run(degree)
        unproved = (cube for p in found if (cube := (p.on_mask, p.off_mask)) not in proved)
        tried, known = list(islice(unproved, max(_ROUND, len(sample)))), len(sample)
        if not tried:
            if degree == max_degree:
                return found
            degree += 1
        for on, off in tried:
            if any(word & (on | off) == on for word in sample[known:]):
                continue
            case = first_answer(Search(first=True).solve(equations, every, (on, off)))
            if case.count:
                sample += first_answer(zeros_of(case, generator))
            else:
                proved.add((on, off))
        limits.enforce("MAX_CUBES", len(sample) + len(proved), "cubes", "lower max_degree")
