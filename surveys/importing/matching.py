"""Which column holds which item: by wording, id, short name or item number, and never by position."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from rapidfuzz import fuzz, process

from surveys.importing import wording
from surveys.importing.summary import Method
from surveys.instruments.schema import Instrument, Item
from surveys.refusal import Refusal
from surveys.tables.words import folded, letters, words

Headings = Sequence[tuple[str, ...]]

# Shorter texts are names, in which one changed letter makes another word.
SENTENCE_WORDS = 3
SERIES_WORDS = 16
MOST = 0.75
"""A series with this share of a scale's items is matched, so that what it lacks is asked about and not passed over."""
MAX_ALIGNED_WORDS = 400_000
"""Of headers, each counted once for every item that it resembles."""
_METHODS: tuple[Method, ...] = ("wording", "id", "name", "number")
_PARTS = re.compile(r"[\[\]():?\n]|\s[-–—]\s|\.\s|(?<=[a-z])(?=[A-Z][a-z]* )")


@dataclass(frozen=True)
class Match:
    item: str
    column: int
    method: Method
    distance: int = 0

    @property
    def rank(self) -> tuple[int, int]:
        return _METHODS.index(self.method), self.distance


def candidates(headings: Headings, instruments: Sequence[Instrument]) -> dict[str, list[Match]]:
    """Each item's possible columns, from the left. A column goes to the item it fits best, or to none on a tie."""
    by_column: dict[int, list[Match]] = defaultdict(list)
    for instrument in instruments:
        for find in (_by_wording, _by_id, _by_series, _by_name, _by_number):
            for match in find(headings, instrument):
                by_column[match.column].append(match)
    found: dict[str, list[Match]] = defaultdict(list)
    for column in sorted(by_column):
        if best := _best_item(by_column[column]):
            found[best.item].append(best)
    return dict(found)


def _best_item(matches: list[Match]) -> Match | None:
    """Items with the same wording are told apart by the next kind of evidence."""
    for rank in sorted({match.rank for match in matches}):
        tied = {match.item for match in matches if match.rank == rank}
        matches = [match for match in matches if match.item in tied] or matches
        if len(tied) == 1 and (best := next((match for match in matches if match.rank == rank), None)):
            return best
    return None


def _texts(instrument: Instrument, item: Item) -> set[str]:
    return {item.text, *(words.items[item.id] for words in instrument.translations.values() if item.id in words.items)}


def _cells(headings: Headings) -> list[tuple[int, str]]:
    return [(column, cell[-wording.MAX_HEADER_LETTERS :]) for column, cells in enumerate(headings) for cell in cells]


def _by_wording(headings: Headings, instrument: Instrument) -> Iterator[Match]:
    texts = [(item.id, text) for item in instrument.items for text in _texts(instrument, item) if is_sentence(text)]
    cells = [(column, cell) for column, cell in _cells(headings) if is_sentence(cell)]
    if not texts or not cells:
        return
    spaced = [[" ".join(wording.sentence(text).words) for _, text in side] for side in (texts, cells)]
    # A quick look at the words in common spares most pairs the alignment.
    likeness = process.cdist(*spaced, scorer=fuzz.token_set_ratio, score_cutoff=60)
    if np.count_nonzero(likeness, axis=0) @ [cell.count(" ") for cell in spaced[1]] > MAX_ALIGNED_WORDS:
        raise Refusal(
            f"Too many headers resemble the items of {instrument.name}. Delete the columns that are not needed."
        )
    for text, cell in zip(*np.nonzero(likeness), strict=True):
        if (distance := wording.distance(texts[text][1], cells[cell][1])) is not None:
            yield Match(texts[text][0], cells[cell][0], "wording", distance)


def is_sentence(text: str) -> bool:
    return len(wording.sentence(text).words) >= SENTENCE_WORDS


def _by_id(headings: Headings, instrument: Instrument) -> Iterator[Match]:
    exact = {folded(item_id): item_id for item_id in instrument.item_ids}
    loose = defaultdict(list)
    for item_id in instrument.item_ids:
        loose[words(item_id)].append(item_id)
    for column, cell in _cells(headings):
        if folded(cell) in exact:
            yield Match(exact[folded(cell)], column, "id")
        elif words(cell):
            yield from (Match(item_id, column, "id", 1) for item_id in loose.get(words(cell), ()))


