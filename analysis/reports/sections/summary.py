"""Page one, for a reader with no statistics. Each list on it is bounded, so that it stays one page."""

from collections.abc import Iterator
from functools import partial

from analysis.psychometrics import means, planning, versions
from analysis.psychometrics.results.base import Difference, Skipped
from analysis.psychometrics.results.scores import Change, Standing
from analysis.reports import sharing, wording
from analysis.reports.charts import rows
from analysis.reports.document import Figure, Figures, Notice, Paragraph, Point, Points, Table
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import change, experiment, invariance
from analysis.reports.sections.scored import EVERYONE, Breakdown, Scored, ScoreUnits, dot, group_name, side_by_side
from analysis.reports.source import Source
from analysis.reports.wording import INTERVAL, count, item_name, named, people
from surveys.refusal import Refusal
from surveys.sentences import counted, listed

DEFAULT_PRECISION = 0.05
"""As a share of the score's range: ±0.2 on a five-point scale."""
_MOST_GROUPS = 4
_MOST_CHARTED = 8
_FEWEST_FOR_PRECISION = 5
_FEW = 10
_MOST_QUOTED = 5
"""Items that differ between groups, whose wordings take the place of the chart."""
_READING = "An interval is the range in which the true figure probably lies. “Clearly” means more than chance explains."
_REVERSED = " once reversed"


def page_one(source: Source, *, illustrated: bool = True) -> Iterator[Piece]:
    yield from wording.cautions(source.cover.notices)
    if (primary := experiment.leading(source)) or not source.scales:
        yield from experiment.opening(source, primary, illustrated=illustrated)
        yield Paragraph(text=f"{_READING} {sharing.EXPLANATION}" if source.shared else _READING, small=True)
        return
    scored = Scored.of(source, source.scales[0])
    if isinstance(scored, Skipped):
        yield Notice(text=f"There is no score to show. {scored.reason}")
        return
    yield Figures(figures=tuple(_figures(scored)))
    yield from wording.cautions(scored.scores.cautions)
    yield Points(points=tuple(_points(scored)))
    if illustrated and (by_level := experiment.chart(source)):
        yield from by_level
    elif illustrated:
        if not any(found.differing for found in invariance.doubtful(scored.scale.results).values()):
            yield _chart(scored)
        yield _table(scored)
    notes = [_READING, scored.scale.instrument.note, sharing.EXPLANATION if source.shared else ""]
    yield Paragraph(text=" ".join(filter(None, notes)), small=True)


def _figures(scored: Scored) -> Iterator[Figure]:
    overall, units, counts = scored.scores.overall, scored.ruler.overall, scored.scale.results.n
    ends = f"{INTERVAL} {units.interval(overall)}. " if overall.ci else ""
    weights = f" Weights: {scored.weights}." if scored.weights else ""
    yield Figure(label="Overall score", value=units.score(overall.mean), detail=f"{ends}Scale: {units}.{weights}")
    left_out = {"excluded": counts.excluded, "incomplete": counts.incomplete}
    left_out["in later waves"] = counts.later_waves
    left_out["on reading the file"] = sum(scored.source.flow.unread.values())
    left_out["who were not asked these items"] = scored.source.flow.in_other_versions
    reasons = [f"{amount:,} {reason}" for reason, amount in left_out.items() if amount]
    detail = f"Left out: {listed(reasons)}." if reasons else "Nobody was left out."
    yield Figure(label="People counted", value=count(overall.n), detail=detail)
    if scored.scale.versions:
        yield change.headline(scored.scale.versions, scored.ruler)
    if benchmark := scored.scale.benchmark:
        size = f"{named(benchmark.release)}, {counted(benchmark.systems, 'system')}"
        caveat = ": too few to give a category" if not benchmark.overall else ". Provisional" * benchmark.provisional
        yield Figure(label="Benchmark", value=benchmark.overall or "No category", detail=f"{size}{caveat}.")


def _points(scored: Scored) -> Iterator[Point]:
    yield from experiment.points(scored.source)
    yield from _by_groups(scored)
    if scored.findings.dimensions:
        yield Point(lead="Dimensions", text=_dimensions(scored))
    if scored.findings.items:
        yield _items(scored)
    if scored.scale.versions:
        yield Point(lead="Since last version", text=change.sentences(scored.scale.versions, scored.ruler))
    yield Point(lead="Enough people?", text=_precision(scored))


