"""What a person can say about how to read a file, on the command line or on the confirmation screen."""

import csv
from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from surveys import columns
from surveys.records import Definition
from surveys.refusal import Refusal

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
    """A role's column is named by its header. None looks for the usual headers, and "" means it has no column."""

    id: str | None = None
    wave: str | None = None
    group: str | None = None
    condition: str | None = None
    domain: str | None = None
    duration: str | None = None
    columns: tuple[str, ...] = ()
    """The item columns, in the instruments' order."""
    items: dict[str, str] = {}
    """The header of single items, by id. "" means the file lacks the item."""
    values: tuple[str, ...] = ()
    """The file's answers, from the lowest scale point to the highest."""
    points: dict[str, dict[str, int | None]] = {}
    """The scale point of single answers, by instrument name. None means missing."""
    missing: tuple[str, ...] = ()
    reverse: tuple[str, ...] = ()
    """Instruments and items whose numbers run the other way in the file."""
    waves: tuple[str, ...] = ()
    """The wave column's values, earliest first."""
    as_wave: Annotated[int, Field(ge=1, le=MAX_WAVES)] | None = None
    """The wave of a file that has no wave column."""
    sheet: str | None = None
    occurrence: Annotated[int, Field(ge=1)] | None = None
    """Which to read, from the left, when the file holds a scale more than once."""
    content_validity: bool = False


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
    add("--columns", metavar="A,B,…", help="the item columns, by header, in the instrument's order; or FIRST:LAST")
    add("--item", metavar="ID=COLUMN", action="append", help="one item's column; may be repeated")
    add("--values", metavar="A,B,…", help="the file's answers, from the lowest scale point to the highest")
    add("--missing", metavar="A,B,…", help="values that mean no answer, as in --missing=-99")
    add("--reverse", metavar="A,B,…", help="instruments or items whose numbers run the other way in the file")
    add("--sheet", metavar="NAME", help="the sheet to read, when several hold answers")
    add("--occurrence", metavar="N", type=int, help="which to read, from the left, when a scale appears twice")
    if content_validity:
        add("--content-validity", action="store_true", help="rows are experts, and cells their 1–5 relevance ratings")


def options_from_arguments(arguments: Mapping[str, Any]) -> Options:
    """The record for a Django command's `options`, or for `vars(parser.parse_args())`."""
    single = {name: arguments.get(name) for name in (*ROLES, "sheet", "occurrence", "as_wave")}
    lists = {name: split_list(arguments.get(name)) for name in ("columns", "values", "missing", "reverse", "waves")}
    items = dict(_item_and_column(pair) for pair in arguments.get("item") or ())
    return Options.parse(
        {**single, **lists, "items": items, "content_validity": bool(arguments.get("content_validity"))}
    )


def split_list(text: str | None) -> list[str]:
    """Entries between commas. One that holds a comma goes in double quotes."""
    return next(csv.reader([" ".join(text.split())], skipinitialspace=True), []) if text else []


def _item_and_column(pair: str) -> tuple[str, str]:
    item_id, equals, header = pair.partition("=")
    if not equals:
        raise Refusal(f"--item takes an item's id and its column, as in xeq_3=Q7, not '{pair}'.")
    return item_id, header
