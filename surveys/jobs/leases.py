"""One process's hold on a job. It lapses unless it is renewed, so a dead worker loses nothing."""

import faulthandler
import logging
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from surveys.jobs.kinds import KINDS
from surveys.models import Job

SECONDS_BETWEEN_REPORTS = 0.5

log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """Another process has taken the job over, or has finished it."""


def ready() -> QuerySet[Job]:
    """The jobs that are due, and that nobody holds."""
    now = timezone.now()
    return Job.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now), due_at__lte=now, kind__in=KINDS)


@transaction.atomic
def claim(jobs: QuerySet[Job]) -> "Lease | None":
    """Take the first of these ready jobs. Of several workers, one wins."""
    job = jobs.select_for_update(skip_locked=True).first()
    return grant(job) if job else None


def grant(job: Job) -> "Lease":
    """Lease a job whose row this transaction has locked."""
    now = job.written_at = timezone.now()
    job.lease, job.leased_until = uuid.uuid4(), now + KINDS[job.kind].lease
    job.asked_at, job.urgent, job.step, job.percent = None, False, "Starting", 0
    job.attempts += 1
    job.save()
    return Lease(job)


class Lease:
    def __init__(self, job: Job) -> None:
        self.job, self.kind = job, KINDS[job.kind]
        self._reported_at = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        """A query for the job, which finds nothing once the lease is lost."""
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    def renew(self, **changes: Any) -> None:
        """Extend the lease, or raise `LeaseLost`.

        A transaction that calls this commits only while the job is its own.
        """
        now = timezone.now()
        if not self.row.update(**{"leased_until": now + self.kind.lease, "written_at": now} | changes):
            raise LeaseLost

    def report(self, step: str, percent: int) -> None:
        """Show progress. Not every call is written, since on SQLite participants wait for the one writer."""
        if step != self.job.step or time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self.job.step, self._reported_at = step, time.monotonic()
            self.renew(step=step[:200], percent=percent)

    @contextmanager
    def kept(self, *, limited: bool) -> Iterator[None]:
        """Keep renewing the lease from a thread. If `limited`, work that passes its time limit ends this process.

        Nothing else stops a library in the middle of a call. The supervisor starts a new worker.
        """
        limit = self.kind.time_limit.total_seconds() if limited else float("inf")
        ended = Event()
        Thread(target=self._keep, args=[ended, time.monotonic() + limit], daemon=True).start()
        if limited:  # This timer works even while a library stops Python's threads.
            faulthandler.dump_traceback_later(limit + self.kind.lease.total_seconds(), exit=True, file=2)
        try:
            yield
        finally:
            ended.set()
            faulthandler.cancel_dump_traceback_later()

    def _keep(self, ended: Event, deadline: float) -> None:
        while not ended.wait(min(self.kind.lease.total_seconds() / 3, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                self._end_process()
            with suppress(Error, LeaseLost):
                self.renew()
            connection.close()

    def _end_process(self) -> None:
        log.error("The job '%s' passed its time limit. Ending this worker.", self.job)
        why = f"It was stopped at its time limit of {self.kind.time_limit.total_seconds() / 60:g} minutes."
        with suppress(Error, LeaseLost):
            self.renew(failure=why, attempts=self.kind.attempts or self.job.attempts)
        os._exit(1)


class NoLease(Lease):
    """For work that is done beside any worker, without claiming it."""

    def renew(self, **changes: Any) -> None:
        pass
