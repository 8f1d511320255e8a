import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from analysis.models import BenchmarkEntry
from analysis.runs import runs
from surveys.fieldwork.withdrawal import erase
from surveys.models import Role, System, SystemVersion
from tests.factories import add_responses, make_member, make_team
from tests.publishing import publish
from tests.worker import do_one_job


def page(name, system):
    return reverse(f"admin:{name}", args=[system.pk])


def drawn(client, system, **query):
    assert "data-waiting" in client.get(page("system", system), query).text
    assert [do_one_job("trend"), do_one_job("trend")] == [True, False]
    soup = BeautifulSoup(client.get(page("system", system), query).text, "html.parser")
    assert not soup.select("[data-waiting]")
    return soup


def test_the_trend_shows_dimensions_and_groups_and_compares_any_two_versions(rate, owner_client):
    levels = {"1": 0.2, "2": 0.8, "3": 0.8}
    studies = [rate(name, groups={"Sales staff": (12, level), "Customers": (9, 0.6)}) for name, level in levels.items()]
    system = studies[0].system_version.system
    text = drawn(owner_client, system).get_text()
    assert all(
        words in text for words in ("Dimensions by version", "Stakeholder groups by version", "Change from 2 to 3")
    )

    soup = drawn(owner_client, system, earlier=studies[2].system_version_id, later=studies[0].system_version_id)
    assert "Change from 1 to 3" in soup.get_text() and "Clearly better for Sales staff" in soup.get_text()
    links = [soup.find("a", string=name)["href"] for name in ("SVG", "Web page")]
    chart, whole = (owner_client.get(link).getvalue() for link in links)
    assert b"<svg" in chart and b"Change from 1 to 3" in whole
    assert owner_client.get(links[0].replace(".svg", ".exe")).status_code == 404


@pytest.mark.usefixtures("no_charts")
def test_a_trend_is_redrawn_after_new_answers_and_says_what_it_leaves_out(rate, owner_client):
    rate("1", questionnaires=["xeq-3d"], title="Other key")
    rate("1", simulated=True)
    study = rate("2")
    text = drawn(owner_client, study.system_version.system).get_text()
    assert "another key: ‘Other key’" in text and "Simulated studies are left out" in text and "8 people" in text
    add_responses(study, 3, seed=4)
    runs.summary_up_to_date(study)
    assert "11 people" in drawn(owner_client, study.system_version.system).get_text()
    assert "Score of 1" in drawn(owner_client, study.system_version.system, scale="xeq-3d").get_text()


@pytest.mark.usefixtures("no_charts")
def test_a_viewer_s_trend_has_no_small_group_and_does_not_move_with_one_person(rate, team, client, owner):
    viewer, groups = make_member(team, Role.VIEWER), {"Customers": (12, 0.5), "Staff": (10, 0.5), "Auditors": (2, 0.1)}
    studies = [rate(version, groups=groups, summarise=False) for version in "12"]
    for study in studies:
        publish(study)
    system = studies[0].system_version.system
    client.force_login(owner)
    assert "Auditors" in drawn(client, system).get_text()
    client.force_login(viewer)
    before = drawn(client, system).select_one(".report").get_text()
    assert "Customers" in before and "Auditors" not in before

    add_responses(studies[1], 1, group="Customers", level=1, seed=7)
    runs.up_to_date(studies[1])
    client.get(page("system", system))
    do_one_job("trend")
    assert (
        BeautifulSoup(client.get(page("system", system)).text, "html.parser").select_one(".report").get_text() == before
    )


@pytest.mark.usefixtures("no_charts")
def test_outsiders_reach_nothing_and_viewers_change_nothing(rate, team, client):
    version = rate("1").system_version
    system, edits = (
        version.system,
        {"version": version.pk, "instrument": "xeq", "name": "x", "released_on": "2027-01-01"},
    )
    outsider = make_member(make_team("Rivals"))
    outsider.is_superuser = True
    outsider.save()
    client.force_login(outsider)
    assert "Quotes" not in client.get(reverse("admin:systems")).text
    client.post(reverse("admin:systems"), {"team": team.pk, "name": "Planted"})
    file = reverse("admin:system_file", args=[system.pk, 0, 0, 0, "trend.pdf"])
    assert [client.get(url).status_code for url in (page("system", system), file)] == [404, 404]
    own = System.objects.create(team=outsider.memberships.get().team, name="Theirs")
    for name in ("system_versions", "system_benchmark"):
        client.post(page(name, own), edits)
        for user in (make_member(team, Role.VIEWER), outsider):
            client.force_login(user)
            assert [send(page(name, system), edits).status_code for send in (client.get, client.post)] == [404, 404]
    assert [str(each) for each in SystemVersion.objects.all()] == ["Quotes 1"]
    assert team.systems.count() == 1 and not BenchmarkEntry.objects.exists()


def test_adding_renaming_and_deleting(team, owner_client, rate):
    owner_client.post(reverse("admin:systems"), {"team": team.pk, "name": " Quotes "})
    address = page("system_versions", system := team.systems.get(name="Quotes"))

    def post(**fields):
        return owner_client.post(address, fields, follow=True).text

    post(name="1", released_on="2026-05-01")
    post(name="2", released_on="2026-06-01")
    assert "already a version" in post(name="1", released_on="2026-07-01")
    assert "Enter a valid date" in post(name="3", released_on="soon")
    first, second = system.versions.all()
    post(version=second.pk, name="0.9", released_on="2026-01-01")
    assert [version.name for version in system.versions.all()] == ["0.9", "1"]

    study = rate("1", summarise=False)
    assert study.title in owner_client.get(address).text
    assert "Change that under its Design" in post(version=first.pk, action="delete")
    assert "Change that under its Design" in post(subject="system", action="delete")
    post(version=second.pk, action="delete")
    post(subject="system", name="Quotations")
    assert [str(version) for version in SystemVersion.objects.all()] == ["Quotations 1"]


def test_a_contribution_is_marked_once_its_responses_change(rate, owner_client, no_charts):
    study = rate("1")
    address = page("system_benchmark", study.system_version.system)
    owner_client.post(address, {"version": study.system_version_id, "instrument": "xeq"})
    assert "changed since" not in owner_client.get(address).text
    erase(study.participants.first(), "test")
    runs.summary_up_to_date(study)
    assert "changed since" in owner_client.get(address).text
