"""The valuation of an input, and its simplicial complex.

A layer's valuation is the sum over its neurons j of a_j X_j N_j, where a_j is the activation,
X_j the product of the previous layer's variables that j reads, and N_j the neuron's own
variable. The factor N_j keeps two neurons apart that read the same variables.
"""

import sys
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from nialg.arrays import as_numbers
from nialg.errors import InputError
from nialg.layer_algebra.numbering import hidden_layers, variables
from nialg.layer_algebra.semiring import SemiringPolynomial, exact
from nialg.layer_algebra.subnetworks import Subnetwork
from nialg.networks.network import Network
from nialg.networks.neurons import Layers
from nialg.topology.simplicial import SimplicialComplex


def valuation(
    network: Network | Subnetwork,
    input: ArrayLike,
    *,
    layers: Layers = None,
    threshold: float = 0.0,
) -> tuple[SemiringPolynomial, ...]:
    """Write each hidden layer's response to one input as a polynomial.

    Each neuron with a positive activation gives one term: that activation, times the variables that
    the neuron reads, times the neuron's own variable.

    Args:
        network: A `Network` or a `Subnetwork`.
        input: One input of the network.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        threshold: A neuron reads the variables whose weights exceed this in size. It shapes the
            monomials, and leaves the activations alone.

    Returns:
        One polynomial for each chosen layer. `variables` says how the neurons are numbered.

    Raises:
        InputError: If the input has the wrong size, a layer is not a hidden layer, or its outputs
            can be negative (tanh and leaky ReLU).

    Examples:
        >>> net = Network([([[1, 1, 0], [0, 1, 2], [-1, 0, 0]], None), ([[1, 1, 1]], None)])
        >>> valuation(net, [1, 1, 1])
        (2*x1*x2*x4 + 3*x2*x3*x5,)
    """
    part, chosen, least = checked_options(network, layers, threshold)
    whole = part.network
    values = as_numbers(input, "the input")
    if values.size != whole.sizes[0]:
        raise InputError(
            f"a valuation needs one input of {whole.sizes[0]} values, not shape {values.shape}"
        )
    pre_activations = part.to_network().pre_activations(values.ravel())
    polynomials = []
    for layer in chosen:
        outputs = whole.activations[layer - 1](pre_activations[layer - 1]) * part.masks[layer - 1]
        reads = np.abs(whole.layers[layer - 1][0]) > least
        below, tags = np.array(variables(whole, layer - 1)), variables(whole, layer)
        terms = {(*below[reads[j]].tolist(), tags[j]): outputs[j] for j in np.flatnonzero(outputs)}
        polynomials.append(SemiringPolynomial(terms))
    return tuple(polynomials)


def input_complex(
    network: Network | Subnetwork,
    input: ArrayLike,
    *,
    layers: Layers = None,
    threshold: float = 0.0,
) -> SimplicialComplex:
    """Return the simplicial complex spanned by the monomials of an input's valuation.

    Args:
        network: A `Network` or a `Subnetwork`.
        input: One input of the network.
        layers: A hidden layer's number, counted from 1, or several. The default is all of them.
        threshold: A neuron reads the variables whose weights exceed this in size. It shapes the
            monomials, and leaves the activations alone.

    Returns:
        One complex for all the chosen layers, on the variables up to the last of them.

    Raises:
        InputError: If the input has the wrong size, a layer is not a hidden layer, or its outputs
            can be negative (tanh and leaky ReLU).

    Examples:
        >>> net = Network([([[1, 1, 0], [0, 1, 1], [1, 0, 1]], None), ([[1, 1, 1]], None)])
        >>> input_complex(net, [1, 1, 1]).betti_numbers()
        (1, 1, 0)
    """
    part, chosen, least = checked_options(network, layers, threshold)
    total = sum(valuation(part, input, layers=chosen, threshold=least), SemiringPolynomial())
    return total.complex(vertices=variables(part.network, chosen[-1])[-1])


def checked_options(
    network: Network | Subnetwork, layers: Layers, threshold: float
) -> tuple[Subnetwork, tuple[int, ...], float]:
    """Check a valuation's options, and return a subnetwork, layer numbers and a float."""
    part = network if isinstance(network, Subnetwork) else Subnetwork(network)
    chosen = hidden_layers(part.network, layers)
    for layer in chosen:
        activation = part.network.activations[layer - 1]
        if activation.name == "tanh" or activation.slope > 0:
            raise InputError(
                f"layer {layer} is {activation}, which can be negative, "
                "and the semiring has no negative coefficients"
            )
    return part, chosen, float(min(exact(threshold, "threshold"), Fraction(sys.float_info.max)))
