"""From logic to an exact ReLU network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import TYPE_CHECKING

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.formula import Formula
from nialg.algebra.ideal import Ideal, defining_code, given_generators
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.ring import BooleanRing
from nialg.algebra.text.logic import from_sympy, from_text
from nialg.algebra.text.names import LOGIC_WORDS, NUMBERED, numbered
from nialg.codes.code import Code
from nialg.codes.words import neuron_count, whole_number
from nialg.errors import InputError
from nialg.layer_algebra.gates import Circuit, Signal, negation
from nialg.networks.network import Network

if TYPE_CHECKING:
    from sympy import Symbol
    from sympy.logic.boolalg import Boolean


def compile_formula(
    formula: str | bool | Boolean | Formula | Polynomial | Ideal | Code,
    *,
    inputs: int | Sequence[str | Symbol] | None = None,
    timeout: float | None = None,
) -> Network:
    """Build a ReLU network whose output on 0/1 inputs is exactly a formula's truth value.

    Args:
        formula: A `Formula`, or text or a sympy Boolean as `BooleanRing.formula` reads them.
            A polynomial is true where it is 1, an ideal on its zeros, and a `Code` on its words.
        inputs: The number of inputs, or the names of the variables in order. The default is the
            number of the highest variable, or the size of the ring.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        A network with whole weights and one output, whose classes are 0 and 1.

    Raises:
        InputError: If the formula is malformed, or has a variable that `inputs` lacks.
        LimitError: If the formula or the network is past a limit on size.
        UndecidedError: If the time runs out.

    Examples:
        >>> net = compile_formula("x1 & (x2 | ~x3)")
        >>> net([[1, 0, 0], [1, 0, 1]]).tolist()
        [[1.0], [0.0]]
        >>> compile_formula("rain implies wet", inputs=["rain", "wet"]).predict([1, 0]).item()
        0
    """
    given: int | list[str] | None = None
    if inputs is not None:
        count = isinstance(inputs, Number)
        given = whole_number(inputs, "inputs", 1) if count else _checked_names(inputs)
    circuit = Circuit()
    if isinstance(given, list) and isinstance(formula, Formula | Polynomial | Ideal):
        names = formula.ring.names
        by_places = names == numbered(len(names)) and not any(map(NUMBERED.fullmatch, given))
        if not by_places and tuple(given[: len(names)]) != names:
            raise InputError(f"inputs must start with the variables of {formula.ring}, in order")
    with limits.time_limit(timeout):
        output = _output(circuit, formula, given)
    width = len(given) if isinstance(given, list) else given or circuit.inputs
    if width < circuit.inputs:
        raise InputError(
            f"the formula has {circuit.inputs} variables, but inputs gives only {width}"
        )
    return circuit.network(output, neuron_count(width))


def _output(circuit: Circuit, formula: object, inputs: int | list[str] | None) -> Signal:
    """Build the gates of any kind of formula, and return its truth value."""
    if isinstance(formula, Formula | Polynomial | Ideal | Code):
        circuit.inputs = max((formula if isinstance(formula, Code) else formula.ring).neurons, 1)
        return _algebraic(circuit, formula)
    ring = BooleanRing(inputs or limits.MAX_NEURONS)
    advice = "" if isinstance(inputs, list) else " (or name others with inputs=[...])"
    if isinstance(formula, str | bool):
        return _logical(circuit, from_text(ring, str(formula), advice))
    if hasattr(formula, "free_symbols") and hasattr(formula, "is_Symbol"):
        return _logical(circuit, from_sympy(ring, formula, advice))
    raise InputError(
        "expected a formula as text or from sympy, a polynomial, an ideal or a Code, "
        f"not {formula!r:.60}"
    )


def _checked_names(inputs: object) -> list[str]:
    """Return the inputs' names, given as strings or sympy symbols, if each is usable."""
    listed = inputs if isinstance(inputs, Sequence) and not isinstance(inputs, str) else []
    names = [str(name) for name in listed]
    usable = all(name.isidentifier() and name.lower() not in LOGIC_WORDS for name in names)
    if not (names and usable) or len(set(names)) < len(names):
        raise InputError(
            "inputs must be a number, or a list of different names that are not words "
            f"of the logic (such as 'and' or 'true'), not {inputs!r:.60}"
        )
    return names


def _logical(circuit: Circuit, formula: Formula) -> Signal:
    """Build the gates of a formula, and return its truth value."""
    join = {"and": circuit.conjunction, "or": circuit.disjunction, "xor": circuit.parity}
    signals: list[Signal] = []
    for kind, operands, number in limits.timed(formula.gates()):
        if kind == "variable":
            signals.append(circuit.input(number))
        elif kind == "not":
            signals.append(negation(signals[operands[0]]))
        else:
            signals.append(join[kind]([signals[position] for position in operands]))
    return signals[-1]


def _product(circuit: Circuit, on: Iterable[int], off: Iterable[int] = ()) -> Signal:
    """Build the gate that is true when the inputs `on` are 1 and the inputs `off` are 0."""
    literals = [*map(circuit.input, on), *(negation(circuit.input(number)) for number in off)]
    return circuit.conjunction(literals)


def _algebraic(circuit: Circuit, given: Formula | Polynomial | Ideal | Code) -> Signal:
    """Build gates that are true where a polynomial is 1, on an ideal's zeros, or on a code."""
    if isinstance(given, Formula):
        return _logical(circuit, given)
    if isinstance(given, Polynomial):
        if factored := given.factored():
            return _product(circuit, factored.on, factored.off)
        products = (monomials.indices(term, given.ring.neurons) for term in given.terms)
        return circuit.parity([_product(circuit, product) for product in products])
    if isinstance(given, Ideal):
        # The basis of a code's ideal is far larger than the code, so its words are used instead.
        if (code := defining_code(given)) is not None:
            return _algebraic(circuit, code)
        generators = given_generators(given)
        return circuit.conjunction([negation(_algebraic(circuit, g)) for g in generators])
    limits.enforce("MAX_NEURONS", len(given), "hidden neurons (one a word)", "use fewer words")
    needed = 100 * len(given) * given.neurons  # each weight is a pair of Python integers at first
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of gates", "use fewer words")
    every = frozenset(range(1, given.neurons + 1))
    return circuit.total([_product(circuit, on, every - on) for on in given.supports()])
