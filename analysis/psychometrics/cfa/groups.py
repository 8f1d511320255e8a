"""One first-order model fitted to several groups at once, with its loadings and intercepts held equal or not.

Factors have mean 0 and variance 1 in the first group, and in the others until equal items can carry those over. That
fits exactly as lavaan's fixed first loadings do, and lets any item be freed, the first included.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.psychometrics.cfa import indices
from analysis.psychometrics.cfa.engine import Engine
from analysis.psychometrics.cfa.estimation import Matrices, Solution, estimate
from analysis.psychometrics.cfa.estimators import MaximumLikelihood, MaximumLikelihoodWithMeans
from analysis.psychometrics.cfa.fitting import Problem
from analysis.psychometrics.cfa.table import Table
from analysis.psychometrics.model_syntax import Parameter, Variable, complete, measured_by
from analysis.psychometrics.moments import Moments
from analysis.psychometrics.results.structure import Indices


class GroupModel:
    """Each `*_cell` attribute gives places in a group's row of cells, by item id or by factor."""

    def __init__(self, factors: Mapping[str, Sequence[str]], groups: Sequence[Moments]) -> None:
        units = [Parameter(Variable(name, True), Variable(name, True), False, fixed=1) for name in factors]
        self.factors = factors
        self.model = complete([*(replace(each, freed=True) for each in measured_by(factors)), *units])
        engine = Engine(self.model)
        self.groups = [MaximumLikelihoodWithMeans(engine, moments) for moments in groups]
        own, p = list(enumerate(self.model.parameters)), len(self.model.items)
        self.loading_cell = {each.right.name: at for at, each in own if each.loading}
        self.variance_cell = {each.left.name: at for at, each in own if each.left == each.right and each.left.latent}
        self.intercept_cell = {item.name: at for at, item in enumerate(self.model.items, len(own))}
        self.mean_cell = {factor.name: at for at, factor in enumerate(self.model.factors, len(own) + p)}

    def configural(self) -> "GroupFit | None":
        """Nothing is held equal, so each group is fitted alone first, from every start that it may need."""
        alone = [estimate(self.model, MaximumLikelihood, group.moments) for group in self.groups]
        means = np.zeros(len(self.factors))
        cells = [[*each.cells, *each.estimator.moments.means, *means] for each in alone if isinstance(each, Solution)]
        return self._fit(self._aligned(np.array(cells)), (), ()) if len(cells) == len(alone) else None

    def metric(self, before: "GroupFit") -> "GroupFit | None":
        return self._fit(before.cells, self.loading_cell, ())

    def scalar(self, before: "GroupFit", freed: Collection[str] = ()) -> "GroupFit | None":
        equal = [item_id for item_id in self.loading_cell if item_id not in freed]
        return self._fit(before.cells, equal, equal)

    def _aligned(self, cells: np.ndarray) -> np.ndarray:
        """The same fit, with each factor turned to point the way that most of its items do in the first group."""
        cells = cells.copy()
        for name, ids in self.factors.items():
            factor, loadings = Variable(name, True), [self.loading_cell[item_id] for item_id in ids]
            first = cells[0, loadings] * np.copysign(1, cells[0, loadings].sum())
            turning = [
                at for at, each in enumerate(self.model.parameters) if (each.left == factor) != (each.right == factor)
            ]
            cells[:, turning] *= np.copysign(1, cells[:, loadings] @ first)[:, None]
        return cells

    def _fit(self, start: np.ndarray, loadings: Collection[str], intercepts: Collection[str]) -> "GroupFit | None":
        """With these items' loadings, and these items' intercepts, equal in every group."""
        equal = {*map(self.loading_cell.get, loadings), *map(self.intercept_cell.get, intercepts)}
        fixed = {at for at, each in enumerate(self.model.parameters) if each.fixed is not None}
        fixed |= {*self.mean_cell.values()}
        carried = {*(self.variance_cell.values() if loadings else ()), *(self.mean_cell.values() if intercepts else ())}

        def label(group: int, cell: int) -> Hashable | None:
            if cell in fixed and not (group and cell in carried):
                return None
            return cell if cell in equal else (group, cell)

        labels = [[label(group, cell) for cell in range(start.shape[1])] for group in range(len(start))]
        problem = Problem(Table.of(start, labels), self.groups)
        with np.errstate(all="ignore"):
            values = problem.by_scoring(problem.table.start)
            if values is None or problem.information(values) is None:
                return None
        return GroupFit(self, problem, values)


@dataclass(frozen=True)
class GroupFit:
    of: GroupModel
    problem: Problem
    values: np.ndarray

    @cached_property
    def cells(self) -> np.ndarray:
        return self.problem.table.filled(self.values)

    @cached_property
    def matrices(self) -> list[Matrices]:
        return [Matrices.of(group, cells) for group, cells in zip(self.of.groups, self.cells, strict=True)]

    @property
    def df(self) -> int:
        p = len(self.of.model.items)
        return len(self.cells) * p * (p + 3) // 2 - self.problem.table.free

    def indices(self) -> Indices:
        """As lavaan's: the null model has every group's own variances, and RMSEA and SRMR are for an average group."""
        groups, n = self.of.groups, self.problem.n
        nulls = [indices.null_chi2(group.moments) for group in groups]
        residual = sum(
            group.n / n * indices.srmr(group.observed, matrices.of_items, group.mean_residuals(cells))
            for group, cells, matrices in zip(groups, self.cells, self.matrices, strict=True)
        )
        null = sum(chi2 for chi2, _ in nulls), sum(df for _, df in nulls)
        chi2 = n * max(self.problem.discrepancy(self.values), 0)
        return indices.indices(chi2, self.df, null, n / len(groups), residual)

    def each_alone(self) -> list[Indices]:
        """Each group's own fit. Only the configural model has one."""
        return [
            indices.indices(
                group.n * max(group.discrepancy(cells), 0),
                self.df // len(self.cells),
                indices.null_chi2(group.moments),
                group.n,
                indices.srmr(group.observed, matrices.of_items),
            )
            for group, cells, matrices in zip(self.of.groups, self.cells, self.matrices, strict=True)
        ]

    def standard_error(self, group: int, cell: int) -> float:
        number = self.problem.table.numbers[group, cell]
        return float(np.sqrt(self._inverse_information[number, number] / self.problem.n))

    def score_test(self, item_id: str) -> float:
        """The χ² of freeing an item's loading and intercept in every group, as `lavTestScore` gives it.

        n gᵀ (I₂₂ − I₂₁ I₁₁⁻¹ I₁₂)⁻¹ g, where 1 stands for the free parameters and 2 for the cells to be freed.
        """
        (scores, information), table = self._slopes, self.problem.table
        cells, count = [self.of.loading_cell[item_id], self.of.intercept_cell[item_id]], len(scores) - 1
        own, crossed = np.zeros((count, 2, count, 2)), np.zeros((count, 2, table.free + 1))
        for at in range(count):
            own[at, :, at] = information[at + 1][np.ix_(cells, cells)]
            crossed[at][:, table.numbers[at + 1]] = information[at + 1, cells]
        score, crossed = scores[1:, cells].ravel(), crossed.reshape(2 * count, -1)[:, :-1]
        left = own.reshape(2 * count, -1) - crossed @ self._inverse_information @ crossed.T
        return float(self.problem.n * score @ np.linalg.lstsq(left, score)[0])

    @cached_property
    def _slopes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.problem.cell_slopes(self.values)

    @cached_property
    def _inverse_information(self) -> np.ndarray:
        return np.linalg.inv(self.problem.table.pair_total(self._slopes[1]))
