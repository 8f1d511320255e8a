"""A methods paragraph to paste into a paper. It describes, and cites, only what was computed."""

import re
from collections.abc import Iterator

from analysis.psychometrics import short_form
from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.consistency import OrdinalConsistency
from analysis.psychometrics.results.scores import Scores
from analysis.psychometrics.results.structure import Cfa, OrdinalModel
from analysis.psychometrics.sample import unequal_weights
from analysis.reports.document import Paragraph, Point, Points
from analysis.reports.outline import Piece
from analysis.reports.sections import apa, invariance
from analysis.reports.sections.references import references
from analysis.reports.sections.scored import ScoreUnits, as_reported, is_variable
from analysis.reports.source import Run, Scale, Source
from analysis.reports.wording import named
from surveys.sentences import counted, listed


def methods(source: Source) -> Iterator[Piece]:
    simulated = ["The responses were simulated."] * source.cover.simulated
    sentences = [*simulated, *(_of_scales(source) if source.scales else _of_no_scale(source)), *apa.methods(source)]
    yield from closing(sentences, source.scales, source.run)


def _of_no_scale(source: Source) -> list[str]:
    if not (found := source.experiment):
        return []
    after = f", after excluding {found.excluded:,}" if found.excluded else ""
    return [f"The data came from {counted(found.people, 'participant')}{after}."]


def _of_scales(source: Source) -> list[str]:
    main, *companions = source.scales
    return [
        f"Participants completed {_described(main)}",
        *(f"They also completed {_described(scale)}" for scale in companions),
        _sample(source),
        *dict.fromkeys(sentence for scale in source.scales for sentence in _blocks(scale)),
        *([] if isinstance(main.results.scores, Skipped) else _inference(source, main.results.scores, main)),
        *validation_methods(as_reported(source, main.results)),
        *invariance.methods(source),
    ]


def _blocks(scale: Scale) -> Iterator[str]:
    if repeated := scale.results.repeated:
        yield "Each participant counted once, by their mean over the blocks in which they answered a scale."
        if level := repeated.validated_level:
            title = named(scale.instrument.display_name, 100)
            yield f"Reliability and factor structure of the {title} were estimated within one level ({named(level)})."


def closing(sentences: list[str], scales: tuple[Scale, ...], run: Run) -> Iterator[Piece]:
    """The paragraph, its references, and what it takes to repeat the analysis."""
    software = " ".join(filter(None, ["Clarimeter", run.versions.get("clarimeter")]))
    paragraph = " ".join([*sentences, f"The analysis was run in {software}."])
    yield Paragraph(text=paragraph)
    cited = [*(scale.instrument.citation for scale in scales), *references(paragraph)]
    yield from (Paragraph(text=text, small=True) for text in dict.fromkeys(cited) if text)
    facts = {
        "Run": run.name,
        "Seed": str(scales[0].results.plan.seed) if scales else "",
        "Data fingerprint": run.fingerprint,
        "Software": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        "Licence": " ".join(
            f"{named(scale.instrument.name)}: {scale.instrument.licence.rstrip('.')}."
            for scale in scales
            if scale.instrument.licence
        ),
    }
    yield Points(points=tuple(Point(lead=lead, text=text) for lead, text in facts.items() if text))


def _described(scale: Scale) -> str:
    instrument = scale.instrument
    low, high = (
        f"{point} ({named(instrument.scale[point])})" if instrument.scale[point] else str(point)
        for point in (instrument.lowest, instrument.highest)
    )
    dimensions = f" in {counted(len(instrument.factors), 'dimension')}" if instrument.factors else ""
    reversed_items = sum(item.reverse for item in instrument.items)
    reversal = f", after reversing {counted(reversed_items, 'item')}" if reversed_items else ""
    return (
        f"the {named(instrument.display_name, 100)} scale{_cited(instrument.citation)}: "
        f"{counted(len(instrument.items), 'item')}{dimensions}, answered from {low} to {high}. "
        f"Its score ({ScoreUnits(instrument).overall}) is {_rule(scale)}{reversal}.{_sampling(scale)}"
    )


def _sampling(scale: Scale) -> str:
    if not scale.instrument.sample:
        return ""
    return (
        f" It was given as a short form of {short_form.described(scale.instrument)} for each participant; that form "
        "is Clarimeter's own, and not from the scale's authors. Means were estimated from each participant's "
        "own answers, weighted by the inverse of each item's chance of being asked."
    )


def _cited(citation: str) -> str:
    """Authors and year, from a citation of the form: Authors, "Title", …, year."""
    found = re.match(r'([^"]{3,80}), "[^"]+".*?\b((?:19|20)\d\d)\b', citation)
    return f" ({found[1]}, {found[2]})" if found else ""


def _rule(scale: Scale) -> str:
    instrument, scoring = scale.instrument, scale.instrument.scoring
    weighted = "weighted " * (len({item.weight for item in instrument.items}) > 1)
    weights = unequal_weights(instrument, scale.results.plan)
    named_weights = listed([f"{named(name)} {weight:g}" for name, weight in weights.items()], len(weights))
    weighting = f"({named_weights})" if weights else "equally"
    return {
        "mean": f"the {weighted}mean of the answers",
        "factor_mean": f"the mean of the dimensions' means, weighted {weighting}",
        "sum": f"the {weighted}sum of the answers, each counted from zero, times {scoring.multiplier:g}",
        "min_max": "the weighted sum of the answers, scaled between its lowest and highest possible values",
    }[scoring.method]


