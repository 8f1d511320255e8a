"""Bring a file to a column for each question, before any header is matched.

Two layouts need it: a row for each answer, which jsPsych's is a kind of, and a column for each option.
"""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from surveys.importing import roles
from surveys.importing.matching import candidates
from surveys.importing.options import Options
from surveys.importing.scales import header_of
from surveys.importing.summary import Problem, Summary
from surveys.instruments.schema import MAX_ITEMS, Instrument
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.tables import labels, limits
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, letters, number, quoted, words

MOST_MARKS = 8
"""Different cells in a column of ticks, slips included."""
MAX_JSON_MARKS = 3_000_000
"""Commas, colons and opening brackets in jsPsych's answers. An answer takes two."""
_ITEM_HEADERS = ("item", "item id", "item no", "item number", "question", "question id", "variable")
_ANSWER_HEADERS = ("response", "answer", "value", "rating", "score", "resp")
_UNTICKED = {"", "0", "false", "no", "unchecked", "not selected", "na", "n/a", "nan"}
_TICKED = {"1", "x", "true", "yes", "y", "checked", "selected"}
_STEM_AND_OPTION = re.compile(r"(.+)(?: - (.+)|[_.]([a-zA-Z]|\d{1,2}))", re.DOTALL)


def reshape(
    table: Table, instruments: Sequence[Instrument], options: Options, wanted: Collection[str], summary: Summary
) -> Table:
    """The table as it is, unless it has one of the layouts. `wanted` are the headers that the options name."""
    found = candidates([column.heading for column in table.columns], instruments)
    if options.long or (instruments and not found):
        summary.long_headers = [header_of(column) for column in table.columns]
        answers = _long_answers(table, instruments, options, summary)
        if answers is not None:
            return _spread(table, answers, options, summary)
    exact = {
        table.columns[match.column]
        for own in found.values()
        for match in own
        if match.method in ("id", "number") and match.distance < 2
    }
    return _gather_options(table, exact | set(filter(None, map(table.find, wanted))), summary)


def _long_answers(
    table: Table, instruments: Sequence[Instrument], options: Options, summary: Summary
) -> pd.DataFrame | None:
    """Each answer's `name`, `cell` and `place` in the table, or None if the file is not long."""
    named = [table.find(header) for header in options.long]
    if None in named:
        summary.problems.append(roles.no_column(table, options.long[named.index(None)]))
        return None
    if len(named) not in (0, 2, 3):
        cause = "A file with a row for each answer needs one column of items and one of answers."
        summary.problems.append(Problem(cause=cause, fix="Give --long ITEM,ANSWER.", on_screen="Choose both."))
        return None
    if not named and (packed := _jspsych_answers(table)) is not None:
        return packed
    if not (columns := list(filter(None, named)) or _long_columns(table, instruments)):
        return None
    summary.long = [column.name for column in columns]
    item, answer, *chosen = columns
    answers = pd.DataFrame({"name": item.cells(_plain), "cell": answer.cells(), "place": range(len(table.rows))})
    answers["unticked"] = ~_ticks(chosen[0]) if chosen else False
    return answers[answers["name"] != ""]


def _long_columns(table: Table, instruments: Sequence[Instrument]) -> list[Column]:
    """A column that lists an instrument's items, and the one with a usual header for answers."""
    answer, usual = table.first_of(_ANSWER_HEADERS), table.first_of(_ITEM_HEADERS)
    for column in table.columns if answer else ():
        # Trials and ratings count from 1 too, so bare numbers are items only under a usual header.
        names = [(text,) for text in column.texts[: 5 * MAX_ITEMS] if column is usual or number(text) is None]
        found = candidates(names, instruments) if column is not answer and len(names) < len(table.rows) else {}
        if answer and any(found.keys() >= set(instrument.item_ids) for instrument in instruments):
            return [column, answer]
    return []


