"""Rows without a participant that the study already has, because the file is a later export of the same form."""

import re
from collections import Counter
from hashlib import blake2b, sha256

import numpy as np

from surveys.importing.plan import Plan, Row
from surveys.importing.reader import Reading
from surveys.models import Status, Study
from surveys.models.imports import DIGEST_BYTES, ImportBatch
from surveys.tables.table import Column
from surveys.tables.words import folded, letters, quoted

FEWEST_ANSWERS = 30
"""With fewer, another file could begin with the same by chance."""
_TIME = re.compile(r"\d:\d\d")


def leave_out_known_rows(study: Study, plan: Plan, reading: Reading) -> None:
    """Leave out the rows that an earlier import already stored.

    Equal answers alone make no repeat. A time does, and so does beginning with the whole of an earlier file.
    """
    if not (nameless := [row for row in plan.rows if not row.label]):
        return
    known: set[int] = set()
    if any(map(_holds_times, reading.table.columns)):
        digests = _digests(study, reading)
        for row in nameless:
            row.digest = digests[row.places[0]]
    for earlier in study.imports.filter(state=ImportBatch.State.DONE).order_by("pk").defer("summary", "extended"):
        rest = [row for row in nameless if id(row) not in known]
        repeats = _with_same_cells(earlier, rest) or _at_the_start(earlier, rest)
        plan.summary.leave_out(
            [n for row in repeats for n in row.numbers], f"already imported from {quoted(earlier.name)}"
        )
        known |= set(map(id, repeats))
    plan.rows = [row for row in plan.rows if id(row) not in known]


def _holds_times(column: Column) -> bool:
    sample = [text for text in column.values[:50] if text.strip()]
    return 2 * sum(1 for text in sample if len(text) < 50 and _TIME.search(text)) > len(sample)


def _digests(study: Study, reading: Reading) -> list[int]:
    """Of each row's filled cells under their headers, so that a column added to the form since changes nothing.

    The items' columns count too, as the same file may come again for another scale.
    """
    key = sha256(f"rows {study.secret}".encode()).digest()

    def digest(text: str) -> int:
        return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=DIGEST_BYTES, key=key).digest())

    read = sorted(
        letters(item.header.name) for each in reading.summary.instruments for item in each.items if item.header
    )
    sums = np.full(len(reading.table.rows), digest(" ".join(read)), np.uint64)
    for column in reading.table.columns:
        header = letters(column.name)
        sums += np.array([(text and digest(f"{header} {folded(text)}")) or 0 for text in column.texts], np.uint64)[
            column.codes
        ]
    return sums[reading.frame.index].tolist()


def _with_same_cells(earlier: ImportBatch, rows: list[Row]) -> list[Row]:
    stored, repeats = Counter(np.frombuffer(bytes(earlier.row_digests), f">u{DIGEST_BYTES}").tolist()), []
    for row in rows:
        if stored[row.digest] > 0:
            stored[row.digest] -= 1
            repeats.append(row)
    return repeats


def _at_the_start(earlier: ImportBatch, rows: list[Row]) -> list[Row]:
    """This still knows a file that has no times, or whose times a spreadsheet has rewritten."""
    if not 1 < earlier.total <= len(rows):
        return []
    repeats, answers = [], 0
    stored = earlier.responses.order_by("pk").prefetch_related("blocks").iterator(500)
    for response, row in zip(stored, rows, strict=False):
        pairs = [(response.answers, row.fields["answers"])]
        blocks = {frozenset(block.levels.items()): block.answers for block in response.blocks.all()}
        pairs += [(blocks.get(frozenset(levels), {}), own) for levels, own in row.blocks.items()]
        same = [before[key] == own[key] for before, own in pairs for key in before.keys() & own.keys()]
        if response.status != Status.WITHDRAWN and not (same and all(same)):
            return []
        repeats.append(row)
        answers += len(same)
    varied = len({repr((row.fields["answers"], row.blocks)) for row in repeats[:100]}) > 1
    return repeats if answers >= FEWEST_ANSWERS and varied else []
