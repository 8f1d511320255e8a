"""The admin site. Anyone signed in may enter; what they find there depends on their teams."""

from functools import partial
from typing import Any

from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from unfold.sites import UnfoldAdminSite

from surveys.admin import posting
from surveys.admin.pages import PAGES, SITE_PAGES, show_page, site_page


class Site(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect(reverse("account_login", query=request.GET))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def extra_urls(self) -> list[Any]:
        routes: list[Any] = [(page.route, page.serve, page.name) for page in SITE_PAGES]
        routes += [(f"studies/<int:study_id>/{page.route}", page.serve, page.name) for page in PAGES]
        return [path(route, self._serving(view), name=name) for route, view, name in routes]

    def _serving(self, view: Any) -> Any:
        @self.admin_view
        def signed_in(request: HttpRequest, **arguments: Any) -> Any:
            return posting.answer(partial(view, **arguments), request, shared=bool(arguments))

        return never_cache(lambda request, **arguments: posting.signed_out(request) or signed_in(request, **arguments))

    def get_urls(self) -> list[Any]:
        # Django's "view on site" looks up any record by its number, whoever asks.
        return [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        pages = [page for page in SITE_PAGES if page.sidebar and page.admits(request.user)]
        items = [_entry(page.sidebar, page.name, page.in_use(request.user)) for page in pages]
        if getattr(request.user, "is_superuser", False):
            # Its route is in config.urls, since this package may not import the installation's code.
            items.append(_entry((90, "monitor_heart", "Operator"), "operator", in_use=True))
        above = [item for item in items if request.path.startswith(item["link"])]
        here = max(above, key=lambda item: len(item["link"]), default=None)
        shown = sorted((item for item in items if item["in_use"] or item is here), key=lambda item: item["place"])
        return [{"items": [item | {"active": item is here} for item in shown]}]


def _entry(sidebar: Any, name: str, in_use: bool) -> dict[str, Any]:
    place, icon, title = sidebar
    link = reverse(f"admin:{name}")
    return {"place": place, "title": title, "icon": icon, "link": link, "has_permission": True, "in_use": in_use}


@site_page("more", "more/", sidebar=(99, "more_horiz", "More"))
def more(request: HttpRequest) -> Any:
    return show_page(request, "admin/more.html", title="More")


site = Site()
