"""A study's Downloads tab."""

import uuid

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from analysis.exports import definition, delivery, files
from analysis.exports.dataset import Choices, rows_of
from analysis.exports.preparation import choices_of
from analysis.models.downloads import Download
from analysis.publishing import publications
from analysis.runs import runs
from surveys.admin.pages import role_in, show, study_page
from surveys.models import Kind, Role, Study
from surveys.refusal import Refusal


@study_page("study_downloads", "downloads/", role=Role.VIEWER, tab="Downloads", order=45)
def downloads(request: HttpRequest, study: Study) -> HttpResponseBase:
    offers = files.offered(study, role := role_in(study, request.user))
    kept = runs.listed(study) if role >= Role.RESEARCHER else []
    return show(
        request,
        study,
        "admin/downloads/list.html",
        holdings={offer.holds for offer in offers.values()},
        latest=kept[0] if kept else None,
        is_current=bool(kept) and runs.is_current(kept[0]),
        pinned=[run for run in kept if run.pinned],
        published=publications.current(study),
        long_rows=rows_of(study)[1:],
        prepared=[(download, _title(download)) for download in delivery.prepared(study, request.user)[:20]],
        has_pilots=study.participants.filter(kind=Kind.PILOT).exists(),
        definition="study.zip" if definition.stimuli(study) else "study.yaml",
    )


@study_page("study_download", "downloads/<str:name>", role=Role.VIEWER)
def download(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    if name not in files.offered(study, role_in(study, request.user)):
        raise Http404
    asked = request.GET
    choices = Choices(asked.get("pilots") == "yes", asked.get("platform_ids") == "yes", asked.get("filter", ""))
    try:
        found = delivery.fetch(study, name, request.user, choices)
    except Refusal as refusal:
        return _back(request, study, str(refusal))
    return redirect("admin:study_prepared", study.pk, found.pk) if isinstance(found, Download) else _sent(found)


@study_page("run_file", "validation/runs/<int:number>/files/<name>")
def run_file(request: HttpRequest, study: Study, number: int, name: str) -> HttpResponseBase:
    if not (file := delivery.of_run(get_object_or_404(study.runs, number=number), name, request.user)):
        raise Http404
    return _sent(file)


@study_page("study_prepared", "downloads/prepared/<uuid:pk>/")
def prepared(request: HttpRequest, study: Study, pk: uuid.UUID) -> HttpResponseBase:
    if not (found := delivery.prepared(study, request.user).filter(pk=pk).first()):
        return _back(request, study, delivery.GONE)
    return show(request, study, "admin/downloads/prepared.html", download=found, subject=_title(found))


@study_page("study_prepared_file", "downloads/prepared/<uuid:pk>/file")
def prepared_file(request: HttpRequest, study: Study, pk: uuid.UUID) -> HttpResponseBase:
    try:
        return _sent(delivery.collect(Download(pk=pk, study=study), request.user))
    except Refusal as refusal:
        return _back(request, study, str(refusal))


def _title(download: Download) -> str:
    return files.OFFERS[download.name].described(choices_of(download))


def _back(request: HttpRequest, study: Study, message: str) -> HttpResponseBase:
    messages.error(request, message)
    return redirect("admin:study_downloads", study.pk)


def _sent(file: delivery.Delivery) -> FileResponse:
    return FileResponse(file.content, as_attachment=True, filename=file.name, content_type=file.content_type)
