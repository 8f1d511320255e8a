"""Whether a score means the same in each group. Where it does not, every comparison of those groups says so."""

from collections.abc import Iterator

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Difference, Skipped
from analysis.psychometrics.results.invariance import (
    CFI_MARGIN,
    ITEM_ALPHA,
    DifferingItem,
    Invariance,
    NotChecked,
    Step,
)
from analysis.reports import wording
from analysis.reports.document import Cell, Notice, Paragraph, Point, Table, Verdict
from analysis.reports.outline import Piece
from analysis.reports.sections import bars
from analysis.reports.sections.confirmation import fit_verdict
from analysis.reports.sections.scored import Scored, column_name, group_name
from analysis.reports.source import Source
from analysis.reports.wording import GAP_COLUMNS, INTERVAL, count, index, interval, item_name, named, number, p_value
from surveys.instruments.schema import Item, Translation
from surveys.sentences import counted, listed

_STEPS = {
    "configural": "Configural: same structure",
    "metric": "Metric: equal loadings",
    "scalar": "Scalar: equal intercepts too",
    "partial": "Partial: differing items freed",
}
_MOST_PAIRS = 45
_MOST_IN_TABLE = 120
"""Rows of items by groups."""


def check_of(results: Results, column: str) -> Invariance | NotChecked | None:
    """A comparison of some of a column's groups is named "chosen COLUMN"."""
    checks = results.invariance_by_column
    return checks.get(column) or checks.get(column.removeprefix("chosen "))


def doubtful(results: Results) -> dict[str, Invariance]:
    """By column, the checks that speak against comparing its groups' scores."""
    checks = results.invariance_by_column.items()
    return {column: found for column, found in checks if isinstance(found, Invariance) and not found.alike}


def verdict(found: Invariance | NotChecked) -> Verdict:
    if isinstance(found, Skipped):
        return Verdict(text=f"Not checked. {found.reason}")
    if found.alike:
        return Verdict(text="The scale works alike in these groups", tone="good")
    if found.differing:
        text = f"{counted(len(found.differing), 'item works', 'items work')} differently in these groups"
    elif found.level == "none":
        text = "No model of the scale holds in all of these groups"
    else:
        text = "The scale works differently in these groups, though no one item can be blamed"
    return Verdict(text=text, tone="caution")


def differing_items(scored: Scored) -> set[str]:
    return {key for found in doubtful(scored.scale.results).values() for key in found.differing}


def _doubt(found: Invariance) -> str:
    return f"{verdict(found)}, so a gap between their scores may come from the scale and not from the system."


def warnings(scored: Scored, only: str | None = None) -> Iterator[Notice]:
    """To stand before tables that compare the groups of one column, or of any."""
    results = scored.scale.results
    for column, found in doubtful(results).items():
        if not only or found is check_of(results, only):
            yield Notice(text=f"By {column_name(scored.source, column)}: {_doubt(found)}", tone="caution")


def glance(source: Source, results: Results) -> Iterator[list[Cell]]:
    """Rows of the main checks."""
    for column, found in results.invariance_by_column.items():
        check = f"Measurement invariance by {column_name(source, column)}: last step that holds"
        yield [check, None if isinstance(found, Skipped) else found.level.capitalize(), "Scalar", verdict(found)]


def on_page_one(scored: Scored, found: Invariance, pair: Difference | None, most: int) -> Point:
    """What follows the sentence about a pair of groups: the doubt, the gap without the items, and `most` of them."""
    text = _doubt(found)
    if rest := _gap_without(found, pair):
        units, sides = scored.units.overall, (group_name(rest.a), group_name(rest.b))
        text += f" Without {'it' if len(found.differing) == 1 else 'them'}, "
        if rest.clear:
            lower, higher = sides[::-1] if rest.difference > 0 else sides
            text += f"the score is clearly lower for {lower} than for {higher}"
        else:
            text += f"{sides[0]} and {sides[1]} are not clearly different"
        text += f" ({sides[0]} minus {sides[1]}: {units.gap(rest)})."
    entries = [_described(scored, found, item_id) for item_id in found.differing[:most]]
    if more := found.differing[most:]:
        entries.append(f"Also {listed([named(item_name(scored.units.items[each])) for each in more], 8)}.")
    return Point(lead="Comparable?", text=text, entries=tuple(entries))


def _gap_without(found: Invariance, pair: Difference | None) -> Difference | None:
    """Of that pair of groups if both were checked, or else of the checked pair that is furthest apart."""
    same = [each for each in found.without if pair and {each.a, each.b} == {pair.a, pair.b}]
    return max(same or found.without, key=lambda each: abs(each.difference), default=None)


