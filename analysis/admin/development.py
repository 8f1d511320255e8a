"""The Expert review and Derive a scale tabs."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.http import content_disposition_header

from analysis.models.development import Development
from analysis.psychometrics.results.development import ContentValidity, Derivation
from analysis.reports.formats.files import REPORT_FORMATS, report_file
from analysis.reports.formats.html import to_fragment
from analysis.scale_building import deriving, forms, review, work
from surveys.admin.pages import show, study_page
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.models import AuditEntry, Study
from surveys.records import Definition
from surveys.refusal import Refusal

FRESH = timedelta(seconds=5)
"""A review this young is shown even if someone has answered since, so that the page never waits for ever."""


def _begin(
    request: HttpRequest, study: Study, kind: str, pools: dict[str, Instrument]
) -> tuple[Development, Instrument]:
    name = request.GET.get("pool") or next(iter(pools), "")
    if name not in pools:
        raise Http404
    found = study.developments.filter(kind=kind, pool=name).first()
    return found or Development(study=study, kind=kind, pool=name), pools[name]


def _published(
    request: HttpRequest, development: Development, form: Form, make: Callable[[], tuple[Instrument, Definition]]
) -> bool:
    """`make` gives the instrument, and the settings that the tab is to remember."""
    if request.POST.get("do") != "publish" or not form.is_valid():
        return False
    try:
        instrument = work.publish(development, *make(), request.user)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return False
    messages.success(request, f"“{instrument}” is in your team's instruments, ready for a study.")
    return True


@study_page("expert_review", "review/", tab="Expert review", order=16, applies=lambda study: bool(review.pools(study)))
def expert_review(request: HttpRequest, study: Study) -> HttpResponseBase:
    pools = review.pools(study)
    development, pool = _begin(request, study, Development.Kind.REVIEW, pools)
    settings = review.ReviewSettings.parse(development.settings)
    if request.method != "POST" and _review_is_due(development):
        development = work.request(study, development.kind, pool.name)
    found = development.source.scales[0].results.content_validity if development.ready else None
    context: dict[str, Any] = {"development": development, "pools": pools, "found": found}
    if isinstance(found, ContentValidity) or request.POST:
        draft = settings.draft or _first_draft(development, pool)
        form = _review_form(request, pool, settings.cutoff, draft, found)
        if request.POST.get("do") == "cutoff" and form.is_valid():
            work.request(study, development.kind, pool.name, form.settings(with_ticks=False))
            return redirect(request.get_full_path())
        if _published(request, development, form, lambda: (form.instrument(), form.settings(with_ticks=True))):
            return redirect(request.get_full_path())
        context["own_ticks"] = draft.kept is not None
        context |= {"form": form, "rows": _review_rows(study, form, found), "dimensions": list(pool.factors)}
    return show(request, study, "admin/development/review.html", **context)


def _review_is_due(development: Development) -> bool:
    if development.pending or (development.finished_at and development.finished_at > timezone.now() - FRESH):
        return False
    return bool(development.failure) or development.basis != work.basis(development.study)


def _first_draft(development: Development, pool: Instrument) -> review.Draft:
    """The version that was saved here, if there is one."""
    rated = {item.id: item.text for item in pool.items}
    if not (saved := development.published):
        name = f"{pool.name}-reviewed" if pool.name in catalogue.names() else pool.name
        return review.Draft(name=name, rated=rated, decisions={})
    decisions = {item.id: review.Decision(text=item.text, factor=item.factor or "") for item in saved.definition.items}
    return review.Draft(name=saved.name, rated=rated, decisions=decisions, kept=tuple(decisions))


def _review_form(
    request: HttpRequest, pool: Instrument, cutoff: float, draft: review.Draft, found: Any
) -> forms.ReviewForm:
    rated = found.items if isinstance(found, ContentValidity) else {}
    kept = [key for key, item in rated.items() if item.kept] if draft.kept is None else draft.kept
    same = {item.id for item in pool.items if draft.rated.get(item.id) == item.text}
    start = {key: decision for key, decision in draft.decisions.items() if key in same}
    return forms.ReviewForm(
        pool, kept, start, data=request.POST or None, initial={"name": draft.name, "cutoff": cutoff}
    )


def _review_rows(study: Study, form: forms.ReviewForm, found: Any) -> list[dict[str, Any]]:
    rated, suggested = found.items if isinstance(found, ContentValidity) else {}, review.suggestions(study, form.pool)
    return [
        {"item": item, "rated": rated.get(item.id), "suggestions": suggested[item.id]}
        | {part: form[f"{part}{place}"] for part in ("keep", "text", "factor")}
        for place, item in enumerate(form.pool.items)
    ]


@study_page("derive", "derive/", tab="Derive a scale", order=17, applies=deriving.is_expected)
def derive(request: HttpRequest, study: Study) -> HttpResponseBase:
    pools = deriving.pools(study)
    development, pool = _begin(request, study, Development.Kind.DERIVATION, pools)
    settings = deriving.DerivationSettings.parse(development.settings)
    form = forms.DerivationForm(pool, settings, data=request.POST or None)
    found = development.source.scales[0].results.derivation if development.ready else None
    as_shown = development.ready and request.POST.get("shown") == str(development.done)
    naming = None
    if isinstance(found, Derivation) and isinstance(found.instrument, Instrument):
        posted = request.POST if as_shown else None
        naming = forms.PublishForm(found.instrument, settings.names, data=posted, initial={"shown": development.done})
    if request.POST.get("do") == "derive" and form.is_valid():
        if "shown" in request.POST and not as_shown:
            raise Refusal("Someone has derived the scale again since you loaded this page. Check it, then go on.")
        wanted = form.settings(naming.names() if naming and as_shown else settings.names)
        work.request(study, development.kind, pool.name, wanted)
        AuditEntry.record(study, request.user, f"Derived a scale from '{pool.name}' with seed {wanted.seed}.")
        return redirect(request.get_full_path())
    if request.POST.get("do") == "publish" and not as_shown:
        raise Refusal("The scale has been derived again since you loaded this page. Check it, then publish.")
    if naming and _published(request, development, naming, partial(_derived, development, form, naming)):
        return redirect(request.get_full_path())
    context: dict[str, Any] = {"development": development, "pools": pools, "form": form, "found": found}
    context |= {"rows": _derivation_rows(form, found), "changed": found and development.basis != work.basis(study)}
    if isinstance(found, Derivation):
        evidence = [section for section in development.document.sections if section.key in ("efa", "cfa")]
        context["evidence"] = to_fragment(development.document.model_copy(update={"sections": evidence}))
        context["kept"] = sum(map(len, found.factors.values()))
    if development.pk:
        context["pairs"] = form.pair_rows(found.pairs if isinstance(found, Derivation) else ())
    return show(request, study, "admin/development/derive.html", publish=naming, **context)


def _derived(
    development: Development, form: forms.DerivationForm, naming: forms.PublishForm
) -> tuple[Instrument, Definition]:
    if not form.is_valid() or form.has_changed():
        raise Refusal("The scale does not follow your new settings or decisions yet. Derive again, then publish.")
    instrument = deriving.named(development.source, naming.cleaned_data["name"], naming.factor_names())
    return instrument, form.settings(naming.names())


def _derivation_rows(form: forms.DerivationForm, found: Any) -> list[dict[str, Any]]:
    """The dropped items in the order they went, then the kept ones."""
    rows = {item.id: {"item": item, "field": form[f"item{place}"]} for place, item in enumerate(form.pool.items)}
    if not isinstance(found, Derivation):
        return list(rows.values())
    weighted = {item.id: item for item in found.instrument.items} if isinstance(found.instrument, Instrument) else {}
    outcomes: dict[str, dict[str, Any]] = {
        each.item: {"dropped": each, "loadings": each.loadings, "communality": each.communality}
        for each in found.dropped
    }
    for factor, ids in found.factors.items():
        for key in ids:
            figures = {"loadings": found.efa.loadings[key], "communality": found.efa.communalities[key]}
            outcomes[key] = {"factor": factor, "weighted": weighted.get(key), **figures}
    return [rows[key] | outcomes.get(key, {}) for key in outcomes | rows if key in rows]


@study_page("development_report", "development/<int:pk>/report.<str:extension>")
def development_report(request: HttpRequest, study: Study, pk: int, extension: str) -> HttpResponse:
    development = get_object_or_404(study.developments, pk=pk)
    if f".{extension}" not in REPORT_FORMATS or not development.ready:
        raise Http404
    report = report_file(development.document, f".{extension}")
    disposition = content_disposition_header(True, f"{study.slug}-{development.kind}.{extension}")
    return HttpResponse(report.content, report.content_type, headers={"Content-Disposition": disposition})
