import pytest
from django.db import transaction
from django.db.models import Avg, Case, F, When

from analysis import demo
from analysis.comments import finding
from analysis.runs import runs
from analysis.scale_building import work
from surveys.models import Response, Trial
from surveys.stimuli import engagement
from tests.factories import make_team


@pytest.fixture(scope="module")
def team(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        demo.seed(team := make_team())
        yield team
        transaction.set_rollback(True)


@pytest.fixture
def studies(team, db):
    return {study.slug: study for study in team.studies.all()}


def results(study, name="xeq"):
    return runs.summary_up_to_date(study).results["instruments"][name]


def test_every_study_is_open_and_labelled_and_seeding_again_adds_nothing(team, studies):
    before = Response.objects.count()
    demo.seed(team)
    templates = {"xeq-quick", "xeq-pilot", "xeq-expert-review", "sse-search", "reliance"}
    assert set(studies) == {*templates, "quote-assistant-1", "quote-assistant-2"}
    assert set(team.studies.values_list("state", "simulated")) == {("open", True)}
    assert set(Response.objects.values_list("kind", flat=True)) == {"simulated"}
    assert (team.studies.count(), Response.objects.count()) == (7, before)


def test_each_template_has_something_to_show(studies):
    pilot, search = studies["xeq-pilot"].responses, studies["sse-search"].responses
    assert set(pilot.values_list("exclusion", flat=True)) == {"", "speed", "pattern"}
    assert set(pilot.values_list("status", flat=True)) == {"complete", "started", "screened_out"}
    assert pilot.filter(wave=2, included=True).count() >= 30
    assert search.filter(exclusion="attention").count() == 4
    assert len(engagement.by_response(studies["sse-search"])) == search.count()
    review = work.review_up_to_date(studies["xeq-expert-review"])
    validity = review.results["instruments"]["xeq-item-bank"]["content_validity"]
    assert validity["experts"] == 13
    assert {item["kept"] for item in validity["items"].values()} == {True, False}


def test_the_releases_tell_the_papers_story_and_reliance_has_its_planted_effects(studies):
    first, second = (results(studies[f"quote-assistant-{number}"]) for number in (1, 2))
    customers, staff = (first["scores"]["groups"][name] for name in ("Customers", "Sales staff"))
    later = second["scores"]["groups"]["Sales staff"]
    assert staff["overall"]["ci"][1] < customers["overall"]["ci"][0]
    assert later["factors"]["Utility"]["ci"][0] > staff["factors"]["Utility"]["ci"][1]
    weakest = [first["findings"][part][0] for part in ("dimensions", "items")]
    assert [(entry["a"], entry["verdict"]) for entry in weakest] == [("Utility", "weak"), ("xeq_14", "weak")]
    assert [entry["a"] for entry in second["findings"]["items"] if entry["verdict"] == "weak"] == ["xeq_17"]
    misled = Trial.objects.filter(response__study=studies["reliance"], response__included=True, practice=False)
    misled = misled.exclude(advice=F("correct")).filter(first=F("correct")).values_list("response__condition__name")
    followed = dict(misled.annotate(share=Avg(Case(When(final=F("advice"), then=1.0), default=0.0))))
    # Allocation has no seed, but the planted shares are five standard errors apart.
    assert followed["counterfactual"] < followed["none"] < followed["feature"]
    study = studies["quote-assistant-1"]
    about = finding.about_items(study, {"xeq_14": finding.comments_of(study)}, 2)["xeq_14"]
    assert [each.tag_names for each in about] == [["next steps"]] * 2
