"""The top of page one, for a manager with ten seconds: a sentence, a few figures, the score drawn, and what to fix."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from analysis.psychometrics.results.scores import ScoreSummary, Weak
from analysis.reports import wording
from analysis.reports.document import Block, Dots, Figure, Figures, Fix, Fixes, Headline, Verdict
from analysis.reports.sections import change, experiment, invariance, meaning
from analysis.reports.sections.scored import Scored, group_name
from analysis.reports.sections.scores import benchmark_figure
from analysis.reports.wording import count, named, percent
from surveys.instruments import catalogue
from surveys.instruments.schema import Item
from surveys.sentences import listed

FEW = 10
_MOST_FIXES = 3
_FEWEST_FOR_A_FIX = 5
"""On a short form, an item that fewer people rated is no evidence of anything, so it comes last."""


@dataclass(frozen=True)
class Lead:
    """Whose scores lead the report. In a study of several versions they are the latest's: the rest is history."""

    scores: ScoreSummary
    weak: Weak
    version: str = ""
    """Empty if these are everyone's."""

    @classmethod
    def of(cls, scored: Scored) -> "Lead":
        versions = scored.scale.versions
        if versions and (versions.in_one_study or versions.current.scores.overall.n < scored.scores.overall.n):
            return cls(versions.current.scores, versions.current.weak, versions.current.name)
        return cls.everyone(scored)

    @classmethod
    def everyone(cls, scored: Scored) -> "Lead":
        return cls(scored.scores, Weak.of(scored.findings))


def first_screen(scored: Scored, lead: Lead) -> Iterator[Block]:
    yield Headline(text=_sentence(scored, lead))
    yield Figures(figures=tuple(_figures(scored, lead)))
    yield _gauge(scored, lead)
    yield from _fixes(scored, lead)
    yield from wording.cautions(scored.scores.cautions)


def _sentence(scored: Scored, lead: Lead) -> str:
    overall, units, versions = lead.scores.overall, scored.units.overall, scored.scale.versions
    subject = f"version {named(versions.current.name)} scores" if versions else "the score is"
    opening = (
        f"From only {wording.people(overall.n)}, {subject}" if overall.n < FEW else subject[0].upper() + subject[1:]
    )
    said = (
        f"{opening} {meaning.out_of(units, overall.mean)}, {meaning.in_words(scored.scale.instrument, units, overall)}"
    )
    if versions:
        return f"{said}, {change.clause(versions, units)}."
    if effect := experiment.clause(scored.source):
        return f"{said}, {effect}."
    if (pair := scored.compared.leading_pair) and pair.clear and not invariance.doubtful(scored.scale.results):
        side = "higher" if pair.difference > 0 else "lower"
        return f"{said}, and clearly {side} for {group_name(pair.a)} than for {group_name(pair.b)}."
    return f"{said}."


def _figures(scored: Scored, lead: Lead) -> Iterator[Figure]:
    overall, units, instrument = lead.scores.overall, scored.units.overall, scored.scale.instrument
    weights = f" Weights: {scored.weights}." if scored.weights and not lead.version else ""
    label = f"Score of {named(lead.version)}" if lead.version else "Overall score"
    yield Figure(label=label, value=units.score(overall.mean), detail=f"Scale: {units}.{weights}")
    yield from _agreement(scored, lead)
    if scored.scale.versions:
        yield change.headline(scored.scale.versions, scored.units)
    if grades := catalogue.grades(instrument):
        yield Figure(label="Grade", value=grades.of(overall.mean), detail=f"The average score is {grades.average:g}.")
    if benchmark := scored.scale.benchmark:
        yield benchmark_figure(benchmark)
    yield _people(scored, lead)


