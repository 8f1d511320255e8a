"""Charts with one row per dimension or item."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from analysis.reports.charts import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LINES = 4


@dataclass(frozen=True)
class Dot:
    value: float
    interval: tuple[float, float] | None = None


def _frame(labels: Sequence[str], legend: Sequence[str], pitch: float, axis: str) -> tuple[Figure, Axes]:
    """Rows are `pitch` points apart, or more if their labels need it."""
    left = canvas.label_margin(labels, canvas.width() * 0.55)
    lines = max(len(canvas.wrapped(label, left - 8, _MOST_LINES)) for label in labels)
    height = max(pitch, lines * canvas.LINE_HEIGHT + 4) * len(labels)
    figure, axes = canvas.new_axes(height, left=left, top=canvas.legend_height(legend))
    canvas.label_rows(axes, labels)
    axes.set_xlabel(axis)
    return figure, axes


def _offsets(count: int) -> list[float]:
    """Where each of a row's series lies, within the row."""
    return [(index - (count - 1) / 2) * 0.76 / count for index in range(count)]


def dots(
    labels: Sequence[str],
    series: Mapping[str, Sequence[Dot | None]],
    limits: tuple[float, float],
    axis: str,
    marks: Sequence[float] = (),
) -> Figure:
    """Values with their intervals. `marks` are dashed lines, such as a bar to clear."""
    legend = list(series) if len(series) > 1 else []
    # Intervals need a line each, but bare dots can share one.
    stacked = any(dot and dot.interval for each in series.values() for dot in each)
    figure, axes = _frame(labels, legend, 9 + 6.5 * len(series) if stacked else 12.5, axis)
    canvas.add_legend(figure, legend)
    for each, offset, colour, marker in zip(
        series.values(), _offsets(len(series)), canvas.COLOURS, canvas.MARKERS, strict=False
    ):
        placed = [(row + offset * stacked, dot) for row, dot in enumerate(each) if dot]
        if spans := [(y, *dot.interval) for y, dot in placed if dot.interval]:
            axes.hlines(*zip(*spans, strict=True), color=colour, linewidth=1.4)
        values, ys = [dot.value for _, dot in placed], [y for y, _ in placed]
        axes.plot(values, ys, marker, color=colour, markersize=4.6, clip_on=False)
    for mark in marks:
        axes.axvline(mark, color=canvas.MUTED, linewidth=0.8, linestyle="--")
    stripes = range(0, len(labels), 2)
    axes.hlines(stripes, *limits, color=canvas.WASH, linewidth=axes.bbox.height / len(labels), zorder=0)
    axes.set_xlim(*limits)
    axes.locator_params(axis="x", nbins=7, steps=[1, 2, 5, 10])
    axes.grid(axis="x")
    return figure


def bars(labels: Sequence[str], series: Mapping[str, Sequence[float]], axis: str) -> Figure:
    """Bars that run left or right from zero, each ending in its series' marker."""
    legend = list(series) if len(series) > 1 else []
    figure, axes = _frame(labels, legend, 8 + 6 * len(series), axis)
    canvas.add_legend(figure, legend)
    for values, offset, colour, marker in zip(
        series.values(), _offsets(len(series)), canvas.COLOURS, canvas.MARKERS, strict=False
    ):
        ys = [row + offset for row in range(len(values))]
        axes.hlines(ys, 0, values, color=colour, linewidth=3.2)
        axes.plot(values, ys, marker, color=colour, markersize=5)
    axes.axvline(0, color=canvas.MUTED, linewidth=0.8)
    axes.grid(axis="x")
    return figure


def shares(labels: Sequence[str], answers: Sequence[str], counts: Sequence[Sequence[int]]) -> Figure:
    """Each row's answers as parts of one bar, from the lowest answer to the highest."""
    figure, axes = _frame(labels, answers, 14, "Share of answers, %")
    tints = [index / (len(answers) - 1) for index in range(len(answers))]
    colours = canvas.diverging(tints)
    canvas.add_legend(figure, answers, colours, "s" * len(answers))
    edges = [[100 * reached / max(sum(row), 1) for reached in accumulate(row, initial=0)] for row in counts]
    for index, (tint, colour) in enumerate(zip(tints, colours, strict=True)):
        starts, ends = [row[index] for row in edges], [row[index + 1] for row in edges]
        axes.hlines(range(len(edges)), starts, ends, color=colour, linewidth=11)
        for y, (start, end) in enumerate(zip(starts, ends, strict=True)):
            if (end - start) / 100 * axes.bbox.width >= 14:
                words, ink = f"{end - start:.0f}", canvas.ink_on(tint)
                axes.text((start + end) / 2, y, words, ha="center", va="center_baseline", size=7, color=ink)
    axes.set(xlim=(0, 100), xticks=[0, 25, 50, 75, 100])
    return figure


def histograms(edges: Sequence[float], counts: Mapping[str, Sequence[int]], axis: str) -> Figure:
    """A histogram for each group, in shares of that group and on one scale."""
    figure, axes = _frame(list(counts), [], 46 if len(counts) > 1 else 90, axis)
    heights = [[count / max(sum(row), 1) for count in row] for row in counts.values()]
    tallest = max(max(row) for row in heights) or 1
    for y, (row, colour) in enumerate(zip(heights, canvas.COLOURS, strict=False)):
        tops = [y + 0.5 - 0.88 * height / tallest for height in row]
        axes.stairs(tops, edges, baseline=y + 0.5, fill=True, color=colour)
        axes.axhline(y + 0.5, color=canvas.RULE, linewidth=0.6)
    axes.set_xlim(edges[0], edges[-1])
    axes.grid(axis="x")
    return figure
