"""The one behaviour of the admin's forms, case by case. tests/test_every_route.py tries it on them all."""

from contextlib import nullcontext
from functools import partial

import pytest
from bs4 import BeautifulSoup
from django.core.files.base import ContentFile
from django.test import Client

from surveys.admin import posting
from surveys.models import Team
from surveys.studies.setup import setup_of
from tests.factories import PASSWORD, add_responses
from tests.racing import at_once
from tests.researcher import form_values
from tests.world import signed_in


def form_with(response, name):
    """The values of the page's form that has an input or a button of this name."""
    return form_values(BeautifulSoup(response.content, "html.parser").select_one(f'main form:has([name="{name}"])'))


@pytest.fixture
def record(study):
    add_responses(study, 1)
    return f"/admin/studies/{study.pk}/participants/{study.responses.get().pk}/"


def test_an_override_that_is_refused_keeps_its_choice(owner_client, study, record):
    form = form_with(owner_client.get(record), "override") | {"action": "override"}
    assert "nothing new" in owner_client.post(record, form, follow=True).text
    assert "only with a decision" in owner_client.post(record, form | {"override_note": "A friend."}).text
    refused = owner_client.post(record, form | {"override": "exclude"})
    assert "Give your reason" in refused.text
    owner_client.post(record, form_with(refused, "override") | {"action": "override", "override_note": "A friend."})
    assert study.responses.values_list("override", "override_note").get() == ("exclude", "A friend.")
    listing = owner_client.get(f"/admin/studies/{study.pk}/participants/").text
    assert "Excluded by the researcher" in listing and "Excluded: excluded" not in listing


def test_two_tabs_of_analysis_settings_keep_both_changes(owner_client, study):
    address = f"/admin/studies/{study.pk}/validation/"
    first, second = (form_with(owner_client.get(address), "seed") for _ in range(2))
    weight = next(name for name in first if name.startswith("factor_weights"))
    # Being shown again for a fault of its own must not make typed values count as stored.
    faulty = owner_client.post(address, second | {weight: "-1"})
    owner_client.post(address, first | {"seed": 77})
    stale = owner_client.post(address, form_with(faulty, "seed") | {weight: "2"})
    assert "as saved now: 77" in stale.text
    owner_client.post(address, form_with(stale, "seed"))
    study.refresh_from_db()
    assert (setup_of(study).analysis.seed, list(setup_of(study).analysis.factor_weights.values())) == (77, [2])


def test_a_post_that_is_answered_with_a_page_acts_once_too(owner_client, owner):
    form = form_with(owner_client.get("/admin/api-tokens/"), "access") | {"name": "Script"}
    owner_client.post("/admin/api-tokens/", form)
    assert "done once" in owner_client.post("/admin/api-tokens/", form, follow=True).text
    assert owner.memberships.get().tokens.count() == 1


def test_posts_that_arrive_together_act_once(race, owner):
    clients = [signed_in(owner) for _ in range(4)]
    form = form_with(clients[0].get("/admin/teams/"), "name") | {"name": "Twice"}
    race.guarded_by(posting, "_turn", nullcontext)
    race.meet_at(posting, "_as_it_stands", 4)
    answers = at_once([partial(client.post, "/admin/teams/", form) for client in clients])
    led_to = {answer.get("Location") for answer in answers}
    assert (led_to == {f"/admin/teams/{Team.objects.filter(name='Twice')[0].pk}/"}) == race.guarded


def test_a_refused_file_is_asked_for_again(owner_client):
    address = "/admin/studies/new/file/"
    form = form_with(owner_client.get(address), "file") | {"file": ContentFile("title: [", "mine.yaml")}
    page = owner_client.post(address, form).text
    assert "not valid YAML" in page and "choose mine.yaml again" in page


@pytest.mark.parametrize(("origin", "kept"), [("http://testserver", True), ("https://elsewhere.example", False)])
def test_only_our_own_outdated_form_can_be_sent_again(owner, origin, kept):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    form = form_with(client.get("/admin/teams/"), "name") | {"name": "Typed", "csrfmiddlewaretoken": "x" * 64}
    refused = client.post("/admin/teams/", form, headers={"Origin": origin})
    assert (refused.status_code, "Typed" in refused.text, Team.objects.count()) == (403, kept, 1)


def test_in_a_browser_an_ended_session_is_told_and_loses_nothing(browser, live_server, owner, study):
    context = browser.new_context()
    page, results = context.new_page(), context.new_page()

    def sign_in(tab):
        tab.get_by_label("Mail address or user name").fill(owner.email)
        tab.get_by_label("Password").fill(PASSWORD)
        tab.get_by_role("button", name="Sign in").click()
        tab.get_by_role("link", name="New study").wait_for()

    page.goto(live_server.url)
    sign_in(page)
    page.goto(f"{live_server.url}/admin/teams/")
    page.get_by_label("Team name").fill("Second")
    results.goto(f"{live_server.url}/admin/studies/{study.pk}/results/")
    context.clear_cookies(name="sessionid")
    results.get_by_text("Your session has ended").wait_for()
    assert not results.locator("#results-status").is_visible()
    page.get_by_role("button", name="Create team").click()
    assert page.get_by_label("Name").input_value() == "Second"
    results.goto(live_server.url)
    sign_in(results)
    page.get_by_role("button", name="Send it again").dblclick()
    page.get_by_role("heading", name="Members").wait_for()
    assert Team.objects.filter(name="Second").count() == 1
