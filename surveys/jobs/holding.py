"""Keeping jobs back until someone decides. The scheduler adds no job for a record that has one, due or not."""

from typing import Any

from django.db.models import CharField, QuerySet
from django.db.models.functions import Cast

from surveys.jobs.kinds import KINDS
from surveys.models import Job

_HELD = "Held"


def hold(name: str, records: QuerySet[Any]) -> None:
    """Keep these records' jobs from running. Use it for a kind that the scheduler finds, while no worker runs."""
    _jobs(name, records).delete()
    jobs = (Job(kind=name, key=pk, queue=KINDS[name].queue, step=_HELD) for pk in records.values_list("pk", flat=True))
    Job.objects.bulk_create(jobs, batch_size=500)


def held(name: str, records: QuerySet[Any]) -> QuerySet[Any]:
    keys = Job.objects.filter(kind=name, step=_HELD).values("key")
    return records.alias(job_key=Cast("pk", CharField())).filter(job_key__in=keys)


def release(name: str) -> None:
    Job.objects.filter(kind=name, step=_HELD).delete()


def _jobs(name: str, records: QuerySet[Any]) -> QuerySet[Job]:
    return Job.objects.filter(kind=name, key__in=records.values_list(Cast("pk", CharField())))
