"""What a trial's page shows. Only what is due at its stage is handed to the template."""

from math import ceil
from typing import Any

from django.utils import timezone

from surveys.definitions.words import Words
from surveys.fieldwork import trials
from surveys.fieldwork.pages import Page
from surveys.models import Response, Trial
from surveys.views.markdown import to_html


def trial_context(response: Response, page: Page, words: Words, here: str) -> dict[str, Any]:
    stop, case = page.stop, page.case
    assert stop.trial and stop.trials
    if case is None:
        return {"missing": True}
    stage, now = stop.trial.stage, timezone.now()
    left = trials.seconds_left(stop, (now - (response.page_started_at or now)).total_seconds())
    if left is not None and left <= 0:
        return {"late": True}
    shown: dict[str, Any] = {"stage": stage, "practice": trials.is_practice(stop), "time_name": trials.BROWSER_TIME}
    for kind in trials.files(stop, case, words.language):
        description = trials.shown(case, f"{kind}_description", words) or words.phrase(f"trial_{kind}")
        shown[kind] = {"address": f"{here}{kind}/?page={page.name}", "description": description}
    if left is not None:
        shown |= {"left": round(left * 1000), "limit": words.phrase("trial_time_limit", seconds=ceil(left))}
    decisions = {"advice": case.advice} if stage == "final" else {}
    if stage != stop.trials.stages[0] and (trial := Trial.at(response, stop.trial.position)):
        decisions |= {"first": trial.first} if stage == "final" else {"final": trial.final}
    if stage == "final":
        shown["explanation"] = to_html(trials.shown(case, "explanation_text", words))
    if stage == "feedback":
        decisions["correct"] = case.correct
        if case.options and decisions.get("final") is not None:
            shown["verdict"] = words.phrase("trial_right" if decisions["final"] == case.correct else "trial_wrong")
    return shown | {name: trials.in_words(case, each, words) for name, each in decisions.items() if each is not None}
