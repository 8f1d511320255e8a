"""What a score means, said from the scale's own answer labels or published grades, and never from an invented norm."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np

from analysis.psychometrics.results.base import Summary
from analysis.psychometrics.results.scores import ItemSummary
from analysis.reports.document import Dots, Mark, Tick, Tone
from analysis.reports.wording import Units, named
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument, Item

_MOST_TICKS = 7
_AT, _NEAR = 0.05, 0.3
"""How far from a labelled answer a mean is "at" it or "just" beside it, as a share of the step to the next."""


def _labels(instrument: Instrument, units: Units) -> dict[int, str]:
    """The answer labels, if the score is a mean answer and all items share them."""
    shared = units.limits == (instrument.lowest, instrument.highest) and not any(
        item.scale for item in instrument.items
    )
    return {point: label for point, label in instrument.scale.items() if label} if shared else {}


def out_of(units: Units, score: float) -> str:
    """Such as "3.18 out of 5"."""
    span = f"out of {units.high:g}" if units.low in (0, 1) else f"on a scale from {units.low:g} to {units.high:g}"
    return f"{units.score(score)} {span}{' (lower is better)' * units.lower_is_better}".replace("from -", "from −")


def in_words(instrument: Instrument, units: Units, score: Summary) -> str:
    """Such as "just above “Neutral”"."""
    if grades := catalogue.grades(instrument):
        return f"which is grade {grades.of(score.mean)}"
    labels, points = _labels(instrument, units), instrument.points
    if len(labels) < len(points):
        middle, (low, high) = (units.low + units.high) / 2, score.ci or (score.mean, score.mean)
        return f"{'above' if low > middle else 'below' if high < middle else 'near'} the middle of the scale"
    place = min(max(bisect_right(points, score.mean) - 1, 0), len(points) - 2)
    lower, upper = (f"“{named(labels[point])}”" for point in points[place : place + 2])
    along = (score.mean - points[place]) / instrument.step
    if along <= _NEAR:
        return f"{'at' if along <= _AT else 'just above'} {lower}"
    if along >= 1 - _NEAR:
        return f"{'at' if along >= 1 - _AT else 'just below'} {upper}"
    return f"between {lower} and {upper}"


def mark(label: str, summary: Summary, units: Units, tone: Tone = "neutral") -> Mark:
    mean, interval = units.score(summary.mean), units.interval(summary)
    return Mark(label=label, mean=mean, interval=interval, people=summary.n, tone=tone)


def on_the_scale(title: str, instrument: Instrument, units: Units, marks: Iterable[Mark], note: str = "") -> Dots:
    labels, points = _labels(instrument, units), instrument.points
    values = points if labels and len(points) <= _MOST_TICKS else np.linspace(units.low, units.high, 5).tolist()
    if not labels:
        ends = ("Best possible", "Worst possible") if units.lower_is_better else ("Worst possible", "Best possible")
        labels = dict(zip((values[0], values[-1]), ends, strict=True))
    ticks = (Tick(number=f"{value:g}".replace("-", "−"), label=named(labels.get(value, ""))) for value in values)
    return Dots(title=title, low=units.low, high=units.high, ticks=tuple(ticks), marks=tuple(marks), note=note.strip())


def asks_agreement(instrument: Instrument, item: Item) -> bool:
    top = (item.scale or instrument.scale).get(instrument.highest, "").casefold()
    return "agree" in top and "disagree" not in top


def agreeing_is_good(instrument: Instrument, item: Item) -> bool:
    return item.reverse == instrument.scoring.lower_is_better


def sides(instrument: Instrument, item: Item, summary: ItemSummary) -> tuple[float, ...]:
    """The shares of people on the poor side of the midpoint, at it, and on the good side. Empty if not counted."""
    if not (total := sum(summary.counts)):
        return ()
    side = np.sign(np.array(instrument.points) - instrument.midpoint) * (
        1 if agreeing_is_good(instrument, item) else -1
    )
    return tuple((np.bincount(side.astype(int) + 1, summary.counts, 3) / total).tolist())
