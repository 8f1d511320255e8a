"""The one way in for a file of responses: file → table → mapping → frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveys import columns
from surveys.importing import roles, rows
from surveys.importing.answers import values_points
from surveys.importing.mapping import map_items
from surveys.importing.matching import candidates
from surveys.importing.options import MAX_WAVES, ROLES, Options
from surveys.importing.scales import header_of, read_instrument, relevance_scale
from surveys.importing.summary import Problem, Summary
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal
from surveys.tables.files import Source
from surveys.tables.table import Column, Heading, Table, load_table
from surveys.tables.words import folded, letters, listed, quoted


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    """One row per participant and wave, indexed by the file's row numbers.

    Always `participant` (text), `wave` (1, 2, …) and a float column of raw answers per item id, with NaN for missing.
    Where the file has them, `stakeholder_group` (from `--group`), `condition`, `domain` and `duration_seconds`.
    """
    instruments: tuple[Instrument, ...]
    """Those the file holds. Score with these: one may be the wider form of the instrument asked for."""
    summary: Summary
    table: Table


def read_responses(
    source: Source,
    instruments: Sequence[Instrument],
    options: Options | None = None,
    *,
    for_study: bool = False,
    other_columns: Sequence[str] = (),
) -> Reading:
    """Read a file, given as a path or as bytes, or refuse it with the first thing that needs a decision.

    A study has fixed instruments and its own record of exclusions. So `for_study` never widens an instrument, keeps
    waves as numbered, leaves an unknown participant as "", and keeps every row of one of our own exports.

    `other_columns` are headers that the caller will read from the table. Only it can then tell an empty row or a
    repeat, so those are kept.
    """
    reading = preview_responses(
        source, instruments, options or Options(), for_study=for_study, other_columns=other_columns
    )
    if reading.summary.problems:
        raise Refusal(str(reading.summary.problems[0]))
    return reading


def preview_responses(
    source: Source,
    instruments: Sequence[Instrument],
    options: Options,
    *,
    for_study: bool = False,
    other_columns: Sequence[str] = (),
) -> Reading:
    """Read as much as can be read, and list what needs a decision in `summary.problems`."""
    table = _find_table(source, instruments, options, other_columns)
    summary = _describe(table, options)
    mapping = map_items(table, instruments, options, own_export=summary.own_export)
    summary.problems += mapping.problems + _option_problems(instruments, options)
    selection = rows.Selection(table, summary)
    selection.leave_out_non_responses(list(mapping.columns.values()))
    if summary.own_export and not for_study:
        selection.leave_out_excluded()

    points: dict[str, np.ndarray] = {}
    read_as = [read_instrument(each, mapping, options, selection, points, for_study) for each in instruments]
    frame = pd.DataFrame(points, index=pd.Index(table.rows, name="row"))
    if points and not other_columns and not summary.problems and not (summary.own_export and for_study):
        selection.leave_out(frame.isna().all(axis=1).to_numpy(), "no answers")

    found = roles.find_roles(table, options, set(mapping.columns.values()), summary)
    summary.roles = {role: column.name for role, column in found.items()}
    frame = pd.concat([_role_frame(found, options, selection, for_study), frame], axis=1)
    if "id" in found and not other_columns and not summary.problems:
        selection.leave_out_repeats(frame, list(points), found["id"].name)
    frame = frame[selection.keep]
    summary.problems += roles.category_problems(frame, found)
    if not for_study:
        unknown = frame.index[frame[columns.PARTICIPANT] == ""]
        frame.loc[unknown, columns.PARTICIPANT] = [f"row {row}" for row in unknown]
    for entry, instrument in zip(summary.instruments, read_as, strict=True):
        entry.complete = int(frame.reindex(columns=instrument.item_ids).notna().all(axis=1).sum())
    if frame.empty and not summary.problems:
        reasons = "".join(f" Left out {entry}." for entry in summary.left_out)
        summary.problems.append(Problem(cause=f"The file has a header but no responses.{reasons}"))
    held = tuple(each for each, entry in zip(read_as, summary.instruments, strict=True) if entry.found)
    return Reading(frame, held, summary, table)


def _find_table(source: Source, instruments: Sequence[Instrument], options: Options, others: Sequence[str]) -> Table:
    named = [end for entry in options.columns for end in (entry, *entry.split(":"))]
    named += [*others, *options.items.values(), *(getattr(options, role) or "" for role in ROLES)]
    wanted = {letters(name) for name in named} - {""}

    def score(headings: Sequence[Heading]) -> int:
        present = {letters(cell) for heading in headings for cell in heading}
        return len(candidates(headings, instruments)) + len(wanted & present)

    return load_table(source, score, options.sheet)


def _describe(table: Table, options: Options) -> Summary:
    summary = Summary(sheet=table.sheet, sheets=list(table.sheets), rows=len(table.rows))
    summary.headers = [header_of(column) for column in table.columns]
    summary.own_export = rows.is_own_export(table)
    if table.assumed_western:
        summary.notes.append(
            "The file is not Unicode, so it was read as Windows-1252. If any name looks wrong, save it as CSV UTF-8."
        )
    if len(table.sheets) > 1 and not options.sheet and not summary.own_export:
        cause = f"Several sheets hold answers: {listed(table.sheets)}."
        summary.problems.append(Problem(cause=cause, fix="Choose one with --sheet."))
    return summary


def _option_problems(instruments: Sequence[Instrument], options: Options) -> list[Problem]:
    problems = []
    scales = [relevance_scale(each) if options.content_validity else each for each in instruments]
    if options.values and not any(values_points(scale, options) for scale in scales):
        sizes = " and ".join(f"{scale.name} has {len(scale.points)}" for scale in scales)
        cause = f"--values lists {len(options.values)} answers, but {sizes} scale points."
        problems.append(Problem(cause=cause, fix="List one for every point, even if nobody chose it."))
    if len(set(map(folded, options.values))) < len(options.values):
        problems.append(Problem(cause="--values lists an answer twice.", fix="Give each scale point its own."))
    known = {folded(name) for instrument in instruments for name in (instrument.name, *instrument.item_ids)}
    if unknown := [name for name in options.reverse if folded(name) not in known]:
        problems.append(Problem(cause=f"--reverse names {quoted(unknown[0])}, which is no instrument or item here."))
    return problems


def _role_frame(found: dict[str, Column], options: Options, selection: rows.Selection, for_study: bool) -> pd.DataFrame:
    frame = pd.DataFrame(
        {columns.PARTICIPANT: "", columns.WAVE: options.as_wave or 1}, index=pd.Index(selection.table.rows, name="row")
    )
    for role, column in found.items():
        if role == "id":
            cells = roles.participants(column, ignore_case="wave" in found and not selection.summary.own_export)
        elif role == "wave":
            cells = _waves(column, options, selection, for_study)
        elif role == "duration":
            cells = column.cells(roles.seconds, float)
        else:
            cells = roles.categories(column)
        frame[ROLES[role]] = cells
    return frame


def _waves(column: Column, options: Options, selection: rows.Selection, for_study: bool) -> np.ndarray:
    summary, cells = selection.summary, roles.categories(column)
    names = list(dict.fromkeys(cells[selection.keep]))
    numbers = None
    if None in names:
        row = selection.table.rows[selection.keep & pd.isna(cells)][0]
        summary.problems.append(Problem(cause=f"Row {row} has no wave in {quoted(column.name)}.", fix="Fill it in."))
    elif len(names) > MAX_WAVES:
        cause = f"{quoted(column.name)} has {len(names):,} different values, too many to be waves."
        summary.problems.append(Problem(cause=cause, fix="Give --wave a column such as 1, 2 or pre, post."))
    elif (numbers := roles.wave_numbers(names, options.waves, as_numbered=for_study or summary.own_export)) is None:
        summary.waves = names
        cause = f"The order of the waves in {quoted(column.name)} is not clear: {listed(names)}."
        summary.problems.append(Problem(cause=cause, fix="List them all, earliest first, with --waves.", suggests=True))
    else:
        summary.waves = sorted(numbers, key=numbers.__getitem__)
    return np.array([(numbers or {}).get(cell, 1) for cell in cells], dtype=np.int64)
