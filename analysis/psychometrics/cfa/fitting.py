"""Finding the values of a parameter table that fit best, by any estimator and in any number of groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.psychometrics.cfa.engine import by_slsqp
from analysis.psychometrics.cfa.estimators import Estimator
from analysis.psychometrics.cfa.table import Table
from analysis.psychometrics.moments import correlations

SINGULAR = 1e-9
_CONVERGED = 1e-11
"""The most that one more scoring step may promise to take off the discrepancy."""
_STEP_SIZES = [0.5**halvings for halvings in range(20)]


@dataclass(frozen=True)
class Problem:
    """Methods take the values of the table's free parameters. Groups count by their share of the people."""

    table: Table
    groups: Sequence[Estimator]

    @cached_property
    def n(self) -> int:
        return sum(group.n for group in self.groups)

    def discrepancy(self, values: np.ndarray) -> float:
        each = zip(self.groups, self.table.filled(values), strict=True)
        return sum(group.n * group.discrepancy(cells) for group, cells in each) / self.n

    def cell_slopes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's score and information, as if every cell were free."""
        count, size = self.table.cells.shape
        scores, information = np.empty((count, size)), np.empty((count, size, size))
        for place, (group, cells) in enumerate(zip(self.groups, self.table.filled(values), strict=True)):
            scores[place], information[place] = (each * (group.n / self.n) for each in group.slope(cells))
        return scores, information

    def slope(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, information = self.cell_slopes(values)
        return self.table.total(scores), self.table.pair_total(information)

    def information(self, values: np.ndarray) -> np.ndarray | None:
        """None unless it has full rank, which is when the answers determine the values."""
        scaled = correlations(information := self.slope(values)[1])
        return information if np.isfinite(scaled).all() and np.linalg.eigvalsh(scaled)[0] > SINGULAR else None

    def by_scoring(self, values: np.ndarray) -> np.ndarray | None:
        """Fisher scoring with a line search. None unless it ends at a stationary point."""
        current, promise = self.discrepancy(values), np.inf
        for _ in range(300 if np.isfinite(current) else 0):
            try:
                score, information = self.slope(values)
                information.flat[:: len(score) + 1] = information.diagonal() * (1 + 1e-11) + 1e-30
                step = np.linalg.solve(information, score)
            except np.linalg.LinAlgError:
                return None
            promise = score @ step
            if promise < 1e-14 or (better := self._along(values, step, current, promise)) is None:
                break
            values, current = better
        return values if abs(promise) < _CONVERGED else None

    def by_slsqp(self, values: np.ndarray) -> np.ndarray | None:
        """Slower, but it finds its way from some starts where scoring does not. Scoring finishes, and judges."""
        try:
            return self.by_scoring(by_slsqp(self.discrepancy, lambda at: -2 * self.slope(at)[0], values))
        except np.linalg.LinAlgError:
            return None

    def _along(
        self, values: np.ndarray, step: np.ndarray, current: float, promise: float
    ) -> tuple[np.ndarray, float] | None:
        """Halve the step until it gives a fair part of what it promised, which also stops it from overshooting."""
        for size in _STEP_SIZES:
            reached = self.discrepancy(trial := values + size * step)
            if reached < current - size * promise / 2:
                return trial, reached
        return None
