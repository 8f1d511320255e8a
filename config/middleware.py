from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.urls import Resolver404, resolve
from django.views import defaults

from config.api import errors

Handler = Callable[[HttpRequest], HttpResponseBase]

PARTICIPANT_PATHS = ("/s/", "/p/")
PARTICIPANT_URLS = "surveys.views.urls"
_STRICT_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"


def participant_shortcut(rest: Handler) -> Handler:
    """Serve participants' pages without the later middleware, since they have no session or user."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(PARTICIPANT_PATHS):
            return rest(request)
        try:
            match = request.resolver_match = resolve(request.path_info, PARTICIPANT_URLS)
        except Resolver404:
            return rest(request)
        request.get_host()  # Refuses a host name that is not ours.
        if refusal := _unacceptable_body(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
            return refusal
        response = match.func(request, *match.args, **match.kwargs)
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        response.headers.setdefault("Content-Security-Policy", _STRICT_POLICY)
        return response

    return middleware


def upload_limit(rest: Handler) -> Handler:
    """Refuse a request that is too large. Django does not limit files, so a stranger could fill the disk."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        # The API checks the token before it reads the body.
        if body_length(request.META) > limit and (
            request.path_info.startswith("/api/") or request.user.is_authenticated
        ):
            limit = settings.MAX_UPLOAD_BYTES
        elif body_length(request.META) > limit and request.path_info.startswith("/admin/"):
            advice = "Nothing was saved. Sign in, in a new tab, then reload this page to get back what you typed."
            return refuse(request, 413, "too_large", "Your session has ended", advice)
        return _unacceptable_body(request, limit) or rest(request)

    return middleware


def body_length(environ: dict[str, Any]) -> int:
    length = str(environ.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


def _unacceptable_body(request: HttpRequest, limit: int) -> HttpResponse | None:
    if body_length(request.META) > limit:
        advice = f"The limit is {limit // 1_000_000:,} MB. Send something smaller."
        return refuse(request, 413, "too_large", "That is too large to send", advice)
    if "HTTP_TRANSFER_ENCODING" in request.META and not body_length(request.META):
        # Django would read such a body as empty.
        advice = "Send it again with a Content-Length header."
        return refuse(request, 411, "length_required", "That request does not state its length", advice)
    return None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The page for a request that Django refuses before any view sees it."""
    if isinstance(exception, DisallowedHost):
        advice = "Check the address. Its operator can add a name to CLARIMETER_OTHER_HOSTS."
        return refuse(request, 400, "unknown_host", "This server does not answer to that host name", advice)
    return defaults.bad_request(request, exception)


def refuse(request: HttpRequest, status: int, code: str, heading: str, advice: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return errors.error(status, code, f"{heading}. {advice}")
    return render(request, "400.html", {"heading": heading, "advice": advice}, status=status)
