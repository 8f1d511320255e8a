"""The rows of means, medians or totals that people add under their answers in a spreadsheet.

A row of medians looks like anyone's answers, and a participant may be called Max. So a name counts only where it is
beyond doubt, or the row holds that statistic of the rows above it.
"""

import numpy as np
import pandas as pd

from surveys.tables.table import Column, Table
from surveys.tables.words import letters, number, words

LAST_ROWS = 12
_NAMES = {
    "mean": "mean means average averages avg",
    "median": "median medians mdn",
    "min": "min minimum",
    "max": "max maximum",
    "sum": "sum total totals",
    "count": "count n",
    "std": "sd std stdev stddev deviation",
    "var": "var variance",
}
_STATISTICS = {name: statistic for statistic, names in _NAMES.items() for name in names.split()}
_NOBODYS_NAME = {"mean", "average", "median", "mode", "minimum", "maximum", "total"}


def summary_rows(table: Table, items: list[Column], keep: np.ndarray) -> np.ndarray:
    found = np.zeros_like(keep)
    points = pd.DataFrame({place: column.cells(number, float) for place, column in enumerate(items)})
    others = [column for column in table.columns if column not in items]
    for row in np.flatnonzero(keep)[2:][-LAST_ROWS:]:
        own = points.iloc[row].dropna()
        named = {statistic for column in others for statistic in _named(column, row)}
        fractions = bool((own % 1).any())
        if (others and _is_titled(others[0], row)) or (named and fractions):
            found[row] = True
        elif len(own) > 1 and (named or fractions):
            above = points.iloc[:row][(keep & ~found)[:row]][own.index]
            gaps = (above.agg(sorted(named) or ["mean", "std"]) - own).abs()
            # A named row may be rounded to whole numbers, and another to one decimal.
            found[row] = (gaps <= (0.5 if named else 0.051)).all(axis=1).any()
    # They come last. A response below shows that the likeness was chance.
    answered = np.any([column.cells(bool, bool) for column in items], axis=0)
    found[: np.flatnonzero(keep & answered & ~found).max(initial=0)] = False
    return found


def _named(column: Column, row: int) -> set[str]:
    """`Mean`, `Item mean` or `St. dev.`"""
    text = column.values[column.codes[row]]
    forms = (letters(text), *(word for word in words(text) if len(word) > 2)) if len(text) < 30 else ()
    return {_STATISTICS[form] for form in forms if form in _STATISTICS and _is_alone(column, row)}


def _is_titled(first: Column, row: int) -> bool:
    """Under ids or times, which seldom repeat. Under a question, `Average` may be an answer."""
    mostly_distinct = 2 * len(first.values) > len(first.codes)
    return letters(first.values[first.codes[row]]) in _NOBODYS_NAME and _is_alone(first, row) and mostly_distinct


def _is_alone(column: Column, row: int) -> bool:
    return int((column.codes == column.codes[row]).sum()) == 1
