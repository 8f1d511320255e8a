"""The built-in search task. It stands in a frame on the stimulus page, so its token never meets the personal link.

Every action posts the page's one form and is then redirected. So opening an address records nothing.
The answer is given outside the frame (`surveys.stimuli.search_answer`).
"""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.core.signing import BadSignature
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.crypto import salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from surveys.definitions.kinds.text import MAX_TEXT
from surveys.definitions.steps import Stimulus
from surveys.definitions.words import Words
from surveys.fieldwork.pages import words_in
from surveys.models import Response
from surveys.models.interaction import Event
from surveys.refusal import Refusal
from surveys.stimuli import collections, events, results, tokens
from surveys.stimuli.collections import Corpus, Topic
from surveys.stimuli.events import Report
from surveys.stimuli.search_answer import draw_topic
from surveys.studies.setup import setup_of
from surveys.views.drawing import page_language, plain_words, try_again
from surveys.views.jinja import html_of

MAX_QUERY = 200
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Frame-Options": "SAMEORIGIN",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


@dataclass(frozen=True)
class _Task:
    stimulus: Stimulus
    corpus: Corpus
    topic: Topic
    response: Response | None = None
    """None in a preview."""

    @property
    def words(self) -> Words:
        return words_in(self.response.revision_id, self.response.language) if self.response else plain_words()

    @property
    def last_query(self) -> str:
        found = self.response.events.filter(type=Event.Type.QUERY).order_by("pk").last() if self.response else None
        return found.detail if found else ""

    def record(self, *reports: Report) -> None:
        if self.response and reports:
            events.record(self.response.pk, reports, self.topic.id)


def _task(token: str) -> _Task:
    holder = tokens.read(token)
    if isinstance(holder, tokens.Preview):
        corpus = collections.find(holder.team_id, holder.collection)
        stimulus = Stimulus.parse({"search_interface": holder.interface, "search_collection": holder.collection})
        return _Task(stimulus, corpus, draw_topic(corpus, holder.draw))
    response, stimulus = events.at_task(holder, search=True)
    corpus = collections.find(response.study.team_id, stimulus.search_collection)
    return _Task(stimulus, corpus, draw_topic(corpus, response.participant.key), response)


@csrf_exempt  # The token is the only credential.
@require_http_methods(["GET", "HEAD", "POST"])
def search_task(request: HttpRequest, token: str) -> HttpResponse:
    page, origins = _page(request, token)
    for name, value in _HEADERS.items():
        page.headers[name] = value
    page.headers["Content-Security-Policy"] = " ".join([_POLICY, *origins])
    return page


def _page(request: HttpRequest, token: str) -> tuple[HttpResponse, tuple[str, ...]]:
    """With the sites whose panels may hold the page around this one."""
    try:
        task = _task(token)
        page = _act(request, task) if request.method == "POST" else _show(request, task, request.GET)
        return page, setup_of(task.response.study).panel_origins if task.response else ()
    except (OperationalError, InterfaceError):
        return try_again(request), ()
    except BadSignature:
        reason, status = "unknown_title", 404
    except events.TaskOver:
        reason, status = "search_over", 410
    except Refusal:
        reason, status = "search_missing", 410
    words = plain_words(request)
    context = page_language(words) | {"reason": words.phrase(reason)}
    return HttpResponse(html_of("interaction/closed.html", context), status=status), ()


def _act(request: HttpRequest, task: _Task) -> HttpResponse:
    form = request.POST
    action, _, argument = form.get("do", "search").partition("-")
    place: dict[str, Any] = {name: form.get(name, "") for name in ("q", "page", "document")}
    key, reports = f"{form.get('nonce', '')[:30]}-{action}", []
    # A frame that was opened before the upgrade still has a box for the answer.
    if answer := events.storable(form.get("answer", ""))[:MAX_TEXT]:
        reports.append(Report(Event.Type.DONE, answer))
    if action == "search":
        words = _query(form.get("words", ""))
        # Enter, pressed anywhere in the form, searches. Unchanged words are not a new query.
        reports += [Report(Event.Type.QUERY, words, _key(key, words))] if words not in ("", place["q"]) else []
        place = {"q": words}
    elif action == "open" and task.corpus.documents([number := _number(argument)]):
        place["document"] = number
        reports.append(Report(Event.Type.VIEW, str(number), _key(key, argument)))
    elif action == "page":
        place |= {"page": _number(argument), "document": ""}
    try:
        task.record(*reports)
    except events.TooMany:
        return _show(request, task, form, 429, problem=task.words.phrase("search_too_many"))
    query = urlencode({name: value for name, value in place.items() if value != "" or name == "q"})
    return HttpResponseRedirect(f"{request.path}?{query}", status=303)


def _key(click: str, subject: str) -> str:
    """The same for a double click, and different for another choice on a page that Back has brought up again."""
    return salted_hmac("clarimeter.event", f"{click} {subject}").hexdigest()


def _query(text: str) -> str:
    return " ".join(events.storable(text).split())[:MAX_QUERY]


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def _show(request: HttpRequest, task: _Task, place: QueryDict, status: int = 200, **extra: Any) -> HttpResponse:
    # Reloading the page around the frame opens the bare address.
    query, page = _query(place.get("q", "") if place else task.last_query), max(_number(place.get("page", "")), 1)
    opened = task.corpus.documents([_number(place.get("document", ""))])
    listing = results.listing(task.corpus, query, page) if query and not opened else None
    context = {
        **page_language(task.words),
        "topic": task.topic,
        "interface": task.stimulus.search_interface,
        "query": query,
        "page": page,
        "document": opened[0] if opened else None,
        "listing": listing,
        "range": listing
        and task.words.phrase("search_range", first=listing.first, last=listing.last, matches=listing.matches),
        "nonce": secrets.token_urlsafe(12),
        "max_query": MAX_QUERY,
    }
    return HttpResponse(html_of("interaction/search.html", context | extra), status=status)
