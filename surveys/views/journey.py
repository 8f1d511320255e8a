"""Everything behind a participant's own link."""

from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect

from surveys.definitions.route import STIMULUS
from surveys.definitions.translation import language_in
from surveys.fieldwork import (
    enrolment,
    invitations,
    journey,
    pages,
    recruitment,
    repeats,
    retest,
    sittings,
    submissions,
    withdrawal,
)
from surveys.fieldwork.sittings import Sitting
from surveys.models import Response, Status
from surveys.views import entry, receipts, stimuli
from surveys.views.drawing import draw, draw_page, notice, participant_view
from surveys.views.links import query_of

_START = "start"


class ContactForm(forms.Form):
    email = forms.EmailField(max_length=254)
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in receipts.time_zones()])


@participant_view
def current(request: HttpRequest, link: str) -> HttpResponse:
    """Whatever the person should see now. An accepted post leads back here, so a reload repeats nothing."""
    posting = request.method == "POST"
    if posting and "consent" not in request.POST and request.POST.get("page") != _START:
        return _submit(request, link)
    sitting = _found(link)
    if sitting.response is None:
        return _consent(request, sitting)
    person = sitting.participant
    if person.at_kiosk and not person.platform_id and not _links(request, sitting, link)["personal_link"]:
        words = pages.words_in(sitting.response.revision_id, sitting.response.language)
        return notice(words, "kiosk_over", setup=sitting.setup)
    if repeats.is_due(sitting.setup, sitting.response) and request.POST.get("consent") != "no":
        return _rate_again(request, sitting, sitting.response, link)
    window = retest.next_window(sitting)
    submission = recruitment.submission_id(sitting.setup.recruitment, query_of(request))
    if window and window.is_open and posting:
        retest.start_wave(sitting, window.wave, submission)
        return _back_to(link)
    response, links = sitting.response, _links(request, sitting, link)
    if window and window.is_open:
        words = pages.words_in(response.revision_id, response.language)
        return draw("retest", words, heading=words.phrase("retest_title"), marker=_START, **links)
    if not (payable := submissions.arrive(sitting, submission)):
        return receipts.nothing_due(sitting, response, **links)
    if posting and not repeats.is_due(sitting.setup, response):
        return _back_to(link)
    if response.source != Response.Source.PAGE and response.status != Status.WITHDRAWN:
        return notice(pages.words_in(response.revision_id, response.language), "known", **links)
    if response.status == Status.STARTED:
        return draw_page(response, **links)
    return receipts.receipt(sitting, payable, **links)


def _found(link: str) -> Sitting:
    if sitting := sittings.find(link):
        return sitting
    raise Http404


def _back_to(link: str) -> HttpResponse:
    return HttpResponseRedirect(f"/p/{link}/", status=303)


def _links(request: HttpRequest, sitting: Sitting, link: str) -> dict[str, Any]:
    """The study, this page's address, and the link that can withdraw if the request has shown that it knows it."""
    proof = request.COOKIES.get(entry.KIOSK_COOKIE, "") if sitting.participant.at_kiosk else ""
    known = next((candidate for candidate in (link, proof) if sitting.is_personal(candidate)), "")
    return {
        "setup": sitting.setup,
        "here": f"/p/{link}/",
        "personal_link": known and f"{settings.CLARIMETER_URL}/p/{known}/",
        "cannot_withdraw": not known and sitting.response and sitting.response.status != Status.WITHDRAWN,
    }


def _submit(request: HttpRequest, link: str) -> HttpResponse:
    posted = dict(request.POST.lists())
    match journey.submit(link, posted, query_of(request)):
        case journey.PageErrors(sitting, message, problems) if sitting.response:
            return draw_page(sitting.response, posted, problems, notice=message, **_links(request, sitting, link))
        case Sitting(response=Response() as response) as sitting if _is_amid_trials(response):
            # A redirect would add a round trip to each of hundreds of timed decisions.
            return draw_page(response, **_links(request, sitting, link))
    return _back_to(link)


