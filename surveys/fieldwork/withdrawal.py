"""Erasing one person's data, and purging what identifies everyone."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import transaction

from surveys import jobs
from surveys.fieldwork import allocation, invitations, pay, progress
from surveys.models import (
    AuditEntry,
    Block,
    Contact,
    Event,
    Invitation,
    Participant,
    PendingWork,
    Response,
    Status,
    Study,
    Trial,
    short_transactions,
)
from surveys.models.participants import SpentSubmission
from surveys.models.short_transactions import short_transaction
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.signals import erased
from surveys.studies.setup import setup_of

_KEPT = (
    *("id", "study_id", "participant_id", "wave", "rating", "kind", "source", "batch_id", "revision_id", "language"),
    *("started_at", "submission_id", "code", "pay_status"),
)
"""What pays a person and keeps them from entering again. Any other field, a future one too, is erased."""
PURGED = "Purged contact details and platform ids"
"""How a purge's audit entry begins, in every version. A restore finds purges by it."""


@transaction.atomic
def erase(participant: Participant, actor: Any) -> None:
    """Remove a person's answers, scores, events and contact details from every wave and rating."""
    responses = participant.responses.exclude(status=Status.WITHDRAWN).order_by("wave", "rating").select_for_update()
    # A wave may have started while the first one's lock was awaited, so read again once it is held.
    if not list(responses) or not (locked := list(responses.all())):
        return
    for response in locked:
        response.included, response.reserved_until = False, None
    allocation.settle(locked)
    for response in locked:
        kept = {name: getattr(response, name) for name in _KEPT}
        Response(**kept, status=Status.WITHDRAWN, status_before_withdrawal=response.status).save(force_update=True)
    Participant.objects.filter(pk=participant.pk).update(group=None)
    Block.objects.filter(response__in=locked).delete()
    Trial.objects.filter(response__in=locked).delete()
    Event.objects.filter(response__in=locked).delete()
    Contact.objects.filter(participant=participant).delete()
    participant.invitations.all().delete()
    study = participant.study
    erased.send(Participant, study=study, response_ids=[response.pk for response in locked])
    PendingWork.objects.bulk_create(PendingWork(study=study, response_id=response.pk) for response in locked)
    AuditEntry.record(study, actor, f"Erased the data of {participant}.")


@transaction.atomic
def purge_identities(study: Study, actor: Any, *, unpaid: int = 0) -> None:
    """Remove all contact details, platform ids and personal codes. The answers stay. A job does it in a large study.

    `unpaid` is how many finished responses the researcher has agreed to leave without a pay decision.
    """
    if Study.objects.select_for_update(no_key=True).get(pk=study.pk).state != Study.State.CLOSED:
        raise Refusal("Close the study first: while it is open, platform ids keep people from entering twice.")
    answering = study.responses.filter(progress.recently_active(study), status=Status.STARTED)
    if answering.exclude(participant__platform_id="").exists():
        raise Refusal("Someone is still answering, and could not be paid without their id. Purge once they are done.")
    if (waiting := pay.count_unpaid(setup_of(study))) > unpaid:
        raise Refusal(
            f"{counted(waiting, 'finished response')} could no longer be paid for. Pay first, or confirm that."
        )
    if short_transactions.are_few(study.participants.all()):
        remove_identities(study)
    else:
        jobs.ask("purge", study)
    AuditEntry.record(study, actor, f"{PURGED}, with {waiting} not marked as paid.")


@jobs.kind("purge", Study, attempts=None)
def _purge(study: Study, lease: jobs.Lease) -> None:
    remove_identities(study, partial(lease.report, "Purging"))


def remove_identities(study: Study, report: Callable[[int], None] = lambda _: None) -> None:
    """The purge itself, without its checks."""
    for people in short_transactions.batches(study.participants.all(), report):
        with short_transaction():
            responses = short_transactions.locked(Response.objects.filter(participant__in=people))
            responses.exclude(submission_id="", code="").update(submission_id="", code="")
            people.exclude(platform_id="").update(platform_id="")
            SpentSubmission.objects.filter(participant__in=people).delete()
            Contact.objects.filter(participant__in=people).delete()
            unsent = Invitation.objects.filter(participant__in=people, state__in=invitations.UNSENT)
            unsent.update(state=Invitation.State.CANCELLED, problem="Contact details were purged.")
    with transaction.atomic():
        study.reconciliations.defer("mismatches").delete()
        erased.send(Study, study=study, response_ids=[])
        PendingWork.objects.create(study=study)
