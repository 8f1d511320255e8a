"""Building a new scale: what experts made of a pool, and what a derivation kept of it."""

from collections.abc import Iterator
from functools import partial

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.development import ContentValidity, Derivation
from analysis.reports import wording
from analysis.reports.charts import rows
from analysis.reports.document import Cell, Figure, Figures, Notice, Paragraph, Table, Verdict
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.wording import count, index, item_label, item_wording, named, number
from surveys.sentences import counted, listed

CONTENT_METHOD = (
    "Experts rated each item's relevance on five points. An item's content validity index (I-CVI) is the share who "
    "chose the top two; the scale's (S-CVI) is given as the mean I-CVI and as the share of items that every expert "
    "found relevant (Polit & Beck, 2006). The content validity ratio is given too (Lawshe, 1975)."
)
DERIVATION_METHOD = (
    "The scale was derived by splitting the responses at random (Chen & Eickhoff, 2024). The smaller part was "
    "explored by principal axis factoring with promax rotation (Hendrickson & White, 1964). Items were dropped for a "
    "loading under 0.4 in size, a gap under 0.15 to the next loading, two loadings over 0.4, or a communality under "
    "0.4, and the model refitted until stable. It was confirmed on the held-out part by maximum likelihood, whose "
    "standardised loadings became the weights."
)


def content_validity(found: ContentValidity | Skipped, units: ScoreUnits) -> Iterator[Piece]:
    if isinstance(found, Skipped):
        yield Notice(text=found.reason)
        return
    kept = sum(item.kept for item in found.items.values())
    yield Figures(
        figures=(
            Figure(label="Experts", value=count(found.experts)),
            Figure(
                label="Items kept",
                value=count(kept),
                detail=f"Of {len(found.items)}, at an I-CVI of {found.cutoff:g} or more.",
            ),
        )
    )
    yield from wording.cautions(found.cautions)
    yield _scale_indices(found)
    yield _item_indices(found, units)
    ranked = sorted(found.items, key=lambda key: -found.items[key].i_cvi)
    series = {"": [rows.Dot(found.items[key].i_cvi) for key in ranked]}
    labels = [item_label(units.items[key]) for key in ranked]
    description = f"{kept} of {counted(len(ranked), 'item')} reach the dashed cut-off of {found.cutoff:g}."
    yield Sketch(
        "i-cvi",
        "Relevance of each item",
        description,
        partial(rows.dots, labels, series, (0, 1), "I-CVI", marks=[found.cutoff]),
    )


def _scale_indices(found: ContentValidity) -> Table:
    indices = [
        ("S-CVI average, whole pool", found.s_cvi_average, bars.S_CVI_AVERAGE),
        ("S-CVI universal agreement, whole pool", found.s_cvi_universal, bars.S_CVI_UNIVERSAL),
        ("S-CVI average, kept items", found.kept_s_cvi_average, bars.S_CVI_AVERAGE),
        ("S-CVI universal agreement, kept items", found.kept_s_cvi_universal, bars.S_CVI_UNIVERSAL),
    ]
    lines: list[list[Cell]] = [[name, number(value, 4), str(bar), bar.judge(value)] for name, value, bar in indices]
    note = "Universal agreement gets harder to reach with every expert added."
    return wording.table("The scale as a whole", ["Index", "Value", "Bar", "Verdict"], lines, note)


def _item_indices(found: ContentValidity, units: ScoreUnits) -> Table:
    rated = any(item.clarity is not None for item in found.items.values())
    lines = (
        [
            item_wording(units.items[key]),
            f"{item.agreeing} of {item.experts}",
            index(item.i_cvi),
            number(item.cvr),
            *([number(item.clarity)] if rated else []),
            Verdict(text="Keep", tone="good") if item.kept else Verdict(text="Drop or reword", tone="caution"),
        ]
        for key, item in found.items.items()
    )
    columns = [
        "Item",
        "Found it relevant",
        f"I-CVI (≥\u00a0{found.cutoff:g})",
        "Lawshe's CVR",
        *["Clarity, 1 to 5"] * rated,
        "Verdict",
    ]
    return wording.table("Items", columns, lines)


def derivation(found: Derivation | Skipped, units: ScoreUnits) -> Iterator[Piece]:
    if isinstance(found, Skipped):
        yield Notice(text=f"No scale was derived. {found.reason}", tone="caution")
        return
    kept = sum(map(len, found.factors.values()))
    yield Figures(
        figures=(
            Figure(label="Items kept", value=count(kept), detail=f"Of {len(units.items)} in the pool."),
            Figure(
                label="Factors", value=count(len(found.factors)), detail=listed([named(name) for name in found.factors])
            ),
            Figure(label="People explored", value=count(found.explored), detail="To choose the items."),
            Figure(label="People held out", value=count(found.confirmed), detail="To confirm and weight them."),
        )
    )
    yield from wording.cautions(found.cautions)
    yield _drop_log(found, units) if found.dropped else Paragraph(text="No item was dropped.")
    if isinstance(found.instrument, Skipped):
        yield Notice(text=f"No instrument can be published. {found.instrument.reason}", tone="caution")
    else:
        lines = ([item_wording(item), item.factor, index(item.weight)] for item in found.instrument.items)
        note = "The score is the weighted sum of the answers, scaled from 0 to 1."
        if len(weights := found.instrument.scoring.factor_weights) > 1:
            each = [f"{named(name)} {index(weight)}" for name, weight in weights.items()]
            note += f" Each item's weight is multiplied by its factor's: {listed(each, len(each))}."
        yield wording.table(
            f"The new instrument: {named(found.instrument.name, 100)}", ["Item", "Factor", "Weight"], lines, note
        )


def _drop_log(found: Derivation, units: ScoreUnits) -> Table:
    lines = (
        [
            item_wording(units.items[each.item]),
            count(each.round),
            each.reason,
            ", ".join(str(number(loading)) for loading in each.loadings) or None,
            number(each.communality),
        ]
        for each in found.dropped
    )
    note = "Round 0 comes before the first factor analysis." * any(not each.round for each in found.dropped)
    return wording.table(
        "Why each item was dropped", ["Item", "Round", "Reason", "Loadings", "Communality"], lines, note
    )
