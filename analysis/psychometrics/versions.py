"""Comparing and pooling stored score summaries, as for two versions of a system.

The summaries must come from one instrument and one set of weights.
"""

from collections.abc import Mapping, Sequence
from math import fsum, sqrt

import numpy as np

from analysis.psychometrics import means
from analysis.psychometrics.results.base import Difference, Summary
from analysis.psychometrics.results.scores import Change, Gains, ItemSummary, ScoreSummary
from analysis.psychometrics.sample import Sample
from surveys.instruments.scoring import Formula


def compare(
    a: ScoreSummary, b: ScoreSummary, names: tuple[str, str] = ("A", "B"), gains: Gains | None = None
) -> Change:
    """Tests of A − B: overall, for the family of factors and for the family of items.

    They are Welch's, unless they are given the `gains` of those people who are in both.
    """

    def test(in_a: Summary, in_b: Summary, gain: Summary | None) -> Difference:
        return means.difference(
            names, in_a, in_b, means.overlapping(in_a, in_b, gain) if gain else means.welch(in_a, in_b)
        )

    def family(
        in_a: Mapping[str, Summary], in_b: Mapping[str, Summary], own: Mapping[str, Summary]
    ) -> dict[str, Difference]:
        return means.as_family({key: test(in_a[key], in_b[key], own.get(key)) for key in in_a if key in in_b})

    return Change(
        overall=test(a.overall, b.overall, gains.overall if gains else None),
        factors=family(a.factors, b.factors, gains.factors if gains else {}),
        items=family(a.items, b.items, gains.items if gains else {}),
    )


def gains_of(later: Sample, earlier: Sample, members: np.ndarray | slice = slice(None)) -> Gains:
    """The two samples have the same people, in the same order."""

    def gain(formula: Formula) -> Summary:
        return means.summarise((later.apply(formula) - earlier.apply(formula))[members])

    changes = (each[~np.isnan(each)] for each in (later.keyed - earlier.keyed)[members].T)
    by_item = zip(later.instrument.item_ids, changes, strict=True)
    return Gains(
        overall=gain(later.formulas.system),
        factors={name: gain(formula) for name, formula in later.formulas.factors.items()},
        items={key: means.summarise(each) for key, each in by_item if len(each)},
    )


def pool(summaries: Sequence[ScoreSummary]) -> ScoreSummary:
    """The summary that the people of one or more summaries would have had together."""
    people = [each.person for each in summaries if each.person]
    # A short form's summary may lack an item, which then rests on the others.
    items = {
        key: [each for each in summaries if key in each.items]
        for key in dict.fromkeys(key for each in summaries for key in each.items)
    }
    return ScoreSummary(
        overall=pool_means([each.overall for each in summaries]),
        person=pool_means(people) if len(people) == len(summaries) else None,
        factors={
            name: pool_means([each.factors[name] for each in summaries])
            for name in _shared([each.factors for each in summaries])
        },
        items={key: _pool_items([each.items[key] for each in own]) for key, own in items.items()},
        aspects={
            key: _weighted([each.aspects[key] for each in own], [each.items[key].n for each in own])
            for key, own in items.items()
            if all(key in each.aspects for each in own)
        },
        histogram=_added([each.histogram for each in summaries]),
    )


def pool_means(parts: Sequence[Summary]) -> Summary:
    """The total sum of squares is that within the parts plus that between them."""
    n = sum(part.n for part in parts)
    mean = _weighted([part.mean for part in parts], [part.n for part in parts])
    squares = fsum((part.n - 1) * (part.sd or 0) ** 2 + part.n * (part.mean - mean) ** 2 for part in parts)
    return means.summary(mean, sqrt(squares / (n - 1)) if n > 1 else None, n)


def _pool_items(parts: Sequence[ItemSummary]) -> ItemSummary:
    return ItemSummary(
        **dict(pool_means(parts)),
        raw_mean=_weighted([part.raw_mean for part in parts], [part.n for part in parts]),
        counts=_added([part.counts for part in parts]),
    )


def _shared(mappings: Sequence[Mapping[str, object]]) -> list[str]:
    return [key for key in mappings[0] if all(key in mapping for mapping in mappings)]


def _weighted(values: Sequence[float], sizes: Sequence[int]) -> float:
    return fsum(value * size for value, size in zip(values, sizes, strict=True)) / sum(sizes)


def _added(counts: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """Empty unless all were counted in the same bins."""
    return tuple(map(sum, zip(*counts, strict=True))) if len(set(map(len, counts))) == 1 else ()
