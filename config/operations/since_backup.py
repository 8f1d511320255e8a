"""What a restore must not undo: withdrawals, opt-outs, purges, and the sending of mail.

It is read before the rows are replaced, from tables that may be an earlier version's, so it names only columns that
every version has. It goes by random keys, since another installation's backup gives the same ids to other people.
"""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import Max

from surveys.fieldwork import invitations, withdrawal
from surveys.models import AuditEntry, Contact, Invitation, Participant, Response, Study, TeamInvite
from surveys.studies import lifecycle, withdrawn_keys

_ACTOR = "restore"


@dataclass(frozen=True)
class Facts:
    withdrawn: set[str] = field(default_factory=set)
    opted_out: set[str] = field(default_factory=set)
    purged_at: dict[str, datetime] = field(default_factory=dict)
    sent_at: dict[UUID, datetime | None] = field(default_factory=dict)
    invited_at: dict[str, datetime | None] = field(default_factory=dict)


def read() -> Facts:
    once_subscribed = Participant.objects.filter(invitations__isnull=False)
    return Facts(
        withdrawn=withdrawn_keys.remember(Response.objects.all()),
        opted_out=set(once_subscribed.filter(contact=None).values_list("key", flat=True)),
        purged_at=_last_purges(),
        sent_at=dict(Invitation.objects.exclude(sent_at=None).values_list("message_id", "sent_at")),
        invited_at=dict(TeamInvite.objects.exclude(mailed_at=None).values_list("key", "mailed_at")),
    )


def _last_purges() -> dict[str, datetime]:
    purges = AuditEntry.objects.filter(what__startswith=withdrawal.PURGED, study__isnull=False)
    return dict(purges.order_by().values_list("study__secret").annotate(Max("at")))


def apply(facts: Facts) -> None:
    """Repeat the withdrawals, opt-outs and purges on the restored rows, and mark sent mail as sent."""
    for pk, key in list(Participant.objects.values_list("pk", "key")):
        if key in facts.withdrawn:
            withdrawal.erase(Participant.objects.get(pk=pk), _ACTOR)
    for pk, message_id in list(Invitation.objects.filter(sent_at=None).values_list("pk", "message_id")):
        if sent_at := facts.sent_at.get(message_id):
            Invitation.objects.filter(pk=pk).update(state=Invitation.State.SENT, sent_at=sent_at, problem="")
    for key in facts.invited_at.keys() & TeamInvite.objects.filter(mailed_at=None).values_list("key", flat=True):
        TeamInvite.objects.filter(key=key).update(mailed_at=facts.invited_at[key], problem="")
    in_backup = _last_purges()
    for study in Study.objects.filter(secret__in=facts.purged_at):
        if study.secret not in in_backup or in_backup[study.secret] < facts.purged_at[study.secret]:
            lifecycle.close_study(study, _ACTOR)
            withdrawal.remove_identities(study)
            AuditEntry.record(study, _ACTOR, f"{withdrawal.PURGED}, as was done after the backup.")
    for contact in Contact.objects.select_related("participant"):
        if contact.participant.key in facts.opted_out:
            invitations.opt_out(contact.participant)
