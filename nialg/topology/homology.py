"""Homology over F2 from a complex's facets, listing as few faces as it can."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from heapq import nlargest
from math import comb
from operator import and_

from nialg import limits
from nialg.algebra import monomials
from nialg.codes.code import Code
from nialg.codes.words import Bits


def _enforce_faces(faces: int) -> None:
    """Stop when the time is up, or when this many faces are too many."""
    limits.checkpoint()
    limits.enforce("MAX_FACES", faces, "faces", "use fewer facets, or a small max_dimension")


def intersections(faces: Iterable[int], limit: str = "MAX_INTERSECTIONS") -> dict[int, int]:
    """Return each nonempty intersection of faces, and its weight in inclusion and exclusion.

    Up to sign, the weight is the reduced Euler characteristic of the intersection's link.
    """
    closed: dict[int, int] = {}
    for face in limits.timed(faces):
        if face and face not in closed:
            for other, weight in list(closed.items()):
                if common := face & other:
                    closed[common] = closed.get(common, 0) - weight
            closed[face] = closed.get(face, 0) + 1
            limits.enforce(limit, len(closed), "intersections", "use fewer facets or neurons")
    return closed


def f_vector(facets: list[int]) -> tuple[int, ...]:
    """Count the faces of each size from 1 up, by inclusion and exclusion over the facets."""
    by_size: Counter[int] = Counter()
    for simplex, sign in intersections(facets, "MAX_FACES").items():
        by_size[simplex.bit_count()] += sign
    counts = [0] * max(by_size, default=0)
    for size, faces in limits.timed(by_size.items()):
        for k in range(size):
            faces = faces * (size - k) // (k + 1)  # the next binomial coefficient, with its sign
            counts[k] += faces
    return tuple(counts)


def betti_numbers(incidence: Bits, top: int) -> tuple[int, ...]:
    """The unreduced Betti numbers in dimensions 0 to `top`, from a facets x vertices table."""
    limits.enforce("MAX_NEURONS", len(incidence), "facets", "use fewer facets")  # _core transposes
    reduced = _reduced_betti(monomials.from_rows(_core(incidence, top + 2)), top + 2)
    return tuple(reduced[k + 1] + (k == 0) for k in range(top + 1))


def _core(incidence: Bits, largest: int) -> Bits:
    """A smaller facets x vertices table with the same homology.

    The transposed table is the nerve of the facets, which has the same homology (Dowker, 1952),
    and a row within another adds no face. Alternate the two until nothing shrinks, and take the
    one with fewer faces of up to `largest` vertices.
    """
    while True:
        nerve = Code(incidence.T).maximal_words().to_array()
        smaller = Code(nerve.T).maximal_words().to_array()
        if smaller.shape == incidence.shape:
            return min(smaller, nerve, key=lambda side: _most_faces(side, largest))
        incidence = smaller


def _subsets(size: int, largest: int) -> int:
    """Count the subsets with at most `largest` elements of a set of `size` elements."""
    return 1 << size if size <= largest else sum(comb(size, k) for k in range(largest + 1))


def _most_faces(incidence: Bits, largest: int) -> int:
    """Return an upper bound on the number of faces with at most `largest` vertices."""
    by_facets = sum(_subsets(size, largest) for size in incidence.sum(axis=1).tolist())
    return min(by_facets, _subsets(incidence.shape[1], largest))


def _fewest_faces(facet: int, star: list[int], largest: int) -> int:
    """Return a lower bound on the number of a facet's faces that lie outside the star.

    Shrink the facet to a small face outside the star: every face above that one is outside too.
    """
    face = facet
    for vertex in monomials.single_bits(facet):
        if all((face ^ vertex) & ~other for other in star):
            face ^= vertex
    return _subsets((facet ^ face).bit_count(), largest - face.bit_count())


def _faces_outside_star(facets: list[int], apex: int, size: int) -> Iterator[int]:
    """Each face of `size` vertices that lies in no facet with the apex, once."""
    holders: Counter[int] = Counter()  # for each vertex, the facets that have it, as bits
    for position, facet in limits.timed(enumerate(facets)):
        holders.update(dict.fromkeys(monomials.single_bits(facet), 1 << position))
    star = holders.pop(apex)
    large = sum(1 << k for k, facet in enumerate(facets) if facet.bit_count() >= size)
    vertices = list(holders.items())
    stack, visited = [(0, large, 0)], 0
    while stack:
        _enforce_faces(visited := visited + 1)
        face, within, start = stack.pop()
        if face.bit_count() < size:
            for position, (vertex, having) in enumerate(vertices[start:], start + 1):
                if within & having & ~star:
                    stack.append((face | vertex, within & having, position))
        elif not within & star:
            yield face


def _reduced_betti(facets: list[int], largest: int) -> Counter[int]:
    """Return the reduced Betti numbers. Key k is dimension k - 1, and is right if k < `largest`.

    The star of a vertex is contractible, so only the faces outside it are listed.
    """
    if reduce(and_, facets):
        return Counter()
    weights: Counter[int] = Counter()
    for facet in limits.timed(facets):
        weights.update(dict.fromkeys(monomials.single_bits(facet), 1 << facet.bit_count()))
    apex = max(weights, key=weights.__getitem__)
    star = [facet for facet in facets if facet & apex]
    for wide in nlargest(16, (facet for facet in facets if not facet & apex), key=int.bit_count):
        _enforce_faces(_fewest_faces(wide, star, largest))

    betti: Counter[int] = Counter()
    top = max(map(int.bit_count, facets))
    level = list(_faces_outside_star(facets, apex, largest)) if top > largest else []
    cleared: set[int] = set()  # faces that lead a boundary, so that their own is redundant
    listed = len(level)
    for size in range(min(top, largest), 0, -1):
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
            _enforce_faces(listed + len(below))
        # Every side of a cleared face is also a side of a face that was not cleared.
        level, cleared = [side for side, outside in below.items() if outside], set(pivots)
        listed += len(below)
    return betti
