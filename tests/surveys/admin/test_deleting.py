"""Deleting a team, and a condition or a group that only pilots have met."""

from django.urls import reverse

from surveys.accounts import teams
from surveys.instruments import catalogue
from surveys.models import Instrument, Role, Team
from surveys.studies import library, lifecycle
from tests.factories import make_member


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
