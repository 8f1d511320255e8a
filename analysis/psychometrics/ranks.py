"""Tests of ranks, which the comparison of groups, the retest and an experiment's effects share."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from analysis.psychometrics.results.base import ChiSquare, SignedRank, Skipped
from analysis.psychometrics.results.comparison import MannWhitney


def rankable(values: np.ndarray) -> np.ndarray:
    """Rounded, so that floating-point noise does not split ties."""
    return values.round(10)


def signed_rank(differences: np.ndarray) -> SignedRank | Skipped:
    """Wilcoxon's (1945) test: zeros dropped, normal approximation, corrected for ties and continuity."""
    import pingouin  # Slow to import, and most filtered results, which a page computes, do without it.

    differences = rankable(differences)
    changed = np.count_nonzero(differences)
    if not changed:
        return Skipped(reason="The two scores are equal in every pair.")
    test = pingouin.wilcoxon(differences, method="asymptotic", correction=True).iloc[0]
    smaller, total = test["W_val"], changed * (changed + 1) / 2
    return SignedRank(w=total - smaller if test["RBC"] > 0 else smaller, p=test["p_val"], n=len(differences))


def mann_whitney(a: np.ndarray, b: np.ndarray) -> MannWhitney:
    """U of A (Mann and Whitney 1947), by the normal approximation, corrected for ties and continuity.

    `pingouin.mwu` wraps the same function, but also forms every pair of people, which 100,000 rows cannot afford.
    """
    test = stats.mannwhitneyu(rankable(a), rankable(b), method="asymptotic")
    return MannWhitney(u=test.statistic, p=test.pvalue)


def kruskal_wallis(groups: Sequence[np.ndarray]) -> ChiSquare | Skipped:
    """Kruskal and Wallis's (1952) test of ranks, corrected for ties, as R's `kruskal.test`."""
    groups = [rankable(values) for values in groups]
    if not np.ptp(np.concatenate(groups)):
        return Skipped(reason="Everyone has the same score.")
    test = stats.kruskal(*groups)
    return ChiSquare(chi2=max(test.statistic, 0), df=len(groups) - 1, p=test.pvalue if test.statistic > 0 else 1)
