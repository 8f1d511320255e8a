"""The one way in for a file of responses: file → table → reshaped table → mapping → frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from surveys import columns
from surveys.importing import copies, repeats, roles, rows
from surveys.importing.answers import values_points
from surveys.importing.mapping import Mapping, map_items
from surveys.importing.matching import candidates
from surveys.importing.options import MAX_WAVES, ROLES, Options
from surveys.importing.reshaping import reshape
from surveys.importing.scales import header_of, read_instrument, relevance_scale
from surveys.importing.summary import Problem, Summary
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal
from surveys.tables.files import Source
from surveys.tables.table import Column, Heading, Table, load_table
from surveys.tables.words import first_few, folded, letters, quoted

MAX_ANSWER_SIZE = 5_000_000
"""Of the different values in the items' columns: their characters, and 30 more for each."""


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    """One row per participant, wave and block, indexed by its place in `table`.

    Always `participant` (text), `wave` (1, 2, …) and a float column of raw answers per item id, with NaN for missing.
    Where the file has them, `stakeholder_group` (from `--group`), `condition`, `domain` and `duration_seconds`.
    """
    instruments: tuple[Instrument, ...]
    """Those the file holds. Score with these: one may be the instrument asked for on another range."""
    summary: Summary
    table: Table
    within: tuple[Column, ...] = ()
    """The columns of `table` whose levels tell a person's blocks apart."""
    trials: bool = False
    """Each row is a decision, so a person has several even in one block."""

    @property
    def is_stacked(self) -> bool:
        """Whether a row of the file holds several blocks. Only a repeated scale then differs between them."""
        return bool(self.within) and any(each.in_copies for each in self.summary.instruments)


def read_responses(
    source: Source,
    instruments: Sequence[Instrument],
    options: Options | None = None,
    *,
    for_study: bool = False,
    other_columns: Sequence[str] = (),
    trials: bool = False,
) -> Reading:
    """Read a file, given as a path or as bytes, or refuse it with the first thing that needs a decision.

    A study has fixed instruments and its own record of exclusions. So `for_study` never widens an instrument, keeps
    waves as numbered, leaves an unknown participant as "", and keeps every row of one of our own exports.

    `other_columns` are headers that the caller will read from the table. Only it can then tell an empty row or a
    repeat, so those are kept. With `trials`, a person has several rows even in one block.
    """
    reading = preview_responses(
        source, instruments, options or Options(), for_study=for_study, other_columns=other_columns, trials=trials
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
    trials: bool = False,
    variables: Sequence[str] = (),
    trial_headers: Sequence[str] = (),
) -> Reading:
    """Read as much as can be read, and list what needs a decision in `summary.problems`.

    `variables` are a study's within-person ones. A column with the name of one needs no option. A file that has
    all the `trial_headers` holds trials, and need hold no scale.
    """
    named = [end for entry in options.columns for end in (entry, *entry.split(":"))]
    named += [*other_columns, *options.items.values(), *options.within, *options.long, *options.keep, *trial_headers]
    named = list(filter(None, [*named, *(getattr(options, role) for role in ROLES)]))
    table = _find_table(source, instruments, named, options.sheet)
    summary = _describe(table, options)
    if not options.within:
        options = options.model_copy(update={"within": tuple(name for name in variables if table.find(name))})
    decided = bool(trial_headers) and all(map(table.find, trial_headers))
    trials |= decided
    if not (summary.own_export or decided):
        table = reshape(table, instruments, options, named, summary)
    summary.rows, summary.headers = len(table.rows), [header_of(column) for column in table.columns]
    mapping = map_items(table, instruments, options, own_export=summary.own_export, optional=decided)
    _check_variety(list(mapping.columns.values()))
    summary.problems += mapping.problems + _option_problems(instruments, mapping, options)
    selection = rows.Selection(table, summary)
    selection.leave_out_non_responses(list(mapping.columns.values()))
    if summary.own_export and not for_study:
        selection.leave_out_excluded()
    within, options = _blocks(selection, mapping, options, named, in_study_design=bool(variables))
    table = selection.table

    points: dict[str, np.ndarray] = {}
    read_as = [read_instrument(each, mapping, options, selection, points, for_study) for each in instruments]
    frame = pd.DataFrame(points, index=range(len(table.rows)))
    # Which rows are people does not depend on the direction or the range, so those questions can be asked together.
    readable = all(problem.choices for problem in summary.problems)
    if points and not (other_columns or trials) and readable and not (summary.own_export and for_study):
        selection.leave_out(frame.isna().all(axis=1).to_numpy(), "no answers")

    found = roles.find_roles(table, options, {*mapping.columns.values(), *within}, summary)
    found = {role: column for role, column in found.items() if column not in within}
    summary.roles = {role: column.name for role, column in found.items()}
    frame = pd.concat([_role_frame(found, options, selection, for_study), frame], axis=1)
    if all(problem.choices for problem in summary.problems):
        _settle_people(
            selection,
            frame,
            found,
            within,
            options,
            [] if other_columns or trials else list(points),
            trials=trials,
            has_own_design=bool(variables) or (summary.own_export and for_study),
        )
    frame = frame[selection.keep]
    summary.problems += roles.category_problems(frame, found)
    if not for_study:
        unknown = frame.index[frame[columns.PARTICIPANT] == ""]
        frame.loc[unknown, columns.PARTICIPANT] = [f"row {row}" for row in table.rows[unknown]]
    for entry, instrument in zip(summary.instruments, read_as, strict=True):
        entry.complete = int(instrument.has_enough(frame.reindex(columns=instrument.item_ids).notna().to_numpy()).sum())
        entry.in_blocks, entry.in_copies = bool(within), entry.name in mapping.copies
    if frame.empty and not summary.problems:
        reasons = "".join(f" Left out {entry}." for entry in summary.left_out)
        summary.problems.append(Problem(cause=f"The file has a header but no responses.{reasons}"))
    held = tuple(each for each, entry in zip(read_as, summary.instruments, strict=True) if entry.found)
    return Reading(frame, held, summary, table, within, trials)


