"""Counting and listing zeros by splitting into cases (Davis, Logemann and Loveland, 1962).

In each case, forced variables are set, parities are eliminated, and gates whose output nothing
reads are set aside. What is left falls into components that share no variable, so their counts
multiply. A component is solved once and remembered (Bacchus, Dalmao and Pitassi, 2003). A small
or dense one is solved by trying every word.
"""

import random
from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from nialg import limits
from nialg.algebra.monomials import Cube, single_bits
from nialg.algebra.solving import exhaustive
from nialg.algebra.solving.equations import (
    Equation,
    components,
    definitions,
    propagate,
    size,
    variables_of,
)
from nialg.algebra.solving.turns import Route
from nialg.errors import LimitError

_BAND = 16  # variables in a band, whose 2^16 settings are few enough to remember
# Work in the units of a route. Each divisor below is the items that Python handles in one unit.
_ONE_CASE = 10
_ONE_EQUATION = 1.5
_Result = TypeVar("_Result")
# A route that may also yield another task, and is then sent that task's result.
_Task: TypeAlias = Generator[Any, Any, _Result]


@dataclass
class _Component:
    """The zeros of connected equations: those of its cases, or words over its variables."""

    count: int
    cases: Sequence["Case"] = ()
    variables: Sequence[int] = ()
    words: Sequence[exhaustive.Numbers] = ()


@dataclass
class Case:
    """The `count` zeros of one case. Each has the variables `ones` at 1, any values of the `free`
    ones, and a zero of each part. The `defined` variables follow from those.
    """

    count: int
    ones: int = 0
    free: int = 0
    parts: list[_Component] = field(default_factory=list)
    defined: Sequence[tuple[int, Equation]] = ()


class Search:
    """A search, with its memory of components.

    The zeros can be listed afterwards if there are at most `keep`. With `first`, each component
    stops at its first zeros, so that a count says only whether there are any. With `give_up`,
    a component that has more than `keep` zeros ends the search with a `LimitError`.
    """

    def __init__(self, *, keep: int = 0, first: bool = False, give_up: bool = False) -> None:
        self._keep = keep
        self._first = first
        self._give_up = give_up
        self._solved: dict[tuple[Equation, ...], _Component] = {}

    def solve(
        self, equations: Sequence[Equation], variables: int, within: Cube = (0, 0)
    ) -> Route[Case]:
        """Find the zeros in a cube. `variables` is the product of all the variables to set."""
        on, off = within
        return _flatten(self._case(equations, variables, known=on | off, ones=on))

    def _case(
        self, equations: Sequence[Equation], variables: int, known: int, ones: int
    ) -> _Task[Case]:
        # Setting variables rewrites each sum. With none to set, its terms are only looked at.
        terms_a_unit = 4 if known else 50
        yield _ONE_CASE + _ONE_EQUATION * len(equations) + size(equations) / terms_a_unit
        forced = propagate(equations, known, ones)
        if forced is None:
            return Case(0)
        left, known, ones = forced
        left, defined = definitions(left)
        free = variables & ~(known | variables_of(left) | sum(x for x, _ in defined))
        case = Case(1 << free.bit_count(), ones, free, [], defined)
        for part in sorted(components(left), key=len):
            solved = self._solved.get(part)
            if solved is None:
                limits.enforce("MAX_CUBES", len(self._solved), "cases", "use fewer generators")
                solved = self._solved[part] = yield self._component(part)
            if not solved.count:
                return Case(0)
            if self._give_up and solved.count > self._keep:
                raise too_many(self._keep)
            case.count *= solved.count
            case.parts.append(solved)
        return case

    def _component(self, equations: tuple[Equation, ...]) -> _Task[_Component]:
        variables = variables_of(equations)
        if exhaustive.suits(equations, variables.bit_count()):
            yield exhaustive.cost(equations, variables.bit_count())
            return self._try_every_word(equations, list(single_bits(variables)))
        yield sum(occurring.bit_count() for occurring, _, _ in equations) / 3
        variable = _split_on(equations, variables)
        cases = []
        for ones in 0, variable:
            case = yield self._case(equations, variables, variable, ones)
            if case.count:
                cases.append(case)
                if self._first:
                    break
        return _Component(sum(case.count for case in cases), cases)

    def _try_every_word(self, equations: Sequence[Equation], variables: list[int]) -> _Component:
        count, kept = 0, []
        for words in exhaustive.zeros(equations, variables):
            count += len(words)
            if self._first and count:
                return _Component(count, (), variables, [words])
            if count <= self._keep:
                kept.append(words)
        return _Component(count, (), variables, kept)


