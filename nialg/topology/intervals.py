"""An order of the facets in which those that hold any one vertex are consecutive."""

from functools import reduce
from operator import or_

from nialg import limits
from nialg.algebra import monomials


def consecutive_order(facets: list[int]) -> list[int] | None:
    """Return the facets in such an order, or None if there is none.

    Each vertex gives a set of facets. Two sets overlap if they meet and neither holds the other.
    Sets that are linked by overlaps force an order on the parts into which they cut their union,
    up to reversal. Of two such unions that meet, one lies within a part of the other.
    """
    holders = {
        sum(1 << k for k, facet in enumerate(facets) if facet & vertex)
        for vertex in limits.timed(monomials.single_bits(reduce(or_, facets, 0)))
    }
    unused, groups = sorted(holders), []
    while unused:
        linked = [unused.pop()]
        parts = linked[:]
        for one in limits.timed(linked):
            for other in [other for other in unused if one & other not in (0, one, other)]:
                unused.remove(other)
                linked.append(other)
                if not (parts := _refine(parts, other)):
                    return None
        groups.append(parts)
    groups.sort(key=lambda parts: sum(parts).bit_count(), reverse=True)
    places: list[list[tuple[int, int]]] = [[] for _ in facets]
    for group, parts in enumerate(groups):
        for place, part in enumerate(parts):
            for member in monomials.single_bits(part):
                places[member.bit_length() - 1].append((group, place))
    order = [facets[k] for k in sorted(range(len(facets)), key=places.__getitem__)]
    # A verdict rests on the order, so check that no vertex comes back after a gap.
    seen = previous = 0
    for facet in order:
        if facet & seen & ~previous:
            return None
        seen, previous = seen | facet, facet
    return order


def _refine(parts: list[int], new: int) -> list[int]:
    """Cut and extend a row of parts so that `new` is a run of them, or return no parts."""
    if outside := new & ~sum(parts):
        first = next(k for k, part in enumerate(parts) if part & new)
        fits_at_end = not sum(parts[first + 1 :]) & ~new
        parts = [*(parts if fits_at_end else reversed(parts)), outside]
    first, *_, last = (k for k, part in enumerate(parts) if part & new)
    if sum(parts[first + 1 : last]) & ~new:
        return []
    start, end = parts[first], parts[last]
    cut = [start & ~new, start & new, *parts[first + 1 : last], end & new, end & ~new]
    return [part for part in (*parts[:first], *cut, *parts[last + 1 :]) if part]
