import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from analysis.models import Publication, Summary
from surveys.fieldwork.recording import Entry, record
from surveys.models import Role
from surveys.studies import templates
from tests.factories import add_responses, make_member, make_study, make_team


def test_the_home_page_shows_own_studies_and_their_progress(owner_client, team):
    assert "Welcome to Clarimeter" in owner_client.get("/admin/").text
    make_study(make_team("Elsewhere"), title="Hidden")
    add_responses(make_study(team, allocation={"cap": 40}), 3)
    Summary.objects.create(study=make_study(team), people=100_000)
    page = strip_tags(owner_client.get("/admin/").text)
    assert "3 of 40 usable responses" in page and "100,000 usable responses" in page and "Hidden" not in page


@pytest.mark.parametrize(("role", "said"), [(Role.RESEARCHER, "11 usable"), (Role.VIEWER, "10 responses in")])
def test_home_and_overview_count_the_people_in_the_readers_own_results(client, study, role, said):
    add_responses(study, 12)
    Summary.objects.create(study=study, people=11)
    Publication.objects.create(study=study, people=10, current=True)
    client.force_login(make_member(study.team, role))
    for address in ("/admin/", reverse("admin:overview", args=[study.pk])):
        assert said in strip_tags(client.get(address).text)


def test_an_expert_review_links_to_its_results(owner_client, team):
    study = templates.create_from("xeq-expert-review", team, "test")
    record(study, [Entry(dict.fromkeys(list(study.revision.flow.within_of)[:1], 4))], "api")
    assert reverse("admin:expert_review", args=[study.pk]) in owner_client.get("/admin/").text


def test_only_a_study_of_the_teams_own_items_has_a_tab_for_deriving(owner_client, team, study):
    def has_link(study, page):
        return reverse("admin:derive", args=[study.pk]) in owner_client.get(reverse(page, args=[study.pk])).text

    items = [{"id": f"a{n}", "text": f"Statement {n}."} for n in range(4)]
    pooled = make_study(team, questionnaires=[{"name": "pool", "scale": {1: "No", 5: "Yes"}, "items": items}])
    assert has_link(pooled, "admin:overview") and not has_link(study, "admin:overview")
    assert has_link(study, "admin:validation")


def test_three_studies_take_as_many_queries_as_one(owner_client, team, study):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner_client.get("/admin/")
        return len(captured)

    for_one = queries()
    make_study(team), make_study(team)
    assert queries() == for_one


def test_the_planner_leaves_out_a_retired_condition(owner_client, team):
    study = make_study(team, conditions=[{"name": "A"}, {"name": "B"}, {"name": "Old", "offered": False}])
    assert "each of 2 conditions" in strip_tags(owner_client.get(reverse("admin:planning", args=[study.pk])).text)


def test_the_planner_agrees_with_r(owner_client, study):
    def planned(**query):
        return strip_tags(owner_client.get(reverse("admin:planning", args=[study.pk]), query).text)

    # power.t.test(delta = 0.5, power = 0.8) gives n = 63.8, and power.t.test(delta = 0.8, power = 0.9) 33.8.
    assert "64 in each of 2 conditions, 128 in all" in planned()
    assert "34 in each" in planned(effect=0.8, power=0.9)
    assert "Give a power below 1" in planned(power=80)
    # The same with type = "paired" gives 33.4. Cohen's f of 0.25 in a 2 × 3 needs 158 people, so 27 a condition.
    assert "34 people, who each meet both" in planned(design="paired")
    assert "27 in each of 6 conditions, 162 in all" in planned(design="factorial", levels="2x3")
    assert "as in 2 x 3" in planned(design="factorial", levels="two")
    assert "at least 2 levels" in planned(design="factorial", levels="1 × 3")
