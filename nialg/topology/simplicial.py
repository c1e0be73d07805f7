"""Simplicial complexes, worked from their facets."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.canonical.search import RelationSearch, degree_bound
from nialg.algebra.relations import Relations
from nialg.algebra.ring import BooleanRing
from nialg.codes.code import Code
from nialg.codes.words import whole_number
from nialg.public import public
from nialg.topology import homology


@public("nialg")
@dataclass(frozen=True, init=False, repr=False)
class SimplicialComplex:
    """A simplicial complex: all subsets of the given faces, on the vertices 1, 2, ...

    Args:
        faces: Sets of vertices, or a `Code`, whose words are read as sets of firing neurons.
        vertices: The number of vertices; by default, the code's neurons or the highest vertex.
        timeout: The seconds allowed, or None for no limit.

    Raises:
        InputError: If a face is not a set of vertex numbers.
        UndecidedError: If the time runs out.

    Examples:
        >>> circle = SimplicialComplex([{1, 2}, {2, 3}, {1, 3}])
        >>> circle.f_vector(), circle.betti_numbers(), circle.stanley_reisner()
        ((3, 3), (1, 1), [x1*x2*x3])
    """

    _facets: Code

    def __init__(
        self,
        faces: Code | Iterable[Iterable[int]],
        *,
        vertices: int | None = None,
        timeout: float | None = None,
    ) -> None:
        if isinstance(faces, Code):
            code = Code(faces, neurons=vertices)
        else:
            code = Code.from_sets(faces, neurons=vertices)
        object.__setattr__(self, "_facets", code.maximal_words(timeout=timeout))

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

    def f_vector(self, *, timeout: float | None = None) -> tuple[int, ...]:
        """Count the faces of each dimension, without listing them.

        Args:
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The numbers of vertices, edges, triangles and so on.

        Raises:
            LimitError: If the facets have more than `limits.MAX_FACES` intersections.
            UndecidedError: If the time runs out.
        """
        with limits.time_limit(timeout):
            return homology.f_vector(monomials.from_rows(self._facets.to_array()))

    def betti_numbers(
        self, *, max_dimension: int | None = None, timeout: float | None = None
    ) -> tuple[int, ...]:
        """Compute the unreduced Betti numbers over F2.

        Args:
            max_dimension: The last dimension wanted, or None for all. A low one needs only the
                small faces.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The Betti numbers from dimension 0 up. The first counts the connected components.

        Raises:
            LimitError: If more than `limits.MAX_FACES` faces have to be listed.
            UndecidedError: If the time runs out.
        """
        top = self.dimension
        if max_dimension is not None:
            top = min(top, whole_number(max_dimension, "max_dimension"))
        with limits.time_limit(timeout):
            return homology.betti_numbers(self._facets.to_array(), top) if top >= 0 else ()

    def stanley_reisner(
        self, *, max_degree: int | None = None, timeout: float | None = None
    ) -> Relations:
        """Find the generators of the Stanley-Reisner ideal.

        Args:
            max_degree: The highest degree to look for, or None for all.
            timeout: The seconds allowed, or None for no limit.

        Returns:
            The minimal sets of vertices that are not faces, as monomials.

        Raises:
            LimitError: If there are more than `limits.MAX_RELATIONS`.
            UndecidedError: If the time runs out.
        """
        ring, every = BooleanRing(self.vertices), np.ones(self.vertices, bool)
        with limits.time_limit(timeout):
            search = RelationSearch(ring, self._facets)
            return search.run(degree_bound(ring, max_degree), allowed=(every, ~every))

    def __contains__(self, face: Iterable[int]) -> bool:
        vertices = frozenset(face)
        return any(vertices <= facet for facet in self._facets.supports())

    def __repr__(self) -> str:
        if sum(map(len, self.facets)) > 200:
            return f"<SimplicialComplex: {len(self.facets):,} facets, dimension {self.dimension}>"
        shown = (f"{{{', '.join(map(str, sorted(f)))}}}" if f else "()" for f in self.facets)
        return f"SimplicialComplex([{', '.join(shown)}])"
