"""From sheets to one table: find the header under any title, and hold each column's cells compactly."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from surveys.refusal import Refusal
from surveys.tables import labels, limits
from surveys.tables.files import Row, Sheet, Source, read_sheets
from surveys.tables.words import first_few, folded, letters, number, quoted, tidy, words

Heading = tuple[str, ...]
"""A column's header cells that are not empty, its name first."""
Score = Callable[[Sequence[Heading]], int]

CHUNK_SIZE = 100_000
"""Characters and cells."""
HEADER_ENDS = 1500
"""Of a longer header, this many characters at each end are kept. Its own words come last, after any instructions."""
MAX_HEADER_SIZE = 1_000_000
"""In all the rows that are tried as the header: characters, and ten for each cell."""
LISTED_HEADERS = 40
# Empty rows do not count towards the limit, up to as many as a spreadsheet can write.
SPREADSHEET_ROWS = 1_048_576
# SurveyMonkey's second header row says this under a question that has no parts.
_PLACEHOLDERS = {"response", "open-ended response"}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    heading: Heading
    values: list[str]
    """The distinct cells."""
    codes: np.ndarray
    """For each row, its place in `values`."""
    labels: dict[str, str] = field(default_factory=dict)
    position: int = 0
    """From 1, as a spreadsheet counts its columns."""
    from_zero: bool = False
    """Its numbers are the places of the options chosen, counted from 0."""

    @classmethod
    def of(cls, name: str, cells: Iterable[str], heading: Heading = ()) -> "Column":
        distinct = _Codes()
        codes = np.fromiter(map(distinct.__getitem__, cells), np.int32)
        return cls(name, heading or (name,), list(distinct), codes)

    def take(self, places: np.ndarray) -> "Column":
        return replace(self, codes=self.codes[places])

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells as a person sees them: tidied, and by label where SPSS gives one."""
        return [tidy(self.labels.get(value, value)) for value in self.values]

    def cells(self, convert: Callable[[str], object] = str, dtype: type = object) -> np.ndarray:
        """A value for each row. `convert` sees each distinct text once."""
        return np.array([convert(text) for text in self.texts], dtype=dtype)[self.codes]


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: np.ndarray
    """Each row's number, as a spreadsheet shows it. Once a table is reshaped, several rows may share one."""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    """The sheets whose headers fit as well as this one's, itself included."""
    assumed_western: bool = False

    def find(self, header: str) -> Column | None:
        """The column with this header. Case, then punctuation, is ignored unless it tells two columns apart."""
        for key in (str, folded, words, letters):
            if not (wanted := key(header)):
                continue
            found = [column for column in self.columns if key(column.name) == wanted]
            found = found or [column for column in self.columns if wanted in map(key, column.heading)]
            if found:
                return found[0]
        return None

    def first_of(self, headers: Iterable[str]) -> Column | None:
        return next(filter(None, map(self.find, headers)), None)

    def listing(self) -> str:
        """The headers with their positions, since a long header is shortened past copying."""
        shown = ", ".join(f"{each.position} {quoted(each.name, 30)}" for each in self.columns[:LISTED_HEADERS])
        return shown + (f", … {self.columns[-1].position}" if self.columns[LISTED_HEADERS:] else "")


def read_table(source: Source, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Any supported file as tidied text, with "" for an empty cell, indexed by the file's row numbers.

    The header is the row that holds most of the wanted names. Those columns take the spelling given here; the file's
    other columns follow under their own headers.
    """
    wanted = {letters(name) for name in (*required, *optional)}
    table = load_table(source, lambda headings: len(wanted & {letters(cell) for cells in headings for cell in cells}))
    names = {column: name for name in (*optional, *required) if (column := table.find(name))}
    if lacking := [name for name in required if name not in names.values()]:
        raise Refusal(f"The file has no column {quoted(lacking[0])}. Its columns are {table.listing()}.")
    cells = {names.get(column, column.name): column.cells() for column in table.columns}
    return pd.DataFrame(cells, index=pd.Index(table.rows, name="row"), dtype=object)


