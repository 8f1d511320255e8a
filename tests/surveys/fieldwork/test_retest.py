import re
import sys
from datetime import UTC, datetime, timedelta

import pytest
from django.test import override_settings
from django.urls import reverse

from surveys.api import submissions
from surveys.fieldwork import invitations, withdrawal
from surveys.jobs import mail
from surveys.models import AuditEntry, Contact, Event, Invitation, Participant, Response
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import edit_study, make_study, set_stimuli
from tests.mailbox import free_port
from tests.prolific import link, pid
from tests.racing import tallies_match_a_recount
from tests.visitor import Visitor, arrive, complete
from tests.worker import do_jobs

START = datetime(2027, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def clock(time_machine):
    def move(**since):
        time_machine.move_to(START + timedelta(**since), tick=False)
        do_jobs("rescheduling")
        do_jobs("retest mail")

    time_machine.move_to(START, tick=False)
    return move


@pytest.fixture
def study(team, clock, mailbox):
    return make_study(team, retest={"waves": 2}, title="Loans\nBcc: x@example.org")


def subscriber(study, zone="UTC"):
    return complete(study).post(email="p@example.org", time_zone=zone)


def link_in(message):
    return re.search(r"http\S+", message.get_content())[0]


def test_the_second_wave_shows_the_same_condition_in_the_same_words(study, clock, mailbox):
    first = arrive(study).agree()
    stimulus = first.page.select_one(".prose").text
    first.finish().post(email="p@example.org", time_zone="UTC")
    set_stimuli(study, text="Reworded.")
    lifecycle.close_study(study, "test")
    clock(days=27, hours=23)
    assert "opens on 2027-03-29" in Visitor(first.personal_link).text and not mailbox.messages
    clock(days=28)
    [message] = mailbox.messages
    assert (message["To"], message["Bcc"]) == ("p@example.org", None)
    visitor = Visitor(link_in(message))
    start = visitor.form()
    assert Response.objects.count() == 1
    assert visitor.send(*start).send(*start).page.select_one(".prose").text == stimulus
    assert visitor.finish().code not in (None, first.code)
    clock(days=31)
    assert len(mailbox.messages) == 1
    assert list(Response.objects.order_by("wave").values_list("wave", "included")) == [(1, True), (2, True)]
    assert tallies_match_a_recount(study)


def test_one_reminder_and_then_the_window_closes(study, clock, mailbox):
    visitor = subscriber(study)
    for day in range(28, 37):
        clock(days=day)
    assert [message["Subject"].split()[0] for message in mailbox.messages] == ["The", "Reminder:"]
    late = Visitor(visitor.personal_link)
    assert late.heading == "This part of the study has closed" and "closed on 2027-04-05 12:00 UTC" in late.text
    assert "have been saved" not in late.text and f"earlier part: {visitor.code}" in late.text


def test_the_receipt_shows_the_address_and_lets_it_be_corrected(study, clock, mailbox):
    visitor = complete(study, "?id=a").post(email="typo@example.org", time_zone="Europe/Berlin")
    assert "typo@example.org" in visitor.text and "opens on 2027-03-29 14:00 (Europe/Berlin)" in visitor.text
    assert "typo" not in arrive(study, "?id=a").seen[-1]
    form = visitor.post(email="right@", time_zone="Europe/Paris").page.select_one("details[open] form")
    assert (form.select_one("[name=email]")["value"], form.select_one("[selected]").text) == ("right@", "Europe/Paris")
    assert "typo" not in visitor.post(email="right@example.org", time_zone="Europe/Paris").text
    clock(days=28)
    assert [message["To"] for message in mailbox.messages] == ["right@example.org"]


def test_mail_waits_for_daytime_across_a_clock_change(study, clock, mailbox):
    # Los Angeles moves from UTC−8 to UTC−7 on 14 March, so nine in the morning becomes 16:00 UTC.
    subscriber(study, "America/Los_Angeles")
    clock(days=28, hours=3, minutes=59)
    assert not mailbox.messages
    clock(days=28, hours=4)
    assert len(mailbox.messages) == 1


def test_changing_the_schedule_moves_what_is_unsent(study, clock, mailbox):
    subscriber(study)
    edit_study(study, retest={"waves": 3, "after_days": 7, "reminder_days": 0})
    clock(days=7)
    edit_study(study, retest={"waves": 3, "after_days": 10, "reminder_days": 0})
    clock(days=14)
    assert len(mailbox.messages) == 1
    rows = Invitation.objects.order_by("wave").values_list("wave", "state", "due_at")
    assert list(rows) == [(2, "sent", START + timedelta(days=7)), (3, "waiting", START + timedelta(days=20))]


def test_no_message_goes_by_a_schedule_that_has_just_been_changed(study, time_machine, mailbox):
    subscriber(study)
    time_machine.shift(timedelta(days=28))
    edit_study(study, retest={"waves": 2, "after_days": 40})
    assert do_jobs("retest mail") and not mailbox.messages


def test_a_server_that_is_down_delays_and_loses_nothing(study, clock, mailbox, settings, owner_client, owner):
    subscriber(study)
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    clock(days=28)
    owner_client.force_login(owner)
    assert "could not be reached" in owner_client.get(reverse("admin:retest", args=[study.pk])).text
    settings.EMAIL_PORT, mailbox.refusals = port, {"RCPT": "554 5.7.1"}
    clock(days=29)
    mailbox.refusals = {}
    clock(days=32)
    assert len(mailbox.messages) == 1
    clock(days=33)
    assert len(mailbox.messages) == 2


def test_the_reminder_stands_in_for_an_invitation_that_failed(study, clock, mailbox):
    subscriber(study)
    mailbox.refusals = {"DATA": "554 5.7.1"}
    clock(days=28)
    mailbox.refusals = {}
    clock(days=31)
    invitations.try_again(study, "test")
    clock(days=32)
    assert [message["Subject"].split()[0] for message in mailbox.messages] == ["Reminder:"]


def test_trying_again_takes_every_listed_message_whose_wave_is_open(study, clock, mailbox, client, owner):
    def press():
        client.force_login(owner)
        return client.post(reverse("admin:retest", args=[study.pk]), follow=True).text

    for hours in range(2):
        clock(hours=hours)
        subscriber(study)
    for hours, reply in enumerate(["550 5.1.1", "451"]):
        mailbox.refusals = {"RCPT": reply}
        clock(days=28, hours=hours)
    mailbox.refusals = {}
    assert "2 messages will be tried again" in press()
    clock(days=28, hours=1)
    assert len(mailbox.messages) == 2
    clock(days=36)
    page = press()
    assert "The wave closed before" in page and "Nothing is left" in page and "Try the failed" not in page


def test_the_deadline_names_its_time_zone(study, clock, mailbox):
    subscriber(study, "America/New_York")
    clock(days=28, hours=2)
    assert "open until 2027-04-05 08:00 (America/New York)." in mailbox.messages[0].get_content()


@pytest.mark.parametrize("setting", [{"MAIL_IS_SET_UP": False}, {"CLARIMETER_URL": "http://127.0.0.1:8000"}])
def test_nobody_is_asked_for_an_address_while_no_mail_can_be_sent(study, owner_client, setting):
    earlier = subscriber(study)
    with override_settings(**setting):
        visitor = complete(study)
        assert "opens on" in visitor.text and not visitor.page.form
        assert "We will invite you" not in earlier.open(earlier.personal_link).text
        assert "Nobody is asked for an address" in owner_client.get(reverse("admin:retest", args=[study.pk])).text


def test_after_a_crash_the_repeat_has_the_same_message_id(study, clock, mailbox, monkeypatch):
    subscriber(study)
    send = mail.send
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(mail, "send", lambda message: (send(message), sys.exit()))
        clock(days=28)
    clock(days=28, minutes=1)
    assert len(mailbox.messages) == 1
    clock(days=28, minutes=3)
    assert mailbox.messages[0]["Message-ID"] == mailbox.messages[1]["Message-ID"]


def test_opting_out_takes_a_post(study, clock, mailbox):
    subscriber(study)
    clock(days=28)
    address = mailbox.messages[0]["List-Unsubscribe"].strip("<> ")
    Visitor(address)
    assert Contact.objects.exists()
    Visitor().send(address, {"List-Unsubscribe": "One-Click"})
    clock(days=31)
    assert (len(mailbox.messages), Contact.objects.count(), Response.objects.get().status) == (1, 0, "complete")


def test_without_mail_prolific_ids_are_listed_and_link_the_waves(team, clock, owner, client):
    codes = {"complete": "ONE", "retest": "TWO"}
    study = make_study(team, retest={"waves": 2}, recruitment={"platform": "prolific", "codes": codes})
    assert "email" not in complete(study, link("early", "s1")).text
    clock(days=10)
    complete(study, link("later", ""))
    clock(days=30)
    client.force_login(owner)
    page = client.get(reverse("admin:retest", args=[study.pk])).text
    assert pid("early") in page and pid("later") not in page
    assert (
        Participant.objects.get(platform_id=pid("early")).personal_link
        in client.get(reverse("admin:retest_links", args=[study.pk, 2])).text
    )
    assert arrive(study, link("early", "s2")).post().finish().code == "TWO"
    assert Response.objects.get(wave=2).submission_id == "s2"


def test_withdrawal_erases_all_but_what_pays_and_blocks(team, clock, mailbox):
    remarks = {"instrument": "xeq", "questions": [{"id": "remarks", "text": "?", "kind": "text"}]}
    study = make_study(team, retest={"waves": 2}, groups=["Staff"], questionnaires=[remarks])
    visitor = complete(study, "?id=p1", remarks="My secret").post(email="p@example.org", time_zone="UTC")
    Event.objects.create(response=Response.objects.get(), type="query", detail="My secret")
    clock(days=28)
    code = visitor.code
    visitor.open(visitor.personal_link).post().finish(remarks="My secret").follow("Withdraw from this study").post()
    everything = str([list(model.objects.values()) for model in (Response, Participant, Contact, Event, AuditEntry)])
    assert not [text for text in ("My secret", "p@example.org", "xeq_1", "stimulus") if text in everything]
    assert set(Response.objects.values_list("condition", "group", "seconds")) == {(None, None, None)}
    assert Response.objects.get(wave=1).code == code
    assert arrive(study, "?id=p1").heading == "You are no longer in this study"
    assert tallies_match_a_recount(study)


def test_purging_keeps_the_answers(study):
    complete(study, "?id=p1").post(email="p@example.org", time_zone="UTC")
    with pytest.raises(Refusal, match="Close the study"):
        withdrawal.purge_identities(study, "test")
    lifecycle.close_study(study, "test")
    withdrawal.purge_identities(study, "test", unpaid=1)
    assert (Participant.objects.get().platform_id, Contact.objects.count()) == ("", 0)
    assert len(Response.objects.get(code="").answers) == 18


@pytest.mark.parametrize("way", ["pages", "api"])
def test_a_retest_asks_what_the_screening_answers_led_to(team, clock, way):
    role = {"id": "role", "text": "Your role?", "options": ["Lender", "Borrower"]}
    loans = {"ask": {"questions": [{"id": "loans", "text": "Loans?", "kind": "number"}]}, "when": {"role": "Lender"}}
    design = {"conditions": [], "questionnaires": [], "screening": [role], "steps": [loans]}
    study = make_study(team, retest={"waves": 2, "by_mail": False}, **design)
    first = arrive(study).agree().post(role="Lender").post(loans=3)
    clock(days=28)
    if way == "pages":
        Visitor(first.personal_link).post().post(loans=4)
    else:
        later = submissions.Submission({"loans": 4}, participant=Participant.objects.get().label, wave=2)
        submissions.submit(study, later, "test")
    assert [each.answers.get("loans") for each in Response.objects.order_by("wave")] == [3, 4]
