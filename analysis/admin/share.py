"""The Share tab: previewing and publishing a study's report, and making and revoking links to it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from analysis.admin.results import digest, unchanged
from analysis.dataset.designs import has_results
from analysis.models.publications import ShareLink
from analysis.models.results import Run
from analysis.publishing import publications
from analysis.reports.formats.html import to_fragment
from analysis.runs import links, runs
from analysis.views.charts import chart_response
from surveys.admin.pages import show, study_page
from surveys.models import Study
from surveys.refusal import Refusal


class LinkForm(forms.Form):
    label = forms.CharField(label="Who it is for", max_length=100, help_text="Only your team sees this.")
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=3650, initial=30)


@study_page("share", "share/", tab="Share", order=47, applies=has_results)
def share(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = LinkForm(request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_valid():
        links.share(study, actor=request.user, **form.cleaned_data)
        messages.success(request, "The link is ready to copy.")
        return redirect("admin:share", study.pk)
    context = {"links": ShareLink.objects.filter(study=study), "published": publications.current(study)}
    return show(request, study, "admin/results/share.html", form=form, now=timezone.now(), **context)


@study_page("make_preview", "share/preview/")
def make_preview(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method != "POST":
        return redirect("admin:share", study.pk)
    number = request.POST.get("run", "")
    run = Run.objects.filter(study=study, number=number).first() if number.isdecimal() else None
    if number and not run:
        raise Refusal("That run is no longer kept.")
    return redirect("admin:publication", study.pk, publications.preview(study, run).pk)


@study_page("publication", "share/reports/<int:report_id>/")
def publication(request: HttpRequest, study: Study, report_id: int) -> HttpResponseBase:
    if not (found := publications.readable(study).filter(pk=report_id).first()):
        if "shown" not in request.GET:
            messages.error(request, publications.REPLACED)
        return redirect("admin:share", study.pk)
    if request.method == "POST":
        publications.publish(found, request.user)
        messages.success(request, "The report is published. Viewers and links see it now.")
        return redirect("admin:share", study.pk)
    run = study.runs.filter(number=found.run_number).defer(*runs.BULKY).first() if found.run_number else None
    state = {"drawn": found.is_drawn, "refusal": found.refusal, "current": found.current}
    state["behind"] = bool(run and runs.data_changed(run))
    if response := unchanged(request, state):
        return response
    charts = f"{request.path}charts/"
    report = to_fragment(runs.document_of(found), chart_url=charts, folded=True) if found.is_drawn else ""
    context = {"publication": found, "report": report, "shown": digest(state)}
    return show(request, study, "admin/results/publication.html", **context, **state)


@study_page("publication_chart", "share/reports/<int:report_id>/charts/<name>")
def publication_chart(request: HttpRequest, study: Study, report_id: int, name: str) -> HttpResponseBase:
    found = get_object_or_404(publications.readable(study), pk=report_id)
    return chart_response(study, found if found.is_drawn else None, name)


@study_page("take_down", "share/reports/<int:report_id>/take-down/")
def take_down(request: HttpRequest, study: Study, report_id: int) -> HttpResponseBase:
    if request.method == "POST":
        publications.take_down(study, report_id, request.user)
        messages.success(request, "The report is taken down.")
    return redirect("admin:share", study.pk)


@study_page("revoke_link", "share/<int:link_id>/revoke/")
def revoke(request: HttpRequest, study: Study, link_id: int) -> HttpResponseBase:
    link = get_object_or_404(ShareLink, study=study, pk=link_id)
    if request.method == "POST":
        links.revoke(link, request.user)
        messages.success(request, f"The link for {link} no longer works.")
    return redirect("admin:share", study.pk)
