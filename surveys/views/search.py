"""The built-in search task. It stands in a frame on the stimulus page, so its token never meets the personal link.

Every action posts the page's one form and is then redirected. So opening an address records nothing, and a
half-written answer survives the next search.
"""

import random
import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.core.signing import BadSignature
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from surveys.definitions.steps import Stimulus
from surveys.definitions.words import Words
from surveys.fieldwork.pages import words_in
from surveys.models import Response
from surveys.models.interaction import Event
from surveys.refusal import Refusal
from surveys.stimuli import access, collections, events, results, tokens
from surveys.stimuli.collections import Corpus, Topic
from surveys.stimuli.events import Report
from surveys.views.drawing import page_language, plain_words, try_again

MAX_QUERY = 200
MAX_ANSWER = 5000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'self'"
    ),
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

    def latest(self, kind: str) -> str:
        found = self.response.events.filter(type=kind).first() if self.response else None
        return found.detail if found else ""

    def record(self, *reports: Report) -> None:
        if self.response and reports:
            events.record(self.response.pk, reports, self.topic.id)


def draw_topic(corpus: Corpus, person: int | str) -> Topic:
    """At random, but the same for a person every time, retests included."""
    return random.Random(f"topic {person}").choice(corpus.topics)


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
    page = _page(request, token)
    for name, value in _HEADERS.items():
        page.headers[name] = value
    return page


def _page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        task = _task(token)
        return _act(request, task) if request.method == "POST" else _show(request, task, request.GET)
    except (OperationalError, InterfaceError):
        return try_again(request)
    except BadSignature:
        reason, status = "This link is not valid. Go back to the study and reload its page.", 404
    except Refusal as refusal:
        reason, status = str(refusal), 410
    return render(request, "interaction/closed.html", {"reason": reason}, status=status)


def _act(request: HttpRequest, task: _Task) -> HttpResponse:
    form = request.POST
    action, _, argument = form.get("do", "search").partition("-")
    place: dict[str, Any] = {name: form.get(name, "") for name in ("q", "page", "document")}
    key, answer = f"{form.get('nonce', '')[:30]}-{action}", events.storable(form.get("answer", ""))
    if problem := _problem(task, answer, required=action == "answer"):
        return _show(request, task, form, 422, problem=problem, draft=answer)
    reports = [Report(Event.Type.DRAFT, answer)] if answer != task.latest(Event.Type.DRAFT) else []
    if action == "answer":
        reports.append(Report(Event.Type.DONE, answer))
        place["saved"] = 1
    elif action == "search":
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
    except events.TooMany as refusal:
        return _show(request, task, form, 429, problem=str(refusal), draft=answer)
    query = urlencode({name: value for name, value in place.items() if value != ""})
    return HttpResponseRedirect(f"{request.path}?{query}", status=303)


def _key(click: str, subject: str) -> str:
    """The same for a double click, and different for another choice on a page that Back has brought up again."""
    return salted_hmac("clarimeter.event", f"{click} {subject}").hexdigest()


def _query(text: str) -> str:
    return " ".join(events.storable(text).split())[:MAX_QUERY]


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def _problem(task: _Task, answer: str, *, required: bool) -> str:
    topic, words = task.topic, task.words
    if topic.options:
        return words.phrase("search_choose") if (answer or required) and answer not in topic.options else ""
    if len(answer) > MAX_ANSWER:
        return words.phrase("search_shorten", limit=MAX_ANSWER)
    return words.phrase("search_write") if required and not answer else ""


def _show(request: HttpRequest, task: _Task, place: QueryDict, status: int = 200, **extra: Any) -> HttpResponse:
    query, page = _query(place.get("q", "")), max(_number(place.get("page", "")), 1)
    opened = task.corpus.documents([_number(place.get("document", ""))])
    saved = task.latest(Event.Type.DONE)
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
        "draft": task.latest(Event.Type.DRAFT),
        "saved": saved,
        "just_saved": "saved" in place and (saved or not task.response),
        "enough": not task.response or (saved and access.task_is_done(task.stimulus, task.response)),
        "preview": not task.response,
        "nonce": secrets.token_urlsafe(12),
        "max_query": MAX_QUERY,
        "max_answer": MAX_ANSWER,
    }
    return render(request, "interaction/search.html", context | extra, status=status)
