"""CSV that Excel opens as it was written."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@")


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Clarimeter's own import takes it off again."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text


def small_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    cells = ([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in [header, *rows])
    # Without the byte-order mark, Excel takes UTF-8 for the machine's own code page.
    return codecs.BOM_UTF8 + csv_lines(cells)


def csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
