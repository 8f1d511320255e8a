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
from surveys.fieldwork import invitations, pages, recruitment, repeats, retest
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
    """The last page for someone of whom nothing is stored."""
    if way == "closed" and setup.study.state == setup.study.State.DRAFT:
        return notice(plain_words(), "closed", status=404, setup=setup)
    words = pages.words_in(setup.study.revision_id, arrival.language)
    if arrival.at_kiosk:
        return notice(words, way, kiosk=setup.study.kiosk_link, setup=setup)
    # To the platform, a study that closed under someone's feet is a full one.
    way_back = platforms.exit_for(
        setup.recruitment, cast(WayOut, way.replace("closed", "study_full")), arrival.platform_id
    )
    return _leaving(words, way, way_back, automatic=way != "closed", setup=setup)


def receipt(sitting: Sitting, response: Response, personal_link: str, **context: Any) -> HttpResponse:
    setup, participant = sitting.setup, sitting.participant
    if response.status == Status.COMPLETE and (missed := retest.missed_window(sitting)):
        return _wave_closed(sitting, response, missed, personal_link=personal_link, **context)
    words, way_back = pages.words_in(response.revision_id, response.language), platforms.Exit(response.code, "")
    if recruitment.is_recruited(setup.recruitment, participant):
        way_back = platforms.exit_for(
            setup.recruitment, recruitment.way_out(response), participant.platform_id, response.code
        )
    if response.status == Status.COMPLETE:
        context["code_pays"] = bool(setup.recruitment.codes)
        context = {"text": words.long["debrief"], **_next_wave(sitting, words, personal=bool(personal_link))} | context
    if (again := repeats.allowed_from(setup, response)) and again > timezone.now():
        context["again"] = words.phrase("rate_again", date=retest.in_zone(again, "UTC"))
    if _lacks_its_submission(sitting, response):
        context["unfiled"] = words.phrase("start_there", platform=platforms.platform_of(setup.recruitment).name)
    if response.status != Status.WITHDRAWN:
        context["personal_link"] = personal_link
    if participant.at_kiosk:
        context["kiosk"] = setup.study.kiosk_link
    just_finished = bool(response.finished_at and timezone.now() - response.finished_at < timedelta(minutes=1))
    more_to_do = context.get("text") or context.get("unfiled") or (context.get("zones") and not context["contact"])
    return _leaving(words, response.status, way_back, automatic=just_finished and not more_to_do, **context)


def _lacks_its_submission(sitting: Sitting, response: Response) -> bool:
    """Whether a later wave was answered by an old link, so that the platform has nothing to pay for yet."""
    by_submission = platforms.platform_of(sitting.setup.recruitment).approves_submissions
    owed = response.status == Status.COMPLETE and response.pay_status == Response.Pay.UNDECIDED
    recruited = by_submission and bool(sitting.participant.platform_id)
    return recruited and owed and response.wave > 1 and not response.submission_id


def _wave_closed(sitting: Sitting, response: Response, missed: retest.Window, **context: Any) -> HttpResponse:
    """The code is that of the last wave that the person did answer."""
    words = pages.words_in(response.revision_id, response.language)
    return notice(
        words,
        "wave_closed",
        closed_on=words.phrase("wave_closed_on", date=retest.in_zone(missed.closes, "UTC")),
        earlier_code=response.code,
        **_next_wave(sitting, words, personal=bool(context["personal_link"])) | context,
    )


def nothing_due(sitting: Sitting, response: Response, **context: Any) -> HttpResponse:
    """The page for someone who has nothing to answer. It shows no code, or they would be paid again."""
    words = pages.words_in(response.revision_id, response.language)
    by_hand = words.phrase("return_the_new_one", platform=platforms.platform_of(sitting.setup.recruitment).name)
    return notice(words, "nothing_due", by_hand=by_hand, **_next_wave(sitting, words, personal=False), **context)


def _next_wave(sitting: Sitting, words: Words, *, personal: bool) -> dict[str, Any]:
    if not (window := retest.next_window(sitting)):
        return {}
    mailed = personal and invitations.wants_mail(sitting.setup)
    contact = Contact.objects.filter(participant=sitting.participant).first() if mailed else None
    opens = retest.in_zone(window.opens, contact.time_zone if contact else "UTC")
    context: dict[str, Any] = {"next_wave": words.phrase("retest_later", date=opens), "contact": contact}
    if personal and invitations.asks_for_contact(sitting.setup):
        context |= {"zones": time_zones(), "zone": (contact or sitting.setup.retest).time_zone}
    return context


def _leaving(
    words: Words, name: str, way_back: platforms.Exit, *, automatic: bool, setup: Setup, **context: Any
) -> HttpResponse:
    platform = platforms.platform_of(setup.recruitment)
    automatic = automatic and bool(way_back.address)
    if way_back.address:
        context["return_label"] = words.phrase(
            "return" if platform.name else "return_elsewhere", platform=platform.name
        )
    elif platform.return_address and not way_back.code:
        context["by_hand"] = words.phrase("return_by_hand", platform=platform.name)
    answer = notice(words, name, way_back=way_back, automatic=automatic, setup=setup, **context)
    if automatic:
        answer["Refresh"] = f"{SECONDS_BEFORE_RETURN}; url={iri_to_uri(way_back.address)}"
    return answer
