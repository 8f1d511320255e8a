"""What the scheduler does every second: add the jobs that nobody asks for, and see which queues have work."""

import time
from datetime import timedelta

from django.db.models import CharField, Exists, F, Min, OuterRef
from django.db.models.functions import Cast
from django.utils import timezone

from surveys.jobs import leases
from surveys.jobs.kinds import KINDS, JobKind
from surveys.models import Job, Study, prepared

CLOCKS_AGREE_WITHIN = timedelta(seconds=5)
_ANY_TIMED_JOB = prepared.Query(lambda: Job.objects.filter(due_at__isnull=False).values_list("pk")[:1])
"""Building a query costs more than running it, so an idle scheduler asks this one and builds no other."""


class Timetable:
    """When each recurring kind was last looked for, by a clock that cannot be set."""

    def __init__(self) -> None:
        self._next: dict[str, float] = {}

    def add_due_jobs(self) -> None:
        if _ANY_TIMED_JOB.rows():
            _follow_clock()
        for kind in KINDS.values():
            if kind.every and time.monotonic() >= self._next.get(kind.name, 0):
                self._next[kind.name] = time.monotonic() + kind.every
                _add(kind)


def waiting() -> dict[str, timedelta]:
    """For each queue with a job that could start now, how long the oldest has been due."""
    if not _ANY_TIMED_JOB.rows():
        return {}
    oldest = leases.ready().values_list("queue").annotate(Min("due_at"))
    return {queue: timezone.now() - due_at for queue, due_at in oldest}


def _add(kind: JobKind) -> None:
    if kind.model and kind.find:
        if (records := kind.find()).query.is_empty():
            return
        has_job = Job.objects.filter(kind=kind.name, key=Cast(OuterRef("pk"), CharField()))
        found = list(records.filter(~Exists(has_job)).order_by("pk").values_list("pk", records.model.team_path))
    else:
        found = [("", 0)] if not kind.find or kind.find().exists() else []
    common = {"kind": kind.name, "queue": kind.queue, "due_at": timezone.now()}
    new = [Job(key=pk, team_id=team, study_id=pk if kind.model is Study else None, **common) for pk, team in found]
    Job.objects.bulk_create(new, ignore_conflicts=True, batch_size=500)


def _follow_clock() -> None:
    """When the clock has been set back, move each job's times back too, so that no wait or lease grows."""
    now = timezone.now()
    ahead = Job.objects.filter(written_at__gt=now + CLOCKS_AGREE_WITHIN)
    for written_at in set(ahead.values_list("written_at", flat=True)):
        times = {name: F(name) - (written_at - now) for name in ("due_at", "asked_at", "leased_until")}
        Job.objects.filter(written_at=written_at).update(written_at=now, **times)
