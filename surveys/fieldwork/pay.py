"""Who has earned their pay. It never depends on whether their answers are analysed."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Avg, F, Q, QuerySet, StdDev

from surveys.definitions import platforms
from surveys.fieldwork import careless
from surveys.models import AuditEntry, Response, Status, Study, short_transactions
from surveys.models.studies import flow_of
from surveys.studies.setup import Setup

FINISHED = Q(status=Status.COMPLETE) | Q(status_before_withdrawal=Status.COMPLETE)


def has_finished(response: Response) -> bool:
    return Status.COMPLETE in (response.status, response.status_before_withdrawal)


def recruited(study: Study, wave: int) -> QuerySet[Response]:
    """Everyone who came through the pages, pilots included: they are paid too. Rating again is not paid."""
    responses = Response.objects.filter(study=study, wave=wave, rating=1, source=Response.Source.PAGE)
    return responses.select_related("participant").order_by(F("finished_at").asc(nulls_last=True), "pk")


def awaiting_approval(setup: Setup, wave: int) -> QuerySet[Response]:
    waiting = recruited(setup.study, wave).filter(FINISHED, pay_status=Response.Pay.UNDECIDED)
    if platforms.platform_of(setup.recruitment).needs_id:
        return waiting.exclude(participant__platform_id="")
    return waiting.exclude(participant__platform_id="", code="")


def finished_but_returned(study: Study, wave: int) -> QuerySet[Response]:
    """The people who finished, but whose submission the platform will not approve."""
    return recruited(study, wave).filter(FINISHED, pay_status=Response.Pay.RETURNED)


def count_unpaid(setup: Setup) -> int:
    """The finished responses of every wave that are still to be paid for, and that say whom to pay."""
    waves = setup.study.responses.order_by().values_list("wave", flat=True).distinct()
    returned = (finished_but_returned(setup.study, wave).exclude(participant__platform_id="") for wave in waves)
    return sum(rows.count() for rows in (*returned, *(awaiting_approval(setup, wave) for wave in waves)))


def approval_id(setup: Setup, response: Response) -> str:
    """What the platform's bulk approval takes. Empty if the link did not carry it."""
    if platforms.platform_of(setup.recruitment).approves_submissions:
        return response.submission_id
    return response.participant.platform_id or response.code


def grounds_for_rejection(setup: Setup, wave: int) -> list[tuple[Response, str]]:
    """What could support a rejection on Prolific. The study's own rules for careless answers play no part."""
    finished = recruited(setup.study, wave).filter(status=Status.COMPLETE)
    timed = Q(kind=setup.study.main_kind)
    time = finished.filter(timed).aggregate(mean=Avg("seconds"), sd=StdDev("seconds"))
    too_fast = (time["mean"] or 0) - 3 * (time["sd"] or 0)
    revisions = setup.study.revisions.values_list("pk", flat=True)
    with_checks = [pk for pk in revisions if any(page.checks for page in flow_of(pk).asks.values())]
    possible = finished.filter(Q(revision__in=with_checks) | timed & Q(seconds__lt=too_fast))
    found = []
    for response in possible.prefetch_related("blocks").iterator(short_transactions.ROWS):
        failed = careless.count_failed_checks(response)
        if failed >= (1 if (response.flow.minutes or 5) < 5 else 2):
            found.append((response, f"Failed attention checks: {failed}."))
        elif response.kind == setup.study.main_kind and response.seconds is not None and response.seconds < too_fast:
            found.append((response, "Three standard deviations faster than the mean."))
    return found


@transaction.atomic
def approve(study: Study, response_ids: Iterable[int], actor: Any) -> int:
    """Mark responses as approved.

    A decision made since the list was drawn, in another tab or by a colleague, stands.
    """
    undecided = short_transactions.locked(
        study.responses.filter(pk__in=response_ids, pay_status=Response.Pay.UNDECIDED)
    )
    return set_status(study, undecided.values_list("pk", flat=True), Response.Pay.APPROVED, actor)


@transaction.atomic
def set_status(study: Study, response_ids: Iterable[int], status: str, actor: Any) -> int:
    changed = study.responses.filter(pk__in=response_ids).exclude(pay_status=status).update(pay_status=status)
    if changed:
        AuditEntry.record(study, actor, f"Set the pay status of {changed} to {Response.Pay(status).label.lower()}.")
    return changed
