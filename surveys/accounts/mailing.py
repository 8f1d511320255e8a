"""Mailing invitations to join a team."""

from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from surveys import jobs
from surveys.jobs import mail
from surveys.models import TeamInvite


def waiting() -> QuerySet[TeamInvite]:
    return TeamInvite.pending().filter(mailed_at=None, mail_failed=False).exclude(email="")


def _due() -> QuerySet[TeamInvite]:
    return waiting().none() if mail.obstacle() else waiting()


@jobs.kind("team invitation", TeamInvite, find=_due, **mail.SETTINGS)
def _send(invitation: TeamInvite, _lease: jobs.Lease) -> None:
    if not (row := _due().filter(pk=invitation.pk)).exists():
        return
    subject = " ".join(f"Join {invitation.team} on Clarimeter".split())
    body = render_to_string("account/email/join.txt", {"invitation": invitation})
    headers = {"Message-ID": mail.message_id(f"join-{invitation.pk}-{invitation.created_at:%Y%m%d%H%M%S%f}")}
    try:
        mail.send(EmailMessage(subject, body, to=[invitation.email], headers=headers))
    except mail.NotSent as problem:
        row.update(problem=str(problem), mail_failed=problem.for_good)
        if not problem.for_good:
            raise
    else:
        row.update(mailed_at=timezone.now(), problem="")
