import subprocess
import sys
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError, connections
from django.utils import timezone

from surveys.fieldwork import enrolment, sittings
from surveys.models import Participant, PendingWork, Response, Tally
from surveys.studies import lifecycle
from tests.factories import edit_study, make_study, set_stimuli
from tests.visitor import Visitor, arrive, complete

XEQ = {f"xeq_{number}": number % 4 + 1 for number in range(1, 19)}


def at_the_questionnaire(study):
    return arrive(study).agree().post()


def test_consent_stimulus_questionnaire_receipt(study):
    visitor = arrive(study)
    assert "We store your answers, and not your name." in visitor.text
    assert "The assistant" in visitor.agree().text
    assert visitor.post().names == list(XEQ)
    visitor.post(**XEQ)
    response = Response.objects.get()
    assert (visitor.heading, visitor.code) == ("Thank you", response.code)
    assert (response.status, response.included, response.answers) == ("complete", True, XEQ)
    assert response.consented_at and response.flow.consent == study.revision.flow.consent
    assert PendingWork.objects.filter(response_id=response.pk).exists()


def test_opening_a_link_changes_nothing(study):
    for _ in range(3):
        arrive(study, "?id=scanner")
    assert not Participant.objects.exists()
    assert not Tally.objects.exclude(taken=0).exists()
    visitor = arrive(study).agree()
    before = list(Response.objects.values())
    for ending in ("", "withdraw/", "opt-out/", "contact/"):
        Visitor(visitor.personal_link + ending)
    assert list(Response.objects.values()) == before


def test_declining_stores_nothing(study):
    assert arrive(study).post(consent="no").heading == "You have not taken part"
    assert not Participant.objects.exists()


@pytest.mark.parametrize("wrong", ["", "0", "6", "4.0", "four", ["1", "2"], "\x00"])
def test_a_missed_or_impossible_answer_keeps_the_others(study, wrong):
    visitor = at_the_questionnaire(study).post(**XEQ | {"xeq_7": wrong})
    kept = {radio["name"]: int(radio["value"]) for radio in visitor.page.select("[checked]")}
    assert {name: kept[name] for name in XEQ if name != "xeq_7"} == {k: v for k, v in XEQ.items() if k != "xeq_7"}
    [link] = visitor.page.select(".alert a")
    assert visitor.page.select_one(link["href"]).input["name"] == "xeq_7"
    assert Response.objects.get().status == "started"


def test_an_answer_coded_zero_counts(team):
    visitor = arrive(make_study(team, conditions=[], questionnaires=["rtlx"])).agree()
    visitor.post(**dict.fromkeys(visitor.names, 0))
    assert set(Response.objects.get().answers.values()) == {0}


def test_a_closed_tab_resumes(study):
    visitor = at_the_questionnaire(study)
    assert visitor.open(f"/s/{study.slug}/").names == list(XEQ)
    assert Visitor(visitor.personal_link).names == list(XEQ)


def test_a_replay_changes_nothing(study):
    visitor, posts = arrive(study), []
    for values in ({"consent": "yes"}, {}, XEQ):
        posts.append(visitor.form(**values))
        visitor.send(*posts[-1])
    stored = list(Response.objects.values())
    for address, data in posts:
        assert Visitor().send(address, data | {"xeq_1": 5}).code == visitor.code
    assert list(Response.objects.values()) == stored


def test_the_back_button_does_not_skip_a_page(team):
    visitor = arrive(make_study(team, terminology="A *model* is a program.")).agree()
    post = visitor.form()
    assert "The assistant" in visitor.send(*post).send(*post).text


def test_a_finished_person_sees_the_same_receipt(study):
    visitor = complete(study)
    assert visitor.code == Visitor(visitor.personal_link).code == visitor.open(f"/s/{study.slug}/").code
    assert Response.objects.count() == 1


def test_an_edit_does_not_reach_someone_half_way(study):
    visitor = at_the_questionnaire(study)
    edit_study(study, questionnaires=[{"questions": [{"id": "why", "text": "Why?", "kind": "text"}]}])
    lifecycle.close_study(study, "test")
    assert visitor.post(**XEQ).heading == "Thank you"
    assert (Response.objects.get().answers, arrive(study).heading) == (XEQ, "This study is not open")


def test_consent_to_an_outdated_text_is_asked_again(study):
    visitor = arrive(study)
    edit_study(study, consent="We also keep your shoe size.")
    assert "This page has changed" in visitor.agree().text
    assert not Response.objects.exists()
    visitor.agree()
    assert Response.objects.get().flow.consent == "We also keep your shoe size."


def test_another_site_cannot_consent_for_someone(study):
    Visitor(f"/s/{study.slug}/", **{"Sec-Fetch-Site": "cross-site"}).agree()
    assert not Response.objects.exists()


def test_nothing_gives_the_condition_away(study):
    set_stimuli(study, video=ContentFile(b"0123456789", "positive-Praised.mp4"))
    for _ in range(2):
        visitor = arrive(study).agree()
        part = visitor.client.get(visitor.page.video["src"], headers={"Range": "bytes=2-4"})
        assert (part.status_code, b"".join(part.streaming_content), part["Content-Type"]) == (206, b"234", "video/mp4")
        seen = f"{visitor.finish().seen}{part.headers}{visitor.client.cookies}".lower()
        assert not [word for word in ("praised", "blamed", "positive", "negative") if word in seen]


