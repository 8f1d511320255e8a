"""What a file holds beside the scales: the study's questions, checks and variables, and columns kept as text.

One of our own exports also brings everything else that was collected.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np

from surveys import columns
from surveys.columns import SEPARATOR
from surveys.definitions.fields import as_written
from surveys.definitions.kinds.field import BadAnswer, Field
from surveys.definitions.kinds.number import number_in
from surveys.definitions.kinds.rating import Rating
from surveys.definitions.study import Flow
from surveys.importing import decisions, roles, rows
from surveys.importing.answers import Decoder
from surveys.importing.matching import candidates
from surveys.importing.options import Options
from surveys.importing.placing import Responses
from surveys.importing.plan import AS_EXPORTED, Plan
from surveys.importing.reader import Reading
from surveys.importing.summary import Choice, OtherColumn, Problem
from surveys.instruments.schema import Instrument, Item
from surveys.models import Kind, Response, Status, Study, SystemVersion
from surveys.studies.setup import setup_of
from surveys.tables import labels
from surveys.tables.table import Column
from surveys.tables.words import first_few, folded, letters, one_line, quoted, words

Parse = Callable[[str], Any]
_VERSION_HEADERS = (columns.VERSION, "version")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})?")
_STATUSES = {letters(status): status for status in Status.values}


def wanted_by(study: Study) -> dict[str, str]:
    """What the study records beside its scales, by the id that an option calls it, with its title."""
    flow = setup_of(study).flow
    checks = [check for page in flow.asks.values() for check in page.checks if check.answer is not None]
    return {
        **{name: f"Level of {name}" for name in flow.between_levels(None)},
        **{each.id: each.text for each in flow.questions},
        **{each.id: each.text for each in checks},
        **{key: title for key, title in decisions.TITLES.items() if flow.trials and key not in flow.within_of},
        columns.LANGUAGE: "Language",
        **({columns.VERSION: "System version"} if _versions(study) else {}),
    }


def _versions(study: Study) -> dict[str, int]:
    """The versions of the systems that the study rates, by their full names and by any short one that is clear."""
    rated = [study.system_version_id, *study.conditions.values_list("system_version", flat=True)]
    versions = SystemVersion.objects.filter(system__versions__in=list(filter(None, rated))).select_related("system")
    full = {folded(str(each)): each for each in versions}
    short = [folded(each.name) for each in full.values()]
    clear = {name: each for name, each in zip(short, full.values(), strict=True) if short.count(name) == 1}
    return {name: each.pk for name, each in (clear | full).items()}


def find_columns(
    plan: Plan, flow: Flow, reading: Reading, wanted: Mapping[str, str], chosen: Mapping[str, str], keep: Sequence[str]
) -> dict[str, Column]:
    """The column for each of `wanted` and for each new question. The summary gains these, and what is left behind."""
    summary, table = plan.summary, reading.table
    used = {*summary.roles.values(), *summary.within}
    used |= {item.header.name for entry in summary.instruments for item in entry.items if item.header}
    used |= {chosen_column.name for header in chosen.values() if (chosen_column := table.find(header))}
    found = _matched(flow, reading, wanted, [column for column in table.columns if column.name not in used])
    for key, header in chosen.items():
        found.pop(key, None)
        if column := _storable(plan, reading, header):
            found[key] = column
    summary.others = [
        OtherColumn(key=key, title=title, header=found[key].name if key in found else "")
        for key, title in wanted.items()
        if not summary.own_export
    ]
    used |= {column.name for column in found.values()}
    taken = {*map(folded, (*flow.within_of, *flow.levels, *columns.RESERVED))}
    for column in filter(None, [_storable(plan, reading, header) for header in keep]):
        if column.name not in used:
            key = "_".join(words(column.name)[:4])[:40] or "column"
            while key in taken:
                key = f"{key}_{column.position}"
            text = one_line(" ".join(column.heading[-1:]) or column.name)[:1000]
            plan.new_questions.append({"id": key, "text": text, "kind": "text", "optional": True, "offered": False})
            found[key], used, taken = column, used | {column.name}, taken | {key}
            summary.kept_columns.append(column.name)
    if summary.kept_columns:
        summary.notes.append(
            f"The study gains text questions that nobody is asked, for {first_few(summary.kept_columns)}."
        )
    if not summary.own_export:
        summary.left_behind = [each.name for each in table.columns if each.name not in used and any(each.texts)]
    return found


def _storable(plan: Plan, reading: Reading, header: str) -> Column | None:
    column = reading.table.find(header)
    if header and not column:
        plan.summary.problems.append(roles.no_column(reading.table, header))
    elif column and roles.identifies(column):
        cause = f"Column {quoted(column.name)} holds names, addresses or a platform's ids, which are never kept."
        plan.summary.problems.append(Problem(cause=cause, fix="Leave it behind."))
    return column


def _matched(flow: Flow, reading: Reading, wanted: Mapping[str, str], free: list[Column]) -> dict[str, Column]:
    """Questions and checks by their wording or id, and the rest by their names."""
    named = {
        key: [key] for key in wanted if key not in flow.within_of and (reading.trials or key not in decisions.TITLES)
    }
    named |= {
        key: list(usual)
        for key, usual in ((columns.LANGUAGE, roles.LANGUAGE_HEADERS), (columns.VERSION, _VERSION_HEADERS))
        if key in wanted
    }
    found = {key: column for key, headers in named.items() if (column := reading.table.first_of(headers))}
    if reading.summary.own_export:
        return found
    # Beside the copies of a scale, one column cannot say which block it answers.
    asks = (key for key in wanted if key in flow.within_of and not (flow.within_of[key] and reading.is_stacked))
    items = tuple(Item(id=key, text=wanted[key]) for key in asks)
    free = [column for column in free if not roles.identifies(column)]
    asked = Instrument.model_construct(name="", scale={}, items=items)
    for key, matches in candidates([column.heading for column in free], [asked]).items():
        # An id such as q1 is also a survey tool's own numbering.
        kinds = ("wording", "name") if re.fullmatch(r"q\d+", letters(key)) else ("wording", "name", "id")
        sure = sorted(
            (m for m in matches if m.method in kinds and (m.method == "wording" or m.distance < 2)),
            key=lambda m: m.rank,
        )
        if sure and all(match.rank > sure[0].rank for match in sure[1:]):
            found[key] = free[sure[0].column]
    return found


def add_to(responses: Responses, study: Study, found: Mapping[str, Column], options: Options) -> None:
    plan, flow = responses.plan, responses.flow
    read = partial(_read, responses, options)
    if plan.summary.own_export:
        _add_own_export(responses, study)
    else:
        _add_checks(responses, found, options)
        fields = as_written(flow)
        for key in (question.id for question in flow.questions if question.id in found):
            responses.put(key, read(key, found[key], partial(_answer, fields[key], flow), "an answer to that question"))
    if column := found.get(columns.LANGUAGE):
        languages = read(columns.LANGUAGE, column, _language, "a language's code, such as en or pt-BR")
        for row, language in zip(plan.rows, responses.of_each(languages, column.name), strict=True):
            row.fields["language"] = language or ""
    if column := found.get(columns.VERSION):
        known = _versions(study)
        versions = read(columns.VERSION, column, lambda text: known[folded(text)], "a version of the study's system")
        for row, version in zip(plan.rows, responses.of_each(versions, column.name), strict=True):
            row.fields["system_version_id"] = version
    if between := {name: found[name] for name in flow.between_levels(None) if name in found}:
        _add_conditions(responses, between)


def _read(responses: Responses, options: Options, key: str, column: Column, parse: Parse, what: str) -> list[Any]:
    """A value for each row of the frame. What cannot be read becomes a question."""
    missing, unread = set(map(folded, options.missing)), []

    def value(text: str) -> Any:
        try:
            return None if folded(text) in missing | {"", "na"} else parse(text)
        except (ValueError, KeyError, BadAnswer):
            unread.extend([text] * (letters(text) not in labels.MISSING))
            return None

    values = responses.cells(column, value)
    if unread:
        row = responses.numbers[responses.cells(column).index(unread[0])]
        choices = [Choice(label="The column can be left behind", options={"items": {key: ""}})]
        if len(unread) <= 3:
            choices.insert(0, Choice(label=f"{first_few(unread)} can count as no answer", options={"missing": unread}))
        cause = f"Column {quoted(column.name)} is read for {key}, but in row {row} {quoted(unread[0])} is not {what}."
        responses.plan.summary.problems.append(Problem(cause=cause, choices=choices, fix="Or correct the file."))
    return values


def _answer(field: Field, flow: Flow, text: str) -> Any:
    """Another tool's cell. An option is known by its words, and several stand between commas or semicolons."""
    options = {folded(label): value for value, label in field.choices} | {folded(v): v for v, _ in field.choices}
    if not options:
        return field.read([text], flow.words(""))
    one = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    if not re.fullmatch(rf"(({one})( ?[,;] ?|$))+", folded(text)):
        raise ValueError(text)
    return field.read([options[each] for each in re.findall(rf"({one})(?: ?[,;] ?|$)", folded(text))], flow.words(""))


