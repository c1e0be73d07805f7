"""VNN-LIB 1.0 properties: S-expressions over inputs X_i and outputs Y_j.

Every number is read exactly. The assertions are multiplied out into alternatives, each a box of
inputs and linear conditions. Where only a box is wanted, a condition on inputs that is not a bound
is refused, since a larger box could give false counterexamples and a smaller one false proofs.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, pairwise, product
from math import prod
from operator import le
from typing import NamedTuple, TypeAlias

from nialg import limits
from nialg.errors import InputError, LimitError
from nialg.networks.box import Box
from nialg.regions.conditions import ALWAYS, Case, Condition, Specification
from nialg.storage.reading import about

Term: TypeAlias = "str | list[Term]"
# The coefficient of each variable, and of "" for the constant.
Linear: TypeAlias = dict[str, Fraction]

_VARIABLE = re.compile(r"[XY]_(0|[1-9][0-9]{0,8})")
_NUMBER = re.compile(r"[+-]?([0-9]{1,999}(\.[0-9]{0,999})?|\.[0-9]{1,999})([eE][+-]?[0-9]{1,3})?")
_LARGEST = int(sys.float_info.max)
_IGNORED = ("set-logic", "set-info", "set-option", "check-sat", "get-model", "exit")
_OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "and": "or", "or": "and"}


class _Bound(NamedTuple):
    input: int
    upper: bool
    value: Fraction


# A disjunction of conjunctions.
_Alternatives: TypeAlias = list[list[_Bound | Condition]]


def from_vnnlib(text: str) -> Box:
    """Return the box that a property's inputs lie in, leaving out its conditions on outputs."""
    (box, _), *others = specification_from(text, outputs=False).parts
    if others:
        raise InputError(
            "the inputs lie in a union of boxes: give each a file of its own, "
            "or check the file's property with --property"
        )
    return box


def mentions_outputs(text: str) -> bool:
    """Whether a property has an assertion about an output."""
    return any(
        command[:1] == ["assert"] and any(name[0] == "Y" for name in _operands(command))
        for _, command in _commands(text)
    )


def exact_number(text: str) -> Fraction:
    """Return the exact value of a decimal."""
    if not _NUMBER.fullmatch(text):
        raise InputError(f"the number {text:.40} has too many digits, or too large an exponent")
    return Fraction(text)


def specification_from(text: str, *, outputs: bool = True) -> Specification:
    """Return all that a property says or, without `outputs`, its boxes alone."""
    declared: dict[str, set[int]] = {"X": set(), "Y": set()}
    asserted, used = [], set()
    for line, command in _commands(text):
        with about(f"line {line}"):
            match command:
                case ["declare-const", str(name), "Real"] | ["declare-fun", str(name), [], "Real"]:
                    if not _VARIABLE.fullmatch(name):
                        raise InputError(f"{name!r:.40} is neither an input X_i nor an output Y_j")
                    declared[name[0]].add(int(name[2:]))
                case ["assert", condition]:
                    asserted.append(_alternatives(condition, outputs))
                    used |= {name for name in _operands(condition) if outputs or name[0] == "X"}
                case ["vnnlib-version" | "declare-network", *_]:
                    raise InputError("this is VNN-LIB 2; nialg reads version 1, with X_0, X_1, ...")
                case [str(head), *_] if head in _IGNORED:
                    pass
                case _:
                    raise InputError(
                        f"expected a Real constant or an assert, not {_shown(command)}"
                    )
    if stray := [n for n in used if _VARIABLE.fullmatch(n) and int(n[2:]) not in declared[n[0]]]:
        raise InputError(f"{min(stray)} is not declared")
    if not declared["X"]:
        raise InputError("no input X_0 is declared")
    for letter in "XY" if outputs else "X":
        if gaps := set(range(len(declared[letter]))) - declared[letter]:
            raise InputError(
                f"{letter}_{max(declared[letter])} is declared, but {letter}_{min(gaps)} is not"
            )
    return _specification(_conjunction(asserted), len(declared["X"]), len(declared["Y"]))