def test_a_researchers_text_stays_text(team):
    hostile = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)> {{ 7|add:7 }} [x](javascript:alert(1))"
    instrument = {"name": "Mine", "scale": {1: hostile, 2: "b"}, "items": [{"id": '"><b>', "text": hostile}]}
    study = make_study(
        team,
        **dict.fromkeys(["title", "consent", "terminology", "debrief"], hostile),
        groups=[{"name": "A", "description": hostile}, "B"],
        conditions=[{"name": "P", "stimulus": {"text": hostile}}],
        questionnaires=[{"instrument": instrument, "questions": [{"id": "q", "text": hostile, "kind": "text"}]}],
    )
    visitor = arrive(study).agree().choose("A").post().post().post(q="</textarea>" + hostile)
    assert visitor.page.textarea.text.strip() == "</textarea>" + hostile
    visitor.finish(q=hostile)
    assert Response.objects.get().answers == {'"><b>': 2, "q": hostile}
    html = "".join(visitor.seen).replace('<script defer src="/static/participant/unsent', "")
    assert not [mark for mark in ("<script", "<img", 'href="javascript', "<b>") if mark in html]


def test_pages_are_light_private_and_contact_no_third_party(team):
    visitor = at_the_questionnaire(make_study(team, questionnaires=["sse"]))
    files = [
        visitor.client.get(tag.get("href") or tag["src"]) for tag in visitor.page.select("[href^='/static/'], [src]")
    ]
    weight = len(visitor.response.content) + sum(len(file.getvalue()) for file in files)
    assert weight < 30_000
    assert "default-src 'none'" in visitor.response["Content-Security-Policy"]
    assert "http" not in visitor.response["Content-Security-Policy"]
    assert visitor.response["Referrer-Policy"] == "no-referrer"
    assert visitor.response["Cache-Control"] == "private, max-age=0"
    assert visitor.finish().response["Cache-Control"] == "no-store"


def test_no_address_is_stored(study):
    complete(study)
    assert "127.0.0.1" not in str([*Response.objects.values(), *Participant.objects.values()])


def test_one_address_cannot_enrol_without_end(study, settings, monkeypatch):
    monkeypatch.setattr("surveys.views.entry._enrolments", {})
    settings.ENROLMENTS_PER_HOUR = 2
    assert [arrive(study).agree().response.status_code for _ in range(3)] == [200, 200, 429]


def test_no_code_is_shown_until_the_commit_succeeds(transactional_db, monkeypatch):
    def refuse():
        raise OperationalError

    visitor = at_the_questionnaire(make_study())
    with monkeypatch.context() as fault:
        fault.setattr(connections["default"], "commit", refuse)
        assert (visitor.post(**XEQ).response.status_code, visitor.code) == (503, None)
    assert Response.objects.get().answers == {}
    assert visitor.post().code == Response.objects.get(answers=XEQ).code


def test_answers_survive_a_database_outage(study, monkeypatch):
    def down(*args, **kwargs):
        raise OperationalError

    visitor = at_the_questionnaire(study)
    with monkeypatch.context() as outage:
        outage.setattr(sittings, "find", down)
        visitor.post(**XEQ).post()
        assert (visitor.response.status_code, visitor.code) == (503, None)
    assert visitor.post().code == Response.objects.get(answers=XEQ).code


def test_a_link_made_beforehand_asks_for_consent(team):
    study = make_study(team, groups=["Staff", "Customers"])
    person = enrolment.invite(study, "user-7", study.groups.get(name="Customers").pk)
    assert enrolment.invite(study, "user-7") == person
    visitor = Visitor(person.personal_link)
    consent = visitor.form(consent="yes")
    assert visitor.send(*consent).send(*consent).finish().code
    assert Response.objects.get().group.name == "Customers"


def test_time_per_page_is_measured_on_the_server(study, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    visitor = arrive(study).agree()
    time_machine.shift(timedelta(seconds=40))
    visitor.post()
    time_machine.shift(timedelta(seconds=75))
    visitor.open(visitor.address).finish()
    response = Response.objects.get()
    assert (response.page_seconds, response.seconds) == ({"stimulus": 40, "questionnaire-1": 75}, 115)


@pytest.mark.parametrize("address", ["/s/nothing/", f"/p/{'a' * 22}/", f"/p/{'a' * 44}/withdraw/"])
def test_a_broken_link_says_so(db, address):
    visitor = Visitor(address)
    assert (visitor.response.status_code, visitor.heading) == (404, "This link does not work")


JOURNEY = """
import sys, django
django.setup()
from config.operations.upgrades import upgrade
upgrade()
from tests.factories import make_study
from tests.visitor import complete
from django.conf import settings
settings.ALLOWED_HOSTS.append("testserver")
assert complete(make_study()).code
print(sorted({"numpy", "pandas", "scipy", "matplotlib", "celery.app.amqp", "redis"} & set(sys.modules)))
"""


def test_a_journey_loads_neither_the_scientific_stack_nor_the_broker(monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert subprocess.check_output([sys.executable, "-c", JOURNEY], text=True).strip() == "[]"
