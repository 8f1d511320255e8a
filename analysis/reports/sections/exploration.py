"""Exploratory factor analysis."""

from collections.abc import Iterator
from functools import partial

from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.structure import Efa
from analysis.reports import wording
from analysis.reports.charts import canvas, plots, rows
from analysis.reports.document import Notice, Paragraph, Table
from analysis.reports.outline import Piece, Sketch
from analysis.reports.sections import bars
from analysis.reports.sections.scored import ScoreUnits
from analysis.reports.wording import count, index, item_label, item_wording, number
from surveys.sentences import counted

_MOST_EIGENVALUES = 20
_MOST_COLUMNS = 8


def exploration(efa: Efa | Skipped, units: ScoreUnits) -> Iterator[Piece]:
    if isinstance(efa, Skipped):
        return
    bartlett = f"χ²({efa.bartlett.df:,}) = {number(efa.bartlett.chi2, 1)}, {wording.p_phrase(efa.bartlett.p)}"
    yield Paragraph(
        text=f"Among {wording.people(efa.n)}, the Kaiser-Meyer-Olkin measure is {index(efa.kmo)} (bar {bars.KMO}), and "
        f"Bartlett's test gives {bartlett}. Parallel analysis finds {counted(efa.parallel_factors, 'factor')}, "
        f"and Kaiser's rule {efa.kaiser_factors}."
    )
    yield _scree(efa)
    if efa.extraction:
        yield Notice(text=efa.extraction.reason, tone="caution")
        return
    names = [f"Factor {at + 1}" for at in range(efa.factors)]
    yield _loadings_chart(efa, units, names)
    for start in range(0, efa.factors, _MOST_COLUMNS):
        yield _loadings(efa, units, names, slice(start, start + _MOST_COLUMNS))
    if 1 < efa.factors <= _MOST_COLUMNS:
        lines = (
            [name, wording.percent(share, 1), *map(number, row)]
            for name, share, row in zip(names, efa.variance_explained, efa.factor_correlations, strict=True)
        )
        yield wording.table("Factors and their correlations", ["Factor", "Variance explained", *names], lines)


def _scree(efa: Efa) -> Sketch:
    pairs = enumerate(zip(efa.eigenvalues, efa.parallel_line, strict=True), 1)
    lines = ([count(at), index(value), index(chance)] for at, (value, chance) in pairs)
    data = wording.table("Eigenvalues", ["Factor", "Eigenvalue", "Chance, 95th percentile"], lines)
    description = (
        "A factor is worth keeping while it lies above the dashed line, which random answers would reach one time in "
        f"twenty. Here that is true of {counted(efa.parallel_factors, 'factor')}."
    )
    drawing = partial(plots.scree, efa.eigenvalues[:_MOST_EIGENVALUES], efa.parallel_line[:_MOST_EIGENVALUES])
    return Sketch("scree", "Scree plot", description, drawing, data)


def _loadings_chart(efa: Efa, units: ScoreUnits, names: list[str]) -> Sketch:
    def place(key: str) -> tuple[int, float]:
        sizes = [abs(loading) for loading in efa.loadings[key]]
        return sizes.index(max(sizes)), -max(sizes)

    keys = sorted(efa.loadings, key=place)
    series = {
        name: [rows.Dot(efa.loadings[key][at]) for key in keys] for at, name in enumerate(names[: canvas.MAX_SERIES])
    }
    values = [loading for row in efa.loadings.values() for loading in row]
    limits = min(0, min(values) - 0.05), max(1, max(values) + 0.05)
    level = bars.EFA_LOADING.level
    description = f"Items are grouped by the factor they load on most. The dashed line is the bar of {level}."
    if len(series) < len(names):
        description += f" Only the first {len(series)} factors are drawn."
    labels = [item_label(units.items[key]) for key in keys]
    drawing = partial(rows.dots, labels, series, limits, "Pattern loading", marks=(-level, level))
    return Sketch("loadings", "Loadings", description, drawing)


def _loadings(efa: Efa, units: ScoreUnits, names: list[str], shown: slice) -> Table:
    lines = (
        [
            item_wording(units.items[key]),
            *map(index, loadings[shown]),
            index(efa.communalities[key]),
            bars.EFA_LOADING.judge(max(map(abs, loadings))),
        ]
        for key, loadings in efa.loadings.items()
    )
    note = (
        f"Principal axis factoring{' of polychoric correlations' * efa.polychoric}"
        f"{' with promax rotation' if efa.factors > 1 else ''}. An item's largest loading "
        f"should be {bars.EFA_LOADING} in size. Communalities are from the unrotated solution."
    )
    return wording.table("Pattern loadings", ["Item", *names[shown], "Communality", "Verdict"], lines, note)
