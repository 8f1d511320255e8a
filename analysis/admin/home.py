"""The admin's first page: the user's studies, and their progress."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponseBase

from analysis.runs.counts import headcounts
from surveys.admin.pages import show_page, site_page
from surveys.models import Role, Study

PER_PAGE = 50


@site_page("index", "", sidebar=(0, "science", "Studies"))
def home(request: Any) -> HttpResponseBase:
    roles = dict(request.user.memberships.values_list("team_id", "role"))
    search = request.GET.get("q", "").replace("\0", "").strip()
    studies: Any = (
        Study.within_reach(request.user, Role.VIEWER)
        .filter(Q(title__icontains=search) | Q(document__internal_name__icontains=search))
        .select_related("team")
        .only("title", "state", "simulated", "document", "created_at", "team__name")
    )
    page = Paginator(studies, PER_PAGE).get_page(request.GET.get("page"))
    counts = headcounts({study.pk: roles[study.team_id] for study in page})
    return show_page(
        request,
        "admin/studies/home.html",
        title="Studies",
        page=page,
        studies=[(study, counts[study.pk]) for study in page],
        search=search,
        teams=len(roles),
        editable=[team_id for team_id, role in roles.items() if role >= Role.RESEARCHER],
    )
