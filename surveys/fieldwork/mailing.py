"""Sending the retest messages that are due: each once, in the participant's daytime."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.utils import timezone

from surveys import jobs
from surveys.fieldwork import retest
from surveys.fieldwork.pages import words_in
from surveys.jobs import mail
from surveys.models import Contact, Invitation, Status
from surveys.studies.setup import setup_of

MORNING, EVENING = time(9), time(19)


def waiting() -> QuerySet[Invitation]:
    return Invitation.available().filter(state=Invitation.State.WAITING, due_at__lte=timezone.now())


def _due() -> QuerySet[Invitation]:
    """Without a mail server or a public address, messages stay waiting."""
    return waiting().none() if mail.obstacle() else waiting()


@jobs.kind("retest mail", Invitation, find=_due, **mail.SETTINGS)
def _send_or_put_off(invitation: Invitation, _lease: jobs.Lease) -> datetime | None:
    participant, row = invitation.participant, _due().filter(pk=invitation.pk)
    jobs.catch_up("rescheduling", participant.study)
    if not row.exists():
        return None
    contact, now = Contact.objects.filter(participant=participant).first(), timezone.now()
    closes = retest.window(setup_of(participant.study).retest, invitation.completed_at, invitation.wave).closes
    if not contact or _is_needless(invitation):
        row.update(state=Invitation.State.CANCELLED, problem="")
    elif now >= closes:
        row.update(state=Invitation.State.FAILED, problem="The wave closed before this could be sent.")
    elif (later := _earliest(invitation, ZoneInfo(contact.time_zone), now)) > now:
        return later
    else:
        _send(invitation, contact, closes)
    return None


def _is_needless(invitation: Invitation) -> bool:
    """The person has done the wave, or has had its reminder."""
    person, wave = invitation.participant, invitation.wave
    reminder = person.invitations.filter(wave=wave, purpose=Invitation.Purpose.REMINDER, state=Invitation.State.SENT)
    return reminder.exists() or person.responses.filter(wave__gte=wave).exclude(status=Status.STARTED).exists()


def _earliest(invitation: Invitation, zone: ZoneInfo, now: datetime) -> datetime:
    earliest = now
    if invitation.purpose == Invitation.Purpose.REMINDER:
        # After an outage, a reminder must not arrive with, or before, its invitation. It stands in for a failed one.
        first = invitation.participant.invitations.filter(
            wave=invitation.wave, purpose=Invitation.Purpose.INVITATION
        ).first()
        if first and first.state in (Invitation.State.WAITING, Invitation.State.SENT):
            earliest = max(now, (first.sent_at or now) + timedelta(hours=12))
    local = earliest.astimezone(zone)
    if MORNING <= local.time() < EVENING:
        return earliest
    return datetime.combine(local.date() + timedelta(days=local.time() >= EVENING), MORNING, zone)


def _send(invitation: Invitation, contact: Contact, closes: datetime) -> None:
    row = Invitation.objects.filter(pk=invitation.pk)
    try:
        mail.send(_message(invitation, contact, closes))
    except mail.NotSent as problem:
        state = Invitation.State.FAILED if problem.for_good else Invitation.State.WAITING
        row.filter(state=Invitation.State.WAITING).update(state=state, problem=str(problem))
        if not problem.for_good:
            raise
    else:
        row.update(state=Invitation.State.SENT, sent_at=timezone.now(), problem="")


def _message(invitation: Invitation, contact: Contact, closes: datetime) -> EmailMessage:
    first = invitation.participant.responses.get(wave=1)
    words, link = words_in(first.revision_id, first.language), invitation.participant.personal_link
    title, until = words.long["title"], retest.in_zone(closes, contact.time_zone)
    paragraphs = [
        words.phrase("invitation_text", date=until, title=title),
        link,
        f"{words.phrase('opt_out')}:\n{link}opt-out/",
    ]
    return EmailMessage(
        " ".join(words.phrase(f"{invitation.purpose}_subject", title=title).split()),
        "\n\n".join(paragraphs),
        to=[contact.email],
        headers={
            "Message-ID": mail.message_id(invitation.message_id),
            "List-Unsubscribe": f"<{link}opt-out/>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        },
    )
