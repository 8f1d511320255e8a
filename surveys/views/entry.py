"""The study's public link: who is arriving, and their consent."""

import re
from collections import Counter
from ipaddress import IPv6Address
from secrets import compare_digest
from time import time
from typing import Any
from zlib import crc32

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac
from django.utils.http import urlencode
from django.utils.translation import get_language_info

from surveys.definitions import platforms
from surveys.definitions.translation import language_in
from surveys.fieldwork import context, enrolment, pages, recruitment, sittings
from surveys.fieldwork.enrolment import Arrival, TurnedAway
from surveys.models import Kind, Status
from surveys.models.teams import new_key
from surveys.studies.setup import Setup, setup_by_slug
from surveys.views import links, receipts
from surveys.views.drawing import draw, notice, participant_view

KIOSK_COOKIE = "kiosk"
_COOKIE_PREFIX = "participant-"
_PERSONAL_LINK = re.compile(r"[A-Za-z0-9_-]{44}")
_enrolments: dict[int, Counter[str]] = {}
"""By hour and address. They are counted in memory, so that no address is ever stored."""


@participant_view
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    if not (setup := setup_by_slug(slug)):
        raise Http404
    arrival = arrival_of(request, setup)
    if link := _earlier_link(request, setup, arrival):
        return _resumed(setup, arrival, link)
    if interruption := ask_consent(request, setup, arrival):
        if arrival.at_kiosk:
            interruption.delete_cookie(KIOSK_COOKIE)
        return interruption
    try:
        link = enrolment.enrol(setup, arrival, request.POST.get("ticket", ""))
    except TurnedAway as refusal:
        return receipts.turned_away(setup, arrival, refusal.args[0])
    return (_remembered if len(link) > sittings.KEY_LENGTH else _resumed)(setup, arrival, link)


def _resumed(setup: Setup, arrival: Arrival, link: str) -> HttpResponse:
    """Someone who has been here before may have come under a new submission or version, so that goes along."""
    query = dict(arrival.carried)
    if arrival.submission_id:
        query[platforms.platform_of(setup.recruitment).submission_parameter] = arrival.submission_id
    return HttpResponseRedirect(f"/p/{link}/{'?' + urlencode(query) if query else ''}", status=303)


def arrival_of(request: HttpRequest, setup: Setup) -> Arrival:
    study, query = setup.study, links.query_of(request)
    if "panel" in query and "id" in query:
        query[recruitment.id_parameter(setup.recruitment).lower()] = query["id"]
    typed = {recruitment.id_parameter(setup.recruitment): request.POST.get("platform_id", "")}
    person = recruitment.platform_id(setup.recruitment, query)
    if not recruitment.is_well_formed(setup.recruitment, person):
        person = recruitment.platform_id(setup.recruitment, typed) or person
    wanted_group = query.get("group", "").strip().casefold()
    return Arrival(
        kind=Kind.PILOT if _holds(query, "pilot", study.pilot_key) else study.main_kind,
        at_kiosk=_holds(query, "kiosk", study.kiosk_key),
        language=language_in(setup.flow.offered_languages, query.get("lang", "")),
        platform_id=person,
        submission_id=recruitment.submission_id(setup.recruitment, query),
        group_id=next(
            (pk for pk, group in setup.flow.offered_groups.items() if group.name.casefold() == wanted_group), None
        ),
        carried=context.carried_in(setup, query),
        network=_network(request, setup) if setup.is_capped else None,
        earlier_keys=tuple(
            link[: sittings.KEY_LENGTH] for name, link in request.COOKIES.items() if name.startswith(_COOKIE_PREFIX)
        )
        if "kiosk" not in query
        else (),
    )


def _network(request: HttpRequest, setup: Setup) -> int:
    """Two bytes of a keyed digest, which 65,000 addresses share."""
    return int.from_bytes(salted_hmac("network", f"{setup.study.pk} {_source(request)}").digest()[:2])


def _source(request: HttpRequest) -> str:
    """The visitor's address. With IPv6, one subscriber has a whole /64 of them."""
    address = get_adapter().get_client_ip(request)
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())


def _holds(query: dict[str, str], name: str, key: str) -> bool:
    """A mangled pilot link must not quietly collect real responses, so a wrong key is no link at all."""
    if name in query and not compare_digest(query[name].encode(), key.encode()):
        raise Http404
    return name in query


def _cookie_name(setup: Setup, arrival: Arrival) -> str:
    return f"{_COOKIE_PREFIX}{setup.study.pk}-{arrival.kind}"


