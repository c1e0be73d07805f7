"""The Groebner fan: every reduced basis of an ideal, with its leading terms marked.

The positive weights that make each leader heavier than the other terms of its polynomial form a
cone, and the cones of all the bases tile the positive orthant (Mora and Robbiano, 1988). So start
from one cone, and step through each wall behind which no cone is known yet. The field equations
hold back no weight, since xi^2 leads xi^2 + xi in every order.

A cone is {w >= 0 : n.w >= 0 for each normal n}. Its extreme rays come from the double description
method, in exact integers: start from those of the orthant, and cut by one half-space at a time.
"""

from collections.abc import Callable, Iterable
from itertools import product
from math import gcd
from operator import mul
from typing import TypeAlias

from nialg import limits
from nialg.algebra.basis import GroebnerBasis
from nialg.algebra.monomials import Order, single_bits

Vector: TypeAlias = tuple[int, ...]
# A point inside a cone, and its walls: the facets that do not lie in a side of the orthant.
# A wall is keyed by the sum of its primitive rays, which is the same from either side.
# Its value is the normal that points into the cone.
Cone: TypeAlias = tuple[Vector, dict[Vector, Vector]]


def fan(first: GroebnerBasis, basis_in: Callable[[Order], GroebnerBasis]) -> list[GroebnerBasis]:
    """Find all marked reduced bases from one. The order of each is a weight inside its cone."""
    found, basis, terms = [], first, 0
    unexplored: dict[Vector, Vector] = {}
    while True:
        inside, walls = _cone_of(basis)
        found.append(GroebnerBasis.of(basis.ring, inside, [g.terms for g in limits.timed(basis)]))
        for point, normal in walls.items():
            if unexplored.pop(point, None) is None:
                unexplored[point] = normal
        if not unexplored:
            return sorted(found, key=lambda basis: basis.order, reverse=True)
        # To refuse early, expect one more basis of the average size behind each unexplored wall.
        terms += sum(g.term_count for g in basis)
        _reserve((terms + terms * len(unexplored) // len(found)) * basis.ring.neurons)
        point, normal = next(reversed(unexplored.items()))
        # The normal's entries are 0, 1 or -1, so this step decides only what the point leaves tied.
        scale = len(point) + 1
        basis = basis_in(tuple(scale * p - n for p, n in zip(point, normal, strict=True)))


def _cone_of(basis: GroebnerBasis) -> Cone:
    """Compute the cone in the variables whose weights matter, and give the others weight 1."""
    neurons, involved = basis.ring.neurons, 0
    rivals: set[tuple[int, int]] = set()  # a leader and a term, without their common factor
    for leader, g in limits.timed(zip(basis.leaders, basis, strict=True)):
        for term in g.terms:
            if term & ~leader:  # a divisor of the leader is lighter under any weights
                rivals.add((leader & ~term, term & ~leader))
                involved |= leader ^ term
        _reserve(len(rivals) * involved.bit_count() ** 2)
    variables = list(single_bits(involved))
    normals = (
        tuple(bool(x & heavy) - bool(x & light) for x in variables) for heavy, light in rivals
    )
    inside, walls = _cone(normals, len(variables))

    def spread(vector: Iterable[int], elsewhere: int) -> Vector:
        entries = dict(zip(variables, vector, strict=True))
        return tuple(entries.get(1 << bit, elsewhere) for bit in reversed(range(neurons)))

    return spread(inside, 1), {spread(p, 1): spread(n, 0) for p, n in walls.items()}


def _cone(normals: Iterable[Vector], dimension: int) -> Cone:
    """Describe a cone, which must have an interior."""
    axes = [tuple(int(i == j) for j in range(dimension)) for i in range(dimension)]
    cuts = list(axes)
    # Bit k of a ray's value says that it lies on the hyperplane of cuts[k].
    rays = {axis: (1 << dimension) - 1 ^ 1 << i for i, axis in enumerate(axes)}
    for normal in limits.timed(sorted(normals, key=sum)):  # deep cuts first spare the others
        heights = {ray: sum(map(mul, normal, ray)) for ray in rays}
        if min(heights.values()) < 0:
            _reserve(len(rays) ** 2 * dimension)
            rays = _cut(rays, heights, 1 << len(cuts))
            cuts.append(normal)
    faces = [frozenset(ray for ray, on in rays.items() if on >> k & 1) for k in range(len(cuts))]
    walls = {
        _total(face): normal
        for face, normal in zip(faces[dimension:], cuts[dimension:], strict=True)
        if not any(face < other for other in faces)
    }
    return _primitive(_total(rays)), walls


def _cut(rays: dict[Vector, int], heights: dict[Vector, int], bit: int) -> dict[Vector, int]:
    """Drop the rays below a hyperplane, and add one where each edge crosses it."""
    kept = {ray: on | bit * (not heights[ray]) for ray, on in rays.items() if heights[ray] >= 0}
    above, below = ([ray for ray in rays if sign * heights[ray] > 0] for sign in (1, -1))
    for high, low in limits.timed(product(above, below)):
        shared = rays[high] & rays[low]
        # Two rays span an edge if no third lies on every hyperplane that both lie on.
        if shared.bit_count() >= len(high) - 2 and (
            sum(on & shared == shared for on in rays.values()) == 2
        ):
            crossing = (
                heights[high] * a - heights[low] * b for a, b in zip(low, high, strict=True)
            )
            kept[_primitive(tuple(crossing))] = shared | bit
    return kept


def _total(rays: Iterable[Vector]) -> Vector:
    return tuple(map(sum, zip(*rays, strict=True)))


def _primitive(vector: Vector) -> Vector:
    divisor = gcd(*vector)
    return tuple(entry // divisor for entry in vector)


def _reserve(entries: int) -> None:
    """Refuse a fan that is foreseen to need this many exponents or coordinates."""
    advice = "eliminate some neurons, or ask for the basis in one order"
    limits.enforce("MAX_FAN_SIZE", entries, "entries foreseen for a Groebner fan", advice)
