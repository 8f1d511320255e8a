"""Which rows are responses, and why the others are left out."""

import re
from itertools import pairwise

import numpy as np

from surveys import columns
from surveys.importing.summary import Summary
from surveys.importing.totals import summary_rows
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, letters

_ITEM_NUMBER = re.compile(r"(?:[^\W\d]+[ .]*)?(\d{1,4})(?:[.,]0*)?")
_NUMBERING_TITLES = {"", "item", "items", "question", "number", "no", "nr", "itemno", "itemnumber", "id"}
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
        """Drop these rows, and note the reason in the summary.

        A row of the file that holds several blocks is counted when the last of them goes.
        """
        gone, self.keep = self.table.rows[rows & self.keep], self.keep & ~rows
        if len(gone):
            self.summary.leave_out(np.setdiff1d(gone, self.table.rows[self.keep]).tolist(), reason)

    def leave_out_non_responses(self, items: list[Column]) -> None:
        if items:
            # Under headers that are bare numbers, a row of answers could say the same.
            repeated = [_among(each, {folded(cell) for cell in each.heading if not cell.isdigit()}) for each in items]
            imported = [column.cells(lambda text: text.startswith('{"ImportId"'), bool) for column in items[:1]]
            self.leave_out(np.all(repeated, axis=0) | imported[0], "repeats the header")
            self.leave_out(self._item_numbers(items), "numbers the items")
        previews = np.zeros_like(self.keep)
        channel, status = self.table.find("DistributionChannel"), self.table.first_of(["Response Type", "Status"])
        if channel:
            previews |= _among(channel, {"preview", "test"})
        if bots := self.table.find("participant._is_bot"):  # oTree's.
            previews |= _among(bots, {"1", "true"})
        # Other tools have a Status too, in which 1 may well mean finished.
        coded = bool(channel or (self.table.find("ResponseId") and self.table.find("Finished")))
        if status:
            previews |= _among(status, _PREVIEWS | _PREVIEW_CODES if coded else _PREVIEWS)
        self.leave_out(previews, "a preview or test, not a response")
        if status and coded:
            self.leave_out(_among(status, _SPAM | _SPAM_CODES), "marked as spam by Qualtrics")
        if items and not self.summary.own_export:
            self.leave_out(summary_rows(self.table, items, self.keep), "sums up the rows above it")

    def _item_numbers(self, items: list[Column]) -> np.ndarray:
        """The first row, if it counts along the items and says nothing else that a person's row would."""
        found, kept = np.zeros_like(self.keep), np.flatnonzero(self.keep)
        if len(kept) < 3 or len(items) < 3:
            return found
        first = {column: column.texts[column.codes[kept[0]]] for column in self.table.columns}
        numbers = [_ITEM_NUMBER.fullmatch(text) for column, text in first.items() if column in items]
        counted = [int(match[1]) for match in numbers if match]
        steps = {b - a for a, b in pairwise(counted)}
        others = {column: text for column, text in first.items() if column not in items and any(column.texts)}
        unlike_a_person = all(
            letters(text) in _NUMBERING_TITLES or text == str(column.position) for column, text in others.items()
        )
        # With nothing beside them, a few rising answers are as likely someone's.
        enough = len(items) >= 5 or others
        found[kept[0]] = len(counted) == len(items) and steps == {1} and unlike_a_person and bool(enough)
        return found

    def leave_out_excluded(self) -> None:
        """Honour the decisions recorded in one of our own exports."""
        left_out = ~included(self.table)
        self.leave_out(left_out & ~finished(self.table), "not finished")
        self.leave_out(left_out, "marked as not included")


def is_own_export(table: Table) -> bool:
    names = {letters(column.name) for column in table.columns}
    return names >= {columns.PARTICIPANT, columns.WAVE, columns.STATUS, columns.INCLUDED}


def finished(table: Table) -> np.ndarray:
    status = table.find(columns.STATUS)
    assert status
    return _among(status, {COMPLETE})


def included(table: Table) -> np.ndarray:
    """Which rows of one of our own exports are marked as included.

    A spreadsheet may rewrite `true` in its own language. An empty cell defers to the status.
    """
    column = table.find(columns.INCLUDED)
    assert column
    yes = _among(column, {"true", "1", "yes", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"})
    return yes | (_among(column, {""}) & finished(table))


def _among(column: Column, texts: set[str]) -> np.ndarray:
    return column.cells(lambda text: folded(text) in texts, bool)
