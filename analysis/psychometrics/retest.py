"""Test-retest reliability."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.psychometrics import means
from analysis.psychometrics.association import pearson
from analysis.psychometrics.moments import small_sample
from analysis.psychometrics.ranks import signed_rank
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.consistency import FEW_PAIRS, Icc, Retest, Stability
from analysis.psychometrics.sample import MAX_GROUPS, Grouping, Sample, select, waves
from analysis.psychometrics.scores import BINS, bins, edges
from surveys import columns


def retest(first: Sample) -> Retest | Skipped:
    """People's own scores in the first two waves, for those who count in both."""
    names = waves(first.frame).names
    if len(names) < 2 or columns.PARTICIPANT not in first.frame:
        return Skipped(reason="Test-retest needs the same people to answer in two waves.")
    second = select(first.frame, first.instrument, first.plan, wave=1)
    (before, doubled), (after, also_doubled) = _people(first), _people(second)
    both = before.index.intersection(after.index)
    if both.empty:
        return Skipped(reason="Test-retest pairs people by their id, and no id has complete answers in both waves.")
    rows = before[both].to_numpy()
    table = np.column_stack([first.own_scores[rows], second.own_scores[after[both].to_numpy()]])
    pooled = stability(table)
    if isinstance(pooled, Skipped):
        return pooled
    cautions = list(pooled.cautions)
    if repeats := len(doubled | also_doubled):
        cautions.append(f"Ids that occur twice in one wave cannot be paired, and are left out: {repeats} of them.")
    within, conditions = _by_condition(table, first, rows)
    change = table[:, 0] - table[:, 1]
    formula = first.formulas.person
    cells = bins(table[:, 0], formula) * BINS + bins(table[:, 1], formula)
    return Retest(
        **dict(pooled) | {"cautions": tuple(cautions)},
        waves=(names[0], names[1]),
        test=means.summarise(table[:, 0]),
        retest=means.summarise(table[:, 1]),
        drift=change.mean(),
        paired_t=means.paired(means.summarise(change)) or Skipped(reason="Everyone's score moved by the same amount."),
        wilcoxon=signed_rank(change),
        within=within,
        conditions=conditions,
        edges=edges(formula),
        counts=np.bincount(cells, minlength=BINS**2).reshape(BINS, BINS).tolist(),
    )


def stability(table: np.ndarray, groups: int = 1) -> Stability | Skipped:
    """Of a row per person and a column per wave."""
    if len(table) < 3:
        return Skipped(reason=f"Test-retest needs at least three people in both waves, and this has {len(table)}.")
    correlation = pearson(table[:, 0], table[:, 1], groups)
    if isinstance(correlation, Skipped):
        return correlation
    if table.mean(axis=1).std() < means.NOISE:
        return Skipped(reason="Everyone has the same mean over the two waves, so there is no intraclass correlation.")
    cautions = tuple(small_sample(len(table), FEW_PAIRS))
    return Stability(cautions=cautions, n=len(table), pearson=correlation, **intraclass(table, groups))


def intraclass(table: np.ndarray, groups: int = 1) -> dict[str, Icc]:
    """From the two-way ANOVA's mean squares for people (P), waves (W) and error (E), after Shrout and Fleiss (1979).

    ICC(3,1) = (P − E) / (P + (k − 1)E), ICC(3,k) = (P − E) / P, ICC(2,1) = (P − E) / (P + (k − 1)E + k(W − E) / n).
    """
    n, k = table.shape
    df, df_error = n - groups, (n - groups) * (k - 1)
    centred = table - table.mean()
    by_person, by_wave = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    people, wave = k * (by_person**2).sum() / df, n * (by_wave**2).sum() / (k - 1)
    # Perfect agreement would otherwise divide by 0.
    error = max(((centred - by_person - by_wave) ** 2).sum() / df_error, people * 1e-18)
    f = people / error
    p = special.fdtrc(df, df_error, f)
    ratios = f / special.fdtri(df, df_error, [0.975, 0.025])
    agreement = (people - error) / (people + (k - 1) * error + k * (wave - error) / n)
    from_wave, from_error = k * agreement * wave, (n * (1 + (k - 1) * agreement) - k * agreement) * error
    satterthwaite = (from_wave + from_error) ** 2 / (from_wave**2 / (k - 1) + from_error**2 / df_error)
    bounded = people * special.fdtri(max(satterthwaite, 0.1), df, [0.025, 0.975])
    agreement_ci = n * (bounded - error) / (k * wave + (k * n - k - n) * error + n * bounded)
    return {
        "icc3": Icc(value=(f - 1) / (f + k - 1), ci=((ratios - 1) / (ratios + k - 1)).tolist(), p=p),
        "icc3k": Icc(value=1 - 1 / f, ci=(1 - 1 / ratios).tolist(), p=p),
        "icc2": Icc(value=agreement, ci=agreement_ci.tolist(), p=p),
    }


def _people(sample: Sample) -> tuple[pd.Series, set[object]]:
    """Each id's row in the sample, and the ids that have several."""
    ids = pd.Index(sample.frame[columns.PARTICIPANT][sample.chosen])
    named = ids.notna() & (ids != "")
    repeated = ids.duplicated(keep=False)
    return pd.Series(np.arange(len(ids)), ids)[named & ~repeated], set(ids[named & repeated])


def _by_condition(
    table: np.ndarray, first: Sample, rows: np.ndarray
) -> tuple[Stability | Skipped, dict[str, Stability | Skipped]]:
    """Stability once each condition's means are moved to the overall means, and within each condition."""
    for grouping in filter(None, (first.grouping(columns.CONDITION), first.compared)):
        codes = grouping.codes[rows]
        present, places, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        if 1 < len(present) <= MAX_GROUPS:
            centres = np.column_stack([np.bincount(places, wave) / sizes for wave in table.T])
            levelled = table + table.mean(axis=0) - centres[places]
            return stability(levelled, len(present)), _each(table, grouping, codes)
    return Skipped(reason="Everyone is in one condition, so the pooled figures are already within it."), {}


def _each(table: np.ndarray, grouping: Grouping, codes: np.ndarray) -> dict[str, Stability | Skipped]:
    return {name: stability(table[codes == code]) for code, name in enumerate(grouping.names)}
