import json
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from surveys.fieldwork import withdrawal
from surveys.models import Event, Response
from surveys.stimuli import engagement, events
from tests.surveys.stimuli.tasks import LIVE, address, arrive, is_done, searching, stored, study_with


@pytest.fixture
def response(team):
    return arrive(study_with(team, LIVE | {"minimum_events": 3}))


def token_of(response):
    return parse_qs(urlsplit(address(response)).query)["clarimeter"][0]


def post(body):
    return Client(enforce_csrf_checks=True).post("/events/", body, "text/plain", HTTP_ORIGIN="https://other.example")


def send(token, *reports):
    return post(json.dumps({"token": token, "events": reports}))


def test_the_link_keeps_its_own_parts_and_gains_a_token_that_opens_nothing_else(response, client):
    link, token, person = urlsplit(address(response)), token_of(response), response.participant
    assert (link.path, link.query.split("&")[0], link.fragment) == ("/try", "mode=a%20b", "top")
    assert person.key not in token and person.secret not in token
    assert [client.get(f"/{area}/{token}/", follow=True).status_code for area in ("p", "search")] == [404, 410]


def test_events_become_the_papers_measures(response):
    token = token_of(response)
    with time_machine.travel(response.page_started_at + timedelta(seconds=20), tick=False) as clock:
        reply = send(token, {"type": "query", "detail": "rates"}, {"type": "view", "detail": 7})
        assert (reply.status_code, reply["Access-Control-Allow-Origin"], is_done(response)) == (204, "*", False)
        clock.shift(70)
        views = [{"type": "view", "detail": "7"}, {"type": "view", "detail": "8"}, {"type": "view"}, {"type": "view"}]
        send(token, {"type": "query"}, *views, {"type": "click"}, {"type": "done", "detail": "zebra"})
        clock.shift(10)
        send(token, {"type": "done", "detail": "3.5%"})
        clock.shift(500)
        send(token, {"type": "done", "detail": "3.5%"})
    assert is_done(response)
    assert engagement.by_response(response.study) == {response.pk: ("", "3.5%", 100, 2, 4)}


def test_a_repeated_id_is_stored_once(response):
    click = {"type": "click", "detail": "why\0", "id": "a"}
    for _ in range(2):
        assert send(token_of(response), click, click).status_code == 204
    assert stored(response) == [("click", "why")]


def test_a_browser_may_ask_first(client):
    reply = client.options("/events/")
    assert (reply.status_code, reply["Access-Control-Allow-Headers"]) == (204, "Content-Type")
    assert client.get("/events/").status_code == 405


@pytest.mark.parametrize(
    ("reports", "status", "cause"),
    [
        ([{"type": "click"}, {"type": "start"}], 400, "events > entry 2 > type"),
        ([], 400, "at least 1"),
        ([{"type": "click"}] * 101, 400, "at most 100"),
        ([{"type": "query", "detail": "x" * 5001}], 400, "5,000"),
        ([{"type": "query", "detail": "x" * 5000}] * 50, 413, "200 kB"),
    ],
)
def test_a_bad_request_is_refused_whole_with_its_cause(response, reports, status, cause):
    reply = send(token_of(response), *reports)
    assert (reply.status_code, reply["Access-Control-Allow-Origin"]) == (status, "*")
    assert cause in reply.json()["detail"]
    assert not Event.objects.exists()


@pytest.mark.parametrize("body", ["", "[", "[" * 5000, b"\xff"])
def test_what_is_not_json_is_refused(body):
    assert post(body).status_code == 400


def test_a_token_is_for_one_person(response):
    other = arrive(response.study)
    altered = f"{other.pk}:{token_of(response).partition(':')[2]}"
    assert [send(token, {"type": "click"}).status_code for token in (altered, "", "é:é", "a:b:c")] == [403] * 4
    assert not Event.objects.exists()


def test_a_search_tasks_token_cannot_stand_in_for_its_answer(team):
    searcher = arrive(study_with(team, searching()))
    assert send(address(searcher).split("/")[2], {"type": "done"}).status_code == 410
    assert not is_done(searcher)


def test_the_rate_and_the_total_are_limited_but_the_task_can_still_be_finished(response, monkeypatch):
    monkeypatch.setattr(events, "PER_MINUTE", 10)
    monkeypatch.setattr(events, "PER_RESPONSE", 25)
    token, burst, statuses = token_of(response), [{"type": "click"}] * 10, []
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for wait in (0, 59, 2, 61):
            clock.shift(wait)
            statuses.append(send(token, *burst).status_code)
        statuses.append(send(token, {"type": "done"}).status_code)
    assert (statuses, len(stored(response))) == ([204, 429, 204, 429, 204], 21)


def test_nothing_is_stored_in_a_preview(response):
    unsaved = Response(study=response.study, revision=response.revision, condition=response.condition)
    assert send(token_of(unsaved), {"type": "click"}).status_code == 204
    assert not Event.objects.exists()


def test_nothing_is_stored_after_the_task_and_nothing_remains_after_withdrawal(response):
    token = token_of(response)
    send(token, {"type": "query", "detail": "private"})
    Response.objects.update(page="questionnaire-1")
    assert (send(token, {"type": "click"}).status_code, stored(response)) == (410, [("query", "private")])
    Response.objects.update(page="stimulus")
    withdrawal.erase(response.participant, "test")
    assert (send(token, {"type": "click"}).status_code, Event.objects.count()) == (410, 0)


def test_a_study_without_a_task_reads_no_events(study, django_assert_num_queries):
    engagement.by_response(study)
    with django_assert_num_queries(1):
        assert engagement.by_response(study) == {}
