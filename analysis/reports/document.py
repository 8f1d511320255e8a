"""A report as data. Workers build and store it; any process can draw it, without the scientific stack."""

import datetime
import re
from collections.abc import Collection, Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

# XML cannot hold these, and a terminal would obey them. The direction overrides would turn the rest of a line around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ufffe\uffff]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


Text = Annotated[str, AfterValidator(printable)]
Key = Annotated[str, StringConstraints(pattern=r"^[a-z0-9-]+$")]
"""Safe in an address, a file name and an HTML id, so never made from a user's text."""

Part = Literal["summary", "scores", "validation", "methods"]
"""`summary` is page one. A dashboard shows `SCORE_PARTS` on its overview and `VALIDATION_PARTS` on another page."""
SCORE_PARTS: tuple[Part, ...] = ("summary", "scores")
VALIDATION_PARTS: tuple[Part, ...] = ("validation", "methods")
ALL_PARTS = SCORE_PARTS + VALIDATION_PARTS

Tone = Literal["good", "caution", "poor", "neutral"]
ColumnStyle = Literal["number", "prose", "label"]
_LABEL_LENGTH = 28

OF_PEOPLE = "people"
"""The word in the key of a chart that shows each person."""
SIMULATED = "Simulated data. These figures describe no real people and no real system."


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Number(Record):
    """An unrounded number, and how to round it."""

    value: float
    decimals: int = 2
    style: Literal["plain", "score", "signed", "percent", "p"] = "plain"

    def __str__(self) -> str:
        if self.style == "percent":
            return f"{self.value:.{self.decimals}%}"
        if self.style == "p" and self.value < 10**-self.decimals:
            return f"< {10**-self.decimals:.{self.decimals}f}"
        sign = "+" if self.style == "signed" and round(self.value, self.decimals) else ""
        return f"{self.value:{sign}z,.{self.decimals}f}".replace("-", "−")


class Interval(Record):
    low: Number
    high: Number

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"


class Verdict(Record):
    """A judgement in words. Its tone adds a colour, and never carries the meaning alone."""

    text: Text
    tone: Tone = "neutral"

    def __str__(self) -> str:
        return self.text


NO_FINDING = Verdict(text="Not clearly different")
"""A page shows a dash in its place, so that the findings in a table stand out."""

Cell = Text | Number | Interval | Verdict | None


def cell_text(cell: Cell) -> str:
    return "–" if cell is None else str(cell)


class Figure(Record):
    label: Text
    value: Text | Number
    detail: Text = ""
    tone: Tone = "neutral"


class Figures(Record):
    """A row of headline figures."""

    kind: Literal["figures"] = "figures"
    figures: tuple[Figure, ...]


class Headline(Record):
    """The one sentence for a reader who reads nothing else."""

    kind: Literal["headline"] = "headline"
    text: Text


class Paragraph(Record):
    kind: Literal["paragraph"] = "paragraph"
    text: Text
    small: bool = False


class Point(Record):
    lead: Text
    text: Text
    entries: tuple[Text, ...] = ()
    """A list that the text introduces."""
    brief: Text = ""
    """For what is no finding: the one line that is shown. The text goes on from it, and opens on request."""

    @property
    def in_full(self) -> str:
        return f"{self.brief} {self.text}".strip()


class Points(Record):
    """A list of sentences, each under a few leading words."""

    kind: Literal["points"] = "points"
    title: Text = ""
    points: tuple[Point, ...]


class Notice(Record):
    kind: Literal["notice"] = "notice"
    text: Text
    tone: Tone = "neutral"


