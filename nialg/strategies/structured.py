"""Strategies for complexes, and for codes with a structure that random words almost never have."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from nialg import limits
from nialg.algebra import monomials
from nialg.codes.code import Code
from nialg.codes.words import neuron_count, whole_number
from nialg.errors import InputError
from nialg.extras import require
from nialg.strategies.values import Neurons, Texts, in_ring
from nialg.topology import links
from nialg.topology.simplicial import SimplicialComplex

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = require("hypothesis.strategies", "hypothesis")


def complexes(
    *, neurons: Neurons = None, max_neurons: int = 8, max_facets: int = 6
) -> st.SearchStrategy[SimplicialComplex]:
    """Generate simplicial complexes.

    Args:
        neurons: The number of vertices, or a strategy for it.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_facets: The most facets.

    Returns:
        A strategy that shrinks towards few facets and few vertices.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(complexes(neurons=2), lambda complex: complex.betti_numbers() == (2,))
        SimplicialComplex([{1}, {2}])
    """
    faces = partial(_faces, whole_number(max_facets, "max_facets", 1))
    return in_ring(neurons, max_neurons, faces).map(SimplicialComplex)


def codes_from_facets(
    *,
    neurons: Neurons = None,
    max_neurons: int = 8,
    max_facets: int = 10,
    obstructions: bool = False,
) -> st.SearchStrategy[Code]:
    """Generate codes by drawing the maximal words first, and by default with no local obstruction.

    A code has its maximal words, their mandatory words, the empty word and some other faces.

    Args:
        neurons: The number of neurons, or a strategy for it.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_facets: The most maximal words.
        obstructions: Whether mandatory words other than the maximal ones may be left out.

    Returns:
        A strategy that shrinks towards few neurons, few maximal words and no other faces.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(codes_from_facets(neurons=2), lambda code: len(code.maximal_words()) == 2)
        Code(['00', '01', '10'])
    """
    max_facets = whole_number(max_facets, "max_facets", 1)

    def complete(faces: Code, extra: list[tuple[int, str]], dropped: list[int]) -> Code:
        facets, kinds = links.classify(monomials.from_rows(faces.to_array()))
        # A face whose link is undecided may be mandatory, so it stays.
        needed = sorted(face for face in kinds if kinds[face] is not False)
        words = {*needed} - {needed[k % len(needed)] for k in dropped if needed}
        words |= {0, *facets, *(facets[k % len(facets)] & int("0" + text, 2) for k, text in extra)}
        return Code(monomials.to_rows(sorted(words), faces.neurons))

    def on(m: int, texts: Texts) -> st.SearchStrategy[Code]:
        face = st.tuples(st.integers(0, max_facets - 1), texts)  # a facet, and what to keep of it
        extra = st.lists(face, max_size=0) | st.lists(face)
        dropped = st.lists(st.integers(0), max_size=3 if obstructions else 0)
        drawn = st.tuples(_faces(max_facets, m, texts), extra, dropped)
        return drawn.map(lambda parts: complete(*parts))

    return in_ring(neurons, max_neurons, on)


def intersection_complete_codes(
    *, neurons: Neurons = None, max_neurons: int = 8, max_generators: int = 6
) -> st.SearchStrategy[Code]:
    """Generate codes that have the empty word and the intersection of any two of their words.

    Args:
        neurons: The number of neurons, or a strategy for it.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_generators: The most words that are drawn. The others are their intersections.

    Returns:
        A strategy that shrinks towards few words and few neurons.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(intersection_complete_codes(neurons=2), lambda code: len(code) == 4)
        Code(['00', '01', '10', '11'])
    """
    faces = partial(_faces, whole_number(max_generators, "max_generators", 1))
    return in_ring(neurons, max_neurons, faces).map(
        lambda code: Code([*code.intersection_completion(), "0" * code.neurons])
    )


def codes_from_fields(
    *, neurons: Neurons = None, max_neurons: int = 8, dimension: int = 2
) -> st.SearchStrategy[Code]:
    """Generate the codes of random receptive fields, which are all convex.

    The coordinates are small whole numbers, so fields often touch or coincide.

    Args:
        neurons: The number of neurons, or a strategy for it.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        dimension: 1 for intervals, or 2 for discs.

    Returns:
        A strategy that shrinks towards few fields, all the same.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(codes_from_fields(neurons=2, dimension=1), lambda code: len(code) == 4)
        Code(['00', '01', '10', '11'])
    """
    if whole_number(dimension, "dimension", 1) > 2:
        raise InputError(f"dimension must be 1 for intervals or 2 for discs, not {dimension}")

    def between(least: int, most: int) -> st.SearchStrategy[Code]:
        place, size = st.integers(0, 2 * neuron_count(most)), st.integers(1, 2 * most + 1)
        field: st.SearchStrategy[tuple[int, ...]] = st.tuples(place, place, size)
        if dimension == 1:
            field = st.tuples(place, size).map(lambda pair: (pair[0], sum(pair)))
        else:
            limits.enforce("MAX_DISCS", most, "discs", "use fewer neurons")
        # Hypothesis prints what `builds` made as a call, so a counterexample shows its fields.
        return st.builds(Code.from_fields, st.lists(field, min_size=least, max_size=most))

    if neurons is None:
        return between(1, whole_number(max_neurons, "max_neurons", 1))
    if isinstance(neurons, st.SearchStrategy):
        return neurons.flatmap(lambda count: between(count, count))
    return between(neurons, neurons)


def _faces(most: int, m: int, texts: Texts) -> st.SearchStrategy[Code]:
    """Draw 1 to `most` words. A floor that shrinks to 1 makes long lists as common as short."""
    lists = st.integers(1, most).flatmap(lambda k: st.lists(texts, min_size=k, max_size=most))
    return lists.map(partial(Code, neurons=m))
