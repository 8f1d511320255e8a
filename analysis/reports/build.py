"""The documents. Building one loads the scientific stack and matplotlib, so it is a worker's or a command's job."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from analysis.psychometrics.results.base import Skipped
from analysis.reports import allow_list, sharing, wording
from analysis.reports.document import ALL_PARTS, Document, Notice, Paragraph, Part
from analysis.reports.outline import Outline, Piece, assemble
from analysis.reports.sections import (
    apa,
    change,
    consistency,
    development,
    experiment,
    groups,
    invariance,
    participants,
    scores,
    trend,
)
from analysis.reports.sections.comparison import comparison
from analysis.reports.sections.confirmation import confirmation
from analysis.reports.sections.exploration import exploration
from analysis.reports.sections.glance import at_a_glance
from analysis.reports.sections.items import items
from analysis.reports.sections.methods import closing, methods
from analysis.reports.sections.outcomes import ByPerson
from analysis.reports.sections.scored import Scored, ScoreUnits, as_reported
from analysis.reports.sections.summary import page_one
from analysis.reports.sections.wordings import wordings
from analysis.reports.source import Cover, Scale, Source, Version, Versions
from surveys.instruments.schema import Instrument

POOLED = "From here on, the figures pool all the versions that this study's people rated, unless they name one."


def study_report(
    source: Source, parts: Collection[Part] = ALL_PARTS, *, by_person: ByPerson | None = None, charts: bool = True
) -> Document:
    """The report of a study or a file. Scales that have not been validated get no validation part.

    `by_person` adds charts that show each person. Leave it out for a run, which outlasts an erasure.
    Without `charts`, each one's table stands in its place.
    """
    allowed = (
        each
        for each in _study(source, {} if source.shared else by_person or {})
        if not source.shared or allow_list.has_section(each.key)
    )
    outlines = (outline if charts else outline.as_tables() for outline in allowed if outline.part in parts)
    return assemble(source.cover, outlines)


def brief_report(source: Source) -> Document:
    """Scores and verdicts without charts, for a terminal."""
    outlines = [Outline("summary", _summary_title(source), "summary", page_one(source, illustrated=False))]
    outlines += experiment.outlines(source, {}, detailed=False)
    for main in source.scales[:1]:
        if isinstance(scored := Scored.of(source, main), Scored):
            pieces = chain(scores.overall(scored), scores.by_group(scored, detailed=False))
            outlines.append(Outline("scores", "Scores", "scores", pieces))
        if main.results.validated:
            checks = chain(
                experiment.each_level(main.results.repeated), at_a_glance(source, as_reported(source, main.results))
            )
            outlines.append(Outline("checks", "Validation", "validation", checks))
    return assemble(source.cover, outlines, charts=False)


def content_validity_report(source: Source, *, charts: bool = True) -> Document:
    """From the first scale's `results.content_validity`."""
    pool = source.scales[0]
    found = development.content_validity(pool.results.content_validity, ScoreUnits(pool.instrument))
    outlines = [
        Outline("content", "Content validity", "validation", chain(wording.cautions(source.cover.notices), found)),
        Outline("methods", "Methods", "methods", closing([development.CONTENT_METHOD], (pool,), source.run)),
    ]
    return assemble(source.cover, outlines, charts=charts)


def derivation_report(source: Source, *, charts: bool = True) -> Document:
    """From the first scale's `results.derivation`. That scale's instrument is the pool."""
    pool = source.scales[0]
    found, units = pool.results.derivation or Skipped(reason="It has not been asked for."), ScoreUnits(pool.instrument)
    opening = chain(wording.cautions(source.cover.notices), development.derivation(found, units))
    outlines = [Outline("derivation", "The derived scale", "validation", opening)]
    if not isinstance(found, Skipped):
        pairs = [consistency.inconsistent_pairs(found.pairs)] if found.pairs else []
        turned = isinstance(found.instrument, Instrument) and any(item.reverse for item in found.instrument.items)
        models = (
            [Notice(text=found.cfa.reason)]
            if isinstance(found.cfa, Skipped)
            else chain(wording.cautions(found.cfa.cautions), confirmation(found.cfa, units, reversed_items=turned))
        )
        outlines += [
            Outline("pairs", "Pairs of items", "validation", pairs),
            Outline("efa", "The kept items, explored", "validation", exploration(found.efa, units)),
            Outline("cfa", "Models compared on the held-out part", "validation", models),
            Outline("methods", "Methods", "methods", closing([development.DERIVATION_METHOD], (pool,), source.run)),
        ]
    return assemble(source.cover, outlines, charts=charts)


