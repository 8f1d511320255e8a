"""From a file's bytes to sheets of text cells. The format is known by the content, never by the file's name."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from surveys.refusal import Refusal
from surveys.tables import limits, packed

Source = Path | bytes
Row = Sequence[str]

SEPARATORS = "\t;,|"
# Left to choose among every code page, the detector takes a short Western file for Baltic or Central European.
ENCODINGS = ["utf_16", "utf_32", "cp1252"]
UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
HEAD_ROWS = 60
START = 4096
STRAY_NULS = 4
"""A file with more in its first `START` characters is not text, or not in the encoding that was tried."""

csv.field_size_limit(limits.MAX_ROW_CHARACTERS)


@dataclass(frozen=True)
class Sheet:
    """One way to see the file as rows: a workbook's sheet, or a text file split at one separator."""

    name: str
    head: list[Row]
    """The first rows, among which the header is."""
    rows: Callable[[], Iterable[Row]]
    size: int
    """The bytes that stay in memory while the rows are read."""
    wording: Row = ()
    """SPSS's variable labels."""
    labels: dict[int, dict[str, str]] = field(default_factory=dict)
    """SPSS's value labels, by column and code."""
    assumed_western: bool = False
    """The text is not Unicode, and nothing in such a file says which code page it uses."""


def read_sheets(source: Source) -> Iterator[Sheet]:
    data = read_bytes(source)
    if not data.startswith(packed.WORKBOOK + packed.SPSS):
        return _text_sheets(_Text(data, _encoding(data)))
    sheets = packed.read(data)
    size = len(data) + sum(len(piece) for sheet in sheets for piece in sheet.pieces)
    most = 1 if data.startswith(packed.SPSS) else HEAD_ROWS
    return (Sheet(each.name, _head(each.rows(), most), each.rows, size, each.wording, each.labels) for each in sheets)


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


def _head(rows: Iterable[Row], most: int = HEAD_ROWS) -> list[Row]:
    head, size = [], 0
    for row in islice(rows, most):
        head.append(row)
        if (size := size + len(row) + sum(map(len, row))) > 2 * limits.MAX_ROW_CHARACTERS:
            break
    return head


@dataclass(frozen=True)
class _Text:
    """It is decoded a little at a time. Whole, it could take four times the file's size."""

    data: bytes
    encoding: str

    def open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")

    def pieces(self) -> Iterator[str]:
        return iter(partial(self.open().read, 100_000), "")

    def count(self, character: str) -> int:
        return sum(piece.count(character) for piece in self.pieces())

    def lines(self) -> Iterator[str]:
        file = self.open()
        if file.read(1) != "\ufeff":
            file.seek(0)
        for number, line in enumerate(iter(partial(file.readline, limits.MAX_ROW_CHARACTERS + 1), ""), 1):
            limits.check_row(number, len(line))
            yield line


def _encoding(data: bytes) -> str:
    # The detector ranks by likeness to prose, which can put valid UTF-8 second. UTF-16 and 32 are full of NULs.
    is_wide = data.count(0, 0, START) > STRAY_NULS
    if not is_wide and _decodes(data, "utf_8"):
        return "utf_8"
    possible = ENCODINGS + UNMARKED_UTF_16 if is_wide else ENCODINGS
    matches = from_bytes(data[:2048], cp_isolation=possible, threshold=100, preemptive_behaviour=False)
    if not (match := matches.best()) or not _decodes(data, match.encoding):
        raise _not_text()
    if match.encoding == "cp1252" and _is_another_alphabet(data):
        raise Refusal("This file's text is in an older encoding that would be misread. Save it as CSV UTF-8.")
    return match.encoding


def _is_another_alphabet(data: bytes) -> bool:
    """A Western word has an accent or two. In Cyrillic, Greek or Chinese, whole words are outside ASCII."""
    outside = re.finditer(rb"[\x80-\x84\x86-\x90\x98-\xff]{1,50}", data)  # Not Western quotes, dots or dashes.
    runs = [match[0] for match in islice(outside, 1000)]
    return 2 * sum(len(run) for run in runs if len(set(run)) > 2) > sum(map(len, runs))


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        deque(_Text(data, encoding).pieces(), maxlen=0)
    except UnicodeError:
        return False
    return True


def _not_text() -> Refusal:
    return Refusal(f"This is not a {packed.FORMATS} file with rows, or its encoding is unusual. Save it as CSV UTF-8.")


def _text_sheets(text: _Text) -> Iterator[Sheet]:
    start, lines = text.open().read(START), max(map(text.count, "\r\n"))
    if not lines or start.startswith("%PDF") or start.count("\0") > STRAY_NULS:
        raise _not_text()
    if lines > limits.MAX_LINES:
        raise Refusal(f"The file has more than {limits.MAX_LINES:,} lines. Split it into smaller files.")
    if not any(piece.strip(f'{SEPARATORS} "\r\n\ufeff') for piece in text.pieces()):
        raise Refusal("The file is empty.")
    for separator in SEPARATORS:
        # Twice the limit, since spreadsheets often write a long tail of empty rows.
        limits.check_cells(text.count(separator) // 2)
        head = _head(_records(text, separator, strict=False))
        # Split at tabs, which prose lacks, a file of one column keeps its commas and semicolons.
        if separator == "\t" or any(len(row) > 1 for row in head):
            rows = partial(_tabbed_records, text) if separator == "\t" else partial(_records, text, separator)
            yield Sheet("", head, rows, len(text.data), assumed_western=text.encoding == "cp1252")


def _tabbed_records(text: _Text) -> Iterable[Row]:
    """Many programs write tabs with no quoting at all. Then every line is a row, and a quotation mark is text."""
    try:
        deque(_records(text, "\t") if text.count('"') else (), maxlen=0)
    except Refusal:
        shapes = {(line.count("\t"), line.count('"') % 2) for line in text.lines() if line[0] not in "\r\n"}
        if len({tabs for tabs, _ in shapes}) > 1 or (0, 1) in shapes:
            raise
        return (line.rstrip("\r\n").split("\t") for line in text.lines())
    return _records(text, "\t")


def _records(text: _Text, separator: str, *, strict: bool = True) -> Iterator[Row]:
    """Read strictly, a stray quotation mark is an error. Otherwise it would swallow the rows after it."""
    first_line, characters = 1, 0

    def lines() -> Iterator[str]:
        """They end early, as if inside quotation marks, where a row of many lines grows too long."""
        nonlocal characters
        for line in text.lines():
            if (characters := characters + len(line)) > limits.MAX_ROW_CHARACTERS:
                return
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            yield row
            first_line, characters = reader.line_num + 1, 0
    except csv.Error:
        too_long = characters > limits.MAX_ROW_CHARACTERS
        how = f"within {limits.MAX_ROW_CHARACTERS:,} characters" if too_long else "properly"
        raise Refusal(
            f"Line {first_line} has a quotation mark that is not closed {how}. Correct or remove it."
        ) from None