def _specification(alternatives: _Alternatives, inputs: int, outputs: int) -> Specification:
    """Gather the cases of each box."""
    conditions = (atom for atoms in alternatives for atom in atoms if isinstance(atom, Condition))
    related = sorted({~k for condition in conditions for k, _ in condition.terms if k < 0})
    places = {~index: outputs + position for position, index in enumerate(related)}

    def renumbered(condition: Condition) -> Condition:
        terms = sorted((places.get(k, k), weight) for k, weight in condition.terms)
        return condition._replace(terms=tuple(terms))

    parts: dict[tuple[tuple[Fraction, ...], ...], dict[Case, None]] = {}
    known = {}  # the cases of each list of bounds: most lists recur, and fractions compare slowly
    for atoms in limits.timed(alternatives):
        bounds = tuple(id(atom) for atom in atoms if isinstance(atom, _Bound))
        if bounds not in known:
            known[bounds] = parts.setdefault(_ends(atoms, inputs), {})
        case = tuple(renumbered(atom) for atom in atoms if isinstance(atom, Condition))
        known[bounds][case or (ALWAYS,)] = None
    # An empty box adds no input to a union. If all are empty, Box says why.
    every = [*parts.items()]
    full = [(ends, cases) for ends, cases in every if all(map(le, *ends))] or every
    boxes = tuple((Box(*ends), (*cases,)) for ends, cases in limits.timed(full))
    return Specification(boxes, outputs + len(related), tuple(related))


def _ends(atoms: list[_Bound | Condition], inputs: int) -> tuple[tuple[Fraction, ...], ...]:
    """Return the tightest lower and upper bounds."""
    ends: list[dict[int, Fraction]] = [{}, {}]
    for atom in atoms:
        if isinstance(atom, _Bound) and abs(atom.value) <= _LARGEST:
            known = ends[atom.upper].get(atom.input, atom.value)
            ends[atom.upper][atom.input] = (min if atom.upper else max)(known, atom.value)
        elif isinstance(atom, _Bound) and atom.upper != (atom.value > 0):
            raise InputError(f"a bound on X_{atom.input} is past the largest float")
    for index, side in product(range(inputs), (0, 1)):
        if index not in ends[side]:
            raise InputError(f"X_{index} has no finite {'upper' if side else 'lower'} bound")
    return tuple(tuple(end[index] for index in range(inputs)) for end in ends)


def _commands(text: str) -> Iterator[tuple[int, list[Term]]]:
    """Yield each outermost bracket, with the line on which it opens."""
    stack: list[list[Term]] = []
    start = 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if number % 4096 == 0:
            limits.checkpoint()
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


def _alternatives(condition: Term, outputs: bool) -> _Alternatives:
    """Multiply a condition out. Without `outputs`, a condition on outputs alone counts as true."""
    names = [name for name in _operands(condition) if not _NUMBER.fullmatch(name)]
    on_outputs = bool(names) and all(name.startswith("Y_") for name in names)
    match condition:
        case _ if on_outputs and not outputs:
            return [[]]
        case ["and", *parts]:
            return _conjunction([_alternatives(part, outputs) for part in parts])
        case ["or", *parts] if parts:
            found = [each for part in parts for each in _alternatives(part, outputs)]
            if not outputs and len(shapes := {frozenset(each) for each in found}) > 1:
                if not all(shapes):
                    raise InputError("the inputs lie in a union of boxes, one of them unbounded")
                return [list(shape) for shape in shapes]
            return found if outputs else found[:1]
        case ["not", ["not", inner]]:
            return _alternatives(inner, outputs)
        case ["not", ["and" | "or" as head, *parts]] if on_outputs:
            return _alternatives([_OPPOSITE[head], *(["not", part] for part in parts)], outputs)
        case ["not", [str(order), left, right]] if on_outputs and order in _OPPOSITE:
            return _alternatives([_OPPOSITE[order], left, right], outputs)
        case ["<=" | ">=" | "=" | "<" | ">" as order, *terms] if len(terms) > 1:
            sides = [_linear(term, condition) for term in terms]
            pairs = list(pairwise(sides[::-1] if ">" in order else sides))
            pairs += [(large, small) for small, large in pairs if order == "="]
            gaps = (_sum([(1, large), (-1, small)]) for small, large in pairs)
            return [[_atom(gap, "=" not in order, condition, outputs) for gap in gaps]]
    raise _refusal(condition)


