"""An experiment's part of page one, and its sections in their order."""

from collections.abc import Iterator
from itertools import chain

from analysis.psychometrics.results.effects import Effects
from analysis.psychometrics.results.experiment import OutcomeKey, Repeated
from analysis.reports import wording
from analysis.reports.document import Figure, Figures, Headline, Notice, Point, Points
from analysis.reports.outline import Outline, Piece
from analysis.reports.sections import decisions, effects, said_and_did
from analysis.reports.sections.outcomes import ByPerson, Outcome, level_name, of_scale, outcomes
from analysis.reports.source import Source
from analysis.reports.wording import INTERVAL, count, index
from surveys.sentences import counted, listed

_MOST_ON_PAGE_ONE = 3


def leading(source: Source) -> Outcome | None:
    """The primary outcome, where that is not a scale."""
    first = next(iter(outcomes(source)), None)
    return first if first and not first.key.instrument and (not source.scales or _is_primary(source, first)) else None


def _is_primary(source: Source, outcome: Outcome) -> bool:
    return source.experiment is not None and outcome.key == OutcomeKey(source.experiment.primary or "")


def opening(source: Source, primary: Outcome | None, *, illustrated: bool) -> Iterator[Piece]:
    """Page one where no scale leads it."""
    if not primary or not primary.overall:
        yield Notice(text="There is nothing to show yet: nobody has a value of the outcome.")
        return
    scale = next((each for each in outcomes(source) if each.key.instrument and each.overall), None)
    said = [f"{primary.title} is {primary.value(primary.overall.mean)} overall", clause(source)]
    yield Headline(text=f"{', '.join(filter(None, said))}.")
    yield Figures(figures=(_figure(primary), _people(source, primary.overall.n), *([_figure(scale)] if scale else [])))
    if found := tuple(points(source)):
        yield Points(title="Findings", points=tuple(sorted(found, key=lambda point: bool(point.brief))))
    if illustrated:
        yield from chart(source)


def _figure(outcome: Outcome) -> Figure:
    assert outcome.overall
    ends = f"{INTERVAL} {outcome.interval(outcome.overall.ci)}. " if outcome.overall.ci else ""
    return Figure(label=outcome.title, value=outcome.value(outcome.overall.mean), detail=f"{ends}Over everyone.")


def _people(source: Source, counted_people: int) -> Figure:
    assert source.experiment
    lacking, unread = source.experiment.people - counted_people, sum(source.flow.unread.values())
    left_out = {"excluded": source.experiment.excluded, "without the outcome": lacking}
    left_out["in later waves"] = source.scales[0].results.n.later_waves if source.scales else 0
    reasons = [f"{amount:,} {reason}" for reason, amount in left_out.items() if amount]
    reasons += [f"{counted(unread, 'row')} of the file"] * bool(unread)
    detail = f"Left out: {listed(reasons)}." if reasons else "Nobody was left out."
    return Figure(label="People counted", value=count(counted_people), detail=detail)


def points(source: Source) -> Iterator[Point]:
    """The primary outcome's effects, whether ratings and decisions part, and the next outcomes in short."""
    shown = _in_full(source)[:_MOST_ON_PAGE_ONE]
    for place, outcome in enumerate(shown):
        text = " ".join(effects.sentences(outcome, 1 if place else 3))
        yield Point(lead=outcome.title, text=text, brief="No clear effect." * effects.shows_nothing(outcome))
        if not place and (parting := said_and_did.sentence(source)):
            yield Point(lead="Said against did", text=parting)
    if team := decisions.team_sentence(source):
        yield Point(lead="Together or alone?", text=team)


def clause(source: Source) -> str:
    """To end a sentence about the leading outcome: its clearest effect, if it has one."""
    return next(
        (effects.clause(outcome) for outcome in _in_full(source)[:1] if outcome == next(iter(outcomes(source)))), ""
    )


def chart(source: Source) -> list[Piece]:
    """The primary outcome by level, if it could be tested."""
    first = next(iter(_in_full(source)), None)
    return (
        [effects.means_chart(first, first.effects)]
        if first and isinstance(first.effects, Effects) and first.effects.means
        else []
    )


def _in_full(source: Source) -> list[Outcome]:
    """Those with a section of their own. The decision measures share one, apart from a primary one."""
    if not (experiment := source.experiment) or not (experiment.design.variables or experiment.design.covariates):
        return []
    numeric = experiment.outcomes.keys() - set(source.side_outcomes)
    return [
        each
        for each in outcomes(source)
        if each.key.instrument or each.key.name in numeric or _is_primary(source, each)
    ]


def outlines(source: Source, by_person: ByPerson, *, detailed: bool = True) -> Iterator[Outline]:
    scales = {scale.instrument.name: scale for scale in source.scales}
    for place, outcome in enumerate(_in_full(source), 1):
        pieces = effects.in_full(outcome, by_person)
        if detailed and (scale := scales.get(outcome.key.instrument)) and scale.results.factor_effects:
            pieces = chain(pieces, effects.in_brief("dimension", list(of_scale(scale))[1:]))
        yield Outline(f"effects-{place}", f"Effects on {outcome.name}", "scores", pieces)
    if others := [
        each for each in outcomes(source) if not each.key.instrument and each.key.name in source.side_outcomes
    ]:
        yield Outline("questions", "Other numeric questions", "scores", effects.in_brief("question", others))
    yield Outline("decisions", "Decisions", "scores", decisions.decisions(source, detailed=detailed))
    yield Outline("said", "Said against did", "scores", said_and_did.said_against_did(source, detailed=detailed))


def each_level(repeated: Repeated | None) -> Iterator[Piece]:
    """For the validation of a scale that people answered several times."""
    if not repeated or not repeated.validated_level:
        return
    yield Notice(
        text="Each person answered this scale several times, so their answers cannot be pooled. Consistency, factor "
        f"structure and invariance are those under {level_name(repeated.validated_level)}."
    )
    lines = ([name, count(each.n), index(each.alpha), index(each.omega)] for name, each in repeated.consistency.items())
    yield wording.table("Internal consistency under each level", ["Level", "People", "Alpha", "Omega"], lines)
