"""A derivation of the empty clause, from the record that CaDiCaL keeps of what it learns.

The record is in LRAT (Cruz-Filipe et al., 2017): a line is a clause's number, its literals, 0, the
numbers of the clauses that it follows from, and 0. Nothing here is trusted: the checker replays it.
"""

import os
import tempfile
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from nialg import limits
from nialg.algebra.solving.learning import solve_for
from nialg.algebra.solving.turns import Route
from nialg.checker import check_claim
from nialg.errors import LimitError

_CONFLICTS = 500  # in one turn
_START = 2000  # the work of loading the solver and opening its record
_AN_INPUT = 10  # of making the clauses for one input of a gate, and handing them over
_A_PROPAGATION = 0.3
_A_BYTE = 0.25  # the work of finding a byte of the record, and of replaying it


class Satisfiable(Exception):
    """The solver says that some word satisfies the clauses, so it has no derivation."""


def resolution(statement: check_claim.Statement) -> Route[list[Any]]:
    """Find the steps of a derivation by clauses."""
    yield _START + _AN_INPUT * check_claim.evaluations(statement, 0)
    import pysolvers
    from pysat.solvers import Cadical195

    clauses = check_claim.clauses_of(statement)
    with tempfile.TemporaryFile() as record, Cadical195() as solver:
        # python-sat's own `with_proof` starts the record before it can be told to keep hints.
        solver.configure({"lrat": 1, "binary": 0})
        solver.prfile = record
        stream = pysolvers.cadical195_tracepr(solver.cadical, record)
        for clause in limits.timed(clauses):
            solver.add_clause(clause)
        is_satisfiable = None
        spent = 0.0
        while is_satisfiable is None:
            is_satisfiable = solve_for(solver, _CONFLICTS)
            pysolvers.flushpr(stream)
            size = os.fstat(record.fileno()).st_size
            if size > check_claim.MAX_BYTES:
                raise LimitError("the derivation by clauses is too long")
            work = _A_BYTE * size + _A_PROPAGATION * solver.accum_stats()["propagations"]
            yield work - spent
            spent = work
        if is_satisfiable:
            raise Satisfiable
        record.seek(0)
        return _trimmed(record, clauses)


def _trimmed(record: Iterable[bytes], clauses: Sequence[list[int]]) -> list[Any]:
    """Keep the lines that the empty clause rests on, and number all clauses as the checker does."""
    lines: dict[int, bytes] = {}
    for line in limits.timed(record):
        number, _, rest = line.partition(b" ")
        if not rest.startswith(b"d"):  # a deletion
            lines[int(number)] = rest
        if rest.startswith(b"0"):
            break
    # The solver already derives clauses while it is given others, which take the numbers between.
    unused = (number for number in count(1) if number not in lines)
    places = dict(zip(unused, range(len(clauses)), strict=False))
    needed = {max(lines, default=0)}
    steps = {}
    for learnt in limits.timed(reversed(lines)):
        if learnt in needed:
            numbers = list(map(int, lines[learnt].split()))
            end = numbers.index(0)
            steps[learnt] = (numbers[:end], numbers[end + 1 : -1])
            needed.update(steps[learnt][1])
    order = sorted(steps)
    places.update(zip(order, count(len(clauses))))
    return [[steps[k][0], [places.get(hint, -1) for hint in steps[k][1]]] for k in order]
