"""The fields of a study's questionnaires, in one language."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from surveys.definitions.kinds import QUESTION_KINDS
from surveys.definitions.kinds.field import Field
from surveys.definitions.kinds.rating import Differential, Rating
from surveys.definitions.kinds.text import Text
from surveys.definitions.questions import Check, Question
from surveys.definitions.study import SCREENING, Flow, Leaf
from surveys.definitions.words import Words
from surveys.instruments.schema import Instrument, Item, Translation


@dataclass(frozen=True)
class Sheet:
    """All that one questionnaire can ask."""

    instructions: str = ""
    items: tuple[Field, ...] = ()
    checks: tuple[Field, ...] = ()
    questions: tuple[Field, ...] = ()

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.items + self.checks + self.questions


def sheets(flow: Flow, words: Words) -> dict[Leaf, Sheet]:
    found, taken = {}, set(flow.within_of)
    for leaf, page in flow.asks.items():
        # On a page that judges answers, showing the range that passes would give it away.
        limited = leaf.name != SCREENING and not page.quiz
        sheet = Sheet(questions=tuple(_question(each, words, limited=limited) for each in page.questions))
        if instrument := page.instrument:
            own = instrument.translations.get(words.language, Translation())
            items = tuple(_item(item, instrument, own, words) for item in instrument.items)
            checks = tuple(_check(each, instrument, own, words, _disguise(instrument, taken)) for each in page.checks)
            if page.review:
                sheet = replace(sheet, instructions=words.phrase("review_intro"), items=tuple(_reviews(items, words)))
            else:
                sheet = Sheet(words.say(instrument.instructions, own.instructions), items, checks, sheet.questions)
        found[leaf] = sheet
    return found


def as_written(flow: Flow) -> dict[str, Field]:
    """Every field by its id, untranslated."""
    return {field.key: field for sheet in sheets(flow, flow.words("")).values() for field in sheet.fields}


def _question(question: Question, words: Words, *, limited: bool) -> Field:
    kind, text = QUESTION_KINDS[question.kind], words.say(question.text)
    shared: dict[str, Any] = {"optional": question.optional, "no_response": question.no_response, "is_markdown": True}
    if question.is_scale:
        return _rating(question.id, text, _labels(question.points, question.labels, {}, words), kind, **shared)
    choices = tuple((option, words.say(option)) for option in question.options)
    low, high = (question.minimum, question.maximum) if limited else (None, None)
    return kind(question.id, question.id, text, choices, minimum=low, maximum=high, **shared)


def _rating(key: str, text: str, labels: Mapping[int, str], kind: type[Field] = Rating, **rest: Any) -> Field:
    choices = tuple((str(point), label) for point, label in labels.items())
    return kind(key, rest.pop("name", key), text, choices, minimum=min(labels), maximum=max(labels), **rest)


def _labels(points: Iterable[int], labels: Mapping[int, str], own: Mapping[int, str], words: Words) -> dict[int, str]:
    return {point: words.say(labels.get(point, ""), own.get(point)) for point in points}


def _item(item: Item, instrument: Instrument, own: Translation, words: Words) -> Field:
    scales = (item.scale, own.item_scales.get(item.id, {})) if item.scale else (instrument.scale, own.scale)
    facts = [
        f"{instrument.display_name}, {instrument.lowest} to {instrument.highest}",
        f"dimension {item.factor}" if item.factor else "",
        "reversed for scoring, but given here as answered" if item.reverse else "",
    ]
    return _rating(
        item.id,
        words.say(item.text, own.items.get(item.id)),
        _labels(instrument.points, *scales, words),
        Differential if instrument.differential else Rating,
        no_response=instrument.no_response,
        heading=words.say(item.label or "", own.item_labels.get(item.id)),
        note="; ".join(filter(None, facts)) + ".",
    )


def _check(check: Check, instrument: Instrument, own: Translation, words: Words, name: str) -> Field:
    labels, passes = _labels(instrument.points, instrument.scale, own.scale, words), f"{check.answer} passes"
    if check.answer is None:
        labels = {point: label for point, label in labels.items() if point != instrument.midpoint}
        passes = f"Any answer below {instrument.midpoint:g} passes"
        if "disagree" not in instrument.scale[instrument.lowest].casefold():
            ends = {min(labels): words.phrase("strongly_disagree"), max(labels): words.phrase("strongly_agree")}
            labels = dict.fromkeys(labels, "") | ends
    return _rating(check.id, words.say(check.text), labels, name=name, note=f"An attention check. {passes}.")


def _disguise(instrument: Instrument, taken: set[str]) -> str:
    """An unused name that looks like one of the instrument's ids. It is added to `taken`."""
    stem = re.sub(r"\d+$", "", instrument.item_ids[0])
    name = next(name for number in count(1) if (name := f"{stem}{number}") not in taken)
    taken.add(name)
    return name


def _reviews(items: Iterable[Field], words: Words) -> Iterator[Field]:
    for item in items:
        for part in ("relevance", "clarity"):
            given = [*words.phrase(f"{part}_scale").split("|"), *[""] * 5]
            labels = {point: given[point - 1].strip() for point in range(1, 6)}
            label = f"{part.title()}: {item.text}"
            yield _rating(f"{item.key}_{part}", words.phrase(part), labels, heading=item.text, label=label)
        key = f"{item.key}_suggestion"
        yield Text(key, key, words.phrase("suggestion"), (), item.text, optional=True, label=f"Suggestion: {item.text}")
