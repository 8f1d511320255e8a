"""Links as mail clients, platforms and people leave them."""

import pytest

from surveys.models import Participant, Response
from surveys.refusal import Refusal
from tests.factories import make_study
from tests.visitor import Visitor, arrive, complete

PROLIFIC = {"platform": "prolific", "codes": {"complete": "DONE"}}


@pytest.mark.parametrize(
    "address",
    [
        "/s/loans?group=Staff&lang=de&PROLIFIC_PID={a}&SESSION_ID=b",
        "/s/LOANS/?GROUP=staff&Lang=de-AT&prolific_pid={A}&session_id=b",
        "/s/loans/?group=Staff&lang=de?PROLIFIC_PID={a}&SESSION_ID=b?utm_source=mail&fbclid=1",
        "/s/loans/?group=Staff&amp;lang=de&amp;amp;PROLIFIC_PID={a}&amp;SESSION_ID=b",
        "/s/loans/&group=Staff&lang=de&PROLIFIC_PID={a}&SESSION_ID=b",
        "/s/loans/%3Fgroup=Staff&lang=de?PROLIFIC_PID={a}&SESSION_ID=b",
        "/s/loans/).?group=Staff&lang=de&PROLIFIC_PID={a}&SESSION_ID=b",
    ],
)
def test_a_mangled_link_loses_nothing(team, address):
    translations = {"de": {"title": "Kredite"}}
    make_study(team, slug="loans", groups=["Customers", "Staff"], recruitment=PROLIFIC, translations=translations)
    Visitor(address.format(a="a" * 24, A="A" * 24)).agree()
    stored = Response.objects.values_list("group__name", "language", "participant__platform_id", "submission_id")
    assert stored.get() == ("Staff", "de", "a" * 24, "b")


@pytest.mark.parametrize("ending", ["?PILOT={}", "?utm_source=mail?pilot={}", "?a=1&amp;pilot={}", "%3Fpilot={}"])
def test_a_mangled_pilot_link_collects_no_real_response(study, ending):
    arrive(study, ending.format(study.pilot_key)).agree()
    assert Participant.objects.get().kind == "pilot"


def test_an_id_may_be_base64_or_a_mail_address(study):
    for name in ("ab/c+d==", "o'neil@example.org"):
        arrive(study, f"?id={name.replace('+', '%2B')}").agree()
        assert Participant.objects.last().platform_id == name


def test_a_personal_link_survives_the_end_of_a_sentence(study):
    visitor = complete(study)
    link, code = visitor.personal_link, visitor.code
    assert [Visitor(address).code for address in (link[:-1], f"{link}%3E,", f"{link[:-1]}).")] == [code] * 3
    assert Visitor(f"{link}opt-out.").heading == "Stop emails about this study"
    assert Visitor(link[:-5]).heading == "This link does not work"


@pytest.mark.parametrize("address", ["https://", "https:///try", "https://[oops/try"])
def test_a_stimulus_link_without_a_site_is_refused(team, address):
    with pytest.raises(Refusal, match="stimulus > link"):
        make_study(team, conditions=[{"name": "A", "stimulus": {"link": address, "track": True}}])
