"""semopy, which holds a model's matrices, gives their covariances, and optimises where Fisher scoring stalls.

This is the only module that imports semopy. It relies on semopy's internals, so the version is pinned exactly.
A "cell" is the value of one of `Model.parameters`. semopy sees every cell as free: `table` says which really are.
"""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

import numpy as np
import semopy
from scipy.linalg.lapack import dposv
from semopy.solver import Solver

from analysis.psychometrics.model_syntax import Model

# semopy keeps the bound methods of the model being built in dictionaries that all its models share.
_BUILDING = Lock()


@dataclass(frozen=True)
class Implied:
    """The items' covariances Σ under a model, and how they change with each cell.

    ∂Σ = u vᵀ + v uᵀ, with that cell's columns of `u` and `v`. That makes every trace a product of small matrices.
    """

    covariance: np.ndarray
    u: np.ndarray
    v: np.ndarray


class Engine:
    def __init__(self, model: Model) -> None:
        """Generated names keep users' text out of semopy's syntax, and sort in the model's order.

        Loadings go in as regressions, so that semopy fixes none of its own accord.
        """
        self.model, p = model, len(model.items)
        place = model.places
        cells = [(place[each.left], place[each.right], each.loading) for each in model.parameters]
        self.left, self.right, self.loading = map(np.array, zip(*cells, strict=True))
        self.is_error_variance = (self.left == self.right) & (self.left < p)
        names = [f"v{index:04}" for index in place.values()]
        lines = [
            f"{names[right]} {'~' if loading else '~~'} p{number}*{names[left]}"
            for number, (left, right, loading) in enumerate(cells)
        ]
        with _BUILDING:
            self._semopy = semopy.Model("\n".join([f"DEFINE(latent) {' '.join(names[p:])}", *lines]), cov_diag=True)
        self._semopy.prepare_params()
        order = np.array([int(name[1:]) for name in self._semopy.parameters])
        # Each matrix reads its values straight from our cells. As arrays, the places need no converting at each step.
        self._semopy.param_ranges = [
            (tuple(map(np.array, places)), order[numbers]) for places, numbers in self._semopy.param_ranges
        ]
        self._identity = np.eye(p)
        self._v_columns = self.left + len(place) * self.loading
        self._halves = 1 / (1 + (self.left == self.right))
        self._set_to = b""

    def _sigma(self, cells: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The last one is kept, since a step's fit and then its slope are taken at the same cells."""
        if cells.tobytes() != self._set_to:
            self._set_to = b""
            self._semopy.update_matrices(cells)
            self._last, self._set_to = self._semopy.calc_sigma(), cells.tobytes()
        return self._last

    def implied(self, cells: np.ndarray) -> Implied:
        sigma, (reach, inverse) = self._sigma(cells)
        # Each variable's effect on the items, and then its covariance with them.
        both = np.concatenate([self._identity, reach, sigma, reach @ self._semopy.mx_psi @ inverse.T], axis=1)
        return Implied(sigma, both[:, self.right], both[:, self._v_columns] * self._halves)

    def likelihood_ratio(self, cells: np.ndarray, covariance: np.ndarray, log_determinant: float) -> float:
        """F = ln|Σ| + tr(S Σ⁻¹) − ln|S| − p, or infinity where Σ is not positive definite."""
        try:
            root, ratio, is_indefinite = dposv(self._sigma(cells)[0], covariance)
        except np.linalg.LinAlgError:
            return np.inf
        return np.inf if is_indefinite else (2 * np.log(root.diagonal()) + ratio.diagonal() - 1).sum() - log_determinant

    def matrices(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The loading of each row on each column, and the residual covariances: over the items, then the factors."""
        paths, residual = np.zeros((2, *[len(self.model.items) + len(self.model.factors)] * 2))
        paths[self.right[self.loading], self.left[self.loading]] = cells[self.loading]
        rows, columns = self.left[~self.loading], self.right[~self.loading]
        residual[rows, columns] = residual[columns, rows] = cells[~self.loading]
        return paths, residual


def by_slsqp(
    objective: Callable[[np.ndarray], float], gradient: Callable[[np.ndarray], np.ndarray], start: np.ndarray
) -> np.ndarray:
    """Where semopy's optimiser ends, with no bounds on variances. That need not be an optimum."""
    return Solver("SLSQP", objective, gradient, start, options={"ftol": 1e-14, "maxiter": 200}).scipy_solve().x
