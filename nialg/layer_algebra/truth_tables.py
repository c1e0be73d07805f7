"""From a network on 0/1 inputs to Boolean polynomials, by tabulating it.

A function on {0,1}^n is exactly one polynomial of the Boolean ring. The coefficient of a
monomial is the parity of the function on the inputs below it: the Moebius transform.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.polynomial import Polynomial
from nialg.algebra.ring import BooleanRing
from nialg.codes.words import Bits, as_strings
from nialg.errors import RingMismatchError, UndecidedError
from nialg.layer_algebra.numbering import checked, hidden_layers
from nialg.networks.activations import fires
from nialg.networks.classes import Label, decide
from nialg.networks.network import Network, evaluator
from nialg.networks.neurons import Layers, Neuron, list_neurons

_BATCH_VALUES = 1 << 17
_SMALLER = "use fewer inputs, or fewer layers or classes"


def neuron_polynomials(
    network: Network, *, layers: Layers = None, strict: bool = False, timeout: float | None = None
) -> dict[Neuron, Polynomial]:
    """Write each hidden neuron's bit as a Boolean polynomial in the network's 0/1 inputs.

    Args:
        network: A `Network`.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        strict: Whether a pre-activation of exactly 0 gives the bit 0. Use it to read logic gates,
            since a false ReLU gate can sit at 0.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        A dict from each neuron, as (layer, unit), to its polynomial.

    Raises:
        InputError: If `network` is no `Network`, or a layer is not one of its hidden layers.
        LimitError: If there are more than 20 inputs, or the result would not fit in memory.
        UndecidedError: If the time runs out, or an answer is within rounding error of a tie
            beyond a sigmoid or a tanh.

    Examples:
        >>> gate = Network([([[1, 1]], [-1]), ([[1]], None)])
        >>> neuron_polynomials(gate, strict=True)[1, 0], neuron_polynomials(gate)[1, 0]
        (x1*x2, x1*x2 + x1 + x2)
    """
    chosen = hidden_layers(network, layers)
    neurons = list_neurons(chosen, [network.sizes[layer] for layer in chosen])
    table, depths = _empty_table(network, len(neurons)), [layer - 1 for layer in chosen]
    with limits.time_limit(timeout):
        for columns, rows in _inputs(network):
            values, unsure = evaluator(network).settled(rows.astype(float))
            _require_sound(rows[unsure[depths].any(axis=0)], "a neuron's bit")
            table[:, columns] = fires(np.hstack([values[k] for k in depths]), strict=strict).T
        return dict(zip(neurons, _polynomials(table, network.sizes[0]), strict=True))


def class_polynomials(network: Network, *, timeout: float | None = None) -> dict[Label, Polynomial]:
    """Write each class as a Boolean polynomial in the network's 0/1 inputs.

    Args:
        network: A `Network`.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        A dict from each class to the polynomial that is 1 exactly at its inputs.

    Raises:
        InputError: If `network` is no `Network`.
        LimitError: If there are more than 20 inputs, or the result would not fit in memory.
        UndecidedError: If the time runs out, or an answer is within rounding error of a tie
            beyond a sigmoid or a tanh.

    Examples:
        >>> from nialg import compile_formula
        >>> class_polynomials(compile_formula("x1 | x2"))[1]
        x1*x2 + x1 + x2
    """
    table = _empty_table(network, len(checked(network).classes))
    with limits.time_limit(timeout):
        for columns, rows in _inputs(network):
            winners, sound = _classes(network, rows)
            _require_sound(rows[~sound], "the class")
            table[:, columns] = winners == np.arange(len(table))[:, None]
        return dict(zip(network.classes, _polynomials(table, network.sizes[0]), strict=True))


def distinguishing_input(
    first: Network, second: Network, *, timeout: float | None = None
) -> tuple[int, ...] | None:
    """Find a 0/1 input that two networks put in different classes.

    Args:
        first: A `Network`.
        second: A `Network` with as many inputs. Classes are compared by their labels.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        Such an input, or None if the networks agree on all of them.

    Raises:
        RingMismatchError: If the networks take different numbers of inputs.
        LimitError: If there are more than 20 inputs.
        UndecidedError: If the time runs out, or an answer is within rounding error of a tie
            beyond a sigmoid or a tanh.

    Examples:
        >>> from nialg import compile_formula
        >>> distinguishing_input(compile_formula("x1 | x2"), compile_formula("x1 ^ x2"))
        (1, 1)
    """
    if checked(first).sizes[0] != checked(second).sizes[0]:
        raise RingMismatchError(
            f"cannot compare networks on {first.sizes[0]} and {second.sizes[0]} inputs"
        )
    positions = {label: k for k, label in enumerate(first.classes)}
    renamed = np.array([positions.get(label, -1) for label in second.classes])
    unsound = np.zeros((0, first.sizes[0]), bool)  # the first input whose class is in doubt
    with limits.time_limit(timeout):
        for _, rows in _inputs(first, second):
            (a, a_sound), (b, b_sound) = _classes(first, rows), _classes(second, rows)
            if (differ := (a != renamed[b]) & a_sound & b_sound).any():
                return tuple(map(int, rows[differ.argmax()]))
            unsound = np.vstack([unsound, rows[~(a_sound & b_sound)]])[:1]
    _require_sound(unsound, "the class")
    return None


def equivalent(first: Network, second: Network, *, timeout: float | None = None) -> bool:
    """Decide whether two networks give the same class on every 0/1 input.

    Args:
        first: A `Network`.
        second: A `Network` with as many inputs. Classes are compared by their labels.
        timeout: The most seconds to spend. The default is no limit.

    Returns:
        True if they do. Their raw outputs may still differ.

    Raises:
        RingMismatchError: If the networks take different numbers of inputs.
        LimitError: If there are more than 20 inputs.
        UndecidedError: If the time runs out, or an answer is within rounding error of a tie
            beyond a sigmoid or a tanh.

    Examples:
        >>> from nialg import compile_formula
        >>> equivalent(compile_formula("x1 | x2"), compile_formula("~x1 -> x2"))
        True
    """
    return distinguishing_input(first, second, timeout=timeout) is None


def _input_count(network: Network) -> int:
    """Count the network's 0/1 inputs, and refuse more than a truth table may have."""
    inputs, most = network.sizes[0], limits.MAX_TERMS.bit_length() - 1
    advice = f"use a network with at most {most} inputs, not {inputs}"
    limits.enforce("MAX_TERMS", 1 << inputs, "rows of a truth table", advice)
    return 1 << inputs


