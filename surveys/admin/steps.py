"""The Design tab's outline of steps, and the page that edits one."""

from functools import partial
from typing import Any

from csp.decorators import csp_update
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from surveys.admin import step_forms, step_preview, trial_forms
from surveys.admin.design import Block, Section, edit, show_design
from surveys.admin.editing import not_saved
from surveys.admin.outline import content_of, figures, limits_of
from surveys.admin.pages import study_page
from surveys.admin.question_forms import ids_ever_used
from surveys.admin.step_forms import Data, Place, keyed_steps, kind_of
from surveys.admin.stimulus_forms import thumbnail
from surveys.definitions import arranging
from surveys.definitions.route import TERMINOLOGY
from surveys.definitions.study import SCREENING, FrozenFlow, StudyDefinition
from surveys.definitions.when import GROUP
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies import lifecycle, revisions, storage
from surveys.studies.setup import setup_of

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
    "trials": (
        Block(trial_forms.TrialsForm, "Decision trials", "People decide cases from your table, one on each page."),
    ),
    "repeat": (Block(step_forms.RepeatForm, "Repeat", "Each person meets the steps inside it once for every level."),),
}
NEW = "new"
CONFLICT = (
    "Nothing was saved, because the steps have changed since you opened this page. "
    "Open Steps in a new tab to see them, or save again to add what is below as a new step."
)


MOVES = {
    "in_above": "Move into the repeat above",
    "in_below": "Move into the repeat below",
    "out_above": "Move out, above the repeat",
    "out_below": "Move out, below the repeat",
}
_with_linked_images: Any = csp_update({"img-src": ["https:"]})