def _earlier_link(request: HttpRequest, setup: Setup, arrival: Arrival) -> str:
    """Where someone who has been here before left off. The platform id outranks the browser, which may be shared."""
    # A panel may get no cookies, so the page around it keeps the link.
    kept = request.GET.get("resume", "") or request.COOKIES.get(_cookie_name(setup, arrival), "")
    remembered = kept if _PERSONAL_LINK.fullmatch(kept) and not arrival.at_kiosk else ""
    sitting = sittings.find(remembered) if remembered else None
    person = sitting.participant if sitting and sitting.is_personal(remembered) else None
    if sitting and person and (person.study_id, person.kind) == (setup.study.pk, arrival.kind):
        # Pilots and demonstrations are meant to be tried more than once.
        resumes = arrival.kind == Kind.REAL or (sitting.response and sitting.response.status == Status.STARTED)
        if arrival.platform_id == person.platform_id != "" or (resumes and not arrival.platform_id):
            return remembered
    # On a post, enrolment tells a replay, which has earned the personal link, from someone who only knows the id.
    return enrolment.known_key(setup, arrival) if request.method != "POST" else ""


def ask_consent(request: HttpRequest, setup: Setup, arrival: Arrival, **footer: Any) -> HttpResponse | None:
    """The page to show instead of enrolling, unless this request gives consent to the current text."""
    words, platform = (
        pages.words_in(setup.study.revision_id, arrival.language),
        platforms.platform_of(setup.recruitment),
    )
    has_id = recruitment.is_well_formed(setup.recruitment, arrival.platform_id)
    needs_id = platform.needs_id and not (has_id or arrival.at_kiosk or arrival.invited or arrival.kind == Kind.PILOT)
    decision = request.POST.get("consent") if request.headers.get("Sec-Fetch-Site") != "cross-site" else None
    version, problem = consent_version(setup, arrival.language), ""
    typed = request.POST.get("platform_id", "")
    if decision == "no":
        return receipts.turned_away(setup, arrival, "no_consent")
    if decision == "yes":
        if request.POST.get("page", version) != version:
            problem = words.phrase("consent_changed")
        elif needs_id:
            problem = words.phrase("id_invalid" if typed.strip() else "id_needed", platform=platform.name)
        else:
            return notice(words, "busy", status=429, setup=setup) if _over_the_limit(request) else None
    try:
        enrolment.check_entry(setup, arrival)
    except TurnedAway as refusal:
        return receipts.turned_away(setup, arrival, refusal.args[0])
    id_label = words.phrase("your_id", platform=platform.name) if needs_id or "platform_id" in request.POST else ""
    return draw_consent(
        request, setup, arrival.language, notice=problem, id_label=id_label, typed_id=typed, ticket=new_key(), **footer
    )


def consent_version(setup: Setup, language: str) -> str:
    """A digest that changes with the consent text, and with nothing else."""
    return f"{crc32(pages.words_in(setup.study.revision_id, language).long['consent'].encode()):x}"


def draw_consent(request: HttpRequest, setup: Setup, language: str, **shown: Any) -> HttpResponse:
    words, flow, offered = pages.words_in(setup.study.revision_id, language), setup.flow, setup.flow.offered_languages
    if len(offered) > 1:
        shown["languages"] = [
            (code, _language_name(code), urlencode(links.query_of(request) | {"lang": code})) for code in offered
        ]
    timing = [("duration", flow.minutes), ("time_limit", flow.time_limit_minutes)]
    shown["setup"] = setup
    shown["timing"] = " ".join(words.phrase(name, minutes=minutes) for name, minutes in timing if minutes)
    marker = consent_version(setup, language)
    return draw("consent", words, heading=words.long["title"], text=words.long["consent"], marker=marker, **shown)


def _language_name(code: str) -> str:
    try:
        return get_language_info(code)["name_local"]
    except KeyError:
        return code


def _over_the_limit(request: HttpRequest) -> bool:
    hour = int(time() // 3600)
    if (counts := _enrolments.get(hour)) is None:
        _enrolments.clear()
        counts = _enrolments[hour] = Counter()
    address = _source(request)
    counts[address] += 1
    return counts[address] > settings.ENROLMENTS_PER_HOUR


def _remembered(setup: Setup, arrival: Arrival, link: str) -> HttpResponse:
    """At a kiosk the secret stays out of the address, and so out of the history that the next person can read."""
    answer = HttpResponseRedirect(f"/p/{link[: sittings.KEY_LENGTH] if arrival.at_kiosk else link}/", status=303)
    name, age = (KIOSK_COOKIE, None) if arrival.at_kiosk else (_cookie_name(setup, arrival), 365 * 86_400)
    answer.set_cookie(name, link, max_age=age, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax")
    return answer
