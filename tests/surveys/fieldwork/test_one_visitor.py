"""One source of requests, and responses that no person could have given."""

from datetime import timedelta

import pytest
from django.db.models import Sum
from django.test import Client
from django.utils import timezone

from surveys.fieldwork import exclusions
from tests.factories import add_responses, edit_study, make_study
from tests.visitor import Visitor, arrive


def arrive_from(study, address, query=""):
    visitor = Visitor()
    visitor.client.defaults["REMOTE_ADDR"] = address
    return visitor.open(f"/s/{study.slug}/{query}")


def post_consent(study, addresses, query=""):
    """Returns how many got in."""
    replies = (Client().post(f"/s/{study.slug}/{query}", {"consent": "yes"}, REMOTE_ADDR=each) for each in addresses)
    return sum(reply.status_code == 303 for reply in replies)


def taken(study):
    counted = study.tallies.aggregate(all=Sum("taken"))["all"]
    assert counted == study.responses.filter(holds_place=True).count()
    return counted


@pytest.mark.parametrize("source", [["192.0.2.1"] * 8, [f"2001:db8::{number}" for number in range(8)]])
def test_one_source_that_fills_a_cap_keeps_nobody_else_out(team, source):
    study = make_study(team, allocation={"cap": 6})
    assert post_consent(study, source) == 6
    for number in range(5):
        assert arrive_from(study, f"198.51.100.{number}").agree().finish().code
        assert post_consent(study, source[:1]) == 0
    assert taken(study) == 6
    assert not study.responses.filter(status="complete").exclude(network=None)


def test_a_lecture_hall_gets_in_and_finishes_even_after_yielding_a_place(team):
    study = make_study(team, allocation={"cap": 4})
    hall = [arrive_from(study, "192.0.2.1").agree() for _ in range(4)]
    assert post_consent(study, ["198.51.100.1"]) == 1
    assert all(student.finish().code for student in hall)
    assert study.responses.filter(included=True).count() == 4 and taken(study) == 5


def test_two_crowds_share_a_cap_and_separate_people_keep_their_places(team):
    crowded, spread = (make_study(team, allocation={"cap": 6}) for _ in range(2))
    assert post_consent(crowded, ["192.0.2.1"] * 6 + ["192.0.2.2", "192.0.2.1"] * 6) == 6 + 3
    assert post_consent(spread, [f"192.0.2.{number}" for number in range(9)]) == 6


def test_the_place_that_is_yielded_is_one_that_the_newcomer_can_use(team):
    study = make_study(team, groups=[{"name": "Staff", "cap": 2}, {"name": "Clients", "cap": 4}])
    post_consent(study, ["192.0.2.1"] * 4, "?group=clients")
    post_consent(study, ["192.0.2.2"] * 2, "?group=staff")
    assert arrive_from(study, "198.51.100.1").agree().choose("Staff").finish().code
    assert study.responses.filter(group__name="Clients", holds_place=True).count() == 4 and taken(study) == 6


@pytest.fixture
def answer_in(settings, time_machine):
    settings.LEAST_SECONDS_AN_ANSWER = 0.5
    time_machine.move_to(timezone.now(), tick=False)

    def answer(study, seconds):
        visitor = arrive(study).agree()
        time_machine.shift(timedelta(seconds=seconds))
        assert visitor.finish().code
        return study.responses.latest("pk")

    return answer


@pytest.mark.parametrize(("minutes", "exclusion"), [(5, "speed"), (None, "")])
def test_eighteen_answers_in_under_nine_seconds_hold_no_place(team, answer_in, minutes, exclusion):
    study = make_study(team, allocation={"cap": 2}, minutes=minutes)
    instant, hasty = answer_in(study, 8.9), answer_in(study, 9)
    assert (instant.exclusion, instant.holds_place) == (exclusion, False)
    assert (hasty.included, hasty.holds_place, taken(study)) == (True, True, 1)
    exclusions.override(instant, "include", "I watched them.", "test")
    assert taken(study) == 2


def test_a_study_can_keep_the_impossibly_fast_and_still_gives_them_no_place(team, answer_in):
    study = make_study(team, allocation={"cap": 1}, minutes=5)
    answer_in(study, 1)
    edit_study(study, rules={"exclude_instant": False})
    exclusions.rescreen(study)
    assert study.responses.get().included and taken(study) == 0


def test_simulated_and_imported_responses_are_not_visitors(team, answer_in):
    assert answer_in(make_study(team, minutes=5, simulated=True), 1).included
    study = make_study(team, minutes=5)
    add_responses(study, 1)
    study.responses.update(seconds=1, source="import")
    edit_study(study, minutes=6)
    exclusions.rescreen(study)
    assert study.responses.get().included


def test_a_clock_set_back_gives_no_negative_time_no_flag_and_no_wait(team, time_machine):
    timed = [{"name": "Only", "stimulus": {"text": "Read this.", "minimum_seconds": 20}}]
    study = make_study(team, minutes=5, conditions=timed, allocation={"cap": 1})
    visitor = arrive(study).agree()
    time_machine.move_to(timezone.now() - timedelta(hours=1))
    assert visitor.finish().code
    response = study.responses.get()
    assert (response.seconds, response.flags, response.holds_place) == (None, {}, True)
    assert min(response.page_seconds.values()) == 0
