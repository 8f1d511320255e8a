"""The data and its codebook as XLSX. Every cell is written by its type, so none becomes a formula.

xlsxwriter makes the workbook with empty sheets. Their rows are written here (ECMA-376, part 1, 18.3), since its call
for each cell took three quarters of an export's time.
"""

import re
import shutil
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from analysis.exports import codebook
from analysis.exports.dataset import Dataset
from surveys.refusal import Refusal

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_TOO_LARGE = "These data have more rows or columns than an Excel sheet holds. Download them as CSV."
_DAY_ZERO, _DAY = datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)
_NEEDS_CODE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
"""What XML cannot hold is written as `_x000B_`. So is the start of anything that already looks like that."""
_HEADER_STYLE, _TIME_STYLE = 1, 2
"""Styles are numbered in the order of their first use, in `_empty_workbook`."""

Rows = Iterable[Sequence[Any]]


def write_xlsx(data: Dataset, path: Path) -> None:
    if len(data.variables) > MAX_COLUMNS:
        raise Refusal(_TOO_LARGE)
    entries = codebook.codebook(data.variables) + ([[], [data.notice]] if data.notice else [])
    sheets: dict[str, tuple[Sequence[str], Rows]] = {
        "xl/worksheets/sheet1.xml": ([each.name for each in data.variables], chain.from_iterable(data.batches)),
        "xl/worksheets/sheet2.xml": (codebook.HEADER, entries),
    }
    with _empty_workbook(data) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name in empty.namelist():
            if name in sheets:
                _add_sheet(archive, name, empty.read(name).decode(), *sheets[name], path.parent)
            else:
                archive.writestr(name, empty.read(name))


def _empty_workbook(data: Dataset) -> ZipFile:
    widths = {
        "Simulated data" if data.notice.startswith("Simulated") else "Data": [
            19 if each.kind == "time" else min(max(len(each.name), 8) + 4, 30) for each in data.variables
        ],
        "Codebook": [24, 80, 14, 60, 60, 24],
    }
    with Workbook(file := BytesIO(), {"in_memory": True}) as workbook:
        workbook.set_properties({"title": data.title, "comments": data.notice})
        styles = [{"bold": True, "bottom": 1}, {"num_format": "yyyy-mm-dd hh:mm:ss"}]
        for name in widths:
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            for x, width in enumerate(widths[name]):
                sheet.set_column(x, x, width)
            for x, style in enumerate(styles):
                sheet.write_blank(0, x, None, workbook.add_format(style))
    return ZipFile(file)


def _add_sheet(archive: ZipFile, name: str, empty: str, header: Sequence[str], rows: Rows, folder: Path) -> None:
    # The sheet starts with its size, so the rows wait in a file. It holds answers, so it stays beside the result.
    with TemporaryFile(dir=folder) as waiting:
        extent = xl_range(0, 0, _write_rows(waiting, header, rows) - 1, len(header) - 1)
        start, end = re.split("(?<=<sheetData>).*(?=</sheetData>)", empty.replace('"A1:B1"', f'"{extent}"', 1))
        # Some spreadsheets cannot open the ZIP format for large files, so it is used only when it must be.
        with archive.open(name, "w", force_zip64=waiting.tell() > 2_000_000_000) as sheet:
            sheet.write(start.encode())
            waiting.seek(0)
            shutil.copyfileobj(waiting, sheet)
            sheet.write(end.encode())


def _write_rows(file: IO[bytes], header: Sequence[str], rows: Rows) -> int:
    """Returns how many there are, with the header."""
    starts, content = [f'<c r="{xl_col_to_name(x)}' for x in range(len(header))], lru_cache(4096)(_content)
    cells = [f'{start}1" s="{_HEADER_STYLE}"{content(name)}' for start, name in zip(starts, header, strict=True)]
    file.write(f'<row r="1">{"".join(cells)}</row>'.encode())
    number = 1
    for number, row in enumerate(rows, 2):
        if number > MAX_ROWS:
            raise Refusal(_TOO_LARGE)
        y, contents = f'{number}"', map(content, row)
        cells = [f"{start}{y}{rest}" for start, rest in zip(starts, contents, strict=False) if rest]
        file.write(f'<row r="{y}>{"".join(cells)}</row>'.encode())
    return number


def _content(cell: str | float | datetime | None) -> str:
    """What follows a cell's address. An empty cell is left out."""
    if isinstance(cell, str):
        text = escape(_NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell[:MAX_CHARACTERS]))
        space = ' xml:space="preserve"' if text != text.strip() else ""
        return text and f' t="inlineStr"><is><t{space}>{text}</t></is></c>'
    if isinstance(cell, datetime):
        return f' s="{_TIME_STYLE}"><v>{(cell - _DAY_ZERO) / _DAY:.16G}</v></c>'
    return "" if cell is None else f"><v>{cell:.16G}</v></c>"