def _language(text: str) -> str:
    if not _LANGUAGE.fullmatch(code := folded(text).replace("_", "-")):
        raise ValueError(text)
    return code


def _add_checks(responses: Responses, found: Mapping[str, Column], options: Options) -> None:
    """Instructed items only: another tool's nonsense item is not on our four points."""
    reading = responses.reading
    keep = np.isin(np.arange(len(reading.table.rows)), reading.frame.index)
    for page in responses.flow.asks.values():
        for check in (check for check in page.checks if check.id in found):
            assert page.instrument
            scale = Instrument(
                name=page.instrument.name, scale=page.instrument.scale, items=(Item(id="check", text=check.text),)
            )
            decoded = Decoder(scale, {"check": found[check.id]}, options, keep).read(reading.table.rows)
            reading.summary.problems += decoded.problems
            responses.put(
                check.id, [None if np.isnan(point) else int(point) for point in decoded.points["check"][keep]]
            )


def _add_conditions(responses: Responses, between: Mapping[str, Column]) -> None:
    """A row without a condition takes the one that has its levels."""
    flow, summary = responses.flow, responses.plan.summary
    by_levels: dict[tuple[str, ...], list[str]] = {}
    for each in flow.conditions:
        by_levels.setdefault(tuple(folded(flow.between_levels(each)[name] or "") for name in between), []).append(
            each.name
        )
    given = [
        responses.of_each(responses.cells(column, lambda text: folded(text) or None), column.name)
        for column in between.values()
    ]
    for row, *levels in zip(responses.plan.rows, *given, strict=True):
        if row.condition or not any(levels):
            continue
        if len(fitting := by_levels.get(tuple(levels), [])) != 1:
            cause = (
                f"Row {row.numbers[0]} has {first_few([level or '' for level in levels])} under "
                f"{first_few([column.name for column in between.values()])}, "
                "which is not exactly one of the study's conditions."
            )
            leave = Choice(label="The levels can be left behind", options={"items": dict.fromkeys(between, "")})
            summary.problems.append(Problem(cause=cause, choices=[leave], fix="Or write them as the study does."))
            return
        row.condition = fitting[0]


