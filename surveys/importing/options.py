"""What a person can say about how to read a file, on the command line or on the confirmation screen."""

import csv
import re
import shlex
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from surveys import columns
from surveys.instruments.schema import MAX_POINTS, Instrument
from surveys.records import Definition
from surveys.refusal import Refusal
from surveys.tables.words import folded

MAX_WAVES = 50
# Each role by its option's name, with the name its column takes in the frame.
ROLES = {
    "id": columns.PARTICIPANT,
    "wave": columns.WAVE,
    "group": columns.GROUP,
    "condition": columns.CONDITION,
    "domain": columns.DOMAIN,
    "duration": columns.SECONDS,
}


class Options(Definition):
    """How to read a file.

    A role's column is named by its header. None looks for the usual headers, and "" means it has no column.
    """

    id: str | None = None
    wave: str | None = None
    group: str | None = None
    condition: str | None = None
    domain: str | None = None
    duration: str | None = None
    columns: tuple[str, ...] = ()
    """The item columns, by header or position, in the instruments' order."""
    items: dict[str, str] = {}
    """The header of single items or of a study's questions, by id. "" means the file lacks it."""
    long: tuple[str, ...] = ()
    """With a row for each answer: the columns of the item and the answer, and any that marks the chosen option."""
    within: tuple[str, ...] = ()
    """The columns under whose levels each person has a row."""
    levels: dict[str, str] = {}
    """Other names for within-person levels, by the file's."""
    keep: tuple[str, ...] = ()
    """Further columns for a study to store, as text."""
    ranges: dict[str, tuple[int, int]] = {}
    """The lowest and highest answer that people were offered, by instrument name, or under "" for the only one."""
    values: tuple[str, ...] = ()
    """The file's answers, from the lowest scale point to the highest."""
    points: dict[str, dict[str, int | None]] = {}
    """The scale point of single answers, by instrument name. None means missing."""
    missing: tuple[str, ...] = ()
    reverse: tuple[str, ...] = ()
    """Instruments and items whose numbers run the other way in the file."""
    as_is: tuple[str, ...] = ()
    """Instruments and items whose numbers do not, however they look."""
    waves: tuple[str, ...] = ()
    """The wave column's values, earliest first."""
    as_wave: Annotated[int, Field(ge=1, le=MAX_WAVES)] | None = None
    """The wave of a file that has no wave column."""
    sheet: str | None = None
    occurrence: Annotated[int, Field(ge=1)] | None = None
    """The one to read, from the left, when the file holds a scale more than once. Otherwise each is a block."""
    content_validity: bool = False

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        if not all(-1000 <= low < high <= min(1000, low + MAX_POINTS - 1) for low, high in self.ranges.values()):
            raise ValueError(f"a range runs from a lower answer to a higher one, over at most {MAX_POINTS} points")
        return self

    def adding(self, more: Mapping[str, Any]) -> "Options":
        """With one answer to a question about the file. Lists and tables gain entries, and the rest is replaced."""
        data = self.to_data()
        for name, value in more.items():
            if isinstance(value, list):
                data[name] = [*data.get(name, ()), *value]
            else:
                data[name] = data.get(name, {}) | value if isinstance(value, dict) else value
        return Options.parse(data)

    def turned_as(self, reverse: Sequence[str], instruments: Sequence[Instrument]) -> "Options":
        """With this `reverse`. Where a whole scale turns, the points chosen for its numbers turn with it."""
        points, changed = dict(self.points), set(map(folded, reverse)) ^ set(map(folded, self.reverse))
        for each in (each for each in instruments if folded(each.name) in changed):
            ends = sum(self.ranges.get(each.name, (each.lowest, each.highest)))
            points[each.name] = {
                text: ends - point if point is not None and re.match(r"[+−-]?\d", text) else point
                for text, point in points.get(each.name, {}).items()
            }
        return self.model_copy(update={"reverse": tuple(reverse), "points": points})


def as_flags(options: Mapping[str, Any]) -> str:
    """Some of the options as a command takes them."""
    typed = []
    for name, value in options.items():
        if name == "ranges":
            typed += [("range", f"{instrument}={low}:{high}") for instrument, (low, high) in value.items()]
        elif name == "items":
            typed += [("item", f"{key}={header}") for key, header in value.items()]
        else:
            typed.append((name.replace("_", "-"), join_list(value) if isinstance(value, list) else value))
    return " ".join(f"--{flag} {shlex.quote(text) if text else chr(34) * 2}" for flag, text in typed)