def _conjunction(factors: list[_Alternatives]) -> _Alternatives:
    atoms = prod(map(len, factors)) * (1 + sum(max(map(len, factor)) for factor in factors))
    what = "conditions, once the alternatives are multiplied out,"
    limits.enforce("MAX_CONDITIONS", atoms, what, "split the property into several files")
    return [list(chain.from_iterable(choice)) for choice in product(*factors)]


def _atom(gap: Linear, strict: bool, condition: Term, outputs: bool) -> _Bound | Condition:
    """Return what it means that `gap` is at least 0, or above 0 if `strict`.

    In a condition, the input X_i has the number ~i, which is negative.
    """
    bias, names = gap.get("", Fraction(0)), [name for name in gap if name and gap[name]]
    if len(names) == 1 and names[0][0] == "X":
        if strict:
            raise InputError(f"a box is closed, so write <= or >= in {_shown(condition)}")
        return _Bound(int(names[0][2:]), gap[names[0]] < 0, -bias / gap[names[0]])
    on_inputs = any(name[0] == "X" for name in gap if name)
    if not gap.keys() - {""} or (on_inputs and not names):
        raise _refusal(condition)
    if on_inputs and not outputs:
        raise InputError(
            f"{_shown(condition)} is not a bound on one input, so the inputs form no box: "
            "check the file's property with --property"
        )
    largest = max(map(abs, gap.values()))
    scale = largest if largest and not 1e-9 < largest < 1e9 else 1  # so that floats can hold it
    numbers = (~int(name[2:]) if name[0] == "X" else int(name[2:]) for name in names)
    terms = sorted(zip(numbers, (gap[name] / scale for name in names), strict=True))
    return Condition(tuple(terms), bias / scale, strict)


def _linear(term: Term, condition: Term) -> Linear:
    match term:
        case str() if _NUMBER.fullmatch(term):
            return {"": Fraction(term)}
        case str() if _VARIABLE.fullmatch(term):
            return {term: Fraction(1)}
        case ["-", only]:
            return _sum([(-1, _linear(only, condition))])
        case ["+" | "-" as sign, left, *others]:
            signed = [(1, left), *((1 if sign == "+" else -1, each) for each in others)]
            return _sum((factor, _linear(each, condition)) for factor, each in signed)
        case ["*" | "/", _, _, *_]:
            first, *rest = (_linear(part, condition) for part in term[1:])
        case _:
            raise _refusal(condition)
    for part in rest:
        if term[0] == "*" and part.keys() != {""}:
            first, part = part, first
        if part.keys() != {""} or (term[0] == "/" and not part[""]):
            raise _refusal(condition)
        first = _sum([(part[""] if term[0] == "*" else 1 / part[""], first)])
    return first


def _sum(parts: Iterable[tuple[Fraction | int, Linear]]) -> Linear:
    total: Linear = {}
    for factor, part in parts:
        for name, value in part.items():
            total[name] = number = total.get(name, 0) + factor * value
            if number.numerator.bit_length() + number.denominator.bit_length() > 6_000:
                raise LimitError("a number has over 1,800 digits: shorten it")
    return total


def _refusal(condition: Term) -> InputError:
    return InputError(f"{_shown(condition)} is not a bound on one input, or a linear condition")


def _operands(term: Term) -> list[str]:
    return [term] if isinstance(term, str) else [a for part in term[1:] for a in _operands(part)]


def _shown(term: Term) -> str:
    text = term if isinstance(term, str) else f"({' '.join(map(_shown, term))})"
    return text if len(text) <= 60 else f"{text[:57]}..."
