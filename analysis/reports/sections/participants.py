"""Who took part, who was left out and why, and what people did during the task."""

from collections.abc import Iterator, Mapping

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.reports import wording
from analysis.reports.document import Cell, Table
from analysis.reports.outline import Piece
from analysis.reports.sections.scored import Scored
from analysis.reports.source import Source
from analysis.reports.wording import count

_MEASURES = {
    "task_minutes": "Task time, minutes",
    "queries": "Queries",
    "documents_viewed": "Documents viewed",
    "minutes_per_query": "Time per query, minutes",
    "documents_per_query": "Documents viewed per query",
}


def flow(source: Source) -> Iterator[Piece]:
    if source.flow.unread:
        yield _counts("Left out on reading the file", "Reason", "Rows", source.flow.unread)
    if source.flow.stages:
        yield _counts("Participant flow", "Stage", "People", source.flow.stages)
    if source.scales:
        yield _responses(source.scales[0].results)
    if source.flow.exclusions:
        yield _counts("Exclusions", "Reason", "Responses", source.flow.exclusions)
    if source.flow.flags:
        yield _counts("Flagged, but counted", "Reason", "Responses", source.flow.flags)
    yield from _effect_of_exclusions(source)
    if source.flow.drop_out:
        rows = (
            [name, count(each.started), count(each.finished), _share(each.started - each.finished, each.started)]
            for name, each in source.flow.drop_out.items()
        )
        note = "If many more leave one condition than another, the people who finish may not be comparable."
        yield wording.table("Drop-out by condition", ["Condition", "Started", "Finished", "Drop-out"], rows, note)


def _responses(results: Results) -> Table:
    counts = results.n
    left_out = {"Later waves": counts.later_waves, "Excluded": counts.excluded, "Incomplete": counts.incomplete}
    responses = {"All responses": counts.rows, **{name: amount for name, amount in left_out.items() if amount}}
    note = "Scores use responses that answer every item that they were asked."
    if results.repeated:
        note = f"Each person counts once, by their mean over their complete blocks: {results.repeated.blocks:,} in all."
    if counts.later_waves:
        note += " They use the first wave only; later waves serve the retest."
    return _counts("Responses", "Kind", "Responses", responses | {"Counted in the scores": counts.complete}, note)


def _counts(title: str, subject: str, unit: str, amounts: Mapping[str, int], note: str = "") -> Table:
    return wording.table(title, [subject, unit], ([name, count(amount)] for name, amount in amounts.items()), note)


def _share(part: int, whole: int) -> Cell:
    return wording.percent(part / whole if whole else None, 1)


def _effect_of_exclusions(source: Source) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for scale in source.scales:
        scored = Scored.of(source, scale)
        if isinstance(scored, Skipped) or not scale.with_excluded or scale.with_excluded.n == scored.scores.overall.n:
            continue
        for treatment, summary in (("Left out", scored.scores.overall), ("Counted", scale.with_excluded)):
            rows.append([scale.instrument.display_name, treatment, *scored.units.overall.cells(summary)])
    if rows:
        columns = ["Scale", "Excluded responses", *wording.SUMMARY_COLUMNS]
        yield wording.table("Scores with and without the exclusions", columns, rows)


def engagement(source: Source) -> Iterator[Piece]:
    rows = [
        [label, name, count(summary.n), wording.number(summary.mean), wording.number(summary.sd)]
        for measure, label in _MEASURES.items()
        for name, condition in source.engagement.items()
        if (summary := getattr(condition, measure))
    ]
    if rows:
        note = "These describe the people who took part. No difference between conditions is tested here."
        yield wording.table(
            "What people did during the task", ["Measure", "Condition", "People", "Mean", "SD"], rows, note
        )
