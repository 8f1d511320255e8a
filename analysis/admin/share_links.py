"""The Share tab: making and revoking links to a study's shared view."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from analysis.admin.results import is_scored
from analysis.models.publications import ShareLink
from analysis.runs import links
from surveys.admin.pages import show, study_page
from surveys.models import Study


class LinkForm(forms.Form):
    label = forms.CharField(label="Who it is for", max_length=100, help_text="Only your team sees this.")
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=3650, initial=30)


@study_page("share", "share/", tab="Share", order=47, applies=is_scored)
def share(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = LinkForm(request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_valid():
        links.share(study, actor=request.user, **form.cleaned_data)
        messages.success(request, "The link is ready to copy.")
        return redirect("admin:share", study.pk)
    context = {"links": ShareLink.objects.filter(study=study)}
    return show(request, study, "admin/results/share.html", form=form, now=timezone.now(), **context)


@study_page("revoke_link", "share/<int:link_id>/revoke/")
def revoke(request: HttpRequest, study: Study, link_id: int) -> HttpResponseBase:
    link = get_object_or_404(ShareLink, study=study, pk=link_id)
    if request.method == "POST":
        links.revoke(link, request.user)
        messages.success(request, f"The link for {link} no longer works.")
    return redirect("admin:share", study.pk)
