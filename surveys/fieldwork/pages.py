"""The pages of a revision: which ones a person gets, and what is on them."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any
from uuid import UUID

from surveys.definitions.questions import Check, Question
from surveys.definitions.study import FrozenFlow, Questionnaire, Stimulus, questionnaire_page
from surveys.fieldwork.fields import Field
from surveys.fieldwork.translation import Words
from surveys.instruments.schema import Instrument, Item, Translation
from surveys.models import Response, Status
from surveys.models.studies import flow_of

GROUP, SCREENING, TERMINOLOGY, STIMULUS, QUIZ = "group", "screening", "terminology", "stimulus", "quiz"
BEFORE_ALLOCATION = (GROUP, SCREENING)
NO_GROUP = "none"


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    title: str
    text: str = ""
    """Markdown."""
    items: tuple[Field, ...] = ()
    checks: tuple[Field, ...] = ()
    questions: tuple[Field, ...] = ()
    shuffled: bool = False
    stimulus: Stimulus | None = None
    asks: tuple[Question, ...] = ()
    """The definitions behind `questions`."""

    def way_out(self, answers: Mapping[str, Any], mistakes_allowed: int) -> Status | None:
        """The status with which these answers end the study. Only questions that have a key in `answers` are judged."""
        given = [(question, answers[question.id]) for question in self.asks if question.id in answers]
        if self.name == SCREENING and not all(question.admits(answer) for question, answer in given):
            return Status.SCREENED_OUT
        if self.name == QUIZ and sum(not question.is_right(answer) for question, answer in given) > mistakes_allowed:
            return Status.FAILED_QUIZ
        return None

    def arranged(self, seed: str) -> list[Field]:
        """The fields in the order shown. The same seed gives the same order, so a reload moves nothing."""
        fields = list(self.items)
        if self.shuffled or self.checks:
            chance = random.Random(f"{seed} {self.name}")
            if self.shuffled:
                chance.shuffle(fields)
            for check in self.checks:
                fields.insert(chance.randint(1, len(fields)), check)
        return [*fields, *self.questions]


@lru_cache(maxsize=256)
def words_in(revision_id: UUID, language: str) -> Words:
    flow = flow_of(revision_id)
    return Words(flow, language or flow.language)


def pages_for(response: Response) -> dict[str, Page]:
    """The pages as far as they are known: they depend on the group and the condition."""
    return _pages(response.revision_id, response.language, response.group_id, response.condition_id, response.wave > 1)


@lru_cache(maxsize=1024)
def _pages(
    revision_id: UUID, language: str, group_id: int | None, condition_id: int | None, retest: bool
) -> dict[str, Page]:
    flow, words = flow_of(revision_id), words_in(revision_id, language)
    group, condition = flow.group_by_id.get(group_id), flow.condition_by_id.get(condition_id)
    who = (group.name if group else None, condition.name if condition else None)

    def asking(name: str, title: str, questions: Iterable[Question], **rest: object) -> Page:
        asks = tuple(entry for entry in questions if entry.is_asked_of(*who))
        # On a page that judges answers, showing the range that passes would give it away.
        fields = tuple(_question(entry, words, limited=name not in (SCREENING, QUIZ)) for entry in asks)
        return Page(name, title, questions=fields, asks=asks, **rest)  # type: ignore[arg-type]

    pages = [] if group or retest else [_group_page(flow, words)]
    if not retest:
        pages.append(asking(SCREENING, words.phrase("screening_title"), flow.screening))
    pages.append(Page(TERMINOLOGY, words.phrase("terminology_title"), words.long["terminology"]))
    if condition and not condition.stimulus.is_empty:
        text = words.say(condition.stimulus.text)
        pages.append(Page(STIMULUS, words.phrase("stimulus_title"), text, stimulus=condition.stimulus))
    if not retest:
        pages.append(asking(QUIZ, words.phrase("quiz_title"), flow.quiz))
    names = set(flow.answer_ids)
    for number, entry in enumerate(flow.questionnaires, 1):
        title = words.say(entry.title) or words.phrase("questionnaire_title")
        pages.append(asking(questionnaire_page(number), title, entry.questions, **_rated(entry, words, names)))
    return {page.name: page for page in pages if page.text or page.items or page.questions or page.stimulus}


def _group_page(flow: FrozenFlow, words: Words) -> Page:
    choices = [
        (str(group_id), ": ".join(filter(None, map(words.say, (group.name, group.description)))))
        for group_id, group in flow.offered_groups.items()
    ]
    if choices and flow.screening:
        choices.append((NO_GROUP, words.phrase("group_none")))
    field = Field(GROUP, GROUP, words.phrase("group_question"), "single", tuple(choices))
    return Page(GROUP, words.phrase("group_title"), questions=(field,) if choices else ())


def _question(question: Question, words: Words, *, limited: bool) -> Field:
    choices = tuple((option, words.say(option)) for option in question.options)
    low, high = (question.minimum, question.maximum) if limited else (None, None)
    text = words.say(question.text)
    return Field(question.id, question.id, text, question.kind, choices, "", question.optional, low, high)


def _rated(entry: Questionnaire, words: Words, names: set[str]) -> dict[str, object]:
    """The part of a page that comes from its instrument."""
    instrument = entry.instrument
    if instrument is None:
        return {}
    own = instrument.translations.get(words.language, Translation())
    items = tuple(_item(item, instrument, own, words) for item in instrument.items)
    if entry.review:
        return {"text": words.phrase("review_intro"), "items": tuple(_reviews(items, words))}
    return {
        "text": own.instructions or words.say(instrument.instructions),
        "items": items,
        "checks": tuple(_check(check, instrument, own, words, _disguise(instrument, names)) for check in entry.checks),
        "shuffled": entry.order == "random",
    }


def _choices(
    points: Iterable[int], labels: dict[int, str], own: dict[int, str], words: Words
) -> tuple[tuple[str, str], ...]:
    return tuple((str(point), own.get(point) or words.say(labels.get(point, ""))) for point in points)


def _item(item: Item, instrument: Instrument, own: Translation, words: Words) -> Field:
    labels = (item.scale, own.item_scales.get(item.id, {})) if item.scale else (instrument.scale, own.scale)
    text = own.items.get(item.id) or words.say(item.text)
    heading = own.item_labels.get(item.id) or words.say(item.label or "")
    return Field(item.id, item.id, text, "scale", _choices(instrument.points, *labels, words), heading)


def _check(check: Check, instrument: Instrument, own: Translation, words: Words, name: str) -> Field:
    points, labels = instrument.points, own.scale
    if check.answer is None:
        points = tuple(point for point in points if point != instrument.midpoint)
        if "disagree" not in instrument.scale[instrument.lowest].casefold():
            ends = {points[0]: words.phrase("strongly_disagree"), points[-1]: words.phrase("strongly_agree")}
            return Field(check.id, name, words.say(check.text), "scale", _choices(points, {}, ends, words))
    return Field(check.id, name, words.say(check.text), "scale", _choices(points, instrument.scale, labels, words))


def _disguise(instrument: Instrument, taken: set[str]) -> str:
    """An unused name that looks like one of the instrument's ids. It is added to `taken`."""
    stem = re.sub(r"\d+$", "", instrument.item_ids[0])
    name = next(name for number in count(1) if (name := f"{stem}{number}") not in taken)
    taken.add(name)
    return name


def _reviews(items: Iterable[Field], words: Words) -> Iterator[Field]:
    for item in items:
        for part in ("relevance", "clarity"):
            labels = [*words.phrase(f"{part}_scale").split("|"), *[""] * 5]
            choices = tuple((str(point), labels[point - 1].strip()) for point in range(1, 6))
            yield Field(f"{item.key}_{part}", f"{item.key}_{part}", words.phrase(part), "scale", choices, item.text)
        key = f"{item.key}_suggestion"
        yield Field(key, key, words.phrase("suggestion"), "text", heading=item.text, optional=True)
