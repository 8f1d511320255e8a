"""When each of a study's jobs is due, and how a worker claims one. A claim lapses, so a dead worker loses nothing."""

import logging
import sys
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import Case, F, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from analysis.models.results import Job
from surveys.refusal import Refusal

REPORTING = (Job.Kind.SUMMARY, Job.Kind.VALIDATION)

QUIET = timedelta(seconds=30)
LONGEST_WAIT = timedelta(minutes=10)
CLAIM = timedelta(seconds=20)
"""Renewed at every step. If a step outlasts it, a second worker repeats the job, which is harmless."""
MOST_ATTEMPTS = 4

REST = 60
"""Seconds without a summary for each second of CPU that one took."""
CREDIT = timedelta(seconds=90)
"""How much rest a summary may put off, outside a rush, so that a lone submission shows at once."""
LULL = timedelta(seconds=3)
FEW_CHANGES = 2

log = logging.getLogger(__name__)


def prepare(study_id: int) -> None:
    Job.objects.bulk_create([Job(study_id=study_id, kind=kind) for kind in Job.Kind], ignore_conflicts=True)


def note_changes(study_id: int, count: int) -> None:
    _make_due(study_id, REPORTING, changes=F("changes") + count, changed_at=timezone.now())


def request(study_id: int, *kinds: str) -> None:
    """Have these jobs done next, without waiting for quiet."""
    prepare(study_id)
    _make_due(study_id, kinds, requests=F("requests") + 1)


@transaction.atomic
def _make_due(study_id: int, kinds: Sequence[str], **fields: object) -> None:
    rows = Job.objects.filter(study_id=study_id, kind__in=kinds)
    list(rows.order_by("pk").select_for_update().values_list("pk"))  # Locked in one order, against deadlock.
    rows.update(due_since=Coalesce("due_since", Value(timezone.now())), **fields)


def due_summaries() -> QuerySet[Job]:
    now = timezone.now()
    calm = Q(changed_at__lte=now - LULL) | Q(changes__lte=F("done") + FEW_CHANGES)
    asked = Q(requests__gt=0)
    ready = asked | Q(rested_at__lte=now) | calm & Q(rested_at__lte=now + CREDIT)
    return _unclaimed().filter(ready, kind=Job.Kind.SUMMARY)


def due_analyses() -> QuerySet[Job]:
    now = timezone.now()
    ready = Q(requests__gt=0) | Q(changed_at__lte=now - QUIET) | Q(due_since__lte=now - LONGEST_WAIT)
    return _unclaimed().filter(ready, kind=Job.Kind.VALIDATION)


def _unclaimed() -> QuerySet[Job]:
    free = Q(claimed_until=None) | Q(claimed_until__lte=timezone.now())
    return Job.objects.filter(free, due_since__isnull=False).order_by("-requests", "due_since", "pk")


def claim(job: Job) -> bool:
    claimed = {"claimed_until": timezone.now() + CLAIM, "attempts": F("attempts") + 1, "step": "Starting", "percent": 0}
    return bool(_unclaimed().filter(pk=job.pk, done=job.done).update(**claimed))


def report(job: Job, step: str, percent: int) -> None:
    """Show progress and renew the claim, if there is one."""
    Job.objects.filter(pk=job.pk, claimed_until__isnull=False).update(
        step=step[:200], percent=percent, claimed_until=timezone.now() + CLAIM
    )


def perform(job: Job, work: Callable[[Job], object]) -> None:
    """Do the work for every change noted so far."""
    job.refresh_from_db()
    job.study.refresh_from_db()  # After the count of changes, so that none is counted but unread.
    began, clock, modules = timezone.now(), time.process_time(), len(sys.modules)
    work(job)
    # Loading a library is slow, and says nothing about what the next time will cost.
    seconds = time.process_time() - clock if len(sys.modules) == modules else 0
    # Studies that are in a rush together share one allowance.
    resting = Job.objects.filter(kind=job.kind, due_since__isnull=False, rested_at__gt=began).exclude(pk=job.pk)
    rest = timedelta(seconds=seconds * REST * (1 + resting.count()))
    _finish(job, "", rested_at=max(job.rested_at, began) + min(rest, LONGEST_WAIT))


def attempt(job: Job, work: Callable[[Job], object]) -> None:
    """Claim the job and do it. A failure is kept for the dashboard, and tried again after the next change."""
    if not claim(job):
        return
    if job.attempts >= MOST_ATTEMPTS:
        _finish(job, "The worker stopped each time it tried, perhaps for lack of memory.")
        return
    try:
        work(job)
    except (DatabaseError, InterfaceError):
        raise  # The claim lapses, and the job is taken up again.
    except Refusal as refusal:
        _finish(job, str(refusal))
    except Exception:
        log.exception("%s failed", job)
        _finish(job, "Something went wrong in the analysis. The worker's log has the details.")


def _finish(job: Job, failure: str, **fields: object) -> None:
    caught_up = Q(changes=job.changes, requests=job.requests)
    Job.objects.filter(pk=job.pk, done__lte=job.changes).update(
        done=job.changes,
        due_since=Case(When(caught_up, then=None), default=Value(timezone.now())),
        requests=Case(When(requests=job.requests, then=0), default=F("requests"), output_field=IntegerField()),
        claimed_until=None,
        attempts=0,
        failure=failure,
        **fields,
    )
