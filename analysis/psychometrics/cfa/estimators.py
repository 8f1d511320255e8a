"""The estimators: each measures how far a model's cells are from one group's answers, and which way is closer."""

from typing import Protocol

import numpy as np

from analysis.psychometrics.cfa.engine import Engine, Implied
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.polychorics import Polychorics


class Estimator(Protocol):
    engine: Engine
    n: int
    observed: np.ndarray
    """The covariances that the model is to reproduce."""
    estimates_error_variances: bool

    def discrepancy(self, cells: np.ndarray) -> float:
        """F, which is 0 for a perfect fit."""

    def slope(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score, which is −½ F's gradient, and the information, which is ½ its expected Hessian."""


class MaximumLikelihood:
    """Of the covariances with divisor n."""

    estimates_error_variances = True

    def __init__(self, engine: Engine, moments: Moments) -> None:
        self.engine, self.n = engine, moments.n
        self.moments = moments.subset([item.name for item in engine.model.items])
        self.observed = self.moments.ml_covariance
        self.log_determinant = np.linalg.slogdet(self.observed)[1]

    def discrepancy(self, cells: np.ndarray) -> float:
        return self.engine.likelihood_ratio(cells, self.observed, self.log_determinant)

    def slope(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        implied = self.engine.implied(cells)
        return _normal_slope(implied, np.linalg.inv(implied.covariance), self.observed)


class MaximumLikelihoodWithMeans(MaximumLikelihood):
    """For a first-order model. After the model's own cells come the items' intercepts, and then the factors' means."""

    def __init__(self, engine: Engine, moments: Moments) -> None:
        super().__init__(engine, moments)
        self.own, self.p = len(engine.model.parameters), len(engine.model.items)
        self.loadings = np.flatnonzero(engine.loading)
        self.items, self.factors = engine.right[self.loadings], engine.left[self.loadings] + self.own

    def mean_residuals(self, cells: np.ndarray) -> np.ndarray:
        common = np.bincount(self.items, cells[self.loadings] * cells[self.factors])
        return self.moments.means - cells[self.own : self.own + self.p] - common

    def discrepancy(self, cells: np.ndarray) -> float:
        gap = self.mean_residuals(cells)
        return self.engine.likelihood_ratio(cells, self.observed + gap[:, None] * gap, self.log_determinant)

    def slope(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        implied, gap = self.engine.implied(cells), self.mean_residuals(cells)
        precision = np.linalg.inv(implied.covariance)
        change = np.eye(self.p, len(cells), self.own)
        change[self.items, self.loadings] = cells[self.factors]
        change[self.items, self.factors] = cells[self.loadings]
        weighted = change.T @ precision
        score, information = weighted @ gap, weighted @ change
        own_score, own_information = _normal_slope(implied, precision, self.observed + gap[:, None] * gap)
        score[: self.own] += own_score
        information[: self.own, : self.own] += own_information
        return score, information


class WeightedLeastSquares:
    """Of the polychoric correlations, each weighted by the inverse of its variance (DWLS).

    In the delta parameterisation an item's error variance is whatever the factors leave of 1. The thresholds are
    free, so they fit exactly and take no part.
    """

    estimates_error_variances = False

    def __init__(self, engine: Engine, polychorics: Polychorics) -> None:
        self.engine, self.n = engine, polychorics.n
        self.polychorics = polychorics.subset([item.name for item in engine.model.items])
        self.observed, self.weights = self.polychorics.correlation, 1 / self.polychorics.variances
        self.pairs = np.triu_indices(len(self.observed), 1)

    def discrepancy(self, cells: np.ndarray) -> float:
        return self.weights @ self._residuals(self.engine.implied(cells)) ** 2

    def slope(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        implied = self.engine.implied(cells)
        change = self.change(implied)
        weighted = change.T * self.weights
        return weighted @ self._residuals(implied), weighted @ change

    def change(self, implied: Implied) -> np.ndarray:
        """Δ: how each pair's correlation (row) changes with each cell (column)."""
        a, b = self.pairs
        return implied.u[a] * implied.v[b] + implied.v[a] * implied.u[b]

    def _residuals(self, implied: Implied) -> np.ndarray:
        return (self.observed - implied.covariance)[self.pairs]


def _normal_slope(implied: Implied, precision: np.ndarray, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """½ tr(Σ⁻¹ (S − Σ) Σ⁻¹ ∂Σ) and ½ tr(Σ⁻¹ ∂Σ Σ⁻¹ ∂Σ)."""
    left, right = implied.u.T @ precision, implied.v.T @ precision
    crossed = left @ implied.v
    score = (left @ observed * right).sum(axis=1) - crossed.diagonal()
    return score, left @ implied.u * (right @ implied.v) + crossed * crossed.T
