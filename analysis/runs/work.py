"""A study's summary and validation: as jobs for a worker, or here and now for a command."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q

from analysis.dataset.designs import has_results
from analysis.models.results import ScoringState
from analysis.runs import scoring
from analysis.runs.changes import SUMMARY, SUMMARY_INTERVAL, VALIDATION
from analysis.systems.ratings import studies_of
from surveys import jobs
from surveys.fieldwork.exclusions import rescreen
from surveys.models import Study, SystemVersion


@jobs.kind(SUMMARY, Study, quiet=timedelta(seconds=2), longest_wait=SUMMARY_INTERVAL, time_limit=timedelta(minutes=10))
def _summarise(study: Study, _lease: jobs.Lease) -> None:
    from analysis.runs import snapshots  # Loads the scientific stack, and web processes import this module.

    changes = _take_in_changes(study)
    if has_results(study):
        snapshots.summarise(study, changes)


@jobs.kind(VALIDATION, Study, quiet=timedelta(seconds=30), longest_wait=timedelta(minutes=10))
def _validate(study: Study, lease: jobs.Lease) -> None:
    from analysis.runs import snapshots

    changes = _take_in_changes(study)
    if has_results(study):
        snapshots.validate(study, changes, lease.report)


def _take_in_changes(study: Study) -> int:
    """Returns how many changes a result will include if it is computed now."""
    rescreen(study)
    scoring.step(study.pk)
    changes = ScoringState.objects.get(study=study).changes
    rescreen(study)  # It also rereads the study. Both follow the count, so that no change is counted but unread.
    return changes


def catch_up(study: Study, *kinds: str) -> None:
    """Do those of the jobs that are behind, here and now, whether or not a worker is at them too."""
    systems = SystemVersion.objects.filter(Q(studies=study) | Q(conditions__study=study)).values("system_id")
    others = studies_of(SystemVersion.objects.filter(system_id__in=systems)).exclude(pk=study.pk)
    for other in others.order_by("pk"):  # The report quotes the previous version.
        _catch_up(other, [SUMMARY])
    _catch_up(study, kinds)


def _catch_up(study: Study, kinds: Sequence[str]) -> None:
    rescreen(study)
    scoring.score_study(study.pk)
    for kind in kinds:
        jobs.catch_up(kind, study)
