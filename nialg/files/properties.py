"""Fitting a VNN-LIB property to a network, so that each condition is linear in the outputs."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb, ctx, fmpq

from nialg.errors import InputError
from nialg.files.boxes import check_specification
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
    if asked.related:
        network = _passing_inputs(path, asked, network)
    forms = [asked, asked]
    if network.logits == "sigmoid":
        squashed = network.sizes[-1] - len(asked.related)
        forms = [_mapped(asked, _before_sigmoid(squashed, wider)) for wider in (True, False)]
    check_specification(path, _mapped(asked, _exempt(asked, network)), network)
    return Fitted(network, *forms)


def _mapped(asked: Specification, change: Callable[[Condition], Condition]) -> Specification:
    parts = ((box, tuple(tuple(map(change, case)) for case in cases)) for box, cases in asked.parts)
    return replace(asked, parts=tuple(parts))


def _exempt(asked: Specification, network: Network) -> Callable[[Condition], Condition]:
    """Return a function that leaves only the conditions which a left-out ending would change."""
    outputs = asked.outputs - len(asked.related)

    def change(condition: Condition) -> Condition:
        named = [output < outputs for output, _ in condition.terms]
        if not any(named) or (len(named) == 1 and network.logits == "sigmoid"):
            return ALWAYS
        # An output that is compared with an input is compared with a number.
        return condition if all(named) else condition._replace(bias=Fraction(1))

    return change


def _before_sigmoid(outputs: int, wider: bool) -> Callable[[Condition], Condition]:
    """Return a function that turns a bound on sigmoid(y) into a slightly wider or narrower one."""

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

    return change


def _logit(level: Fraction) -> tuple[Fraction, Fraction]:
    """Enclose log(level / (1 - level)). It is irrational, unless it is 0."""
    odds = level / (1 - level)
    with ctx.workprec(2 * _BITS):
        scaled = arb(fmpq(odds.numerator, odds.denominator)).log() * 2**_BITS
        ends = scaled.lower().floor(), scaled.upper().ceil()
        low, high = (Fraction(int(end.unique_fmpz()), 2**_BITS) for end in ends)
    return low, high


def _passing_inputs(path: FilePath, asked: Specification, network: Network) -> Network:
    """Give the network the related inputs as further outputs, through neurons that always fire."""
    inputs, *_, outputs = network.sizes
    count = len(asked.related)
    for what, declared, size in (
        ("outputs", asked.outputs - count, outputs),
        ("inputs", len(asked.parts[0][0].lower), inputs),
    ):
        if declared != size:
            raise InputError(f"{path} declares {declared} {what}, but the network has {size}")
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