def load_table(source: Source, score: Score, sheet_name: str | None = None) -> Table:
    """The table under the header that `score` rates highest, in whichever sheet and with whichever separator."""
    best: tuple[tuple[int, ...], Sheet, int] | None = None
    scores, score = {}, _limited(score)
    for sheet in read_sheets(source):
        if not any(map(_filled, sheet.head)):
            continue
        limits.check_shape(0, max(map(len, sheet.head)))
        sheet = replace(sheet, head=list(map(_shortened, sheet.head)), wording=_shortened(sheet.wording))
        points, row = _best_row(sheet, score)
        scores[sheet.name] = points
        rank = (points, _filled(sheet.head[row]), 0 if sheet.name else len(sheet.head[row]))
        if (not sheet_name or not sheet.name or folded(sheet.name) == folded(sheet_name)) and (
            best is None or rank > best[0]
        ):
            best = rank, sheet, row
    if best is None and scores:
        raise Refusal(f"There is no sheet {quoted(sheet_name or '')}. Choose from {first_few(list(scores))}.")
    if best is None:
        raise Refusal("The file is empty.")
    (points, *_), sheet, row = best
    columns, rows = _load(sheet, _header_rows(sheet, row, score))
    rivals = tuple(name for name in scores if name and scores[name] >= max(points, 1))
    return Table(columns, rows, sheet.name, rivals, sheet.assumed_western)


def _limited(score: Score) -> Score:
    """Scoring compares each cell with every item, so it costs far more than reading."""
    size = 0

    def limited(headings: Sequence[Heading]) -> int:
        nonlocal size
        size += sum(10 + len(cell) for cells in headings for cell in cells)
        if size > MAX_HEADER_SIZE:
            raise Refusal(
                f"The header and the rows around it hold more than {MAX_HEADER_SIZE:,} characters. "
                "Delete the columns and sheets that are not needed."
            )
        return score(headings)

    return limited


def _shortened(row: Row) -> Row:
    return [cell if len(cell) <= 2 * HEADER_ENDS else f"{cell[:HEADER_ENDS]}…{cell[-HEADER_ENDS:]}" for cell in row]


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _best_row(sheet: Sheet, score: Score) -> tuple[int, int]:
    """The score and place of the likeliest header row. Without a clue, it is the first that is about full."""
    counts = [_filled(row) for row in sheet.head]
    full = next(place for place, count in enumerate(counts) if 2 * count > max(counts))
    best = (0, full)
    for place in [place for place in range(min(full + 4, len(counts))) if counts[place]]:
        row = sheet.head[place]
        # Below the first full row, numbers are answers even if they happen to be the items' numbers.
        cells = [cell if place <= full or not cell.strip().isdigit() else "" for cell in row]
        if (points := score(_headings([cells, sheet.wording]))) > best[0]:
            best = (points, place)
    return best


def _header_rows(sheet: Sheet, anchor: int, score: Score) -> list[int]:
    """The anchor, with the rows around it that Qualtrics and SurveyMonkey add."""
    head = sheet.head
    used = [place for place, row in enumerate(head) if _filled(row)]
    above = [place for place in used if place < anchor][-1:]
    places = [place for place in above if _is_upper_header(head[place], head[anchor])] + [anchor]
    below = [place for place in used if place > anchor][:2]
    for count, place in reversed(list(enumerate(below, 1))):
        if any("importid" in cell[:14].lower() for cell in head[place]):
            return places + below[:count]
    if below and _is_lower_header(head[below[0]], head[anchor], score):
        places.append(below[0])
    return places


def _is_upper_header(row: Row, anchor: Row) -> bool:
    gaps = [folded(below) in {"", *_PLACEHOLDERS} for cell, below in zip(row, anchor, strict=False) if cell.strip()]
    return _filled(row) >= _filled(anchor) or (len(gaps) > 1 and any(gaps))


