"""From one instrument's cells to scale points. Each distinct value is interpreted once."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from surveys.importing.cells import Cell
from surveys.importing.options import Options
from surveys.importing.summary import Problem, Value
from surveys.instruments.schema import Instrument, Item
from surveys.tables import labels
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, number, quoted

MAX_LISTED_VALUES = 250
_NUMBERED = re.compile(r"[+−-]?\d+\s*[.):=–—-]")
# With fewer answers, a point may go unused by chance.
ANSWERS_TO_SEE_EVERY_POINT = 100


@dataclass(frozen=True)
class Coding:
    """point = offset + sign × code"""

    offset: float = 0
    sign: int = 1

    def __call__(self, code: float) -> float:
        return self.offset + self.sign * code


class _NotUnderstood(Exception):
    """Carries the end of a sentence that starts with the value."""


@dataclass
class Answers:
    points: dict[str, np.ndarray] = field(default_factory=dict)
    """By item id; NaN where missing."""
    values: list[Value] = field(default_factory=list)
    reversed: set[str] = field(default_factory=set)
    labelled: set[str] = field(default_factory=set)
    """The items whose direction the file's labels settle."""
    problems: list[Problem] = field(default_factory=list)
    numbers: set[float] = field(default_factory=set)
    """The bare numbers among the answers."""

    @property
    def given(self) -> int:
        return sum(value.count for value in self.values if value.point is not None)


