"""The Design tab: its sections, and the one way in which they are saved."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import register_converter
from django.urls.converters import StringConverter

from surveys.admin import condition_forms, question_forms, study_forms, variable_forms
from surveys.admin.editing import FAULTS, not_saved
from surveys.admin.pages import show, study_page
from surveys.admin.posting import STALE
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.studies import lifecycle, pilots
from surveys.studies.revisions import MeaningUnclear

PILOTS = "Nothing was saved yet. What you are removing has pilot responses, so agree below that they go too."
MEANING = "Nothing was saved yet. People have answered in other words, so say whether the meaning is the same."


@dataclass(frozen=True)
class Block:
    form: Callable[..., Any]
    """Called with the study, and with the posted data and files if there are any."""
    title: str = ""
    about: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    template: str = "admin/design/section.html"
    conflict: str = ""
    """For a form that can safely be saved as it is after someone else's edit: what to say first."""
    basis: Callable[[Study], str] = lambda _: ""
    """Whatever else a save takes to be as it was when the page was opened."""


def _section(title: str, form: Any, about: str = "", *more: Block, **options: Any) -> Section:
    return Section(title, (Block(form, title, about), *more), **options)


SECTIONS = {
    "basics": _section("Basics", study_forms.BasicsForm),
    "variables": _section(
        "Variables",
        variable_forms.Variables,
        "What you vary. Between-person variables are crossed into conditions: two with two levels each make four. "
        "To leave one of those out or add a control, go on to Conditions.",
    ),
    "conditions": _section(
        "Conditions",
        condition_forms.Conditions,
        "Each participant is given one at random. What a condition shows is a step that is limited to it.",
    ),
    "groups": _section(
        "Stakeholder groups",
        condition_forms.Groups,
        "Participants say which they belong to. Conditions are balanced, and scores reported, within each.",
    ),
    "size": _section(
        "Sample size",
        study_forms.AllocationForm,
        "Only usable responses count towards a cap: the place of someone who drops out or is excluded is refilled.",
        Block(condition_forms.ConditionShares, "By condition", "A weight of 2 gets twice as many people as 1."),
        Block(condition_forms.GroupShares, "By stakeholder group"),
        template="admin/design/size.html",
    ),
    "recruitment": _section(
        "Recruitment",
        study_forms.RecruitmentForm,
        "Where participants come from, and how they go back to be paid. The link to give the platform is on Overview.",
        Block(study_forms.ExclusionsForm),
    ),
    "screening": _section(
        "Screening", question_forms.Screening, "Asked after consent. People who do not pass get no condition."
    ),
    "rules": _section(
        "Careless answers",
        study_forms.RulesForm,
        "A flagged response still counts; an excluded one does not. Nothing is deleted, and a change applies to all.",
    ),
    "retest": _section("Retest", study_forms.RetestForm, "Ask the same people again, in the same condition."),
}


NAVIGATION = {
    "steps": "Steps",
    **{name: section.title for name, section in SECTIONS.items()},
    "product": "In your product",
    "translations": "Translations",
    "simulate": "Simulate",
    "history": "History",
}
"""The Design tab's pages, by the last part of their addresses."""


class _SectionName(StringConverter):
    regex = "|".join(SECTIONS)


register_converter(_SectionName, "section")


@study_page("design", "design/", tab="Design", order=20)
def design(request: HttpRequest, study: Study) -> HttpResponseBase:
    return redirect("admin:steps", study.pk)


@study_page("design_section", "design/<section:name>/")
def design_section(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    return edit(request, study, name, SECTIONS[name])


def show_design(request: HttpRequest, study: Study, name: str, template: str, **context: Any) -> HttpResponseBase:
    return show(request, study, template, sections=NAVIGATION, here=name, **context)


def edit(
    request: HttpRequest, study: Study, name: str, section: Section, then: str = "", **context: Any
) -> HttpResponseBase:
    """Show or save a section. `then` is where to go once it is saved, if not to the same page."""
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    forms = [block.form(study, *posted) for block in section.blocks]
    # A form that is shown again is still based on what was first opened.
    seen, problem = request.POST.get("seen", "") if posted else _fingerprint(forms, section.basis(study)), ""
    if posted and not all([form.is_valid() for form in forms]):  # noqa: C419 (every form must show its faults)
        problem = FAULTS
    elif posted:
        try:
            agreed = request.POST.get("discard_pilots", "")
            same_meaning = {"yes": True, "no": False}.get(request.POST.get("same_meaning", ""))
            changed = _save(study.pk, section, forms, seen, same_meaning, agreed, request.user)
        except _Conflict as conflict:
            if not section.conflict:
                raise Refusal(STALE) from None
            seen, problem = conflict.fingerprint, section.conflict
        except MeaningUnclear as unclear:
            problem, context["reworded"] = MEANING, unclear.reworded
            context["pilots"] = agreed
        except _PilotsInTheWay as found:
            problem, context["pilots"] = PILOTS, found.count
        except IntegrityError:
            problem = "Nothing was saved, because the study changed at the same moment. Save again."
        except Refusal as refusal:
            problem = not_saved(refusal)
        else:
            messages.success(request, "Saved." if changed else "There was nothing new to save.")
            return redirect(then or request.get_full_path())
    blocks = list(zip(section.blocks, forms, strict=True))
    return show_design(request, study, name, section.template, blocks=blocks, seen=seen, problem=problem, **context)


@dataclass
class _Conflict(Exception):
    fingerprint: str


@dataclass
class _PilotsInTheWay(Exception):
    count: str


def _fingerprint(unbound: Iterable[Any], basis: str) -> str:
    """Of what a section shows. Opening the study or editing another section leaves it the same."""
    forms = [form for block in unbound for form in getattr(block, "forms", [block])]
    shown = [(field.html_name, field.label, field.value()) for form in forms for field in form]
    return sha256(repr([basis, shown]).encode()).hexdigest()


@transaction.atomic
def _save(
    study_id: int, section: Section, forms: list[Any], seen: str, same_meaning: bool | None, agreed: str, actor: Any
) -> bool:
    study = get_object_or_404(Study.objects.select_for_update(no_key=True), pk=study_id)
    if (now := _fingerprint((block.form(study) for block in section.blocks), section.basis(study))) != seen:
        raise _Conflict(now)
    change = lifecycle.begin_edit(study)
    change.same_meaning = same_meaning
    if changes := [each for form in forms for each in form.apply(change)]:
        if count := (responses := pilots.in_the_way(study, change)).count():
            if agreed != str(count):
                raise _PilotsInTheWay(str(count))
            pilots.discard(study, responses, actor)
        lifecycle.revise(study, change, actor, f"Edited {section.title}: {'; '.join(changes)}.")
    return bool(changes)