def add_reading_arguments(parser: ArgumentParser, *, content_validity: bool = False) -> None:
    """Add the reading options to a command. Only one that can use experts' ratings offers `--content-validity`."""
    add = parser.add_argument_group("reading the file").add_argument
    add("--group", metavar="COLUMN", help="score by the groups in this column")
    add("--condition", metavar="COLUMN", help="the study condition that each row saw")
    add("--domain", metavar="COLUMN", help="the application domain: the mixed model's random effect")
    add("--id", metavar="COLUMN", help='who answered; --id "" counts every row as another person')
    add("--wave", metavar="COLUMN", help="the occasion, in a file with one row per person and wave")
    add("--waves", metavar="A,B,…", help="the wave column's values, earliest first")
    add("--duration", metavar="COLUMN", help="the time taken, in seconds or as h:mm:ss")
    add("--columns", metavar="A,B,…", help="the item columns in order, by header or position; or FIRST:LAST")
    add("--item", metavar="ID=COLUMN", action="append", help="one item's column; may be repeated")
    add("--values", metavar="A,B,…", help="the file's answers, from the lowest scale point to the highest")
    add("--missing", metavar="A,B,…", help="values that mean no answer, as in --missing=-99")
    add("--reverse", metavar="A,B,…", help="instruments or items whose numbers run the other way in the file")
    add("--as-is", metavar="A,B,…", help="instruments or items whose numbers do not, however they look")
    add("--range", metavar="[NAME=]LOW:HIGH", action="append", help="the answers offered, if not the instrument's")
    add("--within", metavar="A,B", help="the columns under whose levels each person has a row")
    add("--levels", metavar="OLD=NEW,…", help="other names for within-person levels")
    add("--long", metavar="ITEM,ANSWER[,CHOSEN]", help="the columns of a file with a row for each answer")
    add("--sheet", metavar="NAME", help="the sheet to read, when several hold answers")
    add("--occurrence", metavar="N", type=int, help="read only this copy of a scale, counted from the left")
    if content_validity:
        add("--content-validity", action="store_true", help="rows are experts, and cells their 1–5 relevance ratings")


def options_from_arguments(arguments: Mapping[str, Any]) -> Options:
    """The record for a Django command's `options`, or for `vars(parser.parse_args())`."""
    single = {name: arguments.get(name) for name in (*ROLES, "sheet", "occurrence", "as_wave")}
    listed = ("columns", "values", "missing", "reverse", "as_is", "waves", "within", "long", "keep")
    tables = {
        "items": dict(_pair("--item", "xeq_3=Q7", entry) for entry in arguments.get("item") or ()),
        "levels": dict(_pair("--levels", "a=before", entry) for entry in split_list(arguments.get("levels"))),
        "ranges": dict(map(_range, arguments.get("range") or ())),
    }
    lists = {name: split_list(arguments.get(name)) for name in listed}
    return Options.parse(single | lists | tables | {"content_validity": bool(arguments.get("content_validity"))})


def split_list(text: str | None) -> list[str]:
    """Entries between commas. One that holds a comma goes in double quotes."""
    return next(csv.reader([" ".join(text.split())], skipinitialspace=True), []) if text else []


def join_list(entries: Sequence[str]) -> str:
    return ",".join('"{}"'.format(entry.replace('"', '""')) if "," in entry else entry for entry in entries)


def _pair(option: str, example: str, entry: str) -> tuple[str, str]:
    name, equals, value = entry.partition("=")
    if not equals:
        raise Refusal(f"{option} takes two names, as in {example}, not '{entry}'.")
    return name, value


def _range(entry: str) -> tuple[str, tuple[int, int]]:
    if not (parts := re.fullmatch(r"(?:(.+)=)?\s*(-?\d{1,4})\s*[:–-]\s*(-?\d{1,4})", entry.strip())):
        raise Refusal(f"--range takes the lowest and the highest answer, as in 1:10 or rtlx=1:10, not '{entry}'.")
    return parts[1] or "", (int(parts[2]), int(parts[3]))
