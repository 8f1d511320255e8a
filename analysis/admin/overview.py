"""A study's first tab: its state and links, and what can be done to it as a whole."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from analysis.publishing import publications
from analysis.runs.counts import headcounts
from surveys.admin.pages import role_in, show, study_page, yaml_download
from surveys.definitions import platforms, untranslated
from surveys.definitions.route import Arm, route_of
from surveys.fieldwork import recruitment
from surveys.fieldwork.context import count_lately_unlisted
from surveys.models import AuditEntry, Role, Study
from surveys.refusal import Refusal
from surveys.studies import files, lifecycle, storage, templates
from surveys.studies.setup import Setup, setup_of


@study_page("overview", "", role=Role.VIEWER, tab="Overview", order=0)
def overview(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        return _act(request, study)
    role, setup = role_in(study, request.user), setup_of(study)
    context: dict[str, Any] = {
        "setup": setup,
        "count": headcounts({study.pk: role})[study.pk],
        "is_owner": role == Role.OWNER,
    }
    if role >= Role.RESEARCHER:
        definition = storage.definition_of(study)
        context |= {
            "offers_publishing": study.state == Study.State.CLOSED and publications.is_behind(study),
            "obstacles": lifecycle.obstacles(study.team, definition),
            "lacks_contact": _lacks_contact(study),
            "gaps": untranslated.gaps(setup.flow),
            "lately_unlisted": count_lately_unlisted(study),
            "bare": _shown_nothing(setup),
            "platform": platforms.platform_of(setup.recruitment).name,
            "link": recruitment.platform_link(setup),
            "is_local": urlsplit(study.link).hostname in ("127.0.0.1", "localhost", "::1"),
        }
    return show(request, study, "admin/studies/overview.html", **context)


def _lacks_contact(study: Study) -> bool:
    return study.state == Study.State.DRAFT and templates.lacks_contact(setup_of(study).flow.consent)


def _shown_nothing(setup: Setup) -> list[str]:
    """The offered conditions that have no stimulus, whatever the person's group."""
    flow = setup.flow
    return [
        condition.name
        for pk, condition in setup.conditions.items()
        if condition.offered
        and not any(
            stop.show for group in flow.offered_groups or [None] for stop in route_of(flow, group, Arm(pk)).stops
        )
    ]


def _act(request: HttpRequest, study: Study) -> HttpResponseBase:
    match request.POST.get("action"):
        case "open":
            if contact := " ".join(request.POST.get("contact", "").split()):
                templates.add_contact(study, contact, request.user)
            elif _lacks_contact(study):
                raise Refusal("The consent text names nobody to contact. Give a contact, then open the study.")
            lifecycle.open_study(study, request.user)
            messages.success(request, "The study is open. Copy its link below.")
        case "close":
            lifecycle.close_study(study, request.user)
            messages.success(request, "The study is closed.")
        case "duplicate":
            study = lifecycle.duplicate(study, request.user)
            messages.success(request, "This is the copy: a draft, without the original's responses or codes.")
        case _:
            raise Http404
    return redirect("admin:overview", study.pk)


@study_page("study_file", "study-file/")
def study_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    AuditEntry.record(study, request.user, "Downloaded the study file.")
    return yaml_download(files.write_study(study), study.slug)


@study_page("delete_study", "delete/", role=Role.OWNER)
def delete(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method != "POST":
        return show(request, study, "admin/studies/delete.html", responses=study.responses.count())
    if request.POST.get("slug", "").strip() != study.slug:
        raise Refusal(f"Nothing was deleted. To confirm, type {study.slug} exactly.")
    if not lifecycle.delete_study(study, request.user):
        return redirect("admin:deletions")
    messages.success(request, f"“{study.title}” is deleted.")
    return redirect("admin:index")
