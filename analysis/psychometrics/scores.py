"""Scores for everyone and for each group."""

import numpy as np

from analysis.psychometrics import short_form
from analysis.psychometrics.means import summarise
from analysis.psychometrics.results.base import Interval, Skipped
from analysis.psychometrics.results.scores import ItemSummary, Range, Scores, ScoreSummary
from analysis.psychometrics.sample import MAX_GROUPS, Sample
from surveys.instruments.scoring import Formula

BINS = 20


def scores(sample: Sample) -> Scores | Skipped:
    """The mean, with a t interval, of each of the instrument's formulas applied to each person."""
    if not sample.n:
        return Skipped(reason=_why_nobody(sample))
    table = _Table(sample)
    compared = sample.compared
    groupings = [*([compared] if compared else []), *map(sample.grouping, sample.plan.breakdowns)]
    by_column = {grouping.column: grouping for grouping in groupings if grouping.names}
    breakdowns = {
        column: {name: table.summary(grouping.member(name)) for name in grouping.names}
        for column, grouping in by_column.items()
        if len(grouping.names) <= MAX_GROUPS
    }
    groups = breakdowns.get(compared.column, {}) if compared else {}
    return Scores(
        **dict(table.summary(slice(None))),
        cautions=(
            *short_form.cautions(sample),
            *(too_many_groups(each) for each in by_column if each not in breakdowns),
        ),
        range=_range(sample.formulas.system),
        factor_ranges={name: _range(formula) for name, formula in sample.formulas.factors.items()},
        histogram_edges=edges(sample.formulas.system),
        group_column=compared.column if compared else None,
        groups=groups,
        breakdowns=breakdowns,
        aspect_differences=_aspect_differences(*map(groups.__getitem__, sample.contrast))
        if groups and sample.contrast
        else {},
    )


def too_many_groups(column: str) -> str:
    return f"'{column}' has more than {MAX_GROUPS} different values, which is too many to group by."


def limits(formula: Formula) -> Interval:
    return formula.low, formula.high


def edges(formula: Formula) -> tuple[float, ...]:
    return tuple(np.linspace(formula.low, formula.high, BINS + 1).tolist())


def bins(values: np.ndarray, formula: Formula) -> np.ndarray:
    """Each score's bin between `edges`. A score on an edge goes to the bin above it."""
    places = ((values - formula.low) / (formula.high - formula.low) * BINS).round(10)
    return places.astype(int).clip(0, BINS - 1)


class _Table:
    """Each person's scores and answers, worked out once and then summarised for any rows."""

    def __init__(self, sample: Sample) -> None:
        self.instrument = instrument = sample.instrument
        self.formulas = sample.formulas
        self.system = sample.apply(sample.formulas.system)
        self.own = sample.own_scores
        self.factors = {name: sample.apply(formula) for name, formula in sample.formulas.factors.items()}
        self.bins = bins(self.system, sample.formulas.system)
        self.keyed = np.ascontiguousarray(sample.keyed.T)
        self.digests = short_form.digests(sample) if instrument.sample else None
        nearest = np.rint(np.nan_to_num(sample.raw.T - instrument.lowest) / instrument.step)
        self.points = np.ascontiguousarray(nearest, np.uint8).clip(max=len(instrument.points) - 1)

    def summary(self, members: np.ndarray | slice) -> ScoreSummary:
        rows = members if isinstance(members, slice) else np.flatnonzero(members)
        ids = self.instrument.item_ids
        items = {key: item for place, key in enumerate(ids) if (item := self._item(place, rows))}
        aspects = [item for item in self.instrument.items if item.aspect and item.id in items]
        summary = ScoreSummary(
            overall=summarise(self.system[rows], limits(self.formulas.system)),
            person=summarise(self.own[rows], limits(self.formulas.person)),
            factors={
                name: summarise(values[rows], limits(self.formulas.factors[name]))
                for name, values in self.factors.items()
            },
            items=items,
            aspects={item.id: items[item.id].raw_mean * item.weight for item in aspects},
            histogram=tuple(np.bincount(self.bins[rows], minlength=BINS).tolist()),
        )
        if self.digests is None:
            return summary
        digests = {ids[0]: tuple(np.bincount(self.digests[rows], minlength=short_form.REMAINDERS).tolist())}
        return summary.model_copy(update={"person": None, "histogram": (), "digests": digests})

    def _item(self, place: int, rows: np.ndarray | slice) -> ItemSummary | None:
        answers, points = self.keyed[place][rows], self.points[place][rows]
        if self.instrument.sample:
            given = ~np.isnan(answers)
            answers, points = answers[given], points[given]
        if not len(answers):
            return None
        keyed = summarise(answers, (self.instrument.lowest, self.instrument.highest))
        counts = np.bincount(points, minlength=len(self.instrument.points))
        raw_mean = self.instrument.keyed(self.instrument.items[place], keyed.mean)
        return ItemSummary(**dict(keyed), raw_mean=raw_mean, counts=tuple(counts.tolist()))


def _range(formula: Formula) -> Range:
    return Range(low=formula.low, high=formula.high, lower_is_better=formula.lower_is_better)


def _aspect_differences(a: ScoreSummary, b: ScoreSummary) -> dict[str, float]:
    gaps = {item_id: value - b.aspects[item_id] for item_id, value in a.aspects.items() if item_id in b.aspects}
    return dict(sorted(gaps.items(), key=lambda gap: -abs(gap[1])))


def _why_nobody(sample: Sample) -> str:
    if sample.counts.incomplete:
        return f"Nobody who counts has answered every item{' that they were asked' * bool(sample.instrument.sample)}."
    return "Every response is excluded." if sample.counts.excluded else "Nobody has answered yet."