def too_many(most: int) -> LimitError:
    """Return the refusal to list more than `most` zeros."""
    return LimitError(
        f'the system has more than {most:,} solutions to list: use the engine "auto" or "flint"'
    )


def _split_on(equations: Sequence[Equation], every: int) -> int:
    """Choose the variable that occurs most, where short equations count for more.

    If each equation lies within a narrow band of the variables, choose the first. The cases then
    differ only within one band, so most of them have been solved before.
    """
    spans = ((1 << v.bit_length()) - (v & -v) for v, _, _ in equations)
    band = max((span & every).bit_count() for span in spans)
    if 2 < band <= min(_BAND, every.bit_count() // 2):
        return 1 << every.bit_length() - 1
    scores: dict[int, float] = defaultdict(float)
    for variables, _, _ in equations:
        weight = variables.bit_count() ** -3  # so one of 2 variables outweighs three of 3
        for variable in single_bits(variables):
            scores[variable] += weight
    best = max(scores.values())
    tied = sorted(variable for variable, score in scores.items() if score == best)
    return tied[len(tied) // 2]  # which cuts a chain in half


def _flatten(task: _Task[_Result]) -> Route[_Result]:
    """Run a task and those that it asks for, which can nest far deeper than Python's stack."""
    stack: list[_Task[Any]] = [task]
    result: Any = None
    while stack:
        try:
            request, result = stack[-1].send(result), None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
            continue
        if isinstance(request, Generator):
            stack.append(request)
        else:
            yield request
    answer: _Result = result
    return answer


def zeros_of(case: Case, generator: random.Random | None = None) -> Route[list[int]]:
    """List the zeros of a case, or with `generator` draw one. A zero is the product of its 1s."""
    return _flatten(_zeros(case, generator))


def _zeros(case: Case, generator: random.Random | None) -> _Task[list[int]]:
    """Build the words from the case's parts. Each step costs its words, at 5 to 20 a unit."""
    words = [case.ones] if case.count else []
    if generator:
        words = [word | generator.getrandbits(case.free.bit_length()) & case.free for word in words]
    for variable in single_bits(0 if generator else case.free):
        yield len(words) / 20
        words += [word | variable for word in words]
    for part in case.parts:
        endings = _spelled(part, generator)
        for inner in [generator.choice(part.cases)] if generator and part.cases else part.cases:
            endings += yield _zeros(inner, generator)
        yield 5 + len(words) * len(endings) / 10
        words = [word | ending for word in words for ending in endings]
    for variable, (variables, constant, terms) in case.defined:
        values = [0 if terms else constant + (word & variables).bit_count() for word in words]
        for term in terms or ():
            yield len(words) / 15
            values = [v + (word & term == term) for v, word in zip(values, words, strict=True)]
        yield len(words) / 5
        words = [word | variable * (v & 1) for v, word in zip(values, words, strict=True)]
    return words


def _spelled(part: _Component, generator: random.Random | None) -> list[int]:
    """Return the zeros that were found by trying every word, or one of them."""
    numbers = [number for words in part.words for number in words.tolist()]
    if generator and numbers:
        numbers = [generator.choice(numbers)]
    words = [0] * len(numbers)
    for bit, variable in limits.timed(enumerate(part.variables)):
        words = [w | variable if n >> bit & 1 else w for w, n in zip(words, numbers, strict=True)]
    return words
