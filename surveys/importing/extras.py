"""What a file holds beside the items: attention checks and, in one of our own exports, everything else collected."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import numpy as np

from surveys import columns
from surveys.columns import SEPARATOR
from surveys.definitions.fields import as_written
from surveys.definitions.kinds.number import number_in
from surveys.definitions.kinds.rating import Rating
from surveys.definitions.study import FrozenFlow
from surveys.importing import rows
from surveys.importing.answers import Decoder
from surveys.importing.options import Options
from surveys.importing.plan import AS_EXPORTED, Plan
from surveys.importing.reader import Reading
from surveys.importing.summary import Problem
from surveys.instruments.schema import Instrument, Item
from surveys.models import Kind, Response, Status, Study
from surveys.studies.setup import setup_of
from surveys.tables.table import Column
from surveys.tables.words import folded, letters, quoted

Parse = Callable[[str], Any]
_STATUSES = {letters(status): status for status in Status.values}


def add_to(plan: Plan, study: Study, reading: Reading, options: Options) -> None:
    flow, places = setup_of(study).flow, reading.table.rows.searchsorted(reading.frame.index)
    if not plan.summary.own_export:
        _add_checks(plan, flow, reading, options, places)
        return
    for key, field in as_written(flow).items():
        is_item = any(key in instrument.item_ids for instrument in flow.instruments.values())
        if not is_item and not flow.within_of[key] and (column := reading.table.find(key)):
            # In SPSS a chosen option is its label, but a rating is its code.
            column = replace(column, labels={}) if isinstance(field, Rating) else column
            for row, answer in zip(plan.rows, _parsed(plan, column, field.from_cell, places), strict=False):
                if answer is not None:
                    row.fields["answers"][key] = answer
    for header, (name, parse, empty) in _fields(flow).items():
        if column := reading.table.find(header):
            for row, value in zip(plan.rows, _parsed(plan, column, parse, places), strict=False):
                row.fields[name] = empty if value is None else value
    _keep_verdicts(plan, reading, places)
    kinds = set(map(folded, column.texts)) if (column := reading.table.find(columns.KIND)) else set()
    if not study.simulated and (unreal := kinds & {Kind.SIMULATED, Kind.PILOT}):
        cause = f"The file holds {min(unreal)} responses, which cannot go among a study's real ones."
        plan.summary.problems.append(Problem(cause=cause))
    if reading.table.find(columns.TASK_QUERIES):
        plan.summary.notes.append("The task's columns are not imported: they sum up events that the file lacks.")


def _add_checks(plan: Plan, flow: FrozenFlow, reading: Reading, options: Options, places: np.ndarray) -> None:
    """Instructed items, under their id or wording. Another tool's nonsense item is not on our four points."""
    keep = np.isin(np.arange(len(reading.table.rows)), places)
    for page in (page for leaf, page in flow.asks.items() if not leaf.within):
        for check in page.checks:
            if page.instrument and check.answer is not None and (column := _asking(reading, check.id, check.text)):
                scale = Instrument(
                    name=page.instrument.name, scale=page.instrument.scale, items=(Item(id="check", text=check.text),)
                )
                decoded = Decoder(scale, {"check": column}, options, keep).read(reading.table.rows)
                plan.summary.problems += decoded.problems
                plan.summary.notes.append(f"The attention check {quoted(check.id)} is read from {quoted(column.name)}.")
                for row, point in zip(plan.rows, decoded.points["check"][places], strict=True):
                    if not np.isnan(point):
                        row.fields["answers"][check.id] = int(point)


def _asking(reading: Reading, key: str, text: str) -> Column | None:
    worded = (c for c in reading.table.columns if any(letters(cell).endswith(letters(text)) for cell in c.heading))
    return next(worded, None) or reading.table.find(key)


def _parsed(plan: Plan, column: Column, parse: Parse, places: np.ndarray) -> list[Any]:
    values: list[Any] = []
    parse = cache(parse)
    try:
        values.extend(parse(text) if text else None for text in column.cells()[places])
    except (ValueError, KeyError):
        row, text = plan.rows[len(values)].number, column.cells()[places][len(values)]
        cause = f"Column {quoted(column.name)}, row {row}: {quoted(text)} is not written as Clarimeter exports it."
        plan.summary.problems.append(Problem(cause=cause, fix="Correct the cell, or delete the column."))
    return values


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _short(length: int, text: str) -> str:
    if len(text) > length:
        raise ValueError(text)
    return text


def _orders(flow: FrozenFlow, text: str) -> dict[str, list[str]]:
    order = text.split(SEPARATOR)
    pages = {leaf.name: set(page.answer_ids) for leaf, page in flow.asks.items()}
    return {name: shown for name, keys in pages.items() if (shown := [key for key in order if key in keys])}


def _page_seconds(text: str) -> dict[str, float]:
    return {page: number_in(seconds) for page, seconds in (entry.split(": ") for entry in text.split(SEPARATOR))}


def _fields(flow: FrozenFlow) -> dict[str, tuple[str, Parse, Any]]:
    """By the export's header: the response's field, how to read a cell, and the value of an empty one."""
    return {
        columns.STATUS: ("status", lambda text: _STATUSES[letters(text)], Status.STARTED.value),
        columns.OVERRIDE: ("override", lambda text: Response.Override(folded(text)).value, ""),
        columns.LANGUAGE: ("language", partial(_short, 12), ""),
        columns.ITEM_ORDER: ("shown", partial(_orders, flow), {}),
        columns.PAGE_SECONDS: ("page_seconds", _page_seconds, {}),
        columns.CONSENTED_AT: ("consented_at", _moment, None),
        columns.STARTED_AT: ("started_at", _moment, None),
        columns.FINISHED_AT: ("finished_at", _moment, None),
    }


def _keep_verdicts(plan: Plan, reading: Reading, places: np.ndarray) -> None:
    for row, included in zip(plan.rows, rows.included(reading.table)[places].tolist(), strict=True):
        row.included = included
        row.fields.setdefault("override", "")
        row.fields["override_note"] = AS_EXPORTED if row.fields["override"] else ""