def _find_table(source: Source, instruments: Sequence[Instrument], named: Sequence[str], sheet: str | None) -> Table:
    wanted = {letters(name) for name in named if not name.strip().isdecimal()} - {""}
    fewest = min([2, *(len(instrument.items) for instrument in instruments)])

    def score(headings: Sequence[Heading]) -> int:
        present, items = {letters(cell) for cells in headings for cell in cells}, len(candidates(headings, instruments))
        # One item alone may be a cell of a file with a row for each answer.
        return items * (items >= fewest) + len(wanted & present)

    return load_table(source, score, sheet)


def _check_variety(items: Sequence[Column]) -> None:
    """Each different value will be interpreted, in several ways."""
    sizes = {column: sum(len(value) + 30 for value in column.values) for column in items}
    if sum(sizes.values()) > MAX_ANSWER_SIZE:
        raise Refusal(
            f"Column {quoted(max(sizes, key=sizes.__getitem__).name)} has too many or too long values to hold an "
            "item's answers. Check that it is the right column."
        )


def _describe(table: Table, options: Options) -> Summary:
    summary = Summary(sheet=table.sheet, sheets=list(table.sheets), own_export=rows.is_own_export(table))
    if table.assumed_western:
        summary.notes.append(
            "The file is not Unicode, so it was read as Windows-1252. If any name looks wrong, save it as CSV UTF-8."
        )
    if len(table.sheets) > 1 and not options.sheet and not summary.own_export:
        cause = f"Several sheets hold answers: {first_few(table.sheets)}."
        summary.problems.append(Problem(cause=cause, fix="Choose one with --sheet.", on_screen="Choose one."))
    return summary


def _blocks(
    selection: rows.Selection, mapping: Mapping, options: Options, named: Sequence[str], *, in_study_design: bool
) -> tuple[tuple[Column, ...], Options]:
    """Give each copy of a scale its own row, and find the columns that tell a person's rows apart."""
    summary, before = selection.summary, selection.table
    headers = list(options.within)
    if why := copies.clash(mapping.copies, same_names=not in_study_design):
        fix, on_screen = "Read one copy at a time, with --occurrence.", "Choose one copy of the scale to read."
        summary.problems.append(Problem(cause=why, fix=fix, on_screen=on_screen))
    elif mapping.copies:
        table, places, stacked, level = copies.stack(before, mapping.copies, named)
        moved = {column.name: column for column in table.columns}
        mapping.columns = {key: stacked.get(key) or moved[column.name] for key, column in mapping.columns.items()}
        selection.table, selection.keep = replace(table, columns=[*table.columns, level]), selection.keep[places]
        what = f"{' and '.join(mapping.copies)} appears {len(level.values) - 1} times in a row"
        if len(places) == len(before.rows) and not (in_study_design or summary.own_export):
            is_free = options.condition is None and not roles.usual_columns(table, "condition")
            options = options.model_copy(update={"condition": level.name}) if is_free else options
            how = f"the conditions {first_few(level.values[:-1])}" if is_free else "one"
            summary.notes.append(f"{what}, and nobody answered more than one copy. They are read as {how}.")
        elif all(before.find(header) for header in headers):
            headers.append(level.name)
            summary.notes.append(f"{what}, and is read as the within-person blocks {first_few(level.values[:-1], 12)}.")
    within = []
    for header in headers:
        if not (column := selection.table.find(header)):
            summary.problems.append(roles.no_column(before, header, "a within-person variable"))
            continue
        cells = roles.levels(column, options.missing)
        if problems := roles.category_problems(pd.DataFrame({columns.GROUP: cells[selection.keep]}), {"group": column}):
            cause = problems[0].cause.replace("The group column", "The column", 1)
            summary.problems.append(Problem(cause=cause, fix="Choose another within-person variable."))
            continue
        summary.levels += filter(None, dict.fromkeys(cells[selection.keep]))
        names = {folded(old): new for old, new in options.levels.items()}
        renamed = Column.of(column.name, (names.get(folded(cell), cell) if cell else "" for cell in cells.tolist()))
        within.append(replace(column, values=renamed.values, codes=renamed.codes, labels={}))
        others = [within[-1] if each is column else each for each in selection.table.columns]
        selection.table = replace(selection.table, columns=others)
    summary.within = [column.name for column in within]
    return tuple(within), options