def _is_amid_trials(response: Response) -> bool:
    return bool(response.page and response.route[response.page].trial)


def _consent(request: HttpRequest, sitting: Sitting) -> HttpResponse:
    person = sitting.participant
    arrival = replace(
        entry.arrival_of(request, sitting.setup),
        kind=person.kind,
        platform_id=person.platform_id,
        group_id=person.group_id,
        invited=True,
    )
    if interruption := entry.ask_consent(request, sitting.setup, arrival):
        return interruption
    try:
        enrolment.enrol_invited(sitting.setup, person, arrival)
    except enrolment.TurnedAway as refusal:
        return receipts.turned_away(sitting.setup, arrival, refusal.args[0])
    return HttpResponseRedirect(request.path, status=303)


def _rate_again(request: HttpRequest, sitting: Sitting, latest: Response, link: str) -> HttpResponse:
    """Each rating has its own consent, so opening the link starts none."""
    language = language_in(sitting.setup.flow.offered_languages, query_of(request).get("lang", latest.language))
    arrival = replace(entry.arrival_of(request, sitting.setup), language=language, invited=True, rates_again=True)
    footer = _links(request, sitting, link)
    del footer["setup"]
    if interruption := entry.ask_consent(request, sitting.setup, arrival, **footer):
        return interruption
    repeats.start(sitting, language, arrival.carried)
    return _back_to(link)


def _personal(request: HttpRequest, link: str) -> tuple[Sitting, Response]:
    sitting = _found(link)
    if sitting.response is None or not _links(request, sitting, link)["personal_link"]:
        raise Http404
    return sitting, sitting.response


def _confirm(
    sitting: Sitting, response: Response, link: str, heading: str, message: str, button: str = ""
) -> HttpResponse:
    words = pages.words_in(response.revision_id, response.language)
    texts = {
        "heading": words.phrase(heading),
        "message": words.phrase(message),
        "button": button and words.phrase(button),
    }
    return draw("confirm", words, back=f"/p/{link}/", setup=sitting.setup, **texts)  # type: ignore[arg-type]


@participant_view
def withdraw(request: HttpRequest, link: str) -> HttpResponse:
    sitting, response = _personal(request, link)
    if request.method == "POST":
        withdrawal.erase(sitting.participant, "the participant")
    elif response.status != Status.WITHDRAWN:
        return _confirm(sitting, response, link, "withdraw", "withdraw_text", "withdraw_confirm")
    return _back_to(link)


@participant_view
def opt_out(request: HttpRequest, link: str) -> HttpResponse:
    sitting, response = _personal(request, link)
    if request.method != "POST":
        return _confirm(sitting, response, link, "opt_out", "opt_out_text", "opt_out")
    invitations.opt_out(sitting.participant)
    return _confirm(sitting, response, link, "opt_out", "opted_out")


@participant_view
def contact(request: HttpRequest, link: str) -> HttpResponse:
    sitting, response = _personal(request, link)
    if (
        request.method != "POST"
        or not invitations.asks_for_contact(sitting.setup)
        or response.status != Status.COMPLETE
    ):
        return _back_to(link)
    form = ContactForm(request.POST)
    if not form.is_valid():
        problem = pages.words_in(response.revision_id, response.language).phrase("contact_invalid")
        links = _links(request, sitting, link)
        typed: dict[str, Any] = {"typed_email": request.POST.get("email"), "zone": request.POST.get("time_zone")}
        return receipts.receipt(sitting, response, notice=problem, **typed, **links)
    invitations.subscribe(sitting.setup, sitting.participant, **form.cleaned_data)
    return _back_to(link)


@participant_view
def stimulus_file(request: HttpRequest, link: str, kind: str) -> HttpResponseBase:
    response = _found(link).response
    if response is None or response.status != Status.STARTED:
        raise Http404
    route, page = response.route, request.GET.get("page", STIMULUS)
    # A later page's file would give away what is to come.
    if route.places.get(page, 0) > route.places.get(response.page, -1):
        raise Http404
    return stimuli.serve(request, response, page, kind)
