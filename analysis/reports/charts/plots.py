"""Charts with two scales: the heat map, the scree plot, test against retest, trends and each person's line."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import ceil, sqrt
from typing import TYPE_CHECKING

from analysis.reports.charts import canvas
from analysis.reports.charts.rows import Dot

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEGIBLE_CELL = 15
_LEGIBLE_LABEL = 9
_ROOM_FOR_A_VALUE = 40
_STEPS = [step / 10 for step in range(-10, 11)]


def heat_map(labels: Sequence[str], correlations: Sequence[Sequence[float | None]]) -> Figure:
    """The lower triangle, with a column numbered after each row. Cells show their value while there is room."""
    left = canvas.label_margin([f"{label} (00)" for label in labels], canvas.width() * 0.42)
    side = min(canvas.width() - left - 4, 40 * len(labels))
    cell = side / len(labels)
    pitch = max(cell, 2 * canvas.LINE_HEIGHT + 1) if cell >= _LEGIBLE_CELL else cell
    key = [-1, -0.5, 0, 0.5, 1]
    names = [f"r = {value:g}".replace("-", "−") for value in key]
    figure, axes = canvas.new_axes(
        pitch * len(labels), left=left, right=canvas.width() - left - side, top=22, bottom=26
    )
    canvas.add_legend(figure, names, canvas.diverging([(value + 1) / 2 for value in key]), "sssss")
    shown = range(0, len(labels), 1 if cell >= _LEGIBLE_LABEL else 5)
    canvas.label_rows(axes, [f"{label} ({row + 1})" if row in shown else "" for row, label in enumerate(labels)])
    for x in shown:
        axes.text(x, len(labels) - 0.5 + 7 / pitch, str(x + 1), ha="center", va="center_baseline", size=7)
    cells = [(x, y, r) for y, row in enumerate(correlations) for x, r in enumerate(row[:y]) if r is not None]
    # One path for each shade keeps a 200-item map small.
    for step, colour in zip(_STEPS, canvas.diverging([(step + 1) / 2 for step in _STEPS]), strict=True):
        if alike := [(x, y) for x, y, r in cells if round(r * 10) == round(step * 10)]:
            xs = [end for x, _ in alike for end in (x - 0.47, x + 0.47, float("nan"))]
            ys = [y for _, y in alike for _ in range(3)]
            axes.plot(xs, ys, color=colour, linewidth=pitch * 0.94, solid_capstyle="butt")
    for x, y, r in cells if cell >= _LEGIBLE_CELL else []:
        words = f"{r:z.2f}".replace("0.", ".").replace("-", "−")
        axes.text(x, y, words, ha="center", va="center_baseline", size=6.4, color=canvas.ink_on((round(r, 1) + 1) / 2))
    axes.set_xlim(-0.5, len(labels) - 0.5)
    axes.set_axis_off()
    return figure


def scree(eigenvalues: Sequence[float], chance: Sequence[float]) -> Figure:
    names = ["These answers", "Chance (parallel analysis)"]
    figure, axes = canvas.new_axes(130, left=38, top=canvas.legend_height(names))
    canvas.add_legend(figure, names)
    for values, colour, style in zip((eigenvalues, chance), canvas.COLOURS, ("o-", "s--"), strict=False):
        axes.plot(range(1, len(values) + 1), values, style, color=colour, markersize=3.2, linewidth=1)
    axes.set(xlabel="Factor", ylabel="Eigenvalue", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y")
    return figure


def test_against_retest(points: Sequence[tuple[float, float, int]], limits: tuple[float, float]) -> Figure:
    """Each point is a pair of scores and how many people gave it, which sets its area."""
    figure, axes = canvas.new_axes(220, left=38)
    first, second, people = zip(*points, strict=True)
    unit = min(14, 120 / sqrt(len(points)) / max(people) * 4)
    axes.plot(limits, limits, "--", color=canvas.MUTED, linewidth=0.8)
    sizes = [max(unit * count, 1) for count in people]
    axes.scatter(first, second, sizes, color=canvas.COLOURS[0], alpha=0.6, linewidths=0, clip_on=False)
    axes.set(xlabel="First score", ylabel="Second score", xlim=limits, ylim=limits)
    axes.locator_params(nbins=7, steps=[1, 2, 5, 10])
    axes.grid()
    return figure


def trend(
    levels: Sequence[str],
    series: Mapping[str, Sequence[Dot | None]],
    limits: tuple[float, float],
    axis: str,
    across: str,
) -> Figure:
    """A line for each series, across a variable's levels."""
    legend = list(series) if len(series) > 1 else []
    figure, axes = canvas.new_axes(130, left=38, top=canvas.legend_height(legend))
    canvas.add_legend(figure, legend)
    for index, (each, colour, marker) in enumerate(zip(series.values(), canvas.COLOURS, canvas.MARKERS, strict=False)):
        shift = (index - (len(series) - 1) / 2) * 0.012 * min(len(levels), 8)
        _line(axes, [(x + shift, dot) for x, dot in enumerate(each) if dot], colour, marker)
    _label_levels(axes, levels, limits, axis, across)
    return figure


