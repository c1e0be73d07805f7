"""Hypothesis strategies for words, codes, complexes, polynomials, ideals and small networks.

`neurons` is a number, or a strategy for one: `st.shared(st.integers(1, 8))` puts several
arguments in one ring. Without it, the number is drawn from 1 to `max_neurons`. Everything shrinks
towards fewer words, terms, units and neurons, and towards weights of 0. A counterexample prints as
a call that makes it again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import chain, product
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.ideal import Ideal, defining_code
from nialg.algebra.polynomial import Polynomial, PseudoMonomial
from nialg.algebra.ring import BooleanRing
from nialg.codes.code import Code
from nialg.codes.words import neuron_count, whole_number
from nialg.errors import InputError
from nialg.extras import require
from nialg.networks.activations import Activation
from nialg.networks.network import Network
from nialg.topology import links
from nialg.topology.simplicial import SimplicialComplex

if TYPE_CHECKING:
    from hypothesis import strategies as st
    from hypothesis.vendor import pretty
else:
    st = require("hypothesis.strategies", "hypothesis")
    pretty = require("hypothesis.vendor.pretty", "hypothesis")

__all__ = [
    "codes",
    "codes_from_facets",
    "codes_from_fields",
    "complexes",
    "ideals",
    "intersection_complete_codes",
    "nested_codes",
    "networks",
    "polynomials",
    "pseudo_monomials",
    "words",
]

Neurons: TypeAlias = "int | st.SearchStrategy[int] | None"
Texts: TypeAlias = "st.SearchStrategy[str]"
Drawn = TypeVar("Drawn")

_MAX_SIZE = 256  # words, unless more are asked for
_DROPPABLE = 32  # up to this many neurons, shrinking can drop any one; beyond, only the last


def words(*, neurons: Neurons = None, max_neurons: int = 8) -> st.SearchStrategy[str]:
    """Generate words, as strings of 0 and 1.

    Args:
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.

    Returns:
        A strategy that shrinks towards few neurons, all silent.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(words(neurons=2), lambda word: "0" not in word)
        '11'
    """
    return _in_ring(neurons, max_neurons, lambda _, texts: texts)


def codes(
    *, neurons: Neurons = None, max_neurons: int = 8, min_size: int = 0, max_size: int | None = None
) -> st.SearchStrategy[Code]:
    """Generate codes, both sparse and dense.

    Args:
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        min_size: The fewest words in a code.
        max_size: The most words in a code. The default is 256, or `min_size` if that is more.

    Returns:
        A strategy that shrinks towards few words and few neurons.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.
        LimitError: If the values would be too large to draw.

    Examples:
        >>> from hypothesis import find
        >>> find(codes(neurons=1), lambda code: len(code) == 2)
        Code(['0', '1'])
    """
    nested = nested_codes(
        length=1, neurons=neurons, max_neurons=max_neurons, min_size=min_size, max_size=max_size
    )
    return _afresh(nested.map(lambda one: one[0]))


def nested_codes(
    *,
    length: int = 2,
    neurons: Neurons = None,
    max_neurons: int = 8,
    min_size: int = 0,
    max_size: int | None = None,
) -> st.SearchStrategy[tuple[Code, ...]]:
    """Generate tuples of codes, each within the next or equal to it.

    Args:
        length: The number of codes in a tuple.
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        min_size: The fewest words in a code.
        max_size: The most words in a code. The default is 256, or `min_size` if that is more.

    Returns:
        A strategy that shrinks towards few words and few neurons.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.
        LimitError: If the values would be too large to draw.

    Examples:
        >>> from hypothesis import find
        >>> find(nested_codes(neurons=1), lambda codes: len(codes[0]) == 2)
        (Code(['0', '1']), Code(['0', '1']))
    """
    length, min_size = whole_number(length, "length", 1), whole_number(min_size, "min_size")
    limits.enforce("MAX_WORDS", length * max(min_size, 1), "words", "lower min_size or length")
    most = max(_MAX_SIZE, min_size) if max_size is None else max_size
    most = whole_number(most, "max_size", min_size)

    def nest(m: int, drawn: Iterable[tuple[str, int]]) -> tuple[Code, ...]:
        since = dict(drawn)  # for each word, the first code that has it
        first = {word for word, step in since.items() if not step}
        spare = chain(since, map("".join, product("01", repeat=m)))
        while len(first) < min_size:
            first.add(next(spare))
        since |= dict.fromkeys(first, 0)
        return tuple(Code([w for w in since if since[w] <= k], neurons=m) for k in range(length))

    def on(m: int, texts: Texts) -> st.SearchStrategy[tuple[Code, ...]]:
        entries = texts.map(lambda word: (word, 0))
        if length > 1:
            entries = st.tuples(texts, st.integers(0, length - 1))
        # Lists are short unless told otherwise. A floor that shrinks to 0 gives dense codes too.
        # It stays under `most`, because a list of fixed length cannot shrink.
        floors = st.just(0) | st.integers(0, min(max(0, most - 1), 1 << m, _MAX_SIZE))
        lists = floors.flatmap(lambda floor: st.lists(entries, min_size=floor, max_size=most))
        return lists.map(partial(nest, m))

    return _in_ring(neurons, max_neurons, on, min_size)


def pseudo_monomials(
    *, neurons: Neurons = None, max_neurons: int = 8, max_degree: int | None = None
) -> st.SearchStrategy[PseudoMonomial]:
    """Generate pseudo-monomials: products of factors xi and 1 - xj.

    Args:
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_degree: The most factors. The default is no limit.

    Returns:
        A strategy that shrinks towards the empty product, 1.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(pseudo_monomials(neurons=1), lambda f: f.degree == 1)
        x1
    """
    top = None if max_degree is None else whole_number(max_degree, "max_degree")
    return _in_ring(neurons, max_neurons, partial(_products, top))


def polynomials(
    *, neurons: Neurons = None, max_neurons: int = 8, max_terms: int = 8
) -> st.SearchStrategy[Polynomial]:
    """Generate Boolean polynomials.

    Args:
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_terms: The most terms.

    Returns:
        A strategy that shrinks towards 0.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> find(polynomials(neurons=1), lambda f: f.degree == 1)
        x1
    """
    return _in_ring(neurons, max_neurons, partial(_sums, whole_number(max_terms, "max_terms")))


def ideals(
    *,
    neurons: Neurons = None,
    max_neurons: int = 8,
    max_generators: int = 4,
    symbolic: bool = False,
) -> st.SearchStrategy[Ideal]:
    """Generate ideals, whose generators are pseudo-monomials and polynomials.

    Args:
        neurons: The number of neurons, or a strategy for it. `st.shared(st.integers(1, 8))` puts
            several arguments in one ring.
        max_neurons: Without `neurons`, their number is drawn from 1 to this.
        max_generators: The most generators.
        symbolic: Whether each is made by `Ideal.symbolic`, so that it takes no shortcut through
            its zeros. A test of a theorem about ideals should ask for this.

    Returns:
        A strategy that shrinks towards the zero ideal.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.

    Examples:
        >>> from hypothesis import find
        >>> "x1" in find(ideals(neurons=1), lambda ideal: True)
        False
    """
    max_generators = whole_number(max_generators, "max_generators")

    def on(m: int, texts: Texts) -> st.SearchStrategy[Ideal]:
        generators = _products(None, m, texts) | _sums(8, m, texts)
        plain = st.lists(generators, max_size=max_generators).map(BooleanRing(m).ideal)
        return plain.map(Ideal.symbolic) if symbolic else plain

    return _in_ring(neurons, max_neurons, on)


def networks(
    *,
    inputs: int = 2,
    outputs: int = 1,
    max_layers: int = 2,
    max_width: int = 3,
    max_weight: int = 3,
    activation: str = "relu",
) -> st.SearchStrategy[Network]:
    """Generate small networks with whole weights and biases.

    Args:
        inputs: The number of inputs.
        outputs: The number of outputs.
        max_layers: The most hidden layers. There is always at least one.
        max_width: The most neurons in a hidden layer.
        max_weight: The largest size of a weight or a bias.
        activation: The hidden layers' activation, named as for `Network`.

    Returns:
        A strategy that shrinks towards one hidden neuron, and weights of 0.

    Raises:
        InputError: If an option is out of range, so that nothing could be drawn.
        LimitError: If the values would be too large to draw.

    Examples:
        >>> from hypothesis import find
        >>> find(networks(), lambda network: True)
        <Network 2-1-1, relu>
    """
    sizes = {"inputs": inputs, "outputs": outputs, "max_layers": max_layers, "max_width": max_width}
    inputs, outputs, max_layers, max_width = (whole_number(n, name, 1) for name, n in sizes.items())
    drawn = max_width * (max(inputs, max_width) + outputs)
    limits.enforce("MAX_TERMS", drawn, "weights in a layer", "lower inputs, outputs or max_width")
    max_weight = whole_number(max_weight, "max_weight")
    Activation.parse(activation)

    def weights(size: int) -> st.SearchStrategy[tuple[int, ...]]:
        return st.tuples(*[st.integers(-max_weight, max_weight)] * size)

    def affine_maps(output_bias: Sequence[int], hidden: Sequence[Any]) -> list[tuple[Any, Any]]:
        # Shrinking sets numbers to 0 more readily than it deletes them, so a blank unit is dropped.
        live = [{k: u for k, u in enumerate(units) if any(map(any, u))} for units in hidden]
        layers, sources = [], [*range(inputs)]
        for units in [units for units in live if units] or [{0: hidden[0][0]}]:
            rows, biases, outgoing = zip(*units.values(), strict=True)
            layers.append(([[row[k] for k in sources] for row in rows], [b for (b,) in biases]))
            sources = [*units]
        return [*layers, ([[*row] for row in zip(*outgoing, strict=True)], [*output_bias])]

    # A unit carries its weights in, its bias and its weights to the outputs, whether or not all
    # are used, so that deleting a unit or a layer leaves the others as they were.
    unit = st.tuples(weights(max(inputs, max_width)), weights(1), weights(outputs))
    layer = st.lists(unit, min_size=1, max_size=max_width)
    hidden = st.lists(layer, min_size=1, max_size=max_layers)
    # Hypothesis prints what `builds` made as a call, so a counterexample shows its weights.
    layers = _afresh(st.builds(affine_maps, weights(outputs), hidden))
    return st.builds(Network, layers, activation=st.just(activation))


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
    return _afresh(_in_ring(neurons, max_neurons, faces).map(SimplicialComplex))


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

    return _in_ring(neurons, max_neurons, on)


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
    completed = _in_ring(neurons, max_neurons, faces).map(
        lambda code: Code([*code.intersection_completion(), "0" * code.neurons])
    )
    return _afresh(completed)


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
        Code.from_sets('12, 1, 2, {}')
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
        return st.builds(_from_fields, st.lists(_afresh(field), min_size=least, max_size=most))

    if neurons is None:
        return between(1, whole_number(max_neurons, "max_neurons", 1))
    if isinstance(neurons, st.SearchStrategy):
        return neurons.flatmap(lambda count: between(count, count))
    return between(neurons, neurons)


def _faces(most: int, m: int, texts: Texts) -> st.SearchStrategy[Code]:
    """Draw 1 to `most` words. A floor that shrinks to 1 makes long lists as common as short."""
    lists = st.integers(1, most).flatmap(lambda k: st.lists(texts, min_size=k, max_size=most))
    return lists.map(partial(Code, neurons=m))


def _products(max_degree: int | None, m: int, texts: Texts) -> st.SearchStrategy[PseudoMonomial]:
    def multiply(present: str, silent: str) -> PseudoMonomial:
        factors = [i for i, bit in enumerate(present, 1) if bit == "1"][:max_degree]
        on, off = ([i for i in factors if silent[i - 1] == kind] for kind in "01")
        return BooleanRing(m).pseudo_monomial(on=on, off=off)

    return st.builds(multiply, texts, texts)


def _sums(max_terms: int, m: int, texts: Texts) -> st.SearchStrategy[Polynomial]:
    return st.lists(texts, max_size=max_terms).map(
        lambda terms: Polynomial(BooleanRing(m), {int("0" + term, 2) for term in terms})
    )


def _in_ring(
    neurons: Neurons,
    max_neurons: int,
    build: Callable[[int, Texts], st.SearchStrategy[Drawn]],
    min_size: int = 0,
) -> st.SearchStrategy[Drawn]:
    """Draw the neurons, and then a value from their number and a strategy for words on them."""
    max_neurons = neuron_count(whole_number(max_neurons, "max_neurons", 1))

    def on(places: Sequence[int]) -> st.SearchStrategy[Drawn]:
        # A word is read off a wider integer, so that losing a neuron leaves the rest unchanged.
        if min_size > 1 << len(places):
            raise InputError(f"{len(places)} neurons have fewer words than min_size, {min_size}")
        masks = st.integers(0, (1 << max(len(places), max_neurons)) - 1)
        texts = masks.map(lambda n: "".join("01"[n >> k & 1] for k in places))
        return _afresh(build(len(places), texts))

    def first(count: int) -> st.SearchStrategy[Drawn]:
        return on(range(neuron_count(count)))

    if neurons is not None:
        return neurons.flatmap(first) if isinstance(neurons, st.SearchStrategy) else first(neurons)
    first(max_neurons)  # refuse at once what no draw could satisfy
    least = max(1, max(0, min_size - 1).bit_length())
    counts = st.integers(least, max_neurons)
    if max_neurons > _DROPPABLE:
        return counts.flatmap(first)

    @st.composite
    def places(draw: st.DrawFn) -> Sequence[int]:
        # A mark is seldom drawn as 0, but shrinks to 0, which drops its neuron.
        count, marks = draw(counts), [draw(st.integers(0, 63)) for _ in range(max_neurons)]
        kept = [k for k in range(count) if marks[k]]
        return kept if len(kept) >= least else range(least)

    return places().flatmap(on)


@st.composite
def _afresh(draw: st.DrawFn, values: st.SearchStrategy[Drawn]) -> Drawn:
    """Draw a copy. Hypothesis would print the original as a call of the helper that made it."""
    value: Any = draw(values)
    fresh: Any = tuple(map(copy, value)) if isinstance(value, tuple) else copy(value)
    return cast(Drawn, fresh)


def _from_fields(fields: list[tuple[int, ...]]) -> Code:
    return Code.from_fields(fields)


_from_fields.__name__ = "Code.from_fields"  # Hypothesis prints a class method without its class


def _as_call(value: Code | SimplicialComplex | Polynomial | Ideal) -> str:
    """Write an expression that makes the value again, with the names of `nialg`."""
    if isinstance(value, Code):
        return f"Code({list(value)})" if value else repr(value)
    if isinstance(value, SimplicialComplex):
        return f"SimplicialComplex({list(map(sorted, value.facets))}, vertices={value.vertices})"
    if isinstance(value, PseudoMonomial):
        return f"{value.ring}.pseudo_monomial(on={list(value.on)}, off={list(value.off)})"
    if isinstance(value, Polynomial):
        return f"{value.ring}({str(value)!r})"
    if (code := defining_code(value)) is not None:
        return f"neural_ideal({_as_call(code)}, names={list(value.ring.names)})"
    plain = f"{value.ring}.ideal({[str(g) for g in value.generators()]})"
    return f"{plain}.symbolic()" if value.symbolic() is value else plain


for _kind in Code, SimplicialComplex, Polynomial, Ideal:
    pretty.for_type_by_name(
        _kind.__module__, _kind.__name__, lambda value, printer, _: printer.text(_as_call(value))
    )