def _empty_table(network: Network, functions: int) -> Bits:
    columns = _input_count(network)
    limits.enforce("MAX_MEMORY_BYTES", functions * columns, "bytes of table", _SMALLER)
    return np.empty((functions, columns), bool)


def _inputs(*networks: Network) -> Iterator[tuple[slice, Bits]]:
    """Every input in batches. Input number k is k in binary, with x1 as its highest bit."""
    inputs, count = networks[0].sizes[0], _input_count(networks[0])
    step = max(16, _BATCH_VALUES // max(sum(network.sizes) for network in networks))
    for start in limits.timed(range(0, count, step)):
        numbers = np.arange(start, min(start + step, count))
        yield slice(start, start + step), numbers[:, None] >> np.arange(inputs)[::-1] & 1 > 0


def _classes(network: Network, rows: Bits) -> tuple[NDArray[np.intp], Bits]:
    """Return the position of each row's class, and whether that answer is certain."""
    values, unsure = evaluator(network).settled(rows.astype(float))
    return decide(values[-1], network.output_threshold, network.lowest_wins), ~unsure[-1]


def _require_sound(unsound: Bits, what: str) -> None:
    if len(unsound):
        raise UndecidedError(
            f"at the input {as_strings(unsound[:1])[0]}, {what} is within rounding error of a tie "
            "beyond a sigmoid or a tanh, which has no exact value: move a bias off the tie"
        )


def _polynomials(table: Bits, inputs: int) -> Iterator[Polynomial]:
    """Turn each row of truth values into its polynomial. This overwrites the table."""
    for bit in limits.timed(range(inputs)):
        halves = table.reshape(-1, 2, 1 << bit)
        halves[:, 1] ^= halves[:, 0]
    needed = 40 * int(np.count_nonzero(table))
    limits.enforce("MAX_MEMORY_BYTES", needed, "bytes of polynomials", _SMALLER)
    for coefficients in limits.timed(table):
        yield Polynomial(BooleanRing(inputs), np.flatnonzero(coefficients).tolist())