def _by_groups(scored: Scored) -> Iterator[Point]:
    """The first two ways of grouping, and any other in whose groups the scale does not work alike."""
    results = scored.scale.results
    tested = [column for column, each in scored.breakdowns.items() if each.pairs]
    unsaid = invariance.doubtful(results)
    quoted = _MOST_QUOTED // max(len(unsaid), 1)
    for column in tested:
        breakdown, check = scored.breakdowns[column], invariance.check_of(results, column)
        doubt = unsaid.pop(check.column or "", None) if check else None
        if doubt or column in tested[:2]:
            text = _groups(scored.ruler, breakdown, in_detail=not doubt)
            if isinstance(check, Skipped) and breakdown.widest and breakdown.widest.clear:
                text += " Whether the scale works alike in these groups was not checked."
            yield Point(lead=f"By {breakdown.name}", text=text)
        if doubt:
            yield invariance.on_page_one(scored, doubt, breakdown.widest, quoted)


def _groups(ruler: ScoreUnits, breakdown: Breakdown, *, in_detail: bool) -> str:
    units, pairs, widest = ruler.overall, breakdown.pairs, breakdown.widest
    assert widest
    high = f"{group_name(widest.a)} ({units.score(widest.mean_a)})"
    low = f"{group_name(widest.b)} ({units.score(widest.mean_b)})"
    gap = units.gap(widest, "plain")
    if widest.p is None:
        return "The groups cannot be compared yet: a test needs at least two people in each, and scores that vary."
    if not widest.clear:
        return f"The groups are not clearly different. Between {high} and {low}, the gap is {gap}."
    text = f"The score is clearly lower for {low} than for {high}: the gap is {gap}."
    if (fewest := min(widest.n_a, widest.n_b)) < _FEW:
        text += f" One of them has only {people(fewest)}, so treat this as provisional."
    if in_detail:
        text += _widest_gaps(ruler, versions.compare(breakdown.groups[widest.a], breakdown.groups[widest.b]))
    if len(pairs) > 1:
        clear = counted(sum(pair.clear for pair in pairs), "clearly differs", "clearly differ")
        text += f" Of {len(pairs):,} pairs of groups, {clear}."
    return text


def _widest_gaps(ruler: ScoreUnits, gaps: Change) -> str:
    """The dimension and the item on which two groups are furthest apart, if clearly and in the score's direction."""

    def means(gap: Difference) -> str:
        return f"at {ruler.answers.score(gap.mean_b)} against {ruler.answers.score(gap.mean_a)}"

    places = []
    if len(gaps.factors) > 1:
        name, gap = max(gaps.factors.items(), key=lambda each: abs(each[1].difference))
        if gap.clear and (gap.difference > 0) != ruler.opposed(name):
            places.append(f"{named(ruler.factor_label(name))}, {means(gap)}")
    if len(gaps.items) > 1:
        key, gap = max(gaps.items.items(), key=lambda each: abs(each[1].difference))
        if gap.clear and gap.difference > 0:
            item = ruler.items[key]
            places.append(f"item {named(item_name(item))}, {means(gap)}{_REVERSED * item.reverse}")
    return f" They are furthest apart on {', and on '.join(places)}." if places else ""


def _none_weak(ruler: ScoreUnits, name: str, last: Standing) -> str:
    gap, (weaker, _) = ruler.answers.gap(last), ruler.overall.comparatives
    # The interval is not adjusted for there being many to choose from, so it can miss zero.
    chance = " Some gap like that turns up by chance among so many." if last.p is not None and last.p < 0.05 else ""
    return f"None is clearly {weaker} than the others. Between {name} and the rest, the gap is {gap}.{chance}"


def _dimensions(scored: Scored) -> str:
    ruler = scored.ruler

    def describe(standing: Standing) -> str:
        units = ruler.factors[standing.a]
        direction = ", where lower is better" if units.lower_is_better else ""
        keyed = f"; {units.score(standing.mean_a)}{_REVERSED}" if ruler.opposed(standing.a) else ""
        return f"{named(standing.a)} ({units.score(scored.scores.factors[standing.a].mean)}{direction}{keyed})"

    standings, (weaker, stronger) = scored.findings.dimensions, ruler.overall.comparatives
    weak = [describe(each) for each in standings if each.verdict == "weak"]
    strong = [describe(each) for each in reversed(standings) if each.verdict == "strong"]
    if not weak:
        return _none_weak(ruler, describe(standings[0]), standings[0])
    text = f"{listed(weak, 3)} {'is' if len(weak) == 1 else 'are'} clearly {weaker} than the rest."
    return text + (f" Clearly {stronger}: {listed(strong, 3)}." if strong and len(standings) > 2 else "")


