"""Simplicial complexes, worked from their facets."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from math import comb
from operator import and_

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.canonical import RelationSearch
from nialg.algebra.relations import Relations
from nialg.algebra.ring import BooleanRing
from nialg.codes.code import Code
from nialg.codes.words import Bits


@dataclass(frozen=True, init=False, repr=False)
class SimplicialComplex:
    """All subsets of the given faces, on the vertices 1, 2, ...

    The faces are sets of vertices, or the words of a `Code`.

    >>> circle = SimplicialComplex([{1, 2}, {2, 3}, {1, 3}])
    >>> circle.f_vector(), circle.betti_numbers(), circle.stanley_reisner()
    ((3, 3), (1, 1), [x1*x2*x3])
    """

    _facets: Code

    def __init__(
        self, faces: Code | Iterable[Iterable[int]], *, vertices: int | None = None
    ) -> None:
        if isinstance(faces, Code):
            code = Code(faces, neurons=vertices)
        else:
            code = Code.from_sets(faces, neurons=vertices)
        object.__setattr__(self, "_facets", code.maximal_words())

    @property
    def vertices(self) -> int:
        """The size of the ground set; a vertex need not be in any face."""
        return self._facets.neurons

    @property
    def facets(self) -> tuple[frozenset[int], ...]:
        """The maximal faces."""
        return tuple(sorted(self._facets.supports(), key=sorted))

    @property
    def dimension(self) -> int:
        """One less than the size of the largest facet."""
        return int(self._facets.to_array().sum(axis=1).max(initial=0)) - 1

    def f_vector(self) -> tuple[int, ...]:
        """The numbers of vertices, edges, triangles and so on, by inclusion and exclusion."""
        signs: Counter[int] = Counter()
        for facet in monomials.from_rows(self._facets.to_array()):
            for simplex, sign in list(signs.items()):
                signs[simplex & facet] -= sign
            signs[facet] += 1
            signs = Counter({simplex: sign for simplex, sign in signs.items() if sign})
            _enforce(len(signs))
        by_size: Counter[int] = Counter()
        for simplex, sign in signs.items():
            by_size[simplex.bit_count()] += sign
        return tuple(
            sum(sign * comb(size, k) for size, sign in by_size.items())
            for k in range(1, self.dimension + 2)
        )

    def betti_numbers(self, *, timeout: float | None = None) -> tuple[int, ...]:
        """The unreduced Betti numbers over F2, in dimensions 0 to `dimension`."""
        if self.dimension < 0:
            return ()
        with limits.time_limit(timeout):
            reduced = _reduced_betti(monomials.from_rows(_core(self._facets.to_array())))
        return tuple(reduced[k + 1] + (k == 0) for k in range(self.dimension + 1))

    def stanley_reisner(self, *, max_degree: int | None = None) -> Relations:
        """The generators of the Stanley-Reisner ideal: the minimal non-faces, as monomials."""
        every = np.ones(self.vertices, bool)
        search = RelationSearch(BooleanRing(self.vertices), self._facets)
        return search.run(max_degree, allowed=(every, ~every))

    def __contains__(self, face: Iterable[int]) -> bool:
        vertices = frozenset(face)
        return any(vertices <= facet for facet in self._facets.supports())

    def __repr__(self) -> str:
        if sum(map(len, self.facets)) > 200:
            return f"<SimplicialComplex: {len(self.facets):,} facets, dimension {self.dimension}>"
        shown = (f"{{{', '.join(map(str, sorted(f)))}}}" if f else "()" for f in self.facets)
        return f"SimplicialComplex([{', '.join(shown)}])"


def _enforce(faces: int) -> None:
    limits.checkpoint()
    limits.enforce("MAX_FACES", faces, "faces", "use fewer or smaller facets")


def _core(incidence: Bits) -> Bits:
    """A smaller facets x vertices table with the same homology.

    The transposed table is the nerve of the facets, which has the same homology (Dowker, 1952),
    and a row within another adds no face. Alternate the two until nothing shrinks.
    """
    while True:
        nerve = Code(incidence.T).maximal_words().to_array()
        smaller = Code(nerve.T).maximal_words().to_array()
        if smaller.shape == incidence.shape:
            faces = [sum(1 << int(size) for size in side.sum(axis=1)) for side in (smaller, nerve)]
            return smaller if faces[0] <= faces[1] else nerve
        incidence = smaller


def _reduced_betti(facets: list[int]) -> Counter[int]:
    """The reduced Betti numbers, keyed by the number of vertices in a face.

    The star of a vertex is contractible, so only the faces outside it are listed.
    """
    if reduce(and_, facets):
        return Counter()
    weights: Counter[int] = Counter()
    for facet in facets:
        weights.update(dict.fromkeys(monomials.single_bits(facet), 1 << facet.bit_count()))
    apex = max(weights, key=weights.__getitem__)
    star = [facet for facet in facets if facet & apex]

    betti: Counter[int] = Counter()
    level: list[int] = []
    cleared: set[int] = set()  # faces that lead a boundary, so that their own is redundant
    listed = 0
    for size in range(max(map(int.bit_count, facets)), 0, -1):
        level += [facet for facet in facets if facet.bit_count() == size and not facet & apex]
        below: dict[int, bool] = {}  # whether each side is outside the star
        pivots: dict[int, set[int]] = {}
        for face in sorted(set(level) - cleared):
            boundary = set()
            for side in (face ^ vertex for vertex in monomials.single_bits(face)):
                if side not in below:
                    below[side] = all(side & ~facet for facet in star)
                if below[side]:
                    boundary.add(side)
            while boundary and (lead := max(boundary)) in pivots:
                boundary ^= pivots[lead]
            if boundary:
                pivots[lead] = boundary
            else:
                betti[size] += 1
            _enforce(listed + len(below))
        # Every side of a cleared face is also a side of a face that was not cleared.
        level, cleared = [side for side, outside in below.items() if outside], set(pivots)
        listed += len(below)
    return betti
