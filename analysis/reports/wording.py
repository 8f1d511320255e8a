"""Numbers and names as a report prints them."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from analysis.psychometrics.results.base import Difference, Summary, clipped
from analysis.psychometrics.results.scores import Range
from analysis.reports.document import NO_FINDING, Cell, Interval, Notice, Number, Table, Verdict
from surveys.instruments.schema import Item
from surveys.sentences import counted

INTERVAL = "95% interval"
CLEAR_RULE = (
    "A difference is called clear when its p-value, adjusted by Holm's method for the others tested with it, "
    "is under 0.05. Intervals are not adjusted, so one can miss zero without the difference being clear."
)


def table(title: str, columns: Iterable[str], rows: Iterable[Iterable[Cell]], note: str = "") -> Table:
    return Table(title=title, columns=tuple(columns), rows=tuple(map(tuple, rows)), note=note.strip())


def count(value: float) -> Number:
    return Number(value=value, decimals=0)


def number(value: float | None, decimals: int = 2) -> Number | None:
    return None if value is None else Number(value=value, decimals=decimals)


def index(value: float | None) -> Number | None:
    """A coefficient that is held against a bar. With two decimals, 0.698 would print as 0.70 and still miss it."""
    return number(value, 3)


def percent(share: float | None, decimals: int = 0) -> Number | None:
    return None if share is None else Number(value=share, decimals=decimals, style="percent")


def p_value(p: float | None) -> Number | None:
    return None if p is None else Number(value=p, decimals=3, style="p")


def p_phrase(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "<")


def interval(
    ends: tuple[float, float] | None, decimals: int = 2, style: Literal["plain", "score", "signed"] = "plain"
) -> Interval | None:
    if ends is None:
        return None
    low, high = (Number(value=end, decimals=decimals, style=style) for end in ends)
    return Interval(low=low, high=high)


@dataclass(frozen=True)
class Units:
    """Prints scores on one range, with as many decimals as its width deserves."""

    low: float
    high: float
    lower_is_better: bool = False

    @classmethod
    def of(cls, limits: Range) -> "Units":
        return cls(limits.low, limits.high, limits.lower_is_better)

    @property
    def decimals(self) -> int:
        return 3 if self.high - self.low <= 1 else 2 if self.high - self.low < 50 else 1

    @property
    def limits(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def comparatives(self) -> tuple[str, str]:
        """The bad way and the good. A high workload is worse, and "weaker" would suggest a lighter one."""
        return ("worse", "better") if self.lower_is_better else ("weaker", "stronger")

    def __str__(self) -> str:
        return f"{self.low:zg} to {self.high:zg}, {'lower' if self.lower_is_better else 'higher'} is better"

    def score(self, value: float) -> Number:
        return Number(value=value, decimals=self.decimals, style="score")

    def change(self, value: float) -> Number:
        return Number(value=value, decimals=self.decimals, style="signed")

    def interval(self, summary: Summary) -> Interval | None:
        return self.score_interval(summary.ci)

    def score_interval(self, ends: tuple[float, float] | None) -> Interval | None:
        """A t interval from a few people can pass the ends of the scale, which the true mean cannot."""
        return interval(ends and clipped(ends, self.limits), self.decimals)

    def gap_interval(
        self, ends: tuple[float, float] | None, style: Literal["plain", "signed"] = "signed"
    ) -> Interval | None:
        """Of a difference, which cannot exceed the scale's width."""
        return interval(ends and clipped(ends, (self.low - self.high, self.high - self.low)), self.decimals, style)

    def cells(self, summary: Summary) -> list[Cell]:
        """Under `SUMMARY_COLUMNS`."""
        return [count(summary.n), self.score(summary.mean), self.interval(summary), number(summary.sd, self.decimals)]

    def gap(self, difference: Difference, style: Literal["plain", "signed"] = "signed") -> str:
        """Such as "+0.42, 95% interval +0.20 to +0.64"."""
        ends = self.gap_interval(difference.ci, style)
        size = Number(value=difference.difference, decimals=self.decimals, style=style)
        return f"{size}, " + (f"{INTERVAL} {ends}" if ends else "which cannot be tested")

    def gap_cells(self, difference: Difference) -> list[Cell]:
        """Under `GAP_COLUMNS`."""
        return [self.change(difference.difference), self.gap_interval(difference.ci), p_value(difference.p_holm)]


SUMMARY_COLUMNS = ("People", "Score", INTERVAL, "SD")
GAP_COLUMNS = ("Difference", INTERVAL, "Adjusted p")


def clarity(difference: Difference) -> Verdict:
    if difference.clear:
        return Verdict(text="Clearly different", tone="good")
    return Verdict(text="Cannot be tested") if difference.p is None else NO_FINDING


def named(text: str, length: int = 40) -> str:
    """A user's words inside a sentence: cut to length, and fenced so that Arabic or Hebrew cannot reorder the rest."""
    if len(text) > length:
        text = f"{text[: length - length // 4 - 1]}…{text[-(length // 4) :]}"
    right_to_left = any(unicodedata.bidirectional(letter) in {"R", "AL"} for letter in text)
    return f"\u2068{text}\u2069" if right_to_left else text


def item_name(item: Item) -> str:
    return item.label or item.id


def item_label(item: Item) -> str:
    """For a chart: the item's own name if it has one, and else its words."""
    return item.label or item.text


def item_wording(item: Item) -> str:
    return f"{named(item_name(item), 100)}: {item.text}" + (" (reversed)" if item.reverse else "")


def people(amount: int) -> str:
    return counted(amount, "person", "people")


def cautions(sentences: Iterable[str]) -> Iterator[Notice]:
    return (Notice(text=sentence, tone="caution") for sentence in dict.fromkeys(sentences))
