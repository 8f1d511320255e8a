"""The chart that sets groups side by side, for a paper or a slide."""

from collections.abc import Iterator
from functools import partial

from analysis.reports.charts import rows
from analysis.reports.outline import Sketch
from analysis.reports.sections.scored import EVERYONE, Scored, dot, side_by_side
from analysis.reports.wording import INTERVAL

_MOST_GROUPS = 4
_MOST_DIMENSIONS = 8


def chart(scored: Scored) -> Iterator[Sketch]:
    units, breakdown = scored.units, scored.leading
    groups = breakdown.largest(_MOST_GROUPS)
    by = f" by {breakdown.name}" if breakdown.name else ""
    description = f"Each mark is a mean, and its line the {INTERVAL}.{breakdown.left_out(_MOST_GROUPS)}"
    data = side_by_side("Side by side", "Group", [*groups.items(), (EVERYONE, scored.scores)], units) if by else None
    if 1 < len(units.factors) <= _MOST_DIMENSIONS:
        labels = [units.factor_label(name) for name in units.factors]
        series = {name: [dot(group.factors.get(each)) for each in units.factors] for name, group in groups.items()}
        drawing = partial(rows.dots, labels, series, units.answers.limits, "Mean answer")
        yield Sketch("groups", f"Dimensions{by}", description, drawing, data)
    elif by:
        series = {"": [dot(group.overall) for group in groups.values()]}
        drawing = partial(rows.dots, list(groups), series, units.overall.limits, "Score")
        yield Sketch("groups", f"Score{by}", description, drawing, data)
