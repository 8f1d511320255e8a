"""The data and its codebook as XLSX. Every cell is written by its type, so none becomes a formula."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from analysis.exports import codebook
from analysis.exports.dataset import Dataset
from surveys.refusal import Refusal

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
_TOO_LARGE = "These data have more rows or columns than an Excel sheet holds. Download them as CSV."


def write_xlsx(data: Dataset, path: Path) -> None:
    try:
        _write(data, path)
    except FileCreateError as error:
        raise error.args[0] from None  # The `OSError` that it wraps.


def _write(data: Dataset, path: Path) -> None:
    if len(data.variables) > MAX_COLUMNS:
        raise Refusal(_TOO_LARGE)
    # Rows wait in a file, not in memory. It holds answers, so it stays beside the result and goes with it.
    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "use_zip64": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with Workbook(path, options) as workbook:
        workbook.set_properties({"title": data.title, "comments": data.notice})
        names = [variable.name for variable in data.variables]
        widths = [19 if each.kind == "time" else min(max(len(each.name), 8) + 4, 30) for each in data.variables]
        title = "Simulated data" if data.notice.startswith("Simulated") else "Data"
        _sheet(workbook, title, names, widths, chain.from_iterable(data.batches))
        entries = codebook.codebook(data.variables) + ([[], [data.notice]] if data.notice else [])
        _sheet(workbook, "Codebook", codebook.HEADER, [24, 80, 14, 60, 60, 24], entries)


def _sheet(workbook: Workbook, name: str, header: Sequence[str], widths: list[int], rows: Iterable[list[Any]]) -> None:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 1)
    sheet.set_row(0, None, bold)
    for x, width in enumerate(widths):
        sheet.set_column(x, x, width)
    plain = workbook.add_format()

    def write_text(y: int, x: int, text: str) -> None:
        if text.startswith("<r>"):
            # xlsxwriter would take this for its own rich-text XML, and copy it unescaped.
            sheet.write_rich_string(y, x, text[0], plain, text[1:])
        elif text:
            sheet.write_string(y, x, text)

    writers = {str: write_text, int: sheet.write_number, float: sheet.write_number}
    for y, row in enumerate(chain([header], rows)):
        if y == MAX_ROWS:
            raise Refusal(_TOO_LARGE)
        for x, cell in enumerate(row):
            if cell is not None:
                writers.get(type(cell), sheet.write_datetime)(y, x, cell)
