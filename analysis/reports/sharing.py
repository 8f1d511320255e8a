"""From a run's figures to those that may be published: true totals, and no group that gives anyone away."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import isclose
from typing import Any, TypeVar

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.comparison import Comparison
from analysis.psychometrics.results.decisions import OF_THE_AI, Decisions
from analysis.psychometrics.results.effects import Effects
from analysis.psychometrics.results.experiment import SCORE
from analysis.psychometrics.results.invariance import Invariance, NotChecked
from analysis.psychometrics.results.scores import Findings, Scores, ScoreSummary
from analysis.psychometrics.results.structure import SkippedCfa
from analysis.reports import allow_list
from analysis.reports.source import Deciders, Scale, Source
from analysis.reports.subtraction import SMALLEST_GROUP, Reader, Tally
from surveys import columns
from surveys.refusal import Refusal
from surveys.sentences import counted

EXPLANATION = (
    "To protect participants, this report hides any group of fewer than five people, any group from which such a group "
    "could be worked out, and charts that could show one person."
)
ITEMS_HIDDEN = (
    "The items of a short form are shown once each has five answers, and none or at least five more than in any "
    "earlier report. Until then they could reveal what one person answered."
)
_AFTER_OWN_DECISION = ("switch", "rair", "rsr", "weight_of_advice")
"""Whether a person has these measures depends on their own first decisions."""
_HIDDEN = Skipped(reason="This is hidden here, because it could reveal the answers of fewer than five people.")

_Scores = TypeVar("_Scores", bound=ScoreSummary)


def remember(reader: Reader, published: Source) -> None:
    for scores in _scored(published.scales):
        for groups in (*scores.breakdowns.values(), {}):
            reader.read(Tally.of(scores), _tallies(groups))
    for total in _over_versions([Tally.of(scores) for scores in _scored(published.scales)]):
        reader.read(total, {})
    for name, deciders in published.deciders.items():
        reader.read(*_of_deciders(name, deciders))


def shareable(source: Source, reader: Reader) -> Source:
    """The source of a published report, for a reader who remembers the earlier ones. Refuses if it has to wait."""
    _check_enough_changed(source, reader)
    source = allow_list.listed(source)
    between = source.experiment.design.between if source.experiment else ()
    scales = tuple(_with_safe_effects(_scale(scale, reader), scale, between) for scale in source.scales)
    source = _experiment(source.model_copy(update={"scales": scales}), reader)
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
    return {name: without_sampled_items(groups[name]) for name in reader.show(whole, _tallies(groups))}


def without_sampled_items(scores: _Scores) -> _Scores:
    """Of a short form, only the total may have its items: a part of it has too few answers to each."""
    return scores.model_copy(update={"items": {}, "aspects": {}}) if scores.digests else scores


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
    decided = [_of_deciders(name, each)[0] for name, each in list(source.deciders.items())[:1]]
    if not (totals := totals + [total for total in decided if total.people >= SMALLEST_GROUP]):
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
    # The names of the chosen pair may be answers to an own question, which no published report has.
    if not (isinstance(results.scores, Scores) and set(results.plan.contrast or ()) <= results.scores.groups.keys()):
        results = results.model_copy(update={"plan": results.plan.model_copy(update={"contrast": None})})
    quoted = isinstance(results.invariance_by_column.get(columns.LANGUAGE), Invariance)
    return scale.model_copy(update={"results": results, "translations": scale.translations if quoted else {}})


def _with_safe_effects(shown: Scale, whole: Scale, between: tuple[str, ...]) -> Scale:
    """Effects describe no new set of people if they rest on everyone in the score, and every condition is shown."""
    scores, every, tested = shown.results.scores, whole.results.scores, shown.results.effects.get(SCORE)
    if isinstance(scores, Scores) and isinstance(every, Scores) and _rests_on(tested, scores.overall.n):
        conditions = [each.breakdowns.get(columns.CONDITION, {}).keys() for each in (scores, every)]
        if not between or (conditions[0] and conditions[0] == conditions[1]):
            return shown
    return shown.model_copy(update={"results": shown.results.model_copy(update={"effects": {}, "factor_effects": {}})})


def _rests_on(tested: Effects | Skipped | None, people: int) -> bool:
    return isinstance(tested, Effects) and tested.people + sum(each.n for each in tested.controls.values()) == people


def _of_deciders(measure: str, deciders: Deciders) -> tuple[Tally, dict[str, Tally]]:
    """Most measures follow from each other, so their people are checked against each other's too."""
    name = f" {measure}" if measure in _AFTER_OWN_DECISION else " decisions"

    def tally(counts: tuple[int, ...]) -> Tally:
        return Tally(sum(counts), {(name, len(counts)): counts})

    return tally(deciders.everyone), {key: tally(counts) for key, counts in deciders.conditions.items()}


