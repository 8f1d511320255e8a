"""The last page, for every way out."""

from datetime import timedelta
from functools import cache
from typing import Any, cast
from zoneinfo import available_timezones

from django.http import HttpResponse
from django.utils import timezone
from django.utils.encoding import iri_to_uri

from surveys.definitions import platforms
from surveys.definitions.settings import WayOut
from surveys.definitions.words import Words
from surveys.fieldwork import invitations, pages, recruitment, retest
from surveys.fieldwork.enrolment import Arrival
from surveys.fieldwork.sittings import Sitting
from surveys.models import Contact, Response, Status
from surveys.studies.setup import Setup
from surveys.views.drawing import notice, plain_words

SECONDS_BEFORE_RETURN = 8


@cache
def time_zones() -> list[str]:
    return ["UTC", *sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))]


def turned_away(setup: Setup, arrival: Arrival, way: str) -> HttpResponse:
    """For someone of whom nothing is stored."""
    if way == "closed" and setup.study.state == setup.study.State.DRAFT:
        return notice(plain_words(), "closed", status=404)
    words = pages.words_in(setup.study.revision_id, arrival.language)
    if arrival.at_kiosk:
        return notice(words, way, kiosk=setup.study.kiosk_link)
    # To the platform, a study that closed under someone's feet is a full one.
    way_back = platforms.exit_for(
        setup.recruitment, cast(WayOut, way.replace("closed", "study_full")), arrival.platform_id
    )
    return _leaving(setup, words, way, way_back, automatic=way != "closed")


def receipt(sitting: Sitting, response: Response, personal_link: str, **context: Any) -> HttpResponse:
    setup, participant = sitting.setup, sitting.participant
    words, way_back = pages.words_in(response.revision_id, response.language), platforms.Exit(response.code, "")
    if recruitment.is_recruited(setup.recruitment, participant):
        way_back = platforms.exit_for(
            setup.recruitment, recruitment.way_out(response), participant.platform_id, response.code
        )
    if response.status == Status.COMPLETE:
        context |= {"text": words.long["debrief"], **_next_wave(sitting, words, personal=bool(personal_link))}
    if response.status != Status.WITHDRAWN:
        context["personal_link"] = personal_link
    if participant.at_kiosk:
        context["kiosk"] = setup.study.kiosk_link
    just_finished = bool(response.finished_at and timezone.now() - response.finished_at < timedelta(minutes=1))
    more_to_do = context.get("text") or context.get("zones")
    return _leaving(setup, words, response.status, way_back, automatic=just_finished and not more_to_do, **context)


def nothing_due(sitting: Sitting, response: Response, **context: Any) -> HttpResponse:
    """Without a code, which the new submission would hand in and be paid for."""
    words = pages.words_in(response.revision_id, response.language)
    by_hand = words.phrase("return_by_hand", platform=platforms.platform_of(sitting.setup.recruitment).name)
    return notice(words, "nothing_due", by_hand=by_hand, **_next_wave(sitting, words, personal=False), **context)


def _next_wave(sitting: Sitting, words: Words, *, personal: bool) -> dict[str, Any]:
    if not (window := retest.next_window(sitting)):
        return {}
    context: dict[str, Any] = {"next_wave": words.phrase("retest_later", date=f"{window.opens:%Y-%m-%d %H:%M} UTC")}
    if personal and invitations.asks_for_contact(sitting.setup):
        if Contact.objects.filter(participant=sitting.participant).exists():
            return context | {"subscribed": True}
        return context | {"zones": time_zones(), "usual_zone": sitting.setup.retest.time_zone}
    return context


def _leaving(
    setup: Setup, words: Words, name: str, way_back: platforms.Exit, *, automatic: bool, **context: Any
) -> HttpResponse:
    platform = platforms.platform_of(setup.recruitment)
    automatic = automatic and bool(way_back.address)
    if way_back.address:
        context["return_label"] = words.phrase(
            "return" if platform.name else "return_elsewhere", platform=platform.name
        )
    elif platform.return_address and not way_back.code:
        context["by_hand"] = words.phrase("return_by_hand", platform=platform.name)
    answer = notice(words, name, way_back=way_back, automatic=automatic, **context)
    if automatic:
        answer["Refresh"] = f"{SECONDS_BEFORE_RETURN}; url={iri_to_uri(way_back.address)}"
    return answer