def _is_lower_header(row: Row, anchor: Row, score: Score) -> bool:
    """SurveyMonkey writes `Response` under a question. Qualtrics writes `Start Date` under `StartDate`, and wording."""
    if sum(folded(cell) in _PLACEHOLDERS for cell in row) > bool(row[0].strip()):
        return True
    # Where each option has a column, the options stand under a question's header and the empty ones after it.
    if sum(letters(cell) in labels.KNOWN and not above.strip() for cell, above in zip(row, anchor, strict=False)) > 2:
        return True
    # A first response can echo the header too, where ticked options repeat their columns' names.
    if any(number(cell) is not None or letters(cell) in labels.KNOWN for cell in row):
        return False
    echoes = sum(1 for cell, above in zip(row, anchor, strict=False) if cell and letters(cell) == letters(above))
    return echoes > 1 or score(_headings([row])) > max(1, score(_headings([anchor])) // 2)


def _headings(rows: Sequence[Row]) -> list[Heading]:
    def heading(cells: Row) -> Heading:
        texts = [tidy(cell) for cell in cells if cell.strip() and "importid" not in cell[:14].lower()]
        return tuple(dict.fromkeys([text for text in texts if folded(text) not in _PLACEHOLDERS] or texts))

    return [heading(cells) for cells in zip_longest(*rows, fillvalue="")]


def _names(headings: Sequence[Heading]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for place, heading in enumerate(headings, 1):
        name = base = " ".join(heading[0].split()) if heading else f"Column {place}"
        while seen[name]:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] += 1
        names.append(name)
    return names


class _Codes(dict[str, int]):
    """Numbers each distinct cell as it is first seen."""

    size = 0
    """Roughly, in bytes."""

    def __missing__(self, cell: str) -> int:
        code = self[cell] = len(self)
        self.size += sys.getsizeof(cell) + 100
        return code


def _load(sheet: Sheet, header_rows: list[int]) -> tuple[list[Column], np.ndarray]:
    # Columns are named by the row that names most of them.
    header = sorted((sheet.head[place] for place in header_rows), key=lambda row: 2 * _filled(row) <= len(row))
    headings = _headings([*header, sheet.wording])
    width = len(headings)
    distinct = [_Codes() for _ in headings]
    blocks = [np.empty((width, 0), np.int32)]
    numbers: list[int] = []
    for chunk in _chunks(islice(enumerate(sheet.rows(), 1), header_rows[-1] + 1, None), width):
        numbers += chunk
        limits.check_shape(len(numbers), width)
        coded = zip(distinct, zip(*chunk.values(), strict=True), strict=True)
        blocks.append(np.array([list(map(codes.__getitem__, cells)) for codes, cells in coded], np.int32))
        # A cell's code takes four bytes, here and again in the grid.
        limits.check_memory(sheet.size + 8 * width * len(numbers) + sum(codes.size for codes in distinct))
    grid = np.concatenate(blocks, axis=1)
    columns = [
        Column(name, heading, list(distinct[place]), grid[place], sheet.labels.get(place, {}), place + 1)
        for place, (name, heading) in enumerate(zip(_names(headings), headings, strict=True))
        if heading or any(map(str.strip, distinct[place]))
    ]
    return columns, np.array(numbers, dtype=np.int64)


def _chunks(records: Iterable[tuple[int, Row]], width: int) -> Iterator[dict[int, Row]]:
    """The rows that are not empty, by their numbers, a few at a time."""
    chunk: dict[int, Row] = {}
    size = 0
    for line, row in records:
        if line > SPREADSHEET_ROWS:
            limits.check_shape(line - SPREADSHEET_ROWS, 0)
        if text := "".join(row).strip():
            chunk[line] = row if len(row) == width else _fitted(line, row, width)
            if (size := size + len(text) + width) > CHUNK_SIZE:
                yield chunk
                chunk, size = {}, 0
    if chunk:
        yield chunk


def _fitted(line: int, row: Row, width: int) -> Row:
    if "".join(row[width:]).strip():
        raise Refusal(
            f"Row {line} has {len(row)} cells but the header has {width}, so its answers may be in the wrong "
            "columns. Put quotation marks around any cell that holds the separator."
        )
    return [*row[:width], *[""] * (width - len(row))]
