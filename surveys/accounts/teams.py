"""Every change to who is in a team. Each takes the team's lock first, and goes to the audit log."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from surveys.models import AuditEntry, DeletedStudy, Membership, Role, Team, TeamInvite
from surveys.refusal import Refusal
from surveys.stimuli import collections

OPEN_INVITATIONS = 200
DEAD_INVITATION = "This invitation has been used, has expired or was withdrawn. Ask the team's owner for a new one."


def _lock(team_id: int) -> Team:
    return Team.objects.select_for_update(no_key=True).get(pk=team_id)


@transaction.atomic
def create(name: str, owners: Iterable[Any], actor: Any) -> Team:
    team = Team.objects.create(name=name)
    for user in owners:
        team.memberships.create(user=user, role=Role.OWNER)
    AuditEntry.record(team, actor, f"Created the team '{name}'.")
    return team


@transaction.atomic
def rename(team: Team, name: str, actor: Any) -> None:
    Team.objects.filter(pk=team.pk).update(name=name)
    AuditEntry.record(team, actor, f"Renamed the team to '{name}'.")


@transaction.atomic
def delete(team: Team) -> None:
    """Delete the team with its instruments, systems, collections, tokens and log. Its studies must be deleted first."""
    _lock(team.pk)
    if team.studies.exists():
        raise Refusal("Delete the team's studies first.")
    if DeletedStudy.objects.filter(team=team).exists():
        raise Refusal("One of the team's studies is still being deleted. Try again in a few minutes.")
    for collection in team.collections.all():
        collections.delete(collection, "the team's deletion")
    team.delete()


@transaction.atomic
def set_role(member: Membership, role: Role, actor: Any) -> None:
    team = _lock(member.team_id)
    if role != Role.OWNER:
        _step_down(team, member, actor)
    if team.memberships.filter(pk=member.pk).exclude(role=role).update(role=role):
        if role == Role.VIEWER:
            member.tokens.all().delete()
        AuditEntry.record(team, actor, f"Changed the role of {member} to {role.label.lower()}.")


@transaction.atomic
def remove(member: Membership, actor: Any) -> None:
    team = _lock(member.team_id)
    _step_down(team, member, actor)
    AuditEntry.record(team, actor, f"Removed {member} from the team.")
    member.delete()


def _step_down(team: Team, member: Membership, actor: Any) -> None:
    owners = team.memberships.filter(role=Role.OWNER)
    if not owners.filter(pk=member.pk).exists():
        return
    if not owners.exclude(pk=member.pk).filter(user__is_active=True).exists():
        raise Refusal("A team needs an owner. Make someone else an owner first.")
    # An owner has seen every open invitation's link, and could come back through one.
    for invitation in TeamInvite.pending().filter(team=team):
        revoke(invitation, actor)


def _described(invitation: TeamInvite) -> str:
    return f"{invitation.email or 'someone by link'} as {Role(invitation.role).label.lower()}"


@transaction.atomic
def invite(team: Team, email: str, role: Role, actor: Any) -> TeamInvite:
    """Make an invitation link. If an address is given, a worker mails it there."""
    _lock(team.pk)
    if email and team.memberships.filter(user__email__iexact=email).exists():
        raise Refusal(f"{email} is in this team already.")
    if email and TeamInvite.pending().filter(team=team, email__iexact=email).exists():
        raise Refusal(f"{email} has an open invitation. Copy its link, or withdraw it and invite them again.")
    if TeamInvite.pending().filter(team=team).count() >= OPEN_INVITATIONS:
        raise Refusal(f"A team may have {OPEN_INVITATIONS} open invitations. Withdraw some first.")
    invitation = team.invites.create(email=email, role=role)
    AuditEntry.record(team, actor, f"Invited {_described(invitation)}.")
    return invitation


@transaction.atomic
def revoke(invitation: TeamInvite, actor: Any) -> None:
    team = _lock(invitation.team_id)
    if TeamInvite.pending().filter(pk=invitation.pk).delete()[0]:
        AuditEntry.record(team, actor, f"Withdrew the invitation for {_described(invitation)}.")


@transaction.atomic
def accept(invitation: TeamInvite, user: Any) -> None:
    team = _lock(invitation.team_id)
    if team.memberships.filter(user=user).exists():
        raise Refusal(f"You are in {team} already, so the invitation stays open for the person it was meant for.")
    if not TeamInvite.pending().filter(pk=invitation.pk).update(accepted_at=timezone.now()):
        raise Refusal(DEAD_INVITATION)
    team.memberships.create(user=user, role=invitation.role)
    AuditEntry.record(team, user, f"Joined, on the invitation for {_described(invitation)}.")