def _add_own_export(responses: Responses, study: Study) -> None:
    plan, flow, table = responses.plan, responses.flow, responses.reading.table
    items = {key for instrument in flow.instruments.values() for key in instrument.item_ids}
    by_name, fields = {folded(column.name): column for column in table.columns}, as_written(flow)
    for leaf, page in flow.asks.items():
        for key in (key for key in page.answer_ids if key not in items):
            # An export with a row for each block has one column for them all.
            for levels in [{}] if folded(key) in by_name else flow.block_levels(leaf):
                if column := by_name.get(folded("_".join([key, *levels.values()]))):
                    # In SPSS a chosen option is its label, but a rating is its code.
                    column = replace(column, labels={}) if isinstance(fields[key], Rating) else column
                    responses.put(key, _exported(responses, column, fields[key].from_cell), tuple(levels.items()))
    for header, (name, parse, empty) in _fields(flow).items():
        if (column := table.find(header)) and not (
            name == "shown" and table.find(columns.POSITION) and responses.several
        ):
            for row, value in zip(
                plan.rows, responses.of_each(_exported(responses, column, parse), header), strict=True
            ):
                row.fields[name] = empty if value is None else value
    verdicts = rows.included(table)[responses.reading.frame.index].tolist()
    for row in plan.rows:
        row.included = verdicts[row.places[0]]
        row.fields.setdefault("override", "")
        row.fields["override_note"] = AS_EXPORTED if row.fields["override"] else ""
    kinds = set(map(folded, column.texts)) if (column := table.find(columns.KIND)) else set()
    if not study.simulated and (unreal := kinds & {Kind.SIMULATED, Kind.PILOT}):
        cause = f"The file holds {min(unreal)} responses, which cannot go among a study's real ones."
        plan.summary.problems.append(Problem(cause=cause))
    if table.find(columns.TASK_QUERIES):
        plan.summary.notes.append("The task's columns are not imported: they sum up events that the file lacks.")


def _exported(responses: Responses, column: Column, parse: Parse) -> list[Any]:
    unread = []

    def value(text: str) -> Any:
        try:
            return parse(text) if text else None
        except (ValueError, KeyError):
            unread.append(text)
            return None

    values = responses.cells(column, value)
    if unread:
        row = responses.numbers[responses.cells(column).index(unread[0])]
        cause = f"Column {quoted(column.name)}, row {row}: {quoted(unread[0])} is not written as Clarimeter exports it."
        responses.plan.summary.problems.append(Problem(cause=cause, fix="Correct the cell, or delete the column."))
    return values


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _orders(flow: Flow, text: str) -> dict[str, list[str]]:
    order = text.split(SEPARATOR)
    pages = {leaf.name: set(page.answer_ids) for leaf, page in flow.asks.items()}
    return {name: shown for name, keys in pages.items() if (shown := [key for key in order if key in keys])}


def _page_seconds(text: str) -> dict[str, float]:
    return {page: number_in(seconds) for page, seconds in (entry.split(": ") for entry in text.split(SEPARATOR))}


def _fields(flow: Flow) -> dict[str, tuple[str, Parse, Any]]:
    """By the export's header: the response's field, how to read a cell, and the value of an empty one."""
    return {
        columns.STATUS: ("status", lambda text: _STATUSES[letters(text)], Status.STARTED.value),
        columns.OVERRIDE: ("override", lambda text: Response.Override(folded(text)).value, ""),
        columns.ITEM_ORDER: ("shown", partial(_orders, flow), {}),
        columns.PAGE_SECONDS: ("page_seconds", _page_seconds, {}),
        columns.CONSENTED_AT: ("consented_at", _moment, None),
        columns.STARTED_AT: ("started_at", _moment, None),
        columns.FINISHED_AT: ("finished_at", _moment, None),
    }
