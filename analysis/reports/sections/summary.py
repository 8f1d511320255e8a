"""Page one, for a reader with no statistics. Each list on it is bounded, so that it stays one page."""

from collections.abc import Iterator

from analysis.psychometrics import means, planning, versions
from analysis.psychometrics.results.base import Difference, Skipped
from analysis.psychometrics.results.scores import Change, Standing
from analysis.reports import sharing, wording
from analysis.reports.document import Dots, Notice, Paragraph, Point, Points
from analysis.reports.outline import Piece
from analysis.reports.sections import change, experiment, invariance, meaning
from analysis.reports.sections.first_screen import FEW, Lead, first_screen
from analysis.reports.sections.scored import Breakdown, Scored, ScoreUnits, group_name
from analysis.reports.source import Source
from analysis.reports.wording import named, people
from surveys.refusal import Refusal
from surveys.sentences import counted, listed

DEFAULT_PRECISION = 0.05
"""As a share of the score's range: ±0.2 on a five-point scale."""
_MOST_GROUPS = 4
_MOST_DIMENSIONS = 8
_FEWEST_FOR_PRECISION = 5
_MOST_QUOTED = 5
"""Items that differ between groups, whose wordings take the place of the charts."""
_READING = (
    "A dot is a mean, and its band the range in which the true figure probably lies: the 95% interval. "
    "“Clearly” means more than chance explains."
)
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
    lead = Lead.of(scored)
    yield from first_screen(scored, lead)
    pooled = ", over all versions" * (lead.scores.overall.n < scored.scores.overall.n)
    points = sorted(_points(scored, lead, pooled), key=lambda point: bool(point.brief))
    yield Points(title="Findings", points=tuple(points))
    if illustrated and (by_level := experiment.chart(source)):
        yield from by_level
    elif illustrated and not invariance.differing_items(scored):
        yield from _dimensions_drawn(scored, lead)
        yield from _groups_drawn(scored, pooled)
    notes = [_READING, scored.scale.instrument.note, sharing.EXPLANATION if source.shared else ""]
    yield Paragraph(text=" ".join(filter(None, notes)), small=True)


def _points(scored: Scored, lead: Lead, pooled: str) -> Iterator[Point]:
    yield from experiment.points(scored.source)
    if (both := scored.scale.versions) and (moved := change.what_moved(both, scored.units)):
        yield Point(lead=f"Since {named(both.previous.name)}", text=" ".join(moved))
    yield from _by_groups(scored, pooled)
    if scored.findings.dimensions:
        yield _dimensions_of_version(scored.units, lead) if lead.version else _dimensions(scored)
    yield _precision(scored, lead)


def _by_groups(scored: Scored, pooled: str) -> Iterator[Point]:
    """The first two ways of grouping, and any other that was chosen or in whose groups the scale works differently."""
    results = scored.scale.results
    tested = [column for column, each in scored.breakdowns.items() if each.pairs]
    unsaid = invariance.doubtful(results)
    quoted = _MOST_QUOTED // max(len(unsaid), 1)
    for column in tested:
        breakdown, check = scored.breakdowns[column], invariance.check_of(results, column)
        doubt, pair = unsaid.pop(check.column or "", None) if check else None, breakdown.leading_pair
        assert pair
        if doubt or column in tested[:2]:
            text = _groups(scored.units, breakdown, pair, in_detail=not doubt)
            if isinstance(check, Skipped) and pair.clear:
                text += " Whether the scale works alike in these groups was not checked."
            is_finding = doubt or pair.clear or any(each.clear for each in breakdown.pairs)
            brief = "" if is_finding else "Too few to compare." if pair.p is None else "No clear difference."
            yield Point(lead=f"By {breakdown.name}{pooled}", text=text, brief=brief)
        if doubt:
            yield invariance.on_page_one(scored, doubt, pair, quoted)


def _groups(all_units: ScoreUnits, breakdown: Breakdown, pair: Difference, *, in_detail: bool) -> str:
    """A pair that the researcher chose is told in their order. Any other is told from the lower group."""
    units = all_units.overall
    a = f"{group_name(pair.a)} ({units.score(pair.mean_a)})"
    b = f"{group_name(pair.b)} ({units.score(pair.mean_b)})"
    others = [each for each in breakdown.pairs if {each.a, each.b} != {pair.a, pair.b}]
    clear = sum(each.clear for each in others)
    rest = f" Of the other pairs of groups, {counted(clear, 'clearly differs', 'clearly differ')}." * bool(clear)
    if pair.p is None:
        return f"A test needs at least two people in each group, and scores that vary.{rest}"
    if not pair.clear:
        gap = units.gap(pair, "signed" if breakdown.chosen else "plain")
        return f"There is no clear difference between {a} and {b}: the gap is {gap}.{rest}"
    if breakdown.chosen:
        side = "higher" if pair.difference > 0 else "lower"
        text = f"The score is clearly {side} for {a} than for {b}: {units.change(pair.difference)}."
    else:
        text = f"The score is clearly lower for {b} than for {a}, by {units.score(pair.difference)}."
    if (fewest := min(pair.n_a, pair.n_b)) < FEW:
        text += f" One of them has only {people(fewest)}, so treat this as provisional."
    if in_detail:
        gaps = versions.compare(breakdown.groups[pair.a], breakdown.groups[pair.b])
        text += _widest_gaps(all_units, gaps, pair.difference > 0, a_first=bool(breakdown.chosen))
    return text + rest