@study_page("steps", "design/steps/")
@_with_linked_images
def outline(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        action = request.POST.get("action", "")
        key = _rearrange(study, action, request.POST.get("step", ""), request.POST.get("seen"), request.user)
        return redirect(f"{request.path}?{urlencode({'step': key, 'did': action})}")
    setup, definition = setup_of(study), storage.definition_of(study)
    data = definition.to_data()
    before, rows = _pages_before(setup.flow), [_row(data, *each) for each in keyed_steps(data)]
    targets: dict[str, Any] = {row["key"]: row["path"] for row in rows}
    targets |= {name: name for name in (*(page["key"] for page in before), "receipt")}
    chosen = request.GET["step"] if request.GET.get("step") in targets else next(iter(targets))
    assert study.revision
    pane = step_preview.pane(request, study, study.revision, targets[chosen])
    if "pane" in request.GET:
        return render(request, "admin/design/preview.html", {"pane": pane})
    for row in rows:
        row["steps"] = [each for each in rows if each["path"][:-1] == row["path"]]
    can_repeat = any(variable.within for variable in definition.variables)
    return show_design(
        request,
        study,
        "steps",
        "admin/design/steps.html",
        before=before,
        rows=[row for row in rows if not row["inner"]],
        chosen=chosen,
        pane=pane,
        figures=list(figures(setup)),
        obstacles=lifecycle.obstacles(study.team, definition),
        kinds={kind: blocks[0].title for kind, blocks in KINDS.items() if can_repeat or kind != "repeat"},
        seen=_keys(data),
    )


def _pages_before(flow: FrozenFlow) -> list[dict[str, str]]:
    found = [
        ("consent", "Consent", "basics", True),
        (GROUP, "Choice of group", "groups", flow.offered_groups),
        (SCREENING, "Screening questions", "screening", flow.screening),
        (TERMINOLOGY, "Terminology", "basics", flow.terminology),
    ]
    return [{"key": key, "title": title, "section": section} for key, title, section, is_met in found if is_met]


def _row(data: Data, key: str, step: Data, holder: Data) -> dict[str, Any]:
    path, moves, image = (
        _path(data, step, holder),
        arranging.moves(data, step, holder),
        step.get("show", {}).get("image"),
    )
    return {
        "key": key,
        "kind": kind_of(step),
        "path": path,
        "number": ".".join(str(place + 1) for place in path),
        **describe(step),
        "thumbnail": image and thumbnail(image),
        "inner": holder is not data,
        "moves": list(moves),
        "crossings": {name: label for name, label in MOVES.items() if name in moves},
    }


def describe(step: Data) -> dict[str, str]:
    """A step's kind, its content, its occasion and who is shown it, each in a few words."""
    return {"title": _title(step), "content": content_of(step), "occasion": step.get("as", ""), "when": limits_of(step)}


def _title(step: Data) -> str:
    return KINDS[kind_of(step)][0].title


def _keys(data: Data) -> str:
    return " ".join(key for key, *_ in keyed_steps(data))


def _path(data: Data, step: Data, holder: Data) -> step_preview.Path:
    return (*([] if holder is data else [arranging.place_of(holder, data)]), arranging.place_of(step, holder))


def _path_of(data: Data, step: Data) -> step_preview.Path:
    return next(_path(data, each, holder) for _, each, holder in keyed_steps(data) if each is step)


def _stored_key(study: Study, path: step_preview.Path) -> str:
    """The key of the step at this place. Saving may write a step differently, which changes its key."""
    data = storage.definition_of(study).to_data()
    return next((key for key, step, holder in keyed_steps(data) if _path(data, step, holder) == path), "")


@transaction.atomic
def _rearrange(study: Study, action: str, key: str, seen: str | None, actor: Any) -> str:
    """Gives the key of the step that should have the focus afterwards."""
    change = lifecycle.begin_edit(study)
    data = change.data
    if seen != _keys(data):
        raise Refusal("The steps had changed since that page was drawn, so nothing was done. Here they are now.")
    step, holder = next(((step, holder) for own, step, holder in keyed_steps(data) if own == key), ({}, {}))
    if not step or action not in ("copy", "remove", *arranging.moves(data, step, holder)):
        raise Http404
    verb, noun = {"copy": "copied", "remove": "removed"}.get(action, "moved"), _title(step).lower()
    if action == "copy":
        step = arranging.copy(data, step, holder, ids_ever_used(study))
    elif action == "remove":
        place = arranging.place_of(step, holder)
        arranging.remove(step, holder)
        step = holder["steps"][max(place - 1, 0)] if holder["steps"] else holder
    else:
        arranging.move(data, step, holder, action)
    try:
        lifecycle.revise(study, change, actor, f"Edited Steps: {verb} a step ({noun}).")
    except Refusal as refusal:
        raise Refusal(not_saved(refusal)) from None
    return "" if step is data else _stored_key(study, _path_of(data, step))


@study_page("step", "design/steps/<slug:kind>/<slug:key>/")
@_with_linked_images
def edit_step(request: HttpRequest, study: Study, kind: str, key: str) -> HttpResponseBase:
    if kind not in KINDS:
        raise Http404
    place = Place(
        kind, key, request.GET.get("inside", ""), request.GET.get("condition", ""), request.GET.get("before", "")
    )
    blocks = tuple(Block(partial(block.form, place), block.title, block.about) for block in KINDS[kind])
    back = reverse("admin:steps", args=[study.pk])
    if request.method == "POST" and "pane" in request.GET:
        return render(request, "admin/design/preview.html", {"pane": _unsaved(request, study, place, blocks)})
    if request.method != "POST" and key != NEW and not place.find(storage.definition_of(study).to_data())[0]:
        messages.error(request, "That step has been changed or removed. Here are the steps as they are now.")
        return redirect(back)

    def basis(study: Study) -> str:
        """A new step is added to the steps that were seen, so that a repeated post adds one."""
        data = storage.definition_of(study).to_data()
        return "" if place.find(data)[0] else _keys(data)

    section = Section(f"a step ({blocks[0].title.lower()})", blocks, "admin/design/step.html", CONFLICT, basis)
    answer = edit(request, study, "steps", section, back, back=f"{back}?step={key}&did=leave")
    if isinstance(answer, HttpResponseRedirect) and place.located:
        study.refresh_from_db()
        return redirect(f"{back}?step={_stored_key(study, _path_of(*place.located))}&did=save")
    return answer


@transaction.atomic
def _unsaved(request: HttpRequest, study: Study, place: Place, blocks: tuple[Block, ...]) -> dict[str, Any]:
    """The preview of a step as its form stands. It is frozen like any edit, and that is then undone."""
    try:
        forms = [block.form(study, request.POST, {}) for block in blocks]
        if not all(form.is_valid() for form in forms):
            return {"problem": f"No preview yet. {_first_fault(forms)}"}
        change = lifecycle.begin_edit(study)
        for form in forms:
            form.apply(change)
        path = _path_of(change.data, place.step_in(change.data))
        revision = revisions.freeze(study, StudyDefinition.parse(change.data), same_meaning=True)
        return step_preview.pane(request, study, revision, path)
    except Refusal as refusal:
        return {"problem": f"No preview yet. {capfirst(str(refusal).rpartition(': ')[2].rstrip('.'))}."}
    finally:
        transaction.set_rollback(True)


def _first_fault(blocks: list[Any]) -> str:
    for form in (form for block in blocks for form in getattr(block, "forms", [block])):
        for name, faults in form.errors.items():
            return f"{form[name].label}: {faults[0]}" if name in form.fields else str(faults[0])
    return ""
