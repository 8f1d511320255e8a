"""Participants' requests and workers at the same moment. tests/racing.py says how each race gets its control."""

from collections import Counter
from datetime import timedelta
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from surveys.fieldwork import allocation, enrolment, journey, mailing
from surveys.jobs import leases
from surveys.models import Invitation, Participant, PendingWork, Response
from surveys.models.teams import new_key
from tests.factories import make_study
from tests.racing import at_once, tallies_match_a_recount
from tests.surveys.fieldwork.test_one_visitor import arrive_from, post_consent
from tests.visitor import Visitor, arrive, complete
from tests.worker import do_jobs


def test_a_crowd_that_arrives_at_once_fills_the_cap_evenly(race):
    study = make_study(groups=["Staff", "Customers"], allocation={"cap": 20})
    race.guarded_by_row_locks()
    race.meet_at(allocation, "choose", 5)  # Of five, two must choose the same of the four tallies.
    at_once([arrive(study, f"?group={group}").agree for group in ["Staff", "Customers"] * 12])
    placed = Counter(Response.objects.values_list("group__name", "condition__name"))
    level = all(abs(placed[group, "Praised"] - placed[group, "Blamed"]) <= 1 for group in ("Staff", "Customers"))
    right = level and placed.total() == Participant.objects.count() == 20 and tallies_match_a_recount(study)
    assert right == race.guarded


def test_a_double_click_finishes_once(race):
    visitor = arrive(make_study()).agree().post()
    post = visitor.form(**visitor.plausible())
    race.guarded_by_row_locks()
    race.meet_at(journey, "read_answers", 4)
    codes = {receipt.code for receipt in at_once([partial(Visitor().send, *post) for _ in range(4)])}
    response = Response.objects.get()
    finishes = PendingWork.objects.filter(response_id=response.pk).count()
    assert ((codes, len(response.answers), finishes) == ({response.code}, 18, 1)) == race.guarded


def test_consent_that_is_sent_four_times_enrols_once(race):
    study, enrol = make_study(), enrolment.enrol
    post = arrive(study).form(consent="yes")
    race.guarded_by(enrolment, "enrol", lambda setup, arrival, _ticket: enrol(setup, arrival, new_key()))
    race.meet_at(enrolment, "enrol", 4)
    links = {page.personal_link for page in at_once([partial(Visitor().send, *post) for _ in range(4)])}
    assert (links == {Participant.objects.first().personal_link}) == race.guarded
    assert tallies_match_a_recount(study)


def test_one_platform_id_in_four_browsers_enrols_once(race):
    study = make_study()
    race.guarded_by_constraint(Participant, "one_entry_per_person")
    race.meet_at(enrolment, "enrol", 4)
    pages = at_once([arrive(study, "?id=same").agree for _ in range(4)])
    assert (Response.objects.count() == sum(bool(page.personal_link) for page in pages) == 1) == race.guarded
    assert tallies_match_a_recount(study)


def test_finishing_while_the_reservation_expires_keeps_the_tallies_true(race, time_machine):
    study = make_study()
    visitors = [arrive(study).agree().post() for _ in range(4)]
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    race.guarded_by_row_locks()
    race.meet_at(allocation, "settle", 5)
    at_once([*(visitor.finish for visitor in visitors), allocation.expire_reservations])
    right = Response.objects.filter(included=True, holds_place=True).count() == 4 and tallies_match_a_recount(study)
    assert right == race.guarded


def test_newcomers_who_race_a_crowd_each_take_over_one_place(race):
    study = make_study(allocation={"cap": 8})
    crowd = [arrive_from(study, "192.0.2.1").agree() for _ in range(8)]
    newcomers = [partial(post_consent, study, [f"198.51.100.{number}"]) for number in range(4)]
    race.guarded_by_row_locks()
    race.meet_at(QuerySet, "update", 4)  # Each has chosen the reservation that it lets lapse.
    got_in = at_once([*newcomers, *(visitor.post for visitor in crowd[4:])])[:4]
    right = study.responses.filter(holds_place=True).count() == 8 and tallies_match_a_recount(study)
    assert got_in == [1] * 4 and right == race.guarded


def test_two_schedulers_send_each_message_once(race, mailbox, time_machine):
    time_machine.move_to(timezone.now().replace(hour=12))
    study = make_study(retest={"waves": 2, "reminder_days": 0})
    for number in range(3):
        complete(study).post(email=f"p{number}@example.org", time_zone="UTC")
    time_machine.shift(timedelta(days=28, minutes=1))
    race.guarded_by_row_locks()
    race.meet_at(leases, "grant", 2)
    race.meet_at(mailing, "_message", 2)
    at_once([partial(do_jobs, "retest mail")] * 2)
    assert (len(mailbox.messages) == Invitation.objects.filter(state="sent").count() == 3) == race.guarded
