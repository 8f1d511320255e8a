"""The same person in several rows: a false start, a within-person design, or a question for the researcher."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from math import prod

import numpy as np
import pandas as pd

from surveys import columns
from surveys.importing import roles
from surveys.importing.rows import Selection
from surveys.importing.summary import Choice, Problem
from surveys.tables.table import Column
from surveys.tables.words import first_few, letters, quoted

FEWEST_PEOPLE = 5
"""For a column that only its values make look like people."""
MOST_VARIABLES, MOST_TRIED, MOST_OFFERED = 3, 12, 3
_PERSON_HEADER = re.compile(
    r"(user|subject|subj|participant|person|respondent|worker|prolific|mturk|mturkworker|proband|vp|p)"
    r"(p?id|no|nr|num|number|code|label|name)?"
)


def require_people(selection: Selection, frame: pd.DataFrame, person: Column | None) -> None:
    """Ask for a participant column if people have several rows."""
    on_screen = "Choose it as the participant."
    if not person:
        cause = "People have several rows, so a column must say whose each is."
        selection.summary.problems.append(Problem(cause=cause, fix="Name it with --id.", on_screen=on_screen))
        return
    selection.leave_out(roles.participants(person, ignore_case=False) == "", "no participant")
    if not frame.loc[selection.keep, columns.PARTICIPANT].duplicated().any():
        cause = f"No two rows have the same participant in {quoted(person.name)}."
        fix, on_screen = "Name the right column with --id.", "Choose the right column as the participant."
        selection.summary.problems.append(Problem(cause=cause, fix=fix, on_screen=on_screen))


def leave_out_repeats(
    selection: Selection, frame: pd.DataFrame, values: list[str], person: Column, within: Sequence[Column] = ()
) -> None:
    """Keep one row per participant, wave and `within` levels: of a false start and a full attempt, the full one."""
    levels = {f"level of {column.name}": roles.categories(column) for column in within}
    who = [columns.PARTICIPANT, columns.WAVE, *levels]
    rows = frame.assign(**levels)[selection.keep & (frame[columns.PARTICIPANT] != "")]
    rows = rows[rows.duplicated(who, keep=False)]
    copies = rows.duplicated()
    answered = rows[values].notna().sum(axis=1)
    lesser = answered < answered.groupby([rows[name] for name in who], dropna=False).transform("max")
    full = rows[~copies & ~lesser]
    if len(clashes := full[full.duplicated(who, keep=False)]):
        same = selection.table.rows[clashes.index[(clashes[who] == clashes[who].iloc[0]).all(axis=1)]]
        cause = f"Rows {same[0]} and {same[-1]} have the same participant in {quoted(person.name)}, but differ."
        wave = selection.table.find(selection.summary.roles.get("wave", ""))
        answers = set(filter(None, map(selection.table.find, values))) | _item_columns(selection)
        designs = _designs(selection, person, [*within, *filter(None, [wave])], answers, exact=False)
        selection.summary.problems.append(_question(cause, person, person, designs))
        return
    selection.leave_out(frame.index.isin(rows.index[copies]), "an exact copy of the same participant's earlier row")
    selection.leave_out(frame.index.isin(rows.index[lesser]), "the same participant has a fuller row")


def overlooked_people(selection: Selection, found: Mapping[str, Column], within: Sequence[Column]) -> list[Problem]:
    """Ask about a column that shows the same people in several rows, where each row would count as a person."""
    items, person = _item_columns(selection), found.get("id")
    known = [*within, *filter(None, [found.get("wave")])]
    others = [column for column in selection.table.columns if column not in items | {person, *known}]
    named = {column for column in others if any(_PERSON_HEADER.fullmatch(letters(cell)) for cell in column.heading)}
    for column in sorted(others, key=lambda column: (column not in named, -len(column.values))):
        if len(column.values) < 3 or (column not in named and len(column.values) < FEWEST_PEOPLE):
            continue
        if column not in named and 2 * len(column.values) > len(column.codes) + 10:
            continue
        counts = _repeats(selection, column, known)
        if len(counts) < 3 or counts.max() < 2:
            continue
        regular = len(counts) >= FEWEST_PEOPLE and (counts == counts.max()).mean() >= 0.75
        designs = (
            _designs(selection, column, known, items, exact=column not in named) if regular or column in named else []
        )
        if designs or column in named:
            cause = f"{quoted(column.name)} has the same values in several rows, so the same people may count twice."
            return [_question(cause, column, person, designs)]
    return []


def _item_columns(selection: Selection) -> set[Column]:
    names = {item.header.name for entry in selection.summary.instruments for item in entry.items if item.header}
    return {column for column in selection.table.columns if column.name in names}


def _keys(selection: Selection, person: Column, others: Sequence[Column]) -> np.ndarray:
    """A number for each combination of these columns' values, in the kept rows that name a person."""
    rows = selection.keep & (roles.participants(person, ignore_case=False) != "")
    keys = person.codes[rows].astype(np.int64)
    for column in others:
        keys = pd.factorize(keys * len(column.values) + column.codes[rows])[0]
    return keys


def _repeats(selection: Selection, person: Column, others: Sequence[Column]) -> np.ndarray:
    counts = np.bincount(_keys(selection, person, others))
    return counts[counts > 0]


def _designs(
    selection: Selection, person: Column, known: Sequence[Column], answers: Collection[Column], *, exact: bool
) -> list[tuple[Column, ...]]:
    """The smallest sets of columns under whose levels each person has one row. `exact` wants no level to spare."""
    counts = _repeats(selection, person, known)
    if counts.mean() < 1.5:
        return []
    most, people = int(counts.max()), len(counts)
    sizes = {
        column: np.count_nonzero(np.bincount(column.codes[selection.keep]))
        for column in selection.table.columns
        if column not in {person, *known, *answers} and len(column.values) <= 3 * most + 5
    }
    varying = [each for each, size in sizes.items() if 1 < size <= (most if exact else 3 * most)]
    varying = [each for each in varying if len(_repeats(selection, person, [*known, each])) > 1.4 * people]
    tried = sorted(varying, key=sizes.__getitem__)[:MOST_TRIED]
    for count in range(1, MOST_VARIABLES + 1):
        fitting = [
            design
            for design in combinations(tried, count)
            if prod(map(sizes.__getitem__, design)) <= (most if exact else 3 * most)
            # A false start here and there does not hide a design.
            and _repeats(selection, person, [*known, *design]).mean() < 1.05
        ]
        if fitting:
            return [tuple(sorted(design, key=lambda each: each.position)) for design in fitting[:MOST_OFFERED]]
    return []


def _question(cause: str, column: Column, person: Column | None, designs: Sequence[Sequence[Column]]) -> Problem:
    choices = [
        Choice(
            label=f"The same people answered under each level of {first_few(names)}",
            options={"id": column.name, "within": names},
        )
        for names in ([each.name for each in design] for design in designs)
    ]
    if not designs and column is not person:
        choices.append(Choice(label=f"The participant is {quoted(column.name)}", options={"id": column.name}))
    separate = person.name if person and person is not column else ""
    choices.append(Choice(label="Every row is another person", options={"id": separate}))
    fix = "If they answered again later, name the column of occasions with --wave."
    on_screen = "If they answered again later, choose the column of waves instead."
    if not designs:
        fix = f"If each met several conditions, name their columns with --within. {fix} Or delete the extra rows."
        on_screen = f"If each met several conditions, choose their columns under Within people. {on_screen}"
    return Problem(cause=cause, choices=choices, fix=fix, on_screen=on_screen)