def _described(scored: Scored, found: Invariance, item_id: str) -> str:
    """The item, its wording in the groups that it sets furthest apart, and how it does so."""
    item, measured = scored.units.items[item_id], found.items.get(item_id)
    sides, how = _how(scored, item_id, measured) if measured else (list(found.groups)[:2], "")
    words = {side: _wording(scored, item, side) for side in sorted(sides, key=list(found.groups).index)}
    quotes = {side: f"“{named(text.rstrip('.'), 150)}”" for side, text in words.items()}
    if len(set(words.values())) == 1:
        return f"{named(item_name(item))}, {quotes[sides[0]]}{how}"
    return f"{named(item_name(item))}, {' and '.join(f'{text} ({named(side)})' for side, text in quotes.items())}{how}"


def _wording(scored: Scored, item: Item, group: str) -> str:
    """A group that is named for a language read the translation into it."""
    own = scored.scale.instrument.translations.get(group.lower(), Translation()).items
    return (own | scored.scale.translations.get(group, {})).get(item.id) or item.text


def _how(scored: Scored, item_id: str, measured: DifferingItem) -> tuple[list[str], str]:
    """By the intercept or by the loading, whichever moves the answers more. Both are in points of the answer."""
    sign = -1 if scored.units.items[item_id].reverse else 1
    answers = {name: sign * each.answer for name, each in measured.groups.items()}
    loadings = {name: each.loading for name, each in measured.groups.items()}
    values = max(answers, loadings, key=lambda each: max(each.values()) - min(each.values()))
    low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    if values is loadings:
        return [low, high], f": follows the other items less for {group_name(low)} than for {group_name(high)}."
    gap = scored.units.answers.score(values[high] - values[low])
    return [low, high], f": answered {gap} lower for {group_name(low)} than for {group_name(high)}, all else equal."


def invariance(scored: Scored) -> Iterator[Piece]:
    checks = scored.scale.results.invariance_by_column
    if any(isinstance(found, Invariance) for found in checks.values()):
        yield Paragraph(
            text="Groups' scores can be compared only if people who are alike in what the scale measures give alike "
            "answers, whatever their group. A translation or a word that one group reads differently breaks that."
        )
    for column, found in checks.items():
        by, judged = column_name(scored.source, column), verdict(found)
        yield Notice(text=f"By {by}: {judged.text.rstrip('.')}.", tone=judged.tone)
        if isinstance(found, Invariance):
            yield from _in_full(scored, found, by)


def _in_full(scored: Scored, found: Invariance, by: str) -> Iterator[Piece]:
    notes = list(found.cautions)
    if found.left_out:
        notes.append(f"Not checked, for having too few people: {listed([*map(group_name, found.left_out)], 8)}.")
    if found.unresolved:
        where = f" of {listed([*map(named, found.unresolved)])}" if found.model == "correlated" else ""
        notes.append(
            f"The last two items{where} that are held equal differ too, but two cannot show which is at fault."
        )
    yield from wording.cautions(notes)
    yield _models(scored, found, by)
    if found.differing:
        yield from _items(scored, found, by)
    if found.without:
        yield _without(scored, found, by)
    if any(group.latent for group in found.groups.values()):
        yield _latent(found, by)
    yield _groups(found, by)


def _models(scored: Scored, found: Invariance, by: str) -> Table:
    rows: list[list[Cell]] = []
    for name, title in _STEPS.items():
        step = getattr(found, name)
        if isinstance(step, Step) and step.status == "ok":
            figures = [number(step.chi2), count(step.df), *map(index, (step.cfi, step.rmsea, step.srmr))]
            change = [number(step.cfi_change, 4), p_value(step.test.p) if step.test else None]
            holds = Verdict(text="Holds", tone="good") if step.holds else Verdict(text="Fails", tone="caution")
            rows.append([title, *figures, *change, fit_verdict(step) if name == "configural" else holds])
        elif step:
            rows.append([title, *[None] * 7, Verdict(text=step.reason, tone="caution")])
    model = "the correlated-factors model" if found.model == "correlated" else "the one-factor model"
    if found.model == "one_factor" and len(scored.units.factors) > 1:
        model += ", since the correlated one cannot be trusted in every group"
    note = (
        f"Maximum likelihood, on {model}. Each step is set against the one above, and the partial model against the "
        f"configural one. A step fails when CFI falls by more than {CFI_MARGIN}; p is of the χ² difference. A few "
        "items can differ inside that margin, so each is tested as well."
    )
    columns = ["Model", "χ²", "df", "CFI", "RMSEA", "SRMR", "CFI change", "p", "Verdict"]
    return wording.table(f"Invariance models by {by}", columns, rows, note)