def _experiment(source: Source, reader: Reader) -> Source:
    """With the decision measures that are safe. With nothing to test, conditions are compared like any groups."""
    if not (experiment := source.experiment):
        return source
    decisions = experiment.decisions if isinstance(experiment.decisions, Decisions) else None
    safe = [name for name in source.deciders if decisions and _is_safe(source, name, reader)]
    if not safe and not source.scales:
        raise Refusal(
            "Publishing has to wait. Each condition needs at least five people, and must differ by none or at least "
            "five from any report that someone has opened."
        )
    if not safe and not any(scale.results.effects for scale in source.scales):
        return source.model_copy(update={"experiment": None, "deciders": {}})
    changes = {
        "primary": experiment.primary if experiment.primary in safe else None,
        "decisions": _decisions(decisions, safe) if decisions and safe else None,
        "effects": {name: each for name, each in experiment.effects.items() if name in safe},
    }
    deciders = {name: source.deciders[name] for name in safe}
    return source.model_copy(update={"experiment": experiment.model_copy(update=changes), "deciders": deciders})


def _is_safe(source: Source, measure: str, reader: Reader) -> bool:
    """Everyone who has it must have it in every block, and every condition must be one that may be shown."""
    assert source.experiment
    whole, conditions = _of_deciders(measure, source.deciders[measure])
    design, tested = source.experiment.design, source.experiment.effects.get(measure)
    has_tests = (design.variables or design.covariates) and measure not in OF_THE_AI
    if (has_tests and not _rests_on(tested, whole.people)) or not reader.may_read(whole, conditions):
        return False
    reader.read(whole, conditions)
    return True


def _decisions(found: Decisions, safe: list[str]) -> Decisions:
    measures = {name: each for name, each in found.measures.items() if name in safe}
    team = {
        name: gap
        for name, gap in found.team.items()
        if {gap.a, gap.b} <= measures.keys() and gap.n_b == measures[gap.b].overall.n
    }
    model = found.model if "accuracy" in safe else _HIDDEN
    return found.model_copy(update={"measures": measures, "team": team, "model": model})


def _results(results: Results, reader: Reader) -> Results:
    scores = results.scores
    if isinstance(scores, Skipped) or reader.singled_out(Tally.of(scores)) or _lacks_few(results):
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
    if results.validated and scores.overall.n <= len(scores.items) and not scores.digests:
        changes["reliability"] = _HIDDEN
    return results.model_copy(update=changes)


def _lacks_few(results: Results) -> bool:
    """Whether a level of a repeated scale has so few people, or lacks so few, that it would single them out."""
    sizes = (each.n for each in (results.repeated.consistency.values() if results.repeated else ()))
    return any(0 < people < SMALLEST_GROUP for n in sizes for people in (n, results.n.complete - n))


def _scores(scores: Scores, reader: Reader) -> Scores:
    whole = Tally.of(scores)
    if scores.digests and reader.gives_away_an_item(whole):
        scores = without_sampled_items(scores)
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
    kept = _has_every_group(shown, scores) and not scores.digests
    return shown if kept else shown.model_copy(update={"aspect_differences": {}})


def _has_every_group(shown: Scores, scores: Scores) -> bool:
    return shown.groups.keys() == scores.groups.keys()


def _findings(findings: Findings | Skipped, shown: Scores) -> Findings | Skipped:
    if isinstance(findings, Skipped):
        return findings
    groups = {
        column: tuple(pair for pair in findings.groups.get(column, ()) if {pair.a, pair.b} <= names.keys())
        for column, names in shown.breakdowns.items()
    }
    return findings.model_copy(update={"groups": groups, "items": findings.items if shown.items else ()})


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
