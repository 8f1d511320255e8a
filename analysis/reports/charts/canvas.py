"""What every chart shares: sizes in points, colours, labels, and SVG that a strict content security policy allows."""

from __future__ import annotations

import re
import threading
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from io import StringIO
from itertools import accumulate
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from analysis.reports.document import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawing = Callable[[], "Figure"]

WIDTH = 560
"""It is stretched to a screen's page, and shrunk a little to the PDF's."""
PHONE_WIDTH = 260
FONT_SIZE = 8.5
LINE_HEIGHT = 9.5

# report.css swaps these five for the dark theme.
INK, MUTED, RULE, WASH, PAPER = "#1c2733", "#55626f", "#d5dbe1", "#f3f5f7", "#ffffff"
ON_LIGHT, ON_DARK = "#111111", "#fefefe"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
"""Okabe and Ito's palette for colour-blind readers. Series differ by marker as well."""
MARKERS = ("o", "s", "^", "D", "v", "P")
MAX_SERIES = len(COLOURS)
DIVERGING = ("#b34700", "#eeb486", "#e4e6e8", "#8dbcdc", "#0a5c94")

_SETTINGS: dict[Any, Any] = {
    # Text stays text: `$` starts no formula, and the browser or Typst shapes each script with its own fonts.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "font.size": FONT_SIZE,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.facecolor": "none",
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}
_SETTINGS_LOCK = threading.Lock()  # matplotlib's settings are global.
_FONTS = "'Noto Sans', 'Noto Sans Arabic', 'Noto Sans CJK SC', 'Helvetica Neue', Arial, sans-serif"
_SVG, _XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
_LEGEND_LINE = 14


def to_svg(drawing: Drawing, key: str, label: str = "", points: int = WIDTH) -> str:
    """Draw a chart. `label` goes in its corner, so that a downloaded chart of simulated data still says so."""
    import matplotlib

    output = StringIO()
    with _SETTINGS_LOCK, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        matplotlib.rcParams.update({"svg.hashsalt": f"{key} {points}", "figure.figsize": (points / 72, 1)})
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        figure = drawing()
        if label:
            figure.text(0, 2 / figure.bbox.height, label, color=MUTED, size=7)
        figure.savefig(output, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return _without_styles(output.getvalue())


def _without_styles(svg: str) -> str:
    """Turn CSS into presentation attributes, and drop the ids that would repeat between a page's charts."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
        element[:] = [child for child in element if child.tag != f"{{{_SVG}}}style"]
        element.attrib |= dict(re.findall(r"([\w-]+): ([^;]+)", element.attrib.pop("style", "")))
        element.attrib.pop("font-family", None)
        if target := element.attrib.pop(f"{{{_XLINK}}}href", None):
            element.set("href", target)
        if element.tag == "g":
            element.attrib.pop("id", None)
    root.attrib |= {"xmlns": _SVG, "font-family": _FONTS, "stroke-linejoin": "round"}
    return re.sub(r"\s*\n\s*", " ", ElementTree.tostring(root, encoding="unicode"))


def width() -> int:
    """Of the chart that `to_svg` is drawing."""
    import matplotlib

    return round(matplotlib.rcParams["figure.figsize"][0] * 72)


def new_figure(height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(width() / 72, height / 72), dpi=72, facecolor=PAPER)


def new_axes(
    height: float, *, left: float, right: float = 10, top: float = 6, bottom: float = 32
) -> tuple[Figure, Axes]:
    """A plot `height` points tall, inside margins. Fixed margins spare matplotlib's slow automatic layout."""
    figure = new_figure(total := top + height + bottom)
    return figure, figure.add_axes((left / width(), bottom / total, 1 - (left + right) / width(), height / total))


def text_width(text: str) -> float:
    """An estimate on the wide side, since the reader's machine chooses the font."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(letter: str) -> float:
    if unicodedata.category(letter) in {"Mn", "Cf"}:
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.25 if unicodedata.category(letter) == "So" else 1
    if letter in " .,:;'’ijlft":
        return 0.33
    return 0.95 if letter in "MWmw@%" else 0.72 if letter.isupper() else 0.6


def fitted(text: str, width: float) -> str:
    """The text, cut in the middle if it must be: names often differ only at their ends."""
    text = printable(text)
    kept, shown = min(len(text), int(width)), text
    while text_width(shown) > width and kept > 1:
        kept -= 1
        shown = text[: kept - kept // 3] + "…" + text[len(text) - kept // 3 :]
    return shown


def wrapped(text: str, width: float, most: int) -> list[str]:
    """The text on up to `most` lines, of which the last is cut if it must be. Chinese has no spaces to break at."""
    rest = printable(text)
    lines: list[str] = []
    while len(lines) < most - 1 and text_width(rest) > width:
        room = max(sum(reached <= width / FONT_SIZE for reached in accumulate(map(_ems, rest))), 1)
        end = rest.rfind(" ", 0, room + 1)
        end = end if end > 0 else room
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, fitted(rest, width)]


def write_lines(axes: Axes, x: float, y: float, lines: Sequence[str], step: float, **style: Any) -> None:
    """Centred on `y`, and `step` apart. Each is a text of its own, which is how the PDF sets them."""
    for number, line in enumerate(lines):
        axes.text(x, y + (number - (len(lines) - 1) / 2) * step, line, **style)


def label_margin(labels: Sequence[str], most: float) -> float:
    return min(max(map(text_width, labels), default=0) + 10, most)


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Name rows 0, 1, … from the top, in the left margin."""
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    pitch = axes.bbox.height / len(labels)
    style: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center_baseline"}
    for row, label in enumerate(labels):
        lines = wrapped(label, axes.bbox.x0 - 8, int(pitch / LINE_HEIGHT))
        write_lines(axes, -6 / axes.bbox.width, row, lines, LINE_HEIGHT / pitch, **style)


def _legend_places(names: Sequence[str], width: float) -> list[tuple[str, float, int]]:
    places, x, line = [], 0.0, 0
    for name in (fitted(name, width / 2 - 28) for name in names):
        if x + text_width(name) + 14 > width:
            x, line = 0, line + 1
        places.append((name, x, line))
        x += text_width(name) + 26
    return places


def legend_height(names: Sequence[str]) -> float:
    return 6 + (_LEGEND_LINE * (_legend_places(names, width())[-1][2] + 1) + 2 if names else 0)


def add_legend(
    figure: Figure, names: Sequence[str], colours: Sequence[str] = COLOURS, markers: Sequence[str] = MARKERS
) -> None:
    """A key along the top, in a margin of `legend_height`."""
    from matplotlib.lines import Line2D

    width, height = figure.bbox.size
    for (name, x, line), colour, marker in zip(_legend_places(names, width), colours, markers, strict=False):
        y = 1 - (8 + line * _LEGEND_LINE) / height
        figure.add_artist(Line2D([(x + 5) / width], [y], color=colour, marker=marker, markersize=6))
        figure.text((x + 13) / width, y, name, va="center_baseline")


def diverging(shares: Sequence[float]) -> list[str]:
    """Colours from orange at 0, through grey, to blue at 1."""
    from matplotlib.colors import LinearSegmentedColormap, to_hex

    return [to_hex(colour) for colour in LinearSegmentedColormap.from_list("", DIVERGING)(list(map(float, shares)))]


def ink_on(share: float) -> str:
    """The text colour that stands out on `diverging([share])`."""
    return ON_DARK if share < 0.06 or share > 0.91 else ON_LIGHT
