"""Whether answers agree: between items, within declared pairs, across positions and over time."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Correlation, Skipped
from analysis.psychometrics.results.consistency import (
    FEW_PAIRS,
    Consistency,
    InterItem,
    OrdinalConsistency,
    PairRate,
    Reliability,
    Retest,
    Stability,
)
from analysis.reports import wording
from analysis.reports.charts import plots
from analysis.reports.document import Cell, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.wording import INTERVAL, count, index, interval, item_label, item_wording, named, number, p_phrase
from surveys.sentences import listed


def reliability(results: Results, units: ScoreUnits) -> Iterator[Piece]:
    found = results.reliability
    if isinstance(found, Skipped):
        return
    yield _coefficients(found)
    yield from _ordinal(found)
    rows = (
        [
            item_wording(units.items[key]),
            *map(index, (item.item_total, item.item_rest, item.alpha_if_deleted)),
            bars.ITEM_TOTAL.judge(item.item_total),
        ]
        for key, item in found.items.items()
    )
    columns = ["Item", f"Item-total r ({bars.ITEM_TOTAL})", "Item-rest r", "Alpha without it", "Verdict"]
    note = "Pearson's correlations. The total includes the item; the rest leaves it out."
    yield wording.table("Items against the total", columns, rows, note)
    if found.inter_item.matrix:
        yield _heat_map(found.inter_item, units)


def _coefficients(found: Reliability) -> Table:
    def cells(each: Consistency | Skipped) -> list[Cell]:
        if isinstance(each, Skipped):
            return [None, None, None, None, Verdict(text=each.reason)]
        coefficients = [index(each.alpha), interval(each.alpha_ci, 3), index(each.omega)]
        return [count(len(each.items)), *coefficients, bars.ALPHA.judge(each.alpha)]

    scopes = [("Whole scale", found), *found.factors.items()]
    reasons = [
        f"No omega for {named(name)}: {each.omega_reason}"
        for name, each in scopes
        if isinstance(each, Consistency) and each.omega_reason
    ]
    columns = ["Scale", "Items", f"Cronbach's alpha ({bars.ALPHA})", INTERVAL, "Omega total", "Verdict"]
    note = " ".join([f"From {wording.people(found.n)}, with reversed items turned round.", *reasons])
    return wording.table("Alpha and omega", columns, ([name, *cells(each)] for name, each in scopes), note)


def _ordinal(found: Reliability) -> Iterator[Piece]:
    if isinstance(found.ordinal, Skipped):
        yield Notice(text=f"There is no ordinal alpha or omega. {found.ordinal.reason}")
    elif found.ordinal:
        rows: list[list[Cell]] = []
        notes = [
            "From polychoric correlations. They describe the opinions behind the answers, and run higher than the "
            "reliability of the score itself, which is above."
        ]
        for name, each in [("Whole scale", found), *found.factors.items()]:
            if isinstance(each, Consistency) and isinstance(own := each.ordinal, OrdinalConsistency):
                rows.append([name, index(own.alpha), index(own.omega)])
                notes += [f"No omega for {named(name)}: {own.omega_reason}"] if own.omega_reason else []
        yield wording.table(
            "Ordinal alpha and omega", ["Scale", "Ordinal alpha", "Ordinal omega"], rows, " ".join(notes)
        )


def _heat_map(pairs: InterItem, units: ScoreUnits) -> Sketch:
    """Items of one dimension stand together, so that dimensions show as blocks."""
    factors = [*units.factors, None]
    order = sorted(range(len(pairs.items)), key=lambda at: factors.index(units.items[pairs.items[at]].factor))
    labels = [item_label(units.items[pairs.items[at]]) for at in order]
    matrix = [[pairs.matrix[y][x] for x in order] for y in order]
    description = (
        f"Pearson's correlations run from {number(pairs.min)} to {number(pairs.max)}, with a mean of "
        f"{number(pairs.mean)}. The bar is {bars.INTER_ITEM_LOW.level} to {bars.INTER_ITEM_HIGH.level}."
    )
    if units.factors:
        description += f" Items are in order of dimension: {listed([named(name) for name in units.factors])}."
    lines = ([f"{label} ({at + 1})", *map(number, matrix[at])] for at, label in enumerate(labels))
    data = wording.table("Inter-item correlations", ["Item", *(str(at + 1) for at in range(len(labels)))], lines)
    return Sketch(
        "heat-map", data.title, description, partial(plots.heat_map, labels, matrix), data, fits_a_phone=False
    )


def retest(results: Results, units: ScoreUnits) -> Iterator[Piece]:
    found = results.retest
    if isinstance(found, Skipped):
        return
    scopes: list[tuple[str, Stability | Skipped]] = [("Everyone, pooled", found)]
    if found.conditions:
        scopes += [("Within condition", found.within), *found.conditions.items()]
    columns = ["People", "Pairs", f"Pearson's r ({bars.RETEST_R})", f"ICC(3,1) ({bars.ICC_GOOD})", INTERVAL]
    note = (
        "On each person's own score. ICC(3,1) is the consistency of one measurement, ICC(3,k) that of the mean of "
        "both, and ICC(2,1) the absolute agreement of one."
    )
    if found.conditions:
        note += " Pooling conditions that differ inflates all of them, so go by the figures within condition."
    if any(isinstance(each, Stability) and each.n < FEW_PAIRS for _, each in scopes):
        note += f" Figures from under {FEW_PAIRS} pairs are provisional."
    rows = [[name, *_stability(each)] for name, each in scopes]
    if isinstance(found.within, Stability):
        rows[0][-1] = Verdict(text="See within condition")
    yield wording.table("Test-retest reliability", [*columns, "ICC(3,k)", "ICC(2,1)", "Verdict"], rows, note)
    yield Paragraph(text=_drift(found, units))
    if found.counts:
        yield _scatter(found, units)


def _stability(each: Stability | Skipped) -> list[Cell]:
    if isinstance(each, Skipped):
        return [*[None] * 6, Verdict(text=each.reason)]
    single = [index(each.icc3.value), interval(each.icc3.ci)]
    others = [index(each.icc3k.value), index(each.icc2.value)]
    return [count(each.n), index(each.pearson.r), *single, *others, bars.stability(each.icc3.value)]


def _drift(found: Retest, units: ScoreUnits) -> str:
    first, second = (units.overall.score(wave.mean) for wave in (found.test, found.retest))
    text = f"The mean was {first} in wave {named(found.waves[0])} and {second} in wave {named(found.waves[1])}."
    if isinstance(found.paired_t, Skipped):
        return f"{text} {found.paired_t.reason}"
    t = found.paired_t
    tests = [f"paired t({t.df:,.0f}) = {number(t.t)}, {p_phrase(t.p)}"]
    tests += [] if isinstance(found.wilcoxon, Skipped) else [f"Wilcoxon signed-rank {p_phrase(found.wilcoxon.p)}"]
    gap = f"first minus second, {INTERVAL} {interval(t.ci, units.overall.decimals, 'signed')}"
    return f"{text} They are {'' if bars.P.met(t.p) else 'not '}clearly different ({gap}; {'; '.join(tests)})."


def _scatter(found: Retest, units: ScoreUnits) -> Sketch:
    middles = [(low + high) / 2 for low, high in pairwise(found.edges)]
    points = [
        (middles[first], middles[second], amount)
        for first, row in enumerate(found.counts)
        for second, amount in enumerate(row)
        if amount
    ]
    lines = ([units.overall.score(first), units.overall.score(second), count(n)] for first, second, n in points)
    data = wording.table("Test against retest", ["First score, about", "Second score, about", "People"], lines)
    description = (
        f"The two scores of {wording.people(found.n)}; a larger circle holds more people. "
        "Those on the dashed line scored about the same both times."
    )
    return Sketch(
        "scatter", data.title, description, partial(plots.test_against_retest, points, units.overall.limits), data
    )


def answering(results: Results) -> Iterator[Piece]:
    """Order effects and inconsistent pairs."""
    effects = results.order_effects
    if not isinstance(effects, Skipped):
        yield from wording.cautions(effects.cautions)
        if isinstance(effects.overall, Skipped):
            yield Notice(text=effects.overall.reason)
        rows: list[list[Cell]] = []
        if isinstance(effects.overall, Correlation):
            rows.append(_order_row("All items", effects.overall, effects.overall.p, bars.P.met(effects.overall.p)))
        rows += [_order_row(key, each, each.p_holm, each.clear) for key, each in effects.items.items()]
        note = "The correlation of the position at which an item was shown with its answer. Items' p is Holm-adjusted."
        yield wording.table("Order effects", ["Item", "Pearson's r", INTERVAL, "p", "Verdict"], rows, note)
    if results.pairs:
        yield inconsistent_pairs(results.pairs)


def _order_row(name: str, effect: Correlation, p: float, clear: bool) -> list[Cell]:
    verdict = Verdict(text="Position matters", tone="caution") if clear else Verdict(text="No clear effect")
    return [name, number(effect.r), interval(effect.ci), wording.p_value(p), verdict]


def inconsistent_pairs(pairs: Sequence[PairRate]) -> Table:
    rows = (
        [
            " and ".join(map(named, pair.items)),
            pair.kind.capitalize(),
            count(pair.inconsistent),
            wording.percent(pair.rate),
        ]
        for pair in pairs
    )
    note = "A pair that many people answer inconsistently points to its wording, not to careless people."
    return wording.table("Inconsistent pairs", ["Items", "Meant to be", "People inconsistent", "Share"], rows, note)
