"""The researcher's table of cases. A fault in it is refused with its row and column."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from surveys.definitions.kinds.number import number_in
from surveys.records import first_repeat
from surveys.refusal import Refusal
from surveys.sentences import listed

MAX_CASES = 10_000
MAX_ROWS = 100_000
MAX_IMAGES = 2_000
MAX_OPTIONS = 50

IMAGES = ("image", "explanation_image")
_SHOWN = ("text", "image_description", "explanation_text", "explanation_image_description", *IMAGES)
COLUMNS = ("case", "correct", "advice", *_SHOWN)
_LONGEST = {"text": 50_000, "explanation_text": 50_000, "case": 100}
_USUAL_LONGEST = 1000

_OPTION = re.compile(r"option_?(\d{1,3})")
_TRANSLATED = re.compile(r"(.+?)\s*\(([a-z]{2,3}(?:-[a-z0-9]{2,8})?)\)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Levels = Mapping[str, str | None]
"""By every variable of a study: a person's level at one step, or None where they have none."""


def fault(row: int, column: str, what: str) -> Refusal:
    return Refusal(f"Row {row}, column '{column}': {what}")


def column_name(header: str) -> str:
    """A header as this module spells it, whatever its case and spacing. A translation's ends in ` (de)`."""
    name = " ".join(header.casefold().split())
    stem, language = found.groups() if (found := _TRANSLATED.fullmatch(name)) else (name, "")
    stem = re.sub(r"[ -]", "_", stem)
    if option := _OPTION.fullmatch(stem):
        stem = f"option {int(option[1])}"
    elif stem not in (_SHOWN if language else COLUMNS):
        return name
    return f"{stem} ({language})" if language else stem


def is_known(column: str) -> bool:
    stem, translated, _ = column.partition(" (")
    return stem in (_SHOWN if translated else COLUMNS) or bool(re.fullmatch(r"option \d+", stem))


def is_image(column: str) -> bool:
    return column.partition(" (")[0] in IMAGES


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One row of the table of cases."""

    row: int
    id: str
    cells: Mapping[str, str]
    """Those that are not empty, by `column_name`."""
    options: Mapping[str, str]
    """By column. Without any, the decision is a number."""
    correct: str | float | None = None
    advice: str | float | None = None

    @property
    def misleads(self) -> bool:
        return None not in (self.correct, self.advice) and self.correct != self.advice

    def cell(self, column: str, language: str) -> str:
        return self.cells.get(f"{column} ({language})") or self.cells.get(column, "")


@dataclass(frozen=True, eq=False)
class Pool:
    """The cases that can be met under one set of levels."""

    by_id: Mapping[str, Case]
    """In the table's order."""
    doubles: Sequence[Case]
    """Further rows of a case that apply too. A table that fits its study has none."""

    @cached_property
    def by_kind(self) -> dict[bool, list[Case]]:
        """By whether the advice is wrong."""
        return {wrong: [case for case in self.by_id.values() if case.misleads == wrong] for wrong in (True, False)}


class Cases:
    """A whole table. Each of its rows makes sense alone; `surveys.definitions.dealing` checks it against a study."""

    def __init__(self, grid: Iterable[Sequence[str]]) -> None:
        filled = ((number, row) for number, row in enumerate(grid, 1) if any(row))
        self.header_row, header = next(filled, (1, []))
        self.columns = _columns(self.header_row, header)
        self.rows: list[Case] = []
        for number, row in filled:
            if len(self.rows) == MAX_ROWS:
                raise Refusal(f"The table has more than {MAX_ROWS:,} rows.")
            self.rows.append(_case(number, row, self.columns))
        self.ids = list(dict.fromkeys(case.id for case in self.rows))
        self.images = {name for case in self.rows for column, name in case.cells.items() if is_image(column)}
        self._pools: dict[tuple[tuple[str, str], ...], Pool] = {}
        if not self.rows:
            raise Refusal("The table has no cases under its header.")
        for found, limit, noun in ((self.ids, MAX_CASES, "cases"), (self.images, MAX_IMAGES, "images")):
            if len(found) > limit:
                raise Refusal(f"The table has {len(found):,} {noun}, and may have {limit:,}.")

    def pool(self, levels: Levels) -> Pool:
        own = {column_name(name): (level or "").casefold() for name, level in levels.items()}
        key = tuple((column, own[column]) for column in self.columns if column in own)
        if key not in self._pools:
            by_id: dict[str, Case] = {}
            fitting = (case for case in self.rows if all(case.cells.get(c, v).casefold() == v for c, v in key))
            self._pools[key] = Pool(by_id, [case for case in fitting if by_id.setdefault(case.id, case) is not case])
        return self._pools[key]


def _columns(row: int, header: Sequence[str]) -> list[str]:
    names = list(map(column_name, header))
    for needed in ("case", "text"):
        if needed not in names:
            found = listed([f"'{name[:40]}'" for name in names if name], 12) or "nothing"
            raise Refusal(f"Row {row}, the header, has no column '{needed}'. It has {found}.")
    if repeated := first_repeat([name for name in names if name]):
        raise fault(row, repeated, "the header has this column twice.")
    return names


def _case(row: int, values: Sequence[str], columns: Sequence[str]) -> Case:
    if any(values[len(columns) :]):
        raise Refusal(f"Row {row} has more cells than the header. Put quotation marks around a cell that has commas.")
    cells = {column: value for column, value in zip(columns, values, strict=False) if value and column}
    for column in ("case", "text"):
        if column not in cells:
            raise fault(row, column, "this cell is empty.")
    for column, value in cells.items():
        if len(value) > _LONGEST["case"] and is_known(column):
            longest = _LONGEST.get(column.partition(" (")[0], _USUAL_LONGEST)
            if len(value) > longest:
                raise fault(row, column, f"this cell has more than {longest:,} characters.")
    case = Case(row, " ".join(cells["case"].split()), cells, _options(row, cells))
    return replace(case, correct=_decision(case, "correct"), advice=_decision(case, "advice"))


def _options(row: int, cells: Mapping[str, str]) -> dict[str, str]:
    options = {name: " ".join(text.split()) for name, text in cells.items() if _OPTION.fullmatch(name.replace(" ", ""))}
    if options and not 2 <= len(options) <= MAX_OPTIONS:
        raise fault(row, list(options)[-1], f"a choice has 2 to {MAX_OPTIONS} options. For a number, give none.")
    if repeated := first_repeat(list(options.values())):
        column = [name for name, text in options.items() if text == repeated][-1]
        raise fault(row, column, f"the option '{repeated[:80]}' is in this row twice.")
    return options


def _decision(case: Case, column: str) -> str | float | None:
    if not (text := " ".join(case.cells.get(column, "").split())):
        return None
    for option in case.options.values():
        if option.casefold() == text.casefold():
            return option
    if case.options:
        options = listed([f"'{option[:80]}'" for option in case.options.values()])
        raise fault(case.row, column, f"'{text[:80]}' is not one of this row's options, which are {options}.")
    if _THOUSANDS.fullmatch(text):
        raise fault(case.row, column, f"'{text}' can be read in two ways. Use a decimal point, and no separator.")
    try:
        return number_in(text)
    except ValueError:
        raise fault(
            case.row, column, f"'{text[:80]}' is not a number. For a choice, fill in 'option 1' and 'option 2'."
        ) from None
