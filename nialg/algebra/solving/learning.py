"""Clause learning (Marques-Silva and Sakallah, 1996), by CaDiCaL or by CryptoMiniSat.

CaDiCaL is the quicker, but only CryptoMiniSat adds up parities, by Gaussian elimination. A solver
runs for a number of conflicts at a time, so its steps never depend on the clock.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from nialg.algebra.solving.constraints import Constraints
from nialg.algebra.solving.interrupts import keeping_ctrl_c
from nialg.algebra.solving.turns import Route

_LONG_PARITY = 8  # literals
_MANY_PARITIES = 8  # long ones, from which on elimination pays
_FIRST_CONFLICTS = 500  # in the first turn. Turns then grow, as each begins with a restart
_BATCH = 2000  # clauses that are loaded in one turn
# Work in the units of a route.
_ONE_CLAUSE = 2
_ONE_CALL = 300
_ONE_CONFLICT = 12
_ONE_PROPAGATION = 0.1
_LITERALS_A_UNIT = 400  # that add to the work of a conflict, where propagations are not counted
_LONGEST_TURN = 200_000  # the clock and Ctrl-C are heeded between turns


class _Turn(NamedTuple):
    """What a solver found within some conflicts. `model` has the true literals of a solution."""

    work: float
    model: set[int] | None = None
    is_refuted: bool = False


class Learner(ABC):
    """A solver whose work is counted. Clauses may be added between its answers."""

    _conflicts = _FIRST_CONFLICTS

    @abstractmethod
    def add_clause(self, clause: list[int]) -> None:
        """Add a clause, in which i stands for a variable and -i for its negation."""

    @abstractmethod
    def _turn(self, conflicts: int) -> _Turn: ...

    def model(self) -> Route[set[int] | None]:
        """Return the true literals of some solution, unconfirmed, or None if there is none."""
        while True:
            work, model, is_refuted = self._turn(self._conflicts)
            if is_refuted:
                return None
            yield _ONE_CALL + work
            if model is not None:
                return model
            growth = min(2, _LONGEST_TURN / (_ONE_CALL + work))
            self._conflicts = 1 + int(self._conflicts * growth)


class Cadical(Learner):
    """CaDiCaL 1.9.5, from python-sat."""

    def __init__(self) -> None:
        from pysat.solvers import Cadical195

        self._solver = Cadical195()
        self._work = 0.0

    def add_clause(self, clause: list[int]) -> None:
        self._solver.add_clause(clause)

    def _turn(self, conflicts: int) -> _Turn:
        is_satisfiable = solve_for(self._solver, conflicts)
        counts = self._solver.accum_stats()
        before = self._work
        self._work = _ONE_CONFLICT * counts["conflicts"] + _ONE_PROPAGATION * counts["propagations"]
        model = set(self._solver.get_model()) if is_satisfiable else None
        return _Turn(self._work - before, model, is_satisfiable is False)


def solve_for(cadical: Any, conflicts: int) -> bool | None:
    """Run a `Cadical195` for some conflicts, and say whether there is a solution if it knows.

    Its own `solve_limited` takes over Ctrl-C, and then leaves the solver broken.
    """
    import pysolvers

    cadical.conf_budget(conflicts)
    # The last argument leaves Ctrl-C to Python, which sees it when the call returns.
    answer = pysolvers.cadical195_solve_lim(cadical.cadical, [], 0)
    status = cadical.status = answer > 0 if answer else None  # which `get_model` consults
    return status


class CryptoMiniSat(Learner):
    """CryptoMiniSat, from pycryptosat. It starts with some parities, each of which is even."""

    def __init__(self, parities: Iterable[list[int]]) -> None:
        from pycryptosat import Solver

        self._solver = Solver()
        self._literals = 0
        for literals in parities:
            odd = sum(literal < 0 for literal in literals) % 2 == 1
            self._solver.add_xor_clause(list(map(abs, literals)), odd)
            self._literals += len(literals)

    def add_clause(self, clause: list[int]) -> None:
        self._solver.add_clause(clause)
        self._literals += len(clause)

    def _turn(self, conflicts: int) -> _Turn:
        is_satisfiable, values = keeping_ctrl_c(partial(self._solver.solve, confl_limit=conflicts))
        if is_satisfiable is None:
            return _Turn(conflicts * (_ONE_CONFLICT + self._literals / _LITERALS_A_UNIT))
        if not is_satisfiable:
            return _Turn(0, is_refuted=True)
        model = {number if value else -number for number, value in enumerate(values[1:], 1)}
        return _Turn(self._literals, model)


def learner_for(constraints: Constraints) -> Route[Learner]:
    """Load the solver that suits some constraints."""
    long = sum(len(literals) >= _LONG_PARITY for literals in constraints.parities)
    learner: Learner
    if long >= _MANY_PARITIES:
        learner = CryptoMiniSat(constraints.parities)
        clauses: Iterable[list[int]] = constraints.clauses()
    else:
        learner = Cadical()
        clauses = chain(constraints.clauses(), constraints.parity_clauses())
    for count, clause in enumerate(clauses, 1):
        learner.add_clause(clause)
        if not count % _BATCH:
            yield _ONE_CLAUSE * _BATCH
    return learner
