"""The path diagram of a confirmatory model: items on the left, their factors beside them, then what joins those."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean
from typing import TYPE_CHECKING, Any

from analysis.reports.charts import canvas
from analysis.reports.document import Number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Point = tuple[float, float]
_GENERAL, _RADIUS = canvas.WIDTH - 48, 46
_ITEMS_TO_FACTORS = 130
_VALUE: dict[str, Any] = {"ha": "center", "va": "center_baseline", "size": 7.5}
_BACKED = {"facecolor": canvas.PAPER, "edgecolor": "none", "pad": 1}


def path_diagram(
    loadings: Mapping[str, Mapping[str, float]],
    correlations: Mapping[tuple[str, str], float],
    higher: Mapping[str, Mapping[str, float]],
    wordings: Mapping[str, str],
) -> Figure:
    """`loadings` are by factor, then item; `higher` by second-order factor, then factor. All are standardised."""
    rows = [(factor, item, value) for factor, items in loadings.items() for item, value in items.items()]
    centre = _GENERAL - 165 if correlations or higher else _GENERAL
    edge = centre - _ITEMS_TO_FACTORS
    labels = {item: canvas.wrapped(wordings.get(item, item), edge - 8, 2) for _, item, _ in rows}
    pitch = max(map(len, labels.values())) * canvas.LINE_HEIGHT + 4
    # A gap between factors leaves room for the ellipse of a factor with one or two items.
    ys = [pitch * (index + 0.7) + list(loadings).index(factor) * 11 + 4 for index, (factor, _, _) in enumerate(rows)]
    height = ys[-1] + 14
    figure, axes = canvas.new_axes(height, left=0, right=0, top=0, bottom=10)
    axes.set(xlim=(0, canvas.WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    level = {name: fmean(y for y, row in zip(ys, rows, strict=True) if row[0] == name) for name in loadings}
    for y, (factor, item, value) in zip(ys, rows, strict=True):
        _item(axes, (edge, y), pitch - 2, labels[item])
        _arrow(axes, [(centre - _RADIUS, level[factor]), (edge + 44, y)], edge)
        axes.text(edge + 24, y, str(Number(value=value)), bbox=_BACKED, **_VALUE)
    for name, y in level.items():
        _factor(axes, (centre, y), name)
    for (first, second), value in correlations.items():
        _arc(axes, centre, level[first], level[second], value, height)
    for name, factors in higher.items():
        y = fmean(level[factor] for factor in factors)
        _factor(axes, (_GENERAL, y), name)
        for factor, value in factors.items():
            _arrow(axes, [(_GENERAL - _RADIUS, y), (centre + _RADIUS + 12, level[factor])], centre + _RADIUS)
            middle = (_GENERAL + centre + 12) / 2, (y + level[factor]) / 2
            axes.text(*middle, str(Number(value=value)), bbox=_BACKED, **_VALUE)
    return figure


def _item(axes: Axes, right: Point, height: float, lines: list[str]) -> None:
    from matplotlib.patches import Rectangle

    edge, y = right
    axes.add_artist(Rectangle((1, y - height / 2), edge - 1, height, facecolor=canvas.WASH, edgecolor=canvas.RULE))
    canvas.write_lines(axes, 5, y, lines, canvas.LINE_HEIGHT, va="center_baseline")


def _factor(axes: Axes, centre: Point, name: str) -> None:
    from matplotlib.patches import Ellipse

    axes.add_artist(Ellipse(centre, 2 * _RADIUS, 22, facecolor=canvas.PAPER, edgecolor=canvas.COLOURS[0], zorder=2.5))
    axes.text(*centre, canvas.fitted(name, 2 * _RADIUS - 14), ha="center", va="center_baseline")


def _arrow(axes: Axes, route: list[Point], tip: float) -> None:
    """A line along `route`, then level to a head that points left at `tip`."""
    xs, ys = zip(*route, (tip + 2.5, route[-1][1]), strict=True)
    axes.plot(xs, ys, color=canvas.MUTED, linewidth=0.6, marker="<", markersize=3.4, markevery=[-1])


def _arc(axes: Axes, centre: float, first: float, second: float, value: float, height: float) -> None:
    start, reach = centre + _RADIUS + 2.5, 18 + 140 * abs(second - first) / height
    steps = [step / 24 for step in range(25)]
    xs = [start + reach * 4 * t * (1 - t) for t in steps]
    ys = [first + (second - first) * t * t * (3 - 2 * t) for t in steps]
    axes.plot(xs, ys, color=canvas.MUTED, linewidth=0.6, marker="<", markersize=3.4, markevery=[0, -1])
    axes.text(start + reach, (first + second) / 2, str(Number(value=value)), bbox=_BACKED, **_VALUE)
