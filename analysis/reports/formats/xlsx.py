"""A document's figures and tables as a workbook: a sheet per section, unrounded numbers, and no formulas."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from analysis.reports.document import (
    Bars,
    Block,
    Cell,
    Chart,
    Document,
    Dots,
    Figures,
    Fixes,
    Headline,
    Interval,
    Notice,
    Number,
    Paragraph,
    Points,
    Table,
)

Row = tuple[Sequence[Cell], dict[str, Any]]
_TITLE = {"bold": True, "font_size": 13}
_CAPTION = {"bold": True}
_HEADER = {"bold": True, "bottom": 1, "text_wrap": True}
_BODY = {"text_wrap": True, "valign": "top"}


def to_xlsx(document: Document) -> bytes:
    output = BytesIO()
    with Workbook(output, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": document.title[:250]})
        for number, section in enumerate(document.sections, 1):
            rows: list[Row] = [([document.title], _TITLE), ([f"{section.title} · {document.dateline}"], {})]
            if document.label:
                rows.append(([document.label], _CAPTION))
            for block in section.blocks:
                rows += [([], {}), *_rows(block)]
            _write(workbook, _sheet_name(number, section.title), rows)
    return output.getvalue()


def _sheet_name(number: int, title: str) -> str:
    """Excel wants unique names of at most 31 UTF-16 units, without certain signs."""
    name = f"{number} " + re.sub(r"[\[\]:*?/\\']", "", title)
    return name.encode("utf-16-le")[:62].decode("utf-16-le", errors="ignore").strip()


def _rows(block: Block) -> Iterator[Row]:
    match block:
        case Figures():
            yield from (([figure.label, figure.value, figure.detail], {}) for figure in block.figures)
        case Points():
            yield from (([point.lead, " ".join([point.in_full, *point.entries])], {}) for point in block.points)
        case Fixes():
            yield from _rows(block.points)
        case Headline() | Paragraph() | Notice():
            yield [block.text], {}
        case Table():
            yield from _table(block)
        case Chart() | Bars() | Dots() if block.data:
            yield from _table(block.data)


def _table(table: Table) -> Iterator[Row]:
    """An interval takes two columns, so that both ends are numbers."""
    names: list[Cell] = []
    columns: list[list[Cell]] = []
    for index, name in enumerate(table.columns):
        cells = table.column(index)
        if any(isinstance(cell, Interval) for cell in cells):
            names += [f"{name}: low", f"{name}: high"]
            columns.append([cell.low if isinstance(cell, Interval) else cell for cell in cells])
            columns.append([cell.high if isinstance(cell, Interval) else None for cell in cells])
        else:
            names.append(name)
            columns.append(cells)
    yield [table.title], _CAPTION
    yield names, _HEADER
    yield from ((row, _BODY) for row in zip(*columns, strict=True))
    if table.note:
        yield [table.note], {"italic": True}


def _write(workbook: Workbook, name: str, rows: list[Row]) -> None:
    sheet = workbook.add_worksheet(name)
    sheet.set_column(0, 0, 48)
    sheet.set_column(1, max(len(cells) for cells, _ in rows), 18)
    for y, (cells, style) in enumerate(rows):
        for x, cell in enumerate(cells):
            if isinstance(cell, Number):
                sheet.write_number(y, x, cell.value, workbook.add_format(style | {"num_format": _format(cell)}))
            elif cell is not None:
                # Unlike `write`, `write_string` never makes a formula or a link. xlsxwriter does take a string
                # in <r>…</r> for its own rich-text XML, which a leading space prevents.
                sheet.write_string(y, x, re.sub("^<r>", " <r>", str(cell)), workbook.add_format(style))


def _format(number: Number) -> str:
    digits = "0" + ("." + "0" * number.decimals if number.decimals else "")
    smallest = f"{10**-number.decimals:.{number.decimals}f}"
    formats = {
        "percent": f"{digits}%",
        "signed": f"+{digits};-{digits};{digits}",
        "p": f'[<{smallest}]"< {smallest}";{digits}',
    }
    return formats.get(number.style, f"#,##{digits}")
