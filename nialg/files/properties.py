"""Fitting a VNN-LIB property to a network, so that each condition is linear in the outputs."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from nialg.errors import InputError
from nialg.networks.network import Network
from nialg.regions.conditions import ALWAYS, Condition, Specification
from nialg.storage.reading import FilePath

_NEVER = Condition((), Fraction(-1), False)
_BITS = 128  # after the point, in the numbers that enclose a sigmoid's argument


class Fitted(NamedTuple):
    """A network and two forms of a property about it, which differ only for a final sigmoid."""

    network: Network
    to_prove: Specification  # each input that meets the file's conditions meets these
    to_refute: Specification  # each input that meets these meets the file's


def fitted(path: FilePath, asked: Specification, network: Network) -> Fitted:
    """Restate a property without the model's final sigmoid, and with its related inputs as outputs.

    A property that does not fit the network is refused.
    """
    inputs, *_, outputs = network.sizes
    for what, declared, size in (
        ("outputs", asked.outputs - len(asked.related), outputs),
        ("inputs", len(asked.parts[0][0].lower), inputs),
    ):
        if declared != size:
            raise InputError(f"{path} declares {declared} {what}, but the network has {size}")
    conditions = (each for _, cases in asked.parts for case in cases for each in case)
    if network.logits and not all(_survives_ending(each, network) for each in conditions):
        raise InputError(
            f"{path} has a condition on the values of the outputs, but the model ends in a "
            "softmax, sigmoid or tanh, which nialg leaves out. Only comparisons such as "
            "(<= Y_0 Y_1) can be checked, and for a sigmoid also (<= Y_0 0.5). For a property of "
            "the values before it, export the model without it, or pass "
            "network.replace(logits=False)"
        )
    searched = _passing_inputs(asked, network) if asked.related else network
    if network.logits != "sigmoid":
        return Fitted(searched, asked, asked)
    return Fitted(searched, *(_unsquashed(asked, outputs, wider) for wider in (True, False)))


def _survives_ending(condition: Condition, network: Network) -> bool:
    """Whether a condition can be decided from the values before the model's last activation."""
    weights = [weight for output, weight in condition.terms if output < network.sizes[-1]]
    if len(weights) < len(condition.terms):  # an input, which no output may be compared with
        return not weights
    is_order = len(weights) == 2 and sum(weights) == condition.bias == 0
    return is_order or not weights or (len(weights) == 1 and network.logits == "sigmoid")


def _unsquashed(asked: Specification, outputs: int, wider: bool) -> Specification:
    """Turn each bound on sigmoid(y) into a slightly wider or narrower one on y."""

    def change(condition: Condition) -> Condition:
        if len(condition.terms) != 1 or condition.terms[0][0] >= outputs:
            return condition
        ((output, weight),) = condition.terms
        level = -condition.bias / weight
        if not 0 < level < 1:  # a sigmoid lies strictly between these
            return ALWAYS if (level <= 0) == (weight > 0) else _NEVER
        low, high = _logit(level)
        sign = Fraction(1 if weight > 0 else -1)
        bound = low if (weight > 0) == wider else high
        return Condition(((output, sign),), -sign * bound, condition.strict)

    parts = ((box, tuple(tuple(map(change, case)) for case in cases)) for box, cases in asked.parts)
    return replace(asked, parts=tuple(parts))


def _logit(level: Fraction) -> tuple[Fraction, Fraction]:
    """Enclose log(level / (1 - level)). It is irrational, unless it is 0."""
    odds = level / (1 - level)
    with ctx.workprec(2 * _BITS):
        scaled = arb(fmpq(odds.numerator, odds.denominator)).log() * 2**_BITS
        ends = scaled.lower().floor(), scaled.upper().ceil()
        low, high = (Fraction(int(end.unique_fmpz()), 2**_BITS) for end in ends)
    return low, high


def _passing_inputs(asked: Specification, network: Network) -> Network:
    """Give the network the related inputs as further outputs, through neurons that always fire."""
    count = len(asked.related)
    largest = max(np.abs([box.lower, box.upper])[:, asked.related].max() for box, _ in asked.parts)
    shift = math.ldexp(2, min(math.frexp(largest)[1], 1000))
    layers = []
    for depth, (weights, bias) in enumerate(network.layers):
        if depth:
            weights = np.pad(weights, [(0, 0), (0, count)])
        columns = range(weights.shape[1] - count, weights.shape[1]) if depth else asked.related
        passing = np.zeros((count, weights.shape[1]))
        passing[range(count), columns] = 1
        offset = shift * (depth == 0) - shift * (depth == len(network.layers) - 1)
        layers.append((np.vstack([weights, passing]), np.append(bias, [offset] * count)))
    return network.replace(layers=layers, classes=None, output_threshold=0.0)
