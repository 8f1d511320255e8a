"""What a restore must not undo: withdrawals, opt-outs, purges, sent mail, new passwords, and access taken away.

It is read before the rows are replaced, from tables that may be an earlier version's, so it names only columns that
every version has. It goes by random keys, since another installation's backup gives the same ids to other people.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.db.models import Max

from analysis.models import Publication, ShareLink
from analysis.publishing import publications
from surveys.accounts import teams
from surveys.api import tokens
from surveys.fieldwork import invitations, withdrawal
from surveys.models import AuditEntry, Contact, Invitation, Membership, Participant, Response, Role, Study, TeamInvite
from surveys.models.tokens import ApiToken
from surveys.refusal import Refusal
from surveys.studies import lifecycle, withdrawn_keys

_ACTOR = "restore"
_TAKEN_DOWN = "Took down the published report"


@dataclass(frozen=True)
class Facts:
    withdrawn: set[str] = field(default_factory=set)
    opted_out: set[str] = field(default_factory=set)
    purged_at: dict[str, datetime] = field(default_factory=dict)
    sent_at: dict[UUID, datetime | None] = field(default_factory=dict)
    invited_at: dict[str, datetime | None] = field(default_factory=dict)
    taken_down_at: dict[str, datetime] = field(default_factory=dict)
    links_revoked_at: dict[str, datetime | None] = field(default_factory=dict)
    log: set[tuple[int, datetime]] = field(default_factory=set)
    """The team and time of each entry."""
    roles: dict[tuple[int, int], int] = field(default_factory=dict)
    """By team and user."""
    tokens: set[str] = field(default_factory=set)
    open_invites: set[str] = field(default_factory=set)
    accounts: dict[tuple[int, datetime], User] = field(default_factory=dict)
    """By id and the time of joining."""
    second_factors: list[Authenticator] = field(default_factory=list)


def read() -> Facts:
    once_subscribed = Participant.objects.filter(invitations__isnull=False)
    return Facts(
        withdrawn=withdrawn_keys.remember(Response.objects.all()),
        opted_out=set(once_subscribed.filter(contact=None).values_list("key", flat=True)),
        purged_at=_last_logged(withdrawal.PURGED),
        sent_at=dict(Invitation.objects.exclude(sent_at=None).values_list("message_id", "sent_at")),
        invited_at=dict(TeamInvite.objects.exclude(mailed_at=None).values_list("key", "mailed_at")),
        taken_down_at=_last_logged(_TAKEN_DOWN),
        links_revoked_at=dict(ShareLink.objects.exclude(revoked_at=None).values_list("key", "revoked_at")),
        log=set(AuditEntry.objects.values_list("team", "at")),
        roles={(team, user): role for team, user, role in Membership.objects.values_list("team", "user", "role")},
        tokens=set(ApiToken.objects.values_list("digest", flat=True)),
        open_invites=set(TeamInvite.objects.filter(accepted_at=None).values_list("key", flat=True)),
        accounts={(user.pk, user.date_joined): user for user in User.objects.all()},
        second_factors=list(Authenticator.objects.all()),
    )


def _last_logged(what: str) -> dict[str, datetime]:
    """When this was last done to each study, by the study's secret."""
    entries = AuditEntry.objects.filter(what__startswith=what, study__isnull=False)
    return dict(entries.order_by().values_list("study__secret").annotate(Max("at")))


def apply(facts: Facts) -> None:
    """Repeat on the restored rows whatever was erased or revoked, and mark sent mail as sent."""
    _revoke_in_teams(facts)  # First, while the log is the backup's own.
    _stop_sharing(facts)
    _keep_passwords(facts)
    for pk, key in list(Participant.objects.values_list("pk", "key")):
        if key in facts.withdrawn:
            withdrawal.erase(Participant.objects.get(pk=pk), _ACTOR)
    for pk, message_id in list(Invitation.objects.filter(sent_at=None).values_list("pk", "message_id")):
        if sent_at := facts.sent_at.get(message_id):
            Invitation.objects.filter(pk=pk).update(state=Invitation.State.SENT, sent_at=sent_at, problem="")
    for key in facts.invited_at.keys() & TeamInvite.objects.filter(mailed_at=None).values_list("key", flat=True):
        TeamInvite.objects.filter(key=key).update(mailed_at=facts.invited_at[key], problem="")
    in_backup = _last_logged(withdrawal.PURGED)
    for study in Study.objects.filter(secret__in=facts.purged_at):
        if study.secret not in in_backup or in_backup[study.secret] < facts.purged_at[study.secret]:
            lifecycle.close_study(study, _ACTOR)
            withdrawal.remove_identities(study)
            AuditEntry.record(study, _ACTOR, f"{withdrawal.PURGED}, as was done after the backup.")
    for contact in Contact.objects.select_related("participant"):
        if contact.participant.key in facts.opted_out:
            invitations.opt_out(contact.participant)


def _revoke_in_teams(facts: Facts) -> None:
    """Members, tokens and invitations leave no row behind, so take away those that were not here any more.

    That is right only for a team that went on from the backup: one whose last logged change there was logged here too.
    """
    last_changes = AuditEntry.objects.order_by().values_list("team").annotate(Max("at"))
    continued = [team for team, at in last_changes if (team, at) in facts.log]
    for token in ApiToken.objects.filter(membership__team__in=continued):
        if token.digest not in facts.tokens:
            tokens.revoke(token, _ACTOR)
    for invite in TeamInvite.pending().filter(team__in=continued):
        if invite.key not in facts.open_invites:
            teams.revoke(invite, _ACTOR)
    # Owners come last, so that one who handed the team over can go.
    for member in Membership.objects.filter(team__in=continued).order_by("role", "pk"):
        with suppress(Refusal):  # The last owner stays.
            if role := facts.roles.get((member.team_id, member.user_id)):
                teams.set_role(member, Role(role), _ACTOR)
            else:
                teams.remove(member, _ACTOR)


def _keep_passwords(facts: Facts) -> None:
    """With their second factors. A backup in which someone signed in later than they did here has their newer ones."""
    for restored in User.objects.all():
        here = facts.accounts.get((restored.pk, restored.date_joined))
        if here and (here.last_login or here.date_joined) >= (restored.last_login or restored.date_joined):
            User.objects.filter(pk=here.pk).update(password=here.password, last_login=here.last_login)
            Authenticator.objects.filter(user=restored).delete()
            for factor in facts.second_factors:
                if factor.user_id == here.pk:
                    factor.pk = None
                    factor.save()


def _stop_sharing(facts: Facts) -> None:
    for key, revoked_at in facts.links_revoked_at.items():
        ShareLink.objects.filter(key=key, revoked_at=None).update(revoked_at=revoked_at)
    shown = Publication.objects.filter(current=True, study__secret__in=facts.taken_down_at)
    for report in shown.select_related("study"):
        if report.published_at and report.published_at < facts.taken_down_at[report.study.secret]:
            publications.take_down(report.study, report.pk, _ACTOR)
