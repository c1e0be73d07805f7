"""Linear conditions on a network's outputs, with exact coefficients."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from nialg.arrays import Floats
from nialg.networks.box import Box
from nialg.networks.network import Network


class Condition(NamedTuple):
    """bias + the sum of weight * output >= 0, or > 0 if `strict`."""

    terms: tuple[tuple[int, Fraction], ...]  # (output, weight)
    bias: Fraction
    strict: bool


ALWAYS = Condition((), Fraction(1), False)
# Conditions that must all be met. With none, every input meets the case.
Case: TypeAlias = tuple[Condition, ...]


@dataclass(frozen=True)
class Specification:
    """What a VNN-LIB file rules out: an input in one of the boxes that meets one of its cases."""

    parts: tuple[tuple[Box, tuple[Case, ...]], ...]
    outputs: int  # how many the file declares, and then one for each related input
    related: tuple[int, ...] = ()  # the inputs that conditions name, and that so count as outputs


def beating(network: Network, first: int, second: int) -> Condition:
    """The condition that one class is preferred to another. The earlier class wins a tie."""
    if network.sizes[-1] == 1:
        sign = Fraction(first - second)
        return Condition(((0, sign),), -sign * Fraction(network.output_threshold), first == 0)
    sign = Fraction(-1 if network.lowest_wins else 1)
    return Condition(((first, sign), (second, -sign)), Fraction(0), first > second)


def winning(network: Network, winner: int | None) -> Case:
    """The case that the class at this position wins, or with None that any does."""
    if winner is None:
        return ()
    rivals = (rival for rival in range(len(network.classes)) if rival != winner)
    return tuple(beating(network, winner, rival) for rival in rivals)


def losing(network: Network, loser: int) -> list[Case]:
    """The cases in which the class at this position does not win: one for each rival."""
    rivals = (rival for rival in range(len(network.classes)) if rival != loser)
    return [(beating(network, rival, loser),) for rival in rivals]


def as_arrays(conditions: Case, outputs: int) -> tuple[Floats, Floats]:
    """Return the nearest float weights and biases."""
    weights = np.zeros((len(conditions), outputs))
    for row, condition in zip(weights, conditions, strict=True):
        for output, weight in condition.terms:
            row[output] = weight
    return weights, np.array([condition.bias for condition in conditions], float)