def trend_report(
    cover: Cover,
    instrument: Instrument,
    history: Sequence[Version],
    compare: Sequence[str] | None = None,
    *,
    shared: bool = False,
) -> Document:
    """A system over its versions, oldest first. `compare` names an earlier and a later one, or one for no change."""
    by_name, units = {version.name: version for version in history}, ScoreUnits(instrument)
    pair = [by_name[name] for name in compare if name in by_name] if compare else history[-2:]
    compared = Versions(previous=pair[0], current=pair[1]) if len(pair) == 2 else None
    hidden = [Paragraph(text=sharing.EXPLANATION, small=True)] if shared else []
    opening = chain(wording.cautions(cover.notices), trend.opening(history, compared, units), hidden)
    outlines = [
        Outline("summary", instrument.display_name, "scores", opening),
        Outline("trend", "Trends", "scores", trend.trends(history, units)),
        *([_change("change", "", compared, units)] if compared else []),
    ]
    return assemble(cover, outlines)


def _study(source: Source, by_person: ByPerson) -> Iterator[Outline]:
    apart = wording.cautions(filter(None, [source.reported_apart]))
    yield Outline("summary", _summary_title(source), "summary", chain(apart, page_one(source)))
    yield from experiment.outlines(source, by_person)
    for position, scale in enumerate(source.scales):
        yield from _scores(source, scale, position)
    yield Outline("questions", "Your own questions", "scores", source.questions)
    yield Outline("engagement", "Task engagement", "scores", participants.engagement(source))
    yield Outline("participants", "Participants", "scores", participants.flow(source))
    yield Outline("wordings", "Changes of wording", "scores", wordings(source))
    for position, scale in enumerate(source.scales):
        if scale.results.validated:
            yield from _validation(source, scale, position)
    yield Outline("apa", "Results in APA form", "methods", apa.results(source))
    yield Outline("methods", "Methods", "methods", methods(source))


def _summary_title(source: Source) -> str:
    if (primary := experiment.leading(source)) or not source.scales:
        return f"Summary: {primary.title}" if primary else "Summary"
    return f"Summary: {wording.named(source.scales[0].instrument.display_name, 100)}"


def _naming(scale: Scale, position: int) -> tuple[str, str]:
    """What a companion adds to the keys and titles of its sections."""
    return (f"-{position + 1}", f": {wording.named(scale.instrument.display_name, 100)}") if position else ("", "")


def _scores(source: Source, scale: Scale, position: int) -> Iterator[Outline]:
    scored, (key, title) = Scored.of(source, scale), _naming(scale, position)
    if isinstance(scored, Skipped):
        yield Outline(f"scores{key}", f"Scores{title}", "scores", [Notice(text=scored.reason)] if position else [])
        return
    notes: list[Piece] = list(wording.cautions(scored.scores.cautions)) if position else []
    notes += [Paragraph(text=scale.instrument.note, small=True)] if position and scale.instrument.note else []
    notes += [Notice(text=POOLED)] if scale.versions and scale.versions.in_one_study else []
    pieces = chain(
        notes, scores.overall(scored), invariance.warnings(scored), groups.chart(scored), scores.by_group(scored)
    )
    yield Outline(f"scores{key}", f"Scores{title}", "scores", pieces)
    yield Outline(f"items{key}", f"Items{title}", "scores", items(scored))
    if scale.versions:
        yield _change(f"change{key}", title, scale.versions, scored.units)


def _change(key: str, title: str, versions: Versions, units: ScoreUnits) -> Outline:
    span = f"from {wording.named(versions.previous.name)} to {wording.named(versions.current.name)}"
    return Outline(key, f"Change {span}{title}", "scores", change.tables(versions, units))


def _compared(scored: Scored) -> Iterator[Piece]:
    if not isinstance(found := as_reported(scored.source, scored.scale.results).comparison, Skipped):
        yield from invariance.warnings(scored, found.column)
    yield from comparison(scored)


def _validation(source: Source, scale: Scale, position: int) -> Iterator[Outline]:
    results, units, scored = as_reported(source, scale.results), ScoreUnits(scale.instrument), Scored.of(source, scale)
    key, title = _naming(scale, position)
    # A companion is there to be compared. Only one with dimensions of its own has its structure shown in full.
    in_full = not position or bool(units.factors)
    reversed_items = any(item.reverse for item in scale.instrument.items)
    groups_title = "Scores of individuals" if isinstance(results.comparison, Skipped) else "Telling groups apart"
    sections = [
        ("checks", "Validation", chain(experiment.each_level(results.repeated), at_a_glance(source, results)), True),
        ("consistency", "Internal consistency", consistency.reliability(results, units), in_full),
        ("efa", "Exploratory factor analysis", exploration(results.efa, units), in_full),
        (
            "cfa",
            "Confirmatory factor analysis",
            confirmation(results.cfa, units, reversed_items=reversed_items),
            in_full,
        ),
        (
            "invariance",
            "Measurement invariance",
            invariance.invariance(scored) if isinstance(scored, Scored) else (),
            in_full,
        ),
        ("comparison", groups_title, _compared(scored) if isinstance(scored, Scored) else (), True),
        ("retest", "Stability over time", consistency.retest(results, units), in_full),
        ("answering", "How people answered", consistency.answering(results), in_full),
    ]
    for name, heading, pieces, wanted in sections:
        if wanted:
            yield Outline(f"{name}{key}", f"{heading}{title}", "validation", pieces)
