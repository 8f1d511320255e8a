"""Tests that stand beside the model: of ranks, and of the order of blocks."""

from math import sqrt

import numpy as np
from scipy import stats

from analysis.psychometrics import means
from analysis.psychometrics.effects.linear import NO_SPREAD, Fit, LinearModel
from analysis.psychometrics.frames import People
from analysis.psychometrics.ranks import kruskal_wallis, mann_whitney, rankable, signed_rank
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.effects import OrderTest, RankTest


def rank_test(people: People, variable: str) -> RankTest | Skipped:
    """Of one variable alone, on each person's mean over the others. Covariates play no part."""
    table = people.by_level(variable)
    if variable in people.within:
        return _repeated(table)
    groups = [level[~np.isnan(level)] for level in table.T]
    if isinstance(several := kruskal_wallis(groups), Skipped):
        return several
    if len(groups) > 2:
        return RankTest(test="kruskal_wallis", statistic=several.chi2, df=several.df, p=several.p)
    two = mann_whitney(groups[0], groups[1])
    return RankTest(test="mann_whitney", statistic=two.u, df=None, p=two.p)


def _repeated(table: np.ndarray) -> RankTest | Skipped:
    """`pingouin.friedman` gives the same test, but counts ties person by person, which takes longer than the model."""
    if table.shape[1] == 2:
        two = signed_rank(table[:, 0] - table[:, 1])
        return two if isinstance(two, Skipped) else RankTest(test="signed_rank", statistic=two.w, df=None, p=two.p)
    table = rankable(table)
    if not np.ptp(table, axis=1).any():
        return Skipped(reason="Each person has the same value under every level.")
    several = stats.friedmanchisquare(*table.T)
    return RankTest(test="friedman", statistic=several.statistic, df=table.shape[1] - 1, p=several.pvalue)


def order_test(fit: Fit) -> OrderTest | Skipped:
    """Whether the outcome drifts from block to block: the slope of position in a regression of all the blocks.

    That regression is outcome ~ person + block × (condition + covariates) + position. By the Frisch-Waugh theorem the
    slope is that of the outcome's residuals on the positions' residuals.
    """
    people = fit.model.people
    if people.positions is None or np.isnan(people.positions).any():
        return Skipped(reason="A test of order needs the position of every block.")
    places = stats.rankdata(people.positions, axis=1)
    of_places = LinearModel(People(places, people.between, people.within, people.covariates)).fit()
    x, y = (each - each.mean(axis=1, keepdims=True) for each in (of_places.residuals, fit.residuals))
    spread, df = (x**2).sum(), fit.model.df * (x.shape[1] - 1) - 1
    if spread < means.NOISE:
        return Skipped(reason="Everyone in a condition met the levels in one order, so an effect may be one of order.")
    if df < 1:
        return Skipped(reason="There are too few people for a test of order.")
    slope = (x * y).sum() / spread
    sd = sqrt(((y - slope * x) ** 2).sum() / df)
    return (
        NO_SPREAD
        if sd <= fit.model.noise
        else OrderTest(slope=slope, **dict(means.t_test(slope, sd / sqrt(spread), df)))
    )
