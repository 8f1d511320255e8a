"""Check a zipped workbook's size before it is opened.

The workbook library sets memory aside for the whole rectangle that holds a sheet's values. One stray value far from
the rest, in a file of a few kilobytes, would take gigabytes.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from surveys.tables import limits

_XLSX_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,12})["'][^>/]*>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb"""number-\w+-repeated\s*=\s*["'](\d{1,12})""")


def check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml":
                _check_ods(_chunks(archive, name))
            elif name.lower().endswith(".xml") and "sheet" in name.lower():
                _check_xlsx(_chunks(archive, name))


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Pieces that end between tags."""
    rest = b""
    with archive.open(name) as member:
        while chunk := member.read(1 << 20):
            whole, end, rest = (rest[-10_000:] + chunk).rpartition(b">")
            yield whole + end


def _check_xlsx(chunks: Iterator[bytes]) -> None:
    rows = columns = 0
    for chunk in chunks:
        if cells := _XLSX_CELL.findall(chunk):
            rows = max(rows, *map(int, {row for _, row in cells}))
            columns = max(columns, *map(_column_number, {column for column, _ in cells}))
            limits.check_shape(rows, columns)


def _column_number(name: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(name[:4].upper())))


def _check_ods(chunks: Iterator[bytes]) -> None:
    """ODS writes a run of equal rows or cells once, with a count."""
    row = column = widest = 0
    for chunk in chunks:
        for tag, attributes in _ODS_TAG.findall(chunk):
            count = int(repeat[1]) if (repeat := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = widest = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"office:" in attributes:
                    widest = max(widest, column)
                    limits.check_shape(row, widest)
