from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from surveys.models import AuditEntry, Participant, Response
from surveys.models.tokens import IdempotencyKey
from surveys.studies import lifecycle
from tests.factories import make_study, make_team
from tests.program import XEQ, Program, faults, refusal
from tests.racing import at_once

CHECK = {"id": "check", "text": "Choose Disagree.", "answer": 2}
QUESTIONS = [
    {"id": "hours", "text": "Hours?", "kind": "number", "maximum": 24},
    {"id": "uses", "text": "Uses?", "kind": "multiple", "options": ["Work", "Home"], "optional": True},
    {"id": "why", "text": "Why?", "kind": "text", "optional": True},
]


@pytest.fixture
def guarded(team):
    return make_study(
        team,
        minutes=10,
        screening=[{"id": "age", "text": "Age?", "kind": "number", "minimum": 18}],
        quiz=[{"id": "topic", "text": "Topic?", "options": ["Loans", "Cars"], "accept": ["Loans"]}],
        questionnaires=[{"instrument": "xeq", "checks": [CHECK]}],
    )


def days_ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def test_a_response_is_stored_as_it_was_sent(study, program):
    answer = program.submit(study, platform_id="user-1", seconds=90, finished_at="2026-03-01T14:30:00+02:00")
    stored = Response.objects.get()
    assert answer.status_code == 201
    assert answer.json() == program.get(answer["Location"]).json()
    assert answer.json() == {
        **{"id": stored.pk, "participant": stored.participant.label, "wave": 1, "kind": "real", "source": "api"},
        **{"group": None, "condition": "Praised", "language": "en", "answers": XEQ, "seconds": 90},
        **{"status": "complete", "included": True, "exclusion": "", "flags": {}, "blocks": [], "trials": []},
        **{"rating": 1, "version": None, "context": {}, "unlisted": {}},
        **{"started_at": "2026-03-01T12:28:30Z", "finished_at": "2026-03-01T12:30:00Z"},
    }
    assert AuditEntry.objects.filter(what=f"Submitted the response of {stored.participant.label}, wave 1.").exists()


@pytest.mark.parametrize("value", [0, 6, 3.5, "Agree", "", None, True, [1, 2], {"point": 1}, 10**400], ids=type)
def test_an_impossible_answer_stores_nothing_and_leaves_the_key_free(study, program, value):
    assert list(faults(program.submit(study, "key", answers=XEQ | {"xeq_3": value}))) == ["answers.xeq_3"]
    assert not Participant.objects.exists()
    assert program.submit(study, "key", answers=XEQ | {"xeq_1": "4", "xeq_3": 5.0}).json()["answers"] == XEQ


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"answers": XEQ | {"xeq_19": 1}}, "answers.xeq_19"),
        ({"answers": dict(list(XEQ.items())[1:])}, "answers.xeq_1"),
        ({"consent": False}, "consent"),
        ({"consent": None}, "consent"),
        ({"condition": None}, "condition"),
        ({"condition": "Ignored"}, "condition"),
        ({"group": "Staff"}, "group"),
        ({"language": "fr"}, "language"),
        ({"wave": 2}, "wave"),
        ({"platform_id": "{{%PROLIFIC_PID%}}"}, "platform_id"),
        ({"participant": "user-1"}, "participant"),
        ({"seconds": "nan"}, "seconds"),
        ({"finished_at": "2026-03-01T14:30:00"}, "finished_at"),
        ({"finished_at": "2999-03-01T14:30:00Z"}, "finished_at"),
        ({"email": "a@example.org"}, "email"),
    ],
)
def test_a_fault_is_named_by_its_field(study, program, change, field):
    assert list(faults(program.submit(study, **change))) == [field]
    assert not Participant.objects.exists()


