"""Logistic regression with two crossed random intercepts, by the Laplace approximation, as `lme4::glmer` fits it.

With log odds Xβ + s₁u₁ + s₂u₂ and standard normal u, the loss is −log p(y | û) + |û|²/2 + log det(H)/2, where û is the
mode and H the curvature there (Bates et al. 2015). Within each grouping H is diagonal, so the grouping with more
members is eliminated, and only a matrix the size of the other is ever factored. The gradient is exact.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # Its parts load on first use, and most files have no trials.
from scipy import special

_NEWTON_STEPS = 60
_SETTLED = 1e-13
_NEAR_OPTIMUM = 1e-5
"""How far the loss may lie above its minimum, to second order."""
_NUDGE = 1e-4


@dataclass(frozen=True)
class Optimum:
    coefficients: np.ndarray
    sd: np.ndarray
    """Of the two groupings, in the order given."""
    loglik: float
    covariance: np.ndarray | None
    """Of the coefficients, from the loss's Hessian over all parameters. None where the search did not converge."""


def fit(right: np.ndarray, design: np.ndarray, first: np.ndarray, second: np.ndarray, sd: np.ndarray) -> Optimum:
    """`first` and `second` number each trial's members from 0, without gaps. `sd` is where the search starts."""
    turn = slice(None, None, 1 if first.max() >= second.max() else -1)
    loss = _Loss(right, design, *(first, second)[turn])
    start = np.concatenate([sd[turn], [special.logit(right.mean())], np.zeros(design.shape[1] - 1)])
    # Scaled by the curvature at the start, the search needs a handful of steps.
    values, vectors = np.linalg.eigh(loss.hessian(start))
    scale = vectors / np.sqrt(np.abs(values).clip(min=1))

    def scaled(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(start + scale @ point)
        return value, scale.T @ gradient

    search = scipy.optimize.minimize(scaled, np.zeros(len(start)), jac=True, method="BFGS", options={"gtol": 1e-4})
    best = start + scale @ search.x
    value, gradient = loss(best)
    hessian = loss.hessian(best)
    covariance = np.linalg.inv(hessian) if np.linalg.eigvalsh(hessian)[0] > 0 else None
    converged = covariance is not None and gradient @ covariance @ gradient < 2 * _NEAR_OPTIMUM
    return Optimum(
        best[2:], abs(best[:2])[turn], -value, covariance[2:, 2:] if converged and covariance is not None else None
    )


class _Loss:
    """A function of (s₁, s₂, β). It is even in each s, so the search needs no bounds."""

    def __init__(self, right: np.ndarray, design: np.ndarray, many: np.ndarray, few: np.ndarray) -> None:
        order = np.argsort(many, kind="stable")
        self.right, self.design, self.many, self.few = right[order], design[order], many[order], few[order]
        self.starts = np.append(0, np.bincount(many).cumsum())
        self.shape = many.max() + 1, few.max() + 1
        self.mode = np.zeros(sum(self.shape))
        """Kept from one call to the next, where it is a close start."""

    def sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.add.reduceat(values, self.starts[:-1]), np.bincount(self.few, values)

    def gather(self, sd: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From trials to members."""
        of_many, of_few = self.sums(values)
        return np.concatenate([sd[0] * of_many, sd[1] * of_few])

    def spread(self, sd: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """From members to trials."""
        return (sd[0] * effects[: self.shape[0]])[self.many] + (sd[1] * effects[self.shape[0] :])[self.few]

    def _at(self, fixed: np.ndarray, sd: np.ndarray, effects: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised loss, and each trial's chance of being right."""
        odds = fixed + self.spread(sd, effects)
        small = np.exp(-abs(odds))
        value = (np.log1p(small) + odds.clip(min=0)).sum() - self.right @ odds + effects @ effects / 2
        return value, np.where(odds > 0, 1, small) / (1 + small)

    def _settle(self, fixed: np.ndarray, sd: np.ndarray) -> tuple[float, np.ndarray, "_Curvature"]:
        """Move to the mode by Newton's method, halving any step that overshoots."""
        value, chance = self._at(fixed, sd, self.mode)
        for _ in range(_NEWTON_STEPS):
            curvature = _Curvature(self, sd, chance * (1 - chance))
            slope = self.gather(sd, self.right - chance) - self.mode
            step = curvature.solve(slope)
            if step @ slope < _SETTLED:
                break
            while (tried := self._at(fixed, sd, self.mode + step))[0] > value * (1 + 1e-12):
                step /= 2
            self.mode, (value, chance) = self.mode + step, tried
        return value, chance, curvature

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        sd = parameters[:2]
        value, chance, curvature = self._settle(self.design @ parameters[2:], sd)
        residuals, weights = self.right - chance, curvature.weights
        with_many, with_few = curvature.inverse_by_trial()
        # The determinant moves with the weights: directly, and because the mode moves.
        pull = (sd[0] * with_many + sd[1] * with_few) * weights * (0.5 - chance)
        moved = curvature.solve(self.gather(sd, pull))
        by_odds = pull - residuals - weights * self.spread(sd, moved)
        by_member = self.mode * np.concatenate(self.sums(by_odds)) + moved * np.concatenate(self.sums(residuals))
        of_many, of_few = np.split(by_member, self.shape[:1])
        by_sd = [of_many.sum() + weights @ with_many, of_few.sum() + weights @ with_few]
        return value + curvature.half_log_determinant, np.concatenate([by_sd, by_odds @ self.design])

    def hessian(self, parameters: np.ndarray) -> np.ndarray:
        here = self(parameters)[1]
        rows = np.array([self(parameters + nudge)[1] - here for nudge in _NUDGE * np.eye(len(parameters))]) / _NUDGE
        return (rows + rows.T) / 2


class _Curvature:
    """H = [[D₁, C], [C′, D₂]] with diagonal D, held as D₁ and the Cholesky factor of D₂ − C′D₁⁻¹C."""

    def __init__(self, loss: _Loss, sd: np.ndarray, weights: np.ndarray) -> None:
        self.loss, self.sd, self.weights = loss, sd, weights
        of_many, of_few = loss.sums(weights)
        self.root = np.sqrt(1 + sd[0] ** 2 * of_many)
        entries = weights * (sd[0] * sd[1] / self.root)[loss.many]
        self.crossed = scipy.sparse.csr_array((entries, loss.few, loss.starts), loss.shape).toarray()
        """C, with each row divided by the root of D₁."""
        self.factor = scipy.linalg.cho_factor(np.diag(1 + sd[1] ** 2 * of_few) - self.crossed.T @ self.crossed)
        self.half_log_determinant = np.log(self.root).sum() + np.log(self.factor[0].diagonal()).sum()

    def solve(self, vector: np.ndarray) -> np.ndarray:
        top = vector[: len(self.root)] / self.root
        few = scipy.linalg.cho_solve(self.factor, vector[len(top) :] - top @ self.crossed)
        return np.concatenate([(top - self.crossed @ few) / self.root, few])

    def inverse_by_trial(self) -> tuple[np.ndarray, np.ndarray]:
        """H⁻¹ times each trial's row of the random design, at the trial's member of each grouping."""
        many, few = self.loss.many, self.loss.few
        corner = scipy.linalg.cho_solve(self.factor, np.eye(self.loss.shape[1]))
        edge = self.crossed @ corner
        diagonal = (1 + np.einsum("ij,ij->i", edge, self.crossed)) / self.root**2
        across = -edge[many, few] / self.root[many]
        return self.sd[0] * diagonal[many] + self.sd[1] * across, self.sd[0] * across + self.sd[1] * corner.diagonal()[
            few
        ]
