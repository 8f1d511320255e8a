"""Doing jobs: teams in turn, by one rule for failures.

A `Refusal` ends a job. After any other error, or a worker's death, it is tried again until its attempts are used up.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from surveys.jobs import leases
from surveys.jobs.asking import ask, state_of
from surveys.jobs.leases import Lease, LeaseLost, NoLease
from surveys.models import Job, TeamOwned
from surveys.refusal import Refusal

LONGEST_PAUSE = timedelta(minutes=30)
WORKER_DIED = "The worker stopped each time it tried, perhaps for lack of memory."
FAULT = "Something went wrong. The worker's log has the details."

log = logging.getLogger(__name__)


class TryAgain(Exception):
    """A failure that is expected to pass, such as a server being down. Its message is for the user."""


def in_turn(**which: Any) -> Iterator[Lease]:
    """Claim the ready jobs that match, one by one until none is left: each team's oldest, then the next team's."""
    team_id = -1
    while True:
        jobs = leases.ready().filter(**which).order_by("team_id", "due_at", "pk")
        if not (lease := leases.claim(jobs.filter(team_id__gt=team_id)) or leases.claim(jobs)):
            return
        team_id = lease.job.team_id
        yield lease


def run(lease: Lease, *, limited: bool = True) -> None:
    """Make one attempt at a claimed job, and record how it ended."""
    job, kind = lease.job, lease.kind
    record = _records(kind.model).filter(pk=job.key).first() if kind.model else None
    if kind.model and record is None:
        return finish(lease)
    if kind.attempts and job.attempts > kind.attempts:
        return _give_up(lease, record, job.failure or WORKER_DIED)
    try:
        with suppress(LeaseLost), lease.kept(limited=limited):
            if job.failure:
                lease.renew(failure="")
            finish(lease, again_at=kind.work(record, lease) if record else kind.work())
    except Refusal as refusal:
        (_give_up if kind.attempts else _try_again)(lease, record, str(refusal))
    except TryAgain as reason:
        _try_again(lease, record, str(reason))
    except Exception:
        log.exception("The job '%s' failed", job)
        _try_again(lease, record, FAULT)


def _records(model: type[Model]) -> QuerySet[Any]:
    return model.available() if issubclass(model, TeamOwned) else model._default_manager.all()


def do_if_ready(name: str, record: Model) -> None:
    """Do the job in this process, as a worker would, unless one has it."""
    for lease in in_turn(kind=name, key=str(record.pk)):
        run(lease, limited=False)


@transaction.atomic
def take(name: str, record: Model) -> Lease:
    """Claim a new job for this process, which must `finish` it. If the process dies first, a worker takes it up."""
    return leases.grant(ask(name, record))


def catch_up(name: str, record: Model) -> bool:
    """Do the job here and now if it is due or has failed, whether or not a worker is at it too. Returns whether it was.

    Errors reach the caller. Only for kinds whose work ends in one call, and can run twice at once.
    """
    job = state_of(name, record)
    if not job.due_at and not job.failure:
        return False
    lease = NoLease(job)
    lease.kind.work(type(record)._default_manager.get(pk=record.pk), lease)
    with transaction.atomic():
        if unchanged := Job.objects.select_for_update().filter(pk=job.pk, requests=job.requests).first():
            finish(Lease(unchanged))
    return True


def _try_again(lease: Lease, record: Model | None, why: str) -> None:
    attempts = lease.job.attempts
    if attempts == lease.kind.attempts:
        return _give_up(lease, record, why)
    pause = min(lease.kind.pause * 2 ** min(attempts - 1, 20), LONGEST_PAUSE)
    return finish(lease, again_at=timezone.now() + pause, failure=why)


def _give_up(lease: Lease, record: Model | None, why: str) -> None:
    tell = lease.kind.on_failure
    if tell and lease.row.filter(requests=lease.job.requests).exists():
        tell(record, why)
    finish(lease, failure="" if tell or not record else why)


@transaction.atomic
def finish(lease: Lease, *, again_at: datetime | None = None, failure: str = "") -> None:
    """Release the job. If someone asked for it again meanwhile, it stays due."""
    if not (job := lease.row.select_for_update().first()):
        return
    if job.requests == lease.job.requests:
        job.due_at, job.asked_at, job.urgent = again_at, None, False
        job.attempts = job.attempts if again_at and failure else 0
    job.lease, job.leased_until, job.failure, job.written_at = None, None, failure, timezone.now()
    if job.due_at or job.failure or job.inputs is not None:
        job.save()
    else:
        job.delete()
