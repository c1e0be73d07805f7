"""Methods that take turns, by counted work and never by the clock.

A route is a generator. Before each stretch of work it yields that stretch's cost, and at the end
it returns its answer. A cost is counted from rows, terms and words, and is scaled so that a unit
takes about a microsecond. So the same input takes the same steps on every run and machine.
"""

import heapq
from collections.abc import Callable, Generator
from math import inf
from typing import TypeAlias, TypeVar

from nialg import limits
from nialg.errors import LimitError

Answer = TypeVar("Answer")
_Step = TypeVar("_Step")
Route: TypeAlias = Generator[float, None, Answer]


def first_answer(*routes: Route[Answer], budget: float = inf) -> Answer:
    """Advance whichever route has cost least so far, and return the first answer.

    A route drops out when it raises `LimitError` or would cost more than `budget`. If all do,
    the refusal of the first in the list is raised.
    """
    shared = together(*routes, budget=budget)
    while True:
        limits.checkpoint()
        try:
            next(shared)
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer


def together(*routes: Route[Answer], budget: float = inf) -> Route[Answer]:
    """Make one route of several that take turns. It costs as much as each of them."""
    queue = [(0.0, number) for number in range(len(routes))]
    refusals: dict[int, LimitError] = {}
    charged = 0.0
    while queue:
        spent, number = heapq.heappop(queue)
        yield spent - charged
        charged = spent
        try:
            spent += next(routes[number])
            if spent > budget:
                raise LimitError("the computation is past its budget")
            heapq.heappush(queue, (spent, number))
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer
        except LimitError as refusal:
            refusals[number] = refusal
    raise refusals[0]


def slowed(route: Route[Answer], factor: float) -> Route[Answer]:
    """Charge a route `factor` times its cost, so that it gets a smaller share of the work."""
    while True:
        try:
            yield factor * next(route)
        except StopIteration as finished:
            answer: Answer = finished.value
            return answer


def delayed(route: Route[Answer], work: float) -> Route[Answer]:
    """Start a route only when each of the others has done so much work."""
    yield work
    return (yield from route)


def then(route: Route[_Step], rest: Callable[[_Step], Route[Answer]]) -> Route[Answer]:
    """Follow a route with the one that `rest` makes from its answer."""
    return (yield from rest((yield from route)))