def _settle_people(
    selection: rows.Selection,
    frame: pd.DataFrame,
    found: dict[str, Column],
    within: Sequence[Column],
    options: Options,
    values: list[str],
    *,
    trials: bool,
    has_own_design: bool,
) -> None:
    """Leave one row for each person, wave and block, or ask. Without `values` the caller looks for repeats.

    In a study that `has_own_design`, a row may stand outside a variable, and so lack its level.
    """
    summary, person = selection.summary, found.get("id")
    stacked = any(each.occurrences > 1 for each in summary.instruments) and not options.occurrence
    # A study may be given one block of each person, but only a participant that was named shows that it is meant.
    if trials or (options.within and not stacked and not (has_own_design and (options.id or summary.own_export))):
        repeats.require_people(selection, frame, person)
    for column in () if has_own_design else within:
        selection.leave_out(~column.cells(bool, bool), f"no level of {quoted(column.name)}")
    asked = len(summary.problems)
    if person and values:
        repeats.leave_out_repeats(selection, frame, values, person, within)
    if options.id is None and len(summary.problems) == asked and not (trials or options.within or summary.own_export):
        summary.problems += repeats.overlooked_people(selection, found, within)


def _option_problems(instruments: Sequence[Instrument], mapping: Mapping, options: Options) -> list[Problem]:
    problems = []
    scales = [relevance_scale(each) if options.content_validity else each for each in instruments]
    if options.values and not any(values_points(scale, options) for scale in scales):
        sizes = " and ".join(f"{scale.name} has {len(scale.points)}" for scale in scales)
        cause = f"The list of answers has {len(options.values)}, but {sizes} scale points."
        problems.append(Problem(cause=cause, fix="Give --values one for every point, even if nobody chose it."))
    if len(set(map(folded, options.values))) < len(options.values):
        problems.append(Problem(cause="The list of answers has one twice.", fix="Give each scale point its own."))
    known = {folded(name) for instrument in instruments for name in (instrument.name, *instrument.item_ids)}
    if unknown := [name for name in (*options.reverse, *options.as_is) if folded(name) not in known]:
        problems.append(
            Problem(cause=f"A direction is given for {quoted(unknown[0])}, which is no instrument or item.")
        )
    held = [folded(each.name) for each in instruments if mapping.columns.keys() & set(each.item_ids)]
    for name in options.ranges if held else ():
        if folded(name) not in known and (name or held[1:]):
            cause = "It is not clear which instrument the range is for."
            problems.append(Problem(cause=cause, fix=f"Name one, as in --range {instruments[0].name}=1:10."))
    return problems


def _role_frame(found: dict[str, Column], options: Options, selection: rows.Selection, for_study: bool) -> pd.DataFrame:
    frame = pd.DataFrame(
        {columns.PARTICIPANT: "", columns.WAVE: options.as_wave or 1}, index=range(len(selection.table.rows))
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
        summary.problems.append(Problem(cause=cause, fix="Choose a column of waves such as 1, 2 or pre, post."))
    elif (numbers := roles.wave_numbers(names, options.waves, as_numbered=for_study or summary.own_export)) is None:
        summary.waves = names
        cause = f"The order of the waves in {quoted(column.name)} is not clear: {first_few(names)}."
        fix, on_screen = (
            "List them all, earliest first, with --waves.",
            "Correct it below, or check again to accept it.",
        )
        summary.problems.append(Problem(cause=cause, fix=fix, on_screen=on_screen, suggests=True))
    else:
        summary.waves = sorted(numbers, key=numbers.__getitem__)
    return np.array([(numbers or {}).get(cell, 1) for cell in cells], dtype=np.int64)