class Table(Record):
    """The first cell of each row names it."""

    kind: Literal["table"] = "table"
    title: Text
    columns: tuple[Text, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: Text = ""

    def column(self, index: int) -> list[Cell]:
        return [row[index] for row in self.rows]

    @property
    def styles(self) -> list[ColumnStyle]:
        """Numbers align right, prose wraps, and a short label does neither."""
        return [self._style(index) for index in range(len(self.columns))]

    def _style(self, index: int) -> ColumnStyle:
        if any(isinstance(cell, Number | Interval) for cell in self.column(index)):
            return "number"
        return "prose" if any(len(cell_text(cell)) > _LABEL_LENGTH for cell in self.column(index)) else "label"

    def styled_columns(self) -> Iterator[tuple[str, ColumnStyle]]:
        return zip(self.columns, self.styles, strict=True)

    def styled_rows(self) -> Iterator[list[tuple[str, ColumnStyle, Tone | None]]]:
        styles = self.styles
        for row in self.rows:
            yield [
                ("–" if cell == NO_FINDING else cell_text(cell), style, getattr(cell, "tone", None))
                for cell, style in zip(row, styles, strict=True)
            ]

    @property
    def styled_note(self) -> str:
        dashes = any(NO_FINDING in row for row in self.rows)
        return f"A dash for a verdict means no clear difference. {self.note}".strip() if dashes else self.note


class Bar(Record):
    label: Text
    share: float
    """From 0 to 1."""
    count: int

    @property
    def percent(self) -> Number:
        return Number(value=self.share, decimals=0, style="percent")


class Bars(Record):
    """How many people gave each answer. Like `Dots`, it is drawn by the page itself, so it fits any width."""

    kind: Literal["bars"] = "bars"
    title: Text
    bars: tuple[Bar, ...]
    note: Text = ""

    @property
    def data(self) -> Table:
        rows = tuple((each.label, Number(value=each.count, decimals=0), each.percent) for each in self.bars)
        return Table(title=self.title, columns=("Answer", "People", "Share"), rows=rows, note=self.note)


class Tick(Record):
    number: Text
    label: Text = ""


class Mark(Record):
    label: Text
    mean: Number
    interval: Interval | None
    people: int
    tone: Tone = "neutral"

    @property
    def description(self) -> str:
        return f"95% interval {self.interval}, from {self.people:,} people" if self.interval else "No interval yet"


class Dots(Record):
    """Means with their intervals, on a scale whose ticks are evenly spaced from `low` to `high`."""

    kind: Literal["dots"] = "dots"
    title: Text
    low: float
    high: float
    ticks: tuple[Tick, ...]
    marks: tuple[Mark, ...]
    note: Text = ""

    def place(self, value: float) -> float:
        """As a percentage of the width. Each tick stands in the middle of a column of its own."""
        along = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return round(100 * (along * (len(self.ticks) - 1) + 0.5) / len(self.ticks), 2)

    @property
    def tick_places(self) -> list[float]:
        return [round(100 * (place + 0.5) / len(self.ticks), 2) for place in range(len(self.ticks))]

    def placed(self) -> Iterator[tuple[Mark, list[float]]]:
        """Each mark, with the places of its mean and of its interval's two ends."""
        for mark in self.marks:
            ends = (mark.interval.low, mark.interval.high) if mark.interval else (mark.mean, mark.mean)
            yield mark, [self.place(number.value) for number in (mark.mean, *ends)]

    @property
    def data(self) -> Table:
        rows = tuple(
            (each.label, Number(value=each.people, decimals=0), each.mean, each.interval) for each in self.marks
        )
        return Table(title=self.title, columns=("", "People", "Score", "95% interval"), rows=rows, note=self.note)


class Quote(Record):
    text: Text
    detail: Text = ""


class Fix(Record):
    instrument: Text
    item: Text
    """The item's id."""
    version: Text = ""
    """The name of the system version whose ratings these are. Empty for everyone's."""
    text: Text
    verdict: Verdict
    detail: Text
    shares: tuple[float, ...] = ()
    """Of the people who rated it on the poor side of the midpoint, at it, and on the good side."""
    quotes: tuple[Quote, ...] = ()
    """From people who rated it poorly. No stored report holds them: they are added when it is drawn."""

    def stretches(self) -> Iterator[tuple[Tone, float, float]]:
        """Where each share starts and how wide it is, in percent."""
        tones: tuple[Tone, ...] = ("poor", "neutral", "good")
        for place, (tone, share) in enumerate(zip(tones, self.shares, strict=False)):
            yield tone, round(100 * sum(self.shares[:place]), 2), round(100 * share, 2)


class Fixes(Record):
    """The items that people rated worst."""

    kind: Literal["fixes"] = "fixes"
    title: Text
    fixes: tuple[Fix, ...]

    @property
    def points(self) -> Points:
        """The same, for formats that draw nothing."""
        points = (
            Point(
                lead=f"{self.title}, {place}",
                text=f"“{fix.text}” {fix.verdict}. {fix.detail}",
                entries=tuple(f"“{quote.text}”" for quote in fix.quotes),
            )
            for place, fix in enumerate(self.fixes, 1)
        )
        return Points(points=tuple(points))


class Chart(Record):
    """`description` and `data` are the text equivalent. `data` is left out where the same table stands nearby."""

    kind: Literal["chart"] = "chart"
    key: Key
    title: Text
    description: Text
    svg: str
    phone_svg: str = ""
    """The same chart laid out for a narrow screen, if it can be."""
    data: Table | None = None


Block = Annotated[
    Headline | Figures | Paragraph | Points | Notice | Table | Bars | Dots | Fixes | Chart, Field(discriminator="kind")
]


class Section(Record):
    key: Key
    title: Text
    part: Part
    blocks: tuple[Block, ...]

    def tables(self) -> Iterator[Table]:
        for block in self.blocks:
            if isinstance(block, Table):
                yield block
            elif isinstance(block, Chart | Bars | Dots) and block.data:
                yield block.data


class Document(Record):
    """Store `model_dump(mode="json")`, and read it back with `model_validate`."""

    title: Text
    subtitle: Text = ""
    date: datetime.date
    simulated: bool = False
    sections: tuple[Section, ...]

    @property
    def dateline(self) -> str:
        return " · ".join(filter(None, [self.subtitle, f"{self.date.day} {self.date:%B %Y}"]))

    @property
    def label(self) -> str:
        """The warning that every format carries wherever its figures can be seen."""
        return SIMULATED if self.simulated else ""

    @property
    def charts(self) -> dict[str, Chart]:
        return {block.key: block for section in self.sections for block in section.blocks if isinstance(block, Chart)}

    @property
    def leading_figures(self) -> list[dict[str, str]]:
        """Page one's first figure, and any that is good or bad news, as text."""
        blocks = (block for section in self.sections if section.part == "summary" for block in section.blocks)
        figures = next((block.figures for block in blocks if isinstance(block, Figures)), ())
        leading = [*figures[:1], *(each for each in figures[1:] if each.tone in ("good", "poor"))]
        return [each.model_dump() | {"value": str(each.value)} for each in leading]

    def without_people(self) -> Self:
        def kept(section: Section) -> Section:
            blocks = (b for b in section.blocks if not (isinstance(b, Chart) and OF_PEOPLE in b.key.split("-")))
            return section.model_copy(update={"blocks": tuple(blocks)})

        return self.model_copy(update={"sections": tuple(map(kept, self.sections))})

    def only(self, parts: Collection[Part]) -> Self:
        return self.model_copy(update={"sections": tuple(each for each in self.sections if each.part in parts)})
