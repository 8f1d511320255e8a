"""Doing a study's jobs: in turn on a worker, or all at once for a command."""

import time
from collections.abc import Callable, Sequence

from django.db.models import Q, QuerySet

from analysis.models.results import Job
from analysis.runs import jobs, scoring
from surveys.fieldwork.screening import rescreen
from surveys.models import Response, Study, SystemVersion
from surveys.studies import revisions

LARGE = 5000
"""With more responses than this, a summary would hold up scoring, so it goes to the heavy queue."""


def do_quick_work() -> None:
    scoring.score_due()
    ends = time.monotonic() + scoring.TURN_SECONDS
    for job in jobs.due_summaries():
        if time.monotonic() < ends and not _is_large(job):
            jobs.attempt(job, do)


def do_heavy_work() -> None:
    """Large summaries, then one analysis, so that imports and downloads get their turn."""
    for job in jobs.due_summaries():
        if _is_large(job):
            jobs.attempt(job, do)
    for job in jobs.due_analyses()[:1]:
        jobs.attempt(job, do)


def catch_up(study: Study, *kinds: str) -> None:
    """Do those of the jobs that are behind, here and now, whether or not a worker is at them too."""
    for other in _of_the_same_systems(study):  # The report quotes the previous version.
        _catch_up(other, [kind for kind in kinds if kind != Job.Kind.VALIDATION])
    _catch_up(study, kinds)


def _of_the_same_systems(study: Study) -> QuerySet[Study]:
    from analysis.systems.ratings import studies_of  # That module reads results through `runs`, which imports this one.

    systems = SystemVersion.objects.filter(Q(studies=study) | Q(conditions__study=study)).values("system_id")
    return studies_of(SystemVersion.objects.filter(system_id__in=systems)).exclude(pk=study.pk).order_by("pk")


def _catch_up(study: Study, kinds: Sequence[str]) -> None:
    rescreen(study)
    scoring.score_study(study.pk)
    wanted = Job.objects.filter(study=study).exclude(due_since=None, failure="")
    for kind in kinds:
        for job in wanted.filter(kind=kind):
            do(job)


def do(job: Job) -> None:
    rescreen(job.study)
    scoring.step(job.study_id)  # So that the result is stamped with the changes it includes.
    compute = _computation(job.kind)
    jobs.perform(job, lambda job: compute(job) if revisions.instruments(job.study) else None)


def _computation(kind: str) -> Callable[[Job], None]:
    # A web process loads this module with the tasks, and must not load the scientific stack.
    from analysis.runs import snapshots

    computations: dict[str, Callable[[Job], None]] = {
        Job.Kind.SUMMARY: snapshots.summarise,
        Job.Kind.VALIDATION: snapshots.validate,
    }
    return computations[kind]


def _is_large(job: Job) -> bool:
    return Response.objects.filter(study_id=job.study_id)[LARGE:].exists()
