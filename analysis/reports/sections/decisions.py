"""What people decided: together with the AI and alone, how they relied on it, by level and by case."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import exp

from analysis.psychometrics.results.base import Skipped, Summary
from analysis.psychometrics.results.decisions import OF_THE_AI, CrossedModel, Decisions
from analysis.reports import wording
from analysis.reports.charts import canvas, rows
from analysis.reports.document import Cell, Notice, Paragraph, Table
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import effects
from analysis.reports.sections.outcomes import Outcome, of_decisions, variable_name
from analysis.reports.sections.scored import EVERYONE
from analysis.reports.source import Source
from analysis.reports.wording import INTERVAL, count, named, number, p_value
from surveys.sentences import counted

_TEAMS = (
    {"first_accuracy": "Person alone", "ai_accuracy": "AI alone", "accuracy": "Together"},
    {"first_error": "Person alone", "ai_error": "AI alone", "error": "Together"},
)
_ALONE = dict.fromkeys(("first_accuracy", "first_error"), "the person alone") | dict.fromkeys(OF_THE_AI, "the AI alone")
_RELIANCE = {
    "over_reliance": "Followed wrong advice",
    "under_reliance": "Rejected right advice",
    "rair": "Switched to right advice",
    "rsr": "Resisted wrong advice",
}
_BY_CASE = {
    "accuracy": "Right",
    "first_accuracy": "Right alone",
    "ai_accuracy": "AI right",
    "agreement": "Agreed",
    "error": "Error",
    "first_error": "Error alone",
    "ai_error": "AI's error",
}
_MOST_CASES = 40
_MOST_LEVELS = 12
Measures = Mapping[str, Outcome]


def decisions(source: Source, *, detailed: bool = True) -> Iterator[Piece]:
    found = source.experiment.decisions if source.experiment else None
    if isinstance(found, Skipped):
        yield Notice(text=f"There are no decisions to show. {found.reason}")
    if not isinstance(found, Decisions):
        return
    measures = {each.key.name: each for each in of_decisions(source)}
    missed = f" Another {counted(found.undecided, 'trial')} had no final decision." if found.undecided else ""
    yield Paragraph(
        text=f"{wording.people(found.people)} made {counted(found.trials, 'decision')} on "
        f"{counted(len(found.cases), 'case')}.{missed} Each measure is worked out for each person, then averaged."
    )
    yield _by_level(found, measures)
    if found.team:
        yield _team(found, measures)
    yield from _charts(found, measures)
    if found.levels:
        yield from effects.in_brief("measure", [each for name, each in measures.items() if name not in OF_THE_AI])
    yield from _model(found.model)
    if detailed and any(case.measures for case in found.cases.values()):
        yield _cases(found, measures)


def team_sentence(source: Source) -> str:
    """Whether the person and the AI do better together than either does alone. Empty where that is not known."""
    found = source.experiment.decisions if source.experiment else None
    measures = {each.key.name: each for each in of_decisions(source)}

    sentences, said = [], ""
    for gap in found.team.values() if isinstance(found, Decisions) else ():
        outcome = measures[gap.a]
        better = "better" if gap.difference * outcome.better > 0 else "worse"
        relation = f"clearly {better} than" if gap.clear else "not clearly different from"
        together = f"With advice, {outcome.name} is {outcome.value(gap.mean_a)}:"
        opening = "It is" if together == said else together
        sentences.append(f"{opening} {relation} {_ALONE[gap.b]} ({outcome.value(gap.mean_b)}).")
        said = together
    return " ".join(sentences)


def _by_level(found: Decisions, measures: Measures) -> Table:
    def cells(outcome: Outcome, summary: Summary) -> list[Cell]:
        return [count(summary.n), outcome.value(summary.mean), outcome.interval(summary.ci)]

    keys = [key for levels in found.levels.values() for key in levels.values()]
    lines = (
        [outcome.title, named(key), *cells(outcome, summary)]
        for name, outcome in measures.items()
        for key, summary in [
            (EVERYONE, found.measures[name].overall),
            *((key, found.measures[name].groups.get(key)) for key in keys[:_MOST_LEVELS]),
        ]
        if summary
    )
    note = "A person counts towards a measure only if they met a trial that it applies to. These are as observed."
    note += f" Only {_MOST_LEVELS} of the {len(keys)} levels are shown." * (len(keys) > _MOST_LEVELS)
    return wording.table("Each measure by level", ["Measure", "Level", "People", "Mean", INTERVAL], lines, note)


def _team(found: Decisions, measures: Measures) -> Table:
    lines = (
        [
            f"{(outcome := measures[gap.a]).title} of {_ALONE[gap.b]}",
            count(gap.n_a),
            outcome.value(gap.mean_b),
            outcome.value(gap.mean_a),
            outcome.change(gap.difference),
            outcome.gap_interval(gap.ci),
            p_value(gap.p_holm),
            wording.clarity(gap),
        ]
        for gap in found.team.values()
    )
    columns = ["Against", "People", "Alone", "Together", *wording.GAP_COLUMNS, "Verdict"]
    note = "Paired t-tests, each on the trials that have both figures. Differences of percentages are in points."
    return wording.table("Together against alone", columns, lines, note)


def _charts(found: Decisions, measures: Measures) -> Iterator[Sketch]:
    """Their figures are in the table by level."""
    kinds = [("team", "Together and alone", _TEAMS[0]), ("error", "Error together and alone", _TEAMS[1])]
    for kind, title, labels in (*kinds, ("reliance", "Reliance on advice", _RELIANCE)):
        if len(names := [name for name in labels if name in measures]) < 2:
            continue
        for place, (variable, levels) in enumerate(list(found.levels.items())[:2] or [("", {})], 1):
            shown = list(levels.items())[: canvas.MAX_SERIES]
            summaries = {level: [found.measures[name].groups.get(key) for name in names] for level, key in shown}
            summaries = summaries or {EVERYONE: [found.measures[name].overall for name in names]}
            outcome = measures[names[-1]]
            series = {level: [outcome.dot(s) if s else None for s in own] for level, own in summaries.items()}
            ends = [end for own in series.values() for dot in own if dot for end in dot.interval or [dot.value]]
            axis = "Share of decisions, %" if outcome.share else outcome.axis_title
            description = f"Each mark is a mean over people, and its line the {INTERVAL}."
            description += f" Only {len(shown)} of the {len(levels)} levels are shown." * (len(levels) > len(shown))
            if kind == "reliance":
                description += " Appropriate reliance is low on following wrong advice and on rejecting right advice."
            drawing = partial(rows.dots, [labels[name] for name in names], series, outcome.axis(ends or [0]), axis)
            by = f", by {variable_name(variable)}" if variable else ""
            yield Sketch(f"{kind}-{place}", title + by, description, drawing)


def odds_ratio(estimate: float, se: float) -> tuple[float, tuple[float, float]]:
    """With its Wald interval."""
    reach = min(1.959964 * se, 100)
    return exp(estimate), (exp(estimate - reach), exp(estimate + reach))


def _model(model: CrossedModel | Skipped) -> Iterator[Piece]:
    if isinstance(model, Skipped):
        yield Notice(text=f"There is no model of right decisions. {model.reason}")
        return
    lines = []
    for name, each in model.fixed.items():
        odds, ends = odds_ratio(each.estimate, each.se)
        figures = [number(each.estimate), number(each.se), number(odds), wording.interval(ends), p_value(each.p)]
        lines.append(["Intercept" if name == "intercept" else named(name), *figures])
    note = f"A logistic model of {counted(model.trials, 'decision')}, which allows for able people (SD "
    note += f"{number(model.sd.person)} in log odds) and for hard cases (SD {number(model.sd.case)})."
    if model.p is not None:
        note += (
            f" Odds ratios are against {named(model.reference, 100)}, and their p-values are not adjusted. The test of "
            f"all levels at once gives χ²({model.df}) = {number(model.chi2)}, {wording.p_phrase(model.p)}."
        )
    columns = ["Level", "Log odds", "SE", "Odds ratio", INTERVAL, "p"]
    yield wording.table("The odds of a right decision", columns, lines, note)
    yield from wording.cautions(f"The model of right decisions: {text}" for text in model.cautions)


def _cases(found: Decisions, measures: Measures) -> Table:
    names = [name for name in _BY_CASE if name in measures]
    cases = sorted(
        found.cases.items(), key=lambda c: (c[1].measures.get("accuracy", 1), -c[1].measures.get("error", 0))
    )
    lines = (
        [
            named(label),
            count(case.people),
            *(measures[name].value(case.measures[name]) if name in case.measures else None for name in names),
        ]
        for label, case in cases[:_MOST_CASES]
    )
    note = f"Only {_MOST_CASES} of the {len(cases):,} cases are shown." * (len(cases) > _MOST_CASES)
    return wording.table("Cases, the hardest first", ["Case", "People", *map(_BY_CASE.__getitem__, names)], lines, note)
