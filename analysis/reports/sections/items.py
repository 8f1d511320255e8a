"""Item by item: means, distributions, aspects, and the ratings of a workload scale."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from analysis.reports import sharing, wording
from analysis.reports.charts import rows
from analysis.reports.document import Cell, Notice, Table
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections.scored import EVERYONE, Breakdown, Scored, dot
from analysis.reports.sections.scores import standings
from analysis.reports.wording import INTERVAL, item_label, item_wording, named
from surveys.instruments.schema import Instrument
from surveys.sentences import counted

_MOST_BANDS = 7
_MOST_GROUP_COLUMNS = 3
_ITEMS_PER_CHART = 20


def items(scored: Scored) -> Iterator[Piece]:
    instrument = scored.scale.instrument
    if not scored.scores.items:
        yield Notice(text=sharing.ITEMS_HIDDEN)
        return
    yield _means(scored)
    # Items that each have a name, as NASA-TLX's do, are measures in their own right.
    if all(item.label for item in instrument.items) and not instrument.factors:
        yield _ratings(scored)
    if all(item.counts for item in scored.scores.items.values()):
        yield from _distributions(scored)
    if scored.scores.aspects:
        yield _aspects(scored)


def _means(scored: Scored) -> Table:
    all_units, breakdown, units = scored.units, scored.leading, scored.units.answers
    # A short form leaves a group too few answers to each item for a bare mean.
    sampled = bool(scored.scale.instrument.sample)
    groups = breakdown.largest(_MOST_GROUP_COLUMNS) if breakdown.name and not sampled else {}
    verdicts = standings(scored.findings.items, units)
    lines = (
        [
            item_wording(all_units.items[key]),
            *[wording.count(scored.scores.items[key].n)] * sampled,
            units.score(scored.scores.items[key].mean),
            units.interval(scored.scores.items[key]),
            *(units.score(group.items[key].mean) for group in groups.values()),
            verdicts.get(key),
        ]
        for key in verdicts | scored.scores.items
    )
    note = f"Answers run from {units}."
    if any(item.reverse for item in all_units.items.values()):
        note += " Reversed items are turned round here, so that all run the same way."
    if sampled:
        note += " Each item rests on the people who were asked it."
    if unasked := len(all_units.items) - len(scored.scores.items):
        note += f" {counted(unasked, 'item has', 'items have')} no answers yet."
    note += breakdown.left_out(_MOST_GROUP_COLUMNS) if groups else ""
    columns = ["Item", *["People"] * sampled, "Mean", INTERVAL, *(named(name, 20) for name in groups)]
    columns.append("Against the others")
    title = f"Items, {'worst' if units.lower_is_better else 'weakest'} first" if verdicts else "Item means"
    return wording.table(title, columns, lines, note)


def _by_item(scored: Scored) -> Breakdown:
    """The compared groups or, where one has no figure for some item of a short form, everyone."""
    whole = all(group.items.keys() == scored.scores.items.keys() for group in scored.compared.groups.values())
    return scored.compared if whole else Breakdown("", {EVERYONE: scored.scores}, ())


def _ratings(scored: Scored) -> Sketch:
    units, breakdown = scored.units, _by_item(scored)
    groups = breakdown.largest()
    series = {name: [dot(group.items.get(key)) for key in units.items] for name, group in groups.items()}
    lines = (
        [item_label(item), name, *units.answers.cells(group.items[key])]
        for key, item in units.items.items()
        for name, group in groups.items()
        if key in group.items
    )
    title = f"Ratings by {breakdown.name}" if breakdown.name else "Ratings"
    labels = [item_label(item) for item in units.items.values()]
    return Sketch(
        "ratings",
        title,
        f"Means with their 95% intervals, from {units.answers}.{breakdown.left_out()}",
        partial(rows.dots, labels, series, units.answers.limits, "Mean rating"),
        wording.table(title, ["Rating", "Group", *wording.SUMMARY_COLUMNS], lines),
    )


def _bands(instrument: Instrument) -> dict[str, slice]:
    """The scale's points by name, merged into bands where there are more than colours can tell apart."""
    points = instrument.points
    if len(points) <= _MOST_BANDS:
        labels = {} if any(item.scale for item in instrument.items) else instrument.scale
        return {f"{point} {labels.get(point, '')}".strip(): slice(at, at + 1) for at, point in enumerate(points)}
    cuts = [round(len(points) * band / _MOST_BANDS) for band in range(_MOST_BANDS + 1)]
    return {
        " to ".join(map(str, sorted({points[start], points[end - 1]}))): slice(start, end)
        for start, end in pairwise(cuts)
    }


def _distributions(scored: Scored) -> Iterator[Sketch]:
    instrument = scored.scale.instrument
    bands = _bands(instrument)
    description = "The share of people who gave each answer."
    if any(item.reverse for item in instrument.items):
        description += " These are the answers as given: on items marked (R), a high answer counts as a low one."
    answered = [item for item in instrument.items if item.id in scored.scores.items]
    for start in range(0, len(answered), _ITEMS_PER_CHART):
        shown = answered[start : start + _ITEMS_PER_CHART]
        labels = [item_label(item) + (" (R)" if item.reverse else "") for item in shown]
        counts = [[sum(scored.scores.items[item.id].counts[band]) for band in bands.values()] for item in shown]
        lines: list[list[Cell]] = [[label, *map(wording.count, row)] for label, row in zip(labels, counts, strict=True)]
        title = "Answers to each item" + (", continued" if start else "")
        data = wording.table(f"{title}, in people", ["Item", *bands], lines)
        yield Sketch(
            f"answers-{start + 1}", title, description, partial(rows.shares, labels, list(bands), counts), data
        )


def _aspects(scored: Scored) -> Sketch:
    """Figure 4 of the SSE paper."""
    scores, breakdown = scored.scores, _by_item(scored)
    groups, gaps = breakdown.largest(), scores.aspect_differences if breakdown == scored.compared else {}
    shown = [scored.units.items[key] for key in gaps | scores.aspects]
    labels = [f"{item.aspect}: {item.text}" for item in shown]
    series = {
        name: [group.aspects[item.id] * (-1 if item.reverse else 1) for item in shown] for name, group in groups.items()
    }
    lines: list[list[Cell]] = [
        [
            label,
            "Lower" if item.reverse else "Higher",
            *(wording.number(group.aspects[item.id]) for group in groups.values()),
            *([wording.number(abs(gaps[item.id]))] if gaps else []),
        ]
        for label, item in zip(labels, shown, strict=True)
    ]
    description = (
        "Each bar is an item's mean answer times its weight. Bars to the right are strengths, where longer is better; "
        "bars to the left are obstacles, where shorter is better."
    )
    if gaps:
        description += " The aspects on which the compared groups differ most come first."
    columns = ["Aspect", "Better when", *groups, *(["Size of difference"] if gaps else [])]
    drawing = partial(rows.bars, labels, series, "Mean answer × item weight")
    data = wording.table("Aspect scores", columns, lines)
    return Sketch("aspects", "Aspects", description + breakdown.left_out(), drawing, data)
