"""A scale that stands several times in a row, as in `pre_SUS1` and `post_SUS1`. Each copy becomes a row of its own."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from surveys.instruments.schema import Instrument
from surveys.tables import limits
from surveys.tables.table import Column, Table
from surveys.tables.words import folded, number, quoted

Copies = dict[str, dict[str, Column]]
"""By the copy's name, each item's column."""

FEWEST_TO_SEE_A_RECODING = 20
MAX_NAME_LENGTH = 100
# Split at punctuation first, so that `r1` stays whole, and then between letters and digits too.
_TOKENS = (re.compile(r"[^\W_]+"), re.compile(r"\d+|[^\W\d_]+"))


def named_copies(instrument: Instrument, found: Mapping[str, Sequence[Column]], *, own_export: bool) -> Copies:
    """The copies that hold answers, named by what differs in their headers, or else numbered from the left.

    There are none if one copy is another recoded, since only a person knows which is the original.
    """
    namings: list[Callable[[str, Sequence[Column]], list[str]]] = [
        lambda _, own, row=row, tokens=tokens: _differences([each.heading[row] for each in own], tokens)  # type: ignore[misc]
        for row in (-1, 0)
        for tokens in _TOKENS
    ]
    if own_export:
        namings.insert(0, lambda item, own: [each.name.removeprefix(f"{item}_") for each in own])
    names = {item: [str(place) for place in range(1, len(own) + 1)] for item, own in found.items()}
    for naming in namings:
        tried = {item: naming(item, own) for item, own in found.items()}
        first, *others = ({*map(folded, each)} for each in tried.values())
        fits = len(first) == len(next(iter(found.values()))) and max(map(len, first)) <= MAX_NAME_LENGTH
        if fits and all(each == first for each in others):
            names = tried
            break
    copies: Copies = {
        name: {item: own[list(map(folded, names[item])).index(folded(name))] for item, own in found.items()}
        for name in next(iter(names.values()))
    }
    if own_export:
        return copies
    copies = {name: own for name, own in copies.items() if not _holds_other_numbers(instrument, own)} or copies
    first_copy, *later = copies.values()
    return {} if any(_is_recoding(first_copy, each) for each in later) else copies


def _differences(headers: Sequence[str], tokens: re.Pattern[str]) -> list[str]:
    """What is left of each header without the words that all begin and end with, or else its place."""
    spans = [list(tokens.finditer(header)) for header in headers]
    split = [[folded(word[0]) for word in own] for own in spans]
    start = _shared(split)
    end = _shared([own[start:][::-1] for own in split])
    middles = [own[start : len(own) - end] for own in spans]
    return [
        header[middle[0].start() : middle[-1].end()] if middle else str(place)
        for place, (header, middle) in enumerate(zip(headers, middles, strict=True), 1)
    ]


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def _holds_other_numbers(instrument: Instrument, copy: Mapping[str, Column]) -> bool:
    """Each item's response time, say, beside its answer: most of the cells are numbers that no rating could be."""
    highest, strays, filled = max(instrument.highest, 100), 0, 0
    for column in copy.values():
        counts = np.bincount(column.codes, minlength=len(column.values))
        values = [number(text) for text in column.texts]
        strays += counts[[value is not None and (value > highest or value % 1 > 0) for value in values]].sum()
        filled += counts[list(map(bool, column.texts))].sum()
    return 2 * strays > filled


def _is_recoding(first: Mapping[str, Column], second: Mapping[str, Column]) -> bool:
    """Whether, for every item, each answer in one copy always goes with the same answer in the other."""
    repeats, varies = 0, False
    for item, column in first.items():
        both = column.cells(bool, bool) & second[item].cells(bool, bool)
        left, right = column.codes[both].astype(np.int64), second[item].codes[both]
        pairs = len(np.unique(left * len(second[item].values) + right))
        if not pairs == len(np.unique(left)) == len(np.unique(right)):
            return False
        repeats, varies = repeats + len(left) - pairs, varies or pairs > 1
    return varies and repeats >= FEWEST_TO_SEE_A_RECODING


def clash(copies: Mapping[str, Copies], *, same_names: bool) -> str:
    """Why these instruments' copies cannot be stacked, or ""."""
    if same_names and len({frozenset(own) for own in copies.values()}) > 1:
        return f"The copies of {' and '.join(copies)} in this file do not have the same names."
    for own in copies.values():
        first, *later = own.values()
        for item, column in first.items():
            if any(each[item].labels != column.labels for each in later):
                return f"The copies of {quoted(column.name)} give their codes different labels."
    return ""


def stack(
    table: Table, copies: Mapping[str, Copies], wanted: Collection[str]
) -> tuple[Table, np.ndarray, dict[str, Column], Column]:
    """A table with a row for each copy that has an answer, and for each row of the file that has none.

    With it come each row's place in `table`, the stacked items by id, and the column that names the copies. A `wanted`
    header that the file has only with each copy's name in it, as `trust` in `pre_trust`, is stacked too.
    """
    names = list(dict.fromkeys(name for own in copies.values() for name in own))
    items: dict[str, dict[str, Column]] = {}
    answered = np.zeros((len(table.rows), len(names)), bool)
    for name, by_item in (entry for own in copies.values() for entry in own.items()):
        for item, column in by_item.items():
            items.setdefault(item, {})[name] = column
            answered[:, names.index(name)] |= column.cells(bool, bool)
    unanswered = answered.sum(axis=1) == 0
    answered[:, 0] |= unanswered
    places, copy = np.nonzero(answered)
    limits.check_cells(len(places) * len(items))

    def stacked(parts: Mapping[str, Column]) -> Column:
        cells = np.full(len(places), "", object)
        for name, column in parts.items():
            own = copy == names.index(name)
            cells[own] = np.array(column.values, object)[column.codes[places[own]]]
        first = next(iter(parts.values()))
        made = Column.of(first.name, cells)
        return replace(first, values=made.values, codes=made.codes)

    merged = {item: stacked(parts) for item, parts in items.items()}
    absorbed = {column for parts in items.values() for column in parts.values()}
    beside = {header: _beside(table, header, names) for header in wanted if not table.find(header)}
    title = next(name for name in ("block", "scale block", "copy of the scale") if not table.find(name))
    level = Column(title, (title,), [*names, ""], np.where(unanswered[places], len(names), copy))
    columns = [
        *(column.take(places) for column in table.columns if column not in absorbed),
        *merged.values(),
        *(replace(stacked(parts), name=header, heading=(header,)) for header, parts in beside.items() if parts),
    ]
    return replace(table, columns=columns, rows=table.rows[places]), places, merged, level


def _beside(table: Table, header: str, names: Sequence[str]) -> dict[str, Column]:
    """By copy, the column whose header ends or starts with `header`, and has the copy's name among its other words."""
    key, parts = _TOKENS[0].findall(folded(header)), {}
    for column in table.columns:
        own = _TOKENS[0].findall(folded(column.name))
        rest = own[: -len(key)] if own[-len(key) :] == key else own[len(key) :] if own[: len(key)] == key else []
        for name in names:
            if f" {' '.join(_TOKENS[0].findall(folded(name)))} " in f" {' '.join(rest)} ":
                parts[name] = column
    return parts if len(parts) == len(names) else {}
