"""What every form in the admin does, with no help from its view or its template.

A refusal keeps what was typed. A form that shows outdated values cannot save them. The same post twice acts once.
An ended session or a lost role says so, and keeps the input. A post without a stamp, as from a script, goes
straight to its view.
"""

import copy
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage import default_storage
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.datastructures import MultiValueDict
from django.views.csrf import csrf_failure as plain_csrf_failure

from surveys.admin.drawn_forms import CSRF, DrawnForm, DrawnPage, Stamp, Values, under_titles
from surveys.refusal import Refusal

View = Callable[[HttpRequest], HttpResponseBase]

STALE = (
    "Nothing was saved, because this has changed since you opened the page. "
    "The form now shows those changes, with yours on top. Check it, then save again."
)
REPEATED = "That was sent twice, and done once."
BUSY = "Nothing was saved, because an earlier change here is still being made. Try again in a moment."
SIGNED_OUT = "Nothing was saved, because your session has ended."
SIGNED_IN_AGAIN = "Nothing was saved, because your session has ended or started again since you opened the page."
OUT_OF_REACH = "Nothing was saved. Your role in the team no longer allows this, or what you were changing is deleted."

REMEMBERED_SECONDS, LONGEST_WAIT_SECONDS, LONGEST_TURN_SECONDS = 3600, 20, 120
_MAIN = '<main class="cm-page">'
_FAULT = re.compile(rb'class="(errorlist|cm-problem)')


class AdminPage(TemplateResponse):
    """A page in the admin's frame. Only these have their forms stamped."""


def answer(view: View, request: HttpRequest, *, shared: bool) -> HttpResponseBase:
    """Serve a request by `view`. An address is `shared` if it means the same record to everyone."""
    stamp = Stamp.of(request.POST)
    try:
        if not stamp:
            return _stamped(view(request))
        with _turn(request.path if shared else f"{request.path} {request.user.pk}"):
            return _post(view, request, stamp)
    except Refusal as refusal:
        if stamp and (request.FILES or _typed(request, stamp)):
            return _draw_again(view, request, stamp, str(refusal))
        messages.error(request, str(refusal))
        return redirect("admin:index" if request.method in ("GET", "HEAD") else request.get_full_path())
    except Http404:
        if not stamp:
            raise
        return _keep(request, stamp, OUT_OF_REACH, 404)


def _key(kind: str, *parts: Any) -> str:
    return f"{kind}:{sha256(repr(parts).encode()).hexdigest()}"


@contextmanager
def _turn(address: str) -> Iterator[None]:
    """One post at a time, so that nothing comes between a check and its save. A view chooses its own transactions."""
    key, deadline = _key("posting", address), time.monotonic() + LONGEST_WAIT_SECONDS
    while not cache.add(key, True, LONGEST_TURN_SECONDS):
        if time.monotonic() > deadline:
            raise Refusal(BUSY)
        time.sleep(0.1)
    try:
        yield
    finally:
        cache.delete(key)


def _post(view: View, request: HttpRequest, stamp: Stamp) -> HttpResponseBase:
    sent = [entry for entry in request.POST.lists() if entry[0] != CSRF]
    key = _key("posted", request.user.pk, request.get_full_path(), sent, _files(request))
    if led_to := cache.get(key):
        messages.info(request, REPEATED)
        return redirect(led_to)
    current = _as_it_stands(view, request) if stamp.shown else None
    now = DrawnPage(current.rendered_content if current else "")
    if (form := now.find(stamp.form)) and _overwritten(request, stamp, form):
        return _draw_again(view, request, stamp, STALE)
    response = view(request)
    if isinstance(response, AdminPage):
        if _FAULT.search(response.render().content):
            return _stamped(response, now, _notice(request, files=_files(request, response.text)))
        cache.set(key, request.get_full_path(), REMEMBERED_SECONDS)
    elif response.status_code == 302:
        cache.set(key, response["Location"], REMEMBERED_SECONDS)
    return _stamped(response)


def _typed(request: HttpRequest, stamp: Stamp) -> Values:
    return stamp.differing(dict(request.POST.lists()))


def _files(request: HttpRequest, page: str = "") -> list[str]:
    """The names of the files that were sent, but for those that the `page` carries on as stored."""
    sent = [files for field, files in request.FILES.lists() if f'name="{field}_stored"' not in page]
    return [str(file.name) for files in sent for file in files]


def _overwritten(request: HttpRequest, stamp: Stamp, form: DrawnForm) -> list[str]:
    """The inputs that have changed since the form was drawn, to something other than what is posted."""
    unlike_now = _typed(request, form.stamp())
    return [name for name in stamp.differing(form.values) if name in unlike_now and name in form.inputs]


def _as_it_stands(view: View, request: HttpRequest) -> AdminPage | None:
    """The page that opening this address would give. Drawing it uses up none of the user's messages."""
    reading: Any = copy.copy(request)
    reading.method, reading.POST, reading._files = "GET", QueryDict(), MultiValueDict()
    reading._messages = default_storage(reading)
    try:
        response = view(reading)
    except (Refusal, Http404):
        return None
    return response if isinstance(response, AdminPage) else None


def _stamped(response: HttpResponseBase, stored: DrawnPage | None = None, notice: str = "") -> HttpResponseBase:
    """A form that is shown again with its faults holds typed values, so its stamp comes from the `stored` page."""
    if isinstance(response, AdminPage):
        page = DrawnPage(response.render().text)
        stamps = [((stored and stored.find(form.identity)) or form).stamp() for form in page.forms]
        response.content = page.stamped(stamps).replace(_MAIN, _MAIN + notice, 1)
    return response


def _notice(request: HttpRequest, **context: Any) -> str:
    return render_to_string("admin/refused.html", {"files": _files(request), **context})


def _draw_again(view: View, request: HttpRequest, stamp: Stamp, problem: str) -> HttpResponse:
    """The page as it now stands, with the problem at its top and the typed values in their form."""
    if not (response := _as_it_stands(view, request)):
        return _keep(request, stamp, problem, 409)
    page, left, newer = DrawnPage(response.render().text), _typed(request, stamp), []
    if form := page.find(stamp.form):
        newer = [form.in_words(name) for name in _overwritten(request, stamp, form)]
        left = form.refill(left, stamp)
    notice = _notice(request, problem=problem, newer=newer, typed=under_titles(left))
    response.content = page.stamped(form.stamp() for form in page.forms).replace(_MAIN, _MAIN + notice, 1)
    return response


def _keep(request: HttpRequest, stamp: Stamp, problem: str, status: int) -> HttpResponse:
    """For when the form's own page is out of reach. It shows nothing but what the browser sent."""
    sent = [(name, value) for name, values in request.POST.lists() if name != CSRF for value in values]
    context = {
        "problem": problem,
        "sent": sent,
        "typed": under_titles(_typed(request, stamp)),
        "files": _files(request),
    }
    return render(request, "admin/kept.html", context | {"signed_out": not request.user.is_active}, status=status)


def signed_out(request: HttpRequest) -> HttpResponse | None:
    """The answer to a form whose sender's session has ended."""
    stamp = None if request.user.is_active else Stamp.of(request.POST)
    return _keep(request, stamp, SIGNED_OUT, 403) if stamp else None


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again outdates the forms that are open. Another site's post gets no offer to send it again."""
    from_here = request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"
    if from_here and (stamp := Stamp.of(request.POST)):
        return signed_out(request) or _keep(request, stamp, SIGNED_IN_AGAIN, 403)
    return plain_csrf_failure(request, reason)
