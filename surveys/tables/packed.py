"""Workbooks and SPSS files. They are compressed, and can repeat a value by naming it, so they are opened `confined`."""

import io
import pickle
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from surveys import confined
from surveys.refusal import Refusal
from surveys.tables import limits

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SPSS = (b"$FL2", b"$FL3")
FORMATS = "CSV, TSV, XLSX, XLS, ODS or SAV"
_PIECE_SIZE = 200_000
# A formula that gives empty text has the type "str", and is no fault.
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="(\w+)"(?![^<>]* t="str")[^<>]*><f[^<>]*>(?:[^<>]*</f>)?(?:<v ?/>|<v></v>)?</c>'
)


@dataclass(frozen=True)
class PackedSheet:
    name: str
    pieces: list[bytes]
    """Its rows, a few at a time, compressed."""
    wording: Sequence[str] = ()
    labels: dict[int, dict[str, str]] = field(default_factory=dict)

    def rows(self) -> Iterator[Sequence[str]]:
        for piece in self.pieces:
            yield from pickle.loads(zlib.decompress(piece))


def read(data: bytes) -> list[PackedSheet]:
    try:
        with confined.Process() as process:
            return process.call(_sheets, data, advice="Delete any stray cells far from the data, or save it as CSV.")
    except confined.Damaged:
        if data.startswith(SPSS):
            raise Refusal("This SPSS file is damaged. Save it again, as SAV or CSV.") from None
        raise Refusal(
            "This is not a workbook that can be read: it may be damaged, have a password or a stray cell far from "
            f"the data, or be a ZIP archive. Give a plain {FORMATS} file."
        ) from None


def _sheets(data: bytes) -> list[PackedSheet]:
    return [_spss_sheet(data)] if data.startswith(SPSS) else list(_workbook_sheets(data))


def _workbook_sheets(data: bytes) -> Iterator[PackedSheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook, packer = CalamineWorkbook.from_filelike(io.BytesIO(data)), _Packer()
    shown = (about for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible)
    names = [about.name for about in shown if about.typ == SheetTypeEnum.WorkSheet]
    if len(names) > limits.MAX_SHEETS:
        raise Refusal(f"The workbook has more than {limits.MAX_SHEETS} sheets. Delete those that are not needed.")
    if data.startswith(b"PK"):
        _check_formulas(data)
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end:
            packer.check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
            yield PackedSheet(name, packer.pieces(sheet.iter_rows(preserve_errors=True)))
        del sheet  # Before the next is unpacked.


def _check_formulas(data: bytes) -> None:
    """A script that writes a workbook does not calculate it, and its formulas would be read as empty cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in [name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]:
            with archive.open(name) as sheet:
                xml = b""
                while piece := sheet.read(_PIECE_SIZE):
                    xml = xml[-10_000:] + piece  # A cell may span two pieces.
                    if b"<f" in xml and (found := _FORMULA_WITHOUT_VALUE.search(xml)):
                        raise Refusal(
                            f"Cell {found[1][:10].decode()} has a formula that was saved without its value. "
                            "Open the file in a spreadsheet program, and save it again."
                        )


def _spss_sheet(data: bytes) -> PackedSheet:
    import pyreadstat

    _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)
    names = about.column_names
    limits.check_shape(about.number_rows or 0, len(names))
    # A file need not state its length, so stop one row past what the limits allow.
    most = min(limits.MAX_ROWS, limits.MAX_CELLS // len(names)) + 1
    cells, _ = pyreadstat.read_sav(io.BytesIO(data), row_limit=most, output_format="dict")
    columns = ([name, *cells.pop(name)] for name in names)
    labels = {
        names.index(name): {_cell_text(code): label for code, label in codes.items()}
        for name, codes in about.variable_value_labels.items()
    }
    wording = [label or "" for label in about.column_labels]
    return PackedSheet("", _Packer().pieces(zip(*columns, strict=True)), wording, labels)


class _Packer:
    """Holds all of a file's sheets together to the limits on cells and text."""

    def __init__(self) -> None:
        self.cells = self.characters = 0

    def check_shape(self, rows: int, columns: int) -> None:
        limits.check_shape(rows, columns)
        self.cells += rows * columns
        limits.check_cells(self.cells)

    def pieces(self, rows: Iterable[Iterable[Any]]) -> list[bytes]:
        pieces, piece, size = [], [], 0
        for number, cells in enumerate(rows, 1):
            piece.append(row := [cell if type(cell) is str else _cell_text(cell) for cell in cells])
            limits.check_row(number, characters := sum(map(len, row)))
            self.characters += characters
            if self.characters > limits.MAX_BYTES:
                raise Refusal(f"The file unpacks to over {limits.MAX_BYTES // 1_000_000} MB of text. Split it.")
            if (size := size + characters + len(row)) > _PIECE_SIZE:
                pieces.append(zlib.compress(pickle.dumps(piece), 1))
                piece, size = [], 0
        return [*pieces, zlib.compress(pickle.dumps(piece), 1)]


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        return _number_text(cell)
    # A spreadsheet's error, such as #REF!, has its text in `value`.
    return "" if cell is None else str(getattr(cell, "value", cell))


@lru_cache(maxsize=4096)
def _number_text(number: float) -> str:
    return "" if number != number else str(int(number)) if number.is_integer() else str(number)