def _widest_gaps(units: ScoreUnits, gaps: Change, a_is_higher: bool, *, a_first: bool) -> str:
    """The dimension and the item on which two groups are furthest apart, if clearly and in the score's direction."""

    def means(gap: Difference) -> str:
        first, second = (gap.mean_a, gap.mean_b) if a_first else (gap.mean_b, gap.mean_a)
        return f"at {units.answers.score(first)} against {units.answers.score(second)}"

    places = []
    if len(gaps.factors) > 1:
        name, gap = max(gaps.factors.items(), key=lambda each: abs(each[1].difference))
        if gap.clear and ((gap.difference > 0) == a_is_higher) != units.opposed(name):
            places.append(f"{named(units.factor_label(name))}, {means(gap)}")
    if len(gaps.items) > 1:
        key, gap = max(gaps.items.items(), key=lambda each: abs(each[1].difference))
        if gap.clear and (gap.difference > 0) == a_is_higher:
            item = units.items[key]
            places.append(
                f"“{named(item.label or item.text.rstrip('.'), 100)}”, {means(gap)}{_REVERSED * item.reverse}"
            )
    return f" They are furthest apart on {', and on '.join(places)}." if places else ""


def _dimensions(scored: Scored) -> Point:
    all_units = scored.units

    def describe(standing: Standing) -> str:
        units = all_units.factors[standing.a]
        direction = ", where lower is better" if units.lower_is_better else ""
        keyed = f"; {units.score(standing.mean_a)}{_REVERSED}" if all_units.opposed(standing.a) else ""
        return f"{named(standing.a)} ({units.score(scored.scores.factors[standing.a].mean)}{direction}{keyed})"

    standings, (weaker, stronger) = scored.findings.dimensions, all_units.overall.comparatives
    weak = [describe(each) for each in standings if each.verdict == "weak"]
    strong = [describe(each) for each in reversed(standings) if each.verdict == "strong"]
    if not weak:
        last, brief = standings[0], f"None is clearly {weaker} than the others."
        # The interval is not adjusted for there being many to choose from, so it can miss zero.
        chance = " Some gap like that turns up by chance among so many." * (last.p is not None and last.p < 0.05)
        text = f"Between the last, {describe(last)}, and the rest, the gap is {all_units.answers.gap(last)}.{chance}"
        return Point(lead="Dimensions", text=text, brief=brief)
    text = f"{listed(weak, 3)} {'is' if len(weak) == 1 else 'are'} clearly {weaker} than the rest."
    text += f" Clearly {stronger}: {listed(strong, 3)}." if strong and len(standings) > 2 else ""
    return Point(lead="Dimensions", text=text)


def _dimensions_of_version(units: ScoreUnits, lead: Lead) -> Point:
    name, weaker = f"Dimensions of {named(lead.version)}", units.overall.comparatives[0]
    if weak := [named(each) for each in lead.weak.dimensions]:
        return Point(lead=name, text=f"{listed(weak, 3)} {'are' if weak[1:] else 'is'} clearly {weaker} than the rest.")
    text = "Each was tested against the same people's mean of the others."
    return Point(lead=name, brief=f"None is clearly {weaker} than the others.", text=text)


def _precision(scored: Scored, leading: Lead) -> Point:
    """Too few people are a finding. Enough are not."""
    overall, units, lead = leading.scores.overall, scored.units.overall, "Enough people?"
    wanted = scored.source.precision or DEFAULT_PRECISION * (units.high - units.low)
    try:
        more = planning.more_for_precision(overall, wanted)
    except Refusal as refusal:
        return Point(lead=lead, text=f"Not for the target of ±{wanted:g}. {refusal}")
    if (reach := means.margin(overall)) is None or more is None:
        reason = "one person shows" if overall.n == 1 else f"{people(overall.n)} with the same score show"
        return Point(lead=lead, text=f"Not yet: {reason} nothing about how much opinions vary.")
    if overall.n < _FEWEST_FOR_PRECISION:
        return Point(lead=lead, text=f"Not yet: {people(overall.n)} show too little about how much opinions vary.")
    rough = " From so few people, that is only a rough guide." * (overall.n < FEW)
    margin = f"With {people(overall.n)}, the score is known to within ±{units.score(reach)}"
    if more:
        text = f"Not yet. {margin}. About {more:,} more would bring that to the target of ±{wanted:g}.{rough}"
        return Point(lead=lead, text=text)
    groups = [group.overall for group in scored.leading.groups.values() if not leading.version]
    loose = " Some groups, taken alone, do not." * any(not 0 < (means.margin(group) or 0) <= wanted for group in groups)
    return Point(lead=lead, brief="Yes.", text=f"{margin}, which meets the target of ±{wanted:g}.{rough}{loose}")


def _dimensions_drawn(scored: Scored, lead: Lead) -> Iterator[Dots]:
    units = scored.units
    if 1 < len(units.factors) <= _MOST_DIMENSIONS:
        marks = (
            meaning.mark(named(units.factor_label(name), 60), summary, units.factors[name])
            for name, summary in lead.scores.factors.items()
        )
        title = f"Dimensions of {named(lead.version)}" if lead.version else "Dimensions"
        yield meaning.on_the_scale(title, scored.scale.instrument, units.answers, marks)


def _groups_drawn(scored: Scored, pooled: str) -> Iterator[Dots]:
    if (breakdown := scored.compared).name:
        units, groups = scored.units.overall, breakdown.largest(_MOST_GROUPS)
        marks = (meaning.mark(named(name), group.overall, units) for name, group in groups.items())
        note = breakdown.left_out(_MOST_GROUPS) + scored.outside(breakdown)
        yield meaning.on_the_scale(f"Score by {breakdown.name}{pooled}", scored.scale.instrument, units, marks, note)
