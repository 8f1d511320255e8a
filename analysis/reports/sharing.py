"""From a run's figures to those that may be published: true totals, and no group that gives anyone away."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import isclose
from typing import Any

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.comparison import Comparison
from analysis.psychometrics.results.invariance import Invariance, NotChecked
from analysis.psychometrics.results.scores import Findings, Scores, ScoreSummary
from analysis.psychometrics.results.structure import SkippedCfa
from analysis.reports import allow_list
from analysis.reports.source import Scale, Source
from analysis.reports.subtraction import SMALLEST_GROUP, Reader, Tally
from surveys import columns
from surveys.refusal import Refusal
from surveys.sentences import counted

EXPLANATION = (
    "To protect participants, this report hides any group of fewer than five people, any group from which such a group "
    "could be worked out, and charts that could show one person."
)
_HIDDEN = Skipped(reason="This is hidden here, because it could reveal the answers of fewer than five people.")


def remember(reader: Reader, published: Source) -> None:
    for scores in _scored(published.scales):
        for groups in (*scores.breakdowns.values(), {}):
            reader.read(Tally.of(scores), _tallies(groups))
    for total in _over_versions([Tally.of(scores) for scores in _scored(published.scales)]):
        reader.read(total, {})


def shareable(source: Source, reader: Reader) -> Source:
    """The source of a published report, for a reader who remembers the earlier ones. Refuses if it has to wait."""
    _check_enough_changed(source, reader)
    source = allow_list.listed(source)
    scales = tuple(_scale(scale, reader) for scale in source.scales)
    shown = [scores.breakdowns for scores in _scored(scales)]
    conditions = {name for breakdowns in shown for name in breakdowns.get(columns.CONDITION, ())}
    drop_out = {name: each for name, each in source.flow.drop_out.items() if name in conditions}
    names = {column: name for column, name in source.column_names.items() if any(column in each for each in shown)}
    flow = source.flow.model_copy(update={"drop_out": drop_out})
    return source.model_copy(update={"scales": scales, "flow": flow, "column_names": names, "shared": True})


def everyone(source: Source, instrument: str) -> Tally | None:
    """All who count on the scale of this name."""
    scored = _scored(scale for scale in source.scales if scale.instrument.name == instrument)
    return reduce(operator.add, map(Tally.of, scored)) if scored else None


def shown_groups(reader: Reader, whole: Tally, groups: Mapping[str, ScoreSummary]) -> dict[str, ScoreSummary]:
    return {name: groups[name] for name in reader.show(whole, _tallies(groups))}


def _scored(scales: Iterable[Scale]) -> list[Scores]:
    return [scale.results.scores for scale in scales if isinstance(scale.results.scores, Scores)]


def _tallies(groups: Mapping[str, ScoreSummary]) -> dict[str, Tally]:
    return {name: Tally.of(group) for name, group in groups.items()}


def _over_versions(totals: list[Tally]) -> list[Tally]:
    """The versions of a scale added up, as a reader could. Another report may have them as one."""
    together = ([other for other in totals if other.answers.keys() & total.answers.keys()] for total in totals)
    return [reduce(operator.add, versions) for versions in together if len(versions) > 1]


def _check_enough_changed(source: Source, reader: Reader) -> None:
    """If one scale has enough new people, the report goes ahead, and any scale that has too few is hidden in it."""
    totals = [Tally.of(scores) for scores in _scored(source.scales) if scores.overall.n >= SMALLEST_GROUP]
    if not totals:
        raise Refusal("A report can be published once at least five people count in its scores.")
    changed = [reader.singled_out(total) for total in totals]
    pooled = [reader.singled_out(total) for total in _over_versions(totals)]
    nothing_new = all(few or reader.knows(total) for few, total in zip(changed, totals, strict=True))
    if any(pooled) or (any(changed) and nothing_new):
        people = counted(max(changed + pooled), "person", "people")
        raise Refusal(
            f"Publishing has to wait. These results differ by only {people} from an "
            "earlier report that someone has opened, and subtracting one from the other would reveal their answers. "
            "You can publish again once at least five people have joined or left."
        )


def _scale(scale: Scale, reader: Reader) -> Scale:
    results = _results(scale.results, reader)
    quoted = isinstance(results.invariance_by_column.get(columns.LANGUAGE), Invariance)
    return scale.model_copy(update={"results": results, "translations": scale.translations if quoted else {}})


def _results(results: Results, reader: Reader) -> Results:
    scores = results.scores
    if isinstance(scores, Skipped) or reader.singled_out(Tally.of(scores)):
        why = scores if isinstance(scores, Skipped) else _HIDDEN
        kept = {name: getattr(results, name) for name in ("instrument", "plan", "validated", "n")}
        hidden = dict.fromkeys(("scores", "findings", "reliability", "efa", "comparison"), why)
        return allow_list.listed(Results(**kept, **hidden, cfa=SkippedCfa.because(why.reason)))
    shown = _scores(scores, reader)
    companions = {
        name: each if isinstance(each, Skipped) or each.n >= SMALLEST_GROUP else _HIDDEN
        for name, each in results.companions.items()
    }
    changes: dict[str, Any] = {
        "scores": shown,
        "findings": _findings(results.findings, shown),
        "comparison": _comparison(results.comparison, shown) if _has_every_group(shown, scores) else _HIDDEN,
        "companions": companions,
        "invariance": _invariance(results.invariance, shown),
        "other_invariance": tuple(_invariance(each, shown) for each in results.other_invariance),
    }
    # With no more people than items, the correlations and the means together can pin down each person's answers.
    if results.validated and scores.overall.n <= len(scores.items):
        changes["reliability"] = _HIDDEN
    return results.model_copy(update=changes)


def _scores(scores: Scores, reader: Reader) -> Scores:
    whole = Tally.of(scores)
    reader.read(whole, {})
    breakdowns = {
        column: groups
        for listed in allow_list.COLUMNS
        for column in (listed, f"chosen {listed}")
        if (groups := shown_groups(reader, whole, scores.breakdowns.get(column, {})))
    }
    compared = scores.group_column if scores.group_column in breakdowns else None
    shown = scores.model_copy(
        update={"breakdowns": breakdowns, "group_column": compared, "groups": breakdowns.get(compared or "", {})}
    )
    return shown if _has_every_group(shown, scores) else shown.model_copy(update={"aspect_differences": {}})


def _has_every_group(shown: Scores, scores: Scores) -> bool:
    return shown.groups.keys() == scores.groups.keys()


def _findings(findings: Findings | Skipped, shown: Scores) -> Findings | Skipped:
    if isinstance(findings, Skipped):
        return findings
    groups = {
        column: tuple(pair for pair in findings.groups.get(column, ()) if {pair.a, pair.b} <= names.keys())
        for column, names in shown.breakdowns.items()
    }
    return findings.model_copy(update={"groups": groups})


def _invariance(found: Invariance | NotChecked, shown: Scores) -> Invariance | NotChecked:
    """It gives each checked group's means, so they must all be groups that are shown."""
    groups = shown.breakdowns.get(found.column or "", {})
    if not groups:
        return NotChecked(reason=allow_list.LEFT_OUT.reason)
    if isinstance(found, NotChecked):
        return found
    if not found.groups.keys() <= groups.keys():
        return NotChecked(column=found.column, reason=_HIDDEN.reason)
    return found.model_copy(update={"left_out": tuple(name for name in found.left_out if name in groups)})


def _comparison(comparison: Comparison | Skipped, shown: Scores) -> Comparison | Skipped:
    """Domains divide the compared groups further, so they are given only where each part is a group shown anyway."""
    if isinstance(comparison, Skipped):
        return comparison
    parts = [
        part for each in comparison.domains.values() for part in ((each.n_a, each.mean_a), (each.n_b, each.mean_b))
    ]
    groups = [group for groups in shown.breakdowns.values() for group in groups.values()]
    covered = isinstance(comparison.mixed, Skipped) or comparison.mixed.n == sum(people for people, _ in parts)
    if covered and all(_is_among(groups, *part) for part in parts):
        return comparison
    return comparison.model_copy(update={"domains": {}, "mixed": _HIDDEN})


def _is_among(groups: Sequence[ScoreSummary], people: int, mean: float) -> bool:
    summaries = (each for group in groups for each in (group.person, group.overall) if each)
    return any(each.n == people and isclose(each.mean, mean) for each in summaries)
