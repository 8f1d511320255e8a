"""What a file holds beside the items: attention checks and, in one of our own exports, everything else collected."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import numpy as np

from surveys import columns
from surveys.definitions.questions import Question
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
SEPARATOR = "; "
_STATUSES = {letters(status): status for status in Status.values}


def add_to(plan: Plan, study: Study, reading: Reading, options: Options) -> None:
    flow, places = setup_of(study).flow, reading.table.rows.searchsorted(reading.frame.index)
    if not plan.summary.own_export:
        _add_checks(plan, flow, reading, options, places)
        return
    for key, parse in _answer_parsers(flow):
        if column := reading.table.find(key):
            # In SPSS a chosen option is its label, but a rating is its code.
            column = replace(column, labels={}) if parse is _whole else column
            for row, answer in zip(plan.rows, _parsed(plan, column, parse, places), strict=False):
                if answer is not None:
                    row.fields["answers"][key] = answer
    for header, (name, parse, empty) in _fields(flow).items():
        if column := reading.table.find(header):
            for row, value in zip(plan.rows, _parsed(plan, column, parse, places), strict=False):
                row.fields[name] = empty if value is None else value
    _keep_verdicts(plan, reading, places)
    kinds = set(map(folded, column.texts)) if (column := reading.table.find("response_kind")) else set()
    if not study.simulated and (unreal := kinds & {Kind.SIMULATED, Kind.PILOT}):
        cause = f"The file holds {min(unreal)} responses, which cannot go among a study's real ones."
        plan.summary.problems.append(Problem(cause=cause))
    if reading.table.find("task_queries"):
        plan.summary.notes.append("The task's columns are not imported: they sum up events that the file lacks.")


def _add_checks(plan: Plan, flow: FrozenFlow, reading: Reading, options: Options, places: np.ndarray) -> None:
    """Instructed items, under their id or wording. Another tool's nonsense item is not on our four points."""
    keep = np.isin(np.arange(len(reading.table.rows)), places)
    for page in flow.questionnaires:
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


def _answer_parsers(flow: FrozenFlow) -> Iterator[tuple[str, Parse]]:
    for question in flow.questions:
        yield question.id, partial(_answer, question)
    for page in flow.questionnaires:
        for check in page.checks:
            yield check.id, _whole
        for item_id in page.instrument.item_ids if page.instrument and page.review else ():
            yield from ((f"{item_id}_{part}", _whole) for part in ("relevance", "clarity"))
            yield f"{item_id}_suggestion", str


def _number(text: str) -> float:
    if not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError(text)
    return int(value) if value.is_integer() else value


def _whole(text: str) -> int:
    return int(str(_number(text)))


def _answer(question: Question, text: str) -> Any:
    if question.kind == "number":
        return _number(text)
    if question.kind != "multiple":
        return text
    # An option may itself hold the separator, so the longest are looked for first.
    known = "".join(f"{re.escape(option)}|" for option in sorted(question.options, key=len, reverse=True))
    return re.findall(rf"({known}.+?)(?:{SEPARATOR}|$)", text)


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _short(length: int, text: str) -> str:
    if len(text) > length:
        raise ValueError(text)
    return text


def _orders(flow: FrozenFlow, text: str) -> dict[str, list[str]]:
    order = text.split(SEPARATOR)
    pages = {f"questionnaire-{place}": set(page.answer_ids) for place, page in enumerate(flow.questionnaires, 1)}
    return {name: shown for name, keys in pages.items() if (shown := [key for key in order if key in keys])}


def _page_seconds(text: str) -> dict[str, float]:
    return {page: _number(seconds) for page, seconds in (entry.split(": ") for entry in text.split(SEPARATOR))}


def _fields(flow: FrozenFlow) -> dict[str, tuple[str, Parse, Any]]:
    """By the export's header: the response's field, how to read a cell, and the value of an empty one."""
    return {
        columns.STATUS: ("status", lambda text: _STATUSES[letters(text)], Status.STARTED.value),
        "override": ("override", lambda text: Response.Override(folded(text)).value, ""),
        "page_language": ("language", partial(_short, 12), ""),
        "item_order": ("shown", partial(_orders, flow), {}),
        "page_seconds": ("page_seconds", _page_seconds, {}),
        **{name: (name, _moment, None) for name in ("consented_at", "started_at", "finished_at")},
    }


def _keep_verdicts(plan: Plan, reading: Reading, places: np.ndarray) -> None:
    for row, included in zip(plan.rows, rows.included(reading.table)[places].tolist(), strict=True):
        row.included = included
        row.fields.setdefault("override", "")
        row.fields["override_note"] = AS_EXPORTED if row.fields["override"] else ""
