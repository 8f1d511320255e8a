"""Roughly how long a study takes, from how much there is to read and to answer."""

from math import inf

from surveys.definitions.route import TERMINOLOGY, Route, Stop, walk
from surveys.definitions.sampling import items_for
from surveys.definitions.study import Flow

WORDS_A_MINUTE = 230
PAGE_SECONDS = 4
CHOICE_SECONDS = 3
TYPING_SECONDS = 30
TRIAL_SECONDS = {"first": 12, "final": 10, "feedback": 2}
IMAGE_SECONDS = 10
TASK_SECONDS = 120
"""For a video, a link or a search task, whose real length is not known."""


def reading_seconds(*texts: str) -> float:
    return sum(len(text.split()) for text in texts) * 60 / WORDS_A_MINUTE


def page_seconds(flow: Flow, stop: Stop) -> float:
    seconds: float = PAGE_SECONDS
    if stop.name == TERMINOLOGY:
        seconds += reading_seconds(flow.terminology)
    if show := stop.show:
        seconds += reading_seconds(show.text) + IMAGE_SECONDS * bool(show.image)
        seconds += TASK_SECONDS * bool(show.video or show.link or show.search_interface)
        seconds = max(seconds, show.minimum_seconds)
    if stop.trial and stop.trials:
        seconds = min(seconds + TRIAL_SECONDS[stop.trial.stage], stop.trials.seconds or inf)
    if page := stop.ask:
        rated = [each.text for each in page.checks]
        if page.instrument:
            seconds += reading_seconds(page.instrument.instructions)
            asked = items_for(page.instrument.shortened(page.sample), 0, 0)
            rated += [item.text for item in page.instrument.items if item.id in asked] * (2 if page.review else 1)
        seconds += reading_seconds(*rated) + CHOICE_SECONDS * len(rated)
        for question in stop.questions(None):
            seconds += reading_seconds(question.text, *question.options)
            seconds += TYPING_SECONDS if question.kind == "text" else CHOICE_SECONDS
    return seconds


def route_seconds(flow: Flow, route: Route) -> float:
    """The estimated time for a route, with the consent and every page that an answer could skip."""
    return PAGE_SECONDS + reading_seconds(flow.consent) + sum(page_seconds(flow, stop) for stop in walk(route, None))