def panels(
    versions: Sequence[str],
    series: Mapping[str, Sequence[Dot | None]],
    limits: tuple[float, float],
    written: Callable[[float], object],
) -> Figure:
    """A panel for each series, all on one scale. `written` gives a value's label."""
    columns = min(len(series), 1 if canvas.width() == canvas.PHONE_WIDTH else 2)
    title, plot, below, left = 18 * (len(series) > 1) + 6, 80 if len(series) > 1 else 120, 20, 28
    width, height = canvas.width(), ceil(len(series) / columns) * (title + plot + below) + 8
    figure, room = canvas.new_figure(height), width / columns - left - 10
    for place, (name, each) in enumerate(series.items()):
        row, column = divmod(place, columns)
        bottom = height - (row + 1) * (title + plot + below) + below
        axes = figure.add_axes((column / columns + left / width, bottom / height, room / width, plot / height))
        if len(series) > 1:
            axes.text(0, 1 + 8 / plot, canvas.fitted(name, room / 1.1), transform=axes.transAxes, size=9.5)
        placed = [(x, dot) for x, dot in enumerate(each) if dot]
        _line(axes, placed, canvas.COLOURS[0], "o")
        for x, dot in placed if room / len(versions) > _ROOM_FOR_A_VALUE else ():
            # Beside the mark, on the side that the line leaves free.
            rises = any(after and after.value > dot.value for after in each[x + 1 : x + 2])
            y = dot.value + (-6 if rises else 6) / plot * (limits[1] - limits[0])
            axes.text(x + 4 * len(versions) / room, y, str(written(dot.value)), va="center_baseline", size=7.5)
        _label_levels(axes, versions, limits, "", "")
        axes.locator_params(axis="y", nbins=5)
    return figure


def _line(axes: Axes, placed: Sequence[tuple[float, Dot]], colour: str, marker: str) -> None:
    if spans := [(x, *dot.interval) for x, dot in placed if dot.interval]:
        axes.vlines(*zip(*spans, strict=True), color=colour, linewidth=1)
    xs, values = [x for x, _ in placed], [dot.value for _, dot in placed]
    axes.plot(xs, values, marker=marker, color=colour, markersize=4.6, linewidth=1.2, clip_on=False)


def paired(
    levels: Sequence[str],
    lines: Sequence[Sequence[float]],
    means: Sequence[float],
    limits: tuple[float, float],
    axis: str,
    across: str,
) -> Figure:
    """A thin line for each person across the levels, under the line of the means."""
    from matplotlib.collections import LineCollection

    figure, axes = canvas.new_axes(150, left=38)
    faint = min(0.6, 2.5 / sqrt(len(lines)))
    people = LineCollection([list(enumerate(line)) for line in lines], colors=canvas.MUTED, linewidths=0.6, alpha=faint)
    axes.add_collection(people)
    axes.plot(means, marker="o", color=canvas.COLOURS[1], markersize=5, linewidth=2, clip_on=False)
    _label_levels(axes, levels, limits, axis, across)
    return figure


def _label_levels(axes: Axes, levels: Sequence[str], limits: tuple[float, float], axis: str, across: str) -> None:
    # Past six levels only some are named, the last always.
    named = range(len(levels) - 1, -1, -(1 + (len(levels) - 1) // 6))
    axes.set_xticks(named, [canvas.fitted(levels[x], axes.bbox.width / len(named) - 6) for x in named])
    axes.set(xlim=(-0.5, len(levels) - 0.5), ylim=limits, xlabel=across, ylabel=axis)
    axes.locator_params(axis="y", nbins=7, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
