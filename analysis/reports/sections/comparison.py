"""Whether the scale tells groups apart, and how their scores are spread."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from analysis.psychometrics.means import NOISE
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.comparison import Comparison
from analysis.reports import wording
from analysis.reports.charts import rows
from analysis.reports.document import Cell, Paragraph, Table, Verdict
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.scored import Scored, as_reported, column_name
from analysis.reports.wording import INTERVAL, Units, count, interval, named, number, p_value, percent

ENOUGH_DOMAINS = 5
_MOST_PAIRS = 45
Row = list[Cell]


def comparison(scored: Scored) -> Iterator[Piece]:
    found, units = as_reported(scored.source, scored.scale.results).comparison, scored.units.overall
    if not isinstance(found, Skipped):
        few_domains = len(found.domains) < ENOUGH_DOMAINS
        if found.domains and few_domains:
            yield _domains(found, units)
        lines = ([name, *units.cells(group)] for name, group in found.groups.items())
        note = "This section uses each person's own score."
        if scored.scale.instrument.sample:
            note = "This section uses the means of the items that each person was asked."
        elif found.weighted:
            note = "This section weights each person's dimensions as the overall score does."
        elif scored.scale.instrument.scoring.method == "factor_mean":
            note += " That is their mean over all items, so it differs a little from the overall score."
        title = f"People's scores by {column_name(scored.source, found.column)}"
        yield wording.table(title, ["Group", *wording.SUMMARY_COLUMNS], lines, note)
        yield from wording.cautions(_unlike_page_one(scored, found))
        yield _tests(found, units)
        if found.games_howell:
            yield _pairs(found, units)
        if not few_domains:
            yield _domains(found, units)
        if not isinstance(found.lda, Skipped):
            yield _classification(found)
        for name, each in (("Mixed model", found.mixed), ("Discriminant analysis", found.lda)):
            if not isinstance(each, Skipped):
                yield from (Paragraph(text=f"{name}: {text}", small=True) for text in each.cautions)
    if scored.scores.histogram:
        yield _distributions(scored)


def _unlike_page_one(scored: Scored, found: Comparison) -> Iterator[str]:
    """A mean of all items favours the larger dimensions, so it can reverse the order of two groups."""
    gaps = scored.findings.groups.get(found.column, ())
    if any(gap.difference * (found.groups[gap.a].mean - found.groups[gap.b].mean) < -NOISE for gap in gaps):
        yield (
            "The groups differ from one dimension to another, so a mean of all items puts them in another order than "
            "the overall score does. For which group rates the system higher, go by the overall score."
        )


def _contrast(found: Comparison) -> str:
    return f"{named(found.a or '')} − {named(found.b or '')}"


def _domains(found: Comparison, units: Units) -> Table:
    lines = (
        [name, count(each.n_a + each.n_b), *units.gap_cells(each), wording.clarity(each)]
        for name, each in found.domains.items()
    )
    note = "Welch's t-test."
    if len(found.domains) < ENOUGH_DOMAINS:
        note += " With so few domains, the results say nothing about other domains."
    columns = ["Domain", "People", *wording.GAP_COLUMNS, "Verdict"]
    return wording.table(f"{_contrast(found)} within each domain", columns, lines, note)


def _test(name: str, statistic: float, p: float, ends: Cell = None, df: float | None = None) -> Row:
    verdict = Verdict(text="Clearly different", tone="good") if bars.P.met(p) else Verdict(text="Not clearly different")
    return [name, number(statistic), number(df, 1), ends, p_value(p), verdict]


def _untested(name: str, skipped: Skipped) -> Row:
    return [name, None, None, None, None, Verdict(text=skipped.reason)]


def _tests(found: Comparison, units: Units) -> Table:
    lines = list(_two_groups(found, units)) if found.a is not None else []
    name = f"Welch's ANOVA F, all {len(found.groups)} groups"
    note = f"The bar is p {bars.P}."
    if isinstance(found.anova, Skipped):
        lines.append(_untested(name, found.anova))
    elif found.anova:
        lines.append(_test(name, found.anova.f, found.anova.p, df=found.anova.df2))
        note += f" The ANOVA's numerator has {found.anova.df1:g} degrees of freedom."
    name, ranks = f"Kruskal-Wallis χ², all {len(found.groups)} groups", found.kruskal_wallis
    if ranks:
        lines.append(
            _untested(name, ranks) if isinstance(ranks, Skipped) else _test(name, ranks.chi2, ranks.p, df=ranks.df)
        )
    if found.difference is not None:
        note += f" The difference in means is {units.change(found.difference)}; the tests' intervals are of that."
    title = "Tests" if found.a is None else f"Tests of {_contrast(found)}"
    return wording.table(title, ["Estimator", "Value", "df", INTERVAL, "p", "Verdict"], lines, note)


def _two_groups(found: Comparison, units: Units) -> Iterator[Row]:
    ends = units.gap_interval
    name, ranks = "Mann-Whitney U", found.mann_whitney
    yield _untested(name, ranks) if isinstance(ranks, Skipped) else _test(name, ranks.u, ranks.p)
    for name, t in (("Welch's t", found.welch), ("Student's t", found.student)):
        yield _untested(name, t) if isinstance(t, Skipped) else _test(name, t.t, t.p, ends(t.ci), t.df)
    name, mixed = "Mixed model, REML: Wald z", found.mixed
    yield _untested(name, mixed) if isinstance(mixed, Skipped) else _test(name, mixed.z, mixed.p, ends(mixed.ci))
    if paired := found.signed_rank:
        name = "Signed-rank V, paired at random"
        yield _untested(name, paired) if isinstance(paired, Skipped) else _test(name, paired.w, paired.p)
    if found.cohen_d is not None:
        yield [
            "Effect size: Cohen's d",
            number(found.cohen_d),
            None,
            interval(found.cohen_d_ci, 2, "signed"),
            None,
            None,
        ]


def _pairs(found: Comparison, units: Units) -> Table:
    pairs = sorted(found.games_howell, key=lambda pair: pair.p)
    lines = (
        _test(f"{named(pair.a)} − {named(pair.b)}", pair.t, pair.p, units.gap_interval(pair.ci), pair.df)
        for pair in pairs[:_MOST_PAIRS]
    )
    cut = f" The {_MOST_PAIRS} clearest of {len(pairs):,} pairs are shown." if len(pairs) > _MOST_PAIRS else ""
    note = f"The intervals, which are of the difference in means, and p allow for the number of pairs.{cut}"
    return wording.table("Pairs of groups: Games-Howell", ["Groups", "t", "df", INTERVAL, "p", "Verdict"], lines, note)


def _classification(found: Comparison) -> Table:
    lda = found.lda
    assert not isinstance(lda, Skipped)
    lines: list[Row] = [
        ["Accuracy", percent(lda.accuracy, 1), percent(lda.accuracy_sd, 1)],
        ["Macro F1", percent(lda.f1, 1), percent(lda.f1_sd, 1)],
        ["Accuracy of always guessing the largest group", percent(lda.majority, 1), None],
    ]
    note = f"Linear discriminant analysis, trained on 70% and tested on 30%, over {lda.splits} stratified splits."
    return wording.table("Telling a person's group from their answers", ["Measure", "Mean", "SD"], lines, note)


def _distributions(scored: Scored) -> Sketch:
    breakdown, edges, units = scored.compared, scored.scores.histogram_edges, scored.units.overall
    counts = {name: group.histogram for name, group in breakdown.largest().items()}
    lines = (
        [interval(ends, units.decimals), *(count(row[at]) for row in counts.values())]
        for at, ends in enumerate(pairwise(edges))
    )
    title = f"Spread of scores by {breakdown.name}" if breakdown.name else "Spread of scores"
    description = f"The taller a bar, the larger the share of people with that score.{breakdown.left_out()}"
    data = wording.table(f"{title}, in people", ["Score", *counts], lines)
    return Sketch("spread", title, description, partial(rows.histograms, edges, counts, "Score"), data)
