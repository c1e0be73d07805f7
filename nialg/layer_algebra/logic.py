"""From logic to an exact ReLU network."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import TYPE_CHECKING

from nialg import limits
from nialg.algebra import monomials
from nialg.algebra.ideal import Ideal, defining_code
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.text.names import NUMBERED, numbered
from nialg.codes.code import Code
from nialg.codes.words import neuron_count, whole_number
from nialg.errors import InputError
from nialg.layer_algebra.formulas import Reader, checked_names
from nialg.layer_algebra.gates import Circuit, Signal, negation
from nialg.networks.network import Network

if TYPE_CHECKING:
    from sympy import Symbol
    from sympy.logic.boolalg import Boolean


def compile_formula(
    formula: str | bool | Boolean | Polynomial | Ideal | Code,
    *,
    inputs: int | Sequence[str | Symbol] | None = None,
    timeout: float | None = None,
) -> Network:
    """Build a ReLU network whose output on 0/1 inputs is exactly a formula's truth value.

    Args:
        formula: Text such as `x1 & (x2 | ~x3)`, or a sympy Boolean. A polynomial is true where it
            is 1, an ideal on its zeros, and a `Code` on its words.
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
        given = whole_number(inputs, "inputs", 1) if count else checked_names(inputs)
    circuit = Circuit()
    if isinstance(given, list) and isinstance(formula, Polynomial | Ideal):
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
    if isinstance(formula, str | bool):
        return Reader(circuit, inputs).text(str(formula))
    if isinstance(formula, Polynomial | Ideal | Code):
        circuit.inputs = max((formula if isinstance(formula, Code) else formula.ring).neurons, 1)
        return _algebraic(circuit, formula)
    if hasattr(formula, "free_symbols") and hasattr(formula, "is_Symbol"):
        return Reader(circuit, inputs).sympy(formula)
    raise InputError(
        "expected a formula as text or from sympy, a polynomial, an ideal or a Code, "
        f"not {formula!r:.60}"
    )


def _product(circuit: Circuit, on: Iterable[int], off: Iterable[int] = ()) -> Signal:
    """Build the gate that is true when the inputs `on` are 1 and the inputs `off` are 0."""
    literals = [*map(circuit.input, on), *(negation(circuit.input(number)) for number in off)]
    return circuit.conjunction(literals)


def _algebraic(circuit: Circuit, given: Polynomial | Ideal | Code) -> Signal:
    """Build gates that are true where a polynomial is 1, on an ideal's zeros, or on a code."""
    if isinstance(given, Polynomial):
        if factored := given.factored():
            return _product(circuit, factored.on, factored.off)
        products = (monomials.indices(term, given.ring.neurons) for term in given.terms)
        return circuit.parity([_product(circuit, product) for product in products])
    if isinstance(given, Ideal):
        # The basis of a code's ideal is far larger than the code, so its words are used instead.
        if (code := defining_code(given)) is not None:
            return _algebraic(circuit, code)
        return circuit.conjunction([negation(_algebraic(circuit, g)) for g in given.generators()])
    limits.enforce("MAX_NEURONS", len(given), "hidden neurons (one a word)", "use fewer words")
    needed = 100 * len(given) * given.neurons  # each weight is a pair of Python integers at first
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of gates", "use fewer words")
    every = frozenset(range(1, given.neurons + 1))
    return circuit.total([_product(circuit, on, every - on) for on in given.supports()])
