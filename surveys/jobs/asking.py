"""Making a job due, and seeing how far it is."""

from functools import reduce
from typing import Any

from django.db import transaction
from django.db.models import CharField, Model, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from surveys.jobs.kinds import KINDS
from surveys.models import Job, Study


@transaction.atomic
def ask(name: str, record: Model, *, urgent: bool = False, queue: str = "") -> Job:
    """Have a worker do the job. Requests that are still waiting are met together; one that is running runs again.

    An `urgent` request does not wait for quiet. `queue` overrides the kind's own.
    """
    job, kind, now = _locked(name, record), KINDS[name], timezone.now()
    job.asked_at = min(job.asked_at or now, now)
    job.urgent |= urgent
    job.due_at = job.asked_at if job.urgent else min(now + kind.quiet, job.asked_at + kind.longest_wait)
    job.queue, job.requests, job.attempts, job.written_at = queue or kind.queue, job.requests + 1, 0, now
    job.save()
    return job


@transaction.atomic
def ask_if_changed(name: str, study: Study, inputs: dict[str, Any]) -> None:
    """Ask if `inputs`, which are JSON, differ from last time. The first call only notes them."""
    job = _locked(name, study)
    if job.inputs != inputs:
        Job.objects.filter(pk=job.pk).update(inputs=inputs)
        if job.inputs is not None:
            ask(name, study)


def end_pauses(name: str, records: QuerySet[Any]) -> None:
    """Have the records' jobs that wait after a failed attempt tried again now."""
    keys, now = records.values_list(Cast("pk", CharField())), timezone.now()
    paused = Job.objects.filter(kind=name, key__in=keys, due_at__gt=now).exclude(failure="")
    paused.update(due_at=now, written_at=now)


def state_of(name: str, record: Model) -> Job:
    """The job, or a blank one if there is nothing to do."""
    return Job.objects.filter(kind=name, key=str(record.pk)).first() or Job()


def _locked(name: str, record: Model) -> Job:
    new = {"queue": KINDS[name].queue, "team_id": _team_id(record)}
    new["study_id"] = record.pk if isinstance(record, Study) else None
    return Job.objects.select_for_update().get_or_create(kind=name, key=str(record.pk), defaults=new)[0]


def _team_id(record: Model) -> Any:
    path = getattr(record, "team_path", None)
    if path == "pk":
        return record.pk
    return reduce(getattr, f"{path}_id".split("__"), record) if path else 0
