"""From a file's bytes to sheets of text cells. The format is known by the content, never by the file's name."""

import csv
import io
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from surveys.refusal import Refusal
from surveys.tables import extent, limits

Source = Path | bytes
Row = Sequence[str]

FORMATS = "CSV, TSV, XLSX, XLS, ODS or SAV"
SEPARATORS = "\t;,|"
# Left to choose among every code page, the detector takes a short Western file for Baltic or Central European.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
HEAD_ROWS = 60

csv.field_size_limit(limits.MAX_BYTES)


@dataclass(frozen=True)
class Sheet:
    """One way to see the file as rows: a workbook's sheet, or a text file split at one separator."""

    name: str
    head: list[Row]
    """The first rows, among which the header is."""
    rows: Callable[[], Iterable[Row]]
    wording: Row = ()
    """SPSS's variable labels."""
    labels: dict[int, dict[str, str]] = field(default_factory=dict)
    """SPSS's value labels, by column and code."""
    assumed_western: bool = False
    """The text is not Unicode, and nothing in such a file says which code page it uses."""


def read_sheets(source: Source) -> Iterator[Sheet]:
    data = read_bytes(source)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook_sheets(data)
    if data.startswith((b"$FL2", b"$FL3")):
        return iter([_spss_sheet(data)])
    return _text_sheets(data)


def read_bytes(source: Source) -> bytes:
    data = _file_bytes(source) if isinstance(source, Path) else source
    limits.check_size(len(data))
    if not data:
        raise Refusal("The file is empty.")
    return data


def _file_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            limits.check_size(path.stat().st_size)
            return file.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"'{path}' cannot be opened: {(error.strerror or 'unknown cause').lower()}.") from None


def _text_sheets(data: bytes) -> Iterator[Sheet]:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    # They are ranked by how much they look like prose, which can put valid UTF-8 second. Only UTF-16 and 32 have NULs.
    match = max(matches, key=lambda match: match.encoding == "utf_8" and 0 not in data, default=None)
    text, western = str(match or "").encode(), bool(match and match.encoding == "cp1252")
    if not _is_lines_of_text(text):
        raise Refusal(f"This is not a {FORMATS} file with rows, or its encoding is unusual. Save it as CSV UTF-8.")
    if not text.strip(f'{SEPARATORS} "\r\n'.encode()):
        raise Refusal("The file is empty.")
    for separator in SEPARATORS:
        # Twice the limit, since spreadsheets often write a long tail of empty rows.
        limits.check_cells(text.count(separator.encode()) // 2)
        head: list[Row] = list(islice(_records(text, separator, strict=False), HEAD_ROWS))
        # Split at tabs, which prose lacks, a file of one column keeps its commas and semicolons.
        if separator == "\t":
            yield Sheet("", head, partial(_tabbed_records, text), assumed_western=western)
        elif any(len(row) > 1 for row in head):
            yield Sheet("", head, partial(_records, text, separator, strict=True), assumed_western=western)


def _is_lines_of_text(text: bytes) -> bool:
    return (b"\n" in text or b"\r" in text) and not text.startswith(b"%PDF") and text.count(0, 0, 4096) < 5


def _tabbed_records(text: bytes) -> Iterable[Row]:
    """Many programs write tabs with no quoting at all. Then every line is a row, and a quotation mark is text."""
    try:
        deque(_records(text, "\t", strict=True) if b'"' in text else (), maxlen=0)
    except Refusal:
        lines = text.splitlines()
        tabs = {line.count(b"\t") for line in lines if line}
        if len(tabs) > 1 or (tabs == {0} and any(line.count(b'"') % 2 for line in lines)):
            raise
        return (line.decode().split("\t") for line in lines)
    return _records(text, "\t", strict=True)


def _records(text: bytes, separator: str, *, strict: bool) -> Iterator[Row]:
    """Read strictly, a stray quotation mark is an error. Otherwise it would swallow the rows after it."""
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(f"Line {line} has a quotation mark that is not closed properly. Correct or remove it.") from None


def _workbook_sheets(data: bytes) -> Iterator[Sheet]:
    try:
        if data.startswith(b"PK"):
            extent.check_archive(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end:
                    limits.check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
                    yield Sheet(about.name, list(islice(_sheet_rows(sheet), HEAD_ROWS)), partial(_sheet_rows, sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise Refusal(
            "This is not a workbook that can be read: it may be damaged, have a password, or be a ZIP archive. "
            f"Give a plain {FORMATS} file."
        ) from None


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    return (list(map(_cell_text, row)) for row in sheet.iter_rows(preserve_errors=True))


def _spss_sheet(data: bytes) -> Sheet:
    import pyreadstat  # Slow to load, and few files need it.

    try:
        _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True)
        limits.check_shape(about.number_rows or 0, len(about.column_names))
        # A file need not state its length, so stop one row past what the limits allow.
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(len(about.column_names), 1)) + 1
        cells, _ = pyreadstat.read_sav(io.BytesIO(data), row_limit=most, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise Refusal("This SPSS file is damaged. Save it again, as SAV or CSV.") from None
    names = about.column_names

    def rows() -> Iterator[Row]:
        yield names
        yield from zip(*(map(_cell_text, cells[name]) for name in names), strict=True)

    labels = {
        names.index(name): {_cell_text(code): label for code, label in codes.items()}
        for name, codes in about.variable_value_labels.items()
    }
    return Sheet("", [names], rows, wording=[label or "" for label in about.column_labels], labels=labels)


def _cell_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    if isinstance(cell, float):
        return _number_text(cell)
    # A spreadsheet's error, such as #REF!, has its text in `value`.
    return "" if cell is None else str(getattr(cell, "value", cell))


@lru_cache(maxsize=4096)
def _number_text(number: float) -> str:
    return "" if number != number else str(int(number)) if number.is_integer() else str(number)
