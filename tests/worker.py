"""The scheduler and the workers, in the test's own process."""

from django.utils import timezone

from surveys.jobs import running, scheduling
from surveys.jobs.kinds import KINDS
from surveys.models import Job


def attempts(*kinds):
    scheduling.Timetable().add_due_jobs()
    for lease in running.in_turn(**({"kind__in": kinds} if kinds else {})):
        running.run(lease)
        yield lease.job.kind


def do_jobs(*kinds):
    """Do the jobs that are ready, of these kinds or of all. Returns the kinds done, in order."""
    return list(attempts(*kinds))


def do_one_job(kind):
    """Returns whether there was one."""
    return bool(next(attempts(kind), None))


def skip_pauses(kind):
    """Do the job through all its attempts, without waiting between them."""
    for _ in range(KINDS[kind].attempts):
        Job.objects.filter(kind=kind).exclude(due_at=None).update(due_at=timezone.now())
        do_jobs(kind)
