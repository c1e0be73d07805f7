"""Wheels, which refute convexity without a local obstruction. Words are bitmasks.

Write U(s) for the region in which all the neurons of s fire. Three spokes form a sunflower if any
two of their regions meet in the same nonempty hub. If they are convex and open, a line that meets
all three meets the hub (Jeffs, "Sunflowers of convex open sets"). So does a segment that
meets all three: if the hub lay beyond an end, the middle spoke would hold that end too.

Take maximal words a and b, and let the rim be the neurons that they share. A segment from a point
of a to a point of b stays in U(rim), and as the fields are open, its words form a path in which
each contains the next or lies within it. If a and b lie on two spokes, every such path passes
through a third, and U(rim) misses the hub, then the code is not convex. This is a wheel (Ruys de
Perez, Matusevich and Shiu), except that the middle spoke may depend on the path.
"""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import combinations
from operator import and_

from nialg import limits
from nialg.algebra import monomials
from nialg.errors import LimitError
from nialg.topology import homology

_MOST_STEPS = 2_000_000  # a few seconds


def find(words: set[int], facets: list[int]) -> list[int] | None:
    """Return a wheel's first spoke, last spoke and rim, and then its middle spokes, or None.

    Raises:
        LimitError: If there are too many candidates to try.
    """
    listed = sorted(words)
    hubs = sorted(homology.intersections(listed))
    steps = 0

    @cache
    def firing(neuron: int) -> int:
        return sum(1 << k for k, word in enumerate(listed) if word & neuron)

    @cache
    def trunk(face: int) -> int:
        """Return the words that hold a face, as a mask over their positions."""
        return reduce(and_, map(firing, monomials.single_bits(face)), (1 << len(listed)) - 1)

    def counted(faces: list[int]) -> Iterator[int]:
        nonlocal steps
        limits.checkpoint()
        if (steps := steps + len(faces)) > _MOST_STEPS:
            raise LimitError("there are too many possible wheels to try")
        return iter(faces)

    for a, b in combinations(sorted(facets, reverse=True), 2):
        if not (rim := a & b) or rim in words:
            continue
        on_rim = [word for word in counted(listed) if word & rim == rim]
        for hub in counted(hubs):
            # The best spoke through a word has all of its neurons that fire throughout the hub.
            first, last, centre = a & hub, b & hub, trunk(hub)
            if centre & trunk(rim) or trunk(first | last) != centre:
                continue
            crossing = {
                word
                for word in counted(on_rim)
                if trunk(word & hub | first) == centre == trunk(word & hub | last)
            }
            reached, met = [a], set()
            unseen = set(on_rim) - {a}
            for word in reached:
                adjacent = {w for w in counted(list(unseen)) if w & word in (w, word)}
                unseen -= adjacent
                met |= adjacent & crossing
                reached += adjacent - crossing
            if b in unseen:
                return [first, last, rim, *{word & hub for word in met}]
    return None