def _items(scored: Scored) -> Point:
    differing = {key for found in invariance.doubtful(scored.scale.results).values() for key in found.differing}

    def describe(standing: Standing) -> str:
        item = scored.ruler.items[standing.a]
        mean = f"{scored.ruler.answers.score(standing.mean_a)}{_REVERSED * item.reverse}"
        doubt = "; works differently between groups" * (item.id in differing)
        return f"{named(item_name(item))}, “{named(item.text.rstrip('.'), 150)}” ({mean}{doubt})"

    standings, units = scored.findings.items, scored.ruler.overall
    weaker, weakest = units.comparatives[0], "worst" if units.lower_is_better else "weakest"
    lead = f"{weakest.capitalize()} items"
    weak = [describe(each) for each in standings if each.verdict == "weak"]
    if not weak:
        return Point(lead=lead, text=_none_weak(scored.ruler, describe(standings[0]), standings[0]))
    order = "" if len(weak) == 1 else f", the {weakest} first" if len(weak) <= 3 else f". The {weakest} three"
    text = f"{counted(len(weak), 'item is', 'items are')} clearly {weaker} than the rest{order}:"
    return Point(lead=lead, text=text, entries=tuple(weak[:3]))


def _precision(scored: Scored) -> str:
    overall, units = scored.scores.overall, scored.ruler.overall
    wanted = scored.source.precision or DEFAULT_PRECISION * (units.high - units.low)
    try:
        more = planning.more_for_precision(overall, wanted)
    except Refusal as refusal:
        return f"Not for the target of ±{wanted:g}. {refusal}"
    if (reach := means.margin(overall)) is None or more is None:
        reason = "one person shows" if overall.n == 1 else f"{people(overall.n)} with the same score show"
        return f"Not yet: {reason} nothing about how much opinions vary."
    if overall.n < _FEWEST_FOR_PRECISION:
        return f"Not yet: {people(overall.n)} show too little about how much opinions vary."
    rough = " From so few people, that is only a rough guide." * (overall.n < _FEW)
    margin = f"With {people(overall.n)}, the score is known to within ±{units.score(reach)}"
    if more:
        return f"Not yet. {margin}. About {more:,} more would bring that to the target of ±{wanted:g}.{rough}"
    groups = [group.overall for group in scored.leading.groups.values()]
    loose = any(not 0 < (means.margin(group) or 0) <= wanted for group in groups)
    return (
        f"Yes. {margin}, which meets the target of ±{wanted:g}.{rough}" + loose * " Some groups, taken alone, do not."
    )


def _chart(scored: Scored) -> Sketch:
    ruler, breakdown = scored.ruler, scored.leading
    groups = breakdown.largest(_MOST_GROUPS)
    by = f" by {breakdown.name}" if breakdown.name else ""
    description = f"Each mark is a mean, and its line the {INTERVAL}.{breakdown.left_out(_MOST_GROUPS)}"
    if 1 < len(ruler.factors) <= _MOST_CHARTED:
        labels = [ruler.factor_label(name) for name in ruler.factors]
        series = {name: [dot(group.factors.get(each)) for each in ruler.factors] for name, group in groups.items()}
        drawing = partial(rows.dots, labels, series, ruler.answers.limits, "Mean answer")
        return Sketch("scores", f"Dimensions{by}", description, drawing)
    series = {"": [dot(group.overall) for group in groups.values()]}
    drawing = partial(rows.dots, list(groups), series, ruler.overall.limits, "Score")
    return Sketch("scores", f"Score{by}", description, drawing)


def _table(scored: Scored) -> Table:
    breakdown = scored.leading
    groups = list(breakdown.largest(_MOST_GROUPS).items()) if breakdown.name else []
    title, note = "Side by side" if groups else "Scores", breakdown.left_out(_MOST_GROUPS)
    note += scored.outside(breakdown)
    return side_by_side(title, "Group", [*groups, (EVERYONE, scored.scores)], scored.ruler, note)
