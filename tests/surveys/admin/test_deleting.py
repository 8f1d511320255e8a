"""Deleting a team, and a condition or a group that only pilots have met."""

from django.urls import reverse

from surveys.accounts import teams
from surveys.fieldwork.recording import Entry, record
from surveys.instruments import catalogue
from surveys.models import Instrument, Response, Role, Team
from surveys.studies import library, lifecycle, storage
from tests.factories import make_member
from tests.researcher import section


def test_an_owner_deletes_a_team_once_it_has_no_studies(owner_client, team, study, owner):
    library.save(team, catalogue.builtin("sus").model_copy(update={"name": "Mine"}))
    team.systems.create(name="Helper").versions.create(name="1")
    teams.invite(team, "", Role.VIEWER, owner)
    address, taken = reverse("admin:delete_team", args=[team.pk]), "1 member, 1 instrument and 1 system"
    assert "studies first" in owner_client.post(address, {"taken": taken}, follow=True).text
    lifecycle.delete_study(study, owner)
    assert taken in owner_client.get(address).text
    researcher = make_member(team, Role.RESEARCHER)
    assert "the team has changed" in owner_client.post(address, {"taken": taken}, follow=True).text
    taken = taken.replace("1 member", "2 members")
    owner_client.force_login(researcher)
    assert owner_client.post(address, {"taken": taken}).status_code == 404
    owner_client.force_login(owner)
    owner_client.post(address, {"taken": taken})
    assert not Team.objects.exists() and not Instrument.objects.filter(name="Mine").exists()


def test_a_condition_with_only_pilots_goes_once_their_deletion_is_agreed(owner_client, study):
    first, second = study.conditions.order_by("pk")

    def pilot(condition):
        record(study, [Entry({"xeq_1": 3}, condition_id=condition.pk)], Response.Source.API, kind="pilot")

    pilot(first), pilot(second)
    form = section(owner_client, study, "conditions").send({"condition-1-DELETE": "on"})
    assert "Delete 1 pilot response." in form.page.text and study.responses.count() == 2
    pilot(second)
    form = form.send({"discard_pilots": "1"})
    assert "Delete 2 pilot responses." in form.page.text
    assert not form.send({"discard_pilots": "2"})
    study.refresh_from_db()
    assert [each.name for each in storage.definition_of(study).conditions] == [first.name]
    assert (study.responses.get().condition, study.participants.count()) == (first, 1)
