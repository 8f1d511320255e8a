"""Which retest messages a person gets, and when each is due."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from surveys import jobs
from surveys.definitions import platforms
from surveys.definitions.settings import Retest
from surveys.fieldwork import sqlite_log
from surveys.fieldwork.retest import delay
from surveys.jobs import mail
from surveys.models import AuditEntry, Contact, Invitation, Participant, Response, Status, Study
from surveys.studies.setup import Setup, setup_of

UNSENT = (Invitation.State.WAITING, Invitation.State.FAILED)


def wants_mail(setup: Setup) -> bool:
    return setup.retest.waves > 1 and setup.retest.by_mail and platforms.platform_of(setup.recruitment).allows_contact


def asks_for_contact(setup: Setup) -> bool:
    """Whether the receipt asks for a mail address. It never does while no invitation could be sent."""
    return wants_mail(setup) and not mail.obstacle()


def _timetable(settings: Retest) -> dict[tuple[int, str], timedelta]:
    """Each message's delay after the person's first completion."""
    after_opening: dict[str, int] = {Invitation.Purpose.INVITATION: 0}
    if 0 < settings.reminder_days < settings.window_days:
        after_opening[Invitation.Purpose.REMINDER] = settings.reminder_days
    return {
        (wave, purpose): delay(settings, wave) + timedelta(days=days)
        for wave in range(2, settings.waves + 1)
        for purpose, days in after_opening.items()
        if settings.by_mail
    }


def _add_missing(settings: Retest, completions: Iterable[tuple[int, datetime | None]]) -> None:
    timetable = _timetable(settings)
    rows = (
        Invitation(participant_id=person, wave=wave, purpose=purpose, completed_at=completed, due_at=completed + wait)
        for person, completed in completions
        for (wave, purpose), wait in timetable.items()
        if completed
    )
    Invitation.objects.bulk_create(rows, ignore_conflicts=True, batch_size=500)


@transaction.atomic
def subscribe(setup: Setup, participant: Participant, email: str, time_zone: str) -> None:
    first = Response.objects.select_for_update().get(participant=participant, wave=1)
    if first.status != Status.COMPLETE:
        return
    Contact.objects.update_or_create(participant=participant, defaults={"email": email, "time_zone": time_zone})
    participant.invitations.filter(state__in=[Invitation.State.FAILED, Invitation.State.CANCELLED]).delete()
    _add_missing(setup.retest, [(participant.pk, first.finished_at)])


@transaction.atomic
def opt_out(participant: Participant) -> None:
    Contact.objects.filter(participant=participant).delete()
    participant.invitations.filter(state__in=UNSENT).update(state=Invitation.State.CANCELLED, problem="Opted out.")
    sqlite_log.empty_after_commit(study=participant.study)


@jobs.kind("rescheduling", Study, queue="mail", attempts=None)
@transaction.atomic
def _reschedule(study: Study, _lease: jobs.Lease) -> None:
    """Move what has not been sent to the study's current schedule."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    settings = setup_of(study).retest
    unwanted = unsent = Invitation.objects.filter(participant__study=study, state__in=UNSENT)
    for (wave, purpose), wait in _timetable(settings).items():
        unsent.filter(wave=wave, purpose=purpose).update(
            due_at=F("completed_at") + wait, state=Invitation.State.WAITING
        )
        unwanted = unwanted.exclude(wave=wave, purpose=purpose)
    unwanted.delete()
    subscribed = study.responses.filter(wave=1, status=Status.COMPLETE, participant__contact__isnull=False)
    _add_missing(settings, subscribed.values_list("participant_id", "finished_at"))


def undelivered(study: Study) -> QuerySet[Invitation]:
    """The messages that have failed, or that wait after an attempt that did."""
    return Invitation.objects.filter(participant__study=study, state__in=UNSENT).exclude(problem="")


def worth_trying_again(study: Study) -> QuerySet[Invitation]:
    """The failed messages whose wave has not closed."""
    settings, still_open = setup_of(study).retest, Q(pk__in=[])
    for wave in range(2, settings.waves + 1):
        earliest = timezone.now() - delay(settings, wave) - timedelta(days=settings.window_days)
        still_open |= Q(wave=wave, completed_at__gt=earliest)
    return undelivered(study).filter(still_open)


@transaction.atomic
def try_again(study: Study, actor: Any) -> int:
    messages = worth_trying_again(study)
    jobs.end_pauses("retest mail", messages)
    if count := messages.update(state=Invitation.State.WAITING):
        AuditEntry.record(study, actor, "Asked for failed messages to be tried again.")
    return count
