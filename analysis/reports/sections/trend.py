"""A system's scores over its versions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from analysis.psychometrics.results.base import Summary
from analysis.reports import wording
from analysis.reports.charts import canvas, plots
from analysis.reports.document import Figure, Figures, Notice, Point, Points
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import change
from analysis.reports.sections.scored import EVERYONE, ScoreUnits, dot, side_by_side
from analysis.reports.sections.scores import benchmark_figure, benchmarks
from analysis.reports.source import Version, Versions
from analysis.reports.wording import INTERVAL, Units, named

Series = Mapping[str, Sequence[Summary | None]]

_MOST_PANELS = 12


def opening(history: Sequence[Version], compared: Versions | None, units: ScoreUnits) -> Iterator[Piece]:
    if not history:
        yield Notice(text="No version of this system has a score to show yet.")
        return
    shown = compared.current if compared else history[-1]
    latest = shown.scores.overall
    ends = f"{INTERVAL} {units.overall.interval(latest)}, from " if latest.ci else "From "
    detail = f"{ends}{wording.people(latest.n)}. Scale: {units.overall}."
    figures = [Figure(label=f"Score of {named(shown.name)}", value=units.overall.score(latest.mean), detail=detail)]
    figures += [change.headline(compared, units)] if compared else []
    if benchmark := shown.benchmark:
        figures.append(benchmark_figure(benchmark))
    yield Figures(figures=tuple(figures))
    if compared:
        yield Points(points=(Point(lead="What changed", text=change.sentences(compared, units)),))
    overall = {EVERYONE: [version.scores.overall for version in history]}
    yield _chart("overall", "Score by version", history, overall, units.overall)
    if len({frozenset(version.groups) for version in history}) > 1:
        yield Notice(
            text="The versions were not all rated by the same stakeholder groups. Go by each group's own trend."
        )
    rows = [(version.name, version.scores) for version in history]
    yield side_by_side("Versions side by side", "Version", rows, units)
    if benchmark and benchmark.overall:
        yield from benchmarks([each.benchmark for each in history if each.benchmark])


def trends(history: Sequence[Version], units: ScoreUnits) -> Iterator[Piece]:
    if history and units.factors:
        series = {
            units.factor_label(name): [each.scores.factors.get(name) for each in history] for name in units.factors
        }
        yield _chart("dimensions", "Dimensions by version", history, series, units.answers)
    names = list(dict.fromkeys(name for version in reversed(history) for name in version.groups))
    groups = {name: [version.groups.get(name) for version in history] for name in names}
    if groups:
        series = {name: [each.overall if each else None for each in summaries] for name, summaries in groups.items()}
        yield _chart("groups", "Stakeholder groups by version", history, series, units.overall)
        rows = [
            (f"{named(name, 25)}, {named(version.name, 12)}", version.groups[name])
            for name in names
            for version in history
            if name in version.groups
        ]
        yield side_by_side("Groups side by side", "Group and version", rows, units)
    for at, name in enumerate(names[: canvas.MAX_SERIES] if units.factors and len(names) > 1 else (), 1):
        series = {
            units.factor_label(factor): [each.factors.get(factor) if each else None for each in groups[name]]
            for factor in units.factors
        }
        yield _chart(f"group-{at}", f"Dimensions among {named(name, 100)}", history, series, units.answers)


def _chart(key: str, title: str, history: Sequence[Version], series: Series, units: Units) -> Sketch:
    versions = [version.name for version in history]
    lines = (
        [name, version, *units.cells(summary)]
        for name, summaries in series.items()
        for version, summary in zip(versions, summaries, strict=True)
        if summary
    )
    drawn = {name: [dot(summary) for summary in series[name]] for name in list(series)[:_MOST_PANELS]}
    description = f"Each mark is a mean, and its upright line the {INTERVAL}."
    if len(drawn) < len(series):
        description += f" Only the first {len(drawn)} of {len(series)} are drawn."
    data = wording.table(title, ["Series", "Version", *wording.SUMMARY_COLUMNS], lines)
    return Sketch(key, title, description, partial(plots.panels, versions, drawn, units.limits, units.score), data)
