"""The documents and topics of a team's search tasks: uploading, trying and deleting them."""

import secrets
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from surveys.admin.pages import show_page, site_page
from surveys.admin.teams import TeamChoice
from surveys.definitions.steps import Stimulus
from surveys.models import Role
from surveys.models.interaction import BUILT_IN_COLLECTIONS, Collection
from surveys.refusal import Refusal
from surveys.stimuli import collections, tokens

INTERFACES = {"plain": "Plain", "bars": "Bars", "confidence": "Confidence"}


class UploadForm(TeamChoice):
    name = forms.RegexField(
        r"^[^\x00-\x1f]+$", max_length=100, strip=True, help_text="A condition chooses the collection by this name."
    )
    documents = forms.FileField(help_text="A row for each document, with the columns “title” and “text”.")
    topics = forms.FileField(
        help_text="A row for each topic, with “id” and “question”. Add “option 1”, “option 2” and so on to close it."
    )


def _trials(team_id: int, name: str) -> dict[str, str]:
    """A link to each interface, with the same topic."""
    draw, links = secrets.randbits(32), {}
    for interface, title in INTERFACES.items():
        stimulus = Stimulus.parse({"search_interface": interface, "search_collection": name})
        links[title] = reverse("search-task", args=[tokens.for_preview(team_id, stimulus, draw)])
    return links


@site_page(
    "collections",
    "collections/",
    sidebar=(45, "manage_search", "Search collections"),
    in_use=lambda user: Collection.within_reach(user, Role.VIEWER).exists(),
)
def own_collections(request: Any) -> HttpResponseBase:
    form = UploadForm(request.user, request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            collections.upload(actor=request.user, **form.cleaned_data)
            return redirect(request.path)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    own = Collection.within_reach(request.user, Role.RESEARCHER).select_related("team")
    return show_page(
        request,
        "admin/interaction/collections.html",
        title="Search collections",
        form=form,
        built_in=[(name, _trials(0, name)) for name in BUILT_IN_COLLECTIONS],
        own=[(row, _trials(row.team_id, row.name)) for row in own],
        limits={"megabytes": collections.MAX_BYTES // 1_000_000, "documents": f"{collections.MAX_DOCUMENTS:,}"},
    )


@site_page("delete_collection", "collections/<int:pk>/delete/")
def delete_collection(request: Any, pk: int) -> HttpResponseBase:
    collection = get_object_or_404(Collection.within_reach(request.user, Role.RESEARCHER), pk=pk)
    if request.method == "POST":
        collections.delete(collection, request.user)
        messages.success(request, f"“{collection}” is deleted.")
        return redirect("admin:collections")
    context = {"collection": collection, "studies": collections.studies_using(collection)}
    return show_page(request, "admin/interaction/delete.html", title=f"Delete “{collection}”", **context)
