"""The input bounds of a VNN-LIB 1.0 property: S-expressions over inputs X_i and outputs Y_j.

Conditions on outputs are left out. Any condition on inputs that is not a box is refused, since
a larger box could give false counterexamples and a smaller one false proofs.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

from nialg import limits
from nialg.errors import InputError
from nialg.formats.files import about
from nialg.networks.box import Box

Term: TypeAlias = "str | list[Term]"
Bounds: TypeAlias = dict[int, tuple[float, float]]

_INPUT = re.compile(r"X_(0|[1-9][0-9]{0,8})")
_OUTPUT = re.compile(r"Y_[0-9]+")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_IGNORED = ("set-logic", "set-info", "set-option", "check-sat", "get-model", "exit")
_ANYTHING = (-math.inf, math.inf)


def from_vnnlib(text: str) -> Box:
    """The box that the property's inputs lie in."""
    declared: set[int] = set()
    bounds: Bounds = {}
    for line, command in _commands(text):
        with about(f"line {line}"):
            match command:
                case ["declare-const", str(name), "Real"] | ["declare-fun", str(name), [], "Real"]:
                    if _INPUT.fullmatch(name):
                        declared.add(int(name[2:]))
                    elif not _OUTPUT.fullmatch(name):
                        raise InputError(f"{name!r:.40} is neither an input X_i nor an output Y_j")
                case ["assert", condition]:
                    _narrow(bounds, _bounds(condition))
                case ["vnnlib-version" | "declare-network", *_]:
                    raise InputError("this is VNN-LIB 2; nialg reads version 1, with X_0, X_1, ...")
                case [str(head), *_] if head in _IGNORED:
                    pass
                case _:
                    raise InputError(
                        f"expected a Real constant or an assert, not {_shown(command)}"
                    )
    if stray := bounds.keys() - declared:
        raise InputError(f"X_{min(stray)} is not declared")
    if not declared:
        raise InputError("no input X_0 is declared")
    for index in range(len(declared)):
        if index not in declared:
            raise InputError(f"X_{max(declared)} is declared, but X_{index} is not")
        for end, value in zip(("lower", "upper"), bounds.get(index, _ANYTHING), strict=True):
            if math.isinf(value):
                raise InputError(f"X_{index} has no finite {end} bound")
    return Box(*zip(*(bounds[index] for index in range(len(declared))), strict=True))


def _commands(text: str) -> Iterator[tuple[int, list[Term]]]:
    """Each outermost bracket, with the line on which it opens."""
    stack: list[list[Term]] = []
    start = 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        for token in re.findall(r"[()]|[^\s()]+", line.partition(";")[0]):
            if token == "(":
                start = start if stack else number
                stack.append([])
                limits.enforce("MAX_NESTING", len(stack), "nested brackets", "flatten them")
            elif not stack:
                raise InputError(
                    f"line {number}: expected '(' and not {token!r:.40}; "
                    'a box is a VNN-LIB file, or JSON with "lower" and "upper"'
                )
            elif token != ")":
                stack[-1].append(token)
            elif len(stack) > 1:
                closed = stack.pop()
                stack[-1].append(closed)
            else:
                yield start, stack.pop()
    if stack:
        raise InputError(f"line {start}: the bracket is never closed")


def _bounds(condition: Term) -> Bounds:
    """What a condition says of the inputs."""
    found: Bounds = {}
    match condition:
        case ["and", *parts]:
            for part in parts:
                _narrow(found, _bounds(part))
        case ["or", first, *others]:
            found = _bounds(first)
            if any(_bounds(other) != found for other in others):
                raise InputError("the inputs lie in a union of boxes: give each a file of its own")
        case _ if _about_outputs(condition):
            pass
        case ["<=" | ">=" | "=" as order, *terms] if len(terms) > 1:
            for small, large in pairwise(terms[::-1] if order == ">=" else terms):
                _narrow(found, _at_most(small, large, condition))
                if order == "=":
                    _narrow(found, _at_most(large, small, condition))
        case ["<" | ">", *_]:
            raise InputError(f"a box is closed, so write <= or >= in {_shown(condition)}")
        case _:
            raise InputError(f"{_shown(condition)} is not a bound on one input")
    return found


def _at_most(small: Term, large: Term, condition: Term) -> Bounds:
    low, high = _number(small), _number(large)
    if isinstance(small, str) and _INPUT.fullmatch(small) and high is not None:
        return {int(small[2:]): (-math.inf, high)}
    if isinstance(large, str) and _INPUT.fullmatch(large) and low is not None:
        return {int(large[2:]): (low, math.inf)}
    raise InputError(f"{_shown(condition)} is not a bound on one input")


def _number(term: Term) -> float | None:
    match term:
        case str() if _NUMBER.fullmatch(term):
            return float(term)
        case ["-", inner] if (value := _number(inner)) is not None:
            return -value
        case ["/", top, bottom] if (value := _number(top)) is not None:
            return value / divisor if (divisor := _number(bottom)) else None
    return None


def _narrow(bounds: Bounds, more: Bounds) -> None:
    for index, (low, high) in more.items():
        known = bounds.get(index, _ANYTHING)
        bounds[index] = max(known[0], low), min(known[1], high)


def _operands(term: Term) -> list[str]:
    return [term] if isinstance(term, str) else [a for part in term[1:] for a in _operands(part)]


def _about_outputs(condition: Term) -> bool:
    names = [name for name in _operands(condition) if not _NUMBER.fullmatch(name)]
    return bool(names) and all(map(_OUTPUT.fullmatch, names))


def _shown(term: Term) -> str:
    text = term if isinstance(term, str) else f"({' '.join(map(_shown, term))})"
    return text if len(text) <= 60 else f"{text[:57]}..."
