"""Real requests in threads. Each race has a control, on PostgreSQL, that goes wrong once its guard is off."""

import time
from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from surveys.fieldwork import allocation, journey, mailing, sittings
from surveys.models import Invitation, Participant, PendingWork, Response
from surveys.models.teams import new_key
from tests.factories import make_study
from tests.racing import at_once, claim_without_a_lock, tallies_match_a_recount
from tests.visitor import Visitor, arrive, complete
from tests.worker import do_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def dawdle(monkeypatch, module, name):
    """Widen the gap between reading and writing, so that a race cannot be won by luck."""
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: (time.sleep(0.02), original(*args))[1])


def without_locks(monkeypatch):
    for queries in (allocation._TALLIES, sittings._LATEST_RESPONSE):
        monkeypatch.setitem(queries, True, queries[False])


def fifty_arrive(monkeypatch):
    study = make_study(groups=["Staff", "Customers"], allocation={"cap": 44})
    dawdle(monkeypatch, allocation, "choose")
    at_once([arrive(study, f"?group={group}").agree for group in ["Staff", "Customers"] * 25])
    placed = Counter(Response.objects.values_list("group__name", "condition__name"))
    level = all(abs(placed[group, "Praised"] - placed[group, "Blamed"]) <= 1 for group in ("Staff", "Customers"))
    return level and placed.total() == Participant.objects.count() == 44 and tallies_match_a_recount(study)


def double_click(monkeypatch):
    visitor = arrive(make_study()).agree().post()
    post = visitor.form(**visitor.plausible())
    dawdle(monkeypatch, journey, "read_answers")
    codes = {receipt.code for receipt in at_once([partial(Visitor().send, *post) for _ in range(4)])}
    response = Response.objects.get()
    finishes = PendingWork.objects.filter(response_id=response.pk).count()
    return (codes, len(response.answers), finishes) == ({response.code}, 18, 1)


def double_consent(monkeypatch, fresh_tickets=False):
    study = make_study()
    address, data = arrive(study).form(consent="yes")
    posts = [data | {"ticket": new_key()} if fresh_tickets else data for _ in range(4)]
    links = {page.personal_link for page in at_once([partial(Visitor().send, address, post) for post in posts])}
    return links == {Participant.objects.first().personal_link} and tallies_match_a_recount(study)


def two_schedulers(monkeypatch, mailbox, time_machine):
    time_machine.move_to(timezone.now().replace(hour=12))
    study = make_study(retest={"waves": 2, "reminder_days": 0})
    for number in range(5):
        complete(study).post(email=f"p{number}@example.org", time_zone="UTC")
    time_machine.shift(timedelta(days=28, minutes=1))
    dawdle(monkeypatch, mailing, "_message")
    at_once([partial(do_jobs, "retest mail")] * 4)
    return len(mailbox.messages) == Invitation.objects.filter(state="sent").count() == 5


@pytest.mark.parametrize("race", [fifty_arrive, double_click, double_consent])
def test_race(race, monkeypatch):
    assert race(monkeypatch)


@pytest.mark.parametrize("race", [fifty_arrive, double_click])
def test_control_without_the_lock(race, postgresql, monkeypatch):
    without_locks(monkeypatch)
    assert not race(monkeypatch)


def test_control_without_the_ticket(monkeypatch):
    assert not double_consent(monkeypatch, fresh_tickets=True)


def test_two_schedulers_send_each_message_once(monkeypatch, mailbox, time_machine):
    assert two_schedulers(monkeypatch, mailbox, time_machine)


def test_control_without_the_claim(postgresql, monkeypatch, mailbox, time_machine):
    claim_without_a_lock(monkeypatch)
    assert not two_schedulers(monkeypatch, mailbox, time_machine)


def test_one_platform_id_in_four_browsers_enrols_once():
    study = make_study()
    pages = at_once([arrive(study, "?id=same").agree for _ in range(4)])
    assert Response.objects.count() == 1
    assert [bool(page.personal_link) for page in pages].count(True) == 1
    assert tallies_match_a_recount(study)


def test_finishing_while_the_reservation_expires_keeps_the_tallies_true(time_machine):
    study = make_study()
    visitors = [arrive(study).agree().post() for _ in range(8)]
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    at_once([visitor.finish for visitor in visitors] + [allocation.expire_reservations] * 2)
    assert Response.objects.filter(included=True, holds_place=True).count() == 8
    assert tallies_match_a_recount(study)
