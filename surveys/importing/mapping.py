"""Settle each item's column, from what the headers suggest and what the person chose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from surveys.importing.copies import Copies, named_copies
from surveys.importing.doubts import doubts
from surveys.importing.matching import Match, candidates
from surveys.importing.options import Options
from surveys.importing.roles import no_column
from surveys.importing.summary import Method, Problem
from surveys.instruments.schema import Instrument
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, quoted

_POSITIONS = re.compile(r"\d+ *: *\d+")


@dataclass
class Mapping:
    columns: dict[str, Column] = field(default_factory=dict)
    """By item id."""
    methods: dict[str, Method] = field(default_factory=dict)
    occurrences: dict[str, int] = field(default_factory=dict)
    """How often the file holds each instrument, by name."""
    copies: dict[str, Copies] = field(default_factory=dict)
    """Of each instrument that is read more than once, by name. `columns` then has the first."""
    problems: list[Problem] = field(default_factory=list)

    def stop(self, cause: str, fix: str, on_screen: str = "", *, suggests: bool = False) -> None:
        self.problems.append(Problem(cause=cause, fix=fix, on_screen=on_screen, suggests=suggests))


def map_items(
    table: Table, instruments: Sequence[Instrument], options: Options, *, own_export: bool, optional: bool
) -> Mapping:
    """Choose each item's column. With `optional`, the file may hold none of the instruments."""
    mapping = Mapping()
    chosen = _chosen_columns(table, instruments, options, mapping)
    for item_id, column in chosen.items():
        if column:
            mapping.columns[item_id], mapping.methods[item_id] = column, "choice"
    _refuse_shared_columns(mapping)
    taken = set(mapping.columns.values())
    found = candidates([() if column in taken else column.heading for column in table.columns], instruments)
    for instrument in instruments:
        open_items = {item: found[item] for item in instrument.item_ids if item in found and item not in chosen}
        if own_export:
            open_items = {item: [m for m in ms if m.rank == (1, 0)] or ms for item, ms in open_items.items()}
        else:
            open_items = {item: _answered(table, matches) for item, matches in open_items.items()}
        for match in _settle(table, instrument, open_items, options, mapping, own_export):
            mapping.columns[match.item], mapping.methods[match.item] = table.columns[match.column], match.method
    for instrument in () if own_export else instruments:
        # Ahead of the rest, which may only follow from them.
        mapping.problems[:0] = doubts(table, instrument, mapping.columns, mapping.methods)
    if mapping.columns or not optional:
        _refuse_gaps(table, instruments, set(chosen), mapping)
    return mapping


def _chosen_columns(
    table: Table, instruments: Sequence[Instrument], options: Options, mapping: Mapping
) -> dict[str, Column | None]:
    ids = {folded(item_id): item_id for instrument in instruments for item_id in instrument.item_ids}
    chosen: dict[str, Column | None] = {}
    if options.content_validity:  # As our own export of an expert review names them.
        chosen = {item_id: column for item_id in ids.values() if (column := table.find(f"{item_id}_relevance"))}
    if listed := _listed_columns(table, options.columns, mapping):
        orders = [tuple(ids.values()), *(instrument.item_ids for instrument in instruments)]
        fitting = {order for order in orders if len(order) == len(listed)}
        if len(fitting) == 1:
            chosen = dict(zip(fitting.pop(), listed, strict=True))
        else:
            sizes = " and ".join(f"{instrument.name} has {len(instrument.items)}" for instrument in instruments)
            cause = f"The list of item columns has {len(listed)}, but {sizes} items."
            mapping.stop(cause, "Give --columns one for every item.", "Choose each item's column under Items.")
    for item_id, header in options.items.items():
        if folded(item_id) in ids:
            chosen[ids[folded(item_id)]] = column = table.find(header)
            if header and not column:
                mapping.problems.append(no_column(table, header))
        else:
            mapping.stop(f"There is no item {quoted(item_id)}.", f"Ids look like {next(iter(ids.values()), 'final')}.")
    return chosen


def _listed_columns(table: Table, entries: Sequence[str], mapping: Mapping) -> list[Column]:
    """`Q2:Q19` stands for those two columns and all between. Numbers are positions, unless one of them is a header."""
    spans = [
        (entry,) if table.find(entry) and not _POSITIONS.fullmatch(entry) else entry.split(":") for entry in entries
    ]
    by_position = not any(table.find(end) for span in spans for end in span if end.strip().isdecimal())
    positions = {str(column.position): column for column in table.columns if by_position}
    listed: list[Column] = []
    for entry, span in zip(entries, spans, strict=True):
        ends = [positions.get(end.strip()) or table.find(end) for end in span]
        if not (ends[0] and ends[-1]) or ends[2:]:
            lacking = span[ends.index(None)] if any(ends) and None in ends else entry
            mapping.problems.append(no_column(table, lacking))
            return []
        listed += table.columns[table.columns.index(ends[0]) : table.columns.index(ends[-1]) + 1]
    return listed


def _refuse_shared_columns(mapping: Mapping) -> None:
    owners: dict[Column, str] = {}
    for item_id, column in mapping.columns.items():
        if owners.setdefault(column, item_id) != item_id:
            cause = f"Column {quoted(column.name)} is chosen for both {owners[column]} and {item_id}."
            mapping.stop(cause, "Give each item its own column.")


def _settle(
    table: Table,
    instrument: Instrument,
    found: dict[str, list[Match]],
    options: Options,
    mapping: Mapping,
    own_export: bool,
) -> list[Match]:
    """One column for each item. Where most items have several, the whole scale is repeated."""
    counts, occurrence = sorted(map(len, found.values())), options.occurrence
    copies = mapping.occurrences[instrument.name] = counts[(len(counts) - 1) // 2] if counts else 1
    if copies > 1 and not (occurrence and occurrence <= copies):
        places = next(matches for matches in found.values() if len(matches) == copies)
        cause = (
            f"{instrument.name} appears {copies} times in this file: {places[0].item} is in {_named(table, places)}."
        )
        every = {item: [table.columns[match.column] for match in matches] for item, matches in found.items()}
        whole = counts == [copies] * len(instrument.items) and not occurrence and not options.content_validity
        if whole and (named := named_copies(instrument, every, own_export=own_export)):
            first = next(iter(named.values()))
            mapping.copies |= {instrument.name: named} if len(named) > 1 else {}
            return [found[item][every[item].index(column)] for item, column in first.items()]
        mapping.stop(
            cause + " One copy follows from another, as scores do from answers." * whole,
            f"Say which to read with --occurrence (1 to {copies}, from the left) or --columns.",
            "Choose which copy of the scale to read.",
        )
    settled = []
    for item_id, matches in found.items():
        best = [match for match in matches if match.rank == min(other.rank for other in matches)]
        if len(matches) == copies > 1:
            best = [matches[min(occurrence or 1, copies) - 1]]
        elif len(best) > 1 or copies > 1:
            cause = f"It is not clear which column is {item_id}: it could be {_named(table, matches)}."
            mapping.stop(cause, f"Choose with --item {item_id}=COLUMN.", "Choose it under Items.", suggests=True)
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
            "Name the item columns in the instrument's order, by header or position, with --columns A,B,… or "
            "--columns FIRST:LAST. If each row holds one answer, name its columns with --long ITEM,ANSWER.",
            "Choose the item columns below. If each row holds one answer, say so first.",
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
                "Choose its column under Items.",
            )