def _jspsych_answers(table: Table) -> pd.DataFrame | None:
    """jsPsych writes a row for each page, with a survey's answers as JSON in one cell."""
    kind, packed = table.find("trial_type"), table.first_of(["responses", "response"])
    if not kind or not packed:
        return None
    if packed.cells(lambda text: sum(map(text.count, ",:[{")) * text.startswith("{"), int).sum() > MAX_JSON_MARKS:
        raise Refusal(f"The file has more than {MAX_JSON_MARKS // 2:,} answers in JSON. Split it into smaller files.")
    kinds, entries = kind.cells(), []
    for place, page in enumerate(packed.cells(_json_object)):
        for key, value in page.items():
            # Questions without a name are Q0, Q1 and so on in every page, so the page's kind and size tell them apart.
            unnamed = bool(re.fullmatch(r"Q\d+", key))
            cell = "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
            name = f"{kinds[place]} of {len(page)}, {key}" if unnamed else key
            entries.append((name, cell, place, unnamed, kinds[place] == "survey-likert"))
    return pd.DataFrame(entries, columns=["name", "cell", "place", "unnamed", "from_zero"]) if entries else None


def _json_object(text: str) -> dict[str, object]:
    try:
        return json.loads(text) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _owners(table: Table, options: Options, summary: Summary) -> np.ndarray | None:
    """For each row, a number for its person, wave and within-person levels."""
    usual = (column for column in roles.usual_columns(table, "id") if len(column.values) < len(table.rows))
    person, counter = next(usual, None) if options.id is None else table.find(options.id), table.find("trial_index")
    if person:
        people = roles.participants(person, ignore_case=False)
    elif counter and not options.id:  # jsPsych starts counting again for each person.
        people = (pd.Series(counter.cells(number, float)).ffill().diff() < 0).cumsum().to_numpy()
    else:
        cause = "Each row holds one answer, so a column must say whose it is."
        fix = f"Name it with --id. The file's columns are {table.listing()}."
        summary.problems.append(Problem(cause=cause, fix=fix, on_screen="Choose it as the participant."))
        return None
    if person and (nobody := people == "").any():
        cause = f"Row {table.rows[nobody][0]} has no participant in {quoted(person.name)}."
        summary.problems.append(Problem(cause=cause, fix="Fill it in, or delete the row."))
        return None
    others = filter(None, map(table.find, ["wave" if options.wave is None else options.wave, *options.within]))
    keys = pd.DataFrame(dict(enumerate([people, *(column.cells(folded) for column in others)])))
    return keys.groupby(list(keys), sort=False).ngroup().to_numpy()


def _spread(table: Table, answers: pd.DataFrame, options: Options, summary: Summary) -> Table:
    """A row for each owner. Someone who answers an item again gets another row, as they would in any other file."""
    if answers.empty or (owners := _owners(table, options, summary)) is None:
        return table
    answers = answers.assign(owner=owners[answers["place"]])
    if "unticked" in answers:  # Of an item with no option ticked, one row stays, so that its person is counted.
        answers.loc[answers["unticked"], "cell"] = ""
        answers = answers.sort_values("unticked", kind="stable")
        answers = answers[~(answers["unticked"] & answers.duplicated(["owner", "name"]))].sort_values("place")
    turn = answers.groupby(["owner", "name"]).cumcount()
    if "unnamed" in answers:  # Another page of the same size may be another questionnaire.
        again = answers["unnamed"] & (turn > 0)
        answers.loc[again, "name"] = "page " + (turn[again] + 1).astype(str) + ", " + answers["name"][again]
        turn[again] = 0
    answers["row"] = answers.assign(turn=turn).groupby(["owner", "turn"], sort=False).ngroup()
    places, rows = answers["place"].to_numpy(), answers["row"].to_numpy()
    size, by_name = int(rows.max()) + 1, answers.groupby("name")
    limits.check_shape(size, by_name.ngroups)
    spent = set(summary.long) or {"response", "responses"}
    about = (_agreed(column, places, rows, size) for column in table.columns if column.name not in spent)
    columns = [column for column in about if any(column.texts)]
    taken = {column.name for column in columns}
    for name in sorted(
        map(str, by_name.groups), key=lambda name: [word.zfill(9) if word.isdigit() else word for word in words(name)]
    ):
        own, cells = by_name.get_group(name), np.full(size, "", object)
        cells[own["row"]] = own["cell"]
        column = Column.of(f"{name} (answer)" if name in taken else name, cells, (name,))
        columns.append(replace(column, from_zero="from_zero" in own and bool(own["from_zero"].all())))
    summary.notes.append(
        f"The file's {counted(len(table.rows), 'row')} are gathered into {size:,}, with a column for each question."
    )
    columns = [replace(column, position=position) for position, column in enumerate(columns, 1)]
    return replace(table, columns=columns, rows=table.rows[answers.groupby("row")["place"].min()])