def test_every_kind_of_answer_is_read_as_json_means_it(team, program):
    scale = {"name": "Own", "scale": {0: "Never", 2: "Always"}, "items": [{"id": "often", "text": "Often?"}]}
    study = make_study(team, language="de", questionnaires=[{"instrument": scale, "questions": QUESTIONS}])
    for hours in (1.234, 0, 0.0, 20.0, 1e-7):
        answers = {"often": 0, "hours": hours, "uses": ["Work", "Home"], "why": "=1+1 <b>説明</b>"}
        assert program.submit(study, answers=answers).json()["answers"] == answers
    assert faults(program.submit(study, answers={"often": 3, "hours": 25})) == {
        "answers.often": "Please choose from the answers shown. The answers are 0, 1, 2.",
        "answers.hours": "Please enter 24 or less.",
    }


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, ("complete", True, [])),
        ({"answers": XEQ | {"age": 30, "topic": "Loans", "check": 2}, "seconds": 600}, ("complete", True, [])),
        ({"answers": XEQ | {"age": 17}}, ("screened_out", False, [])),
        ({"answers": {"age": 17}}, ("screened_out", False, [])),
        ({"answers": XEQ | {"topic": "Cars"}}, ("failed_quiz", False, [])),
        ({"answers": XEQ | {"check": 5}}, ("complete", False, ["attention"])),
        ({"answers": dict.fromkeys(XEQ, 3), "seconds": 20}, ("complete", True, ["pattern", "speed"])),
    ],
)
def test_the_studys_rules_apply_as_far_as_the_data_allows(guarded, program, change, verdict):
    stored = program.submit(guarded, **change).json()
    assert (stored["status"], stored["included"], sorted(stored["flags"])) == verdict


def test_someone_screened_out_needs_no_condition(guarded, program):
    stored = program.submit(guarded, condition=None, answers={"age": 17}).json()
    assert (stored["status"], stored["condition"]) == ("screened_out", None)


def test_a_condition_must_be_open_to_the_group(team, program):
    conditions = [{"name": "Desk", "group": "Staff"}, {"name": "App", "group": "Customers"}]
    study = make_study(team, groups=["Staff", "Customers"], conditions=conditions)
    assert faults(program.submit(study, group="Staff", condition="App")) == {"condition": "Choose from 'Desk'."}
    assert list(faults(program.submit(study, condition="App"))) == ["group"]
    stored = program.submit(study, group="customers", condition=None).json()
    assert (stored["group"], stored["condition"]) == ("Customers", "App")


def test_a_retired_group_or_condition_takes_nobody_new(team, program):
    retired = {"name": "Old", "offered": False}
    study = make_study(team, groups=[retired], conditions=[retired, {"name": "New"}])
    assert faults(program.submit(study, condition="Old")) == {"condition": "Choose from 'New'."}
    assert list(faults(program.submit(study, group="Old", condition="New"))) == ["group"]
    stored = program.submit(study, condition=None).json()
    assert (stored["group"], stored["condition"]) == (None, "New")


def test_only_an_open_study_takes_responses_but_a_retry_still_gets_its_answer(team, study, program):
    assert refusal(program.submit(make_study(team, opened=False))) == (409, "not_open")
    first = program.submit(study, "key")
    lifecycle.close_study(study, "test")
    assert refusal(program.submit(study)) == (409, "not_open")
    assert program.submit(study, "key").json() == first.json()


def test_a_key_is_needed_and_stands_for_one_body(team, study, program):
    body = {"consent": True, "answers": XEQ}
    assert list(faults(program.post(f"studies/{study.slug}/responses/", body))) == ["Idempotency-Key"]
    first, again = program.submit(study, "key"), Program(team).submit(study, "key", answers=dict(reversed(XEQ.items())))
    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")
    assert refusal(program.submit(study, "key", answers=XEQ | {"xeq_1": 1})) == (409, "key_reused")
    assert Response.objects.get().answers == XEQ
    elsewhere = make_study()
    assert Program(elsewhere.team).submit(elsewhere, "key").json()["id"] != first.json()["id"]


@pytest.mark.parametrize(("same_key", "statuses"), [(True, [201] * 6), (False, [201] + [409] * 5)])
def test_requests_that_arrive_at_once_store_one_response(race, same_key, statuses):
    study = make_study(make_team())
    # Either guard alone would stop a person's twin request, so each is tried without the other.
    person = {} if same_key else {"platform_id": "user-1"}
    posts = [partial(Program(study.team).submit, study, "key" if same_key else None, **person) for _ in statuses]
    if same_key:
        race.guarded_by_constraint(IdempotencyKey, "one_request_per_key")
    else:
        race.guarded_by_constraint(Participant, "one_entry_per_person")
    race.meet_at(Participant, "save", len(posts))
    answers = at_once(posts)
    ids = {answer.json()["id"] for answer in answers if answer.status_code == 201}
    right = sorted(answer.status_code for answer in answers) == statuses and len(ids) == Response.objects.count() == 1
    assert right == race.guarded


