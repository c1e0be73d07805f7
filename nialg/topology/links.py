"""Which faces of a complex have a link that is not contractible. Faces are bitmasks.

Contractibility is undecidable in general. Collapses prove it, homology refutes it, and a link
that neither settles is reported as undecided.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import tee
from operator import and_, or_

from nialg import limits
from nialg.algebra import monomials
from nialg.errors import LimitError
from nialg.topology import homology

_MOST_COLLAPSES = 50_000  # faces of one link that are listed in order to collapse it


def _maximal(faces: Iterable[int]) -> Iterator[int]:
    """Yield the faces that lie in no other, the largest first."""
    kept: list[int] = []
    for face in limits.timed(sorted(set(faces), key=int.bit_count, reverse=True)):
        if all(face & ~other for other in kept):
            kept.append(face)
            yield face


def classify(faces: Iterable[int]) -> tuple[list[int], dict[int, bool | None]]:
    """Return a complex's facets, and whether each nonempty intersection of them is mandatory.

    None means unknown. The link of any other nonempty face is a cone, so no other is mandatory.
    """
    # Too many intersections are refused long before all the facets of a large code are known.
    early, late = tee(_maximal(faces))
    candidates, facets = homology.intersections(early), list(late)
    return facets, {
        face: weight != 0 or _has_hole([facet ^ face for facet in facets if facet & face == face])
        for face, weight in limits.timed(candidates.items())
    }


def _has_hole(facets: list[int]) -> bool | None:
    """Return True if a complex is not contractible, False if it is, and None if that is unknown."""
    facets = _core(facets)
    if len(facets) == 1:
        return False
    if max(map(int.bit_count, facets)) <= 2:
        return True  # a graph that has no leaf is no tree
    table = monomials.to_rows(facets, max(facets).bit_length())
    try:
        if sum(homology.betti_numbers(table, max(map(int.bit_count, facets)) - 1)) > 1:
            return True
    except LimitError:
        return None
    return False if _collapses(facets) else None


def _core(facets: list[int]) -> list[int]:
    """Delete vertices whose link is a cone, while there are any. The homotopy type stays."""
    while not reduce(and_, facets):
        remaining = every = reduce(or_, facets)
        for vertex in monomials.single_bits(every):
            if reduce(and_, [facet for facet in facets if facet & vertex]) & remaining != vertex:
                remaining ^= vertex
        if remaining == every:
            return facets
        facets = list(_maximal(facet & remaining for facet in facets))
    return [1]  # a cone has the homotopy type of a point


def _collapses(facets: list[int]) -> bool:
    """Return whether greedily removing free faces leaves a single point."""
    if sum(1 << facet.bit_count() for facet in facets) > _MOST_COLLAPSES:
        return False
    above: defaultdict[int, set[int]] = defaultdict(set)  # the faces with one more vertex
    faces = list(facets)
    for face in limits.timed(faces):
        for side in _sides(face):
            if side not in above:
                faces.append(side)
            above[side].add(face)
    left, free = len(faces), [face for face in faces if len(above[face]) == 1]
    while free:
        if len(above[face := free.pop()]) == 1:
            left -= 2
            for removed in next(iter(above[face])), face:
                for side in _sides(removed):
                    above[side].remove(removed)
                    free.append(side)
    return left == 1


def _sides(face: int) -> list[int]:
    """Return the nonempty faces that have one vertex less."""
    return [face ^ vertex for vertex in monomials.single_bits(face) if vertex != face]
