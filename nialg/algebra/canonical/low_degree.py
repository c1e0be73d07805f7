"""The low-degree relations of an ideal whose zeros are too many to list, or are not to be used."""

import random
from collections.abc import Sequence
from itertools import islice

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.canonical.search import RelationSearch
from nialg.algebra.groebner.reduction.division import Divider
from nialg.algebra.monomials import Cube, single_bits
from nialg.algebra.polynomial import Ring
from nialg.algebra.relations import Relations
from nialg.algebra.solving.equations import Equation
from nialg.algebra.solving.search import Search, zeros_of
from nialg.algebra.solving.turns import first_answer
from nialg.codes.code import Code

_ROUND = 256  # relations tried, at least, before the sample's relations are found again


def low_degree_relations(ring: Ring, equations: Sequence[Equation], max_degree: int) -> Relations:
    """Find the canonical form, up to a degree, of the zeros of some equations.

    Take the relations of a sample of the zeros. Each either holds on all zeros, or is broken by
    one, which joins the sample. When none is broken, they are the ideal's own.
    """
    generator, every = random.Random(0), (1 << ring.neurons) - 1
    sample: list[int] = []
    proved: set[Cube] = set()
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


def relations_by_division(ring: Ring, divider: Divider, max_degree: int, advice: str) -> Relations:
    """Find the canonical form, up to a degree, from the normal forms of pseudo-monomials.

    Degree by degree, a pseudo-monomial is tried if none of its factors is in the ideal.
    """
    if not (one := divider.normal_form([0])):
        return Relations.of(ring, [(0, 0)])
    found: list[Cube] = []
    outside = {(0, 0): one}  # the pseudo-monomials of one degree that are not in the ideal
    for degree in range(1, min(max_degree, ring.neurons) + 1):
        above: dict[Cube, int] = {}
        for (on, off), form in limits.timed(outside.items()):
            limits.enforce("MAX_TERMS", len(above), "pseudo-monomials to divide", advice)
            limits.enforce("MAX_RELATIONS", len(found), "relations", advice)
            factors = list(single_bits(on | off))
            for x in single_bits((factors[0] if factors else 1 << ring.neurons) - 1):
                firing = divider.times(x, form)
                for a, b, product in (on | x, off, firing), (on, off | x, form ^ firing):
                    if product and degree < max_degree:
                        above[a, b] = product
                    elif not product and all((a & ~y, b & ~y) in outside for y in factors):
                        found.append((a, b))
        outside = above
    return Relations.of(ring, found)
