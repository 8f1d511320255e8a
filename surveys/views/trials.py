"""What a trial's page shows. Only what is due at its stage is handed to the template."""

from functools import lru_cache
from math import ceil
from typing import Any

from django.utils import timezone
from django.utils.safestring import SafeString

from surveys.definitions.words import Words
from surveys.fieldwork import trials
from surveys.fieldwork.pages import Page
from surveys.models import Response, Trial
from surveys.views.jinja import html_of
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
    shown: dict[str, Any] = {"stage": stage, "practice": trials.is_practice(stop), "text": to_html(page.text)}
    for kind in trials.files(stop, case, words.language):
        description = trials.shown(case, f"{kind}_description", words) or words.phrase(f"trial_{kind}")
        shown |= {kind: f"{here}{kind}/?page={page.name}", f"{kind}_description": description}
    decisions = {"advice": case.advice} if stage == "final" else {}
    if stage != stop.trials.stages[0] and (trial := Trial.at(response, stop.trial.position)):
        decisions |= {"first": trial.first} if stage == "final" else {"final": trial.final}
    if stage == "final":
        shown["explanation"] = to_html(trials.shown(case, "explanation_text", words))
    if stage == "feedback":
        decisions["correct"] = case.correct
        if case.options and decisions.get("final") is not None:
            shown["verdict"] = words.phrase("trial_right" if decisions["final"] == case.correct else "trial_wrong")
    shown |= {name: trials.in_words(case, each, words) for name, each in decisions.items() if each is not None}
    context = {"case": _case_html(words, **shown), "time_name": trials.BROWSER_TIME}
    # For the page's policy, which allows the images that Markdown links to.
    context["explanation"] = shown.get("explanation", "")
    if left is not None:
        context |= {"left": str(round(left * 1000)), "limit": words.phrase("trial_time_limit", seconds=ceil(left))}
    return context


@lru_cache(maxsize=2048)
def _case_html(words: Words, **shown: Any) -> str:
    return SafeString(html_of("participant/case.html", shown | {"t": words.phrases}))