class Decoder:
    """Reads the columns of one instrument, in the rows that are responses."""

    def __init__(
        self, instrument: Instrument, columns: Mapping[str, Column], options: Options, keep: np.ndarray
    ) -> None:
        self.instrument, self.columns, self.options, self.keep = instrument, columns, options, keep
        self.items = [item for item in instrument.items if item.id in columns]
        self.missing = [Cell.parse(entry) for entry in options.missing]
        self.chosen = {folded(text): point for text, point in options.points.get(instrument.name, {}).items()}
        self.order = dict(zip(map(Cell.parse, options.values), values_points(instrument, options), strict=False))
        self.own = {item.id: _own_labels(instrument, item) for item in self.items}
        self.cells = {item.id: self._used_cells(item) for item in self.items}
        self.seen = {
            cell.label
            for cells in self.cells.values()
            for cell in cells.values()
            if cell.label and not cell.is_blank and not self._is_decided(cell)
        }
        self.schemes = {item.id: self._scheme(item) for item in self.items}
        self.anchors = {item.id: self._anchors(item) for item in self.items}

    def read(self, rows: np.ndarray) -> Answers:
        answers = Answers()
        counts: Counter[tuple[str, int | None, bool]] = Counter()
        faults: list[tuple[int, str, str, str]] = []
        for item in self.items:
            column, coding = self.columns[item.id], self._coding(item)
            points = np.full(len(column.values), np.nan)
            tally = np.bincount(column.codes[self.keep], minlength=len(points))
            unread = {}
            for place, cell in self.cells[item.id].items():
                try:
                    point = self._point(item, cell, coding)
                except _NotUnderstood as why:
                    point, unread[place] = None, str(why)
                points[place] = np.nan if point is None else point
                counts[cell.text, point, place not in unread] += int(tally[place])
                if cell.code is not None and not cell.label and (point is not None or place in unread):
                    answers.numbers.add(cell.code)
            if unread:
                first = np.flatnonzero(np.isin(column.codes, list(unread)) & self.keep)[0]
                place = column.codes[first]
                faults.append((int(rows[first]), column.name, self.cells[item.id][place].text, unread[place]))
            bare = any(cell.code is not None and not cell.label for cell in self.cells[item.id].values())
            if any(self._alike_anchors(item)) or self._header_is_mirrored(item) is not None or not bare:
                answers.labelled.add(item.id)
            if coding and coding.sign < 0 and (bare or self.anchors[item.id]):
                answers.reversed.add(item.id)
            answers.points[item.id] = points[column.codes]
        values = [Value(text=text, point=point, understood=ok, count=n) for (text, point, ok), n in counts.items()]
        values.sort(key=lambda value: (value.point is None, value.point, not value.understood, -value.count))
        answers.values = values[:MAX_LISTED_VALUES]
        answers.problems = self._problems(faults, values)
        return answers

    def _used_cells(self, item: Item) -> dict[int, Cell]:
        column = self.columns[item.id]
        used = np.unique(column.codes[self.keep]).tolist()
        cells = {place: Cell.parse(column.values[place], column.labels.get(column.values[place])) for place in used}
        if column.labels or any(entry.label for entry in self.order):
            return cells
        known = labels.KNOWN | {Cell.parse(text).label for text in self.own[item.id]}
        for place, cell in cells.items():
            # `7. I trust it completely.` has words that no scale here knows, and is read as its number.
            unknown = cell.label not in known and not cell.is_blank and not any(map(cell.is_called, self.missing))
            if cell.label and cell.code is not None and unknown and _NUMBERED.match(cell.text):
                cells[place] = Cell(cell.text, cell.code, "")
        return cells

    def _is_decided(self, cell: Cell) -> bool:
        return folded(cell.text) in self.chosen or any(map(cell.is_called, self.missing))

    def _scheme(self, item: Item) -> dict[str, int]:
        named = [(Cell.parse(text).label, point) for text, point in self.own[item.id].items()]
        # "2 times" and "3 times" have the same label once their numbers are taken for codes.
        own = {label: point for label, point in named if label and {p for n, p in named if n == label} == {point}}
        return labels.label_points(self.seen, own, self.instrument.points)

    def _anchors(self, item: Item) -> set[tuple[float, int]]:
        """The codes that a label pins to a point, including those that SPSS declares and nobody chose."""
        declared = [Cell.parse(*pair) for pair in self.columns[item.id].labels.items()]
        scheme = self.schemes[item.id]
        cells = (*self.cells[item.id].values(), *declared)
        return {(cell.code, scheme[cell.label]) for cell in cells if cell.code is not None and cell.label in scheme}

    def _alike_anchors(self, item: Item) -> list[set[tuple[float, int]]]:
        return [self.anchors[other.id] for other in self.items if other.scale == item.scale]

    def _coding(self, item: Item) -> Coding | None:
        """How bare numbers become points. Labelled codes show it; None if they fit no shift or mirror of the scale."""
        low, high = self.instrument.lowest, self.instrument.highest
        mirror = Coding(low + high, -1)
        alike = self._alike_anchors(item)
        if not any(alike):
            named = {folded(name) for name in self.options.reverse}
            asked = (folded(self.instrument.name) in named) != (folded(item.id) in named)
            stated = self._header_is_mirrored(item)
            return mirror if (asked if stated is None else stated) else Coding()
        codes = {cell.code for cells in self.cells.values() for cell in cells.values() if not cell.label}
        for anchors in filter(None, (set().union(*alike), self.anchors[item.id])):
            code, point = min(anchors)
            for coding in (Coding(), mirror, Coding(point - code), Coding(point + code, -1)):
                fits = all(coding(code) == point for code, point in anchors)
                if fits and (len(anchors) > 1 or all(c is None or low <= coding(c) <= high for c in codes)):
                    return coding
        return Coding() if all(code == point for anchors in alike for code, point in anchors) else None

    def _header_is_mirrored(self, item: Item) -> bool | None:
        """Whether a header such as `0 = Failure, 20 = Perfect` numbers the ends the other way. None if it is silent."""
        header, scale = folded(" ".join(self.columns[item.id].heading)), item.scale or self.instrument.scale
        ends = (self.instrument.lowest, self.instrument.highest)
        names = [re.escape(folded(scale.get(end, ""))) for end in ends]
        for mirrored, order in ((False, names), (True, names[::-1])):
            pairs = zip(ends, order, strict=True)
            if all(name and re.search(rf"\b{end}\W{{1,4}}{name}\b", header) for end, name in pairs):
                return mirrored
        return None

    def _point(self, item: Item, cell: Cell, coding: Coding | None) -> int | None:
        if folded(cell.text) in self.chosen:
            point = self.chosen[folded(cell.text)]
            # The point was chosen for the whole scale, from which this item is set apart.
            apart = item.id in self.options.reverse and not cell.label
            low, high = self.instrument.lowest, self.instrument.highest
            return None if point is None else self._on_scale(low + high - point if apart else point)
        if any(map(cell.is_called, self.missing)):
            return None
        labelled = self.schemes[item.id].get(cell.label)
        if labelled is None and cell.label not in labels.KNOWN:
            labelled = self.own[item.id].get(folded(cell.text))
        if self.order:
            given = next((point for entry, point in self.order.items() if cell.is_called(entry)), None)
            if given is not None and cell.code is not None and labelled not in (None, given):
                raise _NotUnderstood(f"is point {labelled} by its label, but point {given} in the list of answers")
            if given is not None:
                return given if cell.label or coding is None or any(self._alike_anchors(item)) else int(coding(given))
            if not cell.is_blank:
                raise _NotUnderstood("is not in the list of answers")
        if labelled is not None or cell.is_blank:
            return labelled
        if cell.label or cell.code is None:
            raise _NotUnderstood(f"is not a label of {self._scale}")
        if coding is None:
            raise _NotUnderstood(f"has no label, and the labelled codes beside it do not fit {self._scale}")
        return self._on_scale(coding(cell.code))

    def _on_scale(self, point: float) -> int:
        if not self.instrument.lowest <= point <= self.instrument.highest:
            raise _NotUnderstood(f"is outside {self._scale}")
        if point != int(point):
            raise _NotUnderstood(f"is not a whole number on {self._scale}")
        return int(point)

    @property
    def _scale(self) -> str:
        kind = "relevance scale" if self.options.content_validity else f"scale of {self.instrument.name}"
        return f"the {self.instrument.lowest}–{self.instrument.highest} {kind}"

    def _problems(self, faults: list[tuple[int, str, str, str]], values: list[Value]) -> list[Problem]:
        size = len(self.instrument.points)
        if faults:
            row, header, text, why = min(faults, key=lambda fault: fault[0])
            others = [value.text for value in values if not value.understood and value.text != text]
            also = f" Also not understood: {first_few(others, 5)}." if others else ""
            codes = {number(value.text) for value in values if value.point is not None or not value.understood}
            if len(codes) == size and None not in codes:
                also += f" The file has {size} codes for {size} points, so check what each of them stands for."
            fix = (
                f"Correct the cell, or list the file's {size} answers from lowest to highest with --values, "
                "or name another range with --range LOW:HIGH, or values that mean no answer with --missing."
            )
            cause = f"Column {quoted(header)}, row {row}: {quoted(text)} {why}.{also}"
            return [Problem(cause=cause, fix=fix, on_screen="Say what it means under Answers, or correct the range.")]
        enough = sum(value.count for value in values if value.point is not None) >= ANSWERS_TO_SEE_EVERY_POINT
        used = {value.point for value in values} - {None}
        shorter = labels.shorter_scale(self.seen, self.instrument.points)
        if shorter == len(used) and enough and not self.order and not self.chosen and size - shorter > 1:
            cause = f"The file's labels make a scale of {shorter} points, but {self._scale} has {size}."
            fix, on_screen = f"If people were offered all {size}, list them with --values.", "Check each one's point."
            return [Problem(cause=cause, fix=fix, on_screen=on_screen)]
        return []


def _own_labels(instrument: Instrument, item: Item) -> dict[str, int]:
    """Points by the labels that the item offers in any language. A label that is a number is read as a code."""
    translated = [words.item_scales.get(item.id) or words.scale for words in instrument.translations.values()]
    scales = [item.scale or instrument.scale, *translated]
    return {folded(text): point for scale in scales for point, text in scale.items() if text and number(text) is None}


def values_points(instrument: Instrument, options: Options) -> tuple[int, ...]:
    """The points that `--values` stands for, or none if it has another length than this instrument's scale."""
    every = tuple(range(instrument.lowest, instrument.highest + 1))
    return next((points for points in (instrument.points, every) if len(points) == len(options.values)), ())
