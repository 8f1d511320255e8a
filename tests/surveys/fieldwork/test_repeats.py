"""Rating again."""

from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest
from django.utils import timezone

from surveys.fieldwork import allocation, exclusions, journey, pay
from surveys.fieldwork.progress import progress
from surveys.models import Response, Status
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import edit_study, make_study
from tests.program import refusal
from tests.racing import at_once
from tests.visitor import Visitor, arrive, complete

SCREENING = [{"id": "role", "text": "Your role?", "options": ["Staff", "Customer"]}]


@pytest.fixture
def study(team, time_machine):
    time_machine.move_to(timezone.now())
    system = {"name": "Assistant", "version": "1.0"}
    return make_study(team, rate_again_days=30, system=system, allocation={"cap": 1}, screening=SCREENING)


def test_a_person_rates_again_after_the_days_and_takes_no_second_place_or_pay(study, time_machine):
    first = arrive(study, "?id=ann").agree()
    first.post(role="Staff").post()
    old_tab = first.form(**first.plausible())
    assert "You can give your views again from" in first.finish().text
    time_machine.shift(timedelta(days=29))
    early = arrive(study, "?id=ann")
    assert early.send(early.address, {"consent": "yes"}).heading == "Thank you"

    time_machine.shift(timedelta(days=1))
    edit_study(study, system={"name": "Assistant", "version": "2.0"}, consent="New terms.")
    assert arrive(study, "?id=ann").post(consent="no").heading == "Thank you"
    again = arrive(study, "?id=ann")
    assert "New terms." in again.text and study.responses.count() == 1
    consent = again.form(consent="yes")
    again.send(*consent).send(*consent).post()
    assert Visitor().send(*old_tab).heading == "Your views"
    assert not again.finish().code

    one, two = study.responses.order_by("pk")
    assert [(each.rating, each.system_version.name, each.included) for each in (one, two)] == [
        (1, "1.0", True),
        (2, "2.0", True),
    ]
    assert (two.condition, two.answers["role"]) == (one.condition, "Staff")
    assert sum(study.tallies.values_list("taken", flat=True)) == 1
    assert list(pay.recruited(study, 1)) == [one]
    with pytest.raises(Refusal, match="cannot have a retest"):
        edit_study(study, rate_again_days=None, retest={"waves": 2})


def test_the_flow_table_counts_a_person_once_by_their_best_standing(study, time_machine):
    def counts():
        total, _ = progress(study)
        return total.started, total.analysed, total.excluded.total()

    complete(study, "?id=ann")
    time_machine.shift(timedelta(days=30))
    again = arrive(study, "?id=ann").agree()
    assert counts() == (1, 1, 0)
    again.finish()
    for response, expected in zip(study.responses.order_by("-pk"), [(1, 1, 0), (1, 0, 1)], strict=True):
        exclusions.override(response, "exclude", "A colleague.", "test")
        assert counts() == expected


def test_withdrawing_erases_every_rating_for_good(study, time_machine):
    link = complete(study, "?id=ann").personal_link
    time_machine.shift(timedelta(days=30))
    complete(study, "?id=ann")
    time_machine.shift(timedelta(days=30))
    Visitor(link).follow("Withdraw from this study").post()
    time_machine.shift(timedelta(days=30))
    assert arrive(study, "?id=ann").heading == "You are no longer in this study"
    assert list(study.responses.values_list("status", "answers")) == [(Status.WITHDRAWN, {})] * 2


def test_a_closed_study_takes_no_further_rating(study, time_machine):
    complete(study, "?id=ann")
    time_machine.shift(timedelta(days=30))
    again = arrive(study, "?id=ann")
    lifecycle.close_study(study, "test")
    assert again.agree().heading == "Thank you" and study.responses.count() == 1


def test_a_rating_cannot_start_beside_a_withdrawal(race, time_machine):
    study = make_study(rate_again_days=1)
    link = complete(study).personal_link
    time_machine.move_to(timezone.now() + timedelta(days=1))
    again, leaving = Visitor(link), Visitor(link).follow("Withdraw from this study")
    race.guarded_by_row_locks()
    meeting = SimpleNamespace(point=lambda: None)
    race.meet_at(meeting, "point", 2)
    for module, name in ((journey, "advance"), (allocation, "settle")):  # Each has read the person's responses by then.
        race.monkeypatch.setattr(module, name, partial(_after, meeting, getattr(module, name)))
    at_once([again.agree, leaving.post])
    assert (set(study.responses.values_list("status", flat=True)) == {Status.WITHDRAWN}) == race.guarded


def _after(meeting, function, *arguments):
    meeting.point()
    return function(*arguments)


def test_the_api_follows_the_same_rule(study, program):
    def submit(days_ago):
        return program.submit(study, platform_id="ann", finished_at=(timezone.now() - timedelta(days_ago)).isoformat())

    assert submit(70).json()["rating"] == 1
    assert refusal(submit(41)) == refusal(submit(120)) == (409, "already_answered")
    assert [submit(days).json()["rating"] for days in (39, 0)] == [2, 3]
    assert Response.objects.values("participant").distinct().count() == 1
