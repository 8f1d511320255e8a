"""The search task's question. It is in the form of Continue, below the frame, so what is on the screen is stored."""

import random
from functools import lru_cache

from surveys.definitions.kinds.choice import SingleChoice
from surveys.definitions.kinds.field import Field
from surveys.definitions.kinds.text import Text
from surveys.definitions.steps import Stimulus
from surveys.definitions.words import Words
from surveys.models import Response
from surveys.models.interaction import Event
from surveys.refusal import Refusal
from surveys.stimuli import collections, events
from surveys.stimuli.collections import Corpus, Topic

NAME = "task_answer"
PREVIEW_DRAW = 0
"""Stands for the participant in a preview, so that the frame and the page agree on the topic."""


def draw_topic(corpus: Corpus, person: int | str) -> Topic:
    """Choose a person's topic at random. It is the same every time, retests included."""
    return random.Random(f"topic {person}").choice(corpus.topics)


def _topic(stimulus: Stimulus, response: Response) -> Topic:
    corpus = collections.find(response.study.team_id, stimulus.search_collection)
    return draw_topic(corpus, response.participant.key if response.pk else PREVIEW_DRAW)


def fields(stimulus: Stimulus, response: Response, words: Words) -> list[Field]:
    try:
        return [_field(_topic(stimulus, response), words)]
    except Refusal:  # A draft may name a collection that is not there yet. The frame says so.
        return []


@lru_cache(maxsize=1024)
def _field(topic: Topic, words: Words) -> Field:
    kind, choices = SingleChoice if topic.options else Text, tuple((option, option) for option in topic.options)
    return kind(NAME, NAME, topic.question, choices, heading=words.phrase("search_answer"))


def so_far(response: Response) -> dict[str, list[str]]:
    """The answer as it would be posted, if one was stored while the person could not go on yet."""
    given = response.events.filter(type__in=(Event.Type.DONE, Event.Type.DRAFT)) if response.pk else None
    latest = given.order_by("at").last() if given is not None else None
    return {NAME: [latest.detail]} if latest else {}


def store(stimulus: Stimulus, response: Response, answer: str) -> None:
    events.record(response.pk, [events.Report(Event.Type.DONE, answer)], _topic(stimulus, response).id)