def _agreed(column: Column, places: np.ndarray, rows: np.ndarray, size: int) -> Column:
    """In each new row, the value that its old rows share. Some of them may leave it empty."""
    filled = column.cells(bool, bool)[places]
    codes, rows = column.codes[places][filled], rows[filled]
    agreed = np.full(size, -1)
    agreed[rows] = codes
    agreed[rows[agreed[rows] != codes]] = -1
    return replace(
        Column.of(column.name, np.array([*column.values, ""], object)[agreed], column.heading), labels=column.labels
    )


def _gather_options(table: Table, fixed: Collection[Column], summary: Summary) -> Table:
    """One column for each run of columns that hold a question's options. Its cells name the option ticked."""
    stems: list[tuple[str, str, Column]] = []
    for column in table.columns:
        stem, option = ("", "") if column in fixed else _stem_and_option(column, stems[-1][0] if stems else "")
        stems.append((stem, option, column))
    columns: list[Column] = []
    gathered = []
    for stem, entries in groupby(stems, key=lambda entry: entry[0]):
        _, options, run = zip(*entries, strict=True)
        if not stem or not len(set(options)) == len(run) > 2 or not (ticked := _ticked_options(run, options)):
            columns += run
            continue
        name = " ".join(stem.split())
        name += f" ({run[0].position})" * any(
            name == column.name for column in (*columns, *table.columns) if column not in run
        )
        columns.append(replace(Column.of(name, ticked, (stem,)), position=run[0].position))
        gathered.append(name)
    if gathered:
        summary.notes.append(
            f"From {quoted(gathered[0])} on, {counted(len(gathered), 'question')} had a column for each option. "
            "Each is read as one column."
        )
    return replace(table, columns=columns)


def _ticked_options(run: Sequence[Column], options: Sequence[str]) -> list[str]:
    """Each row's option, or nothing if the cells are not ticks. A few slips are kept as they are, to be refused."""
    if any(len(column.values) > MOST_MARKS for column in run):
        return []
    cells = np.full(len(run[0].codes), "", object)
    ticks, strays = np.zeros(len(cells), int), 0
    for column, option in zip(run, options, strict=True):
        filled = _ticks(column)
        marks = _TICKED | {folded(option)}
        # Under an option's own label, SurveyMonkey may write its number.
        coded = letters(option) in labels.KNOWN and len(set(column.cells(_plain)[filled])) == 1
        is_tick = filled if coded else column.cells(lambda text, marks=marks: folded(_plain(text)) in marks, bool)  # type: ignore[misc]
        own = np.where(is_tick, option, column.cells())
        cells[filled] = np.where(cells == "", own, cells + "; " + own)[filled]
        ticks, strays = ticks + is_tick, strays + int((filled & ~is_tick).sum())
    slips = int((ticks > 1).sum()) + strays
    return cells.tolist() if ticks.sum() > 2 * slips and slips <= max(1, len(cells) // 10) else []


def _stem_and_option(column: Column, previous: str) -> tuple[str, str]:
    """The question and the option that a header would stand for, or two empty texts."""
    splits = [parts for cell in reversed(column.heading) if (parts := _STEM_AND_OPTION.fullmatch(cell))]
    if option := next((cell for cell in column.heading if letters(cell) in labels.KNOWN), ""):
        # SurveyMonkey gives the question over its first option only.
        stem = next((cell for cell in column.heading if cell != option), previous)
    elif splits:
        parts = max(splits, key=lambda parts: letters(parts[2] or "") in labels.KNOWN)
        stem, option = parts[1], parts[2] or parts[3]
    else:
        return "", ""
    return stem, option


def _plain(text: str) -> str:
    """Whole numbers without the decimals that a spreadsheet may add."""
    return f"{value:.0f}" if (value := number(text)) is not None and value % 1 == 0 else text


def _ticks(column: Column) -> np.ndarray:
    return column.cells(lambda text: folded(_plain(text)) not in _UNTICKED, bool)
