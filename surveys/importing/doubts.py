"""Matched columns that the file itself gives reason to doubt. Naming a column settles the doubt."""

from collections.abc import Iterator, Mapping

from surveys.importing.matching import is_sentence
from surveys.importing.summary import Method, Problem
from surveys.instruments.schema import Instrument
from surveys.tables.table import Column, Table
from surveys.tables.words import quoted, words


def doubts(
    table: Table, instrument: Instrument, columns: Mapping[str, Column], methods: Mapping[str, Method]
) -> Iterator[Problem]:
    matched = {
        item_id: columns[item_id] for item_id in instrument.item_ids if methods.get(item_id, "choice") != "choice"
    }
    if matched:
        yield from _worded_otherwise(instrument, matched, methods)
        yield from _shifted(table, instrument, columns, methods)


def _worded_otherwise(
    instrument: Instrument, matched: Mapping[str, Column], methods: Mapping[str, Method]
) -> Iterator[Problem]:
    """Where other columns have the instrument's wording, `SUS2: I found it simple` is not its `I found it complex`."""
    if not any(methods[item_id] == "wording" for item_id in matched):
        return
    for item in instrument.items:
        heading = matched[item.id].heading if methods.get(item.id) in ("id", "number") else ()
        if heading[1:] and is_sentence(heading[-1]) and is_sentence(item.text):
            yield Problem(
                cause=f"Column {quoted(heading[0])} asks {quoted(heading[-1], 160)}, "
                f"but {item.id} is {quoted(item.text, 160)}.",
                fix=f"If they mean the same, give --item {item.id}=COLUMN, or name every column with --columns.",
                on_screen="If they mean the same, check again. Otherwise choose its column under Items.",
                suggests=True,
            )


def _shifted(
    table: Table, instrument: Instrument, columns: Mapping[str, Column], methods: Mapping[str, Method]
) -> Iterator[Problem]:
    """Ids q1 to q4 are also a survey tool's own numbering, in which a consent question makes them Q2 to Q5."""
    ids, size = instrument.item_ids, len(instrument.items)
    if any(words(item_id) != ("q", str(n)) or methods.get(item_id) != "id" for n, item_id in enumerate(ids, 1)):
        return
    after, answers = table.find(f"Q{size + 1}"), {text for item_id in ids for text in columns[item_id].texts}
    if after and after not in columns.values() and set() < set(after.texts) - {""} <= answers:
        yield Problem(
            cause=f"{quoted(after.name)} holds answers like the {size} items of {instrument.name}, so it is not clear "
            f"that {quoted(columns[ids[0]].name)} is the first of them.",
            fix="Name the item columns with --columns FIRST:LAST.",
            on_screen="Correct the columns under Items, or check again to accept them.",
            suggests=True,
        )