def _agreement(scored: Scored, lead: Lead) -> Iterator[Figure]:
    instrument, items = scored.scale.instrument, [scored.units.items[key] for key in lead.scores.items]
    sides = [meaning.sides(instrument, item, lead.scores.items[item.id]) for item in items]
    if not (sides and all(sides)):
        return
    poor, _, good = (percent(fmean(shares)) for shares in zip(*sides, strict=True))
    positive = [meaning.agreeing_is_good(instrument, item) for item in items]
    if not (any(positive) and all(meaning.asks_agreement(instrument, item) for item in items)):
        label, detail = "Favourable", f"On the average item; {poor} answer unfavourably."
    elif all(positive):
        label, detail = "Agree", f"With the average statement; {poor} disagree."
    else:
        label, detail = "Agree", "With the average statement, or disagree if it is negative."
    yield Figure(label=label, value=good or "", detail=detail)


def _people(scored: Scored, lead: Lead) -> Figure:
    counts, flow, everyone = scored.scale.results.n, scored.source.flow, scored.scores.overall.n
    left_out = {"excluded": counts.excluded, "incomplete": counts.incomplete, "in later waves": counts.later_waves}
    left_out["on reading the file"] = sum(flow.unread.values())
    left_out["who were not asked these items"] = flow.in_other_versions
    reasons = [f"{amount:,} {reason}" for reason, amount in left_out.items() if amount]
    detail = f"Left out: {listed(reasons)}." if reasons else "Nobody was left out."
    if (own := lead.scores.overall.n) < everyone:
        detail = f"Of {everyone:,} over all versions.{f' {detail}' * bool(reasons)}"
    return Figure(label="People counted", value=count(own), detail=detail)


def _gauge(scored: Scored, lead: Lead) -> Dots:
    units, versions = scored.units.overall, scored.scale.versions
    marks = [meaning.mark("Score", lead.scores.overall, units)]
    if versions:
        both = (versions.current, versions.previous)
        marks = [meaning.mark(f"Version {named(each.name)}", each.scores.overall, units) for each in both]
    return meaning.on_the_scale("", scored.scale.instrument, units, marks)


def _fixes(scored: Scored, lead: Lead) -> Iterator[Fixes]:
    # A published short form hides each version's items, since few people rated each.
    pooled = ", over all versions" * (not lead.scores.items)
    lead = Lead.everyone(scored) if pooled else lead
    summaries, units = lead.scores.items, scored.units.answers
    if len({round(each.mean, 9) for each in summaries.values()}) < 2:
        return
    if scored.source.experiment and not lead.weak.items:
        return  # An experiment's reader wants its effects first.

    def rank(key: str) -> tuple[bool, bool, float]:
        mean = summaries[key].mean
        return (
            key not in lead.weak.items,
            summaries[key].n < _FEWEST_FOR_A_FIX,
            -mean if units.lower_is_better else mean,
        )

    worst = sorted(summaries, key=rank)[: min(_MOST_FIXES, len(summaries) - 1)]
    title = "What to fix first" if lead.weak.items else "Rated worst, though none stands out clearly"
    yield Fixes(title=title + pooled, fixes=tuple(_fix(scored, lead, scored.units.items[key]) for key in worst))


def _fix(scored: Scored, lead: Lead, item: Item) -> Fix:
    instrument, summary, units = scored.scale.instrument, lead.scores.items[item.id], scored.units.answers
    details = [f"Mean {units.score(summary.mean)}{' once reversed' * item.reverse}."]
    if sides := meaning.sides(instrument, item, summary):
        act = "disagree" if meaning.agreeing_is_good(instrument, item) else "agree"
        who = f" of {wording.people(summary.n)}" * (summary.n < lead.scores.overall.n)
        details.append(
            f"{percent(sides[0])}{who} {act if meaning.asks_agreement(instrument, item) else 'rate it poorly'}."
        )
    details += [f"Part of {named(item.factor)}."] if item.factor else []
    if item.id in invariance.differing_items(scored):
        details.append("It works differently between groups.")
    verdict = Verdict(text=f"Clearly {units.comparatives[0]} than the rest", tone="poor")
    return Fix(
        instrument=instrument.name,
        item=item.id,
        version=lead.version,
        text=named(f"{item.label}: {item.text}" if item.label else item.text, 160),
        verdict=verdict if item.id in lead.weak.items else Verdict(text="Could be chance"),
        detail=" ".join(details),
        shares=sides,
    )
