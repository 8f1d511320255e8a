"""Fitting one model to one group's answers. Convergence, identification and admissibility are judged here."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from analysis.psychometrics.cfa.engine import Engine
from analysis.psychometrics.cfa.estimators import Estimator, MaximumLikelihood
from analysis.psychometrics.cfa.fitting import SINGULAR, Problem
from analysis.psychometrics.cfa.starts import Start, all_starts, with_firm_markers
from analysis.psychometrics.cfa.table import Table
from analysis.psychometrics.model_syntax import Model
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.structure import NotConverged
from surveys.sentences import in_quotes

UNSETTLED = NotConverged(reason="The estimates did not settle. The model may not suit these data, or need more people.")
UNIDENTIFIED = Skipped(reason="This model is not identified: different estimates would fit equally well.")

By = TypeVar("By", bound=Estimator)
Answers = TypeVar("Answers")


@dataclass(frozen=True)
class Matrices:
    """One group's estimates, over the model's items and then its factors."""

    model: Model
    paths: np.ndarray
    """The loading of each row on each column."""
    residual: np.ndarray
    implied: np.ndarray

    @classmethod
    def of(cls, estimator: Estimator, cells: np.ndarray) -> "Matrices":
        engine, model = estimator.engine, estimator.engine.model
        paths, residual = engine.matrices(cells[: len(model.parameters)])
        signs = _signs(model, paths)
        paths, residual = paths * np.outer(signs, signs), residual * np.outer(signs, signs)
        total = np.linalg.inv(np.eye(len(paths)) - paths)
        implied = total @ residual @ total.T
        if not estimator.estimates_error_variances:
            items = np.diag_indices(len(model.items))
            residual[items] += 1 - implied[items]
            implied[items] = 1
        return cls(model, paths, residual, implied)

    @property
    def of_items(self) -> np.ndarray:
        """The items' implied covariances."""
        return self.implied[: len(self.model.items), : len(self.model.items)]

    @property
    def fault(self) -> str | None:
        """Why the solution is inadmissible, if it is: the checks of lavaan's `post.check`."""
        p, variances = len(self.model.items), self.residual.diagonal()
        if names := [item.name for item, value in zip(self.model.items, variances, strict=False) if value < 0]:
            return (
                f"The model gives {in_quotes(names)} a negative error variance (a Heywood case), "
                "so it cannot be trusted."
            )
        if np.linalg.eigvalsh(self.residual[:p, :p])[0] < -SINGULAR:
            return "The model's errors correlate beyond ±1 (a Heywood case), so it cannot be trusted."
        if np.linalg.eigvalsh(self.residual[p:, p:])[0] > -SINGULAR:
            return None
        if self.implied.diagonal()[p:].min() <= 0:
            return "The model gives a factor a negative variance (a Heywood case), so it cannot be trusted."
        if names := [each.name for each, value in zip(self.model.factors, variances[p:], strict=True) if value < 0]:
            return f"The model explains over 100% of {in_quotes(names)} (a Heywood case), so it cannot be trusted."
        return (
            "These dimensions cannot be told apart here: the model needs impossibly high correlations among them "
            "(a Heywood case). Read the one-factor model instead."
        )


@dataclass(frozen=True)
class Solution(Generic[By]):
    """A converged fit."""

    estimator: By
    table: Table
    cells: np.ndarray
    discrepancy: float
    information: np.ndarray
    """Of the free parameters, per person."""
    matrices: Matrices

    @property
    def df(self) -> int:
        p = len(self.estimator.observed)
        return p * (p - 1) // 2 + p * self.estimator.estimates_error_variances - self.table.free


def estimate(
    model: Model, by: Callable[[Engine, Answers], By], answers: Answers
) -> Solution[By] | NotConverged | Skipped:
    """The estimates, with no bounds on variances: the best of those reached from each start."""
    estimator = by(Engine(model), answers)
    if model.df < 0 or not any(_labels(estimator)):
        return UNIDENTIFIED

    def firmly(start: Start, *, slowly: bool = False) -> Solution[By] | None:
        marked = with_firm_markers(model, start(model))
        return _solve(estimator if marked == model else by(Engine(marked), answers), start(marked), slowly=slowly)

    with np.errstate(all="ignore"):
        first, *others = all_starts(model, estimator.observed)
        best = _solve(estimator, first(model)) or firmly(first, slowly=True)
        for start in others:
            rival = _solve(estimator, start(model)) or firmly(start)
            if rival and (not best or rival.discrepancy < best.discrepancy - SINGULAR):
                best = rival
        if best:
            return best
        problem = Problem(Table.of(np.array([first(model)]), [_labels(estimator)]), [estimator])
        nearby = problem.table.start * np.random.default_rng(0).uniform(0.9, 1.1, problem.table.free) + 1e-3
        if np.isfinite(problem.discrepancy(nearby)) and problem.information(nearby) is None:
            return UNIDENTIFIED
    return UNSETTLED


def by_likelihood(model: Model, moments: Moments) -> Solution[MaximumLikelihood] | NotConverged | Skipped:
    """Omega and the CFA share the one-factor model, so each model is fitted to these answers only once."""
    if model not in moments.fits:
        moments.fits[model] = estimate(model, MaximumLikelihood, moments)
    return moments.fits[model]


def _solve(estimator: By, start: list[float], *, slowly: bool = False) -> Solution[By] | None:
    """The optimum that one start leads to, if it is one that the answers determine."""
    problem = Problem(Table.of(np.array([start]), [_labels(estimator)]), [estimator])
    values = (problem.by_slsqp if slowly else problem.by_scoring)(problem.table.start)
    if values is None or (information := problem.information(values)) is None:
        return None
    cells, discrepancy = problem.table.filled(values)[0], max(problem.discrepancy(values), 0)
    return Solution(estimator, problem.table, cells, discrepancy, information, Matrices.of(estimator, cells))


def _labels(estimator: Estimator) -> list[Hashable | None]:
    derived = estimator.engine.is_error_variance & (not estimator.estimates_error_variances)
    return [
        None if each.fixed is not None or is_derived else each.label or each.key
        for each, is_derived in zip(estimator.engine.model.parameters, derived, strict=True)
    ]


def _signs(model: Model, paths: np.ndarray) -> np.ndarray:
    """A factor with no fixed loading may point either way. Point it along its first indicator."""
    variables = [*model.items, *model.factors]
    signs = np.ones(len(variables))
    for factor in model.factors:
        loadings = [each for each in model.parameters if each.loading and each.left == factor]
        own, first = variables.index(factor), variables.index(loadings[0].right)
        if not any(each.fixed for each in loadings) and paths[first, own] * signs[first] < 0:
            signs[own] = -1
    return signs
