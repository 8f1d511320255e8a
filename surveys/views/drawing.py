"""Participant pages as HTTP responses."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, wraps
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.utils.html import strip_spaces_between_tags
from django.utils.safestring import SafeString
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.csrf import csrf_exempt

from surveys.definitions.kinds.field import Field
from surveys.definitions.route import BEFORE_ALLOCATION
from surveys.definitions.steps import Stimulus
from surveys.definitions.study import Flow
from surveys.definitions.words import Words, built_in_languages
from surveys.fieldwork import journey, pages
from surveys.models import Response
from surveys.stimuli import search_answer
from surveys.stimuli.access import task_address
from surveys.studies.setup import Setup
from surveys.views import branding, framing
from surveys.views.jinja import html_of
from surveys.views.markdown import to_html
from surveys.views.trials import trial_context

_POLICY = (
    "default-src 'none'; style-src 'self'{style}; script-src 'self'; media-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors {ancestors}; img-src 'self' data:"
)
_NOBODY = "'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY.format(style="", ancestors=_NOBODY),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}

View = Callable[..., HttpResponseBase]


def plain_words(request: HttpRequest | None = None) -> Words:
    """For pages that are shown when no study can be read, in the language that the browser asks for."""
    wishes = parse_accept_lang_header(request.headers.get("Accept-Language", "")) if request else ()
    codes = (code.partition("-")[0] for code, _ in wishes)
    return _plain_words(next((code for code in codes if code in built_in_languages()), "en"))


@cache
def _plain_words(language: str) -> Words:
    return Flow(title="Clarimeter").words(language)


def participant_view(view: View) -> View:
    """A view that needs no session. What another site cannot guess, the link, stands in for a CSRF token."""

    @csrf_exempt
    @wraps(view)
    def serve(request: HttpRequest, **arguments: str) -> HttpResponseBase:
        if request.method not in ("GET", "HEAD", "POST"):
            return HttpResponseNotAllowed(["GET", "HEAD", "POST"])
        try:
            answer = view(request, **arguments)
        except Http404:
            answer = notice(plain_words(request), "unknown", status=404)
        except (OperationalError, InterfaceError):
            answer = try_again(request)
        for name, value in _HEADERS.items():
            answer.headers.setdefault(name, value)
        if "frame-ancestors http" in answer.headers["Content-Security-Policy"]:
            del answer.headers["X-Frame-Options"]  # It cannot name a site.
        return answer

    return serve


def try_again(request: HttpRequest) -> HttpResponse:
    """For when the database is down. The page holds what was posted, and can post it again."""
    posted = [(name, value) for name, values in request.POST.lists() for value in values]
    origins = framing.posted_origins(request)
    return notice(plain_words(request), "retry", status=503, retry=request.method, posted=posted, origins=origins)


def page_language(words: Words) -> dict[str, Any]:
    """What participant/base.html needs to speak a language."""
    rtl = words.language.partition("-")[0] in settings.LANGUAGES_BIDI
    return {"t": words.phrases, "study_title": words.long["title"], "language": words.language, "rtl": rtl}


def draw(template: str, words: Words, *, status: int = 200, setup: Setup | None = None, **context: Any) -> HttpResponse:
    """`text` is the researcher's Markdown. Its images and `frame` are the only third parties a page may contact.

    `setup` gives the page its team's look, and the `origins` that may show it in a panel.
    """
    origins, style = setup.panel_origins if setup and "preview" not in context else context.get("origins", ()), ""
    if origins:
        context["panel"] = {"field": framing.FIELD, "origins": framing.signed(origins)}
        context.setdefault("state", template)
    if brand := setup and setup.brand:
        context["logo"] = brand.logo_digest and brand
        if brand.colour:
            context["brand_style"], style = branding.style_for(brand.colour)
    context["text"] = to_html(context.get("text", ""))
    context |= page_language(words)
    texts = [
        context["text"],
        context.get("trial", {}).get("explanation", ""),
        *(each["text"] for each in context.get("reread", ())),
    ]
    policy = _POLICY.format(style=style and f" {style}", ancestors=" ".join(origins) or _NOBODY)
    policy += " https:" if any("<img" in text for text in texts) else ""
    if frame := context.get("frame"):
        # A policy that named the system's host would also stop its redirects, to www or to a sign-in page.
        policy += "; frame-src 'self'" if frame.startswith("/") else "; frame-src http: https:"
    html = html_of(f"participant/{template}.html", context)
    # Only a page that the browser may store comes up again, with its answers, on Back without a connection.
    # A stored trial would show its case again after the time was up, so there the script alone keeps the answers.
    may_store = context.get("unsent") and template != "trial" and "problems" not in context
    storable = {"Cache-Control": "private, max-age=0"} if may_store else {}
    return HttpResponse(html, status=status, headers={"Content-Security-Policy": policy, **storable})


def notice(words: Words, name: str, **context: Any) -> HttpResponse:
    heading, message = words.phrase(f"{name}_title"), words.phrase(f"{name}_text")
    return draw("notice", words, heading=heading, message=message, state=name, **context)


def draw_page(
    response: Response,
    posted: Mapping[str, Sequence[str]] | None = None,
    problems: Mapping[str, str] | None = None,
    **context: Any,
) -> HttpResponse:
    """The page that the response is on, with any answers just posted and what is wrong with them."""
    words, route = pages.words_in(response.revision_id, response.language), response.route
    page = pages.page_at(response, route[response.page], every_question="preview" in context)
    fields = journey.shown_fields(response, page)
    if posted and problems:
        drawn = [
            _field_html(field, words, posted.get(field.name, ()), problems.get(field.name, ""), number)
            for number, field in enumerate(fields, 1)
        ]
        context["problems"] = [(number, field) for number, field in enumerate(fields, 1) if field.name in problems]
    elif page.stimulus and page.stimulus.search_interface:
        drawn = [_field_html(each, words, search_answer.so_far(response).get(each.name, ()), "", 0) for each in fields]
    else:
        drawn = [_blank_field_html(field, words) for field in fields]
    if page.name not in BEFORE_ALLOCATION:
        uncounted = sum(name in route.places for name in BEFORE_ALLOCATION)
        number, total = route.places[page.name] + 1 - uncounted, len(route.stops) - uncounted
        context |= {"step": words.phrase("step", number=number, total=total), "last": number == total}
    if stimulus := page.stimulus:
        context |= _media(page, stimulus, words, context["here"]) | {
            "stimulus": stimulus,
            "frame" if stimulus.embed or stimulus.search_interface else "link": task_address(stimulus, response),
            "minimum": stimulus.minimum_seconds and words.phrase("minimum_time", seconds=stimulus.minimum_seconds),
        }
    elif page.stop.ask and page.stop.ask.quiz:
        context |= _quiz(response, page, words, context["here"])
    elif page.stop.trial:
        context["trial"] = trial_context(response, page, words, context["here"])
    fields_html = SafeString("".join(drawn))
    if fields and not (response.participant.at_kiosk or "preview" in context):
        context["unsent"] = f"{response.participant.key} {journey.marker(response)}"
    return draw(
        "trial" if page.stop.trial else "page",
        words,
        heading=page.title,
        text=page.text,
        fields=fields_html,
        marker=journey.marker(response),
        **context,
    )


def _media(page: pages.Page, stimulus: Stimulus, words: Words, here: str) -> dict[str, Any]:
    return {
        "files": {kind: f"{here}{kind}/?page={page.name}" for kind in stimulus.files},
        "image_description": words.say(stimulus.image_description),
    }


def _quiz(response: Response, page: pages.Page, words: Words, here: str) -> dict[str, Any]:
    """What to read again, and how many tries are left. A live system becomes a link; a search task is over."""
    reread = []
    for earlier in pages.to_reread(response, page):
        shown: dict[str, Any] = {"text": to_html(earlier.text)}
        if stimulus := earlier.stimulus:
            shown |= _media(earlier, stimulus, words, here)
            shown["link"] = "" if stimulus.search_interface else task_address(stimulus, response)
        if shown["text"] or shown.get("files") or shown.get("link"):
            reread.append(shown)
    if journey.is_second_try(response):
        return {"reread": reread, "notice": words.phrase("quiz_again")}
    return {"reread": reread, "two_tries": page.stop.ask and page.stop.ask.is_comprehension_check}


@lru_cache(maxsize=8192)
def _blank_field_html(field: Field, words: Words) -> str:
    return _field_html(field, words, (), "", 0)


def _field_html(field: Field, words: Words, values: Sequence[str], problem: str, number: int) -> str:
    context = {"field": field, "values": values, "problem": problem, "number": number, "t": words.phrases}
    return strip_spaces_between_tags(html_of(f"participant/kinds/{field.template}.html", context).strip())
