"""Which rows are responses, and why the others are left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surveys import columns
from surveys.importing.summary import Problem, Summary
from surveys.importing.totals import summary_rows
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, letters, quoted

COMPLETE = "complete"

# Qualtrics's Status, by label and by code.
_PREVIEWS = {"survey preview", "survey test", "survey preview spam", "offline survey preview"}
_PREVIEW_CODES = {"1", "2", "9", "17"}
_SPAM, _SPAM_CODES = {"spam", "imported spam"}, {"8", "12"}


class Selection:
    """The rows still kept. Each row is left out once, for the first reason that applies."""

    def __init__(self, table: Table, summary: Summary) -> None:
        self.table, self.summary = table, summary
        self.keep = np.ones(len(table.rows), dtype=bool)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        self.summary.leave_out(self.table.rows[rows & self.keep].tolist(), reason)
        self.keep = self.keep & ~rows

    def leave_out_non_responses(self, items: list[Column]) -> None:
        if items:
            # Under headers that are bare numbers, a row of answers could say the same.
            repeated = [_among(each, {folded(cell) for cell in each.heading if not cell.isdigit()}) for each in items]
            imported = [column.cells(lambda text: text.startswith('{"ImportId"'), bool) for column in items[:1]]
            self.leave_out(np.all(repeated, axis=0) | imported[0], "repeats the header")
        previews = np.zeros_like(self.keep)
        channel, status = self.table.find("DistributionChannel"), self.table.first_of(["Response Type", "Status"])
        if channel:
            previews |= _among(channel, {"preview", "test"})
        # Other tools have a Status too, in which 1 may well mean finished.
        coded = bool(channel or (self.table.find("ResponseId") and self.table.find("Finished")))
        if status:
            previews |= _among(status, _PREVIEWS | _PREVIEW_CODES if coded else _PREVIEWS)
        self.leave_out(previews, "a preview or test, not a response")
        if status and coded:
            self.leave_out(_among(status, _SPAM | _SPAM_CODES), "marked as spam by Qualtrics")
        if items and not self.summary.own_export:
            self.leave_out(summary_rows(self.table, items, self.keep), "sums up the rows above it")

    def leave_out_excluded(self) -> None:
        """Honour the decisions recorded in one of our own exports."""
        left_out = ~included(self.table)
        self.leave_out(left_out & ~finished(self.table), "not finished")
        self.leave_out(left_out, "marked as not included")

    def leave_out_repeats(
        self, frame: pd.DataFrame, item_ids: list[str], id_header: str, within: Sequence[str] = ()
    ) -> None:
        """Keep one row per participant, wave and `within` levels: of a false start and a full attempt, the full one."""
        who = list(dict.fromkeys([columns.PARTICIPANT, columns.WAVE, *within]))
        rows = frame[self.keep & (frame[columns.PARTICIPANT] != "")]
        rows = rows[rows.duplicated(who, keep=False)]
        copies = rows.duplicated()
        self.leave_out(frame.index.isin(rows.index[copies]), "an exact copy of the same participant's earlier row")
        rows = rows[~copies]
        answered = rows[item_ids].notna().sum(axis=1)
        most = answered.groupby([rows[name] for name in who]).transform("max")
        self.leave_out(frame.index.isin(rows.index[answered < most]), "the same participant has a fuller row")
        rows = rows[answered == most]
        if len(clashes := rows[rows.duplicated(who, keep=False)]):
            same = clashes.index[(clashes[who] == clashes[who].iloc[0]).all(axis=1)]
            cause = f"Rows {same[0]} and {same[1]} have the same participant in {quoted(id_header)}, but differ."
            fix = (
                'Delete one, name the column of waves with --wave, or count every row as another person with --id "". '
                "If each person met several conditions, give analyse all their columns with --within."
            )
            self.summary.problems.append(Problem(cause=cause, fix=fix))


def is_own_export(table: Table) -> bool:
    names = {letters(column.name) for column in table.columns}
    return names >= {columns.PARTICIPANT, columns.WAVE, columns.STATUS, columns.INCLUDED}


def finished(table: Table) -> np.ndarray:
    status = table.find(columns.STATUS)
    assert status
    return _among(status, {COMPLETE})


def included(table: Table) -> np.ndarray:
    """A spreadsheet may rewrite `true` in its own language. An empty cell defers to the status."""
    column = table.find(columns.INCLUDED)
    assert column
    yes = _among(column, {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"})
    return yes | (_among(column, {""}) & finished(table))


def _among(column: Column, texts: set[str]) -> np.ndarray:
    return column.cells(lambda text: folded(text) in texts, bool)