def _sample(source: Source) -> str:
    counts = source.scales[0].results.n
    reasons = "; ".join(f"{reason}: {amount:,}" for reason, amount in source.flow.exclusions.items())
    losses = [
        *([f"{counts.excluded:,} excluded" + (f" ({reasons})" if reasons else "")] if counts.excluded else []),
        *([f"{counts.incomplete:,} incomplete"] if counts.incomplete else []),
        *(f"{counted(amount, 'row')} ({reason})" for reason, amount in source.flow.unread.items()),
    ]
    after = f", after leaving out {listed(losses)}" if losses else ""
    return f"The analysis used {counted(counts.complete, 'complete response')}{after}."


def _inference(source: Source, scores: Scores, scale: Scale) -> Iterator[str]:
    if isinstance(scale.results.findings, Skipped):
        return
    yield "Means are given with 95% t intervals."
    divided = any(len(each) > 1 and not is_variable(source, column) for column, each in scores.breakdowns.items())
    compared = ["Groups"] * divided + ["versions"] * bool(
        scale.versions and not (scale.versions.paired or scale.versions.overlap)
    )
    if compared:
        yield f"{listed(compared).capitalize()} were compared with Welch's t-test (Welch, 1947)."
    if scale.versions and scale.versions.paired:
        yield "Participants rated both versions, which were compared by paired t-tests."
    if scale.versions and scale.versions.overlap:
        yield (
            "Participants could rate again, and each figure takes a person's latest rating among those that it covers. "
            "Versions were compared by t-tests for partly overlapping samples, on Satterthwaite's degrees of freedom."
        )
    parts = [name for name, each in (("dimension", scores.factors), ("item", scores.items)) if len(each) > 1]
    if parts:
        test = "Welch's t-test" if scale.instrument.asked == 1 else "a paired t-test"
        yield f"Each {listed(parts)} was compared with the mean of the others, by {test}."
    yield "A difference was called clear at p < .05 after adjustment within its family of tests (Holm, 1979)."


def validation_methods(results: Results) -> Iterator[str]:
    if not isinstance(results.reliability, Skipped):
        omega = " and omega total (McDonald, 1999)" if results.reliability.omega is not None else ""
        yield f"Internal consistency was estimated by alpha (Cronbach, 1951){omega}."
        if isinstance(results.reliability.ordinal, OrdinalConsistency):
            yield "Their ordinal forms were computed from polychoric correlations (Zumbo et al., 2007)."
    if not isinstance(results.efa, Skipped):
        yield (
            "Factorability was checked by the Kaiser-Meyer-Olkin measure (Kaiser, 1974) and Bartlett's test, and the "
            "number of factors by parallel analysis at the 95th percentile (Horn, 1965)."
        )
        if not results.efa.extraction:
            rotation = " with promax rotation (Hendrickson & White, 1964)" if results.efa.factors > 1 else ""
            basis = " from the polychoric correlations" if results.efa.polychoric else ""
            yield f"Principal axis factoring{rotation} extracted {counted(results.efa.factors, 'factor')}{basis}."
    if not isinstance(results.cfa, Skipped):
        htmt = ", and dimensions were compared by the heterotrait-monotrait ratio (Henseler et al., 2015)"
        yield (
            "Confirmatory models were fitted by maximum likelihood, with scaled test statistics (Satorra & Bentler, "
            f"1994){htmt if results.cfa.htmt else ''}."
        )
        yield from _further_models(results.cfa)
    if tests := _comparison_tests(results):
        score = "weighted" if not isinstance(results.comparison, Skipped) and results.comparison.weighted else "own"
        score = "sampled" if results.reliability == short_form.NOT_EVERY_ITEM else score
        yield f"Discrimination between groups was assessed on each participant's {score} score, by {listed(tests, 8)}."
    if not isinstance(results.retest, Skipped):
        within = "" if isinstance(results.retest.within, Skipped) else ", pooled and within condition"
        yield (
            f"Test-retest reliability was estimated from {counted(results.retest.n, 'pair')} of scores, by Pearson's r "
            f"and intraclass correlations (Shrout & Fleiss, 1979){within}."
        )


def _further_models(cfa: Cfa) -> Iterator[str]:
    if any(isinstance(model.ordinal, OrdinalModel) for model in cfa.models.values()):
        yield (
            "The models were also fitted with the answers as ordered categories, by diagonally weighted least squares "
            "on polychoric correlations (Muthén, 1984), with robust standard errors and a scaled and shifted test "
            "statistic (WLSMV)."
        )
    for name, key in cfa.other_keys.items():
        yield f"The key of {named(name)}, with {counted(len(key.factors), 'dimension')}, was also fitted."


def _comparison_tests(results: Results) -> list[str]:
    found = results.comparison
    if isinstance(found, Skipped):
        return []
    tests = {
        "the Mann-Whitney test": found.mann_whitney,
        "Welch's and Student's t-tests with Cohen's d": found.welch,
        "Welch's ANOVA": found.anova,
        "the Kruskal-Wallis test": found.kruskal_wallis,
        "Games-Howell comparisons": found.games_howell,
        "a mixed model with a random intercept per domain (REML)": found.mixed,
        "a signed-rank test on randomly paired participants": found.signed_rank,
        "linear discriminant analysis of the answers over stratified 70/30 splits": found.lda,
    }
    return [name for name, result in tests.items() if result and not isinstance(result, Skipped)]