def _by_series(headings: Headings, instrument: Instrument) -> Iterator[Match]:
    """The items' ids or short names between the same other words: `pre_tlx_mental`, `survey.1.player.clear`.

    Ids such as q1 are left out, as they are also a survey tool's numbering, in which `Q1_1` is another question.
    """
    ids = {words(item.id): item.id for item in instrument.items if not re.fullmatch(r"[qQ]_?\d+", item.id)}
    labelled = [item for item in instrument.items if item.label]
    namings: list[tuple[Method, dict[tuple[str, ...], str]]] = [
        ("id", ids),
        ("name", {words(item.label or ""): item.id for item in labelled}),
        ("name", {words(item.id)[-1:]: item.id for item in labelled}),
    ]
    cells = [(column, parts) for column, cell in _cells(headings) if len(parts := words(cell)) <= SERIES_WORDS]
    for method, names in namings:
        if len(names) < max(len(instrument.items), 2):
            continue
        series, sizes = defaultdict(list), set(map(len, names))
        for column, parts in cells:
            for start, size in product(range(len(parts)), sizes):
                if item_id := names.get(parts[start : start + size]):
                    series[parts[:start], parts[start + size :]].append(Match(item_id, column, method, 2))
        for members in series.values():
            if len({match.item for match in members}) >= MOST * len(names):
                yield from members


def _scale_words(instrument: Instrument) -> set[str]:
    """What a header may call the scale: its name, an acronym in its title, and the start that its ids share."""
    starts = {words(item_id)[:1] for item_id in instrument.item_ids}
    shared = [word for word in starts.pop() if len(word) > 2] if len(starts) == 1 else []
    acronyms = map(folded, re.findall(r"\b[A-Z]{3,}\b", instrument.title))
    return {word for word in (*words(instrument.name)[:1], *shared, *acronyms) if word.isalpha() and word != "item"}


def _by_name(headings: Headings, instrument: Instrument) -> Iterator[Match]:
    """An item's label, or a text too short to be a sentence: `MentalDemand`, `NASA-TLX [Effort]`, `tlx_1_effort`."""
    scale = _scale_words(instrument)
    names = defaultdict(set)
    for item in instrument.items:
        labels = [item.label, *(words.item_labels.get(item.id) for words in instrument.translations.values())]
        short = [text for text in _texts(instrument, item) if not is_sentence(text)]
        own_part = "".join(word for word in words(item.id) if word not in scale) if item.label else ""
        joined = [label + text for label in filter(None, labels) for text in _texts(instrument, item)]
        for name in filter(None, (*labels, *short, *joined, own_part if own_part.isalpha() else "")):
            names[letters(name)].add(item.id)
    if not names:
        return
    ignored = scale | set(words(instrument.title))
    for column, cell in _cells(headings):
        bare = "".join(word for word in words(cell) if word not in ignored and not word.isdigit())
        parts = list(filter(None, map(letters, _PARTS.split(cell))))
        # A bipolar item, such as `Boring - Exciting`, is two parts.
        for distance, forms in enumerate(([letters(cell)], [bare], map("".join, pairwise(parts)), parts)):
            yield from (Match(item, column, "name", distance) for form in forms if form for item in names.get(form, ()))


def _by_number(headings: Headings, instrument: Instrument) -> Iterator[Match]:
    """Headers that differ in one number, are bare or carry the scale's name, and hold exactly its item numbers.

    Items whose ids have no numbers are counted in the instrument's order, and only beside the scale's name: `TLX1`.
    """
    numbers = {parts[-1]: item_id for item_id in instrument.item_ids if (parts := words(item_id))}
    numbered = len(numbers) == len(instrument.items) and all(map(str.isdigit, numbers))
    if not any(map(str.isdigit, numbers)):
        numbers = {str(place): item_id for place, item_id in enumerate(instrument.item_ids, 1)}
    elif not numbered:
        return
    if len(numbers) < 2:
        return
    scale = _scale_words(instrument)
    series = defaultdict(list)
    for column, cell in _cells(headings):
        parts = words(re.sub(r"^(\d+)[.,]0$", r"\1", cell))
        if (len(parts) == 1 and numbered) or (len(parts) <= 8 and scale & set(parts)):
            for place in (place for place, part in enumerate(parts) if part.isdigit()):
                series[parts[:place], parts[place + 1 :]].append((parts[place], column))
    for around, members in series.items():
        held = {number for number, _ in members}
        if held <= set(numbers) and len(held) >= len(numbers) * (MOST if any(around) else 1):
            yield from (Match(numbers[number], column, "number") for number, column in members)
