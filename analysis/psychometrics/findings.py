"""Which differences stand out from the noise: between groups, among dimensions and among items."""

from itertools import combinations
from typing import Literal

import numpy as np

from analysis.psychometrics import means
from analysis.psychometrics.results.base import Difference, Skipped
from analysis.psychometrics.results.scores import Findings, Scores, ScoreSummary, Standing
from analysis.psychometrics.sample import Sample

_ITEMS = "the other items"


def findings(sample: Sample, scores: Scores | Skipped) -> Findings | Skipped:
    """Three kinds of family, each Holm-adjusted on its own: a column's group pairs, the dimensions, the items."""
    if isinstance(scores, Skipped):
        return scores
    if sample.n < 2:
        return Skipped(reason="One person's answers cannot show a difference.")
    lower_is_better = scores.range.lower_is_better
    return Findings(
        groups={column: group_pairs(groups) for column, groups in scores.breakdowns.items()},
        dimensions=_standings(_keyed_factors(sample), "the other dimensions", lower_is_better),
        items=_ranked(_sampled_items(sample), lower_is_better)
        if sample.instrument.sample
        else _standings(dict(zip(sample.instrument.item_ids, sample.keyed.T, strict=True)), _ITEMS, lower_is_better),
    )


def group_pairs(groups: dict[str, ScoreSummary]) -> tuple[Difference, ...]:
    """Welch's test of the system score for each pair of groups, the higher first."""
    ranked = sorted(groups, key=lambda name: -groups[name].overall.mean)
    pairs = {
        (a, b): means.welch_difference((a, b), groups[a].overall, groups[b].overall) for a, b in combinations(ranked, 2)
    }
    return tuple(means.as_family(pairs).values())


def _keyed_factors(sample: Sample) -> dict[str, np.ndarray]:
    """Factor scores that all run the way the overall score does, which SSE's Roadblocks as published does not."""
    direction = sample.formulas.system.lower_is_better
    return {
        name: sample.apply(formula)
        if formula.lower_is_better == direction
        else formula.low + formula.high - sample.apply(formula)
        for name, formula in sample.formulas.factors.items()
    }


def _standings(parts: dict[str, np.ndarray], others: str, lower_is_better: bool) -> tuple[Standing, ...]:
    """A paired t test of each part against each person's mean of the other parts."""
    if len(parts) < 2:
        return ()
    table = np.array(list(parts.values()))
    total = table.sum(axis=0)
    differences = {
        name: _paired((name, others), own, (total - own) / (len(parts) - 1))
        for name, own in zip(parts, table, strict=True)
    }
    return _ranked(differences, lower_is_better)


def _sampled_items(sample: Sample) -> dict[str, Difference]:
    """Each item against the other answers of those who were asked it or, if they gave no other, of everyone else."""
    given = ~np.isnan(sample.keyed)
    totals, counts = np.nansum(sample.keyed, axis=1), given.sum(axis=1)
    differences = {}
    for key, answers, asked in zip(sample.instrument.item_ids, sample.keyed.T, given.T, strict=True):
        own = answers[asked]
        if len(own) and sample.instrument.asked > 1:
            differences[key] = _paired((key, _ITEMS), own, (totals[asked] - own) / (counts[asked] - 1))
        elif 0 < len(own) < sample.n:
            rest = means.summarise((totals / counts)[~asked])
            differences[key] = means.welch_difference((key, _ITEMS), means.summarise(own), rest)
    return differences


def _paired(names: tuple[str, str], own: np.ndarray, rest: np.ndarray) -> Difference:
    a, b = (means.summary(values.mean(), None, len(values)) for values in (own, rest))
    return means.difference(names, a, b, means.paired(means.summarise(own - rest)))


def _ranked(differences: dict[str, Difference], lower_is_better: bool) -> tuple[Standing, ...]:
    ranked = sorted(means.as_family(differences).values(), key=lambda each: each.mean_a, reverse=lower_is_better)
    return tuple(Standing(**dict(each), verdict=_verdict(each, lower_is_better)) for each in ranked)


def _verdict(standing: Difference, lower_is_better: bool) -> Literal["weak", "strong", "unclear"]:
    if not standing.clear:
        return "unclear"
    return "weak" if (standing.difference > 0) == lower_is_better else "strong"
