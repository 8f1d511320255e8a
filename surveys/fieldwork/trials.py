"""A person's decision trials: the case on a page, what the page asks and shows, and storing a decision."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any
from uuid import UUID

from surveys.definitions import dealing
from surveys.definitions.cases import Case
from surveys.definitions.kinds.choice import SingleChoice
from surveys.definitions.kinds.field import Field
from surveys.definitions.kinds.number import Number
from surveys.definitions.kinds.rating import Rating
from surveys.definitions.route import Route, Stop
from surveys.definitions.words import Words
from surveys.models import Response, Trial, prepared
from surveys.models.studies import flow_of
from surveys.studies import uploads

DECISION, CONFIDENCE, BROWSER_TIME = "decision", "confidence", "milliseconds"
GRACE_SECONDS = 2
"""Allowed beyond a time limit, for the page to arrive and the decision to come back."""
LOADING_SECONDS = 10
"""The browser's time is believed only if it is no more than this below the server's."""

_FINAL = ("final", "confidence", "seconds", "server_seconds")


def case_at(response: Response, stop: Stop) -> Case | None:
    """The case on this page. None if it is no trial, or a draft's table has run out. A retest deals the same cases."""
    if not stop.trial:
        return None
    return _dealt(response.revision_id, response.route, response.participant.key).get(stop.trial.position)


@lru_cache(maxsize=4096)
def _dealt(revision_id: UUID, route: Route, key: str) -> dict[int, Case]:
    return dealing.deal(flow_of(revision_id), route, uploads.cases_in, key)


def is_practice(stop: Stop) -> bool:
    return bool(stop.trial and stop.trials and stop.trial.place < (stop.trials.practice or 0))


def title(stop: Stop, words: Words) -> str:
    assert stop.trial and stop.trials
    practice, number = stop.trials.practice or 0, stop.trial.place + 1
    if is_practice(stop):
        return words.phrase("trial_practice_title", number=number, total=practice)
    return words.phrase("trial_title", number=number - practice, total=stop.trials.count)


def shown(case: Case, column: str, words: Words) -> str:
    """A cell in the person's language: from the table's own column for it, or else from the study's translations."""
    written = case.cells.get(column, "")
    return words.say(written, case.cell(column, words.language)) if written else case.cell(column, words.language)


def in_words(case: Case, decision: Any, words: Words) -> str:
    """A decision as the person reads it."""
    labels = (shown(case, column, words) for column, option in case.options.items() if option == decision)
    return next(labels, str(decision))


def files(stop: Stop, case: Case, language: str) -> dict[str, str]:
    """By kind, the images that this page may show. The explanation's is not due before the first decision."""
    kinds = ["image", *["explanation_image"] * bool(stop.trial and stop.trial.stage == "final")]
    return {kind: f"{uploads.FOLDER}/{name}" for kind in kinds if (name := case.cell(kind, language))}


def fields(stop: Stop, case: Case, words: Words) -> tuple[Field, ...]:
    assert stop.trial and stop.trials
    step, stage = stop.trials, stop.trial.stage
    if stage == "feedback":
        return ()
    usual = "trial_final_question" if step.first_decision and stage == "final" else "trial_question"
    choices = tuple((option, shown(case, column, words)) for column, option in case.options.items())
    decision = _decision(words.say(step.question) or words.phrase(usual), choices, step.minimum, step.maximum)
    return (decision, _confidence(words)) if step.confidence and stage == "final" else (decision,)


# A field's HTML is kept by the field's identity, so equal ones are made once.
@lru_cache(maxsize=4096)
def _decision(text: str, choices: tuple[tuple[str, str], ...], minimum: float | None, maximum: float | None) -> Field:
    if choices:
        return SingleChoice(DECISION, DECISION, text, choices)
    return Number(DECISION, DECISION, text, minimum=minimum, maximum=maximum)


@lru_cache(maxsize=256)
def _confidence(words: Words) -> Field:
    ends = {1: words.phrase("trial_unsure"), 5: words.phrase("trial_sure")}
    choices = tuple((str(point), ends.get(point, "")) for point in range(1, 6))
    return Rating(CONFIDENCE, CONFIDENCE, words.phrase("trial_confidence"), choices, minimum=1, maximum=5)


def seconds_left(stop: Stop, spent: float) -> float | None:
    """The seconds left for a decision: below 0 once the time is up, and None without a limit."""
    if stop.trials and stop.trials.seconds and stop.trial and stop.trial.stage != "feedback":
        return stop.trials.seconds - spent
    return None


def still_asked(stop: Stop, asked: Sequence[Field], spent: float) -> list[Field]:
    """The fields that a trial's page still takes.

    Once the time is up nothing is required, and after the grace nothing is taken.
    """
    if (left := seconds_left(stop, spent)) is None or left > 0:
        return list(asked)
    return [replace(field, optional=True) for field in asked] if left > -GRACE_SECONDS else []


def new_trial(stop: Stop, case: Case, **values: Any) -> Trial:
    assert stop.trial
    known = {"case": case.id, "numeric": not case.options, "correct": case.correct, "advice": case.advice}
    return Trial(position=stop.trial.position, practice=is_practice(stop), levels=dict(stop.levels), **known, **values)


def store(response: Response, stop: Stop, answers: Mapping[str, Any], spent: float, reported: Sequence[str]) -> None:
    """Store a decision with its times. `reported` is what the browser posted as `BROWSER_TIME`."""
    assert stop.trial and stop.trials
    if stop.trial.stage == "feedback" or not (case := case_at(response, stop)):
        return
    begun = Trial.at(response, stop.trial.position) if stop.trial.stage != stop.trials.stages[0] else None
    trial, seconds = begun or new_trial(stop, case, response_id=response.pk), _seconds(stop, max(spent, 0), reported)
    trial.seconds = round((trial.seconds or 0) + seconds, 3)
    trial.server_seconds = round((trial.server_seconds or 0) + max(spent, 0), 3)
    if stop.trial.stage == "first":
        trial.first, trial.first_seconds = answers.get(DECISION), trial.seconds
    else:
        trial.final, trial.confidence = answers.get(DECISION), answers.get(CONFIDENCE)
    if begun:
        prepared.update(trial, _FINAL)
    else:
        prepared.insert(trial)
    response.latest_trial = trial


def _seconds(stop: Stop, spent: float, reported: Sequence[str]) -> float:
    """The time for which the case could be seen, which a time limit ends."""
    seconds = spent
    with suppress(ValueError, IndexError):
        if 0 <= spent - (own := float(reported[0]) / 1000) <= LOADING_SECONDS and own >= 0:
            seconds = own
    return seconds + min(seconds_left(stop, seconds) or 0, 0)
