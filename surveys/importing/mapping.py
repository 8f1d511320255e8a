"""Settle each item's column, from what the headers suggest and what the person chose."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from surveys.importing.doubts import doubts
from surveys.importing.matching import Match, candidates
from surveys.importing.options import Options
from surveys.importing.summary import Method, Problem
from surveys.instruments.schema import Instrument
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, quoted


@dataclass
class Mapping:
    columns: dict[str, Column] = field(default_factory=dict)
    """By item id."""
    methods: dict[str, Method] = field(default_factory=dict)
    occurrences: dict[str, int] = field(default_factory=dict)
    """How often the file holds each instrument, by name."""
    problems: list[Problem] = field(default_factory=list)

    def stop(self, cause: str, fix: str, *, suggests: bool = False) -> None:
        self.problems.append(Problem(cause=cause, fix=fix, suggests=suggests))


def map_items(table: Table, instruments: Sequence[Instrument], options: Options, *, own_export: bool) -> Mapping:
    mapping = Mapping()
    chosen = _chosen_headers(table, instruments, options, mapping)
    for item_id, header in chosen.items():
        if column := table.find(header):
            mapping.columns[item_id], mapping.methods[item_id] = column, "choice"
        elif header:
            mapping.stop(f"There is no column {quoted(header)}.", f"The file's columns are {table.listing()}.")
    _refuse_shared_columns(mapping)
    taken = set(mapping.columns.values())
    found = candidates([() if column in taken else column.heading for column in table.columns], instruments)
    for instrument in instruments:
        open_items = {item: found[item] for item in instrument.item_ids if item in found and item not in chosen}
        if own_export:
            open_items = {item: [m for m in ms if m.rank == (1, 0)] or ms for item, ms in open_items.items()}
        for match in _settle(table, instrument, open_items, options.occurrence, mapping):
            mapping.columns[match.item], mapping.methods[match.item] = table.columns[match.column], match.method
    for instrument in () if own_export else instruments:
        # Ahead of the rest, which may only follow from them.
        mapping.problems[:0] = doubts(table, instrument, mapping.columns, mapping.methods)
    _refuse_gaps(table, instruments, set(chosen), mapping)
    return mapping


def _chosen_headers(
    table: Table, instruments: Sequence[Instrument], options: Options, mapping: Mapping
) -> dict[str, str]:
    ids = {folded(item_id): item_id for instrument in instruments for item_id in instrument.item_ids}
    chosen: dict[str, str] = {}
    if options.content_validity:  # As our own export of an expert review names them.
        chosen = {item_id: column.name for item_id in ids.values() if (column := table.find(f"{item_id}_relevance"))}
    if headers := [header for entry in options.columns for header in _span(table, entry)]:
        orders = [tuple(ids.values()), *(instrument.item_ids for instrument in instruments)]
        fitting = {order for order in orders if len(order) == len(headers)}
        if len(fitting) == 1:
            chosen = dict(zip(fitting.pop(), headers, strict=True))
        else:
            sizes = " and ".join(f"{instrument.name} has {len(instrument.items)}" for instrument in instruments)
            mapping.stop(f"--columns names {len(headers)} columns, but {sizes} items.", "Name one for every item.")
    for item_id, header in options.items.items():
        if folded(item_id) in ids:
            chosen[ids[folded(item_id)]] = header
        else:
            mapping.stop(f"There is no item {quoted(item_id)}.", f"Ids look like {instruments[0].item_ids[0]}.")
    return chosen


def _span(table: Table, entry: str) -> list[str]:
    """`Q2:Q19` stands for those two columns and all between."""
    first, last = (table.find(end) for end in entry.partition(":")[::2])
    if not first or not last or table.find(entry):
        return [entry]
    return [column.name for column in table.columns[table.columns.index(first) : table.columns.index(last) + 1]]


def _refuse_shared_columns(mapping: Mapping) -> None:
    owners: dict[Column, str] = {}
    for item_id, column in mapping.columns.items():
        if owners.setdefault(column, item_id) != item_id:
            cause = f"Column {quoted(column.name)} is chosen for both {owners[column]} and {item_id}."
            mapping.stop(cause, "Give each item its own column.")


def _settle(
    table: Table, instrument: Instrument, found: dict[str, list[Match]], occurrence: int | None, mapping: Mapping
) -> list[Match]:
    """One column for each item. Where most items have several, the whole scale is repeated."""
    found = {item: _answered(table, matches) for item, matches in found.items()}
    counts = sorted(map(len, found.values()))
    copies = mapping.occurrences[instrument.name] = counts[(len(counts) - 1) // 2] if counts else 1
    if copies > 1 and not (occurrence and occurrence <= copies):
        places = next(matches for matches in found.values() if len(matches) == copies)
        mapping.stop(
            f"{instrument.name} appears {copies} times in this file: {places[0].item} is in {_named(table, places)}.",
            f"Say which to read with --occurrence (1 to {copies}, from the left) or --columns.",
        )
    settled = []
    for item_id, matches in found.items():
        best = [match for match in matches if match.rank == min(other.rank for other in matches)]
        if len(matches) == copies > 1:
            best = [matches[min(occurrence or 1, copies) - 1]]
        elif len(best) > 1 or copies > 1:
            cause = f"It is not clear which column is {item_id}: it could be {_named(table, matches)}."
            mapping.stop(cause, f"Choose with --item {item_id}=COLUMN.", suggests=True)
        settled.append(best[0])
    return settled


def _answered(table: Table, matches: list[Match]) -> list[Match]:
    """Without empty columns, such as those that Microsoft Forms adds for each question's points and feedback."""
    return [match for match in matches if len(matches) == 1 or any(table.columns[match.column].texts)] or matches[:1]


def _named(table: Table, matches: Sequence[Match]) -> str:
    return " and ".join(quoted(table.columns[match.column].name, 60) for match in matches[:3])


def _refuse_gaps(table: Table, instruments: Sequence[Instrument], decided: set[str], mapping: Mapping) -> None:
    """A file may lack a whole instrument of several, but not part of one."""
    if instruments and not mapping.columns:
        names = " or ".join(instrument.name for instrument in instruments)
        mapping.stop(
            f"No header has the wording, id or number of an item of {names}, and columns are never matched by "
            f"position. The headers are {table.listing()}.",
            "Name the item columns in the instrument's order, with --columns A,B,… or --columns FIRST:LAST.",
        )
    for instrument in instruments:
        lacking = [item for item in instrument.items if item.id not in mapping.columns and item.id not in decided]
        if lacking and any(item_id in mapping.columns for item_id in instrument.item_ids):
            first = lacking[0]
            free = [
                cell for column in table.columns if column not in mapping.columns.values() for cell in column.heading
            ]
            near = process.extractOne(first.text, free, scorer=fuzz.ratio, processor=folded, score_cutoff=60)
            others = f", or {len(lacking) - 1} more of the items of {instrument.name}" if lacking[1:] else ""
            mapping.stop(
                f"No column matches {first.id} ({quoted(first.text)}){others}."
                + (f" The nearest header is {quoted(near[0], 160)}." if near else ""),
                f"Name its column with --item {first.id}=COLUMN, or all of them with --columns.",
            )