def test_one_person_answers_once_whichever_way_they_come(team, program, client):
    study = make_study(team, recruitment={"platform": "prolific", "codes": {"complete": "C1"}})
    client.post(f"/s/{study.slug}/?PROLIFIC_PID={'abc' * 8}", {"consent": "yes"})
    assert refusal(program.submit(study, platform_id="ABC" * 8)) == (409, "already_answered")
    assert Response.objects.get().source == "page"


def test_a_study_that_excludes_another_refuses_its_people(team, study, program):
    program.submit(study, platform_id="user-1")
    later = make_study(team, excludes=[study.slug])
    assert refusal(program.submit(later, platform_id="user-1")) == (409, "excluded")
    assert program.submit(later, platform_id="user-2").status_code == 201


def test_a_retest_follows_a_first_wave_in_its_window_and_condition(team, program):
    study = make_study(team, retest={"waves": 2})
    assert refusal(program.submit(study, wave=2)) == (409, "wave_not_open")
    person = program.submit(study, condition="Blamed", finished_at=days_ago(30)).json()["participant"]
    retest = {"participant": person, "wave": 2, "condition": None}
    assert refusal(program.submit(study, **retest, finished_at=days_ago(29))) == (409, "wave_not_open")
    assert list(faults(program.submit(study, **retest | {"condition": "Praised"}))) == ["condition"]
    assert program.submit(study, **retest).json()["condition"] == "Blamed"
    assert refusal(program.submit(study, **retest)) == (409, "already_answered")


def test_a_withdrawn_person_stays_withdrawn_and_their_key_keeps_nothing(team, program):
    study = make_study(team, retest={"waves": 2})
    sent = {"platform_id": "user-1", "finished_at": days_ago(30)}
    first = program.submit(study, "key-of-user-1", **sent)
    assert not any(word in str(IdempotencyKey.objects.values().get()) for word in ("xeq", "user-1"))
    program.post(first["Location"] + "erase/")
    assert IdempotencyKey.objects.get().fingerprint == ""
    for answer in (
        program.submit(study, "key-of-user-1", **sent),
        program.submit(study, platform_id="user-1"),
        program.submit(study, platform_id="user-1", wave=2),
        program.post(f"studies/{study.slug}/links/", {"platform_id": "user-1"}),
    ):
        assert refusal(answer) == (409, "withdrawn")
    assert Response.objects.get().answers == {}


def test_a_study_with_keys_can_be_deleted(study, program):
    program.submit(study)
    lifecycle.delete_study(study, "test")
    assert not IdempotencyKey.objects.exists()


def test_a_personal_link_belongs_to_one_user_and_starts_their_survey(team, program, client):
    study = make_study(team, groups=["Staff", "Customers"])
    address, user = f"studies/{study.slug}/links/", {"platform_id": "user-1", "group": "Staff"}
    link = program.post(address, user).json()
    assert program.post(address, user).json() == link
    assert refusal(program.post(address, user | {"group": "Customers"})) == (409, "other_group")
    assert program.post(address, key="k").json() == program.post(address, key="k").json() != link
    assert not Response.objects.exists()
    client.post(link["link"], {"consent": "yes"})
    (started,) = program.get(f"studies/{study.slug}/responses/", platform_id="user-1").json()["results"]
    assert (started["participant"], started["group"], started["status"]) == (link["participant"], "Staff", "started")
    lifecycle.close_study(study, "test")
    assert program.post(address, user).json() == link
    assert refusal(program.post(address, {"platform_id": "user-2"})) == (409, "not_open")


def test_a_retry_is_stored_once_though_the_secret_key_has_changed(study, program, settings):
    first = program.submit(study, key="k").json()
    settings.SECRET_KEY = "the key of the server that the installation moved to"
    assert program.submit(study, key="k").json() == first
    assert study.responses.count() == 1
