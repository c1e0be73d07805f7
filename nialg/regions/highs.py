"""The little of HiGHS that we use. Nothing that it answers is trusted."""

from typing import Any

import numpy as np

from nialg import limits
from nialg.arrays import Floats
from nialg.extras import require

_OPTIONS = {
    "output_flag": False,
    "solver": "simplex",
    "presolve": "off",  # it would discard the warm start
    "simplex_scale_strategy": 0,  # our rows and columns come scaled
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
    # A long solve runs in slices, so that the time limit and Ctrl-C are noticed.
    "simplex_iteration_limit": 200,
}
_SLICES = 200


class Program:
    """Minimise cost.v for v within bounds, under rows that come and go as on a stack."""

    def __init__(self, lower: Floats, upper: Floats) -> None:
        self._highspy = require("highspy", "prove")
        self._highs: Any = self._highspy.Highs()
        for option, value in _OPTIONS.items():
            self._highs.setOptionValue(option, value)
        self._highs.addVars(len(lower), lower, upper)
        self._columns = np.arange(len(lower), dtype=np.int32)
        self._rows = 0

    def push(self, matrix: Floats, lower: Floats, upper: Floats) -> None:
        """Add the rows lower <= matrix.v <= upper."""
        rows, columns = np.nonzero(matrix)
        starts = np.searchsorted(rows, np.arange(len(matrix)))
        self._highs.addRows(
            len(matrix), lower, upper, len(rows), starts, columns, matrix[rows, columns]
        )
        self._rows += len(matrix)

    def keep(self, count: int) -> None:
        """Remove all rows but the first `count`."""
        if count < self._rows:
            self._highs.deleteRows(self._rows - count, np.arange(count, self._rows, dtype=np.int32))
            self._rows = count

    def bound(self, column: int, lower: float, upper: float) -> None:
        """Change one variable's bounds."""
        self._highs.changeColBounds(column, lower, upper)

    def minimise(self, cost: Floats) -> tuple[Floats, Floats]:
        """A proposed optimum and the rows' multipliers: finite, but perhaps wrong."""
        highs = self._highs
        highs.changeColsCost(len(cost), self._columns, cost)
        for _ in range(_SLICES):
            limits.checkpoint()
            highs.run()
            if highs.getModelStatus() != self._highspy.HighsModelStatus.kIterationLimit:
                break
        solution = highs.getSolution()
        values = np.array(solution.col_value + solution.row_dual)
        if len(values) != len(cost) + self._rows or not np.abs(values).max() < 1e30:
            values = np.zeros(len(cost) + self._rows)
        return values[: len(cost)], values[len(cost) :]

    def basis(self) -> tuple[list[int], list[int]]:
        """For each variable and for each row: 0 if basic, 1 at its upper bound, else -1."""
        basis, status = self._highs.getBasis(), self._highspy.HighsBasisStatus
        sides = {status.kBasic: 0, status.kUpper: 1}
        columns, rows = basis.col_status, basis.row_status
        return [sides.get(s, -1) for s in columns], [sides.get(s, -1) for s in rows]
