"""The Expert review and Derive a scale tabs."""

from collections.abc import Callable
from datetime import timedelta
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


def _posted(request: HttpRequest, action: str) -> Any:
    return request.POST if request.POST.get("do") == action else None


def _published(request: HttpRequest, development: Development, form: Form, make: Callable[[], Instrument]) -> bool:
    """A refusal goes on the form, so that nothing typed is lost."""
    if not form.is_valid():
        return False
    try:
        instrument = work.publish(development, make(), request.user)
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
    cutoff = forms.CutoffForm(_posted(request, "cutoff"), initial=dict(settings))
    if cutoff.is_valid():
        work.request(study, development.kind, pool.name, review.ReviewSettings.parse(cutoff.cleaned_data))
        return redirect(request.get_full_path())
    if request.method != "POST" and _review_is_due(development):
        development = work.request(study, development.kind, pool.name)
    found = development.source.scales[0].results.content_validity if development.ready else None
    context: dict[str, Any] = {"development": development, "pools": pools, "cutoff": cutoff, "found": found}
    if isinstance(found, ContentValidity) or _posted(request, "publish"):
        form = _review_form(request, development, pool, found)
        if _published(request, development, form, form.instrument):
            return redirect(request.get_full_path())
        context |= {"form": form, "rows": _review_rows(study, form, found), "dimensions": list(pool.factors)}
    return show(request, study, "admin/development/review.html", **context)


def _review_is_due(development: Development) -> bool:
    if development.pending or (development.finished_at and development.finished_at > timezone.now() - FRESH):
        return False
    return bool(development.failure) or development.basis != work.basis(development.study)


def _review_form(request: HttpRequest, development: Development, pool: Instrument, found: Any) -> forms.ReviewForm:
    """It starts from the version last saved here, or else from the cut-off."""
    rated = found.items if isinstance(found, ContentValidity) else {}
    kept = {item.id: item for item in pool.items if item.id in rated and rated[item.id].kept}
    name = f"{pool.name}-reviewed" if pool.name in catalogue.names() else pool.name
    if saved := development.published:
        kept, name = {item.id: item for item in saved.definition.items}, saved.name
    return forms.ReviewForm(pool, kept, data=_posted(request, "publish"), initial={"name": name})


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
    form = forms.DerivationForm(pool, settings, data=_posted(request, "derive"))
    if form.is_valid():
        work.request(study, development.kind, pool.name, form.settings())
        AuditEntry.record(study, request.user, f"Derived a scale from '{pool.name}' with seed {form.settings().seed}.")
        return redirect(request.get_full_path())
    if (posted := _posted(request, "publish")) and (
        development.pending or posted.get("shown") != str(development.done)
    ):
        raise Refusal("The scale has been derived again since you loaded this page. Check it, then publish.")
    found = development.source.scales[0].results.derivation if development.ready else None
    context: dict[str, Any] = {"development": development, "pools": pools, "form": form, "found": found}
    context |= {"rows": _derivation_rows(form, found), "changed": found and development.basis != work.basis(study)}
    if isinstance(found, Derivation):
        evidence = [section for section in development.document.sections if section.key in ("efa", "cfa")]
        context["evidence"] = to_fragment(development.document.model_copy(update={"sections": evidence}))
        context["kept"] = sum(map(len, found.factors.values()))
    if development.pk:
        context["pairs"] = form.pair_rows(found.pairs if isinstance(found, Derivation) else ())
    if isinstance(found, Derivation) and isinstance(found.instrument, Instrument):
        initial = {"name": found.instrument.name, "shown": development.done}
        names = context["publish"] = forms.PublishForm(found.instrument, data=posted, initial=initial)

        def make() -> Instrument:
            return deriving.named(development.source, names.cleaned_data["name"], names.factor_names())

        if _published(request, development, names, make):
            return redirect(request.get_full_path())
    return show(request, study, "admin/development/derive.html", **context)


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
