"""The version and the context values that come with a person."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from surveys.models import Response, SystemVersion
from surveys.refusal import Refusal
from tests.factories import make_study
from tests.program import faults
from tests.researcher import Form, form_values
from tests.visitor import Visitor, arrive, complete
from tests.worker import do_jobs

IN_PRODUCT = {"conditions": [], "system": {"name": "Assistant", "version": "1.0"}, "context": {"plan": ["free", "Pro"]}}


@pytest.fixture
def study(team):
    study = make_study(team, **IN_PRODUCT)
    study.system_version.system.versions.create(name="2.0 Beta")
    return study


def stored(response=None):
    response = response or Response.objects.latest("pk")
    return response.system_version and response.system_version.name, response.context, response.unlisted


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ("1.0", {}, {})),
        ("?Version=2.0+beta&PLAN=pro&email=a@example.org", ("2.0 Beta", {"plan": "Pro"}, {})),
        ("?version=&plan=", ("1.0", {}, {})),
        ("?version=2.1&plan=team", (None, {}, {"version": "2.1", "plan": "team"})),
        (f"?version={{{{v}}}}%00&plan={'x' * 5000}", (None, {}, {"version": "(unreadable)", "plan": "(unreadable)"})),
    ],
)
def test_a_link_says_what_was_rated_and_never_adds_to_the_study(study, query, expected):
    visitor = arrive(study, query)
    assert not Response.objects.exists()
    assert visitor.agree().finish().heading == "Thank you"
    assert stored() == expected and SystemVersion.objects.count() == 2


def test_responses_to_an_unlisted_release_join_it_once_it_is_added(study, owner_client, time_machine):
    complete(study, "?version=2.1&plan=team")
    shipped, midway = timezone.localdate(), arrive(study, "?version=2.1").agree()
    time_machine.move_to(timezone.now() + timedelta(days=3))
    for name in ("overview", "results"):
        assert "2 recent responses named" in owner_client.get(reverse(f"admin:{name}", args=[study.pk])).text
    address = reverse("admin:product", args=[study.pk])
    page = BeautifulSoup(owner_client.get(address).content, "html.parser")
    rows = page.select(".cm-list li")
    assert [row.div.get_text(" ", strip=True) for row in rows] == ["version 2.1 2 responses", "plan team 1 response"]
    for row in rows:
        assert owner_client.post(address, form_values(row.form)).status_code == 302
    do_jobs("adopting")
    midway.finish()
    assert [stored(each) for each in study.responses.order_by("pk")] == [("2.1", {"plan": "team"}, {}), ("2.1", {}, {})]
    assert SystemVersion.objects.get(name="2.1").released_on == shipped


def test_a_version_that_is_added_under_systems_takes_its_responses_too(study):
    complete(study, "?version=3")
    study.system_version.system.versions.create(name="3")
    do_jobs("adopting")
    assert stored() == ("3", {}, {})


def test_the_link_by_which_the_first_answers_come_is_the_one_that_counts(team):
    study = make_study(team, **IN_PRODUCT, questionnaires=["xeq", "sus"])
    arrive(study, "?id=ann&version=0.9&plan=free").agree()
    visitor = arrive(study, "?id=ann&version=1.0")
    assert stored() == (None, {"plan": "free"}, {"version": "0.9"}), "Opening a link changes nothing."
    visitor.post(**visitor.plausible())
    arrive(study, "?id=ann&version=1.1&plan=pro").finish()
    assert stored() == ("1.0", {}, {})


def test_a_condition_with_a_version_of_its_own_outranks_the_link(team, program):
    conditions = [{"name": "Praised", "system": {"name": "Assistant", "version": "A"}}]
    study = make_study(team, **IN_PRODUCT | {"conditions": conditions})
    complete(study, "?version=1.0&plan=free")
    assert stored() == ("A", {"plan": "free"}, {})
    assert list(faults(program.submit(study, version="1.0"))) == ["version"]


def test_withdrawing_erases_them(study):
    complete(study, "?version=2.1&plan=free").follow("Withdraw from this study").post()
    assert stored() == (None, {}, {})


def test_the_api_carries_them_in_a_response_and_in_a_link(study, program):
    row = program.submit(study, condition=None, version="2.0 beta", context={"plan": "team"}).json()
    assert (row["version"], row["context"], row["unlisted"]) == ("2.0 Beta", {}, {"plan": "team"})
    assert list(faults(program.submit(study, condition=None, context={"tier": "gold"}))) == ["context"]
    asked = {"platform_id": "ann", "version": "2.0 Beta", "context": {"plan": "free"}}
    Visitor(program.post(f"studies/{study.slug}/links/", asked).json()["link"]).agree().finish()
    assert stored() == ("2.0 Beta", {"plan": "free"}, {})


def test_only_a_version_costs_a_query(study):
    def queries(query):
        with CaptureQueriesContext(connection) as seen:
            complete(study, query)
        return len(seen)

    queries("")
    assert queries("") == queries("?plan=free") == queries("?version=1.0") - 1


def test_the_design_form_edits_them(study, owner_client):
    form = Form(owner_client, reverse("admin:product", args=[study.pk]))
    assert "not an origin" in form.send({"panel_origins": "https://app.example.com/home"}).faults
    form.add("context_name", name="feature", options="search\r\nchat, voice")
    assert form.send({"panel_origins": "HTTPS://App.example.com:443/", "rate_again_days": "30"}) is None
    study.refresh_from_db()
    assert {key: study.document[key] for key in ("context", "panel_origins", "rate_again_days")} == {
        "context": {"plan": ["free", "Pro"], "feature": ["search", "chat, voice"]},
        "panel_origins": ["https://app.example.com"],
        "rate_again_days": 30,
    }
    form = Form(owner_client, form.address)
    assert f'data-study="{study.slug}"' in form.page.select_one(".cm-copy textarea").text
    assert "given twice" in form.add("context_name", name="plan", options="x").send().faults


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"context": {"lang": ["en"]}}, "already uses 'lang'"),
        ({"context": {"My plan": ["a"]}}, "goes in a link"),
        ({"context": {"plan": ["pro", "PRO"]}}, "listed twice"),
        ({"panel_origins": ["https://*.example.com"]}, "not an origin"),
        ({"panel_origins": ["https://a.example; script-src *"]}, "not an origin"),
        ({"rate_again_days": 7, "retest": {"waves": 2}}, "not both"),
        ({"rate_again_days": 7, "recruitment": {"codes": {"complete": "PAID"}}}, "unpaid"),
    ],
)
def test_settings_that_cannot_work_are_refused(team, keys, reason):
    with pytest.raises(Refusal, match=reason):
        make_study(team, **keys)
