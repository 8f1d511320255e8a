"""The Design tab's outline of steps, and the page that edits one."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import Truncator

from surveys.admin import step_forms
from surveys.admin.design import Block, Section, edit, show_design
from surveys.admin.editing import not_saved
from surveys.admin.pages import study_page
from surveys.admin.step_forms import Data, Place, keyed_steps, kind_of
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies import lifecycle, storage

KINDS = {
    "show": (Block(step_forms.ShowForm, "Stimulus", "What participants read, watch or try."),),
    "ask": (
        Block(step_forms.AskForm, "Questionnaire", "One page: an instrument's items, then your own questions."),
        Block(step_forms.OwnQuestions, "Your own questions", "Not scored. The answers go into the data."),
        Block(step_forms.Checks, "Attention checks", "Each stands at a random place among the instrument's items."),
    ),
    "quiz": (
        Block(step_forms.QuizStepForm, "Quiz", "Checks that the stimulus was understood."),
        Block(step_forms.QuizQuestions),
    ),
    "repeat": (Block(step_forms.RepeatForm, "Repeat", "Each person meets the steps inside it once for every level."),),
}
NEW = "new"
CONFLICT = (
    "Nothing was saved, because the steps have changed since you opened this page. "
    "Open Steps in a new tab to see them, or save again to add what is below as a new step."
)


@study_page("steps", "design/steps/")
def outline(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        _rearrange(
            study, request.POST.get("action", ""), request.POST.get("step", ""), request.POST.get("seen"), request.user
        )
        return redirect(request.path)
    data = storage.definition_of(study).to_data()
    rows = [
        {"key": key, "kind": kind_of(step), "inner": holder is not data, **describe(step)}
        | {"first": holder["steps"][0] is step, "last": holder["steps"][-1] is step}
        for key, step, holder in keyed_steps(data)
    ]
    can_repeat = any(variable.get("within") for variable in data.get("variables", ()))
    kinds = {kind: blocks[0].title for kind, blocks in KINDS.items() if can_repeat or kind != "repeat"}
    return show_design(request, study, "steps", "admin/design/steps.html", rows=rows, kinds=kinds, seen=_keys(data))


def describe(step: Data) -> dict[str, str]:
    """A step's kind, its content and who is shown it, each in a few words."""
    show, ask = step.get("show", {}), step.get("ask", {})
    parts = [Truncator(" ".join(show.get("text", "").split())).chars(90), ask.get("title", "")]
    parts += [word for key, word in _MEDIA.items() if key in show]
    if instrument := ask.get("instrument"):
        parts.append(("Expert review of " if ask.get("review") else "") + instrument.get("title", instrument["name"]))
    parts += [
        counted(len(ask[key]), noun) for key, noun in (("questions", "question"), ("checks", "check")) if key in ask
    ]
    parts += [f"as “{step['as']}”"] if "as" in step else []
    parts += [f"under each level of {' and '.join(step['repeat'])}"] if "repeat" in step else []
    limits = [f"{key} is {_matched(match)}" for key, match in step.get("when", {}).items()]
    return {
        "title": KINDS[kind_of(step)][0].title,
        "content": " · ".join(filter(None, parts)),
        "when": ", and ".join(limits),
    }


_MEDIA = {"image": "an image", "video": "a video", "link": "a link", "search_interface": "a search task"}


def _matched(match: Any) -> str:
    if isinstance(match, list):
        return " or ".join(match)
    return " and ".join(
        f"{word} {match[key]:g}" for key, word in (("minimum", "at least"), ("maximum", "at most")) if key in match
    )


def _keys(data: Data) -> str:
    return " ".join(key for key, *_ in keyed_steps(data))


@transaction.atomic
def _rearrange(study: Study, action: str, key: str, seen: str | None, actor: Any) -> None:
    change = lifecycle.begin_edit(study)
    if seen != _keys(change.data):
        raise Refusal("The steps had changed since that page was drawn, so nothing was done. Here they are now.")
    found = {own: (step, holder["steps"]) for own, step, holder in keyed_steps(change.data)}
    if key not in found or action not in ("up", "down", "remove"):
        raise Http404
    step, steps = found[key]
    place = next(at for at, each in enumerate(steps) if each is step)
    del steps[place]
    if action != "remove":
        steps.insert(max(place - 1, 0) if action == "up" else place + 1, step)
    what = f"{'removed' if action == 'remove' else 'moved'} a {describe(step)['title'].lower()}"
    try:
        lifecycle.revise(study, change, actor, f"Edited Steps: {what}.")
    except Refusal as refusal:
        raise Refusal(not_saved(refusal)) from None


@study_page("step", "design/steps/<slug:kind>/<slug:key>/")
def edit_step(request: HttpRequest, study: Study, kind: str, key: str) -> HttpResponseBase:
    if kind not in KINDS:
        raise Http404
    place = Place(kind, key, request.GET.get("inside", ""), request.GET.get("condition", ""))
    back = reverse("admin:steps", args=[study.pk])
    if request.method != "POST" and key != NEW and not place.find(storage.definition_of(study).to_data())[0]:
        messages.error(request, "That step has been changed or removed. Here are the steps as they are now.")
        return redirect(back)

    def basis(study: Study) -> str:
        """A new step is added to the steps that were seen, so that a repeated post adds one."""
        data = storage.definition_of(study).to_data()
        return "" if place.find(data)[0] else _keys(data)

    blocks = tuple(Block(partial(block.form, place), block.title, block.about) for block in KINDS[kind])
    return edit(
        request, study, "steps", Section(f"a {blocks[0].title.lower()}", blocks, conflict=CONFLICT, basis=basis), back
    )