def _items(scored: Scored, found: Invariance, by: str) -> Iterator[Table]:
    units = scored.units
    tests: list[list[Cell]] = []
    for item_id in found.differing:
        test = found.items.get(item_id)
        figures = [number(test.chi2), count(test.df), p_value(test.p_holm)] if test else [None] * 3
        tests.append([_described(scored, found, item_id), *figures])
    note = (
        f"Score tests, Holm-adjusted at {ITEM_ALPHA}. The clearest item's loading and intercept were freed, and the "
        "rest tested again. With thousands of people even a tiny difference is clear, so look at its size."
    )
    yield wording.table(f"Items that differ by {by}", ["Item", "χ²", "df", "Adjusted p"], tests, note)
    rows = [
        [
            named(item_name(units.items[item_id])) + " (reversed)" * units.items[item_id].reverse,
            named(name),
            units.answers.score(each.answer),
            None if name == found.reference else units.answers.change(each.shift),
            number(each.loading),
        ]
        for item_id, item in found.items.items()
        for name, each in item.groups.items()
    ]
    note = (
        "From the partial model. The expected answer is that of someone who is average in what the scale measures. "
        f"The loading is how far it moves for one standard deviation of that, as in {group_name(found.reference)}."
    )
    if len(rows) > _MOST_IN_TABLE:
        note += f" The first {_MOST_IN_TABLE} of {len(rows):,} rows are shown."
    columns = ["Item", "Group", "Expected answer", f"Against {group_name(found.reference)}", "Loading"]
    if rows:
        yield wording.table(f"How the items differ by {by}", columns, rows[:_MOST_IN_TABLE], note)


def _without(scored: Scored, found: Invariance, by: str) -> Table:
    units, pairs = scored.units.overall, sorted(found.without, key=lambda pair: -abs(pair.difference))
    full = {(pair.a, pair.b): units.change(pair.difference) for pair in scored.findings.groups.get(found.column, ())}
    rows = (
        [
            f"{named(pair.a)} − {named(pair.b)}",
            full.get((pair.a, pair.b)),
            *units.gap_cells(pair),
            wording.clarity(pair),
        ]
        for pair in pairs[:_MOST_PAIRS]
    )
    cut = f" The {_MOST_PAIRS} largest of {len(pairs):,} pairs are shown." if len(pairs) > _MOST_PAIRS else ""
    note = f"The other items, scored by the same rule and on the same range. Welch's t-test.{cut}"
    columns = ["Groups", "With all items", "Without them", *GAP_COLUMNS[1:], "Verdict"]
    return wording.table(f"Differences by {by} without those items", columns, rows, note)


def _latent(found: Invariance, by: str) -> Table:
    rows = (
        [
            f"{named(name)} − {named(found.reference)}",
            named(factor),
            number(each.estimate),
            interval(each.ci, 2, "signed"),
            p_value(each.p),
        ]
        for name, group in found.groups.items()
        for factor, each in group.latent.items()
    )
    basis = found.partial or found.scalar
    note = (
        f"Under the {'partial' if found.partial else 'scalar'} model, in standard deviations of "
        f"{group_name(found.reference)}, with reversed items turned round. p is not adjusted."
    )
    if isinstance(basis, Step) and not basis.holds:
        note += " That model fails its step, so treat these as provisional."
    columns = ["Groups", "Factor", "Difference", INTERVAL, "p"]
    return wording.table(f"Latent mean differences by {by}", columns, rows, note)


def _groups(found: Invariance, by: str) -> Table:
    rows: list[list[Cell]] = []
    for name, group in found.groups.items():
        fit = group.fit
        figures = [number(fit.chi2), count(fit.df), *map(index, (fit.cfi, fit.rmsea, fit.srmr))] if fit else [None] * 5
        rows.append([named(name), count(group.n), index(group.alpha), index(group.omega), *figures])
    columns = ["Group", "People", f"Alpha ({bars.ALPHA})", "Omega", "χ²", "df", "CFI", "RMSEA", "SRMR"]
    note = "The fit is that of the configural model in the group alone."
    return wording.table(f"The scale in each group, by {by}", columns, rows, note)


def methods(source: Source) -> Iterator[str]:
    """Sentences for the methods paragraph, about the main scale."""
    checks = source.scales[0].results.invariance_by_column
    names = {column: column_name(source, column) for column in checks}
    done = {names[column]: found for column, found in checks.items() if isinstance(found, Invariance)}
    if done:
        yield (
            "Measurement invariance was tested by configural, metric and scalar multi-group models (Meredith, 1993), "
            "fitted by maximum likelihood; a step failed when CFI fell by more than .01 (Cheung & Rensvold, 2002). "
            "Items whose loading or intercept differed were found by successive score tests, Holm-adjusted at .01, "
            "and freed in a partial model (Byrne et al., 1989)."
        )
    for by, found in done.items():
        model = "correlated-factors" if found.model == "correlated" else "one-factor"
        level = "no model held" if found.level == "none" else f"{found.level} invariance held"
        items = f", and {counted(len(found.differing), 'item')} differed" if found.differing else ""
        yield f"Across {by} ({len(found.groups)} groups, {model} model), {level}{items}."
    if rest := [names[column] for column, found in checks.items() if isinstance(found, Skipped)]:
        yield f"Measurement invariance across {listed(rest)} was not checked."
