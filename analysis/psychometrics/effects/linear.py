"""The multivariate linear model behind every term, mean and pair: one regression for each of a person's blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import sqrt

import numpy as np
from scipy import linalg, special

from analysis.psychometrics import means
from analysis.psychometrics.frames import People, combined
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.effects import Mean, Pair, Term

_COLLINEAR = 1e-10
NO_SPREAD = Skipped(reason="Everyone in a condition has the same values here, so there is no spread to test against.")


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float
    sd: float
    """The residual SD of one person's part in it."""


class LinearModel:
    """outcome ~ the between-person variables, crossed + centred covariates, for people who lack nothing.

    A full crossing fits each condition's own mean, so the coefficients here are those means, then the slopes. A Type
    III sum of squares with sum-to-zero contrasts is then that of a contrast among the means.
    """

    def __init__(self, people: People) -> None:
        self.people = people
        self.between = {each.column: len(each.names) for each in people.between}
        self.within = {name: len(levels) for name, levels in people.within.items()}
        self.condition = combined(people.between, people.n)
        self.sizes = np.bincount(self.condition)
        self.df = people.n - len(self.sizes) - len(people.covariates)
        self.noise = means.NOISE * np.abs(people.values).max()

        # Scaled, so that the check for collinearity does not depend on a covariate's units.
        covariates = np.array([(x - x.mean()) / (x.std() or 1) for x in people.covariates.values()])
        self._centres, self._deviations = self._by_condition(covariates.reshape(-1, people.n).T)
        self._scatter = self._deviations.T @ self._deviations
        self.collinear = bool((np.linalg.eigvalsh(self._scatter) < _COLLINEAR * people.n).any())

    def _by_condition(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each condition's column means, and each person's distance from them."""
        sums = np.array([np.bincount(self.condition, column) for column in table.T]).reshape(-1, len(self.sizes))
        centres = sums.T / self.sizes[:, None]
        return centres, table - centres[self.condition]

    def fit(self) -> "Fit":
        centres, deviations = self._by_condition(self.people.values)
        inverse = np.linalg.inv(self._scatter)
        slopes = inverse @ self._deviations.T @ deviations
        residuals = deviations - self._deviations @ slopes
        through_slopes = np.vstack([-self._centres, np.eye(len(slopes))])
        unscaled = np.diag([*1 / self.sizes, *[0] * len(slopes)]) + through_slopes @ inverse @ through_slopes.T
        return Fit(self, np.vstack([centres - self._centres @ slopes, slopes]), unscaled, residuals)


@dataclass(frozen=True)
class Fit:
    model: LinearModel
    coefficients: np.ndarray
    """A row per condition, then per covariate; a column per block."""
    unscaled: np.ndarray
    """(X′X)⁻¹."""
    residuals: np.ndarray

    def terms(self) -> dict[str, Term | Skipped]:
        """Every between-person term crossed with every within-person one, in the order of afex."""
        model, found = self.model, {}
        hypotheses = list(self._hypotheses())
        for within in _subsets(list(model.within)):
            contrasts = _contrasts(model.within, within)
            residuals = self.residuals @ contrasts.T
            error = residuals.T @ residuals
            for between, whitened in hypotheses:
                if names := between + within:
                    found[":".join(names)] = self._term(names, whitened @ contrasts.T, error)
        return found

    def _hypotheses(self) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
        """Each between-person term's contrasts of the coefficients, scaled so that their squares are its sum."""
        model, conditions = self.model, len(self.model.sizes)
        identity = np.eye(len(self.coefficients))
        crossed = [
            (names, _contrasts(model.between, names) @ identity[:conditions]) for names in _subsets(model.between)
        ]
        slopes = [((name,), identity[[place]]) for place, name in enumerate(model.people.covariates, conditions)]
        for names, rows in sorted(crossed + slopes, key=lambda term: len(term[0])):
            yield names, np.linalg.solve(np.linalg.cholesky(rows @ self.unscaled @ rows.T), rows @ self.coefficients)

    def _term(self, names: tuple[str, ...], effect: np.ndarray, error: np.ndarray) -> Term | Skipped:
        """F = (effect / df1) / (error / df2), and ε = tr(E)² / (q · tr(E²)) over q contrasts of the blocks."""
        explained, unexplained = (effect**2).sum(), error.trace()
        df1, df2 = effect.size, self.model.df * len(error)
        if sqrt(unexplained / df2) <= self.model.noise:
            return NO_SPREAD
        f = explained / df1 / (unexplained / df2)
        epsilon = min(1, unexplained**2 / (len(error) * (error**2).sum())) if len(error) > 1 else 1
        corrected = special.fdtrc(df1 * epsilon, df2 * epsilon, f)
        return Term(
            variables=names,
            f=f,
            df1=df1,
            df2=df2,
            p=special.fdtrc(df1, df2, f),
            partial_eta2=explained / (explained + unexplained),
            epsilon=epsilon,
            p_corrected=corrected,
            clear=corrected < means.ALPHA,
        )

    def weights(self, levels: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
        """Of the conditions and of the blocks, for the mean under these levels and evenly over all others."""

        def over(sizes: dict[str, int]) -> np.ndarray:
            each = (
                np.eye(size)[levels[name]] if name in levels else np.full(size, 1 / size)
                for name, size in sizes.items()
            )
            return reduce(np.multiply.outer, each, np.ones(1)).ravel()

        return over(self.model.between), over(self.model.within)

    def _estimate(self, conditions: np.ndarray, blocks: np.ndarray) -> Estimate:
        own, size = self.residuals @ blocks, len(conditions)
        sd = sqrt(own @ own / self.model.df)
        sd = sd if sd > self.model.noise else 0
        se = sd * sqrt(conditions @ self.unscaled[:size, :size] @ conditions)
        return Estimate(conditions @ self.coefficients[:size] @ blocks, se, sd)

    def mean(self, levels: dict[str, int]) -> Mean:
        conditions, blocks = self.weights(levels)
        found = self._estimate(conditions, blocks)
        ci = means.interval(found.value, found.se, self.model.df) if found.se else None
        return Mean(mean=found.value, ci=ci, n=self.model.sizes[conditions > 0].sum())

    def pairs(self, variable: str, compared: Sequence[tuple[int, int]], *, may_be_clear: bool) -> tuple[Pair, ...]:
        """t tests of these pairs of levels, adjusted by Holm's method as one family."""
        names, df = self.model.people.levels[variable], self.model.df
        weights = [self.weights({variable: place}) for place in range(len(names))]
        estimates = [
            self._estimate(weights[a][0], weights[a][1] - weights[b][1])
            if variable in self.model.within
            else self._estimate(weights[a][0] - weights[b][0], weights[a][1])
            for a, b in compared
        ]
        tests = [means.t_test(each.value, each.se, df) if each.se else None for each in estimates]
        adjusted = iter(means.holm([test.p for test in tests if test]))
        return tuple(
            Pair(
                a=names[a],
                b=names[b],
                difference=found.value,
                se=found.se,
                df=df,
                ci=test.ci if test else None,
                p=test.p if test else None,
                p_holm=(p := next(adjusted) if test else None),
                cohen_d=found.value / found.sd if test else None,
                clear=may_be_clear and p is not None and p < means.ALPHA,
            )
            for (a, b), found, test in zip(compared, estimates, tests, strict=True)
        )


def _subsets(names: Sequence[str] | dict[str, int]) -> list[tuple[str, ...]]:
    return [some for size in range(len(names) + 1) for some in combinations(names, size)]


def _contrasts(sizes: dict[str, int], tested: tuple[str, ...]) -> np.ndarray:
    """Orthonormal rows over the crossed levels, which contrast the tested variables and average the others."""
    each = (linalg.helmert(size) if name in tested else np.full((1, size), size**-0.5) for name, size in sizes.items())
    return reduce(np.kron, each, np.ones((1, 1)))
