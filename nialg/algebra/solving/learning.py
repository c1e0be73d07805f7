"""Clause learning (Marques-Silva and Sakallah, 1996), by the solver CaDiCaL in python-sat.

The solver runs for a number of conflicts at a time, so its steps never depend on the clock.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from nialg.algebra.solving.turns import Route

# Work in the units of a route.
_ONE_CLAUSE = 2
_ONE_CALL = 300
_ONE_CONFLICT = 12
_ONE_PROPAGATION = 0.1
_LONGEST_TURN = 200_000  # the clock and Ctrl-C are heeded between turns
_FIRST_CONFLICTS = 500  # in the first turn. Turns then grow, as each begins with a restart
_BATCH = 2000  # clauses that are loaded in one turn


def new_solver() -> Any:
    """Return an empty solver."""
    from pysat.solvers import Cadical195

    return Cadical195()


class Learner:
    """A solver whose work is counted. Clauses may be added between its answers."""

    def __init__(self) -> None:
        self._solver = new_solver()
        self._conflicts = _FIRST_CONFLICTS
        self._work = 0.0

    def add(self, clauses: Iterable[list[int]]) -> Route[None]:
        """Add clauses, in which i stands for a variable and -i for its negation."""
        waiting: Iterator[list[int]] = iter(clauses)
        while batch := list(islice(waiting, _BATCH)):
            yield _ONE_CLAUSE * len(batch)
            for clause in batch:
                self._solver.add_clause(clause)

    def model(self) -> Route[set[int] | None]:
        """Return the true literals of some solution, unconfirmed, or None if there is none."""
        while True:
            self._solver.conf_budget(self._conflicts)
            # On the main thread, python-sat takes over Ctrl-C and leaves the solver broken.
            with ThreadPoolExecutor(1) as thread:
                is_satisfiable = thread.submit(self._solver.solve_limited).result()
            if is_satisfiable is not None and not is_satisfiable:
                return None
            counts = self._solver.accum_stats()
            work = _ONE_CONFLICT * counts["conflicts"] + _ONE_PROPAGATION * counts["propagations"]
            turn = _ONE_CALL + work - self._work
            self._work = work
            yield turn
            if is_satisfiable:
                return set(self._solver.get_model())
            self._conflicts = 1 + int(self._conflicts * min(2, _LONGEST_TURN / turn))
