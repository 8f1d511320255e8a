"""What is on a page, for one person."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from surveys.definitions import sampling
from surveys.definitions.cases import Case
from surveys.definitions.fields import Sheet, sheets
from surveys.definitions.kinds.choice import SingleChoice
from surveys.definitions.kinds.field import Field
from surveys.definitions.questions import Question
from surveys.definitions.route import TERMINOLOGY, Stop, walk
from surveys.definitions.steps import Stimulus
from surveys.definitions.study import SCREENING
from surveys.definitions.when import GROUP
from surveys.definitions.words import Words
from surveys.fieldwork import trials
from surveys.models import Response, Status
from surveys.models.studies import flow_of

NO_GROUP = "none"


@dataclass(frozen=True, eq=False)
class Page:
    stop: Stop
    title: str
    text: str = ""
    """Markdown."""
    items: tuple[Field, ...] = ()
    checks: tuple[Field, ...] = ()
    questions: tuple[Field, ...] = ()
    asks: tuple[Question, ...] = ()
    """The definitions behind `questions`."""
    case: Case | None = None
    """Of a trial."""

    @property
    def name(self) -> str:
        return self.stop.name

    @property
    def stimulus(self) -> Stimulus | None:
        return self.stop.show

    @property
    def judges(self) -> bool:
        """Whether its answers can end the study."""
        return self.name == SCREENING or bool(self.stop.ask and self.stop.ask.quiz)

    def way_out(self, answers: Mapping[str, Any]) -> Status | None:
        """The status with which these answers end the study. Only questions that have a key in `answers` are judged."""
        given, ask = [(each, answers[each.id]) for each in self.asks if each.id in answers], self.stop.ask
        if self.name == SCREENING and not all(question.admits(answer) for question, answer in given):
            return Status.SCREENED_OUT
        if ask and ask.quiz and sum(not question.is_right(answer) for question, answer in given) > ask.mistakes_allowed:
            return Status.FAILED_QUIZ
        return None

    def arranged(self, seed: str) -> list[Field]:
        """The fields in the order shown. The same seed gives the same order, so a reload moves nothing."""
        fields, shuffled = list(self.items), self.stop.ask and self.stop.ask.order == "random"
        if shuffled or self.checks:
            chance = random.Random(f"{seed} {self.name}")
            if shuffled:
                chance.shuffle(fields)
            for check in self.checks:
                fields.insert(chance.randint(1, len(fields)), check)
        return [*fields, *self.questions]


@lru_cache(maxsize=256)
def words_in(revision_id: UUID, language: str) -> Words:
    flow = flow_of(revision_id)
    return flow.words(language or flow.language)


@lru_cache(maxsize=256)
def sheets_in(revision_id: UUID, language: str) -> dict[str, Sheet]:
    """Each questionnaire's fields in one language, by the questionnaire's name."""
    return {leaf.name: sheet for leaf, sheet in sheets(flow_of(revision_id), words_in(revision_id, language)).items()}


def page_at(response: Response, stop: Stop, *, every_question: bool = False, every_item: bool = False) -> Page:
    """What one page shows this person. `every_question` adds those that their earlier answers would hide."""
    words = words_in(response.revision_id, response.language)
    if stop.show:
        return Page(stop, words.phrase("stimulus_title"), words.say(stop.show.text))
    if case := trials.case_at(response, stop):
        text, asked = trials.shown(case, "text", words), trials.fields(stop, case, words)
        return Page(stop, trials.title(stop, words), text, questions=asked, case=case)
    if stop.trial:
        return Page(stop, trials.title(stop, words))
    if stop.name == TERMINOLOGY:
        return Page(stop, words.phrase("terminology_title"), words.long["terminology"])
    if not stop.leaf or not stop.ask:
        return Page(stop, words.phrase("group_title"), questions=(_group_choice(response.revision_id, words),))
    sheet = sheets_in(response.revision_id, response.language)[stop.leaf.name]
    asks = stop.questions(None if every_question else response.answers_in)
    ids = {question.id for question in asks}
    usual = SCREENING if stop.name == SCREENING else "quiz" if stop.ask.quiz else "questionnaire"
    title = words.say(stop.ask.title) or words.phrase(f"{usual}_title")
    questions = tuple(field for field in sheet.questions if field.key in ids)
    items = sheet.items
    if stop.ask.sample and stop.ask.scored and not every_item:
        dealt = sampling.items_for(stop.ask.scored, response.study_id, response.turn or 0)
        items = tuple(field for field in items if field.key in dealt)
    return Page(stop, title, sheet.instructions, items, sheet.checks, questions, tuple(asks))


def to_reread(response: Response, page: Page) -> list[Page]:
    """What a quiz shows again: the last pages of reading before it, back to any earlier quiz."""
    if not page.stop.ask or not page.stop.ask.is_comprehension_check:
        return []
    read: list[Stop] = []
    quizzed = False
    for stop in walk(response.route, response.answers_in):
        if response.route.places[stop.name] >= response.route.places[page.name]:
            break
        if stop.show or stop.name == TERMINOLOGY:
            read, quizzed = [stop] if quizzed else [*read, stop], False
        elif stop.ask and stop.ask.quiz:
            quizzed = True
    return [page_at(response, stop) for stop in read]


@lru_cache(maxsize=256)
def _group_choice(revision_id: UUID, words: Words) -> Field:
    flow = flow_of(revision_id)
    choices = [
        (str(group_id), ": ".join(filter(None, map(words.say, (group.name, group.description)))))
        for group_id, group in flow.offered_groups.items()
    ]
    if flow.screening:
        choices.append((NO_GROUP, words.phrase("group_none")))
    return SingleChoice(GROUP, GROUP, words.phrase("group_question"), tuple(choices))
