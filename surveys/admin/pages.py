"""The admin's own pages. Registering a study's page here scopes it to the study's team and gives it a tab."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from surveys.admin.posting import AdminPage
from surveys.models import Membership, Role, Study
from surveys.refusal import Refusal

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Page:
    name: str
    route: str
    view: View
    role: Role
    tab: str
    order: int
    applies: Callable[[Study], bool]
    in_use: Callable[[Study], bool]

    def serve(self, request: HttpRequest, study_id: int, **arguments: Any) -> Any:
        reading = request.method in ("GET", "HEAD")
        role = self.role if reading else max(self.role, Role.RESEARCHER)
        study = get_object_or_404(Study.within_reach(request.user, role), pk=study_id)
        return self.view(request, study, **arguments)


@dataclass(frozen=True)
class SitePage:
    name: str
    route: str
    view: View
    sidebar: tuple[int, str, str] | None
    superusers_only: bool
    in_use: Callable[[Any], bool]

    def admits(self, user: Any) -> bool:
        return user.is_superuser or not self.superusers_only

    def serve(self, request: HttpRequest, **arguments: Any) -> Any:
        if not self.admits(request.user):
            raise Http404
        return self.view(request, **arguments)


PAGES: list[Page] = []
SITE_PAGES: list[SitePage] = []


def site_page(
    name: str,
    route: str,
    *,
    sidebar: tuple[int, str, str] | None = None,
    superusers_only: bool = False,
    in_use: Callable[[Any], bool] = lambda _: True,
) -> Callable[[View], View]:
    """Serve `view(request, ...)` to signed-in users at /admin/ROUTE, under the name `admin:NAME`.

    `sidebar` is its place there, its Material icon and its title. It is listed while `in_use(user)`; the page
    "More" links to the others.
    The view scopes what it reads by `within_reach`.
    """

    def register(view: View) -> View:
        SITE_PAGES.append(SitePage(name, route, view, sidebar, superusers_only, in_use))
        return view

    return register


def study_page(
    name: str,
    route: str,
    *,
    role: Role = Role.RESEARCHER,
    tab: str = "",
    order: int = 50,
    applies: Callable[[Study], bool] = lambda _: True,
    in_use: Callable[[Study], bool] = lambda _: True,
) -> Callable[[View], View]:
    """Serve `view(request, study, ...)` at /admin/studies/ID/ROUTE, under the name `admin:NAME`.

    `role` is needed to look; posting always needs a researcher. `surveys.admin.posting` shows any `Refusal`.
    The tab is left out unless it `applies` to the study, and stands under "More" unless it is `in_use`.
    """

    def register(view: View) -> View:
        PAGES.append(Page(name, route, view, role, tab, order, applies, in_use))
        return view

    return register


def role_in(study: Study, user: Any) -> Role:
    return Role(Membership.objects.get(team_id=study.team_id, user_id=user.pk).role)


def study_tabs(request: HttpRequest, study: Study) -> dict[str, Any]:
    """The context that templates/admin/study_tabs.html draws."""
    role = role_in(study, request.user)
    name = request.resolver_match and request.resolver_match.url_name
    pages = [page for page in PAGES if page.tab and page.role <= role and (page.name == name or page.applies(study))]
    tabs: list[dict[str, Any]] = [
        {"title": page.tab, "link": reverse(f"admin:{page.name}", args=[study.pk]), "in_use": page.in_use(study)}
        for page in sorted(pages, key=lambda page: page.order)
    ]
    here = max((tab for tab in tabs if request.path.startswith(tab["link"])), key=lambda tab: tab["link"], default=None)
    more = [tab for tab in tabs if not tab["in_use"] and tab is not here]
    shown = {"study_tabs": [tab for tab in tabs if tab not in more], "more_tabs": more, "current_tab": here}
    return {"study": study, "may_edit": role >= Role.RESEARCHER, **shown}


def show(request: HttpRequest, study: Study, template: str, **context: Any) -> TemplateResponse:
    """Render a template that extends admin/study_page.html."""
    return show_page(request, template, **study_tabs(request, study) | {"title": study.name} | context)


def show_page(request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
    """Render a template that extends admin/page.html."""
    from surveys.admin.site import site  # The site imports this module for its routes.

    return AdminPage(request, template, site.each_context(request) | context)


def yaml_download(text: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{name}.yaml") or ""
    return HttpResponse(text, "application/yaml; charset=utf-8", headers={"Content-Disposition": disposition})


def valid_values(form: forms.BaseForm) -> dict[str, Any]:
    """A small form's values. Its errors become a `Refusal`, which keeps what was typed."""
    if not form.is_valid():
        raise Refusal(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    return form.cleaned_data
