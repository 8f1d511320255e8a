"""The Results and Validation tabs. They draw what the workers stored. Only filtered results are computed here."""

from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from analysis.admin.analysis_form import AnalysisForm
from analysis.admin.comparison_form import ComparisonForm
from analysis.dataset.designs import has_results
from analysis.exports import files
from analysis.filters.bar import filter_bar
from analysis.filters.filter import Filter
from analysis.models.results import Run, Snapshot
from analysis.reports.document import SCORE_PARTS, VALIDATION_PARTS, Document
from analysis.reports.formats.html import to_fragment
from analysis.runs import changes, runs
from analysis.scale_building import deriving
from analysis.views.charts import chart_response
from surveys import jobs
from surveys.admin.pages import role_in, show, study_page
from surveys.definitions.settings import Analysis
from surveys.fieldwork.context import count_lately_unlisted
from surveys.models import Role, Study
from surveys.refusal import Refusal


@study_page("results", "results/", role=Role.VIEWER, tab="Results", order=10, applies=has_results)
def results(request: HttpRequest, study: Study) -> HttpResponseBase:
    comparison = ComparisonForm(study, request.POST) if request.method == "POST" else None
    if comparison and comparison.is_valid():
        _save(request, study, comparison.record, ["groups compared"] * comparison.has_changed())
        return redirect(request.get_full_path())
    snapshot = _snapshot(request, study, validated=False)
    state = _state(request, study, snapshot, changes.SUMMARY)
    if response := unchanged(request, state):
        return response
    context: dict[str, Any] = _tools(request, study, comparison) if state["researcher"] else {"filter": Filter()}
    if chosen := context["filter"]:
        context |= _filtered(request, study, chosen)
    elif snapshot and chosen is not None:
        context["report"] = _dashboard(request, study, runs.document_of(snapshot), chosen, state["researcher"])
    return _page(request, study, "results", state, snapshot, **context)


def _tools(request: HttpRequest, study: Study, comparison: ComparisonForm | None) -> dict[str, Any]:
    """A researcher's alone: by filtering, a viewer could single out a colleague."""
    offers = files.offered(study, Role.RESEARCHER).values()
    titles = [(each.name, each.title) for each in offers if each.holds in ("results", "data")]
    tools = {"comparison": comparison or ComparisonForm(study), "files": titles}
    return filter_bar(request, study) | tools | {"lately_unlisted": count_lately_unlisted(study)}


def _filtered(request: HttpRequest, study: Study, chosen: Filter) -> dict[str, Any]:
    from analysis.runs import filtered  # It loads pandas, which a web process otherwise does without.

    try:
        return {"report": _dashboard(request, study, filtered.for_a_page(study, chosen), chosen, True)}
    except Refusal as refusal:
        return {"refusal": str(refusal)}


def _dashboard(request: HttpRequest, study: Study, document: Document, chosen: Filter, researcher: bool) -> str:
    comments = f"{reverse('admin:comments', args=[study.pk])}?{chosen.query}" if researcher else ""
    return to_fragment(document, SCORE_PARTS, f"{request.path}charts/", folded=True, comments_url=comments)


def _save(request: HttpRequest, study: Study, settings: Analysis, changed: list[str]) -> None:
    if changed:
        runs.change_settings(study, settings, changed, request.user)
    messages.success(request, "Saved. The results will follow in a moment." if changed else "Nothing changed.")


@study_page("validation", "validation/", role=Role.VIEWER, tab="Validation", order=15, applies=has_results)
def validation(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = AnalysisForm(study, request.POST) if request.method == "POST" else None
    if form and form.is_valid():
        _save(request, study, form.record, form.changes)
        return redirect("admin:validation", study.pk)
    snapshot = _snapshot(request, study, validated=True)
    state = _state(request, study, snapshot, changes.VALIDATION)
    history = runs.listed(study) if state["researcher"] else []
    state["runs"] = [(run, run.pinned, runs.data_changed(run)) for run in history]
    if response := unchanged(request, state):
        return response
    context = {"form": form or AnalysisForm(study), "derivable": bool(deriving.pools(study))}
    report = snapshot and to_fragment(snapshot.document, VALIDATION_PARTS, f"{request.path}charts/")
    return _page(request, study, "validation", state, snapshot, report=report, **context)


def _snapshot(request: HttpRequest, study: Study, *, validated: bool) -> Snapshot | None:
    return runs.stored(study, role_in(study, request.user), validated=validated, lazily=True)


def _state(request: HttpRequest, study: Study, snapshot: Snapshot | None, kind: str) -> dict[str, Any]:
    """Everything that can change while the page is open. A viewer is not told of each single submission."""
    researcher = role_in(study, request.user) >= Role.RESEARCHER
    state: dict[str, Any] = {"researcher": researcher, "made_at": snapshot and snapshot.created_at}
    if researcher:
        job = jobs.state_of(kind, study)
        state |= {"stale": snapshot and not runs.is_current(snapshot), "requested": job.urgent}
        state |= {"failure": job.failure, "step": job.running and job.step, "percent": job.running and job.percent}
    return state


def digest(state: dict[str, Any]) -> str:
    return sha256(repr(state).encode()).hexdigest()[:16]


def unchanged(request: HttpRequest, state: dict[str, Any]) -> HttpResponse | None:
    """The answer to an open page that asks whether it is still right."""
    return HttpResponse(status=204) if request.GET.get("shown") == digest(state) else None


def _page(
    request: HttpRequest, study: Study, name: str, state: dict[str, Any], snapshot: Snapshot | None, **context: Any
) -> HttpResponseBase:
    context |= state | {"snapshot": snapshot, "shown": digest(state), "scored": has_results(study)}
    return show(request, study, f"admin/results/{name}.html", **context)


@study_page("results_chart", "results/charts/<name>", role=Role.VIEWER)
def results_chart(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    return chart_response(study, _snapshot(request, study, validated=False), name)


@study_page("validation_chart", "validation/charts/<name>", role=Role.VIEWER)
def validation_chart(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    return chart_response(study, _snapshot(request, study, validated=True), name)


@study_page("request_run", "validation/request/")
def request_run(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        runs.request_run(study)
    return redirect("admin:validation", study.pk)


@study_page("run", "validation/runs/<int:number>/")
def one_run(request: HttpRequest, study: Study, number: int) -> HttpResponseBase:
    run = get_object_or_404(Run, study=study, number=number)
    if request.method == "POST":
        runs.pin(run, request.POST.get("pinned") == "yes", request.user)
        messages.success(request, f"{run} is {'pinned, and will be kept' if run.pinned else 'no longer pinned'}.")
        return redirect("admin:run", study.pk, number)
    report = to_fragment(runs.document_of(run), chart_url=f"{request.path}charts/")
    return show(request, study, "admin/results/run.html", run=run, report=report)


@study_page("run_chart", "validation/runs/<int:number>/charts/<name>")
def run_chart(request: HttpRequest, study: Study, number: int, name: str) -> HttpResponseBase:
    return chart_response(study, get_object_or_404(Run, study=study, number=number), name)
