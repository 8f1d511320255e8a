from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
import time_machine
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from surveys.accounts import teams
from surveys.models import AuditEntry, Role, Team, TeamInvite
from surveys.refusal import Refusal
from tests.factories import PASSWORD, make_member, make_team
from tests.racing import at_once
from tests.worker import do_jobs

NEWCOMER = {"email": "new@example.org", "username": "newcomer", "password1": PASSWORD}


def page(team):
    return reverse("admin:team", args=[team.pk])


@pytest.fixture
def invitation(team, owner):
    return teams.invite(team, "new@example.org", Role.VIEWER, owner)


def test_an_invitation_makes_one_account_once(client, team, invitation):
    assert "Join Lending" in client.get(invitation.link).text
    assert TeamInvite.pending().count() == 1
    assert client.post(invitation.link, NEWCOMER, follow=True).request["PATH_INFO"] == "/admin/"
    assert team.memberships.get(user__username="newcomer").role == Role.VIEWER
    assert AuditEntry.objects.first().what == "Joined, on the invitation for new@example.org as viewer."
    client.logout()
    assert client.post(invitation.link, NEWCOMER | {"username": "b", "email": "b@example.org"}).status_code == 410
    assert User.objects.count() == 2


def test_someone_with_an_account_joins_by_confirming(client, team, invitation):
    user = make_member(make_team("Elsewhere"))
    client.force_login(user)
    client.get(invitation.link)
    assert user.memberships.count() == 1
    client.post(invitation.link)
    assert user.memberships.get(team=team).role == Role.VIEWER


def test_a_member_who_opens_it_neither_uses_it_up_nor_changes_role(owner_client, owner, invitation):
    assert "already" in owner_client.post(invitation.link).text
    assert (owner.memberships.get().role, TeamInvite.pending().count()) == (Role.OWNER, 1)


@pytest.mark.parametrize("field", ["email", "username", "password1"])
def test_a_taken_address_a_misleading_name_or_a_weak_password_is_refused(client, owner, invitation, field):
    faulty = {"email": owner.email.upper(), "username": "boss@example.org", "password1": "short"}
    assert list(client.post(invitation.link, NEWCOMER | {field: faulty[field]}).context["form"].errors) == [field]
    assert (User.objects.count(), TeamInvite.pending().count()) == (1, 1)


def test_an_invitation_expires_and_can_be_withdrawn(owner_client, team, invitation):
    with time_machine.travel(timezone.now() + timedelta(days=7, minutes=1)):
        assert owner_client.get(invitation.link).status_code == 410
    assert owner_client.get(invitation.link).status_code == 200
    owner_client.post(page(team), {"action": "revoke", "id": invitation.pk})
    assert owner_client.get(invitation.link).status_code == 410


def test_the_page_says_what_became_of_the_mail(owner_client, team, mailbox):
    def invite(email, **refusals):
        mailbox.refusals = refusals
        owner_client.post(page(team), {"action": "invite", "email": email, "role": Role.RESEARCHER})
        do_jobs("team invitation")
        return owner_client.get(page(team)).text

    invite("")
    assert "· mailed" in invite("new@example.org")
    assert "(code 550 5.1.1). Copy the link" in invite("typo@example.org", RCPT="550 5.1.1")
    assert "(code 451). It will be tried again" in invite("later@example.org", RCPT="451")
    [message] = mailbox.messages
    assert TeamInvite.objects.get(email="new@example.org").link in message.get_content()


@pytest.mark.parametrize("action", ["leave", "role"])
def test_the_last_owner_stays(owner_client, owner, team, action):
    make_member(team, Role.RESEARCHER)
    asked = {"action": action, "id": owner.memberships.get().pk, "role": Role.VIEWER}
    assert "A team needs an owner" in owner_client.post(page(team), asked, follow=True).text
    assert owner.memberships.get().role == Role.OWNER


def test_two_owners_who_leave_at_once_leave_one_behind(race):
    team = make_team()
    members = [make_member(team).memberships.get() for _ in range(2)]

    def leave(member):
        with suppress(Refusal):
            teams.remove(member, "test")

    race.guarded_by_row_locks()
    race.meet_at(AuditEntry, "record", 2)
    at_once([partial(leave, member) for member in members])
    assert (team.memberships.count() == 1) == race.guarded


def test_a_removed_owner_cannot_return_by_a_link_they_saw(owner_client, team, invitation):
    other = make_member(team, Role.OWNER)
    owner_client.post(page(team), {"action": "remove", "id": other.memberships.get().pk})
    assert AuditEntry.objects.first().what == f"Removed {other.email} from the team."
    owner_client.force_login(other)
    assert owner_client.post(invitation.link).status_code == 410


def test_only_this_teams_owners_manage_it(client, team, owner, invitation):
    researcher, elsewhere = make_member(team, Role.RESEARCHER), make_team("Elsewhere")
    elsewhere.memberships.create(user=researcher, role=Role.OWNER)
    client.force_login(researcher)
    assert invitation.key not in client.get(page(team)).text
    own = team.memberships.get(user=researcher)
    for where in (team, elsewhere):
        client.post(page(where), {"action": "role", "id": own.pk, "role": Role.OWNER})
        client.post(page(where), {"action": "revoke", "id": invitation.pk})
    own.refresh_from_db()
    assert (own.role, TeamInvite.pending().count()) == (Role.RESEARCHER, 1)
    assert client.get(page(make_team("Foreign"))).status_code == 404


def test_anyone_signed_in_can_start_a_team(client, team):
    client.force_login(viewer := make_member(team, Role.VIEWER))
    client.post("/admin/teams/", {"name": "Mine"})
    assert [each.name for each in Team.within_reach(viewer, Role.OWNER)] == ["Mine"]
