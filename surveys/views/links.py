"""Reading a link as mail clients, platforms and people leave it."""

import re
from urllib.parse import parse_qsl

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import urlencode

from surveys.views.drawing import participant_view

_SEPARATOR = re.compile(r"&(?:amp;)+|\?(?=[\w.-]+=)")
_PATH = re.compile(r"(/[sp]/[\w-]+(?:/withdraw|/opt-out)?)[/?&]*(.*)", re.ASCII | re.DOTALL)


def query_of(request: HttpRequest) -> dict[str, str]:
    """The link's parameters.

    By lower-case name. Platforms add their parameters behind a second question mark, and mail escapes the `&`.
    """
    return _parameters(request.META.get("QUERY_STRING", ""))


def _parameters(text: str) -> dict[str, str]:
    return {name.lower(): value for name, value in parse_qsl(_SEPARATOR.sub("&", text), keep_blank_values=True)}


@participant_view
def mend(request: HttpRequest) -> HttpResponse:
    """Redirect a link that has lost its last slash, gained a sentence's punctuation, or has parameters in its path."""
    found = _PATH.fullmatch(request.path)
    if not found or request.path == f"{found[1]}/":
        raise Http404
    query = urlencode((_parameters(found[2]) if "=" in found[2] else {}) | query_of(request))
    return HttpResponseRedirect(f"{found[1]}/{'?' + query if query else ''}")
